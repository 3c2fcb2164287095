"""Tic-tac-toe boards, on which both a row and a rule can be seen at a glance."""

from collections.abc import Iterable, Sequence
from math import ceil

from matplotlib.patches import Rectangle

from drnlib.viz import style
from drnlib.viz.palette import BLUE, FAINT, GREY, PAPER, RED

MARKS = {"x": ("x", RED), "o": ("o", BLUE)}


def draw_boards(
    boards: Iterable[Sequence[str | None]],
    titles: Iterable[object] = (),
    per_line: int = 5,
) -> style.Figure:
    """Draw boards of nine squares each, listed from top left to bottom right.

    A square is ``"x"``, ``"o"``, ``"b"`` for blank, or None for one that a rule
    does not test, which is shaded.

    Examples
    --------
    >>> figure = draw_boards(["xxxoobbbb", ["x"] * 3 + [None] * 6], ["row", "rule"])
    """
    boards, titles = list(boards), iter(titles)
    if not boards or any(len(board) != 9 for board in boards):
        raise ValueError("Give at least one board, each with nine squares.")
    per_line = min(per_line, len(boards))
    lines = ceil(len(boards) / per_line)
    fig = style.figure(lines * (min(style.WIDTH / per_line, 1.2) + 0.25))
    for n, board in enumerate(boards):
        ax = fig.add_subplot(lines, per_line, n + 1, aspect="equal")
        for i, square in enumerate(board):
            x, y = i % 3, i // 3
            face = FAINT if square is None else PAPER
            ax.add_patch(Rectangle((x, y), 1, 1, fc=face, ec=GREY, lw=0.8))
            if square in MARKS:
                marker, colour = MARKS[square]
                ax.plot(x + 0.5, y + 0.5, marker, ms=11, mew=2, mec=colour, mfc="none")
        ax.set(xlim=(-0.1, 3.1), ylim=(3.1, -0.1))
        ax.set_title(style.plain(next(titles, "")), size=10, pad=3)
        ax.set_axis_off()
    return fig
