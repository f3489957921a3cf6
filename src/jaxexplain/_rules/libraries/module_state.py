"""A module's state is changed, or left behind, in a way that its library does not allow."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import atom, item, replace
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import DIFFERENTIATORS, Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import equinox, haiku
from jaxexplain._libraries.flax import linen, nnx
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.libraries import _copies
from jaxexplain._rules.risks import WRITTEN_BACK
from jaxexplain._source import forms
from jaxexplain._source.operands import root_of
from jaxexplain._source.program import calls_of_library
from jaxexplain._source.site import Site
from jaxexplain._source.variables import target_of
from jaxexplain._values.objects import is_instance_of
from jaxexplain._values.trees import is_node

_LIFTED = ("jit", "vmap", "pmap", "grad", "value_and_grad", "scan", "cond", "fori_loop")


@rule("module-state")
def module_state(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None:
        return None
    checks = (
        *(_equinox_store, _equinox_state, _linen_store, _haiku_state, _nnx_gradient, _nnx_closure),
        *(_copies.frozen_dict, _copies.frozen_record, _copies.tree_at, _copies.merged_twice),
        _copies.frozen_in_setup,
    )
    return next(filter(None, (check(evidence, site) for check in checks)), None)


def _equinox_store(evidence: Evidence, site: Site) -> Finding | None:
    module, name = equinox.refused_store(evidence)
    is_in_init = bool(site.function and site.function.name in ("__init__", "__post_init__"))
    root = root_of(site)
    if not (name and site.owner and root.name) or (is_in_init and root.name == "self"):
        return None
    match site.statement.form:
        case forms.Assignment([_], new) if new:
            value = item(new)
        case forms.Update(_, operator, new):
            value = f"{site.text} {operator} {atom(new)}"
        case _:
            value = "new_value"
    way = f"lambda m: m{site.code.removeprefix(root.name)}"
    code = f"{root.name} = {ref('equinox.tree_at')}({way}, {root.name}, {value})"
    summary = "make a changed copy." + " A method has to return it." * (root.name == "self")
    is_leaf = equinox.is_module(root.value) and not equinox.is_static_field(module, name)
    is_plain = is_leaf and root.name != "self" and site.function is None and value != "new_value"
    check = "that nothing else holds the old module"
    fix = Candidate(summary, code, [replace(site.statement, code)] if is_plain else [], check=check)
    if equinox.is_static_field(module, name):
        fix = Candidate(
            f"`{name}` is static, so build a new `{type(module).__name__}` with that value."
        )
    return Finding(
        f"An Equinox module cannot be changed once it is made, so `{name}` cannot be assigned to.",
        [Blame(Value("module", module, site.owner))],
        [fix],
        proof=Proof.ROOT,
    )


def _equinox_state(evidence: Evidence, site: Site) -> Finding | None:
    call = evidence.call
    layer = call.wraps if call and call.is_transformed else site.callee
    is_stateful = is_instance_of(layer, "equinox.nn.StatefulLayer")
    if not (is_stateful and type(evidence.error) is TypeError and "'state'" in evidence.message):
        return None
    name = type(layer).__name__
    return Finding(
        f"`{name}` keeps its state outside the model: it takes the state, and returns the new one.",
        [Culprit(site.brief, "is given no `state`")],
        [
            Candidate(
                "make the state with the model, and pass it through every call.",
                f"model, state = {ref('equinox.nn.make_with_state')}(Model)(...)\n"
                "y, state = layer(x, state)",
            )
        ],
        proof=Proof.ROOT,
    )


def _linen_store(evidence: Evidence, site: Site) -> Finding | None:
    module, names = linen.failing_module(evidence, "__setattr__")
    errors = ("SetAttributeFrozenModuleError", "SetAttributeInModuleSetupError")
    if module is None or not linen.raised(evidence, *errors):
        return None
    name, cls = names.get("name"), type(module).__name__
    if linen.raised(evidence, errors[1]):
        message = f"`{name}` is a field of `{cls}`, which `setup` may read and not change."
        fixes = [Candidate("store the new value under another name.")]
    elif linen.is_unbound(module):
        message = f"A linen module cannot be changed once it is made, so `{name}` cannot be set."
        owner = site.owner.code if site.owner else "model"
        fixes = [Candidate("make a changed copy.", f"{owner} = {owner}.clone({name}=...)")]
    else:
        message = f"A linen module's attributes are set only in `setup`, and `{name}` is set later."
        fixes = [
            Candidate("use a local variable or, for a layer, assign it in `setup`."),
            Candidate(
                "to keep it between calls, make it a variable of a mutable collection.",
                f'{name} = self.variable("state", "{name}", init_fn)\n{name}.value = ...',
            ),
        ]
    return Finding(message, [Culprit(site.brief, f"belongs to a `{cls}`")], fixes, proof=Proof.ROOT)


def _haiku_state(evidence: Evidence, site: Site) -> Finding | None:
    if not haiku.has_unexpected_state(evidence):
        return None
    made = calls_of_library(site, "haiku.transform")
    plain, stateful = ref("haiku.transform"), ref("haiku.transform_with_state")
    only = made[0] if len(made) == 1 else None
    code = "params, state = model.init(key, x)\ny, state = model.apply(params, state, key, x)"
    edits = [replace(only.called, stateful)] if only and only.called else []
    takes_pair = (target := target_of(site)) is not None and target.items is not None
    summary = f"use `{stateful}`. Its `init` and `apply` also return the state."
    check = "that each `apply` takes the state, and keeps the new one"
    return Finding(
        f"The function keeps state, as a `BatchNorm` does, and `{plain}` has no place for that.",
        [Culprit(only.brief, f"({only.where}) is for functions with no state")] if only else [],
        [Candidate(summary, code, edits if takes_pair else [], check=check)],
        proof=Proof.ROOT,
    )


def _nnx_gradient(evidence: Evidence, site: Site) -> Finding | None:
    """JAX's own `grad` takes every variable for a parameter, keys and counters too."""
    call = evidence.failing(*DIFFERENTIATORS[:2])
    model = call.traced[0] if call and call.traced else None
    if not (call and model and is_instance_of(model.value, "flax.nnx.Module")):
        return None
    states = evidence.walker.find(model.value, lambda v: is_instance_of(v, "flax.nnx.RngState"))
    if not isinstance(evidence.error, TypeError):
        return None
    if state := next(states, None):
        why = f"differentiates by every variable of `{model.path}`, and its random state too"
        culprit = Blame(model.part(state), "random state, and no parameter", is_followed=False)
    elif not is_node(model.value):
        why, culprit = "cannot look inside a module of this version of NNX", Blame(model)
    else:
        return None
    own, application = ref(f"flax.nnx.{call.name}"), application_of(call)
    edits = [replace(application.transformation, own)] if application else []
    summary = f"use `{own}`, which differentiates by each `nnx.Param` and updates the rest."
    check = "the code that uses the gradients: they come as an `nnx.State`"
    return Finding(
        f"`jax.{call.name}` {why}.",
        [culprit],
        [Candidate(summary, edits=edits, check=check)],
        proof=Proof.ROOT,
    )


