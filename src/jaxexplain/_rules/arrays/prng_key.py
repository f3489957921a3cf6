"""Something that is not one PRNG key is used as one, or a key is used as something else."""

from __future__ import annotations

import jax

from jaxexplain._diagnosis import Culprit
from jaxexplain._edits.candidate import Candidate
from jaxexplain._edits.names import ref
from jaxexplain._edits.operations import item, replace, wrap
from jaxexplain._evidence.calls import Call
from jaxexplain._evidence.evidence import Evidence
from jaxexplain._evidence.values import Value
from jaxexplain._guard import UNKNOWN
from jaxexplain._jax.array_checks import refused_key, refused_seed
from jaxexplain._jax.array_messages import DTYPE, TYPED_KEY
from jaxexplain._libraries import randomness
from jaxexplain._libraries.layers import MODULES
from jaxexplain._origins.disputes import Claim
from jaxexplain._origins.sides import KIND
from jaxexplain._rules.arrays._key_mistakes import account, key_batch_shape
from jaxexplain._rules.arrays._operands import misfit, operands_of, title_of
from jaxexplain._rules.conversion import advice, code_of, rewritten
from jaxexplain._rules.finding import Blame, Finding, Proof, rule
from jaxexplain._source import forms
from jaxexplain._values.arrays import array_type, is_array
from jaxexplain._values.kinds import describe
from jaxexplain._values.objects import is_instance_of
from jaxexplain._values.trees import Place


@rule("prng-key", is_symptom=True, check="that no two draws get the same key")
def prng_key(evidence: Evidence) -> Finding | None:
    call = evidence.call
    if call is None or not evidence.below:
        return None
    checks = (_not_given, _not_a_key, _bad_seed, _key_for_rngs, _key_as_number)
    return next(filter(None, (check(evidence, call) for check in checks)), None)


def _wrong(
    need: str, value: Value, what: str, fixes: list[Candidate], proof: Proof = Proof.ROOT
) -> Finding:
    message = f"{need}, but `{value.path}` is {what}."
    return Finding(message, [Blame(value, about=KIND)], fixes, value.nearest[0], proof=proof)


def _not_a_key(evidence: Evidence, call: Call) -> Finding | None:
    value = refused_key(evidence.below)
    value = randomness.refused_by_library(evidence) if value is UNKNOWN else value
    if value is UNKNOWN or key_batch_shape(value) == ():
        return None
    named = [a for a in call.arguments if randomness.is_key_name(a.name)]
    same = [a for a in call.arguments if a.value is value]
    given = next(iter([a for a in named if a in same] or named or same), Value("the key", value))
    if value is None and given in named and _is_left_out(given, call):
        return Finding(
            f"{title_of(call)} draws random numbers here, and is given no key.",
            [Culprit(given.name, "is None, as this call does not give it")],
            [Candidate(f"pass a key as `{given.name}=`, or turn off what is random in this call.")],
            proof=Proof.ROOT,
            is_symptom=False,
        )
    key = Value(given.name, value, given.site)
    streams = value.items() if type(value) is dict else ()  # Flax's
    bad = (Place(one, Place(value), name) for name, one in streams if key_batch_shape(one) != ())
    key = next(map(key.part, bad), key)
    return _wrong(f"{title_of(call)} needs one PRNG key", key, *account(evidence, key))


def _is_left_out(argument: Value, call: Call) -> bool:
    form = call.site.form if call.site else None
    if argument.site or not isinstance(form, forms.Call):
        return False
    is_spread = None in form.keywords or any(each.is_a(forms.Starred) for each in form.args)
    return not is_spread and argument.name not in form.keywords


def _not_given(evidence: Evidence, call: Call) -> Finding | None:
    missing = randomness.missing_key(evidence)
    if missing is None:
        return None
    entries = (c for c in evidence.calls if missing.entry and c.name.startswith(missing.entry))
    entry, here = next(entries, call), call.site
    name = entry.site.called.brief if entry.site and entry.site.called else entry.name
    drawn = f", and `{here.brief}` ({here.where}) draws" if here and entry is not call else ""
    called = here.called if here and entry is call and not missing.entry else None
    is_layer = called is not None and is_instance_of(called.value, *MODULES)
    layer = [Claim(Value(name, called.value, called), KIND)] if called and is_layer else []
    return Finding(
        f"{missing.needed_by} needs a PRNG key, and was given none.",
        [Culprit(name, f"is called without {missing.lack}{drawn}")],
        [Candidate(missing.advice, missing.code)],
        entry.site,
        proof=Proof.ROOT,
        also_disputed=layer,
    )


