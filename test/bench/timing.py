"""Times one engine in one race. A time counts only if Java agrees with the result."""

import functools
import statistics
import time
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from pathlib import Path

import machine
import tables
from distant_store import DistantStore, Traffic
from engines import ENGINES, Engine, PaimonFdw, Rows
from java_paimon import JavaPaimon
from races import Race

TIMED_RUNS = 3

# Engines keep different numbers of an average's digits; every sum has six decimals at most.
TOLERANCE = Decimal("0.000001")


class WrongAnswerError(Exception):
    pass


@dataclass(frozen=True)
class Run:
    answer: Rows
    seconds: float
    peak_memory_mb: float | None = None
    written_bytes: int = 0
    traffic: Traffic | None = None


@dataclass(frozen=True)
class Result:
    version: str
    seconds: float
    first: Run
    last: Run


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


def run_once(engine: Engine, race: Race, store: DistantStore | None) -> Run:
    timer = timed_with_memory if race.memory_target_mb else timed
    if not store:
        return timer(engine)
    store.relay.take_traffic()
    return replace(timer(engine), traffic=store.relay.take_traffic())


def run_query(engine: Engine, race: Race, store: DistantStore | None) -> tuple[list[Run], Rows]:
    engine.open(store.original(race.table) if store else tables.original(race.table))
    runs = [run_once(engine, race, store) for _ in range(run_count(race))]
    return runs, java_answer(race.java_job, tables.cached(race.table))


def run_change(engine: Engine, race: Race, store: DistantStore | None) -> tuple[list[Run], Rows]:
    assert race.confirmation
    runs = []
    while True:
        with tables.fresh_copy(race.table, race.fills_target) as folder:
            with store.mirror(folder) if store else nullcontext(folder) as warehouse:
                engine.open(warehouse)
                run = run_once(engine, race, store)
            runs.append(replace(run, written_bytes=tables.target_bytes(folder)))
            # Only the last copy is read back, so that no JVM works between the timed runs.
            if len(runs) == run_count(race):
                return runs, java_answer(race.confirmation, tables.original(race.table), folder)


def run_count(race: Race) -> int:
    return 1 if race.memory_target_mb else 1 + TIMED_RUNS


def measure(engine_name: str, race: Race, store: DistantStore | None) -> Result:
    with closing(ENGINES[engine_name](race)) as engine:
        version = engine.version()
        runs, expected = (run_change if race.confirmation else run_query)(engine, race, store)

    for run in runs:
        if not same_rows(run.answer, expected):
            raise WrongAnswerError(f"answered {run.answer}, but Java finds {expected}")
    after_warm_up = runs[-TIMED_RUNS:]
    seconds = statistics.median(run.seconds for run in after_warm_up)
    return Result(version, seconds, runs[0], runs[-1])
