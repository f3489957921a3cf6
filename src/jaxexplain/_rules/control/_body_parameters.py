"""Bodies and branches whose parameters do not fit what JAX passes them."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument, wrap
from jaxexplain._edits.signatures import adapt, by_position, set_parameters
from jaxexplain._evidence.calls import BRANCHINGS, Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries.lifted.loops import Loop, functions_given
from jaxexplain._rules.finding import Finding, Proof
from jaxexplain._rules.functions import function_name, function_title
from jaxexplain._rules.remedies import together
from jaxexplain._rules.wording import counted, listing
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.functions import Function
from jaxexplain._source.site import Site
from jaxexplain._values import signatures
from jaxexplain._values.array_trees import items_of, sketch
from jaxexplain._values.arrays import array_type, is_array
from jaxexplain._values.callees import Callee, callee_of
from jaxexplain._values.differences import How
from jaxexplain._values.trees import children

_PASSED = {
    "scan": {"carry": "init", "x": "xs"},
    "fori_loop": {"i": "lower", "carry": "init_val"},
    "while_loop": {"carry": "init_val"},
    "lax.map": {"x": "xs"},
    "associative_scan": {"a": "elems", "b": "elems"},
}
_joined = ", ".join


def wrong_parameters(evidence: Evidence, call: Call) -> Finding | None:
    passed = _passed(call)
    count = len(passed)
    callees = [(given, callee_of(given.value)) for given in functions_given(call)]
    unfit = [(a, c) for a, c in callees if c and not signatures.accepts(c, count)]
    if not any(
        signatures.was_refused(c, count, evidence.error, evidence.message) for _, c in unfit
    ):
        return None
    given, callee = unfit[0]
    problem = f"it takes {len(signatures.required(callee)) or 'none'}"
    if twice := signatures.given_twice(callee, count):
        problem = f"`partial` has set `{twice[0]}` by keyword, and that parameter comes first"
    return Finding(
        f"`{call.title}` calls {function_title(given.value, call.site)} with "
        f"{counted(count, 'argument')}{f' ({_joined(passed)})' if passed else ''}, but {problem}.",
        [
            Culprit(
                function_name(a.value, a.name), f"takes ({_joined(c.positional)}), as `{a.name}`"
            )
            for a, c in unfit[:3]
        ],
        [together([_fix(call, a, c, passed) for a, c in unfit])],
        given.site,
        proof=Proof.ROOT,
    )


def _passed(call: Call) -> dict[str, Any]:
    """What the functions are called with, under the names that the documentation uses."""
    if call.name not in BRANCHINGS:
        return {name: call.option(source) for name, source in _PASSED[call.name].items()}
    operands = [*call.group("operands"), *call.group("operand")]
    names = [(a.site and a.site.path) or a.name for a in operands]
    is_distinct = len({*names}) == len(names)
    return {n if is_distinct else a.name: a.value for n, a in zip(names, operands, strict=True)}


def _fix(call: Call, given: Value, callee: Callee, passed: dict[str, Any]) -> Candidate:
    needed, function = signatures.required(callee), Function.of(given.value, call.site)
    if twice := signatures.given_twice(callee, len(passed)):
        made = given.origin if given.origin and given.origin.calls("functools.partial") else None
        bound = [*getattr(made and made.form, "keywords", {}).items()][: len(twice)]
        is_leading = [name for name, _ in bound] == [*callee.positional[: len(twice)]]
        summary = f"give `{twice[0]}` to `partial` by position, or make it the last parameter."
        return Candidate(summary, edits=[by_position(site) for _, site in bound if is_leading])
    if len(needed) < len(passed):
        return _take_more(call, given, function, needed, passed)
    unpacked = _take_apart(given, function, needed, passed)
    return unpacked or _supply(call, given, function, needed, passed)


def _take_more(
    call: Call, given: Value, function: Function | None, needed: list[str], passed: dict[str, Any]
) -> Candidate:
    summary = "take all that is passed, even what is not used."
    words = [operand.rstrip("']").replace("'", ".").rpartition(".")[2] for operand in passed]
    if call.name == "fori_loop" and needed:
        names, summary = ["_", *needed], "take the loop index first, even if it is not used."
    elif call.name in BRANCHINGS and needed and [w for w in words if w in needed] == needed:
        unused = ("_" * count for count in itertools.count(1))
        names = [word if word in needed else next(unused) for word in words]
    elif call.name in BRANCHINGS or (call.name == "scan" and needed and passed["x"] is None):
        names = [*needed, "_" if len(passed) - len(needed) == 1 else "*_"]
    else:
        return Candidate(f"give it the parameters ({_joined(passed)}).")
    edits = set_parameters(function, needed, names) or adapt(given.site, names, needed)

    return Candidate(summary, f"lambda {_joined(names)}: ...", [] if "_" in needed else edits)


def _take_apart(
    given: Value, function: Function | None, needed: list[str], passed: dict[str, Any]
) -> Candidate | None:
    """The function has a parameter for each item of a tuple that comes as one argument."""
    width = len(needed) - len(passed) + 1
    fitting = [i for i, v in enumerate(passed.values()) if len(items_of(v) or ()) == width > 1]
    if not fitting:
        return None
    at = fitting[0]
    taken = (
        {*needed, *(each.name for each in function.site.walk(forms.Name))}
        if function
        else {*needed}
    )
    name = next((n for n in [[*passed][at], "packed"] if n.isidentifier() and n not in taken), "_")
    names = [*needed[:at], name, *needed[at + width :]]
    line = f"{_joined(needed[at : at + width])} = {name}"
    spread = [f"*{each}" if each == name else each for each in names]
    edits = set_parameters(function, needed, names, line) or adapt(given.site, names, spread)
    return Candidate(f"take `{name}` as one argument, and unpack it inside.", line, edits)


def _supply(
    call: Call, given: Value, function: Function | None, needed: list[str], passed: dict[str, Any]
) -> Candidate:
    """The function needs more than JAX has to give it."""
    site, extra = call.site, needed[len(passed) :]
    unused = [name for name in needed if function and not function.reads(name)][: len(extra)]
    edits = set_parameters(function, needed, [name for name in needed if name not in unused])
    if edits and len(unused) == len(extra):
        dropped = listing([f"`{name}`" for name in unused])
        return Candidate(f"drop {dropped}, which nothing is passed for.", edits=edits)
    is_known = _are_in_scope(extra, site)
    if call.name in BRANCHINGS:
        is_positional = site and is_known and not getattr(site.form, "keywords", True)
        edits = [add_argument(site, _joined(extra))] if site and is_positional else []
        return Candidate(f"pass {_joined(extra)} to `{call.title}` as operands.", edits=edits)
    bound, partial = [f"{name}={name}" for name in extra], ref("functools.partial")
    if not is_known and _are_in_scope(needed[: len(extra)], site):
        bound, is_known = needed[: len(extra)], True
    return Candidate(
        f"bind what is the same in every step with `partial`, which leaves ({_joined(passed)}).",
        f"{partial}({function_name(given.value, 'body')}, {_joined(bound)})",
        [wrap(given.site, partial, *bound)] if given.site and is_known else [],
    )


def _are_in_scope(names: list[str], site: Site | None) -> bool:
    return site is not None and all(n in site.namespace or Binding.of(site, n) for n in names)


def takes_index_for_carry(loop: Loop) -> bool:
    """A body of `fori_loop` that makes a whole new carry of the index, and ignores the old one."""
    callee, body = callee_of(loop.body), Function.of(loop.body)
    if not (loop.name == "fori_loop" and callee and body and len(callee.positional) == 2):
        return False
    index, carry = map(body.reads, callee.positional)
    changes_whole = any(c.how is not How.KEYS and not c.place.parent for c in loop.changes)
    return bool(index) and not carry and changes_whole


def swapped_parameters(evidence: Evidence) -> Finding | None:
    """A body failed on using one of its two parameters as only the other can be used."""
    frame, site = evidence.frame, evidence.site
    call, body = frame.call if frame else None, Function.round(site)
    if not (
        frame and site and body and call and call.callee and call.name in ("fori_loop", "scan")
    ):
        return None
    names = call.callee.positional
    if len(names) != 2:
        return None
    match site.form:
        case forms.Subscript(_, index) if call.name == "fori_loop" and index.name == names[1]:
            found, reads = array_type(index.value), body.reads(names[0])
            is_counted_with = any(_is_in_index(read) for read in reads)
            is_swapped = found and found.has(np.floating) and reads and not is_counted_with
            return index_last(call, call.functions[0]) if is_swapped else None
        case forms.Subscript(whole, index):
            key = index.literal
        case forms.Attribute(whole, key):
            pass
        case _ if site.is_target and site.items and isinstance(site.parent.form, forms.Assignment):
            whole, key = site.parent.form.value or site, len(site.items) - 1
        case _:
            return None
    if whole.name not in names or not is_array(whole.value):
        return None
    other = names[1 - names.index(whole.name)]
    held = frame.locals.get(other)
    has_key = any(k.name == key for k, _ in children(held))
    has_key |= bool(site.items) and len(items_of(held) or ()) == key + 1
    if not has_key or any(map(_is_taken_apart, body.reads(other))):
        return None
    if call.name == "scan" and body.rebinds(whole.name):
        return None
    detail = f", which is {sketch(whole.value)} here" * (whole.name == names[0])
    return index_last(call, call.functions[0], detail)


def _is_in_index(read: Site) -> bool:
    subscript = read.enclosing(forms.Subscript)
    form = subscript and subscript.form
    return isinstance(form, forms.Subscript) and read in form.key.walk(forms.Name)


def _is_taken_apart(read: Site) -> bool:
    match read.parent.form:
        case forms.Subscript(whole) | forms.Attribute(whole) | forms.Assignment(_, whole):
            return whole == read
    return False


def index_last(call: Call, body: Any, detail: str = "") -> Finding | None:
    """The finding for a body whose two parameters are the wrong way round."""
    callee = callee_of(body)
    if callee is None:
        return None
    names = callee.positional
    edits = set_parameters(Function.of(body, call.site), names, names[::-1])
    role = "the loop index" if call.name == "fori_loop" else "the carry"
    return Finding(
        f"`{call.title}` passes ({_joined(_PASSED[call.name])}), and "
        f"{function_title(body, call.site)} takes them the other way round.",
        [Culprit(names[0], f"receives {role}{detail}")],
        [Candidate("swap the two parameters.", f"({_joined(names[::-1])})", edits)],
        proof=Proof.MISPLACED,
    )
