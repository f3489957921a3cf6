"""Slips in statements that are wrong on their face."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument, replace
from jaxexplain._guard import UNKNOWN, attempt
from jaxexplain._repair.slips.naming import agreement, names_before, word_at
from jaxexplain._repair.slips.slip import Slip, Tier
from jaxexplain._repair.slips.spot import Spot, proposes
from jaxexplain._replay.facts import Array, Hop, How, Items
from jaxexplain._source.bindings import Binding
from jaxexplain._source.imports import imported_name
from jaxexplain._values.objects import loaded

MAX_UNPACKED = 4


@proposes(ast.Expr)
def missing_return(spot: Spot) -> Iterator[Slip]:
    """A function ends on an expression, and its None goes on to the failure."""
    site, function = spot.site, spot.site.function
    stores = (
        (Binding.of(each) for each in function.walk(ast.Name) if each.is_target) if function else ()
    )
    # With a variable left over, the result may be that.
    if function and all(each is None or each.name == "_" or each.local_reads for each in stores):
        account = f"`{function.name}` does not return this"
        yield spot.slip(Tier.PLAIN, account, "return it.", replace(site, f"return {site.text}"))


@proposes(ast.Name)
def not_unpacked(spot: Spot) -> Iterator[Slip]:
    """One name takes a tuple, and is what one of its items is called, or the rest are missed."""
    site, hop = spot.site, spot.hop()
    if hop is None or not site.is_target or not site.parent.is_a(ast.Assign, ast.For):
        return
    fact, missed = hop.fact, spot.naming.undefined_in(site.scope)
    if type(fact) is Array and fact.type.shape[:1] == (len(missed) + 1,):
        fact = Items(tuple, [hop.sources[0]] * (len(missed) + 1))
    if type(fact) is not Items or fact.cls is not tuple or not fact.is_whole:
        return
    if not 1 < len(fact.items) <= MAX_UNPACKED or isinstance(hop.sources[0].node, ast.Tuple):
        return
    are_missed = len(missed) == len(fact.items) - 1
    for at, item in enumerate(fact.items[:1] if type(hop.fact) is Array else fact.items):
        is_named = agreement([word_at(site.node)], names_before(item)) > 0
        others = missed if are_missed else [_renewed(spot, e) for e in fact.items if e is not item]
        targets = ", ".join([*others[:at], site.text, *others[at:]])
        yield spot.slip(
            Tier.PLAIN if is_named else Tier.NAMES if are_missed else Tier.NAME,
            f"`{site.name}` takes all {len(fact.items)} values, which are not unpacked",
            "unpack them.",
            replace(site, targets),
        )


def _renewed(spot: Spot, item: Hop) -> str:
    """The argument whose next state this is, as in `updates, state = update(grads, state)`."""
    given = getattr(spot.site.parent.assigned_value, "args", ())
    names = [each.id for each in given if isinstance(each, ast.Name) and each.id != spot.site.name]
    states = [name for name in names if name.lower().endswith("state")]
    return states[0] if len(states) == 1 and type(item.fact) is not Array else "_"


@proposes(ast.Call)
def untyped_flag(spot: Spot) -> Iterator[Slip]:
    """argparse gives a string for a flag that has no `type`."""
    site = spot.site
    flags = (hop for hop in spot.upstream if hop.how is How.FLAG and hop.node is site.node)
    text = next((hop for hop in flags if type(hop.fact) is str), None)
    if text is None or site.argument(None, "type"):
        return
    default = site.argument(None, "default")
    wanted = [float] if default and type(default.literal) is float else [int, float]
    for convert in [each for each in wanted if attempt(each, text.fact) is not UNKNOWN][:1]:
        yield spot.slip(
            Tier.PLAIN,
            f"`{text.label}` has no `type`, so what is given for it stays a string",
            f"give the flag `type={convert.__name__}`.",
            add_argument(site, f"type={convert.__name__}"),
        )


@proposes(ast.Attribute, ast.Name)
def gradient_without_value(spot: Spot) -> Iterator[Slip]:
    """`loss, grads = grad(f)(x)`"""
    site = spot.site
    match site.statement.node:
        case ast.Assign(targets=[ast.Tuple(elts=[_, second])]):
            name = imported_name(site) or ""
        case _:
            return
    other = name.removesuffix("grad") + "value_and_grad"
    is_wanted = name.endswith("grad") and agreement([word_at(second)], ["grad", "gradient"])
    if is_wanted and loaded(other) is not UNKNOWN:
        account = f"`{site.brief}` gives the gradient first, and not the function's value"
        yield spot.slip(Tier.PLAIN, account, f"use `{ref(other)}`.", replace(site, ref(other)))
