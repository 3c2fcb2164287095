"""A picture of a rule network: literals on the left, the output on the right."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from drnlib.network import Flip, RuleNetwork
from drnlib.viz import style
from drnlib.viz.idle import VARIES, busy_nodes, constants
from drnlib.viz.palette import FAINT, GATES, GREY, INK, PAPER

MAX_NODES, MAX_EDGES = 1_000, 20_000
LOOKS = {"literal": (INK, "D"), **GATES}
FLIPS = {True: ("added", "-"), False: ("dropped", ":")}
# Up to this width a layer keeps the order of its matrix, so that they can be compared.
NARROW = 12
ALL_LITERALS = 32


def draw_network(
    network: RuleNetwork,
    literals: Any = None,
    row: ArrayLike | None = None,
    *,
    B: ArrayLike | None = None,
    names: Sequence[Sequence[str]] = (),
    flips: Iterable[Flip] = (),
) -> style.Figure:
    """Draw ANDs as squares, ORs as circles, and a line for each weight that is set.

    A node is *idle*, and faded, if it is constant or reaches the output only
    through constant nodes. Layers of more than 12 nodes are sorted so that fewer
    lines cross, and of more than 32 literals only those in use are drawn.

    Parameters
    ----------
    network : RuleNetwork
        With at most 1,000 nodes in a layer and 20,000 weights set.
    literals : Literals or list of str, optional
        The fitted encoder, or the literals' names.
    row : Boolean array, optional
        One row of literals. The nodes that are true on it are filled.
    B : Boolean matrix, optional
        Rows on which to judge whether a node is constant. Without them, only the
        weights are looked at, which misses the likes of ``a and not a``.
    names : list of lists of str, optional
        Labels for the nodes of each layer after the literals.
    flips : list of Flip, optional
        Weights to mark: with a thick line if set, with a dotted one if not.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> from drnlib import RuleNetwork
    >>> xor = RuleNetwork([[[0, 1], [1, 0], [1, 0], [0, 1]], [[1], [1]]])
    >>> figure = xor.draw(["not a", "a", "not b", "b"], row=[0, 1, 1, 0])
    """
    labels = [literal_names(network, literals), *checked_names(network, names)]
    marked = [(f[0], s, f[2]) for f in flips for s in (f[1], *Flip(*f).drops)]
    constant = constants(network, B)
    busy = busy_nodes(network, constant)
    values = None if row is None else row_values(network, row)
    order = node_order(network, busy, {s for layer, s, _ in marked if layer == 0})
    widest = max(map(len, order))
    if widest > MAX_NODES or sum(W.sum() for W in network.weights) > MAX_EDGES:
        raise ValueError(
            f"A picture takes at most {MAX_NODES:,} nodes in a layer and "
            f"{MAX_EDGES:,} weights that are set. Print the network's theory instead."
        )

    # Lengths are in inches. `pitch` is the distance between nodes of the widest layer.
    pitch = min(max(3.2 / widest, 0.16), 0.5, 16 / widest)
    span = max(widest * pitch, 1.0)
    # Most lines are in the first gap, so a wide network gets more room there.
    columns = [-1 if widest > NARROW else 0, *range(1, len(order))]
    places = [np.zeros((size, 2)) for size in network.sizes]
    for place, x, nodes in zip(places, columns, order, strict=True):
        place[:, 0] = x
        place[nodes, 1] = span * (1 - (np.arange(len(nodes)) + 0.5) / len(nodes))

    fig = style.figure(span + 0.8, max(style.WIDTH, 0.6 * len(order)))
    ax = fig.subplots()
    margin = 0.05 * (columns[-1] - columns[0])
    ax.set(xlim=(columns[0] - margin, columns[-1] + 2 * margin), ylim=(0, span))
    draw_edges(ax, network, places, busy, values, marked)
    for i, kind in enumerate(("literal", *network.kinds)):
        size = min(17, 58 * span / max(len(order[i]), 1)) * (0.6 if i == 0 else 1)
        for j in order[i]:
            value = constant[i][j] if values is None else int(values[i][j])
            filled = values is not None and value == 1
            draw_node(ax, places[i][j], kind, size, busy[i][j], value, filled)
        for j in order[i] if i > 0 and labels[i] else ():
            label(ax, style.plain(labels[i][j], 20), places[i][j], size)

    points = min(10, max(1, 56 * span / max(len(order[0]), 1)))
    ax.set_yticks(places[0][order[0], 1], [labels[0][j] for j in order[0]], size=points)
    for text, j in zip(ax.get_yticklabels(), order[0], strict=True):
        text.set_color(INK if busy[0][j] else GREY)
    ax.set_xticks(columns, ["literals", *map(str.upper, network.kinds)])
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    if any(labels[1:]):
        ax.tick_params(axis="x", pad=12)  # room for the top nodes' names
    ax.spines[:].set_visible(False)
    any_idle = any(not b[nodes].all() for b, nodes in zip(busy, order, strict=True))
    flipped = {bool(network.weights[i][j, k]) for i, j, k in marked}
    draw_key(fig, values is not None, any_idle, flipped)
    return fig


def literal_names(network: RuleNetwork, literals: Any) -> list[str]:
    """Return a printable name for each literal; without `literals`, its number."""
    if hasattr(literals, "get_feature_names_out"):
        literals = literals.get_feature_names_out()
    names = list(range(network.sizes[0]) if literals is None else literals)
    if len(names) != network.sizes[0]:
        raise ValueError(
            f"The network has {network.sizes[0]} literals, but {len(names)} are named. "
            "Pass the Literals that encoded its rows, or a name for each literal."
        )
    return [style.plain(name, 28) for name in names]


def checked_names(
    network: RuleNetwork, names: Sequence[Sequence[str]]
) -> list[Sequence[str]]:
    """Return a list of labels, which may be empty, for each layer of nodes."""
    sizes = network.sizes[1:]
    padded = [*map(list, names), *[[]] * (len(sizes) - len(names))]
    if len(padded) > len(sizes) or any(
        len(layer) not in (0, size) for layer, size in zip(padded, sizes, strict=True)
    ):
        raise ValueError(f"names needs a list for each layer, of lengths {sizes}.")
    return list(padded)


def row_values(network: RuleNetwork, row: ArrayLike) -> list[np.ndarray]:
    """Return the truth of each node on a single row."""
    rows = np.atleast_2d(row)
    if len(rows) != 1:
        raise ValueError(f"row takes one row, such as B[0], not {len(rows)} rows.")
    return [layer[0] for layer in network.node_values(rows)]


def node_order(
    network: RuleNetwork, busy: list[np.ndarray], keep: set[int]
) -> list[np.ndarray]:
    """List each layer's nodes from top to bottom; `keep` is literals to draw anyway."""
    order = [np.arange(size) for size in network.sizes]
    for i in range(len(order) - 2, 0, -1):
        if network.sizes[i] > NARROW:
            links = network.weights[i][:, order[i + 1]]
            centre = links @ np.arange(links.shape[1]) / np.maximum(links.sum(1), 1)
            order[i] = np.lexsort((~busy[i], centre))
    if network.sizes[0] > ALL_LITERALS:
        used = network.weights[0].any(axis=1) | np.isin(order[0], list(keep))
        order[0] = order[0][used]
    return order


