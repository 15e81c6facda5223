"""A query that ends early on a heap table ends early on a Paimon table."""

import itertools

import pytest

from support.twins import assert_same, fill_twins

ENDLESS = "WITH RECURSIVE r (n) AS (SELECT 1::bigint UNION ALL SELECT n + 1 FROM r)"
HUGE = "WITH r (n) AS (SELECT generate_series(1, (SELECT 9000000000000)))"

# These fail at the hundredth row, so a test needs no clock.
TRAPPED = "WITH r (n) AS (SELECT n FROM few WHERE 1 / (n - 100) < 9)"
TRAPPED_KEY = "WITH r (n) AS (SELECT n + 0 / (n - 100) FROM few)"

SUBQUERIES = [
    "SELECT n FROM r WHERE EXISTS (SELECT FROM @t WHERE k = n)",
    "SELECT n FROM r WHERE NOT EXISTS (SELECT FROM @t WHERE k = n)",
    "SELECT n FROM r WHERE n IN (SELECT k FROM @t)",
    "SELECT n FROM r LEFT JOIN @t ON k = n WHERE k IS NULL",
]
JOINS = ["SELECT n FROM r JOIN @t ON k = n", "SELECT n FROM r LEFT JOIN @t ON k = n"]
ENDINGS = [
    "SELECT EXISTS ({})",
    "SELECT count(*) FROM ({} LIMIT 2) s",
    "SELECT n FROM ({} OFFSET 0) s LIMIT 1",
    "SELECT * FROM (WITH c AS MATERIALIZED ({}) SELECT n FROM c LIMIT 1) s",
    "SELECT n FROM (SELECT n, row_number() OVER () AS place FROM ({}) s) w WHERE place < 2",
]


def create_twins(lake, pg, keyed=False):
    if keyed:
        lake.create("k BIGINT, v INT", primary_key=["k"], options={"bucket": "1"})
    else:
        lake.create("k BIGINT, v INT")
    fill_twins(pg, "SELECT generate_series(1, 600000, 2)")
    if keyed:
        pg.run("ALTER TABLE heap ADD PRIMARY KEY (k)")
    pg.run("CREATE TABLE few AS SELECT generate_series(1::bigint, 200) AS n")
    pg.run("ANALYZE few, heap, t")
    pg.set("max_parallel_workers_per_gather", 0)
    pg.set("jit", False)
    pg.set("statement_timeout", "20s")


def assert_ends(pg, query):
    """Which rows come first is up to the plan."""
    on_heap, on_paimon = (pg.rows(query.replace("@t", name)) for name in ("heap", "t"))
    assert len(on_paimon) == len(on_heap) > 0, query


def test_the_outer_side_of_a_subquery_is_not_read_to_its_end(lake, pg):
    if pg.connection.info.server_version >= 160000:
        pytest.skip("PostgreSQL hashes the outer side by itself, for a heap table too")
    create_twins(lake, pg)
    for source in (ENDLESS, HUGE, TRAPPED, TRAPPED_KEY):
        for query in SUBQUERIES:
            assert_ends(pg, f"{source} {query} LIMIT 1")
    for ending in ENDINGS:
        assert_ends(pg, f"{ENDLESS} {ending.format(SUBQUERIES[0])}")
        assert_ends(pg, f"{TRAPPED} {ending.format(SUBQUERIES[1])}")


def test_a_join_by_primary_key_streams_the_other_side(lake, pg):
    create_twins(lake, pg, keyed=True)
    for source, query in itertools.product((ENDLESS, HUGE), JOINS + SUBQUERIES):
        assert_ends(pg, f"{source} {query} LIMIT 1")
    for query in JOINS + SUBQUERIES:
        finite = ENDLESS.replace("FROM r", "FROM r WHERE n < 9")
        assert_same(pg, f"{finite} {query} LIMIT 99")
        assert_same(pg, f"{finite} {query.replace('k = n', 'k = n AND k <> 3')} LIMIT 99")
    for ending in ENDINGS:
        assert_ends(pg, f"{ENDLESS} {ending.format(JOINS[0])}")


def test_a_join_filter_does_not_turn_a_join_around(lake, pg):
    create_twins(lake, pg)
    for query in JOINS:
        assert_ends(pg, f"{HUGE} {ENDINGS[-1].format(query)}")
    listed = "WITH r (n) AS (SELECT unnest(ARRAY[599997, 599999]))"
    assert pg.scan_counts(f"{listed} {JOINS[0]} LIMIT 5".replace("@t", "t"))["Actual Rows"] < 1000


def test_a_side_that_might_have_had_no_end_still_filters_the_scan(lake, pg):
    create_twins(lake, pg)
    series = "WITH r (n) AS (SELECT generate_series(599000::bigint, 599999))"
    recursion = ENDLESS.replace("FROM r", "FROM r WHERE n < 900")
    for source, join in itertools.product((series, recursion), JOINS):
        query = f"{source} {join} LIMIT 1001"
        assert_same(pg, query)
        assert pg.scan_counts(query.replace("@t", "t"))["Actual Rows"] < 9000, query
    assert pg.scan_counts(f"{series} {JOINS[0]} LIMIT 3".replace("@t", "t"))["Actual Rows"] < 9000


def test_a_caller_that_fetches_one_row_gets_it(lake, pg):
    create_twins(lake, pg)
    for source in (ENDLESS, TRAPPED):
        query = f"{source} {SUBQUERIES[0]}".replace("@t", "t")
        pg.run(f"DO $$ DECLARE first bigint; BEGIN {query} INTO first; END $$")
        pg.run(f"CREATE OR REPLACE FUNCTION first() RETURNS bigint AS $${query}$$ LANGUAGE sql")
        assert pg.value("SELECT first()") % 2 == 1
        with pg.transaction():
            pg.run("SET LOCAL cursor_tuple_fraction = 1")
            pg.run(f"DECLARE c NO SCROLL CURSOR FOR {query}")
            fetched = pg.column("FETCH 2 FROM c") + pg.column("FETCH 2 FROM c")
            assert [n % 2 for n in set(fetched)] == [1] * 4


def test_a_side_that_outgrows_the_table_is_held_back_no_longer(lake, pg):
    create_twins(lake, pg)
    source = "WITH r (n) AS (SELECT generate_series(1, (SELECT 310000::bigint)))"
    query = f"{source} SELECT count(*), sum(n) FROM ({SUBQUERIES[1]}) s"
    assert_same(pg, query)
    nodes = pg.plan_nodes(query.replace("@t", "t"))
    assert "Paimon Join Keys" in [node.get("Custom Plan Provider") for node in nodes]
    assert [n["Actual Rows"] for n in nodes if n["Node Type"] == "Foreign Scan"] == [300000]
