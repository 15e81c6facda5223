"""Each statement that writes, with one call on a file after another going wrong.

Java must then see the old table or the new one, the outcome must say which, and the next statement
must work. PAIMON_FAULTS=all tries every call, where the default takes a sample.
"""

import json
import time
from contextlib import ExitStack, contextmanager
from functools import partial

import psycopg
import pytest

from support.checks import CANCELLED, DISK_FULL, IO_ERROR, TERMINATED, files_of
from support.faults import Fault
from support.faults.trials import Trials, sample
from support.hash_files import stored_hashes
from support.judge import Table, replay
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.reclaiming import everything_readable, listing, make_old, remove_orphans
from support.tables import DOC_LAYOUTS, create_docs, create_events, create_keyed, create_orders

pytestmark = pytest.mark.local_files

SAMPLE_SIZE = 3

# What the client gets if a fault stops its statement. A killed backend sends nothing.
SQLSTATES = {
    Fault.ERROR: IO_ERROR,
    Fault.CUT_OFF: IO_ERROR,
    Fault.FULL_DISK: DISK_FULL,
    Fault.CANCEL: CANCELLED,
    Fault.TERMINATE: TERMINATED,
    Fault.KILL: None,
}


def with_deleted_blobs(lake):
    table = lake.create("id INT, image BLOB", options=DATA_EVOLUTION | DELETION_VECTORS)
    table.write([(1, b"one"), (2, b"two")])
    table.delete("id", [1])
    return table


def with_dropped_partition(lake):
    docs = create_docs(lake, groups=[range(5), range(100, 105)])
    docs.delete("id", [1])
    docs.create_tag("first", 1)
    lake.pg.call("drop_partition", "docs", "day=d0")
    return docs


def with_orphans(lake):
    docs = with_dropped_partition(lake)
    docs.expire_snapshots()
    lake.pg.call("delete_tag", "docs", "first")
    make_old(docs.path)
    return docs


def with_long_lived_changelog(lake):
    return create_orders(lake, {"changelog-producer": "input", "changelog.time-retained": "7 d"})


def events_in_batches(lake):
    return create_events(lake, [("2020-01-01",), ("2020-01-02",), ("2999-01-01",)])


def no_table(lake):
    return Table(lake.newest, lake.warehouse, lake.name, "t")


def with_pending_files(lake, options=None):
    table = create_keyed(lake, options={"bucket": "-2", **(options or {})})
    table.write((k, "folded") for k in range(6))
    table.fold()
    table.write((k, "pending") for k in range(4, 8))
    return table


def with_dynamic_buckets(lake, options=None, primary_key=("k", "p")):
    table = lake.create(
        "k INT, p INT, v STRING",
        primary_key=primary_key,
        partitioned_by=["p"],
        options={"dynamic-bucket.target-row-num": "3", **(options or {})},
    )
    table.write((k, k % 2, "old") for k in range(8))
    return table


LOOKUP = DELETION_VECTORS | {"changelog-producer": "lookup"}
PARTIAL = {"merge-engine": "partial-update"}
INDEXED = {"file-index.bloom-filter.columns": "id", "file-index.in-manifest-threshold": "1 b"}

append_docs = partial(create_docs, options=DOC_LAYOUTS["append"])
plain_docs = partial(create_docs, options=INDEXED)
bucketed_docs = partial(create_docs, options={"bucket": "2", "bucket-key": "id"})

EDIT_DOCS = "UPDATE docs SET url = 'new' WHERE id IN (1, 101)"
# The second statement replaces a file of the first.
REPLACE_ROWS = "UPDATE t SET v = NULL WHERE k < 3; DELETE FROM t WHERE k IN (2, 4)"

