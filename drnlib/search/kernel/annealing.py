"""One run of simulated annealing on ``errors + penalty * size``."""

import math
from collections.abc import Callable

import numpy as np

from drnlib.search.kernel.compiled import (
    below,
    compiled,
    entry_point,
    source_digest,
    uniform,
)
from drnlib.search.kernel.graph import propagate_polarity, read, tidy
from drnlib.search.kernel.moves import factor, grow, split, swap
from drnlib.search.kernel.scoring import count_errors, evaluate, find_critical
from drnlib.search.kernel.state import Buffers, Front, State
from drnlib.search.tuning import MAX_INPUTS, MAX_NODES, MAX_SIZE, SURCHARGE


@compiled
def after_edit(s: State, b: Buffers, front: Front) -> None:
    """Tidy and run the edited graph, and keep it if none of its size was better.

    On a tie the later one stays, so that runs from one start return different graphs.
    """
    length = tidy(s)
    if s.constrained:
        propagate_polarity(s, b)
    evaluate(s, b)
    if s.size <= MAX_SIZE and s.errors <= front.errors[s.size]:
        front.errors[s.size] = s.errors
        for i in range(length):
            front.graphs[s.size, i] = s.stored[i]


@compiled
def visit(s: State, b: Buffers, node: int) -> bool:
    """Try a few moves on a node, and say whether one changed the graph."""
    has_room = s.n_nodes + 3 <= MAX_NODES and s.fan_in[node] < MAX_INPUTS
    has_room &= s.size < 1.2 * MAX_SIZE
    if has_room and uniform(s) < s.factor and factor(s, node):
        return True
    find_critical(s, b, node)
    for _ in range(1 + s.fan_in[node] // 2):
        move = uniform(s) if has_room else 1.0
        if move < s.grow:
            changed = grow(s, b, node)
        elif move < s.grow + s.split:
            changed = split(s, b, node)
        else:
            changed = swap(s, b, node)
        if changed:
            return True
    return False


@compiled
def cool(
    s: State,
    b: Buffers,
    front: Front,
    n_steps: int,
    penalty: float,
    hot: float,
    cold: float,
    stop: np.ndarray,
) -> None:
    """Anneal from the stored graph, as the temperature falls from `hot` to `cold`."""
    read(s)
    evaluate(s, b)
    s.errors = count_errors(b)
    after_edit(s, b, front)
    s.temperature, cooling = hot, (cold / hot) ** (1 / max(n_steps, 1))
    surcharge = SURCHARGE * math.log(2 * s.n_literals + 2)
    for _ in range(n_steps):
        if stop[0]:
            return
        s.price = penalty + surcharge * s.temperature
        if visit(s, b, below(s, s.n_nodes)):
            after_edit(s, b, front)
        s.temperature *= cooling


def cached(digest: str) -> Callable[..., None]:
    """Make the one entry into compiled code. It is cached under the `digest`."""

    def anneal(states, buffers, front, n_steps, penalty, hot, cold, stop):  # type: ignore[no-untyped-def]
        digest  # noqa: B018 (numba's key for its cache includes the closure)
        cool(states[0], buffers, front, n_steps, penalty, hot, cold, stop)

    return entry_point(anneal)


anneal = cached(source_digest())
