"""One transaction that publishes an APPEND and then a COMPACT."""

import pytest

from support.checks import CONFLICT, NOT_IMPLEMENTED, fails, mentions_number, unchanged
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION

ROWS = [(1, "new"), (2, "old"), (3, "new")]


@pytest.fixture(autouse=True)
def allowed(pg):
    pg.set("paimon_fdw.debug_compact_after_writes", "on")
    pg.set("paimon_fdw.allow_delayed_writes", "on")


def create_keyed(lake, options):
    table = lake.create("id INT, v STRING", primary_key=["id"], options={"bucket": "1"} | options)
    table.write([(1, "old"), (2, "old")])
    return table


def write_and_compact(pg):
    pg.insert("t", [(1, "new"), (3, "new")])
    assert pg.call("compact", "t", force=True)


def published_kinds(pg):
    return [commit["commit_kind"] for commit in pg.call("last_commits")]


@pytest.mark.parametrize(
    "options", [{}, DELETION_VECTORS, {"changelog-producer": "input"}], ids=str
)
def test_both_snapshots_are_published(lake, pg, options):
    table = create_keyed(lake, options)
    first = table.latest_snapshot_id() + 1
    with pg.transaction():
        write_and_compact(pg)
        assert pg.rows("TABLE t") == ROWS

    # The third leaves the removed files' keys out of the manifests.
    assert published_kinds(pg) == ["APPEND", "COMPACT", "COMPACT"]
    assert table.snapshot(first)["deltaRecordCount"] == 2
    assert table.snapshot()["totalRecordCount"] == 3
    assert len(table.data_files()) == 1
    table.expire_snapshots()
    assert len(list(table.path.glob("bucket-0/data-*"))) == 1
    lake.confirm_and_build_on(table, ROWS, (4, "java"))


def test_java_writes_other_keys_first(lake, pg):
    table = create_keyed(lake, {})
    with pg.transaction():
        write_and_compact(pg)
        table.write([(9, "java")])
    assert published_kinds(pg) == ["APPEND", "COMPACT", "COMPACT"]
    lake.confirm(table, [*ROWS, (9, "java")])


def test_conflict_of_the_compaction_keeps_the_append_back(lake, pg):
    table = create_keyed(lake, NO_COMPACTION)
    with fails(CONFLICT) as caught, pg.transaction():
        with pg.tracing_files() as trace:
            write_and_compact(pg)
        table.write([(9, "java")])
        theirs = table.compact()
    assert mentions_number(caught[0].primary, theirs)
    assert table.latest_snapshot_id() == theirs
    assert [path for path in trace.written if path.exists()] == []
    lake.confirm(table, [(1, "old"), (2, "old"), (9, "java")])


def test_rows_without_final_ids_are_not_compacted(lake, pg):
    table = lake.create("id INT, v STRING", options={"row-tracking.enabled": "true"})
    table.write([(2, "old")])
    with unchanged(table), fails(NOT_IMPLEMENTED, "transaction has changed it"), pg.transaction():
        write_and_compact(pg)
