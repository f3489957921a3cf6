"""The condition under which a library raised, in the user's own names."""

from __future__ import annotations

import ast
import copy
from dataclasses import dataclass

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import DTYPE, KIND, LENGTH, NUMBER, RANK, SIZE, Property, axis
from jaxexplain._source.bindings import Binding
from jaxexplain._source.frames import Frame
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import is_array
from jaxexplain._values.objects import is_a

MAX_DEPTH = 6  # of variables and calls that a part is led back through
MAX_LENGTH = 100
_OPPOSITES: dict[type, type[ast.cmpop]] = {
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.GtE, ast.LtE: ast.Gt, ast.Gt: ast.LtE,
    ast.GtE: ast.Lt, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
}  # fmt: skip
_METADATA = {"ndim": RANK, "dtype": DTYPE, "size": SIZE}


@dataclass(frozen=True)
class Condition:
    needed: str  # what would have had to be true
    claims: list[Claim]  # the user's values in it


class _NotTheUsers(Exception):
    """A part can be put neither in the user's names nor as a plain value."""


def failed_condition(evidence: Evidence) -> Condition | None:
    frames = evidence.attempts[-1][1] or evidence.below
    frame = frames[-1] if frames and frames[-1].instruction == "RAISE_VARARGS" else None
    found = _test_of(frame.site.statement) if frame and frame.site else None
    if found is None:
        return None
    test, has_to_hold = _deciding(*found)
    translator = _Translator(evidence)
    try:
        node = translator.translated(test, MAX_DEPTH)
    except _NotTheUsers:
        return None
    text = ast.unparse(node if has_to_hold else _negated(node))
    is_useful = translator.claims and len(text) <= MAX_LENGTH
    return Condition(text, [*translator.claims.values()]) if is_useful else None


def _test_of(statement: Site) -> tuple[Site, bool] | None:
    """With whether it has to hold."""
    node, outer = statement.node, statement.parent.node
    if isinstance(node, ast.Assert):
        return statement.at(node.test), True
    if isinstance(outer, ast.If) and node in outer.body:
        return statement.at(outer.test), False
    return None


def _deciding(test: Site, has_to_hold: bool) -> tuple[Site, bool]:
    """Of `a and b` that has to hold, the one that does not."""
    match test.node:
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return _deciding(test.at(inner), not has_to_hold)
        case ast.BoolOp(op=op, values=values) if isinstance(op, ast.And) == has_to_hold:
            parts = (test.at(each) for each in values)
            failed = next((part for part in parts if part.value is not has_to_hold), None)
            if failed and failed.value is (not has_to_hold):
                return _deciding(failed, has_to_hold)
    return test, has_to_hold


def _negated(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Compare) and len(node.ops) == 1:
        return ast.Compare(node.left, [_OPPOSITES[type(node.ops[0])]()], node.comparators)
    return ast.UnaryOp(ast.Not(), node)


class _Translator:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        call = evidence.contract or evidence.call
        self._given = [each for each in (call.arguments if call else ()) if each.site]
        owner = evidence.site and evidence.site.called and evidence.site.called.owner
        self._given += [Value("self", owner.value, owner)] if owner else []
        self.claims: dict[str, Claim] = {}

    def translated(self, site: Site, depth: int, about: Property | None = None) -> ast.expr:
        """`about` is what the expression round it reads of it."""
        node = site.node
        assert isinstance(node, ast.expr)
        if isinstance(node, ast.Name | ast.Attribute) and (own := self._own(site, about)):
            return own
        if isinstance(node, ast.Name):
            earlier = _earlier(site) if depth else None
            return self._through(earlier, site, depth, about) if earlier else _as_value(site)
        if not isinstance(node, _FOLLOWED):
            raise _NotTheUsers
        try:
            return self._by_parts(site, node, depth, about)
        except _NotTheUsers:
            if isinstance(node, ast.Compare | ast.BoolOp):
                raise
            return _as_value(site)

    def _through(self, earlier: Site, site: Site, depth: int, about: Property | None) -> ast.expr:
        try:
            return self.translated(earlier, depth - 1, about)
        except _NotTheUsers:
            return _as_value(site)

    def _by_parts(self, site: Site, node: ast.expr, depth: int, about: Property | None) -> ast.expr:
        if isinstance(node, ast.Attribute) and node.attr.startswith("_"):
            raise _NotTheUsers
        made, inner = copy.copy(node), _read_by(site, about)
        for name, held in ast.iter_fields(node):
            if isinstance(held, ast.expr):
                setattr(made, name, self.translated(site.at(held), depth, inner))
            elif isinstance(held, list) and held and isinstance(held[0], ast.expr):
                setattr(made, name, [self.translated(site.at(e), depth, inner) for e in held])
        return made

    def _own(self, site: Site, about: Property | None) -> ast.expr | None:
        """A number is known by its parameter's name too, since equal ones are often one object."""
        live = site.value
        if live is UNKNOWN or is_a(live, type) or type(live).__name__ == "module":
            return None
        if type(live) in (int, float, bool, str, type(None)):
            alike = (each for each in self._given if each.name == site.name)
            value = next((each for each in alike if each.value is live), None)
        else:
            find = self._evidence.walker.find
            held = (e.part(p) for e in self._given for p in find(e.value, lambda v: v is live))
            value = next(held, None)
        if value is None:
            return None
        about = about or (NUMBER if type(live) is int else None if is_array(live) else KIND)
        self.claims.setdefault(value.path, Claim(value, about))
        is_bare = value.keys or not value.site or not isinstance(value.site.node, _COMPOUND)
        return ast.Name(value.path if is_bare else f"({value.path})")


