"""Upserts, UPDATE and DELETE on primary-key tables."""

import pytest

from support.checks import BAD_ARGUMENT, CONFLICT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import Change, JavaError
from support.judge.layouts import DELETION_VECTORS
from support.tables import ORDERS, create_keyed

SUMMING = {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}


def test_the_last_row_of_a_statement_wins(lake, pg):
    table = create_keyed(lake)
    assert pg.insert("t", [(2, "a"), (1, "b"), (2, "c")]) == 3
    [file] = table.data_files()
    assert (file.row_count, file.level, file.min_sequence, file.max_sequence) == (2, 0, 0, 0)
    lake.confirm_and_build_on(table, [(1, "b"), (2, "c")], (3, "d"))


def test_one_statement_sums_its_own_rows(lake, pg):
    table = create_keyed(lake, "k INT, n INT", SUMMING)
    pg.insert("t", [(1, 2), (1, 3)])
    lake.confirm(table, [(1, 5)])
    table.compact()
    assert table.read(where={"n": 5}) == [(1, 5)]


def test_update_and_delete_in_a_rescaled_partition(lake, pg, orders):
    pg.call("rescale", "orders", bucket_num=5, partition="tenant=1")
    updated = pg.rows("UPDATE orders SET status = status || '!' WHERE id = 3 RETURNING *")
    assert updated == [(1, 3, "paid!"), (2, 3, "paid!")]
    deleted = pg.rows("DELETE FROM orders WHERE id < 3 RETURNING *")
    assert deleted == [order for order in ORDERS if order[1] < 3]
    assert sum(file.delete_row_count for file in orders.data_files() if file.partition == (1,)) == 2
    lake.confirm(orders, updated + [order for order in ORDERS if order[1] > 3])


def test_a_join_that_names_a_row_twice(lake, pg, orders):
    twice = "(VALUES (1), (1), (2)) AS wanted (id) WHERE orders.id = wanted.id"
    assert pg.run(f"UPDATE orders SET status = 'x' FROM {twice}") == 4
    assert pg.run(f"DELETE FROM orders USING {twice}") == 4
    lake.confirm_and_build_on(orders, [row for row in ORDERS if row[1] > 2], (1, 1, "back"))


def test_every_row_of_many_batches_is_updated_once(lake, pg):
    table = create_keyed(lake, "k INT, n INT", {"bucket": "2"})
    pg.run("INSERT INTO t SELECT generate_series(1, 9000), 0")
    with pg.transaction():
        for _ in range(2):
            assert pg.run("UPDATE t SET n = n + 1") == 9000
        assert pg.run("DELETE FROM t WHERE k > 100") == 8900
    lake.confirm(table, [(k, 2) for k in range(1, 101)])


@pytest.mark.parametrize("column", ["id", "tenant"])
def test_the_key_cannot_change(pg, orders, column):
    with unchanged(orders), fails(NOT_IMPLEMENTED, column):
        pg.run(f"UPDATE orders SET {column} = {column} + 1000")


def test_a_sequence_field_decides(lake, pg):
    table = create_keyed(lake, "k INT, version INT, v STRING", {"sequence.field": "version"})
    pg.insert("t", [(1, 5, "a"), (1, 4, "stale"), (2, 5, "b")])
    pg.insert("t", [(1, 3, "stale")])
    pg.run("UPDATE t SET v = v || '!'")
    pg.run("DELETE FROM t WHERE k = 2")
    lake.confirm(table, [(1, 5, "a!")])


def test_rowkind_field(lake, pg):
    table = create_keyed(lake, options={"rowkind.field": "v"})
    pg.insert("t", [(1, "+I"), (2, "+i"), (3, "+U"), (1, "-d")])
    with fails(BAD_ARGUMENT, "rowkind.field"):
        pg.insert("t", [(4, None)])
    lake.confirm(table, [(2, "+i"), (3, "+U")])


@pytest.mark.parametrize("options", [SUMMING, {"merge-engine": "partial-update"}])
def test_a_deleted_key_starts_afresh(lake, pg, options):
    removal = {f"{options['merge-engine']}.remove-record-on-delete": "true"}
    table = create_keyed(lake, "k INT, n INT, v STRING", options | removal)
    pg.insert("t", [(1, 5, "old"), (2, 5, "old")])
    pg.run("DELETE FROM t")
    pg.insert("t", [(1, 1, None)])
    lake.confirm_and_build_on(table, [(1, 1, None)], (3, 3, "new"))


