"""The recipe of docs/reclaiming.md: the bytes go, and the job and its readers go on."""

import pytest

from peers.flink import Compactor
from peers.stage import (
    CONSUMER,
    FULL_COMPACTION,
    FUTURE,
    LOOKUP,
    ONE_BUCKET,
    PAST,
    Stage,
    deletions,
)
from support.checks import WRONG_STATE, fails, unchanged
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import expire, make_old, remove_orphans
from support.traces import MARKER, traces

ERASED = (7, MARKER)
KEPT = [(1, "a"), (2, "b")]

CONFIRM_EACH_JOB = """
    SELECT paimon.confirm_checkpoint('t', substr(pin, length('job ') + 1))
    FROM paimon.expire_snapshots('t', retain_max => 1, dry_run => true), unnest(pinned_by) AS pin
    WHERE pin LIKE 'job %'
"""


def start_people(start, options, rows=(*KEPT, ERASED), **named):
    stage = start(options, rows, value_type="STRING", reader_hints=CONSUMER, **named)
    stage.wait_for_consumer()
    assert "parquet" in traces(stage.table)
    return stage


def pins(stage):
    return expire(stage.pg, stage.table, max_deletes=100000)["pinned_by"]


def confirm_checkpoint(stage):
    assert len(stage.pg.rows(CONFIRM_EACH_JOB)) == 1


def expire_and_release(stage, release_job):
    """Steps 3 to 5."""
    assert "consumer etl" in pins(stage)
    stage.wait_for_consumer()
    assert f"job {stage.job.commit_user}" in pins(stage)
    assert traces(stage.table)

    release_job(stage)
    stage.wait_for_consumer()
    assert pins(stage) == []
    remove_orphans(stage.pg, stage.table)
    assert traces(stage.table) == set()


RELEASES = {"the job commits": Stage.move_on, "the job is idle": confirm_checkpoint}
each_release = pytest.mark.parametrize("release_job", RELEASES.values(), ids=RELEASES)


@each_release
@pytest.mark.parametrize("options", [{}, DATA_EVOLUTION], ids=["append", "data evolution"])
def test_rows_deleted_by_vectors(start, pg, options, release_job):
    stage = start_people(start, options | DELETION_VECTORS, keyed=False)
    assert pg.delete_where("t", "k = 7") == 1
    pg.call("materialize_deletion_vectors", "t")
    expire_and_release(stage, release_job)
    stage.confirm(KEPT, only_streamed=[ERASED])
    assert traces(stage.table) == set()


def test_a_job_that_has_long_had_nothing_to_commit(start, pg):
    stage = start_people(start, DELETION_VECTORS, keyed=False)
    for _ in range(3):
        stage.job.checkpoint()
    with unchanged(stage.table):
        stage.job.checkpoint()
    assert pg.delete_where("t", "k = 7") == 1
    pg.call("materialize_deletion_vectors", "t")
    expire_and_release(stage, confirm_checkpoint)
    stage.confirm(KEPT, only_streamed=[ERASED])


@each_release
def test_an_expired_partition(start, pg, release_job):
    kept = [(FUTURE, *row) for row in KEPT]
    stage = start_people(start, {}, [*kept, (PAST, *ERASED)], partitioned=True)
    assert len(pg.call("expire_partitions", "t", "1 d")) == 1
    pg.call("materialize_deletion_vectors", "t")
    expire_and_release(stage, release_job)
    stage.confirm(kept, only_streamed=[(PAST, *ERASED)])
    assert traces(stage.table) == set()


KEYED = {
    "plain": (ONE_BUCKET, Stage.move_on),
    "idle": (ONE_BUCKET, confirm_checkpoint),
    "input changelog": (ONE_BUCKET | {"changelog-producer": "input"}, Stage.move_on),
    "lookup changelog": (ONE_BUCKET | LOOKUP, Stage.move_on),
    "full-compaction changelog": (ONE_BUCKET | FULL_COMPACTION, Stage.move_on),
    "vectors": (ONE_BUCKET | DELETION_VECTORS, Stage.move_on),
}


