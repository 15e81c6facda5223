"""Python's values to the judge's JSON and back; the counterpart of Values.java."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Any

Row = tuple[Any, ...]

_PARSERS: dict[str, Callable[[Any], object]] = {
    "float": float,
    "decimal": Decimal,
    "bytes": bytes.fromhex,
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    # Digits beyond the microsecond are cut, as they are on the way into PostgreSQL.
    "timestamp": datetime.fromisoformat,
    "instant": lambda text: datetime.fromisoformat(text).replace(tzinfo=UTC),
    "map": lambda sides: dict(zip(map(_hashable, sides[0]), sides[1], strict=True)),
    "row": tuple,
    "variant": json.loads,
}


def _hashable(key: object) -> object:
    return tuple(map(_hashable, key)) if isinstance(key, list | tuple) else key


def encode(value: object) -> object:
    """Java parses by the column's type, so text can spell what Python cannot: nanoseconds."""
    match value:
        case float():
            return repr(value).replace("inf", "Infinity").replace("nan", "NaN")
        case Decimal():
            return str(value)
        case bytes():
            return {"bytes": value.hex()}
        case datetime() if value.tzinfo:
            return value.astimezone(UTC).replace(tzinfo=None).isoformat()
        case date() | time():
            return value.isoformat()
        case list() | tuple():
            return [encode(item) for item in value]
        case Mapping():
            return [encode(pair) for pair in value.items()]
        case _:
            return value


def decode(fields: dict[str, Any]) -> object:
    """An object hook for json.loads."""
    if len(fields) == 1:
        [(tag, text)] = fields.items()
        if tag in _PARSERS:
            return _PARSERS[tag](text)
    return fields


def in_order(rows: Iterable[Sequence[Any]]) -> list[Row]:
    """Rows in a form that == can compare: sorted, NULLs first, every NaN the same object."""
    plain = [tuple(math.nan if _is_nan(value) else value for value in row) for row in rows]
    return sorted(plain, key=lambda row: [_rank(value) for value in row])


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _rank(value: object) -> tuple[int, object]:
    if value is None:
        return (0, 0)
    if isinstance(value, list | tuple | dict):
        return (1, repr(value))
    return (2, 0) if value is math.nan else (1, value)
