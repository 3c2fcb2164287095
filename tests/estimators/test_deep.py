import _thread
import pickle
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.utils.estimator_checks import parametrize_with_checks

from drnlib import DeepRuleClassifier, Theory, datasets
from drnlib.estimators.ablation import PARTS, Without
from drnlib.search.tuning import LARGE
from drnlib.theory import Class


def quick(**options):
    return DeepRuleClassifier(**{"effort": 0.03, "random_state": 0, **options})


def described(theory):
    return {r.head.label for r in theory.rules if isinstance(r.head, Class) and r.body}


@parametrize_with_checks([DeepRuleClassifier(effort=0.02)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_mostly_finds_the_eight_lines_of_tic_tac_toe():
    table, n_found = datasets.load("tic-tac-toe"), 0
    for split in range(6):
        X, X_test, y, y_test = train_test_split(*table, random_state=split)
        model = quick(effort=1).fit(X, y)
        n_found += model.score(X_test, y_test) == 1 and model.theory_.n_conditions <= 24
    assert n_found >= 5  # about one search in thirty ends with a patched broad rule


def test_parity_of_eight_among_twelve_from_half_of_the_rows():
    X, y = datasets.parity(8, idle=4)
    for seed in range(5):
        X_half, _, y_half, _ = train_test_split(X, y, train_size=0.5, random_state=seed)
        model = quick(random_state=seed).fit(X_half, y_half)
        assert (model.score(X, y), model.theory_.n_conditions <= 40) == (1, True)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 6])
def test_a_small_truth_table_is_learnt_whole(n):
    X, y = datasets.parity(n)
    assert quick(effort=0.3).fit(X, y).score(X, y) == 1


def test_labels_from_a_coin_mostly_get_no_rules():
    rng = np.random.default_rng(0)
    fits = [
        quick(effort=1).fit(rng.random((300, 5)), rng.random(300) < 0.5)
        for _ in range(10)
    ]
    assert sum(fit.theory_.n_conditions == 0 for fit in fits) >= 7


def test_a_sharp_edge_inside_a_bin_is_one_condition():
    X = np.random.default_rng(0).integers(0, 90, (2000, 5))
    assert (
        str(quick(positive_class=True).fit(X, X[:, 0] >= 18).theory_.rules[0])
        == "class = true :- x0 > 17."
    )


def test_the_theory_does_not_depend_on_the_threads():
    X, y = load_wine(return_X_y=True, as_frame=True)
    assert len({str(quick(n_jobs=n).fit(X, y).theory_) for n in (None, 2, 3, -1)}) == 1


@settings(max_examples=25)
@given(
    max_depth=st.none() | st.integers(1, 5),
    max_conditions=st.none() | st.integers(0, 15),
    init=st.sampled_from([None, "tree"]),
    task=st.sampled_from(["iris", "parity", "best", "majority"]),
)
def test_limits_are_hard(max_depth, max_conditions, init, task):
    X, y = datasets.parity(4, idle=4) if task == "parity" else datasets.artificial(5)
    X, y = load_iris(return_X_y=True) if task == "iris" else (X[::3], y[::3])
    model = quick(max_depth=max_depth, max_conditions=max_conditions, init=init)
    model.set_params(positive_class="majority" if task == "majority" else "best")
    theory = model.fit(X, y).theory_
    assert max_depth is None or theory.depth <= max_depth
    assert max_conditions is None or theory.n_conditions <= max_conditions
    assert model.score(X, y) >= pd.Series(y).value_counts(normalize=True).max()


@pytest.mark.parametrize("label", [False, True])
def test_depth_two_is_a_flat_rule_set_for_the_class_asked_for(label):
    model = quick(max_depth=2, positive_class=label).fit(*datasets.artificial(5))
    assert all(isinstance(rule.head, Class) for rule in model.theory_.rules)
    assert described(model.theory_) == {label}


def test_a_higher_penalty_gives_a_shorter_theory():
    X, y = datasets.artificial(24)
    sizes = [quick(penalty=p).fit(X, y).theory_.n_conditions for p in (0, 8, 1e4)]
    assert sizes[0] > sizes[1] > sizes[2] == 0


