"""Each optimisation skips what it should, and none changes an answer."""

import pytest

from support.checks import DIVISION_BY_ZERO, fails
from support.judge import Change
from support.judge.layouts import DELETION_VECTORS, row_groups_of
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.tables import DOC_LAYOUTS, ORDERS
from support.twins import copy_to_heap

OPTIMIZATIONS = [
    "filter_pushdown",
    "partition_pruning",
    "bucket_pruning",
    "file_pruning",
    "row_group_pruning",
    "merge_skipping",
    "semijoin_pushdown",
]


def enable_only(pg, enabled):
    for name in OPTIMIZATIONS:
        pg.set(f"paimon_fdw.enable_{name}", name in enabled)


def check_against_heap(pg, table, conditions, switches=(OPTIMIZATIONS,)):
    copy_to_heap(pg, table)
    expected = {where: pg.column(f"SELECT id FROM heap WHERE {where}") for where in conditions}
    assert any(expected.values())
    for enabled in switches:
        enable_only(pg, enabled)
        for where, ids in expected.items():
            assert pg.column(f"SELECT id FROM t WHERE {where}") == ids, (where, enabled)


def comparisons():
    for column, scalar in SCALARS.items():
        values = [scalar.constant(value) for value in scalar.edges]
        yield from (f"{column} IS NULL", f"{column} IS NOT NULL")
        yield f"{column} IN ({values[0]}, {values[-1]}, NULL)"
        yield f"{column} NOT IN ({values[0]}, {values[-1]})"
        for value in values:
            yield from (f"{column} {operator} {value}" for operator in ("=", "<>", "<", ">="))
        yield from (f"{values[1]} {operator} {column}" for operator in ("<", ">="))


@pytest.mark.parametrize("statistics", ["truncate(16)", "full"])
def test_comparisons_on_every_type(lake, pg, statistics):
    options = row_groups_of(2) | {"metadata.stats-mode": statistics}
    table = lake.create(ALL_COLUMNS, options=options)
    rows = sample_rows(24)
    for part in (rows[:1], rows[1:4], rows[4:10], rows[10:]):
        table.write(part)
    lake.confirm(table, rows)
    check_against_heap(pg, table, list(comparisons()))


def test_conditions_that_tempt_a_wrong_shortcut(lake, pg):
    table = lake.create(
        "id INT, small TINYINT, f FLOAT, d DOUBLE, price DECIMAL(5, 2), s STRING, day DATE, "
        "at TIMESTAMP(3)",
        options=row_groups_of(2),
    )
    table.write([(1, 127, 0.1, -0.0, "1.25", "p%", "2024-01-01", "2024-01-01T00:00:00.001")])
    table.write([(2, -128, "NaN", 0.0, "-1.25", "p\\q", "2024-01-02", "1969-12-31T23:59:59.999")])
    table.write(
        [(3, 0, 1.0, 1.0, "0", "B", None, None), (4, 1, 2.0, "NaN", "999.99", "a ", None, None)]
    )
    table.write([(5, *[None] * 7)])
    pg.create_collations()
    conditions = """
        small < 1000; small = 383; small > -129; small <> 256; id = 4294967297; id < 2.5
        f = 0.1; f = 0.1::real; f > 1e30; d = 0; d <= '-0'; d > 5; d = 'NaN'; d <> 1
        price = 1.250; price = 1.251; price > 1.245; price <= -1.245; price <> 1.254; price < 1e40
        price < 'NaN'; price > '-Infinity'; price = 0; price IN (1.25, 1.251)
        s LIKE 'p\\%'; s LIKE 'p%'; s ILIKE 'b'; s = 'a'; s = 'a '::char(2); s::char(2) = 'a'
        s < 'a' COLLATE "C"; s > 'a' COLLATE english; s < 'b' COLLATE english
        day < 'infinity'; day > '-infinity'; day > timestamp '2024-01-01 12:00'
        at = '2024-01-01 00:00:00.0011'; at < '2024-01-01 00:00:00.0011'; at < 'infinity'
        at > '1969-12-31 23:59:59.9985'; at >= date '2024-01-01'; at > '4000-01-01 BC'
        small < 5 OR s = 'p%'; NOT (id = 1 AND length(s) = 1); small NOT IN (0, NULL)
        small IS DISTINCT FROM 0; (small = 0) IS NOT TRUE; small = NULL; id = small
        id = ANY ('{}'); id <> ALL ('{}'); id < ANY ('{2,3}'); id = ALL ('{1,2}'); id = ANY (NULL)
    """
    check_against_heap(
        pg, table, [each for line in conditions.strip().splitlines() for each in line.split(";")]
    )


