"""Bitmaps and sketches as Java serializes them, for the aggregate functions that unite those."""

from collections.abc import Iterable, Mapping
from itertools import product

from support.judge import Judge

# Members are given as ranges of start, count and step. Sketches.java has the other settings.
Recipe = Mapping[str, object]

_CONTAINERS = [
    [],
    [(7, 1, 1)],
    [(65_535, 3, 1), (-2, 2, 1)],
    [(0, 3000, 3)],
    [(1, 3000, 3)],
    [(0, 20_000, 2)],
    [(1, 20_000, 2)],
    [(60_000, 140_000, 1), (500_000, 5, 70_000)],
]
_BITMAPS: list[Recipe] = [{"members": m, "runs": r} for m, r in product(_CONTAINERS, (False, True))]

# Each count of children makes another type of node, and each step another length of prefix.
_TREES: list[Recipe] = [
    *({"members": [(-(2**40), n, 2**shift)]} for n, shift in product((4, 16, 48, 256), (16, 56))),
    *({"members": [(5, n, 3 * 2**32)]} for n in (2, 5, 9, 17, 49, 700)),
    *({"members": [(5, 60, 2**24)], "removed": [(5, n, 2**24)]} for n in (1, 30, 50, 58)),
]

RECIPES: dict[str, list[Recipe]] = {
    "rbm32": _BITMAPS,
    "rbm64": _BITMAPS + _TREES,
    "theta_sketch": [
        *(
            {"members": [(count, count, 1)], "form": form}
            for count, form in product(
                (0, 1, 2, 3000, 4096, 9000), ("compact", "updatable", "unordered", "packed")
            )
        ),
        {"members": [(0, 500, 1)], "log_size": 5},
        {"members": [(0, 20_000, 1)], "log_size": 15},
        *({"members": [(0, count, 1)], "sample": 0.01} for count in (0, 1, 900)),
    ],
    "hll_sketch": [
        *(
            {"members": [(count + width, count, 1)], "width": width, "form": form}
            for count, width, form in product(
                (0, 5, 8, 380, 2000), (4, 6, 8), ("compact", "updatable")
            )
        ),
        *(
            {"members": [(log_size, count, 1)], "log_size": log_size}
            for count, log_size in product((0, 7, 24, 30_000), (4, 7, 8, 14))
        ),
        # These have exceptions.
        *({"members": [(0, 150_000, 1)], "form": form} for form in ("compact", "updatable")),
    ],
}


def make(judge: Judge, function: str, recipes: Iterable[Recipe]) -> list[bytes]:
    made: list[bytes] = judge.ask("Sketches.make", function=function, values=list(recipes))
    return made


def describe(judge: Judge, function: str, values: Iterable[bytes | None]) -> list[list[int] | None]:
    """For each, its size and what tells it from other sets, whatever its bytes are."""
    spelled = [value and value.hex() for value in values]
    described: list[list[int] | None] = judge.ask(
        "Sketches.describe", function=function, values=spelled
    )
    return described
