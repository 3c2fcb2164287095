"""The fast twin of `layout.gather`: pandas splits a long body that needs no repair."""

import csv
import io
import re
from functools import cache
from itertools import zip_longest

import numpy as np
import pandas as pd

from drnlib.data.cells import END, Cells, tidy
from drnlib.data.conversion import PADDED, plain_numbers
from drnlib.data.files import SEPARATORS
from drnlib.data.layout import TOTAL, Layout
from drnlib.data.options import Options

MIN_ROWS = 1000  # for fewer, calling pandas saves nothing
WORD = "[A-DF-Za-df-z]"  # no number has such a letter
# Before version 3.1, pandas may get a float's last digit wrong by default.
IS_OLD = [*map(int, pd.__version__.split(".")[:2])] < [3, 1]
EXACT = {"float_precision": "round_trip"} if IS_OLD else {}


def gather(text: str, sep: str, layout: Layout, options: Options) -> list[Cells] | None:
    """The columns of a file's text, or None if a row may need a closer look."""
    if not layout.sample or sep not in SEPARATORS:
        return None
    first = layout.sample[0][0]
    body = text.split("\n", first - 1)[-1].rstrip("\n")
    lines = range(first, first + body.count("\n") + 1)
    if len(lines) < MIN_ROWS or _may_drop_a_row(body, sep):
        return None
    by_column = zip_longest(*(cells for _, cells in layout.sample), fillvalue="")
    samples = dict(enumerate(map(END.join, by_column)))
    # pandas may convert a column whose sample is plain numbers, unless they could be
    # codes such as 007. The rest stay text.
    convert = not options.missing and not options.text
    padded = rf'0(?<![^\s"{re.escape(sep)}]0)\d++(?![-:./])'
    has_padding = cache(lambda: re.search(padded, body))
    gaps, as_text = {}, {}
    for j, sample in samples.items():
        numbers, marks = plain_numbers(sample, set())
        is_plain = convert and numbers is not None and not np.isnan(numbers).all()
        if is_plain and not (PADDED.search(sample) if "." in sample else has_padding()):
            # Among whole numbers a gap would make floats, and hide a later 1.000.
            gaps[j] = marks if "." in sample else set()
        elif not (convert and numbers is None and re.search(WORD, sample)):
            as_text[j] = object
    try:
        frame = pd.read_csv(
            io.BytesIO(body.encode()),
            sep=sep,
            header=None,
            skipinitialspace=True,
            dtype=as_text,
            na_values={j: marks for j, marks in gaps.items() if marks},
            keep_default_na=False,
            low_memory=False,
            **EXACT,
        )
    except ValueError:
        return None
    if frame.shape != (len(lines), layout.width) or len(samples) != layout.width:
        return None
    columns, n_separators = [], body.count(sep)
    for j, cells in frame.items():
        is_number = j in gaps and cells.dtype == (
            float if "." in samples[j] else np.int64
        )
        if is_number and not (cells.abs() >= 2**53).any():
            columns.append(Cells(samples[j], lines, numbers=cells.to_numpy()))
            continue
        rows, found = cells.factorize()
        values = found.astype(object)
        if values.inferred_type not in ("string", "boolean") or rows.min() < 0:
            return None  # pandas has lost the text
        values = [*map(str, values)]
        if max(map(len, values)) > csv.field_size_limit():
            return None
        columns.append(Cells(END.join(values), lines, rows))
        if sep in columns[-1].text:
            n_separators -= np.array([v.count(sep) for v in values])[rows].sum()
    names = zip(layout.repeatable_header, columns, strict=False)
    if layout.repeatable_header and all(
        n in c.text and n in c.values for n, c in names
    ):
        return None
    # pandas fills up a short row without a word.
    return columns if n_separators == len(lines) * (layout.width - 1) else None


def _may_drop_a_row(body: str, sep: str) -> bool:
    """Is a row empty, or could the last be a note or a total?"""
    last = re.findall(rf'"[^"]*"|[^"{re.escape(sep)}]+', body[body.rfind("\n") + 1 :])
    label, *others = [*filter(None, (tidy(cell.strip('"')) for cell in last))] or [""]
    has_empty_row = re.search(rf'\n[\s"{re.escape(sep)}]*\n', body)
    return bool(has_empty_row or not others or TOTAL.fullmatch(label))
