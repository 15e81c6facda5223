"""Writing to dynamic buckets, Paimon's default for a table with a primary key."""

import random
import struct
from datetime import date, datetime
from decimal import Decimal

import pytest

from support.checks import CONFLICT, DAMAGED, MISSING_FILE, WRONG_STATE, fails, unchanged
from support.hash_files import bucket_sizes, declare, forge, hash_files, stored_hashes
from support.judge import Change, in_order, replay, replay_upserts
from support.seeds import SEEDS

LIMIT_EXCEEDED = "54000"
TARGET = "dynamic-bucket.target-row-num"
MAX_BUCKETS = "dynamic-bucket.max-buckets"
INITIAL_BUCKETS = "dynamic-bucket.initial-buckets"
WRITE_ONLY = {"write-only": "true"}


def create(lake, options=None, name="t"):
    return lake.create("k INT, v STRING", name=name, primary_key=["k"], options=options)


def rows(keys, value):
    return [(k, value) for k in keys]


def rewrite_with_java(lake, table, keys):
    """No key is doubled, whatever the number of assigners."""
    for tasks in (1, 3):
        table.with_parallelism(tasks).write(rows(keys, f"java {tasks}"))
        lake.confirm(table, rows(keys, f"java {tasks}"))
    table.compact()
    lake.confirm(table, rows(keys, "java 3"))
    stored_hashes(table)


def index_reads(trace):
    return [
        path
        for path in trace.read
        if path.name.startswith("index-") and "manifest" not in path.name
    ]


def test_a_table_with_default_options(lake, pg):
    table = create(lake)
    pg.insert("t", [(5, "first"), (7, "first"), (5, "second")])
    assert stored_hashes(table) == {((), 0): {0x0F8248F4, 0xEB3F5E0D - 2**32}}
    table.with_parallelism(4).write(rows(range(10), "java"))
    pg.copy("t", rows(range(8, 14), "copied"))
    index = table.index_files()
    assert pg.run("UPDATE t SET v = v || '!' WHERE k IN (1, 2, 3, 13)") == 4
    assert pg.run("DELETE FROM t WHERE k IN (0, 4, 5, 12)") == 4
    pg.insert("t", [(4, "again")])
    assert table.index_files() == index
    expected = [
        *rows((1, 2, 3), "java!"),
        (4, "again"),
        *rows((6, 7), "java"),
        *rows(range(8, 12), "copied"),
        (13, "copied!"),
    ]
    lake.confirm(table, expected)
    assert replay_upserts(table.stream(1), key=[0]) == expected
    assert table.look_up((k,) for k in range(14)) == expected
    rewrite_with_java(lake, table, range(20))


def test_hashes_are_those_of_java(lake, pg):
    columns = "p INT, a STRING, b DECIMAL(20, 2), c TIMESTAMP(6), d DATE, e DOUBLE, f BIGINT"
    options = {"bucket-function.type": "hive", "index-file-in-data-file-dir": "true"}
    layout = {"primary_key": list("fpedcba"), "partitioned_by": ["p"], "options": options}
    ours, theirs = (lake.create(columns, name=name, **layout) for name in ("t", "u"))
    moment, day = datetime(2026, 1, 2, 3, 4, 5, 6), date(1969, 1, 1)
    data = [(n % 2, "é" * n, Decimal(n - 9) / 4, moment, day, n / 8, -n) for n in range(20)]
    pg.insert("t", data)
    theirs.write(data)
    assert stored_hashes(ours) == stored_hashes(theirs)
    assert {file.path.parent.name for file in ours.index_files()} == {"bucket-0"}


