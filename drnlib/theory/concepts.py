"""Concepts that serve again: a decision as a concept, and definitions put together."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from drnlib.theory.logic.points import without_highest
from drnlib.theory.matching import folded
from drnlib.theory.parser import Parser
from drnlib.theory.record import Record, fresh_names
from drnlib.theory.rules import Class, Concept, Item, Orders, Rule, Value, plain, typed

_NO_AND_YES = [
    ("false", "true"),
    ("0", "1"),
    ("0.0", "1.0"),
    ("-1", "1"),
    ("no", "yes"),
    ("negative", "positive"),
]


def as_concept(record: Record, name: str, label: Any) -> Record:
    """Return definitions whose output, `name`, holds where the class is `label`."""
    wanted = _concept_label(record) if label is None else _known_label(record, label)
    record = without_highest(record)
    names = fresh_names(record.uses)
    head = Concept(next(fresh_names(record.uses, "output")))
    rules = [rule for rule in record.rules if not isinstance(rule.head, Class)]
    decisions = record.decisions
    if record.output:
        decisions = [Rule(Class(True), rule.body) for rule in decisions]
        decisions.append(Rule(Class(False)))
    own: list[Rule] = []
    unless: list[Item] = []
    for is_wanted, run in groupby(decisions, lambda rule: rule.head == wanted):
        bodies = [rule.body for rule in run]
        if is_wanted:
            own += [Rule(head, (*body, *unless)) for body in bodies]
        elif all(len(body) == 1 for body in bodies):
            unless += [~item for (item,) in bodies]
        else:
            other = Concept(next(names))
            rules += [Rule(other, body) for body in bodies]
            unless.append(~other)
    # Where no rule gives the class, the default has made `unless` false.
    whole = record.with_rules(rules + (own or [Rule(head, tuple(unless))]), odds=())
    kept = whole.with_rules(whole.definitions(whole.below([head.name])))
    found = [old for old in kept.uses if old not in kept.given]
    return kept.renamed({old: f"{name}_{old}" for old in found} | {head.name: name})


def _known_label(record: Record, label: Any) -> Class:
    known = [c for c in record.classes if c == plain(label)]
    if not known:
        raise ValueError(f"label must be one of {list(record.classes)}, not {label!r}.")
    return Class(min(known, key=lambda c: typed(c) != typed(plain(label))))


def _concept_label(record: Record) -> Class | None:
    """Return the class that says yes, or else the one class that rules describe."""
    spelt: dict[str, Value] = {folded(str(label)): label for label in record.classes}
    for no, yes in _NO_AND_YES:
        if spelt.keys() <= {no, yes}:
            return Class(spelt[yes]) if yes in spelt else None
    described = {Class(record.label(rule)) for rule in record.decisions if rule.body}
    if len(record.classes) != 2 or len(described) != 1:
        raise ValueError(
            f"Say for which of the classes {list(record.classes)} the concept holds, "
            f"as in label={record.classes[0]!r}."
        )
    return described.pop()


def merged(parts: Iterable[str | Record], orders: Orders) -> Record:
    """Put definitions together as one record, in which all are marked as given.

    A text may use what earlier parts define, and the table's `orders`. The record
    ends with an idle default, so that none of its concepts is an output.
    """
    default = Rule(Class(False))
    whole = Record([default])
    for part in parts:
        if isinstance(part, str):
            part = Parser(part).definitions(whole, orders)
        elif not part.output:
            raise ValueError(
                "knowledge has no class rules. To use a theory's decision, pass "
                "theory.as_concept(name)."
            )
        part = without_highest(part)
        for name in part.uses.keys() & whole.uses.keys():
            if meaning(part, name) != meaning(whole, name):
                raise ValueError(
                    f"knowledge has two different definitions of {name!r}. Give one "
                    "of them another name."
                )
        for column in part.orders.keys() & whole.orders.keys():
            if part.orders[column] != whole.orders[column]:
                raise ValueError(f"knowledge has two orders of the column {column!r}.")
        new = part.definitions(part.uses.keys() - whole.uses.keys())
        rules, names = [*whole.rules[:-1], *new, default], [*whole.uses, *part.uses]
        whole = Record(rules, whole.orders | part.orders, given=names)
    return whole


def meaning(record: Record, name: str) -> Counter[object]:
    """Return a definition without the order of its rules and their items."""
    return Counter((r.head, frozenset(r.body)) for r in record.definitions([name]))
