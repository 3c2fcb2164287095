"""The moves. Each works on a node whose critical rows are known.

A move returns whether it changed the graph, and keeps `errors` up to date.
"""

import math

import numpy as np

from drnlib.search.circuit import NEGATED
from drnlib.search.kernel.compiled import below, compiled, popcount, uniform
from drnlib.search.kernel.graph import (
    connect,
    disconnect,
    find_input,
    new_node,
    node_of,
    opposite,
    own_rule,
    plain,
)
from drnlib.search.kernel.scoring import (
    ALL_ROWS,
    count_covered,
    errors_if,
    fill,
    focus,
    intersect,
    narrow,
)
from drnlib.search.kernel.state import BAD, GOOD, NONE, Buffers, State
from drnlib.search.tuning import BALANCE, DISCOUNT, DROP, JITTER, MAX_GROWN, MAX_INPUTS

# exp(-x) in steps of 1/16: a table is much faster than the function.
BOLTZMANN = np.append(np.exp(-np.arange(256) / 16), 0.0)


@compiled
def accept(s: State, errors: int, added_size: float) -> bool:
    """Decide on one proposal by the Metropolis rule."""
    rise = errors - s.errors + s.price * added_size
    if added_size > max(0, s.max_size - s.size):
        return False
    return rise <= 0 or uniform(s) < math.exp(-rise / s.temperature)


@compiled
def usable(s: State, node: int, room: int) -> bool:
    """Say whether a node may become an input: no cycle, and at most `room` high."""
    unfit = s.above[node] or s.is_root[node] or s.height[node] > room
    return (s.share > 0 or s.cone_size[node] > 0) and not unfit


@compiled
def freed_size(s: State, node: int, slot: int) -> float:
    """Return the size that goes if an input is dropped, with all that only it uses.

    Logic synthesis calls that the input's maximum fanout-free cone. A move that uses
    a node of the cone again must pay for the node's `cone_size`, which is set here.
    """
    for other in range(s.n_nodes):
        s.lost_uses[other], s.cone_size[other] = 0, 0
    if slot == NONE:
        return 0.0
    top, freed = node_of(s, s.inputs[node, slot]), 1.0
    if top < 0 or s.uses[top] > 1:
        return freed
    s.lost_uses[top] = 1
    for other in range(top, -1, -1):
        if s.lost_uses[other] == s.uses[other] > 0:
            s.cone_size[other] = s.fan_in[other] - DISCOUNT
            freed += s.cone_size[other]
            for j in range(s.fan_in[other]):
                child = node_of(s, s.inputs[other, j])
                if child >= 0:
                    s.lost_uses[child] += 1
    for other in range(top + 1):
        for j in range(s.fan_in[other] if s.cone_size[other] else 0):
            child = node_of(s, s.inputs[other, j])
            if child >= 0:
                s.cone_size[other] = min(
                    s.cone_size[other] + s.cone_size[child], freed - 1
                )
    return freed


@compiled
def scope_without(s: State, b: Buffers, node: int, dropped: int) -> None:
    """Set the scope to the rows on which the node's other inputs are all true."""
    fill(b.scope, ALL_ROWS)
    for slot in range(s.fan_in[node]):
        if slot != dropped:
            code = s.inputs[node, slot]
            intersect(b.scope, b.values[code >> 1], code)


@compiled
def open_conjunction(s: State, b: Buffers, node: int, dropped: int) -> int:
    """Prepare to AND something to a node, less one input. Return the errors so far."""
    scope_without(s, b, node, dropped)
    focus(s, b, False)
    s.forbidden = s.forbidden_at[node]
    return s.errors if dropped == NONE else errors_if(s, b, node, b.scope)


@compiled
def open_disjunction(s: State, b: Buffers, node: int, slot: int) -> None:
    """Prepare to OR something to one input of a node."""
    scope_without(s, b, node, slot)
    intersect(b.scope, b.values[s.n_literals + node], NEGATED)
    focus(s, b, True)
    s.forbidden = opposite(int(s.forbidden_at[node]))


@compiled
def added_errors(s: State, b: Buffers, code: int) -> int:
    """Return the errors that this input adds by being false on some rows in focus."""
    signal = code >> 1
    where_true = b.covered[GOOD, signal] - b.covered[BAD, signal]
    return where_true if code & 1 else s.total[GOOD] - s.total[BAD] - where_true


