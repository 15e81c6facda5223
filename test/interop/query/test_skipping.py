"""What a LIMIT, a page index and a Bloom filter let a scan leave unread."""

from random import Random

import pyarrow.parquet
import pytest

from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION, bloom_filters_on, row_groups_of
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.twins import assert_same, copy_to_heap

PAGES_OF_100 = {"parquet.page.row.count.limit": "100", "parquet.page.size.row.check.min": "100"}


def test_a_limit_plans_only_the_files_that_it_needs(pg, docs):
    for limit, skipped in [("10", 2), ("11", 1), ("5 OFFSET 20", 0)]:
        assert pg.scan_counts(f"TABLE docs LIMIT {limit}")["Data Files Skipped"] == skipped
    assert len(pg.rows("SELECT id FROM docs WHERE score = 3 LIMIT 3")) == 3
    pg.set("paimon_fdw.enable_limit_pushdown", False)
    assert pg.scan_counts("TABLE docs LIMIT 10")["Data Files Skipped"] == 0


def test_a_limit_does_not_count_deleted_rows(lake, pg):
    table = lake.create("n INT", options=DELETION_VECTORS)
    for first in (0, 10):
        table.write((n,) for n in range(first, first + 10))
    table.delete("n", set(range(20)) - {4, 14})
    assert pg.column("TABLE t LIMIT 2") == [4, 14]


def test_a_limit_does_not_count_old_versions(lake, pg):
    table = lake.create("k INT", primary_key=["k"], options={"bucket": "1"} | NO_COMPACTION)
    for keys in ([1, 2], [1, 2], [3, 4], [3, 4]):
        table.write((k,) for k in keys)
    assert len(pg.rows("TABLE t LIMIT 3")) == 3


def test_row_group_bounds_are_compared_as_numbers(lake, pg):
    rows = [(256, -2.5), (65536, 0.5), (-1, 1e10)]
    lake.create("i INT, d DOUBLE", options=row_groups_of(1)).write(rows)
    for i, d in rows:
        for where in (f"i = {i}", f"d = {d}"):
            assert pg.rows(f"SELECT * FROM t WHERE {where}") == [(i, d)]
            assert pg.scan_counts(f"SELECT * FROM t WHERE {where}")["Row Groups Read"] == 1


@pytest.mark.local_files
def test_an_empty_row_group(lake, pg):
    table = lake.create("n INT, padding BYTES")
    table.write((n, Random(n).randbytes(500)) for n in range(4))
    [file] = table.data_files()
    rows = pyarrow.parquet.read_table(file.path, columns=["n"])
    size = file.path.stat().st_size
    with pyarrow.parquet.ParquetWriter(file.path, rows.schema) as writer:
        for start, count in [(0, 2), (2, 0), (2, 2)]:
            writer.write_table(rows.slice(start, count))

    # A gap before the footer gives the file the size that its manifest states.
    content = file.path.read_bytes()
    footer = content[-8 - int.from_bytes(content[-8:-4], "little") :]
    file.path.write_bytes(content.removesuffix(footer).ljust(size - len(footer)) + footer)
    assert pyarrow.parquet.read_metadata(file.path).num_row_groups == 3
    assert pg.column("SELECT n FROM t") == [0, 1, 2, 3]
    assert pg.column("SELECT n FROM t WHERE n >= 2") == [2, 3]


def test_page_index(lake, pg):
    lake.create("n INT, s STRING", options=PAGES_OF_100).write((n, f"s{n}") for n in range(1000))
    query = "SELECT s FROM t WHERE n IN (250, 999)"
    for enabled, skipped in [(True, 800), (False, 0)]:
        pg.set("paimon_fdw.enable_page_pruning", enabled)
        assert pg.column(query) == ["s250", "s999"]
        assert pg.scan_counts(query)["Rows in Skipped Pages"] == skipped


def test_a_lookup_reads_one_bucket_and_one_page_of_each_file(lake, pg):
    options = {"bucket": "4"} | NO_COMPACTION | PAGES_OF_100
    table = lake.create("k BIGINT, v INT", primary_key=["k"], options=options)
    for v in (1, 2):
        table.write((k, v) for k in range(4000))
    query = "SELECT v FROM t WHERE k = 2000"
    assert pg.column(query) == [2]
    counts = pg.scan_counts(query)
    assert counts["Data Files Read"] == 2
    bucket_rows = min(file.row_count for file in table.data_files())
    assert counts["Rows in Skipped Pages"] >= 2 * (bucket_rows - 100)


@pytest.mark.parametrize(
    ("data_type", "spell"),
    [("INT", int), ("BIGINT", int), ("STRING", lambda n: str(n).ljust(n % 70, "."))],
    ids=["int", "bigint", "string"],
)
def test_bloom_filters_skip_row_groups(lake, pg, data_type, spell):
    table = lake.create(f"v {data_type}", options=row_groups_of(100) | bloom_filters_on(["v"]))
    # Every row group spans the whole range, so its bounds say nothing.
    values = [spell(n % 100 * 10 + n // 100 - 500) for n in range(1000)]
    table.write((value,) for value in values)
    for value in values[::13]:
        assert pg.column(f"SELECT v FROM t WHERE v = '{value}'") == [value]
    query = f"SELECT v FROM t WHERE v IN ('{values[60]}', '{values[970]}')"
    assert pg.scan_counts(query)["Row Groups Read"] == 2
    pg.set("paimon_fdw.enable_bloom_filters", False)
    assert pg.scan_counts(query)["Row Groups Read"] == 10


def test_bloom_filters_of_every_type_keep_their_values(lake, pg):
    table = lake.create(ALL_COLUMNS, options=bloom_filters_on(SCALARS))
    table.write(sample_rows(30))
    for column, data_type in [
        ("c_int", "BIGINT"),
        ("c_decimal9", "DECIMAL(12, 4)"),
        ("c_timestamp3", "TIMESTAMP(6)"),
    ]:
        table.retype_column(column, data_type)
    lake.import_table(table)
    copy_to_heap(pg, table)
    for column, scalar in SCALARS.items():
        for value in scalar.edges:
            query = f"SELECT id FROM @t WHERE {column} = {scalar.constant(value)}"
            assert assert_same(pg, query)
