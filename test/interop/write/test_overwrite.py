"""TRUNCATE, and paimon.drop_partition followed by INSERT."""

import pytest

from support.checks import (
    BAD_ARGUMENT,
    CONFLICT,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.judge import Change, in_order
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS

KEY = ["day", "k"]
FIXED = {"bucket": "2"}
KINDS = {
    "append": ([], {}),
    "buckets": ([], FIXED | {"bucket-key": "k"}),
    "tracking": ([], DELETION_VECTORS | {"row-tracking.enabled": "true"}),
    "evolving": ([], DATA_EVOLUTION | DELETION_VECTORS),
    "fixed": (KEY, FIXED | {"changelog-producer": "input"}),
    "dynamic": (KEY, {"dynamic-bucket.target-row-num": "3"}),
    "spanning": (["k"], {}),
    "postponed": (KEY, {"bucket": "-2"}),
    "lookup": (KEY, FIXED | DELETION_VECTORS | {"changelog-producer": "lookup"}),
    "first-row": (KEY, {"merge-engine": "first-row", "changelog-producer": "lookup"}),
    "sum": (KEY, FIXED | {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}),
    "ordered": (KEY, FIXED | {"sequence.snapshot-ordering": "true", "write-only": "true"}),
}
OLD = [("a" if k < 10 else "b", k, 0) for k in range(20)]


def create(lake, kind, name="t"):
    key, options = KINDS[kind]
    table = lake.create(
        "day STRING, k INT, v INT",
        name=name,
        primary_key=key,
        partitioned_by=["day"],
        options=options,
    )
    table.write(OLD)
    if kind == "postponed":
        table.fold()
        table.write(OLD[:3])
    return table


def confirm_overwrite(lake, table, kind, base, rows, days):
    snapshot = table.snapshot()
    assert (snapshot["id"], snapshot["commitKind"]) == (base + 1, "OVERWRITE")
    assert snapshot["operation"] == "OVERWRITE"
    assert not snapshot.get("changelogManifestList")
    lake.confirm(table, rows)
    files = [file for file in table.data_files() if file.partition[0] in days]
    if KINDS[kind][0]:
        assert {(file.level, file.delete_row_count) for file in files} == {(5, 0)}
        assert kind == "ordered" or {(f.min_sequence, f.max_sequence) for f in files} == {(-1, -1)}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table(lake, pg, kind):
    table = create(lake, kind)
    base = table.latest_snapshot_id()
    rows = [("a", k, 1) for k in (1, 2, 3, 4, 30)] + [("c", 40, 1)]
    with pg.transaction():
        pg.call("drop_partition", "t", "day=a")
        pg.copy("t", rows)
    confirm_overwrite(lake, table, kind, base, rows + OLD[10:], "ac")

    rows = {k: ("b", k, 2) for k in range(5, 15)}
    with pg.transaction():
        pg.insert("t", [("a", 99, 0)])
        pg.run("TRUNCATE t")
        assert pg.rows("TABLE t") == []
        pg.insert("t", list(rows.values())[:6])
        pg.insert("t", list(rows.values())[6:])
        assert pg.run("UPDATE t SET v = 7 WHERE k IN (5, 14)") == 2
        assert pg.run("DELETE FROM t WHERE k IN (6, 13)") == 2
        pg.run("SAVEPOINT s; TRUNCATE t; ROLLBACK TO s")
        rows |= {5: ("b", 5, 7), 14: ("b", 14, 7)}
        del rows[6], rows[13]
        assert pg.rows("TABLE t") == in_order(rows.values())
    confirm_overwrite(lake, table, kind, base + 1, rows.values(), "b")
    assert table.stream(base + 1) == []
    if kind in ("tracking", "evolving"):
        ids = [row_id for (row_id,) in table.system("row_tracking").read("_ROW_ID")]
        assert 26 <= min(ids) <= max(ids) < table.snapshot()["nextRowId"]
        assert len(set(ids)) == len(rows)

    # Java finds our keys where we put them.
    again = [("b", k, 2) for k in (7, 8, 9, 10)] if KINDS[kind][0] else []
    table.with_parallelism(3).write([*again, ("b", 6, 9)])
    if kind == "postponed":
        table.fold()
    if kind == "sum":
        rows |= {k: ("b", k, 4) for _, k, _ in again}
    lake.confirm(table, [*rows.values(), ("b", 6, 9)])

    pg.run("TRUNCATE t")
    assert (table.snapshot()["commitKind"], table.snapshot()["operation"]) == (
        "OVERWRITE",
        "TRUNCATE",
    )
    assert table.data_files() == table.index_files() == []
    with unchanged(table):
        pg.run("TRUNCATE t")


@pytest.mark.parametrize("kind", ["sum", "first-row"])
def test_all_new_rows_of_a_bucket_can_be_replaced_again(lake, pg, kind):
    table = create(lake, kind)
    base = table.latest_snapshot_id()
    with pg.transaction():
        pg.run("UPDATE t SET v = 1; TRUNCATE t")
        pg.insert("t", [("a", 1, 2), ("b", 2, 2)])
        pg.run("UPDATE t SET v = 7 WHERE k = 1; DELETE FROM t WHERE k = 2")
    confirm_overwrite(lake, table, kind, base, [("a", 1, 7)], "ab")
    assert len(table.data_files()) == 1


@pytest.mark.parametrize("kind", ["buckets", "fixed"])
def test_an_overwritten_partition_takes_the_current_bucket_count(lake, pg, kind):
    table = create(lake, kind)
    pg.call("set_options", "t", {"bucket": 5})
    pg.take_messages("WARNING")
    with pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        pg.run("CREATE TEMP TABLE kept ON COMMIT DROP AS SELECT * FROM t WHERE day = 'a'")
        pg.call("drop_partition", "t", "day=a")
        pg.run("INSERT INTO t TABLE kept")
    assert {(*file.partition, file.total_buckets) for file in table.data_files()} == {
        ("a", 5),
        ("b", 2),
    }
    lake.import_table(table)
    table.write([("a", 50, 0)])
    lake.confirm(table, [*OLD, ("a", 50, 0)])


@pytest.mark.parametrize("kind", ["append", "sum"])
def test_only_emptied_and_new_partitions_take_rows(lake, pg, kind):
    table = create(lake, kind)
    drop, insert = "SELECT paimon.drop_partition('t', 'day=a')", "INSERT INTO t VALUES ('b', 50, 0)"
    with unchanged(table):
        for statements in (f"{drop}; {insert}", f"{insert}; {drop}"):
            with fails(NOT_IMPLEMENTED, "(day=b)", "Streaming readers"):
                pg.run(statements)
        with fails(BAD_ARGUMENT):
            pg.call("drop_partition", "t", "day=c")
    for value in (1, 2):
        base = table.latest_snapshot_id()
        with pg.transaction():
            pg.call("drop_partition", "t", "day=c", if_exists=True)
            pg.insert("t", [("c", 60, value)])
        confirm_overwrite(lake, table, kind, base, [*OLD, ("c", 60, value)], "c")

    for day in "ad":
        with fails(CONFLICT), pg.transaction():
            pg.call("drop_partition", "t", f"day={day}", if_exists=True)
            pg.insert("t", [(day, 70, 0)])
            table.write([(day, 71, 0)])


def test_truncate_among_other_tables(lake, pg, role):
    table, other = create(lake, "append"), create(lake, "append", "other")
    lake.declare("closed", "k int", "t", updatable="false")
    lake.declare("past", "k int", "t", snapshot_id="1")
    with unchanged(table), unchanged(other):
        with fails(NOT_IMPLEMENTED, "two tables"):
            pg.run("TRUNCATE t, other")
        for name in ("closed", "past"):
            with fails(WRONG_STATE):
                pg.run(f"TRUNCATE {name}")
        with fails(NO_PRIVILEGE):
            pg.run(f"GRANT DELETE ON t TO {role}; SET ROLE {role}; TRUNCATE t")
        with pg.transaction(end="ROLLBACK"):
            pg.run("TRUNCATE t")
    pg.run(
        "CREATE TABLE parent (day text, k int, v int) PARTITION BY LIST (day);"
        " CREATE TABLE recent PARTITION OF parent FOR VALUES IN ('z');"
        " ALTER TABLE parent ATTACH PARTITION t DEFAULT; INSERT INTO recent VALUES ('z', 0, 0)"
    )
    pg.run("TRUNCATE parent; INSERT INTO parent VALUES ('a', 1, 1), ('z', 2, 2)")
    assert pg.rows("TABLE parent") == [("a", 1, 1), ("z", 2, 2)]
    lake.confirm(table, [("a", 1, 1)])


@pytest.mark.parametrize("kind", ["append", "fixed", "dynamic", "spanning", "lookup"])
def test_beside_a_job(lake, pg, kind):
    table = create(lake, kind)
    table.checkpoint([("a", 50, 0)])
    [said] = [row for row in pg.call("capabilities", "t") if row["operation"] == "truncate"]
    assert said["allowed"] == (kind in ("append", "fixed"))
    load = "TRUNCATE t; INSERT INTO t VALUES ('a', 50, 1), ('a', 51, 1)"
    if not said["allowed"]:
        with unchanged(table), fails(WRONG_STATE, said["remedy"]):
            pg.run(load)
        table.stop_job()
        pg.set("paimon_fdw.jobs_are_stopped", True)
    pg.run(load)
    table.checkpoint([("a", 51, 2)])
    table.stop_job()
    lake.confirm(table, [("a", 50, 1), ("a", 51, 2)] + [("a", 51, 1)] * (kind == "append"))


@pytest.mark.parametrize("bucket", ["empty", "large file"])
def test_beside_a_job_that_would_compact_without_noticing(lake, pg, bucket):
    options = {"bucket": "1", "full-compaction.delta-commits": "1", "target-file-size": "100 b"}
    table = lake.create("k INT, v INT", primary_key=["k"], options=options)
    table.checkpoint([(1, 0)])
    if bucket == "empty":
        table.checkpoint([Change("-D", (1, 0))])
    load = "TRUNCATE t; INSERT INTO t VALUES (50, 1), (51, 1)"
    with unchanged(table), fails(WRONG_STATE, "jobs_are_stopped"):
        pg.run(load)
    pg.set("paimon_fdw.jobs_are_stopped", True)
    pg.run(load)
    assert not table.resume_job()
    table.checkpoint([Change("-D", (50, 1))])
    lake.confirm(table, [(51, 1)])
