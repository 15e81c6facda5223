"""Each row goes to its bucket, under its own partition's count."""

from dataclasses import replace
from random import Random

import pytest

from support.checks import CONFLICT, WRONG_STATE, fails, unchanged
from support.judge import in_order
from support.scalars import SCALARS
from support.tables import ORDERS, bucket_counts, create_keyed

KEY_CASES = [
    *(("default", column) for column in SCALARS),
    *(("hive", column) for column in SCALARS if "TIMESTAMP" not in SCALARS[column].paimon_type),
    ("mod", "c_int"),
    ("mod", "c_bigint"),
]


@pytest.mark.parametrize(("function", "column"), KEY_CASES)
def test_we_rewrite_the_keys_that_java_wrote(lake, pg, function, column):
    scalar, rng = SCALARS[column], Random(column)
    keys = list(dict.fromkeys([*scalar.edges, *(scalar.draw(rng) for _ in range(100))]))
    options = {"bucket": "3", "bucket-function.type": function}
    table = create_keyed(lake, {"k": scalar.paimon_type, "v": "INT"}, options)
    table.write((key, -1) for key in keys)
    rows = [(key, n) for n, key in enumerate(keys)]
    pg.copy("t", rows)
    # A row in the wrong bucket would appear beside Java's.
    assert table.read() == in_order(rows)
    for key, n in (rows[0], rows[-1]):
        assert table.read("v", where={"k": key}) == [(n,)]


@pytest.mark.parametrize("function", ["default", "hive"])
def test_a_bucket_key_of_several_columns_with_nulls(lake, pg, function):
    options = {"bucket": "7", "bucket-key": "s,d,n", "bucket-function.type": function}
    columns = "n INT, s STRING, d DECIMAL(30, 2)"
    ours = lake.create(columns, options=options)
    theirs = lake.create(columns, name="theirs", options=options)
    rows = [(n % 5 or None, "é" * (n % 7) or None, n % 3 * 10**20 or None) for n in range(105)]
    pg.copy("t", rows)
    theirs.write(rows)

    def sizes(table):
        return {file.bucket: file.row_count for file in table.data_files()}

    assert sizes(ours) == sizes(theirs)
    lake.confirm_and_build_on(ours, rows, (9, "new", 9))


def test_one_statement_writes_partitions_of_three_counts(lake, pg, orders):
    pg.call("rescale", "orders", bucket_num=5, partition="tenant=1")
    orders.set_option("bucket", "3")
    rows = [(tenant, n, "ours") for tenant in (1, 2, 3) for n in range(1, 101)]
    assert pg.insert("orders", rows) == 300
    assert bucket_counts(orders) == {(1,): {5}, (2,): {2}, (3,): {3}}
    lake.confirm(orders, rows)
    for n in (1, 10, 55, 100):
        assert orders.read(where={"id": n}) == [(tenant, n, "ours") for tenant in (1, 2, 3)]
    orders.with_options({"bucket": "5"}).compact(partition=(1,))
    lake.confirm(orders, rows)


def test_many_partitions_keep_their_own_counts(lake, pg, orders):
    orders.with_options({"bucket": "3"}).write((tenant, 1, "old") for tenant in range(10, 25))
    rows = [(tenant, 1, "new") for tenant in range(10, 30)]
    pg.insert("orders", rows)
    counts = bucket_counts(orders)
    assert [counts[tenant,] for tenant in range(10, 30)] == [{3}] * 15 + [{2}] * 5
    lake.confirm(orders, ORDERS + rows)


def test_an_empty_bucket_takes_its_partitions_count(lake, pg, orders):
    orders.write([(3, 1, "only")])
    pg.call("rescale", "orders", bucket_num=8, partition="tenant=3")
    pg.run("INSERT INTO orders SELECT 3, generate_series(1, 100), 'more'")
    assert bucket_counts(orders)[3,] == {8}
    lake.confirm(orders, ORDERS + [(3, n, "more") for n in range(1, 101)])


def test_a_dropped_partition_starts_again_with_the_schemas_count(pg, orders):
    pg.call("rescale", "orders", bucket_num=8, partition="tenant=1")
    pg.call("drop_partition", "orders", "tenant=1")
    pg.insert("orders", [(1, 1, "again")])
    assert bucket_counts(orders)[1,] == {2}


def test_an_unpartitioned_table_that_disagrees_with_its_schema(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])
    table.set_option("bucket", "4")
    with unchanged(table), fails(WRONG_STATE, "rescale"):
        pg.insert("t", [(1, "b")])
    pg.call("rescale", "t")
    pg.insert("t", [(1, "b")])
    lake.confirm_and_build_on(table, [(1, "b")], (2, "c"))


def test_a_partition_with_two_counts_is_refused(pg, orders):
    stray = orders.with_options({"bucket": "3"}).prepare_write([(1, 1, "stray")], overwrite=True)
    replace(stray, overwrite=False).commit()
    with unchanged(orders), fails(WRONG_STATE, "force"):
        pg.insert("orders", [(2, 1, "fine"), (1, 1, "refused")])


def test_an_insert_that_a_rescale_overtakes(lake, pg, orders):
    rewritten = [(tenant, n, "ours") for tenant, n, _ in ORDERS]
    with fails(CONFLICT), pg.transaction():
        pg.insert("orders", rewritten)
        orders.with_options({"bucket": "5"}).overwrite(row for row in ORDERS if row[0] == 1)
    lake.confirm(orders, ORDERS)
    pg.insert("orders", rewritten)
    lake.confirm(orders, rewritten)


def test_a_new_partition_that_java_creates_first_with_another_count(lake, pg, orders):
    with fails(CONFLICT), pg.transaction():
        pg.insert("orders", [(3, 1, "ours")])
        orders.with_options({"bucket": "5"}).write([(3, 1, "theirs")])
    lake.confirm(orders, [*ORDERS, (3, 1, "theirs")])


def test_other_commits_do_not_stop_an_insert(lake, pg, orders):
    with pg.transaction():
        pg.insert("orders", [(1, 1, "ours")])
        orders.write([(1, 500, "theirs")])
        orders.compact()
        orders.with_options({"bucket": "5"}).overwrite([(2, 1, "rescaled")])
    kept = [row for row in ORDERS[1:] if row[0] == 1]
    lake.confirm(orders, [*kept, (1, 1, "ours"), (1, 500, "theirs"), (2, 1, "rescaled")])