def test_keys_with_one_hash_share_a_bucket(lake, pg):
    twins = (51326, 4294968506)
    table = lake.create("k BIGINT, v STRING", primary_key=["k"], options={TARGET: "1"})
    pg.insert("t", rows((twins[0], 1, twins[1]), "ours"))
    assert bucket_sizes(table) == {0: 1, 1: 1}
    assert pg.rows(f"SELECT k FROM t WHERE k IN {twins}") == [(k,) for k in twins]
    table.with_parallelism(2).write(rows(twins, "java"))
    lake.confirm(table, [(1, "ours"), *rows(twins, "java")])


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({}, {0: 4, 1: 4, 2: 4, 3: 4, 4: 1, 700: 4}),
        ({MAX_BUCKETS: "3"}, {0: 8, 1: 4, 2: 4, 3: 3, 700: 2}),
    ],
    ids=["no limit", "max-buckets"],
)
def test_buckets_are_filled_before_others_are_opened(lake, pg, options, sizes):
    table = create(lake, {TARGET: "4", INITIAL_BUCKETS: "2", **options})
    for bucket, keys in {0: range(4), 3: range(4, 7), 700: range(7, 9)}.items():
        table.write(rows(keys, "old"), bucket=bucket)
    assert pg.run("UPDATE t SET v = 'changed' WHERE k IN (0, 4, 7)") == 3
    assert pg.run("DELETE FROM t WHERE k IN (1, 5, 8)") == 3
    lake.confirm(table, [*rows((0, 4, 7), "changed"), *rows((2, 3, 6), "old")])
    pg.insert("t", rows(range(21), "new"))
    assert bucket_sizes(table) == sizes
    lake.confirm(table, rows(range(21), "new"))
    rewrite_with_java(lake, table, range(25))


def test_no_more_buckets_than_java_can_number(lake, pg):
    table = create(lake, {TARGET: "1"})
    with unchanged(table), fails(LIMIT_EXCEEDED, "32767 buckets", TARGET):
        pg.run("INSERT INTO t SELECT generate_series(0, 32767), ''")


def test_a_truncate_that_is_rolled_back_keeps_the_hashes(lake, pg):
    table = create(lake, {TARGET: "2"})
    table.write(rows(range(3), "old"))
    with pg.transaction():
        pg.run("TRUNCATE t")
        pg.insert("t", rows((5, 2, 6), "first"))
        pg.run("SAVEPOINT s")
        pg.run("TRUNCATE t")
        pg.insert("t", rows((6, 7), "second"))
        pg.run("ROLLBACK TO s")
        pg.insert("t", rows((7, 6), "third"))
    lake.confirm(table, [*rows((2, 5), "first"), *rows((6, 7), "third")])
    assert bucket_sizes(table) == {0: 2, 1: 2}
    with pg.transaction():
        pg.run("TRUNCATE t")
        pg.insert("t", rows(range(5), "gone"))
        pg.run("TRUNCATE t")
        pg.insert("t", [(4, "last")])
    assert bucket_sizes(table) == {0: 1}
    rewrite_with_java(lake, table, range(6))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_history_with_java_follows_a_model(lake, pg, seed):
    chance = random.Random(seed)
    options = {TARGET: "5", "changelog-producer": chance.choice(["none", "input"])}
    table = lake.create(
        "p INT, k INT, v INT", primary_key=["p", "k"], partitioned_by=["p"], options=options
    )
    keys = [(p, k) for p in range(2) for k in range(40)]
    model = {}
    for turn in range(4):
        written = chance.sample(keys, 8)
        table.with_parallelism(chance.randint(1, 5)).write((*key, -turn) for key in written)
        model |= dict.fromkeys(written, -turn)
        with pg.transaction():
            for step in range(8):
                before, picked = dict(model), chance.sample(range(40), 4)
                found = [key for key in model if key[1] in picked]
                pg.run("SAVEPOINT s")
                if step % 4 == 2:
                    assert pg.run(f"DELETE FROM t WHERE k IN {tuple(picked)}") == len(found)
                    model = {key: v for key, v in model.items() if key not in found}
                elif step % 4 == 3:
                    assert pg.run(f"UPDATE t SET v = v + 9 WHERE k IN {tuple(picked)}") == len(
                        found
                    )
                    model |= {key: model[key] + 9 for key in found}
                else:
                    written = chance.choices(keys, k=6)
                    pg.insert("t", [(*key, step) for key in written])
                    model |= dict.fromkeys(written, step)
                if chance.random() < 0.3:
                    pg.run("ROLLBACK TO s")
                    model = before
        if chance.random() < 0.3:
            pg.call("compact", "t")
        lake.confirm(table, [(*key, v) for key, v in model.items()])
    assert replay_upserts(table.stream(1), key=[0, 1]) == table.read()
    assert max(map(len, stored_hashes(table).values())) == 5


