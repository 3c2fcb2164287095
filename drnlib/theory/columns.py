"""Reading a table's columns, and what a condition means on one of them."""

import difflib
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from types import NoneType
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from drnlib._common.checks import check_collected
from drnlib._common.notices import warn
from drnlib.theory.rules import Condition, Value, plain, typed

Kind: TypeAlias = Literal["boolean", "nominal", "ordered", "numeric"]


class Domain(NamedTuple):
    """What a column held in training. A numeric one has values only if they are few."""

    kind: Kind
    values: tuple[Value, ...] = ()
    gaps: bool = True  # if not, a gap at prediction gets a warning


class Table:
    """The columns of a DataFrame, an array, a dict of columns, or rows as dicts.

    Attributes
    ----------
    labels
        What the table calls its columns, as text.
    named
        Whether these are names. As in scikit-learn, numbers do not count.
    names
        What rules call the columns: their names, or else x0, x1, ...
    """

    get: Callable[[int], Any]
    n_rows: int

    def __init__(self, X: Any) -> None:
        if isinstance(X, Table):
            vars(self).update(vars(X))
            return
        check_collected(X)
        if hasattr(X, "toarray"):
            raise TypeError("Sparse input is not supported: pass X.toarray().")
        if isinstance(X, Mapping) and not any(map(is_collection, X.values())):
            X = [X]
        as_dicts = isinstance(X, list | tuple) and any(
            isinstance(row, Mapping) for row in X[:1]
        )
        if isinstance(X, Mapping):
            names, self.get = list(X), list(X.values()).__getitem__
            lengths = {len(v) if is_collection(v) else -1 for v in X.values()}
            if len(lengths) != 1:
                raise ValueError(
                    "X must map names to columns of the same length, or for one row "
                    "to single values."
                )
            self.n_rows = lengths.pop()
        elif as_dicts:
            names = list(dict.fromkeys(chain.from_iterable(X)))
            self.get, self.n_rows = lambda j: _gather(X, names[j]), len(X)
        elif hasattr(X, "columns") and hasattr(X, "iloc"):
            names, self.get, self.n_rows = list(X), lambda j: X.iloc[:, j], len(X)
            # By name is several times faster, which counts on a wide table.
            if X.columns.is_unique and X.columns.inferred_type == "string":
                self.get = cache(lambda j: X[names[j]])
        elif hasattr(X, "columns"):
            names = list(getattr(X, "column_names", X.columns))
            self.get, self.n_rows = lambda j: X[names[j]], len(X)
        else:
            array = as_array(X)
            if array.ndim != 2:
                raise ValueError(
                    f"X must be a table of rows and columns, but has {array.ndim} "
                    "dimension(s). Reshape your data: for a single row, pass "
                    "X.iloc[[i]] or X[[i]]."
                )
            names = [f"x{j}" for j in range(array.shape[1])]
            self.get, self.n_rows = lambda j: array[:, j], len(array)
        self.labels = list(map(str, names))
        labelled = hasattr(X, "columns") or isinstance(X, Mapping) or as_dicts
        self.named = labelled and any(isinstance(name, str) for name in names)
        self.names = self.labels if self.named else [f"x{j}" for j in range(len(names))]
        self.counts = Counter(self.labels)
        self.positions = {
            name: j for own in (self.labels, self.names) for j, name in enumerate(own)
        }

    def require(self, names: Iterable[str], what: str = "X") -> None:
        """Refuse a table that does not have each of these columns exactly once."""
        absent = [name for name in names if name not in self.positions]
        if absent:
            lower = {name.lower(): name for name in self.positions}
            close = difflib.get_close_matches(absent[0].lower(), lower, 1)
            have = ", ".join(map(repr, self.names[:10]))
            raise ValueError(
                f"{what} lacks the column(s) {', '.join(map(repr, absent[:10]))}. "
                + (f"Did you mean {lower[close[0]]!r}? " if close else "")
                + f"It has {have}{', ...' if len(self.names) > 10 else '.'}"
            )
        for name in names:
            if self.counts[name] > 1:
                raise ValueError(
                    f"{what} has several columns named {name!r}: rename them."
                )

    def cells(self, name: str, rows: slice = slice(None)) -> Any:
        """Return some rows of a column, in the table's own type."""
        cells = self.get(self.positions[name])
        if rows.indices(self.n_rows) == (0, self.n_rows, 1):
            return cells
        return cells.iloc[rows] if hasattr(cells, "iloc") else cells[rows]


