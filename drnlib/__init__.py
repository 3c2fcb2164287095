"""Deep rule learning: short, readable theories with concepts of their own.

Each name is imported when it is first used, so that the network, the theory and
the dataset generators also run where there is only NumPy, as in a browser.
"""

from typing import TYPE_CHECKING

from drnlib._common.lazy import lazy_names

# For editors and type checkers.
# ruff: noqa: F401
if TYPE_CHECKING:
    from drnlib import datasets, experiments, viz
    from drnlib.data.frames import read_table
    from drnlib.estimators.cart import Cart
    from drnlib.estimators.deep import DeepRuleClassifier
    from drnlib.estimators.literals import Literals
    from drnlib.estimators.paper import RuleNetworkClassifier
    from drnlib.estimators.ripper import Ripper
    from drnlib.estimators.scorecard import ScorecardClassifier
    from drnlib.network import Protocol, RuleNetwork
    from drnlib.theory import Theory
    from drnlib.theory.matching import GapWarning, UnseenValueWarning
    from drnlib.viz import widgets

__version__ = "0.2.0"

_HOMES = {
    "Cart": "estimators.cart",
    "DeepRuleClassifier": "estimators.deep",
    "GapWarning": "theory.matching",
    "Literals": "estimators.literals",
    "Protocol": "network",
    "Ripper": "estimators.ripper",
    "RuleNetwork": "network",
    "RuleNetworkClassifier": "estimators.paper",
    "ScorecardClassifier": "estimators.scorecard",
    "Theory": "theory",
    "UnseenValueWarning": "theory.matching",
    "read_table": "data.frames",
    "widgets": "viz.widgets",
}

__all__ = sorted([*_HOMES, "datasets", "experiments", "viz"])
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
