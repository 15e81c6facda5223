"""A backend's memory and descriptors stay flat over thousands of statements, failing ones too."""

import itertools
from pathlib import Path

import pytest

from support.c_library import compile_library
from support.checks import (
    CANCELLED,
    DAMAGED,
    DIVISION_BY_ZERO,
    MISSING_FILE,
    MISSING_TABLE,
    OUT_OF_RANGE,
    fails,
)
from support.seeds import SEEDS
from support.store import ObjectPath
from support.tables import create_docs, create_keyed, create_orders

LEAST_SPANS = 4
MOST_SPANS = 10

# Less than the smallest allocation would add, if one statement in each round leaked it.
BYTES_PER_ROUND = 8

USAGE = """
    SELECT count(*), sum(used_bytes),
           pg_temp.heap_size() - sum(total_bytes),
           (SELECT count(*) FROM pg_ls_dir('/proc/self/fd'))
    FROM pg_backend_memory_contexts"""
MEASURES = ("contexts", "bytes in contexts", "bytes outside contexts", "descriptors")

CANCEL = "pg_cancel_backend(pg_backend_pid()) AND pg_sleep(60) IS NULL"


@pytest.fixture(scope="module")
def heap_library(warehouse):
    return compile_library(Path(__file__).with_name("heap_size.c"), warehouse.parent)


def growing(usage, slack):
    """A leak grows in every span of rounds. A cache or a pool of connections levels off."""
    return {
        name: series
        for name, series, allowed in zip(MEASURES, zip(*usage, strict=True), slack, strict=True)
        if all(later - earlier > allowed for earlier, later in itertools.pairwise(series))
    }


@pytest.fixture
def assert_flat(lake, pg, heap_library):
    pg.run(f"CREATE FUNCTION pg_temp.heap_size() RETURNS bigint AS '{heap_library}' LANGUAGE C")

    def check(play_round, rounds):
        rounds = rounds * len(SEEDS) // (8 if isinstance(lake.warehouse, ObjectPath) else 2)
        slack = (0, rounds * BYTES_PER_ROUND, rounds * BYTES_PER_ROUND, 0)
        usage = []
        while len(usage) < LEAST_SPANS or growing(usage, slack):
            assert len(usage) < MOST_SPANS, f"these grow: {growing(usage, slack)}"
            for _ in range(rounds):
                play_round()
            usage += pg.rows(USAGE)

    return check


def time_out(pg, statement, millis):
    """Cancels the statement at some point, or rolls it back."""
    with fails(CANCELLED):
        pg.run(f"SET statement_timeout = {millis}; {statement}; SELECT pg_sleep(60)")


def create_format(lake, name, file_format):
    columns = {"n": "INT", "s": "STRING", "tags": {"type": "ARRAY", "element": "INT"}}
    table = lake.create(columns, name=name, options={"file.format": file_format})
    table.write((n, f"s{n}", [n]) for n in range(50))
    return table


@pytest.mark.also_on_s3
def test_scans(lake, pg, assert_flat):
    create_docs(lake).delete("id", [1, 101])
    lake.import_table(create_orders(lake).system("files"))
    for file_format in ("orc", "avro"):
        create_format(lake, f"in_{file_format}", file_format)
    pg.run("PREPARE lookup (bigint) AS SELECT * FROM orders WHERE tenant = 1 AND id = $1")
    statements = [
        "TABLE docs",
        "SELECT * FROM docs LIMIT 1",
        "SELECT status, sum(id) FROM orders GROUP BY status",
        "EXECUTE lookup (7)",
        "SELECT url FROM docs WHERE id IN (SELECT n FROM in_orc) AND url LIKE '%1%'",
        "SELECT (SELECT max(s) FROM in_avro WHERE n = k) FROM generate_series(1, 5) AS k",
        "BEGIN; DECLARE half CURSOR FOR TABLE docs; FETCH 3 FROM half; COMMIT",
        "EXPLAIN TABLE orders",
        'TABLE "orders$files"',
        "SELECT * FROM paimon.partitions('orders')",
    ]
    assert_flat(lambda: [pg.run(statement) for statement in statements], rounds=40)


