"""Where to cut a numeric column. NumPy only."""

import math
import sys
from array import array
from bisect import bisect_right
from decimal import Decimal
from itertools import cycle

import numpy as np

from drnlib.data.attributes import is_whole

# A cut may move this share of a bin's rows off its quantile to reach a rounder number.
# Among a million rows, the exact quantile would need seven digits.
SLACK = 0.1
# To reach a number that a person would write, it may move this much further.
WIDER_SLACKS = (0.1, 0.3, 0.6, 1.0)
ROUND_DIGITS = 2

FEW_NUMBERS = 12  # so many may be names, such as a board's files or the months
EXACT_DIGITS = 6  # a longer fraction may not survive a file, so it is not tested by =
MAX_CODES = 3  # at either end of a column, such as -9, -8 and -7
CODE_SHARE, CODE_ROWS = 0.01, 5  # the fewest rows of a code
CODE_DISTANCE = 4  # from the other values, in their usual spacings

Number = int | float


def cuts_and_codes(
    values: np.ndarray, counts: np.ndarray, budget: int, both: bool
) -> tuple[slice, list[Number], list[Number]]:
    """Return which values are amounts, round thresholds, and numbers to test by ``=``.

    Of a column with two values, `both` are tested, or else only the higher.

    >>> cuts_and_codes(np.array([1, 2, 3, 4, 99]), np.full(5, 20), 16, both=False)
    (slice(0, 4, None), [1, 2, 3], [2, 3, 4, 99])
    """
    n = len(values)
    if n == 2 and all(map(_is_exact, values.tolist())):
        return slice(0), [], values.tolist()[0 if both else 1 :]
    start, end = _n_apart(values, counts), n - _n_apart(values[::-1], counts[::-1])
    cuts = thresholds(values[start:end], counts[start:end], budget, rounder=True)
    # A lone code needs no threshold: its own literal says the same, and reads better.
    cuts += [cut_between(values, i - 1, i) for i in (start, end) if 1 < i < n - 1]
    is_tested = _is_frequent(counts)
    is_tested[start:end] = False
    if n <= FEW_NUMBERS and is_whole(values):
        is_tested[1:-1] = True  # at either end, a threshold says the same
    equals = [value for value in values[is_tested].tolist() if _is_exact(value)]
    return slice(start, end), sorted(set(cuts)), equals


def _is_exact(number: Number) -> bool:
    is_short = math.isfinite(number) and digits(number) <= EXACT_DIGITS
    return is_short or isinstance(number, int)


def thresholds(
    values: np.ndarray, counts: np.ndarray, budget: int, rounder: bool = False
) -> list[Number]:
    """At most ``budget`` short numbers that cut a column into even bins.

    `counts` weighs each of the column's sorted, distinct `values`. With `rounder`, the
    bins may be less even, and fewer, for the sake of shorter numbers.

    >>> thresholds(np.array([0.12, 0.37, 23.0, 47.0]), np.ones(4), budget=16)
    [0.2, 10, 30]
    """
    if len(values) <= budget + 1:
        return [cut_between(values, i, i + 1) for i in range(len(values) - 1)]
    step = bin_size(counts, budget + 1)
    below = np.cumsum(np.minimum(counts, step))
    quantiles = step * np.arange(1, budget + 1)
    ranges = below.searchsorted(np.add.outer(quantiles, [-step * SLACK, step * SLACK]))
    cuts, start = [], 0
    for first, last in ranges.tolist():
        first = max(first, start)
        last = max(first + 1, last)
        cuts.append(cut_between(values, first, last))
        start = _count_below(values, cuts[-1], first, last)
    return _rounded(cuts, values, below / step) if rounder else cuts


def _rounded(cuts: list[Number], values: np.ndarray, bins: np.ndarray) -> list[Number]:
    """Move long cuts to round ones nearby. ``bins[i]`` bins hold values up to `i`."""
    end = len(values) - 1
    by_place: dict[int, Number] = {}
    for cut in cuts:
        here = bins[_count_below(values, cut, 0, end) - 1]
        # A whole number is easy to read already, so it does not go far.
        slacks = WIDER_SLACKS[:2] if isinstance(cut, int) else WIDER_SLACKS
        for slack in slacks if digits(cut) > ROUND_DIGITS else ():
            first, last = bins.searchsorted([here - slack, here + slack]).tolist()
            near = shortest_cut(values, first, min(last, end))
            if digits(near) <= ROUND_DIGITS or (
                isinstance(near, int) and slack > SLACK
            ):
                cut = near
                break
        by_place.setdefault(_count_below(values, cut, 0, end), cut)
    return sorted(by_place.values())


