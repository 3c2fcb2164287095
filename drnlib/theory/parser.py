"""Reading a theory from its text."""

from __future__ import annotations

import re
from typing import NamedTuple, NoReturn

from drnlib.theory import limits
from drnlib.theory.notation import ESCAPES
from drnlib.theory.rules import Class, Concept, Condition, Item, Rule, Value
from drnlib.theory.structure import check_order

_QUOTED = r""" "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' """
_QUOTED_OR_COMMENT = re.compile(rf"""{_QUOTED} | [%\#"'].*""", re.VERBOSE)
_TOKEN = re.compile(
    rf"""(?:[\s\ufeff]++|[%\#].*+)*+
    (?:(?P<number>[-+]?(?:(?:[0-9]*\.)?[0-9]++(?:[eE][-+]?[0-9]++)?|inf))
         (?![-.]?\w)
      |(?P<word>\w++(?:[-.]\w++)*+)
      |(?P<quoted>{_QUOTED})
      |(?P<sign>:-|[<>!=]=|.)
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


class _Name(NamedTuple):
    """A name that stands alone: a concept or a Boolean column, as the heads decide."""

    name: str
    double_quoted: bool
    negated: bool


class Parser:
    """A parser with one method for each part of the notation."""

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"Theory.parse takes text, not {type(text).__name__}.")
        limits.check(len(text), limits.MAX_CHARACTERS, "characters of text")
        self.text = re.sub(r"\r\n?", "\n", text)
        # Counting signs is quick, and refuses a huge theory before any of it is built.
        signs = _QUOTED_OR_COMMENT.sub("", self.text)
        limits.check(signs.count(":-"), limits.MAX_RULES, "rules")
        size = signs.count(":-") + signs.count(",")
        limits.check(size, limits.MAX_CONDITIONS, "conditions")
        self.token = _Token("", "", 0)
        self.orders: dict[str, tuple[Value, ...]] = {}
        self.starts: list[int] = []
        self.advance()

    def rules(self) -> list[Rule]:
        """Read the whole text, and note the ``orders`` and where each rule starts."""
        read = []
        heads: set[tuple[str, bool]] = set()
        while self.token.kind != "end":
            first = self.token
            head: Class | Concept
            if self.accept("class"):
                self.expect("=", "'=' and a label")
                head = Class(self.value())
            else:
                head = Concept(self.name("a rule's head"))
                if first.text == "order" and self.token.kind != "sign":
                    self.order()
                    continue
                heads |= {(head.name, False), (head.name, first.text[0] == '"')}
            body: list[Condition | _Name] = []
            while self.accept("," if body else ":-"):
                body.append(self.item())
            self.expect(".", "',' or '.'" if body else "':-' or '.'")
            read.append((head, body))
            self.starts.append(first.start)
            limits.check(len(read), limits.MAX_RULES, "rules")

        def resolve(item: Condition | _Name) -> Item:
            if isinstance(item, Condition):
                return item
            if (item.name, item.double_quoted) in heads:
                return Concept(item.name, item.negated)
            return Condition(item.name, negated=item.negated)

        return [Rule(head, tuple(map(resolve, body))) for head, body in read]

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
        try:
            self.orders[name] = check_order(name, values)
        except ValueError as error:
            self.fail(str(error), start)

    def item(self) -> Condition | _Name:
        """Read one item of a body."""
        negated = self.accept("not")
        double_quoted = self.token.text.startswith('"')
        name = self.name("a column or a concept")
        operator = self.token.text
        if operator in ("=", "<=", ">"):
            self.advance()
            return Condition(name, operator, self.value(), negated)  # type: ignore[arg-type]
        if self.accept("is"):
            negated ^= self.accept("not")
            self.expect("missing", "'missing'")
            return Condition(name, "missing", None, negated)
        return _Name(name, double_quoted, negated)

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
