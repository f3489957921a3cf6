"""A NumPy array of dtype object reaches JAX. The fix depends on what is in it."""

from __future__ import annotations

import numbers
from collections.abc import Iterator, MappingView
from typing import Any

import numpy as np

from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, set_keyword
from jaxexplain._edits.templates import rewrite
from jaxexplain._evidence.calls import CONVERTERS, DIFFERENTIATORS
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.suspects import Role, Suspect
from jaxexplain._rules.blame import blame, static_advice_note
from jaxexplain._rules.conversion import advice, converted, short_name
from jaxexplain._rules.finding import Finding, rule
from jaxexplain._rules.risks import what_is_lost
from jaxexplain._rules.values._contents import Contents
from jaxexplain._rules.values._sequences import padding
from jaxexplain._rules.values._unused_entries import drop_unused
from jaxexplain._rules.wording import counted, listing
from jaxexplain._source.site import Site
from jaxexplain._values.arrays import array_type, is_array, is_number
from jaxexplain._values.kinds import Kind, with_article
from jaxexplain._values.objects import is_a, stored_attributes
from jaxexplain._values.trees import is_node

_BOXED = (numbers.Number, np.bool_)
_KEPT = "that the items keep their values as numbers"


@rule("object-dtype")
def object_dtype(evidence: Evidence) -> Finding | None:
    suspects = evidence.rejected(Kind.OBJECT_ARRAY)
    if not suspects:
        return _objects_in_a_list(evidence)
    first = suspects[0]
    contents = Contents(first.value)
    if type(None) in contents.types:
        return None  # none-in-array has the better advice
    holds, fixes = _advice(evidence, suspects, contents)
    return blame(
        suspects,
        f"`{first.path}` is a NumPy array of dtype object, which JAX cannot use. It holds {holds}.",
        fixes,
        notes=[static_advice_note(evidence, first), contents.sampling_note],
    )


def _advice(
    evidence: Evidence, suspects: list[Suspect], contents: Contents
) -> tuple[str, list[Candidate]]:
    if contents.all_are(*_BOXED) or not contents.items:
        holds = f"plain numbers ({contents.type_names}), each boxed as a Python object"
        return holds if contents.items else "nothing", [_cast(evidence, suspects, contents)]
    if contents.array.ndim == 0:
        return _one_object(suspects, contents.items[0])
    if contents.all_are(list, tuple, np.ndarray) or all(map(is_array, contents.items)):
        return _rows(suspects, contents)
    if len(contents.types) > 1 or contents.all_are(str, bytes):
        holds, fixes = _mixed(short_name(suspects[0]), contents)
        unused = drop_unused(suspects) if contents.all_are(str, bytes) else None
        return holds, [unused] if unused else fixes
    return _instances(suspects, contents.items[0], contents.array.ndim)


def _cast(evidence: Evidence, suspects: list[Suspect], contents: Contents) -> Candidate:
    others = [Contents(suspect.value) for suspect in suspects[1:8]]
    dtype = _dtype_for(contents, evidence)
    summary, code = "convert it to a numeric dtype.", f"{{}}.astype({dtype})"
    if not all(other.all_are(*_BOXED) and _dtype_for(other, evidence) == dtype for other in others):
        suspects = suspects[:1]

    def cast(site: Site) -> Edit:
        is_stated = site.argument(None, "dtype") and site.calls("numpy.array", "numpy.asarray")
        is_table = site.method == "to_numpy" and not site.argument(0)
        return set_keyword(site, "dtype", dtype) if is_stated or is_table else rewrite(site, code)

    is_exact = contents.all_are(int, float, complex, np.generic)
    lost = what_is_lost(np.array(contents.items)) if is_exact else None
    return converted(suspects, summary, code, cast, check=lost or _KEPT, at_origin=True)


def _dtype_for(contents: Contents, evidence: Evidence) -> str:
    if any(issubclass(cls, complex | np.complexfloating) for cls in contents.types):
        return "complex"
    if any(call.name in DIFFERENTIATORS for call in evidence.failing_calls):
        return "float"
    if contents.all_are(bool, np.bool_):
        return "bool"
    is_whole = contents.all_are(int, np.integer)
    return "int" if is_whole and all(abs(int(n)) < 2**31 for n in contents.items) else "float"


def _one_object(suspects: list[Suspect], held: Any) -> tuple[str, list[Candidate]]:
    holds = f"{with_article(type(held).__name__)} as its only item"
    if issubclass(type(held), Iterator | MappingView | set):
        fix = Candidate("make a list of it first.", f"{ref('numpy.array')}(list(...))")
        return f"{holds}, because NumPy does not iterate over one", [fix]
    why = ", which is how `np.load` gives back a pickled dict" if is_a(held, dict) else ""
    summary = f"take the {type(held).__name__} out with `.item()`."
    check = "that it always holds one object"
    fix = converted(suspects, summary, "{}.item()", at_origin=True, check=check)
    return holds + why, [fix if is_node(held) else advice(fix)]


