import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from drnlib.network import critical_rows, fast_gains, packed, reference_gains, scoring

seeds = st.integers(0, 2**32 - 1)


def position_weighted(y, predicted):
    return float(np.sqrt(np.arange(len(y))) @ (y == predicted))


@settings(max_examples=200)
@given(seed=seeds, swap=st.booleans(), own=st.booleans())
def test_fast_gains_are_the_reference_gains(random_problem, seed, swap, own):
    network, B, y, attributes = random_problem(seed)
    options = (attributes if swap else None, position_weighted if own else None)
    expected = reference_gains(network, B, y, *options)
    assert fast_gains(network, B, y, *options).tolist() == expected.tolist()


def test_gains_add_up_over_blocks_of_rows(random_problem, monkeypatch):
    monkeypatch.setattr(scoring, "BLOCK_ROWS", 7)
    monkeypatch.setattr(packed, "SMALL_PRODUCT", 20)
    for seed in range(10):
        problem = random_problem(seed)
        assert fast_gains(*problem).tolist() == reference_gains(*problem).tolist()


@given(seed=seeds)
def test_critical_rows_are_where_inverting_changes_the_output(random_problem, seed):
    network, B, _, _ = random_problem(seed)
    activations = network.activations(B)
    for layer, critical in enumerate(critical_rows(network, B), start=1):
        for node in range(network.sizes[layer]):
            A = activations[layer].copy()
            A[:, node] ^= True
            for W in network.weights[layer:]:
                A = ~A @ W
            assert (critical[:, node] == (activations[-1] != A)[:, 0]).all()
