"""Measures how the time of a transaction grows with the number of its one-row statements."""

import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass

import psycopg

import machine
import report
from java_paimon import SCRATCH
from support.judge import Judge, Row, create_table, in_order
from tpch_tables import Connection

NAME = "statements"

STORED_ROWS = 20_000
COUNTS = (1_000, 10_000)
GROWTH_TARGET = 15
WAREHOUSE = SCRATCH / NAME


@dataclass(frozen=True)
class Batch:
    """A statement that is run for 0, 1, 2 and so on, on a table whose ids start at 0."""

    name: str
    sql: str
    has_key: bool
    options: Mapping[str, str]


INSERT = f"INSERT INTO {{}} VALUES ({STORED_ROWS} + %s, 1)"
DELETE = "DELETE FROM {} WHERE id = %s"
BUCKETS = {"bucket": "4"}
BATCHES = [
    Batch("INSERT, no key", INSERT, False, {}),
    Batch("INSERT, primary key", INSERT, True, BUCKETS),
    Batch("UPDATE by key", "UPDATE {} SET v = v + 1 WHERE id = %s", True, BUCKETS),
    Batch("UPDATE of one key", "UPDATE {} SET v = v + %s WHERE id = 7", True, BUCKETS),
    Batch("DELETE by key", DELETE, True, BUCKETS),
    Batch("DELETE, deletion vectors", DELETE, False, {"deletion-vectors.enabled": "true"}),
]


def run_batch(connection: Connection, batch: Batch, table: str, count: int) -> float:
    start = time.perf_counter()
    with connection.transaction():
        connection.cursor().executemany(batch.sql.format(table), [[n] for n in range(count)])
    return time.perf_counter() - start


def on_heap(connection: Connection, batch: Batch, count: int) -> tuple[float, list[Row]]:
    connection.execute(f"""
        DROP TABLE IF EXISTS heap;
        CREATE TABLE heap (id bigint PRIMARY KEY, v bigint);
        INSERT INTO heap SELECT generate_series(0, {STORED_ROWS - 1}), 0
    """)
    return run_batch(connection, batch, "heap", count), in_order(connection.execute("TABLE heap"))


def on_paimon(
    connection: Connection, judge: Judge, batch: Batch, count: int
) -> tuple[float, list[Row]]:
    name = f"t{BATCHES.index(batch)}_{count}"
    key = ["id"] if batch.has_key else []
    table = create_table(
        judge,
        WAREHOUSE,
        f"db.{name}",
        "id BIGINT, v BIGINT",
        primary_key=key,
        options=batch.options,
    )
    table.write([(n, 0) for n in range(STORED_ROWS)])
    connection.execute(f"IMPORT FOREIGN SCHEMA db LIMIT TO ({name}) FROM SERVER {NAME} INTO {NAME}")
    return run_batch(connection, batch, name, count), table.read()


def measure(connection: Connection, judge: Judge, batch: Batch) -> list[str]:
    """Raises if Java does not read the heap table's rows afterwards."""
    ours, heap = [], []
    for count in COUNTS:
        heap_seconds, expected = on_heap(connection, batch, count)
        seconds, rows = on_paimon(connection, judge, batch, count)
        if rows != expected:
            raise AssertionError(f"{batch.name}: Java reads other rows than the heap table has")
        ours.append(seconds)
        heap.append(heap_seconds)
    growth = ours[1] / ours[0]
    verdict = f"{growth:.1f}" + ("" if growth <= GROWTH_TARGET else f", over {GROWTH_TARGET}")
    return [batch.name, *map(report.duration, ours), verdict, *map(report.duration, heap)]


def race() -> None:
    WAREHOUSE.mkdir()
    rows = []
    with psycopg.connect(autocommit=True) as connection, Judge() as judge:
        machine.pin(connection.info.backend_pid, cores=1)
        connection.execute(f"""
            CREATE EXTENSION IF NOT EXISTS paimon_fdw;
            CREATE SERVER {NAME} FOREIGN DATA WRAPPER paimon_fdw
                OPTIONS (warehouse '{WAREHOUSE}', updatable 'true');
            CREATE SCHEMA {NAME};
            SET search_path = {NAME};
            SET max_parallel_workers_per_gather = 0;
        """)
        for batch in BATCHES:
            rows.append(measure(connection, judge, batch))
            print(f"{NAME}: {', '.join(rows[-1])}", file=sys.stderr)

    sizes = [f"{count:,}" for count in COUNTS]
    head = ["Statement", *sizes, "Growth", *(f"heap, {size}" for size in sizes)]
    print(report.table([head, ["---", *["--:"] * 5], *rows]))
    print(f"\n{machine.describe()}.")