@pytest.mark.parametrize(("options", "release_job"), KEYED.values(), ids=KEYED)
def test_a_key(start, pg, options, release_job):
    stage = start_people(start, options)
    with stage.declared_stopped():
        assert pg.run("DELETE FROM t WHERE k = 7") == 1
        pg.call("materialize_deletion_vectors", "t", force=True)
    expire_and_release(stage, release_job)
    stage.move_on(2)
    assert stage.job.restarts == 0
    stage.confirm(KEPT)
    assert traces(stage.table) == set()


def test_a_key_while_the_job_stays_stopped(start, pg):
    stage = start_people(start, ONE_BUCKET)
    with stage.declared_stopped():
        assert pg.run("DELETE FROM t WHERE k = 7") == 1
        pg.call("materialize_deletion_vectors", "t", force=True)
        expire_and_release(stage, confirm_checkpoint)
    stage.confirm(KEPT)
    assert traces(stage.table) == set()


@pytest.mark.parametrize("options", [{}, ONE_BUCKET], ids=["dynamic buckets", "fixed buckets"])
def test_a_key_that_the_job_deletes_needs_no_stop(start, pg, options):
    stage = start_people(start, options)
    stage.job.commit(deletions([ERASED]))
    pg.call("materialize_deletion_vectors", "t")
    expire_and_release(stage, Stage.move_on)
    # It misses the removed files only now.
    stage.move_on_until_compacted()
    assert stage.job.restarts == 1
    stage.confirm(KEPT)
    assert traces(stage.table) == set()


def test_a_tag_that_is_deleted_in_step_4(start, pg):
    stage = start_people(start, DELETION_VECTORS, keyed=False)
    # Younger orphans might belong to a checkpoint that the job has yet to commit.
    make_old(stage.table.path, hours=2)
    pg.call("create_tag", "t", "audit")
    assert pg.delete_where("t", "k = 7") == 1
    pg.call("materialize_deletion_vectors", "t")
    stage.move_on()
    stage.wait_for_consumer()
    assert pins(stage) == ["tag audit"]
    pg.call("delete_tag", "t", "audit")
    assert pins(stage) == []
    remove_orphans(pg, stage.table)
    assert traces(stage.table) == set()
    stage.confirm(KEPT, only_streamed=[ERASED])


def delete_beside_a_compactor(start, flink):
    """Steps 1 and 2. Returns the stage, and its dedicated compactor, which is stopped."""
    options = ONE_BUCKET | DELETION_VECTORS | NO_COMPACTION
    stage = start(options, [], value_type="STRING", reader_hints=CONSUMER)
    compactor = Compactor(flink, stage.table)
    for changes in ([*KEPT, ERASED], deletions([ERASED])):
        stage.job.commit(changes)
        compactor.catch_up()
    compactor.stop()
    stage.pg.call("materialize_deletion_vectors", "t", force=True)
    stage.wait_for_consumer()
    assert f"job {compactor.commit_user}" in pins(stage)
    assert traces(stage.table)
    return stage, compactor


def confirm_beside_a_compactor(stage, compactor):
    assert traces(stage.table) == set()
    stage.job.fail_over()
    stage.job.commit([(3, "c")])
    compactor.catch_up()
    assert (stage.job.restarts, compactor.restarts) == (1, 0)
    rows = stage.with_own_rows([*KEPT, (3, "c")])
    assert stage.pg.rows("TABLE t") == stage.flink.select(stage.table) == rows
    stage.reader.expect(rows)


def test_a_dedicated_compactor_commits_twice_more(start, flink):
    stage, compactor = delete_beside_a_compactor(start, flink)
    compactor.submit()
    for _ in range(2):
        stage.move_on()
        compactor.catch_up()
    stage.wait_for_consumer()
    assert f"job {compactor.commit_user}" in pins(stage)
    confirm_beside_a_compactor(stage, compactor)


def test_a_dedicated_compactor_begins_afresh(start, pg, flink):
    stage, compactor = delete_beside_a_compactor(start, flink)
    with fails(WRONG_STATE, "confirm the writing job", "force", "without a savepoint"):
        pg.call("confirm_checkpoint", "t", compactor.commit_user)
    pg.call("confirm_checkpoint", "t", stage.job.commit_user)
    stage.wait_for_consumer()
    assert expire(pg, stage.table, force=True)["pinned_by"] == []
    compactor.submit_afresh()
    confirm_beside_a_compactor(stage, compactor)
