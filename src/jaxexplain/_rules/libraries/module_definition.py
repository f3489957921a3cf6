"""A module's class breaks a rule of its library's."""

from __future__ import annotations

from types import FunctionType

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import Edit, insert_before, quoted, replace, set_keyword
from jaxexplain._evidence.contract import library_callee
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._libraries import equinox, haiku
from jaxexplain._libraries.flax import linen
from jaxexplain._rules.finding import Finding, Proof, rule
from jaxexplain._rules.wording import listing
from jaxexplain._source import forms
from jaxexplain._source.class_bodies import body_of
from jaxexplain._source.definitions import class_definition, member
from jaxexplain._source.operands import attribute_name
from jaxexplain._source.site import Site
from jaxexplain._values.kinds import name_of
from jaxexplain._values.objects import class_attribute, is_a


@rule("module-definition")
def module_definition(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None or not evidence.below or evidence.raiser not in ("flax", "equinox", "haiku"):
        return None
    checks = (
        *(_not_compact, _name_taken, _own_init, _no_call, _unannotated_function, _mode_not_given),
        *(_undeclared_field, _unset_field, _bare_function, _made_in_loop),
        *(_reserved_field, _unknown_method, _reads_input_in_init),
    )
    return next(filter(None, (check(evidence, site) for check in checks)), None)


def _broken(message: str, culprit: Culprit, *fixes: Candidate, site: Site | None = None) -> Finding:
    return Finding(message, [culprit], fixes, site, proof=Proof.ROOT)


def _not_compact(evidence: Evidence, site: Site) -> Finding | None:
    is_variable = (
        evidence.below[-1].name in ("param", "variable") and "@compact" in evidence.message
    )
    method = site.function
    if not (method and (is_variable or linen.raised(evidence, "AssignSubModuleError"))):
        return None
    compact, holder = ref("flax.linen.compact"), method.parent
    siblings = {each.name for each in body_of(holder)} if holder.is_a(forms.Class) else {"setup"}
    has_one = any(each.is_one_of("flax.linen.compact") for each in holder.walk(forms.Attribute))
    edits = [] if "setup" in siblings or has_one else [insert_before(method, f"@{compact}")]
    check = "that it makes its layers in the same order every time: they are named by it"
    decorate = Candidate(f"decorate `{method.name}`.", f"@{compact}", edits, check=check)
    move = Candidate("make it in `setup`, as an attribute of `self`, and only use it here.")
    return _broken(
        f"Linen makes layers and variables only in `setup` or a method under `@{compact}`.",
        Culprit(site.brief, f"is made in `{method.name}` ({method.where}), which is neither"),
        *((decorate, move) if edits else (move,)),
    )


def _name_taken(evidence: Evidence, site: Site) -> Finding | None:
    if not linen.raised(evidence, "NameInUseError"):
        return None
    given = site.argument(None, "name") or site.argument(int(site.method == "variable"))
    if given is None or type(name := given.value) is not str:
        return None
    is_looped = site.enclosing(forms.For, forms.Comprehension) is not None
    return _broken(
        f"Two layers or variables of one module are named '{name}'.",
        Culprit(
            given.brief, "is used in each round of the loop" if is_looped else "is used before"
        ),
        Candidate("give each its own name.", f'f"{name}_{{i}}"' if is_looped else None),
        Candidate("to share parameters, make it once and call that one several times."),
        site=given,
    )


def _own_init(evidence: Evidence, site: Site) -> Finding | None:
    module, _ = linen.failing_module(evidence, "_module_checks")
    if module is None or not linen.raised(evidence, "IncorrectPostInitOverrideError"):
        return None
    cls, definition = type(module).__name__, class_definition(type(module), site)
    if definition and (own := member(definition, "__post_init__")):
        fix = Candidate("end it with `super().__post_init__()`.")
    elif definition and (own := member(definition, "__init__")):
        fix = Candidate(
            "drop it. Declare the settings as annotated fields, and make layers in `setup`."
        )
    else:
        return None
    culprit = Culprit(f"{cls}.{own.name}", f"({own.where}) takes the place of Flax's")
    return _broken(
        f"A linen module is a dataclass, and `{cls}` was not set up as one.", culprit, fix
    )


def _no_call(evidence: Evidence, site: Site) -> Finding | None:
    module, names = linen.failing_module(evidence, "__getattr__")
    if names.get("name") != "__call__" or not (definition := class_definition(type(module), site)):
        return None
    methods = _methods(definition)
    is_entry = site.method in ("init", "apply") and len(methods) == 1
    edits = [set_keyword(site, "method", quoted(methods[0], site))] if is_entry else []
    cls, has = type(module).__name__, listing([f"`{name}`" for name in methods]) or "no method"
    summary = "name the method to run."
    check = "that this is the method to run, in every `init` and `apply`"
    return _broken(
        f"`init` and `apply` run `__call__` unless told otherwise, and `{cls}` has none.",
        Culprit(cls, f"({definition.where}) defines {has}"),
        Candidate(summary, f'method="{[*methods, "..."][0]}"', edits, check=check),
        Candidate("rename the forward method to `__call__`."),
    )


def _reserved_field(evidence: Evidence, site: Site) -> Finding | None:
    if not (linen.raised(evidence, "ReservedModuleAttributeError") and site.is_a(forms.Class)):
        return None
    field = member(site, "name") or member(site, "parent")
    if field is None:
        return None
    return _broken(
        "Every linen module has the fields `name` and `parent`, which it cannot declare again.",
        Culprit(field.brief, f"is declared in `{site.name}`"),
        Candidate("give the field another name."),
        site=field,
    )


def _unknown_method(evidence: Evidence, site: Site) -> Finding | None:
    given = call["method"] if (call := evidence.contract or evidence.call) else None
    if given is None or given.site is None or evidence.raiser != "flax":
        return None
    message = "`method` is a method of the module, or its name."
    if linen.raised(evidence, "ApplyModuleInvalidMethodError") and given.site.called:
        name = given.site.called.code
        fix = Candidate(
            "give the method itself. Its arguments follow the variables.",
            f"model.apply(variables, x, method={name})",
        )
        return _broken(message, Culprit(given.path, "is a method's result"), fix, site=given.site)
    module, names = linen.failing_module(evidence, "__getattr__")
    if type(given.value) is not str or names.get("name") != given.value:
        return None
    has = listing([f"'{name}'" for name in _methods(class_definition(type(module), site))], 8)
    culprit = Culprit(f"'{given.value}'", f"is no method of `{type(module).__name__}`")
    fix = Candidate(f"name one of its methods: {has}." if has else "leave it out, for `__call__`.")
    return _broken(message, culprit, fix, site=given.site)


def _methods(definition: Site | None) -> list[str]:
    body = body_of(definition) if definition else []
    defined = (each.name or "_" for each in body if each.is_a(forms.Function))
    return [name for name in defined if name != "setup" and name[0] != "_"]


def _reads_input_in_init(evidence: Evidence, site: Site) -> Finding | None:
    if not linen.raised(evidence, "LazyInitError"):
        return None
    return _broken(
        "`lazy_init` has only the shapes of the inputs, and a variable starts from their values.",
        Culprit(site.brief, "cannot compute that variable"),
        Candidate(
            "use `init` with real inputs, or start the variable from the input's shape alone."
        ),
    )


def _unannotated_function(evidence: Evidence, site: Site) -> Finding | None:
    """Without an annotation it is no field but a method, and is given `self` first."""
    module = evidence.frame.locals.get("self") if evidence.frame else None
    definition = class_definition(type(module), site) if linen.is_module(module) else None
    used = {attribute_name(each) for each in site.walk(forms.Attribute)}
    for statement in body_of(definition) if definition else ():
        match statement.form:
            case forms.Assignment([target], value, None) if value and target.name in used:
                function = class_attribute(type(module), target.name or "")
                callee = library_callee(function) if is_a(function, FunctionType) else None
                if callee and _is_running(evidence, module, target.name or ""):
                    edits: list[Edit] = [
                        replace(target, f"{target.name}: {ref('typing.Callable')}")
                    ]
                    check = "the calls that give fields by position: there is one more now"
                    return _broken(
                        f"`{target.name}` has no annotation, so it is a method and no field. It "
                        "gets the module as its first argument, and the rest shift by one.",
                        Culprit(target.brief, f"is `{value.brief}` ({statement.where})"),
                        Candidate("annotate it.", edits=edits, check=check),
                    )
    return None


def _is_running(evidence: Evidence, module: object, name: str) -> bool:
    wanted = library_callee(class_attribute(type(module), name))
    owner, names = linen.failing_module(evidence, "_call_wrapped_method")
    running = library_callee(names.get("fun"))
    return bool(owner is module and wanted and running and wanted.function is running.function)


def _mode_not_given(evidence: Evidence, site: Site) -> Finding | None:
    frame = evidence.inside("flax", "merge_param")
    if frame is None or type(name := frame.locals.get("name")) is not str:
        return None
    is_twice = frame.locals.get("a") is not None
    return _broken(
        f"This layer takes `{name}` once: when it is made, or when it is called.",
        Culprit(site.brief, f"gives `{name}` {'in both places' if is_twice else 'in neither'}"),
        Candidate("give it in one place only.")
        if is_twice
        else Candidate("pass it down from the caller: True to evaluate.", f"{name}=not train"),
    )


def _undeclared_field(evidence: Evidence, site: Site) -> Finding | None:
    module, name = equinox.refused_store(evidence)
    is_in_init = bool(site.function and site.function.name in ("__init__", "__post_init__"))
    if not (name and is_in_init and site.owner and site.owner.name == "self"):
        return None
    if name in class_attribute(type(module), "__dataclass_fields__"):
        return None
    cls = type(module).__name__
    return _broken(
        f"An Equinox module has only the fields that it declares, and `{cls}` lacks `{name}`.",
        Culprit(site.brief, "is not declared"),
        Candidate(f"declare it in the body of `{cls}`, with its type.", f"{name}: ..."),
    )


def _unset_field(evidence: Evidence, site: Site) -> Finding | None:
    cls = site.callee
    names = equinox.unset_fields(evidence) if is_a(cls, type) else []
    definition = class_definition(cls, site) if names else None
    declared = definition and member(definition, names[0])
    if not declared:
        return None
    return _broken(
        f"Every field of an Equinox module needs a value, and `{cls.__name__}.__init__` gives "
        f"`{names[0]}` none.",
        Culprit(f"{cls.__name__}.{names[0]}", f"is declared at {declared.where}"),
        Candidate(
            "assign it on every path through `__init__`, if only to None, or drop the field."
        ),
    )


def _bare_function(evidence: Evidence, site: Site) -> Finding | None:
    function = equinox.bare_function_in_sequence(evidence)
    if function is None:
        return None
    name = name_of(function) or "function"
    return _broken(
        "`Sequential` calls each of its layers with `key=`, which a plain function does not take.",
        Culprit(name, "is one of its layers"),
        Candidate("wrap the function.", f"{ref('equinox.nn.Lambda')}({name})"),
    )


def _made_in_loop(evidence: Evidence, site: Site) -> Finding | None:
    body = site.argument(0) if haiku.makes_parameters_in_loop(evidence) else None
    if body is None or site.called is None:
        return None
    return _broken(
        f"`{site.called.brief}` needs the same parameters in every round, and its body makes a new "
        "module each time that it runs.",
        Culprit(body.brief, "makes a module"),
        Candidate("make the module once, before the loop, and only call it in the body."),
    )
