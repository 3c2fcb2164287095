"""The deep search, from a task to a theory. Importing this module imports numba."""

from functools import cache
from itertools import dropwhile

import numpy as np

from drnlib.search.circuit import Circuit
from drnlib.search.kernel.runs import explore
from drnlib.search.parity import find_parity
from drnlib.search.selection import Found, Settings, preferred, ranking
from drnlib.search.task import Budget, Learnt, Task, make_task
from drnlib.search.translation import Translator

DEFAULTS = Settings()


def search(
    task: Task,
    budget: Budget,
    settings: Settings = DEFAULTS,
    start: Circuit | None = None,
) -> list[Found]:
    """Return each run's best circuit of each size, ranked. A constant one is there."""
    order, n_literals = task.class_orders[0], task.B.shape[1]
    starts = [Circuit.empty(n_literals, order), start]
    if len(order) == 2 and budget.effort > 0:
        rng = np.random.default_rng(budget.seed)
        starts.append(find_parity(task.B, task.y, order, rng))
    pool = explore(
        task, settings, budget, [s.monotone(task.signs) for s in starts if s]
    )
    totals = np.bincount(task.y, task.weights, len(order))
    constant = Circuit.empty(n_literals, np.argsort(totals, kind="stable").tolist())
    pool.append(Found(0, totals.sum() - totals.max(), constant))
    return ranking(task, settings, pool)


def learn(
    task: Task,
    budget: Budget,
    settings: Settings = DEFAULTS,
    start: Circuit | None = None,
) -> Learnt:
    """Search, and choose among the circuits whose theories are within the limits."""
    pool = search(task, budget, settings, start)
    translator = Translator(task, settings)

    def allowed(found: Found) -> bool:
        return translator.theory(found.circuit) is not None

    ranked = [*dropwhile(lambda f: f.size > settings.max_size and not allowed(f), pool)]
    best = next(
        filter(allowed, [*preferred(task, settings, ranked, budget.seed), *ranked])
    )
    return translator.learnt(best, pool)


@cache
def compile_now() -> None:
    """Compile the kernel, or load it, so that no clock counts that time."""
    search(make_task({"x": np.array([False, True])}, [0, 1]), Budget(effort=0))
