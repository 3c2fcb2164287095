"""Making the runs, on several threads, and collecting what they find."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np
from tqdm.auto import tqdm

from drnlib.search.annealing import anneal
from drnlib.search.circuit import Circuit
from drnlib.search.parity import find_parity
from drnlib.search.planning import N_ROUNDS, N_RUNS, Plan, Settings, plan_round
from drnlib.search.rows import Rows, pack_rows
from drnlib.search.selection import (
    Found,
    Task,
    by_agreement,
    merit,
    near_best,
)
from drnlib.search.state import (
    NEVER,
    STATE,
    UNIT,
    new_board,
    new_front,
)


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


def run_rounds(
    task: Task,
    rows: Rows,
    settings: Settings,
    pool: list[Found],
    deadline: float,
    rng: np.random.Generator,
) -> None:
    """Add to the pool what each round finds, until all are done or time is up."""
    stop = np.zeros(1, dtype=bool)
    bar = tqdm(total=N_ROUNDS * N_RUNS, disable=not settings.verbose)
    with bar, ThreadPoolExecutor(min(settings.n_threads, N_RUNS), "drnlib") as threads:
        try:
            for number in range(N_ROUNDS):
                pool.sort(key=partial(merit, task, settings.penalty))
                bar.set_postfix(conditions=pool[0].size, errors=round(pool[0].errors))
                plans = plan_round(task, rows, settings, pool, number, rng)
                for future in [
                    threads.submit(run, rows, settings, stop, p) for p in plans
                ]:
                    # Short waits, since on Windows Ctrl-C does not end a long one.
                    while not wait([future], 0.05).done:
                        stop[0] = time.monotonic() >= deadline
                    pool += future.result()
                    bar.update(N_RUNS // len(plans))
                if time.monotonic() >= deadline:
                    return
        finally:
            stop[0] = True


def search(
    task: Task,
    settings: Settings,
    seed: int,
    draft: Circuit | None,
    allows: Callable[[Circuit], bool],
) -> Circuit:
    """Return the best circuit that the caller `allows`, as it must a constant one."""
    rng, rows = np.random.default_rng(seed), pack_rows(task.B, task.y, task.weights)
    n_literals, order = task.B.shape[1], task.orders[0]

    def measure(circuit: Circuit) -> list[Found]:
        return run(rows, settings, np.zeros(1, dtype=bool), Plan(circuit))

    by_weight = np.argsort(np.bincount(task.y, task.weights, len(order)), kind="stable")
    constant = measure(Circuit.empty(n_literals, by_weight.tolist()))
    # That first call compiled, so the clock starts after it.
    seconds = math.inf if settings.max_time is None else settings.max_time
    deadline = time.monotonic() + seconds

    starts = [Circuit.empty(n_literals, order), draft]
    if len(order) == 2 and settings.effort > 0:
        starts.append(find_parity(task.B, task.y, order, rng))
    pool = [found for start in starts if start for found in measure(start)]
    pool = [found for found in pool if found.circuit.height() <= settings.max_depth]
    run_rounds(task, rows, settings, pool, deadline, rng)

    # Simplifying can take a little more off than the search counts on.
    pool = [found for found in pool if found.size <= 1.25 * settings.max_size]
    ranked = sorted(pool + constant, key=partial(merit, task, settings.penalty))
    if settings.penalty is None and settings.vote:
        ranked = by_agreement(task, near_best(task, ranked, allows), rng)
    return next(found.circuit for found in ranked if allows(found.circuit))
