"""An estimator and every form of its theory give the same class on every row."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from drnlib import Cart, DeepRuleClassifier, Ripper, RuleNetworkClassifier, Theory

ODD = [
    *[
        "it's",
        'say "no"',
        "a, b",
        "50%",
        "%s",
        "$x$",
        "<script>",
        "naïve",
        "x.y",
        "a\nb",
    ],
    *[
        "class",
        "not",
        "order",
        "true",
        "is missing",
        "select",
        "c1",
        "1",
        " ",
        "a :- b.",
    ],
]
LEARNERS = {
    "paper": (RuleNetworkClassifier(hidden_layer_sizes=(12, 6, 2), n_epochs=2), 2),
    "deep": (DeepRuleClassifier(effort=0.01), 4),
    "ripper": (Ripper(), 2),
    "cart": (Cart(max_depth=5), 4),
}


def table(rng, names, values, n):
    """Make a column of each kind, each with gaps but the first."""
    X = pd.DataFrame(
        {
            0: rng.random(n) < 0.5,
            1: pd.array(rng.random(n) < 0.5, dtype="boolean"),
            2: rng.choice(values, n),
            3: pd.Categorical(rng.choice(values, n), values, ordered=True),
            4: rng.choice([-np.inf, -1e-7, 0.1, 0.3, 2, 1e20], n).astype("float32"),
            5: pd.array(rng.integers(-9, 9, n), dtype="Int64"),
        }
    )
    X[[1, 2, 3, 4, 5]] = X[[1, 2, 3, 4, 5]].mask(rng.random((n, 5)) < 0.15)
    return X.set_axis(names, axis=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("learner", LEARNERS)
# A failure is not shrunk, since that would take hundreds of fits.
@settings(max_examples=settings.default.max_examples // 5, phases=[Phase.generate])
@given(odd=st.permutations(ODD), seed=st.integers(0, 2**31))
def test_same_class(tmp_path_factory, in_sqlite, learner, odd, seed):
    rng = np.random.default_rng(seed)
    model, n_classes = LEARNERS[learner]
    names, values, labels = odd[:6], odd[4:8], np.array(odd[7:11], dtype=object)
    X = table(rng, names, values[:3], 200)
    facts = [
        X[names[0]],
        X[names[1]].fillna(False),
        X[names[2]] == values[0],
        X[names[3]] > values[0],
        X[names[4]] <= 0.2,
        X[names[5]].isna(),
    ]
    score = rng.integers(1, 3, 6) @ np.array(facts, dtype=int)
    model.set_params(random_state=seed).fit(X, labels[score // 2 % n_classes])

    new = table(rng, names, values, 200)
    expected = model.predict(new).tolist()
    theory, path = model.theory_, tmp_path_factory.mktemp("saved") / "theory.json"
    theory.save(path)
    assert Theory.parse(str(theory)) == Theory.load(path) == theory == theory.simplify()
    for form in theory, theory.to_dnf():
        assert form.predict(new).tolist() == expected
        assert in_sqlite(form, new) == [expected] * 2
    assert theory.explain(new.iloc[0]).startswith(
        str(theory.rules[theory.deciding_rule(new)[0]].head)
    )
