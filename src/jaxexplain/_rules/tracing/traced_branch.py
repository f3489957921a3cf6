"""Python's `if`, `while`, `and`, `max`... tests a traced value."""

from __future__ import annotations

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, replace, replace_operand
from jaxexplain._edits.overlaps import apart
from jaxexplain._edits.predicates import predicate
from jaxexplain._edits.selections import Selection, has_singularity
from jaxexplain._edits.traced_loops import as_jax_loop
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries.optax.hyperparameters import keep_hyperparameter_static
from jaxexplain._origins.concrete_needs import Need, demand_for
from jaxexplain._origins.dependence import is_traced
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import NO_SCHEDULE
from jaxexplain._rules.tracing._builtin_twins import ASKING, array_form
from jaxexplain._rules.tracing._traced_use import SAME_TYPES, TracedUse
from jaxexplain._source import forms
from jaxexplain._source.bindings import binding_of
from jaxexplain._source.conditions import is_boolean, is_elif, logical_operator, test_of
from jaxexplain._source.definitions import default_of
from jaxexplain._source.imports import imported_packages
from jaxexplain._source.operands import arguments_of, parts_of
from jaxexplain._source.site import Site

MAX_EDITS = 20
_BOTH_RUN = "that each side can be run on any input: both now are"
_BOTH_TRACED = (
    "that the sides give the same shapes and dtypes, and have no side effects: both are traced"
)
_IFS = (forms.If, forms.Conditional)
_WHERE, _COND, _LOOP = ref("jax.numpy.where"), ref("jax.lax.cond"), ref("jax.lax.while_loop")


@rule("traced-branch")
def traced_branch(evidence: Evidence) -> Finding | None:
    demand = demand_for(evidence, Need.BRANCH)
    if demand is None:
        return None
    site = evidence.site
    if site is None or not demand.is_direct:
        return _out_of_sight(TracedUse(evidence, demand, arguments_of(site)))
    asker, test = _asker_and_test(site)
    use = TracedUse(evidence, demand, arguments_of(asker) or [test])
    if compared := _compare_with_none(test):
        message = f"Testing {use.subject} asks for its value, not whether it was given."
        return use.finding(f"{message} It is {use.traced}, so it has none yet.", [compared], test)
    rewrite = _rewrite(asker, test, use)
    varying = Candidate(
        f"if it takes many values, leave it traced and choose with `{_WHERE}` or `{_COND}`."
    )
    fixes = use.ranked(rewrite, varying if asker.is_a(*_IFS) else None)
    is_cheap = rewrite.edits and asker == test and not test.is_a(forms.Unary)
    return use.finding(
        f"{_name(asker)} needs a Python bool, but {use.subject} is {use.traced}, so it has no "
        "value yet.",
        [rewrite, use.static] if is_cheap else fixes,
        test,
    )


def _asker_and_test(site: Site) -> tuple[Site, Site]:
    """The construct that wants a truth value, and the whole test in it."""
    if site.calls(*ASKING) or test_of(site):
        return site, test_of(site) or site
    while logical_operator(site.parent) and not site.parent.is_a(forms.Comparison):
        site = site.parent
    return (site.parent if test_of(site.parent) == site else site), site


def _name(asker: Site) -> str:
    match asker.form, asker.parent.form:
        case forms.Call(function), _:
            return f"Python's `{function.brief}`"
        case forms.Comparison(_, [_, _, *_]), _:
            return "A chained comparison"
        case forms.Conditional(), forms.Assignment([target, *_]):
            return f"The `if` that chooses `{target.brief}`"
        case forms.While() | forms.Assert(), _:
            return "`while`" if asker.is_a(forms.While) else "`assert`"
    return f"`{logical_operator(asker) or 'if'}`"


def _out_of_sight(use: TracedUse) -> Finding:
    """The test is in a library, or in code that has no source."""
    evidence = use.evidence
    frame = next((f for f in reversed(evidence.below) if not f.is_jax), evidence.frame)
    owner = frame.code.co_qualname.partition(".")[0] if frame else "the function"
    message = f"`{owner}` branches on {use.subject}, which is traced and has no value yet."
    if found := keep_hyperparameter_static(evidence, use.read_by_library):
        summary = "list it in `static_args`: `inject_hyperparams` turns every number into an array."
        return use.finding(message, [Candidate(summary, *found, check=NO_SCHEDULE)])
    fallback = Candidate(
        f"give it a Python value: close over it or name it in `static_argnames`. If it is data, "
        f"choose with `{_WHERE}` or `{_COND}`."
    )
    return use.finding(message, [use.static or fallback])


