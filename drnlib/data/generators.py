"""The generated datasets, each as a dict of arrays and its labels. NumPy only."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from drnlib._common.checks import as_count
from drnlib.network import RuleNetwork, train

Columns = dict[str, np.ndarray]

MAX_VARIABLES = 24

ARTIFICIAL_SEEDS = (
    *(5, 16, 19, 24, 36, 44, 53, 57, 60, 65),
    *(68, 69, 70, 81, 82, 85, 89, 107, 112, 118),
)

SQUARES = [
    f"{row}-{column}-square"
    for row in ("top", "middle", "bottom")
    for column in ("left", "middle", "right")
]


def _check_size(n_variables: int) -> None:
    if not 1 <= n_variables <= MAX_VARIABLES:
        raise ValueError(
            f"A truth table takes 1 to {MAX_VARIABLES} variables, not {n_variables}: "
            "each one doubles the rows. For more, draw random rows instead."
        )


def truth_table(names: Iterable[str]) -> Columns:
    """Every combination of truth values, counting up from all false."""
    if not isinstance(names, Iterable):
        raise TypeError(f"Give the variables' names, such as 'abc', not {names!r}.")
    names = list(names)
    _check_size(len(names))
    if len(set(names)) < len(names):
        raise ValueError(f"The variables need different names, not {names}.")
    rows = np.arange(2 ** len(names))
    bits = reversed(range(len(names)))
    return {name: rows >> bit & 1 == 1 for name, bit in zip(names, bits, strict=True)}


def parity(n: int, idle: int = 0) -> tuple[Columns, np.ndarray]:
    """Is an even number of the first ``n`` columns true?"""
    as_count(n, "n", 1)
    as_count(idle, "idle", 0)
    _check_size(n + idle)
    X = truth_table(f"x{i + 1}" for i in range(n + idle))
    return X, ~np.logical_xor.reduce(list(X.values())[:n])


def paper_literals(X: Columns) -> np.ndarray:
    """The two literals of each Boolean column, False first."""
    return np.column_stack([side for x in X.values() for side in (~x, x)])


def artificial_network(seed: int) -> RuleNetwork:
    """The random network that labels an artificial dataset (section 4.2)."""
    as_count(seed, "seed", 0)
    attributes = [2] * 10
    network = RuleNetwork.random(
        attributes,
        hidden_layer_sizes=(32, 16, 8, 4, 2),
        avg_rule_length=2,
        init_probability=0.2,
        random_state=seed,
    )
    # A random network is nearly always constant. Two unlike rows pull it apart.
    B = paper_literals(truth_table("abcdefghij"))[:2]
    train(
        network,
        B,
        np.array([False, True]),
        attributes=attributes,
        protocol="published",
        seed=seed,
    )
    return network


def artificial(seed: int) -> tuple[Columns, np.ndarray]:
    """All 1,024 rows of ten Boolean columns, labelled by a random network."""
    X = truth_table("abcdefghij")
    return X, artificial_network(seed).predict(paper_literals(X))


def _has_won(board: str, player: str) -> bool:
    rows = board[:3], board[3:6], board[6:]
    columns = board[0::3], board[1::3], board[2::3]
    diagonals = board[0::4], board[2:7:2]
    return player * 3 in (*rows, *columns, *diagonals)


@cache
def _final_boards() -> list[str]:
    """The boards on which a game can end, in the order of the UCI file."""
    playing, final = {"b" * 9}, set()
    for player in "xoxoxoxox":
        boards = {
            board[:i] + player + board[i + 1 :]
            for board in playing
            for i in range(9)
            if board[i] == "b"
        }
        final |= {b for b in boards if _has_won(b, player) or "b" not in b}
        playing = boards - final
    # The order decides the folds. Wins for x come first, then wins for o, then draws.
    boards_down = sorted(final, reverse=True)
    return sorted(
        boards_down, key=lambda b: (not _has_won(b, "x"), not _has_won(b, "o"))
    )


def tic_tac_toe() -> tuple[Columns, np.ndarray]:
    """The 958 final boards of games that x opens: has x three in a row?"""
    boards = _final_boards()
    X = {name: np.array([b[i] for b in boards]) for i, name in enumerate(SQUARES)}
    return X, np.where([_has_won(b, "x") for b in boards], "positive", "negative")
