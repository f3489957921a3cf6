"""Code uses a name, a keyword or a form of call that the installed JAX or Flax has dropped."""

from __future__ import annotations

import jax

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace, set_keyword
from jaxexplain._evidence.calls import members_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._libraries.old_jax import names as old
from jaxexplain._libraries.old_jax.modernising import Modernised, renamed_keywords
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._rules.wording import listing
from jaxexplain._source import forms
from jaxexplain._source.imports import imported_by, imported_name
from jaxexplain._source.operands import attribute_name
from jaxexplain._values.arrays import is_jax_array
from jaxexplain._values.objects import loaded
from jaxexplain._values.ownership import Owner
from jaxexplain._values.signatures import accepts

_INSTALLED = f"the installed JAX, {jax.__version__}"


@rule("removed-api", check="that the call now means what it did")
def removed_api(evidence: Evidence) -> Finding | None:
    if isinstance(evidence.error, AttributeError | ImportError):
        return _removed_name(evidence) or _removed_member(evidence)
    return _removed_keyword(evidence) or _jit_by_position(evidence) or _nnx_optimiser(evidence)


def _removed_name(evidence: Evidence) -> Finding | None:
    dotted = _missing_name(evidence)
    if dotted is None:
        return None
    successor, site = old.successor_of(dotted), evidence.site
    if dotted in old.UPDATES:
        today = f"x.at[i].{old.UPDATES[dotted]}(v)"
    elif dotted in old.CONSTANTS:
        today = old.CONSTANTS[dotted].format(ref("jax.numpy.inf"))
    else:
        today = successor.name if successor else ""
    advice = old.advice_on(dotted)
    if not today and not advice:
        return None
    home = dotted.partition(".")[0]
    title = "JAX" if home == "jax" else home.title()
    gone = f"`{dotted}` is gone from the installed {title}, {loaded(f'{home}.__version__')}."
    packages = (frame.package for frame in reversed(evidence.below) if not frame.is_jax)
    if package := next(
        (name for name in packages if "importlib" not in name and name != home), None
    ):
        return Finding(
            f"{gone} The installed `{package}` still uses it.",
            [Culprit(dotted, f"is used by {package}, not by your code")],
            [Candidate(f"upgrade `{package}`, or install a {title} as old as it is.")],
        )
    fix = Candidate(f"write `{today}`." if today else advice or "")
    notes: list[str | None] = []
    if site:
        file = Modernised(site.module)
        fix = Candidate(file.advice.get(dotted, fix.summary))
        if dotted in file.changed:
            is_name = successor and today == successor.name and not site.is_a(forms.Import)
            summary = f"write `{ref(today)}`." if is_name else fix.summary
            summary = file.advice.get(dotted, summary)
            unknown = listing([f"`{name}`" for name in file.left])
            checks = [*file.checks, *[f"what to write for {unknown}"] * bool(unknown)]
            fix = Candidate(
                summary,
                edits=file.edits,
                check="; ".join(checks) or None,
            )
            others = listing([f"`{name}`" for name in file.changed if name != dotted])
            notes.append(others and f"The patch also updates {others}.")
        left = {
            name: use for name, use in file.left.items() if name != dotted and old.is_listed(name)
        }
        listed = listing([f"`{name}` ({use.where})" for name, use in left.items()])
        notes.append(listed and f"Also gone, and left for you to rewrite: {listed}.")
    message = gone + (f" Today it is `{today}`." if today else "")
    return Finding(message, [Culprit(dotted, f"is from an older {title}")], [fix], notes=notes)


def _missing_name(evidence: Evidence) -> str | None:
    """The listed name that the failing import or attribute asked for."""
    site = evidence.site
    while site and site.owner and site.parent.owner:
        site = site.parent
    is_import = site and site.is_a(forms.Import)
    written = imported_by(site).values() if site and is_import else [imported_name(site)]
    asked = filter(None, [*written, old.missing_name(evidence.error, evidence.message)])
    return next((name for name in asked if old.is_listed(name) and not old.exists(name)), None)


