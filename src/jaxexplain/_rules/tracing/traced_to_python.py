"""A traced value becomes a Python number, a list index or a dict key."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, atom, quoted, replace, wrap
from jaxexplain._evidence.arrays import array_type, is_number
from jaxexplain._evidence.demand import Demand, Need, demand_for
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.kinds import describe
from jaxexplain._evidence.site import Site
from jaxexplain._objects import is_a
from jaxexplain._origins.escapes import escaping_into
from jaxexplain._rules.finding import Finding, Remedy, rule
from jaxexplain._rules.tracing._decision import Decision, arguments_of
from jaxexplain._rules.tracing._masking import uses_of
from jaxexplain._rules.tracing._predicates import predicate

_SHAPE_TAKERS = ("range", "zeros", "ones", "full", "empty", "arange", "reshape", "linspace", "eye")


@rule("traced-to-python")
def traced_to_python(evidence: Evidence) -> Finding | None:
    demand = demand_for(evidence, Need.PYTHON)
    if demand is None:
        return None
    site = evidence.site
    if site and (lookup := _lookup(site)):
        return _in_table(evidence, demand, site, *lookup)
    converted = _converted(site) if site else None
    parts = [converted] if converted else (arguments_of(site) or [site]) if site else []
    decision = Decision(evidence, demand, [p.at(n) for p in parts for n in _fields(p)])
    function = getattr(site and site.node, "func", None)
    user = (
        f"`{getattr(function, 'attr', None) or site.at(function).brief}()`"
        if site and function
        else "This"
    )
    message = (
        f"{user} needs a Python value, but {decision.subject} is traced{decision.under}, so it "
        "has none yet."
    )
    if site and (printing := _print_at_run_time(site, decision)):
        return decision.finding(message, [printing])
    keep = _keep_as_array(site, converted, decision) if site and converted else None
    if keep and keep.edits and decision.varies and not (site and site.calls("builtins.int")):
        return decision.finding(message, [keep])
    if site and isinstance(site.node, ast.Compare):
        keep = Remedy("test it inside JAX.", predicate(site, decision.flow))
    general = Remedy(
        "keep it as an array here. Return it, and convert it outside the traced function, or "
        f"hand it to Python at run time with `{ref('jax.debug.callback')}`."
    )
    return decision.finding(message, [decision.static or keep or general])


def _fields(site: Site) -> list[ast.expr]:
    fields = [part.node.value for part in site.walk(ast.FormattedValue)]
    return (
        fields
        if fields and isinstance(site.node, ast.JoinedStr | ast.FormattedValue)
        else [site.node]
    )


def _converted(call: Site) -> Site | None:
    """The `x` of `float(x)`, `int(x)` or `x.item()`."""
    match call.node:
        case ast.Call(func=ast.Attribute(value=owner, attr="item" | "tolist"), args=[]):
            return call.at(owner)
    is_cast = call.calls("builtins.float", "builtins.int", "builtins.complex", "jax.device_get")
    return call.argument(0) if is_cast else None


def _keep_as_array(call: Site, converted: Site, decision: Decision) -> Remedy:
    uses = [call, *(uses_of(call) or [])]
    if any(map(escaping_into, (use.statement for use in uses))):
        return Remedy(
            "return it from the traced function, and convert and store it outside. To record it "
            f"from inside, use `{ref('jax.debug.callback')}`."
        )
    if any(map(_is_a_size, uses)):
        return Remedy(
            "it is used as a size, which cannot depend on data. Use a fixed maximum and mask with "
            f"`{ref('jax.numpy.where')}`, loop with `{ref('jax.lax.fori_loop')}`, or work it out "
            "before the traced call and pass it in `static_argnames`."
        )
    casts = [
        other
        for other in (call.function or call).walk(ast.Call)
        if (inner := _converted(other))
        and (other.node is call.node or decision.flow.is_traced(inner))
    ]
    outermost = [
        c for c in casts if not any(c.node in ast.walk(o.node) for o in casts[:50] if o is not c)
    ]
    return Remedy(
        "keep it as an array. If a Python number is wanted, convert the result outside the traced "
        "function.",
        edits=[
            _without_cast(cast, decision.demand.tracer if cast.node is call.node else None)
            for cast in outermost
        ],
    )


def _without_cast(call: Site, tracer: Any) -> Edit:
    inner = _converted(call) or call
    while nested := _converted(inner):
        inner = nested
    found = array_type(inner.value if tracer is None else tracer)
    text = atom(inner) if isinstance(call.parent.node, ast.expr) else inner.text
    for name, kind in (("int", np.integer), ("float", np.floating)):
        if call.calls(f"builtins.{name}") and not (found.has(kind) if found else name == "float"):
            text = f"{atom(inner)}.astype({name})"
    return replace(call, text)


def _is_a_size(use: Site) -> bool:
    while isinstance(use.parent.node, ast.BinOp | ast.Tuple | ast.UnaryOp):
        use = use.parent
    if isinstance(bounds := use.parent.node, ast.Slice):
        return bounds.lower is None or bounds.upper is None
    function = getattr(use.parent.node, "func", None)
    return getattr(function, "attr", getattr(function, "id", None)) in _SHAPE_TAKERS


def _print_at_run_time(site: Site, decision: Decision) -> Remedy | None:
    statement, printer = site.statement, ref("jax.debug.print")
    call = statement.at(statement.node.value) if isinstance(statement.node, ast.Expr) else None
    summary = f"print it at run time with `{printer}`. Python code here runs once, during tracing."
    if call is None or not call.calls("builtins.print"):
        is_text = isinstance(site.node, ast.FormattedValue | ast.JoinedStr | ast.BinOp)
        return (
            Remedy(summary, f'{printer}("{{}}", {decision.subject.strip("`")})')
            if is_text
            else None
        )
    template, values = [], []
    for argument in arguments_of(call):
        pieces = (
            argument.node.values if isinstance(argument.node, ast.JoinedStr) else [argument.node]
        )
        text = ""
        for piece in pieces:
            if isinstance(piece, ast.Constant):
                text += str(piece.value).replace("{", "{{").replace("}", "}}")
                continue
            spec = getattr(piece, "format_spec", None)
            value = call.at(piece.value if isinstance(piece, ast.FormattedValue) else piece)
            if isinstance(value.node, ast.BinOp) and any(
                is_a(c.value, str) for c in value.walk(ast.Constant)
            ):
                return Remedy(summary, f'{printer}("{{}}", ...)')
            text += f"{{:{ast.unparse(spec)[2:-1]}}}" if spec else "{}"
            values.append(ast.unparse((_converted(value) or value).node))
        template.append(text)
    code = f"{printer}({', '.join([quoted(' '.join(template), call), *values])})"
    return Remedy(summary, code, [] if call.node.keywords else [replace(call, code)])


def _lookup(site: Site) -> tuple[Site, Site] | None:
    """The table and the key of `table[key]` or `table.get(key)`, also with `int(key)`."""
    if (inner := _converted(site)) and getattr(site.parent.node, "slice", None) is site.node:
        owner = site.at(site.parent.node.value)
        return (owner, inner) if is_a(owner.value, list, tuple, dict) else None
    match site.node:
        case ast.Subscript(value=owner, slice=key):
            return site.at(owner), site.at(key)
        case ast.Call(func=ast.Attribute(value=owner, attr="get"), args=[key, *_]):
            return site.at(owner), site.at(key)
    return None


def _in_table(evidence: Evidence, demand: Demand, site: Site, table: Site, key: Site) -> Finding:
    decision = Decision(evidence, demand, [key])
    kind = next((cls.__name__ for cls in (dict, list, tuple) if is_a(table.value, cls)), None)
    what = f"a Python {kind}" if kind else describe(table.value)
    message = (
        f"`{table.brief}` is {what}, which needs a concrete "
        f"{'key' if kind == 'dict' else 'index'}, "
        f"but `{key.brief}` is traced{decision.under}."
    )
    rewrite = _look_up_in_jax(
        table.parent if isinstance(table.parent.node, ast.Subscript) else site, table, key
    )
    is_data = decision.static is None or (decision.varies and rewrite.edits)
    return decision.finding(
        message, [rewrite, decision.static] if is_data else [decision.static, rewrite]
    )


def _look_up_in_jax(site: Site, table: Site, key: Site) -> Remedy:
    held, is_dict = table.value, type(table.value) is dict
    items = (
        [*held.values()][:1000] if is_dict else held[:1000] if type(held) in (list, tuple) else []
    )
    is_read = isinstance(getattr(site.node, "ctx", ast.Load()), ast.Load)
    is_counted = not is_dict or all(is_number(k) and k == i for i, k in enumerate(held))
    listed = f"list({atom(table)}.values())" if is_dict else table.text
    call = site.parent if getattr(site.parent.node, "func", None) is site.node else None
    if call or (items and all(map(callable, items))):
        switch = ref("jax.lax.switch")
        operands = [given.text for given in arguments_of(call)] if call else ["*operands"]
        code = f"{switch}({', '.join([key.text, listed, *operands])})"
        edits = [replace(call, code)] if call and is_counted and not call.node.keywords else []
        return Remedy(
            f"pick the function with `{switch}`. All must return the same shapes.", code, edits
        )
    types = [array_type(each) for each in items]
    is_rows = all(type(each) in (list, tuple) and all(map(is_number, each)) for each in items)
    stacks = bool(items) and (all(types) or is_rows) and len({t and t.shape for t in types}) == 1
    convert = ref("jax.numpy.asarray")
    if not is_read:
        code = f"{table.brief} = {table.brief}.at[{key.brief}].set(...)"
        return Remedy("keep the table in a JAX array, and update it with `.at[...]`.", code)
    if (
        is_dict
        and stacks
        and all(map(is_number, held))
        and not (is_counted and isinstance(site.node, ast.Subscript))
    ):
        is_float = any(t and t.has(np.floating) for t in types)
        given = site.argument(1)
        default = given.text if given else ref("jax.numpy.nan") if is_float else "-1"
        code = (
            f"{ref('jax.numpy.select')}([{atom(key)} == each for each in {table.text}], "
            f"{listed}, {default})"
        )
        summary = f"compare it with every key. One that is not in the table gives `{default}`."
        return Remedy(summary, code, [] if is_rows else [replace(site, code)])
    if stacks and is_counted:
        is_plain = not is_dict and site.node.slice is key.node
        edit = (
            wrap(table, convert) if is_plain else replace(site, f"{convert}({listed})[{key.text}]")
        )
        return Remedy("make the table an array, which a traced value can index.", edits=[edit])
    return Remedy(
        f"stack the entries into arrays and index those, or pick with `{ref('jax.lax.switch')}`. "
        "If they are not numbers, return the index and look it up outside the traced function.",
        f"{convert}({listed})[{key.text}]" if not items else None,
    )
