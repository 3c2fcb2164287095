"""What a row counts for.

A weight says how much a row matters. How much *evidence* a table holds is another
number: a table that a join has tripled holds no more than before. So equal rows are
merged, and all that follows depends only on the ratios of their total weights.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from drnlib.data.hashes import cell_keys, mixed
from drnlib.search import tuning

HEAVY = 0.98  # a group above this quantile of weight is a block of copies
# A contingency table has columns of few values, and many copies of most combinations.
FEW_VALUES, MANY_COPIES = 10, 10


class Distinct(NamedTuple):
    """The distinct pairs of a row and its label, in an order of their own."""

    rows: np.ndarray  # where in the table each first stands
    totals: np.ndarray  # the weight of all its copies
    counts: np.ndarray  # the observations that it is worth


def distinct_rows(
    columns: Iterable[Any], y: np.ndarray, weights: np.ndarray
) -> Distinct:
    """Merge the rows that agree in these columns and in `y`, and weigh the evidence.

    Examples
    --------
    >>> age, y = np.tile([31, 47, 58], 2), np.tile([0, 1, 1], 2)
    >>> merged = distinct_rows([age], y, np.full(6, 50.0))
    >>> merged.totals, merged.counts
    (array([100., 100., 100.]), array([1., 1., 1.]))
    """
    used, hashes = np.flatnonzero(weights), np.zeros(len(y), np.uint64)
    n_possible = 1.0
    for cells in columns:
        keys = cell_keys(cells)
        hashes = mixed(hashes ^ keys)
        if n_possible <= 2 * len(used):
            n_values = len(np.unique(keys[used]))
            n_possible *= n_values if n_values <= FEW_VALUES else math.inf
    # The low byte makes room for the label, so that a row's labels sort side by side.
    pairs = (hashes[used] << 8) | y[used].astype(np.uint64)
    pairs, first, copies = np.unique(pairs, return_index=True, return_inverse=True)
    rows, totals = used[first], np.bincount(copies, weights[used])
    groups = np.append(0, np.cumsum(np.diff(pairs >> 8) > 0))
    multiples = rounded(totals / common_unit(totals, weights[used].min()))
    counts = observations(multiples, groups, y[rows], n_possible)
    return Distinct(rows, totals, rounded(counts))


def observations(
    totals: np.ndarray, groups: np.ndarray, y: np.ndarray, n_possible: float
) -> np.ndarray:
    """Turn totals, in their common unit, into observations. `groups` are equal in `X`.

    A group with one label may be one row and its copies, so these groups count for
    their effective sample size. In a group whose labels differ, each row was a draw of
    its own. So are all rows of a contingency table, whose repeats need no copying.
    """
    is_pure = np.bincount(groups)[groups] == 1
    pure, drawn = totals[is_pure], totals[~is_pure]
    is_full = 2 * len(totals) >= n_possible and np.median(totals) >= MANY_COPIES
    if not len(pure) or (is_full and not len(drawn)):
        return totals
    if pure.sum() > drawn.sum():
        totals = totals / oversampling(pure, y[is_pure], y.max() + 1)[y]
        pure, drawn = totals[is_pure], totals[~is_pure]
    capped = np.minimum(pure, np.quantile(pure, HEAVY, method="lower"))
    n_observations = capped.sum() ** 2 / np.sum(capped**2)  # Kish (1965)
    if len(drawn):  # a group's rarest label is at least one draw
        starts = np.flatnonzero(np.diff(groups[~is_pure], prepend=-1))
        rarest = np.minimum.reduceat(drawn, starts)
        n_observations += drawn.sum() / min(np.median(pure), np.median(rarest))
    return totals * n_observations / (capped.sum() + drawn.sum())


def oversampling(totals: np.ndarray, y: np.ndarray, n_classes: int) -> np.ndarray:
    """Return the typical total of each class, if some class was copied as a whole."""
    typical = np.full(n_classes, np.median(totals))
    for k in np.unique(y):
        typical[k] = np.median(totals[y == k])
    is_skewed = typical.max() > tuning.SKEW * typical.min()
    return typical if is_skewed else np.ones(n_classes)


def common_unit(totals: np.ndarray, least_weight: float) -> float:
    """Return the greatest common divisor of the totals, or else the least weight."""
    units = np.append(totals.min() / np.arange(1, 2001), 1)
    multiples = np.unique(totals)[:50] / units[:, None]
    divides = (np.abs(multiples - multiples.round()) < 1e-6).all(axis=1)
    divides &= units <= totals.min()
    return units[divides.argmax()] if divides.any() else least_weight


def rounded(numbers: np.ndarray) -> np.ndarray:
    """Keep 40 bits, so that a sum's last digits do not steer a search."""
    fractions, powers = np.frexp(numbers)
    return np.ldexp(np.round(fractions * 2**40), powers - 40)


def sample_rows(
    y: np.ndarray, weights: np.ndarray, seed: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Draw about `most` rows, and return them with the factor that each weight needs.

    Each class is drawn by priority sampling (Duffield, Lund and Thorup 2007): a heavy
    row is sure to stay, and a light one that is drawn speaks for those that are not.
    A rare class stays whole.
    """
    if len(y) <= most:
        return np.arange(len(y)), np.ones(len(y))
    priority = weights / (1 - np.random.default_rng(seed).random(len(y)))
    factors = np.zeros(len(y))
    for k in np.unique(y):
        own = np.flatnonzero(y == k)
        quota = max(len(own) * most // len(y), most // tuning.MAX_CLASSES)
        own = own[np.argsort(-priority[own], kind="stable")]
        drawn, bar = own[:quota], priority[own[quota:]].max(initial=0)
        factors[drawn] = np.maximum(1, bar / weights[drawn])
        factors[drawn] *= weights[own].sum() / (weights[drawn] @ factors[drawn])
    rows = np.flatnonzero(factors)
    return rows, factors[rows]
