"""Which theory to return: how long a card, or plain logic."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from drnlib.search.scorecard import tuning
from drnlib.search.scorecard.logistic import log_sum_exp
from drnlib.search.scorecard.rows import Rows
from drnlib.search.selection import Found, bits_for_errors, fair_penalty, front
from drnlib.search.task import Task
from drnlib.theory import Theory


class Option(NamedTuple):
    """A theory that could be returned. Writing it down takes time, so that waits."""

    size: int
    errors: float  # on the training rows
    write: Callable[[], Any]
    worth: float = 0


def worth(logits: np.ndarray, size: int, taught: Rows, n_scores: int) -> float:
    """Return the ``AUC + weight * accuracy - price * size`` that a teacher expects.

    Only real rows count, and the log loss does not: where the classes lie well apart,
    it would pay for lines that make sure rows surer, and change no row's rank or class.
    The price is shared among the scores, and is lower where many rows back the teacher:
    ``CONDITION_WORTH / scores * (1000 / rows) ^ BY_ROWS``. It is higher if all but one
    class are rare and have few rows, since the teacher then ranks mostly by noise.
    """
    chances, counts = taught.targets, taught.counts
    logits, shares = logits - log_sum_exp(logits), counts / counts.sum()
    aucs = [auc(*pair, counts) for pair in zip(chances, logits, strict=True)]
    accuracy = shares @ chances[logits.argmax(axis=0), np.arange(len(counts))]
    price = tuning.CONDITION_WORTH / n_scores / (counts.sum() / 1000) ** tuning.BY_ROWS
    rare = max(1 - np.max(chances @ shares), 1e-9)
    price *= max(1, min(tuning.RARE_SHARE, tuning.RARE_ROWS / counts.sum()) / rare)
    mean_auc = chances @ shares @ aucs
    return float(mean_auc + tuning.ACCURACY_WEIGHT * accuracy - price * size)


def auc(chances: np.ndarray, scores: np.ndarray, counts: np.ndarray) -> float:
    """Return the expected area under the ROC curve, given each row's chance `t`.

    A pair of rows counts for ``t_i (1 - t_j)`` if `i` scores higher, and half on a tie.
    """
    ranks = np.unique(scores.round(9), return_inverse=True)[1]
    inside, outside = (np.bincount(ranks, counts * p) for p in (chances, 1 - chances))
    pairs = inside.sum() * outside.sum()
    return float(inside @ (outside.cumsum() - outside / 2) / max(pairs, 1e-12))


def errors(task: Task, logits: np.ndarray) -> float:
    """Count the training rows that these logits get wrong."""
    return float(task.counts @ (logits.argmax(axis=0) != task.y))


def optimism(task: Task, logic: Found | Option) -> float:
    """Estimate how many more errors plain logic would make on as many new rows.

    It was fitted to these very errors, so each of its conditions counts against it,
    and more so where it had many classes to choose from. That makes
    ``1 + size * penalty * log2(classes)``, with the deep search's own penalty.
    """
    penalty = fair_penalty(task, logic.errors) * math.log2(len(task.labels))
    return penalty * logic.size + 1


def needs_no_teacher(task: Task, theory: Found | Option, to_beat: float = 0) -> bool:
    """Say whether a theory does so well that no distilled card is worth trying.

    Its description length (Rissanen 1978) is the bits to name its conditions, plus
    those to list its errors. That must be under `FEWEST_BITS` of the bits to list a
    constant's errors. `FEW_BITS` of them are enough in two cases:

    - It makes far fewer errors than the smooth model's `to_beat`, and is not so long
      that it may have memorised the rows.
    - It makes no errors, on a handful of rows, or with a given concept or a count.
    """
    bits = task.bits_per_condition * theory.size + bits_for_errors(task, theory.errors)
    is_ahead = theory.errors < tuning.LEAD_OVER_SMOOTH * to_beat
    is_ahead &= optimism(task, theory) < tuning.MOST_OPTIMISM * to_beat
    is_trusted = task.n_rows <= tuning.FEW_ROWS or uses_offered(task, theory)
    is_exact = is_trusted and not theory.errors
    share = tuning.FEW_BITS if is_ahead or is_exact else tuning.FEWEST_BITS
    null_errors = task.n_rows - np.bincount(task.y, task.counts).max()
    return bits < share * bits_for_errors(task, null_errors)


def uses_offered(task: Task, theory: Found | Option) -> bool:
    """Say whether a theory is plain logic that tests a given concept or a count."""
    given = {j for j, c in enumerate(task.encoder.conditions_) if c in task.offered}
    used = theory.circuit.literals() if isinstance(theory, Found) else ()
    return any(code >> 1 in given for code in used)


def beats_card(task: Task, logic: Found | Option, card: Option) -> bool:
    """Say whether plain logic clearly errs less than a card."""
    is_clear = (
        logic.errors + optimism(task, logic) < tuning.LEAD_OVER_CARD * card.errors
    )
    # Plain logic has no cut-off that class weights could move.
    return is_clear and not task.is_skewed


def path(
    task: Task, cards: Sequence[Option], logic: Sequence[Option]
) -> Iterator[Theory]:
    """Yield the best theory within each size, up to that of the last card."""
    # Until it is written, the size of a card with concepts is only an estimate.
    cards = [card._replace(size=card.write().record.size) for card in cards]
    rivals = list(logic)
    for card in cards:
        if card.size <= tuning.FLAT_SIZE:  # AND and OR can say a tiny card more briefly
            flat = card.write().to_dnf()
            rivals.append(Option(flat.record.size, card.errors, flat.simplify))
    rivals, last = front(rivals), None
    for size in range(cards[-1].size + 1):
        card = [card for card in cards if card.size <= size][-1]
        rival = [rival for rival in rivals if rival.size <= size][-1]
        best = rival if beats_card(task, rival, card) else card
        if best is not last:
            yield (last := best).write()
