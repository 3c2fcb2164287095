"""Making the runs, on several threads, and collecting what they find."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial

import numpy as np
from tqdm.auto import tqdm

from drnlib.search.annealing import anneal
from drnlib.search.circuit import Circuit
from drnlib.search.parity import find_parity
from drnlib.search.planning import N_RUNS, Plan, Planner, Settings
from drnlib.search.rows import Rows, pack_rows
from drnlib.search.selection import Found, Task, by_agreement, merit, near_best
from drnlib.search.state import NEVER, STATE, UNIT, new_board, new_front
from drnlib.search.teacher import make_lesson

BAR = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"


def run(rows: Rows, settings: Settings, stop: np.ndarray, plan: Plan) -> list[Found]:
    """Anneal once, and return each circuit that errs less than all smaller ones."""
    state, start, stored = np.zeros(1, STATE), plan.start, plan.start.stored()
    state["n_literals"], state["n_roots"] = start.n_literals, len(start.roots)
    state["max_depth"], state["max_size"] = settings.max_depth, plan.max_size
    state["seed"], state["stored"][0, : len(stored)] = plan.seed, stored
    state["either_class"], state["discount"] = settings.either_class, plan.discount
    for move, share in settings.moves._asdict().items():
        state[move] = share
    rank = np.argsort(start.classes)[rows.label]
    board, front = new_board(rows.by_word, rows.present, rows.weight, rank), new_front()
    penalty = float(plan.penalty * UNIT)
    hot, cold = (float(t * settings.heat * UNIT) for t in (plan.hot, plan.cold))
    if plan.caution > 1:
        # A broad rule, once patched with exceptions, is hard to trade for exact ones.
        weight = rows.weight * np.where(rank == len(start.roots), plan.caution, 1)
        wary, unused = board._replace(weight=weight), new_front()
        anneal(state, wary, unused, plan.n_steps // 8, penalty, hot, hot, stop)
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
    bar = tqdm(total=100, disable=not settings.verbose, bar_format=BAR)
    by_merit, done = partial(merit, task, settings.penalty), 0.0
    pool.sort(key=by_merit)
    with bar, ThreadPoolExecutor(min(settings.n_threads, N_RUNS), "drnlib") as threads:
        try:
            for plans, share in Planner(task, rows, settings, pool, rng).rounds():
                for future in [
                    threads.submit(run, rows, settings, stop, p) for p in plans
                ]:
                    # Short waits, since on Windows Ctrl-C does not end a long one.
                    while not wait([future], 0.05).done:
                        stop[0] = time.monotonic() >= deadline
                    pool += future.result()
                    done += share / len(plans)
                    bar.update(round(100 * done) - bar.n)
                pool.sort(key=by_merit)
                bar.set_postfix(conditions=pool[0].size, errors=round(pool[0].errors))
                if time.monotonic() >= deadline:
                    return
        finally:
            stop[0] = True


def measure(rows: Rows, settings: Settings, circuit: Circuit) -> list[Found]:
    """Count a circuit's conditions and errors, by a run of no steps."""
    return run(rows, settings, np.zeros(1, dtype=bool), Plan(circuit))


def explore(
    task: Task,
    settings: Settings,
    starts: list[Circuit],
    deadline: float,
    rng: np.random.Generator,
) -> list[Found]:
    """Run all rounds and rank what they find. A constant circuit is always there."""
    rows, order = pack_rows(task.B, task.y, task.weights), task.orders[0]
    by_weight = np.argsort(np.bincount(task.y, task.weights, len(order)), kind="stable")
    constant = Circuit.empty(task.B.shape[1], by_weight.tolist())
    starts = [Circuit.empty(task.B.shape[1], order), *starts]
    pool = [found for start in starts for found in measure(rows, settings, start)]
    pool = [found for found in pool if found.circuit.height() <= settings.max_depth]
    run_rounds(task, rows, settings, pool, deadline, rng)

    # Simplifying can take a little more off than the search counts on.
    pool = [found for found in pool if found.size <= 1.25 * settings.max_size]
    pool += measure(rows, settings, constant)
    return sorted(pool, key=partial(merit, task, settings.penalty))


def search(
    task: Task,
    settings: Settings,
    seed: int,
    draft: Circuit | None,
    allows: Callable[[Circuit], bool],
) -> Circuit:
    """Return the best circuit that the caller `allows`, as it must a constant one."""
    rng, order = np.random.default_rng(seed), task.orders[0]
    # The first run compiles, so the clock starts after it.
    one_row = pack_rows(task.B[:1], task.y[:1], task.weights[:1])
    measure(one_row, settings, Circuit.empty(task.B.shape[1], order))
    seconds = math.inf if settings.max_time is None else settings.max_time
    deadline = time.monotonic() + seconds

    starts = [draft]
    if len(order) == 2 and settings.effort > 0:
        starts.append(find_parity(task.B, task.y, order, rng))
    ranked = explore(task, settings, [s for s in starts if s], deadline, rng)
    automatic = settings.penalty is None
    if automatic and settings.vote:
        ranked = by_agreement(task, near_best(task, ranked, allows), rng)
    best = next(found for found in ranked if allows(found.circuit))

    goes_on = automatic and settings.effort > 0 and time.monotonic() < deadline
    if goes_on and settings.teacher and (lesson := make_lesson(task, best, rng)):
        # A lesson's labels are smooth, so its search is an easy one.
        settings = replace(settings, penalty=lesson.penalty, effort=settings.effort / 4)
        ranked = explore(lesson.task, settings, [best.circuit], deadline, rng)
        best = next(found for found in ranked if allows(found.circuit))
    return best.circuit
