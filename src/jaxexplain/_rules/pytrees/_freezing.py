"""Edits that make a value hashable, or take it out of the static arguments."""

from __future__ import annotations

import ast

from jaxexplain._edits.operations import Edit, quoted, replace, wrap
from jaxexplain._evidence.calls import Argument, Call
from jaxexplain._evidence.site import Site
from jaxexplain._origins.applications import Application, application_of


def as_tuple(site: Site) -> Edit:
    """A list's expression as a tuple's, in the way that one would write it."""
    inside = site.text[1:-1]
    if isinstance(site.node, ast.List):
        needs_comma = len(site.node.elts) == 1 and not inside.rstrip().endswith(",")
        return replace(site, f"({inside}{',' * needs_comma})")
    return (
        replace(site, f"tuple({inside})")
        if type(site.node) is ast.ListComp
        else wrap(site, "tuple")
    )


def no_longer_static(call: Call, argument: Argument) -> list[Edit]:
    """Take an argument out of `static_argnames` or `static_argnums`, where that is a literal."""
    application = application_of(call) if call.package == "jax" else None
    if application is None:
        return []
    for option in ("static_argnames", "static_argnums", "static_broadcasted_argnums"):
        written = application.option(option)
        if written is None or not isinstance(written.node, ast.Constant | ast.Tuple | ast.List):
            continue
        members = written.value if type(written.value) in (tuple, list) else [written.value]
        kept = [member for member in members if member not in (argument.name, argument.position)]
        if not kept:
            return _without(application, written)
        if len(kept) < len(members):
            texts = [quoted(each, written) if type(each) is str else str(each) for each in kept]
            return [replace(written, texts[0] if len(texts) == 1 else f"({', '.join(texts)})")]
    return []


def _without(application: Application, value: Site) -> list[Edit]:
    call, source = application.site, value.source
    others = [
        node for node in (*call.node.args, *call.node.keywords) if node is not value.parent.node
    ]
    if all(node is application.transformation.node for node in others):
        return [replace(call, application.transformation.text)]
    start, end = source.extent(value.parent.node)
    before = [source.extent(node)[1] for node in others if source.extent(node)[1] <= start]
    return [Edit(call, max(before), end, "")] if before else []
