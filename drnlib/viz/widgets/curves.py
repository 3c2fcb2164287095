"""The view of two learning curves: with a reader's concepts, and without them."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from drnlib.search import plain
from drnlib.theory.export.json import to_json
from drnlib.viz.widgets import learning, tables, tasks
from drnlib.viz.widgets.views import Result

SIZES = (20, 40, 80, 160, 320)
N_SAMPLES = 5
N_RUNS, N_STEPS = 2, 200  # a tenth of the plain search, since a curve needs many fits


@lru_cache(maxsize=500)
def fit(task: tasks.Task, knowledge: str, n_rows: int, seed: int) -> Result:
    """Learn from a sample of the training rows. A seed's larger samples hold it."""
    rows = np.random.default_rng(seed).permutation(task.training)[:n_rows]
    if len(set(task.y[rows])) < 2:
        theory = learning.commonest(task.y[rows], task.labels)
    else:
        sample = learning.given(learning.encoded(task, rows), knowledge)
        *_, (_, so_far) = plain.stages(sample, seed, n_runs=N_RUNS, n_steps=N_STEPS)
        theory = so_far().theory
    return learning.measure(task, theory) | {"json": to_json(theory.record)}


@lru_cache(maxsize=4)
def doubts(task: tasks.Task, knowledge: str) -> list[str]:
    """Check the concepts on all training rows, since a sample may lack a value."""
    rows = learning.encoded(task)
    with tables.noted() as notes:
        learning.given(rows, knowledge)
    return notes


def learning_curve(
    dataset: Any, knowledge: str, random_state: int, stepwise: Any
) -> Result:
    """Make all fits, or as many pairs of them as `stepwise` asks for."""
    task = tasks.load(dataset)
    notes = doubts(task, knowledge)
    sizes = sorted({min(n, len(task.training)) for n in SIZES})
    seeds = range(N_SAMPLES * random_state, N_SAMPLES * (random_state + 1))
    plan = [*product(seeds, sizes)]
    made = plan[: stepwise["pairs"]] if isinstance(stepwise, dict) else plan

    def curve(known: str) -> Iterator[tuple[int, float]]:
        for n in sizes[: len(made)]:
            tests = [fit(task, known, n, s)["test"] for s, size in made if size == n]
            yield n, float(np.mean(tests))

    example = sizes[len(sizes) // 2]
    is_made = (seeds[0], example) in made
    return {
        "rows": sizes,
        "curves": [[*curve(known)] for known in ("", knowledge)],
        "pairs": [len(made), len(plan)],
        "samples": N_SAMPLES,
        "example": example,
        **({"theory": fit(task, knowledge, example, seeds[0])} if is_made else {}),
        "notes": notes,
        "setup": task.setup,
        "positive": str(task.labels[1]),
    }
