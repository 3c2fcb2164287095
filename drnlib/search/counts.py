"""Finding a count, such as "exactly two of these six", which AND and OR say badly.

A count gives each literal a sign: 1 to count it, -1 to count its negation, 0 to leave
it out. A local search looks for the signs whose total gives the labels the shortest
code. A count may stand inside a rule, so the code may also use a *context*: the values
of a few other conditions. The deep search is then offered the count's cut-offs.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from drnlib.search import tuning
from drnlib.search.circuit import Circuit
from drnlib.search.evidence import sample_rows
from drnlib.search.knowledge import offer
from drnlib.search.selection import Found, description_length
from drnlib.search.task import DEFAULT, Task
from drnlib.theory import Cutoff, Points, Rule
from drnlib.theory.record import Record, fresh_names


class Sample(NamedTuple):
    """A sample of a task's rows."""

    B: np.ndarray  # row, literal
    y: np.ndarray
    weights: np.ndarray
    price: float  # of naming a literal with its sign, in nats
    context: np.ndarray  # row: the values of the context's conditions, as bits
    n_context: int = 0


class Count(NamedTuple):
    """A count, and how well it tells the labels in its context."""

    nats: float  # for naming the literals and the context, and for the labels
    signs: np.ndarray
    size: int  # the conditions of both
    error_rate: float  # of guessing the commonest class for each context and total


def code_length(table: np.ndarray) -> np.ndarray:
    """Return the nats for the labels, from weights by class, context, total and more.

    A cell with n rows of k classes has the code of Krichevsky and Trofimov (1981),
    which takes about ``n * entropy + (k - 1) / 2 * ln(1 + pi * n)``.
    """
    n = table.sum(axis=0)
    entropy = n * np.log(n + 1e-9) - np.sum(table * np.log(table + 1e-9), axis=0)
    return np.sum(entropy + (len(table) - 1) / 2 * np.log1p(np.pi * n), axis=(0, 1))


def tabulate(rows: Sample, totals: np.ndarray | int = 0) -> np.ndarray:
    """Return the weights by class, context, the rows' `totals` and literal.

    There are two such tables: of the rows where the literal is false, and where true.
    """
    # There is a spare total at each end, so that rows can move up or down by one.
    shape = rows.y.max() + 1, 2**rows.n_context, np.ptp(totals) + 3
    places = rows.y, rows.context, totals - np.min(totals) + 1
    cells = np.ravel_multi_index(places, shape)
    order = np.argsort(cells)
    used, starts = np.unique(cells[order], return_index=True)
    true = np.zeros((math.prod(shape), rows.B.shape[1]), np.float32)
    true[used] = np.add.reduceat(rows.B[order] * rows.weights[order, None], starts)
    every = np.bincount(cells, rows.weights, len(true)).astype(np.float32)
    return np.reshape([np.maximum(every[:, None] - true, 0), true], (2, *shape, -1))


def split_lengths(rows: Sample) -> np.ndarray:
    """Return the nats for the labels if each literal in turn joined the context."""
    false, true = tabulate(rows)
    return code_length(false) + code_length(true)


def descend(rows: Sample, signs: np.ndarray) -> Count:
    """Make the best change of one sign by one, until none shortens the code."""
    signs, steps = signs.copy(), np.array([[-1], [1]])
    while True:
        false, true = tabulate(rows, rows.B[:, signs != 0] @ signs[signs != 0])
        table = false[..., 0] + true[..., 0]
        # A step moves the total of just those rows on which its literal is true.
        moved = [code_length(false + np.roll(true, step, axis=2)) for step in (-1, 1)]
        more_literals = abs(signs + steps) - abs(signs)
        rise = moved - code_length(table) + rows.price * more_literals
        rise[abs(signs + steps) > 1] = np.inf
        if rise.min() > -0.01:  # less may be a rounding error
            break
        step, literal = np.unravel_index(rise.argmin(), rise.shape)
        signs[literal] += steps[step, 0]
    size = abs(signs).sum() + rows.n_context
    error_rate = 1 - table.max(axis=0).sum() / table.sum()
    return Count(rows.price * size + code_length(table), signs, size, error_rate)


def best_count(rows: Sample, attributes: np.ndarray) -> Count:
    """Descend from no literal, from one of each attribute, and from a guess.

    In "exactly k" a single literal may say nothing, but the counted ones are correlated
    within a class. The principal Hessian direction (Li 1992) guesses from that.
    """
    target = rows.y == np.bincount(rows.y).argmax()
    means = np.bincount(rows.context, target) / np.bincount(rows.context).clip(1)
    residuals = (target - means[rows.context]).astype(np.float32) * rows.weights
    centred = rows.B - rows.B.mean(axis=0, dtype=np.float32)
    values, vectors = np.linalg.eigh((centred.T * residuals) @ centred)
    starts = np.zeros((3, len(values)), int)
    for signs, guess in (
        (starts[1], np.ones(len(values))),
        (starts[2], vectors[:, abs(values).argmax()]),
    ):
        order = np.argsort(-abs(guess), kind="stable")
        first = order[np.unique(attributes[order], return_index=True)[1]]
        strong = first[3 * abs(guess[first]) > abs(guess).max()]
        signs[strong] = np.sign(guess[strong])
    return min((descend(rows, signs) for signs in starts), key=attrgetter("nats"))


