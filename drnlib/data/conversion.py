"""From a file's columns of text to numbers, Booleans, dates or tidy text."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from drnlib.data.cells import DAY_AND_MONTH, GAPS, amount, is_date, is_gap, tidy
from drnlib.data.notices import warn

THOUSANDS_OR_NOT = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


@dataclass
class Cells:
    """A column as the file has it, with the line of each cell."""

    name: str
    text: np.ndarray
    lines: np.ndarray

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place among the different values, and those values, tidied."""
        codes, values = pd.factorize(self.text.astype(object))
        merged, values = pd.factorize(np.array([*map(tidy, values)], dtype=object))
        return merged[codes], values

    def spread(self, new: dict[str, Any], dtype: Any = object) -> np.ndarray:
        """The column with each value replaced, by a gap if it has no replacement."""
        codes, values = self.distinct
        return np.array([new.get(value, np.nan) for value in values], dtype)[codes]

    def where(self, value: str) -> str:
        """The start of a message about a value."""
        codes, values = self.distinct
        line = self.lines[np.argmax((values == value)[codes])]
        return f"Line {line} has {value[:60]!r} in the column {self.name!r}"


@dataclass
class Converter:
    """Gives one file's columns their types. Each column is evidence for the rest."""

    missing: set[str]
    decimal: str | None
    day_first: bool | None
    likely_mark: str | None  # the decimal mark that the file's separator suggests
    share_marks: bool  # False for a workbook, whose stored numbers have no mark
    marks: set[str] = field(default_factory=set)
    gaps_in_numbers: set[str] = field(default_factory=set)

    def convert(self, columns: list[Cells]) -> dict[str, Any]:
        """Return the columns by name, numbers first."""
        done = {c.name: self._plain_numbers(c) for c in columns}
        rest = [c for c in columns if done[c.name] is None]
        amounts = {c.name: self._amounts(c) for c in rest}
        for column in rest:
            if amounts[column.name]:
                done[column.name] = self._numbers(column, amounts[column.name])
        for column in columns:
            if done[column.name] is None:
                done[column.name] = self._words(column)
        return done

    def _plain_numbers(self, column: Cells) -> np.ndarray | None:
        """The quick way, for a column of numbers as Python writes them."""
        first = tidy(column.text[0])
        if not (first[-1:].isdigit() or is_gap(first) or first in self.missing):
            return None
        text = np.strings.strip(column.text)
        gaps = np.strings.rstrip(text, "0123456789") == text
        marks = set(text[gaps].tolist())
        if (
            not marks <= GAPS | self.missing | {"NA"}
            or np.strings.count(text, "_").any()
        ):
            return None
        pointed = text[np.strings.find(text, ".") >= 0]
        if len(pointed) and all(map(THOUSANDS_OR_NOT.fullmatch, pointed)):
            return None
        text[gaps] = "nan"
        try:
            numbers = _as_numbers(text, self.missing)
        except ValueError:
            return None
        if gaps.all() and not marks <= GAPS:
            return None
        self.marks |= {"."} if len(pointed) else set()
        self.gaps_in_numbers |= marks
        return numbers

    def _filled(self, column: Cells) -> list[str]:
        return [v for v in column.distinct[1] if not (is_gap(v) or v in self.missing)]

    def _amounts(self, column: Cells) -> dict[str, dict[str, str]]:
        """The readings of each value, if this is a column of numbers."""
        filled = self._filled(column)
        amounts = {value: found for value in filled if (found := amount(value))}
        if len({found.unit for found in amounts.values()} - {""}) > 1:
            return {}
        if words := [value for value in filled if value not in amounts]:
            is_number = column.spread({v: v in amounts for v in filled}, float)
            is_slip = len(amounts) > 10 or (is_number == 0).sum() == 1
            if is_slip and np.nanmean(is_number) >= 0.8:
                raise ValueError(
                    f"{column.where(words[0])}, which otherwise holds numbers. Correct "
                    f"it, or pass missing={words[:5]} to read a gap, or "
                    f"text=[{column.name!r}] to keep the column as text."
                )
            return {}
        readings = {value: found.readings for value, found in amounts.items()}
        self.marks |= _certain_marks(readings)
        return readings

    def _numbers(self, column: Cells, readings: dict[str, dict[str, str]]) -> Any:
        marks = _certain_marks(readings) or (self.marks if self.share_marks else set())
        mark = self.decimal or (next(iter(marks)) if len(marks) == 1 else None)
        numbers = {}
        for value, options in readings.items():
            if len(set(options.values())) == 1:
                numbers[value] = next(iter(options.values()))
            elif chosen := mark or ("." in value and self.likely_mark):
                numbers[value] = options[chosen]
            else:
                raise ValueError(
                    f"{column.where(value)}, which may be {options['.']} or "
                    f"{options[',']}. Pass decimal='.' for the first, or decimal=','."
                )
        try:
            converted = _as_numbers(column.spread(numbers), self.missing)
        except ValueError:
            return None
        self._note_gaps(column)
        self.gaps_in_numbers |= set(column.distinct[1]) - set(numbers)
        return converted

    def _note_gaps(self, column: Cells) -> None:
        for value in column.distinct[1]:
            if value.lower() == "none" and value not in self.missing:
                _warn_of_gap(column, value, "the column holds no other words")

    def _words(self, column: Cells) -> Any:
        filled = self._filled(column)
        if filled and all(value.lower() in ("true", "false") for value in filled):
            self._note_gaps(column)
            truths = pd.array(column.spread({v: v.lower() == "true" for v in filled}))
            return truths if truths.isna().any() else truths.astype(bool)
        is_dates = filled and all(map(is_date, filled))
        if is_dates and (dates := self._dates(column, filled)) is not None:
            return dates
        kept = [
            v for v in column.distinct[1] if v not in GAPS and v not in self.missing
        ]
        if "NA" in kept and "NA" in self.gaps_in_numbers:
            _warn_of_gap(column, "NA", "the file's numeric columns use it for one")
            kept.remove("NA")
        _warn_of_lookalikes(column, kept)
        return column.spread({value: value for value in kept})

    def _dates(self, column: Cells, filled: list[str]) -> Any:
        parts = [found for value in filled if (found := DAY_AND_MONTH.fullmatch(value))]
        day_first = any(int(found[1]) > 12 for found in parts)
        month_first = any(int(found[3]) > 12 for found in parts)
        is_open = parts and not day_first and not month_first
        if (day_first and month_first) or 0 < len(parts) < len(filled):
            return None
        zoned = any(re.search(r":\d\d.*(Z|[-+]\d\d:?\d\d)$", value) for value in filled)
        try:
            dates = pd.to_datetime(
                filled,
                format="mixed",
                dayfirst=bool(self.day_first) if is_open else day_first,
                utc=zoned,
            )
        except (ValueError, OverflowError):
            return None
        if is_open and self.day_first is None:
            raise ValueError(
                f"{column.where(filled[0])}, and no date there shows whether the day "
                "or the month comes first. Pass day_first=True or day_first=False."
            )
        places = column.spread({value: i for i, value in enumerate(filled)}, float)
        return dates.array.take(
            np.nan_to_num(places, nan=-1).astype(int), allow_fill=True
        )


def _certain_marks(readings: dict[str, dict[str, str]]) -> set[str]:
    return {next(iter(options)) for options in readings.values() if len(options) == 1}


def _as_numbers(text: np.ndarray, missing: set[str]) -> np.ndarray:
    """Integers where possible, else floats. A ValueError if that would lose digits."""
    numbers = text.astype(float)
    # The mark -999 also stands for -999.0.
    marks = pd.to_numeric(list(missing), errors="coerce")
    numbers[np.isin(numbers, marks)] = np.nan
    large = np.abs(numbers) >= 2**53
    if any(cell.lstrip("-").isdigit() for cell in text[large]):
        try:
            return text.astype(np.int64)
        except OverflowError as error:
            raise ValueError(error) from None
    is_whole = not large.any() and (numbers == np.floor(numbers)).all()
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
