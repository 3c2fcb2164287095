"""From a file as people save it to typed columns. NumPy only."""

from collections.abc import Callable
from itertools import count
from typing import Any

import numpy as np

from drnlib._common.notices import warn
from drnlib.data import arff, files, layout
from drnlib.data.cells import END, Cells
from drnlib.data.conversion import Converter, DateReader, mark_dates
from drnlib.data.options import Options
from drnlib.data.workbook import workbook_rows

Columns = dict[str, np.ndarray]


def read_columns(source: Any, **options: Any) -> Columns:
    """`read_table` without pandas: return an array for each column, by name.

    `source` is a path, an open file or a file's bytes. The options, warnings and
    errors are those of `read_table`, but dates are only recognised: they stay text,
    which `Encoder` leaves out. Text, and Booleans with gaps, are arrays of objects.

    >>> read_columns(b"age;home\\n23;rent\\n?;own\\n")
    {'age': array([23., nan]), 'home': array(['rent', 'own'], dtype=object)}
    """
    return read(source, Options(**options))[0]


def read(
    source: Any,
    options: Options,
    read_dates: DateReader = mark_dates,
    take: Callable[[np.ndarray, np.ndarray], Any] = np.take,
    gather_quickly: Callable[..., list[Cells] | None] = lambda *_: None,
) -> tuple[Columns, arff.Types]:
    """Return a file's columns, and the types that the file declares, if any.

    The last three arguments are where `read_table` brings in pandas.
    """
    data, encoding = files.read_bytes(source, options.encoding)
    if is_workbook := data.startswith(b"PK\x03\x04"):
        sep, rows = "", workbook_rows(data, options.sheet, options.skip or 0)
    elif arff.is_arff(files.lines(text := files.read_text(data, encoding))):
        if options.names is not None or options.missing or options.text:
            raise ValueError(
                "An ARFF file declares its names, types and gaps. Leave out "
                "names=, text= and missing=, and change the table afterwards."
            )
        return arff.read_arff(files.lines(text))
    else:
        text, sep, skip = files.find_dialect(text, options.sep, options.skip or 0)
        rows = files.text_rows(text, sep, skip)
    found = layout.find_table(rows, options, is_workbook)
    columns = None if is_workbook else gather_quickly(text, sep, found, options)
    columns = columns or layout.gather(found, is_workbook, options.all_rows)
    columns = _name_columns(found.header, columns, options.names)

    # Semicolons are used where the comma is the decimal mark, but not only there.
    likely_mark = None if sep == ";" or is_workbook else "."
    converter = Converter(
        options.missing, options.decimal, read_dates, take, likely_mark, not is_workbook
    )
    return converter.convert(columns, options.text), {}


def _name_columns(
    header: list[str] | None, columns: list[Cells], names: list[str] | None
) -> list[Cells]:
    """Give each column a name of its own, and drop those with no name and no cells."""
    for column, name in zip(columns, header or [], strict=False):
        column.name = " ".join(name.split())
    columns = [c for c in columns if c.name or c.text.replace(END, "").strip()]
    names = [column.name for column in columns] if names is None else names
    if len(names) != len(columns):
        raise ValueError(f"names= has {len(names)} names for {len(columns)} columns.")
    given, taken = set(names), set()
    for j, (column, name) in enumerate(zip(columns, names, strict=True)):
        # pandas and R write their row labels as a first column without a name.
        is_index = header and j == 0 and not name and column.is_unique
        new = stem = name or ("index" if is_index else f"x{j}")
        copies = count(2)
        while new in taken or (new != name and new in given):
            new = f"{stem}_{next(copies)}"
        if name and new != name:
            warn(f"Another column {name!r} is renamed {new!r}.")
        column.name = new
        taken.add(new)
    return columns
