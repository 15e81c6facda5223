"""What comes between a change's APPEND and the COMPACT that shows it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from support.checks import files_of
from support.faults import Fault
from support.faults.trials import Trials, sample
from support.judge import replay
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION

pytestmark = pytest.mark.local_files

OLD = [(k, str(k**9)) for k in range(500)]
NEW = [(0, "ours"), *OLD[1:]]
STATEMENT = "UPDATE t SET v = 'ours' WHERE k = 0"


def create(lake):
    options = DELETION_VECTORS | {"bucket": "1", "changelog-producer": "lookup"}
    table = lake.create("k INT, v STRING", primary_key=["k"], options=options)
    table.write(OLD)
    return table


def calls_of_sequel(trials, table):
    """From the first after the APPEND is out, up to the last before the COMPACT is."""
    trace = trials.trace(STATEMENT)

    def first_call_after(snapshot_id):
        low, high = 0, len(trace)
        while low < high:
            middle = (low + high) // 2
            trials.reset()
            with (
                trials.session() as pg,
                trials.server.injecting(trials.folder, Fault.CUT_OFF, middle),
            ):
                try:
                    pg.run(STATEMENT)
                    is_past = snapshot_id == 3 or table.latest_snapshot_id() == 4
                except psycopg.Error:
                    is_past = False
            low, high = (low, middle) if is_past else (middle + 1, high)
        return low

    calls = range(first_call_after(3), first_call_after(4))
    assert len(calls) > 20
    return calls, trace


def test_a_failure_only_warns_and_loses_nothing(faulty, faulty_lake):
    table = create(faulty_lake)
    trials = Trials(faulty, faulty_lake)
    calls, trace = calls_of_sequel(trials, table)
    writes = [call for call in calls if trace[call] == "g"]
    plans = [
        (fault, call)
        for fault in (Fault.FULL_DISK, Fault.CANCEL)
        for call in sample(writes[:-2], 3, fault.name)
    ]
    for fault, call in plans:
        trials.reset()
        before = files_of(table)
        with trials.session() as pg:
            pg.run("CREATE TEMPORARY TABLE beside (n int)")
            with trials.server.injecting(trials.folder, fault, call), pg.transaction():
                pg.run("INSERT INTO beside VALUES (1)")
                pg.run(STATEMENT)
            [warning] = pg.take_messages("WARNING")
            assert "is committed" in warning.primary
            assert "paimon.compact()" in warning.hint
            assert pg.column("TABLE beside") == [1]
            assert pg.rows("TABLE t") == OLD
            left = [path.name for path in files_of(table) if path not in before]
            assert [name[:4] for name in left if name[:4] in ("data", "chan", "inde")] == ["data"]
            pg.call("compact", "t", force=True)
        assert table.read() == replay(table.stream(3), key=[0], rows=OLD) == NEW

    trials.reset()
    with trials.session() as pg, trials.session() as bystander:
        killing = faulty.injecting(trials.folder, Fault.KILL, writes[3])
        with killing, pytest.raises(psycopg.OperationalError):
            pg.run(STATEMENT)
        faulty.await_recovery(bystander.connection)
    assert table.latest_snapshot_id() == 3
    table.write([(1, "theirs")])
    rows = [NEW[0], (1, "theirs"), *NEW[2:]]
    assert table.read() == replay(table.stream(3), key=[0], rows=OLD) == rows


@contextmanager
def paused(trials, call):
    """The block runs before that call. The statement then succeeds without a warning."""
    trials.reset()
    with trials.session() as pg, ThreadPoolExecutor() as pool:
        with trials.server.injecting(trials.folder, Fault.PAUSE, call):
            work = pool.submit(pg.run, STATEMENT)
            trials.server.await_call(call)
            yield
        assert work.result() == 1
        assert pg.take_messages("WARNING") == []


def test_another_writer_comes_in_between(faulty, faulty_lake):
    table = create(faulty_lake)
    trials = Trials(faulty, faulty_lake)
    calls, trace = calls_of_sequel(trials, table)
    writes = [call for call in calls if trace[call] == "g"]
    planned = writes[len(writes) // 2]

    # It lifts our record with its own, so ours finds nothing left to do.
    with paused(trials, planned):
        table.write([(1, "theirs")])
    rows = [NEW[0], (1, "theirs"), *NEW[2:]]
    assert table.latest_snapshot_id() == 5
    assert table.read() == replay(table.stream(3), key=[0], rows=OLD) == rows
    assert len(list(table.path.glob("bucket-0/changelog-*"))) == 2

    # It only adds a newer record, which waits.
    with paused(trials, planned):
        table.with_options(NO_COMPACTION).write([(0, "theirs")])
    assert table.read() == NEW
    table.compact()
    assert table.read() == replay(table.stream(3), key=[0], rows=OLD) == [(0, "theirs"), *OLD[1:]]

    # Its record has a column that our transaction never saw.
    with paused(trials, calls[0]):
        table.add_column("x", "INT")
        table.with_options(NO_COMPACTION).write([(1, "theirs", 9)])
    assert table.read()[:2] == [(0, "ours", None), (1, "theirs", 9)]
