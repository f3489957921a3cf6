"""A linen or Haiku module is used outside `init` and `apply`, where it has no variables."""

from __future__ import annotations

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.templates import arguments_of
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import haiku
from jaxexplain._libraries.flax import linen
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._source.class_bodies import fields_set_in
from jaxexplain._source.definitions import function_definition
from jaxexplain._source.site import Site
from jaxexplain._values.objects import class_attribute


@rule("unbound-module")
def unbound_module(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None or not evidence.below:
        return None
    checks = (_called, _setup_field, _needs_variables, _haiku)
    return next(filter(None, (check(evidence, site) for check in checks)), None)


def _through_apply(call: Site, module: object) -> tuple[str, str] | None:
    """The module's name in a call of it or of its method, and the arguments for `apply`."""
    called, given = call.called, arguments_of(call) if call.called else []
    if called and called.owner and called.owner.value is module:
        return called.owner.code, ", ".join([*given, f'method="{call.method}"'])
    return (called.code, ", ".join(given)) if called and called.value is module else None


def _called(evidence: Evidence, site: Site) -> Finding | None:
    if not linen.raised(evidence, "CallCompactUnboundModuleError", "CallSetupUnboundModuleError"):
        return None
    module, _ = linen.failing_module(evidence, "_call_wrapped_method")
    if module is None or site.called is None:
        return None
    name, given = _through_apply(site, module) or ("layer", ", ".join(arguments_of(site)))
    written = site.called.owner if "method=" in given else site.called
    fix = Candidate(
        "make its variables once with `init`, and run it with `apply`.",
        f"variables = {name}.init(key, {given})\n{name}.apply(variables, {given})",
    )
    if any(call.package == "flax" and call.entered for call in evidence.calls):
        fix = Candidate(
            "make it in `setup` or a compact method, or give it to the parent as a field."
        )
    message = "A linen module holds no parameters, so it cannot be called by itself."
    return Finding(message, [Blame(Value("module", module, written))], [fix], proof=Proof.ROOT)


def _setup_field(evidence: Evidence, site: Site) -> Finding | None:
    module, names = linen.failing_module(evidence, "__getattr__")
    if not (isinstance(evidence.error, AttributeError) and linen.is_unbound(module) and site.owner):
        return None
    setup = function_definition(class_attribute(type(module), "setup"), site)
    name, cls = names.get("name"), type(module).__name__
    made = (
        next((at for field, at in fields_set_in(setup) if field == name), None) if setup else None
    )
    if made is None:
        return None
    fix = Candidate(
        "bind the module to its variables first.", f"{site.owner.code}.bind(variables).{name}"
    )
    outside = (f.site for f in evidence.user_frames if f.locals.get("self") is not module)
    if (call := next(outside, None)) and call != site and (entry := _through_apply(call, module)):
        fix = Candidate("run it through `apply`.", "{}.apply(variables, {})".format(*entry))
    return Finding(
        f"`{name}` is set in `{cls}.setup`, which runs only inside `init` and `apply`.",
        [Culprit(site.brief, f"is read outside them, and is set at {made.where}")],
        [fix],
        proof=Proof.ROOT,
    )


def _needs_variables(evidence: Evidence, site: Site) -> Finding | None:
    """`variables`, `make_rng`, `unbind` and their kin, which Flax refuses at once."""
    module, owner = linen.refusing_module(evidence), (site.called or site).owner
    if owner is None or not linen.is_unbound(module) or isinstance(evidence.error, AttributeError):
        return None
    return Finding(
        f"`{(site.called or site).brief}` needs the module's variables, and a linen module has "
        "those only inside `init` and `apply`, or once it is bound.",
        [Blame(Value("module", module, owner), f"an unbound `{type(module).__name__}`")],
        [
            Candidate("use the variables that `init` returns: they are a plain dict."),
            Candidate("bind it first.", f"{owner.code}.bind(variables)"),
        ],
        proof=Proof.ROOT,
    )


def _haiku(evidence: Evidence, site: Site) -> Finding | None:
    if not haiku.is_outside_transform(evidence):
        return None
    if site.calls("haiku.next_rng_key"):
        return Finding(
            "Haiku has keys to give only inside a transformed function, from the one it is given.",
            [Culprit(site.brief, "runs outside one")],
            [Candidate("out here, make a key yourself.", f"{ref('jax.random.key')}(0)")],
            proof=Proof.ROOT,
        )
    return Finding(
        f"Haiku's modules and parameters exist only inside `{ref('haiku.transform')}`.",
        [Culprit(site.brief, "runs outside one")],
        [
            Candidate(
                "make and call it inside the function that is transformed.",
                f"model = {ref('haiku.transform')}(forward)\nparams = model.init(key, x)\n"
                "model.apply(params, key, x)",
            )
        ],
        proof=Proof.ROOT,
    )
