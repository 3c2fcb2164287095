"""Between the searches' circuits and theories in a table's own names and values."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from drnlib.search import tuning
from drnlib.search.circuit import Circuit, from_rules
from drnlib.search.knowledge import defined
from drnlib.search.selection import Found, Settings, front
from drnlib.search.task import Learnt, Task
from drnlib.theory import Class, Theory
from drnlib.theory.logic.simplify import cost, renumbering, simplify
from drnlib.theory.record import Record
from drnlib.theory.rules import Value


class Translator:
    """Writes a task's circuits as theories. It keeps none of the task's rows."""

    def __init__(self, task: Task, settings: Settings | None = None) -> None:
        self.encoder, self.labels = task.encoder, task.labels
        self.complete, self.offered = task.complete, task.offered
        self.definitions = task.definitions
        self.class_orders = [tuple(order) for order in task.class_orders]
        self.settings = settings or Settings()
        self.written: dict[Circuit, Theory | None] = {}

    def theory(self, circuit: Circuit) -> Theory | None:
        """Write a circuit in its most readable form within the limits, if any is."""
        if circuit in self.written:
            return self.written[circuit]
        forms = [circuit]
        if len(self.class_orders) > 1:
            forms.append(circuit.mirrored())
            forms.sort(key=lambda form: self.class_orders.index(form.classes))
        conditions = self.encoder.conditions_
        written = (form.rules(conditions, self.labels) for form in forms)
        theories = (Theory(rules, self.encoder.orders_) for rules in written)
        allowed = filter(self.is_allowed, map(self.readable, theories))
        self.written[circuit] = min(allowed, key=lambda t: cost(t.record), default=None)
        return self.written[circuit]

    def is_allowed(self, theory: Theory) -> bool:
        """Say whether a theory keeps the limits. A given concept is one literal."""
        record, limits = theory.record, self.settings
        return record.found_depth <= limits.max_depth and record.size <= limits.max_size

    def readable(self, theory: Theory) -> Theory:
        """Simplify a theory, with ``x > 5`` for ``not x <= 5`` where x had no gap."""
        theory = self.finished(simplify(theory.record, self.complete))
        # The definitions that were added may use a name such as c1.
        return theory.rename(renumbering(theory.record))

    def finished(self, record: Record) -> Theory:
        """Add the definitions of offered concepts, and what the columns held."""
        record = defined(record, self.definitions, self.offered)
        domains = self.encoder.domains_
        return Theory(record.rules, record.orders, record.odds, domains, record.given)

    def learnt(self, best: Found, pool: Sequence[Found]) -> Learnt:
        """Write a circuit that is within the limits, and put off the shorter ones."""
        theory = self.theory(best.circuit)
        assert theory
        worse = (f for f in pool if f.size < best.size and f.errors >= best.errors)
        shorter = front([*worse, *(found for found in pool if found.size == 0)])
        return Learnt(theory, partial(self.path, shorter))

    def path(self, front: Sequence[Found]) -> Iterator[Theory]:
        """Write a front's circuits, each shorter than the last; of large ones some."""
        last = math.inf
        for found in reversed(front):
            if found.size > max(tuning.EVERY_SIZE, last / tuning.PATH_GROWTH):
                continue
            if (theory := self.theory(found.circuit)) and theory.record.size < last:
                last = theory.record.size
                yield theory

    def circuit(self, theory: Theory) -> Circuit:
        """Wire a theory whose conditions are all among the literals."""
        classes = self.class_orders[0]
        if len(self.class_orders) > 1 or len(classes) > 2:  # the theory's order will do
            place = {rule.head: i for i, rule in enumerate(theory.rules)}
            classes = tuple(
                sorted(classes, key=lambda k: place.get(Class(self.labels[k]), -1))
            )
        return from_rules(theory.rules, self.encoder.conditions_, self.labels, classes)


def stated_chances(
    shares: np.ndarray, k: int, labels: Sequence[Value]
) -> tuple[tuple[Value, float], ...]:
    """Round the shares of a rule for class `k`, so that it leads and none is zero."""
    chances = np.maximum(np.floor(1e4 * shares - 1e-6), 1)
    chances[k] += 1e4 - chances.sum()
    return tuple(zip(labels, (chances / 1e4).tolist(), strict=True))
