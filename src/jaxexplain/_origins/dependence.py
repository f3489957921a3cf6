"""Why a value is traced: the arguments of transformations that it is computed from."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.calls import DIFFERENTIATORS, Call
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.tracers import trace_start
from jaxexplain._replay.facts import SAME, Array, Hop, How, Library, is_known, part, parts
from jaxexplain._source import forms
from jaxexplain._source.bindings import Binding
from jaxexplain._source.evaluate import ARRAY_METADATA
from jaxexplain._source.frames import Frame
from jaxexplain._source.imports import called_name
from jaxexplain._source.operands import given_to, parts_of, root_of
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array, is_jax_array, is_number, is_tracer
from jaxexplain._values.callees import callee_of
from jaxexplain._values.trees import Key, Place, descend, leaves

if TYPE_CHECKING:
    from jaxexplain._evidence.evidence import Evidence

MAX_VISITS = 1_000
MAX_LEAVES = 16
_READ_METADATA = (
    *("builtins.len", "builtins.isinstance", "builtins.hasattr", "builtins.type"),
    *("numpy.shape", "numpy.ndim", "numpy.size", "numpy.result_type"),
)


@dataclass(frozen=True, eq=False)
class Input:
    """A leaf of an argument, which a transformation replaced with a tracer."""

    calls: list[Call]  # those that trace it on its way into one function, outermost first
    function: str  # the name of that
    argument: Value  # its value is UNKNOWN if the call made it up, as a loop does its index
    keys: tuple[Key, ...]

    @property
    def call(self) -> Call:
        """The one to name. A derivative by itself leaves values to be seen."""
        return min(self.calls, key=lambda call: call.name in DIFFERENTIATORS)

    @property
    def path(self) -> str:
        name = self.argument.name if self.argument.name.isidentifier() else self.argument.written
        return name + "".join(map(str, self.keys))

    @cached_property
    def place(self) -> Place:
        place = Place(self.argument.value)
        for key in self.keys:
            place = Place(descend(place.value, [key]), place, key)
        return place

    @property
    def value(self) -> Any:
        """What the caller passed."""
        return self.place.value


@dataclass
class Sources:
    inputs: list[Input] = field(default_factory=list)  # the nearest first
    operations: list[Site] = field(default_factory=list)  # the calls of JAX on the way
    constants: list[Site] = field(default_factory=list)  # JAX arrays from outside the trace
    is_complete: bool = True  # whether every way back was followed to its end


def is_traced(site: Site) -> bool:
    """Whether an expression reads a live tracer, even if it has not been run yet."""
    pending = [site]
    for each in islice(pending, MAX_VISITS):
        if _is_about_structure(each):
            continue
        if _tracers_of(value := each.value):
            return True
        binding = Binding.of(each) if each.is_a(forms.Name) else None
        before = map(given_to, binding.stores_reaching(each)) if binding else parts_of(each)
        if value is UNKNOWN or (each.owner and callable(value)):
            pending += [found for found in before if found and found not in pending]
    return False


def tracing_call(evidence: Evidence, tracer: Any) -> Call | None:
    """The call of the user's in which a tracer's trace began, also if a library began it."""
    start = trace_start(evidence.stack, tracer)
    above = evidence.stack[: start + 1] if start else []
    calls = [call for call in evidence.calls if call.frame in above]
    own = [*filter(_is_users, calls)]
    if own and own[-1] is not calls[-1] and own[-1].traces:  # as in `vmap(diffeqsolve)`
        return Call("", "", [], own[-1].site, False, None, api=own[-1].functions[0])
    return own[-1] if own else None


class Flow:
    """Follows values back. A live tracer's identity decides, and else the origin graph."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        self._by_tracer: dict[int, Input] = {}
        self._parameters: list[tuple[Site, Input]] = []
        for frame, calls in _entries(evidence).items():
            self._enter(frame, calls)

    def sources(self, *starts: Any) -> Sources:
        """Where some expressions that have been run, or some tracers, come from."""
        found, pending = Sources(), list(starts)
        seen: set[Site | int] = set()
        for item in islice(pending, MAX_VISITS):
            if (key := item if type(item) is Site else id(item)) in seen:
                continue
            seen.add(key)
            if type(item) is Site:
                pending += self._before_site(item, found)
            elif type(item) is Hop:
                pending += self._before_hop(item, found)
            elif type(item) is Input:
                found.inputs.append(item)
                pending += self._outside(item)
            elif entered := self._by_tracer.get(id(item)):
                pending.append(entered)
            else:
                found.is_complete = False
        found.is_complete &= len(pending) <= MAX_VISITS
        return found

    def _enter(self, frame: Frame, calls: list[Call]) -> None:
        """A function that was given to these calls, or that JAX or a library has called back."""
        is_jax = bool(calls) and calls[0].package == "jax"
        passed: dict[str, tuple[Value, list[Call]]] = {}
        for call in calls if is_jax else [c for c in calls[:1] if self._begins_a_trace(c, frame)]:
            for argument in call.traced if is_jax else call.handed_on:
                passed.setdefault(argument.name, (argument, []))[1].append(call)
        find = self._evidence.walker.find
        for name, (argument, chain) in passed.items():
            if is_rebound := _is_rebound(frame, name):  # then only the graph leads to it
                held = find(argument.value, lambda v: is_array(v) or (is_jax and is_number(v)))
            else:
                held = find(_received(frame, name), is_tracer)
            for place in held:
                entered = Input(chain, frame.name, argument, place.keys)
                self._add(frame, entered, None if is_rebound else place.value)
        # Any other parameter whose trace began on the way here is the call's own, such as a time.
        callers = [
            f for f in self._evidence.stack[: self._evidence.stack.index(frame)] if f.is_users
        ]
        for name in frame.code.co_varnames[: frame.code.co_argcount] if frame.is_users else ():
            own = (
                UNKNOWN
                if name in passed or (calls and _is_rebound(frame, name))
                else frame.locals.get(name)
            )
            for place in islice(find(own, is_tracer), MAX_LEAVES):
                maker = tracing_call(self._evidence, place.value)
                if maker and maker.site and maker.site.frame is callers[-1]:
                    self._add(
                        frame,
                        Input([maker], frame.name, Value(name, UNKNOWN), place.keys),
                        place.value,
                    )

    def _add(self, frame: Frame, entered: Input, tracer: Any) -> None:
        if tracer is not None and self._by_tracer.setdefault(id(tracer), entered) is not entered:
            return
        if (
            frame.is_users
            and frame.site
            and (binding := Binding.of(frame.site, entered.argument.name))
        ):
            self._parameters.append((binding.stores[0], entered))

    def _begins_a_trace(self, call: Call, frame: Frame) -> bool:
        """Not so every wrapper of a library's. One that does has one of JAX's inside."""
        stack = self._evidence.stack
        inside = stack[stack.index(call.frame or frame) : stack.index(frame)]
        return any(each.traces and each.frame in inside for each in self._evidence.calls)

    @cached_property
    def _by_hop(self) -> dict[Hop, list[Input]]:
        """Each input at its own hop or, where the graph has none, at that of what holds it."""
        found: dict[Hop, list[Input]] = {}
        for parameter, entered in self._parameters[::-1]:
            hop = self._hop_in_flight(parameter)
            for key in entered.keys:
                hop = hop and (part(hop.fact, key) or hop)
            if hop:
                found.setdefault(hop, []).insert(0, entered)
        return found

    def _hop_in_flight(self, site: Site) -> Hop | None:
        origins = self._evidence.origins
        hop = origins.hop_at(site)
        return hop if hop and origins.is_live(hop.scope) else None

    def _outside(self, entered: Input) -> list[Any]:
        """What an input depends on, if it was a tracer before this transformation too."""
        if not is_tracer(entered.value):
            return []
        is_input = id(entered.value) in self._by_tracer
        hop = None if is_input else entered.argument.part(entered.place).hop
        return [hop or entered.value]

    def _by_identity(self, site: Site, found: Sources) -> list[Any] | None:
        """The inputs that an expression holds. None unless its live value settles the matter."""
        value = site.value
        held = _tracers_of(value)
        if value is UNKNOWN or callable(value) or any(id(t) not in self._by_tracer for t in held):
            return None
        found.constants += [site] * (is_jax_array(value) and not held)
        return held

    def _before_site(self, site: Site, found: Sources) -> list[Any]:
        if _is_about_structure(site):
            return []
        if (held := self._by_identity(site, found)) is not None:
            return held
        if (site.path or site.called) and (hop := self._hop_in_flight(site)):
            return [hop]
        found.is_complete &= not site.is_a(forms.Name) or callable(site.value)
        return parts_of(site)

    def _before_hop(self, hop: Hop, found: Sources) -> list[Any]:
        origins, fact = self._evidence.origins, hop.fact
        if hop in self._by_hop:
            return self._by_hop[hop]
        if hop.how is How.SEEN and id(hop.label) in self._by_tracer:
            return [hop.label]
        site, is_live = origins.site_of(hop), origins.is_live(hop.scope)
        is_settled = site and hop.is_value_of_node and _is_settled(site, is_live)
        if site and is_settled and (held := self._by_identity(site, found)) is not None:
            return held
        if site and hop.how in (How.COMPUTED, How.SIZED) and _is_about_structure(site):
            return []
        if inside := [each for _, each in parts(fact)] or [*getattr(fact, "held", ())]:
            return inside
        if hop.how in (How.TRACED, How.SLICED, How.SUPPLIED) and self._is_running(hop):
            found.is_complete = False  # an input that no parameter accounts for
            return []
        if hop.how in SAME:
            return [hop.sources[0]]
        if type(fact) is Array and fact.library is Library.JAX:
            is_inside = fact.traced or (is_live and site and site.function)
            found.is_complete &= bool(is_inside and hop.sources)
            if site and called_name(site).startswith("jax.") and site not in found.operations:
                found.operations.append(site)
        elif not is_known(fact):
            found.is_complete &= bool(hop.sources)
            found.operations += [site] if site and called_name(site).startswith("jax.") else []
        if site and site.is_a(forms.Parameter):  # code that cannot be read has passed it
            found.is_complete = False
            return []
        return [*hop.sources]

    def _is_running(self, hop: Hop) -> bool:
        """Whether its node is a call that is in flight."""
        origins = self._evidence.origins
        return origins.is_live(hop.scope) and hop.node is hop.scope.live_node


