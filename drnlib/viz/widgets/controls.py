"""The controls: what each one offers, and which values it accepts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from drnlib.data import bundled
from drnlib.data.generators import ARTIFICIAL_SEEDS
from drnlib.search.tuning import PLAIN_PENALTY

MAX_LAYERS, MAX_WIDTH, MAX_NODES = 7, 100, 200
MAX_TEXT = 5_000
MAX_BYTES = 5_000_000  # of a file that is dropped on a page
OWN = "own:"  # starts the key of a table that is not built in, as in own:3:loans.csv


class SettingError(ValueError):
    """An impossible setting, with the name of the control that can mend it."""

    def __init__(self, control: str, text: str) -> None:
        super().__init__(text)
        self.control = control


class Pick(NamedTuple):
    """A table, with what was chosen for it. An empty choice stands for the default."""

    table: int | str
    target: str = ""
    positive: str = ""  # the class to tell from the rest
    options: str = ""  # for reading its file
    cuts: str = ""  # where a numeric target's classes meet
    without: tuple[str, ...] = ()  # the columns to leave out

    @classmethod
    def of(cls, dataset: int | str | Pick) -> Pick:
        return dataset if isinstance(dataset, Pick) else cls(dataset)

    def as_read(self) -> Pick:
        """Return only the choices that decide which cells are X and y."""
        return Pick(self.table, self.target, options=self.options)


@dataclass(frozen=True)
class Control:
    """A slider, menu, table, number, text or rules box for one setting.

    It accepts its `options`, which are pairs of value and label, and any number from
    `low` to `high`. It is shown only while the settings in `when` hold.
    """

    name: str
    kind: str
    label: str
    options: list[tuple[Any, str]] = field(default_factory=list)
    low: float | None = None
    high: float | None = None
    when: dict[str, Any] = field(default_factory=dict)

    def read(self, value: Any) -> Any:
        """Return the setting as the library takes it, or raise a SettingError."""
        if self.kind == "table" and isinstance(value, dict):
            texts = {name: str(value.get(name, "")) for name in Pick._fields[1:-1]}
            without = tuple(map(str, value.get("without", ())))
            return Pick(self.read(value.get("table")), without=without, **texts)
        if self.kind == "table" and str(value).startswith(OWN):
            return value
        if self.kind in ("text", "rules"):
            if isinstance(value, str) and len(value) <= (self.high or MAX_TEXT):
                return value
            wanted = f"text of at most {self.high or MAX_TEXT:,} characters"
        elif any(value == v and type(value) is type(v) for v, _ in self.options):
            return value
        elif self.low is None or self.high is None:
            wanted = "one of " + ", ".join(repr(v) for v, _ in self.options)
        else:
            whole = isinstance(self.low, int)
            in_range = type(value) in (int, float) and self.low <= value <= self.high
            if in_range and not (whole and value % 1):
                return int(value) if whole else value
            number = "a whole number" if whole else "a number"
            wanted = f"{number} from {self.low:g} to {self.high:,.0f}"
        raise SettingError(
            self.name, f"“{self.label}” must be {wanted}, not {value!r:.40}."
        )


def layer_sizes(text: str) -> tuple[int, ...]:
    """Read sizes such as ``32, 8, 2``, and keep them to what a picture can show."""
    words = re.findall(r"[^\s,;()\[\]]+", text)
    if not words or not all(re.fullmatch(r"0*[1-9][0-9]{0,8}", w) for w in words):
        raise SettingError(
            "hidden_layer_sizes",
            "Give each hidden layer's number of nodes, at least 1, such as 32, 8, 2.",
        )
    sizes = tuple(int(word.lstrip("0")) for word in words)
    if len(sizes) > MAX_LAYERS or max(sizes) > MAX_WIDTH or sum(sizes) > MAX_NODES:
        raise SettingError(
            "hidden_layer_sizes",
            f"The widget draws at most {MAX_LAYERS} hidden layers, {MAX_WIDTH} nodes "
            f"in a layer and {MAX_NODES} in all. RuleNetworkClassifier takes more.",
        )
    return sizes


def slider(name: str, label: str, stops: Any, low: float, high: float) -> Control:
    """A slider, which also accepts any number from `low` to `high`.

    A stop is a number, or a pair of a value and its label.
    """
    options = [each if type(each) is tuple else (each, f"{each:g}") for each in stops]
    return Control(name, "slider", label, options, low, high)


def dataset(*first: tuple[str, str]) -> Control:
    """The menu of datasets that need no download. It also takes one's own."""
    options: list[tuple[Any, str]] = [*first]
    options += [(seed, f"artificial {seed}") for seed in ARTIFICIAL_SEEDS]
    options += [("parity", "parity of 5"), ("tic-tac-toe", "tic-tac-toe")]
    options += [(name, name) for name in bundled.NAMES]
    return Control("dataset", "table", "Dataset", options, high=MAX_BYTES)


NO_LIMIT = None, "no limit"
CHANCES = [0, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1]
BATCHES = [10, 20, 30, 50, 75, 100, 150, 250, 512]
PENALTIES = [0.1, ("auto", f"{PLAIN_PENALTY:g}"), 0.5, 1, 2, 4, 8]
HEATS = [("cooling", "cooling"), 0.001, 0.05, 0.1, 0.2, 0.35, 0.5, 1, 3, 10]

INPUTS = slider("inputs", "Inputs", range(2, 9), 2, 8)
LAYERS = Control("hidden_layer_sizes", "text", "Hidden layers")
RULE_LENGTH = slider("avg_rule_length", "Rule length l", range(1, 11), 0.0, 10.0)
PROBABILITY = slider("init_probability", "Probability p", CHANCES, 0.0, 1.0)
BATCH_SIZE = slider("batch_size", "Batch size", BATCHES, 10, 512)
EPOCHS = slider("n_epochs", "Epochs", range(11), 0, 10)
MAX_FLIPS = slider("max_flips", "max_flips", [1, 2, 3, 5, 10, NO_LIMIT], 0, 1000)
SEED = Control("random_state", "number", "Seed", low=0, high=2**32 - 1)
FIRST_LAYER = Control(
    "first_layer", "menu", "First layer", [("and", "AND"), ("or", "OR")]
)
PROTOCOL = Control(
    "protocol", "menu", "Protocol", [("text", "text"), ("published", "published")]
)
CONCEPT = Control(
    "concept",
    "rules",
    "The concept to learn, as rules on a to j. The last head is the class.",
    when={"dataset": "typed"},
)
KNOWLEDGE = Control(
    "knowledge",
    "rules",
    "Concepts that you know already, as rules (optional)",
    high=100_000,
)
LEARNER = Control(
    "learner",
    "menu",
    "Learner",
    [
        ("network", "the paper's network"),
        ("plain", "deep search, in plain Python"),
        ("deep", "deep search, compiled"),
        ("scorecard", "scorecard"),
    ],
)
DEPTH = slider("max_depth", "Depth", [2, 4, NO_LIMIT], 1, 100)
PENALTY = slider("penalty", "Penalty", PENALTIES, 0.0, 1000.0)
TEMPERATURE = slider("temperature", "Temperature", HEATS, 0.001, 1000.0)
EFFORT = slider("effort", "Effort", [0.01, 0.1, 0.3], 0.001, 10.0)
