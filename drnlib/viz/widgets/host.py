"""The ipywidget, which also shows itself on a web page that has no kernel."""

import json
import os
import uuid
from dataclasses import asdict
from importlib.resources import files
from typing import Any

import anywidget
import traitlets
from IPython import get_ipython
from IPython.display import display

from drnlib.data.attributes import describe
from drnlib.search.task import DEFAULT
from drnlib.theory import Theory
from drnlib.theory.concepts import merged
from drnlib.theory.export.json import to_json
from drnlib.viz import palette
from drnlib.viz.widgets import tables
from drnlib.viz.widgets.catalogue import CATALOGUE, Settings, answer, compute
from drnlib.viz.widgets.views import Result, read_theory

SHARED = (
    "dom",
    "controls",
    "drafts",
    "tables",
    "theories",
    "learning",
    "curves",
    "revising",
    "pictures",
    "runs",
    "views",
    "searching",
    "history",
    "wiring",
    "explorer",
    "link",
    "app",
)
AFRESH = {"stepwise": False, "explorer": None}


def static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def script(backend: str) -> str:
    """Join the front end into one module: neither host can import neighbours."""
    return "\n".join(static(f"{name}.js") for name in (*SHARED, backend))


def stylesheet() -> str:
    colours = {gate: colour for gate, (colour, _) in palette.GATES.items()}
    colours |= {f"series-{i}": colour for i, colour in enumerate(palette.COLOURS)}
    variables = " ".join(f"--{name}: {colour};" for name, colour in colours.items())
    sheets = (static(f"{name}.css") for name in ("widget", "learning", "explorer"))
    return f".drn {{ {variables} }}\n{''.join(sheets)}"


def plain(value: Any) -> Any:
    """Turn tuples and NumPy's values into what JSON has."""
    return json.loads(json.dumps(value, default=_to_list))


def _to_list(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)


class Widget(anywidget.AnyWidget):
    """Controls and a picture. Assign to `settings`, and `result` follows."""

    _esm = script("kernel")
    _css = stylesheet()

    description = traitlets.Dict().tag(sync=True)
    settings = traitlets.Dict().tag(sync=True)
    result = traitlets.Dict().tag(sync=True)
    place = traitlets.Int(-1).tag(sync=True)  # of the size on show, among the `sizes`

    def __init__(self, name: str, settings: Settings) -> None:
        entry, settings = CATALOGUE[name], as_settings(settings)
        description = {
            "name": name,
            "title": entry.title,
            "controls": [asdict(control) for control in entry.controls],
            "recordedNote": entry.recorded_note,
            "start": settings,
        }
        result = compute(name, settings)
        super().__init__(description=description, settings=settings, result=result)
        self.observe(self._recompute, "settings")

    @property
    def theory(self) -> Theory:
        """The theory that the widget shows, such as the explorer's, with its edits."""
        if "theory" not in self.result:
            why = self.result.get("error", {}).get("text") or self.result.get("refused")
            raise AttributeError(why or "This widget shows no single theory.")
        sizes = self.result.get("sizes")
        shown = sizes[max(self.place, -len(sizes))] if sizes else self.result["theory"]
        return read_theory(shown.get("json", shown["text"]))

    @traitlets.validate("settings")
    def _complete(self, proposal: Any) -> Settings:
        if self.settings and (unknown := set(proposal["value"]) - set(self.settings)):
            raise ValueError(
                f"This widget has no setting {unknown.pop()!r}. It has "
                f"{', '.join(self.settings)}."
            )
        # A change from Python gets a whole result, wherever the front end had got to.
        whole = {name: value for name, value in AFRESH.items() if name in self.settings}
        return self.settings | whole | as_settings(proposal["value"])

    def _recompute(self, change: Any) -> None:
        result = answer(self.description["name"], self.settings)
        if result.get("theory") != self.result.get("theory"):
            self.place = -1
        self.result = result

    def _recorded(self) -> list[Result]:
        """The result on show and, while the book builds, all that a page may replay."""
        name = self.description["name"]
        entry = CATALOGUE[name]
        building = os.environ.get("DRNLIB_RECORD")
        if building and "stepwise" in self.settings:
            return [answer(name, self.settings | {"stepwise": True})]
        if not (building and entry.recorded_note):
            return [self.result]
        [control] = entry.controls
        given = self.settings[control.name]
        others = ({control.name: v} for v, _ in control.options if v != given)
        return [self.result, *(compute(name, self.settings | o) for o in others)]

    def _page(self) -> str:
        """Return HTML that replays the result, and goes live in the served book."""
        content = {
            "description": self.description,
            "recorded": self._recorded(),
            "worker": static("worker.js"),
        }
        # With "<" escaped, nothing in a reader's text can end the script.
        data = json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")
        key = f"drn-{uuid.uuid4().hex}"
        return (
            f'<div><style>{stylesheet()}</style><div id="{key}">'
            "To see this widget, run its cell; on a web page, allow JavaScript.</div>"
            f'<script type="module">{script("page")}\n'
            f'embed(document.getElementById("{key}"), {data});</script></div>'
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        if hasattr(get_ipython(), "kernel") and not os.environ.get("DRNLIB_RECORD"):
            display({"text/html": static("saved.html"), "text/plain": ""}, raw=True)
        text = f"<drnlib widget: {self.description['title']}>"
        return {**data, "text/plain": text, "text/html": self._page()}, metadata

    # ipywidgets 7 shows a widget through this hook, which would bypass the bundle.
    _ipython_display_ = None


def as_settings(values: Settings) -> Settings:
    """Write settings as the controls hold them: layers and rules are text."""
    values = dict(values)
    if isinstance(theory := values.get("theory"), Theory):
        values["theory"] = to_json(theory.record)  # text knows no training values
    if "dataset" in values:
        values["dataset"] = tables.keep(values["dataset"], values.pop("y", None))
    if values.get("knowledge", "") is None:
        values["knowledge"] = ""
    if not isinstance(known := values.get("knowledge", ""), str):
        values["knowledge"] = knowledge_text(known, values.get("dataset"))
    texts = "concept", "theory"
    settings = plain({k: str(v) if k in texts else v for k, v in values.items()})
    if not isinstance(layers := settings.get("hidden_layer_sizes", ""), str):
        settings["hidden_layer_sizes"] = str(layers).strip("[]")
    return settings


def knowledge_text(knowledge: Any, dataset: Any) -> str:
    """Write a theory, or a list of theories and texts, as one text."""
    X = tables.load(dataset).X if dataset in tables.KEPT else {}
    ordered = {n: a.values for n in X if (a := describe(n, X[n])).kind == "ordered"}
    parts = knowledge if isinstance(knowledge, list | tuple) else [knowledge]
    parts = [part.record if isinstance(part, Theory) else str(part) for part in parts]
    return str(merged(parts, ordered)).removesuffix(str(DEFAULT)).rstrip()
