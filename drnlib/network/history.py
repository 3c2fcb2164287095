"""The record of a training run."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from drnlib.network.model import Flip, RuleNetwork


class Batch(NamedTuple):
    """What one batch did. Epochs count from 1; accuracies are after its flips."""

    epoch: int
    flips: tuple[Flip, ...]
    batch_accuracy: float
    training_accuracy: float


@dataclass(repr=False)
class Run:
    """Everything that happened in one call of :func:`train`.

    Attributes
    ----------
    initial : RuleNetwork
        The network before training.
    initial_accuracy, final_accuracy : float
        Accuracy on all training rows, before and after.
    batches : list of Batch
        A record of each batch.
    n_batches_kept : int
        The last climb started from the weights after this many batches.
    last_climb : tuple of Flip
        The flips of the last climb, on all rows.
    """

    initial: RuleNetwork
    initial_accuracy: float
    batches: list[Batch] = field(default_factory=list)
    n_batches_kept: int = 0
    last_climb: tuple[Flip, ...] = ()
    final_accuracy: float = float("nan")

    def replay(self) -> Iterator[tuple[int | None, Flip | None, RuleNetwork]]:
        """Yield ``(batch, flip, network)`` after each change of the weights.

        `batch` is an index into `batches`, or None in the last climb. `flip` is None
        where the network goes back to its best weights.
        """
        network, kept = self.initial.copy(), self.initial.copy()
        for i, batch in enumerate(self.batches):
            for flip in batch.flips:
                network.apply(flip)
                yield i, flip, network.copy()
            if i + 1 == self.n_batches_kept:
                kept = network.copy()
        if flips_between(network, kept):
            yield None, None, kept.copy()
        for flip in self.last_climb:
            kept.apply(flip)
            yield None, flip, kept.copy()

    def __repr__(self) -> str:
        n_flips = sum(len(batch.flips) for batch in self.batches) + len(self.last_climb)
        return (
            f"<Run: batches {len(self.batches)}, flips {n_flips}, accuracy "
            f"{self.initial_accuracy:.3f} to {self.final_accuracy:.3f}>"
        )


def flips_between(before: RuleNetwork, after: RuleNetwork) -> tuple[Flip, ...]:
    """List the weights in which two networks of one shape differ."""
    return tuple(
        Flip(layer, source, target)
        for layer, (V, W) in enumerate(zip(before.weights, after.weights, strict=True))
        for source, target in np.argwhere(V != W).tolist()
    )
