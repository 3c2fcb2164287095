"""Which of all the circuits found to return: the trade of errors against size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from drnlib.data.edges import entropy
from drnlib.search import tuning
from drnlib.search.circuit import Circuit
from drnlib.search.task import Task
from drnlib.search.tuning import MAX_SIZE, Moves


@dataclass(frozen=True)
class Settings:
    """What the deep search looks for. The last four are there to be measured."""

    max_depth: int = MAX_SIZE
    max_size: int = MAX_SIZE
    penalty: float | None = None  # None: by description length
    moves: Moves = Moves()
    heat: float = 1.0  # scales all temperatures
    consensus: bool = True
    continuation: bool = True


class Found(NamedTuple):
    """A circuit with its size, and the weight of the rows that it gets wrong."""

    size: int
    errors: float
    circuit: Circuit


def bits_for_errors(task: Task, errors: float) -> float:
    """Return what it costs to say which rows are wrong, and what their classes are."""
    n, others = task.n_rows, len(task.labels) - 1
    e = min(errors, n * others / (others + 1))
    choices = math.lgamma(n + 1) - math.lgamma(e + 1) - math.lgamma(n - e + 1)
    return choices / math.log(2) + e * math.log2(others) + errors - e


def description_length(task: Task, found: Found) -> float:
    """Return the bits for a circuit and its errors, which together give the labels."""
    return task.bits_per_condition * found.size + bits_for_errors(task, found.errors)


def predictions(task: Task, circuit: Circuit) -> np.ndarray:
    """Return the class that a circuit gives to each training row."""
    return circuit.classify(task.column, len(task.y))


def evidence_length(task: Task, found: Found) -> float:
    """Return the bits for a circuit and the labels, whatever the classes weigh."""
    k, weights = len(task.labels), task.weights / task.class_weights[task.y]
    cells = np.bincount(predictions(task, found.circuit) * k + task.y, weights, k * k)
    nats = entropy(cells.reshape(k, k)).sum()
    return task.bits_per_condition * found.size + nats / math.log(2)


def error_weight(task: Task, found: Found) -> float:
    """Return what a circuit's typical error weighs, if classes weigh unevenly."""
    if not task.is_skewed or not found.errors or not found.size:
        return 1
    wrong = predictions(task, found.circuit) != task.y
    return np.average(task.class_weights[task.y[wrong]], weights=task.weights[wrong])


def fair_penalty(task: Task, errors: float) -> float:
    """Return how many more errors would cost as many bits as one condition."""
    odds = (len(task.labels) - 1) * (task.n_rows - errors) / (errors + 1)
    penalty = task.bits_per_condition / math.log2(max(odds, 1.5))
    return min(penalty, tuning.PENALTY_LIMITS[1])


def ranking(task: Task, settings: Settings, pool: Iterable[Found]) -> list[Found]:
    """Sort circuits, the best first: by their cost, or else by their bits."""
    if (penalty := settings.penalty) is not None:
        return sorted(pool, key=lambda f: (f.errors + penalty * f.size, f.size))
    if task.is_skewed:
        return sorted(front(pool), key=partial(evidence_length, task))
    return sorted(pool, key=lambda found: (description_length(task, found), found.size))


def n_agreeing(task: Task, best: Found, runs: Iterable[Sequence[Found]]) -> int:
    """Count the runs that found a description about as short as the best circuit's."""
    slack = tuning.AGREEING_SHARE * bits_for_errors(task, best.errors)
    most = description_length(task, best._replace(size=best.size + 1)) + slack + 1e-6
    return sum(any(description_length(task, f) <= most for f in run) for run in runs)


def front(pool: Iterable[Any]) -> list[Any]:
    """Keep the best of each `size`, if it has fewer `errors` than all smaller."""
    best: list[Any] = []
    for found in sorted(pool, key=lambda found: (found.size, found.errors)):
        if not best or found.errors < best[-1].errors:
            best.append(found)
    return best


def mixed_rows(task: Task, literals: list[int], seed: int) -> dict[int, np.ndarray]:
    """Make up values of these literals: a training row with attributes of another."""
    rng, n = np.random.default_rng(seed), tuning.N_MIXED_ROWS
    one, other = rng.choice(len(task.B), (2, n), p=task.weights / task.weights.sum())
    columns = {j: task.encoder.conditions_[j].column for j in literals}
    sources = {
        column: np.where(rng.random(n) < tuning.MIXED_SHARE, other, one)
        for column in dict.fromkeys(columns.values())
    }
    return {j: task.B[sources[column], j] for j, column in columns.items()}


def preferred(
    task: Task, settings: Settings, ranked: Sequence[Found], seed: int
) -> Sequence[Found]:
    """Rank the first circuit and those about as likely by how far they agree.

    Such a *consensus* is known as the choice of minimum Bayes risk: the typical circuit
    has the fewest quirks of its own. They hardly differ on the training rows, so they
    are compared on made-up ones.
    """
    if settings.penalty is not None or not settings.consensus or task.is_skewed:
        return ranked
    enough = description_length(task, ranked[0])
    enough += tuning.PRICE_OF_RULES * task.bits_per_condition
    constant = next(found for found in ranked if found.size == 0)
    if description_length(task, constant) <= enough:
        return [constant]
    bits = np.array([description_length(task, f) for f in ranked[: tuning.MAX_NEAR]])
    bits = bits[bits <= bits[0] + tuning.NEAR_BITS]
    near, trust = ranked[: len(bits)], -bits / tuning.TRUST_BITS
    if near[0].errors <= tuning.CLEAN * task.n_rows:
        trust += tuning.TRUST_PER_REPEAT * np.array([f.circuit.repeats() for f in near])
    used = sorted({code >> 1 for found in near for code in found.circuit.literals()})
    rows, each = mixed_rows(task, used, seed), np.arange(tuning.N_MIXED_ROWS)
    says = [found.circuit.classify(rows.__getitem__, len(each)) for found in near]
    support = np.zeros((len(each), len(task.labels)), int)
    for said, doubt in zip(says, trust.max() - trust, strict=True):
        support[each, said] += round(1000 * math.exp(-doubt))
    agreement = np.array([support[each, said].sum() for said in says]) / support.sum()
    of_theory = task.bits_per_condition * np.array([found.size for found in near])
    worth = agreement * task.n_rows - of_theory / tuning.BITS_PER_ROW
    heights = [found.circuit.height() for found in near]
    return [near[i] for i in np.lexsort((heights, -worth))]
