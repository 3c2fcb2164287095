"""Between the search's circuits and theories in a table's own names and values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from drnlib.data import Literals
from drnlib.search.circuit import Circuit, from_rules
from drnlib.theory import Class, Condition, Rule, Theory
from drnlib.theory.rules import Item, Value


class Translator:
    """Translates for one table; `orders` are the orders that its classes may take."""

    def __init__(
        self,
        literals: Literals,
        X: pd.DataFrame,
        labels: Sequence[Value],
        orders: Sequence[list[int]],
    ) -> None:
        self.literals, self.labels, self.orders = literals, labels, orders
        self.plainer: dict[Item, Item] = dict(plainer_negations(literals, X))

    def theories(self, circuit: Circuit) -> list[Theory]:
        """Write a circuit as rules for each class that may be described."""
        forms = [circuit]
        if len(self.orders) > 1:
            forms.append(circuit.mirrored())
            forms.sort(key=lambda form: self.orders.index(list(form.classes)))
        return [self._theory(form) for form in forms]

    def _theory(self, circuit: Circuit) -> Theory:
        rules = circuit.rules(self.literals.conditions_, self.labels)
        # Simplifying may negate conditions, so the plainer words come after it.
        rules = [
            Rule(rule.head, tuple(self.plainer.get(item, item) for item in rule.body))
            for rule in Theory(rules, self.literals.orders_).simplify().rules
        ]
        return Theory(rules, self.literals.orders_).simplify()

    def circuit(self, draft: Theory) -> Circuit:
        """Wire a draft, without its last class rules if it is too large."""
        classes = self.orders[0]
        if len(self.orders) > 1 or len(classes) > 2:  # the draft's order will do
            place = {rule.head: i for i, rule in enumerate(draft.rules)}
            classes = sorted(
                classes, key=lambda k: place.get(Class(self.labels[k]), -1)
            )
        *rules, default = draft.rules
        conditions = self.literals.conditions_
        while True:
            circuit = from_rules([*rules, default], conditions, self.labels, classes)
            given = [i for i, rule in enumerate(rules) if isinstance(rule.head, Class)]
            if circuit.fits():
                return circuit
            cut = set(given[len(given) * 3 // 4 :])
            rules = [rule for i, rule in enumerate(rules) if i not in cut]


def plainer_negations(
    literals: Literals, X: pd.DataFrame
) -> Iterator[tuple[Condition, Condition]]:
    """Pair ``not x <= 5`` with ``x > 5``, and ``not x = a`` with the only other value.

    They differ on gaps, so this is for columns that had none in training.
    """
    gaps = zip(map(str, X.columns), X.isna().any(), strict=True)
    whole, end = {name for name, has_gap in gaps if not has_gap}, 0
    for n_literals in literals.attributes_:
        group, end = literals.conditions_[end : end + n_literals], end + n_literals
        for c in group if group[0].column in whole else ():
            if c.operator == "<=":
                yield ~c, replace(c, operator=">")
            elif c.operator == "=" and n_literals == 2:
                yield ~c, group[c is group[0]]


def conditions_of(theory: Theory) -> list[Condition]:
    """List the conditions in a theory's bodies, without their signs."""
    items = (item for rule in theory.rules for item in rule.body)
    return [replace(c, negated=False) for c in items if isinstance(c, Condition)]
