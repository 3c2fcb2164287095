"""Checks on arguments, with messages that name the cause and the cure."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bits: TypeAlias = NDArray[np.bool_]
T = TypeVar("T")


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


def as_count(value: Any, name: str, least: int) -> int:
    """Return `value` if it is a whole number that is large enough."""
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not whole or value < least:
        raise ValueError(
            f"{name} must be a whole number, at least {least}, not {value!r}."
        )
    return int(value)


def as_counts(values: Any, name: str, least: int) -> list[int]:
    """Return a whole number, or several, as a list."""
    several = values if np.iterable(values) else [values]
    return [as_count(value, f"Each of {name}", least) for value in several]


def check_range(value: Any, name: str, most: float = np.inf) -> None:
    """Refuse anything but a number from 0 to `most`."""
    if not isinstance(value, Real) or not 0 <= float(value) <= most:
        limits = "at least 0" if most == np.inf else f"from 0 to {most}"
        raise ValueError(f"{name} must be a number, {limits}, not {value!r}.")


def check_function(value: Any, name: str, arguments: str) -> None:
    """Refuse anything but a function, or None."""
    if value is not None and not callable(value):
        raise ValueError(f"{name} must be a function of ({arguments}), not {value!r}.")


def choose(options: Mapping[str, T], key: Any, name: str) -> T:
    """Look `key` up, and list the options if it is not one of them."""
    if not isinstance(key, str) or key not in options:
        listed = " or ".join(repr(option) for option in options)
        raise ValueError(f"{name} must be {listed}, not {key!r}.")
    return options[key]


def check_collected(X: Any) -> None:
    """Refuse a table that is only a query so far, such as polars' LazyFrame."""
    if hasattr(type(X), "collect"):
        raise TypeError(
            f"X is a {type(X).__name__}, which has no rows yet: collect it first, "
            "with X.collect()."
        )