def contexts(rows: Sample, rules: list[np.ndarray]) -> Iterator[Sample]:
    """Widen the context by the literal or rule that tells most, while that pays."""
    wide, least = rows._replace(B=np.column_stack([rows.B, *rules])), math.inf
    for n in range(1, tuning.COUNT_CONTEXT + 1):
        nats = split_lengths(wide)
        if nats.min() + rows.price >= least:
            return
        least, context = nats.min(), 2 * wide.context + wide.B[:, nats.argmin()]
        wide = wide._replace(context=context, n_context=n)
        yield wide._replace(B=rows.B)


def find_count(task: Task, logic: Circuit, seed: int) -> tuple[np.ndarray, Count]:
    """Return the literals that were tried, and their best count.

    The rules of plain `logic` for the same task may serve as its context.
    """
    drawn, factors = sample_rows(task.y, task.counts, seed, tuning.COUNT_ROWS)
    B, weights = task.B[drawn], task.counts[drawn] * factors / factors.mean()
    price, no_context = math.log(2 * B.shape[1]), np.zeros(len(B), int)
    rows = Sample(B, task.y[drawn], weights.astype(np.float32), price, no_context)

    # Each attribute's most telling literal comes first, then each one's second.
    widths, nats = task.encoder.attributes_, split_lengths(rows)
    attributes = np.repeat(np.arange(len(widths)), widths)
    firsts = attributes.searchsorted(attributes)
    ranks = np.lexsort((nats, attributes)).argsort() - firsts
    tried = np.sort(np.lexsort((nats, ranks))[: tuning.COUNT_LITERALS])
    rows = rows._replace(B=B.take(tried, axis=1))

    bodies = (np.divmod(node, 2) for node in logic.nodes if node)
    rules = [(B[:, j] != no).all(axis=1) for j, no in bodies if j.max() < B.shape[1]]
    *narrower, widest = contexts(rows, rules)
    counts = [best_count(each, attributes[tried]) for each in (rows, widest)]
    # A wide context may have taken some of the count's own literals.
    for each in reversed(narrower):
        counts.append(descend(each, counts[-1].signs))
        if counts[-1].nats > counts[-2].nats:
            break
    return tried, min(counts, key=attrgetter("nats"))


def with_cutoffs(task: Task, literals: np.ndarray, signs: np.ndarray) -> Task:
    """Define a count as a score with a point for each line, and offer its cut-offs."""
    known, lines = task.definitions, []
    taken = {*known.uses, *task.encoder.domains_}
    name = next(fresh_names(taken, "count")) if "count" in taken else "count"
    for j, sign in zip(literals, signs if signs.sum() >= 0 else -signs, strict=True):
        literal = task.encoder.conditions_[j]
        item = task.offered.get(literal, literal)
        if sign < 0:
            has_opposite = literal.operator == "<=" and literal.column in task.complete
            item = replace(literal, operator=">") if has_opposite else ~item
        lines.append(Rule(Points(name, 1), (item,)))
    rules = [*known.rules[:-1], *lines, DEFAULT]
    definitions = Record(rules, task.encoder.orders_, given=known.given)
    return offer(task, definitions, [Cutoff(name, k) for k in range(len(lines))])


def with_count(
    task: Task,
    pool: Sequence[Found],
    search: Callable[[Task, int], Sequence[Found]],
    max_size: int,
    to_beat: float,
    seed: int,
) -> tuple[Task, Sequence[Found]]:
    """Make the deep `search` again with a count, if that shortens the description.

    Returns the task with the cut-offs, and its circuits, the best first. Their sizes
    include the count's lines. Unless the best is clearly better than the `pool`'s
    first, and the count errs less than `to_beat` or never, nothing changes.
    """
    tried, count = find_count(task, pool[0].circuit, seed)
    used, n_lines = count.signs != 0, int(abs(count.signs).sum())
    enough = tuning.COUNT_LEAD * description_length(task, pool[0])
    hope = Found(count.size + 1, count.error_rate * task.n_rows, pool[0].circuit)
    is_rival = hope.errors < to_beat or hope.errors < 0.01  # none, but for rounding
    is_short = description_length(task, hope) < enough and 2 < n_lines < max_size
    if not (is_rival and is_short):
        return task, pool

    longer, found = with_cutoffs(task, tried[used], count.signs[used]), []
    for size, errors, circuit in search(longer, max_size - n_lines):
        uses_count = max(circuit.literals(), default=0) >= 2 * task.B.shape[1]
        found.append(Found(size + n_lines * uses_count, errors, circuit))
    if description_length(task, found[0]) >= enough:
        return task, pool
    without = (f._replace(circuit=f.circuit.widened(longer.B.shape[1])) for f in pool)
    return longer, [*found, *without]
