"""Java acts while a call that removes files is held at one step after another."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import CONFLICT
from support.faults import Fault
from support.faults.trials import Trials, sample
from support.judge.layouts import NO_COMPACTION
from support.reclaiming import everything_readable, make_old, snapshot_ids

pytestmark = pytest.mark.local_files

STATEMENTS = {
    "expire_snapshots": "SELECT paimon.expire_snapshots('t', retain_max => 2)",
    "remove_orphan_files": "SELECT paimon.remove_orphan_files('t')",
}


def tag_the_oldest(table):
    table.create_tag("late", snapshot_ids(table)[0])


def branch_from_the_oldest(table):
    tag_the_oldest(table)
    table.create_branch("dev", "late")
    (table.path / "tag/tag-late").unlink()


def commit_and_expire(table):
    table.write([(1, 9)])
    table.expire_snapshots()


def tag_commit_and_expire(table):
    tag_the_oldest(table)
    commit_and_expire(table)


@pytest.mark.parametrize("function", STATEMENTS)
@pytest.mark.parametrize(
    "rival", [tag_the_oldest, branch_from_the_oldest, commit_and_expire, tag_commit_and_expire]
)
def test_what_java_has_made_stays_readable(faulty, faulty_lake, function, rival):
    table = faulty_lake.create(
        "p INT, n INT",
        partitioned_by=["p"],
        options=NO_COMPACTION | {"manifest.merge-min-count": "2"},
    )
    table.write([(0, 0)])
    for n in range(3):
        table.overwrite([(1, n)])
    make_old(table.path)
    trials = Trials(faulty, faulty_lake)
    trace = trials.trace(STATEMENTS[function])

    for call in sample(range(len(trace)), 6, rival.__name__):
        print("held at call", call)  # pytest shows this for a trial that fails
        trials.reset()
        with trials.session() as pg, trials.session() as watcher, ThreadPoolExecutor() as pool:
            with faulty.injecting(trials.folder, Fault.PAUSE, call):
                running = pool.submit(pg.run, STATEMENTS[function])
                faulty.await_call(call)
                # The first calls only find the table.
                if call >= len(trace) // 2:
                    progress = watcher.rows("SELECT relation::text, operation FROM paimon.progress")
                    assert progress == [("t", function)]
                rival(table)
                readable = everything_readable(table)
            error = running.exception()
        remaining = everything_readable(table)
        if error is not None:
            # Java has expired the snapshots that we were reading, so we give up.
            assert function == "expire_snapshots"
            assert rival in (commit_and_expire, tag_commit_and_expire)
            assert error.sqlstate == CONFLICT
            assert remaining == readable
        assert remaining.items() <= readable.items()
        assert all(path.startswith("snapshot/") for path in readable.keys() - remaining.keys())
        assert f"snapshot/snapshot-{table.latest_snapshot_id()}" in remaining


def test_a_rollback_onto_the_snapshots_that_were_to_expire(faulty, faulty_lake):
    table = faulty_lake.create("n INT", options=NO_COMPACTION)
    for n in range(1, 5):
        table.overwrite([(n,)])
    trials = Trials(faulty, faulty_lake)
    statement = STATEMENTS["expire_snapshots"]
    call = trials.trace(statement).index("g") // 2
    trials.reset()
    with trials.session() as pg, ThreadPoolExecutor() as pool:
        with faulty.injecting(trials.folder, Fault.PAUSE, call):
            running = pool.submit(pg.run, statement)
            faulty.await_call(call)
            table.roll_back(2)
        assert running.exception().sqlstate == CONFLICT
    assert sorted(everything_readable(table).values()) == [[(1,)], [(2,)]]
