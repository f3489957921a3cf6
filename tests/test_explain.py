import asyncio
import functools
import inspect
import json
import pickle
import traceback

import equinox as eqx
import jax
import jax.numpy as jnp
import pytest
import rich.console

import jaxexplain
from jaxexplain import diagnose, explain

BAD = {"w": 1.0, "tag": "text"}


@jax.jit
def step(state):
    return state["w"] + len(state["tag"])


def reports(error):
    return [note for note in getattr(error, "__notes__", []) if note.startswith("jaxexplain")]


def failure(action):
    with pytest.raises(Exception) as caught:
        action()
    return caught.value


def in_a_block():
    with explain():
        step(dict(BAD))


class Trainer:
    @explain
    def method(self):
        step(dict(BAD))

    @explain
    @staticmethod
    def static():
        step(dict(BAD))

    @explain
    @classmethod
    def of_class(cls):
        step(dict(BAD))


@explain
def generator():
    yield step(dict(BAD))


@explain
async def coroutine():
    await asyncio.sleep(0)
    step(dict(BAD))


@explain
async def async_generator():
    yield step(dict(BAD))


async def drain(items):
    return [item async for item in items]


WAYS = {
    "with": in_a_block,
    "decorator": explain(lambda: step(dict(BAD))),
    "called decorator": explain()(lambda: step(dict(BAD))),
    "above jit": lambda: explain(step)(dict(BAD)),
    "lower": lambda: explain(step).lower(dict(BAD)),
    "nested": explain(explain(in_a_block)),
    "method": Trainer().method,
    "staticmethod": Trainer().static,
    "classmethod": Trainer.of_class,
    "partial": lambda: explain(functools.partial(step))(dict(BAD)),
    "generator": lambda: next(generator()),
    "coroutine": lambda: asyncio.run(coroutine()),
    "async generator": lambda: asyncio.run(drain(async_generator())),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_form_gives_one_report_on_a_temporary_argument(way):
    error = failure(WAYS[way])
    assert len(reports(error)) == 1
    assert diagnose(error).culprits[0].path == "state['tag']"
    assert diagnose(error).to_dict()["location"]["file"].endswith("test_explain.py")


def test_below_jit_it_sees_errors_in_the_body():
    error = failure(lambda: jax.jit(explain(lambda x, bias=None: x + bias))(1.0))
    assert diagnose(error).cause == "none-operand"
    assert len(reports(error)) == 1


def test_the_frames_are_those_that_the_user_would_have_seen():
    def frames(function):
        error = failure(lambda: function(BAD))
        return [(f.filename, f.name) for f in traceback.extract_tb(error.__traceback__)]

    assert frames(explain(step)) == frames(step)
    assert frames(explain(functools.partial(step))) == frames(step)


def test_a_jitted_function_keeps_its_methods_and_signature():
    wrapped = explain(step)
    good = {"w": 1.0, "tag": jnp.ones(2)}
    assert wrapped(good) == 3
    assert wrapped.trace(good).jaxpr.in_avals == step.trace(good).jaxpr.in_avals
    assert wrapped.eval_shape(good).shape == ()
    assert (wrapped.__name__, inspect.signature(wrapped)) == ("step", inspect.signature(step))
    wrapped.clear_cache()


def test_a_jitted_method_still_binds():
    class Scale:
        @explain
        @functools.partial(jax.jit, static_argnums=0)
        def twice(self, x):
            return 2 * x

        @explain
        @eqx.filter_jit
        def thrice(self, x):
            return 3 * x

    assert (Scale().twice(1.0), Scale().thrice(1.0)) == (2, 3)


def test_a_callable_object_keeps_its_attributes():
    @explain
    @jax.custom_jvp
    def steep(x):
        return x

    steep.defjvp(lambda primals, tangents: (primals[0], 10 * tangents[0]))
    assert jax.grad(steep)(1.0) == 10
    assert list(inspect.signature(steep).parameters) == ["x"]


def test_generators_and_coroutines_stay_what_they_are():
    @explain
    def echo():
        received = yield 1
        return received

    running = echo()
    next(running)
    assert failure(lambda: running.send("back")).value == "back"
    assert inspect.isgeneratorfunction(echo)
    assert inspect.iscoroutinefunction(coroutine)
    assert inspect.isasyncgenfunction(async_generator)


def test_an_async_generator_gets_what_is_sent_and_thrown_and_is_closed():
    seen = []

    @explain
    async def listen():
        try:
            seen.append((yield))
            yield
        except KeyError:
            yield "caught"
        finally:
            seen.append("closed")

    async def talk():
        listener = listen()
        await listener.asend(None)
        await listener.asend("hello")
        seen.append(await listener.athrow(KeyError()))
        await listener.aclose()

    asyncio.run(talk())
    assert seen == ["hello", "caught", "closed"]


def test_a_wrapped_function_can_be_pickled():
    assert pickle.loads(pickle.dumps(explain(functools.partial(abs))))(-1) == 1


@pytest.mark.parametrize("bad", [42, None, "step", Trainer])
def test_what_is_not_a_function_gets_a_clear_error(bad):
    with pytest.raises(TypeError, match="takes a function or no argument"):
        explain(bad)


def test_diagnose_takes_only_exceptions():
    assert diagnose(ValueError("never raised")) is None
    with pytest.raises(TypeError, match="takes an exception"):
        diagnose("text")


def test_diagnose_works_on_the_frames_that_are_left_and_adds_no_note():
    error = failure(lambda: step(BAD))
    assert diagnose(error).culprits[0].path == "state['tag']"
    assert reports(error) == []


def test_a_settled_diagnosis_survives_being_raised_again():
    first = failure(in_a_block)
    found = diagnose(first)

    @explain
    def again():
        raise first

    @explain
    def reworded():
        raise RuntimeError("step failed") from first

    assert diagnose(failure(again)) is found
    outer = failure(reworded)
    assert diagnose(outer) is found
    assert "".join(traceback.format_exception(outer)).count("jaxexplain [") == 1


def test_to_dict_is_plain_json_with_the_contract_keys():
    data = diagnose(failure(in_a_block)).to_dict()
    assert json.loads(json.dumps(data)) == data
    assert {"cause", "message", "culprits", "fixes"} <= set(data)
    assert set(data["culprits"][0]) == {"path", "description"}
    assert set(data["fixes"][0]) == {"summary", "code", "diff", "safe"}


def test_rich_shows_the_note_in_colour_at_80_columns():
    error = failure(in_a_block)
    console = rich.console.Console(
        width=80, record=True, force_terminal=True, color_system="standard", no_color=False
    )
    with console.capture() as captured:
        console.print(diagnose(error))
    assert "\x1b[1;31mjaxexplain [string-leaf]" in captured.get()
    assert max(map(len, reports(error)[0].splitlines())) <= 80


def test_the_public_surface():
    assert jaxexplain.__all__ == [
        "Diagnosis",
        "DiagnosisWarning",
        "check",
        "diagnose",
        "explain",
        "find_nan",
        "install",
        "uninstall",
        "watch",
    ]


def test_a_pickled_wrapper_names_the_public_function():
    assert pickle.dumps(explain(functools.partial(abs)), 0).startswith(b"cjaxexplain\nexplain\n")
    assert pickle.loads(b"cjaxexplain._hosts.explain\nexplain\n.") is explain  # as 0.1.0 wrote it
