"""Writing names and values so that nothing is lost."""

import re
from collections.abc import Container
from functools import lru_cache

KEYWORDS = {"class", "false", "inf", "is", "missing", "not", "order", "true"}
ESCAPES = {"\\": "\\", "\n": "n", "\r": "r", "\t": "t"}
_WORD = re.compile(r"[^\W\d]\w*(-\w+)*")


def quote(text: str, mark: str = '"') -> str:
    """Put text between quotation marks, with escapes for what would not show."""

    def escape(char: str) -> str:
        if char == mark or char in ESCAPES:
            return "\\" + ESCAPES.get(char, char)
        if char.isprintable():
            return char
        return f"\\u{ord(char):04x}" if ord(char) < 2**16 else f"\\U{ord(char):08x}"

    return mark + "".join(map(escape, text)) + mark


@lru_cache(maxsize=4096)
def word(text: str, mark: str = '"') -> str:
    """Write text bare where it could not be read as anything else."""
    bare = _WORD.fullmatch(text) and text.lower() not in KEYWORDS
    return text if bare else quote(text, mark)


def value(value: object) -> str:
    """Write a value so that its type shows: ``1``, ``"1"`` or ``true``."""
    return word(value) if isinstance(value, str) else repr(value).lower()


def column(name: str, names: Container[str] = ()) -> str:
    """Write a column's name, in quotation marks if a concept or score has it too."""
    return quote(name) if name in names else word(name)


def name(text: str) -> str:
    """Write the name of a concept or a score."""
    return word(text, "'")
