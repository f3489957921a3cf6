"""What each kind of expression gives in a replay."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jaxexplain._evidence.replay import arrays
from jaxexplain._evidence.replay.calling import merged
from jaxexplain._evidence.replay.containers import (
    ITERATOR,
    get_attribute,
    get_item,
    item_at,
    items_of,
)
from jaxexplain._evidence.replay.facts import (
    CONSTANTS,
    Array,
    Entries,
    Function,
    Hop,
    How,
    Instance,
    Items,
    Native,
    Refusal,
    Unknown,
    plain_number,
)
from jaxexplain._evidence.replay.instances import picked, special
from jaxexplain._evidence.replay.invocation import Invocation
from jaxexplain._evidence.replay.lifting import lift
from jaxexplain._evidence.replay.loops import add_item, iterate
from jaxexplain._evidence.replay.names import look_up
from jaxexplain._evidence.replay.scope import Scope
from jaxexplain._evidence.replay.targets import assign, here
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._jax.operations.table import OPERATIONS, NotKnown, Size
from jaxexplain._source.rewrites import Reference, original_of
from jaxexplain._values.cheap import is_cheap
from jaxexplain._values.objects import defines, loaded
from jaxexplain._values.trees import Key

if TYPE_CHECKING:
    from jaxexplain._evidence.replay.machine import Machine

MAX_SPREAD = 64
Evaluator = Callable[["Machine", Any, Scope], Hop]
EXPRESSIONS: dict[type, Evaluator] = {}

# The operator's function in `operator`, and its entry in the table.
_OPERATORS: dict[type, tuple[str, str]] = {
    ast.Add: ("add", "add"), ast.Sub: ("sub", "subtract"), ast.Mult: ("mul", "multiply"),
    ast.Div: ("truediv", "divide"), ast.FloorDiv: ("floordiv", "floor_divide"),
    ast.Mod: ("mod", "mod"), ast.Pow: ("pow", "power"), ast.MatMult: ("matmul", "matmul"),
    ast.BitAnd: ("and", "bitwise_and"), ast.BitOr: ("or", "bitwise_or"),
    ast.BitXor: ("xor", "bitwise_xor"), ast.LShift: ("lshift", "left_shift"),
    ast.RShift: ("rshift", "right_shift"), ast.Eq: ("eq", "equal"), ast.NotEq: ("ne", "equal"),
    ast.Lt: ("lt", "less"), ast.LtE: ("le", "less"), ast.Gt: ("gt", "less"),
    ast.GtE: ("ge", "less"), ast.USub: ("neg", "negative"), ast.UAdd: ("pos", "positive"),
    ast.Invert: ("invert", "invert"),
}  # fmt: skip


def _evaluates(*kinds: type) -> Callable[[Evaluator], Evaluator]:
    def register(run: Evaluator) -> Evaluator:
        EXPRESSIONS.update(dict.fromkeys(kinds, run))
        return run

    return register


@_evaluates(ast.Constant)
def _constant(machine: Machine, node: Any, scope: Scope) -> Hop:
    return Hop(node.value, How.WRITTEN, node, scope)


@_evaluates(ast.Name)
def _name(machine: Machine, node: Any, scope: Scope) -> Hop:
    found = scope.variables.get(node.id) or look_up(machine, node.id, node, scope)
    return Hop(found.fact, How.READ, node, scope, (found,))


@_evaluates(Reference)
def _reference(machine: Machine, node: Any, scope: Scope) -> Hop:
    return lift(machine, loaded(node.dotted), node, scope)


@_evaluates(ast.Attribute)
def _attribute(machine: Machine, node: Any, scope: Scope) -> Hop:
    owner = machine.evaluate(node.value, scope)
    return get_attribute(Invocation(machine, node, scope, owner), owner, node.attr)


@_evaluates(ast.Subscript)
def _subscript(machine: Machine, node: Any, scope: Scope) -> Hop:
    owner, index = machine.evaluate(node.value, scope), machine.evaluate(node.slice, scope)
    if type(owner.fact) in (Items, Entries) and not isinstance(node.slice, ast.Constant):
        scope.indexes += 1
    return get_item(Invocation(machine, node, scope, owner), owner, index)


@_evaluates(ast.Slice)
def _slice(machine: Machine, node: Any, scope: Scope) -> Hop:
    bounds = [
        each and machine.evaluate(each, scope) for each in (node.lower, node.upper, node.step)
    ]
    return Hop(slice(*bounds), How.WRITTEN, node, scope, tuple(filter(None, bounds)))


def _spread(machine: Machine, nodes: list[Any], scope: Scope) -> tuple[list[Hop], bool]:
    """The values of some items or arguments, and whether a `*` has more that are not known."""
    found: list[Hop] = []
    is_open = False
    for node in nodes:
        node = machine.changes.get(node, node) if isinstance(node, ast.Starred) else node
        if not isinstance(node, ast.Starred):
            hop = machine.evaluate(node, scope)
            found += [] if is_open else [hop]
            continue
        whole = machine.evaluate(node.value, scope)
        call = Invocation(machine, node, scope, whole)
        held = items_of(call, whole)
        is_open |= held.count is None or held.count > MAX_SPREAD
        if not is_open:
            found += [item_at(call, whole, held, index) for index in range(held.count or 0)]
    return found, is_open


@_evaluates(ast.Tuple, ast.List)
def _sequence(machine: Machine, node: Any, scope: Scope) -> Hop:
    items, is_open = _spread(machine, node.elts, scope)
    if is_open:
        raise NotKnown
    cls = tuple if isinstance(node, ast.Tuple) else list
    return Hop(Items(cls, items), How.WRITTEN, node, scope, (*items,))


@_evaluates(ast.Dict)
def _dict(machine: Machine, node: Any, scope: Scope) -> Hop:
    made = Entries({})
    for written, item in zip(node.keys, node.values, strict=True):
        key, value = written and machine.evaluate(written, scope), machine.evaluate(item, scope)
        if key is None and type(value.fact) is Entries:
            made.entries |= value.fact.entries
            made.is_open |= value.fact.is_open
        elif key and type(key.fact) in CONSTANTS:
            made.entries[key.fact] = value
        else:
            made.is_open = True
    return Hop(made, How.WRITTEN, node, scope, (*made.entries.values(),))


@_evaluates(ast.Call)
def _call(machine: Machine, node: Any, scope: Scope) -> Hop:
    callee = machine.evaluate(node.func, scope)
    args, is_open = _spread(machine, node.args, scope)
    kwargs = {}
    for keyword in node.keywords:
        value = machine.evaluate(keyword.value, scope)
        if keyword.arg:
            kwargs[keyword.arg] = value
        elif type(value.fact) is Entries:
            call = Invocation(machine, keyword.value, scope, value)
            held = value.fact.entries.items()
            kwargs |= {
                key: picked(call, value, Key(key), item) for key, item in held if type(key) is str
            }
            is_open |= value.fact.is_open
        elif value.fact is None or type(value.fact) in (Items, Array):
            raise Refusal(value)
        else:
            is_open = True
    return machine.call(Invocation(machine, node, scope, callee, args, kwargs, is_open))


def operate(call: Invocation, op: ast.AST, *operands: Hop) -> Hop:
    method, entry = _OPERATORS[type(op)]
    facts = [operand.fact for operand in operands]
    kinds = {*map(type, facts)}
    if method == "mod" and type(facts[0]) is str and is_cheap(None, facts[:1]):
        given = facts[1].items if type(facts[1]) is Items else operands[1:]
        for code, item in zip(re.findall(r"%[-+ #\d.]*([a-z])", facts[0]), given, strict=False):
            if code in "defg":
                arrays.check_number(item)
        raise NotKnown
    if kinds <= CONSTANTS:
        return call.made(computed(getattr(operator, f"__{method}__"), *operands), *operands)
    is_object = type(facts[0]) is Instance and not facts[0].is_tuple and method not in ("eq", "ne")
    if is_object and defines(facts[0].cls, f"__{method}__"):
        return special(call, operands[0], f"__{method}__", *operands[1:])
    if Array in kinds and not (method in ("eq", "ne") and kinds & {str, type(None)}):
        if not (kinds & {Items, str} and any(getattr(f, "library", "") == "python" for f in facts)):
            made = arrays.apply(call, OPERATIONS[f"jax.numpy.{entry}"], operands)
            numbers = [*map(plain_number, facts)]
            if None in numbers or method in ("pow", "lshift"):
                return made
            return arrays.with_numbers(made, attempt(getattr(operator, f"__{method}__"), *numbers))
    elif Items in kinds and Unknown not in kinds:
        return _on_sequences(call, method, operands)
    elif kinds == {Entries} and method == "or":
        joined = Entries(facts[0].entries | facts[1].entries, facts[0].is_open or facts[1].is_open)
        return call.made(joined, *operands)
    elif kinds & {Entries, Function, Native, type(None)} and method not in (
        "eq",
        "ne",
        "or",
        "mod",
    ):
        raise Refusal(*(o for o in operands if type(o.fact) not in (Unknown, int, float)))
    return call.unknown(*operands, label=method)


def computed(function: Callable[..., Any], *operands: Hop) -> Any:
    """What a builtin or an operator really gives for these literals. The replay runs no other."""
    values = [*map(_literal, operands)]
    if not is_cheap(function, values):
        raise NotKnown
    result = attempt(function, *values)
    if result is UNKNOWN:
        raise Refusal(*operands)
    return result


def _on_sequences(call: Invocation, method: str, operands: tuple[Hop, ...]) -> Hop:
    first, second = operands[0].fact, operands[-1].fact
    if method == "add" and type(first) is type(second) is Items:
        if first.is_whole and second.count is not None:
            joined = Items(first.cls, first.items + second.items, len(first.items) + second.count)
            return call.made(joined, *operands)
        raise NotKnown
    if method == "mul" and int in (type(first), type(second)):
        held, count = sorted(operands, key=lambda hop: type(hop.fact) is int)
        items, times = held.fact.items, max(count.fact, 0)
        if held.fact.is_whole and (len(items) == 1 or len(items) * times <= MAX_SPREAD):
            total = Size(len(items) * times, count)
            return call.made(Items(held.fact.cls, items * min(times, MAX_SPREAD), total), *operands)
        raise NotKnown
    if method in ("eq", "ne"):
        return call.made(computed(getattr(operator, method), *operands), *operands)
    if Instance in (type(first), type(second)) or method in ("lt", "le", "gt", "ge", "mod"):
        raise NotKnown
    raise Refusal(*(operand for operand in operands if type(operand.fact) is Items))


def _literal(hop: Hop) -> Any:
    fact = hop.fact
    if type(fact) is Items and fact.is_whole and fact.cls in (list, tuple):
        return fact.cls(_literal(item) for item in fact.items if item.fact is not fact)
    if type(fact) not in CONSTANTS:
        raise NotKnown
    return fact


@_evaluates(ast.BinOp)
def _binary(machine: Machine, node: Any, scope: Scope) -> Hop:
    left, right = machine.evaluate(node.left, scope), machine.evaluate(node.right, scope)
    return operate(Invocation(machine, node, scope, left), node.op, left, right)


@_evaluates(ast.UnaryOp)
def _unary(machine: Machine, node: Any, scope: Scope) -> Hop:
    operand = machine.evaluate(node.operand, scope)
    call = Invocation(machine, node, scope, operand)
    if not isinstance(node.op, ast.Not):
        return operate(call, node.op, operand)
    holds = truth(operand)
    return call.unknown(operand) if holds is None else call.made(not holds, operand)


@_evaluates(ast.Compare)
def _compare(machine: Machine, node: Any, scope: Scope) -> Hop:
    sides = [machine.evaluate(side, scope) for side in (node.left, *node.comparators)]
    call = Invocation(machine, node, scope, sides[0])
    result = sides[0]
    for op, left, right in zip(node.ops, sides, sides[1:], strict=False):
        if isinstance(op, ast.Is | ast.IsNot):
            if Unknown in (type(left.fact), type(right.fact)):
                raise NotKnown
            result = call.made((left.fact is right.fact) == isinstance(op, ast.Is), left, right)
        elif isinstance(op, ast.In | ast.NotIn):
            result = call.made(_contains(right, left) == isinstance(op, ast.In), left, right)
        else:
            result = operate(call, op, left, right)
        if result.fact is not True:
            break
    return result


def _contains(whole: Hop, wanted: Hop) -> bool:
    if type(whole.fact) is not Entries:
        return bool(computed(operator.contains, whole, wanted))
    if type(wanted.fact) not in CONSTANTS or (
        whole.fact.is_open and wanted.fact not in whole.fact.entries
    ):
        raise NotKnown
    return wanted.fact in whole.fact.entries


def truth(hop: Hop) -> bool | None:
    """None if it is not known."""
    fact = hop.fact
    cls = type(fact)
    if cls in CONSTANTS:
        return bool(fact)
    if cls is Array and (fact.traced or fact.type.size != 1):
        raise Refusal(hop)
    if cls is Items and fact.count is not None and fact.cls is not ITERATOR:
        return bool(fact.count)
    if cls is Entries and (fact.entries or not fact.is_open):
        return bool(fact.entries)
    return True if cls in (Function, Native) else None


@_evaluates(ast.BoolOp)
def _either(machine: Machine, node: Any, scope: Scope) -> Hop:
    possible = []
    for operand in node.values:
        hop = machine.evaluate(operand, scope)
        holds = None if operand is node.values[-1] else truth(hop)
        if holds is None or holds == isinstance(node.op, ast.Or):
            possible.append(hop)
            if holds is not None:
                break
    return _one_of(machine, possible, node, scope)


@_evaluates(ast.IfExp)
def _conditional(machine: Machine, node: Any, scope: Scope) -> Hop:
    test = machine.evaluate(node.test, scope)
    holds = truth(test)
    sides = [node.body, node.orelse] if holds is None else [node.body if holds else node.orelse]
    machine.doubt += holds is None
    try:
        return _one_of(machine, [machine.evaluate(side, scope) for side in sides], node, scope)
    finally:
        machine.doubt -= holds is None


def _one_of(machine: Machine, hops: list[Hop], node: Any, scope: Scope) -> Hop:
    hop = merged(machine, hops, node, scope)
    return hop if hop.node is node else Hop(hop.fact, How.READ, node, scope, (hop,))


@_evaluates(ast.NamedExpr)
def _walrus(machine: Machine, node: Any, scope: Scope) -> Hop:
    value = machine.evaluate(node.value, scope)
    assign(machine, node.target, value, scope)
    return Hop(value.fact, How.READ, node, scope, (value,))


@_evaluates(ast.Lambda)
def define(machine: Machine, node: Any, scope: Scope) -> Hop:
    declared = node.args
    positional = [*declared.posonlyargs, *declared.args]
    written = [
        *zip(positional[::-1], declared.defaults[::-1], strict=False),
        *zip(declared.kwonlyargs, declared.kw_defaults, strict=True),
    ]
    defaults = {name.arg: machine.evaluate(value, scope) for name, value in written if value}
    return Hop(Function(original_of(node), scope, defaults), How.WRITTEN, node, scope)


@_evaluates(ast.JoinedStr)
def _text(machine: Machine, node: Any, scope: Scope) -> Hop:
    pieces = [machine.evaluate(piece, scope) for piece in node.values]
    return Hop(
        computed(lambda *texts: "".join(texts), *pieces), How.COMPUTED, node, scope, (*pieces,)
    )


@_evaluates(ast.FormattedValue)
def _formatted(machine: Machine, node: Any, scope: Scope) -> Hop:
    value = machine.evaluate(node.value, scope)
    fact = value.fact
    if node.format_spec is None and node.conversion < 0 and type(fact) in (int, str):
        return Hop(computed(str, value), How.COMPUTED, node, scope, (value,))
    is_no_number = type(fact) in (Items, Entries, Function, Native, type(None)) or (
        type(fact) is Array and (fact.traced or fact.type.shape)
    )
    if node.format_spec and node.conversion < 0 and is_no_number:
        raise Refusal(value)
    raise NotKnown


@_evaluates(ast.Yield, ast.YieldFrom)
def _yield(machine: Machine, node: Any, scope: Scope) -> Hop:
    value = machine.evaluate(node.value, scope) if node.value else None
    if value and scope.yields is not None:
        call = here(machine, node, scope)
        if isinstance(node, ast.Yield):
            add_item(machine, scope.yields, value)
        else:
            iterate(call, value, lambda item: add_item(machine, scope.yields, item))
    raise NotKnown


@_evaluates(ast.ListComp, ast.GeneratorExp, ast.DictComp, ast.SetComp)
def _comprehension(machine: Machine, node: Any, scope: Scope) -> Hop:
    inner = machine.open(scope.source, node, scope.namespace, scope)
    inner.seen, inner.visit, inner.live_node = scope.seen, scope.visit, scope.live_node
    inner.caller, inner.call = scope.caller, scope.call
    made = Items(list if isinstance(node, ast.ListComp) else ITERATOR, [])
    keys: list[Any] = []
    wholes: list[Hop] = []
    is_exact = True

    def loop(level: int) -> None:
        nonlocal is_exact
        if level == len(node.generators):
            is_dict = isinstance(node, ast.DictComp)
            keys.append(is_dict and machine.evaluate(node.key, inner).fact)
            add_item(machine, made, machine.evaluate(node.value if is_dict else node.elt, inner))
            return
        clause = node.generators[level]

        def body(item: Hop) -> None:
            nonlocal is_exact
            assign(machine, clause.target, item, inner)
            tests = [truth(machine.evaluate(test, inner)) for test in clause.ifs]
            is_exact &= None not in tests
            if False not in tests:
                loop(level + 1)

        wholes.append(machine.evaluate(clause.iter, inner if level else scope))
        iterate(here(machine, clause.iter, inner), wholes[-1], body)

    loop(0)
    sources = (*made.items[:8], *wholes[:1])
    if not is_exact:
        made.count = None
    elif made.count is not None and type(made.count) is not Size:
        made.count = Size(made.count, wholes[0])
    if isinstance(node, ast.SetComp):
        raise NotKnown
    if isinstance(node, ast.DictComp):
        pairs = zip(keys, made.items, strict=False)
        entries = {key: item for key, item in pairs if type(key) in CONSTANTS}
        return Hop(Entries(entries, made.count != len(entries)), How.WRITTEN, node, scope, sources)
    return Hop(made, How.WRITTEN, node, scope, sources)
