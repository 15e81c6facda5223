"""paimon.rescale: what it writes, and what Java makes of it."""

from random import Random

import pyarrow.parquet
import pytest

from support.checks import BAD_ARGUMENT, fails, unchanged
from support.judge import Change, in_order
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.tables import ORDERS, bucket_counts, create_orders


def files_in(table, partition):
    return [file for file in table.data_files() if file.partition == partition]


def check_java_finds_each_key(table, buckets):
    """A row in the wrong bucket would survive its rewrite, and appear twice."""
    rows = table.read()
    table.with_options({"bucket": str(buckets)}).write(rows)
    assert table.read() == rows


@pytest.mark.parametrize("buckets", [1, 5])
@pytest.mark.also_on_s3
def test_one_partition_changes_and_nothing_else(lake, pg, orders, buckets):
    others, options = files_in(orders, (2,)), dict(orders.system("options").read())
    result = pg.call("rescale", "orders", bucket_num=buckets, partition="tenant=1")

    assert result == [
        {"partition": {"tenant": 1}, "old_buckets": 2, "new_buckets": buckets, "row_count": 90}
    ]
    assert bucket_counts(orders) == {(1,): {buckets}, (2,): {2}}
    assert files_in(orders, (2,)) == others
    assert dict(orders.system("options").read()) == options | {
        "commit.discard-duplicate-files": "true"
    }
    listed = pg.rows("SELECT (partition->'tenant')::int, buckets FROM paimon.partitions('orders')")
    assert listed == [(1, buckets), (2, 2)]
    lake.confirm(orders, ORDERS)

    job = orders.with_options({"bucket": str(buckets)})
    job.seen_by(lake.oldest).write([(1, 1, "changed"), Change("-D", (1, 2, None))])
    job.compact(partition=(1,))
    orders.write([(2, 500, "new")])
    lake.confirm(orders, [(1, 1, "changed"), *ORDERS[2:], (2, 500, "new")])


def test_what_the_new_files_say_of_themselves(pg, orders):
    pg.call("rescale", "orders", bucket_num=4, partition="tenant=1")
    files = files_in(orders, (1,))
    assert sorted(file.bucket for file in files) == [0, 1, 2, 3]
    assert sum(file.row_count for file in files) == 90
    for file in files:
        assert (file.level, file.delete_row_count) == (5, 0)
        assert (file.min_sequence, file.max_sequence) == (-1, -1)
        assert file.size == file.path.stat().st_size
    assert orders.snapshot()["commitKind"] == "OVERWRITE"
    assert orders.snapshot()["totalRecordCount"] == sum(f.row_count for f in orders.data_files())


def test_lookups_use_each_partitions_own_count(pg, orders):
    pg.call("rescale", "orders", bucket_num=5, partition="tenant=1")
    pg.set("paimon_fdw.enable_file_pruning", False)
    for n in range(1, 101):
        expected = [order for order in ORDERS if order[1] == n]
        assert pg.rows(f"SELECT * FROM orders WHERE id = {n}") == expected
        if n % 7 == 0:
            assert orders.read(where={"id": n}) == expected
    assert (
        pg.scan_counts("SELECT * FROM orders WHERE tenant = 1 AND id = 7")["Data Files Read"] == 1
    )


def test_mixed_counts_that_java_wrote(lake, pg, orders):
    orders.with_options({"bucket": "7"}).overwrite(order for order in ORDERS if order[0] == 1)
    assert bucket_counts(orders) == {(1,): {7}, (2,): {2}}
    lake.confirm(orders, ORDERS)
    for n in (1, 2, 3, 50, 99):
        assert pg.rows(f"SELECT * FROM orders WHERE id = {n}") == orders.read(where={"id": n})


def test_the_whole_table_to_the_schemas_count(lake, pg, orders):
    orders.set_option("bucket", "3")
    result = pg.call("rescale", "orders")
    assert [(record["old_buckets"], record["new_buckets"]) for record in result] == [(2, 3)] * 2
    check_java_finds_each_key(orders, 3)
    lake.confirm_and_build_on(orders, ORDERS, (1, 500, "new"))


