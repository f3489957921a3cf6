"""The parts of a Keras model do not fit each other, or its data."""

from __future__ import annotations

from collections.abc import Iterator

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import replace
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.trail import origins_at
from jaxexplain._evidence.values import Value
from jaxexplain._libraries import keras
from jaxexplain._libraries.keras.makers import makers_of
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.following import Follower, Lead
from jaxexplain._origins.sides import KIND, NUMBER, RANK, Property, Role, Side, Step, axis
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._rules.libraries._keras_state import state_out_of_order
from jaxexplain._source import forms
from jaxexplain._source.operands import arguments_of
from jaxexplain._source.program import modules_mentioning
from jaxexplain._source.site import Site
from jaxexplain._values.objects import attribute, is_instance_of, loaded, package_of
from jaxexplain._values.ownership import is_keras_on_jax

DENSE, SPARSE = "categorical_crossentropy", "sparse_categorical_crossentropy"


@rule("keras-model")
def keras_model(evidence: Evidence) -> Finding | None:
    site = evidence.site
    if site is None or not is_keras_on_jax():
        return None
    found = state_out_of_order(evidence)
    if found or not isinstance(evidence.error, ValueError | TypeError) or evidence.suspects:
        return found
    return _labels(evidence, site) or _input_of_layer(evidence, site)


def _labels(evidence: Evidence, site: Site) -> Finding | None:
    losses = keras.running(evidence, "keras.losses.Loss", "__call__")
    models = keras.running(evidence, "keras.Model", "compute_loss")
    if not (losses and models):
        return None
    labels, predictions = (keras.shape_of(losses[0].locals.get(n)) for n in ("y_true", "y_pred"))
    if labels is None or predictions is None:
        return None
    function = attribute(losses[0].locals["self"], "fn")
    name = next((n for n in (DENSE, SPARSE) if function is loaded(f"keras.losses.{n}")), None)
    per_example = predictions[:-1], (*predictions[:-1], 1)
    if labels in per_example if name == SPARSE else labels == predictions:
        return None
    fixes, about = [], _disputed(labels, predictions)
    if name == DENSE and labels in per_example:
        one_hot = f"{ref('keras.utils.to_categorical')}(labels, {predictions[-1]})"
        fixes = [_other_loss(name, SPARSE, site), Candidate("one-hot the labels.", one_hot)]
    elif name == SPARSE and labels == predictions:
        fixes, about = [_other_loss(name, DENSE, site)], RANK
    outputs = keras.ends_of(models[0].locals["self"], "outputs")
    given = _data(evidence, "y", labels)
    return Finding(
        f"The loss{f' `{name}`' if name else ''} gets labels of shape {labels}, and the model "
        f"gives {predictions}.",
        [Blame(given)] if given else [],
        fixes,
        proof=Proof.ROOT,
        sides=[*_side(outputs[0], site, last=1, about=about)] if len(outputs) == 1 else [],
        also_disputed=[Claim(given, about)] if given else [],
    )


def _other_loss(name: str, other: str, near: Site) -> Candidate:
    modules = modules_mentioning(name, near)
    written = [each for m in modules for each in m.walk(forms.Literal) if each.literal == name]
    edits = [replace(each, each.text.replace(name, other)) for each in written]
    what = "numbers of classes" if other == SPARSE else "one-hot"
    return Candidate(
        f"if the labels are {what}, use `{other}`.",
        edits=edits if len(edits) == 1 else [],
        check=f"that the labels are {what}",
    )


def _input_of_layer(evidence: Evidence, site: Site) -> Finding | None:
    frame = next(iter(keras.running(evidence, "keras.layers.Layer", "__call__")), None)
    arguments = frame.locals.get("args") if frame else None
    given = arguments[0] if isinstance(arguments, tuple | list) and arguments else None
    check = evidence.inside("keras", "assert_input_compatibility")
    shape = keras.shape_of(given)
    if frame is None or shape is None:
        return None
    layer = frame.locals["self"]
    is_model = is_instance_of(layer, "keras.Model")
    is_symbolic = is_instance_of(given, "keras.KerasTensor")
    if package_of(type(layer)) != "keras" or not (check or is_symbolic or is_model):
        return None
    inputs = keras.ends_of(layer, "inputs")
    expected = keras.shape_of(inputs[0]) if len(inputs) == 1 else None
    if is_model and not (expected and _is_unlike(shape, expected)):
        return None
    maker = None if is_model else _makers(given, site, layer)[0]
    name = "The model" if is_model else f"`{maker.brief}`" if maker else f"A {type(layer).__name__}"
    takes, about = _what_it_takes(attribute(layer, "_input_spec"), shape) if check else ("", None)
    if expected:
        takes, about = f"takes shape {expected}", _disputed(shape, expected)
    data = None if is_symbolic else _data(evidence, "x", shape) or _argument(evidence, shape)
    sides = [*_side(given, site, then=layer)]
    built_on = inputs if expected else keras.given_to(layer, 0) if takes else []
    if len(built_on) == 1:
        sides += _side(built_on[0], site, last=1, about=about)
    elif maker and takes and maker.statement != site.statement:
        sides.append(Side(type(layer).__name__, KIND, None, None, [_made(maker, "")]))
    culprits: list[Blame | Culprit] = [Blame(data)] if data else []
    return Finding(
        f"{name} {takes}, and is given shape {shape}."
        if takes
        else f"{name} fails on an input of shape {shape}.",
        culprits,
        [],
        maker if is_symbolic else None,
        proof=Proof.ROOT if takes else Proof.PRESENT,
        sides=sides,
        also_disputed=[Claim(data, about)] if data and about else [],
    )


