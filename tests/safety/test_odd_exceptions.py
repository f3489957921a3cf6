import copy
import dataclasses
import pickle

import jax
import pytest

from jaxexplain import diagnose, explain
from jaxexplain._engine import investigate


def refused():
    jax.jit(lambda how: how)("text")


def reworded_as(error):
    with pytest.raises(type(error)) as caught, explain():
        try:
            refused()
        except TypeError as problem:
            raise error from problem
    assert caught.value is error
    return error


def test_a_frozen_exception_gets_its_note():
    @dataclasses.dataclass(frozen=True)
    class Frozen(Exception):
        code: int

    assert reworded_as(Frozen(3)).__notes__[-1].startswith("jaxexplain [string-leaf]")


def test_an_exception_whose_str_raises():
    class Mute(Exception):
        def __str__(self):
            raise RuntimeError

    assert diagnose(reworded_as(Mute())).cause == "string-leaf"


def test_a_cycle_of_causes():
    first, second = ValueError(), ValueError()
    first.__cause__, second.__cause__ = second, first
    with pytest.raises(ValueError) as caught, explain():
        raise first
    assert diagnose(caught.value) is None


def test_members_of_a_group_get_their_own_notes():
    with pytest.raises(ExceptionGroup) as caught, explain():
        try:
            refused()
        except TypeError as error:
            kept = error
        raise ExceptionGroup("two", [KeyError(1), ExceptionGroup("inner", [kept])])
    assert kept.__notes__[-1].startswith("jaxexplain [string-leaf]")
    assert not hasattr(caught.value, "__notes__")
    assert diagnose(caught.value) is diagnose(kept)


@pytest.mark.parametrize("signal", [KeyboardInterrupt, SystemExit])
def test_interrupts_pass_straight_through(signal):
    def stop():
        try:
            refused()
        except TypeError as error:
            raise signal from error

    with pytest.raises(signal) as caught, explain():
        explain(stop)()
    assert not hasattr(caught.value, "__notes__")


@pytest.mark.parametrize(
    ("signal", "raised"), [(KeyboardInterrupt, TypeError), (SystemExit, SystemExit)]
)
def test_ctrl_c_in_a_diagnosis_leaves_the_original_error(signal, raised, monkeypatch):
    def interrupted(evidence):
        raise signal

    monkeypatch.setenv("JAXEXPLAIN_DEBUG", "")
    monkeypatch.setitem(investigate.RULES, "interrupted", interrupted)
    with pytest.raises(raised):
        explain(refused)()


def test_the_note_survives_pickling_and_needs_no_jaxexplain_to_load():
    with pytest.raises(TypeError) as caught, explain():
        refused()
    data = pickle.dumps(caught.value)
    assert (
        pickle.loads(data).__notes__
        == copy.deepcopy(caught.value).__notes__
        == caught.value.__notes__
    )
    assert b"jaxexplain._" not in data


def test_an_error_caught_inside_a_block_can_be_pickled():
    with explain(), pytest.raises(TypeError) as caught:
        refused()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
