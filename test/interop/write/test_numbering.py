"""The sequence numbers of a write by key, and what its commit checks about them."""

import pytest

from interop.maintain.jobs import job_stopped
from support.checks import CONFLICT, NOT_IMPLEMENTED, fails
from support.judge import Change
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.tables import create_keyed

NEW_KEY = -(2**62)
FIRST_ROW = {"merge-engine": "first-row"}
NUMBERED = {"table-read.sequence-number.enabled": "true"}


def numbers(table):
    """By the last column of the key, as Java reads them."""
    return dict(table.system("audit_log").read("k", "_SEQUENCE_NUMBER"))


def bounds(table):
    return sorted((file.min_sequence, file.max_sequence) for file in table.data_files())


def test_a_record_is_numbered_just_above_its_key(lake, pg):
    table = create_keyed(lake, options=NO_COMPACTION | NUMBERED)
    table.checkpoint([(k, "job") for k in range(10)])
    table.checkpoint([Change("-D", (3, None)), (9, "job"), (9, "job")])
    with pg.transaction():
        pg.insert("t", [(0, "a"), (3, "a"), (20, "a")])
        pg.run("UPDATE t SET v = 'b' WHERE k IN (0, 20)")
        pg.run("DELETE FROM t WHERE k = 5")
    assert numbers(table) == {k: k for k in range(9)} | {0: 2, 3: 11, 5: 6, 9: 12, 20: NEW_KEY + 1}
    assert bounds(table)[:3] == [(NEW_KEY - 5, 12), (NEW_KEY - 4, 12), (NEW_KEY - 3, 12)]
    assert table.look_up([(0,), (3,), (5,), (20,)]) == [(0, "b"), (3, "a"), (20, "b")]


def test_a_load_where_no_job_writes_reads_nothing(lake, pg):
    table = create_keyed(lake)
    table.write([(k, "a") for k in range(5)])
    with pg.tracing_files() as trace:
        for value in "bc":
            pg.insert("t", [(k, value) for k in range(5)])
    assert [path for path in trace.read if path.name.startswith("data-")] == []
    assert bounds(table) == [(0, 4), (5, 5), (6, 6)]


def test_a_change_of_one_key_reads_only_the_files_that_can_hold_it(lake, pg):
    table = create_keyed(lake, options=NO_COMPACTION)
    for start in range(0, 50, 10):
        table.checkpoint([(k, "job") for k in range(start, start + 10)])
    [holder] = [file.path for file in table.data_files() if file.min_sequence == 20]
    with pg.transaction():
        for k in [*range(20, 29), 25, 25]:
            pg.insert("t", [(k, "ours")])
        with pg.tracing_files() as trace:
            pg.insert("t", [(25, "last")])
    read = [path for path in trace.read if path.name.startswith("data-")]
    assert len(read) == 2
    assert holder in read
    assert table.read(where={"k": 25}) == [(25, "last")]


@pytest.mark.parametrize("pruning", ["on", "off"])
@pytest.mark.parametrize("key", [["k"], ["tenant", "k"]], ids="-".join)
def test_more_keys_than_fit_in_memory(lake, pg, key, pruning):
    table = create_keyed(lake, "tenant STRING, k INT, v INT", NUMBERED, key)
    load = "INSERT INTO t SELECT 'a long name ' || k / 20000, k, 0 FROM generate_series(0, 39999) k"
    pg.run(load)
    pg.run(f"{load} WHERE k % 3 = 0")
    pg.set("maintenance_work_mem", "1MB")
    pg.set("paimon_fdw.enable_file_pruning", pruning)
    assert pg.run("UPDATE t SET v = 1 WHERE k % 2 = 0") == 20000
    assert numbers(table) == {k: (k % 3 == 0) + (k % 2 == 0) for k in range(40000)}

    for theirs, conflicts in [("k % 2 = 1", False), ("k % 2 = 1 OR k = 39998", True)]:
        pg.run("BEGIN")
        pg.run("UPDATE t SET v = v + 1 WHERE k % 2 = 0")
        table.write(pg.rows(f"SELECT tenant, k, 9 FROM t WHERE k >= 39000 AND ({theirs})"))
        if conflicts:
            with fails(CONFLICT, "one of its keys"):
                pg.run("COMMIT")
        else:
            pg.run("COMMIT")
    assert pg.value("SELECT count(*) FROM t WHERE v = 2") == 19999