@pytest.mark.parametrize("spans", [False, True], ids=["hash index", "keys span partitions"])
@pytest.mark.parametrize(
    ("options", "merged"),
    [
        ({"deletion-vectors.enabled": "true", "changelog-producer": "lookup"}, 5),
        ({"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}, 6),
        ({"merge-engine": "first-row"}, 1),
    ],
    ids=["lookup", "aggregation", "first-row"],
)
def test_lookup_tables_and_replaced_rows(lake, pg, options, merged, spans):
    table = lake.create(
        "k INT, p INT, v INT",
        primary_key=["k"] if spans else ["k", "p"],
        partitioned_by=["p"],
        options={TARGET: "3", **options},
    )
    table.write((k, 0, 1) for k in range(7))
    with pg.transaction():
        pg.insert("t", [(k, 0, 5) for k in range(5, 11)])
        assert pg.run("UPDATE t SET v = 9 WHERE k IN (0, 6, 10)") == 3
        assert pg.run("DELETE FROM t WHERE k IN (1, 4, 9)") == 3
        pg.insert("t", [(4, 0, 7)])
    values = {0: 9, 2: 1, 3: 1, 4: 7, 5: merged, 6: 9, 7: 5, 8: 5, 10: 9}
    lake.confirm(table, [(k, 0, v) for k, v in values.items()])
    if "changelog-producer" in options:
        assert replay(table.stream(1), key=[0]) == table.read()
    table.with_parallelism(2).write((k, 0, 0) for k in range(12))
    assert table.read("k") == [(k,) for k in range(12)]


def test_a_statement_with_more_hashes_than_fit_in_memory(lake, pg):
    table = create(lake, {TARGET: "60000"})
    pg.set("maintenance_work_mem", "1MB")
    pg.run("INSERT INTO t SELECT n * 3, 'old' FROM generate_series(0, 9999) n")
    pg.run("INSERT INTO t SELECT n % 150000, n / 150000 FROM generate_series(0, 199999) n")
    sizes = bucket_sizes(table)
    assert (sizes[0], sizes[1], len(sizes)) == (60000, 60000, 3)
    table.with_parallelism(2).write(rows(range(0, 150000, 100), "java"))
    assert pg.rows("SELECT v, count(*) FROM t GROUP BY v") == [
        ("0", 99000),
        ("1", 49500),
        ("java", 1500),
    ]
    assert table.read(where={"k": 149900}) == [(149900, "java")]


@pytest.mark.parametrize("directory", ["on", "off"])
def test_many_statements_read_the_index_a_few_times_and_write_it_once(lake, pg, directory):
    table = create(lake, {TARGET: "100030"})
    pg.run("INSERT INTO t SELECT generate_series(0, 99999), 'old'")
    room = 100030 - bucket_sizes(table)[0]
    pg.set("paimon_fdw.enable_hash_directory", directory)
    with pg.tracing_files() as trace, pg.transaction():
        pg.insert("t", [(0, "new")])
        pg.run("SAVEPOINT s")
        for first in (-80000, -70000):
            pg.run("ROLLBACK TO s")
            pg.run(f"INSERT INTO t SELECT generate_series({first}, -50001), 'bulk'")
            for k in range(8):
                pg.insert("t", rows((k, -50001 - k, -1 - k), "new"))
        for k in range(8):
            pg.insert("t", rows((-1 - k, -75000 - k), "newer"))
    assert len(index_reads(trace)) == {"on": 7, "off": 28}[directory]
    assert len([path for path in trace.written if path.parent.name == "index"]) == 2
    assert bucket_sizes(table) == {0: 100030, 1: 20016 - room}
    table.with_parallelism(2).write(rows((-75001, -50001, -1, 0), "java"))
    counts = [("bulk", 19992), ("java", 4), ("new", 14), ("newer", 14), ("old", 99992)]
    assert pg.rows("SELECT v, count(*) FROM t GROUP BY v") == counts


def damage(table, kind):
    files = hash_files(table)
    first, second = files[(), 0], files[(), 1]
    content = first.path.read_bytes()
    if kind == "missing":
        first.path.unlink()
    elif kind == "cut off":
        first.path.write_bytes(content[:-4])
    elif kind == "odd size":
        forge(table, 0, content + b"x")
    elif kind == "wrong count":
        forge(table, 0, content, count=3)
    elif kind == "no entry":
        declare(table, 0, first.path.name, first.size, first.row_count, removes=True)
    else:
        forge(table, 1, second.path.read_bytes() + content)


@pytest.mark.local_files
@pytest.mark.parametrize(
    ("kind", "sqlstate", "words"),
    [
        ("missing", MISSING_FILE, "index-"),
        ("cut off", DAMAGED, "it has 12 bytes, but its manifest says 16"),
        ("odd size", DAMAGED, "cannot have 4 hashes in 17 bytes"),
        ("wrong count", DAMAGED, "cannot have 3 hashes in 16 bytes"),
        ("no entry", DAMAGED, "bucket 0 has data files, but no hash index file"),
        ("two buckets", DAMAGED, "buckets 0 and 1 both have"),
    ],
)
def test_a_damaged_index_stops_writes_and_not_reads(lake, pg, kind, sqlstate, words):
    table = create(lake, {TARGET: "4"})
    table.write(rows((0, 2, 4, 6, 1, 3, 5), "old"))
    damage(table, kind)
    with unchanged(table), fails(sqlstate, f"{lake.name}.t", words):
        pg.insert("t", rows((2, 9), "new"))
    for k in (2, 3):
        assert pg.rows(f"SELECT * FROM t WHERE k = {k}") == [(k, "old")]


@pytest.mark.local_files
def test_a_row_whose_hash_is_lost_is_still_found_and_erased(lake, pg):
    table = create(lake)
    table.write(rows((0, 2, 4), "old"), bucket=0)
    table.write(rows((1, 2, 3), "doubled"), bucket=1)
    forge(table, 0, struct.pack(">i", 0))
    assert pg.rows("SELECT * FROM t WHERE k = 2") == [(2, "doubled"), (2, "old")]
    assert pg.run("DELETE FROM t WHERE k IN (2, 4)") == 3
    lake.confirm(table, [(0, "old"), (1, "doubled"), (3, "doubled")])


@pytest.mark.also_on_s3
def test_one_key_is_read_from_one_bucket(lake, pg):
    table = create(lake)
    for bucket in range(4):
        table.write(rows(range(bucket, 40, 4), "old"), bucket=bucket)
    for pruning, files in (("off", 4), ("on", 1)):
        pg.set("paimon_fdw.enable_bucket_pruning", pruning)
        assert pg.scan_counts("SELECT * FROM t WHERE k = 17")["Data Files Read"] == files
        assert pg.rows("SELECT * FROM t WHERE k IN (17, 18)") == rows((17, 18), "old")
    with pg.tracing_files() as trace:
        pg.run("UPDATE t SET v = 'new' WHERE k = 17")
        pg.run("DELETE FROM t WHERE k = 21")
        pg.insert("t", [(25, "new")])
    assert {path.parent.name for path in trace.read if path.name.startswith("data-")} == {
        "bucket-1"
    }
    kept = rows(set(range(40)) - {17, 21, 25}, "old")
    lake.confirm(table, [*kept, *rows((17, 25), "new")])


def test_new_hashes_conflict_with_other_new_hashes(lake, pg):
    table = create(lake)
    table.write(rows(range(4), "old"))
    with fails(CONFLICT, "snapshot 2"), pg.transaction():
        pg.insert("t", [(8, "ours")])
        table.write([(8, "theirs")], bucket=1)
    with pg.transaction():
        pg.insert("t", [(9, "ours")])
        table.write([(0, "theirs")])
    lake.confirm(table, [*rows((1, 2, 3), "old"), *rows((0, 8), "theirs"), (9, "ours")])
    assert bucket_sizes(table) == {0: 5, 1: 1}


@pytest.mark.parametrize("how", ["overwrite", "drop"])
def test_known_hashes_conflict_with_their_removal(lake, pg, how):
    table = lake.create("p INT, k INT", primary_key=["p", "k"], partitioned_by=["p"])
    table.write([(1, 1), (1, 2)])
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(1, 1)])
        if how == "overwrite":
            table.overwrite([(1, 2), (1, 3), (1, 4)])
        else:
            table.with_options({"dynamic-partition-overwrite": "false"}).overwrite([])
    lake.confirm(table, [(1, 2), (1, 3), (1, 4)] if how == "overwrite" else [])


