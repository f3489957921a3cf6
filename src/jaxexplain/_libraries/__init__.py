"""What each library changes about a fix. Libraries are recognised by type, and never imported."""

import importlib
import sys

# By the package that a program has to import for them to matter.
_MODELS = {
    "flax.linen": "flax.replay_linen flax.replay_layers flax.replay_lifted",
    "flax.struct": "flax.replay_linen",
    "flax.nnx": "flax.replay_nnx",
    **{name: f"{name}.replay" for name in ("diffrax", "equinox", "haiku", "numpyro", "optax")},
    **dict.fromkeys(("absl.flags", "ml_collections"), "configs"),
}


def load_models() -> None:
    """Tell the replay what the libraries in use do."""
    for package, modules in _MODELS.items():
        for module in modules.split() if package in sys.modules else ():
            importlib.import_module(f"{__name__}.{module}")
