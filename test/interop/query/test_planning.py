"""Estimates, statistics, lookups, parameters and the cache of manifests."""

import pytest

from support.twins import assert_same, fill_twins

COLUMNS = "id BIGINT, v INT"


def estimated_rows(pg, query):
    [explained] = pg.value(f"EXPLAIN (FORMAT JSON) {query}")
    return explained["Plan"]["Plan Rows"]


def numbers(count):
    return f"SELECT n, nullif(n % 10, 0) FROM generate_series(1, {count}) n"


def create_numbers(pg, lake, count, **definition):
    """We write it, which is quicker than sending so many rows to Java."""
    lake.create(COLUMNS, **definition)
    pg.run(f"INSERT INTO t {numbers(count)}")


def test_estimates_come_from_metadata(pg, docs):
    expected = {"true": 30, "day = 'd0'": 20, "day = 'd1'": 10, "day = 'none'": 1}
    for where, rows in expected.items():
        assert estimated_rows(pg, f"SELECT * FROM docs WHERE {where}") == rows


@pytest.mark.parametrize("target", [100, 1], ids=["whole", "in pieces"])
def test_analyze(lake, pg, target):
    create_numbers(pg, lake, 400_000)
    pg.set("default_statistics_target", target)
    pg.run("ANALYZE t")
    assert pg.value("SELECT reltuples FROM pg_class WHERE oid = 't'::regclass") == 400_000
    [(_, id_nulls, id_distinct), (_, v_nulls, v_distinct)] = pg.rows(
        "SELECT attname::text, null_frac, n_distinct FROM pg_stats "
        "WHERE schemaname = current_schema"
    )
    assert (id_nulls, id_distinct, v_distinct) == (0, -1, 9)
    assert v_nulls == pytest.approx(0.1, abs=0.09)
    assert estimated_rows(pg, "SELECT * FROM t WHERE v = 3") == pytest.approx(40_000, rel=0.9)


def test_analyze_without_rows(lake, pg):
    lake.create("n INT")
    pg.run("ANALYZE t")
    assert pg.value("SELECT reltuples FROM pg_class WHERE oid = 't'::regclass") == 0


@pytest.mark.parametrize("workers", [0, 2, 4])
def test_workers_share_one_row_group(lake, pg, workers):
    create_numbers(pg, lake, 400_000)
    pg.prefer_parallel_plans(workers)
    for query, answer in {
        "SELECT sum(id) FROM t": (80_000_200_000,),
        "SELECT sum(id / 1) FROM t": (80_000_200_000,),
        "SELECT count(*), count(v), min(id), max(id) FROM t": (400_000, 360_000, 1, 400_000),
    }.items():
        assert pg.rows(query) == [answer]
        assert max(node.get("Workers Planned", 0) for node in pg.plan_nodes(query)) == workers


def test_a_nested_loop_looks_keys_up(lake, pg):
    create_numbers(pg, lake, 400_000, primary_key=["id"], options={"bucket": "4"})
    pg.run("CREATE TABLE wanted AS SELECT unnest('{7,7,399999,0,NULL}'::int[]) AS n")
    pg.run("ANALYZE wanted")
    query = "SELECT n, v FROM wanted LEFT JOIN t ON id = n"
    pg.set("max_parallel_workers_per_gather", 0)
    pg.set("enable_memoize", False)
    assert pg.rows(f"{query} WHERE n > 0") == [(7, 7), (7, 7), (399_999, 9)]
    counts = pg.scan_counts(query)
    assert (counts["Actual Loops"], counts["Data Files Read"]) == (5, 3)


def test_a_generic_plan_uses_its_parameters_and_the_latest_snapshot(pg, docs):
    pg.set("plan_cache_mode", "force_generic_plan")
    pg.set("paimon_fdw.debug_require_pushdown", True)
    pg.run("PREPARE total AS SELECT sum(id) FROM docs WHERE id = ANY ($1) AND url LIKE $2")
    assert pg.value("EXECUTE total('{1,12,500}', 'url-1%')") == 13
    assert pg.value("EXECUTE total('{1,12,500}', NULL)") is None
    docs.write([("d5", 500, "url-500", 0)])
    assert pg.value("EXECUTE total('{1,12,500}', '%')") == 513
    assert pg.scan_counts("EXECUTE total('{12}', '%')")["Data Files Read"] == 1


@pytest.mark.parametrize("workers", [0, 2])
@pytest.mark.parametrize("results", ["id", "sum(id)"])
def test_a_guard_keeps_an_operand_from_failing(lake, pg, workers, results):
    lake.create(COLUMNS)
    fill_twins(pg, numbers(1000))
    pg.prefer_parallel_plans(workers)
    for where in (
        "(SELECT 0) <> 0 AND id = 10 / (SELECT 0)",
        "(SELECT true) OR id = 1 / (SELECT 0)",
    ):
        assert_same(pg, f"SELECT {results} FROM @t WHERE {where}")


SHAPES = [
    "SELECT count(*) FROM @t GROUP BY ()",
    "SELECT v, count(*) FROM @t GROUP BY ROLLUP (v)",
    "SELECT 1, count(*) FROM @t WHERE id < 0 GROUP BY 1",
    "SELECT v FROM @t GROUP BY v HAVING max(id) > (SELECT max(id) - 3 FROM @t)",
    "SELECT v, rank() OVER (ORDER BY sum(id)), generate_series(1, v) FROM @t GROUP BY v",
    "SELECT v + 1, (SELECT max(id) FROM @t WHERE v = o.v) FROM @t o GROUP BY v",
    "SELECT (SELECT sum(o.id) FROM @t LIMIT 1) FROM @t o",
    "SELECT id, v, count(*) FROM @t WHERE id = v GROUP BY id, v ORDER BY v DESC",
    "SELECT count(o), count(o.tableoid), count(1), sum(2), max(v::oid) FROM @t o",
    "SELECT count(DISTINCT v), sum(id) FILTER (WHERE v = 1) FROM @t",
    "SELECT sum(id) FROM (TABLE @t UNION ALL TABLE @t) AS twice WHERE v = 2",
    "SELECT c, count(*) FROM (SELECT v, count(*) AS c FROM @t GROUP BY v) AS s GROUP BY c",
    "SELECT DISTINCT v FROM @t LIMIT 10",
    "SELECT count(*) FROM (SELECT generate_series(1, v - 8) FROM @t LIMIT 90) AS s",
    "SELECT count(*) FROM @t a LEFT JOIN @t b ON a.id = b.id + 1 AND a.id = 5 WHERE a.v = 5",
    "SELECT count(*) FROM @t a FULL JOIN @t b USING (id) WHERE a.id = 5 OR b.id IS NULL",
    "SELECT count(*) FROM @t a LEFT JOIN (SELECT id, 1 AS one FROM @t) b USING (id) "
    "JOIN @t c ON c.id = b.one",
    "WITH RECURSIVE r AS (SELECT 1::bigint AS n UNION ALL "
    "SELECT id + 100 FROM r JOIN @t ON id = n) TABLE r",
]


@pytest.mark.parametrize("workers", [0, 2])
def test_shapes_of_query(lake, pg, workers):
    lake.create(COLUMNS, primary_key=["id"], options={"bucket": "2"})
    fill_twins(pg, numbers(1000))
    pg.prefer_parallel_plans(workers)
    for query in SHAPES:
        assert_same(pg, query)
        assert pg.rows(f"EXPLAIN (VERBOSE) {query}".replace("@t", "t"))
