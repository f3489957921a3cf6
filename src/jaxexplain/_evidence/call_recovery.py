"""Finds the calls in flight on a stack: from JAX's frames, or else from the user's source."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType
from typing import Any

from jaxexplain._evidence.calls import CONVERTERS, HIGHER_ORDER, Call
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax import transformations
from jaxexplain._jax.frame_values import operator_operands
from jaxexplain._jax.pytree_frames import applies_mapped_function
from jaxexplain._jax.transformations import Transformation
from jaxexplain._source.frames import Frame
from jaxexplain._source.operands import arguments_of
from jaxexplain._source.site import Site
from jaxexplain._values.callees import Callee, callee_of
from jaxexplain._values.objects import is_a
from jaxexplain._values.ownership import Owner
from jaxexplain._values.trees import Walker

_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide",
    ast.FloorDiv: "floor_divide", ast.Mod: "mod", ast.Pow: "power", ast.MatMult: "matmul",
    ast.BitAnd: "bitwise_and", ast.BitOr: "bitwise_or", ast.BitXor: "bitwise_xor",
    ast.LShift: "left_shift", ast.RShift: "right_shift",
}  # fmt: skip
_PUBLIC_TRANSFORMATIONS = (
    *("jit", "vmap", "pmap", "checkpoint", "make_jaxpr"),
    *("grad", "value_and_grad", "jacfwd", "jacrev"),
)


def calls_in(stack: Sequence[Frame]) -> list[Call]:
    """The calls in flight, outermost first. Also sets `Frame.call` on the functions they ran."""
    calls: list[Call] = []
    since_user: list[Call] = []
    user: Frame | None = None
    for index, frame in enumerate(stack):
        if frame.is_users:
            for call in since_user:
                call.entered = True
                if any(
                    c and c.function.__code__ is frame.code for c in map(callee_of, call.functions)
                ):
                    frame.call = call
            since_user, user = [], frame
        elif user and _is_entry(frame):
            outer = since_user[-1] if since_user else None
            found = _from_frames(stack[index : index + 3], user, outer)
            if found:
                since_user.append(found)
                calls.append(found)
    if (
        stack
        and stack[-1] is user
        and user.site
        and user.instruction.startswith(("CALL", "PRECALL"))
    ):
        calls += filter(None, [_from_source(user.site)])
    return calls


def operands_of(site: Site, below: Sequence[Frame]) -> list[Value]:
    """The operands of an operator or subscript. `below` are the frames that it led to."""
    match site.node:
        case ast.BinOp(left=a, right=b) | ast.AugAssign(target=a, value=b):
            nodes = [a, b]
        case ast.Compare(left=a, comparators=[b]) | ast.Subscript(value=a, slice=b):
            nodes = [a, b]
        case ast.UnaryOp(operand=a):
            nodes = [a]
        case _:
            return []
    held = operator_operands(below) or (UNKNOWN, UNKNOWN)
    values = [site.at(node).value for node in nodes]
    if isinstance(site.node, ast.Compare) and (values[0] is held[1] or values[1] is held[0]):
        held = (held[1], held[0])  # Python reflects a comparison by swapping the method
    return [
        Value(name, value if value is not UNKNOWN else held[i], site.at(node), i)
        for i, (name, node, value) in enumerate(zip(("left", "right"), nodes, values, strict=False))
    ]


def _caller(frame: Frame) -> Frame | None:
    caller = frame.caller
    while caller and (transformations.is_boundary(caller.code) or caller.owner is Owner.GENERATED):
        caller = caller.caller
    return caller


def _is_entry(frame: Frame) -> bool:
    if frame.owner is Owner.GENERATED or transformations.is_boundary(frame.code):
        return False
    caller = _caller(frame)
    if not frame.is_jax:
        return frame.is_function and bool(caller and caller.is_users)
    if not caller or not caller.is_jax or transformations.is_boundary(frame.caller.code):  # type: ignore[union-attr]
        return True
    return frame.name == "jacfun" or applies_mapped_function(caller)


def _from_frames(frames: Sequence[Frame], user: Frame, outer: Call | None) -> Call | None:
    entry, caller = frames[0], _caller(frames[0])
    direct, site = caller is user, user.site
    boundary = (
        entry.caller if entry.caller and transformations.is_boundary(entry.caller.code) else None
    )
    passed = transformations.boundary_call(boundary.locals) if boundary else None
    api, args, kwargs = passed or (UNKNOWN, *_parameters_of(entry))
    call = Call(_name_of(entry), entry.package, [], site, direct, entry, api=api)
    if direct and site and api is UNKNOWN:
        call.api = site.callee

    found = transformations.running_in(entry.code, entry.locals) if entry.is_jax else None
    if found:
        _set_transformation(call, found)
        args = args[found.own_arguments :]
    elif direct and not entry.is_jax:
        own = call.api if call.api is not UNKNOWN else entry.locals.get("self")
        if (inside := callee_of(own)) and inside.is_users and not is_a(own, type):
            call.wraps = own  # a library's transformation of the user's function
            args = args[1:] if entry.code.co_varnames[:1] == ("self",) else args
            if len(inside.bound) == 1 and args and args[0] is inside.bound[0]:
                call.wraps = inside.function  # a method, whose instance is an argument too

    if caller and outer and outer.direct and call.name in CONVERTERS and _maps(caller, outer):
        return replace(call, arguments=[_named_in_tree(args[0], outer)]) if args else None
    if caller and caller.is_jax and not _is_users_own(call, outer):
        return None
    if direct and site and not call.is_transformed and call.name not in HIGHER_ORDER:
        if operands := operands_of(site, frames):
            call.name, call.arguments = _operator_name(site.node), operands
            return call
        if isinstance(getattr(site.node, "func", None), ast.Attribute) and "." not in call.name:
            call.name = site.node.func.attr

    named_by = call.callee if call.is_transformed else callee_of(call.api) if boundary else None
    call.arguments = _bind(args, kwargs, named_by, entry)
    if direct and site and _is_operator_under_builtin(call, site):
        call.arguments = _operands_under_builtin(call, site)
    elif direct and site:
        _attach_sites(call, site, trust_source=boundary is None)
    elif outer and outer.is_transformed and call.is_transformed:
        _inherit_sites(call, outer)
    return call


def _is_operator_under_builtin(call: Call, site: Site) -> bool:
    """As in `sum(arrays)` or `max(a, b)`, where what is in the brackets is not the operands."""
    names = [argument.name for argument in call.arguments]
    return len(names) == 2 and names[0] == "self" and is_a(site.callee, BuiltinFunctionType)


def _operands_under_builtin(call: Call, site: Site) -> list[Value]:
    written = arguments_of(site)
    first = "the sum so far" if site.callee is sum else "one item"
    return [
        replace(each, name=name, site=next((s for s in written if s.value is each.value), None))
        for each, name in zip(call.arguments, (first, "the next item"), strict=True)
    ]


def _maps(caller: Frame, outer: Call) -> bool:
    return outer.name == "tree.map" and applies_mapped_function(caller)


def _named_in_tree(leaf: Any, mapping: Call) -> Value:
    """What `tree.map` gave its function, under its path in the tree."""
    tree = mapping["tree"]
    place = next(Walker().find(tree.value, lambda value: value is leaf), None) if tree else None
    return Value(tree.written + place.suffix if tree and place else "a leaf", leaf, None, 0)


def _set_transformation(call: Call, found: Transformation) -> None:
    inside = callee_of(found.function)
    is_plain_jax = (
        inside and inside.owner is Owner.JAX and not transformations.wrapped_by(found.function)
    )
    if inside and is_plain_jax and found.name in ("jit", "custom_jvp", "custom_vjp"):
        call.name, call.api = inside.name.lstrip("_"), found.function  # such as jnp.dot
        return
    call.name, call.options, call.wraps = found.name, found.options, found.function
    if call.wraps is UNKNOWN and call.direct and call.site:
        call.wraps = call.site.callee


def _is_users_own(call: Call, outer: Call | None) -> bool:
    """Whether a call that JAX made is one the user asked for, not JAX's way of doing `outer`."""
    wanted = transformations.wrapped_by(outer.wraps) if outer and outer.is_transformed else None
    if wanted and wanted.name == call.name and wanted.function is call.wraps:
        return True
    if not (call.is_transformed and call.callee and call.callee.owner is not Owner.JAX):
        return False
    if outer is None or outer.package != "jax":
        return True
    if any(call.wraps is function for function in outer.functions):
        return False
    made = [transformations.wrapped_by(function) for function in outer.functions]
    return not outer.is_transformed or any(made) or not outer.callee or bool(outer.callee.bound)


