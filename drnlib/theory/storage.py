"""Saving and loading a theory as JSON."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from drnlib.theory import limits
from drnlib.theory.rules import Class, Concept, Condition, Head, Item, Rule, Value

if TYPE_CHECKING:
    from drnlib.theory.theory import Theory

FORMAT, VERSION = "drnlib-theory", 1
_INFINITIES = {"inf": float("inf"), "-inf": float("-inf")}


def save(theory: Theory, path: str | os.PathLike[str]) -> None:
    """Write a new file beside the old one, and put it in its place in one step."""
    orders = {name: [*map(_value, order)] for name, order in theory.orders.items()}
    rules = [
        {"head": _part(r.head), "body": [*map(_part, r.body)]} for r in theory.rules
    ]
    lines = ",\n".join(f"    {json.dumps(rule)}" for rule in rules)
    text = (
        f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n'
        f'  "orders": {json.dumps(orders)},\n  "rules": [\n{lines}\n  ]\n}}\n'
    )
    limits.check(len(text), limits.MAX_BYTES, "bytes in its file")
    target = Path(path).expanduser().resolve()
    draft = target.parent / f".{uuid.uuid4().hex}.tmp"
    try:
        with draft.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        # The user has never heard of the draft.
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        if draft.exists():
            draft.unlink()


def load(cls: type[Theory], path: str | os.PathLike[str]) -> Theory:
    """Read a file that ``save`` wrote, trusting nothing in it."""
    file = Path(path).expanduser()
    limits.check(file.stat().st_size, limits.MAX_BYTES, "bytes in its file")
    try:
        data = json.loads(file.read_bytes())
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
        _fields(data, format=str, version=int, orders=dict, rules=list)
        _fields(data["orders"], **dict.fromkeys(data["orders"], list))
        orders = {name: [*map(_read_value, o)] for name, o in data["orders"].items()}
        rules = []
        for number, rule in enumerate(data["rules"], 1):
            place = f" in rule {number}"
            _fields(rule, head=dict, body=list)
            body = tuple(map(_read_item, rule["body"]))
            rules.append(Rule(_read_head(rule["head"]), body))
        place = ""
        return cls(rules, orders)
    except ValueError as error:
        raise ValueError(f"{path} is damaged{place}. {error}") from None


def _part(part: Head | Item) -> dict[str, object]:
    if isinstance(part, Class):
        return {"class": _value(part.label)}
    sign = {"negated": True} if part.negated else {}
    if isinstance(part, Concept):
        return {"concept": part.name, **sign}
    value = {} if part.value is None else {"value": _value(part.value)}
    return {"column": part.column, "operator": part.operator, **value, **sign}


def _value(value: Value) -> object:
    # JSON has no infinity.
    return {"number": repr(value)} if value in _INFINITIES.values() else value


def _read_head(data: dict[str, Any]) -> Head:
    if data.keys() == {"class"}:
        return Class(_read_value(data["class"]))
    return Concept(_fields(data, concept=str)["concept"])


def _read_item(data: Any) -> Item:
    if not isinstance(data, dict):
        raise ValueError(f"{data!r:.80} is not an item of a body.")
    data = {"negated": False} | data
    if "concept" in data:
        return Concept(
            _fields(data, concept=str, negated=bool)["concept"], data["negated"]
        )
    value = _read_value(data.pop("value")) if "value" in data else None
    return Condition(
        value=value, **_fields(data, column=str, operator=str, negated=bool)
    )


def _read_value(data: Any) -> Value:
    if data in ({"number": "inf"}, {"number": "-inf"}):
        return _INFINITIES[data["number"]]
    if not isinstance(data, Value) or data != data:
        raise ValueError(f"{data!r:.80} is not a value.")
    return data


def _fields(data: Any, /, **types: type) -> dict[str, Any]:
    """Return an object that has exactly these fields, of these types."""
    if not isinstance(data, dict) or {k: type(v) for k, v in data.items()} != types:
        wanted = ", ".join(f"{name} ({kind.__name__})" for name, kind in types.items())
        raise ValueError(f"Expected the fields {wanted}, but found {data!r:.80}.")
    return data