def _bad_seed(evidence: Evidence, call: Call) -> Finding | None:
    value, vmap = refused_seed(evidence.below), ref("jax.vmap")
    if value is UNKNOWN or not isinstance(evidence.error, TypeError):
        return None
    site = call.arguments[0].site if call.arguments and call.package == "jax" else None
    seed, called = Value("the seed", value, site), site and call.site and call.site.called
    what, fix = describe(value), Candidate("pass an integer. JAX has no default seed.")
    if key_batch_shape(value) == ():
        edits = [replace(called.parent, item(site))] if site and called else []
        what, fix = "already a key", Candidate("use it as it is.", edits=edits)
    elif seed.type and seed.type.shape:
        what, edits = f"an array of shape {seed.type.shape}", [wrap(called, vmap)] if called else []
        check = "that what gets the result can take a batch of keys"
        fix = Candidate(f"for one key per seed, use `{vmap}`.", edits=edits, check=check)
    elif seed.type:
        check = "that different seeds stay different: any fraction is cut off"
        what, fix = ("not an integer", rewritten([seed], "convert it.", "int({})", check=check))
        fix = advice(fix) if is_array(value) else fix
    proof = Proof.ROOT if seed.type or value is None else Proof.PRESENT
    return _wrong(f"{title_of(call)} makes a key from one integer seed", seed, what, [fix], proof)


def _key_for_rngs(evidence: Evidence, call: Call) -> Finding | None:
    site = call.site and call.site.argument(None, "rngs")
    rngs = Value("rngs", randomness.asked_for_stream(evidence), site)
    if rngs.type is None:
        return None
    code = f"rngs = {ref('flax.nnx.Rngs')}({code_of(rngs)})"
    fix = Candidate("wrap it once, and give that one `Rngs` to all the layers.", code)
    return _wrong(
        "NNX layers draw their keys from an `nnx.Rngs`", rngs, describe(rngs.value), [fix]
    )


def _key_as_number(evidence: Evidence, call: Call) -> Finding | None:
    is_reuse = evidence.error_is("jax.errors.KeyReuseError")
    operands = operands_of(call) if is_reuse or TYPED_KEY.search(evidence.message) else []
    key = next((one for one in operands if one.type.has(jax.dtypes.prng_key)), None)
    if key is None or call.traces:
        return None
    name, fold_in = code_of(key), ref("jax.random.fold_in")
    if is_reuse:
        code = f"key, subkey = {ref('jax.random.split')}({name})"
        message = f"`{key.path}` has been used before, and would give the same numbers again."
        return misfit(message, [key], Candidate("split off a new key for each use.", code))
    undo, bits = ref("jax.random.wrap_key_data"), f"{ref('jax.random.key_data')}({name})"
    fixes = [
        Candidate(f"to save or inspect it, take its bits. `{undo}` undoes that.", bits),
        Candidate("if it is one leaf of a tree, keep it out of the tree's arithmetic."),
    ]
    match call.site and call.site.form:
        case forms.Binary(left, "+", right):
            other = right if key.site == left else left
            summary, step = "to derive another key, fold the number in.", array_type(other.value)
            code = f"{fold_in}({name}, {other.code})"
            fixes.insert(0, Candidate(summary, code))
            if step and not step.shape and step.has(jax.numpy.integer):
                fixes = [Candidate(summary, code, [replace(left.parent, code)])]
    opaque = "which is opaque: it has no arithmetic and no NumPy form."
    proof = Proof.ROOT if DTYPE.search(evidence.message) else Proof.PRESENT
    return misfit(f"`{key.path}` is a typed PRNG key, {opaque}", [key], *fixes, proof=proof)
