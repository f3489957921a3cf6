"""One of linen's lifted transformations is not told what it needs to carry a module's state."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries.flax import linen
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.site import Site


@rule("lifted-transform", explains=["flax-variables", "prng-key"])
def lifted_transform(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None or not linen.raised(evidence, "FlaxError"):
        return None
    return _left_outside(evidence) or _instance(evidence, site) or _returns_module(evidence, site)


def _left_outside(evidence: Evidence) -> Finding | None:
    lifted = linen.lifted_round(evidence)
    if lifted is None:
        return None
    stream, asked, title = linen.stream_asked_for(evidence), linen.lookup(evidence), lifted.name
    if stream and not linen.lets_in(lifted.streams, stream):
        message = f"The random stream '{stream}' reaches a module under `nn.{title}` only if "
        message += "`split_rngs` lists it."
        fixes = [
            Candidate(
                "list it: True for a new key at each step, False for the same one. Shared "
                "parameters need False.",
                f'split_rngs={{"{stream}": {stream != "params"}}}',
            )
        ]
        lack = f"does not list '{stream}' in `split_rngs`"
    elif asked and not linen.lets_in(lifted.collections, name := asked.collection):
        message = f"The collection '{name}' reaches a module under `nn.{title}` only if listed."
        shared = (
            f'variable_broadcast="{name}"'
            if title == "scan"
            else f'variable_axes={{"{name}": None}}'
        )
        own = f'variable_axes={{"{name}": 0}}'
        if name == "params":
            shared += ', split_rngs={"params": False}'
            own += ', split_rngs={"params": True}'
        fixes = [
            Candidate("share it among all items.", shared),
            Candidate("give each its own.", own),
        ]
        if title == "scan" and name != "params":
            fixes.insert(0, Candidate("carry it from step to step.", f'variable_carry="{name}"'))
        lack = f"does not list '{name}'"
    else:
        return None
    scopes = dict.fromkeys(frame.site.module for frame in evidence.user_frames if frame.site)
    names = (part for each in scopes for part in each.walk(forms.Attribute))
    uses = [part for part in names if part.is_one_of(f"flax.linen.{title}")]
    site = uses[0].parent if len(uses) == 1 else None
    return Finding(message, [Culprit(f"nn.{title}", lack)], fixes, site, proof=Proof.ROOT)


def _instance(evidence: Evidence, site: Site) -> Finding | None:
    target = site.argument(0, "target") if linen.raised(evidence, "TransformTargetError") else None
    module = linen.lifted_target(evidence)
    if target is None or site.called is None or not linen.is_module(module):
        return None
    cls = target.called.code if target.called else type(module).__name__
    return Finding(
        f"`{site.called.brief}` transforms a module's class, or a function of a module.",
        [Blame(Value("target", module, target), f"an instance of `{type(module).__name__}`")],
        [
            Candidate(
                "transform the class, and give the result the module's arguments.",
                f"{site.called.code}({cls}, ...)(...)",
            ),
            Candidate(
                "transform a function that takes the instance first.",
                f"{site.called.code}(lambda module, x: module(x), ...)({target.code}, x)",
            ),
        ],
        target,
        proof=Proof.ROOT,
    )


def _returns_module(evidence: Evidence, site: Site) -> Finding | None:
    if not linen.raised(evidence, "TransformedMethodReturnValueError"):
        return None
    return Finding(
        f"A method under a lifted transformation, such as `{ref('flax.linen.jit')}`, can return "
        "only arrays.",
        [Culprit(site.brief, "returns a module or a variable")],
        [
            Candidate(
                "call the module inside the method and return its result, or make it in `setup`."
            )
        ],
        proof=Proof.ROOT,
    )
