"""Ordered classes, which one score with several cut-offs can tell apart.

Teacher and pupil learn that score as they would for two classes, with a row's rank,
scaled from 0 to 1, in place of its label. This is a binomial model of the rank.
"""

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import cross_entropy, null_loss
from drnlib.search.scorecard.rows import Rows
from drnlib.theory.calibration import fit_odds


def for_scores(labelled: Rows, ranks: np.ndarray | None) -> Rows:
    """Give each row its scaled rank `t` as a target, if several classes have ranks.

    Ranks scatter less than labels of 0 and 1 with the same mean `m`. So each row counts
    for ``m (1 - m) / var(t)``, as in a quasi-binomial model.
    """
    if ranks is None or len(ranks) == 2:
        return labelled
    t = ranks @ labelled.targets / ranks.max()
    m = np.average(t, weights=labelled.counts)
    variance = np.average((t - m) ** 2, weights=labelled.counts)
    return labelled.with_targets(
        np.array([1 - t, t]), m * (1 - m) / variance if variance > 1e-12 else 1
    )


def for_classes(
    logits: np.ndarray, ranks: np.ndarray | None, labelled: Rows
) -> np.ndarray:
    """Turn the logits of a model of `for_scores` into those of all classes."""
    if ranks is None or len(ranks) == 2:
        return logits
    return fitted(np.outer(ranks, logits[1]), labelled)


def fitted(totals: np.ndarray, rows: Rows) -> np.ndarray:
    """Scale and shift each class's totals, to give logits that fit the rows."""
    slope, intercepts = fit_odds(totals, rows.targets, rows.counts)
    return slope * totals + intercepts[:, None]


def is_clearly_better(separate: np.ndarray, one: np.ndarray, labelled: Rows) -> bool:
    """Compare the logits of a score for each class with those of one score.

    The lead in log loss must exceed ``share * min(saved, left) + nats``, where one
    score has `saved` that much of the null loss, and `left` the rest.
    """
    labels, counts = labelled.targets, labelled.counts
    loss = cross_entropy(labels, one, counts)
    lead = loss - cross_entropy(labels, fitted(separate, labelled), counts)
    at_stake = min(loss, null_loss(labels, counts) - loss)
    return lead > tuning.SEPARATE_SHARE * at_stake + tuning.SEPARATE_NATS
