"""The deep search in plain Python: annealing on ``errors + penalty * size``.

A set of rows is an `int` with a bit for each row. A *graph* maps each node to the
*wires* that it ANDs. Literals are numbered first, then the output, then the other
nodes; wire ``w`` carries literal or node `w`, and wire ``~w`` its negation. In a graph
each node stands after those that it uses.

`drnlib.search.kernel` is its compiled twin, with more moves, weights and many classes.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from drnlib.search import tuning
from drnlib.search.circuit import Circuit
from drnlib.search.selection import Found, front
from drnlib.search.task import Learnt, Task, make_task
from drnlib.search.translation import Translator
from drnlib.theory.evaluate import pack

Node: TypeAlias = frozenset[int]
Graph: TypeAlias = dict[int, Node]
Wires: TypeAlias = dict[int, int]  # the rows on which each is true
Option: TypeAlias = tuple[float, Graph]  # where a move may lead, after its cost
Schedule: TypeAlias = Iterable[tuple[float, float]]  # penalties and temperatures

count = int.bit_count  # the rows in a set


class Rows(NamedTuple):
    """A table, as sets of rows."""

    literals: list[int]  # where each literal is true
    wanted: int  # where the output should be true
    every: int


class Step(NamedTuple):
    """A run's graph after one move."""

    graph: Graph
    size: int
    errors: int


def as_rows(task: Task, default: int) -> Rows:
    """Pack a task's rows and their copies. The output stands for the default class."""
    copies = np.maximum(task.totals.round(), 1).astype(int)
    B, y = task.B.repeat(copies, axis=0), task.y.repeat(copies)
    return Rows([*map(pack, B.T)], pack(y == default), (1 << len(y)) - 1)


def source(wire: int) -> int:
    """Return the literal or node that a wire comes from."""
    return max(wire, ~wire)


def size(graph: Graph) -> int:
    """Count the wires."""
    return sum(map(len, graph.values()))


def evaluate(graph: Graph, rows: Rows, inverted: int | None = None) -> Wires:
    """Return the rows on which each wire is true, perhaps with one node inverted."""
    true = dict(enumerate(rows.literals))
    true |= {~wire: rows.every ^ holds for wire, holds in true.items()}
    for node, wires in graph.items():
        holds = rows.every
        for wire in wires:
            holds &= true[wire]
        true[node] = rows.every ^ holds if node == inverted else holds
        true[~node] = rows.every ^ true[node]
    return true


def wrong(graph: Graph, rows: Rows, inverted: int | None = None) -> int:
    """Return the rows on which the output is not as wanted."""
    return evaluate(graph, rows, inverted)[min(graph)] ^ rows.wanted


def critical(graph: Graph, rows: Rows, node: int) -> tuple[int, int]:
    """Return the rows that need a node true (*good*) and that need it false (*bad*)."""
    errors = wrong(graph, rows)
    decided = errors ^ wrong(graph, rows, inverted=node)
    good = decided & (evaluate(graph, rows)[node] ^ errors)
    return good, decided ^ good


def pruned(graph: Graph) -> Graph:
    """Keep the nodes that the output needs, each after those that it uses."""
    kept: Graph = {}

    def visit(node: int) -> None:
        if node in graph and node not in kept:
            for wire in sorted(graph[node]):
                visit(source(wire))
            kept[node] = graph[node]

    visit(min(graph))
    return kept


def usable(graph: Graph, rows: Rows, node: int) -> Wires:
    """Return the wires that a node can take without a cycle, with their rows."""
    above = {node}
    for other, wires in graph.items():
        if not above.isdisjoint(map(source, wires)):
            above.add(other)
    true = evaluate(graph, rows)
    return {wire: true[wire] for wire in true if source(wire) not in above}


def grow(wires: Wires, good: int, bad: int, rng: Random) -> Iterator[tuple[Node, int]]:
    """Grow a rule that keeps one bad row and sheds good ones. Yield each stage."""
    row = rng.choice([i for i in range(bad.bit_length()) if bad >> i & 1])
    fitting = [wire for wire, true in wires.items() if true >> row & 1]
    rule: Node = frozenset()

    def merit(wire: int) -> float:
        n_bad, n_good = count(wires[wire] & bad), count(wires[wire] & good)
        return math.sqrt(n_bad) - math.sqrt(n_good) + rng.random()

    while shedding := [wire for wire in fitting if good & ~wires[wire]]:
        wire = max(shedding, key=merit)
        rule, good, bad = rule | {wire}, good & wires[wire], bad & wires[wire]
        yield rule, count(bad) - count(good)


def heat_bath(costs: Sequence[float], temperature: float, rng: Random) -> int:
    """Draw an index, with chances in proportion to ``exp(-cost / temperature)``."""
    least = min(costs)
    chances = [math.exp((least - cost) / temperature) for cost in costs]
    return rng.choices(range(len(costs)), chances)[0]


