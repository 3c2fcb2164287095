"""Running conditions and rules on a table.

A set of rows is a Python integer with one bit a row, so that ``&`` and ``|``
work on many rows at once.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory.columns import Column, Table
from drnlib.theory.rules import Concept, Condition, Item, Orders

if TYPE_CHECKING:
    from drnlib.theory.theory import Theory

# Rows are taken in blocks, which bounds the memory and keeps it in the cache.
BLOCK = 2**16


def condition_matrix(
    conditions: Sequence[Condition], X: Any, orders: Orders | None = None
) -> NDArray[np.bool_]:
    """Return a Boolean matrix with a row for each of X, a column for each condition."""
    table = Table(X)
    matrix = np.empty((table.n_rows, len(conditions)), dtype=bool)
    # Each block is turned from columns into rows while it is still small. Its
    # length is no power of two, or its columns would share one place in the cache.
    step = 1000 * min(50, 1 + 16_000 // max(1, len(conditions)))
    for rows in _slices(table, step):
        block = np.empty(matrix[rows].shape[::-1], dtype=bool)
        for j, holds in _test(conditions, table, rows, orders or {}):
            block[j] = holds
        matrix[rows] = block.T
    return matrix


def _slices(table: Table, step: int) -> Iterator[slice]:
    for start in range(0, max(1, table.n_rows), step):
        yield slice(start, min(start + step, table.n_rows))


def _test(
    conditions: Sequence[Condition], table: Table, rows: slice, orders: Orders
) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    by_column: dict[str, list[int]] = {}
    for j, condition in enumerate(conditions):
        by_column.setdefault(condition.column, []).append(j)
    table.require(by_column)
    for name, indices in by_column.items():
        column = Column(table.cells(name, rows), orders.get(name))
        if rows.start == 0:
            column.warn_of_other_type([conditions[j] for j in indices])
        for j in indices:
            yield j, column.test(conditions[j])


def pack(holds: NDArray[np.bool_]) -> int:
    """Turn a Boolean array into a set of rows."""
    return int.from_bytes(np.packbits(holds, bitorder="little").tobytes(), "little")


class Block:
    """The rows of one block on which each condition and concept of a theory holds."""

    def __init__(self, theory: Theory, table: Table, rows: slice) -> None:
        self.theory, self.rows, self.size = theory, rows, rows.stop - rows.start
        self.all = (1 << self.size) - 1
        conditions = theory._conditions
        self.holds: dict[Item, int] = {
            conditions[j]: pack(holds)
            for j, holds in _test(conditions, table, rows, theory.orders)
        }
        for name, bodies in theory._concepts.items():
            holds = 0
            for body in bodies:
                holds |= self.covered(body, self.all)
            self.holds[Concept(name)] = holds
            self.holds[Concept(name, negated=True)] = self.all ^ holds

    def covered(self, body: Iterable[Item], among: int) -> int:
        """Return those of some rows on which a body holds."""
        for item in body:
            if not among:
                break
            among &= self.holds[item]
        return among

    def decisions(self) -> Iterator[tuple[int, int]]:
        """Yield each class rule's index, with the rows on which it is first to hold."""
        left = self.all
        for index in self.theory._deciding:
            decided = self.covered(self.theory.rules[index].body, left)
            if decided:
                left ^= decided
                yield index, decided

    def deciding_rule(self) -> NDArray[np.intp]:
        """Return the index of the rule that decides each row, or -1 for none."""
        # One set for each binary digit of the index, not one array for each rule.
        digits = [0] * len(self.theory.rules).bit_length()
        for index, decided in self.decisions():
            for digit in range(len(digits)):
                if (index + 1) >> digit & 1:
                    digits[digit] |= decided
        indices = np.full(self.size, -1, dtype=np.intp)
        for digit, rows in enumerate(digits):
            indices += self.unpack(rows) * (1 << digit)
        return indices

    def unpack(self, rows: int) -> NDArray[np.bool_]:
        """Turn a set of rows into a Boolean array."""
        data = np.frombuffer(rows.to_bytes(-(-self.size // 8), "little"), np.uint8)
        return np.unpackbits(data, count=self.size, bitorder="little").view(bool)


def blocks(theory: Theory, X: Any) -> Iterator[Block]:
    """Run a theory on a table, one block of rows at a time."""
    table = Table(X)
    for rows in _slices(table, BLOCK):
        yield Block(theory, table, rows)
