"""Learning from a teacher, where the labels are too few and noisy to go by alone.

In such a table many columns each hold a little evidence. Few conditions pay for
themselves on the training rows, so the shortest description is a crude theory. A smooth
model adds the evidence up, and can then label as many made-up rows as a search needs.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from drnlib.search.selection import (
    Found,
    Task,
    bits_for_errors,
    description_length,
    is_clean,
    mixed_rows,
)

# The teacher's time grows with the cube of the rows, and longer tables need it less.
MAX_ROWS = 2000
MAX_CELLS = 2_000_000
N_MADE_UP = 8000
RIDGES = 2.0 ** np.arange(-5, 6)
OWN_SAY = 0.1  # the first theory's part in the labels of the made-up rows
PRICE = 1 / 4000  # the share of a lesson's rows that one condition must put right


class Lesson(NamedTuple):
    """Real and made-up rows to learn from, and the penalty that suits them."""

    task: Task
    penalty: float


class Teacher:
    """Kernel ridge regression of each class on the literals.

    `left_out` holds its scores for each training row, had it not seen that row. They
    come in closed form, and choose the ridge.
    """

    def __init__(self, task: Task) -> None:
        self.starts = np.cumsum([0, *task.attributes[:-1]])
        variance = np.add.reduceat(task.B.var(axis=0), self.starts)
        # Many thresholds must not make one attribute count for many.
        of_literals = np.repeat(np.maximum(variance, 0.25) ** -0.25, task.attributes)
        spread = self.ranks(task.B).std(axis=0)
        of_ranks = np.where(spread > 0.7, 0.5 / np.maximum(spread, 0.7), 0)
        self.scale = np.concatenate([of_literals, of_ranks])
        self.scale /= np.sqrt(2.5 * self.place(task.B).var(axis=0).sum()) or 1
        self.points = self.place(task.B)

        classes = np.eye(len(task.orders[0]))[task.y]
        self.prior = np.average(classes, axis=0, weights=task.weights)
        root = np.sqrt(task.weights)[:, None]
        values, vectors = np.linalg.eigh(root * self.likeness(task.B) * root.T)
        target, squares = vectors.T @ (root * (classes - self.prior)), vectors**2
        fits = []
        for ridge in RIDGES:
            pulls = vectors @ (target / (values + ridge)[:, None])
            fits.append((pulls, pulls / (squares @ (1 / (values + ridge)))[:, None]))
        pulls, misses = min(fits, key=lambda fit: np.sum(fit[1] ** 2))
        self.pulls, self.left_out = root * pulls, classes - misses / root

    def ranks(self, B: np.ndarray) -> np.ndarray:
        """Count each attribute's true literals: for a number, that gives its bin."""
        return np.add.reduceat(B, self.starts, axis=1, dtype=int)

    def place(self, B: np.ndarray) -> np.ndarray:
        """Return rows as points, so that like rows lie close together."""
        return np.hstack([B, self.ranks(B)]) * self.scale

    def likeness(self, B: np.ndarray) -> np.ndarray:
        """Compare these rows with the training rows, by a Gaussian kernel."""
        points = self.place(B)
        lengths = np.sum(points**2, axis=1)[:, None] + np.sum(self.points**2, axis=1)
        return np.exp(2 * points @ self.points.T - lengths)

    def scores(self, B: np.ndarray) -> np.ndarray:
        """Estimate each class's chance on each row."""
        blocks = np.array_split(B, 1 + len(B) // 500)
        scores = np.vstack([self.likeness(block) @ self.pulls for block in blocks])
        # The last digits differ from one processor to another.
        return np.round(self.prior + scores, 6)


def knows_more(teacher: Teacher, task: Task, found: Found) -> bool:
    """Say whether the teacher is about as good as a circuit, and foresees its errors.

    If the circuit is right and its errors are mere noise, the teacher doubts it no
    more on those rows than on any others.
    """
    errors = task.weights[teacher.left_out.argmax(axis=1) != task.y].sum()
    if bits_for_errors(task, errors) > 1.25 * description_length(task, found):
        return False
    said = found.circuit.predict(task.B)
    doubt = -teacher.left_out[np.arange(len(said)), said]
    for k in np.unique(said):
        doubt[said == k] -= np.average(doubt[said == k], None, task.weights[said == k])
    # By chance this sum is about 0, give or take its standard error.
    doubt, wrong = doubt * task.weights, said != task.y
    variance = np.sum(doubt**2) * wrong.var()
    return bool(doubt[wrong].sum() > 2 * np.sqrt(variance) > 1e-6)


def make_lesson(task: Task, found: Found, rng: np.random.Generator) -> Lesson | None:
    """Add rows that a teacher labels, if it knows more than the circuit found."""
    n_rows, n_classes = len(task.y), len(task.orders[0])
    too_large = n_rows > MAX_ROWS or task.B.size > MAX_CELLS
    if too_large or is_clean(task, found) or found.errors < 3:
        return None
    teacher = Teacher(task)
    if not knows_more(teacher, task, found):
        return None
    rows = mixed_rows(task, N_MADE_UP, rng)
    own = np.eye(n_classes)[found.circuit.predict(rows)]
    scores = (1 - OWN_SAY) * teacher.scores(rows) + OWN_SAY * own
    # A row weighs what it costs to get wrong. Few different weights pack well.
    second, first = np.sort(scores, axis=1)[:, -2:].T
    leads = 2 ** np.round(np.log2(np.clip(first - second, 1 / 16, 1)))
    weights = np.concatenate([task.weights, leads])
    lesson = task._replace(
        B=np.vstack([task.B, rows]),
        y=np.concatenate([task.y, scores.argmax(axis=1)]),
        weights=weights / weights.mean(),
    )
    return Lesson(lesson, PRICE * len(weights) / weights.mean())
