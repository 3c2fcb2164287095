"""Greedy training on mini-batches (section 3.4)."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, TypeAlias

import numpy as np
from numpy.random import RandomState
from numpy.typing import ArrayLike

from drnlib.network import checks
from drnlib.network.checks import Bits
from drnlib.network.history import Batch, Run, flips_between
from drnlib.network.model import Flip, RuleNetwork, attribute_of_literals, nth_flip
from drnlib.network.packed import pack, predict_packed
from drnlib.network.scoring import Objective, fast_gains, reference_gains, rows_right

Optimizer: TypeAlias = Callable[[RuleNetwork, Bits, Bits, RandomState], Any]

N_SEEDS = 2**32


@dataclass(frozen=True)
class Protocol:
    """The three ways in which the run behind the paper's tables departs from its text.

    The defaults are the text, ``protocol="text"``. ``protocol="published"`` is
    ``Protocol(swap_literals=True, reshuffle_batches=True, restore_best=False)``.

    Parameters
    ----------
    swap_literals : bool
        A flip that adds a literal also drops the node's other one of that attribute.
    reshuffle_batches : bool
        Shuffle the rows before every batch, not once an epoch.
    restore_best : bool
        Go back to the best weights before the last climb.
    """

    swap_literals: bool = False
    reshuffle_batches: bool = False
    restore_best: bool = True


PROTOCOLS = {"text": Protocol(), "published": Protocol(True, True, False)}
SCORERS = {"fast": fast_gains, "reference": reference_gains}


def climb(
    network: RuleNetwork,
    B: ArrayLike,
    y: ArrayLike,
    max_flips: int | None = None,
    *,
    attributes: Any = None,
    objective: Objective | None = None,
    scorer: str = "fast",
) -> list[Flip]:
    """Apply the best flip until none raises accuracy on these rows.

    The network changes in place, and the flips are returned. `attributes` and
    `objective` are those of :func:`fast_gains`.

    Examples
    --------
    >>> climb(RuleNetwork([[[1], [0]]]), [[1, 1], [1, 0], [0, 1]], [1, 0, 0])
    [Flip(layer=0, source=1, target=0, drops=())]
    """
    score = checks.choose(SCORERS, scorer, "scorer")
    owner = attribute_of_literals(network, attributes)
    B, y = checks.as_examples(B, y, network.sizes[0])
    # With no row left to put right, no flip can raise accuracy.
    wrong = np.count_nonzero(predict_packed(network, pack(B), len(y)) != y)
    left, flips = wrong if objective is None else np.inf, []
    for _ in islice(count(), max_flips):
        if left == 0:
            break
        gains = score(network, B, y, attributes, objective)
        gains = np.fmax(gains, 0)  # an undefined gain is none
        best = int(gains.argmax())  # the first, on a tie
        if gains[best] == 0:
            break
        left -= gains[best]
        flips.append(nth_flip(network, best, owner))
        network.apply(flips[-1])
    return flips


def epochs(
    n_rows: int, batch_size: int, reshuffle: bool, seed: int
) -> Iterator[list[np.ndarray]]:
    """Yield the batches of one epoch after another, as row numbers."""
    rng, order = RandomState(seed), np.arange(n_rows)
    while True:
        if not reshuffle:
            order = rng.permutation(n_rows)
        batches = []
        for b in range(max(1, n_rows // batch_size)):
            if reshuffle:
                rng.seed((seed + b) % N_SEEDS)
                order = order[rng.permutation(n_rows)]
            batches.append(order[b * batch_size : (b + 1) * batch_size].copy())
        yield batches


def train(
    network: RuleNetwork,
    B: ArrayLike,
    y: ArrayLike,
    *,
    attributes: Any = None,
    n_epochs: int = 5,
    batch_size: int = 50,
    max_flips: int | None = None,
    protocol: str | Protocol = "text",
    scorer: str = "fast",
    objective: Objective | None = None,
    optimizer: Optimizer | None = None,
    seed: int | None = None,
    on_batch: Callable[[Batch], Any] | None = None,
) -> Run:
    """Train a network in place: climb on each batch, and last on all rows.

    Parameters
    ----------
    network : RuleNetwork
        The network to start from, and to change.
    B, y : Boolean arrays
        The rows, and the output that each should get.
    attributes : list of int, or Literals, optional
        The number of literals of each attribute. Swapping literals needs it.
    n_epochs, batch_size : int
        Training also ends after an epoch if all rows were once right together.
    max_flips : int, optional
        The most flips in one climb.
    protocol : {"text", "published"} or Protocol
        Follow the paper's text, or the run that gave its tables.
    scorer : {"fast", "reference"}
        Both make the same flips.
    objective : function of ``(y_true, y_pred)``, optional
        What to raise in place of accuracy. It also picks the best weights.
    optimizer : function of ``(network, B, y, rng)``, optional
        Changes the network in place on each batch, in place of the climb. The
        last climb stays greedy. `rng` is a `numpy.random.RandomState`.
    seed : int, optional
        Decides the batches, and seeds `rng`.
    on_batch : function of a Batch, optional
        Called after each batch.

    Returns
    -------
    Run
        Each flip, and the accuracy after each batch.

    Examples
    --------
    >>> network = RuleNetwork([[[1], [0]]])
    >>> train(network, [[1, 1], [1, 0], [0, 1]], [1, 0, 0], seed=0)
    <Run: batches 1, flips 1, accuracy 0.667 to 1.000>
    """
    rows, labels = checks.as_examples(B, y, network.sizes[0])
    check_settings(n_epochs, batch_size, max_flips, objective, optimizer)
    protocol = as_protocol(protocol, attributes)
    seed = int(RandomState().randint(2**31 - 1)) if seed is None else seed
    rng, packed, score = RandomState(seed), pack(rows), objective or rows_right
    greedy = partial(
        climb,
        network,
        max_flips=max_flips,
        attributes=attributes if protocol.swap_literals else None,
        objective=objective,
        scorer=scorer,
    )

    predicted = predict_packed(network, packed, len(rows))
    run = Run(network.copy(), accuracy(labels, predicted))
    best, best_score = network.copy(), score(labels, predicted)
    best_accuracy = run.initial_accuracy
    schedule = epochs(len(rows), batch_size, protocol.reshuffle_batches, seed)
    for epoch, batches in enumerate(islice(schedule, n_epochs), start=1):
        for batch in batches:
            if optimizer is not None:
                flips = optimize(optimizer, network, rows[batch], labels[batch], rng)
            else:
                flips = tuple(greedy(rows[batch], labels[batch]))
            if flips:
                predicted = predict_packed(network, packed, len(rows))
            on_all = accuracy(labels, predicted)
            on_these = accuracy(labels[batch], predicted[batch])
            run.batches.append(Batch(epoch, flips, on_these, on_all))
            if flips and (now := score(labels, predicted)) > best_score:
                best, best_score, best_accuracy = network.copy(), now, on_all
                run.n_batches_kept = len(run.batches)
            if on_batch is not None:
                on_batch(run.batches[-1])
        if best_accuracy == 1:
            break

    if protocol.restore_best:
        network.weights = best.weights
    else:
        run.n_batches_kept = len(run.batches)
    run.last_climb = tuple(greedy(rows, labels))
    run.final_accuracy = accuracy(labels, predict_packed(network, packed, len(rows)))
    return run


def accuracy(y: Bits, predicted: Bits) -> float:
    """Return the share of correct predictions."""
    return rows_right(y, predicted) / len(y)


def optimize(
    optimizer: Optimizer, network: RuleNetwork, B: Bits, y: Bits, rng: RandomState
) -> tuple[Flip, ...]:
    """Run a caller's optimizer on one batch, and return the weights that it changed."""
    before = network.copy()
    result = optimizer(network, B, y, rng)
    if isinstance(result, Iterator):  # a generator has done nothing yet
        list(result)
    elif isinstance(result, RuleNetwork):
        network.weights = result.copy().weights
    if network.sizes != before.sizes:
        raise ValueError(
            f"The optimizer changed the layer sizes from {before.sizes} to "
            f"{network.sizes}. It may only flip weights."
        )
    return flips_between(before, network)


def as_protocol(protocol: str | Protocol, attributes: Any) -> Protocol:
    """Look a protocol up by name, and check that it can be followed."""
    if not isinstance(protocol, Protocol):
        protocol = checks.choose(PROTOCOLS, protocol, "protocol, if not a Protocol,")
    if protocol.swap_literals and attributes is None:
        raise ValueError(
            "This protocol swaps literals of one attribute. Pass attributes=, the "
            "number of literals of each attribute, or the fitted Literals."
        )
    return protocol


def check_settings(
    n_epochs: Any, batch_size: Any, max_flips: Any, objective: Any, optimizer: Any
) -> None:
    """Refuse settings that training cannot follow."""
    checks.as_count(n_epochs, "n_epochs", 0)
    checks.as_count(batch_size, "batch_size", 1)
    if max_flips is not None:
        checks.as_count(max_flips, "max_flips", 0)
    for name, function, arguments in (
        ("objective", objective, "y_true, y_pred"),
        ("optimizer", optimizer, "network, B, y, rng"),
    ):
        if function is not None and not callable(function):
            raise ValueError(
                f"{name} must be a function of ({arguments}), not {function!r}."
            )
