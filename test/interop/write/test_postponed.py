"""Postponed buckets: paimon.compact folds pending files, and so does every change beforehand."""

from random import Random

import pytest

from support.checks import CONFLICT, NOT_IMPLEMENTED, fails, published_kinds, unchanged
from support.judge import Change, JavaError, replay, replay_upserts
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import remove_orphans
from support.seeds import SEEDS

TWO_BUCKETS = {"postpone.default-bucket-num": "2"}
INPUT = {"changelog-producer": "input"}
LOOKUP = {"changelog-producer": "lookup"}
CDC = LOOKUP | DELETION_VECTORS
SUMS = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}
BY_SNAPSHOT = NO_COMPACTION | {"sequence.snapshot-ordering": "true"}


def create(lake, options=TWO_BUCKETS, name="t"):
    return lake.create(
        "p INT, k INT, v INT",
        name=name,
        primary_key=["p", "k"],
        partitioned_by=["p"],
        options={"bucket": "-2"} | options,
    )


def pending(table):
    """The partitions that have pending files."""
    return sorted({file.partition[0] for file in table.data_files() if file.bucket == -2})


def bucket_counts(table):
    files = [file for file in table.data_files() if file.bucket >= 0]
    return sorted({(file.partition[0], file.total_buckets) for file in files})


