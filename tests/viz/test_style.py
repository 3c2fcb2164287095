"""Figures show once, leave matplotlib as it was, and print text as it stands."""

from types import SimpleNamespace

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from matplotlib import cbook, pyplot

from drnlib.viz import style
from drnlib.viz.boards import draw_boards


def test_a_figure_shows_itself_without_pyplot():
    settings, open_figures = dict(matplotlib.rcParams.copy()), pyplot.get_fignums()
    figure, _ = style.subplots(height=1)
    data, metadata = DisplayFormatter().format(figure)
    assert set(data) == {"text/plain", "image/png"}
    assert metadata["image/png"]["width"] == 616
    assert pyplot.get_fignums() == open_figures
    assert dict(matplotlib.rcParams.copy()) == settings


def test_a_figure_carries_the_caption_that_its_cell_sends(monkeypatch):
    options = {"figure": {"caption": "Where `a < b`."}, "image": {"alt": 'A "line"'}}
    shell = SimpleNamespace(parent_header={"metadata": {"mystnb": options}})
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    data, _ = style.figure(height=1)._repr_mimebundle_()
    assert "<figcaption><i>Where <code>a &lt; b</code>.</i>" in data["text/html"]
    assert 'alt="A &quot;line&quot;"' in data["text/html"]


def test_series_differ_in_more_than_colour():
    for key in ("color", "marker", "linestyle"):
        assert len({style.series(i)[key] for i in range(6)}) == 6


@given(st.text(alphabet="$\\a{ ", max_size=12), st.none() | st.integers(2, 9))
def test_plain_text_is_printed_as_it_stands(text, limit):
    escaped = style.plain(text, limit)
    assert not cbook.is_math_text(escaped)
    printed = escaped.replace(r"\$", "$")
    if limit is None or len(text) <= limit:
        assert printed == text
    else:
        assert len(printed) == limit


def test_a_board_is_drawn_from_its_top_left():
    [ax] = draw_boards(["bxbbbbobb"]).axes
    marks = {line.get_marker(): line.get_xydata()[0].tolist() for line in ax.lines}
    assert marks == {"x": [1.5, 0.5], "o": [0.5, 2.5]}
    assert ax.yaxis_inverted()
    with pytest.raises(ValueError, match="nine squares"):
        draw_boards(["xo"])
