"""paimon.rescale on append tables, prefixes and in parallel."""

import re
from dataclasses import replace

import pyarrow.parquet
import pytest

from support import PROJECT
from support.checks import BAD_ARGUMENT, WRONG_STATE, fails, unchanged
from support.judge import Change
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.tables import DOC_IDS, ORDERS, bucket_counts, create_docs, create_keyed, doc

BUCKETED = {"bucket": "4", "bucket-key": "id"}


@pytest.mark.parametrize("buckets", [1, 6])
def test_an_append_table(lake, pg, buckets):
    table = create_docs(lake, BUCKETED)
    table.write([doc(1)])
    table.set_option("bucket", str(buckets))
    assert [record["row_count"] for record in pg.call("rescale", "docs")] == [21, 10]
    assert bucket_counts(table) == {("d0",): {buckets}, ("d1",): {buckets}}
    for n in (0, 7, 19, 105):
        assert table.read(where={"id": n}) == [doc(n)]
    lake.confirm_and_build_on(table, map(doc, [*DOC_IDS, 1]), doc(99))


@pytest.mark.local_files
def test_rows_of_one_bucket_key_stay_in_order(lake, pg):
    table = lake.create("id INT, n INT", options=BUCKETED | NO_COMPACTION)
    for n in range(6):
        table.write((id, n) for id in range(8))
    pg.call("rescale", "t", bucket_num=3)
    for file in table.data_files():
        rows = pyarrow.parquet.ParquetFile(file.path).read().to_pylist()
        assert [row["n"] for row in rows if row["id"] == rows[0]["id"]] == list(range(6))


def test_an_append_tables_vectors_are_applied(lake, pg):
    table = create_docs(lake, BUCKETED | DELETION_VECTORS)
    table.delete("id", [3, 103])
    pg.call("rescale", "docs", bucket_num=3, partition="day=d0")
    assert {file.partition for file in table.index_files()} == {("d1",)}
    lake.confirm(table, [doc(n) for n in DOC_IDS if n % 100 != 3])


def test_every_partition_under_a_prefix(lake, pg):
    table = lake.create(
        "a INT, b STRING, k INT",
        primary_key=["a", "b", "k"],
        partitioned_by=["a", "b"],
        options={"bucket": "2"},
    )
    rows = [(a, b, k) for a in (1, 11) for b in "xy" for k in range(20)]
    before = table.write(rows)
    assert len(pg.call("rescale", "t", bucket_num=3, partition="a=1")) == 2
    assert table.latest_snapshot_id() == before + 1
    assert bucket_counts(table) == {(1, "x"): {3}, (1, "y"): {3}, (11, "x"): {2}, (11, "y"): {2}}
    lake.confirm(table, rows)


def test_the_same_count_changes_nothing(pg, orders):
    with unchanged(orders):
        assert len(pg.call("rescale", "orders", bucket_num=2)) == 2


def test_twice_in_one_transaction(lake, pg, orders):
    with pg.transaction():
        pg.call("rescale", "orders", bucket_num=5)
        pg.call("rescale", "orders", bucket_num=3, partition="tenant=1")
        assert pg.rows("TABLE orders") == ORDERS
    assert bucket_counts(orders) == {(1,): {3}, (2,): {5}}
    lake.confirm(orders, ORDERS)


def test_hidden_rows_of_a_first_row_table_are_kept(lake, pg):
    table = create_keyed(lake, options={"merge-engine": "first-row"})
    table.write([(1, "first")])
    table.with_options(NO_COMPACTION).write([(1, "second"), (2, "hidden")])
    table.set_option("bucket", "2")
    pg.call("rescale", "t")
    table.write([(2, "late")])
    lake.confirm(table, [(1, "first"), (2, "hidden")])


def test_pending_files_that_arrive_meanwhile_are_kept(lake, pg, orders):
    orders.set_option("bucket", "-2")
    with fails(BAD_ARGUMENT, "bucket_num"):
        pg.call("rescale", "orders")
    with pg.transaction():
        pg.call("rescale", "orders", bucket_num=3)
        orders.write((1, n, "pending") for n in (501, 502, 503))
    assert sum(file.row_count for file in orders.data_files() if file.bucket == -2) == 3
    lake.confirm(orders, ORDERS)


def test_a_repair_honours_a_deletion_in_the_wrong_bucket(lake, pg, orders):
    gone = [Change("-D", order) for order in ORDERS[:9]]
    stray = orders.with_options({"bucket": "7"}).prepare_write(gone, overwrite=True)
    replace(stray, overwrite=False).commit()
    pg.call("rescale", "orders", partition="tenant=1", force=True)
    lake.confirm_and_build_on(orders, ORDERS[9:], (1, 500, "new"))


def test_a_table_without_fixed_buckets_is_refused(pg, docs):
    with unchanged(docs), fails(WRONG_STATE, "bucket"):
        pg.call("rescale", "docs", bucket_num=2)


def contents_by_bucket(table):
    files = table.data_files()
    return {file.bucket: pyarrow.parquet.ParquetFile(file.path).read() for file in files}


@pytest.mark.parametrize("primary_key", [["id"], []], ids=["keyed", "append"])
@pytest.mark.parametrize("buckets", [2, 3, 8])
@pytest.mark.local_files
def test_workers_write_what_one_process_writes(lake, pg, primary_key, buckets):
    pg.set("min_parallel_table_scan_size", 0)
    tables = []
    for workers in (0, 2):
        name = f"t{workers}"
        table = lake.create(
            "id INT, v STRING", name=name, primary_key=primary_key, options=BUCKETED
        )
        for step in (1, 3):
            pg.run(f"INSERT INTO {name} SELECT generate_series(1, 9000, {step}), 'v{step}'")
        pg.set("max_parallel_maintenance_workers", workers)
        pg.set("client_min_messages", "debug1")
        pg.call("rescale", name, bucket_num=buckets)
        launches = [each for each in pg.take_messages("DEBUG") if "launched" in each.primary]
        assert len(launches) == (workers > 0)
        tables.append(table)
    assert contents_by_bucket(tables[0]) == contents_by_bucket(tables[1])
    assert bucket_counts(tables[1]) == {(): {buckets}}


def test_partitions_shows_the_largest_bucket(pg, orders):
    pg.call("rescale", "orders", bucket_num=3, partition="tenant=1")
    with pg.tracing_files() as trace:
        hot, _ = pg.call("partitions", "orders")
    assert not [path for path in trace.read if path.suffix == ".parquet"]
    sizes = [file.size for file in orders.data_files() if file.partition == (1,)]
    assert (hot["buckets"], hot["bytes"], hot["max_bucket_bytes"]) == (3, sum(sizes), max(sizes))


def test_the_manuals_query_suggests_counts(pg, orders):
    manual = (PROJECT / "docs/rescaling.md").read_text()
    query = re.findall(r"```sql\n(.*?);", manual, re.DOTALL)[0]
    assert pg.rows(f"SELECT buckets, suggested FROM ({query}) AS report") == [(2, 1), (2, 1)]
