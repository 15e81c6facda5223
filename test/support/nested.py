"""Nested types: how a schema spells them, random values, and how PostgreSQL shows those."""

import json
import math
from ctypes import c_float
from datetime import date, datetime, time
from decimal import Decimal
from random import Random
from typing import Any

from support.judge import Row
from support.scalars import SCALARS
from support.session import Session

Type = str | dict[str, Any]

_BY_PAIMON_TYPE = {scalar.paimon_type: scalar for scalar in SCALARS.values()}


def array(element: Type, suffix: str = "") -> Type:
    return {"type": f"ARRAY{suffix}", "element": element}


def mapping(key: Type, value: Type) -> Type:
    return {"type": "MAP", "key": key, "value": value}


def row(**fields: Type) -> Type:
    return {"type": "ROW", "fields": [{"name": name, "type": t} for name, t in fields.items()]}


def multiset(element: Type) -> Type:
    return {"type": "MULTISET", "element": element}


def vector(element: str, length: int) -> Type:
    return {"type": "VECTOR", "element": element, "length": length}


def kind_of(data_type: Type) -> str:
    spelled: str = data_type if isinstance(data_type, str) else data_type["type"]
    return spelled.removesuffix(" NOT NULL")


def _members(data_type: Any) -> list[Type]:
    match kind_of(data_type):
        case "ROW":
            return [field["type"] for field in data_type["fields"]]
        case "MAP":
            return [data_type["key"], data_type["value"]]
        case "MULTISET":
            return [data_type["element"], "INT NOT NULL"]
        case _:
            return [data_type["element"]]


def draw(data_type: Type, rng: Random, nullable: bool = True) -> Any:
    """As the judge takes and gives it: a list, a dict for a map, a tuple for a row."""
    spelled = data_type if isinstance(data_type, str) else data_type["type"]
    if nullable and not spelled.endswith("NOT NULL") and rng.random() < 0.15:
        return None
    if isinstance(data_type, str):
        scalar = _BY_PAIMON_TYPE[kind_of(data_type)]
        edges = [edge for edge in scalar.edges if edge is not math.nan]
        return rng.choice(edges) if rng.random() < 0.3 else scalar.draw(rng)
    members = _members(data_type)
    places = range(rng.choice([0, 1, 1, 2, 3, 7]))
    match kind_of(data_type):
        case "ROW":
            return tuple(draw(member, rng) for member in members)
        case "VECTOR":
            return [draw(members[0], rng, False) for _ in range(data_type["length"])]
        case "ARRAY":
            return [draw(members[0], rng) for _ in places]
        case _:
            return {draw(members[0], rng, False): draw(members[1], rng) for _ in places}


def draw_rows(columns: dict[str, Type], count: int) -> list[Row]:
    """The first column is the id."""
    rng = Random(count)
    return [(n, *(draw(t, rng) for t in list(columns.values())[1:])) for n in range(count)]


def _scalar_as_json(value: Any) -> Any:
    match value:
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case float():
            return Decimal(repr(value))
        case bytes():
            return f"\\x{value.hex()}"
        case datetime() | time():
            digits, plus, zone = value.isoformat(timespec="microseconds").partition("+")
            return digits.rstrip("0").removesuffix(".") + plus + zone
        case date():
            return value.isoformat()
        case _:
            return value


def _with_fewest_digits(single: float) -> float:
    """The shortest number that reads back as the same FLOAT."""
    candidates = (float(f"{single:.{digits}g}") for digits in range(1, 10))
    return next((number for number in candidates if c_float(number).value == single), single)


def as_json(data_type: Any, value: Any) -> Any:
    """The documented jsonb shape."""
    if value is not None and kind_of(data_type) == "FLOAT":
        value = _with_fewest_digits(value)
    if value is None or isinstance(data_type, str):
        return _scalar_as_json(value)
    first, *_, last = _members(data_type) * 2
    if kind_of(data_type) == "ROW":
        fields = zip(data_type["fields"], value, strict=True)
        return {field["name"]: as_json(field["type"], item) for field, item in fields}
    if kind_of(data_type) in ("ARRAY", "VECTOR"):
        return [as_json(first, item) for item in value]
    if isinstance(first, str):
        return {str(as_json(first, key)): as_json(last, item) for key, item in value.items()}
    return [{"key": as_json(first, k), "value": as_json(last, v)} for k, v in value.items()]


def is_jsonb(data_type: Type) -> bool:
    if isinstance(data_type, str):
        return kind_of(data_type) == "VARIANT"
    return kind_of(data_type) not in ("ARRAY", "VECTOR") or isinstance(data_type["element"], dict)


def shown(columns: dict[str, Type], rows: list[Row]) -> list[Row]:
    """The rows that read() should give."""
    types = list(columns.values())
    return [
        tuple(as_json(t, v) if is_jsonb(t) else v for t, v in zip(types, values, strict=True))
        for values in rows
    ]


def read(pg: Session, columns: dict[str, Type], source: str = "t") -> list[Row]:
    """Sorted by id. Numbers in jsonb keep all their digits."""
    outputs = ", ".join(f'"{name}"{"::text" * is_jsonb(t)}' for name, t in columns.items())
    return [
        tuple(
            json.loads(value, parse_float=Decimal) if is_jsonb(t) and value is not None else value
            for t, value in zip(columns.values(), values, strict=True)
        )
        for values in pg.rows(f"SELECT {outputs} FROM {source}")
    ]
