"""From a card's weights to whole points."""

from typing import NamedTuple

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import softmax
from drnlib.search.scorecard.rows import Line, Rows
from drnlib.search.scorecard.walk import Card, design
from drnlib.theory.calibration import fit_odds


class Scores(NamedTuple):
    """A card in whole points. A class's logit is ``slope * total + intercept``.

    With `ranks` there is one score, and a class's total is its rank times that score:
    adjacent-category odds (Agresti), which for two classes are the logistic function.
    """

    points: dict[int, dict[Line, int]]  # by class
    slope: float
    intercepts: np.ndarray
    ranks: np.ndarray | None = None

    def totals(self, rows: Rows) -> np.ndarray:
        """Return each class's total on each row."""
        totals = np.zeros((len(self.intercepts), len(rows.counts)))
        for k, lines in self.points.items():
            for line, points in lines.items():
                totals[k] += points * rows.holds(line)
        return totals if self.ranks is None else np.outer(self.ranks, totals[1])

    def logits(self, rows: Rows) -> np.ndarray:
        """Return each class's logit on each row."""
        return self.slope * self.totals(rows) + self.intercepts[:, None]

    def lines(self) -> list[Line]:
        """List the lines of all scores that have any points."""
        return [line for own in self.points.values() for line in own if own[line]]


def whole_points(card: Card, rows: Rows, max_points: int) -> Scores:
    """Round the weights `w` at many scales, and keep small points `q` that lose little.

    Near `w` the log loss is a quadratic with the Hessian `H`, so no scale needs a pass
    over the rows. The best slope is ``q'Hw / q'Hq``, and twice the nats that the points
    then explain are ``(q'Hw)^2 / q'Hq``. Each point of the largest line takes the share
    `POINT_PRICE` off that.
    """
    largest = max(
        np.abs(score.weights[1:]).max(initial=1e-9) for score in card.values()
    )
    scales = np.geomspace(1, 2 * max_points + 1, tuning.N_SCALES) / largest
    curvatures, hessians, means = quadratic(card, rows)
    Q, qHw, qHq = {}, np.zeros(len(scales)), np.zeros(len(scales))
    for k, (_, weights) in card.items():
        Q[k] = np.outer(scales, weights[1:]).round().clip(-max_points, max_points)
        qHw += Q[k] @ hessians[k] @ weights[1:]
        qHq += np.sum(Q[k] @ hessians[k] * Q[k], axis=1)
    slopes = np.maximum(qHw, 1e-9) / np.maximum(qHq, 1e-9)
    explained = qHw * slopes
    if len(card) > 1:  # intercepts are rounded too, by errors whose variance is 1/12
        explained -= curvatures.sum() * slopes**2 / 12
    most = np.abs(np.hstack([*Q.values()])).max(axis=1, initial=0)
    best = np.argmax(explained - tuning.POINT_PRICE * most * np.abs(explained))

    points, intercepts = {}, np.zeros(len(rows.targets))
    for k, (lines, weights) in card.items():
        points[k] = dict(zip(lines, map(int, Q[k][best]), strict=True))
        intercepts[k] = weights[0] + means[k] @ (
            weights[1:] - slopes[best] * Q[k][best]
        )
    return Scores(points, max(slopes[best], tuning.LEAST_SLOPE), intercepts)


def quadratic(
    card: Card, rows: Rows
) -> tuple[np.ndarray, dict[int, np.ndarray], dict[int, np.ndarray]]:
    """Return the rows' curvatures, and each score's Hessian and means of its lines.

    The lines are centred on those means, which leaves the intercept free to adapt.
    """
    designs = {k: design(rows, score.lines) for k, score in card.items()}
    logits, hessians, means = np.zeros(rows.targets.shape), {}, {}
    for k, Z in designs.items():
        logits[k] = card[k].weights @ Z
    chances = softmax(logits)
    curvatures = rows.counts * (chances * (1 - chances) + 1e-9)
    for k, Z in designs.items():
        means[k] = Z[1:] @ curvatures[k] / curvatures[k].sum()
        centred = Z[1:] - means[k][:, None]
        hessians[k] = np.dot(centred * curvatures[k], centred.T)
    return curvatures, hessians, means


def calibrated(scores: Scores, ranks: np.ndarray, rows: Rows) -> Scores:
    """Fit the slope of one score, and each class's intercept, to the rows' targets.

    If the card parts these rows cleanly, the slope would grow without end, and new rows
    near the cut-off would get false certainty. So it stays near the slope that the
    pupil's rows gave. All logits shrink alike, which moves no cut-off.
    """
    totals, places = np.unique(scores.totals(rows)[1], return_inverse=True)
    by_total = np.array([np.bincount(places, t * rows.counts) for t in rows.targets])
    counts = by_total.sum(axis=0)
    slope, intercepts = fit_odds(np.outer(ranks, totals), by_total / counts, counts)
    slope = max(slope, tuning.LEAST_SLOPE)
    # With more classes, the pupil's slope is that of another model.
    most = tuning.MOST_SHARPENING * scores.slope if len(ranks) == 2 else slope
    factor = min(1, most / slope)
    return Scores(scores.points, factor * slope, factor * intercepts, ranks)
