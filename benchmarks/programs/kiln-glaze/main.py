import jax
import jax.numpy as jnp
import optax
from flax import nnx

from firings import OXIDES, batches, make_firings
from glaze_net import GlazeNet

jax.config.update("jax_disable_most_optimizations", True)

BATCH_SIZE = 6
CRAZING_WEIGHT = 0.5


def loss_fn(model, batch):
    colour, crazing_logit = model(batch["recipe"], batch["schedule"])
    colour_loss = optax.huber_loss(colour, batch["colour"]).sum(axis=-1).mean()
    crazing_loss = optax.sigmoid_binary_cross_entropy(crazing_logit, batch["crazed"]).mean()
    return colour_loss + CRAZING_WEIGHT * crazing_loss, (colour_loss, crazing_loss)


@nnx.jit
def setup():
    model = GlazeNet(len(OXIDES), width=12, rngs=nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.adam(2e-2), wrt=nnx.Param)
    return model, optimizer


@nnx.jit
def train_step(model, optimizer, batch):
    (loss, parts), grads = nnx.value_and_grad(loss_fn, has_aux=True)(model, batch)
    optimizer.update(model=model, grads=grads)
    return loss, parts


@nnx.jit
def eval_step(model, batch):
    colour, crazing_logit = model(batch["recipe"], batch["schedule"])
    delta_e = jnp.linalg.norm(colour - batch["colour"], axis=-1)
    correct = (crazing_logit > 0) == (batch["crazed"] > 0.5)
    return {"delta_e": delta_e.mean(), "crazing_acc": correct.mean()}


def main():
    train_tiles = make_firings(18, seed=1)
    test_tiles = make_firings(11, seed=2)
    model, optimizer = setup()

    model.train()
    for step, batch in enumerate(batches(train_tiles, BATCH_SIZE)):
        loss, (colour_loss, crazing_loss) = train_step(model, optimizer, batch)
        print(f"[{step}] total={loss:.3f} colour={colour_loss:.3f} crazing={crazing_loss:.3f}")

    model.eval()
    for name, value in eval_step(model, test_tiles).items():
        print(f"test {name}={value:.3f}")


if __name__ == "__main__":
    main()
