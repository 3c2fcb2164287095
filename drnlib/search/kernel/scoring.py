"""Running the graph on packed rows, and scoring every candidate input at once."""

import numpy as np

from drnlib.search.circuit import NEGATED
from drnlib.search.kernel.compiled import compiled, popcount
from drnlib.search.kernel.graph import node_of
from drnlib.search.kernel.state import BAD, GOOD, Buffers, State

NO_ROWS, ALL_ROWS = np.uint64(0), ~np.uint64(0)


@compiled
def sign(code: int) -> np.uint64:
    """Return the word that, by exclusive or, gives a signal this input's sign."""
    return ALL_ROWS if code & 1 else NO_ROWS


@compiled
def fill(rows: np.ndarray, word: np.uint64) -> None:
    """Set every word."""
    for w in range(len(rows)):
        rows[w] = word


@compiled
def intersect(rows: np.ndarray, values: np.ndarray, code: int) -> None:
    """Keep the rows on which an input with these values is true."""
    flip = sign(code)
    for w in range(len(rows)):
        rows[w] &= values[w] ^ flip


@compiled
def keep_right(right: np.ndarray, root: np.ndarray, rank: np.ndarray, k: int) -> None:
    """Keep the rows that root `k` takes if they are its class, or passes if later."""
    for w in range(len(right)):
        wanted = root[w] ^ (ALL_ROWS if rank[w] == k else NO_ROWS)
        right[w] &= wanted | (ALL_ROWS if rank[w] < k else NO_ROWS)


@compiled
def evaluate(s: State, b: Buffers) -> None:
    """Compute every node's values, and which rows are classified right."""
    for node in range(s.n_nodes):
        rows = b.values[s.n_literals + node]
        fill(rows, ALL_ROWS)
        for slot in range(s.fan_in[node]):
            code = s.inputs[node, slot]
            intersect(rows, b.values[code >> 1], code)
    fill(b.right, ALL_ROWS)
    for k in range(s.n_roots):
        keep_right(b.right, b.values[s.n_literals + s.roots[k]], b.rank, k)


@compiled
def count_errors(b: Buffers) -> int:
    """Weigh the rows that are classified wrong."""
    errors = 0
    for w in range(len(b.right)):
        errors += popcount(b.present[w] & ~b.right[w]) * b.weight[w]
    return errors


@compiled
def invert(s: State, b: Buffers, chosen: int) -> None:
    """Invert a node on all rows, and recompute the nodes above it."""
    for node in range(s.n_nodes):
        s.above[node] = node == chosen
    fill(b.inverted[chosen], ALL_ROWS)
    intersect(b.inverted[chosen], b.values[s.n_literals + chosen], NEGATED)
    for node in range(chosen + 1, s.n_nodes):
        for slot in range(s.fan_in[node]):
            child = node_of(s, s.inputs[node, slot])
            s.above[node] |= child >= 0 and s.above[child]
        if not s.above[node]:
            continue
        fill(b.inverted[node], ALL_ROWS)
        for slot in range(s.fan_in[node]):
            code = s.inputs[node, slot]
            child = node_of(s, code)
            moved = child >= 0 and s.above[child]
            values = b.inverted[child] if moved else b.values[code >> 1]
            intersect(b.inverted[node], values, code)


@compiled
def find_critical(s: State, b: Buffers, node: int) -> None:
    """Find the rows that need this node true (good) and that need it false (bad).

    All others are its observability don't-cares, as logic synthesis calls them.
    """
    invert(s, b, node)
    right_if_inverted = b.scope
    fill(right_if_inverted, ALL_ROWS)
    for k in range(s.n_roots):
        root = s.roots[k]
        values = b.inverted[root] if s.above[root] else b.values[s.n_literals + root]
        keep_right(right_if_inverted, values, b.rank, k)
    values = b.values[s.n_literals + node]
    for w in range(len(values)):
        critical = (b.right[w] ^ right_if_inverted[w]) & b.present[w]
        b.critical[BAD, w] = critical & (values[w] ^ b.right[w])
        b.critical[GOOD, w] = critical ^ b.critical[BAD, w]


@compiled
def errors_if(s: State, b: Buffers, node: int, rows: np.ndarray) -> int:
    """Return the errors there would be if the node were true on just these rows."""
    values, errors = b.values[s.n_literals + node], s.errors
    for w in range(len(rows)):
        changed = (values[w] ^ rows[w]) & (b.critical[GOOD, w] | b.critical[BAD, w])
        spoilt, mended = changed & b.right[w], changed & ~b.right[w]
        errors += (popcount(spoilt) - popcount(mended)) * b.weight[w]
    return errors


@compiled
def focus(s: State, b: Buffers, mirrored: bool) -> None:
    """List the words with critical rows in scope; scoring skips all others.

    Under a negation, good and bad rows change places: that is `mirrored`.
    """
    for kind in range(2):
        critical, n, total = b.critical[kind ^ mirrored], 0, 0
        for w in range(len(critical)):
            rows = critical[w] & b.scope[w]
            b.focus_word[kind, n], b.focus_rows[kind, n] = w, rows
            total += popcount(rows) * b.weight[w]
            n += rows != 0
        s.n_focused[kind], s.total[kind] = n, total


@compiled
def narrow(s: State, b: Buffers, code: int) -> None:
    """Keep in focus only the rows on which this input is true."""
    values, flip = b.values[code >> 1], sign(code)
    for kind in range(2):
        n, total = 0, 0
        for i in range(s.n_focused[kind]):
            w = b.focus_word[kind, i]
            rows = b.focus_rows[kind, i] & (values[w] ^ flip)
            b.focus_word[kind, n], b.focus_rows[kind, n] = w, rows
            total += popcount(rows) * b.weight[w]
            n += rows != 0
        s.n_focused[kind], s.total[kind] = n, total


@compiled
def count_covered(s: State, b: Buffers) -> None:
    """Weigh the good and the bad rows in focus that each signal is true on.

    This is where the time goes. The loop over literals is vectorised.
    """
    n_literals, n_nodes = b.by_word.shape[1], s.n_nodes
    for kind in range(2):
        covered = b.covered[kind]
        for signal in range(n_literals + n_nodes):
            covered[signal] = 0
        of_nodes, nodes = covered[n_literals:], b.values[n_literals:]
        for i in range(s.n_focused[kind]):
            w, rows = np.uint64(b.focus_word[kind, i]), b.focus_rows[kind, i]
            literals, weight = b.by_word[w], np.int64(np.uint32(b.weight[w]))
            for literal in range(n_literals):
                covered[literal] += popcount(literals[literal] & rows) * weight
            for node in range(n_nodes):
                of_nodes[node] += popcount(nodes[node, w] & rows) * weight