@compiled
def draw_input(s: State, b: Buffers, room: int, cost_of_none: float) -> int:
    """Draw an input, or NONE, with chance ``exp(-cost / T)``: the heat bath."""
    count_covered(s, b)
    n_literals, n_signals = s.n_literals, s.n_literals + s.n_nodes
    cost, total = b.cost, s.total[GOOD] - s.total[BAD]
    for signal in range(n_signals):
        where_true = b.covered[GOOD, signal] - b.covered[BAD, signal]
        cost[2 * signal], cost[2 * signal + 1] = total - where_true, where_true
    for node in range(s.n_nodes):
        extra = s.price * s.cone_size[node] if usable(s, node, room) else np.inf
        cost[2 * (n_literals + node)] += extra
        cost[2 * (n_literals + node) + 1] += extra
    for code in range(2 * n_signals if s.constrained else 0):
        if b.polarity[code] & s.forbidden:
            cost[code] = np.inf
    least = cost_of_none
    for signal in range(n_signals):
        least = min(least, min(cost[2 * signal], cost[2 * signal + 1]))
    scale, chances = 16 / s.temperature, 0.0
    for code in range(2 * n_signals):
        chances += BOLTZMANN[np.uint32(min((cost[code] - least) * scale, 256.0))]
        cost[code] = chances
    of_none = BOLTZMANN[np.uint32(min((cost_of_none - least) * scale, 256.0))]
    drawn = uniform(s) * (chances + of_none)
    if drawn < chances:
        for code in range(2 * n_signals):
            if drawn < cost[code]:
                return code
    return NONE


@compiled
def swap(s: State, b: Buffers, node: int) -> bool:
    """Mostly drop an input; then add one drawn from all candidates, or none."""
    full = s.size >= s.max_size or s.fan_in[node] == MAX_INPUTS
    drops = s.fan_in[node] > 0 and (full or uniform(s) < DROP)
    if full and not drops:
        return False
    slot = below(s, s.fan_in[node]) if drops else NONE
    if drops and s.fan_in[node] == 1 and not s.is_root[node]:
        return False
    freed = freed_size(s, node, slot)
    errors = open_conjunction(s, b, node, slot)
    # A node that is left with one input goes too.
    saved = 2 - DISCOUNT if drops and s.fan_in[node] == 2 else 1.0
    if s.replace or not drops:
        code = draw_input(s, b, s.max_depth - s.level[node], -s.price * saved)
    else:
        code = NONE if accept(s, errors, -freed) else s.inputs[node, slot]
    if code == (s.inputs[node, slot] if drops else NONE):
        return False
    if drops:
        disconnect(s, node, slot)
    if code != NONE:
        errors += added_errors(s, b, code)
        connect(s, node, code)
    s.errors = errors
    return True


