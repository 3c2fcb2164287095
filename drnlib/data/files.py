"""From a file to rows of text: unpacking, encodings, separators and workbooks."""

from __future__ import annotations

import codecs
import csv
import gzip
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from drnlib.data.notices import warn

# A row's cells, with the line of the file on which it starts.
Row = tuple[int, list[str]]

MAX_BYTES = 2_000_000_000
SAMPLE = 200  # the rows from which the layout is judged

# On a tie the comma loses, since it may be a decimal comma.
SEPARATORS = "\t;|,"
BOMS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Bytes that cp1252 lacks, a long run of accents, or a word made of nothing else.
NOT_WESTERN = rb"[\x81\x8d\x8f\x90\x9d]|[^\0-\x80\xa3]{4}|(^| )[\xc0-\xff]{3}( |$)"
# In a sheet's XML, a formula with no value, unless its result is the empty text.
UNCOMPUTED = rb'(?<!"str")><f>[^<]*</f>(<v ?/>|<v></v>|</c>)'
OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel file",
    rb"PAR1[\x00-\x1f]": "a Parquet file",
    rb"%PDF-": "a PDF",
    rb"\s*<(\?xml|!DOCTYPE|!doctype|html)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x1f\x9d": "packed, but not with gzip",
}


def check_bytes(size: int) -> None:
    """Refuse a file past the limit, before it is read."""
    if size > MAX_BYTES:
        raise ValueError(
            f"The file is larger, unpacked, than the limit of {MAX_BYTES:,} bytes. "
            "Save a sample of its rows."
        )


def read_bytes(source: Any) -> bytes:
    """The content of a path or an open file, unpacked if it is gzip."""
    if hasattr(source, "read"):
        data = source.read()
        data = data.encode() if isinstance(data, str) else data
    elif re.match(r"\w+://", str(source)):
        raise ValueError("This is a web address. Download the file and pass its path.")
    else:
        path = Path(source).expanduser()
        check_bytes(path.stat().st_size)
        data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            # Seeking measures the unpacked size without holding it in memory.
            check_bytes(gzip.GzipFile(fileobj=io.BytesIO(data)).seek(MAX_BYTES + 1))
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"The gzip file is damaged or cut off: {error}.") from None
    for start, what in OTHER_FORMATS.items():
        if re.match(start, data):
            raise ValueError(f"The file is {what}. Save the table as CSV or xlsx.")
    return data


def find_encoding(data: bytes) -> str:
    """The encoding that the bytes declare or prove; failing that, a guess."""
    for bom, encoding in BOMS.items():
        if data.startswith(bom):
            return encoding
    even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
    if max(even, odd) > max(len(data[:2000]) / 8, 4 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", data[:2000])) > len(data[:2000]) / 50:
        raise ValueError("The file is not text. Save the table as CSV or xlsx.")
    try:
        data.isascii() or data.decode("utf-8")
    except UnicodeDecodeError as error:
        return _guess_encoding(data[max(0, error.start - 100) :][:1_000_000])
    return "utf-8"


def _guess_encoding(data: bytes) -> str:
    from charset_normalizer import from_bytes

    words = [w for w in re.split(rb"[\s,;]+", data) if not w.isascii()][:2000]
    text = b" ".join(words)
    # In Western text an accent stands among plain letters. A detector, given only a
    # few such words, tends to pick a rarer code page.
    is_western = not re.search(NOT_WESTERN, text)
    best = None if is_western else from_bytes(text).best()
    if not is_western and best is None:
        raise ValueError(
            "The file is not UTF-8, and its encoding is unclear. Pass it, as in "
            "encoding='cp1252', or save the file as UTF-8."
        )
    encoding = best.encoding if best else "cp1252"
    example = words[0].decode(encoding, "replace")[:40]
    warn(
        f"The file is not UTF-8. It is read as {encoding}, which gives {example!r}. "
        "If that is wrong, pass encoding=."
    )
    return encoding


def lines(data: bytes, encoding: str) -> Iterator[str]:
    """The lines of a text file, whatever ends them."""
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding):
            yield line.replace("\0", "").lstrip("\ufeff")
    except UnicodeError as error:
        raise ValueError(
            f"The file is not all {encoding}: {error}. Pass the right encoding=."
        ) from None


