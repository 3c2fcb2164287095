"""How rules hang together: what makes them a theory, and how deep it is."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from drnlib.theory import limits, notation
from drnlib.theory.rules import (
    Class,
    Concept,
    Condition,
    Head,
    Item,
    Orders,
    Rule,
    Value,
    plain,
    typed,
)

Bodies = Sequence[Sequence[Item]]


class RuleError(ValueError):
    """A fault that lies with one rule, so that the parser can point at it."""

    def __init__(self, message: str, rule: Rule | None = None) -> None:
        super().__init__(message)
        self.rule = rule


def check_rules(rules: Sequence[Rule]) -> None:
    """Refuse rules that are too many, ill-formed or leave a row without a class."""
    if not rules:
        raise RuleError("A theory needs at least one rule, such as 'class = yes.'")
    limits.check(len(rules), limits.MAX_RULES, "rules")
    for rule in rules:
        if not isinstance(rule, Rule) or not isinstance(rule.head, Head):
            raise TypeError(
                f"A theory is made of Rule objects, each with a Concept or a Class as "
                f"its head, not {rule!r}. To read text, use Theory.parse."
            )
        if isinstance(rule.head, Concept) and rule.head.negated:
            raise RuleError(f"A head cannot be negated: {rule}", rule)
    size = sum(len(rule.body) for rule in rules)
    limits.check(size, limits.MAX_CONDITIONS, "conditions")
    class_rules = [rule for rule in rules if isinstance(rule.head, Class)]
    if class_rules and all(rule.body for rule in class_rules):
        raise RuleError(
            "The class rules need a default for the rows that none of them covers. "
            "End with a rule that has no body, such as 'class = other.'",
            class_rules[-1],
        )


def sort_concepts(rules: Sequence[Rule]) -> dict[str, list[tuple[Item, ...]]]:
    """Return the bodies of each concept, with a concept after those that it uses."""
    bodies: dict[str, list[tuple[Item, ...]]] = {}
    uses: dict[str, list[str]] = {}
    for rule in rules:
        if isinstance(rule.head, Concept):
            bodies.setdefault(rule.head.name, []).append(rule.body)
    for rule in rules:
        used = [item for item in rule.body if not isinstance(item, Condition)]
        for item in used:
            if not isinstance(item, Concept):
                raise TypeError(f"A body holds Conditions and Concepts, not {item!r}.")
            if item.name not in bodies:
                raise RuleError(f"No rule defines the concept {item.name!r}.", rule)
            if isinstance(rule.head, Concept):
                uses.setdefault(rule.head.name, []).append(item.name)
    graph = {name: uses.get(name, []) for name in bodies}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise RuleError(
            f"A concept cannot depend on itself: {' uses '.join(cycle[:20])}. If a "
            "column of the same name is meant, put it in double quotation marks.",
            next(rule for rule in rules if rule.head == Concept(cycle[0])),
        ) from None
    nesting: dict[str, int] = {}
    for name in order:
        nesting[name] = 1 + max((nesting[used] for used in graph[name]), default=0)
        limits.check(nesting[name], limits.MAX_NESTING, "levels of nested concepts")
    return {name: bodies[name] for name in order}


def needed_orders(
    rules: Iterable[Rule], orders: Orders
) -> dict[str, tuple[Value, ...]]:
    """Return the orders that the rules' comparisons need, and check both."""
    declared = {str(name): check_order(name, orders[name]) for name in orders}
    known = {name: set(map(typed, values)) for name, values in declared.items()}
    needed = set()
    for rule in rules:
        for item in rule.body:
            if isinstance(item, Concept) or item.operator not in ("<=", ">"):
                continue
            if item.column in known and typed(item.value) in known[item.column]:
                needed.add(item.column)
            elif item.column in known or isinstance(item.value, str | bool):
                raise RuleError(
                    f"'{item}' needs an order that has this value. Declare it in a "
                    f"line such as 'order {notation.column(item.column)}: low < high.'",
                    rule,
                )
    return {name: declared[name] for name in sorted(needed)}


def check_order(name: str, order: Iterable[object]) -> tuple[Value, ...]:
    """Return an ordered column's values, which must be distinct."""
    given = [plain(value) for value in order]
    values = tuple(value for value in given if value is not None)
    if len(set(map(typed, values))) < len(given):
        raise ValueError(f"The order of {name!r} repeats a value or has a missing one.")
    return values


def rename(
    rules: Iterable[Rule], concepts: Collection[str], names: Mapping[str, str]
) -> list[Rule]:
    """Return rules with new names for some concepts, which must stay distinct."""
    taken = set(concepts).difference(names)
    for old, new in names.items():
        if old not in concepts:
            known = ", ".join(list(concepts)[:20]) or "none"
            raise ValueError(f"There is no concept {old!r}. The theory has: {known}.")
        if not isinstance(new, str) or not new:
            raise ValueError(f"The new name of {old!r} must be some text, not {new!r}.")
        if new in taken:
            raise ValueError(f"Two concepts would be called {new!r}: choose another.")
        taken.add(new)

    def renamed(part: Any) -> Any:
        if isinstance(part, Concept) and part.name in names:
            return Concept(names[part.name], part.negated)
        return part

    return [Rule(renamed(r.head), tuple(map(renamed, r.body))) for r in rules]


def head_depth(bodies: Bodies, depths: Mapping[str, int]) -> int:
    """Return the depth of a head with these bodies, given that of each concept."""

    def body_depth(body: Sequence[Item]) -> int:
        below = (depths[item.name] for item in body if isinstance(item, Concept))
        return (len(body) > 1) + max(below, default=0)

    return (len(bodies) > 1) + max(map(body_depth, bodies), default=0)


def concept_depths(concepts: Mapping[str, Bodies]) -> dict[str, int]:
    """Return the depth of each of the sorted concepts."""
    depths: dict[str, int] = {}
    for name, bodies in concepts.items():
        depths[name] = head_depth(bodies, depths)
    return depths
