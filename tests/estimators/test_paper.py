"""RuleNetworkClassifier's own parameters and attributes."""

import warnings

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from drnlib import Literals, Protocol, RuleNetwork, RuleNetworkClassifier, datasets

X, y = (part[::5] for part in datasets.artificial(24))


def fit(**options):
    return RuleNetworkClassifier(**{"random_state": 0, **options}).fit(X, y)


@pytest.mark.parametrize("first_layer", ["and", "or"])
@pytest.mark.parametrize("hidden", [(), (8,), (8, 4), (12, 6, 2)])
def test_the_theory_predicts_as_the_network_does(hidden, first_layer, mixed_table):
    train, test = mixed_table(100, 0), mixed_table(300, 1, ("red", "unseen"))
    paper = RuleNetworkClassifier(hidden, first_layer=first_layer, random_state=1)
    paper.fit(train, np.where((train.age > 40) | train.member, "yes", "no"))
    output = paper.network_.predict(paper.literals_.transform(test))
    assert paper.network_.sizes[1:] == (*hidden, 1)
    assert paper.network_.kinds[0] == first_layer
    assert list(paper.predict(test) == paper.positive_class_) == list(output)


def test_the_history_has_a_row_for_each_batch():
    paper = fit(n_epochs=2, batch_size=60, max_flips=1)
    network, B = paper.run_.initial.copy(), paper.literals_.transform(X)
    assert list(paper.history_.epoch) == [1, 1, 1, 2, 2, 2]
    for batch, row in zip(paper.run_.batches, paper.history_.itertuples(), strict=True):
        for flip in batch.flips:
            network.apply(flip)
        assert row.flips == len(batch.flips) <= 1
        assert row.training_accuracy == np.mean(network.predict(B) == y)
    assert paper.run_.final_accuracy == paper.score(X, y)
    assert fit(n_epochs=0).history_.empty


def test_the_settings_reach_the_training():
    small = {"hidden_layer_sizes": (4,), "n_epochs": 2}
    published = fit(**small, protocol="published").run_.batches
    assert published == fit(**small, protocol=Protocol(True, True, False)).run_.batches
    assert (
        published == fit(**small, protocol="published", scorer="reference").run_.batches
    )
    assert published != fit(**small).run_.batches


def test_the_seed_that_was_drawn_repeats_the_fit():
    drawn = fit(random_state=np.random.RandomState(0))
    assert fit(random_state=drawn.seed_).theory_ == drawn.theory_


@pytest.mark.parametrize(
    ("choice", "label"), [("majority", True), ("minority", False), (False, False)]
)
def test_the_output_stands_for_the_positive_class(choice, label):
    paper = fit(positive_class=choice)
    output = paper.network_.predict(paper.literals_.transform(X))
    assert paper.positive_class_ is label
    assert np.mean(output == (y == label)) > 0.85


def test_the_second_class_is_positive_on_a_tie():
    table = datasets.truth_table("abc")
    paper = RuleNetworkClassifier(random_state=0).fit(table, table.a)
    assert paper.positive_class_ is True


@pytest.mark.parametrize("flip_labels", [False, True])
def test_best_finds_the_class_that_a_small_network_can_describe(flip_labels):
    # Two rules for one class, and four for the other
    table = datasets.truth_table("abcdef")
    labels = (table.a & table.b | table.c & table.d) ^ flip_labels
    paper = RuleNetworkClassifier((2,), 4, positive_class="best", random_state=0)
    assert paper.fit(table, labels).positive_class_ is not flip_labels
    assert paper.score(table, labels) == 1


def stuck_at_first(n_times):
    """Return an init whose first networks are false whatever one flip does."""
    calls = []

    def init(X, y, rng):
        calls.append(rng.randint(2**30))
        network = RuleNetwork.random(Literals().fit(X), (10,), 4, random_state=rng)
        if len(calls) <= n_times:
            network.weights[0][:] = True
        return network

    return init, calls


def test_a_single_class_means_a_restart_and_says_so():
    init, calls = stuck_at_first(2)
    with pytest.warns(ConvergenceWarning, match="started again. Restart 2, from seed"):
        paper = fit(init=init)
    assert len(set(calls)) == 3
    assert paper.n_restarts_ == 2
    assert set(paper.predict(X)) == {False, True}


@pytest.mark.parametrize("max_restarts", [0, 2])
def test_running_out_of_restarts_says_so(max_restarts):
    init, calls = stuck_at_first(9)
    with pytest.warns(ConvergenceWarning, match="predicts a single class"):
        paper = fit(init=init, max_restarts=max_restarts)
    assert len(calls) == max_restarts + 1
    assert paper.theory_.n_conditions == 0


def test_a_good_fit_is_silent_unless_verbose(capsys):
    with warnings.catch_warnings(action="error"):
        assert fit().n_restarts_ == 0
    assert capsys.readouterr() == ("", "")
    fit(verbose=True)
    assert "accuracy=" in capsys.readouterr().err


def test_a_network_given_as_init_is_not_changed():
    start = RuleNetwork.random(Literals().fit(X), (10,), 4, random_state=0)
    before = start.copy()
    paper = fit(init=start)
    assert paper.network_.sizes == start.sizes
    assert np.array_equal(start.weights[0], before.weights[0])
    assert np.array_equal(start.weights[0], paper.run_.initial.weights[0])
    assert not np.array_equal(start.weights[0], paper.network_.weights[0])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("hidden_layer_sizes", (4, 0)),
        ("hidden_layer_sizes", "deep"),
        ("hidden_layer_sizes", None),
        ("avg_rule_length", -1),
        ("init_probability", 2),
        ("first_layer", "xor"),
        ("n_epochs", 1.5),
        ("batch_size", 0),
        ("max_flips", -1),
        ("max_restarts", -1),
        ("positive_class", "yes"),
        ("positive_class", [True]),
        ("positive_class", {}),
        ("protocol", "paper"),
        ("init", "forest"),
        ("init", None),
        ("init", lambda X, y, rng: None),
        ("init", lambda X, y: "x :- a."),
        ("init", RuleNetwork([[[1], [0]]])),
        ("scorer", "slow"),
        ("objective", "f1"),
        ("optimizer", "adam"),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        fit(**{name: value})


def test_several_classes_are_refused_with_a_cure():
    with pytest.raises(ValueError, match="3 classes.*DeepRuleClassifier"):
        RuleNetworkClassifier().fit(X, X.a * 1 + X.b)
