"""Packing the training rows 64 to a word, each word of one class and one weight."""

from typing import NamedTuple

import numpy as np

from drnlib.network.packed import pack
from drnlib.search.tuning import SORTING_ROWS, WEIGHT_STEPS_PER_DOUBLING

# Weights and errors are whole numbers, so that sums are exact. A weight of 1 becomes
# UNIT, or less where the heaviest row would not leave the kernel room in 32 bits.
UNIT, HEAVIEST = 1024, 2**27


class Rows(NamedTuple):
    """Packed rows. The other arrays have one entry for each word."""

    by_word: np.ndarray  # word, literal
    present: np.ndarray
    weight: np.ndarray
    label: np.ndarray
    unit: float


def sorting_literals(B: np.ndarray, y: np.ndarray) -> list[int]:
    """Pick literals to sort the rows by, so that a rule's rows fill few words.

    Each is the one that best separates the classes within the cells of the others.
    """
    n_wanted = int(np.log2(len(B) / 64)) + 1 if len(B) > SORTING_ROWS else 0
    sample = slice(None, None, 1 + len(B) // SORTING_ROWS)
    B, target = B[sample], y[sample] == np.bincount(y).argmax()
    cells, picked = np.zeros(len(B), dtype=int), []
    for _ in range(n_wanted):
        purity = np.zeros(B.shape[1])
        for cell in np.unique(cells):
            for side in (B[cells == cell], ~B[cells == cell]):
                hits = side[target[cells == cell]].sum(axis=0)
                purity += hits**2 / np.maximum(side.sum(axis=0), 1)
        picked.append(int(purity.argmax()))
        cells = 2 * cells + B[:, picked[-1]]
    return picked


def pack_rows(B: np.ndarray, y: np.ndarray, weights: np.ndarray) -> Rows:
    """Group the rows by class and weight, and pack each group."""
    unit = min(UNIT, HEAVIEST / weights.max())
    steps = np.round(WEIGHT_STEPS_PER_DOUBLING * np.log2(np.maximum(weights, 1 / unit)))
    order = np.lexsort((*B[:, sorting_literals(B, y)[::-1]].T, steps, y))
    ends = np.flatnonzero((np.diff(y[order]) != 0) | (np.diff(steps[order]) != 0)) + 1
    parts = []
    for group in np.split(order, ends):
        present = pack(np.ones(len(group), dtype=bool))
        each = max(1, round(weights[group].mean() * unit))
        same = np.ones(len(present), dtype=np.int64)
        parts.append((pack(B[group]).T, present, same * each, same * y[group[0]]))
    by_word, present, weight, label = map(np.concatenate, zip(*parts, strict=True))
    return Rows(np.ascontiguousarray(by_word), present, weight, label, unit)
