"""How each database must be asked, so that it compares as a theory does."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from drnlib.theory.matching import parsed
from drnlib.theory.rules import Value

# SQLite takes TRUE and FALSE for columns, if the table has columns of those names.
TRUE, FALSE = "(1=1)", "(0=1)"
_DIGITS = "([0-9]+[.]?[0-9]*|[.][0-9]+)"
_NUMBER = f"'^[[:space:]]*[-+]?{_DIGITS}([eE][-+]?[0-9]+)?[[:space:]]*$'"
# SQLite parses chains only 1,000 long.
_LONGEST_CHAIN = 100


@dataclass(frozen=True)
class Dialect:
    """The ways of one database. Most defaults are SQLite's, and ``{0}`` is a column."""

    title: str = "SQLite"
    # In double quotation marks, SQLite would take an absent column for a string.
    name_mark: str = "`"
    # The letters in a name whose case is ignored.
    caseless: str = "[A-Z]"
    # The rest of a longer name is ignored.
    name_bytes: int | None = None
    # The column as text, where case, accents and trailing spaces count. SQLite gives
    # a function's result no collation.
    text: str = "COALESCE({0}, NULL)"
    # That text in lower case, without its outer spaces.
    folded: str = "lower(trim({0}, char(9, 10, 13, 32, 160)))"
    # A column of numbers, maybe stored as text, in double precision. NaN is NULL.
    number: str = "CASE WHEN {0} = CAST({0} AS NUMERIC) THEN {0} + 0 END"
    # The same for a column of any type, if that takes more. What is no number is NULL.
    any_number: str = ""
    missing: str = "{0} IS NULL"
    not_text: str = "typeof({0}) <> 'text'"
    # Stops the query, with an error that shows the message {1} and the cell.
    fail: str = "json_extract('0', {1} || {0})"
    # Past 50 a chance is 0 or 1 to twenty digits, and exp might overflow.
    exp: str = "exp(GREATEST(-50, LEAST(50, {0})))"
    # Makes the database compute a step once, and not write it out at each use.
    stored_step: str = "MATERIALIZED (\n  {0}\n)"

    def name(self, text: str) -> str:
        """Quote the name of a table or a column."""
        return _quote(text, self.name_mark)

    def key(self, name: str) -> bytes:
        """Return as much of a name as the database looks at."""
        folded = re.sub(self.caseless, lambda match: match[0].lower(), name)
        return folded.encode()[: self.name_bytes]

    def fits(self, name: str) -> bool:
        """Say whether a new column can have this name."""
        # MySQL takes no emoji in a name, and no space at its end.
        plain = max(name) <= "\uffff" and name == name.rstrip()
        return self in (SQLITE, DUCKDB) or (plain and len(name.encode()) < 64)

    def value(self, value: Value) -> str:
        """Write a constant that the database reads back exactly."""
        if isinstance(value, bool):
            return TRUE if value else FALSE
        if isinstance(value, str):
            return self._string(value)
        return self._float(value) if isinstance(value, float) else repr(value)

    def _string(self, text: str) -> str:
        quoted = _quote(text, "'")
        # Settings of the server decide what a backslash means, and in MySQL also
        # what '' and the bytes beyond ASCII do.
        if self is POSTGRESQL and "\\" in text:
            return "E" + quoted.replace("\\", "\\\\")
        if self is MYSQL and not (text and text.isascii() and "\\" not in text):
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return quoted

    def _float(self, number: float) -> str:
        if self in (DUCKDB, POSTGRESQL):
            return f"'{number!r}'::float8"
        if self is MYSQL and math.isinf(number):
            raise ValueError("MySQL has no infinity: give that class another label.")
        if self is MYSQL:
            return repr(number) + "e0" * ("e" not in repr(number))
        if math.isinf(number):
            return "9e999" if number > 0 else "-9e999"
        # SQLite can misread a decimal that lies almost halfway between two floats.
        error = abs(Fraction(repr(number)) - Fraction(number)) / math.ulp(number)
        return repr(number) if error < 0.499 else f"{number:.18e}"

    def among(self, column: str, texts: list[str]) -> str:
        """Ask whether a column is one of some texts, letter for letter."""
        # A numeric column of SQLite stores "1" as 1, and only matches it when bare.
        if self is not SQLITE or all(isinstance(parsed(t), str | bool) for t in texts):
            column = self.text.format(column)
        return self._in(column, texts)

    def among_folded(self, column: str, texts: list[str]) -> str:
        """Ask the same of folded texts, whatever the cell's case and outer spaces."""
        cell = self.folded.format(column)
        beyond_ascii = [text for text in texts if not text.isascii()]
        if self is SQLITE and beyond_ascii:
            # SQLite knows the case of ASCII letters only.
            patterns = (self.value("".join(map(_either_case, text))) for text in texts)
            return chain(" OR ", [f"{cell} GLOB {pattern}" for pattern in patterns])
        if self is POSTGRESQL and beyond_ascii:
            cell = cell.replace('COLLATE "C"))', 'COLLATE "und-x-icu"))')
        # Databases differ on whether the last sigma of a word is a letter of its own.
        sigmas = [text.replace("ς", "σ") for text in beyond_ascii if "ς" in text]
        return self._in(cell, texts + sigmas)

    def _in(self, cell: str, texts: list[str]) -> str:
        listed = ", ".join(map(self.value, texts))
        return f"{cell} IN ({listed})" if texts[1:] else f"{cell} = {listed}"

    def compare(self, column: str, number: str, operator: str, value: float) -> str:
        """Compare a column, which as a float is `number`, with a value, exactly."""
        rounded = float(value)
        if self is MYSQL and math.isinf(value):
            # All of MySQL's numbers stand to infinity as 0 does to 1.
            return f"0 * {number} {operator} {math.copysign(1, value):.0f}"
        simple = f"{number} {operator} {self.value(value)}"
        if abs(value) < 2**53 or (isinstance(value, float) and abs(value) > 2**64):
            return simple
        # Here several whole numbers round to one float. What is left of them after
        # taking it away tells them apart, and is exact in a float column too. It is
        # taken in halves, since 2**63 is itself no 64-bit integer.
        near, half = self.value(rounded), int(rounded) // 2
        if self is SQLITE:
            number = f"{number} + 0.0"
        return (
            f"CASE WHEN {number} = {near} "
            f"THEN {column} - {half} - {half} {operator} {int(value) - 2 * half} "
            f"ELSE {number} {operator} {near} END"
        )