def digits(number: Number) -> int:
    """Count a number's significant digits: 2 for 0.043 and for 4300."""
    return len(Decimal(repr(number)).normalize().as_tuple().digits)


def _n_apart(values: np.ndarray, counts: np.ndarray) -> int:
    """Count the first values that lie apart from the rest, and end in a code.

    `values` may be sorted either way. A *code*, such as -7 or 999 for "not known", is
    frequent. A column's only negative value lies apart too.

    >>> _n_apart(np.array([-9, -8, 0, 1, 2, 3]), np.full(6, 20))
    2
    """
    spacings = np.abs(np.diff(values[: 10 + MAX_CODES].astype(float)))
    is_frequent = _is_frequent(counts)
    for n in range(min(MAX_CODES, (len(values) - 1) // 2), 0, -1):
        if is_frequent[n - 1] and _is_exact(values.item(n - 1)):
            is_far = spacings[n - 1] > CODE_DISTANCE * np.median(spacings[n:])
            if is_far or (n == 1 and values[0] < 0 <= values[1]):
                return n
    return 0


def _is_frequent(counts: np.ndarray) -> np.ndarray:
    """Say which values have enough rows to be codes."""
    return counts >= max(CODE_ROWS, CODE_SHARE * counts.sum())


def bin_size(counts: np.ndarray, n_bins: int) -> float:
    """The rows in a bin, if a value with more rows than that fills just one.

    Plain quantiles of a column that is mostly zero would nearly all be zero.
    """
    rest = float(counts.sum())
    for rows in np.sort(counts)[::-1]:
        if rows * n_bins <= rest:
            break
        rest, n_bins = rest - float(rows), n_bins - 1
    return rest / n_bins


def cut_between(values: np.ndarray, first: int, last: int) -> Number:
    """The roundest ``t`` with ``values[first] <= t < values[last]``, of sorted values.

    0.1 is a little larger as a float32, so a threshold of 0.1 would put it on either
    side, depending on the table's type. Where there is room, `t` suits both types.
    """
    is_narrow = values.dtype.kind == "f" and values.itemsize < 8

    def room(i: int, j: int) -> tuple[Number, Number]:
        """What lies between two values in both types."""
        low, high = values.item(i), values.item(j)
        if is_narrow:
            return max(low, float(str(values[i]))), min(high, float(str(values[j])))
        single = array("f", (low, high))
        return max(low, type(low)(single[0])), min(high, type(high)(single[1]))

    low, high = room(first, last) if is_narrow else map(values.item, (first, last))
    cut = _between(low, high)
    above = _count_below(values, cut, first, last)
    low, high = room(above - 1, above)
    return cut if low <= cut < high or low >= high else _between(low, high)


def shortest_cut(values: np.ndarray, first: int, last: int) -> Number:
    """Do as `cut_between`, but look to both sides if float32 cost the cut a digit."""
    cut = cut_between(values, first, last)
    above = _count_below(values, cut, first, last)
    sides = [(i, j) for i, j in ((first, above - 1), (above, last)) if i < j]
    return min([cut, *(cut_between(values, i, j) for i, j in sides)], key=digits)


def _count_below(values: np.ndarray, cut: Number, first: int, last: int) -> int:
    # Python compares a large integer with a float exactly, and NumPy does not.
    return bisect_right(range(last), cut, first + 1, key=values.item)


def _between(low: Number, high: Number) -> Number:
    if low <= 0 < high:
        return 0
    a, b = Decimal(repr(low)), Decimal(repr(high))
    a = 2 * b - 1 if a.is_infinite() else a
    b = 2 * a + 1 if b.is_infinite() else b
    cut = roundest(a, b) if a < b else a
    is_whole = cut == int(cut) and (isinstance(low, int) or abs(cut) < 2**53)
    number = int(cut) if is_whole else float(cut)
    # Between neighbouring floats, the decimal may round to the wrong one.
    if low <= number < high and math.isfinite(number):
        return number
    return low if math.isfinite(low) else -sys.float_info.max


def roundest(a: Decimal, b: Decimal) -> Decimal:
    """Look between ``a`` and ``b`` on ever finer grids: ..., 10, 5, 1, 0.5, ..."""
    # A grid that is wider than the interval has any point there that a coarser one has.
    power = min(max(a.adjusted(), b.adjusted()), (b - a).adjusted() + 1)
    unit = Decimal(1).scaleb(power)
    finer = cycle((2, 5))
    while (first := math.ceil(a / unit)) * unit >= b:
        unit /= next(finer)
    if first * unit == a:
        return a
    return (first + math.ceil(b / unit) - 1) // 2 * unit
