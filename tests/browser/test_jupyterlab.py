"""The chapters and the widgets in a real JupyterLab."""

import harness
import pytest
from playwright.sync_api import expect

from drnlib.viz.widgets.catalogue import answer

expect.set_options(timeout=harness.PATIENCE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(browser, folder):
    with harness.jupyterlab(folder) as address:
        reader = harness.Reader(browser)
        reader.page.goto(address)
        yield reader
        reader.context.close()
    assert reader.outside == []


def failures(cells):
    return [
        f"{cell['source']}\n{output['ename']}: {output['evalue']}"
        for cell in cells
        for output in cell["outputs"]
        if output["output_type"] == "error"
        and "raises-exception" not in cell["metadata"].get("tags", [])
    ]


@pytest.mark.parametrize("chapter", harness.CHAPTERS)
def test_a_chapter_runs_and_its_widgets_answer(lab, chapter):
    cells = harness.run_all(lab, f"{chapter}.md")
    assert failures(cells) == []
    assert all(cell["execution_count"] for cell in cells)
    outputs = [output.get("data", {}) for cell in cells for output in cell["outputs"]]
    captioned = ["figure" in cell["metadata"].get("mystnb", {}) for cell in cells]
    expect(lab.page.locator(".jp-OutputArea figcaption")).to_have_count(sum(captioned))
    n_widgets = sum("<drnlib widget" in str(data.get("text/plain")) for data in outputs)
    widgets = lab.page.locator(".drn")
    expect(widgets).to_have_count(n_widgets)
    for widget in widgets.all():
        expect(widget.get_by_role("status")).to_contain_text("kernel")
        before = widget.locator(".drn-picture").last.inner_html()
        control = widget.locator(".drn-controls :is(input[type=range], select)").first
        first = control.evaluate("(c) => c.selectedIndex === 0 || c.value === '0'")
        is_menu = control.evaluate("(c) => c.tagName === 'SELECT'")
        control.press("End" if first else "ArrowUp" if is_menu else "ArrowLeft")
        lab.result()
        assert widget.locator(".drn-picture").last.inner_html() != before


TRAINING = "from drnlib import widgets\nwidgets.training()"


def check_training_widget(reader, cells):
    before = reader.network()
    for key in ("ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft"):
        reader.control("avg_rule_length").press(key)
    result = reader.result()
    assert result["settings"]["avg_rule_length"] == 4
    assert result == answer("training", result["settings"])
    assert reader.network() != before

    reader.page.get_by_role("button", name="Previous flip").click()
    expect(reader.page.locator(".drn-text")).to_contain_text("class =")

    # In a notebook's command mode, these keys would add and delete cells.
    n_cells = cells.count()
    reader.control("hidden_layer_sizes").press_sequentially("abdd")
    expect(reader.page.locator(".drn-message")).to_contain_text("number of nodes")
    assert cells.count() == n_cells


def test_moving_a_control_retrains_in_the_kernel(lab, folder):
    harness.write_notebook(folder / "root" / "own.ipynb", TRAINING)
    assert failures(harness.run_all(lab, "own.ipynb")) == []
    check_training_widget(lab, lab.page.locator(".jp-CodeCell"))


def test_moving_a_control_retrains_with_ipywidgets_7(reader, tmp_path, colab_python):
    """JupyterLab 4 has no front end for ipywidgets 7, but the classic notebook has."""
    harness.write_notebook(tmp_path / "root" / "own.ipynb", TRAINING)
    with harness.jupyter(tmp_path, colab_python, "nbclassic") as address:
        reader.page.goto(address.format(path="nbclassic/notebooks/own.ipynb"))
        reader.page.wait_for_function(
            "window.Jupyter?.notebook?.kernel?.widget_manager"
            " && Jupyter.notebook.kernel.is_connected()"
        )
        reader.page.evaluate("Jupyter.notebook.execute_all_cells()")
        check_training_widget(reader, reader.page.locator(".code_cell"))
    assert reader.outside == []