def options(
    graph: Graph, rows: Rows, node: int, penalty: float, rng: Random
) -> Iterator[Option]:
    """Mostly drop one of a node's wires. Yield what may take its place.

    A cost is counted from that of `bare`, the graph without the wire.
    """
    kept, new = graph[node], max(graph) + 1
    if kept and rng.random() < tuning.DROP:
        kept -= {rng.choice(sorted(kept))}
    bare = pruned(graph | {node: kept})
    yield 0, bare  # nothing

    saved = count(wrong(bare, rows)) - count(wrong(graph, rows))
    yield penalty * (size(graph) - size(bare)) - saved, graph  # the same wire

    holds = evaluate(bare, rows)[node]
    good, bad = (holds & each for each in critical(bare, rows, node))
    wires = usable(bare, rows, node)
    for wire in wires:  # any wire
        saved = count(bad & wires[~wire]) - count(good & wires[~wire])
        yield penalty - saved, bare | {node: kept | {wire}}

    for rule, saved in grow(wires, good, bad, rng) if bad else ():  # an exception
        grown = bare | {node: kept | {~new}, new: rule}
        yield penalty * (len(rule) + 1) - saved, grown


def move(
    graph: Graph, rows: Rows, penalty: float, temperature: float, rng: Random
) -> Graph:
    """Pick a node, and draw one of its options."""
    node = rng.choice(list(graph))
    costs, graphs = zip(*options(graph, rows, node, penalty, rng), strict=True)
    return pruned(graphs[heat_bath(costs, temperature, rng)])


def cooling(n_steps: int, penalty: float) -> Schedule:
    """Yield the penalty and the temperature of each step of a run."""
    hot, cold = tuning.PLAIN_TEMPERATURES
    for i in range(n_steps):
        yield penalty, penalty * hot * (cold / hot) ** (i / n_steps)


def anneal(rows: Rows, schedule: Schedule, rng: Random) -> Iterator[Step]:
    """Yield the graph without wires, and then one for each penalty and temperature."""
    graph: Graph = {len(rows.literals): frozenset()}
    yield Step(graph, 0, count(wrong(graph, rows)))
    for penalty, temperature in schedule:
        graph = move(graph, rows, penalty, temperature, rng)
        yield Step(graph, size(graph), count(wrong(graph, rows)))


def as_circuit(graph: Graph, default: int) -> Circuit:
    """Number a graph's nodes in their order, as `Translator` needs them."""
    numbers = {node: min(graph) + i for i, node in enumerate(graph)}

    def code(wire: int) -> int:
        return 2 * numbers.get(source(wire), source(wire)) + (wire < 0)

    nodes = tuple(tuple(sorted(map(code, wires))) for wires in graph.values())
    return Circuit(min(graph), nodes, (len(nodes) - 1,), (1 - default, default))


def stages(
    task: Task,
    seed: int = 0,
    penalty: float = tuning.PLAIN_PENALTY,
    n_runs: int = tuning.PLAIN_RUNS,
    n_steps: int = tuning.PLAIN_STEPS,
) -> Iterator[tuple[float, Callable[[], Learnt]]]:
    """Make the runs, which take turns at which class is the default.

    After each move, yield the share that is done, and a function for the best so far.
    """
    if len(task.labels) != 2 or not penalty > 0:
        raise ValueError("The plain search needs two classes, and a penalty above 0.")
    rng, translator = Random(seed), Translator(task)
    found: dict[int, Found] = {}  # the best of each size

    def so_far() -> Learnt:
        pool = front(found.values())
        best = min(pool, key=lambda each: each.errors + penalty * each.size)
        return translator.learnt(best, pool)

    for run in range(n_runs):
        default = run % 2
        steps = anneal(as_rows(task, default), cooling(n_steps, penalty), rng)
        for i, (graph, n_wires, errors) in enumerate(steps, start=1):
            if n_wires not in found or errors < found[n_wires].errors:
                found[n_wires] = Found(n_wires, errors, as_circuit(graph, default))
            yield (run + i / (n_steps + 1)) / n_runs, so_far


def learn(
    X: Any,
    y: Any,
    penalty: float = tuning.PLAIN_PENALTY,
    n_runs: int = tuning.PLAIN_RUNS,
    n_steps: int = tuning.PLAIN_STEPS,
    seed: int = 0,
) -> Learnt:
    """Learn a theory for two classes.

    Examples
    --------
    >>> X = {"a": [False, False, True, True] * 5, "b": [False, True] * 10}
    >>> learn(X, [a and not b for a, b in zip(X["a"], X["b"])], n_steps=50).theory
    class = true :- a, not b.
    class = false.
    """
    *_, (_, so_far) = stages(make_task(X, y), seed, penalty, n_runs, n_steps)
    return so_far()
