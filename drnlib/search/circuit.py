"""A theory as a graph of AND nodes, and its translation to and from rules.

A *signal* is a literal or a node: literals come first, so node `i` is signal
``n_literals + i``. An *input* is a signal with a sign, coded ``2 * signal + negated``;
an OR is thus a negated AND of negations.

Each class but the default has a *root*. A row gets the first class whose root is
false on it, so a root's inputs are the negations of that class's rules.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from drnlib.search.tuning import MAX_INPUTS, MAX_NODES, MAX_SIZE
from drnlib.theory import Class, Concept, Condition, Rule
from drnlib.theory.logic.graph import lowered
from drnlib.theory.record import Record
from drnlib.theory.rules import Head, Item, Value, both_signs

NEGATED = 1


class Circuit(NamedTuple):
    """AND nodes, each after its inputs."""

    n_literals: int
    nodes: tuple[tuple[int, ...], ...]
    roots: tuple[int, ...]
    classes: tuple[int, ...]  # of each root, and last the default

    @classmethod
    def empty(cls, n_literals: int, classes: Sequence[int]) -> Circuit:
        """Return the circuit that gives every row the last of these classes."""
        n_roots = len(classes) - 1
        return cls(n_literals, ((),) * n_roots, tuple(range(n_roots)), tuple(classes))

    def stored(self) -> list[int]:
        """Write the graph as compiled code stores it."""
        nodes = (number for node in self.nodes for number in (len(node), *node))
        return [len(self.nodes), *self.roots, *nodes]

    def with_stored(self, stored: np.ndarray) -> Circuit:
        """Read a stored graph over the same literals and classes."""
        numbers = stored.data
        end, nodes = 1 + len(self.roots), []
        roots = tuple(numbers[1:end])
        for _ in range(numbers[0]):
            nodes.append(tuple(numbers[end + 1 : end + 1 + numbers[end]]))
            end += 1 + numbers[end]
        return self._replace(nodes=tuple(nodes), roots=roots)

    def mirrored(self) -> Circuit:
        """Return the same circuit of two classes, with the other as the default."""
        root = (2 * (self.n_literals + self.roots[0]) + NEGATED,)
        nodes, roots = (*self.nodes, root), (len(self.nodes),)
        return Circuit(self.n_literals, nodes, roots, self.classes[::-1])

    def widened(self, n_literals: int) -> Circuit:
        """Return the same circuit for a task that has further literals at the end."""
        first, shift = 2 * self.n_literals, 2 * (n_literals - self.n_literals)
        nodes = (tuple(c + shift * (c >= first) for c in node) for node in self.nodes)
        return self._replace(n_literals=n_literals, nodes=tuple(nodes))

    def height(self) -> int:
        """Return the most nodes on a path, which bounds the theory's depth."""
        heights: dict[int, int] = {}
        for signal, node in enumerate(self.nodes, start=self.n_literals):
            heights[signal] = 1 + max((heights.get(c >> 1, 0) for c in node), default=0)
        return max(heights.values())

    def signs(self) -> list[set[int]]:
        """Return for each node whether the roots use it plain (0) or negated (1)."""
        signs: list[set[int]] = [set() for _ in self.nodes]
        for root in self.roots:
            signs[root].add(0)
        for node in reversed(range(len(self.nodes))):
            for signal, negated in (divmod(code, 2) for code in self.nodes[node]):
                if signal >= self.n_literals:
                    signs[signal - self.n_literals] |= {
                        s ^ negated for s in signs[node]
                    }
        return signs

    def literals(self) -> set[int]:
        """Return the literals in use, as inputs with the sign that a root sees."""
        uses = zip(self.nodes, self.signs(), strict=True)
        codes = {code ^ sign for node, signs in uses for code in node for sign in signs}
        return {code for code in codes if code < 2 * self.n_literals}

    def repeats(self) -> int:
        """Count the inputs beyond one for each literal and way that it can push."""
        return sum(map(len, self.nodes)) - len(self.literals())

    def monotone(self, signs: np.ndarray) -> Circuit:
        """Drop the inputs that push against `Task.signs`, and what is then constant."""
        toward_default = signs if self.classes[-1] == 1 else -signs
        barred = {2 * j + int(toward_default[j] > 0) for j in np.flatnonzero(signs)}
        true: set[int] = set()
        nodes = []
        for i, (node, ways) in enumerate(zip(self.nodes, self.signs(), strict=True)):
            kept = [c for c in node if barred.isdisjoint(c ^ way for way in ways)]
            is_false = any(code ^ NEGATED in true for code in kept)
            nodes.append(() if is_false else tuple(c for c in kept if c not in true))
            if not nodes[-1]:
                true.add(2 * (self.n_literals + i) + is_false)
        return self._replace(nodes=tuple(nodes))

    def fits(self) -> bool:
        """Say whether a run's state has room for this graph."""
        lengths = [len(node) for node in self.nodes]
        return (
            len(lengths) <= MAX_NODES
            and max(lengths) <= MAX_INPUTS
            and sum(lengths) <= 2 * MAX_SIZE
        )

    def predict(self, B: np.ndarray) -> np.ndarray:
        """Return the class of each row of literals."""
        return self.classify(lambda literal: B[:, literal], len(B))

    def classify(self, column: Callable[[int], np.ndarray], n_rows: int) -> np.ndarray:
        """Do the same, given a function from a literal to its values."""
        values: dict[int, np.ndarray] = {}
        for signal, node in enumerate(self.nodes, start=self.n_literals):
            values[signal] = np.ones(n_rows, dtype=bool)
            for source, negated in (divmod(code, 2) for code in node):
                value = values[source] if source in values else column(source)
                values[signal] &= ~value if negated else value
        fires = [~values[self.n_literals + root] for root in self.roots]
        return np.select(fires, self.classes[:-1], self.classes[-1])

    def rules(
        self, conditions: Sequence[Condition], labels: Sequence[Value]
    ) -> list[Rule]:
        """Write a rule for each node and each class."""
        concepts = [Concept(f"c{node + 1}") for node in range(len(self.nodes))]

        def item(code: int) -> Item:
            j, n = code >> 1, self.n_literals
            signal = conditions[j] if j < n else concepts[j - n]
            return ~signal if code & NEGATED else signal

        nodes = zip(concepts, self.nodes, strict=True)
        rules = [Rule(head, tuple(map(item, node))) for head, node in nodes]
        for root, k in zip(self.roots, self.classes, strict=False):
            rules.append(Rule(Class(labels[k]), (~concepts[root],)))
        return [*rules, Rule(Class(labels[self.classes[-1]]))]


