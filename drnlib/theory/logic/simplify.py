"""The steps of simplification, repeated until none of them helps."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from drnlib.theory.logic.graph import GENERATED, Graph
from drnlib.theory.logic.layout import layout
from drnlib.theory.logic.subsume import assume, subsume
from drnlib.theory.logic.tables import windows
from drnlib.theory.rules import Concept

if TYPE_CHECKING:
    from drnlib.theory.theory import Theory


def simplify(theory: Theory) -> Theory:
    """Return the smallest equivalent theory that the steps reach."""
    while True:
        new = type(theory)(layout(reduce(Graph(theory))), theory.orders)
        if _cost(new) >= _cost(theory) or new.depth > theory.depth:
            return _renumber(theory)
        theory = new


def reduce(graph: Graph) -> Graph:
    """Make a graph smaller, always by the cheapest step that does."""
    while True:
        if assume(graph) or subsume(graph):
            graph.clean()
        elif twins := graph.twins():
            graph.clean(twins)
        elif not _use_tables(graph):
            return graph


def _use_tables(graph: Graph) -> bool:
    parts, heights = list(windows(graph)), graph.heights()
    for window in parts:
        if equal := window.equals(heights):
            graph.clean(equal)
            return True
    if changed := sum(window.prune() for window in parts):
        graph.clean()
    return bool(changed)


def _cost(theory: Theory) -> tuple[int, ...]:
    negations = sum([item.negated for rule in theory.rules for item in rule.body])
    return theory.n_conditions, len(theory._concepts), negations, len(theory.rules)


def _renumber(theory: Theory) -> Theory:
    """Call the generated concepts c1, c2, ... in the order of their rules."""
    heads = dict.fromkeys(rule.head for rule in theory.rules)
    old = [
        head.name
        for head in heads
        if isinstance(head, Concept) and GENERATED.fullmatch(head.name)
    ]
    columns = {condition.column for condition in theory._conditions}
    new = (f"c{i}" for i in count(1) if f"c{i}" not in columns)
    names = dict(zip(old, new, strict=False))
    return theory if old == list(names.values()) else theory.rename(names)
