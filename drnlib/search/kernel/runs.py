"""Making the runs, on several threads, and collecting what they find."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np

from drnlib._common.progress import progress_bar
from drnlib.search.circuit import Circuit
from drnlib.search.kernel.annealing import anneal
from drnlib.search.kernel.planning import N_RUNS, Plan, Planner
from drnlib.search.kernel.rows import Rows, pack_rows
from drnlib.search.kernel.state import NEVER, STATE, new_buffers, new_front
from drnlib.search.selection import Found, Settings, ranking
from drnlib.search.task import Budget, Task
from drnlib.search.tuning import COST_SENSITIVE_SHARE, FALSE_POSITIVE_COST

BAR = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def run(
    task: Task, rows: Rows, settings: Settings, stop: np.ndarray, plan: Plan
) -> list[Found]:
    """Anneal once, and return each circuit that errs less than all smaller ones."""
    state, start, stored = np.zeros(1, STATE), plan.start, plan.start.stored()
    state["n_literals"], state["n_roots"] = start.n_literals, len(start.roots)
    state["max_depth"], state["max_size"] = settings.max_depth, plan.max_size
    state["seed"], state["stored"][0, : len(stored)] = plan.seed, stored
    state["either_class"] = len(task.class_orders) > 1
    state["constrained"] = task.signs.any()
    for move, share in settings.moves._asdict().items():
        state[move] = share
    rank = np.argsort(start.classes)[rows.label]
    signs = task.signs if start.classes[-1] == 1 else -task.signs
    buffers = new_buffers(rows.by_word, rows.present, rows.weight, rank, signs)
    penalty, front = float(plan.penalty * rows.unit), new_front()
    hot, cold = (float(t * settings.heat * rows.unit) for t in (plan.hot, plan.cold))
    if plan.cost_sensitive:
        costs = np.where(rank == len(start.roots), FALSE_POSITIVE_COST, 1)
        costly = buffers._replace(weight=rows.weight * costs)
        n_steps = int(plan.n_steps * COST_SENSITIVE_SHARE)
        anneal(state, costly, new_front(), n_steps, penalty, hot, hot, stop)
    anneal(state, buffers, front, plan.n_steps, penalty, hot, cold, stop)
    fewest = np.minimum.accumulate(np.append(NEVER, front.errors[:-1]))
    return [
        Found(i, int(front.errors[i]) / rows.unit, start.with_stored(front.graphs[i]))
        for i in np.flatnonzero(front.errors < fewest).tolist()
    ]


def explore(
    task: Task, settings: Settings, budget: Budget, starts: Sequence[Circuit]
) -> list[Found]:
    """Return the starts and what all runs find, until they are done or time is up."""
    rows, stop = pack_rows(task.B, task.y, task.weights), np.zeros(1, dtype=bool)
    make = partial(run, task, rows, settings, stop)
    started = (found for start in starts for found in make(Plan(start)))
    shallow = (f for f in started if f.circuit.height() <= settings.max_depth)
    pool = ranking(task, settings, shallow)
    rng, done = np.random.default_rng(budget.seed), 0.0
    planner = Planner(task, rows, settings, budget.effort, pool, rng)
    with (
        progress_bar(budget.verbose, total=100, bar_format=BAR) as bar,
        ThreadPoolExecutor(min(budget.n_threads, N_RUNS), "drnlib") as threads,
    ):
        try:
            for plans, share in planner.rounds() if budget.effort else ():
                for plan, future in [(p, threads.submit(make, p)) for p in plans]:
                    # Short waits, since on Windows Ctrl-C does not end a long one.
                    while not wait([future], 0.05).done:
                        stop[0] = time.monotonic() >= budget.deadline
                    planner.record(plan, future.result())
                    done += share / len(plans)
                    bar.update(round(100 * done) - bar.n)
                pool[:] = ranking(task, settings, pool)
                bar.set_postfix(conditions=pool[0].size, errors=round(pool[0].errors))
                if time.monotonic() >= budget.deadline:
                    break
            bar.update(100 - bar.n)
        finally:
            stop[0] = True
    return pool
