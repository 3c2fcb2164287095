"""`read_table`: from a file as people save it to a DataFrame."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import chain, count, repeat
from typing import IO, Any

import numpy as np
import pandas as pd

from drnlib.data import files, layout
from drnlib.data.arff import is_arff, read_arff
from drnlib.data.cells import tidy
from drnlib.data.conversion import Cells, Converter
from drnlib.data.notices import warn
from drnlib.network.checks import as_count


def read_table(
    path: str | os.PathLike[str] | IO[Any],
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    names: Iterable[str] | None = None,
    skip: int | None = None,
    sheet: str | int | None = None,
    missing: Iterable[str | float] = (),
    text: Iterable[str] = (),
    day_first: bool | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, UCI ``.data``, ARFF or xlsx file, gzipped or not.

    The format, encoding, separator, header and column types are found from the
    content. Where the file is ambiguous, an error names the argument that settles
    it. Where something is left out or guessed, a warning says so.

    Parameters
    ----------
    path : str, path or open file
        The file.
    sep : str, optional
        The character between cells. ``" "`` stands for any run of spaces and tabs.
    decimal : {".", ","}, optional
        The decimal mark in numbers such as ``1,234``, which can be read both ways.
    encoding : str, optional
        The encoding of a text file, such as ``"cp1250"``.
    header : bool, optional
        Whether the table's first row names the columns. If it does not, they are
        called ``x0``, ``x1``, ...
    names : list of str, optional
        Names for all the columns, in place of those.
    skip : int, optional
        The number of lines above the table.
    sheet : str or int, optional
        A workbook's sheet, by name or by position from 0.
    missing : list of str or numbers, optional
        Further marks for a missing value, such as ``["unknown", -999]``.
    text : list of str, optional
        Columns to keep as text, such as postcodes. Only an empty cell, or one of
        `missing`, is a gap there.
    day_first : bool, optional
        Whether ``01/02/2024`` is in February, if no other date shows it.

    Returns
    -------
    DataFrame
        Columns of integers, floats, Booleans, dates or text. An ARFF file has the
        types that it declares, and of the arguments above only `encoding` applies.

    Examples
    --------
    >>> from io import StringIO
    >>> from drnlib import read_table
    >>> read_table(StringIO("Flats\\n\\nrent;garage\\n1.250,5; None\\n?;double\\n"))
         rent  garage
    0  1250.5    None
    1     NaN  double
    """
    _check_options(sep, decimal, header, skip, day_first)
    data = files.read_bytes(path)
    is_workbook = data.startswith(b"PK\x03\x04")
    if is_workbook:
        rows = files.workbook_rows(data, sheet, skip or 0)
    else:
        encoding = encoding or files.find_encoding(data)
        if is_arff(files.lines(data, encoding)):
            if names is not None or _as_list(missing) or _as_list(text):
                raise ValueError(
                    "An ARFF file declares its names, types and gaps. Leave out "
                    "names=, text= and missing=, and change the table afterwards."
                )
            return read_arff(files.lines(data, encoding))
        sep, rows = files.text_rows(data, encoding, sep, skip or 0)
    first, width, body = layout.find_table(rows, header, skip is None, is_workbook)
    arrays, lines = layout.gather(body, width, is_workbook)
    columns = _name_columns(first, arrays, lines, names)

    marks, as_text = set(_as_list(missing)), _as_list(text)
    if unknown := [name for name in as_text if name not in columns]:
        raise ValueError(f"text= names {unknown}, but the columns are {list(columns)}.")
    # Semicolons are used where the comma is the decimal mark, but not only there.
    likely_mark = None if sep == ";" or is_workbook else "."
    converter = Converter(marks, decimal, day_first, likely_mark, not is_workbook)
    table = converter.convert([c for c in columns.values() if c.name not in as_text])
    for name in as_text:
        kept = set(columns[name].distinct[1]) - marks - {""}
        table[name] = columns[name].spread({value: value for value in kept})
    return pd.DataFrame({name: table[name] for name in columns})


def _check_options(
    sep: Any, decimal: Any, header: Any, skip: Any, day_first: Any
) -> None:
    if sep is not None and (
        not isinstance(sep, str) or len(sep) != 1 or sep in '"\r\n'
    ):
        raise ValueError(
            f"sep must be one character (' ' for any spaces), not {sep!r}."
        )
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    # pandas' header=0 means the opposite of False.
    for name, value in (("header", header), ("day_first", day_first)):
        if value is not None and not isinstance(value, bool):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
    if skip is not None:
        as_count(skip, "skip", 0)


def _as_list(values: Any) -> list[str]:
    is_one = isinstance(values, str) or not isinstance(values, Iterable)
    return [tidy(str(value)) for value in ([values] if is_one else values)]


def _name_columns(
    header: list[str] | None, arrays: list[np.ndarray], lines: np.ndarray, names: Any
) -> dict[str, Cells]:
    """Give each column a name of its own, and drop those with no name and no cells."""
    found = [
        (" ".join(name.split()), array)
        for name, array in zip(chain(header or [], repeat("")), arrays, strict=False)
        if name or np.strings.str_len(np.strings.strip(array)).any()
    ]
    if names is not None:
        names = _as_list(names)
        if len(names) != len(found):
            raise ValueError(f"names= has {len(names)} names for {len(found)} columns.")
        found = [(name, array) for name, (_, array) in zip(names, found, strict=True)]
    given = {name for name, _ in found}
    columns: dict[str, Cells] = {}
    for j, (name, array) in enumerate(found):
        # pandas and R write their row labels as a first column without a name.
        is_index = header and j == 0 and not name and len(set(array)) == len(array)
        new = stem = name or ("index" if is_index else f"x{j}")
        copies = count(2)
        while new in columns or (new != name and new in given):
            new = f"{stem}_{next(copies)}"
        if name and new != name:
            warn(f"Another column {name!r} is renamed {new!r}.")
        columns[new] = Cells(new, array, lines)
    return columns
