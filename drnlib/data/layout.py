"""Where the table is among a file's rows: its header, its body and what is neither."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, chain, islice, pairwise, zip_longest

import numpy as np

from drnlib._common.notices import warn
from drnlib.data.cells import END, GAPS, Cells, amount, is_date, is_gap, tidy
from drnlib.data.files import SAMPLE, Row
from drnlib.data.options import Options

TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
RULER = re.compile(r"[-–—=_+: ]*[-–—=_][-–—=_+: ]*")
NOTE = re.compile("#.|```")
# Below the names, Orange writes a row of types and a row of roles.
TYPE = re.compile(r"discrete|continuous|string|text|time|[dcst]|\S+( \S+)+|")
ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( |$))*")
BLOCK = 500  # the rows held as Python strings at a time
TAIL = 20  # the last rows, among which notes and totals are looked for


def filled(cells: list[str]) -> list[int]:
    """The positions of the cells that are not empty."""
    return [j for j, cell in enumerate(cells) if cell.strip()]


def is_value(cell: str) -> bool:
    """Is this a number, a date or a Boolean, and so hardly a column's name?"""
    return bool(amount(cell)) or is_date(cell) or cell.lower() in ("true", "false")


@dataclass
class Layout:
    """A table's header, if it has one, its width, and its body."""

    header: list[str] | None
    width: int
    sample: list[Row]  # the first rows of the body
    rest: Iterator[Row]

    @property
    def repeatable_header(self) -> list[str]:
        """The header, if a row like it can only come from files joined end to end."""
        names = self.header or []
        may_be_data = len(names) == 1 or any(map(is_value, names))
        return [] if may_be_data else names


def find_table(rows: Iterator[Row], options: Options, ragged: bool) -> Layout:
    """Judge the first rows. `ragged` ones end with their last cell, as in xlsx."""
    header, names = options.header, options.names
    sample = [(n, [*map(tidy, cells)]) for n, cells in islice(rows, SAMPLE)]
    if not sample:
        raise ValueError("The file is empty.")
    top = _find_top(sample) if options.skip is None else 0
    may_have_two = header is not False and not options.all_rows
    if may_have_two and (joined := _join_two_headers(sample, top)) is not None:
        top, header = joined, True
    above, (line, first), body = sample[:top], sample[top], sample[top + 1 :]
    width = _usual(len(cells) for _, cells in body or sample)
    if not ragged and len(first) == width - 1 and _has_row_names(body):
        first = ["", *first]
    if header is None:
        header = _is_header(line, first, body)
        # Whoever gives names may well have a file without any.
        if header and names not in (None, first) and not _names_values(first, body):
            _leave_out(sample[top], "seems to be a header; if not, pass header=False")
    lost = [row for row in above if not header or len(filled(row[1])) > 1]
    if lost and not NOTE.match(lost[0][1][0]):
        _leave_out(
            lost[0], f"is above the table, which starts on line {line}; see skip="
        )
    if ragged:
        width = max(len(cells) for _, cells in sample[top:])
    if not header:
        return Layout(None, max(width, len(first)), sample[top:], rows)
    for _ in range(0 if options.all_rows else _count_subheaders(body)):
        _leave_out(body.pop(0), "seems to be dashes, units or types; see all_rows=")
    return Layout(first, width if ragged else len(first), body, rows)


def _usual(numbers: Iterable[int]) -> int:
    return max(Counter(numbers).items(), key=lambda item: item[::-1])[0]


def _leave_out(row: Row, reason: str) -> None:
    text = ", ".join(filter(None, row[1]))[:60]
    warn(f"Line {row[0]} ({text!r}) is left out: it {reason}.")


