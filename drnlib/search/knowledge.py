"""Background knowledge: concepts that a search is offered as if they were literals.

A search sees each as one more Boolean column, at the price of one condition. When a
theory is written, `defined` puts the definitions of those that it uses back in.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from drnlib._common.notices import warn
from drnlib.data.encoding import Encoder, check_size
from drnlib.search.task import DEFAULT, Task, has_order, trend
from drnlib.theory import Concept, Condition, Cutoff, Theory
from drnlib.theory.columns import Table
from drnlib.theory.concepts import meaning, merged
from drnlib.theory.evaluate import condition_matrix, item_matrix
from drnlib.theory.logic.points import lifted, span
from drnlib.theory.record import Record, fresh_names
from drnlib.theory.rules import Item, Orders, both_signs

E = TypeVar("E", bound=Encoder)


def with_knowledge(task: Task, knowledge: Any) -> Task:
    """Offer each concept of a text, a `Theory` or a list of them.

    Examples
    --------
    >>> from drnlib.search.task import make_task
    >>> task = make_task({"age": [10, 15, 40]}, [0, 1, 0])
    >>> task = with_knowledge(task, "teen :- age > 12, age <= 19.")
    >>> (task.B[:, -1] == task.y).all()
    np.True_
    """
    if knowledge is None:
        return task
    known = as_record(knowledge, task.encoder.orders_)
    check_against_table(known, task)
    return offer(task, known, [Concept(name) for name in known.concepts])


def as_record(knowledge: Any, orders: Orders) -> Record:
    """Put a text, a `Theory` or a list of them together."""
    parts = knowledge if isinstance(knowledge, list | tuple) else [knowledge]
    if odd := [part for part in parts if not isinstance(part, str | Theory)]:
        raise ValueError(
            "knowledge must be rules as text, a Theory, or a list of them, not "
            f"{type(odd[0]).__name__}. For what a learner has learnt, pass its "
            "theory_.as_concept(name)."
        )
    return merged([p if isinstance(p, str) else p.record for p in parts], orders)


def check_against_table(known: Record, task: Task) -> None:
    """Refuse a column that the table lacks, and warn of a value that it never has."""
    Table(task.X).require(known.readings, "knowledge needs more than X has: X")
    check_orders(task.encoder, known.orders, "knowledge")
    tests = list({plain(c): None for c in known.conditions if c.operator == "="})
    holds = condition_matrix(tests, task.X, known.orders).T if tests else np.empty(0)
    if never := [
        f"'{c}'" for c, rows in zip(tests, holds, strict=True) if not rows.any()
    ]:
        warn(
            f"knowledge tests {', '.join(never[:10])}, which no training row has. "
            "Check the spelling of the value."
        )


def offer(task: Task, definitions: Record, items: Sequence[Concept | Cutoff]) -> Task:
    """Add a literal for each of some concepts, or cut-offs of scores.

    The `definitions` end with a default rule. A name that the task has must mean the
    same in them.
    """
    pushes = directions(definitions, task)
    if unsafe := [item for item in items if len(pushes[item.name]) > 1]:
        items = [item for item in items if item not in unsafe]
        if names := [str(item) for item in unsafe if item.name in definitions.given]:
            warn(
                f"The concept(s) {names} could break monotonic_cst, and are not "
                "offered: they do not follow a constrained column in one direction."
            )
    # No column of a table has such a name.
    offered = {Condition(f"\0{item}"): item for item in items}
    signs = {c.column: sum(pushes[item.name]) for c, item in offered.items()}
    check_size(len(task.y), task.B.shape[1] + len(items))
    known = task.definitions
    new = definitions.uses.keys() - known.uses.keys()
    return replace(
        task,
        B=np.hstack([task.B, item_matrix(definitions, items, task.X)]),
        encoder=extended(task.encoder, offered, definitions.orders),
        monotone={**task.monotone, **{n: sign for n, sign in signs.items() if sign}},
        offered={**task.offered, **offered},
        definitions=Record(
            [*known.rules[:-1], *definitions.definitions(new), DEFAULT],
            known.orders | definitions.orders,
            given=known.given | definitions.given,
        ),
    )


def directions(record: Record, task: Task) -> dict[str, set[int]]:
    """Say how each concept or score moves when constrained columns favour class 1.

    The set holds 1 if it can rise, and -1 if it can fall.
    """
    pushes: dict[str, set[int]] = {}
    monotone, ends = task.monotone, as_comparisons(task)

    def of_item(item: Item) -> set[int]:
        if not isinstance(item, Condition):
            return {-way if item.negated else way for way in pushes[item.name]}
        if item.column not in monotone:
            return set()
        return (
            {monotone[item.column] * trend(item)} - {0} if has_order(item) else {1, -1}
        )

    for name in record.uses:
        lines = record.scores.get(name) or [(1, body) for body in record.bodies(name)]
        pushes[name] = {
            way if points > 0 else -way
            for points, body in lines
            for item in body
            for way in of_item(ends.get(item, item))
        }
    return pushes


def as_comparisons(task: Task) -> dict[Item, Item]:
    """Map ``=`` at either end of a constrained column's order to ``<=`` or ``>``."""
    pairs = []
    for name, order in task.encoder.orders_.items():
        if name in task.monotone and len(order) > 1:
            pairs += [
                (Condition(name, "=", order[0]), Condition(name, "<=", order[0])),
                (Condition(name, "=", order[-1]), Condition(name, ">", order[-2])),
            ]
    return both_signs(pairs)


