"""From a file to its lines of text, and from those to rows of cells."""

import csv
import gzip
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, tee
from pathlib import Path
from typing import Any

from drnlib._common.notices import warn

# A row's cells, with the line of the file on which it starts.
Row = tuple[int, list[str]]

MAX_BYTES = 2_000_000_000
SAMPLE = 200  # the rows from which the layout is judged

# On a tie the comma loses, since it may be a decimal comma.
SEPARATORS = "\t;|,"
# Western files would often be taken for cp1250, cp1254 or cp866, if listed.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1251", "cp1252", "cp1253", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("iso8859-5", "cp932", "euc-jp", "cp949", "gb18030", "big5"),
)
# chardet knows prose, so numbers and separators would outweigh a table's few words.
NO_LANGUAGE = b"0123456789.,;-\r\n\x1a\x1b\x1c\x1d\x1e\x1f"
AS_TABS = bytes.maketrans(NO_LANGUAGE, b"\t" * len(NO_LANGUAGE))
JSON = rb"(\xef\xbb\xbf)?\s*"
# How a file starts, what it is, and the function of pandas that reads it.
OTHER_FORMATS = [
    (rb"\xd0\xcf\x11\xe0", "an old or encrypted Excel file", ""),
    (rb"%PDF-", "a PDF", ""),
    (rb"\s*<(\?xml|!DOCTYPE|!doctype|html)", "a web page or XML", ""),
    (rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|\x1f\x9d", "packed, but not with gzip", ""),
    (rb"PAR1[\x00-\x1f]", "a Parquet file", "read_parquet(path)"),
    (rb"<stata_dta>|[h-s][\x01\x02]\x01", "a Stata file", "read_stata(path)"),
    (rb"\$FL[23]@", "an SPSS file", "read_spss(path), which needs pyreadstat"),
    (rb"\0{12}\xc2\xea\x81`", "a SAS file", "read_sas(path, encoding='infer')"),
    (rb"HEADER RECORD\*{7}LIBR", "a SAS file", "read_sas(path, encoding='latin-1')"),
    (rb"HEADER RECORD\*{7}LIBV8", "a SAS file of a kind that pandas cannot read", ""),
    (JSON + rb'\{\s*".*\}\s*\n\s*\{', "JSON lines", "read_json(path, lines=True)"),
    (JSON + rb'\{\s*"columns":\s*\[', "JSON", "read_json(path, orient='split')"),
    (JSON + rb'\{\s*"schema":', "JSON", "read_json(path, orient='table')"),
    (JSON + rb'(\[\s*)?\{\s*"|\s*\[\s*\[', "JSON", "read_json(path)"),
]


def check_bytes(size: int) -> None:
    """Refuse a file past the limit, before it is read."""
    if size > MAX_BYTES:
        raise ValueError(
            f"The file is larger, unpacked, than the limit of {MAX_BYTES:,} bytes. "
            "Save a sample of its rows."
        )


def read_bytes(source: Any, encoding: str | None) -> tuple[bytes, str | None]:
    """The content of a path, an open file or bytes, unpacked, and its encoding."""
    if hasattr(source, "read"):
        data = source.read()
        if isinstance(data, str):
            data, encoding = data.encode(), "utf-8"
    elif isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif re.match(r"\w+://", str(source)):
        raise ValueError("This is a web address. Download the file and pass its path.")
    else:
        path = Path(source).expanduser()
        check_bytes(path.stat().st_size)
        data = path.read_bytes()
    check_bytes(len(data))
    if data.startswith(b"\x1f\x8b"):
        try:
            # Seeking measures the unpacked size without holding it in memory.
            check_bytes(gzip.GzipFile(fileobj=io.BytesIO(data)).seek(MAX_BYTES + 1))
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"The gzip file is damaged or cut off: {error}.") from None
    for start, what, reader in OTHER_FORMATS:
        if re.match(start, data):
            cure = f"Read it with pandas.{reader}, or save" if reader else "Save"
            raise ValueError(f"The file is {what}. {cure} the table as CSV or xlsx.")
    return data, encoding


