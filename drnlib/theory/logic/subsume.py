"""Dropping the rules and the items that another rule makes needless.

Beside ``h :- a, b.`` the rule ``h :- a, b, c.`` is *subsumed*, and
``h :- a, not b, c.`` does not need ``not b``. An earlier class rule does the same to
all later ones, whatever their class.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import or_

from drnlib.theory.logic.cells import FALSE, TRUE
from drnlib.theory.logic.graph import Graph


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
    """Apply both laws among some nodes' rules. A set of rules is an integer's bits."""
    nodes, implying = graph.nodes, graph.cells.implying
    # An AND is false where one of its negated inputs holds: these are its rules.
    rules = [-each for owner in owners for each in nodes[owner]]
    starts: list[int] = []
    for owner in owners:
        starts += [len(starts)] * len(nodes[owner])
    having: Counter[int] = Counter()
    for i, rule in enumerate(rules):
        for item in (rule, *nodes.get(rule, ())):
            having[item] |= 1 << i

    @cache
    def needing(item: int) -> int:
        return reduce(or_, map(having.__getitem__, implying(item)))

    unchanged = everything = (1 << len(rules)) - 1
    for i, start in enumerate(starts):
        for body in _sufficient(graph, rules[i]):
            subsumed, but_one = unchanged >> start << start & ~(1 << i), 0
            for item in body:
                but_one = but_one & needing(item) | subsumed & having[-item]
                subsumed &= needing(item)
            for j in _members(subsumed | but_one):
                new = FALSE if subsumed >> j & 1 else _resolve(graph, rules[j], body)
                if new:
                    rules[j], unchanged = new, unchanged ^ 1 << j
    inputs = iter(rules)
    for owner in owners:
        nodes[owner] = tuple([-next(inputs) for _ in nodes[owner]])
    return unchanged != everything


def _resolve(graph: Graph, rule: int, body: tuple[int, ...]) -> int | None:
    """Drop a rule's item whose opposite a body covers. Return the rule, if changed."""
    items = graph.nodes.get(rule, (rule,))
    for item in (each for each in items if -each in body):
        rest = tuple(each for each in items if each != item)
        if all(graph.cells.implying(each) & {-item, *rest} for each in body):
            if not rest:
                return TRUE
            if graph.private(rule):
                graph.nodes[rule] = rest
                return rule
    return None


def _sufficient(graph: Graph, literal: int) -> Iterator[tuple[int, ...]]:
    """Yield bodies that each make a literal true."""
    if literal in graph.nodes:
        yield graph.nodes[literal]
    if not graph.used_once(literal):
        yield (literal,)
    for each in graph.nodes.get(-literal, ()):
        yield (-each,)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (last := bits.bit_length() - 1)
        bits ^= 1 << last
