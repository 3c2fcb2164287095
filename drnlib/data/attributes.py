"""What kind of attribute a column is, and whether to learn from it. NumPy only."""

import datetime
import re
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from drnlib.data.cells import DateText
from drnlib.data.hashes import row_hashes
from drnlib.theory.columns import Column, Kind, Table
from drnlib.theory.rules import Value, plain, typed

# With this many values or fewer, a column is never taken for a key.
FEW_VALUES = 10
MAX_VALUES = 1000
FEW_REPEATS = 0.1  # the share of a key's rows that may repeat an earlier value
DENSE = 0.25  # whole numbers that fill this much of their range would repeat by chance
NEAR_COPY = 0.98  # of each class, and of each value of a column that copies it

# These are matched against a name's words, in lower case and joined by spaces.
NAMES_A_KEY = re.compile(r"\b(id|key)\b|\b(no|nr)$|^(index|unnamed 0)$")
HINTS_AT_A_KEY = re.compile(r"(id|number|num|nr|no|row|patient|case|subject|obs)\b")
NO_NAME = re.compile(r"(x )?\d*|unnamed [1-9]\d*")
WORD_BREAK = re.compile(
    r"[\W_]|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)"
)
NUMBERED = "looks like an identifier; rename it if it is a measurement"
DATES = "holds dates or times; derive a number, such as the year"
TIMES = (datetime.date, datetime.time, datetime.timedelta, DateText)


class Unusable(Exception):
    """A column gives no literals worth having. The message says why."""


@dataclass
class Attribute:
    """A training column, as far as its literals depend on it."""

    kind: Kind
    known: np.ndarray  # for each row: has it no gap?
    numbers: np.ndarray  # for each known row: its number, or its index in `values`
    values: list[Any]  # in the declared order, if there is one; none if numeric
    is_declared: bool = False  # as a Categorical's values are
    can_hold_gap: bool = True
    holds_times: bool = False  # then no row counts as known

    @property
    def n_gaps(self) -> int:
        """The number of rows with a gap."""
        return len(self.known) - len(self.numbers)

    def sorted_values(self) -> list[Value]:
        """Return the values in their order, or else Booleans, numbers and then text."""
        if self.kind == "ordered":
            return self.values
        distinct = {typed(v): v for v in self.values if v is not None}.values()
        return sorted(
            distinct, key=lambda v: (isinstance(v, str), type(v) is not bool, v)
        )


