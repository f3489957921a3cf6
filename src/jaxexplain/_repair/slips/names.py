"""Slips that names show: a value is taken for what another at hand is called."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from itertools import combinations

from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument, append, item, quoted, replace, wrap
from jaxexplain._evidence.contract import library_callee
from jaxexplain._repair.slips.naming import agreement, names_before, word_at
from jaxexplain._repair.slips.slip import Slip, Tier
from jaxexplain._repair.slips.spot import CHECK, MAX_LISTED, Spot, proposes
from jaxexplain._replay.facts import (
    Array,
    Entries,
    Function,
    How,
    Instance,
    Items,
    Native,
    is_known,
    parts,
    signature,
)
from jaxexplain._values.records import is_users_class

_OTHER_SIDE = "that this is the side to change: the other order may be the right one"


@proposes(ast.Call, ast.Tuple)
def wrong_order(spot: Spot) -> Iterator[Slip]:
    site = spot.site
    nodes = site.node.args if site.called else site.node.elts
    items = [(each, hop) for each in map(site.at, nodes[:MAX_LISTED]) if (hop := spot.hop(each))]
    for (a, first), (b, second) in combinations(items, 2):
        if signature(first.fact) == signature(second.fact):
            continue
        if site.is_target:
            given = [
                names_before(hop.sources[0].sources[0]) if hop.sources[0].how is How.PICKED else []
                for hop in (first, second)
            ]
            taken = [[word_at(each.node)] for each in (a, b)]
        else:
            given = [names_before(first), names_before(second)]
            taken = [spot.names_after(a), spot.names_after(b)]
        given, taken = _telling(given, taken), _telling(taken, given)
        gains = [agreement(given[1 - i], taken[i]) - agreement(given[i], taken[i]) for i in (0, 1)]
        crossed = sum(gain > 0 for gain in gains)
        is_reversed = spot.naming.is_reversed_elsewhere(word_at(a.node), word_at(b.node))
        if min(gains) < 0 or not (crossed or is_reversed):
            continue
        verb = "unpacked" if site.is_target else "given" if site.called else "listed"
        account = f"`{a.brief}` and `{b.brief}` are {verb} in the wrong order"
        if not crossed:
            account += ": elsewhere it is the other way round"
        elif site.is_target and all(given):
            account += f": `{a.brief}` gets `{given[0][0]}`, and `{b.brief}` gets `{given[1][0]}`"
        elif not site.is_target and all(taken):
            account += f": `{a.brief}` becomes `{taken[0][0]}`,"
            account += f" and `{b.brief}` becomes `{taken[1][0]}`"
        yield spot.slip(
            Tier(Tier.ORDER + crossed + (crossed and is_reversed)),
            account,
            "swap the two arguments." if site.called else "swap the two.",
            *(replace(a, item(b)), replace(b, item(a))),
            check=CHECK if site.called else _OTHER_SIDE,
        )


def _telling(own: list[list[str]], others: list[list[str]]) -> list[list[str]]:
    """Of each value's names, the nearest that is like any on the other side, or else the first."""
    known = [name for names in others for name in names]
    return [[name for name in names if agreement([name], known)][:1] or names[:1] for names in own]


@proposes(ast.Name)
def wrong_variable(spot: Spot) -> Iterator[Slip]:
    """An argument whose parameter is named like another variable."""
    site, own, taken = spot.site, spot.hop(), spot.names_after()[:1]
    is_argument = site.parent.is_a(ast.keyword, ast.Call) and not spot.is_called
    # A library's names for its parameters, such as `x` and `key`, fit too many variables.
    if own is None or not (is_argument and taken) or library_callee(site.parent.callee):
        return
    call = site.enclosing(ast.Call)
    beside = {each.name for each in call.walk(ast.Name)} if call else set()
    for name, hop in spot.visible.items():
        is_other = is_known(hop.fact) and signature(hop.fact) != signature(own.fact)
        is_better = agreement([name], taken) > 0 == agreement(names_before(own), taken)
        if is_other and is_better and name not in beside:
            account = f"`{site.name}` is passed as `{taken[0]}`, where `{name}` is at hand"
            yield spot.slip(Tier.NAME, account, f"pass `{name}`.", replace(site, name))


