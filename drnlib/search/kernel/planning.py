"""Which runs to make: where each starts, at what penalty, and for how long.

A round is planned from what the earlier ones found. The plan does not depend on the
number of threads, so neither does the result.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from drnlib.search import tuning
from drnlib.search.circuit import Circuit
from drnlib.search.kernel.rows import Rows
from drnlib.search.selection import (
    Found,
    Settings,
    error_weight,
    fair_penalty,
    n_agreeing,
)
from drnlib.search.task import Task
from drnlib.search.tuning import MAX_SIZE, N_ROUNDS

N_RUNS = len(tuning.FIRST_PENALTIES)


class Plan(NamedTuple):
    """One run. With no steps, it only measures its start."""

    start: Circuit
    n_steps: int = 0
    penalty: float = 1.0
    max_size: float = MAX_SIZE
    seed: int = 0
    hot: float = 1.0  # the first and the last temperature, in errors
    cold: float = 0.1
    cost_sensitive: bool = False  # at first, a row wrongly covered costs more


Round = tuple[list[Plan], float]  # its runs, and its share of all the work


@dataclass
class Planner:
    """Plans from the pool, which the caller sorts before each round, the best first."""

    task: Task
    rows: Rows
    settings: Settings
    effort: float
    pool: list[Found]
    rng: np.random.Generator
    fresh: list[list[Found]] = field(default_factory=list)  # of the runs from nothing

    def rounds(self) -> Iterator[Round]:
        """Try all penalties, and then go on as suits the size of what they found."""
        penalties = np.array(tuning.FIRST_PENALTIES)
        if self.settings.penalty is not None:
            penalties[1::2] = self.penalties(N_RUNS // 2)
        for number in range(N_ROUNDS):
            n_steps = self.steps()
            yield self.restarts(number, penalties, n_steps), 1 / N_ROUNDS
            if self.pool[0].size > tuning.LARGE and self.settings.continuation:
                yield from self.continuation((N_ROUNDS - 1 - number) / N_ROUNDS)
                return
            if self.runs_agree(n_steps):
                return
            penalties = self.penalties(N_RUNS)

    def record(self, plan: Plan, front: list[Found]) -> None:
        """Take in what a run has found."""
        self.pool += front
        if not any(plan.start.nodes):
            self.fresh.append(front)

    def runs_agree(self, n_steps: int) -> bool:
        """Say whether so many runs reach the best rules that more would be in vain.

        Runs whose `n_steps` were far too few can agree on a theory with many errors.
        """
        best, task = self.pool[0], self.task
        is_clean = best.errors <= tuning.CLEAN * task.n_rows
        is_hasty = 2 * n_steps < self.steps() and not is_clean
        by_bits = self.settings.penalty is None and not task.is_skewed
        if is_hasty or not (by_bits and best.size):
            return False
        needed = tuning.AGREEING_RUNS * max(self.effort, 1)
        return n_agreeing(task, best, self.fresh) >= needed

    def restarts(self, number: int, penalties: np.ndarray, n_steps: int) -> list[Plan]:
        """Plan runs that start from nothing, and as many that go on from the pool."""
        plans, orders = [], self.task.class_orders
        unit = error_weight(self.task, self.pool[0])
        for i, penalty in enumerate(penalties):
            # Where a condition is worth many errors, more heat would melt the theory.
            hot, cold = min(penalty, unit) * tuning.TEMPERATURES
            plan = self.resume(n_steps, penalty, hot, cold)
            order = orders[(i // 2 + number) % len(orders)]
            empty = Circuit.empty(self.task.B.shape[1], order)
            fresh = plan._replace(start=empty, cost_sensitive=i >= N_RUNS // 2)
            plans.append(plan if i % 2 else fresh)
        return plans

    def continuation(self, left: float) -> Iterator[Round]:
        """Perfect a small theory, and let it grow as the penalty falls.

        A large theory is too stiff to change the frame that it was first given. This
        takes the share of the work that is `left`.
        """
        n_steps = self.steps() * (4 if self.pool[0].size > tuning.VERY_LARGE else 2)
        for penalty in self.penalty() * tuning.CONTINUATION:
            hot, cold = penalty * tuning.CONTINUATION_TEMPERATURES
            share = left / len(tuning.CONTINUATION)
            yield [self.resume(n_steps, penalty, hot, cold) for _ in range(2)], share

    def resume(self, n_steps: int, penalty: float, hot: float, cold: float) -> Plan:
        """Plan a run from the circuit that costs the least at this penalty."""
        room = min(MAX_SIZE, self.settings.max_size + 1)  # simplifying may take one off
        start = min(self.pool, key=partial(cost, penalty, room)).circuit
        seed = int(self.rng.integers(2**63))
        return Plan(start, n_steps, penalty, room, seed, hot, cold)

    def penalty(self) -> float:
        """Return the caller's penalty, or the one that suits the best theory so far."""
        if self.settings.penalty is None:
            unit = error_weight(self.task, self.pool[0])
            return unit * fair_penalty(self.task, self.pool[0].errors)
        return max(self.settings.penalty, tuning.PENALTY_LIMITS[0])

    def penalties(self, n: int) -> np.ndarray:
        """Draw penalties up to that one."""
        return self.penalty() * self.rng.uniform(*tuning.PENALTY_RANGE, n)

    def steps(self) -> int:
        """Give a run more steps for a larger theory, and fewer for a costlier table."""
        size = np.clip(self.pool[0].size, *tuning.SIZE_RANGE)
        cost = (1 + self.rows.by_word.size / tuning.STEP_WORDS) ** tuning.STEP_POWER
        return int(self.effort * tuning.STEPS_PER_SQUARED_SIZE * size**2 / cost)


def cost(penalty: float, max_size: float, found: Found) -> tuple[bool, float]:
    """Rank a circuit as the start of a run."""
    return found.size > max_size, found.errors + penalty * found.size
