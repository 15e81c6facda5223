"""Finding the right snapshot, and the files that are live in it."""

import json

import pytest

from support.checks import BAD_ARGUMENT, MISSING_OBJECT, fails
from support.judge.layouts import DELETION_VECTORS


@pytest.fixture
def counter(lake):
    """Snapshot n adds the row (n)."""
    table = lake.create("n INT")
    for n in (1, 2, 3):
        table.write([(n,)])
    return table


def test_a_table_without_snapshots_is_empty(lake, pg):
    lake.confirm(lake.create("n INT"), [])
    assert pg.call("partitions", "t") == []


@pytest.mark.parametrize("hint", [None, "", "1", "7", "rubbish"])
def test_the_latest_hint_is_only_a_hint(pg, counter, hint):
    (counter.path / "snapshot/LATEST").unlink()
    if hint is not None:
        (counter.path / "snapshot/LATEST").write_text(hint)
    assert pg.column("TABLE t") == [1, 2, 3]
    assert pg.scan_counts("TABLE t")["Snapshot"] == 3


def test_a_hint_that_names_an_expired_snapshot(pg, counter):
    counter.expire_snapshots()
    (counter.path / "snapshot/LATEST").write_text("1")
    assert pg.column("TABLE t") == [1, 2, 3]


def test_stray_files_among_the_snapshots_are_ignored(pg, counter):
    (counter.path / "snapshot/LATEST").unlink()
    for name in ("snapshot-9.bak", ".snapshot-4.1234.tmp"):
        (counter.path / "snapshot" / name).write_text("{")
    assert pg.column("TABLE t") == [1, 2, 3]


def test_a_prepared_statement_sees_new_commits(pg, counter):
    pg.run("PREPARE total AS SELECT sum(n) FROM t")
    assert pg.value("EXECUTE total") == 6
    counter.write([(4,)])
    assert pg.value("EXECUTE total") == 10


@pytest.mark.parametrize(("isolation", "later"), [("READ COMMITTED", 4), ("REPEATABLE READ", 3)])
def test_how_long_a_snapshot_is_pinned(pg, counter, isolation, later):
    with pg.transaction(f"ISOLATION LEVEL {isolation}"):
        assert pg.value("SELECT count(*) FROM t") == 3
        counter.write([(4,)])
        assert pg.value("SELECT count(*) FROM t") == later


def test_a_cursor_keeps_its_snapshot(pg, counter):
    with pg.transaction():
        pg.run("DECLARE twice CURSOR FOR SELECT n FROM t UNION ALL SELECT n FROM t")
        first = pg.column("FETCH 1 FROM twice")
        counter.write([(4,)])
        assert sorted(first + pg.column("FETCH ALL FROM twice")) == [1, 1, 2, 2, 3, 3]


def test_snapshot_id_tag_and_branch(lake, pg, counter):
    counter.create_tag("two", 2)
    counter.create_branch("side", "two")
    counter.system("branch_side").write([(20,)])
    lake.declare("first", "n int", "t", snapshot_id="1")
    lake.declare("tagged", "n int", "t", tag="two")
    lake.declare("side", "n int", "t", branch="side")
    assert pg.column("TABLE first") == [1]
    assert pg.column("TABLE tagged") == [1, 2]
    assert pg.column("TABLE side") == [1, 2, 20]
    assert pg.column("TABLE t") == [1, 2, 3]


@pytest.mark.parametrize(
    ("option", "sqlstate"),
    [("snapshot_id", BAD_ARGUMENT), ("tag", MISSING_OBJECT), ("branch", MISSING_OBJECT)],
)
def test_a_version_that_does_not_exist_is_named(lake, pg, counter, option, sqlstate):
    lake.declare("missing", "n int", "t", **{option: "4711"})
    with fails(sqlstate, "4711"):
        pg.rows("TABLE missing")


def test_a_tag_outlives_its_snapshot(lake, pg):
    options = DELETION_VECTORS | {"bucket": "1", "changelog-producer": "input"}
    table = lake.create("k INT", primary_key=["k"], options=options)
    table.write([(1,), (2,)])
    table.create_tag("early")
    table.write([(3,)])
    table.expire_snapshots()
    lake.declare("early", "k int", "t", tag="early")
    assert pg.column("TABLE early") == [1, 2]
    lake.confirm(table, [(1,), (2,), (3,)])


@pytest.mark.parametrize(
    "options",
    [
        {"manifest.merge-min-count": "30"},
        {"manifest.merge-min-count": "2"},
        {"manifest.full-compaction-threshold-size": "1 b"},
        {"manifest.delete-file-drop-stats": "true"},
        {"manifest.sidecar.enabled": "true"},
        {"data-file.path-directory": "data", "data-file.prefix": "part-"},
    ],
    ids=lambda options: "=".join(next(iter(options.items()))),
)
def test_overwritten_and_compacted_files_stay_dead(lake, pg, options):
    table = lake.create("p INT, n INT", partitioned_by=["p"], options=options)
    table.write([(1, 1), (2, 2), (3, 3)])
    table.write([(1, 4), (2, 5)])
    table.overwrite([(1, 6)])
    table.compact()
    table.write([(3, 7)])
    lake.confirm(table, [(1, 6), (2, 2), (2, 5), (3, 3), (3, 7)])
    assert pg.rows("SELECT * FROM t WHERE n IN (1, 4, 5)") == [(2, 5)]

    pg.call("drop_partition", "t", partition="p=3")
    lake.confirm_and_build_on(table, [(1, 6), (2, 2), (2, 5)], (3, 8))
    table.expire_snapshots()
    lake.confirm(table, [(1, 6), (2, 2), (2, 5), (3, 8)])


@pytest.mark.parametrize("identifier", ["7", "a uuid"])
def test_flink_table_store_wrote_the_commit_identifier_as_text(lake, pg, counter, identifier):
    fields = counter.snapshot(3) | {"commitIdentifier": identifier}
    (counter.path / "snapshot/snapshot-3").write_text(json.dumps(fields))
    assert pg.column("TABLE t") == [1, 2, 3]
    assert len(pg.call("jobs", "t")) == identifier.isdigit()
