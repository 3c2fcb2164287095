"""The paper's Table 1, cell by cell."""

import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score

from drnlib import Cart, RuleNetworkClassifier, datasets, experiments

NETWORKS = {
    "DRNC(5)": {},
    "DRNC(3)": {"hidden_layer_sizes": (32, 8, 2), "avg_rule_length": 3},
    "RNC": {"hidden_layer_sizes": (20,), "avg_rule_length": 5},
}


@pytest.mark.parametrize("seed", datasets.ARTIFICIAL_SEEDS)
def test_the_published_protocol_gives_the_published_row(seed):
    X, y = datasets.artificial(seed)
    folds = StratifiedKFold(2, shuffle=True, random_state=0)
    learners = {
        name: RuleNetworkClassifier(
            **shape, protocol="published", max_restarts=0, random_state=seed + 1
        )
        for name, shape in NETWORKS.items()
    }
    learners["CART"] = Cart(random_state=0)
    ours = {
        name: round(cross_val_score(learner, X, y, cv=folds).mean(), 4)
        for name, learner in learners.items()
    }
    table = experiments.quoted("table1").set_index(["dataset", "learner"]).accuracy
    assert ours == {name: table[seed, name] for name in learners}
