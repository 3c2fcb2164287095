"""Weka's ARFF files, dense and sparse."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

# SciPy's reader takes no string attributes, accents or sparse rows.
QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
TOKEN = re.compile(rf"{QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC = ("numeric", "real", "integer")


def is_arff(lines: Iterable[str]) -> bool:
    """Is the first line that is not a comment ``@relation``?"""
    first = next((line for line in lines if line.strip()[:1] not in "%"), "")
    return first.lstrip().lower().startswith("@relation")


def read_arff(lines: Iterable[str]) -> pd.DataFrame:
    """The table, with the types that its header declares."""
    types: dict[str, str | list[str]] = {}
    rows = []
    in_data = False
    for number, line in enumerate(lines, start=1):
        tokens = [token for token in TOKEN.findall(line) if token[0] != "%"]
        try:
            if tokens and in_data:
                rows.append(_row(tokens, types))
            elif tokens and tokens[0].lower() == "@attribute":
                _declare(tokens[1:], types)
            elif tokens:
                in_data = tokens[0].lower() == "@data"
        except ValueError as error:
            raise ValueError(f"Line {number} of the ARFF file: {error}.") from None
    if not rows:
        raise ValueError("The ARFF file has no rows after a line with @data.")
    table = pd.DataFrame(rows, columns=list(types))
    for name, kind in types.items():
        if isinstance(kind, list):
            table[name] = pd.Categorical(table[name], categories=kind)
        elif kind in NUMERIC:
            table[name] = table[name].astype(float)
        elif kind == "date":
            table[name] = _dates(table[name])
    return table


def _dates(column: pd.Series) -> pd.Series:
    try:
        return pd.to_datetime(column, format="ISO8601")
    except ValueError:
        return column


def _unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda m: ESCAPES.get(m[1], m[1]), token[1:-1])


def _declare(tokens: list[str], types: dict[str, str | list[str]]) -> None:
    if len(tokens) < 2 or tokens[1].lower() not in ("{", "string", "date", *NUMERIC):
        raise ValueError("an attribute is numeric, string, date or a {list of values}")
    name = _unquote(tokens[0])
    if name in types:
        raise ValueError(f"the attribute {name!r} is declared twice")
    values = dict.fromkeys(_unquote(token) for token in tokens[2:] if token != "}")
    types[name] = list(values) if tokens[1] == "{" else tokens[1].lower()


def _row(tokens: list[str], types: dict[str, str | list[str]]) -> list[Any]:
    if tokens[0] == "{":
        # A sparse row omits zeros, and a nominal attribute's zero is its first value.
        given = dict(zip(map(int, tokens[1:-1:2]), tokens[2::2], strict=False))
        zeros = [repr(k[0]) if isinstance(k, list) else "0" for k in types.values()]
        tokens = [given.pop(j, zero) for j, zero in enumerate(zeros)] + [
            *given.values()
        ]
    if len(tokens) != len(types):
        raise ValueError(f"it has {len(tokens)} values for {len(types)} attributes")
    row: list[Any] = []
    for token, (name, kind) in zip(tokens, types.items(), strict=True):
        value = None if token == "?" else _unquote(token)
        if value is not None and isinstance(kind, list) and value not in kind:
            raise ValueError(f"{value!r} is not among the declared values of {name!r}")
        row.append(float(value) if value is not None and kind in NUMERIC else value)
    return row
