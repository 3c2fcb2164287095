"""The steps of simplification, repeated until none of them helps."""

from drnlib.theory.logic.cells import Complete
from drnlib.theory.logic.graph import GENERATED, Graph
from drnlib.theory.logic.layout import layout
from drnlib.theory.logic.points import rebuilt
from drnlib.theory.logic.subsume import assume, subsume
from drnlib.theory.logic.tables import windows
from drnlib.theory.record import Record, RuleError, fresh_names
from drnlib.theory.rules import Concept, Condition, Item, Rule, both_signs


def simplify(record: Record, complete: Complete | None = None) -> Record:
    """Return the smallest equivalent theory that the steps reach.

    It need only agree on rows that have no gap in the `complete` columns. There
    ``not x > 2`` becomes ``x <= 2``, and ``not sex = m`` becomes ``sex = f`` if the
    column has just these two values. Given concepts and scores stay as they are, or go
    if nothing uses them.
    """
    if record.output and record.output.name in record.given:
        return record.with_rules(record.definitions(record.below([record.output.name])))
    while (new := _round(record, complete)) is not record:
        record = new
    is_learnt = complete is not None or record.domains
    record = _ends_as_values(record) if is_learnt else record
    return record.renamed(names) if (names := renumbering(record)) else record


def _round(record: Record, complete: Complete | None) -> Record:
    """Return a simpler record, or the same one if no step helps."""
    try:
        new = rebuilt(record, layout(reduce(Graph(record, complete))))
    except RuleError:
        # A line was given an equal concept that rests on the line's own score.
        return record
    new = reading_alike(record, new)
    return new if cost(new) < cost(record) and new.depth <= record.depth else record


def _ends_as_values(record: Record) -> Record:
    """Write ``x <= low`` as ``x = low`` at the end of an order; and so at the top."""
    new: dict[Item, Item] = {}
    for name, order in record.orders.items():
        new[Condition(name, "<=", order[0])] = Condition(name, "=", order[0])
        if len(order) > 1:
            new[Condition(name, ">", order[-2])] = Condition(name, "=", order[-1])
    new = both_signs(new.items())
    given = set(record.definitions(record.given))
    rules = [rule if rule in given else rule.with_items(new) for rule in record.rules]
    return record.with_rules(rules) if new else record


def reading_alike(old: Record, new: Record) -> Record:
    """Return `new`, with an idle rule for each text that it would now misread.

    Beside ``x = 1``, the text ``"1"`` stays text only while some rule names it.
    """
    lost = [
        Condition(name, "=", value)
        for name, reading in new.readings.items()
        for value in old.readings[name].known.values()
        if isinstance(value, str) and reading.read(value) != value
    ]
    idle = [Rule(Concept(str(condition)), (condition,)) for condition in lost]
    return new.with_rules([*idle, *new.rules]) if idle else new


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


def cost(record: Record) -> tuple[int, ...]:
    """Return what makes a theory hard to read, the worst first."""
    negated = [item for rule in record.rules for item in rule.body if item.negated]
    # To follow a negated concept, a reader has to turn all of its rules round.
    negations = sum([1 + isinstance(item, Concept) for item in negated])
    size = len(record.concepts), len(record.rules)
    return record.n_conditions, negations, record.depth, *size


def renumbering(record: Record) -> dict[str, str]:
    """Return the new names that call generated concepts c1, c2, ... in their order."""
    heads = dict.fromkeys(rule.head for rule in record.rules)
    old = [
        head.name
        for head in heads
        if isinstance(head, Concept) and GENERATED.fullmatch(head.name)
        if head.name not in record.given
    ]
    taken = {*record.readings, *record.scores, *record.given}
    return {a: b for a, b in zip(old, fresh_names(taken), strict=False) if a != b}
