"""The tables that the widgets work on: named ones, a caller's, and a reader's file."""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import fields
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from drnlib.data import bundled, generators
from drnlib.data.options import Options
from drnlib.data.reading import read_columns
from drnlib.theory import columns
from drnlib.theory.rules import plain
from drnlib.viz.widgets.controls import MAX_BYTES, OWN, Pick, SettingError

MAX_COLUMNS, MAX_CLASSES = 200, 20
AS_IN_PYTHON = 'Write the options as in Python: sep=";", skip=2, missing=["n/a"]'
COMPASS = ["NW", "N", "NE", "W", "C", "E", "SW", "S", "SE"]

Columns = dict[str, Any]


class Table(NamedTuple):
    """Columns and their labels, with the Python `source` that gives X and y."""

    X: Columns
    y: np.ndarray
    source: str
    order: tuple[Any, ...] = ()  # of the classes, if they have one
    row_names: np.ndarray | None = None  # a DataFrame's index


# Settings name these by their key, so no rows are saved with a notebook or a link.
KEPT: dict[str, Table | bytes] = {}


@contextmanager
def noted() -> Iterator[list[str]]:
    """Gather the warnings of some work, for a view to show once it has ended."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield notes
    for_users = (w.message for w in caught if issubclass(w.category, UserWarning))
    notes += dict.fromkeys(map(str, for_users))


def keep(X: Any, y: Any = None) -> Any:
    """Return the setting for a table. That of a built-in one is its name."""
    from drnlib import datasets

    name, source = "your table", "# X and y are your table and its classes."
    if isinstance(X, str) and X in datasets.NAMES and X != "tic-tac-toe":
        name, source = X, f'X, y = datasets.load("{X}")'
        X, y = datasets.load(X)
    elif y is None and (np.isscalar(X) or (isinstance(X, dict) and "table" in X)):
        return X
    elif y is None or np.isscalar(X) or np.isscalar(y):
        raise ValueError("Pass a table and its classes, as X, y; or a dataset's name.")
    table, labels = columns.Table(X), columns.as_array(y)
    if labels.shape not in [(table.n_rows,), (table.n_rows, 1)]:
        raise ValueError(
            f"y needs a class for each of the {table.n_rows} rows of X, but its shape "
            f"is {labels.shape}."
        )
    table.require(table.counts)
    check_width(len(table.counts))
    kept = {name: as_column(table.cells(name)) for name in table.names}
    is_ordered = getattr(getattr(y, "dtype", None), "ordered", False)
    order = tuple(map(plain, y.dtype.categories)) if is_ordered else ()
    index = X.index.to_numpy(object, copy=True) if hasattr(X, "iloc") else None
    key = f"{OWN}{len(KEPT)}:{name}"
    KEPT[key] = Table(kept, labels.ravel().copy(), source, order, index)
    return key


def check_width(n_columns: int) -> None:
    if not 0 < n_columns <= MAX_COLUMNS:
        raise ValueError(
            f"The table has {n_columns:,} columns beside its classes, and a widget "
            f"takes 1 to {MAX_COLUMNS}. The estimators take more."
        )


def as_column(cells: Any) -> Any:
    """Copy a column. One from pandas stays so, since its type may declare an order."""
    return deepcopy(cells if hasattr(cells, "iloc") else columns.as_array(cells))


@lru_cache(maxsize=4)
def read(table: str, options: str) -> tuple[Columns, list[str]]:
    """Read a file as `read_table` does, and return its columns and the warnings."""
    data = KEPT[table] if table in KEPT else bundled.path(table).read_bytes()
    assert isinstance(data, bytes)
    try:
        if len(data) > MAX_BYTES:
            raise ValueError(
                f"The file is larger than this page's limit of {MAX_BYTES / 1e6:g} MB. "
                "Save a sample of its rows, or use the workbench."
            )
        if data.startswith(b"\x1f\x8b"):  # it could unpack to far more than the limit
            raise ValueError("The file is packed. Save it as CSV, or unpack it.")
        with noted() as notes:
            X = read_columns(data, **keywords(options))
        check_width(len(X) - 1)
    except ValueError as error:
        raise SettingError("dataset", str(error)) from error
    except (TypeError, LookupError) as error:
        cure = f"The file cannot be read with the options {options}. {AS_IN_PYTHON}"
        raise SettingError("dataset", cure) from error
    return X, notes


def keywords(text: str) -> dict[str, Any]:
    """Read text such as ``sep=";", skip=2``. None of it is run."""
    given = None
    with suppress(SyntaxError, ValueError):
        match ast.parse(f"read({text})", mode="eval").body:
            case ast.Call(ast.Name(), [], pairs):
                given = {str(k.arg): ast.literal_eval(k.value) for k in pairs}
    if given is None:
        raise ValueError(AS_IN_PYTHON)
    known = [field.name for field in fields(Options)]
    if unknown := given.keys() - known:
        raise ValueError(f"{min(unknown)} is no option. There are {', '.join(known)}.")
    return given


def is_file(table: int | str) -> bool:
    return table in bundled.NAMES or isinstance(KEPT.get(str(table)), bytes)


def title(table: int | str) -> str:
    """Return a table's name, as the menu has it."""
    if isinstance(table, int):
        return f"artificial {table}"
    return table.split(":", 2)[-1]


def target_of(pick: Pick, X: Columns) -> str:
    """Return the chosen column, or else the last one that could hold classes."""
    if pick.target in X:
        return pick.target
    fitting = (n for n in reversed(X) if 1 < len(classes(X[n])) <= MAX_CLASSES)
    return next(fitting, [*X][-1])


def classes(y: np.ndarray) -> Counter[Any]:
    """Count the rows of each class. A gap is no class."""
    return Counter(label for label in map(plain, y.tolist()) if label is not None)


@lru_cache(maxsize=8)
def load(dataset: int | str | Pick) -> Table:
    """Return a table as it is: with all of its rows, and its own classes."""
    pick = Pick.of(dataset)
    name = pick.table
    if isinstance(name, str) and is_file(name):
        X = dict(read(name, pick.options)[0])
        target, options = target_of(pick, X), pick.options and f", {pick.options}"
        source = f'X, y = datasets.load("{name}")'
        if name in KEPT:
            source = (
                f"from drnlib import read_table\n\n"
                f"X = read_table({title(name)!r}{options})\ny = X.pop({target!r})"
            )
        return Table(X, X.pop(target), source)
    if isinstance(kept := KEPT.get(str(name)), Table):
        return kept
    if name == "tic-tac-toe":
        squares, y = generators.tic_tac_toe()
        source = f'X, y = datasets.load("tic-tac-toe")\nX.columns = {COMPASS}'
        return Table(dict(zip(COMPASS, squares.values(), strict=True)), y, source)
    if name == "parity":
        return Table(*generators.parity(5, idle=5), "X, y = datasets.parity(5, idle=5)")
    if isinstance(name, str):
        raise SettingError("dataset", "That table is not here. Choose its file again.")
    return Table(*generators.artificial(name), f"X, y = datasets.artificial({name})")
