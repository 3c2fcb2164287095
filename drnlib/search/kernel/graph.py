"""Editing the graph, and bringing it back to its normal form."""

from drnlib.search.kernel.compiled import compiled
from drnlib.search.kernel.state import NEGATIVE, NONE, Buffers, State
from drnlib.search.tuning import MAX_INPUTS


@compiled
def node_of(s: State, code: int) -> int:
    """Return the node behind an input. For a literal, the number is negative."""
    return (code >> 1) - s.n_literals


@compiled
def plain(s: State, node: int) -> int:
    """Return the input that is this node, not negated."""
    return 2 * (s.n_literals + node)


@compiled
def new_node(s: State) -> int:
    """Add a node without inputs."""
    node = s.n_nodes
    s.n_nodes += 1
    s.fan_in[node], s.is_root[node] = 0, False
    return node


@compiled
def find_input(s: State, node: int, code: int) -> int:
    """Return the place of an input in a node, or NONE."""
    for slot in range(s.fan_in[node]):
        if s.inputs[node, slot] == code:
            return slot
    return NONE


@compiled
def connect(s: State, node: int, code: int) -> None:
    """Give a node an input, unless it has it."""
    if find_input(s, node, code) == NONE:
        s.inputs[node, s.fan_in[node]] = code
        s.fan_in[node] += 1


@compiled
def disconnect(s: State, node: int, slot: int) -> int:
    """Take an input from a node and return it. The last input takes its place."""
    code = s.inputs[node, slot]
    s.fan_in[node] -= 1
    s.inputs[node, slot] = s.inputs[node, s.fan_in[node]]
    return code


@compiled
def sort_nodes(s: State) -> int:
    """List in `order` the nodes that a root needs, inputs first, and count them."""
    for node in range(s.n_nodes):
        s.next_input[node] = 0
    n_sorted = 0
    for k in range(s.n_roots):
        s.stack[0], top = s.roots[k], 0
        while top >= 0:
            node = s.stack[top]
            if s.next_input[node] == s.fan_in[node]:
                s.order[n_sorted] = node
                n_sorted, top = n_sorted + 1, top - 1
                continue
            child = node_of(s, s.inputs[node, s.next_input[node]])
            s.next_input[node] += 1
            if child >= 0 and s.next_input[child] == 0:
                top += 1
                s.stack[top] = child
    return n_sorted


@compiled
def bypass_wires(s: State, n_sorted: int) -> None:
    """Replace each node of one input by that input, and count the others' uses."""
    for i in range(n_sorted):
        node = s.order[i]
        n_inputs, s.fan_in[node], s.uses[node] = s.fan_in[node], 0, 0
        for slot in range(n_inputs):
            code = s.inputs[node, slot]
            child = node_of(s, code)
            if child >= 0 and s.fan_in[child] == 1:
                code = s.inputs[child, 0] ^ (code & 1)
            connect(s, node, code)
        if s.fan_in[node] > 1 or s.is_root[node]:
            for slot in range(s.fan_in[node]):
                child = node_of(s, s.inputs[node, slot])
                if child >= 0:
                    s.uses[child] += 1


@compiled
def merge_ands(s: State, n_sorted: int) -> None:
    """Move the inputs of a plain AND into its only user."""
    for i in range(n_sorted):
        node = s.order[i]
        if s.uses[node] == 0 and not s.is_root[node]:
            continue
        for slot in range(s.fan_in[node] - 1, -1, -1):
            code = s.inputs[node, slot]
            child = node_of(s, code)
            if child < 0 or code & 1 or s.uses[child] > 1:
                continue
            if s.fan_in[node] + s.fan_in[child] <= MAX_INPUTS:
                disconnect(s, node, slot)
                s.uses[child] = 0
                for j in range(s.fan_in[child]):
                    connect(s, node, s.inputs[child, j])


@compiled
def write(s: State, n_sorted: int) -> None:
    """Store the nodes that are in use, numbered in their order."""
    end, n_kept = 1 + s.n_roots, 0
    for i in range(n_sorted):
        node = s.order[i]
        if s.uses[node] == 0 and not s.is_root[node]:
            continue
        s.renamed[node], s.stored[end] = n_kept, s.fan_in[node]
        for slot in range(s.fan_in[node]):
            code = s.inputs[node, slot]
            child = node_of(s, code)
            if child >= 0:
                code = plain(s, s.renamed[child]) + (code & 1)
            s.stored[end + 1 + slot] = code
        end, n_kept = end + 1 + s.fan_in[node], n_kept + 1
    s.stored[0] = n_kept
    for k in range(s.n_roots):
        s.stored[1 + k] = s.renamed[s.roots[k]]


