"""Rows for the random queries, in stretches that statistics and encodings treat differently."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from math import inf, nan
from random import Random
from typing import Any

from support.judge import Row
from support.scalars import SCALARS, Scalar


def _with_minus_zero(scalar: Scalar) -> Scalar:
    return replace(scalar, edges=[*scalar.edges, -0.0])


def _quarters(paimon_type: str, postgres_type: str, edges: Sequence[float]) -> Scalar:
    """Their sums are exact, and so the same in any order."""
    return Scalar(paimon_type, postgres_type, edges, lambda rng: rng.randint(-99, 99) / 4)


WORD_PARTS = ["a", "b", "ab", "B", "%", "_", "\\", " ", "é", "日", "🙂", "needle"]

VALUE_COLUMNS = SCALARS | {
    "c_float": _with_minus_zero(SCALARS["c_float"]),
    "c_double": _with_minus_zero(SCALARS["c_double"]),
    "few": Scalar("INT", "integer", [0, 1], lambda rng: rng.randint(-5, 20)),
    "many": Scalar("BIGINT", "bigint", [0, 1], lambda rng: rng.randint(-100, 9000)),
    "price": Scalar(
        "DECIMAL(15, 2)",
        "numeric(15,2)",
        [Decimal("0.00"), Decimal("1.00")],
        lambda rng: Decimal(rng.randint(-999, 99999)).scaleb(-2),
    ),
    "quarters4": _quarters("FLOAT", "real", [-0.0, 0.0]),
    "quarters8": _quarters("DOUBLE", "double precision", [-0.0, 0.0, inf, -inf, nan]),
    "word": Scalar(
        "STRING",
        "text",
        ["", "%", "_", "\\"],
        lambda rng: "".join(rng.choices(WORD_PARTS, k=rng.randint(0, 9))),
    ),
    "other_date": SCALARS["c_date"],
}

KEY_COLUMNS = {
    "p": Scalar("INT NOT NULL", "integer", [0, 1, 2], lambda rng: rng.randrange(3)),
    "id": Scalar("BIGINT NOT NULL", "bigint", [-1, 0], lambda rng: rng.randrange(9000)),
    "name": Scalar("STRING NOT NULL", "text", ["", "name"], lambda rng: name(rng.randrange(9000))),
}

COLUMNS = KEY_COLUMNS | VALUE_COLUMNS


def name(number: int) -> str:
    return f"a long name {number:05}"


def _stretch(scalar: Scalar, count: int, rng: Random) -> list[Any]:
    shape = rng.choice(["random", "random", "sorted", "sorted", "few", "edges", "constant", "null"])
    if shape == "null":
        return [None] * count
    if shape == "constant":
        return [rng.choice([*scalar.edges, scalar.draw(rng)])] * count
    if shape in ("few", "edges"):
        choices = [scalar.draw(rng) for _ in range(5)]
        values = rng.choices([*choices, *(scalar.edges if shape == "edges" else [])], k=count)
    else:
        values = [scalar.draw(rng) for _ in range(count)]
    if shape == "sorted":
        values.sort()
    null_share = rng.choice([0, 0, 0.02, 0.5])
    return [None if rng.random() < null_share else value for value in values]


def random_rows(ids: Sequence[int], rng: Random) -> list[Row]:
    columns = []
    for scalar in VALUE_COLUMNS.values():
        cut = rng.choice([len(ids), rng.randrange(len(ids))])
        columns.append(_stretch(scalar, cut, rng) + _stretch(scalar, len(ids) - cut, rng))
    return [(n // 1000 % 3, n, name(n), *values) for n, *values in zip(ids, *columns, strict=True)]