def test_there_is_no_on_conflict(pg, orders):
    with unchanged(orders), fails(NOT_IMPLEMENTED, "ON CONFLICT"):
        pg.run("INSERT INTO orders VALUES (1, 1) ON CONFLICT DO NOTHING")


def test_an_aggregate_function_that_we_lack(lake, pg):
    options = {"merge-engine": "aggregation", "fields.v.aggregate-function": "primary-key"}
    table = create_keyed(lake, "k INT, v BYTES", options)
    with fails(NOT_IMPLEMENTED, "primary-key"):
        pg.insert("t", [(1, None)])
    table.write([(1, None)])
    table.write([(1, None)])
    with fails(NOT_IMPLEMENTED, "primary-key"):
        pg.rows("TABLE t")
    assert pg.rows("SELECT k FROM t") == [(1,)]


def test_a_delete_survives_a_java_writer_that_has_not_seen_it(lake, pg):
    table = create_keyed(lake, options=DELETION_VECTORS)
    table.write([(1, "a"), (2, "b")])
    in_flight = table.prepare_write([(3, "c")])
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    in_flight.commit()
    table.compact()
    lake.confirm(table, [(2, "b"), (3, "c")])


@pytest.mark.parametrize("job_commits_first", [True, False])
def test_a_delete_beside_an_open_writer_that_compacts(lake, pg, job_commits_first):
    """Once the job can be seen, the delete is refused, before or at COMMIT."""
    table = create_keyed(lake, options=DELETION_VECTORS)
    table.write([(1, "a"), (2, "b")])
    table.prepare_checkpoint([(3, "c")])
    if job_commits_first:
        table.commit_checkpoint()
    with fails(WRONG_STATE, "streaming job", "savepoint"), pg.transaction():
        pg.run("DELETE FROM t WHERE k = 1")
        table.commit_checkpoint()
    lake.confirm(table, [(1, "a"), (2, "b"), (3, "c")])

    pg.run("SET LOCAL paimon_fdw.jobs_are_stopped = on; DELETE FROM t WHERE k = 1")
    table.resume_job()
    table.checkpoint([(4, "d")])
    table.stop_job()
    table.compact()
    lake.confirm(table, [(2, "b"), (3, "c"), (4, "d")])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"merge-engine": "partial-update"},
        {"file-index.bitmap.columns": "v", "file-index.in-manifest-threshold": "1 mb"},
    ],
    ids=["by a record", "replaced", "embedded index"],
)
def test_an_unseen_compaction_conflicts_with_a_row_marked_meanwhile(lake, pg, options):
    table = create_keyed(lake, options=DELETION_VECTORS | options)
    table.write([(1, "a"), (2, "b")])
    # So many that its compaction takes the older file too.
    new_rows = [(k, f"v{k}") for k in range(3, 100)]
    table.prepare_checkpoint(new_rows)
    pg.run("DELETE FROM t WHERE k = 1")
    with pytest.raises(JavaError, match="conflicts detected"):
        table.commit_checkpoint()
    table.stop_job()

    # The job has committed its rows, and only its compaction has failed.
    pg.run("SET LOCAL paimon_fdw.jobs_are_stopped = on; UPDATE t SET v = 'x' WHERE k = 3")
    lake.confirm(table, [(2, "b"), (3, "x"), *new_rows[1:]])


@pytest.mark.parametrize(
    "options", [{}, {"file-index.bitmap.columns": "v"}], ids=["plain", "indexed"]
)
def test_a_batch_compaction_conflicts_with_each_later_delete(lake, pg, options):
    table = create_keyed(lake, options=DELETION_VECTORS | options)
    table.write((k, f"v{k % 2}") for k in range(6))
    for key in range(3):
        compaction = table.prepare_compaction() if key > 0 else None
        pg.run(f"DELETE FROM t WHERE k = {key}")
        if compaction:
            with pytest.raises(JavaError, match="conflicts detected"):
                compaction.commit()
    table.expire_snapshots()
    for judge in (lake.newest, lake.oldest):
        assert table.seen_by(judge).read("k", where={"v": "v1"}) == [(3,), (5,)]
    assert pg.rows("SELECT k FROM t WHERE v = 'v1'") == [(3,), (5,)]
    lake.confirm_and_build_on(table, [(3, "v1"), (4, "v0"), (5, "v1")], (6, "v0"))


