"""What a theory does on data: for one row, for each rule, for each concept."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from drnlib.theory import notation
from drnlib.theory.columns import Domain, Table, as_array
from drnlib.theory.evaluate import Block, blocks, item_matrix, pack
from drnlib.theory.export.html import indented
from drnlib.theory.matching import Reading
from drnlib.theory.record import Record
from drnlib.theory.rules import (
    Concept,
    Condition,
    Head,
    Highest,
    Item,
    Points,
    Rule,
    Value,
    plain,
    typed,
)

if TYPE_CHECKING:
    import pandas as pd


class Explanation(str):
    """Text that shows itself without quotation marks, in a notebook too."""

    __repr__ = str.__str__

    def _repr_html_(self) -> str:
        return indented(self)


def explain(record: Record, row: Any) -> Explanation:
    """Return the reasons for a row's class, as an indented tree."""
    table = one_row(row)
    [block] = blocks(record, table)
    totals = {name: int(block.totals[name][0]) for name in record.scores}
    told: set[str] = set()

    def fired(rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if block.covered(rule.body, 1)]

    def tell(part: Rule | Item | str) -> tuple[str, Sequence[Rule | Item | str]]:
        """Return the line for a rule, an item or a score, and what it rests on."""
        if isinstance(part, Rule):
            text = part.text(record.uses)
            failed = [item for item in part.body if not block.holds(item)]
            return (
                (f"fails: {text}", failed[:1])
                if failed
                else (f"fires: {text}", part.body)
            )
        if isinstance(part, Condition):
            return _cell(record, table, part.column), []
        if isinstance(part, Highest):
            return f"the highest score is {max(totals.values())}", list(totals)
        name = part if isinstance(part, str) else part.name
        value = totals[name] if name in totals else bool(block.holds(Concept(name)))
        text = f"{notation.name(name)} is {notation.value(value)}"
        if name in told:
            return f"{text}, as above", []
        told.add(name)
        if name in totals:
            return text, [
                Rule(Points(name, p), body) for p, body in record.scores[name]
            ]
        rules = [Rule(Concept(name), body) for body in record.concepts[name]]
        return text, fired(rules) or rules

    if record.output:
        title, reasons = tell(record.output)
    else:
        rules = record.decisions
        first = next(i for i, rule in enumerate(rules) if fired([rule]))
        head = rules[first].head
        title = str(head) if rules[first].body else f"{head}, by default"
        run = takewhile(lambda rule: rule.head == head and rule.body, rules[first:])
        # An earlier rule matters if it would have given another class.
        earlier = [r for r in rules[:first] if r.head != head or not rules[first].body]
        reasons = fired(run) + earlier
        if record.has_chances:
            own = record.place(record.label(rules[first]))
            title += f", with chance {block.chances()[0, own]:.3g}"
        # A score can give the chances although no class rule asks for it.
        reached = record.below(record.used(i for rule in reasons for i in rule.body))
        scores = dict.fromkeys(odds.score for odds in record.odds if odds.score)
        reasons = [*reasons, *(name for name in scores if name not in reached)]
    lines, stack = [title], [(1, part) for part in reversed(reasons)]
    while stack:
        level, part = stack.pop()
        text, reasons = tell(part)
        line = "  " * level + text
        # Two conditions on one column rest on the same value.
        if line != lines[-1] or not isinstance(part, Condition):
            lines.append(line)
        stack += [(level + 1, part) for part in reversed(reasons)]
    return Explanation("\n".join(lines))


def _cell(record: Record, table: Table, name: str) -> str:
    """Say what a row has in a column, and what it was read as if that differs."""
    cell = first_cell(table, name)
    both = (cell, record.readings[name].read(cell))
    shown = dict.fromkeys("missing" if v is None else notation.value(v) for v in both)
    return f"{notation.column(name, record.uses)} is {', read as '.join(shown)}"


def first_cell(table: Table, name: str) -> Value | None:
    """Return a column's value in the first row."""
    return plain(next(iter(table.cells(name))))


