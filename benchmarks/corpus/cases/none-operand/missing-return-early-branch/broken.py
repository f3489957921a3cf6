import jax.numpy as jnp


def limit(velocity, top_speed):
    speed = jnp.linalg.norm(velocity)
    scale = top_speed / speed
    if speed > top_speed:
        return velocity * scale


def fly(position, commands):
    for command in commands:
        velocity = limit(command, top_speed=5.0)
        position = jnp.add(position, velocity)
    return position


commands = jnp.array([[6.0, 8.0], [1.0, 0.0]])
position = fly(jnp.zeros(2), commands)
assert position.tolist() == [4.0, 4.0]
