"""A theory as LaTeX that needs no package: its rules, or a card if it has points."""

import re
import unicodedata
from collections.abc import Iterator

from drnlib.theory import english, notation
from drnlib.theory.record import Record

_START = r"""\begingroup
\par\medskip\raggedright\setlength\parskip{0.3ex}
% A letter beyond Latin, or its code if the font lacks it, as in pdfLaTeX.
\providecommand\drnletter[2]{%
  \ifdefined\Umathchar\iffontchar\font`#1 #1\else#2\fi\else#2\fi}"""
_ACCENTS = r"\ifdefined\Umathchar\else\fontencoding{T1}\selectfont\fi"
# A card is made of paragraphs, and not of tables, so that it can run over pages.
_CARD = r"""\parindent0pt \parskip0pt
\def\drnrule#1{\vskip0.6ex\hrule height#1\nobreak\vskip0.6ex}
\def\drnbox{\framebox[2.4em]{\phantom{0}}}
\def\drnband#1#2{\hangindent1em\strut#1\nobreak\dotfill{\boldmath$#2$}\strut\par}
\def\drnblock#1#2{\parbox[t]{0.26\linewidth}{\raggedright\strut#1\strut}\hfill
  \parbox[t]{\dimexpr0.72\linewidth-3.2em}{\raggedright#2}\enspace\drnbox\par}
\def\drncell#1#2{\parbox[t]{\dimexpr\linewidth/#1-1sp}{\centering#2}}
\def\drnline#1#2{{\leftskip#1\hangindent1em#2\par}}"""
_END = r"\medskip\endgroup"

# The notation quotes every name and value that could be taken for anything else.
_QUOTED = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_TOKEN = re.compile(rf":-|<=|[<>=]|{_QUOTED}|-?\w([\w.+-]*\w)?")
_SIGNS = {":-": r"$\leftarrow$", "<=": r"$\leq$", "<": "$<$", ">": "$>$", "=": "$=$"}
_IN_TEXT = {"-": "{-}", "–": "--", "_": r"\_", "<": "$<$", ">": "$>$"}


def to_latex(record: Record) -> str:
    """Return a paragraph for each line of the theory, so that it can fill pages."""
    if record.scores:
        lines = [_CARD, *_card(record)]
    else:
        typeset = (_TOKEN.sub(_token, line) for line in str(record).split("\n"))
        lines = [rf"\hangindent2em {line}\par" for line in typeset]
    fonts = [] if "".join(lines).isascii() else [_ACCENTS]
    return "\n".join([_START, *fonts, *lines, _END]) + "\n"


def _card(record: Record) -> Iterator[str]:
    """Write a form with a box for each block, then the chances and the classes."""
    told = english.card(record)
    for name, blocks in told.scores.items():
        title = _words(english.title(record, name))
        yield rf"\medskip{{\large\bfseries {title}\par}}\nobreak"
        for block in blocks:
            title = _words(block.title)
            title = rf"\textbf{{{title}}}" if block.is_column else title
            yield rf"\drnrule{{0.3pt}}\drnblock{{{title}}}{{%"
            for line in block.lines:
                if line.points:
                    yield rf"  \drnband{{{_words(line.text)}}}{{{line.points}}}%"
            yield "}"
            yield from (_line(line, 8) for line in block.lines if not line.points)
        yield r"\nobreak\drnrule{1pt}\hfill\textbf{Total}\enspace\drnbox\par"
    yield rf"\smallskip{{\footnotesize {english.HOW_TO_ADD}\par}}\medskip"
    for row in told.table:
        size = r"\scriptsize" * (len(row) > 7)
        cells = (rf"\drncell{{{len(row)}}}{{{size} {_words(cell)}}}" for cell in row)
        yield "%\n".join(cells) + r"\par\drnrule{0.3pt}"
    yield from (_line(line, 0) for line in told.classes)
    yield rf"\smallskip{{\footnotesize {_words(told.odds)}\par}}"


def _line(line: english.Line, indent: int) -> str:
    return rf"\drnline{{{indent + min(line.level, 6)}em}}{{{_words(line.text)}}}"


def _words(text: str) -> str:
    """Set text in the document's own type, but for the signs that this may lack."""

    def letter(char: str) -> str:
        if char in _IN_TEXT or char in " ,:;=+":
            return _IN_TEXT.get(char, char)
        written = _letter(char)
        return rf"\texttt{written}" if written.startswith("{") else written

    # A long word may break anywhere, or it would run off the page.
    pieces = re.split(r"(?<=\S{12})(?=\S{4})", text)
    return r"\allowbreak{}".join("".join(map(letter, piece)) for piece in pieces)


def _token(match: re.Match[str]) -> str:
    """Set a sign as mathematics, and a name or a value in typewriter type."""
    text = match[0]
    if text in _SIGNS or text in notation.KEYWORDS:
        return _SIGNS.get(text, text)
    # A long name may break anywhere, or it would run off the page.
    pieces = (text[start : start + 32] for start in range(0, len(text), 32))
    letters = "\\allowbreak%\n".join("".join(map(_letter, piece)) for piece in pieces)
    return rf"\texttt{{{letters}}}"


def _letter(char: str) -> str:
    if char in " #%&":
        return "\\" + char
    if char.isascii():
        # The braces keep signs from joining into dashes or quotation marks.
        return char if char.isalnum() or char in ".()/" else rf"{{\char{ord(char)}}}"
    accented = char < "\u0180" and unicodedata.normalize("NFD", char)[0].isascii()
    if accented or char <= "\u00ff" or char in "€ŁłŒœĐđı":
        return char
    code = "".join(map(_letter, char.encode("unicode_escape").decode()))
    return rf"\drnletter{{{char}}}{{{code}}}\allowbreak{{}}"
