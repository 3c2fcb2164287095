"""A theory, the rows that it is measured on, and a reader's edits.

An edit names a place in the theory as it was given, so no edit moves another:
``"name c1"``, ``"points 3"`` for rule 3, and ``"value 3 0"`` or ``"drop 3 0"`` for its
first item. Values travel as text, since JSON knows no gap, infinity or long integer.
"""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from drnlib._common.notices import warn
from drnlib.data.encoding import Encoder
from drnlib.search.task import take
from drnlib.theory import Theory, notation
from drnlib.theory.columns import Table, as_array
from drnlib.theory.evaluate import Block
from drnlib.theory.record import RuleError
from drnlib.theory.rules import Condition, Cutoff, Rule, Value, plain
from drnlib.viz.widgets import tables, tasks
from drnlib.viz.widgets.views import Result, read_theory

MAX_CONDITIONS, MAX_CLASSES = 1000, 30
COMMON = 30  # values of a column that its menu offers, beside those that rules name


def write(value: Any) -> str:
    return "" if plain(value) is None else notation.value(plain(value))


def read_number(text: str) -> Any:
    if text.lstrip("-").isdecimal():
        return int(text)
    return float(text) if text else None


class Field:
    """How a column's values are entered: from a `menu`, or as numbers on a `scale`."""

    def __init__(self, theory: Theory, name: str, cells: Any) -> None:
        read = theory.record.readings[name].read
        self.cells = [read(plain(cell)) for cell in as_array(cells)]
        counts = Counter(cell for cell in self.cells if cell is not None)
        order = theory.orders.get(name, ())
        self.values: dict[str, Value | None] = {}
        self.menu: list[str] = []
        self.scale = None
        if counts and not order and set(map(type, counts)) <= {int, float}:
            numbers = np.array(list(counts), dtype=float)
            finite = numbers[np.isfinite(numbers)].tolist() or [0]
            low, high = min(finite), max(finite)
            digits = -int(np.floor(np.log10((high - low) / 20 or 1)))
            digits = digits if any(x % 1 for x in finite) else min(digits, 0)
            ends = [round(low, digits), round(high, digits)]
            self.scale = [*ends, float(f"1e{-digits}")]
        else:
            named = [c.value for c in theory.record.conditions if c.column == name]
            common = [value for value, _ in counts.most_common(COMMON)]
            self.menu = [*dict.fromkeys(map(write, [*order, *common, *named, None]))]
            self.values = {write(value): value for value in [*order, *counts, *named]}

    def read(self, text: str) -> Value | None:
        return self.values[text] if text in self.values else read_number(text)


def labelled(table: tables.Table) -> tuple[tables.Columns, np.ndarray, np.ndarray]:
    """Return the rows that have a class, with their classes and their names."""
    y = np.array([*map(plain, table.y.tolist())], dtype=object)
    if not len(known := np.flatnonzero([label is not None for label in y])):
        raise ValueError("No row has a class in y.")
    if n_gaps := len(y) - len(known):
        warn(f"Rows without a class are left out: {n_gaps:,}.")
    index = known if table.row_names is None else table.row_names[known]
    return take(table.X, known), y[known], index


