"""The paper's datasets, two noisy tables, and truth tables to experiment on."""

from collections.abc import Iterable

import pandas as pd

from drnlib.data import bundled, generators
from drnlib.data.frames import read_table
from drnlib.data.generators import ARTIFICIAL_SEEDS

__all__ = ["ARTIFICIAL_SEEDS", "NAMES", "artificial", "load", "parity", "truth_table"]

NAMES = (
    "car-evaluation",
    "connect-4",
    "kr-vs-kp",
    "monk-1",
    "monk-2",
    "monk-3",
    "mushroom",
    "tic-tac-toe",
    "vote",
)
CAR_ORDERS = {
    "buying": ["low", "med", "high", "vhigh"],
    "maint": ["low", "med", "high", "vhigh"],
    "doors": ["2", "3", "4", "5more"],
    "persons": ["2", "4", "more"],
    "lug_boot": ["small", "med", "big"],
    "safety": ["low", "med", "high"],
    "class": ["unacc", "acc", "good", "vgood"],
}


def truth_table(names: Iterable[str]) -> pd.DataFrame:
    """Return every combination of truth values, counting up from all false.

    Parameters
    ----------
    names : str or list of str
        The names of at most 24 columns. A string gives a column for each letter.

    Returns
    -------
    DataFrame
        ``2 ** len(names)`` rows of Booleans.

    Examples
    --------
    >>> from drnlib import datasets
    >>> datasets.truth_table("ab")
           a      b
    0  False  False
    1  False   True
    2   True  False
    3   True   True
    """
    return pd.DataFrame(generators.truth_table(names))


def parity(n: int, idle: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """Return the truth table of even parity.

    Parameters
    ----------
    n : int
        The number of columns that matter: ``x1`` to ``xn``.
    idle : int, default=0
        The number of further columns, which do not matter. ``n + idle`` is at
        most 24.

    Returns
    -------
    X : DataFrame
        All ``2 ** (n + idle)`` rows.
    y : Series of bool
        True where an even number of the first ``n`` columns is true.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.parity(2, idle=1)
    >>> list(X.columns)
    ['x1', 'x2', 'x3']
    >>> y.tolist()
    [True, True, False, False, False, False, True, True]
    """
    X, y = generators.parity(n, idle)
    return pd.DataFrame(X), pd.Series(y, name="class")


def artificial(seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """Return one of the paper's artificial datasets, labelled by a random network.

    Parameters
    ----------
    seed : int
        The network's seed. ``ARTIFICIAL_SEEDS`` lists those of the paper's Table 1:
        the first 20 for which 20% to 80% of the rows are true. Any other seed
        works too, but may give a single class.

    Returns
    -------
    X : DataFrame
        All 1,024 rows of the Boolean columns ``a`` to ``j``.
    y : Series of bool
        The network's output on each row.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.artificial(datasets.ARTIFICIAL_SEEDS[0])
    >>> X.shape
    (1024, 10)
    """
    X, y = generators.artificial(seed)
    return pd.DataFrame(X), pd.Series(y, name="class")


def load(
    name: str, *, download: bool = True, ordered: bool = False
) -> tuple[pd.DataFrame, pd.Series]:
    """Return one of the nine UCI datasets of the paper's Table 2, or a noisy table.

    The two noisy tables come with drnlib, and tic-tac-toe is generated from the
    rules of the game. The others are downloaded once and cached. If the environment
    variable ``DRNLIB_DATA`` names a folder, the repository's files are read from
    there, and nothing is downloaded.

    Parameters
    ----------
    name : str
        One of ``NAMES``: ``"car-evaluation"``, ``"connect-4"``, ``"kr-vs-kp"``,
        ``"monk-1"``, ``"monk-2"``, ``"monk-3"``, ``"mushroom"``, ``"tic-tac-toe"``
        or ``"vote"``. Or a noisy table: ``"heart-c"`` (303 patients, by Janosi,
        Steinbrunn, Pfisterer and Detrano) or ``"credit-g"`` (1,000 loans, by
        Hofmann). Some of credit-g's category names are known to be miscoded, so
        draw no conclusion about lending from them.
    download : bool, default=True
        If False, a file that is not on this computer is an error.
    ordered : bool, default=False
        For car evaluation only: make its columns and classes ordered categoricals,
        from low to high, so that a rule can say ``maint <= med``. The paper takes
        them as nominal.

    Returns
    -------
    X : DataFrame
        Categorical columns, with a gap where the file has ``?``. A MONK table is
        its training file followed by its test file. The noisy tables also have
        numeric columns.
    y : Series
        The original classes.

    Raises
    ------
    OSError
        If a file cannot be had. The message says which file to put where.

    Examples
    --------
    >>> from drnlib import datasets
    >>> X, y = datasets.load("tic-tac-toe")
    >>> X.shape, int((y == "positive").sum())
    ((958, 9), 626)
    >>> X, y = datasets.load("credit-g")
    >>> y.value_counts().to_dict()
    {'good': 700, 'bad': 300}
    """
    if name not in (known := NAMES + bundled.NAMES):
        raise ValueError(
            f"There is no dataset {name!r}. Choose from {', '.join(known)}; "
            "or read a file of your own with read_table."
        )
    if ordered and name != "car-evaluation":
        raise ValueError(
            f"Only car-evaluation comes with an order, not {name!r}. Give a column one "
            "with pandas.Categorical(..., ordered=True)."
        )
    if name in bundled.NAMES:
        X = read_table(bundled.path(name))
        y = X.pop("class")
        nominal = X.select_dtypes(exclude="number")
        return X.astype(dict.fromkeys(nominal, "category")), y
    if name == "tic-tac-toe":
        squares, winner = generators.tic_tac_toe()
        table = pd.DataFrame({**squares, "class": winner})
    else:
        from drnlib.data import uci  # pooch is slow to import

        table = uci.read(name, download)
    for column, order in CAR_ORDERS.items() if ordered else ():
        table[column] = pd.Categorical(table[column], order, ordered=True)
    return table.drop(columns="class").astype("category"), table["class"]
