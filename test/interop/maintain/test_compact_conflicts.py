"""Compactions in transactions, and in races with Java."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import (
    CONFLICT,
    NOT_IMPLEMENTED,
    WRONG_STATE,
    fails,
    mentions_number,
    progress,
    unchanged,
    wait_until,
    watch_and_cancel,
)
from support.judge import Change, JavaError
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.tables import DOC_LAYOUTS, ORDERS, create_docs, create_orders, doc, docs_without

MATERIALIZE = "materialize_deletion_vectors"
both_functions = pytest.mark.parametrize("function", ["compact", MATERIALIZE])
both_layouts = pytest.mark.parametrize("layout", DOC_LAYOUTS.values(), ids=DOC_LAYOUTS)


def docs_with_vector(lake, layout=DOC_LAYOUTS["evolving"]):
    docs = create_docs(lake, layout)
    docs.delete("id", [3])
    return docs


def loses_to(lake, table, function, change):
    """Java commits during our transaction, which then leaves nothing, and works when repeated."""
    with fails(CONFLICT) as caught, lake.pg.transaction():
        with lake.pg.tracing_files() as trace:
            assert lake.pg.call(function, table.name)
        theirs = change(table)
        rows = table.read()
    assert mentions_number(caught[0].text, theirs)
    assert table.latest_snapshot_id() == theirs
    assert [path for path in trace.written if path.exists()] == []
    lake.pg.call(function, table.name)
    lake.confirm(table, rows)


@both_functions
@both_layouts
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda docs: docs.delete("id", [4]), id="delete"),
        pytest.param(lambda docs: docs.compact(), id="compaction"),
        pytest.param(lambda docs: docs.overwrite([doc(50)]), id="overwrite"),
    ],
)
def test_java_changes_the_same_files_first(lake, function, layout, change):
    loses_to(lake, docs_with_vector(lake, layout), function, change)


@both_functions
@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda docs: docs.update("score", "id", {4: -1}), id="update"),
        pytest.param(lambda docs: docs.prepare_materialization().commit(), id="materialization"),
    ],
)
def test_java_changes_the_same_row_ids_first(lake, function, change):
    loses_to(lake, docs_with_vector(lake), function, change)


@both_functions
def test_java_reassigns_the_row_ids_first(lake, function):
    docs = docs_with_vector(lake)
    docs.write([doc(20)])
    loses_to(lake, docs, function, lambda docs: docs.reassign_row_ids())


@both_layouts
def test_java_gives_a_joined_file_its_first_vector(lake, layout):
    loses_to(lake, create_docs(lake, layout), "compact", lambda docs: docs.delete("id", [4]))


def test_java_builds_a_global_index_first(lake):
    docs = docs_with_vector(lake)
    loses_to(lake, docs, MATERIALIZE, lambda docs: docs.add_global_index_entry("url"))
    assert docs.index_files() == []


@both_functions
@both_layouts
def test_java_appends_and_changes_other_files_first(lake, pg, function, layout):
    docs = docs_with_vector(lake, layout)
    with pg.transaction():
        pg.call(function, "docs")
        docs.write([doc(50), doc(51)])
        docs.delete("id", [51, 100])
    if "row-tracking.enabled" in layout:
        row_ids = pg.column('SELECT "_ROW_ID" FROM "docs$row_tracking"')
        assert len(set(row_ids)) == len(row_ids)
    lake.confirm_and_build_on(docs, [*docs_without([3, 100]), doc(50)], doc(99))


@both_functions
@both_layouts
@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_java_prepared_before_we_committed(lake, pg, function, layout, release):
    docs = docs_with_vector(lake, layout)
    java = docs.seen_by(getattr(lake, release))
    stale = [java.prepare_delete("id", [4]), java.prepare_compaction()]
    if release == "newest" and "data-evolution.enabled" in layout:
        stale.append(java.prepare_materialization())
    append = java.prepare_write([doc(50)])
    pg.call(function, "docs")
    for change in stale:
        with pytest.raises(JavaError, match="onflict"):
            change.commit()
    append.commit()
    lake.confirm(docs, [*docs_without([3]), doc(50)])


UPSERTS = [(1, 1, "later"), Change("-D", (1, 2, None)), (1, 10, "back")]
UPSERTED = [(1, 1, "later"), (1, 10, "back"), *ORDERS[2:]]


@pytest.mark.parametrize("vectors", [{}, DELETION_VECTORS], ids=["plain", "vectors"])
@pytest.mark.parametrize("java_is_first", [True, False])
def test_a_concurrent_upsert_outranks_the_compacted_rows(lake, pg, vectors, java_is_first):
    orders = create_orders(lake, NO_COMPACTION | vectors)
    upsert = orders.prepare_write(UPSERTS)
    with pg.transaction():
        assert pg.call("compact", "orders")
        if java_is_first:
            upsert.commit()
    if not java_is_first:
        upsert.commit()
    if vectors:
        lake.confirm(orders, ORDERS)
        orders.compact()
    lake.confirm(orders, UPSERTED)


def test_java_compacts_the_same_bucket_first(lake):
    orders = create_orders(lake, NO_COMPACTION)
    loses_to(lake, orders, "compact", lambda orders: orders.compact((1,)))


def test_java_marks_old_versions_in_the_same_bucket_first(lake):
    orders = create_orders(lake, DELETION_VECTORS)
    loses_to(lake, orders, MATERIALIZE, lambda orders: orders.write(UPSERTS))


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_a_stale_java_compaction_of_a_keyed_table_fails(lake, pg, release):
    orders = create_orders(lake, NO_COMPACTION)
    stale = orders.seen_by(getattr(lake, release)).prepare_compaction()
    pg.call("compact", "orders")
    with pytest.raises(JavaError, match="onflict"):
        stale.commit()
    lake.confirm(orders, ORDERS)


def test_java_writers_that_mark_old_versions_get_a_warning(lake, pg):
    """Java does not check such a write, after its own compaction or after ours."""
    orders = create_orders(lake, DELETION_VECTORS)
    stale = orders.prepare_write(UPSERTS)
    pg.call("compact", "orders", "tenant=2")
    [warning] = pg.take_messages("WARNING")
    assert "write-only" in warning.hint
    orders.compact()
    stale.commit()
    assert len(orders.read(where={"tenant": 1, "id": 1})) == 2


@both_functions
def test_a_stale_java_column_update_fails(lake, pg, function):
    docs = docs_with_vector(lake)
    # This turns on the checks that the commit of a MERGE INTO has.
    job = docs.with_options({"commit.discard-duplicate-files": "true"})
    stale = job.prepare_update("score", "id", {4: -1})
    pg.call(function, "docs")
    with pytest.raises(JavaError, match="onflict"):
        stale.commit()
    lake.confirm(docs, docs_without([3]))


def test_a_streaming_job_that_only_writes_is_no_obstacle(lake, pg):
    orders = create_orders(lake, NO_COMPACTION | DELETION_VECTORS)
    orders.prepare_write(UPSERTS).commit(stream_checkpoint=17)
    pg.call("compact", "orders")
    assert pg.take_messages("WARNING") == []
    lake.confirm(orders, UPSERTED)


def test_a_streaming_job_that_marks_old_versions_needs_force(lake, pg):
    orders = create_orders(lake, DELETION_VECTORS)
    orders.prepare_write(UPSERTS).commit(stream_checkpoint=17)
    with unchanged(orders), fails(WRONG_STATE, "streaming", "write-only", "force"):
        pg.call("compact", "orders")
    pg.call("compact", "orders", force=True)
    lake.confirm(orders, UPSERTED)


def test_another_streaming_compactor_gets_a_warning(lake, pg, orders):
    orders.prepare_compaction((2,)).commit(stream_checkpoint=17)
    pg.call("compact", "orders")
    [warning] = pg.take_messages("WARNING")
    assert "streaming" in warning.primary


def test_one_transaction_materializes_partition_after_partition(lake, pg, docs):
    pg.delete_where("docs", "id IN (3, 103)")
    with pg.transaction():
        for day in ("d1", "d0"):
            pg.call(MATERIALIZE, "docs", {"day": day})
        assert pg.call(MATERIALIZE, "docs") == []
        own = pg.rows('SELECT id, "_ROW_ID" FROM "docs$row_tracking"')
    assert docs.system("row_tracking").read("id", "_ROW_ID") == own
    lake.confirm(docs, docs_without([3, 103]))


@pytest.mark.parametrize(
    "statements",
    [
        ["DELETE FROM docs WHERE id = 4", "SELECT paimon.compact('docs')"],
        ["SELECT paimon.compact('docs')", "INSERT INTO docs VALUES ('d0', 50)"],
        ["SELECT paimon.compact('docs')", f"SELECT paimon.{MATERIALIZE}('docs')"],
    ],
)
def test_what_one_transaction_cannot_combine(lake, pg, statements):
    docs = docs_with_vector(lake)
    with unchanged(docs), fails(NOT_IMPLEMENTED, "compact", "Commit first"), pg.transaction():
        for statement in statements:
            pg.run(statement)


@pytest.mark.parametrize("workers", [0, 2])
def test_it_is_watched_and_cancelled(lake, pg, other_pg, workers):
    options = DOC_LAYOUTS["evolving"]
    table = lake.create("p INT, n INT, image BLOB", partitioned_by=["p"], options=options)
    pg.run("INSERT INTO t SELECT n % 3, n, 'image' FROM generate_series(1, 90000) AS n")
    pg.run("DELETE FROM t WHERE n <= 3")
    # A file for each blob keeps it busy.
    table.set_option("blob.target-file-size", "1 b")
    pg.set("min_parallel_table_scan_size", 0)
    pg.set("max_parallel_maintenance_workers", workers)
    pid = pg.connection.info.backend_pid

    with unchanged(table), ThreadPoolExecutor() as pool:
        work = pool.submit(pg.call, MATERIALIZE, "t")
        wait_until(lambda: len(list(table.path.rglob("*.blob"))) > 20, work)
        _, operation, done, total = watch_and_cancel(other_pg, pid, work)
    assert (operation, total) == ("materialize_deletion_vectors", 180_000)
    assert done < total
    assert progress(other_pg, pid) == []