def one_row(row: Any) -> Table:
    """Return a table that holds just this row."""
    if hasattr(row, "to_frame"):
        row = row.to_frame().T
    elif isinstance(row, Mapping):
        row = [row]
    elif np.ndim(row) == 1 and not any(isinstance(cell, Mapping) for cell in row):
        row = as_array(row)[np.newaxis]
    table = Table(row)
    if table.n_rows != 1:
        raise ValueError(
            f"This takes one row, not {table.n_rows}. Pass X.iloc[i], or a dict."
        )
    return table


def covered_rows(block: Block) -> Iterator[tuple[int, int]]:
    """Yield, for each rule, the rows that it covers, and those that it decides."""
    deciding, left = set(block.record.deciding), block.all
    given: dict[Head, int] = {}
    for index, rule in enumerate(block.record.rules):
        if index not in deciding:
            yield block.covered(rule.body, block.all), 0
            continue
        own = given.get(rule.head, 0)
        rows = block.covered(rule.body, left | own if rule.body else left)
        yield rows, rows & left
        given[rule.head], left = own | rows, left & ~rows


def coverage(record: Record, X: Any, y: Any) -> pd.DataFrame:
    """Count the rows that each rule covers, and how many of them have its class."""
    import pandas as pd

    labels, codes = class_codes(record, X, y)
    if len(record.classes) > 1 and len(codes) and codes.min() >= len(record.classes):
        first = labels[codes[0]]
        raise ValueError(
            f"y has none of the theory's classes, {list(record.classes[:10])}: it "
            f"starts with {first!r}. Pass labels of the same type, such as "
            f"y == {first!r} for a Boolean output."
        )
    actual = {r.head: codes == record.place(record.label(r)) for r in record.decisions}
    covered, correct, decided = np.zeros((3, len(record.rules)), dtype=int)
    for block in blocks(record, X):
        right = {head: pack(rows[block.rows]) for head, rows in actual.items()}
        for i, (rows, first) in enumerate(covered_rows(block)):
            covered[i] += rows.bit_count()
            correct[i] += (rows & right.get(record.rules[i].head, 0)).bit_count()
            decided[i] += first.bit_count()
    totals = {head: rows.sum() for head, rows in actual.items()}
    of_class = np.array([totals.get(rule.head, 0) for rule in record.rules])
    judged = np.array([rule.head in actual for rule in record.rules])
    with np.errstate(invalid="ignore"):
        columns = {
            "rule": [rule.text(record.uses) for rule in record.rules],
            "covered": covered,
            "precision": np.where(judged, correct / covered, np.nan),
            "recall": correct / of_class,
            "decided": decided,
        }
    return pd.DataFrame(columns)


def class_codes(
    record: Record, X: Any, y: Any
) -> tuple[list[Value | None], NDArray[np.intp]]:
    """Return the theory's classes and then y's others, and each row's place in them.

    Labels are read like a column's cells, so that 0 and 1 stand for false and true.
    """
    y = as_array(y)
    y = y[:, 0] if y.shape[1:] == (1,) else y
    if y.shape != (n_rows := Table(X).n_rows,):
        raise ValueError(
            f"y must be {n_rows} labels, one a row, not of shape {y.shape}."
        )
    column = Reading([], None, Domain("nominal", record.classes)).column(y)
    present = [label for label, _ in column.counts()]
    keys = dict.fromkeys(map(typed, [*record.classes, *present]))
    place = {key: k for k, key in enumerate(keys)}
    places = np.array([place.get(typed(v), -1) for v in column.values], dtype=np.intp)
    return [label for _, label in keys], places[column.codes]


def concept_values(record: Record, X: Any) -> pd.DataFrame:
    """Return a Boolean column for each concept."""
    import pandas as pd

    heads = dict.fromkeys(r.head for r in record.rules if isinstance(r.head, Concept))
    values = item_matrix(record, list(heads), X)
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(values, index=index, columns=[head.name for head in heads])
