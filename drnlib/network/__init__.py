"""The learner of Beck and Fürnkranz (2021), section 3. It needs NumPy alone."""

from drnlib.network.history import Batch, Run
from drnlib.network.model import Flip, RuleNetwork
from drnlib.network.scoring import critical_rows, fast_gains, reference_gains
from drnlib.network.training import Protocol, climb, train

__all__ = [
    "Batch",
    "Flip",
    "Protocol",
    "RuleNetwork",
    "Run",
    "climb",
    "critical_rows",
    "fast_gains",
    "reference_gains",
    "train",
]
