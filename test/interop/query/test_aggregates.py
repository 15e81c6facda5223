"""Aggregates run inside the scan, or come from metadata, and equal a heap table's."""

from datetime import date, datetime

import pytest

from support.checks import NOT_IMPLEMENTED, OUT_OF_RANGE, fails
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.twins import assert_same, assert_same_outcome, copy_to_heap


def files_read(pg, query):
    return pg.scan_counts(query)["Data Files Read"]


def assert_planned_in_scan(pg, query):
    [explained] = pg.value(f"EXPLAIN (FORMAT JSON) {query}".replace("@t", "t"))
    assert "Aggregated Table" in str(explained), query


def assert_same_in_scan(pg, query):
    assert_planned_in_scan(pg, query)
    assert_same(pg, query)


def assert_both_overflow(pg, query):
    assert_planned_in_scan(pg, query)
    assert assert_same_outcome(pg, query) == OUT_OF_RANGE


def test_aggregates_run_on_vectors(lake, pg):
    table = lake.create("g STRING, n INT, big BIGINT, price DECIMAL(15, 2), f FLOAT, d DOUBLE")
    table.write(
        (f"g{n % 40}", n if n % 9 else None, n**5, f"{n}.{n % 100:02}", n / 7, n / 3)
        for n in range(3000)
    )
    copy_to_heap(pg, table)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    for argument in ("n", "big", "price", "f", "d", "price * (1 - price)", "n * 2 + big", "d * f"):
        results = ", ".join(f"{name}({argument})" for name in ("count", "sum", "avg", "min", "max"))
        for rest in ("", "WHERE n > 2500", "WHERE n < 0", "GROUP BY g", "GROUP BY n % 3"):
            # Rounding depends on the order in which the groups of an expression are combined.
            if rest != "GROUP BY n % 3" or argument[0] not in "fd":
                assert_same(pg, f"SELECT {results} FROM @t {rest}")
    assert pg.scan_counts("SELECT g, sum(price) FROM t GROUP BY g")["Actual Rows"] == 40
    for query in ("SELECT stddev(n) FROM t", "SELECT n FROM t WHERE md5(g) = ''"):
        with fails(NOT_IMPLEMENTED, "does not run on vectors"):
            pg.rows(query)


def test_overflow_is_an_error_exactly_where_a_heap_table_has_one(lake, pg):
    table = lake.create("id INT, s SMALLINT, n INT, b BIGINT, w DECIMAL(38, 0), f FLOAT, d DOUBLE")
    table.write(
        [
            *[(1, 1, 1, 1, "1", 1.0, 1.0)] * 500,
            (2, 2**15 - 1, 2**31 - 1, 2**63 - 1, "9" * 38, 3e38, 1e308),
            (3, -(2**15), -(2**31), 2**63 - 1, "9" * 38, 3e38, 1e308),
            (4, None, None, -(2**63), None, None, 1e-300),
        ]
    )
    copy_to_heap(pg, table)
    overflowing = "sum(s + s); max(n + 1); count(n - 1); min(b * -1); sum(f); avg(d); max(d * d)"
    for aggregate in overflowing.split(";"):
        assert_both_overflow(pg, f"SELECT {aggregate} FROM @t")
        assert_same_in_scan(pg, f"SELECT {aggregate} FROM @t WHERE id = 1")
    assert_both_overflow(pg, "SELECT sum(d * d) FROM @t WHERE id IN (1, 4)")
    for aggregate in ("sum(b)", "avg(b)", "sum(w)", "avg(w * w)", "sum(s + 1)", "sum(n::int8 * n)"):
        assert_same_in_scan(pg, f"SELECT {aggregate} FROM @t WHERE id < 4")


def test_zeros_infinities_and_nan(lake, pg):
    groups = [[-0.0], [-0.0, 0.0], [0.0, -0.0], ["Infinity", 1.0], ["Infinity", "-Infinity"]]
    groups += [[1.0, "NaN", 2.0], [None], ["NaN", "Infinity"]]
    table = lake.create("g INT, f FLOAT, d DOUBLE")
    table.write((g, value, value) for g, values in enumerate(groups) for value in values)
    copy_to_heap(pg, table)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    for name in ("sum", "avg", "min", "max"):
        assert_same(pg, f"SELECT g, {name}(f), {name}(d) FROM @t GROUP BY g")
        assert_same(pg, f"SELECT {name}(f), {name}(d) FROM @t")
    assert_same(pg, "SELECT d, count(*) FROM @t GROUP BY d")
    assert_same(pg, "SELECT d::text, count(*) FROM @t GROUP BY d::text")