@compiled
def read(s: State) -> int:
    """Make the stored graph the current one, and return the length it takes."""
    s.n_nodes, end = s.stored[0], 1 + s.n_roots
    for node in range(s.n_nodes):
        s.fan_in[node], s.is_root[node] = s.stored[end], False
        for slot in range(s.fan_in[node]):
            s.inputs[node, slot] = s.stored[end + 1 + slot]
        end += 1 + s.fan_in[node]
    for k in range(s.n_roots):
        s.roots[k] = s.stored[1 + k]
        s.is_root[s.roots[k]] = True
    return end


@compiled
def measure(s: State) -> None:
    """Work out each node's uses, height and level."""
    for node in range(s.n_nodes):
        s.uses[node], s.height[node], s.level[node] = 0, 1, 1
        for slot in range(s.fan_in[node]):
            child = node_of(s, s.inputs[node, slot])
            if child >= 0:
                s.uses[child] += 1
                s.height[node] = max(s.height[node], s.height[child] + 1)
    for node in range(s.n_nodes - 1, -1, -1):
        for slot in range(s.fan_in[node]):
            child = node_of(s, s.inputs[node, slot])
            if child >= 0:
                s.level[child] = max(s.level[child], s.level[node] + 1)


@compiled
def opposite(polarity: int) -> int:
    """Return the polarity under a negation: its two bits change places."""
    return (polarity & 1) << 1 | polarity >> 1


@compiled
def propagate_polarity(s: State, b: Buffers) -> None:
    """Pass the polarities up from the literals, and the forbidden ones down."""
    for node in range(s.n_nodes):
        polarity = 0
        for slot in range(s.fan_in[node]):
            polarity |= b.polarity[s.inputs[node, slot]]
        b.polarity[plain(s, node)] = polarity
        b.polarity[plain(s, node) + 1] = opposite(polarity)
        s.forbidden_at[node] = NEGATIVE if s.is_root[node] else 0
    for node in range(s.n_nodes - 1, -1, -1):
        for slot in range(s.fan_in[node]):
            code, forbidden = s.inputs[node, slot], int(s.forbidden_at[node])
            child = node_of(s, code)
            if child >= 0:
                s.forbidden_at[child] |= opposite(forbidden) if code & 1 else forbidden


@compiled
def own_rule(s: State, node: int, slot: int) -> int:
    """Return the node behind an input if it is negated and used only here, or NONE."""
    code = s.inputs[node, slot]
    child = node_of(s, code)
    return child if child >= 0 and code & 1 and s.uses[child] == 1 else NONE


@compiled
def printed_size(s: State) -> int:
    """Count the conditions, with as many nodes as possible printed as rule bodies.

    A negated input that nothing else uses can print as one rule of its user, and then
    needs no mention. But a rule's body cannot have rules in turn, so the most such
    nodes are a maximum matching in a tree, found by dynamic programming.
    """
    size = 0
    for node in range(s.n_nodes):
        s.rules[node], s.rules_if_body[node] = 0, 0
        for slot in range(s.fan_in[node]):
            child = own_rule(s, node, slot)
            if child != NONE:
                s.rules[node] += max(s.rules[child], 1 + s.rules_if_body[child])
                s.rules_if_body[node] += s.rules[child]
        # Described for the other class, a root's only input becomes the root.
        if s.is_root[node] and s.either_class and s.fan_in[node] == 1:
            s.rules[node] = s.rules_if_body[node] + (own_rule(s, node, 0) != NONE)
        size += s.fan_in[node] - (s.rules[node] - s.rules_if_body[node])
    return size


@compiled
def tidy(s: State) -> int:
    """Restore the normal form after an edit, and return the stored length."""
    n_sorted = sort_nodes(s)
    bypass_wires(s, n_sorted)
    merge_ands(s, n_sorted)
    write(s, n_sorted)
    length = read(s)
    measure(s)
    s.size = printed_size(s)
    return length
