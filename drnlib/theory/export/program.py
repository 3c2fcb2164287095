"""What SQL and Python have in common: both write a theory as a program."""

from collections.abc import Mapping
from typing import Any

from drnlib.theory.matching import Reading
from drnlib.theory.record import Record
from drnlib.theory.rules import Class, Condition, Cutoff, Highest, Rule, Value, typed


def accepted(reading: Reading, condition: Condition) -> tuple[Value, ...] | None:
    """List the values that a condition asks for, or None if it compares numbers."""
    order = reading.order
    if condition.value is None:
        return (True,)
    if condition.operator == "=":
        return (condition.value,)
    if order is None:
        return None
    cut = [*map(typed, order)].index(typed(condition.value)) + 1
    return tuple(order[:cut] if condition.operator == "<=" else order[cut:])


def needs(reading: Reading) -> str:
    """Say what each cell of a column must be, if a rule would refuse any other."""
    if any(condition.operator == "true" for condition in reading.conditions):
        return "true or false"
    return "a number" if reading.compares else ""


def name_tests(record: Record, item: Any, names: Mapping[str, str]) -> list[str]:
    """Write what must all hold for a test of a concept or a score, negation aside."""
    own = names[item.name]
    if isinstance(item, Highest):
        return [f"{own} >= {names[n]}" for n in record.scores if n != item.name]
    return [f"{own} > {item.value}" if isinstance(item, Cutoff) else own]


def logits(record: Record, names: Mapping[str, str], write: Any = repr) -> list[str]:
    """Write the logarithm of each class's odds. `write` writes a number."""
    written = ["0"] * len(record.classes)
    for odds in record.odds:
        slope = f"{write(odds.slope)} * {names[odds.score]} + " if odds.score else ""
        written[record.place(odds.label)] = slope + write(odds.intercept)
    return written


def decision_list(record: Record) -> list[tuple[Rule, Value]]:
    """Return the deciding rules with their labels, up to and with the default."""
    rules = [*record.decisions, Rule(Class(False))]
    default = next(i for i, rule in enumerate(rules) if not rule.body)
    return [(rule, record.label(rule)) for rule in rules[: default + 1]]
