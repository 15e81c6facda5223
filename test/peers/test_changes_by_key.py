"""A job numbers its records without seeing ours, so we change keys only where it has none open."""

import pytest

from peers.flink import Compactor, Reader
from peers.stage import (
    FIRST_ROW,
    FULL_COMPACTION,
    FUTURE,
    LOOKUP,
    ONE_BUCKET,
    PAST,
    SUM,
    deletions,
    large_file,
)
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION


def rows(keys, value):
    return [(k, value) for k in keys]


def change_as_hinted(stage, *statements):
    for statement in statements:
        with stage.refused("savepoint", "paimon_fdw.jobs_are_stopped"):
            stage.pg.run(statement)
    with stage.declared_stopped():
        for statement in statements:
            stage.pg.run(statement)


@pytest.mark.parametrize("options", [{}, NO_COMPACTION], ids=["compacting", "write-only"])
def test_the_job_changes_keys_that_we_updated(start, options):
    stage = start(ONE_BUCKET | options, rows(range(1000), 0))
    change_as_hinted(stage, "UPDATE t SET v = 1")
    stage.job.commit(rows(range(850, 950), 2) + deletions(rows(range(950, 1000), 1)))
    stage.confirm(rows(range(850), 1) + rows(range(850, 950), 2))


def test_the_job_updates_keys_that_we_inserted(start):
    stage = start(ONE_BUCKET, [(1000, 0)])
    change_as_hinted(stage, "INSERT INTO t SELECT k, 1 FROM generate_series(0, 999) k")
    stage.job.commit(rows(reversed(range(1000)), 2))
    stage.confirm([*rows(range(1000), 2), (1000, 0)])


def test_the_job_inserts_a_key_that_we_deleted(start):
    stage = start(ONE_BUCKET, rows(range(100), 0))
    change_as_hinted(stage, "DELETE FROM t")
    stage.job.commit([(99, 1)])
    stage.confirm([(99, 1)])


def test_the_job_deletes_our_key_by_a_sequence_field_and_compacts(start):
    stage = start(ONE_BUCKET | {"sequence.field": "v"}, [(0, 0)])
    change_as_hinted(stage, "INSERT INTO t VALUES (1, 1)")
    stage.job.commit(deletions([(1, 2)]))
    stage.move_on_until_compacted()
    stage.confirm([(0, 0)])


@pytest.mark.parametrize(
    "changelog",
    [{"changelog-producer": "input"}, LOOKUP, FULL_COMPACTION],
    ids=["input", "lookup", "full-compaction"],
)
def test_the_changelog_gets_our_changes(start, changelog):
    stage = start(ONE_BUCKET | changelog, [(1, 0), (2, 0)])
    change_as_hinted(stage, "DELETE FROM t WHERE k = 1", "INSERT INTO t VALUES (3, 1)")
    stage.move_on(12)
    stage.confirm([(2, 0), (3, 1)])


@pytest.mark.parametrize("changelog", [LOOKUP, FULL_COMPACTION], ids=["lookup", "full-compaction"])
def test_the_changelog_gets_our_changes_where_the_job_never_writes(start, pg, flink, changelog):
    stage = start(ONE_BUCKET | changelog, [(FUTURE, 0, 0)], partitioned=True)
    with stage.refused("paimon_fdw.jobs_are_stopped", "compact the partition with Flink"):
        pg.insert("t", [(PAST, 1, 1)])
    with stage.declared_stopped():
        pg.insert("t", [(PAST, 1, 1)])
        flink.compact(stage.table)
    stage.confirm([(FUTURE, 0, 0), (PAST, 1, 1)])


def test_a_delete_with_vectors_takes_effect(start, pg):
    stage = start(ONE_BUCKET | LOOKUP | DELETION_VECTORS, large_file())
    change_as_hinted(stage, "DELETE FROM t WHERE k = 0")
    stage.move_on(8)
    stage.confirm(large_file()[1:])


def test_our_first_row_stays_the_only_one(start, pg):
    stage = start(ONE_BUCKET | FIRST_ROW, large_file()[1:])
    with stage.refused("paimon_fdw.jobs_are_stopped"):
        pg.run("INSERT INTO t VALUES (0, 1)")
    with stage.declared_stopped():
        pg.run("INSERT INTO t VALUES (0, 1)")
    stage.job.commit([(0, 2)])
    stage.confirm([(0, 1), *large_file()[1:]])


def test_our_share_of_a_sum_counts(start, pg):
    stage = start(ONE_BUCKET | SUM | {"force-lookup": "true"}, [(0, 1), *large_file()[1:]])
    with stage.refused("paimon_fdw.jobs_are_stopped"):
        pg.run("INSERT INTO t VALUES (0, 100)")
    with stage.declared_stopped():
        pg.run("INSERT INTO t VALUES (0, 100)")
        pg.call("compact", "t", force=True)
    stage.job.commit([(0, 10)])
    stage.confirm([(0, 111), *large_file()[1:]])


def test_a_partition_that_the_job_has_not_written_needs_no_stop(start, pg):
    stage = start(ONE_BUCKET, [(FUTURE, 0, 0)], partitioned=True)
    pg.insert("t", [(PAST, k, 0) for k in range(100)])
    assert pg.run(f"UPDATE t SET v = 1 WHERE day = '{PAST}'") == 100
    assert pg.run(f"DELETE FROM t WHERE day = '{PAST}' AND k >= 2") == 98
    stage.job.commit([(PAST, 1, 2), (PAST, 99, 2)])
    with stage.refused(PAST):
        pg.run(f"DELETE FROM t WHERE day = '{PAST}'")
    stage.confirm([(FUTURE, 0, 0), (PAST, 0, 1), (PAST, 1, 2), (PAST, 99, 2)])


def test_snapshot_ordering_needs_no_stop(start, pg):
    options = ONE_BUCKET | NO_COMPACTION | {"sequence.snapshot-ordering": "true"}
    stage = start(options, rows(range(100), 0))
    assert pg.run("UPDATE t SET v = 1") == 100
    stage.job.commit(rows(range(80, 90), 2) + deletions(rows(range(90, 100), 1)))
    assert pg.run("DELETE FROM t WHERE k BETWEEN 10 AND 84") == 75
    pg.call("compact", "t")
    stage.job.commit([(84, 3)])
    stage.confirm([*rows(range(10), 1), (84, 3), *rows(range(85, 90), 2)])


def test_a_dedicated_compactor_alone_needs_no_stop(lake, pg, flink):
    table = lake.create(
        "k INT, v INT", primary_key=["k"], options=ONE_BUCKET | LOOKUP | NO_COMPACTION
    )
    table.write(rows(range(10), 0))
    compactor = Compactor(flink, table)
    compactor.catch_up()
    reader = Reader(flink, table)
    reader.expect(rows(range(10), 0))
    assert [job["kind"] for job in pg.call("jobs", "t")] == ["compactor"]

    assert pg.run("DELETE FROM t WHERE k < 5") == 5
    assert pg.run("UPDATE t SET v = 1 WHERE k = 9") == 1
    compactor.catch_up()
    compactor.stop()
    pg.insert("t", [(0, 2)])
    compactor.submit()
    compactor.catch_up()

    expected = [(0, 2), *rows(range(5, 9), 0), (9, 1)]
    assert pg.rows("TABLE t") == flink.select(table) == expected
    reader.expect(expected)