@pytest.mark.parametrize(
    "options", [{}, DELETION_VECTORS, {"changelog-producer": "lookup"}], ids=str
)
def test_the_key_that_the_job_wrote_last_is_compacted_to_its_floor(lake, pg, options):
    table = create_keyed(lake, "k INT, v INT", NO_COMPACTION | NUMBERED | options)
    table.checkpoint([(1, 0), (2, 0)])
    table.prepare_checkpoint([(2, 100)])
    for value in (1, 2, 3):
        assert pg.run("UPDATE t SET v = v + 1") == 2
        lake.confirm(table, [(1, value), (2, value)])
        assert numbers(table) == {1: 1, 2: 1}
    table.commit_checkpoint()
    pg.call("compact", "t")
    lake.confirm(table, [(1, 3), (2, 100)])


def test_beside_a_compactor_such_a_key_must_wait_for_the_next_row(lake, pg):
    table = create_keyed(lake, options=NO_COMPACTION | {"num-sorted-run.compaction-trigger": "2"})
    for _ in range(3):
        table.checkpoint([(1, "job"), (2, "job")])
    table.prepare_compaction().commit(stream_checkpoint=1)
    with fails(CONFLICT, "another row", "jobs_are_stopped"):
        pg.run("UPDATE t SET v = 'ours'")
    table.checkpoint([(3, "job")])
    assert pg.run("UPDATE t SET v = 'ours' WHERE k < 3") == 2

    # A delete may tie with the job's next record.
    table.prepare_checkpoint([(3, "back")])
    assert pg.run("DELETE FROM t WHERE k = 3") == 1
    assert table.look_up([(3,)]) == []
    table.commit_checkpoint()
    assert pg.rows("TABLE t") == table.read() == [(1, "ours"), (2, "ours"), (3, "back")]
    assert table.look_up([(3,)]) == [(3, "back")]

    with fails(CONFLICT, "jobs_are_stopped"):
        pg.run("UPDATE t SET v = 'stopped'")
    with job_stopped(pg, table):
        pg.run("UPDATE t SET v = 'stopped'")
    table.checkpoint([(3, "resumed")])
    lake.confirm(table, [(1, "stopped"), (2, "stopped"), (3, "resumed")])


def test_a_delete_does_not_tie_beside_a_release_that_would_let_it_win(lake, pg):
    table = create_keyed(lake).seen_by(lake.oldest)
    table.checkpoint([(1, "a"), (2, "a")])
    table.prepare_checkpoint([(2, "back")])
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    with fails(CONFLICT, "another row"):
        pg.run("DELETE FROM t")
    table.commit_checkpoint()
    lake.confirm(table, [(2, "back")])


def test_statements_keep_their_order_under_snapshot_ordering(lake, pg):
    options = NO_COMPACTION | {"sequence.snapshot-ordering": "true"}
    table = create_keyed(lake, options=options)
    table.write([(1, "a"), (2, "a")])
    with pg.transaction():
        for value in "bcd":
            pg.run(f"UPDATE t SET v = v || '{value}'")
        pg.run("DELETE FROM t WHERE k = 2")
        pg.insert("t", [(3, "e")])
    assert bounds(table) == [(1, 1), (2, 2)]
    assert len(list(table.path.glob("bucket-0/*"))) == 2
    lake.confirm(table, [(1, "abcd"), (3, "e")])

    lake.create("k INT, v INT", name="u", primary_key=["k"], options=options | FIRST_ROW)
    with fails(NOT_IMPLEMENTED, "twice"), pg.transaction():
        for value in "12":
            pg.insert("u", [(1, int(value))])


def test_a_bucket_that_the_job_has_closed_has_no_floor(lake, pg):
    table = create_keyed(lake, options=NO_COMPACTION)
    table.checkpoint([(1, "job")])
    for _ in range(3):
        table.checkpoint([])
    pg.run("UPDATE t SET v = 'ours'")
    assert table.snapshot()["commitKind"] == "APPEND"
    table.checkpoint([(1, "again")])
    lake.confirm(table, [(1, "again")])


