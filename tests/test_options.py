"""An option of one name is checked, and its error worded, alike in every area."""

import numpy as np
import pytest

import cfuzzy as cf

X, R = np.arange(12.0).reshape(6, 2), np.eye(2)
LEVEL, VALVE = (cf.Variable.partition(name, (0, 1), ["low", "high"]) for name in ("level", "valve"))
SYSTEM = cf.Mamdani([LEVEL], [VALVE], "if level is low then valve is high")


@pytest.mark.parametrize(
    ("function", "arguments", "name"),
    [
        (cf.fcm, (X, 2), "accelerate"),
        (cf.fcm, (X, 2), "progress"),
        (cf.select_clusters, (X, [2]), "progress"),
        (cf.segment, (X, 2), "memberships"),
        (cf.relation_cut, (R, 0.5), "strong"),
        (cf.triangle(0, 1, 2).cut, (0.5,), "strong"),
        (cf.FuzzySet({"a": 1}).cut, (0.5,), "strong"),
        (SYSTEM.replace, (), "clip"),
    ],
)
def test_a_switch_is_true_or_false(function, arguments, name):
    function(*arguments, **{name: np.False_})
    with pytest.raises(TypeError, match=f"^{name} must be True or False, but got 'no'.$"):
        function(*arguments, **{name: "no"})


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (cf.fcm, (X, 2)),
        (cf.segment, (X, 2)),
        (cf.compose, (R, R)),
        (cf.closure_clustering, (R,)),
        (SYSTEM.evaluate, ([[0.2]],)),
    ],
)
def test_a_bad_thread_count_has_one_message(function, arguments):
    with pytest.raises(ValueError, match="^n_threads must be from 1 to 1024, .* but got 0.$"):
        function(*arguments, n_threads=0)
