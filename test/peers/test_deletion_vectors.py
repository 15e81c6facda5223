"""Appends, and deletes by vectors, beside a job that writes an append table."""

import pytest

from peers.flink import Compactor
from peers.stage import BUCKETED_APPEND, ONE_BUCKET
from support.checks import WRONG_STATE, fails
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION

ROWS = [(1, 0), (2, 0), (3, 0)]


@pytest.mark.parametrize("options", [{}, BUCKETED_APPEND], ids=["plain", "bucketed"])
def test_appends_need_no_stop(start, pg, options):
    stage = start(options, ROWS, keyed=False)
    pg.insert("t", [(4, 1)])
    stage.move_on_until_compacted()
    pg.copy("t", [(5, 1)])
    assert stage.job.restarts == 0
    stage.confirm([*ROWS, (4, 1), (5, 1)])


def test_the_job_compacts_a_file_that_has_our_vector(start, pg):
    stage = start(DELETION_VECTORS, ROWS, keyed=False)
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    stage.move_on_until_compacted()
    assert stage.job.restarts == 0
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def test_we_mark_a_row_that_the_job_has_just_copied(start, pg):
    stage = start(DELETION_VECTORS, ROWS, keyed=False)
    stage.move_on_until_compacting()
    assert pg.delete_where("t", "k = 1") == 1
    stage.move_on_until_compacted()
    assert stage.job.restarts == 1
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def test_a_delete_from_a_data_evolution_table(start, pg):
    stage = start(DATA_EVOLUTION | DELETION_VECTORS, ROWS, keyed=False)
    assert pg.delete_where("t", "k = 1") == 1
    stage.move_on(2)
    assert stage.job.restarts == 0
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def switch_vectors_on(pg):
    pg.call("set_options", "t", DELETION_VECTORS)


def test_a_job_that_began_without_vectors_is_submitted_again(start, pg):
    stage = start({}, ROWS, keyed=False)
    switch_vectors_on(pg)
    # Neither a commit nor a restart makes it read the options again.
    stage.job.fail_over()
    stage.move_on()
    with stage.refused("savepoint", "submit it again"):
        pg.delete_where("t", "k = 1")

    stage.job.stop()
    stage.job.submit()
    stage.move_on()
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    stage.move_on_until_compacted()
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def test_a_job_that_began_without_vectors_is_stopped_for_the_delete(start, pg):
    stage = start({}, ROWS, keyed=False)
    switch_vectors_on(pg)
    with stage.refused("paimon_fdw.jobs_are_stopped"):
        pg.delete_where("t", "k = 1")
    with stage.declared_stopped():
        assert pg.delete_where("t", "k = 1") == 1
    stage.move_on_until_compacted()
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def test_a_write_only_job_need_not_know_of_vectors(start, pg):
    stage = start(NO_COMPACTION, ROWS, keyed=False)
    switch_vectors_on(pg)
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    stage.move_on(6)
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


def test_vectors_are_switched_on_for_keys_only_while_the_job_is_stopped(start, pg):
    stage = start(ONE_BUCKET | {"deletion-vectors.modifiable": "true"}, ROWS)
    pg.call("compact", "t")
    with stage.refused("savepoint", "paimon_fdw.jobs_are_stopped"):
        pg.call("set_options", "t", DELETION_VECTORS)
    with stage.declared_stopped():
        pg.call("set_options", "t", DELETION_VECTORS)
    stage.job.commit([(1, 1)])
    stage.confirm([(1, 1), *ROWS[1:]])


def test_a_dedicated_compactor_that_began_without_vectors_is_submitted_again(start, pg, flink):
    stage = start(NO_COMPACTION, ROWS, keyed=False)
    compactor = Compactor(flink, stage.table)
    stage.move_on_until_compacted(by=compactor)
    switch_vectors_on(pg)
    with fails(WRONG_STATE, compactor.commit_user, "submit it again"):
        pg.delete_where("t", "k = 1")

    compactor.stop()
    compactor.submit()
    stage.move_on_until_compacted(by=compactor)
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    stage.move_on_until_compacted(by=compactor)
    stage.confirm(ROWS[1:], only_streamed=ROWS[:1])


@pytest.mark.parametrize("options", [DELETION_VECTORS, BUCKETED_APPEND], ids=["marks", "rewrites"])
def test_a_delete_tolerates_the_inserts_of_the_job(start, pg, options):
    stage = start(options, ROWS, keyed=False)
    with pg.transaction():
        assert pg.run("DELETE FROM t WHERE k = 1") == 1
        stage.job.commit([(1, 1)])
    stage.confirm([(1, 1), *ROWS[1:]], only_streamed=ROWS[:1])
