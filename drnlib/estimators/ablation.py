"""The deep search with parts switched off, to measure what they are worth."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from drnlib._common.seeds import as_seed
from drnlib.estimators.base import TheoryClassifier, class_shares
from drnlib.estimators.deep import DeepRuleClassifier
from drnlib.search import plain
from drnlib.search.selection import Settings
from drnlib.search.tuning import Moves

# The keys are the labels of the stored results.
PARTS: dict[str, dict[str, Any]] = {
    "annealing": {"heat": 0.001},
    "replacing": {"moves": Moves(replace=0)},
    "growing": {"moves": Moves(grow=0)},
    "splitting": {"moves": Moves(split=0)},
    "factoring": {"moves": Moves(factor=0)},
    "sharing": {"moves": Moves(share=0)},
    "penalty": {"penalty": 0.0},
    "vote": {"consensus": False},
}
# Continuation matters only for large theories.
OTHER_PARTS = {"ladder": {"continuation": False}}


class Without(DeepRuleClassifier):
    """`DeepRuleClassifier` without one of the `PARTS` or `OTHER_PARTS`."""

    def __init__(self, part: str, effort: float = 1, random_state: Any = None) -> None:
        super().__init__(effort=effort, random_state=random_state)
        self.part = part

    def _settings(self) -> Settings:
        return replace(super()._settings(), **(PARTS | OTHER_PARTS)[self.part])


class Plain(TheoryClassifier):
    """`drnlib.search.plain` as a classifier of two classes."""

    def __init__(self, random_state: Any = None) -> None:
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn a theory."""
        X, codes = self._training_data(X, y)
        labels, seed = np.array(self._labels)[codes], as_seed(self.random_state)
        theory = plain.learn(X, labels, seed=seed).theory
        self._keep(theory, class_shares(theory, self._labels, X, codes))
        return self