CASES = {
    "insert": (create_docs, "INSERT INTO docs VALUES ('d0', 50, 'u', 1), ('d7', 700, 'u', 1)"),
    "insert blobs": (with_deleted_blobs, "INSERT INTO t VALUES (3, 'three')"),
    "update": (create_orders, "UPDATE orders SET status = 'sent' WHERE tenant = 1 AND id = 1"),
    "delete by key": (create_orders, "DELETE FROM orders WHERE tenant = 1 AND id = 1"),
    "delete": (append_docs, "DELETE FROM docs WHERE id IN (1, 101)"),
    "delete_where": (create_docs, "SELECT paimon.delete_where('docs', 'id IN (1, 101)')"),
    "new hashes": (
        with_dynamic_buckets,
        "INSERT INTO t VALUES (0, 0, 'a'), (9, 1, 'b'), (9, 2, 'c')",
    ),
    "move a key": (
        partial(with_dynamic_buckets, primary_key=["k"]),
        "INSERT INTO t VALUES (0, 1, 'moved'), (9, 2, 'new')",
    ),
    "replace rows": (partial(with_dynamic_buckets, options=PARTIAL), REPLACE_ROWS),
    "replace marked rows": (partial(with_dynamic_buckets, options=PARTIAL | LOOKUP), REPLACE_ROWS),
    "fold": (partial(with_pending_files, options=LOOKUP), "SELECT paimon.compact('t')"),
    "update by rewriting": (plain_docs, f"{EDIT_DOCS}; UPDATE docs SET score = 9 WHERE id = 2"),
    "update by vectors": (append_docs, EDIT_DOCS),
    "update columns": (with_deleted_blobs, "UPDATE t SET id = 5, image = 'five'"),
    "delete by rewriting": (bucketed_docs, "DELETE FROM docs WHERE id IN (1, 101)"),
    "truncate": (with_dynamic_buckets, "TRUNCATE t; INSERT INTO t VALUES (1, 1, 'new')"),
    "overwrite": (
        plain_docs,
        "SELECT paimon.drop_partition('docs', 'day=d0'); INSERT INTO docs VALUES ('d0', 5, 'u', 1)",
    ),
    "rescale": (create_orders, "SELECT paimon.rescale('orders', 3, 'tenant=1')"),
    "expire_partitions": (events_in_batches, "SELECT paimon.expire_partitions('events', '1 d')"),
    "drop_partition": (create_docs, "SELECT paimon.drop_partition('docs', 'day=d0')"),
    "restore": (with_dropped_partition, "SELECT paimon.restore_partition('docs', 'day=d0')"),
    "create_tag": (create_docs, "SELECT paimon.create_tag('docs', 'new')"),
    "delete_tag": (with_dropped_partition, "SELECT paimon.delete_tag('docs', 'first')"),
    "set_options": (create_docs, """SELECT paimon.set_options('docs', '{"owner": "us"}')"""),
    "create_table": (no_table, "SELECT paimon.create_table('LAKE', 'LAKE', 't', 'id int')"),
    "compact": (create_orders, "SELECT paimon.compact('orders', 'tenant=1')"),
    "materialize": (with_deleted_blobs, "SELECT paimon.materialize_deletion_vectors('t')"),
}
COMPACTING_CASES = {
    "dynamic": (
        with_dynamic_buckets,
        "INSERT INTO t VALUES (0, 0, 'a'), (10, 0, 'b'), (11, 1, 'c')",
        (11, 1, "java"),
    ),
    "postponed": (
        with_pending_files,
        "INSERT INTO t VALUES (4, 'a'), (10, 'b'), (11, 'c')",
        (11, "java"),
    ),
}
RECLAIMING_CASES = {
    "expire_snapshots": (
        with_dropped_partition,
        "SELECT paimon.expire_snapshots('docs', retain_max => 1)",
    ),
    "expire into changelogs": (
        with_long_lived_changelog,
        "SELECT paimon.expire_snapshots('orders', retain_max => 1)",
    ),
    "remove_orphan_files": (with_orphans, "SELECT paimon.remove_orphan_files('docs')"),
}


def faults_to_try(trace, case):
    """A kill matters only before a call that changes something."""
    writes = [call for call, effect in enumerate(trace) if effect != "r"]
    plans = {
        Fault.ERROR: range(len(trace)),
        Fault.CANCEL: range(len(trace)),
        Fault.FULL_DISK: [call for call in writes if trace[call] == "g"],
        Fault.CUT_OFF: writes,
    }
    assert writes
    for fault, calls in plans.items():
        thorough = fault == Fault.CUT_OFF and case == "expire_snapshots"
        for call in calls if thorough else sample(calls, SAMPLE_SIZE, f"{case}{fault}"):
            yield fault, call

    for call in writes if case == "delete" else sample(range(len(trace)), 1, case):
        yield Fault.TERMINATE, call

    # The server takes a while to restart.
    for call in sample(writes, case in ("insert", "expire_snapshots"), case):
        yield Fault.KILL, call


@contextmanager
def attempt(trials, statement, fault, call):
    """Yields the error, if any, the warnings, and the session, or a new one if that has ended."""
    print(fault.name, "at call", call)  # pytest shows this for a trial that fails
    trials.reset()
    with ExitStack() as sessions:
        pg = sessions.enter_context(trials.session())
        bystander = sessions.enter_context(trials.session()) if fault == Fault.KILL else None
        pid, error = pg.connection.info.backend_pid, None
        with trials.server.injecting(trials.folder, fault, call):
            try:
                pg.run(statement)
            except psycopg.Error as raised:
                error = raised
        warnings = [message.text for message in pg.take_messages("WARNING")]
        print(" ", error, warnings)
        if error is not None:
            assert error.sqlstate == SQLSTATES[fault]
        # A backend that is told to end during its commit may answer first.
        if fault != Fault.TERMINATE:
            assert pg.connection.closed == (fault == Fault.KILL)
        if bystander is not None:
            trials.server.await_recovery(bystander.connection)
            pg = sessions.enter_context(trials.session())
        elif fault == Fault.TERMINATE:
            pg = sessions.enter_context(trials.session())
            # A process cleans up after it has sent its error.
            while pg.rows(f"SELECT pid FROM pg_stat_activity WHERE pid = {pid}"):
                time.sleep(0.002)
        yield error, warnings, pg


