"""What was stored does not fit the model that it is loaded into."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries import checkpoints
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.wording import counted

MAX_SHOWN = 4


@rule("checkpoint-mismatch")
def checkpoint_mismatch(evidence: Evidence) -> Finding | None:
    if evidence.raiser not in ("equinox", "flax", "orbax") or not evidence.below:
        return None
    return _other_model(evidence) or _no_target(evidence)


def _other_model(evidence: Evidence) -> Finding | None:
    misfits, contract = checkpoints.misfits(evidence), evidence.contract
    if not misfits:
        return None
    given = (contract[name] for name in ("like", "target", "item", "args[0]") if contract)
    model = next(filter(None, given), None)
    name = model.path if model and model.site and model.site.path else "target"
    shown = [Culprit(name + each.path, _account(each)) for each in misfits[:MAX_SHOWN]]
    more = f"They differ in {counted(len(misfits) - MAX_SHOWN, 'more place')}."
    return Finding(
        "The checkpoint was written from a model that differs from the one it is loaded into.",
        [*shown, *([Blame(model)] if model else [])],
        [
            Candidate(
                "build it as the saved one was, with the same structure and the same shape for "
                "each array. A checkpoint has only the arrays, so store the settings beside it."
            )
        ],
        notes=[more if len(misfits) > MAX_SHOWN else None],
        proof=Proof.ROOT,
    )


def _account(misfit: checkpoints.Misfit) -> str:
    if misfit.stored is None:
        return "is in the model, and not in the checkpoint"
    if misfit.in_model is None:
        return "is in the checkpoint, and not in the model"
    return f"is {misfit.in_model} in the model, and {misfit.stored} in the checkpoint"


def _no_target(evidence: Evidence) -> Finding | None:
    key, call = checkpoints.index_as_text(evidence), evidence.call
    state = call["state"] if call else None
    if key is None or state is None:
        return None
    return Finding(
        f"`{state.path}` has the string '{key}' where the model has the position {key}. A "
        "checkpoint's keys are strings, and stay so if it is restored with no target.",
        [Blame(state)],
        [
            Candidate(
                "give `restore` a target: the model's own state, in the form that was saved.",
                f"checkpointer.restore(path, {ref('flax.nnx.state')}(model))",
            )
        ],
        proof=Proof.ROOT,
    )
