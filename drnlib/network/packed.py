"""The NOR step on rows packed eight to a byte, for runs over many rows.

Here an array has a line for each node, and the rows run along its last axis.
"""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from drnlib.network.checks import Bits
from drnlib.network.model import RuleNetwork

Packed: TypeAlias = NDArray[np.uint8]

SMALL_PRODUCT = 400_000  # bytes


def pack(rows: Bits) -> Packed:
    """Pack a vector, or a matrix of rows by nodes."""
    return np.packbits(np.ascontiguousarray(rows.T), axis=-1)


def unpack(packed: Packed, n_rows: int) -> Bits:
    """Undo `pack`."""
    return np.unpackbits(packed, axis=-1, count=n_rows).view(bool).T


def nor_step(A: Packed, W: Bits) -> Packed:
    """Compute ``~A @ W``: at once if it is small, else one set weight at a time."""
    if A.size * W.shape[1] <= SMALL_PRODUCT:
        masks = (W * np.uint8(0xFF)).reshape(W.shape + (1,) * (A.ndim - 1))
        return np.bitwise_or.reduce(~A[:, None] & masks, axis=0)
    result = np.zeros((W.shape[1], *A.shape[1:]), dtype=np.uint8)
    negated, nodes = list(~A), list(result)
    sources, targets = W.nonzero()
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        nodes[target] |= negated[source]
    return result


def predict_packed(network: RuleNetwork, B: Packed, n_rows: int) -> Bits:
    """Return ``network.predict`` of the rows that were packed into `B`."""
    A = B if network.first_layer == "and" else ~B
    for W in network.weights:
        A = nor_step(A, W)
    return unpack(~A[0] if network.kinds[-1] == "and" else A[0], n_rows)