ENGINES = {
    "plain": ({"postpone.target-size-per-bucket": "600 b"}, ["+I", "-U", "+U", "-D"]),
    "input": (INPUT | {"postpone.target-row-num-per-bucket": "9"}, ["+I", "-U", "+U", "-D"]),
    "cdc": (CDC | TWO_BUCKETS | {"sequence.field": "v"}, ["+I", "+U", "-D"]),
    "sums": (SUMS | LOOKUP, ["+I", "+I", "-U"]),
    "partial": ({"merge-engine": "partial-update"}, ["+I"]),
    "first row": (LOOKUP | TWO_BUCKETS | {"merge-engine": "first-row"}, ["+I"]),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_compact_folds_as_java_does(lake, pg, engine):
    (options, kinds), rng = ENGINES[engine], Random(engine)
    ours, theirs = create(lake, options), create(lake, options, "theirs")

    def write():
        for _ in range(2):
            rows = [(n % 2, rng.randrange(9), rng.choice([None, 1, 2, 3])) for n in range(24)]
            changes = [Change(rng.choice(kinds), row) for row in rows]
            ours.write(changes)
            theirs.write(changes)

    def changes(table):
        return sorted(table.stream(1), key=lambda change: change[1:3])

    for _ in range(2):
        write()
        pg.call("compact", "t")
        assert published_kinds(pg)[0] == "COMPACT"
        theirs.fold()
        lake.confirm(ours, theirs.read())
        assert pending(ours) == []
        assert bucket_counts(ours) == bucket_counts(theirs)
    write()
    ours.fold()
    theirs.fold()
    lake.confirm(ours, theirs.read())
    assert changes(ours) == changes(theirs)


def test_what_compact_reports(lake, pg):
    table = create(lake)
    table.write([(1, 1, 1), (1, 1, 2), (1, 2, 1), (2, 1, 1)])
    with unchanged(table):
        [planned] = pg.call("compact", "t", {"p": 1}, dry_run=True)
    assert (planned["files_before"], planned["rows_before"], planned["rows_after"]) == (1, 3, None)
    [done] = pg.call("compact", "t", {"p": 1})
    assert (done["files_before"], done["rows_before"], done["rows_after"]) == (1, 3, 2)
    assert done["files_after"] == len(table.data_files()) - 1
    assert pending(table) == [2]


def test_the_later_commit_wins_whatever_the_clocks_say(lake, pg):
    table = create(lake)
    late = table.prepare_write([(1, 1, 2)])
    table.write([(1, 1, 1)])
    late.commit()
    pg.call("compact", "t")
    lake.confirm(table, [(1, 1, 2)])

    # Once its snapshot has expired, a file comes first.
    for v in (3, 4, 5):
        table.write([(1, 1, v), (1, v, v), (1, v + 1, v)])
    table.expire_snapshots(keep=1)
    pg.call("compact", "t")
    lake.confirm(table, [(1, 1, 5), (1, 3, 3), (1, 4, 4), (1, 5, 5), (1, 6, 5)])


def test_a_fold_that_exceeds_the_memory(lake, pg):
    table = create(lake, SUMS | TWO_BUCKETS)
    for _ in range(2):
        table.write((1, n % 7000, 1) for n in range(14_000))
    pg.set("maintenance_work_mem", "1MB")
    pg.call("compact", "t")
    lake.confirm(table, [(1, k, 4) for k in range(7000)])


HISTORIES = {"plain": {}, "input": INPUT, "cdc": CDC | TWO_BUCKETS, "by snapshot": BY_SNAPSHOT}


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("name", HISTORIES)
def test_a_history_beside_a_job(lake, pg, name, seed):
    table, rng, model = create(lake, HISTORIES[name]), Random(f"{name} {seed}"), {}

    def rows(*partitions):
        return sorted((p, k, v) for (p, k), v in model.items() if p in partitions)

    for step in range(12):
        records = [(rng.choice("++-"), rng.randrange(2), rng.randrange(6)) for _ in range(4)]
        table.checkpoint(
            Change("+I" if sign == "+" else "-D", (p, k, step)) for sign, p, k in records
        )
        for sign, p, k in records:
            model[p, k] = step
            if sign == "-":
                del model[p, k]

        p, k = rng.randrange(2), rng.randrange(6)
        if step % 4 == 0:
            pg.copy("t", [(p, k, -step)])
            model[p, k] = -step
        elif step % 4 == 1:
            keys = [key for key in model if key[0] == p and key[1] >= k]
            assert pg.run(f"UPDATE t SET v = v + 100 WHERE p = {p} AND k >= {k}") == len(keys)
            model |= {key: model[key] + 100 for key in keys}
        elif step % 4 == 2:
            keys = [key for key in model if key[0] == p and key[1] <= k]
            assert pg.run(f"DELETE FROM t WHERE p = {p} AND k <= {k}") == len(keys)
            model = {key: v for key, v in model.items() if key not in keys}
        elif step == 7:
            pg.call("compact", "t")
        else:
            table.fold()
        assert pg.rows(f"SELECT * FROM t WHERE p = {p}") == table.read(where={"p": p}) == rows(p)
    table.stop_job()
    lake.confirm(table, rows(0, 1))
    assert (replay if name == "cdc" else replay_upserts)(table.stream(1), key=[0, 1]) == rows(0, 1)
    assert pg.take_messages("WARNING") == []


@pytest.mark.also_on_s3
def test_a_change_folds_only_what_it_can_touch(lake, pg):
    table = create(lake, CDC)
    table.write((p, k, 0) for p in range(5) for k in range(2))
    with unchanged(table):
        assert pg.rows("TABLE t") == []
        pg.run("EXPLAIN DELETE FROM t")
        with pg.transaction(end="ROLLBACK"):
            assert pg.run("DELETE FROM t") == 10

    with pg.transaction():
        pg.insert("t", [(0, 1, 1)])
        pg.run("SAVEPOINT s; DELETE FROM t WHERE p IN (1, 2); ROLLBACK TO s")
        assert pg.run("DELETE FROM t WHERE p = 1 AND k IN (SELECT k + 1 FROM t WHERE p = 3)") == 1
        assert pg.run("UPDATE t SET v = v + 1 WHERE p = 0") == 2
        expected = [(0, 0, 1), (0, 1, 2), (1, 0, 0), (3, 0, 0), (3, 1, 0)]
        assert pg.rows("TABLE t") == expected
    assert published_kinds(pg) == ["COMPACT", "APPEND", "COMPACT"]
    lake.confirm(table, expected)
    assert pending(table) == [2, 4]

    assert pg.run("DELETE FROM t WHERE v = 7") == 0
    assert published_kinds(pg) == ["COMPACT"]
    assert pending(table) == []
    assert remove_orphans(pg, table) == []


def test_a_trigger_that_rolls_back_keeps_the_statements_fold(lake, pg):
    table = create(lake)
    table.write((p, 0, 0) for p in range(3))
    pg.run("""
        CREATE FUNCTION attempt() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            DELETE FROM t;
            RAISE division_by_zero;
        EXCEPTION WHEN division_by_zero THEN RETURN NEW;
        END $$;
        CREATE TRIGGER attempt BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION attempt()
    """)
    pg.insert("t", [(0, 0, 1), (1, 1, 1)])
    lake.confirm(table, [(0, 0, 1), (1, 0, 0), (1, 1, 1)])
    assert pending(table) == [2]
    assert remove_orphans(pg, table) == []


def test_the_count_of_a_new_partition(lake, pg):
    table = create(lake, {"postpone.target-row-num-per-bucket": "10"})
    table.write((1, k, 0) for k in range(15))
    pg.run("INSERT INTO t SELECT p, k, 1 FROM generate_series(1, 2) p, generate_series(0, 34) k")

    # The job's rows for it come too late to have a say.
    with pg.transaction():
        pg.insert("t", [(2, 35, 1), (3, 0, 1)])
        table.write((3, k, 1) for k in range(1, 36))
    assert bucket_counts(table) == [(1, 2), (2, 4), (3, 1)]

    table.write((p, k, 2) for p in (1, 2, 3) for k in range(36))
    table.fold()
    lake.confirm(table, [(p, k, 2) for p in (1, 2, 3) for k in range(36)])


@pytest.mark.parametrize("options", [{}, CDC], ids=["plain", "cdc"])
def test_files_that_become_pending_during_the_transaction(lake, pg, options):
    table = create(lake, options)
    table.checkpoint([(1, 1, 1), (1, 2, 1)])
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 1")
        table.checkpoint([(1, 2, 2), (2, 1, 2)])
    assert published_kinds(pg)[:3] == ["COMPACT", "COMPACT", "APPEND"]
    lake.confirm(table, [(1, 2, 2)])
    assert pending(table) == [2]

    # The job's row is older than the delete, and yet would outlast it.
    with fails(CONFLICT), pg.transaction():
        pg.run("DELETE FROM t WHERE p = 1")
        table.checkpoint([(1, 2, 3)])
    assert pg.run("DELETE FROM t WHERE p = 1") == 1

    with pg.transaction():
        pg.call("compact", "t")
        table.checkpoint([(2, 1, 4)])
    lake.confirm(table, [(2, 1, 2)])
    table.stop_job()
    table.fold()
    lake.confirm(table, [(2, 1, 4)])
    assert remove_orphans(pg, table) == []


def test_under_snapshot_ordering_the_later_commit_needs_no_retry(lake, pg):
    table = create(lake, BY_SNAPSHOT)
    table.write([(1, 1, 1), (1, 2, 1)])
    with pg.transaction():
        pg.insert("t", [(1, 1, 2)])
        assert pg.rows("TABLE t") == [(1, 1, 2), (1, 2, 1)]
        table.write([(1, 1, 3), (1, 2, 3)])
    lake.confirm(table, [(1, 1, 2), (1, 2, 3)])


@pytest.mark.parametrize("statement", ["SELECT paimon.compact('t')", "UPDATE t SET v = v + 10"])
def test_of_two_folds_only_one_commits(lake, pg, statement):
    table = create(lake)
    table.write([(1, 1, 1)])
    with fails(CONFLICT), pg.transaction():
        pg.run(statement)
        table.fold()
    lake.confirm(table, [(1, 1, 1)])

    table.write([(1, 1, 2)])
    javas = table.prepare_fold()
    pg.run(statement)
    with pytest.raises(JavaError, match=r"conflict|Giving up"):
        javas.commit()
    lake.confirm(table, [(1, 1, 12 if "UPDATE" in statement else 2)])


@pytest.mark.parametrize("options", [SUMS, SUMS | CDC], ids=["plain", "cdc"])
def test_a_replaced_row_does_not_come_back(lake, pg, options):
    table = create(lake, options)
    table.write([(1, 1, 1), (1, 2, 1), (1, 2, 1)])
    with pg.transaction():
        assert pg.run("DELETE FROM t WHERE k = 1") == 1
        assert pg.run("UPDATE t SET v = v * 10") == 1
    lake.confirm(table, [(1, 2, 20)])

    with fails(CONFLICT), pg.transaction():
        pg.run("DELETE FROM t")
        table.write([(1, 2, 1)])
    table.fold()
    lake.confirm(table, [(1, 2, 21)])


def test_a_fold_cannot_follow_a_rescale(lake, pg):
    table = create(lake)
    pg.insert("t", [(1, 1, 1)])
    table.write([(1, 2, 1)])
    with unchanged(table), fails(NOT_IMPLEMENTED, "Commit first"), pg.transaction():
        pg.call("rescale", "t", 4)
        pg.run("DELETE FROM t")


def test_a_key_that_is_pending_in_another_partition(lake, pg):
    table = lake.create(
        "p INT, k INT", primary_key=["k"], partitioned_by=["p"], options={"bucket": "-2"}
    )
    table.write([(1, 1)])
    with unchanged(table), fails(NOT_IMPLEMENTED, "two partitions"):
        pg.insert("t", [(2, 1)])
    pg.insert("t", [(2, 2)])
    lake.confirm(table, [(1, 1), (2, 2)])


def test_a_key_that_becomes_pending_in_another_partition(lake, pg):
    table = lake.create(
        "p INT, k INT", primary_key=["k"], partitioned_by=["p"], options={"bucket": "-2"}
    )
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(2, 5)])
        table.write([(1, 1), (1, 5), (1, 2)])  # its entry has the keys 1 and 2
    table.fold()
    lake.confirm(table, [(1, 1), (1, 2), (1, 5)])


@pytest.mark.parametrize("options", [{}, CDC], ids=["plain", "cdc"])
def test_the_fold_at_commit_keeps_a_column_that_was_added_meanwhile(lake, pg, options):
    table = create(lake, options)
    with pg.transaction():
        pg.insert("t", [(1, 1, 1)])
        table.add_column("w", "INT")
        table.write([(1, 2, 2, 2)])
    lake.import_table(table)
    lake.confirm(table, [(1, 1, 1, None), (1, 2, 2, 2)])
