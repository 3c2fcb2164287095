"""The learning curves, against the plain search called by hand."""

import numpy as np
import pytest

from drnlib import Theory, datasets, widgets
from drnlib.search import plain
from drnlib.viz.widgets import curves, tasks
from drnlib.viz.widgets.catalogue import answer

ODD = "odd :- a, not b.  odd :- b, not a."


@pytest.fixture(autouse=True)
def short_runs(monkeypatch):
    monkeypatch.setattr(curves, "N_STEPS", 20)


@pytest.fixture
def shown():
    X = datasets.truth_table("abcdefg")
    return widgets.learning_curve(X, Theory.parse(ODD), y=(X["a"] ^ X["b"]) & X["c"])


def test_a_point_is_the_mean_test_accuracy_of_its_samples(shown):
    task, scores = tasks.load(shown.settings["dataset"]), []
    for seed in range(5):
        rows = np.random.default_rng(seed).permutation(task.training)[:20]
        X = {name: cells.take(rows) for name, cells in task.X.items()}
        theory = plain.learn(X, task.y[rows], n_runs=2, n_steps=20, seed=seed).theory
        scores.append((theory.predict(task.X) == task.y)[task.test].mean())
    without, given = shown.result["curves"]
    assert [n for n, _ in without] == [20, 40, 64]
    assert without[0][1] == pytest.approx(np.mean(scores))
    assert given[0][1] > without[0][1]
    assert shown.theory.given == {"odd"}


def test_the_curves_grow_a_pair_of_fits_at_a_time_to_the_whole_result(shown):
    def after(pairs):
        return answer("learning_curve", shown.settings | {"stepwise": {"pairs": pairs}})

    assert [len(after(pairs)["curves"][1]) for pairs in range(5)] == [0, 1, 2, 3, 3]
    assert after(15)["curves"] == shown.result["curves"] != after(3)["curves"]


def test_a_fault_in_the_concepts_is_named_and_none_give_equal_curves(shown):
    shown.settings = {"knowledge": "odd :- z."}
    assert shown.result["error"]["control"] == "knowledge"
    shown.settings = {"knowledge": "odd :- a = 7."}
    assert "a = 7" in shown.result["notes"][0]
    shown.settings = {"knowledge": None}
    assert shown.result["curves"][0] == shown.result["curves"][1]


def test_a_sample_of_one_class_learns_that_class():
    X = {"a": np.arange(400) % 100 == 0, "b": np.arange(400) % 2 == 0}
    first, *_, last = widgets.learning_curve(X, y=X["a"]).result["curves"][0]
    assert first[1] < last[1] == 1
