"""A user's card, or plain rules, as lines of the search."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from drnlib.search.knowledge import offer, plain
from drnlib.search.scorecard.logistic import scored_classes
from drnlib.search.scorecard.walk import Card, Regression
from drnlib.search.task import DEFAULT, Task
from drnlib.search.translation import Translator
from drnlib.theory import Condition, Cutoff, Highest, Theory
from drnlib.theory.record import Record


class Draft(NamedTuple):
    """A theory to start from."""

    theory: Theory
    is_own: bool  # False for the start that "tree" or "ripper" learnt
    errors: int  # on the training rows
    card: Card  # its lines, with weights of 0
    n_lines: int  # with those that a monotone constraint bars from the card
    names: dict[int, str]  # of its scores, by class

    def may_stay(self, task: Task, max_points: int) -> bool:
        """Say whether the theory's own points are sure to keep the limits."""
        lines = (line for own in self.theory.record.scores.values() for line in own)
        return not task.monotone and all(
            abs(n) <= max_points for n, body in lines if body
        )


def as_draft(task: Task, start: Theory, is_own: bool) -> tuple[Task, Draft]:
    """Read a start that is written in a task's literals, and offer its concepts.

    Each of its lines or class rules becomes a line of the card.
    """
    theory = Translator(task).finished(start.record)
    names, bodies = scores_of(theory.record, task)
    # One score serves two classes, or classes that the draft or `y` puts in order.
    is_shared = len({*names.values()}) == 1 < len(names)
    if len(task.labels) == 2 or is_shared or (task.class_ranks and len(names) < 2):
        names = {1: min(names.values())} if names else {}
        bodies = {1: [body for own in bodies.values() for body in own]}
        task = in_order_of(theory.scores(task.X)[names[1]], task) if names else task
    else:
        task = replace(task, class_ranks=None)
    every = {(k, body) for k, own in bodies.items() for body in own if body}

    # A concept or cut-off in a body becomes a literal, so that it stays as written.
    used = {plain(item): None for own in bodies.values() for b in own for item in b}
    known, record = {*task.offered.values()}, theory.record
    new: list[Any] = [
        i for i in used if not isinstance(i, Condition) and i not in known
    ]
    rules = [*record.definitions(record.below(record.used(new))), DEFAULT]
    task = offer(task, record.with_rules(rules, odds=()), new) if new else task

    # Code the bodies. One is lost if a monotone constraint barred its concept.
    inputs = (task.offered.get(c, c) for c in task.encoder.conditions_)
    codes = {item: code for code, item in enumerate(s for i in inputs for s in (i, ~i))}
    card = {}
    for k in scored_classes(2 if task.class_ranks else len(task.labels)):
        usable = (
            b for b in dict.fromkeys(bodies.get(k, ())) if b and {*b} <= codes.keys()
        )
        lines = tuple(tuple(codes[item] for item in body) for body in usable)
        card[k] = Regression(lines, np.zeros(1 + len(lines)))
    errors = np.sum(theory.predict(task.X) != np.array(task.labels)[task.y])
    return task, Draft(theory, is_own, errors, card, len(every), names)


def scores_of(
    record: Record, task: Task
) -> tuple[dict[int, str], dict[int, list[Any]]]:
    """Return the name of each class's score, if it has one, and the class's bodies.

    These are the bodies of that score's lines, and of any other rule for the class.
    """
    index = {label: k for k, label in enumerate(task.labels)}
    names = {
        index[o.label]: o.score for o in record.odds if o.score and o.label in index
    }
    bodies: dict[int, list[Any]] = {}
    for rule in record.decisions:
        k = index[record.label(rule)]
        if len(rule.body) == 1 and isinstance(rule.body[0], Cutoff | Highest):
            names[k] = rule.body[0].name
        elif rule.body:
            bodies.setdefault(k, []).append(rule.body)
        elif any(isinstance(item, Highest) for item in record.items):  # the last score
            spare = record.scores.keys() - names.values() - record.given
            names.setdefault(k, min(spare, default=""))
    for k, name in names.items():
        bodies.setdefault(k, []).extend(body for _, body in record.scores.get(name, ()))
    return names, bodies


def in_order_of(score: np.ndarray, task: Task) -> Task:
    """Order the classes by their mean score, where the task leaves that open."""
    sums = (np.bincount(task.y, task.counts * x, len(task.labels)) for x in (score, 1))
    ranks = np.argsort(np.argsort(next(sums) / (next(sums) + 1e-9))).tolist()
    orders = sorted(task.class_orders, key=lambda order: -ranks[order[0]])
    return replace(task, class_orders=orders, class_ranks=task.class_ranks or ranks)
