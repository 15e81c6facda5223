"""Changes by key beside a running job: of two commits to one key, the later wins."""

import pytest

from peers.flink import Compactor
from peers.stage import (
    DYNAMIC_BUCKETS,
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
from support.checks import CONFLICT, fails
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION

WRITE_ONLY_TABLES = {
    "plain": ONE_BUCKET,
    "lookup and vectors": ONE_BUCKET | LOOKUP | DELETION_VECTORS,
    "full-compaction": ONE_BUCKET | FULL_COMPACTION,
    "snapshot ordering": ONE_BUCKET | {"sequence.snapshot-ordering": "true"},
    "dynamic": {"bucket": "-1", "dynamic-bucket.target-row-num": "40"},
}


def rows(keys, value):
    return [(k, value) for k in keys]


def start_write_only(start, pg, options, first_rows):
    return start(options | NO_COMPACTION, first_rows, compact=lambda _: pg.call("compact", "t"))


@pytest.mark.parametrize("options", WRITE_ONLY_TABLES.values(), ids=WRITE_ONLY_TABLES)
def test_everything_works_beside_a_write_only_job(start, pg, options):
    stage = start_write_only(start, pg, options, rows(range(100), 0))

    # These are numbered before our commits, and committed after them.
    stage.job.send(rows([99, 80], 2) + deletions(rows([98], 1)))
    assert pg.run("UPDATE t SET v = 1") == 100
    assert pg.run("DELETE FROM t WHERE k BETWEEN 10 AND 89") == 80
    pg.insert("t", [(10, 1)])
    stage.job.checkpoint()

    # These are lost with the job's state, and come again.
    stage.job.send(rows([0, 11], 3))
    assert pg.run("UPDATE t SET v = 4 WHERE k IN (0, 1, 99)") == 3
    stage.job.fail_over()
    stage.job.checkpoint()
    untouched = rows([*range(2, 11), *range(90, 98)], 1)
    stage.confirm([(0, 3), (1, 4), (11, 3), (80, 2), (99, 4), *untouched])


def test_only_the_jobs_commit_of_the_same_key_is_a_conflict(start, pg):
    stage = start(ONE_BUCKET | NO_COMPACTION, rows(range(10), 0))
    with pg.transaction():
        pg.run("UPDATE t SET v = 1 WHERE k < 5")
        pg.insert("t", [(20, 1)])
        stage.job.commit(rows(range(5, 10), 2))
    with fails(CONFLICT, "one of its keys"), pg.transaction():
        pg.run("UPDATE t SET v = 3 WHERE k < 5")
        stage.job.commit([(20, 2), (4, 2)])
    stage.confirm([*rows(range(4), 1), *rows(range(4, 10), 2), (20, 2)])


def test_rows_are_replaced_beside_a_write_only_job(start, pg):
    stage = start_write_only(start, pg, ONE_BUCKET | SUM | LOOKUP, rows(range(3), 10))
    stage.job.send(rows(range(3), 1))
    pg.run("DELETE FROM t WHERE k = 0")
    pg.run("UPDATE t SET v = 50 WHERE k = 1")
    pg.insert("t", [(2, 100)])
    stage.job.checkpoint()
    stage.confirm([(0, 1), (1, 51), (2, 111)])


def test_a_dedicated_compactor_takes_up_our_records(start, pg, flink):
    compactors: list[Compactor] = []

    def compact(table):
        if not compactors:
            compactors.append(Compactor(flink, table))
        compactors[0].catch_up()

    options = ONE_BUCKET | LOOKUP | DELETION_VECTORS | NO_COMPACTION
    stage = start(options, rows(range(10), 0), compact=compact)
    assert {job["kind"] for job in pg.call("jobs", "t")} == {"write-only", "compactor"}

    with fails(CONFLICT, "another row"):
        pg.run("UPDATE t SET v = 1")
    stage.move_on()
    stage.job.send([(9, 2), (0, 2)])
    assert pg.run("UPDATE t SET v = 1 WHERE k >= 0") == 10
    stage.move_on()
    assert pg.run("DELETE FROM t WHERE k BETWEEN 1 AND 4") == 4
    compact(stage.table)
    assert compactors[0].restarts == 0

    compactors[0].stop()
    pg.insert("t", [(1, 3), (20, 3)])
    compactors[0].submit()
    stage.confirm([(0, 2), (1, 3), *rows(range(5, 9), 1), (9, 2), (20, 3)])


@pytest.mark.parametrize("options", [ONE_BUCKET, DYNAMIC_BUCKETS], ids=["fixed", "dynamic"])
def test_a_delete_needs_no_stop_of_a_job_that_compacts(start, pg, options):
    stage = start(options, rows(range(12), 0))
    with stage.refused("write-only"):
        pg.run("UPDATE t SET v = 1")
    stage.job.send([(11, 1), (0, 1)])
    assert pg.run("DELETE FROM t WHERE k <> 5") == 11
    stage.move_on_until_compacted()
    assert stage.job.restarts == 0
    stage.confirm([(0, 1), (5, 0), (11, 1)])


def test_a_job_that_ignores_deletes_lets_us_write(start, pg):
    stage = start(ONE_BUCKET | {"ignore-delete": "true"}, rows(range(10), 0))
    pg.run("UPDATE t SET v = 1 WHERE k < 9")
    pg.insert("t", [(20, 1), (21, 1)])
    stage.job.commit([(21, 2), (0, 2), *deletions([(1, 1)])])
    stage.move_on_until_compacted()
    stage.confirm([(0, 2), *rows(range(1, 9), 1), (9, 0), (20, 1), (21, 2)])


# What is refused, and the remedies.


def change_as_hinted(stage, *statements):
    for statement in statements:
        with stage.refused("savepoint", "paimon_fdw.jobs_are_stopped"):
            stage.pg.run(statement)
    with stage.declared_stopped():
        for statement in statements:
            stage.pg.run(statement)


def test_the_job_deletes_and_compacts_keys_that_we_wrote(start):
    stage = start(ONE_BUCKET, rows(range(100), 0))
    change_as_hinted(stage, "UPDATE t SET v = 1", "INSERT INTO t VALUES (100, 1)")
    stage.job.commit(rows(range(80, 90), 2) + deletions(rows(range(90, 101), 1)))
    stage.move_on_until_compacted()
    stage.confirm(rows(range(80), 1) + rows(range(80, 90), 2))


@pytest.mark.parametrize(
    "options", [LOOKUP | DELETION_VECTORS, FULL_COMPACTION], ids=["lookup", "full-compaction"]
)
def test_the_changelog_gets_what_we_change_while_the_job_is_stopped(start, options):
    stage = start(ONE_BUCKET | options, large_file())
    change_as_hinted(stage, "DELETE FROM t WHERE k = 0", "INSERT INTO t VALUES (1, 1)")
    stage.confirm([(1, 1), *large_file()[2:]])


def test_our_first_row_stays_the_only_one(start):
    stage = start(ONE_BUCKET | FIRST_ROW, large_file()[1:])
    change_as_hinted(stage, "INSERT INTO t VALUES (0, 1)")
    stage.job.commit([(0, 2)])
    stage.confirm([(0, 1), *large_file()[1:]])


def test_a_job_that_is_submitted_again_as_write_only_needs_no_more_stops(start, pg):
    stage = start(ONE_BUCKET | SUM | {"force-lookup": "true"}, [(0, 1), *large_file()[1:]])
    with stage.refused("write-only"):
        pg.run("INSERT INTO t VALUES (0, 100)")
    pg.call("set_options", "t", NO_COMPACTION)
    with stage.stopped():
        pass
    stage.job.commit([(0, 10)])
    pg.run("INSERT INTO t VALUES (0, 100)")
    stage.job.commit([(0, 1000)])
    stage.confirm([(0, 1111), *large_file()[1:]])


def test_a_new_key_of_dynamic_buckets_takes_a_stop(start):
    stage = start(DYNAMIC_BUCKETS | NO_COMPACTION, rows(range(12), 0))
    change_as_hinted(stage, "INSERT INTO t SELECT k, 1 FROM generate_series(10, 29) k")
    stage.job.commit(rows(range(20, 35), 2))
    stage.confirm(rows(range(10), 0) + rows(range(10, 20), 1) + rows(range(20, 35), 2))


def test_a_partition_that_the_job_has_not_written_needs_no_stop(start, pg):
    stage = start(ONE_BUCKET | LOOKUP, [(FUTURE, 0, 0)], partitioned=True)
    pg.insert("t", [(PAST, k, 0) for k in range(100)])
    assert pg.run(f"UPDATE t SET v = 1 WHERE day = '{PAST}'") == 100
    assert pg.run(f"DELETE FROM t WHERE day = '{PAST}' AND k >= 2") == 98
    stage.job.commit([(PAST, 1, 2), (PAST, 99, 2)])
    with stage.refused(PAST):
        pg.run(f"DELETE FROM t WHERE day = '{PAST}'")
    stage.confirm([(FUTURE, 0, 0), (PAST, 0, 1), (PAST, 1, 2), (PAST, 99, 2)])
