"""We take a partition away, or bring it back, and a late row comes for it."""

import pytest

from peers.stage import (
    BUCKETED_APPEND,
    DYNAMIC_BUCKETS,
    FIRST_ROW,
    FUTURE,
    LOOKUP,
    ONE_BUCKET,
    PAST,
    SUM,
    deletions,
    large_file,
)
from support.judge.layouts import DELETION_VECTORS

CURRENT = (FUTURE, 0, 0)
OLD = large_file(PAST)
PARTITION = f"day={PAST}"


def expire(pg):
    return [row["partition"]["day"] for row in pg.call("expire_partitions", "t", "1 d")]


# A job restarts when it compacts an expired file. With vectors, it only marks a row there.
FORGETFUL = {
    "primary key": (ONE_BUCKET, True, 1),
    "vectors": (ONE_BUCKET | DELETION_VECTORS, True, 0),
    "append": ({}, False, 1),
    "bucketed append": (BUCKETED_APPEND, False, 1),
}


@pytest.mark.parametrize(("options", "keyed", "restarts"), FORGETFUL.values(), ids=FORGETFUL)
def test_expiry_needs_no_stop(start, pg, options, keyed, restarts):
    stage = start(options, [CURRENT, *OLD], keyed=keyed, partitioned=True)
    assert expire(pg) == [PAST]
    assert pg.take_messages("WARNING") == []
    stage.job.commit([(PAST, 0, 1)])
    stage.move_on_until_compacted(day=PAST)
    assert stage.job.restarts == restarts
    stage.confirm([CURRENT, (PAST, 0, 1)], only_streamed=OLD[1:] if keyed else OLD)


# With these, a job that has the bucket open would let the old row decide about the late one.
MINDFUL = {
    "sum": ONE_BUCKET | SUM | LOOKUP,
    "first-row": ONE_BUCKET | FIRST_ROW | LOOKUP,
    "sequence field": ONE_BUCKET | LOOKUP | {"sequence.field": "v"},
}


@pytest.mark.parametrize("options", MINDFUL.values(), ids=MINDFUL)
def test_expiry_waits_until_the_job_has_closed_the_partition(start, pg, options):
    stage = start(options, [CURRENT, *OLD], partitioned=True)
    assert expire(pg) == []
    [warning] = pg.take_messages("WARNING")
    assert "three checkpoints" in warning.text

    stage.move_on(3)
    assert expire(pg) == [PAST]
    stage.job.commit([(PAST, 0, 1)])
    assert stage.job.restarts == 0
    stage.confirm([CURRENT, (PAST, 0, 1)], only_streamed=OLD)


def write_a_key_twice_across_a_failover(stage):
    """A job that still knew the key's bucket would not record it, and then pick another."""
    stage.job.commit([(PAST, 9, 1)])
    stage.job.fail_over()
    stage.job.commit([(PAST, 9, 2)])
    stage.confirm([CURRENT, (PAST, 9, 2)], only_streamed=OLD[:9])


@pytest.mark.parametrize(("checkpoints", "keeps_hashes"), [(0, True), (2, True), (3, False)])
def test_expiry_of_dynamic_buckets_needs_no_stop(start, pg, checkpoints, keeps_hashes):
    stage = start(DYNAMIC_BUCKETS, [CURRENT, *OLD[:10]], partitioned=True)
    stage.move_on(checkpoints)
    assert expire(pg) == [PAST]
    assert ((PAST,) in {index.partition for index in stage.table.index_files()}) == keeps_hashes
    write_a_key_twice_across_a_failover(stage)


def start_with_keys_that_span_partitions(start, options):
    """The job has closed the old partition, but its index still has key 1 there."""
    stage = start(options, [CURRENT, (PAST, 1, 100)], partitioned=True, keys_span_partitions=True)
    stage.move_on(3)
    return stage


def test_an_expired_key_moves_to_another_partition(start, pg):
    stage = start_with_keys_that_span_partitions(start, {})
    assert expire(pg) == [PAST]
    stage.job.commit([(FUTURE, 1, 1)])
    stage.confirm([CURRENT, (FUTURE, 1, 1)])


@pytest.mark.parametrize("engine", [SUM, FIRST_ROW], ids=["sum", "first-row"])
def test_a_key_that_cannot_move_expires_while_the_job_is_stopped(start, pg, engine):
    stage = start_with_keys_that_span_partitions(start, engine | LOOKUP)
    assert expire(pg) == []
    [warning] = pg.take_messages("WARNING")
    assert "paimon_fdw.jobs_are_stopped" in warning.text
    with stage.declared_stopped():
        assert expire(pg) == [PAST]
    stage.job.commit([(FUTURE, 1, 1)])
    stage.confirm([CURRENT, (FUTURE, 1, 1)], only_streamed=[(PAST, 1, 100)])


def test_dropping_dynamic_buckets_needs_a_stop(start, pg):
    stage = start(DYNAMIC_BUCKETS, [CURRENT, *OLD[:10]], partitioned=True)
    with stage.refused("savepoint", "force"):
        pg.call("drop_partition", "t", PARTITION)
    with stage.stopped():
        pg.call("drop_partition", "t", PARTITION, force=True)
    write_a_key_twice_across_a_failover(stage)


def test_a_dropped_sum_begins_anew(start, pg):
    stage = start(ONE_BUCKET | SUM | DELETION_VECTORS, [CURRENT, *OLD], partitioned=True)
    with stage.refused("savepoint", "force"):
        pg.call("drop_partition", "t", PARTITION)
    with stage.stopped():
        pg.call("drop_partition", "t", PARTITION, force=True)
    stage.job.commit([(PAST, 0, 1)])
    stage.confirm([CURRENT, (PAST, 0, 1)])


def change_restored_keys(stage):
    stage.job.commit([(PAST, 1, 1), *deletions(OLD[2:3])])
    stage.move_on_until_compacted(day=PAST)
    stage.confirm([CURRENT, OLD[0], (PAST, 1, 1), *OLD[3:]])


def test_the_job_marks_rows_in_restored_files(start, pg):
    stage = start(ONE_BUCKET | DELETION_VECTORS, [CURRENT, *OLD], partitioned=True)
    with stage.refused("savepoint", "force"):
        pg.call("drop_partition", "t", PARTITION)
    with stage.stopped():
        pg.call("drop_partition", "t", PARTITION, force=True)
        pg.call("restore_partition", "t", PARTITION, force=True)
    change_restored_keys(stage)


def test_keys_are_dropped_beside_the_job_but_restored_without_it(start, pg):
    stage = start(ONE_BUCKET, [CURRENT, *OLD], partitioned=True)
    pg.call("drop_partition", "t", PARTITION)
    with stage.refused("savepoint", "force"):
        pg.call("restore_partition", "t", PARTITION)
    with stage.stopped():
        pg.call("restore_partition", "t", PARTITION, force=True)
    change_restored_keys(stage)


def test_appended_rows_are_dropped_and_restored_beside_the_job(start, pg):
    stage = start({}, [CURRENT, *OLD[:10]], keyed=False, partitioned=True)
    pg.call("drop_partition", "t", PARTITION)
    pg.call("restore_partition", "t", PARTITION)
    stage.move_on_until_compacted(day=PAST)
    assert stage.job.restarts == 1
    stage.confirm([CURRENT, *OLD[:10]])
