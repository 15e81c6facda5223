"""Races the TPC-H queries on Paimon tables against the same queries on heap tables."""

import re
import statistics
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import psycopg

import machine
import report
import tpch_tables
from timing import TIMED_RUNS
from tpch_tables import HEAP, PAIMON, Connection

NAME = "tpch"

# Without an index for their subqueries, queries 17 and 20 take hours.
TIMEOUT_SECONDS = 20

# With this, the heap gives the answer to a query that it could not finish.
CHECKING_INDEX = f"CREATE INDEX ON {HEAP}.lineitem (l_partkey, l_suppkey)"

QUERIES = dict(
    re.findall(
        r"^-- (\d+)\n(.*?);", Path(__file__).with_name("tpch_queries.sql").read_text(), re.M | re.S
    )
)

# Sorted, because the order of ties is free.
Answer = list[list[str]]


@dataclass(frozen=True)
class Outcome:
    seconds: float
    answer: Answer | None  # None if time ran out


def answer_of(connection: Connection, query: str) -> Answer:
    return sorted([str(value) for value in row] for row in connection.execute(query))


def measure(connection: Connection, schema: str, query: str) -> Outcome:
    connection.execute(f"SET search_path = {schema}; SET statement_timeout = '{TIMEOUT_SECONDS}s'")
    times = []
    for _ in range(1 + TIMED_RUNS):
        start = time.perf_counter()
        try:
            answer = answer_of(connection, query)
        except psycopg.errors.QueryCanceled:
            return Outcome(TIMEOUT_SECONDS, None)
        times.append(time.perf_counter() - start)
    return Outcome(statistics.median(times[1:]), answer)


def answer_with_index(connection: Connection, query: str) -> Answer:
    with connection.transaction(force_rollback=True):
        connection.execute(f"SET LOCAL search_path = {HEAP}; SET LOCAL statement_timeout = 0")
        connection.execute(CHECKING_INDEX)
        return answer_of(connection, query)


def is_wrong(connection: Connection, query: str, ours: Outcome, heap: Outcome) -> bool:
    if ours.answer is None:
        return False
    expected = answer_with_index(connection, query) if heap.answer is None else heap.answer
    return ours.answer != expected


def time_cell(outcome: Outcome) -> str:
    if outcome.answer is None:
        return f"over {TIMEOUT_SECONDS} s"
    return report.duration(outcome.seconds)


def race(numbers: Collection[str]) -> bool:
    """Prints the results. Returns false if an answer was wrong."""
    with psycopg.connect(autocommit=True) as connection:
        tpch_tables.create(connection)

    rows = [["TPC-H query", "paimon_fdw", "heap", "Speed against the heap"], ["--:"] * 4]
    speeds = []
    with psycopg.connect(autocommit=True, prepare_threshold=None) as connection:
        machine.pin(connection.info.backend_pid, cores=1)
        connection.execute("SET max_parallel_workers_per_gather = 0")
        for number in numbers:
            ours, heap = (measure(connection, schema, QUERIES[number]) for schema in (PAIMON, HEAP))
            verdict = "wrong answer"
            if not is_wrong(connection, QUERIES[number], ours, heap):
                speeds.append(heap.seconds / ours.seconds)
                verdict = f"{speeds[-1]:.2f}x"
            rows.append([number, time_cell(ours), time_cell(heap), verdict])
            print(f"{NAME}: {', '.join(rows[-1])}", file=sys.stderr)

    all_right = len(speeds) == len(numbers)
    if all_right:
        rows.append(["geometric mean", "", "", f"{statistics.geometric_mean(speeds):.2f}x"])
    print(report.table(rows))
    print(f"\n{machine.describe()}. A query that ran out of time counts as {TIMEOUT_SECONDS} s.")
    return all_right
