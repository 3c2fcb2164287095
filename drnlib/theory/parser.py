"""Reading a theory from its text."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from drnlib._common.notices import warn
from drnlib.theory import limits
from drnlib.theory.notation import ESCAPES
from drnlib.theory.record import Record, RuleError, check_order
from drnlib.theory.rules import (
    Class,
    Concept,
    Condition,
    Cutoff,
    Head,
    Highest,
    Item,
    Odds,
    Orders,
    Points,
    Rule,
    Value,
)

_QUOTED = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
_QUOTED_OR_COMMENT = re.compile(rf"""{_QUOTED} | [%\#"'].*""", re.VERBOSE)
_CHANCES = re.compile(r"\[[^][]*+\]")
_TOKEN = re.compile(
    rf"""(?:[\s\ufeff]++|[%\#].*+)*+
    (?:(?P<number>[-+]?(?:(?:[0-9]*\.)?[0-9]++(?:[eE][-+]?[0-9]++)?|inf))
         (?![-.]?\w)
      |(?P<word>\w++(?:[-.]\w++)*+)
      |(?P<quoted>{_QUOTED})
      |(?P<sign>:-|[-+<>!=]=|.)
      |(?P<end>\Z))""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|.)")
_UNESCAPES = {letter: char for char, letter in ESCAPES.items()} | {'"': '"', "'": "'"}
_HINTS = {
    "<": "The comparisons are '=', '<=' and '>'.",
    ">=": "The comparisons are '=', '<=' and '>'.",
    "==": "Write '=' once.",
    "!=": "Write 'not column = value'.",
    ";": "For an OR, write two rules with the same head.",
    "or": "For an OR, write two rules with the same head.",
    "and": "A comma means AND.",
    "(": "There are no brackets: give that part a name, as a concept.",
    '"': "The quotation mark is not closed on its line.",
    "'": "The quotation mark is not closed on its line.",
    "“": "Use straight quotation marks.",
}


class ParseError(ValueError):
    """A fault in a theory's text, at ``line`` and ``column`` (both from 1)."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class _Test(NamedTuple):
    """An item as it is written: the heads decide whether its name is a column's."""

    name: str
    double_quoted: bool
    operator: Any
    value: Any
    negated: bool


class Parser:
    """A parser with one method for each part of the notation."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"Theory.parse takes text, not {type(text).__name__}.")
        limits.check(len(text), limits.MAX_CHARACTERS, "characters of text")
        self.text = re.sub(r"\r\n?", "\n", text)
        # Counting signs is quick, and refuses a huge theory before any of it is built.
        signs = _CHANCES.sub("", _QUOTED_OR_COMMENT.sub("", self.text))
        limits.check(signs.count(":-"), limits.MAX_RULES, "rules")
        size = signs.count(":-") + signs.count(",")
        limits.check(size, limits.MAX_CONDITIONS, "conditions")
        self.token = _Token("", "", 0)
        self.orders: dict[str, tuple[Value, ...]] = {}
        self.odds: list[Odds] = []
        self.starts: dict[int, int] = {}
        # The kind of head that a name stands for, in or out of double quotation marks.
        self.heads: dict[tuple[str, bool], type] = {}
        self.advance()

    def record(self) -> Record:
        """Read the whole text as a theory."""
        record = self.checked(self.rules(), self.orders)
        defaults = [rule for rule in record.decisions[:-1] if not rule.body]
        if defaults and not record.output:
            message = "The class rules after this default are never reached."
            place = self.starts[id(defaults[0])]
            warn(self.locate(message, place)[0])
        return record

    def definitions(self, known: Record, orders: Orders) -> Record:
        """Read the whole text as concepts and scores, which may use the known ones."""
        for name in known.uses:
            self.heads[name, False] = Concept if name in known.concepts else Points
        rules = self.rules()
        for part in (*(r for r in rules if isinstance(r.head, Class)), *self.odds):
            self.fail(
                "knowledge has no class rules. To use a theory's decision, pass "
                "Theory.parse(text).as_concept(name).",
                self.starts[id(part)],
            )
        own = {getattr(rule.head, "name", None) for rule in rules}
        rules = [
            *known.definitions(known.uses.keys() - own),
            *rules,
            Rule(Class(False)),
        ]
        return self.checked(rules, {**orders, **known.orders, **self.orders})

    def checked(self, rules: list[Rule], orders: Orders) -> Record:
        """Make a record, and show the place if it is refused."""
        try:
            return Record(rules, orders, self.odds)
        except RuleError as error:
            self.fail(str(error), self.starts.get(id(error.rule), 0))

    def rules(self) -> list[Rule]:
        """Read all lines."""
        read = []
        while self.token.kind != "end":
            start = self.token.start
            if head := self.head():
                body: list[_Test] = []
                while self.accept("," if body else ":-"):
                    body.append(self.item())
                read.append((start, head, body, self.chances()))
                self.expect(".", "',' or '.'" if body else "':-' or '.'")
                limits.check(len(read), limits.MAX_RULES, "rules")
        rules = []
        for start, head, body, chances in read:
            items = [self.build(start, self.resolve, test) for test in body]
            rules.append(self.build(start, Rule, head, items, chances))
            self.starts[id(rules[-1])] = start
        return rules

    def head(self) -> Head | None:
        """Read a rule's head, or all of a line that is no rule."""
        first = self.token
        if self.accept("class"):
            self.expect("=", "'=' and a label")
            return Class(self.value())
        name = self.name("a rule's head")
        if first.text == "order" and self.token.kind != "sign":
            self.order()
            return None
        if first.text == "odds" and self.accept("of"):
            self.odds.append(self.build(first.start, Odds, *self.formula()))
            self.starts[id(self.odds[-1])] = first.start
            return None
        head: Head = Concept(name)
        if sign := {"+=": 1, "-=": -1}.get(self.token.text):
            self.advance()
            head = self.build(self.token.start, Points, name, sign * self.number())
        for double_quoted in False, first.text[0] == '"':
            self.heads[name, double_quoted] = type(head)
        return head

    def formula(self) -> tuple[Value, str | None, float, float]:
        """Read ``dies = exp(0.8 * risk - 3.1).``, which follows ``odds of``."""
        label = self.value()
        for text in "=", "exp", "(":
            self.expect(text, "a formula such as '= exp(0.8 * risk - 3.1)'")
        score, slope, intercept = None, 0.0, self.number()
        if self.accept("*"):
            score, slope, intercept = self.name("a score"), intercept, 0.0
            if self.token.text.startswith(("+", "-")):
                sign = -1 if self.accept("-") else 1
                self.accept("+")
                intercept = sign * self.number()
        self.expect(")", "')'")
        self.expect(".", "'.'")
        return label, score, slope, intercept

    def chances(self) -> list[tuple[Value, float]]:
        """Read ``[bad: 0.8, good: 0.2]``, if that comes next."""
        chances: list[tuple[Value, float]] = []
        while self.accept("," if chances else "["):
            label = self.value()
            self.expect(":", "':' and the class's chance")
            chances.append((label, self.number()))
        if chances:
            self.expect("]", "',' or ']'")
        return chances

    def order(self) -> None:
        """Read ``size: small < large.``, which follows the word ``order``."""
        start = self.token.start
        name = self.name("a column")
        self.expect(":", "':' and the column's values")
        values = [self.value()]
        while self.accept("<"):
            values.append(self.value())
        self.expect(".", "'<' or '.'")
        if name in self.orders:
            self.fail(f"The order of {name!r} is declared twice.", start)
        self.orders[name] = self.build(start, check_order, name, values)

    def item(self) -> _Test:
        """Read one item of a body."""
        negated = self.accept("not")
        double_quoted = self.token.text.startswith('"')
        name = self.name("a column or a concept")
        operator, value = "true", None
        if self.token.text in ("=", "<=", ">"):
            operator = self.token.text
            self.advance()
            value = self.value()
        elif self.accept("is"):
            negated ^= self.accept("not")
            operator = "highest" if self.token.text == "highest" else "missing"
            self.expect(operator, "'missing'")
        return _Test(name, double_quoted, operator, value, negated)

    def resolve(self, test: _Test) -> Item:
        """Make an item of a test, now that all heads are known."""
        name, double_quoted, operator, value, negated = test
        kind = self.heads.get((name, double_quoted))
        if operator == "highest":
            return Highest(name, negated)
        if kind is Concept and operator == "true":
            return Concept(name, negated)
        if kind is not Points:
            return Condition(name, operator, value, negated)
        if operator not in ("<=", ">"):
            raise ValueError(
                f"{name!r} is a score: compare it with '>' or '<='. If a column of the "
                "same name is meant, put it in double quotation marks."
            )
        return Cutoff(name, value, negated != (operator == "<="))

    def number(self) -> Any:
        """Read a number."""
        if self.token.kind != "number":
            self.fail("Expected a number.", self.token.start)
        return self.value()

    def value(self) -> Value:
        """Read a number, a Boolean or a string."""
        kind, text, start = self.token
        if kind == "number":
            if abs(float(text)) == float("inf") and not text.endswith("inf"):
                self.fail("This number is too large. For infinity, write inf.", start)
            self.advance()
            return int(text) if text.lstrip("+-").isdigit() else float(text)
        if text in ("true", "false", "True", "False"):
            self.advance()
            return text.lower() == "true"
        return self.name("a value")

    def name(self, what: str) -> str:
        """Read a bare word or quoted text."""
        kind, text, start = self.token
        if kind not in ("word", "quoted") or text == "not":
            self.unexpected(what)
        self.advance()

        def unescape(match: re.Match[str]) -> str:
            if len(match[1]) > 1:
                return chr(int(match[1][1:], 16))
            if match[1] not in _UNESCAPES:
                self.fail("Write a backslash twice.", start + 1 + match.start())
            return _UNESCAPES[match[1]]

        return text if kind == "word" else _ESCAPE.sub(unescape, text[1:-1])

    def build(self, start: int, make: Callable[..., Any], *parts: Any) -> Any:
        """Make something of what was read, and show the place if it is refused."""
        try:
            return make(*parts)
        except ValueError as error:
            self.fail(str(error), start)

    def advance(self) -> None:
        """Move on to the next token."""
        self.end = self.token.start + len(self.token.text)
        match = _TOKEN.match(self.text, self.end)
        assert match and match.lastgroup
        kind = match.lastgroup
        self.token = _Token(kind, match[kind], match.start(kind))

    def accept(self, text: str) -> bool:
        """Move past this text if it comes next, and say whether it did."""
        found = self.token.text == text
        if found:
            self.advance()
        return found

    def expect(self, text: str, what: str) -> None:
        """Move past this text, which must come next."""
        if self.accept(text):
            return
        if "\n" in self.text[self.end : self.token.start] or self.token.kind == "end":
            self.fail(f"Expected {what} at the end of the line.", self.end)
        self.unexpected(what)

    def unexpected(self, what: str) -> NoReturn:
        """Refuse the next token."""
        kind, text, start = self.token
        if kind == "end":
            self.fail(f"Expected {what}, but the text ends.", self.end)
        hint = _HINTS.get(text, "")
        if not hint and text not in (".", ",", ":-", ":", "not"):
            hint = "A name or value with spaces or signs needs quotation marks."
        self.fail(f"Expected {what}, but found {text[:40]!r}. {hint}".strip(), start)

    def fail(self, message: str, start: int) -> NoReturn:
        """Raise a ParseError that shows the place."""
        raise ParseError(*self.locate(message, start)) from None

    def locate(self, message: str, start: int) -> tuple[str, int, int]:
        """Return a message that shows a place in the text, with its line and column."""
        line = self.text.count("\n", 0, start) + 1
        column = start - self.text.rfind("\n", 0, start)
        before = self.text[start - min(column - 1, 60) : start].replace("\t", " ")
        after = self.text[start : start + 60].partition("\n")[0]
        shown = f"    {before}{after}\n    {' ' * len(before)}^"
        return f"line {line}, column {column}: {message}\n{shown}", line, column