@pytest.mark.also_on_s3
def test_failing_scans(lake, pg, assert_flat):
    create_docs(lake).delete("id", [1, 101])
    for file_format in ("parquet", "orc", "avro"):
        [file] = create_format(lake, f"bad_{file_format}", file_format).data_files()
        content = file.path.read_bytes()
        file.path.write_bytes(content[:-40] + b"\xff" * 30 + content[-10:])
    [file] = create_format(lake, "incomplete", "parquet").data_files()
    file.path.unlink()
    lake.declare("absent", "n int", "absent")
    failures = {
        "TABLE bad_parquet": DAMAGED,
        "TABLE bad_orc": DAMAGED,
        "TABLE bad_avro": DAMAGED,
        "TABLE incomplete": MISSING_FILE,
        "TABLE absent": MISSING_TABLE,
        "SELECT 1 / (id - 15) FROM docs": DIVISION_BY_ZERO,
        f"SELECT CASE WHEN id = 15 THEN {CANCEL} END FROM docs": CANCELLED,
    }
    caught = """DO $$ BEGIN PERFORM 1 / (id - 15) FROM docs;
                EXCEPTION WHEN division_by_zero THEN NULL; END $$"""
    timeouts = itertools.cycle([1, 2, 3, 5, 8])

    def play_round():
        for statement, sqlstate in failures.items():
            with fails(sqlstate):
                pg.run(statement)
        pg.run(caught)
        time_out(pg, "TABLE docs", next(timeouts))

    assert_flat(play_round, rounds=40)


@pytest.mark.also_on_s3
def test_aborted_changes(lake, pg, assert_flat):
    create_docs(lake).delete("id", [1, 101])
    create_orders(lake)
    changes = [
        "INSERT INTO docs VALUES ('d0', 50, 'u', 1)",
        "DELETE FROM docs WHERE id = 2; SAVEPOINT s; DELETE FROM docs; ROLLBACK TO s",
        "SELECT paimon.delete_where('docs', 'id = 3', ARRAY['SELECT 1'])",
        "UPDATE orders SET status = 'sent' WHERE tenant = 1 AND id = 1",
        "SELECT paimon.rescale('orders', 1, 'tenant=1')",
        "SELECT paimon.compact('orders', 'tenant=2')",
        "SELECT paimon.materialize_deletion_vectors('docs', 'day=d1')",
        "SELECT paimon.drop_partition('docs', 'day=d0')",
    ]
    timeouts = itertools.cycle([1, 2, 3, 5, 8, 13, 21])

    def play_round():
        for change in changes:
            with fails(DIVISION_BY_ZERO):
                pg.run(f"BEGIN; {change}; SELECT 1 / 0")
            pg.run("ROLLBACK")
        with fails(DIVISION_BY_ZERO):
            pg.run("INSERT INTO orders SELECT 1, 1 / n FROM generate_series(-3, 3) AS n")
        time_out(pg, changes[4], next(timeouts))

    assert_flat(play_round, rounds=16)


def test_changes_that_look_up_replace_and_rewrite(lake, pg, assert_flat):
    lookup = {"deletion-vectors.enabled": "true", "changelog-producer": "lookup"}
    layouts = {
        "dynamic": (["k", "p"], lookup | {"merge-engine": "partial-update"}),
        "spanning": (["k"], {}),
        "plain": ([], {"file-index.bitmap.columns": "v"}),
    }
    for name, (key, options) in layouts.items():
        columns = "k INT, p INT, v TINYINT"
        lake.create(columns, name=name, primary_key=key, partitioned_by=["p"], options=options)
    postponed = create_keyed(lake, "k INT, v TINYINT", {"bucket": "-2"})
    postponed.write([(1, 1), (2, 2)])
    create_docs(lake)
    pg.set("paimon_fdw.manifest_cache_size", 0)

    def play_round():
        for name in layouts:
            pg.run(f"TRUNCATE {name}; INSERT INTO {name} VALUES (1, 0, 1), (2, 0, 2)")
            pg.run(f"INSERT INTO {name} VALUES (3, 0, 3)")
            pg.run(f"UPDATE {name} SET v = NULL WHERE k = 1; DELETE FROM {name} WHERE k = 2")
            with fails(OUT_OF_RANGE):
                pg.run(f"UPDATE {name} SET v = 100 * k")
            pg.run(f"SELECT paimon.expire_snapshots('{name}', retain_max => 1)")
        for change in ("UPDATE t SET v = 0", "UPDATE docs SET score = 0 WHERE id = 1"):
            with fails(DIVISION_BY_ZERO):
                pg.run(f"{change}; SELECT 1 / 0")

    assert_flat(play_round, rounds=8)


@pytest.mark.also_on_s3
def test_commits(lake, pg, assert_flat):
    create_docs(lake)
    # The table has new manifests in each round, so the cache grows until it is full.
    pg.set("paimon_fdw.manifest_cache_size", 0)
    statements = [
        "INSERT INTO docs VALUES ('d2', 200, 'u', 1), ('d2', 201, 'u', 1)",
        "DELETE FROM docs WHERE id = 200",
        "SELECT paimon.drop_partition('docs', 'day=d2')",
        "SELECT paimon.expire_snapshots('docs', retain_max => 1)",
        "SELECT paimon.remove_orphan_files('docs')",
    ]
    assert_flat(lambda: [pg.run(statement) for statement in statements], rounds=12)
