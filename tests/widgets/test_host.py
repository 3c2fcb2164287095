"""The widgets as Python objects."""

import json
import re

import ipywidgets
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

from drnlib import RuleNetwork, Theory, widgets


def embedded(widget):
    page = DisplayFormatter().format(widget)[0]["text/html"]
    assert page.count("</script") == 1
    return json.loads(re.search(r"\nembed\([^,]*, (.*)\);</script>", page)[1])


def test_a_widget_shows_itself_in_a_kernel_and_on_a_page():
    widget = widgets.initialisation()
    assert isinstance(widget, ipywidgets.DOMWidget)
    bundle, _ = DisplayFormatter().format(widget)
    view = bundle["application/vnd.jupyter.widget-view+json"]
    assert view["model_id"] == widget.model_id
    assert embedded(widget)["recorded"] == [widget.result]


def test_the_result_follows_the_settings():
    widget = widgets.initialisation(random_state=3)
    widget.settings = {"hidden_layer_sizes": (4, 2)}
    again = widgets.initialisation(random_state=3, hidden_layer_sizes=[4, 2])
    assert widget.result == again.result
    widget.settings = {"init_probability": 2}
    assert widget.result["error"]["control"] == "init_probability"


def test_a_misspelt_setting_is_refused():
    widget = widgets.initialisation()
    with pytest.raises(ValueError, match="'seed'.*random_state"):
        widget.settings = {"seed": 1}
    assert "error" not in widget.result


def test_the_book_records_every_offered_setting(monkeypatch):
    monkeypatch.setenv("DRNLIB_RECORD", "1")
    recorded = embedded(widgets.parity(4))["recorded"]
    assert [result["settings"]["inputs"] for result in recorded] == [
        4,
        2,
        3,
        5,
        6,
        7,
        8,
    ]


def test_a_readers_text_cannot_end_the_script():
    concept = "% </script><!-- <script>\nt :- a."
    [result] = embedded(widgets.playground(concept=concept))["recorded"]
    assert result["settings"]["concept"] == concept


def test_a_concept_may_be_a_theory():
    widget = widgets.playground(concept=Theory.parse("t :- a, b."))
    assert widget.settings["concept"] == "t :- a, b."


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: widgets.parity(20), "from 2 to 8"),
        (lambda: widgets.training("iris"), "must be one of"),
        (lambda: widgets.training(hidden_layer_sizes=(500,)), "at most"),
        (lambda: widgets.structure(RuleNetwork([[[1], [0]]])), "2 literals, but 3"),
        (lambda: widgets.structure(RuleNetwork.random([2] * 3)), "network.draw"),
        (lambda: widgets.structure(inputs="aab"), "different names"),
        (lambda: widgets.prediction(np.ones((6, 1))), "must be a RuleNetwork"),
    ],
)
def test_a_bad_start_is_an_error_in_the_cell(make, words):
    with pytest.raises((ValueError, TypeError), match=words):
        make()
