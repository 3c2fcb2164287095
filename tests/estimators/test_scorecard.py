"""The learner of rules with points, on tables whose truth is known."""

import _thread
import pickle
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from drnlib import DeepRuleClassifier, ScorecardClassifier, Theory, datasets
from drnlib.theory import Points


def quick(**options):
    return ScorecardClassifier(**{"effort": 0.25, "random_state": 0, **options})


def uniform(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.random((n_rows, 5))).add_prefix("x"), rng.random(n_rows)


def additive(n_rows, seed):
    """Return a table, labels, and the true chances that drew them."""
    X, lots = uniform(n_rows, seed)
    logits = 2.0 * (X.x0 > 0.5) + 1.0 * (X.x1 > 0.3) - 2.0 * (X.x2 > 0.7) - 1.5
    chances = 1 / (1 + np.exp(-logits))
    return X, lots < chances, chances


def points_of(theory):
    lines = (rule for rule in theory.rules if isinstance(rule.head, Points))
    return [rule.head.points for rule in lines if rule.body]


@parametrize_with_checks([ScorecardClassifier(effort=0.05)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_finds_the_card_that_drew_the_labels_and_its_chances():
    model = quick(effort=1).fit(*additive(3000, seed=0)[:2])
    X, y, chances = additive(20_000, seed=1)
    assert model.theory_.n_conditions <= 7
    assert log_loss(y, model.predict_proba(X)) < log_loss(y, chances) + 0.01
    assert model.feature_importances_[:3].sum() > 0.95


def test_where_logic_is_best_it_returns_logic():
    X = datasets.truth_table("abcdefgh")
    y = (X.a ^ X.b) & (X.c | X.d) | X.e & X.f & X.g
    model = quick().fit(X, y)
    assert model.theory_.n_conditions <= 12 and not points_of(model.theory_)
    assert model.theory_.predict_proba(X)[np.arange(len(y)), y.astype(int)].min() > 0.9


def test_a_line_may_use_a_concept():
    def table(seed):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.random((3000, 8)) < 0.5).add_prefix("x")
        logits = 5.0 * (X.x0 ^ X.x1 ^ X.x2 ^ X.x3) + 2.0 * X.x4 + 2.0 * X.x5 - 4.5
        return X, rng.logistic(size=3000) < logits, logits

    X, y, logits = table(1)
    model = quick().fit(*table(0)[:2])
    assert len(points_of(model.theory_)) >= 3
    reached = roc_auc_score(y, model.predict_proba(X)[:, 1])
    assert reached > roc_auc_score(y, logits) - 0.01


@settings(max_examples=25)
@given(
    seed=st.integers(0, 1000),
    n_classes=st.integers(2, 4),
    max_conditions=st.sampled_from([None, 0, 1, 2, 5]),
    max_points=st.sampled_from([1, 3, 9]),
    class_weight=st.sampled_from([None, "balanced"]),
)
def test_the_printed_card_is_the_model_and_keeps_the_limits(
    mixed_table, seed, n_classes, max_conditions, max_points, class_weight
):
    X, fresh = mixed_table(200, seed), mixed_table(200, seed + 1, ("red", "new"))
    score = X.age.fillna(40) / 20 + X.member + (X.colour == "red") + X.dose * 500
    y = pd.qcut(score, n_classes, labels=[*"dcba"][:n_classes]).astype(str)
    limits = {"max_conditions": max_conditions, "max_points": max_points}
    model = quick(effort=0.08, class_weight=class_weight, **limits).fit(X, y)
    assert max_conditions is None or model.theory_.n_conditions <= max_conditions
    assert model.path_.conditions[0] == 0
    for size in model.path_.conditions[::-2]:
        shorter = model.at_most(size)
        theory, chances = (
            Theory.parse(str(shorter.theory_)),
            shorter.predict_proba(fresh),
        )
        assert max(map(abs, points_of(theory)), default=0) <= max_points
        np.testing.assert_allclose(theory.predict_proba(fresh), chances)
        assert (model.classes_[chances.argmax(axis=1)] == theory.predict(fresh)).all()


def test_many_classes_each_get_a_score():
    def table(seed):
        X, _ = uniform(1500, seed)
        logits = 4 * np.array([X.x0 + X.x1, X.x2 + X.x3, 2 * X.x4])
        luck = np.random.default_rng(seed + 9).gumbel(size=logits.shape)
        return X, (logits + luck).argmax(axis=0), logits.argmax(axis=0)

    model, (X, y, likeliest) = quick().fit(*table(0)[:2]), table(1)
    assert len(model.theory_.odds) == 3
    assert model.score(X, y) > np.mean(likeliest == y) - 0.06


def test_without_rules_the_chances_are_the_shares_of_the_classes():
    X, _ = uniform(100)
    model = quick(max_conditions=0).fit(X, np.repeat([*"abc"], [30, 38, 32]))
    np.testing.assert_allclose(model.predict_proba(X)[0], [0.3, 0.38, 0.32], atol=0.01)


@pytest.mark.parametrize("label", [False, True])
def test_points_count_towards_the_positive_class(label):
    X, y, _ = additive(1000, seed=0)
    model = quick(positive_class=label).fit(X, y)
    assert [odds.label for odds in model.theory_.odds] == [label]
    assert model.score(X, y) > 0.7


def test_a_sharp_edge_is_one_condition():
    X = 1000 * uniform(5000)[0]
    fresh = 1000 * uniform(20_000, seed=1)[0]
    assert quick().fit(X, X.x0 > 980).predict(fresh[fresh.x0 > 980]).mean() > 0.95
    X = (X[:2000] * 0.09).astype(int)
    model = quick().fit(X, X.x0 >= 18)
    assert model.theory_.n_conditions == 1 and model.score(X, X.x0 >= 18) == 1


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_rare_group_is_found(class_weight):
    X, lots = uniform(25_000)
    group = (X.x0 > 0.8) & (X.x1 > 0.8)
    y = lots < np.where(group, 0.2, 0.002)
    model = quick(effort=0.5, class_weight=class_weight).fit(X[:5000], y[:5000])
    assert model.theory_.n_conditions <= 10  # 3 to 10 by the seed
    reached = roc_auc_score(y[5000:], model.predict_proba(X[5000:])[:, 1])
    assert reached > roc_auc_score(y[5000:], group[5000:]) - 0.02
    assert (model.predict(X[group]).mean() > 0.9) == (class_weight == "balanced")


def test_labels_from_a_coin_mostly_give_no_rules():
    tables = (uniform(300, seed) for seed in range(20))
    models = [quick(effort=0.5).fit(X, lots < 0.5) for X, lots in tables]
    assert sum(model.theory_.n_conditions == 0 for model in models) >= 14


def test_counts_are_repeated_rows_in_any_order():
    X, y, _ = additive(300, seed=0)
    counts = np.random.default_rng(0).integers(5, size=300)
    rows = np.random.default_rng(1).permutation(np.repeat(range(300), counts))
    counted = quick().fit(X, y, sample_weight=counts)
    assert counted.theory_ == quick().fit(X.iloc[rows], y[rows]).theory_
    assert counted.theory_ != quick().fit(X, y).theory_


@pytest.mark.parametrize("dtype", [object, "category"])
def test_the_dtype_of_text_does_not_change_the_card(dtype):
    X, y, _ = additive(300, seed=0)
    X["x0"] = np.where(X.x0 > 0.5, "high", np.where(X.x0 > 0.1, "low", None))
    as_text, other = (quick().fit(X.astype({"x0": t}), y) for t in ("string", dtype))
    assert other.theory_ == as_text.theory_


def test_repeated_rows_do_not_turn_a_column_into_an_identifier():
    X = pd.DataFrame({"letter": [*"abcdefghijklmnopqrstuvwxyz"] * 20})
    y = X.letter.isin([*"aeiou"])
    assert quick().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("pair", [(1, "1"), ([1], [2])])
def test_rows_are_the_same_only_if_their_cells_are(pair):
    X = pd.DataFrame({"cell": pd.Series([*pair] * 50, dtype=object)})
    y, before = np.arange(100) % 2 & (np.arange(100) > 10), X.copy()
    assert quick().fit(X, y).score(X, y) == 0.95
    pd.testing.assert_frame_equal(X, before)


def test_class_weights_move_the_odds_but_add_no_rows():
    X, y, _ = additive(1000, seed=0)
    plain, weighted = (
        quick(class_weight=weights).fit(X, y).predict_proba(X)
        for weights in (None, {True: 500, False: 100})
    )
    odds = [chances[:, 1] / chances[:, 0] for chances in (plain, weighted)]
    np.testing.assert_allclose(odds[1] / odds[0], 5, rtol=0.02)


def test_threads_and_pickles_change_nothing():
    X, y, _ = additive(500, seed=0)
    model = pickle.loads(pickle.dumps(quick(n_jobs=2).fit(X, y)))
    assert list(model.path_.theory) == list(quick().fit(X, y).path_.theory)


def test_it_ranks_heart_patients_better_than_and_and_or():
    X, y = datasets.load("heart-c")
    X = X.fillna({"ca": 0, "thal": "normal"})
    card, logic = (
        roc_auc_score(y[1::2], model.fit(X[::2], y[::2]).predict_proba(X[1::2])[:, 1])
        for model in (quick(), DeepRuleClassifier(effort=0.25, random_state=0))
    )
    assert card > max(logic, 0.85)


def test_max_time_ends_a_search_without_end():
    X, y, _ = additive(500, seed=0)
    model = quick(effort=1e6, max_time=2, concepts=False).fit(X, y)
    assert model.score(X, y) > 0.7


def test_ctrl_c_ends_it():
    X, y, _ = additive(500, seed=0)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        quick(effort=1e6, concepts=False).fit(X, y)


def test_verbose_shows_a_bar(capsys):
    quick(verbose=True, concepts=False).fit(*datasets.parity(3))
    assert "points: 100%" in capsys.readouterr().err


def test_without_concepts_nothing_is_compiled():
    code = """if True:
        import sys, drnlib
        model = drnlib.ScorecardClassifier(concepts=False, effort=0.1)
        model.fit(*drnlib.datasets.parity(3)).path_
        sys.exit("numba" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "option",
    [{"max_points": 0}, {"max_points": 101}, {"max_points": 2.5}, {"concepts": "no"}],
)
def test_a_bad_parameter_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        quick(**option).fit(*datasets.parity(3))


def bits(n_rows, n_columns, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.random((n_rows, n_columns)) < 0.5).add_prefix("x")


@pytest.mark.parametrize(
    ("truth", "most"),
    [
        (lambda X, n: n >= 3, 8),
        (lambda X, n: n == 3, 9),
        (lambda X, n: X.x8 & (n == 4) | ~X.x8 & X.x9, 13),
        (lambda X, n: n % 3, 21),
    ],
    ids=["k of n", "exactly k", "inside a rule", "three classes"],
)
def test_it_finds_a_function_of_a_count(truth, most):
    X, fresh = bits(1000, 14), bits(1000, 14, seed=1)
    y, y_fresh = (truth(T, T.iloc[:, :6].sum(axis=1) + ~T.x6) for T in (X, fresh))
    model = quick().fit(X, y)
    assert model.score(fresh, y_fresh) == 1
    assert model.theory_.n_conditions <= most and points_of(model.theory_) == [1] * 7
    assert model.path_.accuracy.is_monotonic_increasing
    assert quick(max_conditions=7).fit(X, y).theory_.n_conditions <= 7


def test_a_count_keeps_a_constraint():
    X = bits(500, 8)
    y = X.iloc[:, :6].sum(axis=1) == 2
    model = quick(monotonic_cst={"x0": 1}).fit(X, y)
    low, high = (model.predict_proba(X.assign(x0=x))[:, 1] for x in (False, True))
    assert (low <= high).all()


@pytest.mark.parametrize("concepts", [False, True])
@pytest.mark.parametrize("y", [[0, 1], [*"xyz"], [0, 0, 0, 1], [0, 1, 1, 0]])
def test_a_toy_table_is_learnt(y, concepts):
    X = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1]})[: len(y)]
    assert quick(effort=1, concepts=concepts).fit(X, y).score(X, y) == 1


def test_the_path_has_plain_logic_where_a_card_is_too_long():
    X, lots = uniform(400)
    y = ((X.x0 > 0.6) & (X.x1 > 0.6) | (X.x2 > 0.8)) ^ (lots < 0.08)
    assert quick().fit(X, y).at_most(3).score(X, y) > 0.88


def test_a_card_that_never_predicts_the_rare_class_says_why():
    X, lots = uniform(3000)
    y = lots < 0.02 + 0.08 * (X.x0 > 0.5) + 0.08 * (X.x1 > 0.5)
    with pytest.warns(UserWarning, match="always predicts False.*class_weight"):
        model = quick().fit(X, y)
    row = dict.fromkeys(X, 0.9)
    assert "x0" in str(model.theory_.explain(row))


def test_an_easy_table_gets_a_short_card():
    X, y = load_iris(return_X_y=True)
    model = quick(effort=1).fit(X, y)
    assert model.theory_.n_conditions <= 8 and model.score(X, y) > 0.95


@pytest.mark.parametrize("is_in_order", [True, False])
def test_ordered_classes_share_a_score_unless_the_order_is_wrong(is_in_order):
    X, lots = uniform(1000)
    grades = pd.qcut(X.x0 + X.x1 + lots / 2, 3, labels=["low", "mid", "top"])
    if not is_in_order:
        grades = grades.cat.reorder_categories(["low", "top", "mid"])
        grades[X.x2 > 0.7] = "top"
    model = quick(concepts=False).fit(X, grades)
    assert len(model.theory_.scores(X)) == (1 if is_in_order else 3)
    assert model.score(X, grades) > 0.65


def test_a_card_of_ones_own_keeps_its_lines_and_gets_new_points():
    X, y, chances = additive(3000, seed=0)
    draft = Theory.parse("""
        risk += 1 :- x0 > 0.5.  risk += 1 :- x1 > 0.3.  risk += 1 :- x2 > 0.7.
        class = true :- risk > 1.  class = false.""")
    model = quick(init=draft, effort=0).fit(X, y)
    bodies = ([rule.body for rule in t.rules[:3]] for t in (draft, model.theory_))
    assert next(bodies) == next(bodies) and model.theory_.n_conditions == 4
    assert np.abs(model.predict_proba(X)[:, 1] - chances).max() < 0.06
    with pytest.warns(UserWarning, match="init is not kept whole"):
        shorter = quick(init=draft, effort=0, max_conditions=3).fit(X, y)
    assert shorter.theory_.n_conditions == 3


def test_a_card_that_parts_its_rows_is_not_certain_of_new_ones():
    rng = np.random.RandomState(0)
    y = rng.rand(3100) < 0.5
    X = pd.DataFrame(rng.normal(size=(3100, 4)) + 2 * y[:, None]).add_prefix("u")
    card = ScorecardClassifier(concepts=False, random_state=0).fit(X[:100], y[:100])
    chances = card.predict_proba(X[100:])[np.arange(3000), 1 * y[100:]]
    assert card.score(X[:100], y[:100]) > 0.97
    assert np.mean(chances < 0.001) < 0.001
