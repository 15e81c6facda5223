"""Writes that exceed their memory, are watched, or are cancelled."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.checks import fails, progress, unchanged, wait_until, watch_and_cancel
from support.tables import bucket_counts, create_keyed

TEMPORARY_FILE_LIMIT = "53400"


@contextmanager
def spilling(pg):
    pg.set("maintenance_work_mem", "1MB")
    pg.set("log_temp_files", 0)
    pg.set("client_min_messages", "log")
    yield
    assert any("temporary file" in message.primary for message in pg.take_messages("LOG"))


@pytest.mark.parametrize("function", ["last_value", "sum"])
def test_a_sort_of_more_runs_than_one_merge_takes(lake, pg, function):
    options = {"merge-engine": "aggregation", "fields.n.aggregate-function": function}
    table = create_keyed(lake, "k STRING, n BIGINT", options if function == "sum" else {})
    rows = "SELECT 'key ' || n * 31 % 5003 AS k, n FROM generate_series(1::bigint, 300000) AS n"
    with spilling(pg):
        pg.run(f"INSERT INTO t {rows}")
    merged = "sum(n)::bigint" if function == "sum" else "max(n)"
    lake.confirm(table, pg.rows(f"SELECT k, {merged} FROM ({rows}) AS rows GROUP BY k"))


def test_a_thousand_partitions_in_one_statement(lake, pg):
    table = lake.create(
        "p INT, k INT, v STRING",
        primary_key=["p", "k"],
        partitioned_by=["p"],
        options={"bucket": "1"},
    )
    rows = "SELECT n % 1000, n, repeat('x', 200) FROM generate_series(1, 10000) AS n"
    with spilling(pg):
        pg.run(f"INSERT INTO t {rows}")
    assert len(bucket_counts(table)) == 1000
    expected = pg.rows(rows)
    assert pg.rows("TABLE t") == expected
    assert table.read(where={"p": 777}) == [row for row in expected if row[0] == 777]


@pytest.mark.parametrize("primary_key", [["k"], []], ids=["keyed", "append"])
def test_a_rescale_from_many_buckets_that_spills(lake, pg, primary_key):
    options = {"bucket": "35", "bucket-key": "k"}
    table = lake.create("k INT, v STRING", primary_key=primary_key, options=options)
    rows = "SELECT n, md5(n::text) FROM generate_series(1, 30000) AS n"
    with spilling(pg):
        pg.run(f"INSERT INTO t {rows}")
    with spilling(pg):
        pg.call("rescale", "t", bucket_num=2)
    assert table.read() == pg.rows(rows)


def test_memory_does_not_grow_with_the_rows_of_a_wide_table(lake, pg):
    lake.create({f"c{n}": "STRING" for n in range(100)})
    pg.set("maintenance_work_mem", "1MB")
    memory = "(SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE n > 0)"
    used = pg.column(f"""
        WITH added AS (
            INSERT INTO t SELECT {", ".join(["n"] * 100)}
            FROM (SELECT generate_series(1, 120000)::text AS n) AS numbers RETURNING c0::int AS n)
        SELECT {memory} FROM added WHERE n % 5000 = 0
    """)
    assert max(used) < 100 * 2**20


def test_temp_file_limit_stops_a_write_cleanly(lake, pg):
    table = create_keyed(lake)
    pg.set("maintenance_work_mem", "1MB")
    pg.set("temp_file_limit", "1MB")
    with unchanged(table), fails(TEMPORARY_FILE_LIMIT):
        pg.run("INSERT INTO t SELECT generate_series(1, 200000), 'value'")


def test_an_endless_insert_is_watched_and_cancelled(lake, pg, other_pg):
    table = lake.create("n BIGINT", options={"target-file-size": "16 kb"})
    pid = pg.connection.info.backend_pid
    with unchanged(table), ThreadPoolExecutor() as pool:
        work = pool.submit(pg.run, "INSERT INTO t SELECT generate_series(1, 1e15::bigint)")
        wait_until(lambda: list(table.path.glob("bucket-0/*")), work)
        relation, operation, _, total = watch_and_cancel(other_pg, pid, work)
    assert (relation, operation, total) == ("t", "write", None)
    assert progress(other_pg, pid) == []


@pytest.mark.parametrize("workers", [0, 2])
def test_a_rescale_is_watched_and_cancelled(lake, pg, other_pg, workers):
    table = create_keyed(lake, options={"bucket": "3"})
    pg.run("INSERT INTO t SELECT generate_series(1, 300000), 'value'")
    pg.set("min_parallel_table_scan_size", 0)
    pg.set("max_parallel_maintenance_workers", workers)
    pid = pg.connection.info.backend_pid

    def classes_being_written():
        folders = {path.parent.name for path in table.path.glob("bucket-*/*")}
        return {int(name.removeprefix("bucket-")) % 3 for name in folders if len(name) > 8}

    with unchanged(table), ThreadPoolExecutor() as pool:
        # So many files keep it busy. Each process starts on an old bucket of its own.
        work = pool.submit(pg.call, "rescale", "t", bucket_num=90_000)
        wait_until(lambda: len(classes_being_written()) > workers, work)
        _, operation, done, total = watch_and_cancel(other_pg, pid, work)
    assert (operation, total) == ("rescale", 600_000)
    assert done < total
    assert progress(other_pg, pid) == []
