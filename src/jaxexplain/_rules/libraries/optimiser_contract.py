"""An Optax optimiser is given trees or arguments that do not go with it."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace, set_keyword
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import equinox
from jaxexplain._libraries.optax import hyperparameters, updates
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.risks import NO_SCHEDULE, NO_UPDATE
from jaxexplain._rules.wording import listing
from jaxexplain._source.operands import arguments_of
from jaxexplain._values.array_trees import shapes_agree, type_differences
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import Kind, describe
from jaxexplain._values.objects import attribute, is_instance_of
from jaxexplain._values.trees import is_node, key_text


@rule("optimiser-contract")
def optimiser_contract(evidence: Evidence) -> Finding | None:
    if found := _masked_out(evidence) or _taken_for_schedule(evidence) or _train_state(evidence):
        return found
    if evidence.call is None or not any(frame.package == "optax" for frame in evidence.below):
        return None
    if evidence.raiser != "optax":
        return _extra_arguments(evidence)
    checks = (_extra_arguments, _unknown_label, _equinox_model, _gradient_of_another)
    return next(filter(None, (check(evidence) for check in checks)), None)


def _extra_arguments(evidence: Evidence) -> Finding | None:
    found, site = updates.missing_extras(evidence), evidence.site
    if found is None or site is None or site.called is None:
        return None
    needy, names = found
    given = ", ".join(f"{name}={updates.EXTRAS.get(name, name)}" for name in names)
    return Finding(
        f"Optax's `{needy}` needs {listing([f'`{name}`' for name in names])} as well.",
        [Culprit(site.called.brief, "is not given " + ("them" if names[1:] else "it"))],
        [Candidate("pass them by keyword.", f"{site.code.removesuffix(')')}, {given})")],
        proof=Proof.ROOT,
    )


def _unknown_label(evidence: Evidence) -> Finding | None:
    found = updates.unknown_labels(evidence)
    if found is None:
        return None
    places, known = found
    given = evidence.site and evidence.site.argument(0)
    name = (given.path if given else None) or "params"
    labels = listing([*dict.fromkeys(key_text(place.value) for place in places)])
    return Finding(
        f"No transformation is given for the label {labels}. There are only "
        f"{listing([key_text(label) for label in known])}.",
        [Culprit(name + p.suffix, f"is labelled {key_text(p.value)}") for p in places[:3]],
        [
            Candidate("give those parameters one of these labels."),
            Candidate("add one for it. This freezes them:", f"{ref('optax.set_to_zero')}()"),
        ],
        proof=Proof.ROOT,
    )


def _equinox_model(evidence: Evidence) -> Finding | None:
    site, contract = evidence.site, evidence.contract
    if not (site and contract and site.called and site.calls("optax.apply_updates")):
        return None
    model, updates = contract["params"], contract["updates"]
    if not (model and updates and equinox.is_module(model.value)):
        return None
    is_alike = type(updates.value) is type(model.value)
    found = type_differences(model.value, updates.value) if is_alike else []
    gap = next((each for each in found if each.right is None), None)
    if gap is None:
        return None
    own = ref("equinox.apply_updates")
    summary = f"use `{own}`, which skips None."
    return Finding(
        f"`{updates.path}` has None where `{model.path}` has a leaf that is not trained, and "
        "`optax.apply_updates` adds to every leaf.",
        [Blame(model.part(gap.place), is_followed=False, remark=", and its update is None")],
        [Candidate(summary, edits=[replace(site.called, own)], check=NO_UPDATE)],
        site.called,
        proof=Proof.ROOT,
    )


def _gradient_of_another(evidence: Evidence) -> Finding | None:
    """One array stands for the gradients, and the state was made for a tree."""
    call = evidence.call
    grads, state = (call["updates"], call["state"]) if call else (None, None)
    if not (grads and state and is_array(grads.value)):
        return None
    return _one_array(grads, state, updates.parameters_like(state.value))


def _train_state(evidence: Evidence) -> Finding | None:
    site = evidence.site if evidence.below else None
    owner = site.called.owner if site and site.called and site.method == "apply_gradients" else None
    grads = evidence.call["grads"] if evidence.call else None
    if not (owner and grads and is_array(grads.value)):
        return None
    return _one_array(grads, Value("state", owner.value, owner), attribute(owner.value, "params"))


def _one_array(grads: Value, state: Value, like: object) -> Finding | None:
    made = grads.origin and grads.origin.called
    if not (is_node(like) and made and made.calls("jax.grad") and grads.origin):
        return None
    by = grads.origin.argument(0)
    if by is None or made.argument(1, "argnums"):
        return None
    fix = Candidate(
        "write the loss as a function of the parameters, and differentiate by those.",
        f"{ref('jax.grad')}(lambda params: loss(model(params, x), y))(params)",
    )
    given = enumerate(arguments_of(grads.origin))
    if len(fitting := [(n, each) for n, each in given if shapes_agree(each.value, like)]) == 1:
        position, params = fitting[0]
        edits = [set_keyword(made, "argnums", str(position))]
        summary, check = f"differentiate by `{params.brief}`.", "that these are the parameters"
        fix = Candidate(summary, edits=edits, check=check)
    return Finding(
        f"`{state.path}` was made for {describe(like)}, but `{grads.path}` is one array: the "
        f"gradient with respect to `{by.brief}`.",
        [Blame(grads)],
        [fix],
        proof=Proof.ROOT,
    )


def _masked_out(evidence: Evidence) -> Finding | None:
    rejected = evidence.rejected(Kind.CONTAINER, Kind.SEQUENCE)
    masked = [each for each in rejected if is_instance_of(each.value, "optax.MaskedNode")]
    if not masked:
        return None
    return Finding(
        "Under `masked` and `multi_transform`, a transformation sees only its own parameters. "
        "Each of the others is a `MaskedNode`.",
        [Blame(masked[0], "masked out here")],
        [
            Candidate(
                "compute what needs the whole tree outside, and pass it in as an extra argument."
            )
        ],
        proof=Proof.ROOT,
    )


def _taken_for_schedule(evidence: Evidence) -> Finding | None:
    name = hyperparameters.called_as_schedule(evidence)
    found = hyperparameters.static_form(evidence, [name]) if name else None
    if found is None:
        return None
    return Finding(
        "`inject_hyperparams` takes every callable argument for a schedule, and calls it with the "
        "step's number.",
        [Culprit(name or "", "is callable, and is no schedule")],
        [Candidate("list it in `static_args`.", *found, check=NO_SCHEDULE)],
        proof=Proof.ROOT,
    )
