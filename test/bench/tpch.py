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
class Finished:
    seconds: float
    answer: Answer


@dataclass(frozen=True)
class Score:
    """One query on both kinds of table. None stands for a timeout."""

    number: str
    ours: Finished | None
    heap: Finished | None
    is_right: bool


def answer_of(connection: Connection, query: str) -> Answer:
    return sorted([str(value) for value in row] for row in connection.execute(query))


def measure(connection: Connection, schema: str, query: str) -> Finished | None:
    """Returns None if any run times out."""
    connection.execute(f"SET search_path = {schema}; SET statement_timeout = '{TIMEOUT_SECONDS}s'")
    times = []
    for _ in range(1 + TIMED_RUNS):
        start = time.perf_counter()
        try:
            answer = answer_of(connection, query)
        except psycopg.errors.QueryCanceled:
            return None
        times.append(time.perf_counter() - start)
    return Finished(statistics.median(times[1:]), answer)


def answer_with_index(connection: Connection, query: str) -> Answer:
    with connection.transaction(force_rollback=True):
        connection.execute(f"SET LOCAL search_path = {HEAP}; SET LOCAL statement_timeout = 0")
        connection.execute(CHECKING_INDEX)
        return answer_of(connection, query)


def score_query(connection: Connection, number: str, query: str) -> Score:
    ours, heap = (measure(connection, schema, query) for schema in (PAIMON, HEAP))
    if ours is None:
        return Score(number, ours, heap, is_right=False)
    expected = heap.answer if heap else answer_with_index(connection, query)
    return Score(number, ours, heap, is_right=ours.answer == expected)


def verdict(score: Score) -> str:
    if score.ours is None:
        return "no answer"
    if not score.is_right:
        return "wrong answer"
    if score.heap is None:
        return f"over {TIMEOUT_SECONDS / score.ours.seconds:.2f}x"
    return f"{score.heap.seconds / score.ours.seconds:.2f}x"


def cells(score: Score) -> list[str]:
    times = [
        report.duration(run.seconds) if run else f"over {TIMEOUT_SECONDS} s"
        for run in (score.ours, score.heap)
    ]
    return [score.number, *times, verdict(score)]


def summary(scores: Collection[Score]) -> str:
    """A timeout is not a time, so the mean leaves out the queries that the heap did not finish."""
    # To leave out our own failures as well would flatter us.
    if failed := [score.number for score in scores if not score.is_right]:
        return f"No mean, since we gave no right answer to query {', '.join(failed)}."
    speeds = [each.heap.seconds / each.ours.seconds for each in scores if each.ours and each.heap]
    if not speeds:
        return "No mean, since the heap finished no query."
    mean = statistics.geometric_mean(speeds)
    return (
        f"Geometric mean: {mean:.2f}x, over the {len(speeds)} of {len(scores)} that both finished."
    )


def race(numbers: Collection[str]) -> bool:
    """Prints the results. Returns whether we answered each query, and rightly."""
    with psycopg.connect(autocommit=True) as connection:
        tpch_tables.create(connection)

    scores = []
    with psycopg.connect(autocommit=True, prepare_threshold=None) as connection:
        machine.pin(connection.info.backend_pid, cores=1)
        connection.execute("SET max_parallel_workers_per_gather = 0")
        for number in numbers:
            scores.append(score_query(connection, number, QUERIES[number]))
            print(f"{NAME}: {', '.join(cells(scores[-1]))}", file=sys.stderr)

    head = [["TPC-H query", "paimon_fdw", "heap", "Speed against the heap"], ["--:"] * 4]
    print(report.table([*head, *map(cells, scores)]))
    print(f"\n{summary(scores)}\n\n{machine.describe()}.")
    return all(score.is_right for score in scores)
