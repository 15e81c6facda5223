"""The steps of docs/rescaling.md."""

import pytest

from peers.flink import Compactor, CrashLoopError
from peers.stage import CONSUMER, FULL_COMPACTION, FUTURE, LOOKUP, PAST
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import expire

TWO_BUCKETS = {"bucket": "2"}
EIGHT_BUCKETS = {"bucket": "8"}
HOT = f"day={FUTURE}"
COLD = f"day={PAST}"

# Of eight buckets, it has none of the first two. Java checks the count only where it finds files.
LATE = (PAST, 0, 1)


def rows(value, days=(PAST, FUTURE)):
    return [(day, k, value) for day in days for k in range(20)]


def bucket_counts(pg):
    return {row["partition"]["day"]: row["buckets"] for row in pg.call("partitions", "t")}


@pytest.mark.parametrize(
    "options", [{}, LOOKUP | DELETION_VECTORS], ids=["primary key", "lookup and vectors"]
)
def test_to_a_new_count(start, pg, options):
    hints = {"sink.parallelism": "2"}
    stage = start(TWO_BUCKETS | options, rows(0), partitioned=True, job_hints=hints)
    with stage.refused("savepoint", "force"):
        pg.call("rescale", "t", 5)
    with stage.stopped():
        pg.call("set_options", "t", {"bucket": "5"})
        pg.call("rescale", "t", force=True)
    stage.job.commit(rows(1))
    assert stage.job.restarts == 0
    assert bucket_counts(pg) == {PAST: 5, FUTURE: 5}
    stage.confirm(rows(1))


def test_an_append_table_to_a_new_count(start, pg):
    stage = start(TWO_BUCKETS | {"bucket-key": "k"}, rows(0), keyed=False, partitioned=True)
    with stage.refused("savepoint", "force"):
        pg.call("rescale", "t", 5)
    with stage.stopped():
        pg.call("set_options", "t", {"bucket": "5"})
        pg.call("rescale", "t", force=True)
    stage.job.commit(rows(1))
    assert bucket_counts(pg) == {PAST: 5, FUTURE: 5}
    stage.confirm(rows(0) + rows(1))


def test_a_dedicated_compactor_resumes_with_fewer_buckets(start, pg, flink):
    options = {"bucket": "4"} | LOOKUP | NO_COMPACTION
    stage = start(options, [], partitioned=True)
    compactor = Compactor(flink, stage.table)
    stage.job.commit(rows(0))
    compactor.catch_up()
    with stage.stopped():
        compactor.stop()
        pg.call("set_options", "t", TWO_BUCKETS)
        pg.call("rescale", "t", force=True)
        compactor.submit()
    stage.job.commit(rows(1))
    stage.job.fail_over()
    stage.job.commit(rows(2, [FUTURE]))
    compactor.catch_up()

    expected = rows(1, [PAST]) + rows(2, [FUTURE])
    assert compactor.restarts == 0
    assert bucket_counts(pg) == {PAST: 2, FUTURE: 2}
    assert pg.rows("TABLE t") == flink.select(stage.table) == expected
    stage.reader.expect(expected)


def test_to_postponed_buckets_and_again_without_a_stop(start, pg, flink):
    stage = start(TWO_BUCKETS, rows(0), partitioned=True)
    with stage.stopped():
        pg.call("set_options", "t", {"bucket": "-2"})
        pg.call("rescale", "t", 4, HOT, force=True)
    stage.job.commit(rows(1))
    assert pg.rows("TABLE t") == flink.select(stage.table) == rows(0)
    flink.compact(stage.table)
    assert pg.rows("TABLE t") == flink.select(stage.table) == rows(1)

    stage.job.commit(rows(2))
    pg.call("rescale", "t", 8, HOT)
    stage.job.commit(rows(3, [FUTURE]))
    assert stage.job.restarts == 0
    stage.job.fail_over()
    stage.job.commit([(FUTURE, 20, 3)])
    flink.compact(stage.table)

    expected = [*rows(2, [PAST]), *rows(3, [FUTURE]), (FUTURE, 20, 3)]
    assert pg.rows("TABLE t") == flink.select(stage.table) == expected
    assert bucket_counts(pg) == {PAST: 2, FUTURE: 8}
    stage.reader.expect(expected)