@pytest.mark.parametrize("column", SCALARS)
def test_each_key_type_hashes_and_sorts_as_in_java(lake, pg, column):
    scalar, rng = SCALARS[column], Random(column)
    keys = list(dict.fromkeys([*scalar.edges, *(scalar.draw(rng) for _ in range(30))]))
    columns = {"k": scalar.paimon_type, "v": "INT"}
    table = lake.create(columns, primary_key=["k"], options={"bucket": "1"})
    rows = [(key, n) for n, key in enumerate(keys)]
    table.write(rows)
    pg.call("rescale", "t", bucket_num=3)
    assert bucket_counts(table) == {(): {3}}

    for key, n in rows[: len(scalar.edges)]:
        assert pg.column(f"SELECT v FROM t WHERE k = {scalar.constant(key)}") == [n]
    assert table.read("v", where={"k": keys[-1]}) == [(len(keys) - 1,)]
    check_java_finds_each_key(table, 3)
    lake.confirm(table, rows)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({}, id="whole key"),
        pytest.param({"bucket-key": "price,name"}, id="reordered part of the key"),
        pytest.param({"bucket-key": "n", "bucket-function.type": "mod"}, id="mod"),
        pytest.param({"bucket-function.type": "hive"}, id="hive"),
    ],
)
def test_bucket_keys_and_functions(lake, pg, options):
    table = lake.create(
        "price DECIMAL(20, 2), name STRING, n BIGINT",
        primary_key=["n", "name", "price"],
        options=options | {"bucket": "2"},
    )
    table.write((n * 12.5, "é" * (n % 9), n**7) for n in range(-40, 40))
    rows = table.read()
    pg.call("rescale", "t", bucket_num=7)
    assert bucket_counts(table) == {(): {7}}
    check_java_finds_each_key(table, 7)
    lake.confirm(table, rows)


def test_java_reads_and_prunes_every_type_that_we_write(lake, pg):
    table = lake.create(ALL_COLUMNS, primary_key=["id"], options={"bucket": "1"})
    rows = sample_rows(200)
    table.write(rows)
    probes = [
        {column: value}
        for column, scalar in SCALARS.items()
        for value in (scalar.edges[0], scalar.edges[-2], None)
    ]
    before = [table.read("id", where=probe) for probe in probes]
    pg.call("rescale", "t", bucket_num=2)
    lake.confirm(table, rows)
    for probe, found in zip(probes, before, strict=True):
        assert set(table.read("id", where=probe)) >= set(found), probe


@pytest.mark.local_files
def test_values_that_postgres_cannot_hold_pass_through(lake, pg):
    table = lake.create(
        "k INT, at TIMESTAMP(9), s STRING", primary_key=["k"], options={"bucket": "1"}
    )
    moment = "1969-12-31T23:59:59.999999999"
    table.write([(1, moment, b"caf\xe9\x00")])
    assert table.read("k", where={"at": moment}) == [(1,)]
    pg.call("rescale", "t", bucket_num=2)
    assert table.read("k", where={"at": moment}) == [(1,)]
    [file] = table.data_files()
    stored = pyarrow.parquet.ParquetFile(file.path).read(["s"])["s"]
    assert stored.cast("binary").to_pylist() == [b"caf\xe9\x00"]


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(DELETION_VECTORS, id="vectors"),
        pytest.param({"data-file.thin-mode": "true"}, id="thin"),
        pytest.param({"changelog-producer": "input"}, id="input changelog"),
        pytest.param({"changelog-producer": "lookup"}, id="lookup changelog"),
        pytest.param({"file.compression": "snappy", "num-levels": "3"}, id="snappy"),
        pytest.param({"data-file.path-directory": "data"}, id="data directory"),
    ],
)
def test_layout(lake, pg, options):
    table = create_orders(lake, options)
    table.set_option("bucket", "3")
    pg.call("rescale", "orders")
    assert table.snapshot().get("changelogManifestList") is None
    lake.confirm_and_build_on(table, ORDERS, (1, 500, "new"))