class Subject:
    """A theory and labelled rows: all that no edit changes.

    The rows are a table's, or those of the `task` from which the theory was learnt.
    """

    def __init__(self, text: str, dataset: Any, given: tuple[str, ...]) -> None:
        self.task = task = dataset if isinstance(dataset, tasks.Task) else None
        self.theory = theory = read_theory(text)
        if task:  # a page keeps only a theory's text, so the rest comes from the rows
            known = Encoder().fit(take(task.X, task.training), left_out={}).domains_
            self.theory = Theory(theory.rules, theory.orders, theory.odds, known, given)
            self.X, self.labels, self.index = task.X, task.classes, task.index
        else:
            self.X, self.labels, self.index = labelled(tables.load(dataset))
        self.table = Table(self.X)
        record, y = self.theory.record, self.labels.tolist()
        self.classes = list(dict.fromkeys([*record.classes, *y]))
        if record.n_conditions > MAX_CONDITIONS or len(self.classes) > MAX_CLASSES:
            raise ValueError(
                f"The explorer takes {MAX_CONDITIONS:,} conditions and {MAX_CLASSES} "
                f"classes, not {record.n_conditions:,} and {len(self.classes):,}. "
                "Measure such a theory with theory.coverage(X, y)."
            )
        if len(record.classes) > 1 and set(record.classes).isdisjoint(y):
            raise ValueError(
                f"y has none of the theory's classes, {record.classes}: it starts "
                f"with {y[0]!r}. Pass labels of the same type."
            )
        self.y = np.array([self.classes.index(label) for label in y])
        self.right = self.theory.predict(self.table) == self.labels
        used = dict.fromkeys(c.column for c in record.conditions)
        self.fields = {n: Field(self.theory, n, self.table.cells(n)) for n in used}

    def run(self, theory: Theory) -> tuple[Block, np.ndarray]:
        """Return where everything holds, and each row's place in `classes`."""
        record = theory.record
        block = Block(record, self.table, slice(0, len(self.y)))
        # Where no rule decides, the index is -1, and a Boolean output is false.
        labels = {i: record.label(record.rules[i]) for i in record.deciding}
        places = np.zeros(len(record.rules) + 1, dtype=int)
        for i, label in (labels | ({-1: False} if record.output else {})).items():
            places[i] = self.classes.index(label)
        return block, places[block.deciding_rule()]

    def changed(self, edits: dict[str, Any]) -> Theory:
        """Return the theory with the new names and numbers, and nothing dropped."""
        old = self.theory.record.uses
        theory = self.theory.rename({n: edits.get(f"name {n}", n) for n in old})
        rules = []
        for r, rule in enumerate(theory.rules):
            head: Any = rule.head
            body: list[Any] = list(rule.body)
            if text := edits.get(f"points {r}"):
                head = replace(head, points=read_number(text))
            for i, item in enumerate(body):
                if text := edits.get(f"value {r} {i}"):
                    cutoff = isinstance(item, Cutoff)
                    read = read_number if cutoff else self.fields[item.column].read
                    body[i] = replace(item, value=read(text))
            rules.append(Rule(head, tuple(body), rule.chances))
        return Theory._of(theory.record.with_rules(rules))

    def refitted(self, theory: Theory) -> Theory:
        """Return an edited theory with chances that fit it, without the test rows."""
        rows = self.task.training if self.task else np.arange(len(self.y))
        try:
            return theory.calibrate(take(self.X, rows), self.labels[rows])
        except ValueError:  # y has other classes, and no chances are better than old
            rules = (Rule(rule.head, rule.body) for rule in theory.rules)
            return Theory._of(theory.record.with_rules(rules, odds=()))

    def describe_item(self, item: Any, theory: Theory) -> Result:
        """Return an item's text, with a threshold and its range apart from the rest."""
        text = item.text(theory.record.uses)
        if isinstance(item, Cutoff):
            points = [p for p, _ in theory.record.scores[item.name]]
            ends = [sum(bound(p, 0) for p in points) for bound in (min, max)]
            offer: Result = {"scale": [*ends, 1]}
        elif isinstance(item, Condition) and item.operator in ("<=", ">"):
            order = map(write, theory.orders.get(item.column, ()))
            offer = {"scale": self.fields[item.column].scale, "menu": list(order)}
        else:
            return {"text": text}
        value = write(item.value)
        return {"text": text.removesuffix(f" {value}"), "value": value, **offer}


def without_dropped(theory: Theory, edits: dict[str, Any]) -> tuple[Theory, list[int]]:
    """Return what is left, and its rules' places. A rule goes with its last item."""
    kept = {}
    for r, rule in enumerate(theory.rules):
        body = [x for i, x in enumerate(rule.body) if not edits.get(f"drop {r} {i}")]
        if body or not rule.body:
            kept[r] = replace(rule, body=tuple(body))
    # With its last rule gone, a Boolean output would pass to another concept.
    output = theory.record.output
    places = sorted(kept, key=lambda r: kept[r].head == output)
    if output and output not in [rule.head for rule in kept.values()]:
        raise RuleError(f"No rule defines the output {output.name!r}.")
    return Theory._of(theory.record.with_rules(kept[r] for r in places)), places