def _name_of(entry: Frame) -> str:
    name = entry.name.strip("_").removeprefix("operator_")
    if entry.is_jax and name in ("map", "tree_map"):
        return "tree.map" if "tree" in entry.module else "lax.map"
    return name


def _operator_name(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript):
        return "setitem" if isinstance(node.ctx, ast.Store) else "getitem"
    default = "compare" if isinstance(node, ast.Compare) else "unary"
    return _OPERATORS.get(type(getattr(node, "op", None)), default)


def _parameters_of(frame: Frame) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A frame's parameters as they are now. The function may have rebound some."""
    names = inspect.getargs(frame.code)
    value = frame.locals.get
    extra, more = value(names.varargs or ""), value(names.varkw or "")
    extra = extra if isinstance(extra, tuple | list) else ()
    count = frame.code.co_argcount
    return (
        (
            *(value(name, UNKNOWN) for name in names.args[:count]),
            *extra,
        ),
        {name: value(name, UNKNOWN) for name in names.args[count:]}
        | (more if type(more) is dict else {}),
    )


def _bind(
    args: Sequence[Any], kwargs: Mapping[str, Any], callee: Callee | None, entry: Frame | None
) -> list[Value]:
    if callee is None and entry is not None:
        callee = Callee(_stand_in(entry.code, {}))
    return [
        *(
            Value(callee.parameter(i) if callee else f"args[{i}]", value, None, i)
            for i, value in enumerate(args)
        ),
        *(Value(name, value) for name, value in kwargs.items()),
    ]