def _compare_with_none(test: Site) -> Candidate | None:
    """For a test of a parameter whose default is None."""
    match test.form:
        case forms.Unary("not", name):
            code = f"{name.text} is None"
        case forms.Logical("or", [name, *rest]):
            code = f"{' or '.join(r.text for r in rest)} if {name.text} is None else {name.text}"
        case _:
            name, code = test, f"{test.text} is not None"
    store = binding_of(name) if name.name and not is_boolean(name) else None
    default = default_of(store) if store and store.is_a(forms.Parameter) else None
    if default is None or default.literal is not None:
        return None
    check = "that a zero is to count as given"
    return Candidate("compare it with `None`.", edits=[replace_operand(test, code)], check=check)


def _rewrite(asker: Site, test: Site, use: TracedUse) -> Candidate:
    code = predicate(test)
    match asker.form:
        case forms.Assert():
            return _check_at_run_time(asker, code, f"~({code})")
        case forms.If(_, [*_, last]) if last.is_a(forms.Control) and last.text.startswith("raise"):
            return _check_at_run_time(asker, f"~({code})", code)
        case forms.While() if use.is_differentiated:
            return Candidate(
                f"run a fixed number of rounds with `{ref('jax.lax.scan')}`, and freeze the state "
                f"with `{_WHERE}` once it is done. `{_LOOP}` has no reverse-mode derivative."
            )
        case forms.While():
            example = f"state = {_LOOP}(keep_going, body, state)  # keep_going returns {code}"
            summary = f"write the loop with `{_LOOP}`."
            return Candidate(summary, example, as_jax_loop(asker), check=SAME_TYPES)
        case forms.If() | forms.Conditional():
            return _select(asker, code, use)
        case forms.Call():
            return array_form(asker, use)
        case forms.Logical("or", [first, other]) if not is_boolean(other):
            code = f"{_WHERE}({first.text} != 0, {first.text}, {other.text})"
            summary = f"choose with `{_WHERE}`."
            return Candidate(summary, edits=[replace(test, code)], check=_BOTH_RUN)
    if not logical_operator(test):
        return Candidate(f"keep every item, and blank those that fail the test with `{_WHERE}`.")
    summary = "use the elementwise operators: `&` for `and`, `|` for `or`, `logical_not` for `not`."
    check = "that each operand is a bool, and can be computed on any input: none is skipped now"
    return Candidate(summary, code, _with_later_tests(replace(test, code), use), check=check)


def _select(asker: Site, test: str, use: TracedUse) -> Candidate:
    while is_elif(asker):
        asker = asker.parent
    is_scalar = not getattr(use.demand.tracer, "shape", ())
    selection = Selection(asker, is_scalar and use.is_differentiated and has_singularity(asker))
    if edit := selection.edit():
        summary = f"compute both sides and choose with `{_WHERE}`."
        if selection.uses_cond:
            why = f" With `{_WHERE}`, a NaN on the other side would reach the gradient."
            summary = f"let `{_COND}` choose at run time.{why * selection.lazy}"
        check = _BOTH_TRACED if selection.uses_cond else _BOTH_RUN
        return Candidate(summary, edits=_with_later_tests(edit, use), check=check)
    if asker.enclosing(forms.For, forms.While) and any(asker.walk(forms.Control, forms.Return)):
        return Candidate(
            f"write the loop with `{_LOOP}`, with this test in its condition. "
            f"Or run every round, and freeze the state with `{_WHERE}` once the test is met."
        )
    prints = any(call.calls("builtins.print") for call in asker.walk(forms.Call))
    return Candidate(
        f"put each side in a function and choose with `{_COND}`, or compute both and use "
        f"`{_WHERE}`. Both must give the same shapes."
        + (f" Print with `{ref('jax.debug.print')}`." if prints else ""),
        f"{_COND}({test}, if_true, if_false)",
    )


def _with_later_tests(first: Edit, use: TracedUse) -> list[Edit]:
    """Add those of the same function that would fail in the same way, flags apart."""
    edits, function = [first], first.site.function
    for site in function.walk(*_IFS) if function else ():
        test = parts_of(site)[0]
        if is_elif(site) or not is_traced(test) or len(edits) > MAX_EDITS:
            continue
        sources = use.flow.sources(test)
        is_flag = sources.is_complete and all(type(i.value) is bool for i in sources.inputs)
        edit = None if is_flag else Selection(site).edit()
        edits += [edit] if edit and edit.start >= first.end else []
    return apart(edits)


def _check_at_run_time(asker: Site, holds: str, fails: str) -> Candidate:
    if "equinox" in imported_packages(asker):
        summary = f"check it at run time with `{ref('equinox.error_if')}`, and use its result."
        return Candidate(summary, f'x = {ref("equinox.error_if")}(x, {fails}, "...")')
    return Candidate(
        "check it before the traced function is called, or at run time with `checkify`.",
        "from jax.experimental import checkify\n"
        f'checkify.check({holds}, "...")\n'
        "error, result = checkify.checkify(function)(...)",
    )