def draw_edges(
    ax: Axes,
    network: RuleNetwork,
    places: list[np.ndarray],
    busy: list[np.ndarray],
    values: list[np.ndarray] | None,
    marked: list[tuple[int, int, int]],
) -> None:
    """Join the nodes. On a row, the lines that carry *true* are the strong ones."""
    width = 1.4 if sum(W.sum() for W in network.weights) < 60 else 0.9
    for i, (W, kind) in enumerate(zip(network.weights, network.kinds, strict=True)):
        edges = np.argwhere(W)
        live = busy[i][edges[:, 0]] & busy[i + 1][edges[:, 1]]
        weak = ~values[i][edges[:, 0]] if values else np.zeros(len(edges), dtype=bool)
        for chosen, colour, linewidth in (
            (~live, to_rgba(FAINT), 0.7),
            (live & weak, to_rgba(LOOKS[kind][0], 0.55), 0.6),
            (live & ~weak, to_rgba(LOOKS[kind][0], 0.9), width),
        ):
            lines = [(places[i][j], places[i + 1][k]) for j, k in edges[chosen]]
            ax.add_collection(LineCollection(lines, color=colour, linewidth=linewidth))
    for i, j, k in marked:
        _, dashes = FLIPS[bool(network.weights[i][j, k])]
        xs, ys = np.transpose([places[i][j], places[i + 1][k]])
        ax.plot(xs, ys, color=INK, lw=2.6, ls=dashes)


def draw_node(
    ax: Axes,
    at: np.ndarray,
    kind: str,
    size: float,
    busy: bool,
    value: int,
    filled: bool,
) -> None:
    """Draw a node, with its value inside if it has one and there is room."""
    colour, marker = LOOKS[kind]
    edge = colour if busy else to_rgba(GREY, 0.5)
    face = (colour if busy else GREY) if filled else PAPER
    look: dict[str, Any] = {"mec": edge, "mfc": face, "mew": min(1.5, size / 7)}
    ax.add_line(Line2D([at[0]], [at[1]], marker=marker, ms=size, zorder=3, **look))
    if value != VARIES and kind != "literal" and size >= 8:
        ink = PAPER if filled else INK if busy else GREY
        font: dict[str, Any] = {"size": min(10, 0.85 * size), "color": ink}
        ax.text(at[0], at[1], str(value), ha="center", va="center_baseline", **font)


def label(ax: Axes, text: str, at: np.ndarray, size: float) -> None:
    """Write a node's name above it."""
    ax.annotate(
        text,
        (at[0], at[1]),
        (0, size / 2 + 5),
        textcoords="offset points",
        ha="center",
        size=9,
        bbox={"color": PAPER, "alpha": 0.85, "pad": 0.3},
        zorder=2.5,
    )


def draw_key(
    fig: style.Figure, has_row: bool, has_idle: bool, flipped: set[bool]
) -> None:
    """Explain the picture's marks. `flipped` has the marked weights' values."""

    def mark(text: str, edge: Any, marker: str = "o", face: str = PAPER) -> Line2D:
        return Line2D(
            [], [], ls="", marker=marker, ms=8, mec=edge, mfc=face, label=text
        )

    marks = [mark(kind.upper(), *GATES[kind]) for kind in ("and", "or")]
    if has_row:
        marks.append(mark("filled: true", INK, face=INK))
    if has_idle:
        marks.append(mark("idle", to_rgba(GREY, 0.5)))
    for value, (text, dashes) in FLIPS.items():
        if value in flipped:
            marks.append(Line2D([], [], color=INK, lw=2.6, ls=dashes, label=text))
    fig.key(marks, "outside lower center")
