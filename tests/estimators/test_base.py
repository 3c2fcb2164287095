"""What every estimator does with ordinary input, and with bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from drnlib import Cart, Ripper, RuleNetworkClassifier, Theory, datasets

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X = datasets.truth_table("abcdef")
y = X.a & ~X.b


@pytest.fixture(params=[RuleNetworkClassifier, Ripper, Cart])
def learner(request):
    return request.param(random_state=0)


@parametrize_with_checks([RuleNetworkClassifier(), Ripper(), Cart()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_printed_theory_predicts_as_the_estimator_does(learner, mixed_table):
    train, test = mixed_table(150, 0), mixed_table(300, 1, ("red", "unseen"))
    labels = np.where((train.age < 40) ^ (train.colour == "red"), "young's", "other")
    predicted = learner.fit(train, labels).predict(test)
    assert set(predicted) == set(labels)
    assert list(Theory.parse(str(learner.theory_)).predict(test)) == list(predicted)
    assert list(pickle.loads(pickle.dumps(learner)).predict(test)) == list(predicted)
    assert clone(learner).fit(train, labels).theory_ == learner.theory_


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        (y, "b"),
        (y.astype("boolean"), "b"),
        (y.astype(object), "b"),
        (y.astype("Int64"), "i"),
        (y.astype("uint8"), "u"),
        (y * 2.0 - 1, "f"),
        (y.astype(str).astype("category"), "O"),
        (y.astype(str).astype("string[pyarrow]"), "O"),
        (["best" if label else "majority" for label in y], "O"),
    ],
)
def test_labels_come_back_as_they_went_in(learner, labels, kind):
    predicted = learner.fit(X, labels).predict(X)
    assert predicted.tolist() == list(labels)
    assert predicted.dtype.kind == kind


def test_columns_are_picked_by_name(learner):
    learner.fit(X, y)
    assert list(learner.feature_names_in_) == list("abcdef")
    shuffled = X[list("fedcba")].assign(extra="ignored")
    assert list(learner.predict(shuffled)) == list(y)
    assert list(learner.predict(X.to_dict("list"))) == list(y)
    with pytest.raises(ValueError, match="lacks the column.*'f'"):
        learner.predict(X.drop(columns="f"))


def test_columns_without_names_are_taken_in_order(learner):
    learner.fit(X, y)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        assert list(learner.predict(X.to_numpy())) == list(y)
    learner.fit(X.set_axis(range(6, 0, -1), axis=1), y)
    assert not hasattr(learner, "feature_names_in_")
    assert list(learner.predict(X.to_numpy())) == list(y)
    assert list(learner.theory_.predict(X.to_numpy())) == list(y)
    with pytest.warns(UserWarning, match="fitted without feature names"):
        assert list(learner.predict(X)) == list(y)


def test_a_list_of_rows_keeps_its_numbers_beside_text(learner):
    rows = [[age, colour] for age in range(20, 30) for colour in "rgb" * 3]
    learner.fit(rows, [age >= 25 for age, _ in rows])
    body = [item for rule in learner.theory_.rules for item in rule.body]
    tests = {item.operator for item in body if getattr(item, "column", "") == "x0"}
    assert tests in ({"<="}, {">"}, {"<=", ">"})


@pytest.mark.parametrize(
    ("table", "labels", "message"),
    [
        (X[:0], y[:0], "0 sample"),
        (X[[]], y, "0 feature"),
        (X.a, y, "2-dimensional"),
        (X, y[:5], "64 rows and y has 5"),
        (X, None, "requires y"),
        (X, y | True, "only one class, True"),
        (X, y.astype(float).mask(X.index == 3), "1 of the labels are missing"),
        (X, [None, *["a", "b", "c"] * 21], "1 of the labels are missing"),
        (X, [np.nan, *["a", "b", "c"] * 21], "1 of the labels are missing"),
        (X, [1, "a"] * 32, r"astype\(str\)"),
        (X, pd.cut(X.index, 2), r"astype\(str\)"),
        (X, np.linspace(0, 1, 64), "continuous"),
        (X, X, "1d array"),
        (X[["a", "a", "b"]], y, "several columns named 'a'"),
        (np.ones((64, 2)), y, "nothing to learn from"),
    ],
)
def test_bad_data_gets_a_clear_error(learner, table, labels, message):
    learner.fit(X, y)
    with pytest.raises(ValueError, match=message):
        learner.fit(table, labels)
    with pytest.raises(NotFittedError):
        learner.predict(X)


@pytest.mark.parametrize("random_state", [-1, 2**32, 0.5, "0"])
def test_a_bad_random_state_is_named(learner, random_state):
    with pytest.raises(ValueError, match="random_state"):
        learner.set_params(random_state=random_state).fit(X, y)


def test_pipelines_and_grid_search(learner):
    name = type(learner).__name__.lower()
    search = GridSearchCV(
        make_pipeline(StandardScaler(), learner),
        {f"{name}__random_state": [0, 1]},
        cv=2,
    )
    with config_context(transform_output="pandas"):
        assert (
            search.fit(X[list("cdefab")], X.e & X.f).score(X[list("cdefab")], X.e & X.f)
            == 1
        )
