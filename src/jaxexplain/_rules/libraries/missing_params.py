"""An Optax transformation needs `params` and did not get them."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import add_argument, set_keyword
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origin
from jaxexplain._guard import UNKNOWN
from jaxexplain._libraries import equinox
from jaxexplain._libraries.optax.updates import EXTRAS, SEARCHING, needing_params
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._source.site import Site
from jaxexplain._source.variables import reads_like, target_of
from jaxexplain._values.array_trees import shapes_agree


@rule("missing-params", check="that these are the parameters being updated")
def missing_params(evidence: Evidence) -> Finding | None:
    needy = needing_params(evidence)
    if needy is None:
        return None
    called, decays = evidence.site and evidence.site.called, "decay" in needy
    name, made = called.brief if called else "update", called and origin(called.owner or called)
    source = f", and comes from `{made.brief}` ({made.where})" if made and made.called else ""
    fix = _pass_them(called and called.parent)
    if needy in SEARCHING and called and not any(called.parent.walk(forms.Keyword)):
        extras = ", ".join(f"{key}={value}" for key, value in EXTRAS.items())
        summary = "pass the parameters, and what a line search needs: the loss and its function."
        fix = Candidate(summary, f"{called.code}(grads, opt_state, params, {extras})")
    return Finding(
        f"`{name}` got no `params`, and Optax's `{needy}` needs their current values"
        f"{' to decay them' * decays}.",
        [Culprit(name, f"is called with params=None{source}")],
        [fix],
        proof=Proof.ROOT,
    )


def _pass_them(call: Site | None) -> Candidate:
    summary = "pass the parameters as the third argument."
    params = call and (_updated_by(call) or _shaped_like_gradients(call))
    if not (call and params) or any(call.walk(forms.Starred)):
        return Candidate(summary, "updates, opt_state = optimizer.update(grads, opt_state, params)")
    text = params.name or params.code
    if equinox.is_module(params.value):
        text = f"{ref('equinox.filter')}({text}, {ref('equinox.is_inexact_array')})"
    is_next = call.argument(1) and not call.argument(2) and not any(call.walk(forms.Keyword))
    edit = add_argument(call, text) if is_next else set_keyword(call, "params", text, 2)
    return Candidate(summary, edits=[edit])


def _updated_by(call: Site) -> Site | None:
    """What the updates that it returns are then applied to."""
    results = (target := target_of(call)) and target.items
    for read in reads_like(results[0]) if results else ():
        use = read.enclosing(forms.Call)
        if use and use.calls("optax.apply_updates", "equinox.apply_updates"):
            params, is_later = use.argument(0, "params"), use.line >= call.line
            if params and params.value is not UNKNOWN and is_later:
                return params if use.argument(1, "updates") == read else None
    return None


def _shaped_like_gradients(call: Site) -> Site | None:
    """The other variable with their shapes. Of several, the one that has Optax's name for it."""
    grads, given = call.argument(0, "updates"), call.argument(2, "params")
    if grads is None or (given and given.path):
        return None  # it is passed on here, and was left out further up
    variables = {s.name: s for s in call.scope.walk(forms.Parameter, forms.Name) if s.name}
    live = call.frame.locals if call.frame else {}
    fitting = [n for n in variables if n != grads.name and shapes_agree(live.get(n), grads.value)]
    fitting = ["params"] if "params" in fitting else fitting
    return variables[fitting[0]] if len(fitting) == 1 else None
