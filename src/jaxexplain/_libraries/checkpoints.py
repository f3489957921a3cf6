"""What was stored and what it is loaded into, where Equinox, Flax or Orbax cannot match them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

import jax

from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import attempt
from jaxexplain._libraries.flax.linen import entries
from jaxexplain._values.kinds import describe
from jaxexplain._values.objects import is_a
from jaxexplain._values.trees import key_text, leaves

MAX_LISTED = 100


@dataclass(frozen=True)
class Misfit:
    path: str  # within the model
    in_model: str | None  # None where it has no such entry
    stored: str | None


def misfits(evidence: Evidence) -> list[Misfit]:
    if frame := evidence.inside("equinox", "_assert_same_impl"):
        names = frame.locals
        if {"path", "old", "new"} <= names.keys():
            path = jax.tree_util.keystr(names["path"])
            return [Misfit(path, describe(names["old"]), describe(names["new"]))]
    if evidence.raiser == "orbax" or evidence.below[-1].package == "orbax":
        return _resized(evidence) or _restructured(evidence)
    frame = evidence.inside("flax", "_restore_dict")
    if frame and frame is evidence.below[-1]:
        outermost = next(f for f in evidence.below if f.name == "_restore_dict").locals
        return [*_missing(outermost.get("xs"), outermost.get("states"), "")]
    return []


def _resized(evidence: Evidence) -> list[Misfit]:
    frame = evidence.inside("orbax", "async_deserialize")
    names = frame.locals if frame else {}
    stored, asked = getattr(names.get("t"), "shape", None), names.get("global_shape")
    spec: Any = names.get("tensorstore_spec")
    name = attempt(lambda: spec.get("base", spec)["kvstore"]["path"])
    if stored is None or asked is None or tuple(stored) == tuple(asked) or type(name) is not str:
        return []
    path = "".join(f"[{step!r}]" for step in os.path.basename(name.rstrip("/")).split("."))
    return [Misfit(path, f"of shape {tuple(asked)}", f"of shape {tuple(stored)}")]


def _restructured(evidence: Evidence) -> list[Misfit]:
    frame = evidence.inside("orbax", "validate_and_align_restore_structures", "restore")
    names = frame.locals if frame and isinstance(evidence.error, ValueError) else {}
    trees = names.get("serialized_item", names.get("item")), names.get("value_metadata_tree")
    if any(tree is None for tree in trees) or type(trees[0]) is not type(trees[1]):
        return []
    ours, theirs = (
        {leaf.suffix: leaf.value for leaf in leaves(tree) if leaf.value is not None}
        for tree in trees
    )
    return [
        *(Misfit(path, describe(ours[path]), None) for path in ours if path not in theirs),
        *(Misfit(path, None, "stored") for path in theirs if path not in ours),
    ]


def _missing(model: Any, stored: Any, path: str) -> Iterator[Misfit]:
    """Flax stores every key as a string, and objects only to one that the model has alone."""
    ours, theirs = entries(model), entries(stored)
    if ours is None or theirs is None:
        return
    names = {key if type(key) is str else key_text(key): key for key in ours}
    for name, key in names.items():
        inner = f"{path}[{key_text(key)}]"
        if name in theirs:
            yield from _missing(ours[key], theirs[name], inner)
        else:
            yield Misfit(inner, describe(ours[key]), None)
    for name in theirs if names.keys() - theirs.keys() else ():
        if name not in names:
            yield Misfit(f"{path}[{key_text(name)}]", None, describe(theirs[name]))


def index_as_text(evidence: Evidence) -> str | None:
    """The key, if NNX was given '0' for the position 0, as a restore with no target leaves it."""
    frame = evidence.inside("flax", "_graph_update_dynamic")
    key = frame.locals.get("key") if frame else None
    return key if type(key) is str and key.isdigit() else None


def folder_given(evidence: Evidence) -> tuple[Value, str] | None:
    """The argument that tells Orbax where to save or restore, and the path in it."""
    contract = evidence.contract or evidence.call
    if contract is None or not any(frame.package == "orbax" for frame in evidence.below):
        return None
    given = contract["directory"] or contract["ckpt_dir"] or contract["path"]
    if (
        given is None
        or given.site is None
        or not (type(given.value) is str or is_a(given.value, PurePath))
    ):
        return None
    return given, str(given.value)


def wants_absolute_path(evidence: Evidence) -> bool:
    return evidence.below[-1].package == "orbax" and "should be absolute" in evidence.message


def refuses_to_overwrite(evidence: Evidence) -> bool:
    return evidence.below[-1].package == "orbax" and evidence.message.endswith("already exists.")


def checkpoints_within(folder: str) -> list[str]:
    """Those in its subfolders, if it holds no tree itself. Orbax writes a `_METADATA` for each."""
    root = Path(folder)
    if not root.is_dir() or (root / "_METADATA").exists() or (root / "checkpoint").is_file():
        return []
    found = (islice(root.glob(f"{way}/_METADATA"), MAX_LISTED) for way in ("*", "*/*"))
    names = [str(each.parent.relative_to(root)) for some in found for each in some]
    return sorted(names, key=lambda name: (len(name), name))
