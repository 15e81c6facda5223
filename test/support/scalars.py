"""Every scalar type, with its edge cases and a source of random values."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from math import inf, nan
from random import Random
from typing import Any

from support.judge import Row
from support.session import literal


@dataclass(frozen=True)
class Scalar:
    paimon_type: str
    postgres_type: str
    edges: Sequence[Any]
    draw: Callable[[Random], Any]

    def constant(self, value: object) -> str:
        """SQL for a value of this type, without the length or precision."""
        return f"CAST({literal(value)} AS {self.postgres_type.split('(')[0]})"


def _integer(paimon_type: str, postgres_type: str, bits: int) -> Scalar:
    limit = 2 ** (bits - 1)
    edges = [-limit, -1, 0, 1, limit - 1]
    return Scalar(paimon_type, postgres_type, edges, lambda rng: rng.randrange(-limit, limit))


def _as_real(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def _decimal(precision: int, scale: int) -> Scalar:
    def scaled(unscaled: int) -> Decimal:
        return Decimal(f"{unscaled}e-{scale}")

    largest = 10**precision - 1
    return Scalar(
        f"DECIMAL({precision}, {scale})",
        f"numeric({precision},{scale})",
        [scaled(unscaled) for unscaled in (-largest, -129, -1, 0, 128, 256, largest)],
        lambda rng: scaled(rng.randint(-largest, largest) // 10 ** rng.randrange(precision)),
    )


def _text(paimon_type: str, postgres_type: str, longest: int) -> Scalar:
    # Seven bytes fit a binary row's slot and eight do not; statistics keep sixteen characters.
    edges = [
        "",
        " ",
        "a ",
        "B",
        "1234567",
        "12345678",
        "é日🙂",
        "z" * 16,
        "z" * 17,
        "\U0010ffff" * 20,
    ]
    return Scalar(
        paimon_type,
        postgres_type,
        [edge for edge in edges if len(edge) <= longest],
        lambda rng: "".join(rng.choices("abAB é日🙂", k=rng.randint(0, longest))),
    )


def _binary(paimon_type: str, longest: int) -> Scalar:
    edges = [b"", b"\x00", b"\x7f", b"\x80", b"\x00\x00", b"\xff" * longest]
    return Scalar(paimon_type, "bytea", edges, lambda rng: rng.randbytes(rng.randint(0, longest)))


def _timestamp(precision: int, with_zone: bool) -> Scalar:
    step = timedelta(microseconds=10 ** max(6 - precision, 0))
    epoch = datetime(1970, 1, 1, tzinfo=UTC if with_zone else None)
    century = timedelta(days=36500) // step
    return Scalar(
        f"TIMESTAMP({precision})" + (" WITH LOCAL TIME ZONE" if with_zone else ""),
        "timestamp with time zone" if with_zone else "timestamp without time zone",
        [epoch - step, epoch, *(epoch.replace(year=year) for year in (1, 1582, 2000, 9999))],
        lambda rng: epoch + step * rng.randint(-century, century),
    )


SCALARS = {
    "c_boolean": Scalar("BOOLEAN", "boolean", [False, True], lambda rng: rng.random() < 0.5),
    "c_tinyint": _integer("TINYINT", "smallint", 8),
    "c_smallint": _integer("SMALLINT", "smallint", 16),
    "c_int": _integer("INT", "integer", 32),
    "c_bigint": _integer("BIGINT", "bigint", 64),
    "c_float": Scalar(
        "FLOAT", "real", [-inf, -2.5, 0.0, 2.0**-149, inf, nan], lambda rng: _as_real(rng.gauss())
    ),
    "c_double": Scalar(
        "DOUBLE", "double precision", [-inf, -2.5, 0.0, 5e-324, inf, nan], lambda rng: rng.gauss()
    ),
    "c_decimal9": _decimal(9, 2),
    "c_decimal18": _decimal(18, 18),
    "c_decimal19": _decimal(19, 0),
    "c_decimal38": _decimal(38, 10),
    "c_char": _text("CHAR(8)", "character varying(8)", 8),
    "c_varchar": _text("VARCHAR(20)", "character varying(20)", 20),
    "c_string": _text("STRING", "text", 40),
    "c_binary": _binary("BINARY(4)", 4),
    "c_varbinary": _binary("VARBINARY(10)", 10),
    "c_bytes": _binary("BYTES", 40),
    "c_date": Scalar(
        "DATE",
        "date",
        [date.min, date(1582, 10, 10), date(1969, 12, 31), date(2000, 1, 1), date.max],
        lambda rng: date.fromordinal(rng.randint(1, date.max.toordinal())),
    ),
    "c_time": Scalar(
        "TIME(3)",
        "time without time zone",
        [time.min, time(12), time(23, 59, 59, 999_000)],
        lambda rng: time(rng.randrange(24), rng.randrange(60), 0, rng.randrange(1000) * 1000),
    ),
    **{f"c_timestamp{p}": _timestamp(p, with_zone=False) for p in (0, 3, 6, 9)},
    **{f"c_instant{p}": _timestamp(p, with_zone=True) for p in (3, 6, 9)},
}

ALL_COLUMNS = {"id": "INT NOT NULL"} | {name: each.paimon_type for name, each in SCALARS.items()}


def sample_rows(count: int) -> list[Row]:
    """Rows for ALL_COLUMNS: the edge cases, then random values with repeats and runs of NULLs."""
    rng = Random(count)
    columns = [_sample_column(scalar, count, rng) for scalar in SCALARS.values()]
    return list(zip(range(count), *columns, strict=True))


def _sample_column(scalar: Scalar, count: int, rng: Random) -> list[Any]:
    values = [*scalar.edges, None]
    while len(values) < count:
        value = None if rng.random() < 0.15 else scalar.draw(rng)
        values += [value] * rng.choice([1, 1, 1, 1, 2, 20])
    return values[:count]
