"""A job that restarts looks for its last commit, and commits that checkpoint again without it."""

import re
from datetime import UTC, datetime

import pytest

from peers.flink import Compactor, CrashLoopError
from peers.stage import CONSUMER, LOOKUP, ONE_BUCKET, large_file
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import expire, make_old, snapshot_ids

ROWS = [(1, 0), (7, 0)]


def expire_up_to_the_job(stage):
    """Asks to keep one snapshot, and finds the job's last one kept too."""
    [job] = stage.pg.call("jobs", "t")
    assert f"job {stage.job.commit_user}" in expire(stage.pg, stage.table)["pinned_by"]
    assert snapshot_ids(stage.table)[0] == job["last_snapshot_id"]


@pytest.mark.parametrize("keyed", [True, False], ids=["primary key", "append"])
def test_a_failover_after_we_replaced_the_files_of_the_last_checkpoint(start, pg, keyed):
    stage = start(ONE_BUCKET if keyed else {}, ROWS, keyed=keyed)
    stage.move_on()
    stage.wait_for_reader(ROWS)
    pg.call("compact", "t")
    expire_up_to_the_job(stage)
    stage.confirm(ROWS)
    assert stage.job.restarts == 1


def test_a_job_that_looks_keys_up_keeps_its_files(start, pg):
    stage = start(ONE_BUCKET | LOOKUP, large_file())
    expected = [(0, 1), *large_file()[1:]]
    stage.job.commit([(0, 1)])
    stage.wait_for_reader(expected)
    with stage.refused("force"):
        pg.call("materialize_deletion_vectors", "t")
    expire(pg, stage.table)
    stage.move_on(2)
    assert stage.job.restarts == 0
    stage.confirm(expected)


def test_a_resume_from_a_savepoint(start, pg):
    stage = start(ONE_BUCKET | LOOKUP, large_file())
    stage.move_on()
    stage.wait_for_reader(large_file())
    stage.job.send([(0, 1)])
    with stage.stopped():
        stage.wait_for_reader([(0, 1), *large_file()[1:]])
        pg.call("materialize_deletion_vectors", "t", force=True)
        expire_up_to_the_job(stage)
    stage.move_on(2)
    assert stage.job.restarts == 0
    stage.confirm([(0, 1), *large_file()[1:]])


def test_a_tag_does_not_let_the_job_append_its_rows_again(start, pg):
    stage = start(DELETION_VECTORS, ROWS, keyed=False)
    pg.call("create_tag", "t", "audit")
    assert pg.run("DELETE FROM t WHERE k = 7") == 1
    pg.call("materialize_deletion_vectors", "t")
    expire_up_to_the_job(stage)
    stage.confirm(ROWS[:1], only_streamed=ROWS[1:])


def test_a_tag_does_not_let_the_job_bring_a_key_back(start, pg):
    stage = start(ONE_BUCKET, ROWS[:1])
    stage.job.send(ROWS[1:])
    with stage.declared_stopped():
        stage.wait_for_reader(ROWS)
        pg.call("create_tag", "t", "audit")
        assert pg.run("DELETE FROM t WHERE k = 7") == 1
        pg.call("materialize_deletion_vectors", "t")
        expire_up_to_the_job(stage)
    stage.confirm(ROWS[:1])


@pytest.mark.parametrize("expirer", ["we", "Java"])
def test_the_way_out_for_a_job_that_loops(start, pg, flink, expirer):
    stage = start(ONE_BUCKET, ROWS, reader_hints=CONSUMER)
    stage.move_on()
    pg.call("compact", "t")
    stage.wait_for_consumer()
    if expirer == "we":
        expire(pg, stage.table, force=True)
    else:
        stage.table.expire_snapshots(keep=1)
    with pytest.raises(CrashLoopError, match="Cannot recover from this checkpoint"):
        stage.job.fail_over()

    warning = r"The latest snapshot of current user\((.+?)\) is not found"
    commit_user = re.findall(warning, flink.log.read_text())[-1]
    pg.call("confirm_checkpoint", "t", commit_user, stage.job.restored_checkpoint())
    stage.move_on()
    stage.confirm(ROWS)


def test_the_result_of_a_compaction_is_no_orphan_before_it_is_committed(start, pg):
    stage = start(ONE_BUCKET, ROWS)
    pending = stage.move_on_until_compacting()
    # It may well be finished before the commit of the checkpoint at which it began.
    make_old(pending, hours=0.01)
    assert pg.call("remove_orphan_files", "t", older_than=datetime.now(UTC)) == []
    stage.move_on_until_compacted()
    stage.confirm(ROWS)


def expire_past_a_stopped_reader(stage):
    stage.reader.stop()
    stage.move_on(3)
    expire(stage.pg, stage.table)
    stage.reader.submit()


def test_a_reader_without_a_consumer_id_fails_if_it_falls_behind(start):
    stage = start(ONE_BUCKET, ROWS)
    expire_past_a_stopped_reader(stage)
    assert "OutOfRangeException" in stage.reader.wait_until_looping()


def test_a_consumer_id_protects_a_reader(start):
    stage = start(ONE_BUCKET, ROWS, reader_hints=CONSUMER)
    stage.wait_for_consumer()
    expire_past_a_stopped_reader(stage)
    assert snapshot_ids(stage.table) == [2, 3, 4]
    stage.confirm(ROWS)


def test_a_dedicated_compactor_keeps_the_snapshots_that_it_has_yet_to_read(lake, pg, flink):
    options = ONE_BUCKET | DELETION_VECTORS | NO_COMPACTION
    table = lake.create("k INT, v INT", primary_key=["k"], options=options)
    table.write(large_file())
    compactor = Compactor(flink, table)
    compactor.catch_up()
    compactor.stop()
    table.write([(0, 1)])
    pg.call("compact", "t", force=True)
    assert f"job {compactor.commit_user}" in expire(pg, table)["pinned_by"]

    compactor.submit()
    table.write([(1, 1)])
    compactor.catch_up()
    assert compactor.restarts == 0
    assert pg.rows("TABLE t") == flink.select(table) == [(0, 1), (1, 1), *large_file()[2:]]
