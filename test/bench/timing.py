"""Times one engine in one race. A time counts only if Java agrees with the result."""

import functools
import statistics
import time
from contextlib import closing
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

import machine
import tables
from engines import ENGINES, Engine, PaimonFdw, Rows
from java_paimon import JavaPaimon
from races import Race

TIMED_RUNS = 3

# Engines keep different numbers of an average's digits; every sum has six decimals at most.
TOLERANCE = Decimal("0.000001")


class WrongAnswerError(Exception):
    pass


@dataclass(frozen=True)
class Result:
    version: str
    seconds: float
    peak_memory_mb: float | None
    written_bytes: int


@dataclass(frozen=True)
class Run:
    answer: Rows
    seconds: float
    peak_memory_mb: float | None = None
    written_bytes: int = 0


def same_value(one: object, other: object) -> bool:
    try:
        return abs(Decimal(str(one)) - Decimal(str(other))) < TOLERANCE
    except InvalidOperation:
        return one == other


def same_rows(one: Rows, other: Rows) -> bool:
    return [len(row) for row in one] == [len(row) for row in other] and all(
        all(map(same_value, row, other_row)) for row, other_row in zip(one, other, strict=True)
    )


@functools.cache
def java_answer(job: str, *warehouses: Path) -> Rows:
    with closing(JavaPaimon(len(machine.CORES))) as java:
        return java.run(job, *warehouses)


def timed(engine: Engine) -> Run:
    start = time.perf_counter()
    answer = engine.run()
    return Run(answer, time.perf_counter() - start)


def timed_with_memory(engine: Engine) -> Run:
    assert isinstance(engine, PaimonFdw)
    with machine.private_memory_samples(engine.backend_pid) as samples:
        run = timed(engine)
    return Run(run.answer, run.seconds, max(samples))


def run_query(engine: Engine, race: Race) -> tuple[list[Run], Rows]:
    warehouse = tables.original(race.table)
    engine.open(warehouse)
    if race.memory_target_mb:
        runs = [timed_with_memory(engine)]
    else:
        runs = [timed(engine) for _ in range(1 + TIMED_RUNS)]
    return runs, java_answer(race.baseline or race.name, warehouse)


def run_change(engine: Engine, race: Race, confirmation: str) -> tuple[list[Run], Rows]:
    runs = []
    for _ in range(0 if race.memory_target_mb else TIMED_RUNS):
        with tables.fresh_copy(race.table, race.fills_target) as warehouse:
            engine.open(warehouse)
            runs.append(timed(engine))
    # Only the last copy is read back, so that no JVM works between the timed runs.
    with tables.fresh_copy(race.table, race.fills_target) as warehouse:
        engine.open(warehouse)
        run = timed_with_memory(engine) if race.memory_target_mb else timed(engine)
        runs.append(replace(run, written_bytes=tables.target_bytes(warehouse)))
        return runs, java_answer(confirmation, tables.original(race.table), warehouse)


def measure(engine_name: str, race: Race) -> Result:
    with closing(ENGINES[engine_name](race)) as engine:
        version = engine.version()
        if race.confirmation:
            runs, expected = run_change(engine, race, race.confirmation)
        else:
            runs, expected = run_query(engine, race)

    for run in runs:
        if not same_rows(run.answer, expected):
            raise WrongAnswerError(f"answered {run.answer}, but Java finds {expected}")
    after_warm_up = runs[-TIMED_RUNS:]
    seconds = statistics.median(run.seconds for run in after_warm_up)
    return Result(version, seconds, runs[-1].peak_memory_mb, runs[-1].written_bytes)
