"""What the program calls its values, and whether two names say the same."""

from __future__ import annotations

import ast
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

from jaxexplain._evidence.contract import library_callee
from jaxexplain._replay.facts import MAPPED, SAME, Hop, How, Instance
from jaxexplain._replay.scope import Scope
from jaxexplain._source.bindings import undefined_names
from jaxexplain._source.site import Site

MAX_HOPS = 16
MAX_NAMES = 3
_FILLERS = frozenset({"new", "next", "old", "init", "final", "num", "n", "size", "dim", "the"})


def agreement(first: Iterable[str], second: Iterable[str]) -> int:
    """2 if two of the names have the same words, 1 if they share one, as `x_train` and `x` do."""
    pairs = [(_words(a), _words(b)) for b in second for a in first if a and b]
    return max((2 if a == b else 1 for a, b in pairs if a & b), default=0)


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    words = re.findall(r"[a-z]+|[A-Z][a-z]*", name)
    singular = {re.sub(r"(?<=\w)s$", "", word).lower() for word in words}
    return frozenset(singular - _FILLERS or singular)


def word_at(node: object) -> str:
    """The name in `x`, `cfg.x`, `batch["x"]`, `x[1:]`, `*x` or a parameter. Else empty."""
    match node:
        case ast.Name(id=word) | ast.arg(arg=word) | ast.Subscript(slice=ast.Constant(str(word))):
            return word
        case ast.Attribute(attr="T" | "shape") | ast.Subscript() | ast.Starred():
            return word_at(node.value)
        case ast.Attribute(attr=word):
            return word
    return ""


def _same_value(hop: Hop) -> Iterator[Hop]:
    for _ in range(MAX_HOPS):
        yield hop
        if not (hop.sources and (hop.how in SAME or hop.how in MAPPED)):
            return
        hop = hop.sources[0]


def _word_of(hop: Hop) -> str:
    if hop.how is How.PASSED and type(hop.label) is str:
        return hop.label
    return word_at(hop.node) if hop.how not in (How.TRACED, *MAPPED) else ""


def names_before(hop: Hop) -> list[str]:
    """What a value has been called, latest first. One that a function made has that name too."""
    words = (_word_of(h) or word_at(getattr(h.node, "func", None)) for h in _same_value(hop))
    return list(islice(dict.fromkeys(filter(None, words)), MAX_NAMES))


class Naming:
    def __init__(self, scopes: Iterable[Scope]) -> None:
        self._after: dict[ast.AST, dict[str, int]] = {}
        self.undefined_in = functools.cache(undefined_names)
        self._sources = {scope.source: None for scope in scopes}
        for scope in scopes:
            for hop in scope.seen.values():
                made = hop.fact if hop.how is How.COMPUTED else None
                for named in (hop, *(made.fields.values() if type(made) is Instance else ())):
                    if named.how in (How.NAMED, How.PASSED) and (word := _word_of(named)):
                        self._note(named, word)

    def _note(self, named: Hop, word: str) -> None:
        for distance, earlier in enumerate(_same_value(named)):
            if distance and earlier.node:
                words = self._after.setdefault(earlier.node, {})
                words[word] = min(distance, words.get(word, distance))

    def names_after(self, site: Site) -> list[str]:
        """What the value of an expression is called next: by a parameter, a key or a target."""
        words = self._after.get(site.node, {})
        found = sorted(words, key=words.__getitem__)[:MAX_NAMES]
        match site.parent.node:
            case ast.keyword(arg=str(word)):
                found.insert(0, word)
            case ast.Dict(keys=keys, values=values) if site.node in values:
                key = keys[values.index(site.node)]
                if isinstance(key, ast.Constant) and type(key.value) is str:
                    found.insert(0, key.value)
            case ast.Call(args=args) if site.node in args and not found:
                callee, position = library_callee(site.parent.callee), args.index(site.node)
                is_placed = site.parent.argument(position) == site
                found += callee.positional[position : position + 1] if callee and is_placed else ()
        return found

    def is_reversed_elsewhere(self, first: str, second: str) -> bool:
        """Whether other lists of names have `second` before `first` more often than not."""
        return first != second and self._orders[second, first] >= self._orders[first, second] > 0

    @functools.cached_property
    def _orders(self) -> Counter[tuple[str, str]]:
        lists = (_listed(node) for source in self._sources for node in source.parents)
        return Counter(pair for names in lists for pair in combinations(names, 2))


def _listed(node: ast.AST) -> list[str]:
    items: Sequence[ast.AST]
    if isinstance(node, ast.ClassDef):
        items = [each.target for each in node.body if isinstance(each, ast.AnnAssign)]
    elif isinstance(node, ast.Tuple | ast.Call | ast.arguments):
        items = node.elts if isinstance(node, ast.Tuple) else node.args
    else:
        return []
    return [word for word in map(word_at, items[:12]) if word]
