"""What a theory does on data: for one row, for each rule, for each concept."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import numpy as np

from drnlib.theory import notation
from drnlib.theory.columns import Column, Table, as_array
from drnlib.theory.evaluate import Block, blocks, pack
from drnlib.theory.rules import Class, Concept, Condition, Head, Item, Rule, plain

if TYPE_CHECKING:
    import pandas as pd

    from drnlib.theory.theory import Theory


class Explanation(str):
    """Text that shows itself without quotation marks, in a notebook too."""

    __repr__ = str.__str__


def explain(theory: Theory, row: Any) -> Explanation:
    """Return the reasons for a row's class, as an indented tree."""
    table = _one_row(row)
    block = Block(theory, table, slice(0, 1))
    concepts, told = theory._concepts, set()

    def fired(rules: Iterable[Rule]) -> list[Rule]:
        return [rule for rule in rules if block.covered(rule.body, 1)]

    def tell(part: Rule | Item) -> tuple[str, Sequence[Rule | Item]]:
        """Return the line for a rule or an item, and what it rests on."""
        if isinstance(part, Rule):
            text = notation.rule(part, concepts)
            failed = [item for item in part.body if not block.holds[item]]
            return (
                (f"fails: {text}", failed[:1])
                if failed
                else (f"fires: {text}", part.body)
            )
        if isinstance(part, Condition):
            value = plain(next(iter(table.cells(part.column))))
            shown = "missing" if value is None else notation.value(value)
            return f"{notation.column(part.column, concepts)} is {shown}", []
        head = Concept(part.name)
        text = f"{head} is {'true' if block.holds[head] else 'false'}"
        if head in told:
            return f"{text}, as above", []
        told.add(head)
        rules = [Rule(head, body) for body in concepts[head.name]]
        return text, fired(rules) or rules

    if theory._output:
        title, reasons = tell(theory._output)
    else:
        rules = [theory.rules[index] for index in theory._deciding]
        first = next(i for i, rule in enumerate(rules) if fired([rule]))
        head = rules[first].head
        title = str(head) if rules[first].body else f"{head}, by default"
        run = takewhile(lambda rule: rule.head == head and rule.body, rules[first:])
        # An earlier rule matters if it would have given another class.
        earlier = [r for r in rules[:first] if r.head != head or not rules[first].body]
        reasons = fired(run) + earlier
    lines, stack = [title], [(1, part) for part in reversed(reasons)]
    while stack:
        level, part = stack.pop()
        text, reasons = tell(part)
        lines.append("  " * level + text)
        stack += [(level + 1, part) for part in reversed(reasons)]
    return Explanation("\n".join(lines))


def _one_row(row: Any) -> Table:
    if hasattr(row, "to_frame"):
        row = row.to_frame().T
    elif isinstance(row, Mapping):
        row = {name: [value] for name, value in row.items()}
    elif np.ndim(row) == 1:
        row = as_array(row)[np.newaxis]
    table = Table(row)
    if table.n_rows != 1:
        raise ValueError(
            f"explain takes one row, not {table.n_rows}. Pass X.iloc[i], or a dict."
        )
    return table


def coverage(theory: Theory, X: Any, y: Any) -> pd.DataFrame:
    """Count the rows that each rule covers, and how many of them have its class."""
    import pandas as pd

    y = as_array(y)
    if y.shape != (n_rows := Table(X).n_rows,):
        raise ValueError(
            f"y must be {n_rows} labels, one a row, not of shape {y.shape}."
        )
    deciding = set(theory._deciding)
    actual = _actual(theory, y)
    covered, correct, decided = np.zeros((3, len(theory.rules)), dtype=int)
    for block in blocks(theory, X):
        right = {head: pack(rows[block.rows]) for head, rows in actual.items()}
        given, left = dict.fromkeys(actual, 0), block.all
        for i, rule in enumerate(theory.rules):
            among = left if i in deciding else block.all
            if i in deciding and rule.body:
                among |= given[rule.head]
            rows = block.covered(rule.body, among)
            covered[i] += rows.bit_count()
            if i in deciding:
                correct[i] += (rows & right[rule.head]).bit_count()
                decided[i] += (rows & left).bit_count()
                given[rule.head] |= rows
                left &= ~rows
    totals = {head: rows.sum() for head, rows in actual.items()}
    of_class = np.array([totals.get(rule.head, 0) for rule in theory.rules])
    judged = np.array([i in deciding for i in range(len(theory.rules))])
    with np.errstate(invalid="ignore"):
        columns = {
            "rule": [notation.rule(rule, theory._concepts) for rule in theory.rules],
            "covered": covered,
            "precision": np.where(judged, correct / covered, np.nan),
            "recall": correct / of_class,
            "decided": decided,
        }
    return pd.DataFrame(columns)


def _actual(theory: Theory, y: Any) -> dict[Head, Any]:
    """Return, for each head that gives a class, the rows that are of that class."""
    column = Column(y)

    def rows(label: Any) -> Any:
        return column.test(Condition("y", "=", label))

    heads = dict.fromkeys(theory.rules[index].head for index in theory._deciding)
    labels = {head: head.label if isinstance(head, Class) else True for head in heads}
    wanted = [*labels.values(), False] if theory._output else [*labels.values()]
    # Labels of 0 and 1 stand for false and true, and the other way round.
    for convert in (lambda label: label), int, bool:
        if any(rows(convert(label)).any() for label in wanted) or not len(y):
            return {head: rows(convert(label)) for head, label in labels.items()}
        if not all(label in (0, 1) for label in wanted):
            break
    if len(wanted) == 1:
        return {head: rows(label) for head, label in labels.items()}
    raise ValueError(
        f"y has none of the theory's classes, {wanted[:10]}: it starts with "
        f"{plain(y[0])!r}. Pass labels of the same type, such as y == {plain(y[0])!r} "
        "for a Boolean output."
    )


def concept_values(theory: Theory, X: Any) -> pd.DataFrame:
    """Return a Boolean column for each concept."""
    import pandas as pd

    heads = dict.fromkeys(r.head for r in theory.rules if isinstance(r.head, Concept))
    values = np.empty((len(heads), Table(X).n_rows), dtype=bool)
    for block in blocks(theory, X):
        for i, head in enumerate(heads):
            values[i, block.rows] = block.unpack(block.holds[head])
    index = X.index if isinstance(X, pd.DataFrame) else None
    return pd.DataFrame(values.T, index=index, columns=[head.name for head in heads])