def _what_it_takes(spec: object, shape: keras.Shape) -> tuple[str, Property | None]:
    """The part of a layer's `InputSpec` that the shape does not meet."""
    rank, least, sizes = (attribute(spec, name) for name in ("ndim", "min_ndim", "axes"))
    if type(rank) is int and rank != len(shape):
        return f"takes {rank} {'axis' if rank == 1 else 'axes'}", RANK
    if type(least) is int and least > len(shape):
        return f"takes at least {least} axes", RANK
    for at, size in sizes.items() if type(sizes) is dict else ():
        if -len(shape) <= at < len(shape) and shape[at] not in (size, None):
            where = "the last axis" if at == -1 else f"axis {at}"
            return f"was built for {size} in {where}", axis(at % len(shape))
    return "", None


def _is_unlike(shape: keras.Shape, expected: keras.Shape) -> bool:
    pairs = zip(shape, expected, strict=False)
    return len(shape) != len(expected) or any(None not in p and p[0] != p[1] for p in pairs)


def _disputed(shape: keras.Shape, other: keras.Shape) -> Property:
    pairs = enumerate(zip(shape, other, strict=False))
    differing = (axis(at) for at, (a, b) in pairs if a != b and b is not None)
    return next(differing, RANK) if len(shape) == len(other) else RANK


def _data(evidence: Evidence, name: str, batch: keras.Shape) -> Value | None:
    """The argument of `fit` or the like that a batch was cut from."""
    call = evidence.contract or evidence.call
    given = call[name] if call else None
    return given if given and given.type and given.type.shape[1:] == batch[1:] else None


def _argument(evidence: Evidence, shape: keras.Shape) -> Value | None:
    call = evidence.contract or evidence.call
    alike = [e for e in call.arguments if e.type and e.type.shape == shape] if call else []
    return alike[0] if len(alike) == 1 else None


def _makers(tensor: object, near: Site, then: object = None) -> list[Site | None]:
    """Of the layer that a tensor is `then` given to, and of those before it."""
    return makers_of([then, *(layer for layer, *_ in keras.way_back(tensor))], near)


def _side(
    tensor: object,
    near: Site,
    then: object = None,
    last: int | None = None,
    about: Property | None = None,
) -> Iterator[Side]:
    """The layers that gave a symbolic tensor its shape, or the `last` ones of them."""
    way = zip(keras.way_back(tensor), _makers(tensor, near, then)[1:], strict=True)
    made = [(maker, shape) for (_, shape, is_new), maker in way if is_new][:last]
    steps = [_made(maker, f"gives {shape}") for maker, shape in made if maker]
    if steps and about and type(about.key) is int and about.key < len(made[0][1]):
        sized = _steps_of_size(steps[0].site, made[0][1][about.key], near)
        steps += [each for each in sized if each.site.line != steps[0].site.line]
    if steps:
        yield Side(str(keras.shape_of(tensor)), KIND, None, None, steps)


def _steps_of_size(maker: Site, size: int | None, near: Site) -> list[Step]:
    """The way back of the one variable among a layer's arguments that has this size."""
    sites = (each for argument in arguments_of(maker) for each in argument.items or [argument])
    origins = origins_at(near)
    hops = map(origins.hop_at, sites) if origins else ()
    alike = [hop for hop in hops if hop and type(hop.fact) is int and hop.fact == size]
    return Follower(origins).steps(Lead(alike[0], NUMBER)) if origins and len(alike) == 1 else []


def _made(maker: Site, label: str) -> Step:
    return Step(maker, Role.MADE, None, KIND, label=label)
