"""What the conditions on one column say about each other.

The conditions cut a column's values into *cells*, such as "missing", "any unseen
value", "exactly 5" and "between 5 and 10". A condition is the set of cells on which
it holds, kept as the bits of an integer, so that ``a <= 5`` implies ``a <= 10``
because it is a subset.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from drnlib.theory.rules import Condition, Item, Orders, Value, on_columns, typed

# A literal is a whole number, and its negation is the negative of that.
TRUE, FALSE = 1, -1
_MISSING = 1
# A literal is compared with at most this many others on its column.
_MOST_COMPARED = 256
# The columns that are taken to have no gaps, with their values unless they are numbers.
Complete = Mapping[str, Sequence[Value]]


class Cells:
    """The literals that stand for conditions, with the column and cells of each."""

    def __init__(
        self, conditions: Iterable[Condition], orders: Orders, complete: Complete
    ) -> None:
        self.literal: dict[Item, int] = {}
        self.condition: dict[int, Item] = {}
        self.column: dict[int, int] = {}
        self.mask: dict[int, int] = {}
        self.size = TRUE
        # Columns have negative numbers, so that none can be taken for a node.
        self._columns = count(-1, -1)
        self._opaque: dict[Item, int] = {}
        self._by_mask: dict[tuple[int, int], int] = {}
        self._without_gaps: dict[int, int] = {}
        self._peers: dict[int | None, list[int]] = {}
        self._implying: dict[int, set[int]] = {}
        for name, own in on_columns(conditions).items():
            self._add_column(own, orders.get(name), complete.get(name))

    def _add_column(
        self,
        own: list[Condition],
        order: Sequence[Value] | None,
        seen: Sequence[Value] | None,
    ) -> None:
        compared = any(c.operator in ("<=", ">") for c in own)
        pair = seen and len(seen) == 2 and all(c.operator == "=" for c in own)
        if seen and pair:
            own = own + [Condition(own[0].column, "=", value) for value in seen]
        values = [c.value for c in own if c.value is not None]
        cell: dict[object, int] = {}
        if compared and order is None:
            # Each number has a cell, and so has the stretch before and after it.
            numbers = sorted({v for v in values if not isinstance(v, str | bool)})
            cell = {typed(v): 4 << 2 * i for i, v in enumerate(numbers)}
            line = full = (4 << 2 * len(numbers)) - 1
        else:
            for value in [*(order or ()), *values, True, 1]:
                cell.setdefault(typed(value), 2 << len(cell))
            line, full = (2 << len(order or ())) - 1, (4 << len(cell)) - 1

        if seen and pair:
            full = sum(cell[typed(value)] for value in seen)
        elif seen is not None:
            known = order and {*map(typed, seen)} <= {*map(typed, order)}
            full = (line if known else full) & ~_MISSING

        def mask(condition: Condition) -> int | None:
            if condition.operator == "missing":
                return _MISSING
            if condition.operator == "true":
                return None if compared else cell[typed(True)] | cell[typed(1)]
            if condition.operator == "=":
                return cell.get(typed(condition.value))
            up_to = 2 * cell[typed(condition.value)] - 1
            return (up_to if condition.operator == "<=" else line ^ up_to) & ~_MISSING

        column = next(self._columns)
        for condition in [*own, Condition(own[0].column, "missing")]:
            cells = mask(condition)
            if cells is not None:
                self._add(condition, column, cells, full)
            else:
                self.add_opaque(condition)
        for condition in own:
            may_turn = condition.negated or seen is not None
            if may_turn and condition.operator in ("<=", ">"):
                operator = ">" if condition.operator == "<=" else "<="
                other = replace(condition, operator=operator, negated=False)  # type: ignore[arg-type]
                self._add(other, column, mask(other) or 0, full)
                if condition.negated:
                    self._without_gaps[self.literal[condition]] = self.literal[other]

    def add_opaque(self, item: Item, truth: bool | None = None) -> None:
        """Let a test that fits no column's cells count as a column of its own."""
        if truth is None:
            plain = replace(item, negated=False)
            self._add(item, self._opaque.setdefault(plain, next(self._columns)), 1, 3)
        else:
            self.literal[item] = TRUE if truth else FALSE

    def _add(self, condition: Item, column: int, mask: int, full: int) -> None:
        mask = full & (~mask if condition.negated else mask)
        if mask in (0, full):
            self.literal[condition] = TRUE if mask else FALSE
            return
        if (column, mask) not in self._by_mask:
            self.size += 1
            new = -self.size if condition.negated else self.size
            for literal, cells in (new, mask), (-new, full ^ mask):
                self.column[literal], self.mask[literal] = column, cells
                self._by_mask[column, cells] = literal
                self._peers.setdefault(column, []).append(literal)
            self.condition[new], self.condition[-new] = condition, ~condition
        self.literal[condition] = literal = self._by_mask[column, mask]
        if self.condition[literal].negated and not condition.negated:
            self.condition[literal] = condition

    def implying(self, literal: int) -> set[int]:
        """Return the literals that make one true, by what their column can hold."""
        if literal not in self._implying:
            peers = self._peers.get(self.column.get(literal), [])[:_MOST_COMPARED]
            subsets = (p for p in peers if not self.mask[p] & self.mask[-literal])
            self._implying[literal] = {literal, *subsets}
        return self._implying[literal]

    def tidy(self, literals: Iterable[int]) -> tuple[int, ...]:
        """Return a conjunction without the literals that the others imply."""
        kept = dict.fromkeys(literals)
        kept.pop(TRUE, None)
        by_column: dict[int, list[int]] = {}
        for literal in kept:
            if literal == FALSE or -literal in kept:
                return (FALSE,)
            if literal in self.column:
                by_column.setdefault(self.column[literal], []).append(literal)
        changes: dict[int, int] = {}
        for column, own in by_column.items():
            if len(own) > 1:
                changes |= self._tidy_column(column, own)
        if FALSE in changes.values():
            return (FALSE,)
        result = (changes.get(literal, literal) for literal in kept)
        return tuple(literal for literal in result if literal != TRUE)

    def _tidy_column(self, column: int, own: list[int]) -> dict[int, int]:
        """Return what each of a column's literals becomes; TRUE drops it."""
        together = -1
        for literal in own:
            together &= self.mask[literal]
        single = self._by_mask.get((column, together)) if together else FALSE
        if single:
            return dict.fromkeys(own, TRUE) | {own[0]: single}
        # Where the rest rules out a gap, "not a <= 5" may read "a > 5".
        plain = [self._without_gaps.get(literal, literal) for literal in own]
        plain = [
            new if new in self.mask and not together & self.mask[-new] else old
            for old, new in zip(own, plain, strict=True)
        ]
        needed = irredundant([self.mask[literal] for literal in plain], ~together)
        return {own[i]: plain[i] if needed[i] else TRUE for i in range(len(own))}


def irredundant(sets: Sequence[int], unwanted: int) -> list[bool]:
    """Say which sets an intersection needs to stay clear of the unwanted elements.

    The first are the first to go.
    """
    rest = [-1]
    for each in reversed(sets):
        rest.append(rest[-1] & each)
    needed = []
    for each, later in zip(sets, rest[-2::-1], strict=False):
        needed.append(bool(unwanted & later))
        if needed[-1]:
            unwanted &= each
    return needed
