"""We replace files that a job has open."""

import pytest

from peers.flink import Compactor
from peers.stage import (
    BUCKETED_APPEND,
    FUTURE,
    LOOKUP,
    ONE_BUCKET,
    PAST,
    deletions,
    large_file,
)
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION

ROWS = [(1, 0), (2, 0), (3, 0)]

LAYOUTS = {
    "fixed buckets": (ONE_BUCKET, True),
    "dynamic buckets": ({}, True),
    "append": ({}, False),
    "bucketed append": (BUCKETED_APPEND, False),
}
each_layout = pytest.mark.parametrize(("options", "keyed"), LAYOUTS.values(), ids=LAYOUTS)


def kinds_of_job(pg):
    return [job["kind"] for job in pg.call("jobs", "t")]


def compact(pg, **named):
    [result] = pg.call("compact", "t", **named)
    assert result["files_after"] < result["files_before"]


@each_layout
def test_a_write_only_job_does_not_notice(start, pg, options, keyed):
    stage = start(options | NO_COMPACTION, ROWS, keyed=keyed)
    stage.move_on(2)
    assert pg.call("jobs", "t") == [
        {
            "commit_user": stage.job.commit_user,
            "kind": "write-only",
            "last_snapshot_id": 3,
            "last_commit_time": pg.value(
                f"SELECT 'epoch'::timestamptz + '{stage.table.snapshot()['timeMillis']} ms'"
            ),
        }
    ]
    compact(pg)
    stage.move_on(6)
    assert stage.job.restarts == 0
    assert pg.take_messages("WARNING") == []
    stage.confirm(ROWS)


@each_layout
def test_a_job_that_compacts_restarts_once(start, pg, options, keyed):
    stage = start(options, ROWS, keyed=keyed)
    stage.move_on(2)
    assert kinds_of_job(pg) == ["compacting"]
    compact(pg)
    if keyed:
        stage.job.commit([(1, 1), *deletions([(2, 0)])])
    stage.move_on_until_compacted()
    assert stage.job.restarts == 1
    stage.confirm([(1, 1), (3, 0)] if keyed else ROWS)


def start_with_a_marked_row(start):
    stage = start(ONE_BUCKET | DELETION_VECTORS, large_file())
    stage.job.commit([(0, 1)])
    return stage


def change_and_confirm(stage):
    stage.job.commit([(1, 1), *deletions(large_file()[2:3])])
    stage.confirm([(0, 1), (1, 1), *large_file()[3:]])


@pytest.mark.parametrize("function", ["compact", "materialize_deletion_vectors"])
def test_a_job_that_marks_rows_is_stopped(start, pg, function):
    stage = start_with_a_marked_row(start)
    with stage.refused("savepoint", "force"):
        pg.call(function, "t")
    with stage.stopped():
        [result] = pg.call(function, "t", force=True)
        assert (result["rows_before"], result["rows_after"]) == (3001, 3000)
    change_and_confirm(stage)


def test_a_job_that_marks_rows_leaves_the_compacting_to_us(start, pg, flink):
    stage = start_with_a_marked_row(start)
    with stage.refused("write-only"):
        pg.call("compact", "t")

    pg.call("set_options", "t", NO_COMPACTION)
    # The running job has not heard of that.
    stage.job.commit([(0, 1)])
    with stage.refused("submit the job again"):
        pg.call("compact", "t")

    stage.job.stop()
    stage.job.submit()
    stage.job.commit([(0, 1)])
    assert kinds_of_job(pg) == ["write-only"]
    compact(pg)
    stage.job.commit([(1, 1), *deletions(large_file()[2:3])])
    stage.job.fail_over()
    stage.job.commit([(3, 1)])
    compact(pg)

    expected = [(0, 1), (1, 1), (3, 1), *large_file()[4:]]
    assert pg.rows("TABLE t") == flink.select(stage.table) == expected
    stage.reader.expect(expected)


def test_a_job_that_logs_by_lookup_is_stopped(start, pg):
    stage = start(ONE_BUCKET | LOOKUP, large_file())
    stage.job.commit([(0, 1)])
    with stage.refused("savepoint", "force"):
        pg.call("compact", "t")
    with stage.stopped():
        compact(pg, force=True)
    change_and_confirm(stage)


def test_a_new_compactor_finds_the_work_that_we_left_in_other_partitions(start, pg, flink):
    rows = [(FUTURE, 1, 0), (PAST, 1, 0)]
    hints = {"scan.mode": "from-snapshot", "scan.snapshot-id": "1"}
    options = ONE_BUCKET | DELETION_VECTORS | NO_COMPACTION
    stage = start(options, rows, partitioned=True, reader_hints=hints)
    pg.call("compact", "t", f"day={PAST}")
    assert pg.rows("TABLE t") == [(PAST, 1, 0)]
    compactor = Compactor(flink, stage.table)
    compactor.catch_up()
    assert pg.rows("TABLE t") == flink.select(stage.table) == sorted(rows)

    stage.job.fail_over()
    stage.job.commit([(PAST, 1, 1)])
    compactor.catch_up()
    assert compactor.restarts == 0
    assert pg.rows("TABLE t") == flink.select(stage.table) == [(PAST, 1, 1), (FUTURE, 1, 0)]
    stage.reader.expect([(PAST, 1, 1), (FUTURE, 1, 0)])
    assert len(stage.reader.changes()) == 4
