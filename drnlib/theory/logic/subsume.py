"""Dropping the rules and the items that another rule makes needless.

Beside ``h :- a, b.`` the rule ``h :- a, b, c.`` is *subsumed*, and
``h :- a, not b, c.`` does not need ``not b``. An earlier class rule does the same to
all later ones, whatever their class.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from drnlib.theory.logic.cells import FALSE, TRUE
from drnlib.theory.logic.graph import Graph

# Past this many conditions on a column, only equal ones are matched up.
_MOST_COMPARED = 64


def subsume(graph: Graph) -> bool:
    """Simplify the rules of every head against each other; say if any changed."""
    nodes, private = graph.nodes, graph.private
    changed = _subsume(graph, list(graph.outputs))
    for node, inputs in nodes.items():
        # A body with just one concept that nothing else uses is left to `assume`.
        below = [abs(each) for each in inputs if abs(each) in nodes]
        if node in graph.outputs or len(below) < 2 and all(map(private, below)):
            continue
        changed |= _subsume(graph, [node])
    return changed


def assume(graph: Graph) -> bool:
    """Drop the items that the rules above them settle; say if there were any.

    Below ``a, c1``, a concept ``c1`` with no other user may take ``a`` for granted.
    """
    nodes, column, mask = graph.nodes, graph.cells.column, graph.cells.mask
    # What is known at a node: the cells left to each column, or a node's truth.
    contexts: dict[int, dict[int, int]] = {}
    changed = False

    for node, inputs in reversed(nodes.items()):
        before = contexts.pop(node, {})
        known, kept = dict(before), []
        for each in inputs:
            key, holds = column.get(each, abs(each)), mask.get(each, 1 + (each > 0))
            if key in before and not before[key] & holds:
                kept = [FALSE]
                break
            if key not in before or before[key] & ~holds:
                kept.append(each)
                known[key] = known.get(key, -1) & holds
        if (own := tuple(kept)) != inputs:
            nodes[node], changed = own, True
        for each in map(abs, kept):
            if each in nodes and graph.private(each):
                contexts[each] = known
    return changed


def _subsume(graph: Graph, owners: Sequence[int]) -> bool:
    nodes, implies = graph.nodes, graph.cells.implies
    # An AND is false where one of its negated inputs holds: these are its rules.
    rules = [-each for owner in owners for each in nodes[owner]]
    if len(rules) < 2:
        return False
    starts: list[int] = []
    for owner in owners:
        starts += [len(starts)] * len(nodes[owner])
    index = _Index(graph, rules)
    left, changed = (1 << len(rules)) - 1, False

    for i in range(len(rules)):
        for body in _sufficient(graph, rules[i]):
            others = left >> starts[i] << starts[i] & ~(1 << i)
            for j in index.near(body, others):
                items = nodes.get(rules[j], (rules[j],))
                open_ = [a for a in body if not any(implies(b, a) for b in items)]
                if not open_ or body == (rules[j],):
                    rules[j], left, changed = FALSE, left ^ 1 << j, True
                elif len(open_) == 1:
                    for item in [b for b in items if implies(-b, open_[0])]:
                        rest = tuple(b for b in items if b != item)
                        if all(
                            any(implies(b, a) for b in (-item, *rest)) for a in body
                        ):
                            if not rest:
                                rules[j], left, changed = TRUE, left ^ 1 << j, True
                            elif graph.private(rules[j]):
                                nodes[rules[j]], changed = rest, True
                            break

    if changed:
        inputs = iter(rules)
        for owner in owners:
            nodes[owner] = tuple([-next(inputs) for _ in nodes[owner]])
    return changed


def _sufficient(graph: Graph, literal: int) -> Iterator[tuple[int, ...]]:
    """Yield bodies that each make a literal true."""
    if literal in graph.nodes:
        yield graph.nodes[literal]
    if abs(literal) != TRUE and graph.uses[literal] != 1 or literal not in graph.nodes:
        yield (literal,)
    for each in graph.nodes.get(-literal, ()):
        yield (-each,)


class _Index:
    """For each literal, the set of rules that have it, to avoid trying all pairs."""

    def __init__(self, graph: Graph, rules: Sequence[int]) -> None:
        cells = graph.cells
        having: dict[int, int] = {}
        for i, rule in enumerate(rules):
            for item in (rule, *graph.nodes.get(rule, ())):
                having[item] = having.get(item, 0) | 1 << i
        by_column: dict[int | None, list[int]] = {}
        for item in having.keys() & cells.column.keys():
            by_column.setdefault(cells.column[item], []).append(item)

        def related(literal: int) -> tuple[int, int]:
            implying, opposing = having.get(literal, 0), having.get(-literal, 0)
            peers = by_column.get(cells.column.get(literal), ())
            for peer in peers if len(peers) <= _MOST_COMPARED else ():
                if not cells.mask[peer] & cells.mask[-literal]:
                    implying |= having[peer]
                elif not cells.mask[-peer] & cells.mask[-literal]:
                    opposing |= having[peer]
            return implying, opposing

        self.related = cache(related)

    def near(self, body: Sequence[int], among: int) -> Iterator[int]:
        """Yield the rules that implied all of a body, or all but one item."""
        but_one = 0
        for item in body:
            implying, opposing = self.related(item)
            among, but_one = among & implying, but_one & implying | among & opposing
            if not among and not but_one:
                return
        found = among | but_one
        while found:
            yield (last := found.bit_length() - 1)
            found ^= 1 << last