def test_vectors_are_applied_and_hidden_level_zero_is_kept(lake, pg):
    table = lake.create(
        "p INT, k INT, v STRING",
        primary_key=["p", "k"],
        partitioned_by=["p"],
        options=DELETION_VECTORS | {"bucket": "1"},
    )
    table.write((p, k, f"old {k}") for p in (1, 2) for k in range(3000))
    table.write(Change("-D", (p, 7, None)) for p in (1, 2))
    table.with_options(NO_COMPACTION).write([(1, 8, "hidden"), Change("-D", (1, 9, None))])
    assert {file.partition for file in table.index_files()} == {(1,), (2,)}

    pg.call("rescale", "t", bucket_num=2, partition="p=1")
    assert {file.partition for file in table.index_files()} == {(2,)}
    lake.confirm(table)
    assert pg.rows("SELECT * FROM t WHERE k BETWEEN 7 AND 9") == [
        (1, 8, "hidden"),
        (2, 8, "old 8"),
        (2, 9, "old 9"),
    ]


def test_a_sequence_field_still_decides_afterwards(lake, pg):
    options = {"bucket": "1", "sequence.field": "version"}
    table = lake.create("k INT, version INT", primary_key=["k"], options=options)
    table.write([(1, 5), (2, 5)])
    table.write([(1, 4)])
    pg.call("rescale", "t", bucket_num=2)
    table.with_options({"bucket": "2"}).write([(1, 3), (2, 6)])
    lake.confirm(table, [(1, 5), (2, 6)])


def test_columns_that_the_foreign_table_lacks_are_kept(lake, pg, orders):
    orders.add_column("note", "STRING")
    orders.rename_column("status", "state")
    orders.write([(1, 500, "new", "noted")])
    lake.declare("narrow", "id bigint", "orders")
    pg.call("rescale", "narrow", bucket_num=3, partition="tenant=1")
    assert bucket_counts(orders)[1,] == {3}
    assert orders.read() == in_order(
        [*((*order, None) for order in ORDERS), (1, 500, "new", "noted")]
    )


def test_a_partition_that_merges_to_nothing(lake, pg, orders):
    orders.write(Change("-D", order) for order in ORDERS if order[0] == 1)
    pg.call("rescale", "orders", bucket_num=4, partition="tenant=1")
    lake.confirm(orders, [order for order in ORDERS if order[0] == 2])


def test_more_rows_than_work_mem_holds(lake, pg):
    options = {"bucket": "3", "target-file-size": "16 kb"}
    table = lake.create("k STRING, v BIGINT", primary_key=["k"], options=options)
    rows = [(f"key-{n:06}", n**3) for n in range(20_000)]
    table.write(rows)
    table.set_option("bucket", "2")
    pg.set("work_mem", "64kB")
    pg.set("maintenance_work_mem", "1MB")
    pg.call("rescale", "t")
    # Java's compaction checks that the files of a level do not overlap.
    lake.confirm_and_build_on(table, rows, ("key-010000x", 0))


def test_a_dry_run_reports_the_same_rows_without_reading_data(pg, orders):
    with unchanged(orders), pg.tracing_files() as trace:
        planned = pg.call("rescale", "orders", bucket_num=4, dry_run=True)
    assert not [path for path in trace.read if path.suffix == ".parquet"]
    # Only a merge can count the rows of a partition whose files overlap.
    assert [each["row_count"] for each in planned] == [None, None]
    assert pg.call("rescale", "orders", bucket_num=4) == [
        each | {"row_count": 90} for each in planned
    ]
    planned = pg.call("rescale", "orders", bucket_num=3, dry_run=True)
    assert planned == pg.call("rescale", "orders", bucket_num=3)


def test_a_lookup_that_finds_no_partition_does_not_mean_all(pg, orders):
    lookup = "SELECT partition FROM paimon.partitions('orders') WHERE partition->>'tenant' = '9'"
    with unchanged(orders), fails(BAD_ARGUMENT, "partition", "null"):
        pg.run(f"SELECT paimon.rescale('orders', 5, ({lookup}))")
