"""A scan body does not return `(carry, output)`."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.operations import Edit, insert_before
from jaxexplain._edits.trees import as_tuple
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.results import Result, items_in, receiver
from jaxexplain._guard import UNKNOWN
from jaxexplain._libraries.lifted.loops import Loop, failed_loop
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.functions import function_title, result_of
from jaxexplain._rules.missing_return import missing_return
from jaxexplain._source import forms
from jaxexplain._source.functions import is_read, reads_of
from jaxexplain._source.site import Site
from jaxexplain._values.array_trees import items_of, shapes_agree, sketch
from jaxexplain._values.arrays import array_type
from jaxexplain._values.trees import children

_GENERAL = Candidate(
    "return a pair (carry, output). Put several outputs in one tuple, and None for none.",
    "return carry, output",
)


@rule("scan-return-pair", is_symptom=True, check="which value is the carry, and which the output")
def scan_return_pair(evidence: Evidence) -> Finding | None:
    loop = failed_loop(evidence)
    if loop is None or loop.name != "scan":
        return None
    result = result_of(loop.body, loop.result, evidence.site, "body")
    if _is_no_pair(loop, result):
        what, fixes = _diagnosed(loop, result)
    elif _is_reversed(loop, result):
        edits = as_tuple(result.returned, *result.items[::-1])
        what, fixes = "the carry second", [Candidate("put the carry first.", edits=edits)]
    else:
        return None
    named = f" `{loop.parameter}`" if loop.parameter else ""
    carry = "" if loop.before is UNKNOWN else f". Its carry{named} is {sketch(loop.before)}"
    return Finding(
        f"{function_title(loop.body, evidence.site, 'The body')} returns {what}, and "
        f"`{loop.title}` needs a pair (carry, output).",
        [Blame(result, "no pair" if loop.result is UNKNOWN else sketch(loop.result), carry, False)],
        fixes,
        result.returned,
        ["JAX reports a carry mismatch because it takes the first item for the carry."]
        * (loop.after is not UNKNOWN),
        Proof.ROOT,
    )


def _is_no_pair(loop: Loop, result: Result) -> bool:
    if loop.result is UNKNOWN:
        return loop.after is UNKNOWN and len(result.items) != 2
    if len(children(loop.result)) != 2 or (loop.after is UNKNOWN and not items_of(loop.result)):
        return True
    # JAX takes a carry of two parts for a pair, and then objects to its first half.
    return loop.after is not UNKNOWN and shapes_agree(loop.before, loop.result)


def _is_reversed(loop: Loop, result: Result) -> bool:
    """`return output, carry`. To give the old carry as the output is not that."""
    pair = items_of(loop.result) or []
    if not (len(pair) == len(result.items) == 2 and result.function) or loop.before is None:
        return False
    if shapes_agree(loop.before, pair[0]) or not shapes_agree(loop.before, pair[1]):
        return False
    first, second = (site.text for site in result.items)
    if loop.parameter in (first, second):
        return first != loop.parameter and result.function.rebinds(second)
    before, after = array_type(loop.before), array_type(pair[0])
    if before and after:
        return bool(before.shape) and not after.shape
    return bool(after) or pair[0] is None


def _diagnosed(loop: Loop, result: Result) -> tuple[str, list[Candidate]]:
    if loop.result is None:
        forgot = loop.call.site and missing_return(loop.body, loop.call.site)
        return "nothing" if forgot else "None", [_GENERAL]
    count = len(items_of(loop.result) or result.items)
    is_unknown = loop.result is UNKNOWN or loop.before is UNKNOWN
    if shapes_agree(loop.before, loop.result) or (is_unknown and not count):
        return "only the carry", _with_output(loop, result)
    if count:
        return f"{count} values", [_grouped(loop, result.display) or _GENERAL]
    taken = items_in(receiver(loop.call.site))
    is_carry_unused = loop.before is None or (len(taken) == 2 and not is_read(taken[0]))
    if result.returned and loop.parameter and is_carry_unused:
        edits = as_tuple(result.returned, loop.parameter, result.returned)
        return "a single value", [
            Candidate("return the carry in front of the output.", edits=edits)
        ]
    return "a single value", [_GENERAL]


def _with_output(loop: Loop, result: Result) -> list[Candidate]:
    """None if the caller has no use for the outputs, else the carry of each step."""
    advice = [
        Candidate(
            "if only the last carry is needed, return None as the output.", "return carry, None"
        ),
        Candidate("to keep the carry of each step, return it twice.", "return carry, carry"),
    ]
    call, returned = loop.call.site, result.returned
    if not (call and returned and result.has_one_taker):
        return advice
    target, use = receiver(call), call.parent.form
    pair, index = items_in(target), use.key.literal if isinstance(use, forms.Subscript) else None
    no_output = "return None as the output, since only the last carry is used."
    edits = as_tuple(returned, returned, "None")
    if index == 0 or (len(pair) == 2 and not is_read(pair[1])):
        return [Candidate(no_output, edits=edits)]
    # `a, b = scan(f, (a, b), xs)` is written as if scan returned the carry alone.
    given = items_in(loop.init)
    outputs = pair[1].items if len(pair) == 2 else None
    if outputs and len(outputs) != len(items_of(loop.before) or ()):
        summary = f"return the {len(outputs)} outputs that {call.where} unpacks, after the carry."
        return [Candidate(summary, f"return carry, ({', '.join(['...'] * len(outputs))})")]
    if index == 1 or (len(pair) == 2 and [s.text for s in given] != [s.text for s in pair]):
        history = "return the carry as the output too. `scan` stacks it, one row for each step."
        return [Candidate(history, edits=_twice(returned, loop.parameter or "carry")), advice[0]]
    takers = (forms.Subscript, forms.Assignment, forms.Return)  # which may take the pair apart
    if target and (pair or not any(read.parent.is_a(*takers) for read in reads_of(target))):
        return [Candidate(no_output, edits=edits + as_tuple(target, target, "_")), advice[1]]
    return advice


def _twice(returned: Site, name: str) -> list[Edit]:
    statement = returned.parent
    is_own_line = statement.is_a(forms.Return) and statement.line > statement.parent.line
    if all(site.path for site in returned.items or [returned]) or not is_own_line:
        return as_tuple(returned, returned, returned)
    return [insert_before(statement, f"{name} = {returned.text}"), *as_tuple(returned, name, name)]


def _grouped(loop: Loop, display: Site | None) -> Candidate | None:
    """`return a, b, c` becomes `a, (b, c)` or `(a, b), c`, whichever fits the carry."""
    written, values, carry = items_in(display), items_of(loop.result), items_of(loop.before)
    if len(written) < 3:
        return None
    if values is None or loop.before is UNKNOWN or shapes_agree(loop.before, values[0]):
        count = 1
    elif carry and type(loop.before) is tuple and shapes_agree(carry, values[: len(carry)]):
        count = len(carry)
    else:
        return None
    edits = as_tuple(display, written[:count], written[count:])
    taken = items_in(target := receiver(loop.call.site))
    if len(taken) == 1 + len(written) - count > 2:
        edits += as_tuple(target, taken[0], taken[1:])
    return Candidate("group the values into the carry and one output.", edits=edits)