@pytest.mark.parametrize("declared", [False, True])
def test_a_job_that_has_not_committed_yet(lake, pg, declared):
    """It shows itself before our commit, or is declared and shows itself afterwards."""
    table = create_keyed(lake, options=NO_COMPACTION)
    table.write([(1, "batch")])
    table.prepare_checkpoint([(1 if declared else 2, "job")])
    if declared:
        pg.run("ALTER FOREIGN TABLE t OPTIONS (java_writers 'write-only')")
    with pg.transaction():
        for value in "abc":
            pg.insert("t", [(1, value)])
        if not declared:
            table.commit_checkpoint()
            table.prepare_checkpoint([(1, "job")])
    assert table.read(where={"k": 1}) == [(1, "c")]
    table.commit_checkpoint()
    assert table.read(where={"k": 1}) == [(1, "job")]


def test_a_job_that_counts_on_from_our_negative_numbers(lake, pg):
    table = create_keyed(lake, options=NO_COMPACTION)
    pg.run("ALTER FOREIGN TABLE t OPTIONS (java_writers 'write-only')")
    for _ in range(2):
        pg.insert("t", [(1, "ours"), (2, "ours")])
    pg.run("ALTER FOREIGN TABLE t OPTIONS (DROP java_writers)")
    table.compact()
    table.prepare_checkpoint([(3, "job"), (1, "job")])
    pg.insert("t", [(1, "unaware")])
    table.commit_checkpoint()
    assert max(bounds(table))[1] == NEW_KEY + 3
    lake.confirm(table, [(1, "job"), (2, "ours"), (3, "job")])

    for statements in (1, 2):
        with pg.transaction():
            pg.run("TRUNCATE t")
            for _ in range(statements):
                pg.insert("t", [(1, "overwritten"), (2, "overwritten")])
        table.checkpoint([(1, "later")])
        lake.confirm(table, [(1, "later"), (2, "overwritten")])


def test_a_rival_is_found_although_a_compaction_has_dropped_its_delete(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a"), (2, "a"), (3, "a")])
    with pg.transaction():
        pg.run("UPDATE t SET v = 'b' WHERE k <> 2")
        table.write([Change("-D", (2, None))])
        table.compact()
    with fails(CONFLICT, "snapshot 5", "one of its keys"), pg.transaction():
        pg.run("UPDATE t SET v = 'c'")
        table.write([Change("-D", (3, None))])
        table.compact()
    lake.confirm(table, [(1, "b")])


def test_an_update_does_not_bring_back_a_row_that_an_overwrite_removed(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])
    with fails(CONFLICT, "OVERWRITE", "removed rows"), pg.transaction():
        pg.run("UPDATE t SET v = 'b'")
        table.overwrite([(2, "a")])
    with pg.transaction():
        pg.insert("t", [(3, "b")])
        table.overwrite([(4, "a")])
    lake.confirm(table, [(3, "b"), (4, "a")])


def test_once_the_history_has_expired_only_an_insert_can_go_on(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])

    def race(statement, key):
        with pg.transaction():
            pg.run(statement)
            for _ in range(2):
                table.write([(key, "theirs")])
            table.expire_snapshots()

    pg.set("paimon_fdw.jobs_are_stopped", True)
    race("INSERT INTO t VALUES (1, 'ours')", 2)
    with fails(CONFLICT, "has expired"):
        race("INSERT INTO t VALUES (2, 'ours')", 2)
    with fails(CONFLICT, "has expired"):
        race("UPDATE t SET v = 'again' WHERE k = 1", 3)
    lake.confirm(table, [(1, "ours"), (2, "theirs"), (3, "theirs")])


def test_a_delete_beside_a_job_that_compacts_warns_of_lookups(lake, pg):
    table = create_keyed(lake)
    table.checkpoint([(1, "a"), (2, "a")])
    with pg.transaction():
        for k in (1, 2):
            pg.run(f"DELETE FROM t WHERE k = {k}")
    [warning] = pg.take_messages("WARNING")
    assert "lookup joins" in warning.detail

    pg.call("set_options", "t", NO_COMPACTION)
    table.resume_job()
    table.checkpoint([(1, "b"), (3, "b")])
    pg.run("DELETE FROM t WHERE k = 1")
    assert pg.take_messages("WARNING") == []
    lake.confirm(table, [(3, "b")])
