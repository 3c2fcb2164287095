"""Packing the training rows 64 to a word, each word of one class and one weight."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drnlib.search.state import UNIT

# Weights within about a fifth of each other share their mean.
WEIGHT_STEPS_PER_DOUBLING = 4
SAMPLE_ROWS = 2000


class Rows(NamedTuple):
    """Packed rows. All but `by_word` have one entry for each word."""

    by_word: np.ndarray  # word, literal
    present: np.ndarray
    weight: np.ndarray
    label: np.ndarray


def pack_words(bits: np.ndarray) -> np.ndarray:
    """Pack a matrix of rows by columns into one of words by columns."""
    padded = np.zeros((-(-len(bits) // 64) * 64, bits.shape[1]), dtype=bool)
    padded[: len(bits)] = bits
    blocks = padded.reshape(len(padded) // 64, 64, bits.shape[1]).transpose(0, 2, 1)
    return np.packbits(np.ascontiguousarray(blocks), axis=2).view(np.uint64)[:, :, 0]


def telling_literals(B: np.ndarray, y: np.ndarray) -> list[int]:
    """Pick literals to sort the rows by, so that a rule's rows fill few words.

    Each is the one that best separates the classes within the cells of the others.
    """
    n_wanted = int(np.log2(len(B) / 64)) + 1 if len(B) > SAMPLE_ROWS else 0
    sample = slice(None, None, 1 + len(B) // SAMPLE_ROWS)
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
    steps = np.round(WEIGHT_STEPS_PER_DOUBLING * np.log2(np.maximum(weights, 1 / UNIT)))
    order = np.lexsort((*B[:, telling_literals(B, y)[::-1]].T, steps, y))
    ends = np.flatnonzero((np.diff(y[order]) != 0) | (np.diff(steps[order]) != 0)) + 1
    parts = []
    for group in np.split(order, ends):
        present = pack_words(np.ones((len(group), 1), dtype=bool))[:, 0]
        weight = max(1, round(weights[group].mean() * UNIT))
        same = np.ones(len(present), dtype=np.int64)
        parts.append((pack_words(B[group]), present, same * weight, same * y[group[0]]))
    return Rows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