_FOLLOWED = (
    *(ast.Constant, ast.Attribute, ast.Subscript, ast.Slice, ast.Tuple, ast.List, ast.Call),
    *(ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp),
)
_COMPOUND = (ast.BinOp, ast.Compare, ast.BoolOp, ast.IfExp)


def _read_by(site: Site, about: Property | None) -> Property | None:
    """What an expression reads of the value inside it."""
    match site.node:
        case ast.Attribute(attr="shape"):
            return RANK if about in (LENGTH, None) else about
        case ast.Attribute(attr=name):
            return _METADATA.get(name)
        case ast.Subscript(slice=index) if type(at := site.at(index).value) is int:
            return axis(at) if getattr(site.node.value, "attr", "") == "shape" else None
        case ast.Call(func=ast.Name(id="len"), args=[sized]):
            return axis(0) if is_array(site.at(sized).value) else LENGTH
    return None


def _earlier(name: Site) -> Site | None:
    """The one expression that a library's variable has its value from."""
    binding, frame = Binding.of(name), name.frame
    stores = binding.stores_reaching(name) if binding and not binding.is_global else []
    if not name.enclosing(ast.For, ast.While):
        stores = [each for each in stores if each.line <= name.line]
    if len(stores) != 1 or frame is None:
        return None
    match stores[0].node, stores[0].parent.node:
        case ast.arg(arg=parameter), _:
            return _argument_for(frame, parameter, name.value)
        case _, ast.Assign(targets=[target], value=value) if target is stores[0].node:
            reads = (Binding.of(each) for each in name.at(value).walk(ast.Name))
            is_settled = all(each is None or len(each.stores) == 1 for each in reads)
            return name.at(value) if is_settled else None
    return None


def _argument_for(frame: Frame, parameter: str, live: object) -> Site | None:
    call = frame.caller.site if frame.caller and not frame.caller.is_users else None
    names = [name for name in frame.code.co_varnames[: frame.code.co_argcount] if name != "self"]
    position = names.index(parameter) if parameter in names else None
    given = call.argument(position, parameter) if call else None
    is_same = given and (given.value is live or (type(live) is int and given.value == live))
    return given if is_same else None


def _as_value(site: Site) -> ast.expr:
    """Of the library's own: a small number, a name, a shape, or a class or builtin."""
    live = site.value
    if isinstance(site.node, ast.Constant):
        return site.node
    if is_a(live, type) or (callable(live) and site.name in ("len", "isinstance", "callable")):
        return ast.Name(str(live.__name__))
    items = live if type(live) is tuple and len(live) < 8 else (live,)
    if all(type(each) is int and abs(each) < 10_000 for each in items) and _is_size(site):
        return ast.Constant(live)
    raise _NotTheUsers


def _is_size(site: Site) -> bool:
    """Any other integer in a library's frame may have been read from the user's data."""
    words = ("shape", "dim", "size", "len", "rank", "axis", "axes", "features")
    return any(word in site.text.lower() for word in words)
