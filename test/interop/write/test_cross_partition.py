"""Dynamic buckets with a primary key that lacks the partition column: cross-partition upsert."""

import random

import pytest

from support.checks import CONFLICT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import replay, replay_upserts
from support.seeds import SEEDS

TARGET = "dynamic-bucket.target-row-num"
ENGINES = {
    "deduplicate": {},
    "partial-update": {"merge-engine": "partial-update"},
    "aggregation": {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"},
    "first-row": {"merge-engine": "first-row"},
}


def create(lake, options=None, name="t"):
    return lake.create(
        "k INT, p STRING, v INT",
        name=name,
        primary_key=["k"],
        partitioned_by=["p"],
        options=options,
    )


def confirm_and_bootstrap(lake, table, rows):
    """Java's assigners do not start if a key is in two places."""
    lake.confirm(table, rows)
    table.with_parallelism(2).write([])
    assert [file for file in table.index_files() if file.index_type == "HASH"] == []


@pytest.mark.parametrize("engine", ENGINES)
def test_inserts_do_what_java_does(lake, pg, engine):
    options = {TARGET: "3", **ENGINES[engine]}
    ours, theirs = (create(lake, options, name) for name in ("t", "u"))
    chance = random.Random(engine)
    for turn in range(3):
        rows = [(chance.randrange(12), chance.choice(["a", "b", None]), n) for n in range(10)]
        theirs.write(rows)
        if turn == 1:
            pg.insert("t", rows)
        else:
            ours.with_parallelism(turn + 1).write(rows)
        assert ours.read() == theirs.read()
    lake.confirm(ours)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_history_with_java_follows_a_model(lake, pg, seed):
    chance = random.Random(seed)
    table = create(lake, {TARGET: "4", "changelog-producer": ["none", "input"][seed % 2]})
    model = {}
    for turn in range(2):
        written = {k: (chance.choice("abc"), -turn) for k in chance.sample(range(20), 6)}
        table.with_parallelism(chance.randint(1, 3)).write((k, *row) for k, row in written.items())
        model |= written
        with pg.transaction():
            for step in range(16):
                before, picked = dict(model), tuple(chance.sample(range(20), 4))
                found, p = [k for k in model if k in picked], chance.choice("abc")
                pg.run("SAVEPOINT s")
                if step % 4 == 1:
                    assert pg.run(f"DELETE FROM t WHERE k IN {picked}") == len(found)
                    model = {k: row for k, row in model.items() if k not in found}
                elif step % 4 == 2:
                    changed = pg.run(f"UPDATE t SET p = '{p}', v = v + 9 WHERE k IN {picked}")
                    assert changed == len(found)
                    model |= {k: (p, model[k][1] + 9) for k in found}
                else:
                    rows = [(chance.randrange(20), chance.choice("abc"), n) for n in range(8)]
                    pg.insert("t", rows)
                    model |= {k: (p, v) for k, p, v in rows}
                if chance.random() < 0.3:
                    pg.run("ROLLBACK TO s")
                    model = before
    confirm_and_bootstrap(lake, table, [(k, *row) for k, row in model.items()])
    assert replay_upserts(table.stream(1), key=[0, 1]) == table.read()


def test_an_update_that_moves_a_row_logs_the_old_one(lake, pg):
    table = create(lake, {"changelog-producer": "input"})
    table.write([(1, "a", 10), (2, "a", 20)])
    assert pg.run("UPDATE t SET p = CASE k WHEN 1 THEN 'b' ELSE p END, v = v + 1") == 2
    assert sorted(table.stream(2)) == [
        ("+I", 1, "b", 11),
        ("+U", 2, "a", 21),
        ("-D", 1, "a", 10),
        ("-U", 2, "a", 20),
    ]
    assert replay(table.stream(1), key=[0, 1]) == [(1, "b", 11), (2, "a", 21)]


def test_a_key_that_comes_back_to_a_partition(lake, pg):
    table = create(lake, {TARGET: "1"})
    table.write([(1, "a", 0)])
    with pg.transaction():
        for v, p in enumerate("bab", 1):
            pg.insert("t", [(1, p, v)])
            assert pg.rows("SELECT * FROM t WHERE k = 1") == [(1, p, v)]
        pg.insert("t", [(1, "a", 4), (1, "b", 5), (1, "a", 6)])
    lake.confirm(table, [(1, "a", 6)])
    assert {file.bucket for file in table.data_files()} == {0}


@pytest.mark.parametrize("engine", ["deduplicate", "aggregation"])
def test_a_key_that_is_deleted_and_inserted_again_keeps_its_bucket(lake, pg, engine):
    """A stream may get the buckets of a snapshot in any order."""
    table = create(lake, {TARGET: "2", "changelog-producer": "lookup", **ENGINES[engine]})
    table.write([(k, "a", 0) for k in range(4)])
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k > 0")
        pg.run("WITH gone AS (DELETE FROM t RETURNING k) INSERT INTO t SELECT k, 'a', 1 FROM gone")
        pg.insert("t", [(1, "a", 1), (3, "a", 1)])
    rows = [(0, "a", 1), (1, "a", 1), (3, "a", 1)]
    confirm_and_bootstrap(lake, table, rows)
    assert {file.bucket for file in table.data_files()} == {0, 1}
    assert replay(table.stream(1), key=[0]) == rows


def test_a_key_that_moves_within_an_overwrite(lake, pg):
    table = create(lake)
    table.write([(1, "a", 0)])
    with pg.transaction():
        pg.run("TRUNCATE t")
        pg.insert("t", [(1, "a", 1), (2, "b", 1), (3, "b", 1), (1, "c", 2), (2, "c", 2)])
        pg.insert("t", [(3, "a", 3)])
    confirm_and_bootstrap(lake, table, [(1, "c", 2), (2, "c", 2), (3, "a", 3)])


def test_two_moves_in_one_statement_leave_one_row(lake, pg):
    table = create(lake)
    table.write([(1, "a", 10)])
    pg.run("WITH moved AS (UPDATE t SET p = 'b') UPDATE t SET p = 'c'")
    confirm_and_bootstrap(lake, table, [(1, "c", 10)])


def test_more_keys_than_fit_in_memory(lake, pg):
    table = create(lake, {TARGET: "8000"})
    pg.set("maintenance_work_mem", "1MB")
    pg.run("INSERT INTO t SELECT n, n % 2, 0 FROM generate_series(0, 19999) n")
    pg.run("INSERT INTO t SELECT n % 30000, n / 10000, 1 FROM generate_series(10000, 34999) n")
    counts = [("0", 0, 2500), ("1", 0, 2500), ("1", 1, 10000), ("2", 1, 10000), ("3", 1, 5000)]
    assert pg.rows("SELECT p, v, count(*) FROM t GROUP BY p, v") == counts
    assert {file.bucket for file in table.data_files() if file.partition[0] == "2"} == {0, 1}
    table.write([(29999, "0", 2)])
    assert table.read(where={"k": 29999}) == [(29999, "0", 2)]


def test_one_row_inserts_fill_buckets_and_read_only_their_keys_files(lake, pg):
    table = create(lake, {TARGET: "4"})
    table.write([(100, "a", 0)])
    with pg.tracing_files() as trace, pg.transaction():
        for k in range(10):
            pg.insert("t", [(k, "b", 0)])
    assert [path for path in trace.read if path.name.startswith("data-")] == []
    buckets = [file.bucket for file in table.data_files() if file.partition[0] == "b"]
    assert sorted(buckets) == [0] * 4 + [1] * 4 + [2] * 2


def test_keys_that_an_index_ttl_has_doubled(lake, pg):
    table = create(lake, {"cross-partition-upsert.index-ttl": "1 ms"})
    table.write([(1, "a", 0), (2, "a", 0), (3, "a", 0)], bucket=0)
    table.write([(1, "a", 5), (2, "b", 5)], bucket=1)
    assert pg.run("UPDATE t SET v = v + 1") == 5
    lake.confirm(table, [(1, "a", 1), (1, "a", 6), (2, "a", 1), (2, "b", 6), (3, "a", 1)])
    pg.insert("t", [(k, "c", 9) for k in (1, 2, 3)])
    confirm_and_bootstrap(lake, table, [(k, "c", 9) for k in (1, 2, 3)])


def test_moves_that_cannot_be_done(lake, pg):
    table = create(lake, {"ignore-delete": "true"})
    table.write([(1, "a", 0)])
    for statement in ("INSERT INTO t VALUES (1, 'b', 0)", "UPDATE t SET p = 'b'"):
        with unchanged(table), fails(WRONG_STATE, "ignore-delete"):
            pg.run(statement)
    table = create(lake, ENGINES["partial-update"], "u")
    table.write([(1, "a", 0)])
    with unchanged(table), fails(NOT_IMPLEMENTED, "partition key"):
        pg.run("UPDATE u SET p = 'b'")


def test_a_move_does_not_lose_a_column_that_the_foreign_table_lacks(lake, pg):
    table = create(lake)
    table.write([(1, "a", 10)])
    lake.declare("narrow", "k int, p text", "t")
    with unchanged(table), fails(WRONG_STATE, "lacks the column"):
        pg.insert("narrow", [(1, "b")])


@pytest.mark.parametrize("key", [1, 2], ids=["stored key", "new key"])
def test_a_key_that_another_writer_places_meanwhile(lake, pg, key):
    table = create(lake)
    table.write([(1, "a", 0)])
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(key, "a", 1)])
        table.write([(key, "b", 2)])
    confirm_and_bootstrap(lake, table, {(key, "b", 2), (1, *(("b", 2) if key == 1 else ("a", 0)))})


def test_beside_a_job_keys_stay_in_place(lake, pg):
    table = create(lake, {"write-only": "true"})
    table.write([(9, "old", 0)])
    table.checkpoint([(k, "a", 0) for k in range(4)])
    with pg.transaction():
        pg.insert("t", [(0, "a", 1), (9, "old", 1)])
        pg.run("UPDATE t SET v = 1 WHERE k = 1")
        pg.run("DELETE FROM t WHERE k = 2")
        table.checkpoint([(3, "b", 0), (4, "a", 0)])
    for statement in ("INSERT INTO t VALUES (7, 'c', 0)", "UPDATE t SET p = 'c' WHERE k = 9"):
        with unchanged(table), fails(WRONG_STATE, "add or move keys", "jobs_are_stopped"):
            pg.run(statement)
    pg.set("paimon_fdw.jobs_are_stopped", "on")
    pg.insert("t", [(7, "c", 0), (9, "c", 1)])
    table.resume_job()
    table.checkpoint([(7, "a", 2)])
    rows = [(0, "a", 1), (1, "a", 1), (3, "b", 0), (4, "a", 0), (7, "a", 2), (9, "c", 1)]
    confirm_and_bootstrap(lake, table, rows)
