"""The functions of Python and JAX that call the user's code, or that move its values about."""

from jaxexplain._replay.models import (  # noqa: F401
    builtins,
    control_flow,
    derivatives,
    flags,
    iterators,
    methods,
    numpy,
    optimisers,
    standard_library,
    transformations,
    tree_functions,
)