def chain(sign: str, parts: list[str]) -> str:
    """Join some parts with an operator, in brackets if they are many."""
    while len(parts) > _LONGEST_CHAIN:
        starts = range(0, len(parts), _LONGEST_CHAIN)
        parts = [f"({chain(sign, parts[i : i + _LONGEST_CHAIN])})" for i in starts]
    return sign.join(parts) or TRUE


def _either_case(char: str) -> str:
    """Write a letter for GLOB, to which ``*``, ``?`` and ``[`` are signs."""
    capital = char.upper() if len(char.upper()) == 1 and not char.isascii() else ""
    return f"[{char}{capital}]" if capital or char in "*?[" else char


def _quote(text: str, mark: str) -> str:
    if "\0" in text:
        raise ValueError(f"SQL cannot hold the NUL character in {text!r}: remove it.")
    return mark + text.replace(mark, 2 * mark) + mark


SQLITE = Dialect(exp="exp(max(-50, min(50, {0})))")
# In these two, NaN is no NULL but the greatest number.
DUCKDB = Dialect(
    title="DuckDB",
    name_mark='"',
    text='{0}::text COLLATE "C"',
    folded="lower(trim({0}::text, E' \\t\\n\\r' || chr(160))) COLLATE \"C\"",
    number="NULLIF(TRY_CAST({0} AS float8), 'NaN')",
    missing="{0} IS NULL OR {0}::text IN ('nan', '-nan') "
    "AND typeof({0}) IN ('FLOAT', 'DOUBLE')",
    not_text="typeof({0}) NOT SIMILAR TO '(VARCHAR|ENUM).*'",
    fail="error({1} || {0}::text)",
)
POSTGRESQL = replace(
    DUCKDB,
    title="PostgreSQL",
    caseless="",
    name_bytes=63,
    folded="lower(btrim({0}::text, E' \\t\\n\\r\\u00a0' COLLATE \"C\"))",
    number="CASE WHEN {0}::text COLLATE \"C\" ~ '[^[:space:]]' "
    "THEN NULLIF({0}::float8, 'NaN') END",
    any_number=f'CASE WHEN {{0}}::text COLLATE "C" ~ {_NUMBER} '
    "THEN {0}::text::float8 END",
    missing="{0} IS NULL OR {0}::text = 'NaN' "
    "AND pg_typeof({0}) IN ('float4', 'float8', 'numeric')",
    not_text="pg_typeof({0}) IN "
    "('bool', 'int2', 'int4', 'int8', 'float4', 'float8', 'numeric')",
    fail="({1} || {0}::text)::int",
)
MYSQL = Dialect(
    title="MySQL",
    caseless=".",
    text="CAST(CONVERT({0} USING utf8mb4) AS BINARY)",
    folded="CAST(LOWER(REGEXP_SUBSTR(CONVERT({0} USING utf8mb4), "
    "'(?s)[^[:space:]](.*[^[:space:]])?|$')) AS BINARY)",
    number="CASE WHEN CHARSET({0}) = 'binary' OR CONVERT({0} USING utf8mb4) "
    f"REGEXP {_NUMBER} THEN CAST({{0}} AS DOUBLE) END",
    not_text="CHARSET({0}) = 'binary'",
    fail="EXP(1000 + LENGTH(CONCAT({1}, {0})))",
    stored_step="(\n  {0}\n  LIMIT 18446744073709551615\n)",
)
DIALECTS = {each.title.lower(): each for each in (SQLITE, DUCKDB, POSTGRESQL, MYSQL)}
