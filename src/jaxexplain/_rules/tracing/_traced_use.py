"""What all these causes share: which value is traced, by what, and whether it can be static."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._evidence.applications import application_of
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.tracers import SUGGESTS_STATIC, tracers_in
from jaxexplain._origins.concrete_needs import Demand, Need, read_by_library
from jaxexplain._origins.dependence import Flow, Input, is_traced, tracing_call
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import KIND, TRACED, Role, Side, Step
from jaxexplain._replay.facts import How
from jaxexplain._rules.finding import Blame, Finding, Proof
from jaxexplain._rules.remedies import together
from jaxexplain._rules.tracing._static_inputs import is_setting, keep_static, on_the_host
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.conditions import logical_operator
from jaxexplain._source.operands import PATHS, given_to, parts_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type, is_array, is_tracer
from jaxexplain._values.callees import callee_of
from jaxexplain._values.kinds import describe
from jaxexplain._values.objects import is_a
from jaxexplain._values.ownership import package_named_in

MAX_CULPRITS = 3
SAME_TYPES = "that each round keeps the shapes and dtypes, and has no side effects"
_SPELLINGS = ("flax.nnx.jit", "flax.nnx.vmap", "equinox.filter_jit", "equinox.filter_vmap")
_REVERSE_MODE = ("grad", "value_and_grad", "jacrev", "vjp")


class TracedUse:
    """What is known about the traced `parts` of the expression that failed."""

    def __init__(self, evidence: Evidence, demand: Demand, parts: Sequence[Site]) -> None:
        self.evidence, self.demand = evidence, demand
        self.flow, self.read_by_library = Flow(evidence), read_by_library(evidence, demand)
        same = [p for p in parts if any(t is demand.tracer for t in tracers_in(p.value))]
        self.parts = same or [*filter(is_traced, parts)] or [*parts]
        if self.read_by_library and not same:  # most of what a library is given is not at fault
            self.parts = [part for part in self.parts if part.value is UNKNOWN]
        starts = [*self.read_by_library.values()] or [*tracers_in(demand.tracer)]
        self.sources = self.flow.sources(*starts)
        if self.parts and not (starts and self.sources.is_complete):
            self.sources = self.flow.sources(*self.parts)

    @property
    def subject(self) -> str:
        """The traced value, for a headline."""
        names = [name.removeprefix("self.") for name in self.read_by_library]
        for part in self.parts:
            is_short = len(part.text) < 32 and not logical_operator(part)
            names += [each.brief for each in ([part] if is_short else _outermost_tracers(part))]
        names += [
            *(part.brief for part in self.parts),
            *(entered.path for entered in self.sources.inputs),
        ]
        return f"`{names[0]}`" if names else "a value"

    @cached_property
    def _call(self) -> Call | None:
        held = [*tracers_in(self.demand.tracer)]
        held += (t for p in self.parts for s in _outermost_tracers(p) for t in tracers_in(s.value))
        calls = [entered.call for entered in self.sources.inputs]
        calls = [call for call in self.evidence.calls[::-1] if call in calls] + calls
        call = min(calls, key=lambda each: each.name in _REVERSE_MODE, default=None)
        return call or (tracing_call(self.evidence, held[0]) if held else None)

    @property
    def traced(self) -> str:
        """`` traced by `jit` in `step` ``, or as much of that as is known."""
        call = self._call
        function = self.evidence.frame.name if self.evidence.frame else ""
        by = f" by {_title(call)}" if call else ""
        return f"traced{by}" + (f" in `{function}`" if function.isidentifier() else "")

    @property
    def is_differentiated(self) -> bool:
        return any(call.name in _REVERSE_MODE for call in self.evidence.calls)

    @cached_property
    def static(self) -> Candidate | None:
        """The fix that keeps the value out of the trace, if it is no data."""
        sources = self.sources
        if not sources.is_complete or not all(map(is_setting, sources.inputs)):
            return None
        host = on_the_host(sources)
        if not sources.inputs:
            return host
        found = keep_static(sources.inputs)
        if found is None or host is None:
            return found
        return replace(together([found, host]), summary=f"{found.summary} Also {host.summary}")

    @property
    def varies(self) -> bool:
        """Whether a Python value looks like data all the same: a float, or a loop's counter."""
        return any(
            is_a(entered.value, float, np.floating) or _is_counter(entered)
            for entered in self.sources.inputs
            if not entered.keys or type(entered.argument.value) in (dict, tuple, list)
        )

    def ranked(self, for_data: Candidate, second: Candidate | None) -> list[Candidate | None]:
        """The fix for data first, or else the static one and then `second`."""
        # A test for one value picks a mode, and a mode is a setting.
        operators = getattr(self.evidence.site and self.evidence.site.form, "operators", None)
        is_mode = operators in (["=="], ["!="]) and not any(map(_is_counter, self.sources.inputs))
        is_data = self.static is None or (self.varies and for_data.edits and not is_mode)
        return [for_data, self.static] if is_data else [self.static, second]

    def finding(
        self,
        message: str,
        fixes: Sequence[Candidate | None],
        site: Site | None = None,
        note: str | None = None,
    ) -> Finding:
        # ROOT where another rule would blame the tracer's type, and not its being traced.
        is_plain_error = type(self.evidence.error) in (TypeError, ValueError)
        is_inside_jax = self.demand.need is Need.SHAPE and not self.demand.is_direct
        proof = Proof.ROOT if is_plain_error or is_inside_jax else Proof.FAILED
        return Finding(
            message,
            self._culprits(),
            fixes,
            site,
            [note, self._note()],
            proof,
            sides=self._sides(),
            also_disputed=self._scalars(),
        )

    def _scalars(self) -> list[Claim]:
        """A lone number that is an array before any trace might have been one of Python's."""
        inputs = [each for each in self.sources.inputs if not is_tracer(each.value)]
        found = (
            array_type(inputs[0].value) if len(inputs) == 1 and is_array(inputs[0].value) else None
        )
        if found is None or found.shape or not found.has(np.number):
            return []
        return [Claim(inputs[0].argument.part(inputs[0].place), KIND)]

    def _sides(self) -> list[Side]:
        """It ends at the transformation: where that is applied, or else where it is called."""
        call = self._call
        made = application_of(call, *_SPELLINGS) if call and call.package != "jax" else None
        made = made or (application_of(call) if call and call.is_transformed else None)
        site = made.site if made else call and call.site and (call.site.called or call.site)
        steps = [Step(site, Role.MADE, None, TRACED)] if site else []
        return [Side(self.subject.strip("`"), TRACED, None, None, steps)]

    def _note(self) -> str | None:
        data = [
            entered
            for entered in self.sources.inputs
            if is_array(entered.value) and not is_setting(entered)
        ]
        if not data or not SUGGESTS_STATIC.search(self.evidence.message):
            return None
        return f"JAX suggests static_argnums. That is wrong here: `{data[0].path}` is array data."

    def _culprits(self) -> list[Blame | Culprit]:
        """The tracers that the line reads. Then all inputs if they are settings, and else one."""
        # The outermost of each name: that is where it was not yet a tracer.
        inputs = {entered.path: entered for entered in self.sources.inputs}
        read = {s.path or s.brief: s for part in self.parts for s in _outermost_tracers(part)}
        found: list[Blame | Culprit] = [
            _as_input(inputs[path]) if path in inputs else _as_local(Value(path, site.value, site))
            for path, site in [*read.items()][:MAX_CULPRITS]
        ]
        behind = [entered for path, entered in inputs.items() if path not in read]
        if self.static:
            return [*found, *map(_as_input, behind[:MAX_CULPRITS])] or self._unnamed()
        behind = [entered for entered in behind if not is_tracer(entered.value)] or behind
        if behind and not (read and read.keys() <= inputs.keys()):
            others = f" (one of {len(behind):,} inputs that go into it)"
            found.append(_as_input(min(behind, key=is_setting), others if behind[1:] else ""))
        return found or self._unnamed()

    def _unnamed(self) -> list[Blame | Culprit]:
        what = "traced" if self.demand.tracer is None else describe(self.demand.tracer)
        return [Culprit(self.subject.strip("`"), f"is {what}")]