@pytest.mark.parametrize("partitioned_by", [[], ["p"]], ids=["one bucket", "across partitions"])
def test_a_file_that_another_cluster_marks_has_no_new_keys(lake, pg, twin, partitioned_by):
    options = {"merge-engine": "partial-update", "bucket": "-1" if partitioned_by else "1"}
    table = lake.create(
        "k INT, p INT, v INT",
        primary_key=["k"],
        partitioned_by=partitioned_by,
        options=DELETION_VECTORS | options,
    )
    table.write([(1, 1, 0), (2, 1, 0), (9, 1, 0)])
    twin.import_table(table)
    row = (5, 2, 7) if partitioned_by else (2, 1, 7)
    with pg.transaction():
        pg.insert("t", [row])
        twin.pg.run("DELETE FROM t WHERE k = 1")
    lake.confirm(table, {2: (2, 1, 0), 9: (9, 1, 0), row[0]: row}.values())


def test_pending_rows_outlast_a_rescale_and_a_later_delete_wins(lake, pg):
    table = create_keyed(lake, options={"bucket": "-2"})
    table.write([(1, "a"), (2, "b"), (3, "c")])
    pg.call("rescale", "t", bucket_num=2)
    lake.confirm(table, [])
    assert pg.run("DELETE FROM t WHERE k = 1") == 1
    table.fold()
    lake.confirm(table, [(2, "b"), (3, "c")])


def test_vectors_enabled_without_a_full_compaction(lake, pg):
    options = {"changelog-producer": "lookup", "deletion-vectors.modifiable": "true"}
    table = create_keyed(lake, options=options)
    table.write((k, f"padding {k}") for k in range(1, 3000))
    for commit in range(6):
        table.write([(1, f"version {commit}")])
    table.set_option("deletion-vectors.enabled", "true")
    assert pg.rows("SELECT v FROM t WHERE k = 1") == [("version 5",)]


@pytest.mark.parametrize("removal", ["partition dropped", "delete compacted away"])
def test_a_repeatable_update_brings_no_row_back(lake, pg, other_pg, orders, removal):
    with fails(CONFLICT, "tenant=1"), pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        pg.rows("TABLE orders")
        if removal == "partition dropped":
            other_pg.call("drop_partition", "orders", partition="tenant=1")
        else:
            orders.write([Change("-D", (1, 3, None))])
            orders.compact()
        pg.run("UPDATE orders SET status = 'stale' WHERE tenant = 1 AND id = 3")
    assert orders.read(where={"id": 3}) == [(2, 3, "paid")]


@pytest.mark.parametrize(
    "overtake",
    [
        lambda orders: orders.write([Change("-D", (1, 3, None))]),
        lambda orders: (orders.write([Change("-D", (1, 3, None))]), orders.compact()),
        lambda orders: orders.overwrite([(1, 4, "only")]),
        lambda orders: orders.ask("drop_partition", partition={"tenant": "1"}),
    ],
    ids=["deleted", "delete compacted away", "overwritten", "partition dropped"],
)
def test_an_update_brings_no_row_back(pg, orders, overtake):
    with fails(CONFLICT, "tenant=1"), pg.transaction():
        pg.insert("orders", [(2, 500, "first"), (1, 500, "first")])
        pg.run("UPDATE orders SET status = 'stale' WHERE tenant = 1 AND id = 3")
        overtake(orders)
    assert orders.read(where={"id": 3}) == [(2, 3, "paid")]


def test_only_an_update_guards_its_keys(lake, pg, orders):
    with pg.transaction():
        pg.run("UPDATE orders SET status = 'updated' WHERE tenant = 2 AND id = 3")
        pg.run("DELETE FROM orders WHERE tenant = 1 AND id = 3")
        pg.insert("orders", [(1, 500, "inserted")])
        orders.ask("drop_partition", partition={"tenant": "1"})
    others = [order for order in ORDERS if order[0] == 2 and order[1] != 3]
    lake.confirm(orders, [*others, (2, 3, "updated"), (1, 500, "inserted")])


@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ"])
def test_an_update_passes_a_write_to_another_bucket(lake, pg, level):
    table = create_keyed(lake, options={"bucket": "2", "bucket-function.type": "mod"})
    table.write([(0, "old"), (1, "old")])
    with pg.transaction(f"ISOLATION LEVEL {level}"):
        pg.run("UPDATE t SET v = 'ours' WHERE k = 0")
        table.write([(1, "theirs")])
    lake.confirm(table, [(0, "ours"), (1, "theirs")])
