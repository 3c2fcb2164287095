"""Which nodes a picture fades. It needs no matplotlib, which the browser lacks."""

import numpy as np
from numpy.typing import ArrayLike

from drnlib.network import RuleNetwork

VARIES = -1


def constants(network: RuleNetwork, B: ArrayLike | None) -> list[np.ndarray]:
    """Return 0 or 1 for each node that is constant, and `VARIES` for the others."""
    if B is None:
        # AND and OR are monotone, so all rows lie between these two.
        B = np.repeat([[False], [True]], network.sizes[0], axis=1)
    layers = network.node_values(B)
    return [np.select([V.all(0), ~V.any(0)], [1, 0], VARIES) for V in layers]


def busy_nodes(network: RuleNetwork, constant: list[np.ndarray]) -> list[np.ndarray]:
    """Find the nodes with a path to the output on which no node is constant."""
    busy = [constant[-1] == VARIES]
    for W, values in zip(network.weights[::-1], constant[-2::-1], strict=True):
        busy.insert(0, (W @ busy[0]) & (values == VARIES))
    return busy
