"""A score read by column, as on a printed card.

The lines that test one column alone are added up in advance. That gives *bands*,
such as "over 55, up to 70", of which at most one holds on any row.

All is found by running the theory on *probes*: a cell of each sort that the
conditions on a column can tell apart.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import evaluate
from drnlib.theory.matching import Reading
from drnlib.theory.record import Record, fresh_names
from drnlib.theory.rules import Body, Condition, Cutoff, Item, Points, Rule, Value

Chances = NDArray[np.float64]
Lines = list[tuple[int, Body]]
# The most combinations of probes that are tried, and of totals that are listed.
MOST_TRIED = 20_000
_RANGES = 7


class Band(NamedTuple):
    """The points of the rows on which one of the bodies holds. No two bodies do."""

    points: int
    bodies: list[tuple[Condition, ...]]


class Card(NamedTuple):
    """A score: what every row gets, each column's bands, and the other lines.

    A cell that lies in no band gets no points.
    """

    start: int
    blocks: dict[str, list[Band]]
    others: Lines


class Range(NamedTuple):
    """Some totals, with the lowest and highest chance of each class among them."""

    first: int
    last: int
    low: Chances
    high: Chances
    label: Value | None = None  # their class, if the total settles it


def card(record: Record, name: str) -> Card:
    """Sort the lines of a score by column."""
    alone, others, _ = _by_column(record, name)
    blocks = {
        column: _Column(record.readings[column]).bands(points)
        for column, points in _points_of_probes(record, alone).items()
        if any(points)
    }
    start = sum(points for points, body in record.scores[name] if not body)
    return Card(start, blocks, others)


def band_rules(record: Record) -> list[Rule]:
    """Return a rule for each body of each band, so that its rows can be counted."""
    return [
        Rule(Points(name, band.points), body)
        for name in record.scores
        for bands in card(record, name).blocks.values()
        for band in bands
        for body in band.bodies
    ]


class _Column:
    """The probes of a column, and the bands that their points make.

    Attributes
    ----------
    named
        The test for each value that a rule or the column's order names.
    cuts
        The thresholds. Below, between and above them lie the stretches.
    probes
        The named values, then another value from each stretch, and last a gap.
    """

    def __init__(self, reading: Reading) -> None:
        self.name, self.ordered = reading.conditions[0].column, bool(reading.order)
        tests: list[Any] = [*reading.conditions]
        values: list[Any] = [*(reading.order or ())]
        values += [test.value for test in tests if test.operator == "="]
        self.cuts: list[float] = []
        others: list[Value] = [f"none of {values}"]
        if reading.compares:
            self.cuts = sorted({t.value for t in tests if t.operator in ("<=", ">")})
            values = [value for value in values if not isinstance(value, str)]
            ends = [*self.cuts, math.inf]
            others = [math.nextafter(e, -math.inf) if e in values else e for e in ends]
        self.named = {Condition(self.name, "=", value): value for value in values}
        if any(test.operator == "true" for test in tests):
            self.named, self.cuts, others = {Condition(self.name): True}, [], [False]
        self.probes = [*self.named.values(), *others, None]

    def bands(self, points: list[int]) -> list[Band]:
        """Join the probes that get the same points into bands."""
        *of_stretches, of_gap = points[len(self.named) :]
        # A value stands apart if it gets other points than its surroundings.
        apart = {
            test: own
            for test, own in zip(self.named, points, strict=False)
            if self.ordered or own != of_stretches[self._stretch(test)]
        }
        listed = apart if self.ordered else sorted(apart, key=apart.__getitem__)
        runs = groupby(listed, apart.__getitem__)
        bands = [Band(own, [(test,) for test in run]) for own, run in runs]
        gap = Condition(self.name, "missing")
        if len(set(of_stretches)) > 1:
            bands = [*self._ranges(of_stretches, apart), *bands]
        elif of_stretches[0]:
            rest = (*(~test for test in apart), ~gap)
            if of_stretches[0] == of_gap:
                return [*bands, Band(of_gap, [rest, (gap,)])]
            return [*bands, Band(of_stretches[0], [rest]), Band(of_gap, [(gap,)])]
        return bands + [Band(of_gap, [(gap,)])] * bool(of_gap)

    def _ranges(self, points: list[int], codes: Iterable[Condition]) -> Iterator[Band]:
        """Yield a band for each run of stretches, less the codes that lie in it."""
        for own, run in groupby(range(len(points)), points.__getitem__):
            places = list(run)
            low, high = self.cuts[: places[0]][-1:], self.cuts[places[-1] :][:1]
            body = [Condition(self.name, ">", cut) for cut in low]
            body += [Condition(self.name, "<=", cut) for cut in high]
            body += [~code for code in codes if self._stretch(code) in places]
            yield Band(own, [tuple(body)])

    def _stretch(self, test: Condition) -> int:
        return bisect_left(self.cuts, self.named[test])


def _by_column(record: Record, name: str) -> tuple[dict[str, Lines], Lines, set[str]]:
    """Return the lines of each column alone, the other lines, and their columns."""
    columns: dict[str, set[str]] = {}

    def tested(body: Sequence[Item]) -> set[str]:
        own = {item.column for item in body if isinstance(item, Condition)}
        return own.union(*(columns[used] for used in record.used(body)))

    for each in record.uses:
        columns[each] = tested([*chain(*record.bodies(each))])
    # A name that somebody chose means more to a reader than a band.
    found = {n for n in record.uses if re.fullmatch(r"c\d+", n)} - record.given
    alone: dict[str, Lines] = {}
    others: Lines = []
    for points, body in record.scores[name]:
        if len(tested(body)) == 1 and found.issuperset(record.used(body)):
            alone.setdefault(tested(body).pop(), []).append((points, body))
        elif body:
            others.append((points, body))
    return alone, others, tested([item for _, body in others for item in body])


def _points_of_probes(record: Record, alone: dict[str, Lines]) -> dict[str, list[int]]:
    """Add up each column's lines, for each of its probes."""
    cells = {column: _Column(record.readings[column]).probes for column in alone}
    totals = _add_up(record, list(alone.values()), cells)
    return {c: own[: len(cells[c])] for c, own in zip(alone, totals, strict=True)}


