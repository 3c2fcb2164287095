import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def mixed_table():
    """Return a function that makes a table with every kind of column, and gaps."""

    def make(n_rows, seed, colours=("red", "green", "it's blue")):
        rng = np.random.RandomState(seed)
        X = pd.DataFrame(
            {
                "age": rng.randint(18, 70, n_rows).astype(float),
                "dose": rng.exponential(0.001, n_rows),
                "colour": rng.choice(colours, n_rows),
                "size": pd.Categorical.from_codes(
                    rng.randint(3, size=n_rows), ["S", "M", "L"], ordered=True
                ),
                "member": rng.rand(n_rows) < 0.5,
                "c1": pd.array(rng.rand(n_rows) < 0.5, dtype="boolean"),
            }
        )
        for name in ("age", "colour", "size", "c1"):
            X[name] = X[name].mask(rng.rand(n_rows) < 0.15)
        return X

    return make
