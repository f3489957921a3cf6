import pytest

pytestmark = pytest.mark.wide
START = """import os; os.environ["KERAS_BACKEND"] = "jax"
import keras, numpy as np
from keras import layers
features = 5
x = np.ones((8, 4), "float32")
"""


@pytest.mark.parametrize(
    ("program", "said"),
    [
        (
            "model = keras.Sequential([keras.Input((features,)), layers.Dense(3)])\n"
            "model.predict(x, verbose=0)",
            ["features = 5", "the 4 is the last axis of `x`"],
        ),
        (
            "model = keras.Sequential([keras.Input((4,)), layers.Dense(7)])\n"
            "model.add(layers.Dense(features))\n"
            "model.compile('sgd', 'mse')\n"
            "model.fit(x, np.ones((8, 2)), verbose=0)",
            ["labels of shape (8, 2)", "gives (None, 5)", "features = 5"],
        ),
        (
            "h = layers.LSTM(8)(keras.Input((6, 4)))\n"
            "h = layers.Dropout(0.1)(h)\n"
            "h = layers.LSTM(3)(h)",
            ["`layers.LSTM(3)` takes 3 axes", "6 | h = layers.LSTM(8)"],
        ),
        (
            "h = layers.MaxPooling1D(2)(keras.Input((3, 1)))\nh = layers.MaxPooling1D(2)(h)",
            ["7 | h = layers.MaxPooling1D(2)(h)", "gives (None, 1, 1)"],
        ),
        (
            "dense = layers.Dense(2)\ndense(np.ones((8, features)))\ndense(x)",
            ["was built for 5 in the last axis", "the 4 is the last axis of `x`"],
        ),
    ],
    ids=["data", "labels", "rank", "two alike", "built"],
)
def test_both_sides_are_shown(program, said, run, failing):
    outcome = failing(run(START + program, prelude=""))
    assert outcome.cause == "keras-model"
    assert [part for part in said if part not in " ".join(outcome.report.split())] == []


def test_no_line_is_named_for_a_layer_that_either_of_two_calls_can_have_made(run, failing):
    program = "a = layers.Dense(7)\nb = layers.Dense(7)\nlayers.LSTM(3)(a(keras.Input((4,))))"
    assert "layers.Dense(7)" not in failing(run(START + program, prelude="")).report


def test_a_misspelt_option_gets_no_report(run):
    assert run(START + "layers.Dense(3, activation='rellu')", prelude="").cause is None
