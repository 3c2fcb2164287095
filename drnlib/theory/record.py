"""A theory's rules as a plain record: checked, and with how they hang together."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import chain, count
from typing import Any, get_args

from drnlib.theory import limits, notation
from drnlib.theory.columns import Domain, Kind
from drnlib.theory.matching import Reading, readings
from drnlib.theory.rules import (
    Body,
    Class,
    Concept,
    Condition,
    Cutoff,
    Head,
    Highest,
    Item,
    Odds,
    Orders,
    Points,
    Rule,
    Value,
    plain,
    typed,
)


class RuleError(ValueError):
    """A fault that lies with one line, so that the parser can point at it."""

    def __init__(self, message: str, rule: Rule | Odds | None = None) -> None:
        super().__init__(message)
        self.rule = rule


class Record:
    """What the functions behind ``Theory``'s methods work on.

    Attributes
    ----------
    rules, orders, odds, domains, given
        As in ``Theory``.
    uses
        The names that each concept and each score uses. Each comes after these.
    concepts
        The bodies of each concept, in the order of ``uses``.
    scores
        The points and the body of each line of each score.
    output
        The Boolean output, if there are no class rules.
    decisions, deciding
        The class rules, or else the Boolean output's rules; and their indices.
    """

    def __init__(
        self,
        rules: Iterable[Rule],
        orders: Orders | None = None,
        odds: Iterable[Odds] = (),
        domains: Mapping[str, Domain] | None = None,
        given: Iterable[str] = (),
    ) -> None:
        self.rules, self.odds = tuple(rules), tuple(odds)
        _check_rules(self.rules)
        self.concepts: dict[str, list[Body]] = {}
        self.scores: dict[str, list[tuple[int, Body]]] = {}
        self.deciding: list[int] = []
        for index, rule in enumerate(self.rules):
            head = rule.head
            if isinstance(head, Concept):
                self.concepts.setdefault(head.name, []).append(rule.body)
            elif isinstance(head, Points):
                self.scores.setdefault(head.name, []).append((head.points, rule.body))
            else:
                self.deciding.append(index)
        self._check_names()
        self.uses = self._sort_names()
        self.concepts = {n: self.concepts[n] for n in self.uses if n in self.concepts}
        self.orders = _needed_orders(self.rules, orders or {})
        self.output = None if self.deciding else self._find_output()
        if self.output:
            heads = enumerate(rule.head for rule in self.rules)
            self.deciding = [index for index, head in heads if head == self.output]
        self.decisions = [self.rules[index] for index in self.deciding]
        self._check_chances()
        self.domains = _needed_domains(self.conditions, domains) if domains else {}
        self.given = frozenset(self.below(given))

    def with_rules(
        self, rules: Iterable[Rule], odds: Iterable[Odds] | None = None
    ) -> Record:
        """Return a record with other rules, and all that this one knows besides."""
        odds = self.odds if odds is None else odds
        return Record(rules, self.orders, odds, self.domains, self.given)

    def bodies(self, name: str) -> list[Body]:
        """Return the bodies of a concept or of a score."""
        return self.concepts.get(name) or [body for _, body in self.scores[name]]

    def definitions(self, names: Container[str]) -> list[Rule]:
        """Return the rules of some concepts and scores, in their order."""
        defining = (rule for rule in self.rules if not isinstance(rule.head, Class))
        return [rule for rule in defining if rule.head.name in names]  # type: ignore[union-attr]

    def used(self, items: Iterable[Item]) -> list[str]:
        """Return the names of the concepts and scores that some items use."""
        names: list[str] = []
        for item in items:
            if not isinstance(item, Condition):
                names += self.scores if isinstance(item, Highest) else [item.name]
        return names

    def below(self, names: Iterable[str]) -> dict[str, list[str]]:
        """Return the part of ``uses`` that some concepts and scores need or are."""
        wanted = set(names)
        for name in reversed(self.uses):
            if name in wanted:
                wanted.update(self.uses[name])
        return {name: used for name, used in self.uses.items() if name in wanted}

    @cached_property
    def needed(self) -> dict[str, list[str]]:
        """The part of ``uses`` on which the class or its chance depends."""
        items = chain.from_iterable(rule.body for rule in self.decisions)
        return self.below([*self.used(items), *(o.score for o in self.odds if o.score)])

    @cached_property
    def items(self) -> list[Item]:
        """The distinct items of all bodies."""
        return list(dict.fromkeys(item for rule in self.rules for item in rule.body))

    @cached_property
    def conditions(self) -> list[Condition]:
        """The distinct items that test a column."""
        return [item for item in self.items if isinstance(item, Condition)]

    @cached_property
    def readings(self) -> dict[str, Reading]:
        """How the cells of each column that is tested are read."""
        return readings(self.conditions, self.orders, self.domains)

    @cached_property
    def n_conditions(self) -> int:
        """The number of items in all bodies."""
        return sum(len(rule.body) for rule in self.rules)

    @cached_property
    def size(self) -> int:
        """``n_conditions`` without the bodies of the given concepts and scores."""
        known = (body for name in self.given for body in self.bodies(name))
        return self.n_conditions - sum(map(len, known))

    @cached_property
    def depth(self) -> int:
        """The number of gates on the longest way from a column to a head."""
        return self._depth(())

    @cached_property
    def found_depth(self) -> int:
        """``depth`` if the given concepts and scores count as columns."""
        return self._depth(self.given)

    def _depth(self, leaves: Container[str]) -> int:
        depths: dict[str, int] = {}

        def of_body(body: Body) -> int:
            return (len(body) > 1) + max(map(depths.get, self.used(body)), default=0)  # type: ignore[type-var,operator]

        def of_head(bodies: Sequence[Body]) -> int:
            return (len(bodies) > 1) + max(map(of_body, bodies), default=0)

        for name in self.uses:
            lines = [body for _, body in self.scores.get(name, ()) if body]
            depths[name] = (
                0 if name in leaves else of_head(self.concepts.get(name, lines))
            )
        classes: dict[Head, list[Body]] = {}
        for rule in self.rules:
            if isinstance(rule.head, Class) and rule.body:
                classes.setdefault(rule.head, []).append(rule.body)
        return max([0, *depths.values(), *map(of_head, classes.values())])

    @cached_property
    def classes(self) -> tuple[Value, ...]:
        """The labels of the class rules and of the chances, sorted."""
        if self.output:
            return False, True
        labels = [*map(self.label, self.decisions), *(o.label for o in self.odds)]
        labels += [label for label, _ in self.decisions[0].chances]
        distinct = [label for _, label in dict.fromkeys(map(typed, labels))]
        return tuple(sorted(distinct, key=lambda v: (isinstance(v, str), v)))  # type: ignore[arg-type]

    @property
    def has_chances(self) -> bool:
        """Whether there are odds, or chances on the class rules."""
        return bool(self.odds or self.decisions[0].chances)

    def place(self, label: Value) -> int:
        """Return the index of a label in ``classes``."""
        return [*map(typed, self.classes)].index(typed(label))

    def shares(self, rule: Rule) -> list[float]:
        """Return the chance that a class rule gives to each of ``classes``."""
        own = {typed(label): share for label, share in rule.chances}
        return [own[typed(label)] / sum(own.values()) for label in self.classes]

    @staticmethod
    def label(rule: Rule) -> Value:
        """Return the class that one of the deciding rules gives."""
        return rule.head.label if isinstance(rule.head, Class) else True

    def on_matrix(self) -> Record:
        """Return the same theory for a matrix with a column for each condition."""
        new: dict[Item, Item] = {
            c: Condition(f"x{j}") for j, c in enumerate(self.conditions)
        }
        return Record([rule.with_items(new) for rule in self.rules], odds=self.odds)

    def order_lines(self) -> list[str]:
        """Write the order of each ordered column."""
        lines = []
        for name, values in self.orders.items():
            order = " < ".join(map(notation.value, values))
            lines.append(f"order {notation.column(name, self.uses)}: {order}.")
        return lines

    def renamed(self, names: Mapping[str, str]) -> Record:
        """Return the record with new names for some concepts and scores."""
        taken = set(self.uses).difference(names)
        for old, new in names.items():
            if old not in self.uses:
                known = ", ".join(list(self.uses)[:20]) or "none"
                raise ValueError(
                    f"There is no concept {old!r}, and no such score. The theory "
                    f"has: {known}."
                )
            if not isinstance(new, str) or not new:
                raise ValueError(
                    f"The new name of {old!r} must be some text, not {new!r}."
                )
            if new in taken:
                raise ValueError(
                    f"Two concepts or scores would be called {new!r}: choose another."
                )
            taken.add(new)

        def rename(part: Any, field: str = "name") -> Any:
            old: Any = getattr(part, field, None)
            return replace(part, **{field: names[old]}) if old in names else part

        rules = [
            Rule(rename(rule.head), tuple(map(rename, rule.body)), rule.chances)
            for rule in self.rules
        ]
        odds = [rename(each, "score") for each in self.odds]
        given = [names.get(name, name) for name in self.given]
        return Record(rules, self.orders, odds, self.domains, given)

    def __str__(self) -> str:
        rules = [rule.text(self.uses) for rule in self.rules]
        return "\n".join([*self.order_lines(), *rules, *map(str, self.odds)])

    def _check_names(self) -> None:
        for rule in self.rules:
            if isinstance(rule.head, Points) and rule.head.name in self.concepts:
                message = f"{rule.head.name!r} is a concept and a score: rename one."
                raise RuleError(message, rule)
            for item in rule.body:
                if isinstance(item, Condition):
                    continue
                if isinstance(item, Concept):
                    kind, known = "concept", item.name in self.concepts
                elif isinstance(item, Cutoff | Highest):
                    kind, known = "score", item.name in self.scores
                else:
                    raise TypeError(
                        "A body holds Conditions and Concepts, and for a score Cutoff "
                        f"or Highest, not {item!r}."
                    )
                if not known:
                    raise RuleError(f"No rule defines the {kind} {item.name!r}.", rule)

    def _sort_names(self) -> dict[str, list[str]]:
        names = [*self.concepts, *self.scores]
        uses = {name: self.used(chain(*self.bodies(name))) for name in names}
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            cycle = error.args[1][::-1]
            kind = "concept" if cycle[0] in self.concepts else "score"
            raise RuleError(
                f"A {kind} cannot depend on itself: {' uses '.join(cycle[:20])}. If a "
                "column of the same name is meant, put it in double quotation marks.",
                next(r for r in self.rules if getattr(r.head, "name", 0) == cycle[0]),
            ) from None
        nesting: dict[str, int] = {}
        for name in order:
            nesting[name] = 1 + max((nesting[used] for used in uses[name]), default=0)
            limits.check(nesting[name], limits.MAX_NESTING, "levels of nested concepts")
        return {name: uses[name] for name in order}

    def _find_output(self) -> Concept:
        last = self.rules[-1]
        if not isinstance(last.head, Concept):
            raise RuleError(
                "Points alone give no class. End with class rules, such as "
                f"'class = yes :- {Cutoff(last.head.name, 4)}. class = no.'",  # type: ignore[union-attr]
                last,
            )
        return last.head

    def _check_chances(self) -> None:
        listed = {typed(label) for label, _ in self.decisions[0].chances}
        for rule in self.decisions:
            if {typed(label) for label, _ in rule.chances} != listed:
                message = (
                    "Every class rule needs chances for the same classes, or none."
                )
                raise RuleError(message, rule)
        seen = set()
        for odds in self.odds:
            if not isinstance(odds, Odds):
                raise TypeError(f"odds must be Odds objects, not {odds!r}.")
            if listed or self.output:
                message = "Odds need class rules, without chances of their own."
                raise RuleError(message, odds)
            if odds.score is not None and odds.score not in self.scores:
                raise RuleError(f"No rule defines the score {odds.score!r}.", odds)
            if typed(odds.label) in seen:
                raise RuleError(f"The odds of {odds.label!r} are given twice.", odds)
            seen.add(typed(odds.label))


def _check_rules(rules: Sequence[Rule]) -> None:
    """Refuse rules that are too many, ill-formed or leave a row without a class."""
    if not rules:
        raise RuleError("A theory needs at least one rule, such as 'class = yes.'")
    limits.check(len(rules), limits.MAX_RULES, "rules")
    for rule in rules:
        if not isinstance(rule, Rule) or not isinstance(rule.head, Head):
            raise TypeError(
                "A theory is made of Rule objects, each with a Concept, a Class or "
                f"Points as its head, not {rule!r}. To read text, use Theory.parse."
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


def _needed_orders(
    rules: Iterable[Rule], orders: Orders
) -> dict[str, tuple[Value, ...]]:
    """Return the orders that the rules' comparisons need, and check both."""
    declared = {str(name): check_order(name, orders[name]) for name in orders}
    known = {name: set(map(typed, values)) for name, values in declared.items()}
    needed = set()
    for rule in rules:
        for item in rule.body:
            if not isinstance(item, Condition) or item.operator not in ("<=", ">"):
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


def _needed_domains(
    conditions: Iterable[Condition], domains: Mapping[str, Domain]
) -> dict[str, Domain]:
    """Return the domains of the columns that are tested, with plain values."""
    needed = {}
    for name in sorted({c.column for c in conditions}.intersection(domains)):
        kind, values, gaps = Domain(*domains[name])
        if kind not in get_args(Kind):
            raise ValueError(f"A column's kind is one of {get_args(Kind)}: {kind!r}.")
        present = tuple(value for value in map(plain, values) if value is not None)
        needed[name] = Domain(kind, present, bool(gaps))
    return needed


def fresh_names(taken: Container[str], stem: str = "c") -> Iterator[str]:
    """Yield the names c1, c2, ... that are not taken."""
    return (name for i in count(1) if (name := f"{stem}{i}") not in taken)


def check_order(name: str, order: Iterable[object]) -> tuple[Value, ...]:
    """Return an ordered column's values, which must be distinct."""
    given = [plain(value) for value in order]
    values = tuple(value for value in given if value is not None)
    if len(set(map(typed, values))) < len(given):
        raise ValueError(f"The order of {name!r} repeats a value or has a missing one.")
    return values
