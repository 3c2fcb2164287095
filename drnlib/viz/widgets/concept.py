"""The playground's view: a run, and how the reader's concept was understood."""

from difflib import get_close_matches
from typing import Any

from drnlib.theory import Theory
from drnlib.viz.widgets import runs
from drnlib.viz.widgets.views import Result


def reading(concept: str) -> Result:
    """Say which head is the class, and warn of the heads that it does not use."""
    record = Theory.parse(concept).record
    assert record.output
    target, warning = record.output.name, ""
    used = [target, *record.needed]
    if unused := [name for name in record.uses if name not in used]:
        warning = f"The class does not use the rules for {', '.join(unused)}."
        alike = [(n, close) for n in unused for close in get_close_matches(n, used, 1)]
        warning += "".join(f" Are {a} and {b} meant to be one name?" for a, b in alike)
    return {"target": target, "warning": warning}


def playground(**settings: Any) -> Result:
    result = runs.training(**settings)
    if settings["dataset"] == "typed":
        result["concept"] = reading(settings["concept"])
    return result
