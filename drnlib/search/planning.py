"""Which runs to make: where each starts, at what penalty, and for how long.

A round is planned from what the earlier ones found. The plan does not depend on the
number of threads, so neither does the result.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from drnlib.search.circuit import Circuit
from drnlib.search.rows import Rows
from drnlib.search.selection import Found, Task, fair_penalty
from drnlib.search.state import MAX_SIZE, Moves

N_ROUNDS = 6
# The first round does not know how noisy the labels are, and tries all of these.
FIRST_PENALTIES = (2, 2, 1, 1, 0.5, 0.5, 0.25, 0.25)
N_RUNS = len(FIRST_PENALTIES)


@dataclass(frozen=True)
class Settings:
    """What the caller decides. The last three are there to be measured."""

    max_depth: int = MAX_SIZE
    max_size: int = MAX_SIZE
    penalty: float | None = None
    effort: float = 1.0
    max_time: float | None = None
    n_threads: int = 1
    verbose: bool = False
    either_class: bool = False
    moves: Moves = Moves()
    temperatures: tuple[float, float] = (1.4, 0.3)  # first and last, in penalties
    vote: bool = True


class Plan(NamedTuple):
    """One run. With no steps, it only measures its start."""

    start: Circuit
    n_steps: int = 0
    penalty: float = 1.0
    max_size: float = MAX_SIZE
    seed: int = 0


def count_steps(rows: Rows, effort: float, size: float) -> int:
    """Give a run more steps for a larger theory, and fewer for a costlier table."""
    steps = 15 * min(max(size, 12), 40) ** 2
    return int(effort * steps / (1 + rows.by_word.size / 2000) ** 0.6)


def plan_round(
    task: Task,
    rows: Rows,
    settings: Settings,
    pool: list[Found],
    number: int,
    rng: np.random.Generator,
) -> list[Plan]:
    """Plan runs that start from nothing, and as many that go on from the pool.

    The pool is sorted, the best first.
    """
    best, first, plans = pool[0], number == 0, []
    n_steps = count_steps(rows, settings.effort, max(best.size, 16 * first))
    # A large theory needs long runs more than it needs many.
    n_runs = N_RUNS if first or best.size <= 50 else 4 if best.size <= 120 else 2
    n_steps *= N_RUNS // n_runs
    for i in range(n_runs):
        penalty = fair_penalty(task, best.errors) * rng.uniform(0.5, 1)
        if first:
            penalty = FIRST_PENALTIES[i]
        if settings.penalty is not None and (i % 2 or not first):
            penalty = max(settings.penalty, 0.05) * rng.uniform(0.5, 1)
        # A run needs some room above a limit to get from one theory to another.
        max_size = min(MAX_SIZE, (settings.max_size + 1) * rng.uniform(1, 1.25))
        order = task.orders[(i // 2 + number) % len(task.orders)]
        start = Circuit.empty(task.B.shape[1], order)
        if i % 2:
            start = min(pool, key=partial(cost, penalty, max_size)).circuit
        plans.append(Plan(start, n_steps, penalty, max_size, int(rng.integers(2**63))))
    return plans


def cost(penalty: float, max_size: float, found: Found) -> tuple[bool, float]:
    """Rank a circuit as the start of a run."""
    return found.size > max_size, found.errors + penalty * found.size
