"""Which of all the circuits found to return: the trade of errors against size."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from drnlib.search.circuit import Circuit

# Circuits whose descriptions are this close to the shortest are about as likely.
NEAR_BITS = 20
MAX_VOTERS = 200
N_MIXED_ROWS = 4000


class Task(NamedTuple):
    """What to learn."""

    B: np.ndarray
    y: np.ndarray  # classes, numbered from 0
    weights: np.ndarray  # their mean is 1
    attributes: Sequence[int]  # the number of literals of each
    orders: Sequence[Sequence[int]]  # in which the classes may take rows


class Found(NamedTuple):
    """A circuit with its size, and the weight of the rows that it gets wrong."""

    size: int
    errors: float
    circuit: Circuit


def bits_per_condition(task: Task) -> float:
    """Return what it costs to write one condition down.

    Many orders and forms give the same theory, so it is less than naming a literal.
    On a handful of rows the full price would never be worth any rule, and on many
    thousands it lets in conditions that only fit the noise.
    """
    n_rows, n_literals = task.B.shape
    scale = float(np.interp(n_rows, [0, 100, 2000, 10_000], [0, 1, 1, 1.45]))
    return 0.7 * math.log2(2 * n_literals) * scale


def bits_for_errors(task: Task, errors: float) -> float:
    """Return what it costs to say which rows are wrong, and what their classes are."""
    n, others = len(task.y), len(task.orders[0]) - 1
    e = min(errors, n * others / (others + 1))
    choices = math.lgamma(n + 1) - math.lgamma(e + 1) - math.lgamma(n - e + 1)
    return choices / math.log(2) + e * math.log2(others) + errors - e


def description_length(task: Task, found: Found) -> float:
    """Return the bits for a circuit and its errors, which together give the labels."""
    return bits_per_condition(task) * found.size + bits_for_errors(task, found.errors)


def fair_penalty(task: Task, errors: float) -> float:
    """Return how many more errors would cost as many bits as one condition."""
    odds = (len(task.orders[0]) - 1) * (len(task.y) - errors) / (errors + 1)
    return min(4, bits_per_condition(task) / math.log2(max(odds, 1.5)))


def is_clean(task: Task, found: Found) -> bool:
    """Say whether a circuit leaves hardly any errors to be put down to noise."""
    return found.errors <= len(task.y) / 100


def merit(task: Task, penalty: float | None, found: Found) -> tuple[float, int]:
    """Rank a circuit, the lowest first: by its cost, or else by its bits."""
    if penalty is None:
        return description_length(task, found), found.size
    return found.errors + penalty * found.size, found.size


def near_best(
    task: Task, ranked: Iterable[Found], allows: Callable[[Circuit], bool]
) -> list[Found]:
    """Take from a ranking the best allowed circuit, and those close behind it."""
    rest = iter(ranked)
    best = next(found for found in rest if allows(found.circuit))
    most = description_length(task, best) + NEAR_BITS
    near = takewhile(lambda found: description_length(task, found) <= most, rest)
    return [best, *islice(near, MAX_VOTERS - 1)]


def mixed_rows(task: Task, n_rows: int, rng: np.random.Generator) -> np.ndarray:
    """Make up rows, each a training row with some attributes of another."""
    chances = task.weights / task.weights.sum()
    one, other = task.B[rng.choice(len(task.B), (2, n_rows), p=chances)]
    taken = rng.random((n_rows, len(task.attributes))) < 0.3
    return np.asfortranarray(np.where(np.repeat(taken, task.attributes, 1), other, one))


def by_agreement(
    task: Task, voters: Sequence[Found], rng: np.random.Generator
) -> list[Found]:
    """Rank circuits that are about as likely by how well they agree with their vote.

    They hardly differ on the training rows, so they vote on made-up ones. The typical
    circuit has the fewest quirks of its own.
    """
    rows = mixed_rows(task, N_MIXED_ROWS, rng)
    bits = np.array([description_length(task, found) for found in voters])
    trust = -bits / 16
    if is_clean(task, voters[0]):
        # To use a literal again is less likely a fluke than to bring in a new one.
        trust += np.array([found.circuit.repeats() for found in voters]) / 2
    says = [found.circuit.predict(rows) for found in voters]
    votes, each = np.zeros((len(rows), len(task.orders[0])), int), np.arange(len(rows))
    for said, doubt in zip(says, trust.max() - trust, strict=True):
        votes[each, said] += round(1000 * math.exp(-doubt))
    agreement = np.array([votes[each, said].sum() for said in says]) / votes.sum()
    # A row's worth of agreement may cost eight bits of theory, or sixty of errors.
    of_theory = bits_per_condition(task) * np.array([found.size for found in voters])
    worth = agreement * len(task.y) - of_theory / 8 - (bits - of_theory) / 60
    return [voters[i] for i in np.argsort(-worth, kind="stable")]