def _add_up(record: Record, scores: list[Lines], cells: dict[str, Any]) -> list[Any]:
    """Return the totals of some scores on a table, whose other cells are gaps."""
    gaps = [None] * max(map(len, cells.values()), default=1)
    X = {c: [*cells.get(c, ()), *gaps][: len(gaps)] for c in record.readings or [""]}
    named = dict(zip(fresh_names(record.uses), scores, strict=False))
    rules = [Rule(Points(n, p), body) for n in named for p, body in named[n]]
    # Without the domains, a probe that training never had brings no warning.
    totals = evaluate.scores(Record([*rules, *record.rules], record.orders), X)
    return [totals[name].tolist() for name in named]


def totals(record: Record, name: str) -> list[int]:
    """Return the totals that rows can reach, or none if they are too many to list.

    Where lines combine too many columns to try, each counts as free to hold or not.
    """
    alone, others, linked = _by_column(record, name)
    probes = [_Column(record.readings[column]).probes for column in linked]
    parts = [[points] for points, body in record.scores[name] if not body]
    if others and math.prod(map(len, probes)) <= MOST_TRIED:
        lines = others + [line for column in linked for line in alone.pop(column, [])]
        cells = zip(*product(*probes), strict=True)
        parts += _add_up(record, [lines], dict(zip(linked, cells, strict=True)))
    else:
        parts += [[0, points] for points, _ in others]
    reached = {0}
    for part in map(set, [*parts, *_points_of_probes(record, alone).values()]):
        reached = {total + points for total in reached for points in part}
        if len(reached) > MOST_TRIED:
            return []
    return sorted(reached)


def chances_by_total(record: Record, name: str) -> list[Range]:
    """Return the chances for a few ranges of a score that alone gives all the odds."""
    reached = totals(record, name)
    chances = evaluate.chances(record, {name: np.array(reached)}, len(reached))
    rules: list[Any] = record.decisions
    items = [item for rule in rules for item in rule.body]
    settled = all(isinstance(item, Cutoff) and item.name == name for item in items)

    def label(total: int) -> Value:
        holds = {cutoff for cutoff in items if (total > cutoff.value) != cutoff.negated}
        return record.label(next(rule for rule in rules if holds >= set(rule.body)))

    labels = [label(total) if settled else None for total in reached]
    return _joined(reached, chances, chances, labels)


def chances_by_lead(slope: float, n_classes: int) -> list[Range]:
    """Return the chance of the class with the highest score, by its lead.

    With a lead d, the next class has exp(-slope * d) times its odds. The chance is
    lowest if all others have as much, and highest if they have next to nothing. The
    last range goes on for ever.
    """
    leads = np.arange(min(MOST_TRIED, math.ceil(math.log(100 * n_classes) / slope) + 1))
    next_odds = np.exp(-slope * leads)[:, None]
    low, high = 1 / (1 + (n_classes - 1) * next_odds), 1 / (1 + next_odds)
    high[-1] = 1
    return _joined(leads.tolist(), low, high, [None] * len(leads))


def _joined(totals: list[int], low: Chances, high: Chances, labels: Any) -> list[Range]:
    """Join totals of one class into ranges, in which the chances move about as far.

    The way is measured in arcsin(sqrt(p)), where 1% to 4% is as far as 45% to 55%.
    """
    groups = np.arange(len(totals))
    if len(totals) > _RANGES:
        steps = np.abs(np.diff(np.arcsin(np.sqrt(low)), axis=0)).sum(axis=1)
        way = np.append(0, np.cumsum(steps)) / (steps.sum() or 1)
        groups = np.minimum(way * _RANGES // 1, _RANGES - 1)
    ranges = []
    keys = list(zip(groups, labels, strict=True))
    for (_, label), run in groupby(range(len(totals)), keys.__getitem__):
        at = list(run)
        ends = totals[at[0]], totals[at[-1]]
        ranges.append(Range(*ends, low[at].min(axis=0), high[at].max(axis=0), label))
    return ranges