def test_a_partition_that_was_left_out_is_rescaled_when_the_job_fails_on_it(start, pg):
    stage = start(TWO_BUCKETS, rows(0), partitioned=True)
    with stage.stopped():
        pg.call("set_options", "t", EIGHT_BUCKETS)
        pg.call("rescale", "t", partition=HOT, force=True)
    of_option, of_rescale = pg.take_messages("WARNING")
    assert of_option.primary == of_rescale.primary
    assert "a partition of 2 buckets" in of_rescale.primary
    with pytest.raises(CrashLoopError, match="Total buckets of partition"):
        stage.job.commit([LATE])

    pg.call("rescale", "t", partition=COLD, force=True)
    stage.job.checkpoint()
    stage.confirm([LATE, *rows(0)[1:]])


def test_we_create_no_partition_with_a_count_that_the_job_does_not_know(start, pg):
    stage = start(TWO_BUCKETS, rows(0, [FUTURE]), partitioned=True)
    pg.call("set_options", "t", EIGHT_BUCKETS)
    with stage.refused("another bucket count", "submit it again"):
        pg.insert("t", [(PAST, 0, 0)])
    with stage.stopped():
        pg.call("rescale", "t", force=True)
    stage.move_on()
    pg.insert("t", [(PAST, 0, 0)])
    stage.job.commit([LATE])
    stage.confirm([LATE, *rows(0, [FUTURE])])


def test_a_partition_from_before_the_rescale_is_restored_with_a_stop(start, pg):
    stage = start(TWO_BUCKETS, rows(0, [FUTURE]), partitioned=True)
    pg.insert("t", rows(0, [PAST]))
    pg.call("drop_partition", "t", COLD)
    with stage.stopped():
        pg.call("set_options", "t", EIGHT_BUCKETS)
        pg.call("rescale", "t", force=True)
    stage.move_on()
    with stage.refused("another bucket count", "restore and rescale"):
        pg.call("restore_partition", "t", COLD)
    with stage.stopped():
        pg.call("restore_partition", "t", COLD, force=True)
        pg.call("rescale", "t", partition=COLD, force=True)
    stage.job.commit([LATE])
    stage.confirm([LATE, *rows(0)[1:]])


def test_rows_that_await_their_changelog_are_logged_by_the_rescale(start, pg, flink):
    options = TWO_BUCKETS | FULL_COMPACTION
    stage = start(options, [], partitioned=True, job_hints={"full-compaction.delta-commits": "99"})
    stage.job.commit(rows(0))
    stage.job.stop()
    pg.call("set_options", "t", EIGHT_BUCKETS)
    pg.call("rescale", "t", force=True)
    stage.job.submit()
    stage.job.commit(rows(1, [FUTURE]))
    stage.job.stop()
    flink.compact(stage.table)

    expected = rows(0, [PAST]) + rows(1, [FUTURE])
    assert pg.rows("TABLE t") == flink.select(stage.table) == expected
    stage.reader.expect(expected)


def test_a_job_fails_rather_than_write_a_count_that_differs_from_the_option(start, pg):
    stage = start(TWO_BUCKETS, rows(0), partitioned=True)
    with stage.stopped():
        pg.call("rescale", "t", 4, HOT, force=True)
    options = dict(stage.table.system("options").read())
    assert options["commit.discard-duplicate-files"] == "true"
    stage.job.send(rows(1))
    assert "Try to write partition" in stage.job.wait_until_looping()
    assert pg.rows("TABLE t") == rows(0)

    pg.call("rescale", "t", 2, HOT, force=True)
    stage.job.checkpoint()
    stage.confirm(rows(1))


def test_a_job_with_javas_own_guard_survives_a_rescale_forced_under_it(start, pg):
    guard = {"commit.discard-duplicate-files": "true"}
    stage = start(TWO_BUCKETS | guard, rows(0), partitioned=True)
    pg.call("rescale", "t", 4, HOT, force=True)
    with pytest.raises(CrashLoopError, match="Total buckets of partition"):
        stage.job.commit(rows(1))
    assert pg.rows("TABLE t") == rows(0)

    pg.call("rescale", "t", 2, HOT, force=True)
    stage.job.checkpoint()
    stage.confirm(rows(1))


@pytest.mark.parametrize("force", [False, True], ids=["sparing the job", "by force"])
def test_expiring_snapshots_does_not_hide_the_job(start, pg, force):
    stage = start(TWO_BUCKETS, rows(0), partitioned=True, reader_hints=CONSUMER)
    pg.call("compact", "t")
    stage.wait_for_consumer()
    assert expire(pg, stage.table, force=force)["snapshots_removed"] == (2 if force else 0)
    with stage.refused("savepoint", "force"):
        pg.call("rescale", "t", 4, HOT)
    stage.job.commit(rows(1))
    stage.confirm(rows(1))
