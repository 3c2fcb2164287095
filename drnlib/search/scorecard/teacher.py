"""The teacher: the mean of many cards that fit the labels about equally well."""

import math
from collections.abc import Iterator

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import cross_entropy, null_loss, weighted_sum
from drnlib.search.scorecard.rows import Rows
from drnlib.search.scorecard.smooth import SmoothModel
from drnlib.search.scorecard.walk import Card, Schedule, Walk, design


class Teacher:
    """A Bayesian model average of cards, each with the smooth model as one more input.

    The cards are sampled by a Markov chain, as in Madigan and York (1995).

    Attributes
    ----------
    evidence : float
        The most nats that any model saved of the null loss: the smooth one on rows
        that it had not seen, or a card after paying to name its conditions.
    """

    def __init__(self, rows: Rows, smooth: SmoothModel) -> None:
        self.rows, self.smooth, self.cards = rows, smooth, list[Card]()
        self.null_loss = null_loss(rows.targets, rows.counts)
        loo_loss = cross_entropy(rows.targets, smooth.loo_logits, rows.counts)
        self.evidence = self.null_loss - loo_loss

    def sample(
        self, schedule: Schedule, until: float, rng: np.random.Generator
    ) -> Iterator[None]:
        """Take a warm walk on the labels, and keep cards from all along the way.

        A condition's price is a share of ``ln(2 * literals)``, the nats that name it.
        The walk gets the smooth model's leave-one-out logits, so as not to overrate it.
        """
        walk = Walk(self.rows, tuning.TEACHER_RIDGE, rng, self.smooth.loo_logits)
        to_name = math.log(2 * self.rows.inputs.n_literals)  # one condition, in nats
        price, cards = tuning.TEACHER_PRICE * to_name, [dict(walk.card)]
        for _ in schedule.steps(schedule.effort * tuning.TEACHER_STEPS, until):
            walk.step(price, tuning.TEACHER_TEMPERATURE * price)
            cards.append(dict(walk.card))
            if size := walk.size():
                saved = self.null_loss - walk.log_loss() - to_name * size
                self.evidence = max(self.evidence, saved)
            yield
        self.cards = cards[:: -1 - len(cards) // tuning.N_TEACHERS]

    def logits(self, rows: Rows) -> np.ndarray:
        """Return each class's logit on some rows: the mean of the cards' logits.

        These stand for new rows, so the smooth model is that of all training rows.
        """
        smooth = self.smooth.logits(rows.B)
        total = np.zeros(smooth.shape)
        for card in self.cards:
            for k, (lines, weights) in card.items():
                total[k] += weighted_sum(weights, design(rows, lines, smooth[k]))
        return total / len(self.cards)