@pytest.mark.parametrize(
    ("primary_key", "options"),
    [
        pytest.param([], DOC_LAYOUTS["append"], id="append"),
        pytest.param([], DOC_LAYOUTS["evolving"], id="evolving"),
        pytest.param(["p", "id"], {"bucket": "3"}, id="keyed"),
        pytest.param(["p", "id"], {"bucket": "3"} | DELETION_VECTORS, id="keyed with vectors"),
    ],
)
def test_answers_with_each_optimization_on_and_off(lake, pg, primary_key, options):
    table = lake.create(
        "p INT, id INT, v INT",
        primary_key=primary_key,
        partitioned_by=["p"],
        options=options | row_groups_of(10),
    )
    for first in (0, 100, 200):
        table.write((n % 2, n, n // 10) for n in range(first, first + 100))
    if primary_key:
        table.write((n % 2, n, -1) for n in range(0, 150, 7))
        table.write(Change("-D", (n % 2, n, None)) for n in range(0, 150, 11))
    else:
        table.delete("id", range(0, 150, 11))
    if "data-evolution.enabled" in options:
        table.update("v", "id", dict.fromkeys(range(0, 150, 7), -1))
    lake.confirm(table)

    pg.run("CREATE TABLE wanted AS SELECT unnest('{7,11,12,12,250,999,NULL}'::int[]) AS n")
    conditions = [
        *("true", "p = 1", "id = 14", "id = 22", "id IN (7, 8, 299)", "id BETWEEN 95 AND 105"),
        *("v = 1", "v = -1", "v > 25", "p = 0 AND v < 3", "p = 1 OR id = 14", "id = 7 OR v = 2"),
        "id IN (SELECT n FROM wanted)",
        "v IN (SELECT n FROM wanted)",
        "id NOT IN (SELECT n FROM wanted)",
        "id = ANY (ARRAY(SELECT n FROM wanted))",
        "id IN (SELECT n FROM wanted WHERE false)",
        "id = (SELECT max(n) - 749 FROM wanted)",
    ]
    all_but_one = [set(OPTIMIZATIONS) - {name} for name in OPTIMIZATIONS]
    just_one = [{"filter_pushdown", name} for name in OPTIMIZATIONS]
    check_against_heap(pg, table, conditions, [OPTIMIZATIONS, [], *all_but_one, *just_one])


def read_and_skipped(pg, query, unit):
    counts = pg.scan_counts(query)
    return counts[f"{unit} Read"], counts[f"{unit} Skipped"]


@pytest.mark.also_on_s3
def test_partition_pruning_skips_manifests(lake, pg):
    table = lake.create("p INT, n INT", partitioned_by=["p"])
    for p in range(4):
        table.write([(p, p)])
    query = "SELECT * FROM t WHERE p = 2"
    enable_only(pg, ["filter_pushdown", "partition_pruning"])
    assert read_and_skipped(pg, query, "Manifests") == (1, 3)
    assert pg.scan_counts(query)["Data Files Read"] == 1
    enable_only(pg, ["filter_pushdown"])
    assert read_and_skipped(pg, query, "Manifests") == (4, 0)
    assert read_and_skipped(pg, query, "Data Files") == (4, 0)


@pytest.mark.parametrize(
    "condition", ["id = 12", "id > 9 AND id < 20", "id = ANY (ARRAY(SELECT 12 UNION SELECT 13))"]
)
def test_file_pruning(pg, docs, condition):
    query = f"SELECT * FROM docs WHERE {condition}"
    assert read_and_skipped(pg, query, "Data Files") == (1, 2)
    pg.set("paimon_fdw.enable_file_pruning", False)
    assert read_and_skipped(pg, query, "Data Files") == (3, 0)


def test_a_semijoin_prunes_like_a_list(pg, docs):
    pg.run("CREATE TABLE wanted AS SELECT 12::bigint AS id")
    pg.run("ANALYZE wanted")
    # Makes thirty rows worth filtering.
    pg.set("cpu_tuple_cost", 100)
    query = "SELECT url FROM docs WHERE id IN (SELECT id FROM wanted)"
    for enabled, files in [(True, 1), (False, 3)]:
        pg.set("paimon_fdw.enable_semijoin_pushdown", enabled)
        with pg.tracing_files() as trace:
            assert pg.column(query) == ["url-12"]
        assert len({path for path in trace.read if path.suffix == ".parquet"}) == files


@pytest.mark.also_on_s3
def test_row_group_pruning(lake, pg):
    lake.create("n INT", options=row_groups_of(100)).write((n,) for n in range(1000))
    query = "SELECT * FROM t WHERE n BETWEEN 299 AND 300"
    assert read_and_skipped(pg, query, "Row Groups") == (2, 8)
    pg.set("paimon_fdw.enable_row_group_pruning", False)
    assert read_and_skipped(pg, query, "Row Groups") == (10, 0)


@pytest.mark.parametrize(
    ("primary_key", "options"),
    [
        pytest.param(["a", "b"], {}, id="whole key"),
        pytest.param(["a", "b"], {"bucket-key": "b,a"}, id="reordered key"),
        pytest.param(["a", "b"], {"bucket-key": "a", "bucket-function.type": "mod"}, id="mod"),
        pytest.param(["a", "b"], {"bucket-function.type": "hive"}, id="hive"),
        pytest.param([], {"bucket-key": "b"}, id="append"),
    ],
)
def test_bucket_pruning(lake, pg, primary_key, options):
    table = lake.create(
        "a INT, b STRING", primary_key=primary_key, options=options | {"bucket": "5"}
    )
    rows = [(n, f"é{n}") for n in range(-20, 20)]
    table.write(rows)
    enable_only(pg, ["filter_pushdown", "bucket_pruning"])
    for a, b in rows:
        assert pg.rows(f"SELECT * FROM t WHERE a = {a}::bigint AND b = '{b}'") == [(a, b)]
    query = "SELECT * FROM t WHERE a = 3 AND b = 'é3'"
    assert pg.scan_counts(query)["Data Files Read"] == 1
    enable_only(pg, ["filter_pushdown"])
    assert read_and_skipped(pg, query, "Data Files") == (5, 0)


@pytest.mark.parametrize(
    ("data_type", "stored", "asked"),
    [
        ("DOUBLE", [-0.0, 0.0], "0"),
        ("TIMESTAMP(9)", [f"2024-01-01T00:00:00.00000000{n}" for n in range(5)], "2024-01-01"),
    ],
)
def test_keys_that_are_equal_here_but_hash_apart(lake, pg, data_type, stored, asked):
    table = lake.create(f"k {data_type}", primary_key=["k"], options={"bucket": "13"})
    table.write((key,) for key in stored)
    assert len(table.data_files()) > 1
    assert pg.value(f"SELECT count(*) FROM t WHERE k = '{asked}'") == len(stored)


def test_columns_without_statistics(lake, pg):
    options = {"fields.b.stats-mode": "none", "fields.c.stats-mode": "counts"}
    table = lake.create("id INT, b INT, c INT, d INT", options=options)
    table.write([(1, None, 3, 5)])
    table.write([(2, 8, 4, 6)])
    check_against_heap(pg, table, ["b IS NULL", "b = 8", "c = 4", "c IS NOT NULL", "d = 6"])


def test_a_rescan_uses_its_new_parameter(pg, orders):
    lookup = "SELECT status FROM orders WHERE tenant = 1 AND id = n"
    query = f"SELECT n, ({lookup}) FROM generate_series(1, 30) n"
    statuses = {n: status for tenant, n, status in ORDERS if tenant == 1}
    assert pg.rows(query) == [(n, statuses.get(n)) for n in range(1, 31)]


@pytest.mark.parametrize("workers", [2, 4])
def test_parallel_scans_return_each_row_once(pg, orders, docs, workers):
    docs.update("score", "id", {1: 100})
    docs.delete("id", [2, 105])
    pg.prefer_parallel_plans(workers)
    for table in (orders, docs.system("row_tracking")):
        query = f'TABLE "{table.name}"'
        assert any(node.get("Workers Launched") for node in pg.plan_nodes(query))
        assert pg.rows(query) == table.read()


@pytest.mark.local_files
def test_failed_scans_leak_no_descriptors(pg, orders):
    def fail_scans(count):
        for _ in range(count):
            with fails(DIVISION_BY_ZERO):
                pg.rows("SELECT 1 / (id - 55) FROM orders")
        return pg.value("SELECT count(*) FROM pg_ls_dir('/proc/self/fd')")

    settled = fail_scans(3)
    assert fail_scans(100) == settled
