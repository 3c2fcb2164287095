import numpy as np
import pytest

from drnlib.network import RuleNetwork


@pytest.fixture(scope="session")
def random_problem():
    """Make a network of any shape and density, with rows, labels and attributes."""

    def make(seed, max_rows=70):
        rng = np.random.RandomState(seed)
        attributes = rng.randint(1, 4, rng.randint(1, 5)).tolist()
        sizes = [sum(attributes), *rng.randint(1, 6, rng.randint(0, 5)), 1]
        density = rng.choice([0.1, 0.3, 0.6])
        weights = [rng.rand(*sizes[i : i + 2]) < density for i in range(len(sizes) - 1)]
        n_rows = rng.randint(1, max_rows)
        if rng.rand() < 0.5:  # one value or a gap for each attribute
            B = np.hstack(
                [rng.randint(-1, n, (n_rows, 1)) == np.arange(n) for n in attributes]
            )
        else:  # thresholds, of which several can hold together
            B = rng.rand(n_rows, sizes[0]) < 0.6
        network = RuleNetwork(weights, rng.choice(["and", "or"]).item())
        return network, B, rng.rand(n_rows) < 0.5, attributes

    return make
