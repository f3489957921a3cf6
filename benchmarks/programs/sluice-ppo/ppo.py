from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from flax.training.train_state import TrainState

from canal import Canal


class ActorCritic(nn.Module):
    action_dim: int
    hidden: int

    @nn.compact
    def __call__(self, x):
        x = nn.tanh(nn.Dense(self.hidden, kernel_init=nn.initializers.normal(0.5))(x))
        logits = nn.Dense(self.action_dim, kernel_init=nn.initializers.zeros)(x)
        value = nn.Dense(1, kernel_init=nn.initializers.zeros)(x)
        return nn.log_softmax(logits), jnp.squeeze(value, axis=-1)


class Transition(NamedTuple):
    obs: jnp.ndarray
    action: jnp.ndarray
    log_prob: jnp.ndarray
    value: jnp.ndarray
    reward: jnp.ndarray
    done: jnp.ndarray


def pick(log_pi, action):
    return jnp.take_along_axis(log_pi, action[:, None], axis=1)[:, 0]


def make_train(config):
    env = Canal()
    network = ActorCritic(env.num_actions, config["HIDDEN"])

    def _env_step(runner_state, noise):
        train_state, env_state, last_obs = runner_state
        gumbel, rain = noise
        log_pi, value = network.apply(train_state.params, last_obs)
        action = jnp.argmax(log_pi + gumbel, axis=-1)
        obs, env_state, reward, done = jax.vmap(env.step)(env_state, action, rain)
        transition = Transition(last_obs, action, pick(log_pi, action), value, reward, done)
        return (train_state, env_state, obs), transition

    def _gae_step(carry, t):
        gae, next_value = carry
        discount = config["GAMMA"] * (1 - t.done)
        gae = t.reward + discount * next_value - t.value + discount * config["GAE_LAMBDA"] * gae
        return (gae, t.value), gae

    def _loss_fn(params, traj, adv, targets):
        log_pi, value = network.apply(params, traj.obs)
        ratio = jnp.exp(pick(log_pi, traj.action) - traj.log_prob)
        adv = (adv - adv.mean()) / (adv.std() + 1e-8)
        clipped = jnp.clip(ratio, 1 - config["CLIP_EPS"], 1 + config["CLIP_EPS"])
        actor_loss = -jnp.minimum(ratio * adv, clipped * adv).mean()
        value_loss = jnp.square(value - targets).mean()
        entropy = -(jnp.exp(log_pi) * log_pi).sum(-1).mean()
        return actor_loss + config["VF_COEF"] * value_loss - config["ENT_COEF"] * entropy, entropy

    def _update_minibatch(train_state, minibatch):
        losses, grads = jax.value_and_grad(_loss_fn, has_aux=True)(train_state.params, *minibatch)
        return train_state.apply_gradients(grads=grads), losses

    def _update_step(runner_state, noise):
        # COLLECT
        (train_state, env_state, obs), traj = jax.lax.scan(_env_step, runner_state, noise)

        # ADVANTAGES
        _, last_val = network.apply(train_state.params, obs)
        _, adv = jax.lax.scan(_gae_step, (jnp.zeros_like(last_val), last_val), traj, reverse=True)

        # UPDATE, MINIBATCHED OVER ENVS
        minibatches = jax.tree.map(
            lambda x: x.swapaxes(0, 1).reshape((config["NUM_MINIBATCHES"], -1) + x.shape[2:]),
            (traj, adv, adv + traj.value),
        )
        train_state, (loss, entropy) = jax.lax.scan(_update_minibatch, train_state, minibatches)
        metric = {"reward": traj.reward.mean(), "loss": loss.mean(), "entropy": entropy.mean()}
        return (train_state, env_state, obs), metric

    def train(rng, rainfall):
        init_rng, action_rng = jax.random.split(rng)
        gumbel = jax.random.gumbel(action_rng, rainfall.shape + (env.num_actions,))
        obs, env_state = jax.vmap(lambda _: env.reset())(jnp.arange(config["NUM_ENVS"]))
        tx = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(config["LR"]))
        params = network.init(init_rng, obs[0])
        train_state = TrainState.create(apply_fn=network.apply, params=params, tx=tx)
        _, metrics = jax.lax.scan(_update_step, (train_state, env_state, obs), (gumbel, rainfall))
        return metrics

    return train
