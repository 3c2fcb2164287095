"""A file's cells, and what one of them may be: a gap, a number or a date."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

END = "\0"  # between the cells of a column, none of which holds it

GAPS = {
    *("", "?", "NaN", "nan", "NULL", "null", "N/A", "n/a", "<NA>", "NaT", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *("#SPILL!", "#CALC!", "#FIELD!", "#BLOCKED!", "#CONNECT!", "#BUSY!", "#UNKNOWN!"),
}
# Among words these may be categories: North America, no garage, the class "-".
MAYBE_GAPS = {
    *("na", "n.a.", "n/a", "nan", "null", "none", "missing"),
    *(".", "..", "-", "--", "–", "—"),
}

CURRENCY = "[$€£¥₹]"
AMOUNT = re.compile(
    rf"(?P<sign>[-+(]?)(?:(?P<before>{CURRENCY}) ?(?P<inner>-?))?"
    r"(?P<digits>[.,]?\d(?:[\d.,']| (?=\d{3}))*)(?P<exponent>e[-+]?\d{1,3})?"
    rf"(?: ?(?P<after>%|{CURRENCY}|°[CF]?|[kmc]?[gm]|(?<= )[^\W\d]+))?(?P<end>[-)]?)",
    re.IGNORECASE,
)
SCALE = re.compile(
    r"M|(?i:k|b|[mbt]n|mil|mio|mrd|mln|tsd|(hundred|thousand|lakh|crore|[mbt]r?ill)\w*)"
)
# How digits are written with each decimal mark. Group 1 is the thousands mark.
DIGITS = {
    ".": re.compile(r"(?:[1-9]\d{0,2}([,' ])\d{3}(?:\1\d{3})*|\d*)(?:\.\d*)?"),
    ",": re.compile(r"(?:[1-9]\d{0,2}([.' ])\d{3}(?:\1\d{3})*|\d*)(?:,\d+)?"),
}
TIME = r"([ T]\d\d?:\d\d.*)?"
DAY_AND_MONTH = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(\d{{4}}|(?<=/)\d\d){TIME}")
DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?[- ][A-Z][a-z]{2,8}[- ]\d{4}"
    rf"|[A-Z][a-z]{{2,8}} \d\d?, \d{{4}}){TIME}"
)


class Amount(NamedTuple):
    """A number as Python writes it, for each decimal mark that makes sense of it."""

    readings: dict[str, str]
    unit: str
    scale: str  # a word that may multiply the number, such as "million"


class DateText(str):
    """A date, as the file spells it."""


@dataclass
class Cells:
    """A column as the file has it, with the line of each row."""

    text: str  # one string takes a fraction of the memory of one for each cell
    lines: Sequence[int]
    rows: Any = ...  # each row's place in the text, if that has each cell only once
    numbers: np.ndarray | None = None  # if known already; the text is then a sample
    name: str = ""

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, list[str]]:
        places: dict[str, int] = {}
        cells = map(str.strip, tidy(self.text).split(END))
        codes = [places.setdefault(cell, len(places)) for cell in cells]
        return np.array(codes)[self.rows], list(places)

    @property
    def values(self) -> list[str]:
        """The different values, tidied."""
        return self._distinct[1]

    @property
    def codes(self) -> np.ndarray:
        """Each row's place among the `values`."""
        return self._distinct[0]

    @property
    def is_unique(self) -> bool:
        """Has each row a value of its own?"""
        keys = self.codes if self.numbers is None else self.numbers
        return len(np.unique(keys)) == len(keys)

    def spread(self, new: dict, dtype: Any = object, gap: Any = np.nan) -> np.ndarray:
        """The column with each value replaced, by a gap if it has no replacement."""
        return np.array([new.get(v, gap) for v in self.values], dtype)[self.codes]

    def where(self, value: str) -> str:
        """The start of a message about a value."""
        line = self.lines[int(np.argmax(self.codes == self.values.index(value)))]
        return f"Line {line} has {value[:60]!r} in the column {self.name!r}"


def tidy(cell: str) -> str:
    """A cell without spaces around it, and with one spelling of accents and spaces."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return cell.strip()


def is_gap(cell: str) -> bool:
    """Could this tidy cell be a mark for a missing value?"""
    return cell in GAPS or cell.lower() in MAYBE_GAPS


def amount(cell: str) -> Amount | None:
    """Read a number as people write it: ``1.234,5``, ``(12)``, ``$7``, ``3 kg``."""
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    if cell.lower().lstrip("+-") in ("inf", "infinity") and cell[1] not in "+-":
        return Amount(dict.fromkeys(DIGITS, cell), "", "")
    match = AMOUNT.fullmatch(cell) if len(cell) < 50 else None
    signs = match and match["sign"] + (match["inner"] or "") + match["end"]
    if not match or signs not in ("", "+", "-", "()"):
        return None
    readings = {}
    for mark, pattern in DIGITS.items():
        if pattern.fullmatch(match["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", ".")
            sign = "-" if signs in ("-", "()") else ""
            readings[mark] = sign + digits + (match["exponent"] or "")
    currency, after = match["before"], match["after"] or ""
    # After a sum of money, only the code of a currency is sure to be no scale.
    is_code = re.fullmatch("[A-Z]{3}", after)
    is_scale = SCALE.fullmatch(after) or (currency and not is_code)
    scale = after.lower().removesuffix("s") if is_scale else ""
    return Amount(readings, currency or after, scale) if readings else None


def is_date(cell: str) -> bool:
    """Does this tidy cell have the shape of a date?"""
    return bool(DATE.fullmatch(cell) or DAY_AND_MONTH.fullmatch(cell))
