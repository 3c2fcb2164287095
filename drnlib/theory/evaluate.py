"""Running conditions and rules on a table.

A set of rows is a Python integer with one bit a row, so that ``&`` and ``|``
work on many rows at once.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory.columns import Domain, Table
from drnlib.theory.matching import Reading, Unseen, readings, warn_of_unseen
from drnlib.theory.record import Record
from drnlib.theory.rules import Concept, Condition, Cutoff, Highest, Item, Orders

# Rows are taken in blocks, which bounds the memory and keeps it in the cache.
BLOCK = 2**16


def condition_matrix(
    conditions: Sequence[Condition],
    X: Any,
    orders: Orders | None = None,
    domains: Mapping[str, Domain] | None = None,
) -> NDArray[np.bool_]:
    """Return a Boolean matrix with a row for each of X, a column for each condition."""
    table, columns = Table(X), readings(conditions, orders or {}, domains or {})
    matrix = np.empty((table.n_rows, len(conditions)), dtype=bool)
    # Each block is turned from columns into rows while it is still small. Its
    # length is no power of two, or its columns would share one place in the cache.
    step = 1000 * min(50, 1 + 16_000 // max(1, len(conditions)))
    for rows in _slices(table, step):
        holds = dict(_test(columns, table, rows))
        block = np.array([holds[condition] for condition in conditions], dtype=bool)
        matrix[rows] = block.T
    return matrix


def _slices(table: Table, step: int) -> Iterator[slice]:
    for start in range(0, max(1, table.n_rows), step):
        yield slice(start, min(start + step, table.n_rows))


def _test(
    columns: Mapping[str, Reading],
    table: Table,
    rows: slice,
    unseen: Unseen | None = None,
) -> Iterator[tuple[Condition, NDArray[np.bool_]]]:
    """Yield where each condition holds, and count what training never had."""
    table.require(columns)
    for name, reading in columns.items():
        column = reading.column(table.cells(name, rows))
        if rows.start == 0 and not reading.lists_values:
            column.warn_of_other_type(reading.conditions)
        for condition in reading.conditions:
            yield condition, column.test(condition)
        if unseen is not None and (new := reading.unseen(column)):
            unseen.setdefault(name, Counter()).update(new)


def pack(holds: NDArray[np.bool_]) -> int:
    """Turn a Boolean array into a set of rows."""
    return int.from_bytes(np.packbits(holds, bitorder="little").tobytes(), "little")


class Block:
    """The rows of one block on which each item of a theory holds, and their scores."""

    def __init__(
        self, record: Record, table: Table, rows: slice, unseen: Unseen | None = None
    ) -> None:
        self.record, self.rows, self.size = record, rows, rows.stop - rows.start
        self.all = (1 << self.size) - 1
        self.totals: dict[str, NDArray[np.int64]] = {}
        tests = _test(record.readings, table, rows, unseen)
        self._holds: dict[Item, int] = {item: pack(holds) for item, holds in tests}
        for name in record.uses:
            if name in record.scores:
                self.totals[name] = total = np.zeros(self.size, dtype=np.int64)
                for points, body in record.scores[name]:
                    total += np.int64(points) * self.unpack(
                        self.covered(body, self.all)
                    )
                continue
            holds = 0
            for body in record.concepts[name]:
                holds |= self.covered(body, self.all)
            self._holds[Concept(name)] = holds
            self._holds[Concept(name, negated=True)] = self.all ^ holds

    def holds(self, item: Item) -> int:
        """Return the rows on which an item holds."""
        if isinstance(item, Cutoff | Highest) and item not in self._holds:
            if isinstance(item, Cutoff):
                above = self.totals[item.name] > item.value
            else:
                above = self.totals[item.name] >= self._highest
            self._holds[item] = pack(above != item.negated)
        return self._holds[item]

    @cached_property
    def _highest(self) -> NDArray[np.int64]:
        return np.max(list(self.totals.values()), axis=0)

    def covered(self, body: Iterable[Item], among: int) -> int:
        """Return those of some rows on which a body holds."""
        for item in body:
            if not among:
                break
            among &= self.holds(item)
        return among

    def deciding_rule(self) -> NDArray[np.intp]:
        """Return the index of the rule that decides each row, or -1 for none."""
        # One set for each binary digit of the index, not one array for each rule.
        digits, left = [0] * len(self.record.rules).bit_length(), self.all
        for index in self.record.deciding:
            if decided := self.covered(self.record.rules[index].body, left):
                left ^= decided
                for digit in range(len(digits)):
                    if (index + 1) >> digit & 1:
                        digits[digit] |= decided
        indices = np.full(self.size, -1, dtype=np.intp)
        for digit, rows in enumerate(digits):
            indices += self.unpack(rows) * (1 << digit)
        return indices

    def chances(self) -> NDArray[np.float64]:
        """Return the chance of each of the theory's classes on each row."""
        record = self.record
        if record.odds:
            return chances(record, self.totals, self.size)
        shares = np.ones((len(record.rules), len(record.classes)))
        shares[record.deciding] = [*map(record.shares, record.decisions)]
        return shares[self.deciding_rule()]

    def unpack(self, rows: int) -> NDArray[np.bool_]:
        """Turn a set of rows into a Boolean array."""
        data = np.frombuffer(rows.to_bytes(-(-self.size // 8), "little"), np.uint8)
        return np.unpackbits(data, count=self.size, bitorder="little").view(bool)


def blocks(record: Record, X: Any) -> Iterator[Block]:
    """Run a theory on a table, one block of rows at a time."""
    has_no_rows = isinstance(X, list) and not X  # and so names no columns
    table = Table(dict.fromkeys(record.readings or [""], X) if has_no_rows else X)
    unseen: Unseen = {}
    for rows in _slices(table, BLOCK):
        yield Block(record, table, rows, unseen)
    warn_of_unseen(unseen)


def item_matrix(record: Record, items: Sequence[Item], X: Any) -> NDArray[np.bool_]:
    """Return a Boolean column for each of some concepts, or cut-offs of scores."""
    values = np.empty((len(items), Table(X).n_rows), dtype=bool)
    for block in blocks(record, X):
        for i, item in enumerate(items):
            values[i, block.rows] = block.unpack(block.holds(item))
    return values.T


def deciding_rule(record: Record, X: Any) -> NDArray[np.intp]:
    """Return the index of the rule that decides each row, or -1 for none."""
    return np.concatenate([block.deciding_rule() for block in blocks(record, X)])


def predict(record: Record, X: Any) -> NDArray[Any]:
    """Return the class of each row, in an array of the labels' own type."""
    deciding = deciding_rule(record, X)
    if record.output:
        return deciding >= 0
    labels = [*map(record.label, record.decisions)]
    alike = len(set(map(type, labels))) == 1 and not isinstance(labels[0], str)
    values = np.array(labels, dtype=None if alike else object)
    if values.tolist() != labels:
        values = np.array(labels, dtype=object)
    by_rule = np.zeros(len(record.rules), dtype=values.dtype)
    by_rule[record.deciding] = values
    return by_rule[deciding]


def scores(record: Record, X: Any) -> dict[str, NDArray[np.int64]]:
    """Return the total of each score on each row."""
    totals = [block.totals for block in blocks(record, X)]
    return {name: np.concatenate([t[name] for t in totals]) for name in record.scores}


def predict_proba(record: Record, X: Any) -> NDArray[np.float64]:
    """Return the chance of each of ``record.classes`` on each row."""
    if not record.has_chances:
        raise ValueError(
            "This theory has no chances: its rules give only a class. Fit some with "
            "theory.calibrate(X, y), or use the predict_proba of the model that learnt "
            "it. Or write chances after each class rule, as in 'class = no [no: 0.9, "
            "yes: 0.1].', or a line such as 'odds of yes = exp(0.8 * risk - 3.1).'"
        )
    return np.concatenate([block.chances() for block in blocks(record, X)])


def chances(
    record: Record, totals: Mapping[Any, Any], n_rows: int
) -> NDArray[np.float64]:
    """Return the chances that the odds give to some totals of the scores."""
    logits = np.zeros((n_rows, len(record.classes)))
    for odds in record.odds:
        logit = odds.slope * totals.get(odds.score, 0) + odds.intercept
        logits[:, record.place(odds.label)] = logit
    relative = np.exp(logits - logits.max(axis=1, keepdims=True))
    return relative / relative.sum(axis=1, keepdims=True)
