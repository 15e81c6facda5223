"""Reclaiming space leaves a streaming job what it needs to restart."""

import json
from datetime import timedelta

import pytest

from interop.maintain.jobs import backdate, job_user
from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import JavaError
from support.judge.layouts import DELETION_VECTORS
from support.reclaiming import expire, make_old, remove_orphans, snapshot_ids
from support.tables import create_keyed


@pytest.fixture
def erased(lake, pg):
    """A job has committed 1 and 2, then 7 and 8, and we have rewritten the files without 7."""
    table = lake.create("k INT", options=DELETION_VECTORS)
    table.checkpoint([(1,), (2,)])
    table.checkpoint([(7,), (8,)])
    pg.delete_where("t", "k = 7")
    pg.call("materialize_deletion_vectors", "t")
    return table


REST = [(1,), (2,), (8,)]


@pytest.mark.parametrize("age", [timedelta(0), timedelta(days=6.9)], ids=["running", "stopped"])
def test_the_last_commit_of_a_job_stays(lake, pg, erased, age):
    backdate(erased, age)
    for dry_run in (True, False):
        result = expire(pg, erased, dry_run=dry_run)
        assert result["snapshots_removed"] == 1
        assert f"job {job_user(erased)}" in result["pinned_by"]
    assert "confirm_checkpoint" in pg.take_messages("NOTICE")[-1].hint
    assert not erased.resume_job()

    last = erased.checkpoint([(9,)])
    assert expire(pg, erased)["pinned_by"] == []
    assert snapshot_ids(erased) == [last]
    lake.confirm(erased, [*REST, (9,)])


def test_a_job_of_over_a_week_ago_holds_nothing(pg, erased):
    backdate(erased, timedelta(days=7.1))
    assert expire(pg, erased)["pinned_by"] == []
    assert len(snapshot_ids(erased)) == 1


@pytest.mark.also_on_s3
def test_a_confirmed_checkpoint_frees_the_files_of_an_idle_job(lake, pg, erased):
    erased.create_tag("audit", 2)
    user = job_user(erased)
    [before] = pg.call("jobs", "t")
    with unchanged(erased):
        assert pg.call("confirm_checkpoint", "t", user, dry_run=True) == [{"checkpoint_id": 2}]
    pg.call("confirm_checkpoint", "t", user)
    assert expire(pg, erased)["pinned_by"] == ["tag audit"]
    assert pg.call("jobs", "t") == [before]
    assert not erased.resume_job()
    lake.confirm(erased, REST)


def test_a_confirmed_checkpoint_ends_a_crash_loop(lake, pg, erased):
    user = job_user(erased)
    expire(pg, erased, force=True)
    backdate(erased, timedelta(hours=2))
    with pytest.raises(JavaError, match="Cannot recover"):
        erased.resume_job()
    with fails(BAD_ARGUMENT, "checkpoint_id"):
        pg.call("confirm_checkpoint", "t", user)
    pg.call("confirm_checkpoint", "t", user, 2)
    assert not erased.resume_job()
    erased.checkpoint([(9,)])
    lake.confirm(erased, [*REST, (9,)])


def test_only_the_last_checkpoint_can_be_confirmed(pg, erased):
    user = job_user(erased)
    for wrong in (1, 3, -1):
        with unchanged(erased), fails(BAD_ARGUMENT):
            pg.call("confirm_checkpoint", "t", user, wrong)
    with unchanged(erased), fails(NOT_IMPLEMENTED, "one transaction"), pg.transaction():
        pg.call("confirm_checkpoint", "t", user)
        pg.insert("t", [(3,)])
    with pg.transaction():
        pg.call("confirm_checkpoint", "t", user)
        last = erased.checkpoint([(9,)])
    assert erased.latest_snapshot_id() == last


@pytest.mark.parametrize("age", [timedelta(0), timedelta(hours=2)], ids=["running", "stopped"])
def test_a_compactor_keeps_the_snapshots_that_it_has_yet_to_read(lake, pg, age):
    table = create_keyed(lake)
    table.write([(1, "a")])
    table.write([(1, "b")])
    table.prepare_compaction().commit(stream_checkpoint=1)
    table.write([(1, "c")])
    backdate(table, age)
    assert expire(pg, table)["snapshots_removed"] == 0
    with fails(WRONG_STATE, "without a savepoint"):
        pg.call("confirm_checkpoint", "t", job_user(table))
    assert expire(pg, table, force=True)["snapshots_removed"] == 3


def test_an_idle_compactor_is_known_when_its_compactions_have_expired(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])
    table.write([(1, "b")])
    table.prepare_compaction().commit(stream_checkpoint=1)
    user = job_user(table)
    ids = []
    for identifier in (2, 3):
        ids.append(table.checkpoint([]))
        file = table.path / f"snapshot/snapshot-{ids[-1]}"
        as_compactor = {"commitUser": user, "commitIdentifier": identifier}
        file.write_text(json.dumps(table.snapshot(ids[-1]) | as_compactor))
        ids.append(table.write([(identifier, "c")]))
    backdate(table, timedelta(hours=2))
    for _ in range(2):
        expire(pg, table)
        assert snapshot_ids(table) == ids
    with fails(WRONG_STATE, "only compacts"):
        pg.call("confirm_checkpoint", "t", user)


def test_a_writer_is_no_compactor_when_only_its_compaction_is_left(lake, pg):
    table = create_keyed(lake, options=DELETION_VECTORS)
    table.checkpoint([(1, "a")])
    backdate(table, timedelta(hours=2))
    expire(pg, table)
    [last] = snapshot_ids(table)
    assert table.snapshot(last)["commitKind"] == "COMPACT"
    pg.call("confirm_checkpoint", "t", job_user(table))
    assert expire(pg, table)["snapshots_removed"] == 1
    assert not table.resume_job()


@pytest.mark.local_files
def test_the_files_of_an_uncommitted_checkpoint_are_no_orphans(lake, pg):
    table = lake.create("k INT")
    abandoned = table.prepare_write([(0,)])
    [orphan] = abandoned.table.path.glob("bucket-0/*")
    table.checkpoint([(1,)])
    table.prepare_checkpoint([(2,)])
    backdate(table, timedelta(days=2))
    make_old(table.path, hours=48.5)
    make_old(orphan, hours=50)

    assert remove_orphans(pg, table, older_than=None) == [f"bucket-0/{orphan.name}"]
    assert job_user(table) in pg.take_messages("NOTICE")[-1].primary
    assert table.resume_job()
    lake.confirm(table, [(1,), (2,)])
