"""The keys on one side of a hash join filter the scan on the other."""

import pytest

from support.twins import assert_same, fill_twins

ROWS = 100_000
MATCH = "SELECT FROM @t WHERE id = n AND v <> m"


@pytest.fixture(autouse=True)
def tables(lake, pg):
    lake.create("id INT, v INT")
    fill_twins(pg, f"SELECT nullif(n, 50), n % 3 FROM generate_series(1, {ROWS}) n")
    pg.run("CREATE TABLE few AS SELECT n * n AS n, n % 2 AS m FROM generate_series(0, 399) n")
    pg.run("INSERT INTO few VALUES (NULL, 0), (4, 0), (4, NULL)")
    pg.run("ANALYZE few, heap, t")
    pg.set("max_parallel_workers_per_gather", 0)


def rows_scanned(pg, query):
    return pg.scan_counts(query.replace("@t", "t"))["Actual Rows"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM few JOIN @t ON id = n",
        "SELECT * FROM few LEFT JOIN @t ON id = n AND m = 1",
        "SELECT * FROM few LEFT JOIN @t ON id = n WHERE coalesce(v, 1) = m",
        f"SELECT * FROM few WHERE EXISTS ({MATCH})",
        f"SELECT * FROM few WHERE NOT EXISTS ({MATCH})",
        f"WITH c AS MATERIALIZED (SELECT * FROM few WHERE NOT EXISTS ({MATCH})) TABLE c",
    ],
    ids=["inner", "left", "left with a later filter", "exists", "not exists", "in a CTE"],
)
def test_only_rows_that_may_match_leave_the_scan(pg, query):
    for genetic_planning in (False, True):
        pg.set("geqo", genetic_planning)
        pg.set("geqo_threshold", 2)
        assert_same(pg, query)
        assert 300 < rows_scanned(pg, query) < ROWS / 50
    pg.set("paimon_fdw.enable_semijoin_pushdown", False)
    assert_same(pg, query)
    assert rows_scanned(pg, query) == ROWS


def test_rows_that_are_held_back_may_outgrow_memory(pg):
    pg.set("work_mem", "64kB")
    wide = "SELECT *, repeat(n::text, 999) FROM few OFFSET 0"
    query = f"SELECT * FROM ({wide}) AS wide WHERE NOT EXISTS ({MATCH})"
    assert_same(pg, query)
    assert rows_scanned(pg, query) < ROWS / 50


def test_a_rescan_with_other_keys_finds_their_rows(pg):
    pg.set("enable_nestloop", False)
    absent = f"SELECT * FROM few WHERE n % 5 = turn AND NOT EXISTS ({MATCH})"
    assert_same(pg, f"SELECT (SELECT sum(n) FROM ({absent}) s) FROM generate_series(0, 4) turn")
    assert_same(
        pg,
        f"""
        WITH RECURSIVE r (n, m) AS (
            VALUES (1, 5) UNION ALL SELECT n * 2, m FROM r WHERE EXISTS ({MATCH})
        ) TABLE r
        """,
    )


def test_a_rescan_of_volatile_keys_finds_their_rows(pg):
    pg.run("CREATE SEQUENCE counter")
    pg.set("enable_material", False)
    counted = "SELECT nextval('counter') + 50 AS n, 5 AS m FROM few"
    absent = f"SELECT * FROM ({counted}) counted WHERE NOT EXISTS ({MATCH})"
    query = f"SELECT count(n) FROM generate_series(1, 3) g LEFT JOIN ({absent}) s ON n > g"
    assert assert_same(pg, query) == {(b"0",): 1}
    assert rows_scanned(pg, query) < ROWS / 50


def test_volatile_keys_that_are_hashed_again_find_their_distinct_rows(pg):
    pg.run("CREATE SEQUENCE counter START 10")
    pg.set("enable_material", False)
    pg.set("work_mem", "64kB")
    pg.run("INSERT INTO t (v) SELECT n % 1000 FROM generate_series(1, 300000) n")
    pg.run("ANALYZE t")
    counted = "SELECT nextval('counter') AS n, repeat('x', 9000 + i) FROM generate_series(1, 30) i"
    present = f"SELECT * FROM ({counted}) counted WHERE n IN (SELECT v FROM t)"
    query = f"SELECT count(repeat) FROM generate_series(1, 3) g LEFT JOIN ({present}) s ON n > g"
    assert pg.value(query) == 90
    nodes = pg.plan_nodes(query)
    assert any(node.get("Strategy") == "Hashed" for node in nodes)
    assert any(node.get("Hash Batches", 0) > 1 for node in nodes)
    assert rows_scanned(pg, query) < ROWS / 2


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM parted USING t WHERE id = n",
        f"DELETE FROM parted WHERE NOT EXISTS ({MATCH})",
        f"UPDATE parted SET m = m + 1 WHERE EXISTS ({MATCH})",
        "MERGE INTO parted USING t ON id = n WHEN MATCHED THEN DELETE",
    ],
    ids=["using", "not exists", "exists", "merge"],
)
def test_a_change_to_a_partitioned_table_can_be_explained(pg, statement):
    pg.run("CREATE TABLE parted (LIKE few) PARTITION BY LIST (m)")
    pg.run("CREATE TABLE even PARTITION OF parted FOR VALUES IN (0)")
    pg.run("CREATE TABLE odd PARTITION OF parted DEFAULT")
    pg.run("INSERT INTO parted TABLE few")
    pg.run("ANALYZE parted")
    assert pg.rows(f"EXPLAIN VERBOSE {statement}".replace("@t", "t"))
