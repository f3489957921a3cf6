"""Arguments that are grouped wrongly: several for one tuple, one for several, or by position."""

from __future__ import annotations

import re
from itertools import takewhile

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import enclose, item, replace
from jaxexplain._evidence.contract import Contract
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._jax.extensions import is_pullback
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.wording import counted, listing
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.objects import is_a
from jaxexplain._values.ownership import Owner
from jaxexplain._values.records import declared_fields
from jaxexplain._values.signatures import required

_TOO_MANY = re.compile(r"\(\) takes (from \d+ to )?\d+ positional arguments? but")
_WANTS_SEQUENCE = re.compile(r"has no len|not iterable|\btuple\b|\bsequence\b")
_SEQUENCES = frozenset({"Sequence", "tuple", "Tuple", "Shape", "list", "List", "Iterable"})


def _gathered(sites: list[Site], brackets: str) -> Candidate:
    summary = f"give them as one {'tuple' if brackets == '()' else 'list'}."
    edits = enclose(sites[0], sites[-1], brackets)
    check = "that they belong together, and that none is meant for a later parameter"
    return Candidate(summary, edits=edits, check=check)


def spread(contract: Contract) -> Finding | None:
    """`zeros(2, 3)` or `concatenate(a, b)`: the second lands on the next parameter."""
    positional = [each for each in contract.arguments if each.position is not None]
    for at, first in enumerate(positional):
        if first.name == "shape":
            run = [*takewhile(lambda each: type(each.value) is int, positional[at:])]
            is_misplaced = len(run) > 1 and run[1].name == "dtype"
            is_misplaced &= "minval" not in contract.callee.positional  # they may be its bounds
        elif first.name in ("arrays", "tup"):
            run = [*takewhile(lambda each: is_array(each.value), positional[at:])]
            is_misplaced = len(run) > 1 and bool(run[1].type and run[1].type.shape)
        else:
            continue
        sites = [each.site for each in run if each.site]
        if is_misplaced and len(sites) == len(run):
            return Finding(
                f"`{contract.title}` takes all of `{first.name}` as one argument, so "
                f"`{run[1].path}` is taken for `{run[1].name}`.",
                [] if run[1].is_literal else [Blame(run[1])],
                [_gathered(sites, "()" if first.name == "shape" else "[]")],
                run[1].site,
                proof=Proof.ROOT,
            )
    return None


def bare_size(evidence: Evidence, contract: Contract) -> Finding | None:
    """One number, where the callee went on to ask for a sequence's length or items."""
    is_refusal = type(evidence.error) in (TypeError, AssertionError)
    if not (is_refusal and _WANTS_SEQUENCE.search(evidence.message)):
        return None
    bare = [
        each
        for each in contract.arguments
        if type(each.value) is int
        and (each.name.endswith(("shape", "strides")) or contract.wanted_for(each) & _SEQUENCES)
    ]
    if len(bare) != 1 or (site := bare[0].site) is None:
        return None
    given, one = bare[0], f"({item(site)},)"
    check = "that one item is all that it should have"
    fix = Candidate("make it a tuple of one.", one, [replace(site, one)], check=check)
    if "window" in given.name or "strides" in given.name:
        pair = f"({site.code}, {site.code})"
        fix = Candidate("give a tuple, with a size for each spatial axis.", f"{given.name}={pair}")
    message = f"`{contract.title}` takes `{given.name}` as a tuple, and is given one number."
    culprits = [] if given.is_literal else [Blame(given)]
    return Finding(message, culprits, [fix], site, proof=Proof.ROOT)


def too_many(evidence: Evidence, contract: Contract) -> Finding | None:
    """More positional arguments than it takes, which were meant as one, or by keyword."""
    form, called = contract.site.form, contract.site.callee
    given = form.args if isinstance(form, forms.Call) else []
    if type(evidence.error) is not TypeError or any(each.is_a(forms.Starred) for each in given):
        return None
    fields = declared_fields(called) if is_a(called, type) else []
    is_counted = bool(_TOO_MANY.search(evidence.message))
    if len(given) > 1 and is_pullback(called):
        takes, fix = "one argument, shaped like the function's output", _gathered(given, "()")
    elif is_counted and len(given) > 1 and fields and "Sequence" in str(fields[0].type):
        takes, fix = f"all of its `{fields[0].name}` as one argument", _gathered(given, "[]")
    elif is_counted and (extra := given[len(contract.callee.positional) :]):
        named = {each.name for each in contract.arguments}
        names = [name for name in required(contract.callee) if name not in named]
        code = contract.callee.function.__code__
        # JAX's own have often been positional in another order, which `removed-api` knows.
        count = 0 if contract.callee.owner is Owner.JAX else code.co_kwonlyargcount
        keyword_only = code.co_varnames[code.co_argcount :][:count]
        names += [name for name in keyword_only if name not in (*named, *names)][
            : len(extra) - len(names)
        ]
        if len(names) != len(extra):
            return None
        takes = f"{listing([f'`{name}`' for name in names])} by keyword only"
        edits = [replace(s, f"{name}={s.text}") for name, s in zip(names, extra, strict=True)]
        fix = Candidate("name them.", edits=edits, check="that each has the right name")
    else:
        return None
    culprit = Culprit(contract.title, f"is given {counted(len(given), 'positional argument')}")
    return Finding(f"`{contract.title}` takes {takes}.", [culprit], [fix], proof=Proof.ROOT)
