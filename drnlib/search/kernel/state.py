"""The named state of one annealing run.

The graph is coded as `drnlib.search.circuit` describes.

A graph's *size* is the number of conditions that it prints in: its inputs, less one
for each node that prints as the body of a rule and so needs no mention. The moves
estimate it more cheaply: they count every input, less a `DISCOUNT` for each node.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from drnlib.search.tuning import (
    MAX_CLASSES,
    MAX_GROWN,
    MAX_INPUTS,
    MAX_NODES,
    MAX_SIZE,
    Moves,
)

# A stored graph is its number of nodes, the roots, and each node's fan-in and inputs.
STORED_LENGTH = 1 + MAX_CLASSES + MAX_NODES + 2 * MAX_SIZE

NEVER = 2**60

GOOD, BAD = 0, 1
NONE = -1
# An input's *polarity* in the columns with a monotone constraint, as two bits. It has
# POSITIVE if some such column makes it true on the way to the default class, and
# NEGATIVE if some makes it false. A root must have no NEGATIVE input.
POSITIVE, NEGATIVE = 1, 2


def per_node(dtype: str) -> tuple[str, int]:
    """Describe a field with an entry for each node."""
    return dtype, MAX_NODES


FIELDS = {
    # The graph. Between moves, each node comes after its inputs.
    "n_literals": "i8",
    "n_nodes": "i8",
    "n_roots": "i8",
    "roots": ("i8", MAX_CLASSES),
    "fan_in": per_node("i8"),
    "inputs": ("i8", (MAX_NODES, MAX_INPUTS)),
    # What follows from it.
    "is_root": per_node("u1"),
    "uses": per_node("i8"),
    "height": per_node("i8"),  # the most nodes on a path down, this one included
    "level": per_node("i8"),  # the most nodes on a path up, this one included
    "rules": per_node("i8"),  # the most nodes below that can print as rule bodies
    "rules_if_body": per_node("i8"),  # the same, if this node is one itself
    "forbidden_at": per_node("u1"),  # the polarities that its inputs must not have
    "size": "i8",
    "errors": "i8",
    # The run's settings. `price` is that of one unit of size, in errors.
    "seed": "u8",
    "temperature": "f8",
    "price": "f8",
    "max_depth": "i8",
    "max_size": "f8",
    "either_class": "u1",  # may the rules describe the other of two classes?
    "constrained": "u1",  # has any literal a polarity?
    **dict.fromkeys(Moves._fields, "f8"),
    # The move in hand.
    "above": per_node("u1"),  # the chosen node, and those that depend on it
    "lost_uses": per_node("i8"),  # the uses that go with the dropped input
    "cone_size": per_node("f8"),  # what dropping an input frees of this node and below
    "forbidden": "u1",  # the polarities that a new input must not have
    "n_focused": ("i8", 2),  # GOOD or BAD: the entries of `Buffers.focus_word`
    "total": ("i8", 2),  # GOOD or BAD: the weight of the rows in focus
    "grown": ("i8", MAX_GROWN),  # the inputs of a new rule
    # Room for tidying.
    "order": per_node("i8"),
    "stack": per_node("i8"),
    "next_input": per_node("i8"),
    "renamed": per_node("i8"),
    "stored": ("i4", STORED_LENGTH),
}
STATE = np.dtype(list(FIELDS.items()), align=True)

# One record of that type. Compiled code passes it by address, at no cost.
State: TypeAlias = Any


class Buffers(NamedTuple):
    """The arrays whose length depends on the table. Rows are packed 64 to a word.

    A row is *good* for a node if it is classified right only while the node is true,
    and *bad* if only while it is false. Those that a move can change are *in focus*.
    """

    by_word: np.ndarray  # word, literal
    values: np.ndarray  # signal, word
    inverted: np.ndarray  # node, word: the values while the chosen node is inverted
    present: np.ndarray  # word: the bits that are rows, not padding
    weight: np.ndarray  # word: the weight of each of its rows
    rank: np.ndarray  # word: the place of its rows' class among the roots
    right: np.ndarray  # word: the rows that are classified right
    critical: np.ndarray  # GOOD or BAD, word
    scope: np.ndarray  # word: the rows on which a new input would decide the node
    focus_word: np.ndarray  # GOOD or BAD, entry: the words with such rows in scope
    focus_rows: np.ndarray  # GOOD or BAD, entry: those rows
    covered: np.ndarray  # GOOD or BAD, signal: the weight in focus where it is true
    cost: np.ndarray  # input: what adding it would cost
    polarity: np.ndarray  # input


class Front(NamedTuple):
    """A Pareto front: for each size, the fewest errors seen, and that stored graph."""

    errors: np.ndarray
    graphs: np.ndarray


def new_buffers(
    by_word: np.ndarray,
    present: np.ndarray,
    weight: np.ndarray,
    rank: np.ndarray,
    signs: np.ndarray,
) -> Buffers:
    """Set up the arrays of one run. Those passed in are only read.

    `signs` has 1 for a literal of positive polarity, and -1 for one of negative.
    """
    n_words, n_literals = by_word.shape
    n_signals = n_literals + MAX_NODES
    values = np.empty((n_signals, n_words), dtype=np.uint64)
    values[:n_literals] = by_word.T
    polarity = np.zeros((n_signals, 2), dtype=np.uint8)
    polarity[np.flatnonzero(signs > 0)] = POSITIVE, NEGATIVE
    polarity[np.flatnonzero(signs < 0)] = NEGATIVE, POSITIVE
    return Buffers(
        by_word=by_word,
        values=values,
        inverted=np.empty((MAX_NODES, n_words), dtype=np.uint64),
        present=present,
        weight=weight,
        rank=rank,
        right=np.empty(n_words, dtype=np.uint64),
        critical=np.empty((2, n_words), dtype=np.uint64),
        scope=np.empty(n_words, dtype=np.uint64),
        focus_word=np.empty((2, n_words + 1), dtype=np.int64),
        focus_rows=np.empty((2, n_words + 1), dtype=np.uint64),
        covered=np.empty((2, n_signals), dtype=np.int64),
        cost=np.empty(2 * n_signals),
        polarity=polarity.ravel(),
    )


def new_front() -> Front:
    """Set up a front on which nothing has been seen."""
    graphs = np.empty((MAX_SIZE + 1, STORED_LENGTH), dtype=np.int32)
    return Front(np.full(MAX_SIZE + 1, NEVER), graphs)
