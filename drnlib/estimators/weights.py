"""Checking what the rows and the classes are said to weigh."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def given_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    """Check `sample_weight`, and return a weight for each row."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_weights(sample_weight, "sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(
            f"sample_weight has the shape {weights.shape}, but must hold one "
            f"number for each of the {n_rows} rows."
        )
    if not weights.any():
        raise ValueError("All weights are zero. Give some rows a weight above zero.")
    return weights


def class_weights(
    class_weight: Any, labels: list[Any], totals: np.ndarray
) -> np.ndarray:
    """Check `class_weight`, and return a weight for each class of these `totals`."""
    if class_weight is None:
        return np.ones(len(labels))
    if isinstance(class_weight, str) and class_weight == "balanced":
        return 1 / np.where(totals > 0, totals, 1)
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict from labels to weights, "
            f"not {class_weight!r}."
        )
    unknown = [label for label in class_weight if label not in labels]
    # A fold may lack a rare class, so only what looks like a slip is refused.
    if unknown and any(label not in class_weight for label in labels):
        raise ValueError(f"class_weight names {unknown}, but y has {labels}.")
    weights = as_weights([class_weight.get(k, 1) for k in labels], "class_weight")
    if not weights @ totals:
        raise ValueError("All weights are zero. Give some class a weight above zero.")
    return weights


def at_least_rows(weights: np.ndarray) -> np.ndarray:
    """Scale weights up if they are shares, so that they can be read as rows."""
    return weights / min(1, weights[weights > 0].mean())


def as_weights(values: ArrayLike, name: str) -> np.ndarray:
    """Return weights as floats, if they are all finite and none is negative."""
    message = f"{name} must hold finite numbers, none below zero."
    try:
        weights = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(message) from None
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError(message)
    return weights
