"""The order of the classes: by their own ranks, and in which they may take rows."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from drnlib.theory.rules import Class, Value, plain, typed


def numbered(y: Any) -> tuple[list[Value], np.ndarray, list[int] | None]:
    """Return the sorted labels, each row's index into them, and their `class_ranks`."""
    cells = [Class(label).label for label in y]
    distinct = {typed(label): label for label in cells}.values()
    labels = sorted(distinct, key=lambda label: (isinstance(label, str), label))
    index = {typed(label): k for k, label in enumerate(labels)}
    return labels, np.array([index[typed(c)] for c in cells]), class_ranks(y, labels)


def class_ranks(y: Any, labels: Sequence[Value]) -> list[int] | None:
    """Return each label's place, from 0, if `y` is an ordered categorical."""
    dtype = getattr(y, "dtype", None)
    if dtype is None or not getattr(dtype, "ordered", False):
        return None
    order = [value for value in map(plain, dtype.categories) if value in labels]
    return [order.index(label) for label in labels]


def class_orders(
    labels: Sequence[Value],
    totals: np.ndarray,
    choice: Any = "best",
    default: str = "best",
) -> list[list[int]]:
    """List the orders in which classes may take rows, each with its default last.

    Of two classes, the `choice` is described; "best" leaves both open, the minority
    first. More classes go from the rarest up, and the choice must be at its `default`.

    Examples
    --------
    >>> class_orders(["no", "yes"], np.array([70, 30]))
    [[1, 0], [0, 1]]
    """
    if len(labels) == 2:
        described = positive_classes(labels, totals, choice, best=default == "best")
        return [[k, 1 - k] for k in reversed(described)]
    if not (isinstance(choice, str) and choice == default):
        raise ValueError(
            f"positive_class needs two classes, and y has {len(labels)}. Leave it at "
            f"{default!r}, or pass y == label."
        )
    return [totals.argsort(kind="stable").tolist()]


def positive_classes(
    labels: Sequence[Value], totals: np.ndarray, choice: Any, best: bool = True
) -> list[int]:
    """Return which of two classes to describe: both, if the best is to be found.

    A label that is spelt like a keyword means that label.
    """
    majority, minority = int(totals[1] >= totals[0]), int(totals[1] <= totals[0])
    options: dict[Any, list[int]] = {"majority": [majority], "minority": [minority]}
    if best:
        options["best"] = [majority, 1 - majority]
    options |= {label: [k] for k, label in enumerate(labels)}
    if not isinstance(choice, Hashable) or plain(choice) not in options:
        raise ValueError(
            f"positive_class must be one of {list(options)}, not {choice!r}."
        )
    return options[plain(choice)]
