"""The pupil: short cards that imitate a teacher (Bucilua and others 2006)."""

import math
from collections.abc import Iterator

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import null_loss
from drnlib.search.scorecard.rows import Line, Rows, poisson_sample
from drnlib.search.scorecard.walk import Card, Schedule, Walk, lines_of
from drnlib.search.tuning import EVERY_SIZE, PATH_GROWTH


class Pupil:
    """A cold walk towards the targets of some rows, which keeps its best cards."""

    def __init__(
        self, rows: Rows, n_classes: int, max_size: int, rng: np.random.Generator
    ) -> None:
        self.walk, self.n_classes = Walk(rows, tuning.PUPIL_RIDGE, rng), n_classes
        self.walk.max_size = max_size
        # Within a tight limit, not all classes can have a rule.
        self.walk.n_class_rules = min(n_classes - 1, max(1, max_size // 2))
        self.best: dict[float, tuple[float, Card]] = {}  # by size, with its log loss
        self.remember()

    def anneal(
        self, schedule: Schedule, until: float, start: Card | None = None
    ) -> Iterator[None]:
        """Walk while the price falls, so that the card grows through all sizes.

        With `K` the nats that the targets hold beyond the classes' shares, the price
        falls from a share of ``K`` to a share of ``sqrt(K * rows)``. A `start` is not
        to be undone, so from there it is low at once.
        """
        walk, rows = self.walk, self.walk.rows
        entropy = -np.sum(rows.targets * np.log(rows.targets + 1e-12), axis=0)
        to_learn = null_loss(rows.targets, rows.counts) - entropy @ rows.counts
        to_learn = max(to_learn, 1e-6) / (self.n_classes - 1)
        last = tuning.LAST_PRICE * math.sqrt(to_learn * rows.inputs.n_rows)
        first = last if start else max(tuning.FIRST_PRICE * to_learn, last)
        # More scores need more lines, and a long table can support more.
        length = np.clip(rows.inputs.n_rows / tuning.MOST_ROWS, 1, 4)
        n_steps = tuning.PUPIL_STEPS * math.sqrt(len(walk.card) * length)

        if start:
            self.prune(start)
        for progress in schedule.steps(schedule.effort * n_steps, until):
            price = first * (last / first) ** progress
            walk.step(price, tuning.PUPIL_TEMPERATURE * price)
            self.remember()
            yield

    def prune(self, card: Card) -> None:
        """Remember a card and what is left as its weakest lines go, one by one.

        The walk then stands at the longest of these that is within the limit.
        """
        walk, allowed = self.walk, None
        walk.go_to(card)
        while True:
            self.remember()
            if self.size(lines_of(walk.card)) <= walk.max_size:
                allowed = allowed or dict(walk.card)
            strengths = [
                (abs(weight) * walk.rows.holds(line).std(), k, i)
                for k, (lines, weights) in walk.card.items()
                for i, (line, weight) in enumerate(zip(lines, weights[1:], strict=True))
            ]
            if not strengths:
                return walk.go_to(allowed or walk.card)
            _, k, i = min(strengths)
            walk.turn_to(k)
            walk.drop(i)

    def size(self, lines: list[Line]) -> int:
        """Count the conditions that a card of these lines would be printed with."""
        return self.walk.inputs.size(lines) + self.walk.n_class_rules * (len(lines) > 1)

    def remember(self) -> None:
        """Keep the card if it is the best of its size; large sizes are pooled."""
        size: float = self.size(lines_of(self.walk.card))
        if size > self.walk.max_size:
            return
        if size > EVERY_SIZE:
            size = PATH_GROWTH ** math.ceil(math.log(size, PATH_GROWTH))
        if (loss := self.walk.log_loss()) < self.best.get(size, (math.inf,))[0]:
            self.best[size] = loss, dict(self.walk.card)

    def front(self) -> Iterator[Card]:
        """Yield the cards that beat all smaller ones, the smallest first."""
        least = math.inf
        for _, (loss, card) in sorted(self.best.items()):
            if loss < least:
                least = loss
                yield card


def sampled(rows: Rows, rng: np.random.Generator) -> Rows:
    """Draw from a long table, for a pupil.

    A teacher's chances hold no noise, so it needs far fewer of them than of labels.
    """
    factors = poisson_sample(rows.counts, tuning.MOST_ROWS, rng)
    drawn, counts = factors > 0, rows.counts * factors
    return Rows(rows.inputs, rows.B[drawn], rows.targets[:, drawn], counts[drawn])


def made_up(rows: Rows, rng: np.random.Generator) -> Rows:
    """Add to a short table rows that take their columns from two rows of one class.

    Rows mixed from different classes would fall where no real row lies, and the pupil
    would spend lines on what the teacher happens to say there.
    """
    literals, counts, y = rows.inputs.literals, rows.counts, rows.targets.argmax(axis=0)
    if len(y) >= tuning.FEWEST_ROWS or len(literals) > tuning.MIXED_LITERALS:
        return rows
    one = rng.choice(len(y), tuning.FEWEST_ROWS - len(y), p=counts / counts.sum())
    one, other = (one[np.lexsort((rng.random(len(one)), y[one]))] for _ in range(2))
    names, columns = np.unique([c.column for c in literals], return_inverse=True)
    from_other = (rng.random((len(one), len(names))) < 0.5)[:, columns]
    B = np.vstack([rows.B, np.where(from_other, rows.B[other], rows.B[one])])
    counts = np.append(counts, np.full(len(one), counts.mean())) * len(y) / len(B)
    return Rows(rows.inputs, B, np.hstack([rows.targets, rows.targets[:, one]]), counts)
