"""A column in SQL, read as `matching.Reading` reads it, whatever its stored type."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from drnlib.theory.export import dialects, program
from drnlib.theory.export.dialects import FALSE, TRUE, Dialect, chain
from drnlib.theory.matching import Reading, folded, parsed
from drnlib.theory.rules import Condition, Value, typed

# What DuckDB takes for false and for true, when it reads a CSV file.
_BOOLEAN_WORDS = ("false", "f", "no", "n"), ("true", "t", "yes", "y")


@dataclass
class SqlColumn:
    """The tests of one column, which is written `sql`."""

    sql: str
    reading: Reading
    dialect: Dialect

    def holds(self, condition: Condition) -> str:
        """Write a condition, leaving its negation aside."""
        if condition.operator == "missing":
            return _any(self._gaps())
        values = program.accepted(self.reading, condition)
        if values is None:
            assert isinstance(condition.value, int | float)
            return self._compare(condition.operator, condition.value)
        texts = [value for value in values if isinstance(value, str)]
        tests = [*self._texts(texts), *self._numbers(values), *self._booleans(values)]
        return _any(tests)

    def check(self) -> str:
        """Write what stops the query at a cell that `predict` would refuse, if any."""
        name, wanted = self.reading.conditions[0].column, program.needs(self.reading)
        if not wanted:
            return ""
        tests = [self._is_boolean(False), self._is_boolean(True)]
        if wanted == "a number":
            tests = [f"{self._number()} IS NOT NULL"]
        message = f"Each cell of {name!a} must be {wanted}, or empty. Correct: "
        fail = self.dialect.fail.format(self.sql, self.dialect.value(message))
        fits = " OR ".join([*tests, *self._gaps()])
        return f"CASE WHEN {fits}\n      THEN {TRUE} ELSE {fail} IS NULL END"

    def _gaps(self) -> list[str]:
        dialect, gaps = self.dialect, [self.dialect.missing.format(self.sql)]
        if "" not in self.reading.by_text:
            known = [text for text in self._known_texts() if not folded(text)]
            blank = dialect.among_folded(self.sql, [""])
            other = f" AND NOT ({dialect.among(self.sql, known)})" if known else ""
            gaps.append(blank + other)
        return gaps

    def _texts(self, texts: list[str]) -> Iterator[str]:
        """Test for some texts, and for their other spellings."""
        loose = [folded(text) for text in texts if folded(text) in self.reading.by_text]
        exact = [t for t in texts if folded(t) not in loose or not t.isascii()]
        if loose:
            yield self.dialect.among_folded(self.sql, loose)
        if exact:
            yield self.dialect.among(self.sql, exact)
        # A char(n) column is padded when it is read, but not when it is compared.
        unpadded = {text.rstrip(" ") for text in exact}.difference(self._known_texts())
        if unpadded and self.dialect is dialects.POSTGRESQL:
            among = self.dialect.among(self.sql, sorted(unpadded))
            yield f"pg_typeof({self.sql}) = 'bpchar'::regtype AND {among}"

    def _numbers(self, values: Sequence[Value]) -> Iterator[str]:
        """Test for the numbers that are read as one of some values."""
        spelt = [parsed(text) for text in self._known_texts()]
        for value in values:
            number = parsed(value)
            is_number = not isinstance(number, str | bool)
            if is_number and typed(self.reading.read(number)) == typed(value):
                # As text, the number may be another of the column's values.
                as_text = isinstance(value, str) or number not in spelt
                yield self._or_as_text(self._compare("=", number), as_text)
        for each in self.reading.ranges:
            if each.text in values:
                above = self._compare(">=" if each.has_low else ">", each.low)
                below = self._compare("<=" if each.has_high else "<", each.high)
                yield f"{above} AND {below}"

    def _booleans(self, values: Sequence[Value]) -> Iterator[str]:
        """Test for the Booleans that are read as one of some values."""
        for truth, words in zip((False, True), _BOOLEAN_WORDS, strict=True):
            is_word = any(isinstance(v, str) and folded(v) in words for v in values)
            imported = is_word and self.dialect is dialects.DUCKDB
            if imported or typed(self.reading.read(truth)) in map(typed, values):
                yield self._or_as_text(self._is_boolean(truth), not imported)

    def _or_as_text(self, test: str, as_text: bool) -> str:
        """Let a test of numbers or Booleans hold for text only if text is parsed."""
        if as_text and self.reading.parses_text:
            return test
        return f"{self.dialect.not_text.format(self.sql)} AND ({test})"

    def _is_boolean(self, truth: bool) -> str:
        word = self.dialect.among_folded(self.sql, [str(truth).lower()])
        return f"{self._number(only_numbers=False)} = {truth:d} OR {word}"

    def _compare(self, operator: str, value: int | float) -> str:
        number = self._number({*map(type, self.reading.known.values())} <= {int, float})
        return self.dialect.compare(self.sql, number, operator, value)

    def _number(self, only_numbers: bool = True) -> str:
        lenient = not only_numbers and self.dialect.any_number
        return (lenient or self.dialect.number).format(self.sql)

    def _known_texts(self) -> list[str]:
        return [v for v in self.reading.known.values() if isinstance(v, str)]


def _any(tests: list[str]) -> str:
    return f"({chain(' OR ', tests)})" if tests else FALSE