def text_rows(
    data: bytes, encoding: str, sep: str | None, skip: int
) -> tuple[str, Iterator[Row]]:
    """The separator and the rows of a CSV file, or of one of its relatives."""
    sample = list(islice(lines(data, encoding), skip, skip + SAMPLE))
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?\n', sample[0])):
        sep, skip = sep or hint[1], skip + 1
    sep = sep or _find_separator(sample)
    return sep, _split(islice(lines(data, encoding), skip, None), sep, skip + 1)


def _reader(text: Iterable[str], sep: str, strict: bool = False) -> Iterator[list[str]]:
    if sep == " ":
        text = (line.replace("\t", " ").strip(" \n") + "\n" for line in text)
    return csv.reader(text, delimiter=sep, skipinitialspace=True, strict=strict)


def _find_separator(sample: list[str]) -> str:
    fits = {sep: _fit(sample, sep) for sep in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    # Spaces are also common inside cells, so they have to fit nearly every line.
    if fits[best] < 0.5 and _fit(sample, " ") > 0.9:
        return " "
    return best if fits[best] else ","


def _fit(sample: list[str], sep: str) -> float:
    """The share of the lines that a separator cuts into the same number of cells."""
    text = [line for line in sample if line.strip() and line[0] not in "#`"]
    try:
        widths = Counter(map(len, _reader(text, sep)))
    except csv.Error:
        return 0
    alike = max((n for width, n in widths.items() if width > 1), default=0)
    return alike / max(1, widths.total())


def _split(text: Iterable[str], sep: str, line: int) -> Iterator[Row]:
    raw: list[str] = []  # the lines of the current row

    def remembered() -> Iterator[str]:
        for each in text:
            raw.append(each)
            yield each

    try:
        for cells in _reader(remembered(), sep):
            if len(raw) > 1:
                # A stray quote would swallow the rows after it without a word.
                list(_reader(raw, sep, strict=True))
            yield line, cells
            line += len(raw)
            raw.clear()
    except csv.Error as error:
        raise ValueError(
            f"Line {line} seems to open a quote that is not closed ({error}). "
            "Correct the file, or pass the right sep=."
        ) from None


def workbook_rows(data: bytes, sheet: str | int | None, skip: int) -> Iterator[Row]:
    """The rows of an xlsx file's sheet."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        check_bytes(sum(member.file_size for member in archive.infolist()))
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for each in book.worksheets:
            each.reset_dimensions()  # some programs store a wrong size
        parts = (name for name in archive.namelist() if "worksheets/" in name)
        if any(re.search(UNCOMPUTED, archive.read(name)) for name in parts):
            warn(
                "The workbook has formulas without a stored result, which are read as "
                "gaps. Open it in a spreadsheet program and save it again."
            )
        rows = enumerate(_choose(book.worksheets, sheet).values, start=1)
        for line, cells in islice(rows, skip, None):
            yield line, [_as_text(cell) for cell in cells]
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError) as error:
        raise ValueError(
            f"The file is damaged, or is an archive but no xlsx workbook ({error}). "
            "Unpack it, or save the table again as CSV or xlsx."
        ) from None


def _choose(sheets: list[Any], wanted: str | int | None) -> Any:
    if wanted is None:
        tables = [s for s in sheets if s.sheet_state == "visible" and _has_table(s)]
        if len(tables) <= 1:
            return (tables or sheets)[0]
        raise ValueError(
            f"Several sheets hold a table: {[s.title for s in tables]}. "
            f"Choose one, as in sheet={tables[0].title!r}."
        )
    for position, sheet in enumerate(sheets):
        if wanted in (sheet.title, position):
            return sheet
    raise ValueError(f"sheet={wanted!r} is none of {[s.title for s in sheets]}.")


def _has_table(sheet: Any) -> bool:
    filled = (len(row) - row.count(None) for row in islice(sheet.values, 100))
    return sum(n > 1 for n in filled) > 1


def _as_text(cell: Any) -> str:
    text = "" if cell is None else str(cell)
    # A stored 1.234 is certain. The zero keeps it from looking like 1,234.
    return text + "0" if type(cell) is float and re.search(r"\.\d{3}$", text) else text