@compiled
def pick_bad_row(s: State, b: Buffers) -> tuple[int, np.uint64]:
    """Draw a bad row in focus by its weight, as a word's number and one bit."""
    drawn, w, rows = below(s, s.total[BAD]), 0, ALL_ROWS
    for i in range(s.n_focused[BAD]):
        w, rows = b.focus_word[BAD, i], b.focus_rows[BAD, i]
        if drawn < popcount(rows) * b.weight[w]:
            break
        drawn -= popcount(rows) * b.weight[w]
    for _ in range(drawn // b.weight[w]):
        rows &= rows - np.uint64(1)
    return w, rows & ~(rows - np.uint64(1))


@compiled
def best_condition(s: State, b: Buffers, w: int, row: np.uint64, room: int) -> int:
    """Of the inputs true on a row, find one that keeps bad rows and sheds good ones."""
    count_covered(s, b)
    all_good, all_bad = s.total[GOOD], s.total[BAD]
    best, best_merit = NONE, 0.0
    balance = (all_bad / all_good) ** BALANCE
    base = math.sqrt(all_bad) - balance * math.sqrt(all_good)
    for signal in range(s.n_literals + s.n_nodes):
        node = signal - s.n_literals
        if node >= 0 and (s.cone_size[node] > 0 or not usable(s, node, room)):
            continue
        word = b.by_word[w, signal] if node < 0 else b.values[signal, w]
        negated = word & row == 0
        good, bad = b.covered[GOOD, signal], b.covered[BAD, signal]
        if negated:
            good, bad = all_good - good, all_bad - bad
        merit = math.sqrt(bad) - balance * math.sqrt(good) - base
        if merit > best_merit and not b.polarity[2 * signal + negated] & s.forbidden:
            merit *= 1 - JITTER * uniform(s)
            if merit > best_merit:
                best, best_merit = 2 * signal + negated, merit
    return best


@compiled
def grow_rule(s: State, b: Buffers, room: int) -> tuple[int, int]:
    """Build in `grown` an AND that covers bad rows in focus and few good ones.

    Returns the length of its best prefix, and the errors which that removes.
    """
    w, row = pick_bad_row(s, b)
    s.forbidden = opposite(int(s.forbidden))  # the rule will be negated
    best_length, best_removed, best_worth = 0, 0, -np.inf
    for length in range(1, MAX_GROWN + 1):
        if s.total[GOOD] == 0 or s.total[BAD] - s.price * length <= best_worth:
            break
        code = best_condition(s, b, w, row, room)
        if code == NONE:
            break
        s.grown[length - 1] = code
        narrow(s, b, code)
        removed = s.total[BAD] - s.total[GOOD]
        if length > 1 and removed - s.price * length > best_worth:
            best_length, best_removed = length, removed
            best_worth = removed - s.price * length
    return best_length, best_removed


@compiled
def grow(s: State, b: Buffers, node: int) -> bool:
    """Add the negation of a new AND to a node, perhaps in place of an input."""
    room = s.max_depth - s.level[node] - 1
    if room < 0:
        return False
    drops = s.fan_in[node] > 0 and uniform(s) < 0.5
    slot = below(s, s.fan_in[node]) if drops else NONE
    freed = freed_size(s, node, slot)
    errors = open_conjunction(s, b, node, slot)
    if s.total[BAD] == 0:
        return False
    length, removed = grow_rule(s, b, room)
    added = length + 1 - DISCOUNT - freed
    if length == 0 or not accept(s, errors - removed, added):
        return False
    if drops:
        disconnect(s, node, slot)
    rule = new_node(s)
    for i in range(length):
        connect(s, rule, s.grown[i])
    connect(s, node, plain(s, rule) + NEGATED)
    s.errors = errors - removed
    return True


@compiled
def split(s: State, b: Buffers, node: int) -> bool:
    """Replace an input ``c`` by ``c or x``, with `x` drawn from all candidates."""
    if s.fan_in[node] == 0:
        return False
    room, slot = s.max_depth - s.level[node] - 1, below(s, s.fan_in[node])
    child = node_of(s, s.inputs[node, slot])
    height = s.height[child] if child >= 0 else 0
    added = 2 - DISCOUNT
    if s.is_root[node] and s.fan_in[node] == 1:
        added = 1.0
    if height > room or s.size + added > s.max_size:
        return False
    freed_size(s, node, NONE)
    open_disjunction(s, b, node, slot)
    if s.total[BAD] == 0:
        return False
    code = draw_input(s, b, room, -s.price * added)
    if code == NONE:
        return False
    s.errors += added_errors(s, b, code)
    neither = new_node(s)
    connect(s, neither, disconnect(s, node, slot) ^ NEGATED)
    connect(s, neither, code)
    connect(s, node, plain(s, neither) + 1)
    return True


@compiled
def factor(s: State, node: int) -> bool:
    """Rewrite ``a b or a c`` as ``a (b or c)``. No row changes its class."""
    if s.fan_in[node] < 2 or s.level[node] + s.height[node] + 1 > s.max_depth:
        return False
    i, j = below(s, s.fan_in[node]), below(s, s.fan_in[node] - 1)
    j += j >= i
    one, other = own_rule(s, node, i), own_rule(s, node, j)
    if one == NONE or other == NONE:
        return False
    n_common = 0
    for slot in range(s.fan_in[one]):
        n_common += find_input(s, other, s.inputs[one, slot]) != NONE
    rest, other_rest = s.fan_in[one] - n_common, s.fan_in[other] - n_common
    if n_common == 0 or rest == 0 or other_rest == 0:
        return False
    new_nodes = 2 - (rest == 1) - (other_rest == 1) - (s.fan_in[node] == 2)
    if not accept(s, s.errors, new_nodes * (1 - DISCOUNT) - n_common):
        return False
    common, neither = new_node(s), new_node(s)
    for slot in range(s.fan_in[one] - 1, -1, -1):
        twin = find_input(s, other, s.inputs[one, slot])
        if twin != NONE:
            disconnect(s, other, twin)
            connect(s, common, disconnect(s, one, slot))
    connect(s, neither, disconnect(s, node, max(i, j)))
    connect(s, neither, disconnect(s, node, min(i, j)))
    connect(s, common, plain(s, neither) + 1)
    connect(s, node, plain(s, common) + 1)
    return True
