"""The teacher against scikit-learn's kernel ridge, and when it is asked."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge

from drnlib import DeepRuleClassifier, datasets
from drnlib.estimators.ablation import Without
from drnlib.experiments.section6 import added_evidence
from drnlib.search import teacher
from drnlib.search.selection import Task


@settings(max_examples=10)
@given(seed=st.integers(0, 1000))
def test_scores_are_those_of_fitting_again_without_each_row(seed):
    rng = np.random.default_rng(seed)
    B, y = rng.random((20, 7)) < 0.5, np.arange(20) % 3
    weights = rng.choice([0.25, 1, 2], 20)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(teacher, "RIDGES", [0.5])
        ours = teacher.Teacher(Task(B, y, weights, [1, 4, 2], [[0, 1, 2]]))
    points, target = ours.place(B), np.eye(3)[y] - ours.prior

    def predict(seen):
        peer = KernelRidge(alpha=0.5, kernel="rbf", gamma=1)
        peer.fit(points[seen], target[seen], weights[seen])
        return ours.prior + peer.predict(points)

    assert ours.scores(B) == pytest.approx(predict(slice(None)), abs=1e-6)
    for i in range(20):
        assert ours.left_out[i] == pytest.approx(predict(np.arange(20) != i)[i])


def with_and_without(X, y, **options):
    ours = DeepRuleClassifier(effort=0.2, random_state=0, **options)
    return ours.fit(X, y), Without("teacher", 0.2, random_state=0).fit(X, y)


def test_it_helps_where_evidence_adds_up():
    scores = []
    for X, y in map(added_evidence, range(100, 105)):
        models = with_and_without(X[:200], y[:200])
        scores.append([model.score(X[200:], y[200:]) for model in models])
    taught, alone = np.mean(scores, axis=0)
    assert taught > alone + 0.01


@pytest.mark.parametrize("noise", [0, 0.1])
def test_it_leaves_a_logical_concept_alone(noise):
    X, y = datasets.load("tic-tac-toe")
    y = (y == y.iloc[0]) ^ (np.random.default_rng(0).random(len(y)) < noise)
    taught, alone = with_and_without(X, y)
    assert taught.theory_ == alone.theory_


def test_limits_hold_after_a_lesson():
    X, y = added_evidence(100)
    taught, _ = with_and_without(X, y, max_conditions=9, max_depth=2)
    assert taught.theory_.n_conditions <= 9
    assert taught.theory_.depth <= 2


def test_a_lesson_keeps_a_rare_class_that_is_weighted():
    X, _ = added_evidence(100)
    y = X.sum(axis=1) + np.random.default_rng(0).normal(0, 2, len(X)) > 4
    taught, _ = with_and_without(X, y, class_weight="balanced")
    assert taught.predict(X)[y].mean() > 0.7
