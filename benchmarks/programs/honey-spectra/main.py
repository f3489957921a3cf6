# %% Is the honey cut with syrup? NIR spectra -> PCA -> ridge, then a logistic screen
import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

from chemometrics import ridge, smooth, snv
from jars import load_jars, wavelengths

jax.config.update("jax_disable_most_optimizations", True)

N_PC = 4
N_TEST = 7
LR = 0.5

# %% load
df = load_jars(26)
band_cols = [c for c in df.columns if c.startswith("nm")]
print(df.groupby("flower")["syrup"].mean().round(3).to_dict())

raw = jnp.asarray(df[band_cols].to_numpy(dtype="float32"))
syrup = df["syrup"].to_numpy(dtype="float32")
y_test, y_train = syrup[:N_TEST], syrup[N_TEST:]

# %% scatter correction (the jars have different glass)
window = np.array([0.25, 0.5, 0.25], dtype="float32")
X = snv(smooth(raw, window))
X_test, X_train = X[:N_TEST], X[N_TEST:]
mu = X_train.mean(0)
Xc = X_train - mu

# %% PCA
U, S, Vt = jnp.linalg.svd(Xc, full_matrices=False)
explained = S**2 / jnp.sum(S**2)
print("explained", np.round(explained[:N_PC].tolist(), 3))

loadings = Vt[:N_PC].T
T_train = Xc @ loadings
T_test = (X_test - mu) @ loadings

# %% ridge path
alphas = np.logspace(-3, 1, 5).astype("float32")
y_mean = y_train.mean()
ridge_path = jax.jit(jax.vmap(ridge, in_axes=(None, None, 0)))
coefs = ridge_path(T_train, y_train - y_mean, alphas)
preds = jnp.einsum("ak,nk->an", coefs, T_test) + y_mean
rmse = jnp.sqrt(((preds - y_test) ** 2).mean(axis=1))
best = int(rmse.argmin())
print("rmse", np.round(rmse.tolist(), 4), "best alpha", round(float(alphas[best]), 3))

# which band is doing the work?
band_weight = np.asarray(loadings @ coefs[best])
print("strongest band", wavelengths[np.abs(band_weight).argmax()], "nm")

# %% yes/no screen instead
flag = (y_train > 0.2).astype("float32")
theta = {"w": np.zeros(N_PC, "float32"), "b": np.float32(0)}


def nll(theta, T, flag):
    z = T @ theta["w"] + theta["b"]
    return jnp.mean(jnp.logaddexp(0.0, z) - flag * z)


nll_and_grad = jax.jit(jax.value_and_grad(nll))
for it in range(3):
    val, g = nll_and_grad(theta, T_train, flag)
    theta = jax.tree.map(lambda p, dp: p - LR * dp, theta, g)
    print(it, round(float(val), 4))

# %%
p_test = jax.nn.sigmoid(T_test @ theta["w"] + theta["b"])
out = pd.DataFrame({"true": y_test, "ridge": np.asarray(preds[best]), "p_cut": np.asarray(p_test)})
print(out.round(3).to_string())
