"""The picture is read back from its artists, and compared with the network."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import same_color
from matplotlib.transforms import Bbox

from drnlib.network import Flip, RuleNetwork
from drnlib.viz import palette
from drnlib.viz.idle import VARIES, busy_nodes, constants

NAMES = ["not a", "a", "not b", "b"]
XOR = [[[0, 1], [1, 0], [1, 0], [0, 1]], [[1], [1]]]


def nodes(figure):
    """The markers of each layer, from top to bottom."""
    markers = [line for line in figure.axes[0].lines if len(line.get_xdata()) == 1]
    markers.sort(key=lambda marker: -marker.get_ydata()[0])
    columns = sorted({marker.get_xdata()[0] for marker in markers})
    return [[m for m in markers if m.get_xdata()[0] == x] for x in columns]


def small_network(seed, first_layer):
    rng, sizes = np.random.RandomState(seed), (4, 4, 3, 2, 1)
    weights = [rng.rand(m, n) < 0.4 for m, n in zip(sizes, sizes[1:], strict=False)]
    return RuleNetwork(weights, first_layer)


@pytest.mark.parametrize("first_layer", ["and", "or"])
def test_shape_and_colour_both_tell_and_from_or(first_layer):
    network = RuleNetwork(XOR, first_layer)
    looks = {"and": ("s", palette.AND), "or": ("o", palette.OR)}
    for layer, kind in zip(nodes(network.draw())[1:], network.kinds, strict=True):
        assert {(n.get_marker(), n.get_mec()) for n in layer} == {looks[kind]}


@pytest.mark.parametrize("seed", range(4))
def test_lines_are_exactly_the_weights_that_are_set(seed):
    network = small_network(seed, "and")
    figure = network.draw()
    index = {
        tuple(node.get_xydata()[0]): (i, j)
        for i, layer in enumerate(nodes(figure))
        for j, node in enumerate(layer)
    }
    drawn = [
        (*index[tuple(start)], index[tuple(end)][1])
        for lines in figure.axes[0].collections
        for start, end in lines.get_segments()
    ]
    weights = enumerate(network.weights)
    assert sorted(drawn) == [(i, j, k) for i, W in weights for j, k in np.argwhere(W)]


@pytest.mark.parametrize("first_layer", ["and", "or"])
@pytest.mark.parametrize("seed", range(3))
def test_filled_nodes_are_those_true_on_the_row(seed, first_layer):
    network, row = small_network(seed, first_layer), [0, 1, 1, 0]
    filled = [
        [not same_color(node.get_mfc(), palette.PAPER) for node in layer]
        for layer in nodes(network.draw(row=row))
    ]
    assert filled == [layer[0].tolist() for layer in network.node_values([row])]


@given(st.integers(0, 10_000), st.sampled_from(["and", "or"]))
def test_constants_from_weights_agree_with_the_truth_table(seed, first_layer):
    network = small_network(seed, first_layer)
    table = list(product([False, True], repeat=4))
    for found, V in zip(
        constants(network, None), network.node_values(table), strict=True
    ):
        expected = [int(v[0]) if len(set(v)) == 1 else VARIES for v in V.T]
        assert found.tolist() == expected


@given(st.integers(0, 10_000), st.sampled_from(["and", "or"]))
def test_cutting_idle_nodes_from_busy_ones_changes_no_prediction(seed, first_layer):
    network = small_network(seed, first_layer)
    table = [[not a, a, not b, b] for a, b in product([False, True], repeat=2)]
    busy = busy_nodes(network, constants(network, table))
    cut = network.copy()
    for i, W in enumerate(cut.weights):
        W[np.ix_(~busy[i], busy[i + 1])] = False
    assert (cut.predict(table) == network.predict(table)).all()


def test_loose_and_contradictory_nodes_are_faded():
    rules = [[0, 1, 0], [1, 1, 0], [0, 0, 0], [0, 0, 1]]  # a; a and not a; b
    network = RuleNetwork([rules, [[1], [1], [0]]])

    def coloured(**options):
        layer = nodes(network.draw(**options))[1]
        return [same_color(node.get_mec(), palette.AND) for node in layer]

    assert coloured() == [True, True, False]
    assert coloured(B=[[1, 0, 1, 0], [0, 1, 0, 1]]) == [True, False, False]


def test_a_swap_marks_the_new_weight_and_the_dropped_one():
    network, swap = RuleNetwork(XOR), Flip(0, 0, 0, drops=(1,))
    network.apply(swap)
    lines = network.draw(flips=[swap]).axes[0].lines
    assert [line.get_ls() for line in lines if len(line.get_xdata()) == 2] == ["-", ":"]


def test_nothing_overlaps_or_is_cut_off_in_drnc5():
    network = RuleNetwork.random([3] * 9, random_state=0)
    figure = network.draw([f"middle-middle-square = {i}" for i in range(27)])
    figure.canvas.draw()
    labels = figure.axes[0].get_yticklabels()
    assert min(label.get_size() for label in labels) >= 9
    for artists in (labels, figure.axes[0].get_xticklabels(), *nodes(figure)):
        boxes = [artist.get_window_extent() for artist in artists]
        assert not any(map(Bbox.overlaps, boxes, boxes[1:]))
        assert all(figure.bbox.contains(*p) for box in boxes for p in box.corners())


def test_of_many_literals_only_those_in_use_are_drawn():
    W = np.zeros((100, 1), dtype=bool)
    assert RuleNetwork([W]).draw().png()
    W[[3, 70]] = True
    labels = RuleNetwork([W]).draw().axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == ["3", "70"]


def test_names_are_never_read_as_mathematics():
    odd = [r"$\nonsense{$", "5$ to 6$", "a\nb", "x" * 500]
    assert RuleNetwork(XOR).draw(odd, names=[odd[:2]]).png().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"literals": NAMES[:3]}, "4 literals, but 3"),
        ({"row": [[0, 1, 0, 1]] * 2}, "one row"),
        ({"names": [["only one"]]}, r"lengths \(2, 1\)"),
        ({"names": [[], [], []]}, r"lengths \(2, 1\)"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        RuleNetwork(XOR).draw(**options)


def test_a_huge_network_is_refused():
    with pytest.raises(ValueError, match="at most 1,000 nodes"):
        RuleNetwork([np.ones((2, 1001), bool), np.ones((1001, 1), bool)]).draw()