class Column:
    """A column that is ready for testing.

    It holds either ``numbers``, or its distinct ``values`` with a code for each
    row, so that a condition looks at each value only once.
    """

    def __init__(self, cells: Any, order: Sequence[Value] | None = None) -> None:
        self.ranks = order and {typed(value): i for i, value in enumerate(order)}
        self.numbers: NDArray[Any] | None = None
        self.values: list[Value | None] = []
        dtype = getattr(cells, "dtype", None)
        extension = hasattr(cells, "factorize") and not isinstance(dtype, np.dtype)
        kind = getattr(dtype, "kind", "O")
        if extension and kind in "iuf" and not order:
            # Whole numbers beyond 2**53 would be rounded as floats.
            numbers = cells.to_numpy(dtype=float, na_value=np.nan)
            if kind == "f" or not (np.abs(numbers) >= 2**53).any():
                self.numbers = numbers
                return
        if extension or (hasattr(cells, "factorize") and kind in "mM"):
            self.codes, values = cells.factorize()
            self.values = [*map(plain, values), None]
            return
        array = as_array(cells)
        if array.ndim != 1:
            raise ValueError("Each column must have one value in each row.")
        if array.dtype.kind == "b":
            self.codes, self.values = array.astype(np.intp), [False, True]
        elif array.dtype.kind in "iuf" and not order:
            # NumPy would round a threshold to float32; SQL and Python would not.
            wide = float if array.dtype.kind == "f" else None
            self.numbers = np.ascontiguousarray(array, dtype=wide)
        else:
            self.codes, self.values = _factorize(array)

    def factorize(self) -> None:
        """Hold the numbers as distinct values with codes."""
        assert self.numbers is not None
        distinct, self.codes = np.unique(self.numbers, return_inverse=True)
        self.numbers, self.values = None, [*map(plain, distinct.tolist())]

    def has_only(self, known: Collection[tuple[bool, Value | None]]) -> bool:
        """Say, without counting rows, whether all values have their keys in `known`."""
        if self.numbers is None:
            return all(v is None or typed(v) in known for v in self.values)
        seen = np.isnan(self.numbers)
        for _, value in known:
            seen |= _test_numbers(Condition("", "=", value), self.numbers)
        return bool(seen.all())

    def counts(self) -> list[tuple[Value | None, int]]:
        """Return the values that occur, each with its number of rows."""
        if self.numbers is not None:
            self.factorize()
        # A gap may have the code -1, which stands for the last value.
        counts = np.bincount(self.codes % (len(self.values) or 1)).tolist()
        return [(v, n) for v, n in zip(self.values, counts, strict=False) if n]

    def test(self, condition: Condition) -> NDArray[np.bool_]:
        """Return the rows on which a condition holds."""
        if self.numbers is not None:
            holds = _test_numbers(condition, self.numbers)
        elif condition.operator == "missing" and None not in self.values:
            holds = np.zeros(len(self.codes), dtype=bool)
        elif self._floats is not None:
            holds = _test_numbers(condition, self._floats).take(self.codes)
        else:
            on_values = [self._test_value(condition, value) for value in self.values]
            holds = np.array(on_values, dtype=bool).take(self.codes)
        return ~holds if condition.negated else holds

    @cached_property
    def _floats(self) -> NDArray[np.float64] | None:
        """The values as an array, if they are floats: there may be very many."""
        floats = not self.ranks and set(map(type, self.values)) <= {float, NoneType}
        return np.array(self.values, dtype=float) if floats else None

    def _test_value(self, condition: Condition, value: Any) -> bool:
        operator, other = condition.operator, condition.value
        if operator == "missing" or value is None:
            return operator == "missing" and value is None
        if operator == "=":
            return typed(value) == typed(other)
        if operator == "true":
            if value not in (0, 1):
                raise _not_boolean(condition, value)
            return value == 1
        if self.ranks:
            if typed(value) not in self.ranks:
                return False
            value, other = self.ranks[typed(value)], self.ranks[typed(other)]
        elif isinstance(value, str):
            raise ValueError(
                f"'{condition}' needs numbers, but the column holds {value!r}. "
                "Convert it, for example with pandas.to_numeric."
            )
        return value <= other if operator == "<=" else value > other

    def warn_of_other_type(self, conditions: Sequence[Condition]) -> None:
        """Warn if no value can match because of its type, as ``"1"`` against ``1``."""
        wanted = [c for c in conditions if c.operator == "="]
        if not wanted:
            return
        if self.numbers is None:
            held = {_kind(value) for value in self.values if value is not None}
        else:
            held = set() if np.isnan(self.numbers).all() else {"numbers"}
        if held and held.isdisjoint(_kind(c.value) for c in wanted):
            warn(
                f"The column {wanted[0].column!r} holds {' and '.join(sorted(held))}, "
                f"so none of its values matches in '{wanted[0]}', which tests for "
                f"{_kind(wanted[0].value)}. Check the column's type."
            )