def _nnx_closure(evidence: Evidence, site: Site) -> Finding | None:
    is_refused = evidence.inside("flax", "check_consistent_aliasing")
    around = next(iter(evidence.enclosing), None)
    if not (is_refused and around and around.site and "trace level" in evidence.message):
        return None
    split, merge = ref("flax.nnx.split"), ref("flax.nnx.merge")
    return Finding(
        f"An NNX transformation is given a module that was made outside `{around.title}`, which "
        "cannot carry changes to it back out.",
        [Culprit(around.site.brief, f"({around.site.where}) runs a function that closes over it")],
        [
            Candidate(f"use `{ref(f'flax.nnx.{around.name}')}`, and pass the modules as arguments.")
            if around.name in _LIFTED
            else None,
            Candidate(
                "split the model outside, and rebuild it inside the function.",
                f"graphdef, state = {split}(model)\n"
                f"model = {merge}(graphdef, {ref('jax.tree.map')}(lambda x: x, state))  # inside",
            ),
        ],
        proof=Proof.ROOT,
    )


def from_lost_update(evidence: Evidence, call: Call) -> Finding | None:
    """For `watch`: nothing is raised."""
    found = nnx.lost_update(evidence, call)
    if found is None:
        return None
    (module, site), application, own = found, application_of(call), ref("flax.nnx.jit")
    edits = [replace(application.transformation, own)] if application else []
    summary = f"use `{own}`, which writes changes back."
    return Finding(
        f"`jax.jit` works on a copy of `{module.name}`, so this change to it is lost.",
        [Blame(module, remark=", and is not returned", is_followed=False)],
        [
            Candidate(summary, f"@{own}", edits, check=WRITTEN_BACK),
            Candidate("return the changed modules, and use those from then on."),
        ],
        site,
        trail=[],
    )