def _find_top(sample: list[Row]) -> int:
    """Pass comments, titles and a row of group names."""
    plain = [row for row in sample if not NOTE.match(row[1][0])] or sample
    usual = _usual(len(filled(cells)) for _, cells in plain)
    width = _usual(len(cells) for _, cells in plain)
    for top, ((_, cells), (_, following)) in enumerate(pairwise(sample)):
        n, is_note = len(filled(cells)), NOTE.match(cells[0])
        n_values = sum(map(is_value, cells))
        if len(cells) < width:
            is_title = is_note or n == 1 or len(cells) < width - 1
        else:
            # With just its first cell blank, it is the header beside row labels.
            is_sparse = 2 * n <= usual and not all(cells[1:])
            is_title = (is_note and n < usual) or (is_sparse and n_values < n)
        is_groups = (
            is_note or (n < len(filled(following)) and not n_values)
        ) and _names_values(following, sample[top + 2 :])
        if not is_title and not is_groups:
            return top
    return len(sample) - 1


def _join_two_headers(sample: list[Row], top: int) -> int | None:
    """Make one header of two rows that name the columns together, and say where it is.

    The upper row has a question or a group once for several columns, or over each.
    """
    for i in range(max(top - 1, 0), min(top + 1, len(sample) - 2)):
        (line, upper), (_, lower), *body = sample[i:]
        pairs = list(zip_longest(upper, lower, fillvalue=""))
        is_spanning = any(
            b and a in ("", left) for (left, _), (a, b) in pairwise(pairs)
        )
        if not is_spanning or len(filled(upper)) < 2 or any(map(is_value, lower)):
            continue
        columns = zip(lower, _columns(body), strict=False)
        if sum(_is_foreign(cell, column) for cell, column in columns) < 2:
            continue
        names = [b for a, b in pairs if a or b]
        if all(names) and len(set(names)) == len(names):
            return i + 1  # the lower row will do
        if i == top or len(upper) == len(lower):
            upper = [a for a, _ in pairs]
            groups: Iterable[str] = accumulate(upper, lambda left, a: a or left)
            joined = [
                f"{group} {b}".strip() if b and b != a else a
                for group, (a, b) in zip(groups, pairs, strict=True)
            ]
            warn(
                f"Lines {line} and {sample[i + 1][0]} are joined into one header. If "
                "the second is data, pass all_rows=True."
            )
            sample[i : i + 2] = [(line, joined)]
            return i
    return None


def _is_foreign(cell: str, column: list[str]) -> bool:
    """Is this a word that is new to a column of numbers, or of a few categories?"""
    is_word = not (is_gap(cell) or is_value(cell) or cell in column)
    return is_word and (
        _holds_values(column) or 0 < 5 * len(set(column)) <= len(column)
    )


def _columns(body: list[Row]) -> list[list[str]]:
    columns = zip_longest(*(cells for _, cells in body), fillvalue="")
    return [[cell for cell in column if not is_gap(cell)] for column in columns]


def _holds_values(column: list[str]) -> bool:
    return sum(map(is_value, column[:20])) > 0.7 * len(column[:20])


def _names_values(cells: list[str], body: list[Row]) -> bool:
    """Does this row have a word above a column of numbers, and no word of the body?"""
    pairs = [
        (cell, column)
        for cell, column in zip(cells, _columns(body), strict=False)
        if not (is_gap(cell) or is_value(cell) or RULER.fullmatch(cell))
    ]
    names = sum(_holds_values(column) and cell not in column for cell, column in pairs)
    return names > sum(cell in column for cell, column in pairs)


def _has_row_names(body: list[Row]) -> bool:
    """R writes a name for each row, and none for that column."""
    names = {cells[0] for _, cells in body}
    return len(names) == len(body) and any(cells[-1] for _, cells in body)


