"""The deep search with one of its parts switched off, to measure what that is worth."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from drnlib.estimators.deep import DeepRuleClassifier
from drnlib.search.planning import Settings
from drnlib.search.state import Moves

PARTS: dict[str, dict[str, Any]] = {
    "annealing": {"heat": 0.001},
    "replacing": {"moves": Moves(replace=0)},
    "growing": {"moves": Moves(grow=0, split_grows=0)},
    "copying": {"moves": Moves(copy=0)},
    "splitting": {"moves": Moves(split=0)},
    "factoring": {"moves": Moves(factor=0)},
    "sharing": {"moves": Moves(share=0, copy=0)},
    "penalty": {"penalty": 0.0},
    "vote": {"vote": False},
}
# These two come into play only on some tables: small noisy ones, and hard long ones.
RARER_PARTS = {"teacher": {"teacher": False}, "ladder": {"ladder": False}}


class Without(DeepRuleClassifier):
    """`DeepRuleClassifier` without one of the `PARTS` or `RARER_PARTS`."""

    def __init__(self, part: str, effort: float = 1, random_state: Any = None) -> None:
        super().__init__(effort=effort, random_state=random_state)
        self.part = part

    def _settings(self) -> Settings:
        return replace(super()._settings(), **(PARTS | RARER_PARTS)[self.part])
