"""Logistic regression with a ridge, by Newton's method.

Each class has a logit, and with two classes that of class 0 is zero. One class is
fitted at a time, against all its rivals together. In all arrays the table's rows run
along the last axis, so `Z` has a row for each weight. Arrays as long as the table have
single precision, which halves the time. Weights and Hessians have double.
"""

from typing import NamedTuple

import numpy as np

from drnlib.search.scorecard import tuning

SINGLE = np.float32


class LogisticLoss(NamedTuple):
    """``sum of counts * (-t ln p - (1 - t) ln (1 - p)) + ridge / 2 * sum of w^2``.

    The chance is ``p = 1 / (1 + exp(-z))``, for the logit ``z = w @ Z - rivals``.
    """

    target: np.ndarray  # t, the class's chance on each row: 0 or 1 for a label
    counts: np.ndarray
    ridge: float
    rivals: np.ndarray | float = 0.0  # the logit of all other classes together

    def log_loss(self, logits: np.ndarray) -> float:
        """Return the loss without the ridge."""
        z = logits - self.rivals
        return float(self.counts @ (np.logaddexp(0, z) - self.target * z))

    def derivatives(self, logits: np.ndarray) -> np.ndarray:
        """Return each row's residual ``t - p`` and curvature ``p (1 - p)``, counted."""
        p = 0.5 + 0.5 * np.tanh((logits - self.rivals) / 2)  # cannot overflow
        return np.multiply(self.counts, [self.target - p, p * (1 - p)], dtype=SINGLE)

    def ridges(self, n_weights: int) -> np.ndarray:
        """Return each weight's ridge. The first, the intercept, has next to none."""
        return np.array([tuning.INTERCEPT_RIDGE] + [self.ridge] * (n_weights - 1))

    def hessian(self, Z: np.ndarray, curvature: np.ndarray) -> np.ndarray:
        """Return the second derivatives, ``Z diag(curvature) Z' + diag(ridges)``."""
        # Where NumPy has no BLAS, as in a browser, dot is several times faster than @.
        scaled = Z * np.sqrt(curvature)
        return np.dot(scaled, scaled.T) + np.diag(self.ridges(len(Z)))

    def minimise(self, Z: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Take Newton steps from these weights, until one gains little."""
        for _ in range(tuning.NEWTON_STEPS):
            residual, curvature = self.derivatives(weighted_sum(weights, Z))
            descent = Z @ residual - self.ridges(len(Z)) * weights
            step = np.linalg.solve(self.hessian(Z, curvature), descent)
            weights = weights + step / max(1, np.abs(step).max() / tuning.LONGEST_STEP)
            if step @ descent < tuning.NEWTON_GAIN:
                break
        return weights


def weighted_sum(weights: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Return the logits ``w @ Z``, in the precision of `Z`."""
    return weights.astype(Z.dtype) @ Z


def scored_classes(n_classes: int) -> range:
    """Return the classes that have a score."""
    return range(int(n_classes == 2), n_classes)


def log_sum_exp(logits: np.ndarray) -> np.ndarray:
    """Combine the logits of several classes into those of one."""
    top = logits.max(axis=0)
    return top + np.log(np.exp(logits - top).sum(axis=0))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Return each class's chance: ``exp(z)``, over the sum of that for all classes."""
    return np.exp(logits - log_sum_exp(logits))


def cross_entropy(targets: np.ndarray, logits: np.ndarray, counts: np.ndarray) -> float:
    """Return the log loss of all classes: ``-sum of counts * t ln p``."""
    return float(counts @ (log_sum_exp(logits) - np.sum(targets * logits, axis=0)))


def null_loss(targets: np.ndarray, counts: np.ndarray) -> float:
    """Return the log loss of a model that gives every row the classes' shares."""
    totals = targets @ counts
    return float(-totals @ np.log(np.maximum(totals / totals.sum(), 1e-300)))
