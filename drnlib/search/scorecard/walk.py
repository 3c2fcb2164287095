"""A walk among cards: drop a line, rate all new ones at once, and draw one."""

import math
import time
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from drnlib.search.circuit import NEGATED
from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import (
    SINGLE,
    LogisticLoss,
    cross_entropy,
    log_sum_exp,
    scored_classes,
    weighted_sum,
)
from drnlib.search.scorecard.rows import Line, Rows, poisson_sample
from drnlib.search.task import Budget


class Regression(NamedTuple):
    """One score, before it is rounded: a logistic regression on its lines."""

    lines: tuple[Line, ...]
    weights: np.ndarray  # of the intercept, of a smooth model if any, and of the lines


Card: TypeAlias = dict[int, Regression]  # by class


def lines_of(card: Card) -> list[Line]:
    """List the lines of all scores."""
    return [line for score in card.values() for line in score.lines]


def design(
    rows: Rows, lines: tuple[Line, ...], smooth: np.ndarray | None = None
) -> np.ndarray:
    """Return `Z`: ones, a smooth model's logits if any, and where each line holds."""
    given = [] if smooth is None else [tuning.SMOOTH_SCALE * smooth]
    return np.array([rows.holds(()), *given, *map(rows.holds, lines)], SINGLE)


class Schedule:
    """Shares a budget out among the stages, and knows what share is `done`."""

    def __init__(self, budget: Budget) -> None:
        self.effort, self.deadline, self.done = budget.effort, budget.deadline, 0.0

    def steps(self, n_steps: float, until: float) -> Iterator[float]:
        """Yield a stage's progress up to 1: in steps, or in time if that is short.

        By its end, the share `until` of the whole search is done.
        """
        first, start, n_steps = self.done, time.monotonic(), round(n_steps)
        seconds = (self.deadline - start) * (until - first) / (1 - first)
        for i in range(n_steps):
            late = (time.monotonic() - start) / max(seconds, 1e-9)
            if late >= 1:
                break
            progress = max(late, (i + 1) / n_steps)
            self.done = first + progress * (until - first)
            yield progress
        self.done = until


