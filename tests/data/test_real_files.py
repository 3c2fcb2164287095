"""Real tables are read, learnt and printed with no preparation."""

import pandas as pd
import pytest
from scipy.io import arff

from drnlib import Cart, Theory, read_table

EVERYDAY = [
    "adult",
    "balance-scale",
    "breast-cancer",
    "credit-a",
    "credit-g",
    "diabetes",
    "heart-c",
    "magic",
    "nursery",
    "soybean",
    "splice",
    "titanic",
]
FILES = ["breast-cancer.arff", "crx.data", "labor.arff", "winequality-white.csv"]


def read_by_hand(path):
    if path.suffix == ".arff":
        with path.open(encoding="utf-8") as file:
            table = pd.DataFrame(arff.loadarff(file)[0])
        table = table.map(lambda v: v.decode() if isinstance(v, bytes) else v)
        return table.mask(table == "?")
    options = {"crx.data": {"header": None}, FILES[-1]: {"sep": ";"}}.get(path.name, {})
    return pd.read_csv(path, na_values="?", keep_default_na=False, **options)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "file", [f"everyday/{n}.csv.gz" for n in EVERYDAY] + [f"files/{n}" for n in FILES]
)
def test_read_learnt_and_printed(shared, file):
    table = read_table(shared / "data" / file)
    expected = read_by_hand(shared / "data" / file)
    cells = [t.astype(object).fillna("gap").to_numpy() for t in (table, expected)]
    assert cells[0].shape == cells[1].shape and (cells[0] == cells[1]).all()

    X, classes = table.iloc[:, :-1], table.iloc[:, -1]
    y = classes == classes.mode()[0]
    printed = str(Cart(max_depth=4).fit(X, y).theory_)
    assert (Theory.parse(printed).predict(X) == y).mean() > max(y.mean(), 1 - y.mean())