def _outermost_tracers(site: Site) -> list[Site]:
    if site.is_a(*PATHS) and (value := site.value) is not UNKNOWN and not callable(value):
        return [site] if [*tracers_in(value)] else []
    return [
        found for part in filter(is_traced, parts_of(site)) for found in _outermost_tracers(part)
    ]


def _as_input(entered: Input, remark: str = "") -> Culprit:
    call, argument = entered.call, entered.argument
    function = f"`{entered.function}`" if entered.function.isidentifier() else "the function"
    function += f" ({call.site.where})" if call.site else ""
    if argument.value is UNKNOWN:
        return Culprit(entered.path, f"is traced by {_title(call)}, which gives it to {function}")
    written = argument.site.path if argument.site else None
    alias = f" {'in' if entered.keys else 'as'} `{written}`" * (
        written not in (None, argument.name)
    )
    what = f"is {describe(entered.value)}, passed{alias} to {function}"
    return Culprit(entered.path, f"{what} and traced by {_title(call)}{remark}")


def _as_local(value: Value) -> Blame:
    """What a value was before it was traced is told of with the input."""
    aliases = value.hop.aliases() if value.hop else ()
    return Blame(value, is_followed=not any(hop.how in (How.TRACED, How.SLICED) for hop in aliases))


def _title(call: Call) -> str:
    """`jit`, or Diffrax's `diffeqsolve`. For a method or a wrapper, only the library."""
    called = call.option("self") if call.api is UNKNOWN else call.api  # a temporary has no name
    callee = None if call.is_transformed else callee_of(called)
    if call.package != "jax" and (made := application_of(call, *_SPELLINGS)):
        return f"`{made.transformation.brief}`"
    if call.package == "jax" or not callee or callee.is_users:
        return f"`{call.name}`" if call.package == "jax" else call.package.capitalize()
    library = package_named_in(callee.function.__globals__).capitalize()
    return library if "." in callee.function.__qualname__ else f"{library}'s `{callee.name}`"


def _is_counter(entered: Input) -> bool:
    site = entered.argument.site if type(entered.value) is not bool else None
    bindings = filter(None, map(Binding.of, site.walk(forms.Name))) if site else ()
    return any(
        store.parent.is_a(forms.Update) or ((v := given_to(store)) and v.calls("builtins.range"))
        for binding in bindings
        for store in binding.stores
    )