class Walk:
    """A random walk on ``log loss + ridge + price * conditions``, by heat bath.

    With the logits of a `smooth` model, the lines need only add what that model misses.
    """

    def __init__(
        self,
        rows: Rows,
        ridge: float,
        rng: np.random.Generator,
        smooth: np.ndarray | None = None,
    ) -> None:
        self.rows, self.inputs = rows, rows.inputs
        self.ridge, self.rng, self.smooth = ridge, rng, smooth
        # A card of more than one line also needs conditions in its class rules.
        self.max_size, self.n_class_rules = math.inf, 0
        self.logits = np.zeros(rows.targets.shape, SINGLE)
        empty = Regression((), np.zeros(1 if smooth is None else 2))
        self.go_to(dict.fromkeys(scored_classes(len(rows.targets)), empty))

    def go_to(self, card: Card) -> None:
        """Go on from this card, with its weights fitted to the walk's rows."""
        self.card = dict(card)
        for k, (lines, weights) in card.items():
            self.logits[k] = weighted_sum(weights, self.design(k, lines))
        for k in 3 * list(card):  # each score adapts to the others
            self.turn_to(k)
            self.refit(*self.card[k], self.Z)

    def design(self, k: int, lines: tuple[Line, ...]) -> np.ndarray:
        return design(self.rows, lines, None if self.smooth is None else self.smooth[k])

    def turn_to(self, k: int) -> None:
        """Make the score of class `k` the one that changes."""
        rivals = log_sum_exp(np.delete(self.logits, k, axis=0))
        self.k, self.Z = k, self.design(k, self.card[k].lines)
        target = self.rows.targets[k]
        self.loss = LogisticLoss(target, self.rows.counts, self.ridge, rivals)

    def log_loss(self) -> float:
        """Return the card's log loss."""
        return cross_entropy(self.rows.targets, self.logits, self.rows.counts)

    def size(self) -> int:
        """Count the card's conditions, but for those of its class rules."""
        return self.inputs.size(lines_of(self.card))

    def refit(self, lines: tuple[Line, ...], start: np.ndarray, Z: np.ndarray) -> None:
        """Fit the weights of these lines, and drop any that break a constraint."""
        self.Z, weights = Z, self.loss.minimise(Z, start)
        # A negative weight for the smooth model is a fluke, so it is then left out.
        if self.smooth is not None and weights[1] < 0:
            Z[1] = weights[1] = 0
            weights = self.loss.minimise(Z, weights)
        self.card[self.k] = Regression(lines, weights)
        self.logits[self.k] = weighted_sum(weights, Z)
        for i, line in enumerate(lines):
            if self.inputs.forbid(line, weights[i - len(lines)]):
                self.drop(i)
                return

    def drop(self, i: int) -> Line:
        """Take a line off the card, and return it."""
        lines, weights = self.card[self.k]
        row = i - len(lines)
        start = np.delete(weights, row)
        start[0] += weights[row] * self.Z[row].mean()
        self.refit(lines[:i] + lines[i + 1 :], start, np.delete(self.Z, row, axis=0))
        return lines[i]

    def room(self) -> float:
        """Count the conditions that a new line may have."""
        lines = lines_of(self.card)
        return (
            self.max_size - self.inputs.size(lines) - self.n_class_rules * bool(lines)
        )

    def step(self, price: float, temperature: float) -> None:
        """Turn to the next score, perhaps drop a line, and then add one or none.

        An option's chance is in proportion to ``exp((gain - cost) / temperature)``.
        Taking the best after adding Gumbel noise draws just so. The teacher pays a
        surcharge of ``SURCHARGE * temperature * ln(inputs)`` for each line: among so
        many useless lines, a warm walk would otherwise always draw some.
        """
        if len(self.card) > 1:
            self.turn_to((self.k + 1) % len(self.card))
        rng, n_lines = self.rng, len(self.card[self.k].lines)
        is_teacher = self.smooth is not None
        drops = tuning.TEACHER_DROPS if is_teacher else tuning.PUPIL_DROPS
        dropped: Line = ()
        if n_lines and (self.room() < 1 or rng.random() < drops):
            dropped = self.drop(int(rng.integers(n_lines)))

        stems = [*dict.fromkeys(self.stems(dropped))]
        sizes = self.sizes(stems)
        surcharge = is_teacher * tuning.SURCHARGE * temperature * np.log(sizes.shape[1])
        costs = price * sizes - temperature * rng.gumbel(size=sizes.shape) + surcharge
        costs[sizes > self.room()] = np.inf
        derivatives = self.loss.derivatives(self.logits[self.k])
        options = self.shortlist(stems, costs, derivatives)
        if not options:
            return
        C = np.array([self.rows.holds(line) for line in options], SINGLE)
        worth = self.score_test(C, derivatives) - [*options.values()]
        if worth[best := worth.argmax()] > temperature * rng.gumbel():
            lines, weights = self.card[self.k]
            Z = np.vstack([self.Z, C[best]])
            self.refit((*lines, [*options][best]), np.append(weights, 0), Z)

    def stems(self, dropped: Line) -> Iterator[Line]:
        """Yield the ANDs that a new line may add one input to.

        They are the empty one; the dropped line, less an input and whole; and one input
        of another line, perhaps negated.
        """
        rng, lines = self.rng, self.card[self.k].lines
        yield ()
        if dropped:
            i = rng.integers(len(dropped))
            yield dropped[:i] + dropped[i + 1 :]
        if len(dropped) < tuning.LINE_LENGTH:
            yield dropped
        if lines:
            other = lines[rng.integers(len(lines))]
            yield (other[rng.integers(len(other))] ^ int(rng.integers(2)),)
        else:  # no single input shows an exclusive or
            yield (int(rng.integers(2 * self.inputs.n_literals)),)

    def sizes(self, stems: list[Line]) -> np.ndarray:
        """Count the conditions that each stem with each input would add to the card."""
        definitions = self.inputs.definition_sizes(lines_of(self.card))
        if self.smooth is not None:
            definitions *= tuning.CONCEPT_DOUBT
        of_stems = [len(stem) + definitions[list(stem)].sum() for stem in stems]
        return np.add.outer(of_stems, 1 + definitions)

    def shortlist(
        self, stems: list[Line], costs: np.ndarray, derivatives: np.ndarray
    ) -> dict[Line, float]:
        """Screen all new lines on a sample of rows, and return the best, with costs."""
        n_rows = max(
            tuning.SCREENED_ROWS, tuning.SCREENED_SHARE * len(self.rows.counts)
        )
        factors = poisson_sample(np.abs(derivatives).sum(axis=0), n_rows, self.rng)
        derivatives, drawn = derivatives * factors, factors > 0
        worth = (
            np.array([self.rough_gains(s, drawn, derivatives) for s in stems]) - costs
        )
        n_best = min(tuning.SHORTLIST, worth.shape[1] - 1)
        options: dict[Line, float] = {}
        for i, stem in enumerate(stems):
            for code in np.argpartition(-worth[i], n_best)[:n_best].tolist():
                line = tuple(sorted((*stem, code)))
                if worth[i, code] > -np.inf and line not in self.card[self.k].lines:
                    options.setdefault(line, costs[i, code])
        return options

    def rough_gains(
        self, stem: Line, drawn: np.ndarray, derivatives: np.ndarray
    ) -> np.ndarray:
        """Rate a stem with each input by a score test where only the intercept adapts.

        `G` and `H` sum the residuals and the curvatures where the new line holds.
        A line that is not allowed gets minus infinity.
        """
        G, H = self.rows.sums(drawn & self.rows.holds(stem), derivatives)
        v = H * (1 - H / (derivatives[1].sum() + self.ridge)) + self.ridge
        gains = G**2 / (2 * v)
        for barred, way in (
            (self.inputs.only_takes, G > 0),
            (self.inputs.only_adds, G < 0),
        ):
            gains[way & (barred | barred[list(stem)].any())] = -np.inf
        gains[[code ^ sign for code in stem for sign in (0, NEGATED)]] = -np.inf
        if not stem:  # on its own, an input is as good as its negation
            gains[NEGATED::2] = -np.inf
        return gains

    def score_test(self, C: np.ndarray, derivatives: np.ndarray) -> np.ndarray:
        """Estimate what each row of `C` takes off the loss: ``G^2 / 2v`` (Rao).

        `G` sums the residuals where the new line holds, and `v` the curvatures, each
        less the part that the old weights can adapt to (the Schur complement). For `G`
        that part is 0 after an exact fit, but Newton's method stops early here.
        """
        residual, curvature = derivatives
        Z, weights = self.Z, self.card[self.k].weights
        shared = np.dot(Z * curvature, C.T)
        adapt = np.linalg.solve(self.loss.hessian(Z, curvature), shared)
        G = C @ residual - (Z @ residual - self.loss.ridges(len(Z)) * weights) @ adapt
        v = C @ curvature - np.sum(shared * adapt, axis=0)
        return G**2 / (2 * (np.maximum(v, 0) + self.ridge))
