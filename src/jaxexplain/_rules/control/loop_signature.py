"""A loop body, a branch or a predicate takes or returns the wrong things."""

from __future__ import annotations

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import append, atom, item, replace, wrap
from jaxexplain._evidence.calls import BRANCHINGS, HIGHER_ORDER, LOOPS, Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.control_flow import predicate_result
from jaxexplain._libraries.lifted.frames import LIBRARIES
from jaxexplain._libraries.lifted.loops import PARAMETERS, failed_loop, functions_given, users_call
from jaxexplain._origins.disputes import difference
from jaxexplain._origins.sides import DTYPE, RANK
from jaxexplain._rules.control._body_parameters import (
    index_last,
    swapped_parameters,
    takes_index_for_carry,
    wrong_parameters,
)
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.functions import function_title, result_of
from jaxexplain._rules.missing_return import missing_return
from jaxexplain._rules.risks import ONE_ITEM, TRUNCATED
from jaxexplain._source import forms
from jaxexplain._source.operands import given_to
from jaxexplain._values.array_trees import shapes_agree, sketch
from jaxexplain._values.arrays import is_array
from jaxexplain._values.kinds import describe


@rule("loop-signature", check="that each parameter gets the value that its name says")
def loop_signature(evidence: Evidence) -> Finding | None:
    call = users_call(evidence)
    if not (call and call.name in PARAMETERS and call.package in ("jax", *LIBRARIES)):
        return swapped_parameters(evidence) or _unpacks_one_array(evidence)
    return (
        _not_a_function(evidence, call)
        or wrong_parameters(evidence, call)
        or _wrong_condition(evidence, call)
        or _wrong_selector(evidence, call)
        or _wrong_result(evidence)
    )


def _not_a_function(evidence: Evidence, call: Call) -> Finding | None:
    wrong = [a for a in functions_given(call) if a.value is not UNKNOWN and not callable(a.value)]
    if not wrong or call.package != "jax" or type(evidence.error) is not TypeError:
        return None
    first, expected = wrong[0], HIGHER_ORDER[call.name].functions
    fix = Candidate("pass the function itself, and do not call it. JAX will.")
    if any(callable(a.value) and a.name not in expected for a in call.arguments):
        order = ", ".join(PARAMETERS[call.name])
        fix = Candidate("pass the arguments in this order.", f"{call.name}({order})")
    elif call.name in BRANCHINGS:
        head = "lambda *_: " if call.handed_on else "lambda: "
        edits = [replace(a.site, head + item(a.site)) for a in wrong if a.site]
        summary = "pass functions, so that only the branch that is taken is computed."
        check = "that each is a result to compute, and needs none of the operands"
        fix = Candidate(
            summary, f"{head}...", edits if len(edits) == len(wrong) else [], check=check
        )
    return Finding(
        f"`{call.title}` needs a function for `{first.name}`, and got {describe(first.value)}.",
        [Blame(a, remark=f", given as `{a.name}`") for a in wrong[:3]],
        [fix],
        first.site,
        proof=Proof.ROOT,
    )


def _wrong_condition(evidence: Evidence, call: Call) -> Finding | None:
    value = predicate_result(evidence.below) if call.name == "while_loop" else UNKNOWN
    test, body = call["cond_fun"], call["body_fun"]
    if value is UNKNOWN or not (test and body):
        return None
    result = result_of(test.value, value, call.site, "cond_fun")
    returned, found = result.returned, result.type
    stepped = result_of(body.value, UNKNOWN, call.site).returned
    is_swapped = stepped and any(stepped.walk(forms.Comparison))
    fixes = [Candidate("return a comparison, such as `count < limit` or `remaining != 0`.")]
    if found and found.has(np.bool_):
        edits = [wrap(returned, ref("jax.numpy.any"))] if returned else []
        code, check = f"{ref('jax.numpy.any')}(...)", "that you mean any of them, and not all"
        fixes = [Candidate("go on while any element is true.", code, edits, check=check)]
        if found.size != 1:
            fixes.append(
                Candidate(f"stop at the first that is false, with `{ref('jax.numpy.all')}`.")
            )
    elif is_swapped and test.site and body.site and shapes_agree(call.option("init_val"), value):
        swap = [replace(test.site, body.site.text), replace(body.site, test.site.text)]
        summary = "swap the two functions: `cond_fun` comes before `body_fun`."
        check = "that the second one really is the condition"
        fixes = [Candidate(summary, edits=swap, check=check)]
    elif value is None and call.site and (forgot := missing_return(test.value, call.site)):
        fixes = [forgot.remedy]
    elif found and returned and not found.shape and found.has(np.integer):
        edit = replace(returned, f"{atom(returned)} != 0")
        summary = "compare it with 0. JAX does not take a number for a bool."
        check = "that it comes to exactly 0: the loop goes on below that too"
        fixes = [Candidate(summary, edits=[edit], check=check)]
    elif result.items:
        joined = " & ".join(map(atom, result.items))
        fixes = [Candidate("join the conditions with `&` or `|`.", f"return {joined}")]
    return Finding(
        f"The condition of `{call.title}` must return one boolean, and "
        f"{function_title(test.value, call.site, '`cond_fun`')} returns {sketch(value)}.",
        [Blame(result, f"{sketch(value)}, not a scalar bool[]", about=difference(value, True))],
        fixes,
        returned,
    )