def _rows(suspects: list[Suspect], contents: Contents) -> tuple[str, list[Candidate]]:
    shapes = [found.shape if (found := array_type(row)) else (len(row),) for row in contents.items]
    if len(set(shapes)) > 1:
        lengths = listing([str(n) for n in sorted({shape[0] if shape else 1 for shape in shapes})])
        return f"rows of different lengths ({lengths})", padding(shapes, short_name(suspects[0]))
    summary, code = "stack the rows into one numeric array.", ref("numpy.stack") + "({})"
    if contents.array.ndim > 1:
        code = ref("numpy.array") + "({}.tolist())"
    check = "that the rows always have one shape"
    fix = converted(suspects, summary, code, check=check, at_origin=True)
    return f"{counted(len(shapes), 'separate row')}, all of shape {shapes[0]}", [fix]


def _mixed(name: str, contents: Contents) -> tuple[str, list[Candidate]]:
    odd = [i for i, value in enumerate(contents.items) if not issubclass(type(value), _BOXED)]
    kinds = listing(list(dict.fromkeys(type(contents.items[i]).__name__ for i in odd)))
    encode = Candidate(
        "encode the categories as integer codes, then convert with `.astype(float)`.",
        f"categories, codes = {ref('numpy.unique')}(column, return_inverse=True)",
    )
    if len(odd) == len(contents.items):
        parse = Candidate(
            "if they are numbers written as text, parse them.", f"{name}.astype(float)"
        )
        return f"{kinds} items, not numbers", [encode, parse]
    width = contents.array.shape[1] if contents.array.ndim == 2 else 1
    columns = sorted({position % width for position in odd})
    if kept := [column for column in range(width) if column not in columns]:
        which = f"column{'s' * (len(columns) > 1)} {listing([str(c) for c in columns])}"
        select = Candidate(
            "keep only the numeric columns (in pandas, `select_dtypes`), and convert them.",
            f"{name}[:, {kept}].astype(float)" if len(kept) <= 12 else None,
        )
        return f"mixed columns: {kinds} in {which}, numbers in the rest", [select, encode]
    summary = f"replace or drop the {kinds} items where the data is read, then convert it."
    others = f"{counted(len(odd), f'{kinds} item')}, the first at {contents.index(odd[0])}"
    return f"numbers and {others}", [Candidate(summary, f"{name}.astype(float)")]


def _instances(suspects: list[Suspect], one: Any, ndim: int) -> tuple[str, list[Candidate]]:
    name, cls, array = short_name(suspects[0]), type(one).__name__, ref("numpy.array")
    holds = f"instances of `{cls}`"
    stack = f"{ref('jax.tree.map')}(lambda *xs: {ref('jax.numpy.stack')}(xs), *{name})"
    if is_node(one):
        return holds, [Candidate(f"stack them into one `{cls}` whose leaves are arrays.", stack)]
    fields = [k for k, v in stored_attributes(one).items() if is_number(v) or is_array(v)]
    if not fields:
        return holds, [Candidate("give JAX numbers that stand for them, such as integer codes.")]
    as_one = f"stack them into one `{cls}` of arrays."
    register = Candidate(f"make `{cls}` a pytree with `register_dataclass`, and {as_one}", stack)
    if len(fields) > 1 or ndim != 1:
        columns = "\n".join(f"{f} = {array}([item.{f} for item in {name}])" for f in fields[:4])
        return holds, [Candidate("make one array for each numeric field.", columns), register]
    summary = f"build the array from their one numeric field, `.{fields[0]}`."
    check = f"that `.{fields[0]}` is the value you mean"
    fix = converted(suspects, summary, f"{array}([item.{fields[0]} for item in {{}}])", check=check)
    return holds, [fix if suspects[0].kind is Kind.OBJECT_ARRAY else advice(fix), register]


def _objects_in_a_list(evidence: Evidence) -> Finding | None:
    """`jnp.array([Thing(), ...])`, which makes an object array on the way."""
    suspects = evidence.rejected(Kind.INSTANCE, roles=(Role.ELEMENT,))
    first = suspects[0] if suspects else None
    if first is None or first.call is None or first.call.name not in CONVERTERS:
        return None
    holds, fixes = _instances([first.container], first.value, len(first.keys))
    message = f"`{first.container.path}` holds {holds}, so its array would have dtype object."
    return blame(suspects, message, fixes)
