"""Warm starts: theories that a learner starts from, in place of random weights."""

import warnings
from collections.abc import Sequence
from inspect import signature
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from drnlib.estimators.cart import Cart
from drnlib.estimators.ripper import Ripper
from drnlib.search.knowledge import linked, with_draft
from drnlib.search.task import Task
from drnlib.theory import Class, Rule, Theory
from drnlib.theory.logic.points import without_points
from drnlib.theory.rules import Value, plain

# A tree grown to the end has learnt its rows by heart, and leaves nothing to improve.
MAX_LEAVES = 64


def initial_theory(
    init: Any, X: pd.DataFrame, y: np.ndarray, seed: int, positive: Value | None = None
) -> Theory:
    """Turn an estimator's `init` into a theory.

    Parameters
    ----------
    init : "ripper", "tree", Theory or str
        Any other string is a theory's text.
    X, y : DataFrame and array
        The training rows and their labels.
    seed : int
        For the start's own random choices.
    positive : label, optional
        The one of two classes that RIPPER is to describe; else the minority.
    """
    if is_learner(init):
        described = "minority" if positive is None else positive
        ripper = Ripper(positive_class=described, random_state=seed)
        tree = Cart(max_leaf_nodes=MAX_LEAVES, random_state=seed)
        # What is odd about the table has been said by the learner that it starts.
        with warnings.catch_warnings(action="ignore"):
            return (ripper if init == "ripper" else tree).fit(X, y).theory_
    if isinstance(init, str) and not init.isidentifier():
        init = Theory.parse(init)
    if not isinstance(init, Theory):
        raise ValueError(
            "As a warm start, init must be 'ripper', 'tree', a Theory, its text, or a "
            f"function of (X, y, rng) that returns one; not {init!r}."
        )
    return init


def is_learner(init: Any) -> bool:
    """Say whether `init` names a learner, and so is no draft of the user's own."""
    return isinstance(init, str) and init in ("ripper", "tree")


def start_for(init: Any, task: Task, seed: int) -> tuple[Task, Theory, bool]:
    """Prepare a search's warm start.

    Returns
    -------
    task : Task
        The task, with a literal for each condition and given concept of the start.
    start : Theory
        The start, with class rules, in the task's literals.
    is_draft : bool
        Whether the user wrote it.
    """
    y = np.array(task.labels)[task.y]
    positive = task.labels[task.class_orders[0][0]] if len(task.labels) == 2 else None
    init = called(init, task.X, y, seed)
    start = linked(initial_theory(init, task.X, y, seed, positive), task)
    start = with_classes(start, task.X, y, task.labels)
    return *with_draft(task, start), not is_learner(init)


def in_and_and_or(start: Theory) -> Theory:
    """Write a start without chances, and with concepts in place of its points."""
    record = without_points(start.record) if start.record.scores else start.record
    return Theory([Rule(rule.head, rule.body) for rule in record.rules], record.orders)


def called(init: Any, X: pd.DataFrame, y: np.ndarray, seed: int) -> Any:
    """Return what `init` returns if it is a function, and otherwise `init`."""
    if not callable(init):
        return init
    try:
        signature(init).bind(X, y, seed)
    except TypeError as error:
        raise ValueError(
            f"A function given as init must take (X, y, rng): {error}."
        ) from None
    return init(X, y, RandomState(seed))


def with_classes(
    start: Theory, X: pd.DataFrame, y: np.ndarray, labels: Sequence[Value]
) -> Theory:
    """Check a theory against the data, and give a Boolean output class rules.

    Such an output stands for True, or 1. With other labels it stands for the class
    that it fits better.
    """
    predicted = start.predict(X)
    heads = [rule.head for rule in start.rules if isinstance(rule.head, Class)]
    for head in heads:
        if head not in map(Class, labels):
            raise ValueError(
                f"init has a rule for '{head}', but the classes of y are {labels}."
            )
    if heads:
        return start
    if len(labels) > 2:
        raise ValueError(
            f"y has {len(labels)} classes, so init needs class rules, such as "
            f"'{Class(labels[0])} :- ...', and a default."
        )
    false, true = labels
    if (
        list(labels) != [0, 1]
        and np.mean(predicted == (np.array([*map(plain, y)]) == true)) < 0.5
    ):
        false, true = true, false
    output: Any = start.rules[-1].head
    rules = [*start.rules, Rule(Class(true), (output,)), Rule(Class(false))]
    return Theory(rules, start.orders, given=start.given)