def find_encoding(data: bytes) -> str:
    """The encoding that chardet finds, with a warning if it can only be a guess."""
    import chardet

    # It judges by the first few kilobytes, and lines of plain ASCII tell it nothing.
    telling = re.sub(rb"\A[\x01-\x7f]{1000,}\n(?=.)", b"", data)
    encoding = chardet.detect(
        telling.translate(AS_TABS),
        max_bytes=len(telling.rstrip(b"\0")) or 1,  # all but the padding
        include_encodings=ENCODINGS,
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise ValueError(
            "The file is not text. Save the table as CSV or xlsx, or pass encoding=."
        )
    if not encoding.startswith("utf") and not data.isascii():
        words = re.finditer(r"[^\s,;]+", data.decode(encoding, "replace"), re.ASCII)
        example = next(word[0] for word in words if not word[0].isascii())[:40]
        warn(
            f"The file is not UTF-8. It is read as {encoding}, which gives "
            f"{example!r}. If that is wrong, pass encoding=."
        )
    return encoding


def read_text(data: bytes, encoding: str | None) -> str:
    """A file's text, with one kind of line end."""
    encoding = encoding or find_encoding(data)
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except LookupError:
        raise ValueError(
            f"Python knows no encoding {encoding!r}. Leave encoding= out, or pass one "
            "such as 'utf-8' or 'cp1252', which is Windows' ANSI in Western Europe."
        ) from None
    except UnicodeError as error:
        raise ValueError(
            f"The file is not all {encoding}: {error}. Pass the right encoding=."
        ) from None
    return text.replace("\0", "").replace("\n\ufeff", "\n").lstrip("\ufeff")


def lines(text: str) -> Iterator[str]:
    """The lines of a text with their ends, one at a time."""
    return (line[0] for line in re.finditer(".*\n|.+", text))


def find_dialect(text: str, sep: str | None, skip: int) -> tuple[str, str, int]:
    """The text with the usual quotes, its separator, and the lines to skip."""
    sample = list(islice(lines(text), skip, skip + SAMPLE))
    if sample and (hint := re.fullmatch(r'"?sep=(.)"?\n', sample[0])):
        sep, skip = sep or hint[1], skip + 1
    sep = sep or _find_separator(sample)
    return _with_double_quotes(text, sample, sep), sep, skip


def _reader(text: Iterable[str], sep: str, strict: bool = False) -> Any:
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
    plain = [line for line in sample if line.strip() and line[0] not in "#`"]
    text = _with_double_quotes("".join(plain), plain, sep)
    try:
        widths = Counter(map(len, _reader(lines(text), sep)))
    except csv.Error:
        return 0
    alike = max((n for width, n in widths.items() if width > 1), default=0)
    return alike / max(1, widths.total())


def _with_double_quotes(text: str, sample: list[str], sep: str) -> str:
    """The text of a file that quotes as Weka does, ``'left'``, quoted as usual."""
    inside = r"[^\s]" if sep == " " else rf"[^\n{re.escape(sep)}]"
    quoted = re.compile(
        rf"""(?<!{inside}) *(?:"(?:[^"]|"")*"|'((?:[^'\\\n]|\\.|'')*)' *(?!{inside}))"""
    )
    found = [cell for line in sample if "'" in line for cell in quoted.findall(line)]
    # A few such cells are text that happens to stand in quotation marks.
    if 2 * sum(map(bool, found)) < len(sample):
        return text

    def doubled(cell: re.Match[str]) -> str:
        if cell[1] is None:
            return cell[0]
        return '"' + re.sub(r"\\(?=['\"])|'(?=')", "", cell[1]).replace('"', '""') + '"'

    return quoted.sub(doubled, text)


def text_rows(text: str, sep: str, skip: int) -> Iterator[Row]:
    """The rows of a CSV file, or of one of its relatives, that are not empty."""
    ahead, behind = tee(islice(lines(text), skip, None))
    reader, first, start = _reader(ahead, sep), skip + 1, 0
    try:
        for cells in reader:
            raw = list(islice(behind, reader.line_num - start))
            if len(raw) > 1:
                # A stray quote would swallow the rows after it without a word.
                list(_reader(raw, sep, strict=True))
            if any(map(str.strip, cells)):
                yield first + start, cells
            start = reader.line_num
    except csv.Error as error:
        if "field limit" in str(error):
            doubt = "Close its quote, or shorten" if reader.line_num > start + 1 else ""
            raise ValueError(
                f"Line {first + start} has a cell past the limit of "
                f"{csv.field_size_limit():,} characters. {doubt or 'Shorten'} it, or "
                "raise the limit with csv.field_size_limit(n)."
            ) from None
        raise ValueError(
            f"Line {first + start} seems to open a quote that is not closed ({error}). "
            "Correct the file, or pass the right sep=."
        ) from None