def test_more_groups_than_fit_in_memory(lake, pg):
    table = lake.create("n INT, s STRING")
    table.write((n % 9000, f"s{n % 6000}") for n in range(30000))
    copy_to_heap(pg, table)
    pg.set("work_mem", "64kB")
    pg.set("paimon_fdw.debug_require_pushdown", True)
    assert_same(pg, "SELECT n, s, count(*), avg(n), max(s) FROM @t GROUP BY n, s")
    assert_same(pg, "SELECT count(*) FROM @t WHERE n IN (5, 8999) OR s LIKE '%599_'")
    assert pg.scan_counts("SELECT n, max(s) FROM t GROUP BY n")["Actual Rows"] > 9000


def test_counts_and_extremes_from_metadata(lake, pg):
    table = lake.create("p INT, n INT, d DOUBLE, s STRING", partitioned_by=["p"])
    table.write(
        [(1, 5, 1.0, "z" * 20), (1, None, "NaN", "a"), (2, 7, 2.0, "b"), (3, None, 0.0, "")]
    )
    copy_to_heap(pg, table)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    expected_files = {
        "count(*), count(n), min(n), max(n), max(p) FROM @t": 0,
        "count(*), min(n) FROM @t WHERE p > 1": 0,
        "count(*) FROM @t WHERE n > 0": 1,
        "max(d) FROM @t": 3,
        "max(s) FROM @t": 3,
    }
    for query, files in expected_files.items():
        assert_same(pg, f"SELECT {query}")
        assert files_read(pg, f"SELECT {query}".replace("@t", "t")) == files, query
    pg.set("paimon_fdw.enable_metadata_aggregates", False)
    assert files_read(pg, "SELECT count(*) FROM t") == 3


@pytest.mark.parametrize("options", [{}, DATA_EVOLUTION], ids=["append", "evolving"])
def test_metadata_leaves_out_deleted_rows(lake, pg, options):
    table = lake.create("n INT", options=options | DELETION_VECTORS)
    table.write((n,) for n in range(10))
    table.delete("n", [0, 9])
    pg.set("paimon_fdw.debug_require_pushdown", True)
    assert files_read(pg, "SELECT count(*) FROM t") == 0
    assert pg.value("SELECT count(*) FROM t") == 8
    assert pg.rows("SELECT count(n), min(n), max(n) FROM t") == [(8, 1, 8)]
    if options:
        with pg.transaction(end="ROLLBACK"):
            pg.run("DELETE FROM t WHERE n = 1")
            assert pg.rows("SELECT (SELECT count(*) FROM t), min(n) FROM t") == [(7, 2)]


def test_metadata_follows_schema_changes(lake, pg):
    table = lake.create("n INT, price DECIMAL(5, 1), at TIMESTAMP(3)")
    table.write([(-5, "99.9", "2024-01-01T00:00:00.001")])
    table.retype_column("n", "BIGINT")
    table.retype_column("price", "DECIMAL(25, 3)")
    table.retype_column("at", "TIMESTAMP(6)")
    table.add_column("added", "INT")
    table.write([(2**40, "1.001", "2024-01-01T00:00:00.000002", 1)])
    lake.import_table(table)
    copy_to_heap(pg, table)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    for column in ("n", "price", "at", "added"):
        assert_same(pg, f"SELECT count({column}), min({column}), max({column}) FROM @t")


def test_counting_merged_and_compacted_partitions(lake, pg):
    table = lake.create(
        "p INT, k INT, v INT", primary_key=["p", "k"], partitioned_by=["p"], options={"bucket": "1"}
    )
    table.write((1, k, 0) for k in range(3))
    table.compact()
    for v in (9, 1):
        table.with_options(NO_COMPACTION).write((2, k, v) for k in range(2))
    pg.set("paimon_fdw.debug_require_pushdown", True)
    assert pg.rows("SELECT count(*), max(v) FROM t") == [(5, 1)]
    assert len(pg.rows("TABLE t")) == 5
    assert files_read(pg, "SELECT count(*) FROM t") == 2


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_extremes_of_times_are_values_that_occur(lake, pg, file_format):
    table = lake.create(
        "k TIMESTAMP(3), at TIMESTAMP(6), day DATE",
        primary_key=["k"],
        options={"file.format": file_format, "bucket": "1"},
    )
    first, last = datetime(2024, 3, 5, 1, 2, 3, 4000), datetime(2024, 3, 9, 23, 2, 3, 4000)
    rows = [(first, first, date(2024, 3, 5)), (last, last, date(2024, 3, 9))]
    table.write(rows)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    for column, *extremes in zip(["k", "at", "day"], *rows, strict=True):
        assert pg.rows(f"SELECT min({column}), max({column}) FROM t") == [tuple(extremes)]
