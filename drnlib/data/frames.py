"""`read_table`: a file's typed columns as a DataFrame, with the types of pandas."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd

from drnlib.data import bulk
from drnlib.data.cells import DAY_AND_MONTH, Cells
from drnlib.data.options import Options
from drnlib.data.reading import read


def read_table(
    path: str | os.PathLike[str] | IO[Any] | bytes,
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
    all_rows: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, UCI ``.data``, ARFF or xlsx file, gzipped or not.

    The format, encoding, separator, header and column types are found from the
    content. Where the file is ambiguous, an error names the argument that settles
    it. Where something is left out or guessed, a warning says so.

    Parameters
    ----------
    path : str, path, open file or bytes
        The file, or its bytes.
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
        Names for all the columns, in place of the header's.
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
    all_rows : bool, default=False
        Keep every row below the header, even if it looks like a total, a note or
        a row of units.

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
    options = Options(**{n: value for n, value in locals().items() if n != "path"})
    read_dates = partial(_dates, day_first=day_first)
    columns, declared = read(path, options, read_dates, _take, bulk.gather)
    return pd.DataFrame({n: _typed(c, declared.get(n)) for n, c in columns.items()})


def _take(values: np.ndarray, codes: np.ndarray) -> pd.Series:
    """A column from its different values, which alone need pandas' conversion."""
    is_boolean = (
        values.dtype == object and pd.api.types.infer_dtype(values) == "boolean"
    )
    column = pd.Series(values, dtype="boolean" if is_boolean else None)
    return column.take(codes).reset_index(drop=True)


def _typed(cells: Any, declared: str | list[str] | None) -> Any:
    if isinstance(declared, list):
        return pd.Categorical(cells, categories=declared)
    if declared == "date":
        cells = [cell and str(cell) for cell in cells]  # pandas 2 takes only plain text
        with suppress(ValueError):
            return pd.to_datetime(cells, format="ISO8601")
    return cells


def _dates(column: Cells, filled: list[str], day_first: bool | None) -> Any:
    """The column as dates, or None if some cell only has the shape of one."""
    parts = [found for value in filled if (found := DAY_AND_MONTH.fullmatch(value))]
    days_lead = any(int(found[1]) > 12 for found in parts)
    months_lead = any(int(found[3]) > 12 for found in parts)
    is_open = parts and not days_lead and not months_lead
    if (days_lead and months_lead) or 0 < len(parts) < len(filled):
        return None
    zoned = any(re.search(r":\d\d.*(Z|[-+]\d\d:?\d\d)$", value) for value in filled)
    days_lead = bool(day_first) if is_open else days_lead
    try:
        dates = pd.to_datetime(filled, format="mixed", dayfirst=days_lead, utc=zoned)
    except (ValueError, OverflowError):
        return None
    if is_open and day_first is None:
        raise ValueError(
            f"{column.where(filled[0])}, and no date there shows whether the day "
            "or the month comes first. Pass day_first=True or day_first=False."
        )
    places = column.spread({value: i for i, value in enumerate(filled)}, int, gap=-1)
    return dates.array.take(places, allow_fill=True)