def _attach_sites(call: Call, site: Site, trust_source: bool) -> None:
    if not isinstance(site.node, ast.Call):
        return
    receivers = _receivers(call, site)
    for index, argument in enumerate(call.arguments):
        position = argument.position
        if position is not None and position < len(receivers):
            written = receivers[position]
        else:
            written = site.argument(position and position - len(receivers), argument.name)
        # The function may have rebound its parameter, as when it normalises an axis.
        is_plain = written and (
            written.path or isinstance(written.node, ast.Constant | ast.UnaryOp)
        )
        stated = written.value if written and is_plain and trust_source else UNKNOWN
        value = argument.value if stated is UNKNOWN else stated
        call.arguments[index] = replace(argument, site=written, value=value)


def _receivers(call: Call, site: Site) -> list[Site | None]:
    """The sites of the leading arguments that are not between the call's brackets."""
    function = site.at(site.node.func)
    is_variadic = bool(call.arguments) and call.arguments[0].name == "args[0]"
    is_counted = call.is_transformed or (is_variadic and call.package == "jax")
    if is_counted and not any(isinstance(a, ast.Starred) for a in site.node.args):
        count = sum(a.position is not None for a in call.arguments) - len(site.node.args)
    else:
        first = call.arguments[0].name if call.arguments else None
        count = first in ("self", "cls") or is_a(function.value, MethodType)
    if count != 1:
        return [None] * max(count, 0)
    if function.value is call.arguments[0].value or not isinstance(function.node, ast.Attribute):
        return [function if function.value is call.arguments[0].value else None]
    return [site.at(function.node.value)]


def _inherit_sites(call: Call, outer: Call) -> None:
    call.outer = outer
    for index, argument in enumerate(call.arguments):
        if same := outer[argument.name]:
            call.arguments[index] = replace(argument, site=same.site)


def _from_source(site: Site) -> Call | None:
    """The call at `site`, when it left no frame: jit's C++ path, or a stripped traceback."""
    if not isinstance(site.node, ast.Call):
        return None
    function, target, receivers = site.at(site.node.func), site.callee, []
    if is_a(target, MethodType):
        target, receivers = target.__func__, [target.__self__]
    call = Call("", "jax", [], site, direct=True, frame=None, api=target)
    inside = callee_of(target)
    if found := transformations.wrapped_by(target) or _applied_in_place(function):
        _set_transformation(call, found)
    elif inside and inside.owner is Owner.JAX:
        call.name = inside.name.lstrip("_")
        if call.name in ("map", "tree_map"):
            call.name = "tree.map" if "tree" in inside.function.__module__ else "lax.map"
    else:
        return None
    args = list(receivers)
    for node in site.node.args:
        spread = (
            site.at(node.value).value if isinstance(node, ast.Starred) else [site.at(node).value]
        )
        if type(spread) not in (list, tuple):
            break
        args += spread
    kwargs = {k.arg: site.at(k.value).value for k in site.node.keywords if k.arg}
    call.arguments = _bind(args, kwargs, call.callee if call.is_transformed else inside, None)
    _attach_sites(call, site, trust_source=False)
    return call


def _applied_in_place(function: Site) -> Transformation | None:
    """The `jax.jit(f, ...)` of `jax.jit(f, ...)(x)`."""
    for name in _PUBLIC_TRANSFORMATIONS:
        if function.calls(f"jax.{name}") and (inner := function.argument(0, "fun")):
            options = {k.arg: function.at(k.value).value for k in function.node.keywords if k.arg}
            wrapped = _lambda_at(inner) if isinstance(inner.node, ast.Lambda) else inner.value
            if wrapped is not UNKNOWN and len(function.node.args) <= 1:
                return Transformation(name, wrapped, options)
    return None


def _lambda_at(site: Site) -> Any:
    """A stand-in for a lambda that was a temporary. Its code is still among its frame's."""
    for code in site.frame.code.co_consts if site.frame else ():
        if type(code) is CodeType and site.source.definition_of(code) is site.node:
            return _stand_in(code, site.frame.globals if site.frame else {})
    return UNKNOWN


def _stand_in(code: CodeType, namespace: dict[str, Any]) -> FunctionType:
    """A function to read parameters and source from. It is never called."""
    return FunctionType(code, namespace, closure=tuple(CellType() for _ in code.co_freevars))
