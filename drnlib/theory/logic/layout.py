"""From a graph of ANDs back to the rules with the fewest conditions.

There are three steps: choose each node's polarity, inline the concepts that save
nothing, and write the rules.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, product
from math import prod

from drnlib.theory.logic.cells import FALSE
from drnlib.theory.logic.graph import Graph
from drnlib.theory.rules import Class, Concept, Item, Rule

Body = tuple[int, ...]
# An OR of bodies.
Dnf = list[Body]
# The rules of each head, which is a node or its negation. Inlining may multiply a
# rule out, so each is a Dnf, which starts as one body.
Heads = dict[int, list[Dnf]]
# A concept's negation is multiplied out only if that gives at most this many bodies.
_MOST_NEGATED = 16


def layout(graph: Graph) -> list[Rule]:
    """Write a graph as rules, each concept before its first use."""
    heads = _choose_polarities(graph)
    _inline(graph, heads)
    return _write(graph, heads)


def _choose_polarities(graph: Graph) -> Heads:
    """Write each node as one rule, or its negation as a rule for each input.

    In the second form, a negated input that nothing else uses needs no concept,
    since its inputs are simply that rule's body. That saves one condition.
    """
    nodes, savings = graph.nodes, _savings(graph)
    heads: Heads = {}
    absorbed: set[int] = set()
    uses: Counter[int] = Counter()  # of each literal, in the rules so far
    for node, inputs in reversed(nodes.items()):
        if node in absorbed:
            continue
        head, bodies = node, [inputs]
        if (
            graph.is_root(node)
            or savings[node]
            or _reads_better_negated(graph, node, uses)
        ):
            # A node that saves two conditions by its own negation is worth a concept.
            own = {-i for i in inputs if graph.used_once(-i) and savings[-i] < 2}
            head, bodies = -node, [nodes[-i] if -i in own else (-i,) for i in inputs]
            absorbed |= own
        uses.update(chain(*bodies))
        heads[head] = [[body] for body in bodies]
    return dict(reversed(heads.items()))


def _savings(graph: Graph) -> dict[int, int]:
    """Count the conditions that writing each node's negation saves.

    An input that saves some itself would lose them if it were absorbed.
    """
    savings: dict[int, int] = {}
    for node, inputs in graph.nodes.items():
        saved = sum([graph.used_once(-i) and not savings[-i] for i in inputs])
        # A named AND would need one more rule, to turn its negation back.
        is_named_and = node in graph.names and not graph.names[node].negated
        savings[node] = max(0, saved - is_named_and)
    return savings


def _reads_better_negated(graph: Graph, node: int, uses: Counter[int]) -> bool:
    """Say whether a node's negation has a user's name, or needs fewer negations."""
    if node in graph.names:
        return graph.names[node].negated
    item = graph.cells.condition
    leaves = [each for each in graph.nodes[node] if each in item]
    nots_if_plain = uses[-node] + sum(item[leaf].negated for leaf in leaves)
    nots_if_negated = uses[node] + sum(item[-leaf].negated for leaf in leaves)
    return nots_if_negated < nots_if_plain


def _inline(graph: Graph, heads: Heads) -> None:
    """Multiply out each concept whose users then grow by no more than its own size."""
    heights, users = graph.heights(), _users(heads)

    def may_become(user: int, old: Dnf, new: Dnf) -> bool:
        if not len(heads[user]) == len(old) == 1 < len(new):
            return bool(new)
        # A head's only rule becomes several, which adds an OR. A line cannot have one.
        below = max([heights.get(abs(each), 0) for each in chain(*new)], default=0)
        depth = below + any(len(body) > 1 for body in new)
        return depth < heights[abs(user)] and -user not in graph.lines

    for head in list(heads):
        node, bodies = abs(head), list(chain(*heads[head]))
        most_users = 1 if node in graph.names or len(bodies) > 1 else 2
        if not 1 <= len(users[node]) <= most_users:
            continue
        changes = [
            (user, old, _multiply_out(graph, old, head, bodies))
            for user, old in users[node]
        ]
        growth = sum(_size(new) - _size(old) for _, old, new in changes)
        if growth <= _size(bodies) and all(may_become(*change) for change in changes):
            for _, old, new in changes:
                old[:] = new
            del heads[head]


def _users(heads: Heads) -> dict[int, list[tuple[int, Dnf]]]:
    """Return the rules that use each node, with their heads."""
    users: dict[int, list[tuple[int, Dnf]]] = {abs(head): [] for head in heads}
    for head, rules in heads.items():
        for rule in rules:
            for node in users.keys() & map(abs, rule[0]):
                users[node].append((head, rule))
    return users


def _multiply_out(graph: Graph, rule: Dnf, head: int, bodies: Dnf) -> Dnf:
    """Put a head's bodies in its place in a rule; return none if they are too many."""
    forms = {head: bodies}
    if any(-head in body for body in rule):
        if prod(map(len, bodies)) > _MOST_NEGATED:
            return []
        negations = product(*[[-each for each in body] for body in bodies])
        forms[-head] = _consistent(graph, negations)
    choices = ([forms.get(each, [(each,)]) for each in body] for body in rule)
    products = chain.from_iterable(product(*choice) for choice in choices)
    return _consistent(graph, (tuple(chain(*parts)) for parts in products))