def _is_header(line: int, first: list[str], body: list[Row]) -> bool:
    if _names_values(first, [row for row in body if row[1] != first]):
        return True
    like_data = unlike_data = 0
    for cell, column in zip_longest(first, _columns(body), fillvalue=""):
        if cell and (cell in GAPS or cell in column or is_value(cell)):
            like_data += 1
        elif cell and not is_gap(cell) and 2 * len(set(column)) <= len(column):
            unlike_data += 1
    values = [cell for cell in first if is_value(cell)]
    if not like_data or (not values and unlike_data > like_data):
        return True
    if 2 * unlike_data < like_data and not _counts_up(values):
        return False
    raise ValueError(
        f"Line {line} ({', '.join(first)[:60]}) may be the columns' names or the first "
        "row. Pass header=True or header=False."
    )


def _counts_up(cells: list[str]) -> bool:
    """Could these be names, such as 0, 1, 2 or the years 1990, 2000?"""
    if len(cells) < 2 or not all(re.fullmatch(r"\d{1,4}", cell) for cell in cells):
        return len(cells) > 2 and all(map(is_date, cells))
    numbers = [int(cell) for cell in cells]
    steps = {b - a for a, b in pairwise(numbers)}
    are_years = min(numbers) >= 1900 and max(numbers) <= 2100
    return are_years or (steps == {1} and numbers[0] <= 1 and len(numbers) > 2)


def _count_subheaders(body: list[Row]) -> int:
    """The number of rows below the header that still describe the columns."""
    if len(body) > 2 and _describes(body[0][1], TYPE, body[2:]):
        if _describes(body[1][1], ROLE, body[2:]):
            return 2
        if {"discrete", "continuous"} & set(body[0][1]):
            return 1
    if body and (_is_ruler(body[0][1], body[1:]) or _is_units(body[0][1], body[1:])):
        return 1 + _count_subheaders(body[1:])
    return 0


def _is_ruler(cells: list[str], body: list[Row]) -> bool:
    """Is this a row of dashes? A short one may be data, if other rows have it too."""
    marks = set(filter(None, cells))
    is_data = max(map(len, marks)) < 3 and any(marks & set(row) for _, row in body)
    return all(map(RULER.fullmatch, marks)) and not is_data


def _describes(cells: list[str], pattern: re.Pattern[str], body: list[Row]) -> bool:
    pairs = zip(cells, _columns(body), strict=False)
    return all(pattern.fullmatch(cell) and cell not in column for cell, column in pairs)


def _is_units(cells: list[str], body: list[Row]) -> bool:
    """Has this row words above the columns of numbers, and nothing like data?"""
    pairs = list(zip(cells, _columns(body), strict=False))
    if any(is_value(cell) or cell in column for cell, column in pairs):
        return False
    words = [(cell, column) for cell, column in pairs if not is_gap(cell)]
    n_units = sum(_holds_values(column) for _, column in words)
    n_foreign = sum(_is_foreign(cell, column) for cell, column in words)
    return n_units > len(words) / 2 or n_foreign > max(1, 0.7 * len(words))


def _blocks(
    layout: Layout, all_rows: bool, column: Callable[[int], list[str]]
) -> Iterator[list[Row]]:
    """The rows in blocks, but for the notes and totals among the last few.

    `column` gives a column's cells in the blocks so far.
    """
    rows: Iterator[Row] = chain(layout.sample, layout.rest)
    if not all_rows and layout.repeatable_header:
        rows = _without(layout.repeatable_header, rows)
    held = list(islice(rows, SAMPLE))
    seen = {cell for _, cells in held[:-TAIL] for cell in cells}
    while True:
        held += (block := list(islice(rows, BLOCK)))
        yield held[:-TAIL]
        del held[:-TAIL]
        if not block:
            break
    end = len(held) if all_rows else _find_end(held, layout.width, seen)
    yield held[:end]
    footer = held[end:]
    while footer and _is_called_total_only(footer[0][1], layout.width, column):
        warn(
            f"Line {footer[0][0]} is kept, since its numbers are neither the sums nor "
            "the means of the rows above. If it is a summary, delete it."
        )
        yield [footer.pop(0)]
    for row in footer:
        if not NOTE.match(row[1][0]):
            _leave_out(row, "seems to be a note or a total; all_rows=True keeps it")