def test_beside_a_job_only_known_hashes_are_written(lake, pg):
    table = create(lake, WRITE_ONLY)
    job = table.with_parallelism(2)
    job.checkpoint([*rows(range(8), "job"), Change("-D", (3, None))])
    with pg.transaction():
        pg.insert("t", rows((0, 3), "ours"))
        pg.run("UPDATE t SET v = 'ours' WHERE k = 1")
        pg.run("DELETE FROM t WHERE k = 2")
        job.checkpoint(rows(range(8, 16), "job"))
    job.checkpoint([(0, "job")])
    lake.confirm(table, [*rows((1, 3), "ours"), *rows((0, *range(4, 16)), "job")])

    with unchanged(table), fails(WRONG_STATE, "add keys", "set paimon_fdw.jobs_are_stopped"):
        pg.insert("t", rows((0, 20), "ours"))
    pg.set("paimon_fdw.jobs_are_stopped", "on")
    pg.insert("t", rows(range(20, 30), "ours"))
    job = table.with_parallelism(3)
    job.resume_job()
    job.checkpoint(rows(range(30), "resumed"))
    lake.confirm(table, rows(range(30), "resumed"))


def test_a_job_that_shows_itself_before_commit_stops_new_hashes(lake, pg):
    table = create(lake, WRITE_ONLY)
    table.write([(0, "old")])
    with fails(WRONG_STATE, "add keys"), pg.transaction():
        pg.insert("t", [(1, "ours")])
        table.checkpoint([(0, "job")])
    lake.confirm(table, [(0, "job")])


def test_one_bucket_takes_new_hashes_beside_a_job(lake, pg):
    table = create(lake, {MAX_BUCKETS: "1", INITIAL_BUCKETS: "1", TARGET: "2", **WRITE_ONLY})
    job = table.with_parallelism(3)
    job.checkpoint(rows(range(3), "job"))
    pg.insert("t", rows(range(3, 9), "ours"))
    with pg.transaction():
        pg.insert("t", [(8, "again")])
        job.checkpoint(rows(range(5), "later"))
    pg.insert("t", [(7, "again")])
    expected = [*rows(range(5), "later"), *rows((5, 6), "ours"), *rows((7, 8), "again")]
    lake.confirm(table, in_order(expected))
    assert set(bucket_sizes(table)) == {0}
