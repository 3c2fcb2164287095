"""A picture of a theory: conditions on the left, classes on the right."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from drnlib.theory import Class, Concept, Condition, Theory, notation
from drnlib.theory.record import Record
from drnlib.theory.rules import Body, Item
from drnlib.viz import style
from drnlib.viz.palette import GATES, GREY, INK, ORANGE, PAPER, POINTS

MAX_CONDITIONS, MAX_NESTING = 500, 40
# Lengths are in inches.
ROW, STEP, MARGIN = 0.2, 0.26, 0.12
KEY = {"and": "AND", "or": "OR", "points": "sum of points"}
BOX = {"boxstyle": "round,pad=0.18", "linewidth": 0.8}
LOOKS: dict[str, dict[str, Any]] = {
    "condition": {},
    "note": {"style": "italic", "bbox": {**BOX, "fc": PAPER, "ec": "none"}},
    "concept": {"bbox": {**BOX, "fc": to_rgba(ORANGE, 0.22), "ec": ORANGE}},
    "points": {"weight": "bold"},
    "score": {"bbox": {**BOX, "fc": to_rgba(POINTS, 0.18), "ec": POINTS}},
    "class": {"weight": "bold", "bbox": {**BOX, "fc": PAPER, "ec": INK}},
}


class End(NamedTuple):
    """The point at which what has been drawn can be continued to the right."""

    x: float
    y: float


def draw_theory(theory: Theory) -> style.Figure:
    """Draw each class as a tree of ANDs (squares), ORs (circles) and sums (crosses).

    Each condition has a line of its own, and no wires cross: a concept or a score is
    drawn where it is first used, and after that only named.
    """
    record = theory.record
    if max(record.n_conditions, len(record.rules) - 1) > MAX_CONDITIONS:
        raise ValueError(
            f"A picture takes at most {MAX_CONDITIONS} conditions or rules. Print "
            "this theory instead, or simplify it first."
        )
    picture = _Picture(record)
    for i, (head, run) in enumerate(groupby(record.decisions, lambda rule: rule.head)):
        bodies = [rule.body for rule in run]
        if isinstance(head, Class) and not bodies[0]:
            picture.rest()
            picture.y -= ROW
            end = End(0.05, picture.y)
        else:
            end = picture.wire(picture.any_of(bodies, 0))
        picture.label("else " * (i > 0) + str(head), end, "class")
        picture.y -= ROW * 0.7
    picture.rest()
    return picture.finish()


class _Picture:
    def __init__(self, record: Record) -> None:
        self.record, self.figure = record, style.figure()
        self.figure.set_layout_engine("none")
        # The origin is moved once the size is known.
        self.origin = Affine2D()
        self.inches = self.origin + self.figure.dpi_scale_trans
        self.drawn = {record.output.name} if record.output else set()
        self.gates: dict[str, list[End]] = {kind: [] for kind in GATES}
        self.left = self.right = self.y = 0.0

    def rest(self) -> None:
        """Draw what no rule has named, such as the default class's score."""
        for name in reversed(self.record.uses):
            if name not in self.drawn:
                self.named(name, 0)
                self.y -= ROW * 0.4

    def any_of(self, bodies: Sequence[Body], nesting: int) -> End:
        """Draw an OR of ANDs."""
        return self.gate("or", self.lines(bodies, nesting))

    def total(self, lines: Sequence[tuple[int, Body]], nesting: int) -> End:
        """Draw a sum, with the points of each line in a column before it."""
        ends = self.lines([body for _, body in lines], nesting)
        x = max(end.x for end in ends) + STEP / 2
        inputs = [
            self.label(
                f"{points:+}".replace("-", "−"), self.wire(end, x - end.x), "points"
            )
            for (points, _), end in zip(lines, ends, strict=True)
        ]
        return self.gate("points", inputs)

    def lines(self, bodies: Sequence[Body], nesting: int) -> list[End]:
        """Draw an AND for each body, one below the other."""
        if nesting > MAX_NESTING:
            raise ValueError(
                f"A picture takes at most {MAX_NESTING} levels of nested concepts. "
                "Print this theory instead."
            )
        ends = []
        for body in bodies:
            items = [self.item(item, nesting) for item in body]
            ends.append(self.gate("and", items or [self.leaf("(always)", "note")]))
            self.y -= ROW * 0.25
        self.y += ROW * 0.25
        return ends

    def item(self, item: Item, nesting: int) -> End:
        """Draw a condition, or a concept or a score with all that is below it."""
        text = item.text(self.record.uses)
        if isinstance(item, Condition):
            return self.leaf(text, "condition")
        if item.name in self.drawn:
            return self.leaf(text, "concept" if isinstance(item, Concept) else "score")
        end = self.named(item.name, nesting + 1)
        if isinstance(item, Concept):
            note = "not" * item.negated
        else:
            note = text.removeprefix(f"{notation.name(item.name)} ")
        return self.label(note, self.wire(end, 0.07), "note") if note else end

    def named(self, name: str, nesting: int) -> End:
        """Draw the rules of a concept or the lines of a score, and then its name."""
        self.drawn.add(name)
        self.y -= ROW * 0.2
        if name in self.record.scores:
            end, look = self.total(self.record.scores[name], nesting), "score"
        else:
            end, look = self.any_of(self.record.concepts[name], nesting), "concept"
        self.y -= ROW * 0.3
        return self.label(notation.name(name), self.wire(end), look)

    def leaf(self, text: str, look: str) -> End:
        """Start a new line."""
        gap = ROW * (0.58 if look in ("concept", "score") else 0.5)
        self.y -= 2 * gap
        self.label(text, End(-0.04, self.y + gap - ROW / 2), look, "right")
        return End(0, self.y + gap - ROW / 2)

    def gate(self, kind: str, inputs: list[End]) -> End:
        """Join several inputs; a single one needs no AND or OR."""
        if len(inputs) == 1 and kind != "points":
            return inputs[0]
        x = max(end.x for end in inputs) + STEP * 0.75
        at = End(x, (inputs[0].y + inputs[-1].y) / 2)
        self.join([[end, (x, end.y), at] for end in inputs], GATES[kind][0])
        self.gates[kind].append(at)
        return End(at.x + 0.05, at.y)

    def wire(self, start: End, length: float = STEP / 2) -> End:
        """Go straight on."""
        end = End(start.x + length, start.y)
        self.join([[start, end]], GREY)
        return end

    def join(self, wires: list[list[tuple[float, float]]], colour: str) -> None:
        """Draw lines through some points."""
        lines = LineCollection(wires, color=colour, lw=1.1, transform=self.inches)
        self.figure.add_artist(lines)

    def label(self, text: str, at: End, look: str, align: str = "left") -> End:
        """Write some text, and return its right end."""
        pad = 0.025 * (look != "condition")
        x = at.x + (pad if align == "left" else -pad)
        font = {"va": "center_baseline", "size": 9.5, "color": INK} | LOOKS[look]
        shown = style.plain(text, 64 if align == "right" else 40)
        artist = self.figure.text(x, at.y, shown, font, ha=align, transform=self.inches)
        width = self.figure.measure(artist) + 2 * pad
        start = at.x - width * (align == "right")
        self.left, self.right = min(self.left, start), max(self.right, start + width)
        return End(start + width, at.y)

    def finish(self) -> style.Figure:
        """Add the gates and their key, and fit the figure around it all."""
        figure, key = self.figure, []
        for kind, (colour, marker) in GATES.items():
            xs, ys = ([at[i] for at in self.gates[kind]] for i in (0, 1))
            gates = Line2D(xs, ys, color=colour, marker=marker, ls="", label=KEY[kind])
            gates.set(ms=11 if kind == "points" else 8, transform=self.inches, zorder=3)
            if xs or kind != "points":
                figure.add_artist(gates)
                key.append(gates)
        figure.key(key, "upper right")
        width = max(self.right - self.left + 2 * MARGIN, 3.2)
        figure.set_size_inches(width, 0.3 - self.y + MARGIN)
        self.origin.translate((width - self.right - self.left) / 2, MARGIN - self.y)
        return figure