def _consistent(graph: Graph, bodies: Iterable[Body]) -> Dnf:
    return [body for body in map(graph.cells.tidy, bodies) if body != (FALSE,)]


def _size(bodies: Dnf) -> int:
    return sum(map(len, bodies))


def _write(graph: Graph, heads: Heads) -> list[Rule]:
    """Write the concepts, then the lines of the scores, and last the class rules."""
    items: dict[int, Item] = {**graph.cells.condition}
    concepts: list[Rule] = []
    classes: list[Rule] = []
    lines: dict[int, Rule] = {}
    for head, rules in heads.items():
        node, arranged = abs(head), _arrange(graph, abs(head), list(chain(*rules)))
        bodies = [tuple(map(items.__getitem__, body)) for body in arranged]
        if node in graph.outputs:
            classes += [replace(graph.outputs[node], body=body) for body in bodies]
        elif node in graph.lines and len(bodies) == 1:
            lines[node] = Rule(graph.lines[node], bodies[0])
        else:
            own, items[head] = _define(graph, head, bodies)
            items[-head] = ~items[head]
            concepts += own
            if node in graph.lines:  # Two lines would give the points twice.
                lines[node] = Rule(graph.lines[node], (items[head],))
    if graph.default or not classes:
        classes.append(graph.default or Rule(Class(False)))
    return concepts + [lines[node] for node in graph.lines] + graph.base + classes


def _define(
    graph: Graph, head: int, bodies: list[tuple[Item, ...]]
) -> tuple[list[Rule], Item]:
    """Return a concept's rules, and the item that stands for the head."""
    node = abs(head)
    concept = Concept(f"c0{node}")  # `simplify` numbers these at its end
    name = None if node in graph.lines else graph.names.get(node)
    if name is None:
        return [Rule(concept, body) for body in bodies], concept
    named = Concept(name.name)
    if name.negated == (head < 0):
        return [Rule(named, body) for body in bodies], named
    # The user's name keeps its meaning, which is the head's negation.
    return [*(Rule(concept, body) for body in bodies), Rule(named, (~concept,))], ~named


def _arrange(graph: Graph, node: int, bodies: Dnf) -> Dnf:
    """Keep the items on one column together, and put a concept's short rules first."""
    column = graph.cells.column

    def grouped(literals: Iterable[int]) -> list[int]:
        groups: dict[int, list[int]] = {}
        for each in literals:
            groups.setdefault(column.get(each, abs(each)), []).append(each)
        return list(chain(*groups.values()))

    if node not in graph.outputs and node not in graph.names:
        singles = grouped(body[0] for body in bodies if len(body) == 1)
        longer = sorted((body for body in bodies if len(body) != 1), key=len)
        bodies = [(each,) for each in singles] + longer
    return [tuple(grouped(body)) for body in bodies]
