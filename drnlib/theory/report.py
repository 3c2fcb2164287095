"""What a theory does on data: for one row, for each rule, for each concept."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
    # A task is a rule or an item to give the reasons for, with its indentation.
    Task = tuple[int, Rule | Item]

    def why(rules: Sequence[Rule], level: int) -> list[Task]:
        fired = [rule for rule in rules if block.covered(rule.body, 1)]
        return [(level, rule) for rule in fired or rules]

    def tell(part: Rule | Item, level: int) -> tuple[str, list[Task]]:
        if isinstance(part, Rule):
            failed = [item for item in part.body if not block.holds[item]]
            reasons: list[Task] = [
                (level + 1, item) for item in failed[:1] or part.body
            ]
            return (
                f"{'fails' if failed else 'fires'}: {notation.rule(part, concepts)}",
                reasons,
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
        return text, why([Rule(head, body) for body in concepts[head.name]], level + 1)

    def lines(stack: list[Task]) -> Iterator[str]:
        while stack:
            level, part = stack.pop()
            text, reasons = tell(part, level)
            yield "  " * level + text
            stack += reversed(reasons)

    if theory._output:
        return Explanation("\n".join(lines([(0, theory._output)])))
    index, _ = next(block.decisions())
    decider = theory.rules[index]
    rules = [theory.rules[i] for i in theory._deciding]
    earlier = rules[: theory._deciding.index(index)]
    # Earlier rules matter only if they would have given another class.
    tasks = [(1, rule) for rule in earlier if rule.head != decider.head]
    title = f"{decider.head}, by default"
    if decider.body:
        title = str(decider.head)
        tasks = (
            why([r for r in rules if r.head == decider.head and r.body], 1)[:1] + tasks
        )  # type: ignore[assignment,operator]
    return Explanation("\n".join([title, *lines(tasks[::-1])]))  # type: ignore[arg-type]


def _one_row(row: Any) -> Table:
    if (
        isinstance(row, Mapping)
        or hasattr(row, "items")
        and not hasattr(row, "columns")
    ):
        names, values = [name for name, _ in row.items()], [v for _, v in row.items()]
        table = Table(
            {name: [value] for name, value in zip(names, values, strict=True)}
        )
        table.counts = Counter(map(str, names))
        return table
    table = Table(row if np.ndim(row) == 2 else as_array(row)[np.newaxis])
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
            among = left | given[rule.head] if i in deciding else block.all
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
