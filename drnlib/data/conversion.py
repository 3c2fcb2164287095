"""From a file's columns of text to numbers, Booleans, dates or tidy text."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, filterfalse
from typing import Any

import numpy as np

from drnlib._common.notices import warn
from drnlib.data.cells import (
    END,
    GAPS,
    Amount,
    Cells,
    DateText,
    amount,
    is_date,
    is_gap,
)

# A point that cannot be a thousands mark.
DECIMAL_POINT = re.compile(
    rf"(?:^|{END})(?!\s*[-+]?[1-9]\d{{0,2}}\.\d{{3}}\s*(?:{END}|$))[^.{END}]*\."
)
PADDED = re.compile(rf"0(?<![^{END}\s]0)\d")  # the start of a number such as 007
CODE = re.compile(r"\d+(\.\d+)?")  # such as a postcode, or a diagnosis like 038.9
GRADE = re.compile(r"1?\d[-+]?")

# Takes a column and its values, which look like dates. Returns None if they are not.
DateReader = Callable[[Cells, list[str]], Any]


def mark_dates(column: Cells, filled: list[str]) -> np.ndarray:
    """Keep dates as text that is known to be dates."""
    return column.spread({value: DateText(value) for value in filled})


@dataclass
class Converter:
    """Gives one file's columns their types. Each column is evidence for the rest."""

    missing: set[str]
    decimal: str | None
    read_dates: DateReader
    take: Callable[[np.ndarray, np.ndarray], Any]  # a column from its values and codes
    likely_mark: str | None  # the decimal mark that the file's separator suggests
    share_marks: bool  # False for a workbook, whose stored numbers have no mark
    marks: set[str] = field(default_factory=set)
    gaps_in_numbers: set[str] = field(default_factory=set)

    def convert(self, columns: list[Cells], as_text: list[str]) -> dict[str, Any]:
        """Return the columns by name. Numbers are found first."""
        names = [column.name for column in columns]
        if unknown := [name for name in as_text if name not in names]:
            raise ValueError(f"text= names {unknown}, but the columns are {names}.")
        done: dict[str, Any] = {}
        for column in columns:
            if column.name in as_text:
                done[column.name] = self._text(column, {""})
            elif self._holds_codes(column):
                done[column.name] = self._text(column, GAPS)
            else:
                done[column.name] = self._plain_numbers(column)
        rest = [c for c in columns if done[c.name] is None]
        amounts = {c.name: self._amounts(c) for c in rest}
        for column in rest:
            if amounts[column.name]:
                done[column.name] = self._numbers(column, amounts[column.name])
        for column in rest:
            if done[column.name] is None:
                done[column.name] = self._words(column)
        return done

    def _holds_codes(self, column: Cells) -> bool:
        """Is there ``007`` beside ``7``, which as numbers would be one? If so, warn."""
        filled = self._filled(column) if PADDED.search(column.text) else []
        seen: dict[str, str] = {}
        for value in filled if all(map(CODE.fullmatch, filled)) else ():
            if (other := seen.setdefault(value.lstrip("0"), value)) != value:
                return _stays_text(column, value, f"also has {other!r}", "codes")
        return False

    def _plain_numbers(self, column: Cells) -> np.ndarray | None:
        numbers, marks = plain_numbers(column.text, self.missing)
        if numbers is None:
            return None
        self.marks |= {"."} if "." in column.text else set()
        self.gaps_in_numbers |= marks
        known = column.numbers
        return _whole(numbers[column.rows] if known is None else known)

    def _filled(self, column: Cells) -> list[str]:
        return [v for v in column.values if not (is_gap(v) or v in self.missing)]

    def _amounts(self, column: Cells) -> dict[str, Amount]:
        """Each value as an amount, if this is a column of numbers."""
        # An even sample of the values spares a long column of names the full check.
        if not any(map(amount, column.values[:: 1 + len(column.values) // 1000])):
            return {}
        filled = self._filled(column)
        minus = [value for value in filled if value.endswith("-")]
        if minus and all(map(GRADE.fullmatch, filled)):
            _stays_text(column, minus[0], "has only small numbers", "grades")
            return {}
        amounts = {value: found for value in filled if (found := amount(value))}
        words = [value for value in filled if value not in amounts]
        if not words and _mixes_scales(column, amounts):
            return {}
        if not amounts or len({found.unit for found in amounts.values()} - {""}) > 1:
            return {}
        if words:
            is_number = column.spread({v: v in amounts for v in filled}, float)
            is_slip = len(amounts) > 10 or (is_number == 0).sum() == 1
            if is_slip and np.nanmean(is_number) >= 0.8:
                raise ValueError(
                    f"{column.where(words[0])}, which otherwise holds numbers. Correct "
                    f"it, or pass missing={words[:5]} to read a gap, or "
                    f"text=[{column.name!r}] to keep the column as text."
                )
            return {}
        self.marks |= _certain_marks(amounts)
        return amounts

    def _numbers(self, column: Cells, amounts: dict[str, Amount]) -> Any:
        marks = _certain_marks(amounts) or (self.marks if self.share_marks else set())
        mark = self.decimal or (next(iter(marks)) if len(marks) == 1 else None)
        numbers = {}
        for value, (options, *_) in amounts.items():
            if len(set(options.values())) == 1:
                numbers[value] = next(iter(options.values()))
            elif chosen := mark or ("." in value and self.likely_mark):
                numbers[value] = options[chosen]
            else:
                raise ValueError(
                    f"{column.where(value)}, which may be {options['.']} or "
                    f"{options[',']}. Pass decimal='.' for the first, or decimal=','."
                )
        cells = [numbers.get(value, "") for value in column.values]
        if (converted := _as_numbers(cells, self.missing)) is None:
            return None
        self._note_gaps(column)
        self.gaps_in_numbers |= set(column.values) - set(numbers)
        return _whole(converted)[column.codes]

    def _note_gaps(self, column: Cells) -> None:
        for value in column.values:
            if value.lower() == "none" and value not in self.missing:
                _warn_of_gap(column, value, "the column holds no other words")

    def _words(self, column: Cells) -> Any:
        filled = self._filled(column)
        if filled and all(value.lower() in ("true", "false") for value in filled):
            self._note_gaps(column)
            truths = {value: value.lower() == "true" for value in filled}
            values = [truths.get(value) for value in column.values]
            return self.take(np.array(values), column.codes)
        is_dates = filled and all(map(is_date, filled))
        if is_dates and (dates := self.read_dates(column, filled)) is not None:
            return dates
        gaps = GAPS | self.missing
        if "NA" in self.gaps_in_numbers - gaps and "NA" in column.values:
            _warn_of_gap(column, "NA", "the file's numeric columns use it for one")
            gaps.add("NA")
        _warn_of_lookalikes(column, [*filterfalse(gaps.__contains__, column.values)])
        return self._text(column, gaps)

    def _text(self, column: Cells, gaps: set[str]) -> np.ndarray:
        values = np.array(column.values, object)
        values[[*map((gaps | self.missing).__contains__, values)]] = np.nan
        return self.take(values, column.codes)


def _certain_marks(amounts: dict[str, Amount]) -> set[str]:
    return {next(iter(a.readings)) for a in amounts.values() if len(a.readings) == 1}


def _mixes_scales(column: Cells, amounts: dict[str, Amount]) -> bool:
    """Is there ``5m`` beside ``900000``, or ``12%`` beside ``0.07``? If so, warn."""
    largest: dict[str, float] = {}
    for found in amounts.values():
        size = abs(float(next(iter(found.readings.values()))))
        largest[found.unit] = max(size, largest.get(found.unit, 0))

    def scale(value: str, found: Amount) -> str | bool:
        if found.unit == "m" and not found.scale:  # metres, or else millions
            return largest.get("", 0) > (1000 if " m" in value else 10) * largest["m"]
        is_share = "%" in largest and re.fullmatch(r"-?0?[.,]\d+", value)
        return found.scale or bool(is_share)

    # 0 is the same on every scale.
    scales = {scale(v, a): v for v, a in amounts.items() if re.search("[1-9]", v)}
    if len(scales) < 2:
        return False
    first, second, *_ = scales.values()
    return _stays_text(column, second, f"also has {first!r}", "on different scales")


def _stays_text(column: Cells, value: str, evidence: str, reading: str) -> bool:
    warn(
        f"{column.where(value)}, which {evidence}. These may be {reading}, so the "
        "column stays text. If it holds amounts, write them as plain numbers."
    )
    return True


def plain_numbers(text: str, missing: set[str]) -> tuple[Any, set[str]]:
    """A column of numbers as Python writes them, or None; and its marks for a gap."""
    if "_" in text or ("." in text and not DECIMAL_POINT.search(text)):
        return None, set()
    cells = text.split(END)
    numbers = _as_numbers(cells, missing)
    if numbers is None:
        return None, set()
    marks = {cells[i].strip() for i in np.flatnonzero(np.isnan(numbers))}
    # With no number beside it, NA may be a word.
    is_text = not re.search(r"\d", text) and not marks <= GAPS
    return None if is_text else numbers, marks


def _as_numbers(cells: list[str], missing: set[str]) -> np.ndarray | None:
    """The cells as numbers. None for text, or if digits would be lost."""
    nan = dict.fromkeys([*GAPS, "NA", *missing], "nan")
    try:
        filled = map(nan.get, map(str.strip, cells), cells)
        numbers = np.fromiter(map(float, filled), float, len(cells))
        for mark in missing:
            with suppress(ValueError):  # the mark -999 also stands for -999.0
                numbers[numbers == float(mark)] = np.nan
        large = np.abs(numbers) >= 2**53
        if large.any() and any(c.strip("- ").isdigit() for c in compress(cells, large)):
            return np.array([*map(int, cells)], np.int64)
    except (ValueError, OverflowError):
        return None
    return numbers


def _whole(numbers: np.ndarray) -> np.ndarray:
    """Integers if possible."""
    is_whole = (numbers == np.floor(numbers)).all() and np.abs(numbers).max() < 2**53
    return numbers.astype(np.int64) if is_whole else numbers


def _warn_of_gap(column: Cells, value: str, reason: str) -> None:
    warn(
        f"{column.where(value)}. It is read as a gap, because {reason}. If it is a "
        f"category, pass text=[{column.name!r}]; if not, missing=[{value!r}]."
    )


def _warn_of_lookalikes(column: Cells, values: list[str]) -> None:
    """Point out ``Yes`` beside ``yes.``, but leave it to the user to merge them."""
    seen: dict[str, str] = {}
    for value in values if len(values) <= 100 else ():
        key = unicodedata.normalize("NFKC", value).casefold().replace("’", "'")
        key = key.rstrip(".")
        if len(key) > 1 and seen.setdefault(key, value) != value:
            warn(
                f"{column.where(value)}, which also has {seen[key]!r}. They are read "
                "as two values: if they are one, replace one of them."
            )
            return
