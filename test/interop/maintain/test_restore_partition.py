"""A dropped partition comes back whole, and stays through Java's snapshot expiration."""

from datetime import datetime

import pytest

from support.checks import (
    BAD_ARGUMENT,
    CONFLICT,
    MISSING_FILE,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.judge.layouts import DELETION_VECTORS
from support.tables import (
    DOC_LAYOUTS,
    ORDERS,
    bucket_counts,
    confirm_deleted,
    create_docs,
    create_orders,
    doc,
    docs_without,
)


def drop(pg):
    return pg.call("drop_partition", "docs", partition="day=d0")


def restore(pg, snapshot_id, **named):
    return pg.call(
        "restore_partition", "docs", partition="day=d0", snapshot_id=snapshot_id, **named
    )


@pytest.mark.also_on_s3
def test_vectors_row_ids_and_column_files_come_back(lake, pg, docs):
    docs.update("score", "id", {2: 200})
    complete = docs.delete("id", [1, 11, 105])
    tracked = docs.system("row_tracking")
    rows = tracked.read()
    dropped = drop(pg)

    with unchanged(docs):
        assert restore(pg, complete, dry_run=True) == dropped
        with pg.transaction(end="ROLLBACK"):
            restore(pg, complete)
            assert pg.rows('TABLE "docs$row_tracking"') == rows
    with pg.tracing_files() as trace:
        assert restore(pg, complete) == dropped
    assert not any(path.suffix == ".parquet" for path in trace.read)
    lake.confirm(tracked, rows)
    assert docs.snapshot()["totalRecordCount"] == docs.snapshot(complete)["totalRecordCount"]
    assert docs.snapshot()["nextRowId"] == 30

    docs.delete("id", [2])
    assert pg.delete_where("docs", "id IN (1, 3)") == 1
    confirm_deleted(lake, docs, [1, 2, 3, 11, 105])


@pytest.mark.parametrize("options", [{}, DELETION_VECTORS], ids=["plain", "vectors"])
def test_the_bucket_count_and_the_order_of_versions_come_back(lake, pg, options):
    table = create_orders(lake, options)
    job = table.with_options({"bucket": "5"})
    pg.call("rescale", "orders", bucket_num=5, partition="tenant=1")
    complete = job.write([(1, 1, "changed")])
    pg.call("drop_partition", "orders", partition="tenant=1")
    pg.call("restore_partition", "orders", partition="tenant=1", snapshot_id=complete)
    assert bucket_counts(table) == {(1,): {5}, (2,): {2}}
    job.write([(1, 2, "changed")])
    table.expire_snapshots()
    lake.confirm(table, [(1, 1, "changed"), (1, 2, "changed"), *ORDERS[2:]])


@pytest.mark.parametrize("release", ["newest", "oldest"])
@pytest.mark.parametrize("layout", DOC_LAYOUTS)
@pytest.mark.parametrize("pace", ["one by one", "all at once"])
def test_javas_snapshot_expiration_removes_no_live_file(lake, pg, layout, release, pace):
    table = create_docs(lake, DOC_LAYOUTS[layout] | {"manifest.merge-min-count": "4"})
    complete = table.delete("id", [1, 105])
    drop(pg)
    table.write([doc(150)])
    restore(pg, complete)
    latest = table.write([doc(151)])

    for keep in range(latest - 1, 0, -1) if pace == "one by one" else [1]:
        table.seen_by(getattr(lake, release)).expire_snapshots(keep)
        assert all(file.path.exists() for file in [*table.data_files(), *table.index_files()])
    lake.confirm_and_build_on(table, [*docs_without([1, 105]), doc(150), doc(151)], doc(99))


def test_blobs_and_file_indexes_outlive_the_expiration_too(lake, pg):
    options = DOC_LAYOUTS["evolving"] | {
        "file-index.bloom-filter.columns": "id",
        "file-index.in-manifest-threshold": "1 b",
    }
    table = lake.create("p INT, id INT, content BLOB", partitioned_by=["p"], options=options)
    rows = [(1, 1, b"one"), (1, 2, b"two"), (2, 3, b"three")]
    table.write(rows)
    pg.call("drop_partition", "t", partition="p=1")
    pg.call("restore_partition", "t", partition="p=1", snapshot_id=1)
    table.expire_snapshots()
    lake.confirm(table, rows)
    assert table.read(where={"id": 2}) == [rows[1]]


def test_dropped_by_java_and_restored_twice(lake, pg):
    table = lake.create("day STRING, n INT", name="docs", partitioned_by=["day"])
    rows = [("2001-01-01", 1), ("9999-01-01", 2)]
    table.write(rows)
    job = table.with_options({"partition.expiration-time": "1 d"})
    for _ in range(2):
        assert job.expire_partitions(datetime(2023, 1, 1)) == [{"day": "2001-01-01"}]
        pg.call("restore_partition", "docs", partition="day=2001-01-01", snapshot_id=1)
        lake.confirm(table, rows)
    table.expire_snapshots()
    lake.confirm(table, rows)


def test_from_before_a_compaction_and_a_schema_change(lake, pg, docs):
    docs.compact()
    drop(pg)
    docs.rename_column("url", "address")
    restore(pg, 2)
    docs.expire_snapshots()
    lake.confirm(docs, docs_without([]))


@pytest.mark.parametrize("kind", ["data", "vector"])
def test_a_file_is_gone(pg, docs, kind):
    complete = docs.delete("id", [1])
    victim = (docs.data_files() if kind == "data" else docs.index_files())[0].path
    drop(pg)
    victim.unlink()
    with unchanged(docs), fails(MISSING_FILE, victim.name):
        restore(pg, complete)


def test_the_partition_has_rows(pg, docs):
    with unchanged(docs), fails(WRONG_STATE):
        restore(pg, 2)
    drop(pg)
    docs.write([doc(50)])
    with unchanged(docs), fails(WRONG_STATE):
        restore(pg, 3)


def test_the_snapshot_lacks_the_partition_or_has_expired(pg, docs):
    drop(pg)
    with unchanged(docs), fails(BAD_ARGUMENT, "d0"):
        restore(pg, 4)
    docs.expire_snapshots()
    with unchanged(docs), fails(BAD_ARGUMENT, "no snapshot 3"):
        restore(pg, 3)


def test_rows_that_arrive_before_the_commit_are_a_conflict(lake, pg, docs):
    drop(pg)
    with fails(CONFLICT), pg.transaction():
        restore(pg, 3)
        docs.write([doc(50)])
    lake.confirm(docs, [doc(50), *docs_without(range(20))])


def test_snapshot_expiration_before_the_commit_loses_nothing(lake, pg, docs):
    drop(pg)
    with pg.transaction():
        restore(pg, 3)
        docs.expire_snapshots()
    lake.confirm(docs, docs_without([]))


def test_a_delete_after_a_restore_marks_only_the_restored_files(lake, pg, docs):
    with pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        assert pg.delete_where("docs", "id = 1", dry_run=True) == 1
        drop(pg)
        restore(pg, 3)
        assert pg.run("DELETE FROM docs WHERE id = 1") == 1
    assert len(docs.deletion_vectors()) == 1
    confirm_deleted(lake, docs, [1])


def test_a_drop_keeps_its_premise_when_the_partition_is_restored(lake, pg):
    """A restore alone lets a write to the postponed bucket pass. A drop does not."""
    table = lake.create(
        "p INT, k INT", primary_key=["p", "k"], partitioned_by=["p"], options={"bucket": "-2"}
    )
    table.write([(1, 1)])
    with fails(CONFLICT), pg.transaction():
        pg.call("drop_partition", "t", "p=1")
        pg.call("restore_partition", "t", "p=1")
        theirs = table.write([(1, 2)])
    assert table.latest_snapshot_id() == theirs
