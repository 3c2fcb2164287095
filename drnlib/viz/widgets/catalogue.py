"""Every widget's controls and view, and the one way from settings to a result."""

import json
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from drnlib.viz.widgets import (
    choices,
    concept,
    curves,
    explorer,
    learning,
    runs,
    searching,
    tables,
    views,
)
from drnlib.viz.widgets import controls as c
from drnlib.viz.widgets.views import Result

Settings = dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """A widget. A `recorded_note` has a web page replay its one control's options."""

    title: str
    view: Callable[..., Result]
    controls: tuple[c.Control, ...]
    recorded_note: str = ""


NETWORK = (c.LAYERS, c.RULE_LENGTH, c.PROBABILITY)
TRAINING = (*NETWORK, c.BATCH_SIZE, c.EPOCHS, c.MAX_FLIPS, c.SEED)
TYPED = c.dataset(("typed", "typed concept"))

CATALOGUE = {
    "parity": Entry(
        "Parity, flat and deep",
        views.parity,
        (c.INPUTS,),
        recorded_note="Every setting was computed when the book was built.",
    ),
    "structure": Entry("Wire a network", views.wiring, (c.FIRST_LAYER,)),
    "prediction": Entry("Follow the NOR step", views.wiring, (c.FIRST_LAYER,)),
    "initialisation": Entry(
        "A random network", views.initialisation, (*NETWORK, c.SEED)
    ),
    "training": Entry("Train a network", runs.training, (c.dataset(), *TRAINING)),
    "race": Entry("Deep against shallow", runs.race, (c.dataset(), c.SEED, c.PROTOCOL)),
    "search": Entry(
        "The plain search, move by move",
        searching.search,
        (c.dataset(), c.TEMPERATURE, c.PENALTY, c.EFFORT, c.DEPTH, c.SEED),
    ),
    "learn": Entry(
        "Learn a theory", learning.learn, (c.dataset(), c.LEARNER, c.SEED, c.KNOWLEDGE)
    ),
    "learning_curve": Entry(
        "What a concept saves",
        curves.learning_curve,
        (c.dataset(), c.SEED, c.KNOWLEDGE),
    ),
    "explore": Entry("Explore a theory", explorer.explore, ()),
    "playground": Entry(
        "Playground",
        concept.playground,
        (TYPED, *TRAINING, c.FIRST_LAYER, c.PROTOCOL, c.CONCEPT),
    ),
}


def compute(name: str, settings: Settings) -> Result:
    """Check the settings and run the widget's view. Bad ones raise a ValueError."""
    entry = CATALOGUE[name]
    checked = settings | {
        control.name: control.read(settings.get(control.name))
        for control in entry.controls
    }
    with warnings.catch_warnings(action="ignore"):  # a view shows those that matter
        result = entry.view(**checked)
    return {"settings": settings, **result, **about_table(name, settings)}


def about_table(name: str, settings: Settings) -> Result:
    """A failure needs this too: another target may be the cure."""
    # Whatever goes wrong here also stops the view, which then says what it was.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        [menu] = (each for each in CATALOGUE[name].controls if each.kind == "table")
        if about := choices.about(menu.read(settings["dataset"])):
            return {"table": about}
    return {}


def answer(name: str, settings: Settings) -> Result:
    """Return the result, or a message to show in its place."""
    control = None
    try:
        return compute(name, settings)
    except ValueError as error:
        text, control = str(error), getattr(error, "control", None)
    except KeyboardInterrupt:
        text = "Interrupted. Change a control to go on."
    except Exception as error:  # a callback's traceback would be seen by nobody
        text = (
            "drnlib met a fault that it did not expect. Change a control to go on. "
            f"If you report the fault, quote this: {error!r:.300}"
        )
    failure = {"control": control, "text": text}
    return {"settings": settings, "error": failure, **about_table(name, settings)}


def warm_up(name: str, settings: str) -> None:
    """Do what makes a page's first change slow, before the reader acts."""
    prepare = answer if name == "explore" else about_table  # any other would learn
    prepare(name, json.loads(settings))


def answer_json(name: str, settings: str, key: str = "", file: Any = None) -> str:
    """`answer`, for the worker in the browser, which may bring a reader's file."""
    if key:
        tables.KEPT[key] = file.to_bytes()
    return json.dumps(answer(name, json.loads(settings)))