def _removed_member(evidence: Evidence) -> Finding | None:
    site = evidence.site
    name = (attribute_name(site) if site else None) or ""
    if not (site and site.owner and name in old.ARRAY_MEMBERS and is_jax_array(site.owner.value)):
        return None
    first = site.parent.argument(0) if site.parent.called == site else None
    if name == "split" and (first is None or type(first.value) is str):
        return None  # meant for a string
    edits = []
    if first and name in ("split", "tile"):
        edits = [
            replace(site, ref(f"jax.numpy.{name}")),
            replace(first, f"{site.owner.text}, {first.text}"),
        ]
    # PyTorch's methods of these names take a part's size, and each count by itself.
    check = "that it is given the number of parts, and not their size" if name == "split" else None
    if name == "tile" and site.parent.argument(1):
        edits = []
    return Finding(
        f"Arrays have no `.{name}` in {_INSTALLED}.",
        [Culprit(site.brief, "is from an older JAX")],
        [Candidate(old.ARRAY_MEMBERS[name], edits=edits, check=check)],
    )


def _removed_keyword(evidence: Evidence) -> Finding | None:
    site, call = evidence.site, evidence.call
    found = _dropped_from_signature(evidence)
    if found is None and isinstance(evidence.error, TypeError):
        found = old.refused_keyword(evidence.message)
    # The user's own function may well share a name with one of JAX's.
    if found is None or call is None or call.package != "jax" or call.is_transformed:
        return None
    function, keyword = found
    renamed = old.KEYWORDS.get(function, {})
    if keyword in renamed:
        new, check = renamed[keyword], old.KEYWORD_CHECKS.get(function)
        edits = renamed_keywords(site, renamed) if site and site.argument(None, keyword) else []
        fix = Candidate(
            f"write `{new}=`." if new else "pass the array first, with no keyword.",
            edits=edits,
            check=check,
        )
    elif advice := old.DROPPED_KEYWORDS.get(function, {}).get(keyword):
        fix = Candidate(advice)
    else:
        return None
    return Finding(
        f"`{function}` has no keyword `{keyword}` in {_INSTALLED}.",
        [Culprit(f"{keyword}=", "is from an older JAX")],
        [fix],
        proof=Proof.ROOT,
    )


def _dropped_from_signature(evidence: Evidence) -> tuple[str, str] | None:
    """A listed keyword that is now jitted as data, or handed on to a callback."""
    contract = evidence.contract
    if contract is None or contract.callee.owner is not Owner.JAX:
        return None
    function, code = contract.callee.name, contract.callee.function.__code__
    listed = {*old.KEYWORDS.get(function, ()), *old.DROPPED_KEYWORDS.get(function, ())}
    listed -= {*code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]}
    given = (each.name for each in contract.arguments if each.position is None)
    return next(((function, name) for name in given if name in listed), None)


def _jit_by_position(evidence: Evidence) -> Finding | None:
    site = evidence.site
    second = site.argument(1) if site and site.calls("jax.jit") else None
    if not (site and second and type(evidence.error) is TypeError) or accepts(site.callee, 2):
        return None
    listed = members_of(second.value)
    keyword = (
        {int: "static_argnums", str: "static_argnames"}.get(type(listed[0])) if listed else None
    )
    edits = (
        [replace(second, f"{keyword}={second.text}")] if keyword and not site.argument(2) else []
    )
    return Finding(
        f"`jit` takes its options by keyword only in {_INSTALLED}.",
        [Culprit(second.brief, "is given by position")],
        [Candidate("name the option.", f"{keyword or 'in_shardings'}={second.code}", edits)],
        second,
    )


def _nnx_optimiser(evidence: Evidence) -> Finding | None:
    """Flax 0.11 took the model out of `nnx.Optimizer`."""
    site, last = evidence.site, evidence.below[-1] if evidence.below else None
    if not (site and last and last.package == "flax" and type(evidence.error) is TypeError):
        return None
    if last.name == "_check_wrt_wrapper":
        what = "is given no `wrt`, which says what to train"
        edit = set_keyword(site, "wrt", ref("flax.nnx.Param"))
        fix = Candidate(
            "pass what was the default.",
            edits=[edit],
        )
    elif last.name == "_check_grads_wrapper":
        what, grads = "is given the gradients alone", site.argument(0)
        made = site.called and site.called.owner and origin(site.called.owner)
        model = made.argument(0, "model") if made and made.calls("flax.nnx.Optimizer") else None
        is_at_hand = model and model.name and model.scope in (site.scope, site.module)
        edits = (
            [replace(grads, f"{model.text}, {grads.text}")]
            if grads and model and is_at_hand
            else []
        )
        fix = Candidate("pass the model first.", "optimizer.update(model, grads)", edits)
    else:
        return None
    return Finding(
        "Since Flax 0.11 an `nnx.Optimizer` does not hold its model. It is made with `wrt`, and "
        "`update` takes the model and the gradients.",
        [Culprit((site.called or site).brief, what)],
        [fix],
    )
