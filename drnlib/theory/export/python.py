"""A theory as a Python module that needs nothing but Python."""

from collections.abc import Iterable, Sequence

from drnlib.theory.export import program
from drnlib.theory.matching import Reading, folded
from drnlib.theory.record import Record
from drnlib.theory.rules import Condition, Item

_PREDICT = '''\
def predict(row):
    """Return the class of a row, which is a dict from column names to values."""
    return decide(row)[0]


def predict_proba(row):
    """Return a dict from each class to its chance."""
    chances = decide(row)[1]
    if chances is None:
        raise ValueError("This theory has no chances: its rules give only a class.")
    return chances


def decide(row):
    """Return the class and the chances."""
'''
_READ = '''

GAP = float("nan")  # Every comparison with it is false.
inf = float("inf")


def read(row, column, needs="", parse=False, texts=(), spellings={},
         booleans=(False, True), numbers={}, ranges=()):
    """Return the value that a cell stands for, as the theory does."""
    cell = plain(row[column])
    if isinstance(cell, str) and cell not in texts:
        text = cell.strip().lower()
        if text in spellings or not text:
            return spellings.get(text, GAP)
        cell = parsed(text, cell) if parse else cell
    is_boolean = cell is GAP or cell in (0, 1)
    if needs and isinstance(cell, str) or needs == "true or false" and not is_boolean:
        raise ValueError(f"The column {column!r} needs {needs}, but holds {cell!r}.")
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return booleans[cell]
    for name, low, high, has_low, has_high in ranges:
        if low < cell < high or has_low and cell == low or has_high and cell == high:
            return name
    return numbers.get(cell, cell)


def plain(cell):
    """Return a cell as text, a Boolean, a number or GAP, also from NumPy or pandas."""
    kind = type(cell).__name__
    if kind in ("NoneType", "NAType") or cell != cell:
        return GAP
    if kind in ("bool", "bool_"):
        return bool(cell)
    if hasattr(cell, "__index__"):
        return int(cell)
    if hasattr(cell, "as_integer_ratio"):
        return float(cell)
    return str.__str__(cell) if isinstance(cell, str) else str(cell)


def parsed(text, otherwise):
    """Return the number or the Boolean that a text spells, if it spells one."""
    if text.lstrip("+-") == "inf" or not text.strip("0123456789+-.e"):
        for kind in int, float:
            try:
                return kind(text)
            except ValueError:
                pass
    return {"true": True, "false": False}.get(text, otherwise)


def softmax(logits):
    """Turn the logarithms of the classes' odds into chances."""
    top = max(logits.values())
    odds = {label: 2.718281828459045 ** (z - top) for label, z in logits.items()}
    return {label: own / sum(odds.values()) for label, own in odds.items()}


def among(cell, values):
    """Say whether a cell is one of some values. Python alone takes True for 1."""
    return any(cell == v and (type(cell) is bool) == (type(v) is bool) for v in values)
'''


def to_python(record: Record) -> str:
    """Return the source of a module that defines ``predict`` and ``predict_proba``."""
    names = {name: f"found[{name!r}]" for name in record.needed}

    def item(item: Item) -> str:
        if isinstance(item, Condition):
            holds = _condition(record.readings[item.column], item)
        else:
            holds = " and ".join(program.name_tests(record, item, names)) or "True"
        return f"not ({holds})" if item.negated else holds

    def all_of(body: Sequence[Item]) -> str:
        return " and ".join(map(item, body)) or "True"

    def where(body: Sequence[Item], statement: str) -> str:
        return f"if {all_of(body)}:\n    {statement}" if body else statement

    def by_class(values: Iterable[object]) -> str:
        return "{" + ", ".join(map("{!r}: {}".format, record.classes, values)) + "}"

    cells = "".join(f"\n    {c!r}: {_read(c, r)}," for c, r in record.readings.items())
    lines = [f"row = {{{cells}\n}}", "found, chances = {}, None"]
    for name, variable in names.items():
        if name in record.concepts:
            any_of = "\n    or ".join(map(all_of, record.concepts[name]))
            lines.append(f"{variable} = (\n    {any_of}\n)")
        else:
            lines.append(f"{variable} = 0")
            lines += [where(b, f"{variable} += {p}") for p, b in record.scores[name]]
    if record.odds:
        lines.append(f"chances = softmax({by_class(program.logits(record, names))})")
    for rule, label in program.decision_list(record):
        chances = by_class(record.shares(rule)) if rule.chances else "chances"
        lines.append(where(rule.body, f"return {label!r}, {chances}"))
    return _PREDICT + "    " + "\n".join(lines).replace("\n", "\n    ") + "\n" + _READ


def _read(column: str, reading: Reading) -> str:
    """Write the call that reads a cell, with just the arguments that it needs."""
    texts = [value for value in reading.known.values() if isinstance(value, str)]
    booleans = reading.read(False), reading.read(True)
    numbers = reading.by_number.items()
    options = {
        "needs": program.needs(reading),
        "parse": reading.parses_text,
        "texts": [text for text in texts if reading.parses_text or not folded(text)],
        "spellings": reading.by_text,
        "booleans": not all(isinstance(b, bool) for b in booleans) and booleans,
        "numbers": {n + 0: v for n, v in numbers if isinstance(v, str | bool)},
        "ranges": [*map(tuple, reading.ranges)],
    }
    given = [f"{name}={value!r}" for name, value in options.items() if value]
    return f"read({', '.join(['row', repr(column), *given])})"


def _condition(reading: Reading, condition: Condition) -> str:
    """Write a condition, leaving its negation aside."""
    cell = f"row[{condition.column!r}]"
    if condition.value is None:
        return f"{cell} == 1" if condition.operator == "true" else f"{cell} is GAP"
    values = program.accepted(reading, condition)
    if values is None:
        return f"{cell} {condition.operator} {condition.value!r}"
    if len(values) == 1 and values[0] not in (0, 1):
        return f"{cell} == {values[0]!r}"
    return f"among({cell}, {list(values)})"
