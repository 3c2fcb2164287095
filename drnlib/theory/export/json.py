"""Saving and loading a theory as JSON."""

import json
import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

from drnlib._common.files import write_text
from drnlib.theory import limits
from drnlib.theory.columns import Domain
from drnlib.theory.record import Record
from drnlib.theory.rules import (
    Class,
    Concept,
    Condition,
    Cutoff,
    Highest,
    Odds,
    Points,
    Rule,
    Value,
)

FORMAT, VERSION = "drnlib-theory", 3
_INFINITIES = {"inf": float("inf"), "-inf": float("-inf")}
_Fields = dict[type, dict[str, Any]]
# Each kind of part with its fields and their types, in the order of its attributes.
_HEADS: _Fields = {
    Class: {"class": Value},
    Points: {"score": str, "points": int},
    Concept: {"concept": str},
}
_ITEMS: _Fields = {
    Concept: {"concept": str, "negated": bool},
    Cutoff: {"score": str, "above": int, "negated": bool},
    Highest: {"highest": str, "negated": bool},
    Condition: {"column": str, "operator": str, "value": Value, "negated": bool},
}
_ODDS = {"label": Value, "score": str, "slope": int | float, "intercept": int | float}
_DOMAIN = {"kind": str, "values": list, "gaps": bool}
# The fields that each version of the format adds.
_ADDED: list[dict[str, type]] = [
    {"format": str, "version": int, "orders": dict, "rules": list},
    {"odds": list},
    {"domains": dict, "given": list},
]
# These fields are left out of a file where they have these values.
_DEFAULTS: dict[str, Any] = {
    "negated": False,
    "value": None,
    "score": None,
    "chances": [],
}


def save(record: Record, path: str | os.PathLike[str]) -> None:
    write_text(path, to_json(record))


def to_json(record: Record) -> str:
    """Write the oldest version of the format that can hold the theory."""
    orders = {name: [*map(_value, order)] for name, order in record.orders.items()}
    lines = ",\n".join(f"    {json.dumps(_rule(rule))}" for rule in record.rules)
    version = 2 if record.scores or record.has_chances else 1
    version = 3 if record.domains or record.given else version
    domains = {
        name: {"kind": kind, "values": [*map(_value, values)], "gaps": gaps}
        for name, (kind, values, gaps) in record.domains.items()
    }
    parts = {
        "format": json.dumps(FORMAT),
        "version": version,
        "orders": json.dumps(orders),
        "rules": f"[\n{lines}\n  ]",
        "odds": json.dumps([_write(each, _ODDS) for each in record.odds]),
        "domains": json.dumps(domains),
        "given": json.dumps(sorted(record.given)),
    }
    written = ",\n".join(f'  "{name}": {parts[name]}' for name in _top(version))
    text = f"{{\n{written}\n}}\n"
    limits.check(len(text), limits.MAX_BYTES, "bytes in its file")
    return text


def load(path: str | os.PathLike[str]) -> Record:
    file = Path(path).expanduser()
    limits.check(file.stat().st_size, limits.MAX_BYTES, "bytes in its file")
    return from_json(file.read_bytes(), str(path))


def from_json(text: str | bytes, path: str = "The text") -> Record:
    """Read what `to_json` wrote, trusting nothing in it."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is damaged, or is not JSON ({error}). Save the theory again; for "
            "a file of rules as text, use Theory.parse."
        ) from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f"{path} is not a theory: Theory.save did not write it.")
    version = data.get("version")
    if type(version) is int and version > VERSION:
        raise ValueError(
            f"{path} has format version {version}, which is newer than the version "
            f"{VERSION} that this drnlib reads. Upgrade drnlib."
        )
    place = ""
    try:
        if type(version) is not int or version < 1:
            raise ValueError(f"{version!r} is not a format version.")
        _fields(data, **_top(version))
        _fields(data["orders"], **dict.fromkeys(data["orders"], list))
        orders = {name: [*map(_read_value, o)] for name, o in data["orders"].items()}
        rules = []
        for number, rule in enumerate(data["rules"], 1):
            place = f" in rule {number}"
            rules.append(_read_rule(rule))
        place = ""
        odds = [Odds(*_fields(each, **_ODDS)) for each in data.get("odds", ())]
        domains = {n: _read_domain(d) for n, d in data.get("domains", {}).items()}
        given = [str(_read_value(name)) for name in data.get("given", ())]
        return Record(rules, orders, odds, domains, given)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{path} is damaged{place}. {error}") from None


def _top(version: int) -> dict[str, type]:
    return {name: kind for added in _ADDED[:version] for name, kind in added.items()}


def _rule(rule: Rule) -> dict[str, object]:
    head = _write(rule.head, _HEADS[type(rule.head)])
    body = [_write(item, _ITEMS[type(item)]) for item in rule.body]
    chances = [{"label": _value(label), "chance": p} for label, p in rule.chances]
    return {"head": head, "body": body} | ({"chances": chances} if chances else {})


def _write(part: Any, names: Iterable[str]) -> dict[str, object]:
    values = (getattr(part, field.name) for field in fields(part))
    pairs = zip(names, values, strict=False)
    return {name: _value(v) for name, v in pairs if v is not _DEFAULTS.get(name, ...)}


def _value(value: Value) -> object:
    # JSON has no infinity.
    return {"number": repr(value)} if value in _INFINITIES.values() else value


def _read_rule(data: Any) -> Rule:
    head, body, shares = _fields(data, head=dict, body=list, chances=list)
    items = [_read(item, _ITEMS, "an item of a body") for item in body]
    pairs = [_fields(share, label=Value, chance=int | float) for share in shares]
    return Rule(_read(head, _HEADS, "a head"), tuple(items), tuple(pairs))


def _read_domain(data: Any) -> Domain:
    kind, values, gaps = _fields(data, **_DOMAIN)
    return Domain(kind, tuple(map(_read_value, values)), gaps)


def _read(data: Any, kinds: _Fields, what: str) -> Any:
    """Read a part, whose first field tells its kind."""
    for kind, types in kinds.items():
        if isinstance(data, dict) and data.get(next(iter(types))) is not None:
            return kind(*_fields(data, **types))
    raise ValueError(f"{data!r:.80} is not {what}.")


def _read_value(data: Any) -> Value:
    if data in ({"number": "inf"}, {"number": "-inf"}):
        return _INFINITIES[data["number"]]
    if not isinstance(data, Value) or data != data:
        raise ValueError(f"{data!r:.80} is not a value.")
    return data


def _fields(data: Any, /, **types: Any) -> tuple[Any, ...]:
    """Return the values of an object that has exactly these fields, of these types."""
    needed = types.keys() - _DEFAULTS.keys()
    if not isinstance(data, dict) or not needed <= data.keys() <= types.keys():
        raise ValueError(f"Expected the fields {list(types)}, but found {data!r:.80}.")
    values = dict(_DEFAULTS)
    for name, value in data.items():
        kind = types[name]
        if kind is not Value and type(value) not in (get_args(kind) or [kind]):
            raise ValueError(f"The field {name!r} cannot be {value!r:.80}.")
        values[name] = _read_value(value) if kind is Value else value
    return tuple(values[name] for name in types)
