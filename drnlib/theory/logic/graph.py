"""A theory as a graph of ANDs, in which an OR is a negated AND of negations.

With one kind of node, each law of logic is needed once and not twice, and
De Morgan's law not at all.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby

from drnlib.theory.logic.cells import FALSE, TRUE, Cells, Complete
from drnlib.theory.logic.points import settled, without_points
from drnlib.theory.record import Record
from drnlib.theory.rules import Body, Concept, Cutoff, Highest, Item, Points, Rule

GENERATED = re.compile(r"c[0-9]+")


class Graph:
    """The nodes that a theory's prediction depends on.

    Attributes
    ----------
    nodes
        Each node's inputs, which are literals: conditions or earlier nodes.
    outputs
        For each node that stands for a run of class rules, their head and chances, as
        a rule without a body. The node is false where one of these rules holds.
    lines
        For each node that stands for a line of a score, its points. The node is false
        where the line holds, and keeps its meaning on every row.
    base
        The lines that always hold.
    default
        The default rule; None if the output is Boolean and false.
    names
        The concept that a node is, or is the negation of, if a user named it.
    """

    def __init__(self, record: Record, complete: Complete | None = None) -> None:
        self.cells = Cells(record.conditions, record.orders, complete or {})
        self.nodes: dict[int, tuple[int, ...]] = {}
        self.outputs: dict[int, Rule] = {}
        self.lines: dict[int, Points] = {}
        self.base: list[Rule] = []
        self.default: Rule | None = None
        self.names: dict[int, Concept] = {}
        self._tidied: set[tuple[int, ...]] = set()
        for item in record.items:
            if isinstance(item, Cutoff | Highest):
                self.cells.add_opaque(item, settled(record, item))
            elif isinstance(item, Concept) and item.name in record.given:
                self.cells.add_opaque(item)
        literals: dict[Item, int] = {**self.cells.literal}

        def node(inputs: Iterable[int]) -> int:
            own = tuple(inputs)
            number = self.cells.size + len(self.nodes) + 1
            self.nodes[number] = own
            return number

        def none_of(bodies: Iterable[Body]) -> int:
            return node(-node(map(literals.__getitem__, body)) for body in bodies)

        for name, bodies in record.concepts.items():
            if name in record.given:
                continue
            negation = none_of(bodies)
            literals[Concept(name)] = -negation
            literals[Concept(name, negated=True)] = negation
            if not GENERATED.fullmatch(name):
                self.names[negation] = Concept(name, negated=True)
        runs = groupby(record.decisions, lambda r: Rule(r.head, (), r.chances))
        for outcome, rules in runs:
            self.outputs[none_of(rule.body for rule in rules)] = outcome
        for name, lines in record.scores.items():
            if name in record.needed and name not in record.given:
                self.lines |= {none_of([body]): Points(name, p) for p, body in lines}
        self._substitute({})
        self._trim()
        # Equal concepts go first: once merged into their users, they would not show.
        self.clean(self.twins())

    def clean(self, equal: Mapping[int, int] | None = None) -> None:
        """Replace nodes by their equals, then remove all that is plainly idle."""
        self._substitute(equal or {})
        self._trim()
        while self._flatten():
            self._substitute({})
            self._trim()

    def _substitute(self, equal: Mapping[int, int]) -> None:
        """Bypass constant nodes, those of one input, and those that have an equal."""
        bypass: dict[int, int] = {}
        for node in self._walk(equal):
            inputs = (equal[node],) if node in equal else self.nodes[node]
            if not bypass.keys().isdisjoint(inputs):
                inputs = tuple([bypass.get(each, each) for each in inputs])
            if len(inputs) > 1 and inputs not in self._tidied or inputs == (TRUE,):
                inputs = self.cells.tidy(inputs)
                self._tidied.add(inputs)
            self.nodes[node] = inputs
            if len(inputs) < 2 and not self.is_root(node):
                target = inputs[0] if inputs else TRUE
                bypass[node], bypass[-node] = target, -target
                name = self.names.pop(node, None)
                if name and abs(target) in self.nodes:
                    self.names.setdefault(abs(target), name if target > 0 else ~name)

    def _trim(self) -> None:
        """Drop the rules that change nothing or test nothing, and unused nodes."""
        outputs: dict[int, Rule] = {}
        for node, head in self.outputs.items():
            last = next(reversed(outputs), 0)
            if self.nodes[node] == (FALSE,):
                self.default = head
                break
            if outputs.get(last) == head:
                self.nodes[last] += self.nodes[node]
            elif self.nodes[node]:
                outputs[node] = head
        while outputs and outputs[next(reversed(outputs))] == self.default:
            outputs.popitem()
        self.outputs = outputs
        for node in list(self.lines):
            if self.nodes[node] == (FALSE,):
                self.base.append(Rule(self.lines.pop(node)))
            elif not self.nodes[node]:
                del self.lines[node]
        self.nodes = {node: self.nodes[node] for node in self._walk({})}
        self.uses = Counter(map(abs, chain.from_iterable(self.nodes.values())))

    def _flatten(self) -> bool:
        """Merge each AND into an AND that is its only user; say if any is untidy."""
        single = {node for node in self.nodes if self.uses[node] == 1}
        untidy = False
        for node, inputs in self.nodes.items():
            if not single.isdisjoint(inputs):
                parts = (self.nodes[i] if i in single else (i,) for i in inputs)
                self.nodes[node] = inputs = tuple(chain.from_iterable(parts))
                untidy = True
            untidy = untidy or len(inputs) > 1 and inputs not in self._tidied
        return untidy

    def _walk(self, equal: Mapping[int, int]) -> Iterator[int]:
        """Yield the nodes that the roots depend on, each after its inputs."""
        nodes, seen = self.nodes, set()
        stack = [(0, iter([*self.lines, *self.outputs]))]
        while stack:
            for literal in stack[-1][1]:
                node = abs(literal)
                if node in nodes and node not in seen:
                    seen.add(node)
                    inputs = (equal[node],) if node in equal else nodes[node]
                    stack.append((node, iter(inputs)))
                    break
            else:
                if node := stack.pop()[0]:
                    yield node

    def is_root(self, node: int) -> bool:
        """Say whether a node stands for class rules or for a line."""
        return node in self.outputs or node in self.lines

    def used_once(self, literal: int) -> bool:
        """Say whether a literal is a node, not negated, that has one user."""
        return literal in self.nodes and self.uses[literal] == 1

    def private(self, node: int) -> bool:
        """Say whether a node may change its meaning where its one user is unmoved."""
        return self.uses[node] == 1 and node not in self.names

    def heights(self) -> dict[int, int]:
        """Return the depth of each node, as its rules would have it."""
        heights: dict[int, int] = {}
        for node, inputs in self.nodes.items():
            below = max([heights.get(abs(each), 0) for each in inputs])
            heights[node] = below + (len(inputs) > 1)
        return heights

    def twins(self) -> dict[int, int]:
        """Return, for each node with the same inputs as an earlier one, that one."""
        equal: dict[int, int] = {}
        signed: dict[int, int] = {}
        first: dict[frozenset[int], int] = {}
        for node, inputs in self.nodes.items():
            if not self.is_root(node):
                key = frozenset(map(signed.get, inputs, inputs))
                if (twin := first.setdefault(key, node)) != node:
                    equal[node], signed[node], signed[-node] = twin, twin, -twin
        return equal


def lowered(record: Record) -> Graph:
    """Return a graph that gives the same classes, and whose leaves are conditions."""
    record = Record(record.rules, record.orders, record.odds)
    return Graph(without_points(record) if record.scores else record)