@proposes(ast.Name, ast.Attribute, ast.Call, ast.Subscript)
def whole_for_its_item(spot: Spot) -> Iterator[Slip]:
    """A container that is taken for what one of its items is called."""
    site, hop, taken = spot.site, spot.hop(), spot.names_after()[:1]
    if hop is None or not (taken and spot.is_whole_value) or site.name == "self":
        return
    fact = hop.fact
    is_record = type(fact) is Instance and fact.cls is not None and is_users_class(fact.cls)
    if not (is_record or type(fact) is Entries or (type(fact) is Items and fact.cls is tuple)):
        return
    for key, part in parts(fact)[:MAX_LISTED]:
        names = [key.name] if type(key.name) is str else names_before(part)[:1]
        is_better = agreement(names, taken) > agreement([word_at(site.node)], taken)
        if is_better and type(key.name) in (int, str) and not str(key.name).startswith("_"):
            is_quoted = type(key.name) is str and not key.is_attribute
            step = f"[{quoted(key.name, site)}]" if is_quoted else str(key)
            account = f"the whole of `{site.brief}` is taken for `{taken[0]}`"
            yield spot.slip(Tier.NAME, account, f"take `{site.brief}{step}`.", append(site, step))


@proposes(ast.Call)
def option_not_passed_on(spot: Spot) -> Iterator[Slip]:
    """A parameter is left at its default, where a variable of its name is at hand."""
    site = spot.site
    for hop in spot.upstream:
        if hop.how is not How.PASSED:
            continue
        if isinstance(hop.node, ast.arg) and hop.label is True and hop.scope.call is site.node:
            name = hop.node.arg
        elif type(hop.label) is str and hop.node is site.node:
            name = hop.label
            if hop.sources[0].scope is hop.scope and hop.sources[0].how is not How.SEEN:
                continue
        else:
            continue
        for variable in spot.visible:
            if agreement([variable], [name]) == 2 and site.argument(None, name) is None:
                account = f"`{name}` is left at its default, where `{variable}` is at hand"
                edit = add_argument(site, f"{name}={variable}")
                yield spot.slip(Tier.NAME, account, f"pass `{variable}` on.", edit)


@proposes(ast.Call)
def batch_for_one(spot: Spot) -> Iterator[Slip]:
    """`energy(points)`, for `def energy(point)`."""
    site, function = spot.site, spot.site.called
    hop = function and spot.hop(function)
    if not (function and hop and type(hop.fact) in (Function, Native)) or site.node.keywords:
        return
    given = [site.at(node) for node in site.node.args]
    many = [
        each
        for each in given
        if word_at(each.node) in [f"{name}s" for name in spot.names_after(each)[:1]]
    ]
    if many:
        axes = tuple(0 if each in many else None for each in given)
        edit = wrap(function, ref("jax.vmap"), *[f"in_axes={axes}"] * (None in axes))
        one = spot.names_after(many[0])[0]
        account = f"`{function.brief}` takes one `{one}`, and is given all of `{many[0].brief}`"
        yield spot.slip(Tier.NAME, account, f"map it over `{many[0].brief}`.", edit)


@proposes(ast.expr)
def seed_for_key(spot: Spot) -> Iterator[Slip]:
    site, hop, taken = spot.site, spot.hop(), spot.names_after()[:1]
    if hop is None or type(hop.fact) is not int or not spot.is_whole_value:
        return
    is_seed = site.is_a(ast.Constant) or agreement([word_at(site.node)], ["seed"])
    if is_seed and agreement(taken, ["key", "rng"]):
        account = f"the integer `{site.brief}` is taken for `{taken[0]}`"
        yield spot.slip(Tier.NAME, account, "make a key of it.", wrap(site, ref("jax.random.key")))


@proposes(ast.Call)
def function_for_gradient(spot: Spot) -> Iterator[Slip]:
    """`grads = loss(params)`"""
    function, result = spot.site.called, spot.hop()
    hop = function and spot.hop(function)
    if not (function and hop and result and type(hop.fact) is Function):
        return
    taken = spot.names_after()[:1]
    is_scalar = type(result.fact) is Array and not result.fact.type.shape
    words = ["grad", "gradient"]
    if is_scalar and agreement(taken, words) > agreement([word_at(function.node)], words):
        account = f"the value of `{function.brief}` is taken for `{taken[0]}`"
        yield spot.slip(Tier.NAME, account, "take its gradient.", wrap(function, ref("jax.grad")))
