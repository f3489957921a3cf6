"""A library's unchangeable object is changed in place, or its changed copy is made wrongly."""

from __future__ import annotations

from dataclasses import FrozenInstanceError

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import item
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._libraries import equinox
from jaxexplain._libraries.flax import linen, nnx
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.wording import counted
from jaxexplain._source import forms
from jaxexplain._source.class_bodies import fields_set_in
from jaxexplain._source.operands import attribute_name, root_of
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import describe, holds_jax_array
from jaxexplain._values.objects import attribute, class_attribute, is_instance_of
from jaxexplain._values.trees import is_node


def frozen_dict(evidence: Evidence, site: Site) -> Finding | None:
    root = root_of(site)
    if not (site.is_target and evidence.below) or evidence.below[-1].name != "__setitem__":
        return None
    if not is_instance_of(root.value, "flax.core.FrozenDict"):
        return None
    return Finding(
        "A `FrozenDict` cannot be changed, at any depth.",
        [Blame(Value("variables", root.value, root))],
        [
            Candidate(
                "make a plain copy first, and change that.",
                f"{root.code} = {ref('flax.core.unfreeze')}({root.code})",
            )
        ],
        proof=Proof.MISPLACED,
    )


def frozen_record(evidence: Evidence, site: Site) -> Finding | None:
    """A `TrainState`, or another dataclass of Flax's or chex's."""
    owner, name = site.owner, attribute_name(site)
    if not (isinstance(evidence.error, FrozenInstanceError) and owner and is_node(owner.value)):
        return None
    if class_attribute(type(owner.value), "replace") is UNKNOWN or equinox.is_module(owner.value):
        return None
    if not holds_jax_array(attribute(owner.value, name or "")):
        return None  # as for any frozen dataclass
    form = site.statement.form
    new = item(form.value) if isinstance(form, forms.Assignment) and form.value else "..."
    return Finding(
        f"A `{type(owner.value).__name__}` is frozen, so `{name}` cannot be assigned to.",
        [Blame(Value("record", owner.value, owner))],
        [
            Candidate(
                "make a changed copy, and hand that on.",
                f"{owner.code} = {owner.code}.replace({name}={new})",
            )
        ],
        proof=Proof.ROOT,
    )


def tree_at(evidence: Evidence, site: Site) -> Finding | None:
    frames = (frame.site for frame in evidence.user_frames[:2])
    call = next((each for each in frames if each and each.calls("equinox.tree_at")), None)
    where, tree = (call.argument(0, "where"), call.argument(1, "pytree")) if call else (None, None)
    if call is None or where is None or tree is None:
        return None
    form = where.form
    picked = form.body[0] if isinstance(form, forms.Function) else where
    if call != site and equinox.looked_into_leaf(evidence):
        message = "`tree_at` replaces whole leaves, so its function can only pick one."
        culprit = Culprit(site.brief, "looks inside a leaf")
        fix = Candidate(
            "pick the array, and change it in `replace_fn`.", "lambda a: a.at[i].set(new)"
        )
    elif call == site and (counts := equinox.uneven_replacement(evidence)):
        message = "`tree_at` needs one new value for each part that its function picks."
        said = f"picks {counted(counts[0], 'part')}, and is given {counts[1]}"
        culprit, fix = Culprit(picked.brief, said), Candidate("give as many, or use `replace_fn`.")
    elif call == site and (name := _static_field(picked, tree.value)):
        message = "`tree_at` replaces leaves, and a static field is none."
        culprit = Culprit(picked.brief, "is a static field")
        fix = Candidate(f"build the module again with the new `{name}`, or do not make it static.")
    else:
        return None
    return Finding(message, [culprit], [fix], picked if call == site else site, proof=Proof.ROOT)


def _static_field(picked: Site, root: object) -> str | None:
    name = attribute_name(picked)
    return name if name and equinox.is_static_field(_holder(picked, root), name) else None


def _holder(path: Site, root: object) -> object:
    """What `m.a.b` reads its last attribute from, where `m` is `root`."""
    owner = path.owner
    if owner is None or owner.name:
        return root if owner else UNKNOWN
    return attribute(_holder(owner, root), attribute_name(owner) or "")


def merged_twice(evidence: Evidence, site: Site) -> Finding | None:
    contract = evidence.contract if site.calls("flax.nnx.merge") else None
    found = nnx.overlap(contract.arguments[1:]) if contract else None
    if found is None:
        return None
    first, second, path = found
    merged = f"{ref('flax.nnx.merge_state')}({first.written}, {second.written})"
    return Finding(
        "`nnx.merge` takes states that do not overlap.",
        [Blame(second, remark=f", and has {path}, as `{first.path}` does")],
        [
            Candidate(
                "pass only one of them, or join them first so that the later one wins.", merged
            )
        ],
        proof=Proof.ROOT,
    )


def frozen_in_setup(evidence: Evidence, site: Site) -> Finding | None:
    """Linen makes a tuple of a list, and a FrozenDict of a dict, that is assigned to `self`."""
    setup = site.function
    is_linen = evidence.frame and linen.is_module(evidence.frame.locals.get("self"))
    is_refused = isinstance(evidence.error, TypeError | AttributeError | ValueError)
    if not (setup and setup.name == "setup" and is_linen and is_refused):
        return None
    match site.form:
        case forms.Update(changed, "+" | "+=", _) | forms.Attribute(changed, "append" | "extend"):
            pass
        case forms.Subscript(changed, _) if site.is_target:
            pass
        case _:
            return None
    name = attribute_name(changed) if changed.owner and changed.owner.name == "self" else None
    stores = (at for field, at in fields_set_in(setup) if field == name and at.line < site.line)
    made = next(stores, None)
    if made is None or not is_instance_of(changed.value, "builtins.tuple", "flax.core.FrozenDict"):
        return None
    return Finding(
        "Linen freezes a list or a dict as soon as `setup` assigns it to `self`.",
        [Culprit(changed.brief, f"is {describe(changed.value)} since {made.where}")],
        [Candidate("build it in a local variable, and assign it once, when it is complete.")],
        proof=Proof.MISPLACED,
    )