def _wrong_selector(evidence: Evidence, call: Call) -> Finding | None:
    """The `pred` of a `cond`, or the `index` of a `switch`."""
    given = call["pred"] or call["index"] if call.name in BRANCHINGS else None
    if not (given and given.type) or type(evidence.error) is not TypeError:
        return None
    site, found, is_cond = given.site, given.type, call.name == "cond"
    if {*found.shape} == {1}:
        edits = [append(site, ".squeeze()")] if site else []
        fixes = [Candidate("drop its axes of size 1.", "(...).squeeze()", edits, check=ONE_ITEM)]
    elif found.shape:
        each = ref("jax.numpy.where" if is_cond else "jax.lax.select_n")
        once = Candidate(
            f"to choose once for all, reduce it with `{ref('jax.numpy.any')}` or `all`."
        )
        summary = f"to choose for each element, use `{each}`, or `{ref('jax.vmap')}` this call."
        fixes = [Candidate(summary), *[once] * is_cond]
    elif not is_cond and not found.has(np.integer):
        edits = [wrap(site, ref("jax.numpy.int32"))] if site else []
        summary = "convert it to an integer."
        fixes = [Candidate(summary, f"{ref('jax.numpy.int32')}(...)", edits, check=TRUNCATED)]
    else:
        return None
    needed = "one boolean as its predicate" if is_cond else "one integer as its index"
    message = f"`{call.title}` takes one branch for all the data, so it needs {needed}."
    return Finding(
        message, [Blame(given, str(found), about=RANK if found.shape else DTYPE)], fixes, site
    )


def _wrong_result(evidence: Evidence) -> Finding | None:
    loop = failed_loop(evidence)
    if loop is None or loop.name == "scan" or loop.after is UNKNOWN:
        return None
    if takes_index_for_carry(loop):
        return index_last(loop.call, loop.body)
    result = result_of(loop.body, loop.after, evidence.site, "body_fun")
    if loop.after is None:
        forgot = evidence.site and missing_return(loop.body, evidence.site)
        what, fix = "None", forgot.remedy if forgot else Candidate("return the new carry.")
    elif shapes_agree((loop.before, None), loop.after):
        what = "a pair (carry, None), as a body of `scan` does"
        edits = [replace(first.parent, item(first)) for first in result.items[:1]]
        check = "that no `scan` runs this body too"
        fix = Candidate("return the carry alone.", "return carry", edits, check=check)
    else:
        return None
    carry = f". Its carry `{loop.parameter or 'carry'}` is {sketch(loop.before)}"
    return Finding(
        f"{function_title(loop.body, evidence.site, 'The body')} returns {what}. `{loop.title}` "
        "needs just the new carry.",
        [Blame(result, sketch(loop.after), carry, False)],
        [fix],
        result.returned,
        proof=Proof.ROOT,
    )


def _unpacks_one_array(evidence: Evidence) -> Finding | None:
    """`a, b = carry`, where the loop was started with one scalar."""
    loop, site = next(iter(evidence.enclosing), None), evidence.site
    whole = given_to(site) if site and site.is_target and site.items else None
    if not (loop and loop.name in LOOPS and loop.handed_on and site and site.items and whole):
        return None
    carry = loop.handed_on[0]
    is_scalar = carry.type is not None and not carry.type.shape and is_array(whole.value)
    if not (is_scalar and whole.name == carry.name and not whole.value.shape):
        return None
    count = len(site.items)
    return Finding(
        f"The body unpacks {count} values from its carry `{whole.name}`, and `{loop.title}` is "
        "started with one.",
        [Blame(carry)],
        [
            Candidate(
                f"start it with a tuple of {count}.", f"({carry.written}{', ...' * (count - 1)})"
            )
        ],
        carry.site,
    )
