"""From an xlsx workbook to rows of cells."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from drnlib._common.notices import warn
from drnlib.data.files import Row, check_bytes

# In a sheet's XML, a formula with no value, unless its result is the empty text.
UNCOMPUTED = rb'(?<!"str")><f>[^<]*</f>(<v ?/>|<v></v>|</c>)'
MERGED = rb'mergeCell ref="([^"]+)"'
RESULT = rb"</f><v>([^<]*)</v>"


def workbook_rows(data: bytes, sheet: str | int | None, skip: int) -> Iterator[Row]:
    """The rows of a sheet that are not empty."""
    from openpyxl import load_workbook

    with _advice_on_failure():
        archive = zipfile.ZipFile(io.BytesIO(data))
    check_bytes(sum(member.file_size for member in archive.infolist()))
    with _advice_on_failure():
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        if not book.worksheets:
            raise ValueError("no sheet was found")
        for each in book.worksheets:
            each.reset_dimensions()  # some programs store a wrong size
        _check_formulas(archive)
        tables = [s for s in book.worksheets if sheet is None and _has_table(s)]
    chosen = _choose(book.worksheets, tables, sheet)
    with _advice_on_failure():
        # A sheet that is read row by row does not tell which cells are merged.
        merged = re.findall(MERGED, archive.read(chosen._worksheet_path))
        rows = ([*map(_as_text, values)] for values in chosen.values)
        for line, cells in islice(_unmerged(rows, merged), skip, None):
            if any(map(str.strip, cells)):
                yield line, cells


def _unmerged(rows: Iterator[list[str]], merged: list[bytes]) -> Iterator[Row]:
    """Number the rows, and give a merged cell's text to all cells that it covers."""
    from openpyxl.utils import range_boundaries

    starting, active = defaultdict(list), {}
    for left, top, right, bottom in (range_boundaries(m.decode()) for m in merged):
        starting[top].append((left - 1, right, bottom))
    for line, cells in enumerate(rows, start=1):
        for left, right, bottom in starting[line]:
            # A title or a note is alone in its row, and must stay so to be told.
            is_alone = right > left + 1 and sum(map(bool, cells)) == 1
            if not is_alone:
                active[left] = right, bottom, "".join(cells[left : left + 1])
        active = {left: rest for left, rest in active.items() if rest[1] >= line}
        for left, (right, _, text) in active.items():
            cells += [""] * (right - len(cells))
            cells[left:right] = [text] * (right - left)
        yield line, cells


@contextmanager
def _advice_on_failure() -> Iterator[None]:
    try:
        yield
    except (Warning, MemoryError):
        raise
    # openpyxl has no error of its own: a faulty file can raise any.
    except Exception as error:
        raise ValueError(
            f"The file is damaged, or is no workbook that can be read ({error}). "
            "Unpack it if it is an archive. Otherwise open it in a spreadsheet "
            "program, and save it again as xlsx (not Strict) or as CSV."
        ) from None


def _check_formulas(archive: zipfile.ZipFile) -> None:
    parts = [archive.read(name) for name in archive.namelist() if ".xml" in name]
    results = {result for part in parts for result in re.findall(RESULT, part)}
    # XlsxWriter stores 0 for each formula, and asks for them to be computed on loading.
    zeros = results == {b"0"} and any(b'fullCalcOnLoad="1"' in part for part in parts)
    if zeros or any(b"<f>" in part and re.search(UNCOMPUTED, part) for part in parts):
        warn(
            "The workbook has formulas that were never computed, which are read as "
            f"{'zeros' if zeros else 'gaps'}. Open it in a spreadsheet program, have "
            "it calculate them, and save it again."
        )


def _choose(sheets: list[Any], tables: list[Any], wanted: str | int | None) -> Any:
    if len(tables) > 1:
        raise ValueError(
            f"Several sheets hold a table: {[s.title for s in tables]}. "
            f"Choose one, as in sheet={tables[0].title!r}."
        )
    for position, sheet in enumerate(tables or sheets):
        if wanted in (None, sheet.title, position):
            return sheet
    raise ValueError(f"sheet={wanted!r} is none of {[s.title for s in sheets]}.")


def _has_table(sheet: Any) -> bool:
    filled = (len(row) - row.count(None) for row in islice(sheet.values, 100))
    return sheet.sheet_state == "visible" and sum(n > 1 for n in filled) > 1


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return re.sub("_x000[Dd]_\n?", "\n", value)  # Excel's carriage return
    text = "" if value is None else str(value)
    # A stored 1.234 is certain. The zero keeps it from looking like 1,234.
    return text + "0" if type(value) is float and re.search(r"\.\d{3}$", text) else text