def _is_users(call: Call) -> bool:
    """Whether the user asked for it. A library's own calls mean nothing to the reader."""
    if outer := call.outer:
        is_same = call.callee and outer.callee and call.callee.function is outer.callee.function
        return bool(is_same) and outer.package == "jax" and _is_users(outer)
    return call.direct or bool(call.callee and call.callee.is_users)


def _entries(evidence: Evidence) -> dict[Frame, list[Call]]:
    """The frames that JAX or a library called, each with the calls that were given its function."""
    stack, found = evidence.stack, dict[Frame, list[Call]]()
    for call in filter(_is_users, evidence.calls):
        codes = [c.function.__code__ for c in map(callee_of, call.functions) if c]
        later = stack[stack.index(call.frame) :] if call.frame and codes else ()
        if frame := next((frame for frame in later if frame.code in codes), None):
            found.setdefault(frame, []).append(call)
    called_back = (
        frame for outer, frame in pairwise(stack) if frame.is_users and not outer.is_users
    )
    return {
        frame: found.get(frame, []) for frame in sorted({*found, *called_back}, key=stack.index)
    }


def _tracers_of(value: Any) -> list[Any]:
    return [place.value for place in islice(leaves(value), MAX_LEAVES) if is_tracer(place.value)]


def _is_rebound(frame: Frame, name: str) -> bool:
    binding = Binding.of(frame.site, name) if frame.site else None
    stores = binding.stores_reaching(frame.site) if binding and frame.site else []
    return any(not store.is_a(forms.Parameter) for store in stores)


def _received(frame: Frame, parameter: str) -> Any:
    name, _, index = parameter.rstrip("]").partition("[")
    if name not in frame.locals:
        spread = (value for value in frame.locals.values() if type(value) is dict)
        return next((value[name] for value in spread if name in value), UNKNOWN)
    return descend(frame.locals[name], [Key(int(index))] if index else [])


def _is_settled(site: Site, is_live: bool) -> bool:
    """Whether a path still has the value that it had when it was read."""
    binding = Binding.of(root_of(site)) if site.path else None
    return bool(binding and binding.is_bound_once and (is_live or binding.is_global))


def _is_about_structure(site: Site) -> bool:
    """Whether an expression is a plain Python value even when what it asks about is traced."""
    match site.form:
        case forms.Attribute(_, name):
            return name in ARRAY_METADATA and not is_tracer(site.value)
        case forms.Comparison([first, *_], operators):
            return operators in (["is"], ["is not"]) or type(first.literal) is str
    return site.calls(*_READ_METADATA)