def defined(
    record: Record, definitions: Record, offered: Mapping[Condition, Item]
) -> Record:
    """Replace the offered literals by their concepts, with the definitions first."""
    used = [offered[plain(c)] for c in record.conditions if plain(c) in offered]
    taken = {*record.uses, *definitions.uses, *record.readings}
    for name in sorted(record.uses.keys() & definitions.uses.keys()):
        new = next(fresh_names(taken, name.rstrip("0123456789")))
        record, taken = record.renamed({name: new}), taken | {new}
    items = both_signs(offered.items())
    needed = definitions.below(definitions.used(used))
    # "is highest" compares all scores, so none of these must outdo the classes' own.
    if tops := [span(own)[1] for s, own in definitions.scores.items() if s in needed]:
        record = lifted(record, max(tops))
    rules = definitions.definitions(needed)
    rules += [rule.with_items(items) for rule in record.rules]
    orders = definitions.orders | record.orders
    return Record(rules, orders, record.odds, record.domains, definitions.given)


def linked(draft: Theory, task: Task) -> Theory:
    """Give a draft the known concepts that it names without defining them."""
    record, known = draft.record, task.definitions
    for name in record.uses.keys() & known.uses.keys():
        if meaning(record, name) != meaning(known, name):
            raise ValueError(
                f"init and knowledge have different definitions of {name!r}. Give one "
                "of them another name."
            )
    bare = record.readings.keys() & known.concepts.keys() - set(Table(task.X).names)
    items = both_signs((Condition(name), Concept(name)) for name in bare)
    rules = known.definitions(known.below(bare).keys() - record.uses.keys())
    rules += [rule.with_items(items) for rule in record.rules]
    orders, given = known.orders | record.orders, known.given | record.given
    return Theory(rules, orders, record.odds, given=given)


def with_draft(task: Task, draft: Theory) -> tuple[Task, Theory]:
    """Add all that a draft tests to a task, and write the draft in those literals."""
    record = draft.record
    check_orders(task.encoder, record.orders, "init")
    if new := [name for name in record.given if name not in task.definitions.uses]:
        given = record.with_rules([*record.definitions(record.given), DEFAULT], odds=())
        task = offer(task, given, [Concept(n) for n in given.concepts if n in new])
    literals = both_signs((item, literal) for literal, item in task.offered.items())
    literals |= as_comparisons(task)
    rules = [rule.with_items(literals) for rule in record.rules]
    record = Record(rules, {**task.encoder.orders_, **record.orders}, record.odds)
    needed = record.needed.keys() - draft.record.given  # "is highest" needs all scores
    rules = record.definitions(needed) + record.decisions
    draft = Theory(rules, record.orders, record.odds)

    encoder = extended(task.encoder, map(plain, draft.record.conditions), draft.orders)
    if own := encoder.conditions_[task.B.shape[1] :]:
        more = condition_matrix(own, task.X, encoder.orders_)
        task = replace(task, B=np.hstack([task.B, more]), encoder=encoder)
    return task, draft


def extended(encoder: E, conditions: Iterable[Condition], orders: Orders) -> E:
    """Return an encoder whose literals end with those conditions that it lacked."""
    longer = copy(encoder)
    longer.conditions_ = list(dict.fromkeys([*encoder.conditions_, *conditions]))
    n_new = len(longer.conditions_) - len(encoder.conditions_)
    longer.attributes_ = encoder.attributes_ + [1] * n_new
    longer.orders_ = {**encoder.orders_, **{k: tuple(v) for k, v in orders.items()}}
    return longer


def check_orders(encoder: Encoder, orders: Orders, source: str) -> None:
    """Refuse rules that order a column otherwise than the table does."""
    for column, order in orders.items():
        if tuple(order) != encoder.orders_.get(column, tuple(order)):
            raise ValueError(
                f"{source} orders {column!r} as {list(order)}, but X as "
                f"{list(encoder.orders_[column])}. Make them the same."
            )


def plain(condition: Condition) -> Condition:
    """Return a condition without its ``not``."""
    return replace(condition, negated=False)
