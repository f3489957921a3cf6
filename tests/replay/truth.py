"""Runs a program for real, noting each value that it assigns, and holds a replay against that.

python tests/replay/truth.py FOLDER    # prints the outcome for its main.py, as JSON
"""

import ast
import builtins
import contextlib
import io
import json
import os
import sys
import types
from collections import defaultdict
from dataclasses import asdict, dataclass
from importlib.machinery import SourceFileLoader
from pathlib import Path
from unittest import mock

import jax
import numpy as np

from jaxexplain._evidence.stack import stack_of
from jaxexplain._libraries import load_models
from jaxexplain._replay import facts, machine, models, statements, targets  # noqa: F401
from jaxexplain._replay.stack import StackFollower, live_frames

ANY = "anything"
DEPTH, WIDTH, MAX_NOTED = 4, 6, 200


class Noting(ast.NodeTransformer):
    """Adds a call after each assignment, and leaves every position as it was."""

    def __init__(self, file):
        self.file = file

    def notes(self, *written):
        names = (n for each in written for n in ast.walk(each) if isinstance(n, ast.Name))
        for name in (n for n in names if isinstance(n.ctx, ast.Store)):
            place = (self.file, name.lineno, name.col_offset)
            (note,) = ast.parse(f"__note__({place}, {name.id})").body
            for node in ast.walk(note):
                ast.copy_location(node, name)
            yield note

    def visit_Assign(self, node):
        return [node, *self.notes(*node.targets)]

    def visit_AugAssign(self, node):
        return [node, *self.notes(node.target)]

    def visit_For(self, node):
        self.generic_visit(node)
        node.body[:0] = self.notes(node.target)
        return node

    def visit_ClassDef(self, node):
        node.body = [self.visit(n) if isinstance(n, ast.FunctionDef) else n for n in node.body]
        return node


def of_value(value, depth=DEPTH):
    if type(value).__module__.startswith("flax.nnx") and hasattr(type(value), "raw_value"):
        value = value.raw_value
    if type(value) in facts.CONSTANTS:
        return "constant", type(value), value
    if isinstance(value, jax.Array | np.ndarray | np.generic):
        is_jax = isinstance(value, jax.Array)
        return "array", value.shape, value.dtype if is_jax else _narrow(value.dtype), is_jax
    if not depth:
        return ANY
    if type(value) in (list, tuple):
        return type(value), len(value), [of_value(item, depth - 1) for item in value[:WIDTH]]
    if type(value) is dict:
        return dict, {key: of_value(item, depth - 1) for key, item in value.items()}
    fields = value._asdict() if hasattr(type(value), "_asdict") else getattr(value, "__dict__", {})
    fields = {} if isinstance(value, type | types.ModuleType) else fields
    return "object", type(value), {k: of_value(v, depth - 1) for k, v in fields.items()}


def _narrow(dtype):
    return jax.dtypes.canonicalize_dtype(dtype) if dtype.kind in "biufc" else dtype


def of_fact(fact, depth=DEPTH):
    if type(fact) in facts.CONSTANTS:
        return "constant", type(fact), fact
    if type(fact) is facts.Array and fact.library is facts.Library.PYTHON:
        return "number", fact.type.dtype.kind
    if type(fact) is facts.Array:
        return "array", fact.type.shape, fact.type.dtype, fact.library is facts.Library.JAX
    if not depth:
        return ANY
    inside = {key.name: of_fact(hop.fact, depth - 1) for key, hop in facts.parts(fact)}
    if type(fact) is facts.Items and fact.cls in (list, tuple):
        rest = of_fact(fact.rest.fact, depth - 1) if fact.rest else None
        return fact.cls, fact.count, [*inside.values()], rest
    if type(fact) is facts.Entries:
        return dict, inside, fact.is_open
    if type(fact) is facts.Instance and fact.cls is not None:
        return "object", fact.cls, inside
    return ANY


