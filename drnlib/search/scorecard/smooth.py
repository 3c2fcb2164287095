"""A smooth additive model, which adds up evidence that is too weak for any one line."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import (
    SINGLE,
    LogisticLoss,
    scored_classes,
    weighted_sum,
)
from drnlib.search.scorecard.rows import Rows
from drnlib.search.scorecard.walk import Schedule
from drnlib.theory import Condition


class SmoothModel:
    """A logistic regression for each class against the rest, on smooth features.

    On too wide a table it has no features, and knows only the classes' shares.

    Attributes
    ----------
    loo_logits : array
        Each class's logit on each training row, had the model not seen that row.
    """

    def __init__(self, rows: Rows) -> None:
        self.rows, attributes, start = rows, rows.inputs.attributes, 0
        # For each attribute: its literals, their `basis`, and the features' means.
        self.parts: list[tuple[slice, np.ndarray, np.ndarray]] = []
        n_rows, n_scores = len(rows.B), len(rows.targets) - 1
        room = min(
            tuning.SMOOTH_FEATURES, (tuning.SMOOTH_WORK / n_rows / n_scores) ** 0.5
        )
        wanted = min(room, n_rows / n_scores / 2)  # two rows for each weight
        n_terms = np.clip(int(wanted / len(attributes)), 1, tuning.SMOOTH_TERMS)
        for width in attributes if len(attributes) <= room else ():
            own, start = slice(start, start + width), start + width
            shares = rows.signals[own] @ rows.counts / rows.counts.sum()
            matrix = basis(rows.inputs.literals[own], shares, n_terms)
            self.parts.append((own, matrix, shares @ matrix))
        if sum(len(means) for *_, means in self.parts) > room:
            self.parts = []
        self.Z = self.features(rows.B)
        self.weights = np.zeros((len(rows.targets), len(self.Z)))
        self.loo_logits = np.zeros(rows.targets.shape)

    def features(self, B: np.ndarray) -> np.ndarray:
        """Return a row of ones, and a centred row for each feature."""
        parts = ((B[:, own] @ matrix - means).T for own, matrix, means in self.parts)
        return np.vstack([np.ones(len(B)), *parts], dtype=SINGLE)

    def fit(self, schedule: Schedule, until: float) -> Iterator[None]:
        """Weaken the ridge for as long as that lowers the leave-one-out log loss."""
        weights, least = self.weights.copy(), math.inf
        clock = schedule.steps(len(tuning.SMOOTH_RIDGES), until)
        for _, ridge in zip(clock, tuning.SMOOTH_RIDGES, strict=False):
            loo_logits, log_loss = np.zeros(self.loo_logits.shape), 0.0
            for k in scored_classes(len(weights)):
                loss = LogisticLoss(self.rows.targets[k], self.rows.counts, ridge)
                weights[k] = loss.minimise(self.Z, weights[k])
                loo_logits[k] = leave_one_out(loss, self.Z, weights[k])
                log_loss += loss.log_loss(loo_logits[k])
                yield
            if log_loss > least:
                return
            least, self.weights = log_loss, weights.copy()
            self.loo_logits = comparable(loo_logits)

    def logits(self, B: np.ndarray) -> np.ndarray:
        """Return each class's logit on these rows."""
        return comparable(weighted_sum(self.weights, self.features(B)))


def leave_one_out(loss: LogisticLoss, Z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Estimate each row's logit `z` from a fit without it, by one Newton step back.

    That is ``z - h r / (1 - h c)``, for the row's residual `r` and curvature `c`, and
    its leverage ``h = x' H^-1 x``, where `x` is its column of `Z` and `H` the Hessian
    (Pregibon 1981).
    """
    residual, curvature = loss.derivatives(logits := weighted_sum(weights, Z))
    hessian = loss.hessian(Z, curvature)
    inverse = np.linalg.inv(hessian).astype(SINGLE)
    leverage = np.einsum("ij,ij->j", Z, np.dot(inverse, Z))
    # Without a row, the intercept moves away from its class, and a later fit could
    # read the label from that. So the intercept stays.
    leverage -= 1 / hessian[0, 0]
    leverage /= np.maximum(loss.counts, 1)  # of a row that counts for many, one is out
    return logits - leverage * residual / np.maximum(1 - leverage * curvature, 1e-6)


def comparable(against_rest: np.ndarray) -> np.ndarray:
    """Turn logits against the rest into log chances, which classes can compete by."""
    return against_rest if len(against_rest) == 2 else -np.logaddexp(0, -against_rest)


def basis(
    literals: Sequence[Condition], shares: np.ndarray, n_terms: int
) -> np.ndarray:
    """Return the matrix from an attribute's literals to its features.

    A number enters by its rank `r`, from 0 to 1: as the trend ``ln(r / (1 - r))``, and
    as waves ``cos(pi j r) / j``, from ``j = 2``, that bend it. A gap counts as an
    average number. Any literal that is no threshold is a feature as it stands.
    `shares` are those of the rows on which each literal is true.

    The thresholds cut the number into bins, and a curve has one value in each. A row
    in bin `b` makes every ``x <= threshold`` from `b` upwards true. So if each of these
    adds the curve's step down across it, they sum to the curve's value in `b`, less
    that in the top bin.
    """
    below, above = (
        np.array([c.operator == op for c in literals]) for op in ("<=", ">")
    )
    others = np.eye(len(literals))[:, ~(below | above)]
    if not below.any():
        return others
    # A row has a number, and no gap, if it is on either side of the first threshold.
    known = [below.argmax(), above.argmax()] if above.any() else []
    ends = np.array([0, *shares[below] / (shares[known].sum() or 1), 1])
    rank = np.clip((ends[1:] + ends[:-1]) / 2, 0.01, 0.99)[:, None]  # of each bin
    waves = np.arange(2, 1 + min(n_terms, below.sum()))
    trend = tuning.TREND * np.log(rank / (1 - rank))
    curves = np.hstack([trend, np.cos(np.pi * waves * rank) / waves])
    matrix = np.zeros((len(literals), curves.shape[1]))
    matrix[below] = -np.diff(curves, axis=0)  # the step that each threshold makes
    # A gap makes no literal true, and gets 0. Shift the numbers to a mean of 0 too.
    matrix[known] += curves[-1] - np.diff(ends) @ curves
    return np.hstack([others, matrix])
