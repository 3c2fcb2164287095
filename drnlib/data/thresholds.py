"""Where to cut a numeric column. NumPy only."""

from __future__ import annotations

import math
import sys
from decimal import Decimal
from itertools import cycle
from typing import Any

import numpy as np

# A cut may move this share of a bin's rows off its quantile to reach a rounder number.
# Among a million rows, the exact quantile would need seven digits.
SLACK = 0.1


def thresholds(numbers: np.ndarray, budget: int) -> list[int | float]:
    """At most ``budget`` short numbers that cut a gap-free column into even bins.

    >>> thresholds(np.array([0.12, 0.37, 23.0, 47.0]), budget=16)
    [0.2, 10, 30]
    """
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= budget + 1:
        return [shortest(a, b) for a, b in zip(values, values[1:], strict=False)]
    step = bin_size(counts, budget + 1)
    below = np.cumsum(np.minimum(counts, step))
    cuts: list[int | float] = []
    exact, start = values.astype(float) if values.dtype.kind == "f" else values, 0
    for quantile in step * np.arange(1, budget + 1):
        first, last = np.searchsorted(
            below, quantile + step * SLACK * np.array([-1, 1])
        )
        first = max(first, start)
        cuts.append(shortest(values[first], values[max(first + 1, last)]))
        start = int(np.searchsorted(exact, cuts[-1], side="right"))
    return cuts


def bin_size(counts: np.ndarray, n_bins: int) -> float:
    """The rows in a bin, if a value with more rows than that fills just one.

    Plain quantiles of a column that is mostly zero would nearly all be zero.
    """
    rest = int(counts.sum())
    for rows in np.sort(counts)[::-1]:
        if rows * n_bins <= rest:
            break
        rest, n_bins = rest - int(rows), n_bins - 1
    return rest / n_bins


def shortest(low: Any, high: Any) -> int | float:
    """The roundest ``t`` with ``low <= t < high``, for two NumPy numbers."""
    if low <= 0 < high:
        return 0
    # A float32 prints as 0.1 but is compared as 0.10000000149: suit both readings.
    a = max(Decimal(str(low)), Decimal(str(low.item())))
    b = min(Decimal(str(high)), Decimal(str(high.item())))
    a = 2 * b - 1 if a.is_infinite() else a
    b = 2 * a + 1 if b.is_infinite() else b
    cut = roundest(a, b) if a < b else a
    is_whole = cut == int(cut) and (isinstance(low, np.integer) or abs(cut) < 2**53)
    number = int(cut) if is_whole else float(cut)
    # Between neighbouring floats, the decimal may round to the wrong one.
    if low.item() <= number < high.item() and math.isfinite(number):
        return number
    return low.item() if np.isfinite(low) else -sys.float_info.max


def roundest(a: Decimal, b: Decimal) -> Decimal:
    """Look between ``a`` and ``b`` on ever finer grids: ..., 10, 5, 1, 0.5, ..."""
    unit = Decimal(10) ** max(a.adjusted(), b.adjusted())
    finer = cycle((2, 5))
    while (first := math.ceil(a / unit)) * unit >= b:
        unit /= next(finer)
    if first * unit == a:
        return a
    return (first + math.ceil(b / unit) - 1) // 2 * unit