def seen_by_java(table):
    schemas = sorted(table.path.glob("schema/schema-*"))
    if not schemas:
        return None
    files = [(file.partition, file.total_buckets, file.row_count) for file in table.data_files()]
    tags = table.system("tags").read("tag_name", "snapshot_id")
    options = json.loads(schemas[-1].read_bytes())["options"]
    return table.read(), sorted(files), tags, stored_hashes(table), options


@pytest.mark.parametrize("case", CASES)
def test_a_change_is_whole_or_absent(faulty, faulty_lake, case):
    prepare, statement = CASES[case]
    table = prepare(faulty_lake)
    statement = statement.replace("LAKE", faulty_lake.name)
    trials = Trials(faulty, faulty_lake)
    old, old_files = seen_by_java(table), files_of(table)
    trace = trials.trace(statement)
    new = seen_by_java(table)
    assert new != old
    # Java's check of bucket counts must be on before the snapshot is there.
    unfinished = [old, (*old[:-1], new[-1])] if case == "rescale" else [old]

    for fault, call in faults_to_try(trace, case):
        if case == "create_table":
            with trials.session() as pg:
                pg.run("DROP FOREIGN TABLE IF EXISTS t")
        with attempt(trials, statement, fault, call) as (error, warnings, pg):
            is_untouched = files_of(table) == old_files
            seen = old if is_untouched else seen_by_java(table)
            if error is None:
                assert seen == new
            elif fault == Fault.KILL:
                assert seen in (*unfinished, new)
            elif seen != old:
                assert seen in (*unfinished, new)
                assert warnings, "the statement failed, and did not tell what it had published"
            elif fault != Fault.CUT_OFF:
                assert is_untouched, "files were left, although they could have been removed"
            if seen in unfinished:
                pg.run(statement)
            if case != "create_table":
                remove_orphans(pg, table)
                assert pg.rows(f"TABLE {table.name}") == new[0]
            assert is_untouched or seen_by_java(table) == new


@pytest.mark.parametrize("case", COMPACTING_CASES)
def test_a_change_with_compactions_around_it_stands_if_it_says_so(faulty, faulty_lake, case):
    """Java takes over after each fault. It finishes what is left, and writes a key of ours."""
    prepare, statement, javas_row = COMPACTING_CASES[case]
    table = prepare(faulty_lake, LOOKUP)
    trials = Trials(faulty, faulty_lake)

    def taken_over():
        table.with_parallelism(3).write([javas_row])
        table.fold() if case == "postponed" else table.compact()
        rows = table.read()
        assert replay(table.stream(1), key=[0]) == rows
        return rows

    old = taken_over()
    trials.reset()
    trace = trials.trace(statement)
    new = taken_over()
    assert (len(new), javas_row in new) == (len(old) + 1, True)

    writes = [call for call, effect in enumerate(trace) if effect == "g"]
    plans = [(Fault.CUT_OFF, call) for call in sample(writes, 3 * SAMPLE_SIZE, case)]
    for fault in (Fault.ERROR, Fault.TERMINATE):
        plans += [(fault, call) for call in sample(writes, SAMPLE_SIZE, f"{case}{fault}")]
    outcomes = set()
    for fault, call in plans:
        with attempt(trials, statement, fault, call) as (error, warnings, pg):
            left = [path for path in remove_orphans(pg, table) if not path.endswith(".tmp")]
            assert fault == Fault.CUT_OFF or left == []
            assert pg.rows("TABLE t") == table.read()
        rows = taken_over()
        if error is None or rows != old:
            assert rows == new
            assert error is None or warnings, "it failed, and did not tell what it had published"
        outcomes.add((error is None, bool(warnings)))
    assert {(False, False), (True, True)} <= outcomes


def test_a_cancel_comes_before_the_snapshot_or_not_at_all(faulty, faulty_lake):
    prepare, statement = CASES["insert"]
    table = prepare(faulty_lake)
    trials = Trials(faulty, faulty_lake)
    old_files = files_of(table)
    for call in reversed(range(len(trials.trace(statement)))):
        with attempt(trials, statement, Fault.CANCEL, call) as (error, warnings, _):
            if error is not None:
                assert (files_of(table), warnings) == (old_files, [])
                return
    pytest.fail("no cancel took effect")


@pytest.mark.parametrize("case", RECLAIMING_CASES)
def test_reclaiming_leaves_all_readable_and_finishes_on_the_next_call(faulty, faulty_lake, case):
    prepare, statement = RECLAIMING_CASES[case]
    table = prepare(faulty_lake)
    trials = Trials(faulty, faulty_lake)
    readable, before = everything_readable(table), listing(table).keys()
    trace = trials.trace(statement)
    after = listing(table).keys()
    assert before - after

    for fault, call in faults_to_try(trace, case):
        with attempt(trials, statement, fault, call) as (error, _, pg):
            if before - listing(table).keys():
                assert everything_readable(table).items() <= readable.items()
            if error is not None:
                pg.run(statement)
        assert {path for path in listing(table) if not path.endswith(".tmp")} == after
