"""Checks on what callers pass in, kept apart so that the algorithm reads plainly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bits: TypeAlias = NDArray[np.bool_]
T = TypeVar("T")

MAX_WEIGHTS = 50_000_000


def as_bits(values: ArrayLike, name: str, ndim: int) -> Bits:
    """Return `values` as a Boolean array; 0 and 1 are taken, other numbers not."""
    array = np.asarray(values)
    if array.ndim != ndim:
        shape = "a matrix" if ndim == 2 else "a vector"
        hint = " Write a single row as [row]." if (ndim, array.ndim) == (2, 1) else ""
        raise ValueError(f"{name} must be {shape}, not of shape {array.shape}.{hint}")
    if array.dtype != bool and not np.isin(array, (0, 1)).all():
        raise ValueError(
            f"{name} must hold only True and False, or 1 and 0. Encode a table with "
            "Literals, and labels with a comparison such as y == 'yes'."
        )
    return array.astype(bool, copy=False)


def as_matrices(weights: Sequence[ArrayLike]) -> list[Bits]:
    """Return copies of `weights`, if they fit together and end in one output."""
    matrices = [as_bits(W, f"weights[{i}]", 2).copy() for i, W in enumerate(weights)]
    if not matrices or matrices[-1].shape[1] != 1:
        raise ValueError(
            "weights must be a list of matrices whose last has one column, the output."
        )
    for i in range(1, len(matrices)):
        nodes, rows = matrices[i - 1].shape[1], len(matrices[i])
        if nodes != rows:
            raise ValueError(
                f"weights[{i - 1}] has {nodes} columns, but weights[{i}] has {rows} "
                "rows. Both need one for each node of the layer between them."
            )
    return matrices


def as_rows(B: ArrayLike, n_literals: int) -> Bits:
    """Return `B` as a Boolean matrix with a column for each literal."""
    rows = as_bits(B, "B", 2)
    if rows.shape[1] != n_literals:
        raise ValueError(
            f"The network reads {n_literals} literals, but B has {rows.shape[1]} "
            "columns. Encode the rows with the Literals that it was made for."
        )
    return rows


def as_examples(B: ArrayLike, y: ArrayLike, n_literals: int) -> tuple[Bits, Bits]:
    """Return rows and their labels as Boolean arrays of one length."""
    rows, labels = as_rows(B, n_literals), as_bits(y, "y", 1)
    if len(rows) != len(labels) or not len(rows):
        raise ValueError(
            f"B has {len(rows)} rows and y has {len(labels)} labels. Pass at least "
            "one row, and one label for each."
        )
    return rows, labels


def as_counts(values: Any, name: str, least: int) -> list[int]:
    """Return a whole number, or several, as a list."""
    several = values if np.iterable(values) else [values]
    return [as_count(value, f"Each of {name}", least) for value in several]


def as_count(value: Any, name: str, least: int) -> int:
    """Return `value` if it is a whole number that is large enough."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(
            f"{name} must be a whole number, at least {least}, not {value!r}."
        )
    return int(value)


def as_attributes(attributes: Any, n_literals: int | None = None) -> list[int]:
    """Return each attribute's number of literals, from a list or a `Literals`."""
    counts = as_counts(getattr(attributes, "attributes_", attributes), "attributes", 0)
    if n_literals is not None and sum(counts) != n_literals:
        raise ValueError(
            f"attributes add up to {sum(counts)} literals, but the network reads "
            f"{n_literals}. Give the number of literals of each attribute."
        )
    return counts


def check_range(value: Any, name: str, most: float = np.inf) -> None:
    """Refuse anything but a number from 0 to `most`."""
    if not isinstance(value, Real) or not 0 <= float(value) <= most:
        limits = "at least 0" if most == np.inf else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number, {limits}, not {value!r}.")


def check_size(sizes: Sequence[int]) -> None:
    """Refuse a network too large to train, before its memory is taken."""
    n_weights = sum(sizes[i] * sizes[i + 1] for i in range(len(sizes) - 1))
    if n_weights > MAX_WEIGHTS:
        raise ValueError(
            f"The network would have {n_weights:,} weights, and the limit is "
            f"{MAX_WEIGHTS:,}. Use smaller hidden layers or fewer literals."
        )


def choose(options: Mapping[str, T], key: Any, name: str) -> T:
    """Look `key` up, and list the options if it is not one of them."""
    if not isinstance(key, str) or key not in options:
        listed = " or ".join(repr(option) for option in options)
        raise ValueError(f"{name} must be {listed}, not {key!r}.")
    return options[key]