def holds(claim, real):
    if ANY in (claim, real):
        return True
    match claim, real:
        case ("number", kind), ("constant", cls, _):
            return cls is {"b": bool, "i": int, "f": float, "c": complex}[kind]
        case ("number", kind), ("array", (), dtype, False):
            return dtype.kind == kind
        case ("constant", _, value), ("constant", _, other):
            return claim[1] is real[1] and (value == other or value != value)
        case ("object", cls, fields), ("object", own, held):
            is_lifted = own.__name__.endswith(cls.__name__)  # Flax makes a subclass, or a copy
            return is_lifted and all(holds(v, held.get(k, ANY)) for k, v in fields.items())
        case (cls, count, items, rest), (own, length, held) if cls is own and cls in (list, tuple):
            claimed = [*items, *[rest] * (WIDTH if rest else 0)]
            is_long_enough = count in (None, length) and len(items) <= length
            return is_long_enough and all(map(holds, claimed, held))
        case (cls, entries, is_open), (own, held) if cls is own is dict:
            named = {k: v for k, v in entries.items() if type(k) is not facts.Unnamed}
            has_keys = named.keys() <= held.keys() if is_open else [*named] == [*held]
            return has_keys and all(holds(v, held[k]) for k, v in named.items())
        case (cls, *_), ("object", own, _) if cls in (list, dict):  # a library's own container
            return own.__module__.partition(".")[0] in ("flax", "haiku")
    return claim == real


@dataclass
class Outcome:
    assigned: int  # the names in the source that the real program assigned to
    known: int  # those of which the replay said more than "unknown"
    wrong: list[str]
    refused: list[int]  # the lines at which the replay is sure that the program raises
    wholly_known: list[str]  # the variables of which, at the end, no part is unknown
    raised: int  # the line at which it did


def outcome_of(script):
    """The program has to end by raising."""
    script, noted = Path(script).resolve(), defaultdict(list)

    def note(place, value):
        if len(noted[place]) < MAX_NOTED:
            noted[place].append(of_value(value))

    def compiled(loader, text, path, **_):
        tree = ast.parse(text)
        tree = Noting(str(path)).visit(tree) if Path(path).is_relative_to(script.parent) else tree
        return compile(tree, path, "exec", dont_inherit=True)

    main = types.ModuleType("__main__")
    main.__file__ = str(script)
    with (
        mock.patch.object(builtins, "__note__", note, create=True),
        mock.patch.object(SourceFileLoader, "source_to_code", compiled),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        try:
            exec(compiled(None, script.read_text(), str(script)), vars(main))
        except Exception as error:
            stack = [
                f for f in stack_of(error) if f.code.co_filename.startswith(str(script.parent))
            ]
            return _compared(live_frames(stack[::-1]), noted, vars(main))
    raise AssertionError("the program did not raise")


def _compared(frames, noted, names):
    claims, store_at = defaultdict(list), targets.store_at

    def recording(state, target, value, scope, *parts):
        if isinstance(target, ast.Name) and scope.cls is None:
            place = (scope.source.file, target.lineno, target.col_offset)
            claims[place].append((of_fact(value.fact), not state.doubt))
        store_at(state, target, value, scope, *parts)

    load_models()
    follower = StackFollower(frames)
    with (
        mock.patch.object(targets, "store_at", recording),
        mock.patch.object(statements, "store_at", recording),
    ):
        follower.run(machine.Machine(machine.Program(), follower, {}))
    wrong = [
        f"{Path(place[0]).name}:{place[1]} is said to be {claim}, and is {noted[place][0]}"[:600]
        for place, said in claims.items()
        for claim, is_sure in said
        if is_sure and 0 < len(noted.get(place, ())) < MAX_NOTED
        if not any(holds(claim, real) for real in noted[place])
    ]
    left = follower.hits[0].scope.variables if follower.hits and not frames[1:] else {}
    for name, hop in left.items():
        if name in names and not holds(claim := of_fact(hop.fact), real := of_value(names[name])):
            wrong.append(f"`{name}` ends as {claim} in the replay, and is {real}"[:600])
    known = [place for place in noted if any(claim != ANY for claim, _ in claims.get(place, ()))]
    whole = [name for name, hop in left.items() if repr(ANY) not in repr(of_fact(hop.fact))]
    refused = [each.node.lineno for each in follower.refusals if each.is_sure]
    return Outcome(
        len(noted), len(known), [*dict.fromkeys(wrong)], refused, whole, frames[-1].frame.line
    )


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    sys.path[0], sys.argv, sys.dont_write_bytecode = os.getcwd(), ["main.py"], True
    print(json.dumps(asdict(outcome_of("main.py"))))
