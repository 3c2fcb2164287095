"""The logic of points: tidying a score's lines, and turning points into AND and OR."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from drnlib.theory import limits
from drnlib.theory.record import Record, fresh_names
from drnlib.theory.rules import (
    Body,
    Class,
    Concept,
    Cutoff,
    Highest,
    Item,
    Odds,
    Points,
    Rule,
    typed,
)

Lines = Sequence[tuple[int, Body]]


def span(lines: Lines) -> tuple[int, int]:
    """Return bounds on a score: as if each line could hold without the others."""
    least = sum(points for points, body in lines if points < 0 or not body)
    return least, sum(points for points, body in lines if points > 0 or not body)


def settled(record: Record, item: Cutoff | Highest) -> bool | None:
    """Return the truth of an item on a score, if the score's bounds decide it."""
    least, most = span(record.scores[item.name])
    if isinstance(item, Cutoff):
        low = high = item.value + 1
    else:
        others = [span(s) for name, s in record.scores.items() if name != item.name]
        low, high = map(max, zip((least, least), *others, strict=True))
    return None if least < high and most >= low else (least >= high) != item.negated


def rebuilt(record: Record, rules: Sequence[Rule]) -> Record:
    """Return a record with new rules, their lines merged, and all of its classes."""
    lines: dict[str, list[tuple[int, Body]]] = {
        name: []
        for name in record.scores
        if name in record.needed and name not in record.given
    }
    for rule in rules:
        if isinstance(rule.head, Points):
            lines[rule.head.name].append((rule.head.points, rule.body))
    merged = [
        Rule(Points(name, points), body)
        for name, own in lines.items()
        for points, body in _merge(own)
    ]
    classes = [rule for rule in rules if isinstance(rule.head, Class)]
    concepts = [rule for rule in rules if isinstance(rule.head, Concept)]
    ordered = [*concepts, *merged, *classes] if classes else merged + concepts
    ordered = record.definitions(record.given & record.needed.keys()) + ordered
    # A class that is never predicted still has its chance.
    named = {typed(record.label(rule)) for rule in classes}
    named.update(typed(odds.label) for odds in record.odds)
    lost = [Odds(c) for c in record.classes if record.odds and typed(c) not in named]
    return record.with_rules(ordered, [*record.odds, *lost])


def _merge(lines: Lines) -> Lines:
    """Add up the lines that have the same body, or are each other's complement."""
    bodies: dict[frozenset[Item], Body] = {}
    sums: Counter[Body] = Counter()
    for points, body in lines:
        sums[bodies.setdefault(frozenset(body), body)] += points
    for body in list(sums):
        other = tuple(~item for item in body)
        if (
            len(body) == 1
            and body in sums
            and other in sums
            and sums[body] >= sums[other]
        ):
            shared = sums.pop(other)
            sums[body] -= shared
            sums[()] += shared
    base_first = sorted(sums, key=bool)
    return [(sums[body], body) for body in base_first if sums[body]] or [(0, ())]


def lifted(record: Record, least: int) -> Record:
    """Give all scores the same base points, so that the highest is `least` or more.

    ``is highest`` then still compares only these, beside other scores that never
    exceed `least`. The card must have no cut-offs, and one slope in all its odds.
    """
    if not any(isinstance(item, Highest) for item in record.items):
        return record
    lift = max(0, least - max(span(lines)[0] for lines in record.scores.values()))
    base = [Rule(Points(name, lift)) for name in record.scores]
    return rebuilt(record, [*base, *record.rules])


def without_highest(record: Record) -> Record:
    """Write ``a is highest`` as cut-offs on its lead over each other score.

    It then keeps its meaning in a theory that has more scores.
    """
    rules: list[Rule] = []
    concepts: dict[Item, Item] = {}
    taken = set(record.uses)

    def new_name(stem: str) -> str:
        name = next(fresh_names(taken, stem)) if stem in taken else stem
        taken.add(name)
        return name

    for own in dict.fromkeys(i.name for i in record.items if isinstance(i, Highest)):
        leads = []
        for rival in (name for name in record.scores if name != own):
            against = [(-points, body) for points, body in record.scores[rival]]
            leads.append(Cutoff(new_name(f"{own}_over_{rival}"), -1))
            lines = _merge([*record.scores[own], *against])
            rules += [Rule(Points(leads[-1].name, p), body) for p, body in lines]
        concept = Concept(new_name(f"{own}_highest"))
        rules.append(Rule(concept, tuple(leads)))
        concepts |= {Highest(own): concept, ~Highest(own): ~concept}
    return record.with_rules([*rules, *(r.with_items(concepts) for r in record.rules)])


def without_points(record: Record) -> Record:
    """Return a record that gives the same classes by concepts alone."""
    record = without_highest(record)
    names = fresh_names(record.uses)
    rules: list[Rule] = []

    def concept(bodies: Iterable[Body]) -> Concept:
        head = Concept(next(names))
        rules.extend([Rule(head, tuple(map(logical, body))) for body in bodies])
        limits.check(len(rules), limits.MAX_DNF_RULES, "rules on its way to to_dnf")
        return head

    def at_least(lines: Lines, wanted: int) -> Item:
        # Negative points for a body are positive points for its negation, less base.
        wanted -= span(lines)[0]
        gates = [(p, concept([body])) for p, body in lines if p and body]
        gates = [(abs(p), gate if p > 0 else ~gate) for p, gate in gates]
        # After each line, a concept for each total that can still reach what is wanted.
        reached, left = {0: concept([()])}, sum(points for points, _ in gates)
        for points, gate in sorted(gates, key=lambda pair: -pair[0]):
            left -= points
            ways: dict[int, list[Body]] = {}
            for total, before in reached.items():
                ways.setdefault(min(total + points, wanted), []).append((before, gate))
                ways.setdefault(total, []).append((before,))
            reached = {t: concept(b) for t, b in ways.items() if t + left >= wanted}
        enough = [(gate,) for total, gate in reached.items() if total >= wanted]
        return concept(enough) if enough else ~concept([()])

    known: dict[Item, Item] = {}

    def logical(item: Item) -> Item:
        if not isinstance(item, Cutoff):
            return item
        if item not in known:
            gate = at_least(record.scores[item.name], item.value + 1)
            known[item] = ~gate if item.negated else gate
        return known[item]

    kept = [rule for rule in record.rules if not isinstance(rule.head, Points)]
    kept = [replace(rule, body=tuple(map(logical, rule.body))) for rule in kept]
    return record.with_rules(rules + kept, odds=())