def is_collection(value: Any) -> bool:
    """Tell many values from one, which text is."""
    return np.iterable(value) and not isinstance(value, str | bytes)


def _gather(rows: Sequence[Mapping[Any, Any]], name: Any) -> NDArray[Any]:
    for i, row in enumerate(rows):
        if name not in row:
            raise ValueError(f"Row {i} lacks the column {name!r}. For a gap, use None.")
    return np.fromiter((row[name] for row in rows), dtype=object, count=len(rows))


def as_array(cells: Any) -> NDArray[Any]:
    # From a list, NumPy would turn 1 beside "a" into "1", and True beside 2 into 1.
    return np.asarray(cells, dtype=None if hasattr(cells, "__array__") else object)


def _factorize(array: NDArray[Any]) -> tuple[NDArray[np.intp], list[Value | None]]:
    cells = list(array) if array.dtype.kind in "mM" else array.tolist()
    try:
        distinct = dict.fromkeys(cells)
    except TypeError:
        cells = list(map(plain, cells))
        distinct = dict.fromkeys(cells)
    # A dict takes True for 1 and False for 0.
    if mistaken := 0 in distinct or 1 in distinct:
        cells = list(zip(map(type, cells), cells, strict=True))
        distinct = dict.fromkeys(cells)
    values = [plain(cell[1] if mistaken else cell) for cell in distinct]
    # Cells that differ in Python may be one value: 1 and 1.0, None and NaN.
    code = {key: i for i, key in enumerate(dict.fromkeys(map(typed, values)))}
    index = dict(zip(distinct, (code[typed(value)] for value in values), strict=True))
    codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    return codes, [value for _, value in code]


def _test_numbers(condition: Condition, numbers: NDArray[Any]) -> NDArray[np.bool_]:
    operator, value = condition.operator, condition.value
    if operator == "missing":
        return np.isnan(numbers)
    if value is None:
        others = numbers[(numbers != 0) & (numbers != 1) & ~np.isnan(numbers)]
        if len(others):
            raise _not_boolean(condition, others[0].item())
        return numbers == 1
    if isinstance(value, str | bool):
        return np.zeros(len(numbers), dtype=bool)
    # The largest number of the column's type that is at most the value. With it,
    # NumPy compares exactly, also whole numbers beyond 2**53.
    if numbers.dtype.kind != "f":
        below = value if abs(value) == math.inf else math.floor(value)
    else:
        below = float(value)
        below = math.nextafter(below, -math.inf) if below > value else below
    if operator == "=":
        return (numbers == below) & (below == value)
    return numbers <= below if operator == "<=" else numbers > below


def _kind(value: Value | None) -> str:
    return {str: "text", bool: "Booleans"}.get(type(value), "numbers")


def _not_boolean(condition: Condition, value: Value) -> ValueError:
    return ValueError(
        f"'{condition}' needs a Boolean column, but {condition.column!r} holds "
        f"{value!r}. Convert the column, or compare it with a value, as in "
        f"'{Condition(condition.column, '=', value)}'."
    )
