import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drnlib.data.attributes import leaks, left_out
from drnlib.data.encoding import Encoder

N = 300
RNG = np.random.default_rng(0)
OTHERS = pd.DataFrame(
    {"size": RNG.integers(3, size=N), "pet": RNG.choice(list("ab"), N)}
)
SPARSE = RNG.choice(10**6, N, replace=False)
NAMES = np.array([f"Person {i}" for i in range(N)], dtype=object)
KEYS = {
    "Loan ID": SPARSE,
    "ID_of_client": SPARSE.astype(float),
    "orderKey": SPARSE,
    "invoice_no.": SPARSE,
    "Unnamed: 0": SPARSE,
    "RowNumber": np.arange(N),
    "userid": 2 * np.arange(N) + 50_000,
    "SUBJECT": np.arange(N),
    "x0": np.arange(N) + 1,
    "name": NAMES,
    "account_id": pd.Categorical(NAMES),
}


@pytest.mark.parametrize("name", KEYS)
def test_a_key_is_found_in_any_order_and_however_rows_were_copied(name):
    X = OTHERS.assign(**{name: KEYS[name]})
    repeats = X.assign(**{name: X[name].to_numpy()[np.r_[: N - 6, :6]]})
    uneven = X.loc[X.index.repeat(RNG.integers(1, 6, N))]
    for table in X, X.sample(frac=0.6, random_state=0), repeats, uneven:
        assert list(left_out(table)) == [name]
    joined = uneven.assign(line_id=np.arange(len(uneven)))
    assert list(left_out(joined, joined["size"] > 0)) == [name, "line_id"]


@pytest.mark.parametrize(
    "name, cells",
    [
        ("year", np.arange(N) + 1700),
        ("dose", 5 * np.arange(N)),
        ("price_paid", SPARSE),
        ("num_visits", RNG.integers(2 * N, size=N)),  # as many repeats as chance gives
        ("x0", SPARSE),
        ("x0", 2 * np.arange(N)),
        ("shop_id", np.arange(N) % 30),
        ("id", RNG.random(N)),
    ],
)
def test_a_measurement_or_a_category_stays(name, cells):
    X = OTHERS.assign(**{name: cells})
    assert left_out(X) == left_out(pd.concat([X] * 3)) == {}


def test_a_few_whole_numbers_without_a_name_are_no_key_by_chance():
    rng = np.random.default_rng(0)
    assert not any(left_out(rng.integers(20, 70, (15, 4))) for _ in range(100))


def test_a_category_stays_though_it_decides_all_other_columns():
    month = RNG.integers(12, size=N)
    X = pd.DataFrame({"month": NAMES[month], "season": month // 3})
    assert left_out(X, month > 6) == {}


@pytest.mark.parametrize("name", ["id", "x0"])
def test_the_only_column_is_no_key(name):
    assert left_out({name: np.arange(N)}) == {}


def test_text_that_never_repeats_is_left_out_even_as_the_only_column():
    assert "free text" in left_out({"name": KEYS["name"]})["name"]


CURES = {
    "rename it": lambda cells: cells.rename("amount"),
    "make it a Categorical": lambda cells: cells.astype("category"),
    "an ordered Categorical": lambda cells: cells.astype("category").cat.as_ordered(),
}


@pytest.mark.parametrize(
    "name, cells", [*KEYS.items(), ("remark", np.where(np.arange(N) % 3, NAMES, "ok"))]
)
def test_the_cure_in_the_reason_works(name, cells):
    X = OTHERS.assign(**{name: cells})
    (cure,) = (cure for words, cure in CURES.items() if words in left_out(X)[name])
    cured = cure(X[name])
    assert Encoder().fit(OTHERS.join(cured)).conditions_[-1].column == cured.name


def test_a_verdict_is_taken_as_given_and_no_cell_of_its_columns_is_kept():
    X = OTHERS.assign(name=NAMES, shop_id=np.arange(N))
    with pytest.warns(UserWarning, match="'name' is left out: it is private"):
        encoder = Encoder().fit(X, left_out={"name": "is private"})
    assert list(encoder.domains_) == ["size", "pet", "shop_id"]
    assert b"Person" not in pickle.dumps((encoder, left_out(X)))
    rest = X.drop(columns="name")
    for table in rest, rest.to_numpy():
        assert (encoder.transform(table) == encoder.transform(X)).all()


def test_runs_are_the_kept_columns_that_could_number_the_rows():
    counting = {"year": np.arange(N) + 1700, "id": np.arange(N)}
    X = OTHERS.assign(age=np.arange(N) % 60, salary=SPARSE, **counting)
    for table in X, X.sample(frac=0.7, random_state=0), pd.concat([X] * 3):
        assert list(leaks(table, table["age"] > 30)[1]) == ["year"]
    assert leaks(X[["year"]], X["age"] > 30) == ({}, {})


@given(st.integers(2, 4), st.permutations(range(4)))
def test_a_copy_of_the_class_is_named_however_it_is_written(k, order):
    y = np.arange(N) % k
    codes = np.array(order)[y]
    copies = {
        "text": NAMES[codes],
        "number": codes * 2.5,
        "gap": np.where(y, codes, np.nan),
        "slip": np.r_[codes[1], codes[1:]],
    }
    near = np.where(np.arange(N) < 30, codes[0], codes)
    X = OTHERS.assign(near=near, finer=np.arange(N) % (2 * k), **copies)
    assert list(leaks(X, NAMES[y])[0]) == list(copies)
