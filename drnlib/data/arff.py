"""Weka's ARFF files, dense and sparse."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any

import numpy as np

from drnlib.data.cells import DateText

# Of each attribute: its values, or "numeric", "string" or "date".
Types = dict[str, str | list[str]]

# SciPy's reader takes no string attributes, accents or sparse rows.
QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# For Weka, a no-break space is part of a word.
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\0- ,{{}}%]+")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC = ("numeric", "real", "integer")
# The letters of Java's date formats, and what strptime calls them.
DATE_FIELDS = {
    "yy": "%y",
    "y": "%Y",
    "MMMM": "%B",
    "MMM": "%b",
    "M": "%m",
    "d": "%d",
    "H": "%H",
    "h": "%I",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "a": "%p",
    "D": "%j",
    "EEEE": "%A",
    "E": "%a",
    "Z": "%z",
    "X": "%z",
    "z": "%Z",
}


def is_arff(lines: Iterable[str]) -> bool:
    """Is the first line that is not a comment ``@relation``?"""
    first = next((line for line in lines if line.strip()[:1] not in "%"), "")
    return first.lstrip().lower().startswith("@relation")


def read_arff(lines: Iterable[str]) -> tuple[dict[str, np.ndarray], Types]:
    """The columns, and the types that the header declares."""
    types: Types = {}
    formats = []
    rows = []
    in_data = False
    for number, line in enumerate(lines, start=1):
        tokens = [token for token in TOKEN.findall(line) if token[0] != "%"]
        try:
            if tokens and in_data:
                rows.append(_row(tokens, types))
            elif tokens and tokens[0].lower() == "@attribute":
                _declare(tokens[1:], types)
                formats.append(_unquote(tokens[-1]))
            elif tokens:
                in_data = tokens[0].lower() == "@data"
        except ValueError as error:
            raise ValueError(f"Line {number} of the ARFF file: {error}.") from None
    if not rows:
        raise ValueError("The ARFF file has no rows after a line with @data.")
    columns = {}
    for name, form, cells in zip(types, formats, zip(*rows, strict=True), strict=True):
        if types[name] == "date":
            cells = tuple(cell and _date(cell, form) for cell in cells)
        columns[name] = np.array(cells, float if types[name] in NUMERIC else object)
    return columns, types


def _date(cell: str, form: str) -> DateText:
    """A date in ISO 8601, which is also the format if none is declared."""

    def field(found: re.Match[str]) -> str:
        return found[1] or DATE_FIELDS.get(found[0]) or DATE_FIELDS[found[2]]

    with suppress(ValueError, KeyError, re.error):
        pattern = re.sub(r"'([^']+)'|([A-Za-z])\2*", field, form)
        cell = datetime.strptime(cell, pattern).isoformat()
    return DateText(cell)


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda m: ESCAPES.get(m[1], m[1]), token[1:-1])


def _declare(tokens: list[str], types: Types) -> None:
    if len(tokens) < 2 or tokens[1].lower() not in ("{", "string", "date", *NUMERIC):
        raise ValueError("an attribute is numeric, string, date or a {list of values}")
    name = _unquote(tokens[0])
    if name in types:
        raise ValueError(f"the attribute {name!r} is declared twice")
    values = dict.fromkeys(_unquote(token) for token in tokens[2:] if token != "}")
    types[name] = list(values) if tokens[1] == "{" else tokens[1].lower()


def _row(tokens: list[str], types: Types) -> list[Any]:
    if tokens[0] == "{":
        # A sparse row omits zeros, and a nominal attribute's zero is its first value.
        given = dict(zip(map(int, tokens[1:-1:2]), tokens[2::2], strict=False))
        zeros = [repr(k[0]) if isinstance(k, list) else "0" for k in types.values()]
        tokens = [given.pop(j, zero) for j, zero in enumerate(zeros)]
        tokens += given.values()
    if len(tokens) != len(types):
        raise ValueError(f"it has {len(tokens)} values for {len(types)} attributes")
    row: list[Any] = []
    for token, (name, kind) in zip(tokens, types.items(), strict=True):
        value = None if token == "?" else _unquote(token)
        if value is not None and isinstance(kind, list) and value not in kind:
            raise ValueError(f"{value!r} is not among the declared values of {name!r}")
        row.append(float(value) if value is not None and kind in NUMERIC else value)
    return row