def describe(name: str, cells: Any) -> Attribute:
    """Tell a column's kind from its type."""
    dtype = getattr(cells, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind == "b":  # a wide table has thousands
        known, truths = np.ones(len(cells), bool), np.asarray(cells).view(np.uint8)
        return Attribute("boolean", known, truths, [False, True], True, False)
    kind, type_name = getattr(dtype, "kind", "O"), str(dtype).lower()
    if kind == "c":
        raise ValueError(f"Complex data not supported: convert the column {name!r}.")
    if type_name.startswith("dictionary<"):
        return describe(name, cells.array.__arrow_array__().to_pandas())
    if type_name == "category":
        return _categorical(cells)
    if kind in "mM" or type_name.startswith("period") or _holds_times(cells, kind):
        nothing = np.zeros(len(cells), bool), np.empty(0, int)
        return Attribute("nominal", *nothing, [], holds_times=True)
    column = Column(cells)
    if column.numbers is not None:
        known = ~np.isnan(column.numbers)
        numbers = column.numbers if known.all() else column.numbers[known]
        if kind == "f" and getattr(dtype, "itemsize", 8) == 4:
            numbers = numbers.astype(np.float32)  # so that 0.1 still reads as 0.1
        return Attribute("numeric", known, numbers, [])

    # A gap may have the code -1, which stands for the last value.
    codes = column.codes % len(column.values)
    known = np.array([value is not None for value in column.values])[codes]
    values = [value for value in column.values if value is not None]
    types = set(map(type, values))
    if kind == "b" or types == {bool}:
        truths = np.array(column.values, dtype=bool)[codes[known]].astype(int)
        return Attribute("boolean", known, truths, [False, True], True)
    # Numbers lose their type on the way through an array that also holds text.
    is_numeric = kind in "iu" or "decimal" in type_name or len(values) > FEW_VALUES
    if is_numeric and types <= {int, float}:
        numbers = np.array([value or 0 for value in column.values])
        numbers = numbers.astype(float) if numbers.dtype == object else numbers
        return Attribute("numeric", known, numbers[codes[known]], [])
    return Attribute("nominal", known, codes[known], column.values)


def _holds_times(cells: Any, kind: str) -> bool:
    sample = islice(cells, 1000) if kind == "O" else ()
    first = next((cell for cell in sample if plain(cell) is not None), None)
    return isinstance(first, TIMES)


def _categorical(cells: Any) -> Attribute:
    values = [v for v in map(plain, cells.dtype.categories) if v is not None]
    codes = np.asarray(getattr(cells, "cat", cells).codes)
    nominal = Attribute("nominal", codes >= 0, codes[codes >= 0], values, True)
    if cells.dtype.ordered:
        return replace(nominal, kind="ordered")
    is_boolean = set(map(type, values)) == {bool}
    return replace(nominal, kind="boolean") if is_boolean else nominal


def distinct_numbers(
    attribute: Attribute, labels: np.ndarray | None, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return a column's sorted numbers, and for each the weight of each class."""
    if labels is None and weights is None:  # several times faster
        values, counts = np.unique(attribute.numbers, return_counts=True)
        by_class = counts[:, None]
    else:
        values, places = np.unique(attribute.numbers, return_inverse=True)
        k = 1 if labels is None else labels.max() + 1
        places = places * k + (0 if labels is None else labels[attribute.known])
        known = None if weights is None else weights[attribute.known]
        by_class = np.bincount(places, known, len(values) * k).reshape(-1, k)
    # Whole numbers give the same literals as integers and as floats.
    if values.dtype.kind == "f" and is_whole(values) and (abs(values) < 2**53).all():
        values = values.astype(np.int64)
    return values, by_class


def describe_all(X: Any) -> dict[str, Attribute]:
    """Describe each column of a table, under the name that its literals give it."""
    table = Table(X)
    names = table.names
    table.require(names)
    if not table.n_rows or not names:
        raise ValueError(
            f"X is empty: it has {table.n_rows} row(s) and {len(names)} feature(s) "
            f"(shape={table.n_rows, len(names)}) while a minimum of 1 is required."
        )
    return {name: describe(name, table.cells(name)) for name in names}


def left_out(X: Any, y: Any = None) -> dict[str, str]:
    """Name the keys, free text and dates of a table, each with the reason and a cure.

    >>> X = {"row": np.arange(50), "year": np.arange(1970, 2020)}
    >>> left_out(X)
    {'row': 'looks like an identifier; rename it if it is a measurement'}
    """
    return unusable(Table(X), describe_all(X), y)


def leaks(X: Any, y: Any) -> tuple[dict[str, str], dict[str, str]]:
    """Name the columns that copy the class, and the kept ones that count up by one.

    Each has its warning. Only its name keeps a column of the second kind from being
    left out as a row number, so that warning is for a theory that uses it.

    >>> paid = np.arange(50) % 3 > 0
    >>> X = {"late": 1 - paid, "year": np.arange(1970, 2020)}
    >>> [list(columns) for columns in leaks(X, paid)]
    [['late'], ['year']]
    """
    table, attributes = Table(X), describe_all(X)
    classes, labels = np.unique(describe("y", y).numbers, return_inverse=True)
    copies = {
        name: f"The column {name!r} copies the class: it has one value for each. If "
        "it is not known before the class is, drop it and fit again."
        for name, attribute in attributes.items()
        if _copies_class(attribute, labels, len(classes))
    }
    keys = unusable(table, attributes, y)
    return copies, {
        name: f"The theory uses the column {name!r}, whose values count up by one. If "
        "it only numbers the rows, drop it and fit again."
        for name in unusable(table, attributes, y, attributes.keys() - keys)
        if name not in keys and attributes[name].kind == "numeric"
    }


def unusable(
    table: Table,
    attributes: Mapping[str, Attribute],
    y: Any,
    nameless: Container[str] = (),
) -> dict[str, str]:
    """Do what `left_out` does, for columns that are already described."""
    words = {name: "" if name in nameless else _words(name) for name in attributes}
    found = {name: DATES for name, a in attributes.items() if a.holds_times}
    suspects = {n: a for n, a in attributes.items() if _may_be_a_key(words[n], a)}
    varying = {name for name in attributes if suspects and _varies(attributes[name])}
    every = np.ones(table.n_rows, bool)
    for name, attribute in suspects.items():
        # Beside constants, a column without a name is as good as the only one.
        columns = varying if NO_NAME.fullmatch(words[name]) else attributes
        if why := _why(
            words[name], attribute, every, 1 if len(columns) > 1 else np.inf
        ):
            found[name] = why
    # Copies of a row repeat its key. Rows may show as copies only once a key is gone.
    while (rest := suspects.keys() - found) and len(varying - found.keys()) > 1:
        cells = [table.cells(name) for name in attributes if name not in found]
        hashes = row_hashes(cells if y is None else [*cells, y], table.n_rows)
        rows = np.zeros(table.n_rows, bool)
        rows[np.unique(hashes, return_index=True)[1]] = True
        copies = 1 / rows.mean()
        new = {n: _why(words[n], suspects[n], rows, copies) for n in rest}
        if not any(new.values()):
            break
        found |= {name: why for name, why in new.items() if why}
    return {name: found[name] for name in attributes if name in found}


def _why(words: str, attribute: Attribute, rows: np.ndarray, copies: float) -> str:
    """Say why a column with these words in its name is left out, by these `rows`.

    A few values on rows with many `copies` are categories, as are months beside their
    season. With infinitely many, no column is a key.
    """
    numbers = attribute.numbers[rows[attribute.known]]
    values, counts = np.unique(numbers, return_counts=True)
    n_rows, is_named = counts.sum(), NAMES_A_KEY.search(words)
    few = FEW_VALUES * (1 if is_named and copies < np.inf else copies)
    hardly_repeats = len(values) > few and len(values) >= (1 - FEW_REPEATS) * n_rows
    if attribute.kind == "numeric":
        is_dense = _counts_up if NO_NAME.fullmatch(words) else _is_dense
        is_key = hardly_repeats and (is_named or is_dense(values, n_rows))
        return NUMBERED if is_key else ""
    has_hint = is_named or HINTS_AT_A_KEY.search(words)
    is_key = hardly_repeats and (has_hint or len(values) == n_rows)
    # Text that never comes again teaches nothing, even as a table's only column.
    least = few if copies < np.inf else FEW_VALUES
    is_free_text = (counts == 1).sum() > max(least, n_rows / 2)
    is_too_varied = is_free_text or len(values) > MAX_VALUES
    if not is_key and (attribute.is_declared or not is_too_varied):
        return ""
    if not attribute.is_declared and {*map(type, attribute.values)} & {int, float}:
        return "mixes numbers and text; convert it with pandas.to_numeric"
    return (
        f"looks like an identifier or free text, with {len(values):,} values in "
        f"{n_rows:,} rows; make it {'an ordered' if is_key else 'a'} Categorical to "
        "use it"
    )


def _may_be_a_key(words: str, attribute: Attribute) -> bool:
    """Say whether a column's type and name leave it to its repeats to decide."""
    if attribute.kind != "numeric":
        return attribute.kind == "nominal" and len(attribute.values) > FEW_VALUES
    by_name = NAMES_A_KEY.search(words) or HINTS_AT_A_KEY.search(words)
    numbers = attribute.numbers
    if not (by_name or NO_NAME.fullmatch(words)) or not len(numbers):
        return False
    return is_whole(numbers) and int(numbers.max()) - int(numbers.min()) >= FEW_VALUES


def _words(name: str) -> str:
    return " ".join(WORD_BREAK.sub(" ", name).lower().split())


def is_whole(numbers: np.ndarray) -> bool:
    """Say whether all of some numbers are whole."""
    return bool((numbers == numbers.round()).all() and np.isfinite(numbers).all())


def _is_dense(values: np.ndarray, n_rows: int, margin: int = 0) -> bool:
    """Say whether whole numbers lie so close that chance would repeat far more."""
    fill = len(values) / (values.item(-1) - values.item(0) + 1)
    by_chance = n_rows * fill / 2  # about this many draws would repeat an earlier one
    return fill >= DENSE and n_rows - len(values) + margin <= by_chance / 2


def _counts_up(values: np.ndarray, n_rows: int) -> bool:
    """Say whether whole numbers are a run, or beyond doubt a sample of one."""
    by_one = np.diff(values) == 1
    return bool(by_one.all() or (by_one.any() and _is_dense(values, n_rows, 10)))


def _varies(attribute: Attribute) -> bool:
    numbers = attribute.numbers
    return bool(len(numbers) and (attribute.n_gaps or (numbers != numbers[0]).any()))


def _copies_class(attribute: Attribute, labels: np.ndarray, k: int) -> bool:
    """Say whether a column has one value for each of `k` classes, but for slips."""
    if len(labels) <= FEW_VALUES or len(np.unique(attribute.numbers[:1000])) > k:
        return False
    values, codes = np.unique(attribute.numbers, return_inverse=True)
    cells = np.full(len(labels), len(values))  # the gaps may stand for a class
    cells[attribute.known] = codes
    table = np.bincount(k * cells + labels, minlength=k * k)[: k * k].reshape(k, k)
    is_pure = all((table.max(i) > NEAR_COPY * table.sum(i)).all() for i in (0, 1))
    return is_pure and len(values) <= k and table.sum() > len(labels) / 2
