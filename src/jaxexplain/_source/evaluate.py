"""The value of an expression, where it can be had without side effects."""

from __future__ import annotations

import ast
import operator
from collections.abc import Mapping
from typing import Any

from pure_eval import CannotEval, Evaluator

from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._values.arrays import is_array, plain
from jaxexplain._values.cheap import is_cheap
from jaxexplain._values.objects import attribute, class_attribute, is_a, is_instance_of

ARRAY_METADATA = ("shape", "dtype", "ndim", "size")
_GROWING = {
    ast.Mult: operator.mul,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.Mod: operator.mod,
}


def evaluate(node: ast.AST, names: Mapping[str, Any]) -> Any:
    return attempt(_Evaluator(names).__getitem__, node)


class _Evaluator(Evaluator):  # type: ignore[misc,unused-ignore]
    """pure_eval, and also namedtuple fields, bound methods, and an array's shape and length."""

    def __getitem__(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                value = self.names.get(name, UNKNOWN)
            case ast.Lambda():
                value = UNKNOWN
            case ast.Attribute(value=owner, attr=name):
                value = _attribute(self[owner], name)
            case ast.Subscript(value=owner, slice=index) if not isinstance(index, ast.Slice):
                value = _item(self[owner], self[index])
            case ast.Call(func=ast.Name() as function, args=[sized]) if self[function] is len:
                value = _length(self[sized])
            case _ if not self._is_cheap(node):
                value = UNKNOWN
            case _:
                value = super().__getitem__(node)
        if value is UNKNOWN:
            raise CannotEval
        return value

    def _is_cheap(self, node: ast.expr) -> bool:
        """pure_eval rules out side effects, but not a list of a billion items."""
        match node:
            case ast.Call(func=function, args=args):
                return is_cheap(self[function], [self[each] for each in args])
            case ast.BinOp(left=left, op=op, right=right):
                return is_cheap(_GROWING.get(type(op)), [self[left], self[right]])
            case ast.Compare(left=left, ops=ops, comparators=others):
                are_identities = all(isinstance(op, ast.Is | ast.IsNot) for op in ops)
                return are_identities or is_cheap(None, [self[each] for each in (left, *others)])
            case ast.Subscript(value=owner):
                return is_cheap(None, [self[owner]])
        return True


def _attribute(owner: object, name: str) -> Any:
    return (
        getattr(plain(owner), name)
        if name in ARRAY_METADATA and is_array(owner)
        else attribute(owner, name)
    )


def _item(owner: Any, key: Any) -> Any:
    if is_instance_of(owner, "flax.core.FrozenDict"):
        owner = attribute(owner, "_dict")
    if type(key) not in (int, str, bool):
        return UNKNOWN
    lookup = class_attribute(type(owner), "__getitem__")
    if lookup is dict.__getitem__:
        return dict.get(owner, key, UNKNOWN)
    return lookup(owner, key) if lookup in (list.__getitem__, tuple.__getitem__) else UNKNOWN


def _length(value: Any) -> Any:
    if is_array(value):
        return plain(value).shape[0]
    return next((cls.__len__(value) for cls in (list, tuple, dict) if is_a(value, cls)), UNKNOWN)  # type: ignore[attr-defined,unused-ignore]
