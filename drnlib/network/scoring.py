"""What each flip would gain: one at a time, as in the paper, or all at once.

Both scorers return the gains in the order of `RuleNetwork.flips`. A gain is the
number of rows put right less the number spoilt or, with an `objective`, its rise.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drnlib.network import checks
from drnlib.network.checks import Bits
from drnlib.network.model import RuleNetwork, attribute_of_literals
from drnlib.network.packed import nor_step, pack, unpack

Objective: TypeAlias = Callable[[Bits, Bits], float]
Floats: TypeAlias = NDArray[np.floating[Any]]

# Rows are scored in blocks, which bounds memory and keeps float32 sums exact.
BLOCK_ROWS = 2048


def rows_right(y: Bits, predicted: Bits) -> float:
    """Count the correct predictions: accuracy, without rounding errors."""
    return int(np.count_nonzero(y == predicted))


def reference_gains(
    network: RuleNetwork,
    B: ArrayLike,
    y: ArrayLike,
    attributes: Any = None,
    objective: Objective | None = None,
) -> Floats:
    """Score every flip by making it, running the network and undoing it.

    The parameters and the result are those of :func:`fast_gains`.
    """
    B, y = checks.as_examples(B, y, network.sizes[0])
    score, trial = objective or rows_right, network.copy()
    before = score(y, trial.predict(B))
    gains = []
    for flip in network.flips(attributes):
        trial.apply(flip)
        gains.append(score(y, trial.predict(B)) - before)
        trial.apply(flip)
    return np.array(gains, dtype=float)


def fast_gains(
    network: RuleNetwork,
    B: ArrayLike,
    y: ArrayLike,
    attributes: Any = None,
    objective: Objective | None = None,
) -> Floats:
    """Score every flip at once, from each node's critical rows.

    Parameters
    ----------
    network : RuleNetwork
        It is not changed.
    B, y : Boolean arrays
        The rows, and the output that each should get.
    attributes : list of int, or Literals, optional
        Score ``network.flips(attributes)``, where a new literal drops its rivals.
    objective : function of ``(y_true, y_pred)``, optional
        What to raise, in place of the number of correct rows.

    Returns
    -------
    numpy.ndarray
        The gain of each flip, in the order of `RuleNetwork.flips`.

    Examples
    --------
    The rule ``a`` should be ``a and b``. Adding `b` puts one row right:

    >>> network = RuleNetwork([[[1], [0]]])
    >>> fast_gains(network, [[1, 1], [1, 0], [0, 1]], [1, 0, 0])
    array([-1.,  1.])
    """
    B, y = checks.as_examples(B, y, network.sizes[0])
    owner = attribute_of_literals(network, attributes)
    if objective is not None:
        return objective_gains(network, B, y, owner, objective)
    blocks = [slice(i, i + BLOCK_ROWS) for i in range(0, len(y), BLOCK_ROWS)]
    gains = (accuracy_gains(network, B[rows], y[rows], owner) for rows in blocks)
    return sum(gains, np.zeros(1))


def critical_rows(network: RuleNetwork, B: ArrayLike) -> list[Bits]:
    """Find the rows on which the output would change if a node were inverted.

    Returns a matrix of rows by nodes for each layer after the literals.

    Examples
    --------
    An input of an OR decides the output where the other input is false:

    >>> network = RuleNetwork([[[1, 0], [0, 1]], [[1], [1]]])
    >>> critical_rows(network, [[1, 1], [1, 0]])[0]
    array([[False, False],
           [ True, False]])
    """
    critical = find_critical(network, np.hstack(network.activations(B)[1:]))
    return [critical[:, layer] for layer in layers_of(network)]


def layers_of(network: RuleNetwork) -> list[slice]:
    """Say where each layer lies when all nodes stand side by side."""
    ends = accumulate((W.shape[1] for W in network.weights), initial=0)
    return [slice(start, end) for start, end in pairwise(ends)]


def find_critical(network: RuleNetwork, A: Bits) -> Bits:
    """Send up through the network one copy of the rows for each inverted node.

    `A` and the result have a column for every node, the output last.
    """
    nodes, layers = pack(A), layers_of(network)
    copies = nodes[layers[0], None].repeat(len(nodes), axis=1)
    for i, layer in enumerate(layers):
        if i > 0:
            copies = nor_step(copies, network.weights[i])
        # Copy k inverts node k: that is the diagonal of this layer's own copies.
        np.einsum("kkb->kb", copies[:, layer])[:] ^= 0xFF
    return unpack(copies[0] ^ nodes[-1], len(A))


def count_deciding(network: RuleNetwork, B: Bits) -> tuple[list[Floats], Floats, Bits]:
    """Run the network, and count each node's *deciding* inputs on each row.

    A false input decides an AND and a true one an OR; both are ``~A``. The products
    are in float32, since NumPy's Boolean ones are slow. Returns each layer's deciding
    inputs, the counts of all nodes side by side, and the prediction.
    """
    inputs, deciding, counts = ~B if network.first_layer == "and" else B, [], []
    for W in network.weights:
        deciding.append(inputs.astype(np.float32))
        counts.append(deciding[-1].dot(W.astype(np.float32)))
        inputs = np.logical_not(counts[-1])
    predicted = inputs[:, 0] ^ (network.kinds[-1] == "or")
    return deciding, np.concatenate(counts, axis=1), predicted


def accuracy_gains(
    network: RuleNetwork, B: Bits, y: Bits, owner: np.ndarray | None
) -> Floats:
    """Sum, for each flip, the worth of the critical rows where it changes its node."""
    deciding, counts, predicted = count_deciding(network, B)
    worth_of_row = np.where(predicted == y, np.float32(-1), np.float32(1))[:, None]
    worth = worth_of_row * find_critical(network, counts > 0)
    # A new input changes a node that had no deciding input, where it decides.
    # A dropped input changes a node where it was the only one that decided.
    if_added, if_dropped = worth * (counts == 0), worth * (counts == 1)
    gains = []
    for i, layer in enumerate(layers_of(network)):
        W, inputs = network.weights[i], deciding[i].T
        add, drop = inputs @ if_added[:, layer], inputs @ if_dropped[:, layer]
        if i == 0 and owner is not None:
            add += swap_gains(W, owner, deciding[0], counts, worth)
        gains.append(np.where(W, drop, add))
    return in_flip_order(gains)


def swap_gains(
    W: Bits, owner: np.ndarray, deciding: Floats, counts: Floats, worth: Floats
) -> Floats:
    """Score what a new literal also changes by dropping its attribute's others.

    That changes a node where only those decided it and the new literal does not.
    """
    literals, nodes = W.nonzero()
    same = owner[:, None] == owner[literals]
    dropped = deciding @ (same & W[:, nodes]).astype(np.float32)
    freed = worth[:, nodes] * ((dropped == counts[:, nodes]) & (dropped > 0))
    new, old = same.nonzero()
    gains = np.zeros(W.shape, dtype=np.float32)
    gains[new, nodes[old]] = ((1 - deciding).T @ freed)[new, old]
    return gains


def objective_gains(
    network: RuleNetwork,
    B: Bits,
    y: Bits,
    owner: np.ndarray | None,
    objective: Objective,
) -> Floats:
    """Work out the predictions after each flip, and score each distinct set once."""
    deciding, counts, predicted = count_deciding(network, B)
    all_critical = find_critical(network, counts > 0)
    before = objective(y, predicted)

    @lru_cache(maxsize=4096)
    def gain(changed: bytes) -> float:
        rows = unpack(np.frombuffer(changed, dtype=np.uint8), len(y))
        return objective(y, predicted ^ rows) - before

    gains = [np.zeros(W.shape) for W in network.weights]
    for i, layer in enumerate(layers_of(network)):
        critical = all_critical[:, layer]
        for node in np.flatnonzero(critical.any(axis=0)):
            inputs, count = network.weights[i][:, node], counts[:, [layer.start + node]]
            after = count + np.where(inputs, -deciding[i], deciding[i])
            if i == 0 and owner is not None:
                for old in np.flatnonzero(inputs):
                    after[:, (owner == owner[old]) & ~inputs] -= deciding[0][:, [old]]
            changed = pack(((after > 0) != (count > 0)) & critical[:, [node]])
            gains[i][:, node] = [gain(rows.tobytes()) for rows in changed]
    return in_flip_order(gains)


def in_flip_order(gains: list[Any]) -> Floats:
    """Line up matrices shaped like the weights as `RuleNetwork.flips` does."""
    return np.concatenate([gains[0].T.ravel(), *(G.ravel() for G in gains[1:])])
