"""Which runs to make: where each starts, at what penalty, and for how long.

A round is planned from what the earlier ones found. The plan does not depend on the
number of threads, so neither does the result.
"""

from __future__ import annotations

from collections.abc import Iterator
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
TEMPERATURES = np.array([1.4, 0.2])  # the first and the last of a run, in penalties
CAUTION = 16  # in half of the runs that start from nothing

LARGE, VERY_LARGE = 50, 120  # conditions
# The penalty of each round for a large theory, as a multiple of the one that suits it.
LADDER = np.append(np.geomspace(6, 0.55, 9), 0.55)
LADDER_TEMPERATURES = np.array([0.45, 0.12])
LADDER_DISCOUNT = 0.6


@dataclass(frozen=True)
class Settings:
    """What the caller decides. The last five are there to be measured."""

    max_depth: int = MAX_SIZE
    max_size: int = MAX_SIZE
    penalty: float | None = None
    effort: float = 1.0
    max_time: float | None = None
    n_threads: int = 1
    verbose: bool = False
    either_class: bool = False
    moves: Moves = Moves()
    heat: float = 1.0  # scales all temperatures
    vote: bool = True
    teacher: bool = True
    ladder: bool = True


class Plan(NamedTuple):
    """One run. With no steps, it only measures its start."""

    start: Circuit
    n_steps: int = 0
    penalty: float = 1.0
    max_size: float = MAX_SIZE
    seed: int = 0
    discount: float = 0.0
    hot: float = 1.0  # the first and the last temperature, in errors
    cold: float = 0.1
    caution: int = 1  # at first, a row wrongly covered counts this many times


Round = tuple[list[Plan], float]  # its runs, and its share of all the work


@dataclass
class Planner:
    """Plans from the pool, which the caller sorts before each round, the best first."""

    task: Task
    rows: Rows
    settings: Settings
    pool: list[Found]
    rng: np.random.Generator

    def rounds(self) -> Iterator[Round]:
        """Try all penalties, and then go on as suits the size of what they found."""
        penalties = np.array(FIRST_PENALTIES)
        if self.settings.penalty is not None:
            penalties[1::2] = self.penalty() * self.rng.uniform(0.5, 1, N_RUNS // 2)
        yield self.restarts(0, penalties, self.steps(at_least=16)), 1 / N_ROUNDS
        if self.pool[0].size > LARGE and self.settings.ladder:
            yield from self.ladder()
            return
        for number in range(1, N_ROUNDS):
            penalties = self.penalty() * self.rng.uniform(0.5, 1, N_RUNS)
            yield self.restarts(number, penalties, self.steps()), 1 / N_ROUNDS

    def restarts(self, number: int, penalties: np.ndarray, n_steps: int) -> list[Plan]:
        """Plan runs that start from nothing, and as many that go on from the pool."""
        plans, orders = [], self.task.orders
        for i, penalty in enumerate(penalties):
            # Where a condition is worth many errors, more heat would melt the theory.
            hot, cold = min(penalty, 1) * TEMPERATURES
            plan = self.go_on(n_steps, penalty, self.rng.random(), hot, cold)
            order = orders[(i // 2 + number) % len(orders)]
            empty = Circuit.empty(self.task.B.shape[1], order)
            caution = CAUTION if i >= N_RUNS // 2 else 1
            plans.append(plan if i % 2 else plan._replace(start=empty, caution=caution))
        return plans

    def ladder(self) -> Iterator[Round]:
        """Perfect a small theory, and let it grow as the penalty falls.

        A large theory is too stiff to change the frame that it was first given.
        """
        n_steps = self.steps() * (4 if self.pool[0].size > VERY_LARGE else 2)
        for penalty in self.penalty() * LADDER:
            hot, cold = penalty * LADDER_TEMPERATURES
            run = partial(self.go_on, n_steps, penalty, LADDER_DISCOUNT, hot, cold)
            yield [run(), run()], (1 - 1 / N_ROUNDS) / len(LADDER)

    def go_on(
        self, n_steps: int, penalty: float, discount: float, hot: float, cold: float
    ) -> Plan:
        """Plan a run from the circuit that costs the least at this penalty."""
        # A run needs some room above a limit to get from one theory to another.
        room = min(MAX_SIZE, (self.settings.max_size + 1) * self.rng.uniform(1, 1.25))
        start = min(self.pool, key=partial(cost, penalty, room)).circuit
        seed = int(self.rng.integers(2**63))
        return Plan(start, n_steps, penalty, room, seed, discount, hot, cold)

    def penalty(self) -> float:
        """Return the caller's penalty, or the one that suits the best theory so far."""
        if self.settings.penalty is None:
            return fair_penalty(self.task, self.pool[0].errors)
        return max(self.settings.penalty, 0.05)

    def steps(self, at_least: int = 12) -> int:
        """Give a run more steps for a larger theory, and fewer for a costlier table."""
        steps = 15 * min(max(self.pool[0].size, at_least), 40) ** 2
        cost_of_step = (1 + self.rows.by_word.size / 2000) ** 0.6
        return int(self.settings.effort * steps / cost_of_step)


def cost(penalty: float, max_size: float, found: Found) -> tuple[bool, float]:
    """Rank a circuit as the start of a run."""
    return found.size > max_size, found.errors + penalty * found.size