class Builder:
    """Makes a circuit node by node. Its methods take and return coded inputs."""

    def __init__(self, n_literals: int) -> None:
        self.n_literals = n_literals
        self.nodes: list[tuple[int, ...]] = []

    def all_of(self, inputs: Sequence[int]) -> int:
        """Return the AND of these inputs."""
        if not inputs:  # only a root may be empty
            return self.any_of([0, NEGATED])
        if len(inputs) == 1:
            return inputs[0]
        self.nodes.append(tuple(inputs))
        return 2 * (self.n_literals + len(self.nodes) - 1)

    def any_of(self, inputs: Sequence[int]) -> int:
        """Return the OR of these inputs."""
        return self.all_of([code ^ NEGATED for code in inputs]) ^ NEGATED

    def finish(self, rules: Sequence[Sequence[int]], classes: Sequence[int]) -> Circuit:
        """Add a root for each class but the last, from the inputs that give it."""
        roots = [tuple(code ^ NEGATED for code in inputs) for inputs in rules]
        numbers = tuple(range(len(self.nodes), len(self.nodes) + len(roots)))
        return Circuit(self.n_literals, (*self.nodes, *roots), numbers, tuple(classes))


def from_rules(
    rules: Sequence[Rule],
    conditions: Sequence[Condition],
    labels: Sequence[Value],
    classes: Sequence[int],
) -> Circuit:
    """Wire the graph of some rules, so that the classes come in this order.

    The rules test only these `conditions`, and end with a default.
    """
    # As columns of their own, two literals cannot be folded into a third.
    numbered = both_signs((c, Condition(f"#{j}")) for j, c in enumerate(conditions))
    graph = lowered(Record(rule.with_items(numbered) for rule in rules))
    code_of = {item: code for code, item in enumerate(numbered.values())}
    codes = {
        leaf: code_of[c] for leaf, c in graph.cells.condition.items() if c in code_of
    }
    builder = Builder(len(conditions))
    for node, inputs in graph.nodes.items():
        codes[node] = builder.all_of([codes[each] for each in inputs])
        codes[-node] = codes[node] ^ NEGATED

    ranks: dict[Head, int] = {Class(labels[k]): rank for rank, k in enumerate(classes)}
    runs = [(ranks[rule.head], [codes[-node]]) for node, rule in graph.outputs.items()]
    given: list[list[int]] = [[] for _ in classes]
    assert graph.default
    for i, (rank, holds) in enumerate([*runs, (ranks[graph.default.head], [])]):
        # A class that now comes sooner must leave the earlier ones their rows.
        unless = [code ^ NEGATED for other, [code] in runs[:i] if other > rank]
        given[rank].append(builder.all_of(holds + unless))
    return builder.finish(given[:-1], classes)
