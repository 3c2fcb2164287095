"""Many runs, in rounds, and the choice among all that they found."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from drnlib.search.annealing import anneal
from drnlib.search.circuit import Circuit
from drnlib.search.parity import find_parity
from drnlib.search.rows import Rows, pack_rows
from drnlib.search.state import MAX_SIZE, NEVER, STATE, UNIT, new_board, new_front

N_ROUNDS, RUNS_PER_ROUND = 3, 8


@dataclass(frozen=True)
class Settings:
    """What the caller decides."""

    max_depth: int = MAX_SIZE
    max_size: int = MAX_SIZE
    penalty: float | None = None
    effort: float = 1.0


class Found(NamedTuple):
    """A circuit with its size, and its weighted errors in rows."""

    size: int
    errors: float
    circuit: Circuit


class Plan(NamedTuple):
    """One run."""

    start: Circuit
    penalty: float
    n_steps: int
    seed: int


def run(rows: Rows, plan: Plan, settings: Settings, stop: np.ndarray) -> list[Found]:
    """Anneal once, and return each circuit that errs less than all smaller ones."""
    state, start = np.zeros(1, STATE), plan.start
    state["n_literals"], state["n_roots"] = start.n_literals, len(start.roots)
    state["max_depth"], state["max_size"] = settings.max_depth, settings.max_size
    state["seed"] = plan.seed
    state["knobs"][0, :15] = (
        0,
        0.75,
        0.15,
        0.15,
        0.5,
        0.3,
        0.1,
        0,
        0.3,
        0.2,
        0.5,
        1,
        1,
        0.5,
        0.5,
    )
    stored = start.stored()
    state["stored"][0, : len(stored)] = stored
    rank = np.argsort(start.classes)[rows.label]
    board, front = new_board(rows.by_word, rows.present, rows.weight, rank), new_front()
    penalty = float(plan.penalty * UNIT)
    anneal(state, board, front, plan.n_steps, penalty, 2 * penalty, 0.3 * penalty, stop)
    before = np.minimum.accumulate(np.append(NEVER, front.errors[:-1]))
    return [
        Found(size, front.errors[size] / UNIT, start.with_stored(front.graphs[size]))
        for size in np.flatnonzero(front.errors < before).tolist()
    ]


def search(B, y, weights, orders, settings, draft, seed, n_threads, max_time, on_run):
    n, L = B.shape
    K = len(orders[0])
    rows, rng = pack_rows(B, y, weights), np.random.default_rng(seed)
    b = 0.6 * math.log2(2 * L) * min(1, n / 100)
    steps = int(settings.effort * 5e5 / math.sqrt(1 + rows.by_word.size / 2000) / 24)

    def score(f):
        if settings.penalty is not None:
            return f.errors + settings.penalty * f.size
        e = min(f.errors, n * (K - 1) / K)
        return (
            (math.lgamma(n + 1) - math.lgamma(e + 1) - math.lgamma(n - e + 1))
            / math.log(2)
            + e * math.log2(K - 1)
            + b * f.size
            + 1e-3 * f.errors
        )

    stop, pool = np.zeros(1, bool), []
    with ThreadPoolExecutor(n_threads) as threads:
        for r in range(3):
            plans = []
            for i in range(8):
                start = Circuit.empty(L, orders[i % len(orders)])
                pen = [2, 1, 0.5, 0.25][i // 2]
                if r:
                    e = pool[0].errors
                    pen = min(
                        4, b / math.log2(max(1.5, (K - 1) * (n - e) / (e + 1)))
                    ) * rng.uniform(0.5, 1)
                    if i < 4:
                        start = min(pool, key=lambda f: f.errors + pen * f.size).circuit
                plans.append(Plan(start, pen, steps, rng.integers(2**31)))
            for found in threads.map(lambda p: run(rows, p, settings, stop), plans):
                pool += found
            pool.sort(key=score)
    return [f.circuit for f in pool]
