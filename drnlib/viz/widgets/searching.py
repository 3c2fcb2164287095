"""The view of the plain search, move by move.

The front end holds the graph, and each move has a seed of its own. So a run can pause
anywhere, and go on at another temperature or penalty.
"""

import math
from functools import lru_cache
from itertools import islice
from random import Random
from typing import Any

from drnlib._common.progress import progress_bar
from drnlib.search import plain, tuning
from drnlib.search.selection import Settings
from drnlib.search.task import Task
from drnlib.search.translation import Translator
from drnlib.viz.widgets import learning, tasks
from drnlib.viz.widgets.views import Result

MOVES_PER_EFFORT = 10_000
MAX_WIRES = 100  # a hot graph would grow for ever


@lru_cache(maxsize=4)
def encoded(dataset: Any) -> Task:
    return learning.encoded(tasks.load(dataset))


def height(graph: plain.Graph, node: int) -> int:
    """Return the most nodes on a path down from a node."""
    below = graph.keys() & map(plain.source, graph[node])
    return 1 + max((height(graph, other) for other in below), default=0)


def search(
    dataset: Any,
    max_depth: int | None,
    penalty: Any,
    effort: float,
    random_state: int,
    temperature: Any,
    stepwise: Any,
) -> Result:
    """Make a whole run, or `stepwise`'s number of `moves` from its `graph` `at` one."""
    task, n_moves = encoded(dataset), round(effort * MOVES_PER_EFFORT)
    default = task.class_orders[0][-1]
    rows, output = plain.as_rows(task, default), task.B.shape[1]
    asked: dict[str, Any] = stepwise if isinstance(stepwise, dict) else {}
    graph = {node: frozenset(w) for node, w in asked.get("graph", [(output, ())])}
    at, moves = asked.get("at", 0), asked.get("moves", n_moves)
    penalty = tuning.PLAIN_PENALTY if penalty == "auto" else penalty
    cooling = plain.cooling(n_moves, max(penalty, tuning.PENALTY_LIMITS[0]))
    trace, last = [(at, plain.count(plain.wrong(graph, rows)), plain.size(graph))], None

    with progress_bar(moves > MOVES_PER_EFFORT, total=moves, leave=False) as bar:
        for i, (_, cooled) in islice(enumerate(cooling, 1), at, at + moves):
            heat = cooled if temperature == "cooling" else temperature
            rng = Random(f"{random_state} {i}")
            node = rng.choice(list(graph))
            offered = [*plain.options(graph, rows, node, penalty, rng)]
            if plain.size(graph) >= MAX_WIRES:
                del offered[2:]
            if max_depth:
                offered = [o for o in offered if height(o[1], output) <= max_depth]
            drawn = plain.heat_bath([cost for cost, _ in offered], heat, rng)
            last = graph, node, offered, drawn, heat
            graph = plain.pruned(offered[drawn][1])
            trace.append((i, plain.count(plain.wrong(graph, rows)), plain.size(graph)))
            bar.update()

    translator = Translator(task, Settings(max_depth=max_depth or tuning.MAX_SIZE))
    theory = translator.theory(plain.as_circuit(graph, default))
    assert theory
    shown = learning.measure(tasks.load(dataset), theory)
    return {
        "theory": shown,
        "training": shown["training"],
        "test": shown["test"],
        "graph": [(node, sorted(wires)) for node, wires in graph.items()],
        "literals": [str(condition) for condition in task.encoder.conditions_],
        "default": str(task.labels[default]),
        "trace": trace[:: math.ceil(len(trace) / 1001)][:-1] + trace[-1:],
        "moves": n_moves,
        "maxWires": MAX_WIRES,
        "move": last and describe_move(*last),
        "setup": tasks.load(dataset).setup,
        "positive": str(task.labels[1]),
    }


def describe_move(
    graph: plain.Graph, node: int, offered: list[plain.Option], drawn: int, heat: float
) -> Result:
    """List each option's cost, the wire that it adds, and the rule that it grows."""
    kept, new = offered[0][1][node], max(graph) + 1
    return {
        "node": node,
        "dropped": [*graph[node] - kept],
        "options": [(c, [*g[node] - kept], sorted(g.get(new, ()))) for c, g in offered],
        "drawn": drawn,
        "heat": heat,
    }
