"""Thresholds chosen with the labels in view. NumPy only.

Bins of equal size miss a sharp edge inside a bin, such as a legal age. Each bin is
searched for one, by the gain in likelihood that a decision tree splits on. A gradual
trend gives none, and keeps its round thresholds.
"""

import numpy as np

from drnlib.data.thresholds import Number, shortest_cut

# All three are gains in nats, on a bin and its neighbours.
EDGE = 8.0  # what an edge must gain: labels from a coin hardly ever reach it
EDGE_LEAD = 2.5  # its lead over the bin's ends: one row on the wrong side costs more
EDGE_TOLERANCE = 1.92  # what a rounder one may lose: a likelihood-ratio test at 5%


def edges(values: np.ndarray, by_class: np.ndarray, cuts: list[Number]) -> list[Number]:
    """Find the best split inside each bin, and return those that are edges.

    ``by_class[i]`` counts each class's rows with the `i`-th of the sorted `values`.
    """
    below = np.pad(by_class, ((1, 0), (0, 0))).cumsum(axis=0)
    ends = np.unique([0, *np.searchsorted(values, cuts, side="right"), len(values)])
    bins = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
    low = below[ends[np.maximum(bins - 1, 0)]]
    high = below[ends[np.minimum(bins + 2, len(ends) - 1)]]

    def gain(left: np.ndarray) -> np.ndarray:
        return entropy(high - low) - entropy(left - low) - entropy(high - left)

    gains = gain(below[:-1])  # of a split just under each value
    at_ends = np.maximum(gains[ends[bins]], gain(below[ends[bins + 1]]))
    is_edge = (gains > EDGE) & (gains > at_ends + EDGE_LEAD)
    # The few rows of a short table's bins gain little, even if they part cleanly.
    is_clean = (gains > at_ends) & np.isclose(gains, entropy(high - low))
    left, right = below[:-1][is_clean], below[-1] - below[:-1][is_clean]
    is_edge[is_clean] |= entropy(below[-1:]) - entropy(left) - entropy(right) > EDGE
    found = []
    for k in np.unique(bins[is_edge]):
        inside = gains[ends[k] : ends[k + 1]]
        tolerance = 0 if is_clean[ends[k] : ends[k + 1]].any() else EDGE_TOLERANCE
        near = ends[k] + np.flatnonzero(inside >= inside.max() - tolerance)
        found.append(shortest_cut(values, near[0] - 1, near[-1]))
    return found


def entropy(counts: np.ndarray) -> np.ndarray:
    """Return the nats for the labels of groups, from a row of class counts for each."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)
    return -np.sum(counts * np.log(np.maximum(shares, 1e-12)), axis=1)