def test_a_rare_class_gets_a_short_theory_when_balanced_and_else_a_warning():
    rng = np.random.default_rng(1)
    X = rng.random((25_000, 5))
    y = rng.random(len(X)) < np.where((X[:, :2] > 0.8).all(axis=1), 0.2, 0.002)
    model = quick(effort=1, class_weight="balanced").fit(X[:5000], y[:5000])
    assert model.theory_.n_conditions <= 8
    assert roc_auc_score(y[5000:], model.predict_proba(X[5000:])[:, 1]) > 0.85
    with pytest.warns(UserWarning, match="No rule beats.*class_weight='balanced'"):
        quick().fit(X[:5000], y[:5000])


def test_balancing_loses_nothing_of_a_clean_concept():
    X = datasets.truth_table("abcdefghij")
    y = np.select([X.a & X.b & X.c & X.d & X.e, X.f & (X.g ^ X.h)], [2, 1], 0)
    assert quick(effort=0.5, class_weight="balanced").fit(X, y).score(X, y) > 0.99


def test_weights_decide_between_rows_that_disagree():
    X = pd.DataFrame({"a": [False, True] * 100})
    y = np.concatenate([X.a[:100], ~X.a[100:]])
    for heavy in (0, 1):
        weight = np.where(np.arange(200) // 100 == heavy, 5, 1)
        assert (quick().fit(X, y, weight).predict(X) == (X.a ^ bool(heavy))).all()


def test_rows_of_weight_zero_are_left_out():
    X, y = load_wine(return_X_y=True, as_frame=True)
    kept = np.arange(len(y)) % 3 > 0
    assert quick().fit(X, y, kept).theory_ == quick().fit(X[kept], y[kept]).theory_


def test_probabilities_are_smoothed_shares_at_each_rule():
    X = pd.DataFrame({"a": [True] * 100 + [False] * 100})
    y = ["yes"] * 91 + ["no"] * 89 + ["yes"] * 20
    shares = quick().fit(X, y).predict_proba(X.iloc[[0, -1]])
    assert shares == pytest.approx(np.array([[10, 92], [81, 21]]) / 102)


@settings(max_examples=15)
@given(seed=st.integers(0, 1000))
def test_estimator_text_and_probabilities_agree_on_messy_tables(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "a, b": rng.choice([1.5, 2, np.inf, np.nan], 120),
            "c1": rng.choice(np.array(["x", "not", None]), 120),
            "class": rng.choice(["u", "v"], 120),
            "size": pd.Categorical(rng.choice([*"SML"], 120), [*"SML"], ordered=True),
        }
    )
    y = rng.choice(["p", "q", "r"], 120)
    model = quick(penalty=0.2).fit(X[:80], y[:80], rng.random(80))
    predicted = pickle.loads(pickle.dumps(model)).predict(X)
    assert (Theory.parse(str(model.theory_)).predict(X) == predicted).all()
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == predicted).all()


