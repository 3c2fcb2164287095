"""Multiplying a theory out into flat rules."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import chain, repeat
from typing import Any, NoReturn

from drnlib.theory import limits
from drnlib.theory.logic.cells import FALSE
from drnlib.theory.logic.graph import Graph, lowered
from drnlib.theory.logic.simplify import reading_alike, reduce, simplify
from drnlib.theory.record import Record
from drnlib.theory.rules import Class, Rule

Term = frozenset[int]
# Up to this many rules, it is worth comparing them with each other at every turn.
_FEW = 5_000


def to_dnf(record: Record) -> Record:
    """Return a theory without concepts that give the same classes."""
    graph = reduce(lowered(record))
    conditions: dict[int, Any] = graph.cells.condition

    @cache
    def place(literal: int) -> tuple[list[str | int], int, bool]:
        parts = re.split("([0-9]{1,9})", conditions[literal].column)
        name = [int(part) if i % 2 else part for i, part in enumerate(parts)]
        return name, abs(literal), literal < 0

    rules: list[Rule] = []
    for node, outcome in graph.outputs.items():
        terms = _expand(graph, -node, limits.MAX_DNF_RULES - len(rules))
        tidy = (graph.cells.tidy(sorted(term, key=place)) for term in terms)
        bodies = [body for body in tidy if body != (FALSE,)]
        bodies.sort(key=lambda body: (len(body), [*map(place, body)]))
        rules += [
            replace(outcome, body=tuple(map(conditions.__getitem__, b))) for b in bodies
        ]
    if graph.default or not rules:
        rules.append(graph.default or Rule(Class(False)))
    flat = reading_alike(record, Record(rules, record.orders, (), record.domains))
    return simplify(flat) if len(rules) <= _FEW else flat


def _expand(graph: Graph, literal: int, room: int) -> set[Term]:
    """Return the conjunctions of conditions whose OR a literal is.

    Nodes are replaced from the top down, so that a term with a node and its negation
    is dropped before either is multiplied out.
    """
    order = [0, *graph.nodes]
    rank = {sign * node: i for i, node in enumerate(order) for sign in (1, -1)}
    # Terms wait at the highest node that they have; at 0 they are finished.
    waiting: list[set[Term]] = [set() for _ in order]
    waiting[rank[literal]].add(frozenset([literal]))
    n_terms, work = 1, 0
    implying = graph.cells.implying
    for i in reversed(range(1, len(order))):
        node, inputs = order[i], graph.nodes[order[i]]
        negations: list[tuple[int, ...]] = [(-each,) for each in inputs]
        n_terms -= len(waiting[i])
        terms = waiting.pop()
        for term in _minimal(terms) if len(terms) <= _FEW else terms:
            rest = term - {node, -node}
            choices = [inputs]
            if node not in term:
                choices = negations if rest.isdisjoint(chain(*negations)) else [()]
            for choice in choices:
                work += len(rest) + len(choice)
                if all(implying(-each).isdisjoint(rest) for each in choice):
                    new = rest.union(choice)
                    queue = waiting[max(map(rank.get, new, repeat(0)), default=0)]
                    n_terms += new not in queue
                    queue.add(new)
                if n_terms > room or work > limits.MAX_DNF_WORK:
                    _refuse()
    return set(_minimal(waiting[0]))


def _minimal(terms: Iterable[Term]) -> list[Term]:
    """Return the terms that do not contain another."""
    ordered = sorted(terms, key=len)
    if not ordered or len(ordered[0]) == len(ordered[-1]):
        return ordered
    having: dict[int, int] = {}
    for i, term in enumerate(ordered):
        for literal in term:
            having[literal] = having.get(literal, 0) | 1 << i
    left, kept = (1 << len(ordered)) - 1, []
    while left:
        term = ordered[(left & -left).bit_length() - 1]
        containing = left
        for literal in term:
            containing &= having[literal]
        left ^= containing
        kept.append(term)
    return kept


def _refuse() -> NoReturn:
    raise ValueError(
        f"Multiplying this theory out takes more than {limits.MAX_DNF_RULES:,} rules "
        f"or {limits.MAX_DNF_WORK:,} steps, which is the limit of to_dnf. Keep it "
        "deep: predict, to_sql and the rest do not need it flat."
    )
