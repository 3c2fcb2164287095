"""A theory as SQL.

A comparison with NULL is NULL, which a CASE takes for false, as a theory does. Only
under NOT would that differ, so there it is first made false with COALESCE.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from drnlib.theory.rules import Class, Concept, Condition, Item, Value, typed

if TYPE_CHECKING:
    from drnlib.theory.theory import Theory

# SQLite takes TRUE and FALSE for columns, if the table has columns of those names.
TRUE, FALSE = "(1=1)", "(0=1)"
# SQLite parses brackets only about 25 deep, and chains only 1,000 long.
_MOST_NESTED, _LONGEST_CHAIN = 6, 100


def to_sql(theory: Theory, table: str | None) -> str:
    """Return an expression for the class, or a SELECT that adds it to a table."""
    if table is not None and not (isinstance(table, str) and table):
        raise TypeError(f"table must be the name of a table, not {table!r}.")
    writer = _Writer(theory, table)
    if table is not None:
        return writer.select(f"*, {{}} AS {writer.fresh('prediction')}", _name(table))
    if writer.compact:
        return writer.outcome()
    return f"({writer.select('{}', None)})"


class _Writer:
    def __init__(self, theory: Theory, table: str | None) -> None:
        self.theory = theory
        self.taken = {condition.column.lower() for condition in theory._conditions}
        self.taken.add((table or "").lower())
        self.columns: dict[str, str] = {}
        self.copies: dict[str, str] = {}
        self.concepts = theory._concepts
        # Written out in place, a shared concept is repeated at each use: parity
        # would double in length with each column.
        self.levels: dict[str, int] = {}
        sizes: dict[str, int] = {}

        def size(bodies: Iterable[Sequence[Item]]) -> int:
            items = (item for body in bodies for item in body)
            return sum(sizes[i.name] if isinstance(i, Concept) else 1 for i in items)

        for name, bodies in theory._concepts.items():
            used = [each for body in bodies for each in _concepts(body)]
            self.levels[name] = 1 + max(map(self.levels.__getitem__, used), default=0)
            sizes[name] = size(bodies)
        needed = {i for k in theory._deciding for i in _concepts(theory.rules[k].body)}
        for name, bodies in reversed(self.concepts.items()):
            if name in needed:
                needed.update(*map(_concepts, bodies))
        self.needed = [name for name in self.concepts if name in needed]
        written = size(theory.rules[index].body for index in theory._deciding)
        shallow = max(self.levels.values(), default=0) <= _MOST_NESTED
        self.compact = shallow and written <= 10 * theory.n_conditions

    def fresh(self, name: str) -> str:
        """Return a name that is not yet in use; SQL ignores case."""
        while name.lower() in self.taken:
            name += "_"
        self.taken.add(name.lower())
        return _name(name)

    def select(self, result: str, source: str | None) -> str:
        """Write a step for each level of concepts, then the result."""
        steps: list[str] = []
        # A database would otherwise write the steps out in place itself.
        keyword = "AS" if self.compact else "AS MATERIALIZED"
        ordered = sorted(self.needed, key=self.levels.__getitem__)
        for level, names in groupby(ordered, self.levels.__getitem__):
            columns = ["*"] if source else []
            for name in names:
                holds = self.any_of(self.concepts[name])
                self.columns[name] = self.fresh(f"concept_{name}")
                columns.append(f"COALESCE({holds}, {FALSE}) AS {self.columns[name]}")
            if source and not steps:
                columns += self.keep_true_and_false()
            query = "SELECT " + ",\n    ".join(columns)
            query += f"\n  FROM {source}" if source else ""
            source = self.fresh(f"step_{level}")
            steps.append(f"{source} {keyword} (\n  {query}\n)")
        start = f"WITH {', '.join(steps)}\n" if steps else ""
        before, _, after = result.partition("{}")
        end = f"\nFROM {source}" if source else ""
        return f"{start}SELECT {before}{self.outcome()}{after}{end}"

    def keep_true_and_false(self) -> list[str]:
        """Copy the columns of these two names, which SQLite loses between steps."""
        for name in dict.fromkeys(c.column for c in self.theory._conditions):
            if name.lower() in ("true", "false"):
                self.copies[name] = self.fresh(f"column_{name}")
        return [f"{_name(name)} AS {copy}" for name, copy in self.copies.items()]

    def outcome(self) -> str:
        """Write the class, or the Boolean output."""
        rules = [self.theory.rules[index] for index in self.theory._deciding]
        if self.theory._output:
            return f"COALESCE({self.any_of(rule.body for rule in rules)}, {FALSE})"
        cases = ""
        for rule in rules:
            assert isinstance(rule.head, Class)
            label = _value(rule.head.label)
            if not rule.body:
                break
            cases += f"  WHEN {self.any_of([rule.body])} THEN {label}\n"
        return f"CASE\n{cases}  ELSE {label}\nEND" if cases else label

    def any_of(self, bodies: Iterable[Sequence[Item]]) -> str:
        """Write the OR of some bodies."""
        return _chain("OR", [_chain("AND", [*map(self.item, b)]) for b in bodies])

    def item(self, item: Item) -> str:
        """Write one item of a body."""
        if isinstance(item, Concept) and item.name in self.columns:
            return "NOT " * item.negated + self.columns[item.name]
        if isinstance(item, Concept):
            holds = self.any_of(self.concepts[item.name])
        else:
            column = self.copies.get(item.column) or _name(item.column)
            if item.operator == "missing":
                return f"{column} IS {'NOT ' * item.negated}NULL"
            holds = self.comparison(column, item)
        if item.negated:
            return f"NOT COALESCE({holds}, {FALSE})"
        return f"({holds})" if isinstance(item, Concept) else holds

    def comparison(self, column: str, condition: Condition) -> str:
        """Write a condition, leaving its negation aside."""
        order = self.theory.orders.get(condition.column)
        if condition.value is None:
            return column
        if order is None or condition.operator == "=":
            return f"{column} {condition.operator} {_value(condition.value)}"
        cut = [*map(typed, order)].index(typed(condition.value)) + 1
        values = order[:cut] if condition.operator == "<=" else order[cut:]
        return f"{column} IN ({', '.join(map(_value, values))})" if values else FALSE


def _concepts(body: Sequence[Item]) -> list[str]:
    return [item.name for item in body if isinstance(item, Concept)]


def _chain(word: str, parts: list[str]) -> str:
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({_chain(word, parts[i : i + _LONGEST_CHAIN])})" for i in starts]
    return f" {word} ".join(parts) or TRUE


def _name(text: str, mark: str = '"') -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}: remove it.")
    return mark + text.replace(mark, 2 * mark) + mark


def _value(value: Value) -> str:
    if isinstance(value, str):
        return _name(value, "'")
    if isinstance(value, bool):
        return TRUE if value else FALSE
    return {math.inf: "9e999", -math.inf: "-9e999"}.get(value, repr(value))
