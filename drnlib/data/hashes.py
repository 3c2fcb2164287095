"""Telling equal rows by a 64-bit hash. NumPy only."""

import math
from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np

from drnlib.theory.columns import Column
from drnlib.theory.rules import typed


def row_hashes(columns: Iterable[Any], n_rows: int) -> np.ndarray:
    """Return a hash of each row, which depends on nothing but its values."""
    hashes = np.zeros(n_rows, np.uint64)
    for cells in columns:
        hashes = mixed(hashes ^ cell_keys(cells))
    return hashes


def cell_keys(cells: Any) -> np.ndarray:
    """Return 64 bits for each cell, whichever type of column holds its value."""
    column = Column(cells)
    if column.numbers is not None:
        numbers = column.numbers + 0.0  # as floats, and with no minus zero
        return np.where(np.isnan(numbers), math.nan, numbers).view(np.uint64)
    texts = (ascii(typed(value)).encode() for value in column.values)
    keys = b"".join(blake2b(text, digest_size=8).digest() for text in texts)
    return np.frombuffer(keys, "<u8")[column.codes]


def mixed(bits: np.ndarray) -> np.ndarray:
    """Let each bit change all others, as the hash of SplitMix64 does."""
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB
    return bits ^ (bits >> 31)