def test_negations_are_put_plainly_where_training_had_no_gap():
    X = pd.DataFrame({"age": np.arange(200) // 2 % 10, "sex": ["f", "m"] * 100})
    theory = quick(positive_class=True).fit(X, (X.age > 6) & (X.sex == "m")).theory_
    assert set(map(str, theory.rules[0].body)) == {"age > 6", "sex = m"}


def test_a_warm_start_by_hand_brings_its_own_thresholds():
    X = pd.DataFrame(np.random.default_rng(0).random((500, 2)), columns=["u", "v"])
    start = Theory.parse("class = true :- u <= 0.4321, v > 0.1234.  class = false.")
    assert quick(init=start, effort=0).fit(X, start.predict(X)).theory_ == start
    assert quick(init=start).fit(X, start.predict(X)).score(X, start.predict(X)) == 1


@pytest.mark.parametrize("init", ["ripper", "tree"])
def test_a_learnt_warm_start_is_a_good_start(init):
    X, y = load_iris(return_X_y=True)
    assert quick(init=init, effort=0).fit(X, y).score(X, y) > 0.9


def test_a_warm_start_too_large_for_the_search_is_cut():
    X, y = datasets.parity(9)
    flat = quick().fit(X, y).theory_.to_dnf()
    assert len(flat.rules) == 257
    with pytest.warns(UserWarning, match="136 rules for one head.*without its last"):
        assert quick(init=flat).fit(X, y).score(X, y) == 1
    with pytest.raises(ValueError, match="136 rules for one head"):
        quick(init=flat, effort=0).fit(X, y)


def test_a_warm_start_may_be_nested_deeper_than_python_recurses():
    X = pd.DataFrame(np.random.default_rng(0).random((50, 3)) < 0.5).add_prefix("x")
    chain = [f"c{i + 1} :- not c{i}, x{i % 3}." for i in range(450)]
    text = " ".join(["c0 :- x1.", *chain, "class = true :- c450.  class = false."])
    y = Theory.parse(text).predict(X)
    assert quick(init=text, penalty=0, effort=0).fit(X, y).score(X, y) == 1


def test_a_large_theory_is_learnt_alike_on_any_threads(capsys):
    X = datasets.truth_table([f"x{i}" for i in range(13)])
    y = X.sum(axis=1).isin([3, 6, 7, 9])
    X, X_test, y, y_test = train_test_split(X, y, train_size=0.4, random_state=0)
    one, two = (quick(effort=0.2, n_jobs=n, verbose=True).fit(X, y) for n in (1, 2))
    assert one.theory_ == two.theory_
    assert one.theory_.n_conditions > LARGE
    assert one.score(X_test, y_test) > 0.95
    assert "100%" in capsys.readouterr().err


def test_runs_that_were_too_short_do_not_end_the_search():
    """They agree on some 25 conditions, which are right on under 60% of the rows."""
    X = datasets.truth_table([f"x{i}" for i in range(13)])
    y = X.sum(axis=1).isin([3, 6, 7, 9])
    X, _, y, _ = train_test_split(X, y, train_size=0.4, random_state=0)
    fits = (quick(effort=0.1, random_state=seed).fit(X, y) for seed in range(3))
    assert all(model.score(X, y) > 0.9 for model in fits)


def test_max_time_ends_work_that_would_take_days():
    X, y = datasets.artificial(24)
    assert quick(effort=1e6, max_time=0.3).fit(X, y).score(X, y) > y.mean()


def test_ctrl_c_ends_it_and_its_threads():
    X, y = datasets.artificial(24)
    quick().fit(X, y)
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        quick(effort=1e6, n_jobs=2).fit(X, y)
    assert not [t for t in threading.enumerate() if t.name.startswith("drnlib")]


def test_verbose_shows_a_bar(capsys):
    quick(verbose=True).fit(*datasets.parity(3))
    assert "100%" in capsys.readouterr().err


def test_each_part_that_is_switched_off_changes_the_search():
    X, y = datasets.artificial(107)
    tables = [(X[k::5], y[k::5]) for k in range(3)]
    whole = [quick().fit(*table).theory_ for table in tables]
    for part in PARTS:
        without = Without(part, effort=0.03, random_state=0)
        assert [without.fit(*table).theory_ for table in tables] != whole, part


@pytest.mark.parametrize(
    "option",
    [
        {"max_depth": 0},
        {"max_conditions": -1},
        {"penalty": "high"},
        {"effort": -1},
        {"max_time": "1s"},
        {"n_jobs": 0},
        {"class_weight": "even"},
        {"class_weight": {"yes": 2}},
        {"positive_class": "nobody"},
    ],
)
def test_a_bad_parameter_is_named(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        quick(**option).fit(*datasets.parity(3))


def test_a_theory_that_reaches_a_limit_says_so():
    X = pd.DataFrame({"code": pd.Categorical(np.arange(900) % 300)})
    text = " ".join(f"class = true :- code = {i}." for i in range(136))
    model = quick(init=f"{text} class = false.", effort=0, penalty=0)
    with pytest.warns(UserWarning, match="reached a limit"):
        model.fit(X, X.code.astype(int) < 140)


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="limit is 200"):
        quick().fit(np.arange(1000)[:, None] / 7, np.arange(1000) % 250)


@pytest.mark.parametrize("label", ["best", True, False])
@pytest.mark.parametrize(
    "body",
    ["not a <= 5, a <= 10", "not a > 10, a > 5", "not a <= 5, not a > 5", "not c1, b"],
)
def test_a_draft_keeps_its_meaning_where_simplifying_makes_new_conditions(body, label):
    a = np.where(np.arange(200) % 11, np.arange(200) % 20, np.nan)
    X = pd.DataFrame({"a": a, "b": np.arange(200) % 7 < 4})
    text = f"c1 :- a <= 3.5. c1 :- not a <= 8.5. class = true :- {body}. class = false."
    y = Theory.parse(text).predict(X)
    for depth in None, 2:
        model = quick(init=text, effort=0, positive_class=label, max_depth=depth)
        assert model.fit(X, y).score(X, y) == 1