def _without(header: list[str], rows: Iterable[Row]) -> Iterator[Row]:
    for line, cells in rows:
        if header[-1] in cells[-1] and [*map(tidy, cells)] == header:
            warn(f"Line {line} repeats the header, and is left out; see all_rows=.")
        else:
            yield line, cells


def _is_called_total_only(
    cells: list[str], width: int, column: Callable[[int], list[str]]
) -> bool:
    """Is this a full row whose first word, such as Average, is just a category?"""
    if len(filled(cells)) != width or not TOTAL.fullmatch(label := tidy(cells[0])):
        return False
    is_mean = label.lower().startswith(("mean", "average"))
    fits = [_sums_up(tidy(cells[j]), column(j), is_mean) for j in range(1, width)]
    return 2 * sum(fits) < len(fits) and not _holds_values(column(0))


def _sums_up(cell: str, column: list[str], is_mean: bool) -> bool:
    """Could this be a column's mean, or its total, with either decimal mark?"""
    amounts = [found.readings for found in map(amount, map(tidy, column)) if found]
    own = amount(cell)
    for mark, text in own.readings.items() if own and amounts else ():
        numbers = np.array([a.get(mark, "nan") for a in amounts], dtype=float)
        exact = numbers.mean() if is_mean else numbers.sum()
        rounding = 0.5 * 0.1 ** len(text.partition(".")[2]) + 0.01 * abs(exact)
        # A total may leave out subtotals, or include rows that are not shown.
        is_largest = not is_mean and float(text) > numbers.max()
        if is_largest or abs(float(text) - exact) <= rounding:
            return True
    return False


def _find_end(tail: list[Row], width: int, seen: set[str]) -> int:
    """The number of these rows that are data. `seen` has cells of earlier ones."""
    end = len(tail)
    lines = [line for line, _ in tail]
    for i in reversed(range(1, len(tail))):
        cells = tail[i][1]
        label, *others = [tidy(cells[j]) for j in filled(cells)]
        if label in seen or any(label in earlier for _, earlier in tail[:i]):
            break
        is_total = others and TOTAL.fullmatch(label) and all(map(amount, others))
        is_set_apart = i > 1 and lines[i] - lines[i - 1] > lines[i - 1] - lines[i - 2]
        if is_total or (NOTE.match(label) and len(cells) < width):
            end = i
        elif others or width == 1 or is_value(label):
            break
        elif is_set_apart or (len(cells) == 1 and " " in label):
            end = i
    return end


def gather(layout: Layout, ragged: bool, all_rows: bool) -> list[Cells]:
    """Return the body's columns."""
    width = layout.width
    lines: list[int] = []
    parts: list[list[str]] = []
    short = []

    def column(j: int) -> list[str]:
        return END.join(part[j] for part in parts).split(END)

    for block in filter(None, _blocks(layout, all_rows, column)):
        for line, cells in block:
            if len(cells) == width:
                continue
            if any(map(str.strip, cells[width:])):
                raise ValueError(
                    f"Line {line} has {filled(cells)[-1] + 1} cells, but the table has "
                    f"{width} columns. Put quotes around a cell that holds the "
                    "separator; or pass sep=, or skip= for lines above the table."
                )
            if len(cells) < width and not ragged:
                short.append(line)
            cells[:] = (cells + [""] * width)[:width]
        starts, table = zip(*block, strict=True)
        parts.append([*map(END.join, zip(*table, strict=True))])
        lines += starts
    if not lines:
        raise ValueError(
            "The file has a header but no rows. If it is data, pass header=False."
        )
    if short:
        warn(
            f"{len(short):,} row(s) have fewer than {width} cells, the first on line "
            f"{short[0]}. They are filled up with gaps: check that the file is whole."
        )
    return [Cells(END.join(texts), lines) for texts in zip(*parts, strict=True)]
