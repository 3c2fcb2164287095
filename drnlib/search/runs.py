"""Many runs, in rounds. Each round is planned from what the earlier ones found.

The plan does not depend on the number of threads, so neither does the result.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from drnlib.search.annealing import anneal
from drnlib.search.circuit import Circuit
from drnlib.search.parity import find_parity
from drnlib.search.rows import Rows, pack_rows
from drnlib.search.selection import (
    Found,
    Task,
    by_agreement,
    description_length,
    fair_penalty,
    near_best,
)
from drnlib.search.state import (
    MAX_SIZE,
    NEVER,
    STATE,
    UNIT,
    Moves,
    new_board,
    new_front,
)

N_ROUNDS = 4
# The first round does not know how noisy the labels are, and tries all of these.
FIRST_PENALTIES = (2, 2, 1, 1, 0.5, 0.5, 0.25, 0.25)
N_RUNS = len(FIRST_PENALTIES)


@dataclass(frozen=True)
class Settings:
    """What the caller decides. The last four are there to be measured."""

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
    parity: bool = True
    vote: bool = True


class Plan(NamedTuple):
    """One run. With no steps, it only measures its start."""

    start: Circuit
    n_steps: int = 0
    penalty: float = 1.0
    max_size: float = MAX_SIZE
    seed: int = 0


def run(rows: Rows, settings: Settings, stop: np.ndarray, plan: Plan) -> list[Found]:
    """Anneal once, and return each circuit that errs less than all smaller ones."""
    state, start, stored = np.zeros(1, STATE), plan.start, plan.start.stored()
    state["n_literals"], state["n_roots"] = start.n_literals, len(start.roots)
    state["max_depth"], state["max_size"] = settings.max_depth, plan.max_size
    state["seed"], state["stored"][0, : len(stored)] = plan.seed, stored
    state["either_class"] = settings.either_class
    for move, share in settings.moves._asdict().items():
        state[move] = share
    rank = np.argsort(start.classes)[rows.label]
    board, front = new_board(rows.by_word, rows.present, rows.weight, rank), new_front()
    penalty = float(plan.penalty * UNIT)
    hot, cold = (penalty * heat for heat in settings.temperatures)
    anneal(state, board, front, plan.n_steps, penalty, hot, cold, stop)
    fewest = np.minimum.accumulate(np.append(NEVER, front.errors[:-1]))
    return [
        Found(i, int(front.errors[i]) / UNIT, start.with_stored(front.graphs[i]))
        for i in np.flatnonzero(front.errors < fewest).tolist()
    ]


def count_steps(rows: Rows, effort: float, size: float) -> int:
    """Give a run more steps for a larger theory, and fewer for a costlier table."""
    steps = 30 * min(max(size, 12), 40) ** 2
    return int(effort * steps / math.sqrt(1 + rows.by_word.size / 2000))


def plan_round(
    task: Task,
    rows: Rows,
    settings: Settings,
    pool: list[Found],
    first: bool,
    rng: np.random.Generator,
) -> list[Plan]:
    """Plan runs that start from nothing, and as many that go on from the pool."""
    best, plans = pool[0], []
    n_steps = count_steps(rows, settings.effort, max(best.size, 16 * first))
    for i in range(N_RUNS):
        penalty = fair_penalty(task, best.errors) * rng.uniform(0.5, 1)
        if first:
            penalty = FIRST_PENALTIES[i]
        if settings.penalty is not None and (i % 2 or not first):
            penalty = max(settings.penalty, 0.05) * rng.uniform(0.5, 1)
        # A run needs some room above a limit to get from one theory to another.
        max_size = min(MAX_SIZE, (settings.max_size + 1) * rng.uniform(1, 1.25))
        order = task.orders[i // 2 % len(task.orders)]
        start = Circuit.empty(task.B.shape[1], order)
        if i % 2:
            start = min(pool, key=partial(cost, penalty, max_size)).circuit
        plans.append(Plan(start, n_steps, penalty, max_size, int(rng.integers(2**63))))
    return plans


def cost(penalty: float, max_size: float, found: Found) -> tuple[bool, float]:
    """Rank a circuit as the start of a run."""
    return found.size > max_size, found.errors + penalty * found.size


def search(
    task: Task,
    settings: Settings,
    seed: int,
    draft: Circuit | None = None,
    allows: Callable[[Circuit], bool] = lambda circuit: True,
) -> Circuit:
    """Return the best circuit that the caller `allows`, which a constant must be."""
    rng, stop = np.random.default_rng(seed), np.zeros(1, dtype=bool)
    rows = pack_rows(task.B, task.y, task.weights)
    execute, bits = (
        partial(run, rows, settings, stop),
        partial(description_length, task),
    )

    def merit(found: Found) -> tuple[float, float]:
        if settings.penalty is None:
            return bits(found), found.size
        return found.errors + settings.penalty * found.size, found.size

    n_classes = len(task.orders[0])
    by_weight = np.argsort(np.bincount(task.y, task.weights, n_classes), kind="stable")
    # This first call compiles, so the clock starts after it.
    constant = execute(Plan(Circuit.empty(task.B.shape[1], by_weight.tolist())))
    deadline = time.monotonic() + (
        math.inf if settings.max_time is None else settings.max_time
    )
    starts = [Circuit.empty(task.B.shape[1], task.orders[0]), draft]
    if settings.parity and n_classes == 2 and settings.effort > 0:
        starts.append(find_parity(task.B, task.y, task.orders[0], rng))
    pool = [found for start in starts if start for found in execute(Plan(start))]
    pool = [found for found in pool if found.circuit.height() <= settings.max_depth]

    bar = tqdm(total=N_ROUNDS * N_RUNS, unit="run", disable=not settings.verbose)
    with bar, ThreadPoolExecutor(min(settings.n_threads, N_RUNS), "drnlib") as threads:
        try:
            for number in range(N_ROUNDS):
                pool.sort(key=merit)
                bar.set_postfix(size=pool[0].size, errors=round(pool[0].errors))
                plans = plan_round(task, rows, settings, pool, number == 0, rng)
                for future in [threads.submit(execute, plan) for plan in plans]:
                    # Short waits, since on Windows Ctrl-C does not end a long one.
                    while not wait([future], 0.05).done:
                        stop[0] = time.monotonic() >= deadline
                    pool += future.result()
                    bar.update()
                if time.monotonic() >= deadline:
                    break
        finally:
            stop[0] = True

    # Simplifying can take a little more off than the search counts on.
    pool = [found for found in pool if found.size <= 1.25 * settings.max_size]
    ranked = sorted(pool + constant, key=merit)
    if settings.penalty is None and settings.vote:
        ranked = by_agreement(task, near_best(ranked, bits, allows), rng)
    return next(found.circuit for found in ranked if allows(found.circuit))
