"""What PostgreSQL's versions do differently, and what only the newer ones can do."""

import re

import pytest

from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, fails, unchanged
from support.tables import doc, docs_without
from support.twins import assert_same, copy_to_heap


def require_version(pg, major):
    if pg.connection.info.server_version < major * 10000:
        pytest.skip(f"needs PostgreSQL {major}")


@pytest.fixture
def numbers(lake, pg):
    table = lake.create("id BIGINT, v INT, s STRING", primary_key=["id"], options={"bucket": "2"})
    table.write((n, n % 10 or None, "aBcÄ𝄞ｚ"[n % 6]) for n in range(2000))
    copy_to_heap(pg, table)
    pg.run("CREATE TABLE few AS SELECT n, nullif(n % 4, 0) AS m FROM generate_series(-2, 9) n")
    pg.run("ANALYZE few, heap, t")


# From 16 on, a Var names the outer joins that can make it null, and the planner checks those names.
OUTER_JOINS = [
    "SELECT * FROM few a LEFT JOIN few b ON a.m = b.n JOIN @t ON id = coalesce(b.m, 7)",
    "SELECT * FROM few a FULL JOIN few b ON a.m = b.n JOIN @t ON id = coalesce(a.n, b.n)",
    "SELECT * FROM @t WHERE id IN "
    "(SELECT coalesce(b.n, 0) FROM few a LEFT JOIN few b ON a.m = b.n)",
    "SELECT * FROM few LEFT JOIN @t a ON a.id = n LEFT JOIN @t b ON b.id = a.v",
    "SELECT * FROM few LEFT JOIN (@t a LEFT JOIN @t b ON b.id = a.v) ON a.id = n",
    "SELECT * FROM few LEFT JOIN @t a ON a.id = n LEFT JOIN @t b ON b.id = coalesce(a.v, 3)",
    "SELECT * FROM few f LEFT JOIN (few g JOIN @t ON id = g.m) ON f.n = g.n",
    "SELECT * FROM few LEFT JOIN @t ON id = n WHERE v IS NULL",
    "SELECT * FROM few LEFT JOIN @t ON id = n WHERE v IS NULL OR v = m",
    "SELECT * FROM few LEFT JOIN (SELECT id, 5 AS five FROM @t) a ON a.id = n "
    "LEFT JOIN @t b ON b.id = five",
    "SELECT * FROM few a LEFT JOIN few b ON a.m = b.n, "
    "LATERAL (SELECT count(*) FROM @t WHERE v = b.m) s",
    "SELECT * FROM few WHERE n IN (SELECT v FROM @t)",
    "SELECT * FROM few WHERE NOT EXISTS (SELECT FROM @t WHERE id = n)",
]


@pytest.mark.parametrize("disabled", ["mergejoin", "nestloop", "hashjoin"])
def test_outer_joins(pg, numbers, disabled):
    pg.set(f"enable_{disabled}", False)
    for workers in (0, 2):
        pg.prefer_parallel_plans(workers)
        for query in OUTER_JOINS:
            assert_same(pg, query)
            assert pg.rows(f"EXPLAIN (VERBOSE) {query}".replace("@t", "t"))


def test_explain_shows_parameters_by_number(pg, numbers):
    for select in ("id", "sum(id)"):
        for query in (
            f"SELECT {select} FROM t WHERE id = (SELECT max(n) FROM few)",
            f"SELECT (SELECT {select} FROM t WHERE id = n) FROM few",
        ):
            assert re.fullmatch(r"\(id = \$\d\)", pg.scan_counts(query)["Pushed Filter"])


def test_a_join_filter_takes_keys_from_above_an_outer_join(pg, numbers):
    pg.set("enable_nestloop", False)
    nodes = pg.plan_nodes(OUTER_JOINS[0].replace("@t", "t"))
    assert "Paimon Join Keys" in [node.get("Custom Plan Provider") for node in nodes]


# From 16 on, keys that are constant or repeated are dropped. 18 puts all in a range table entry.
GROUPINGS = [
    "SELECT v, count(*) FROM @t WHERE v = 3 GROUP BY v",
    "SELECT v, count(*) FROM @t WHERE v = 33 GROUP BY v",
    "SELECT s, v, sum(id) FROM @t WHERE v = 3 GROUP BY v, s ORDER BY s DESC",
    "SELECT id, v, avg(id) FROM @t WHERE id = v GROUP BY id, v",
    "SELECT v + 1, 'x', count(*) FROM @t GROUP BY v + 1, 2 HAVING count(*) > v + 1",
    "SELECT v % 2, (v % 2)::text, sum(id::numeric) FROM @t GROUP BY v % 2, v % 2 ORDER BY 2",
]


@pytest.mark.parametrize("disabled", ["hashagg", "sort"])
def test_groupings(pg, numbers, disabled):
    pg.set(f"enable_{disabled}", False)
    pg.set("paimon_fdw.debug_require_pushdown", True)
    for workers in (0, 2):
        pg.prefer_parallel_plans(workers)
        for query in GROUPINGS:
            assert_same(pg, query)
            assert pg.rows(f"EXPLAIN (VERBOSE) {query}".replace("@t", "t"))


def test_a_disabled_node_is_not_brought_back_by_our_paths(pg, numbers):
    """18 counts disabled nodes apart from the costs."""
    for setting, query, unwanted in [
        ("hashjoin", "SELECT * FROM few JOIN t ON v = n", "Hash Join"),
        ("nestloop", "SELECT * FROM few JOIN t ON id = n", "Nested Loop"),
        ("sort", "SELECT v, count(*) FROM t GROUP BY v", "Sort"),
    ]:
        with pg.transaction():
            pg.run(f"SET LOCAL enable_{setting} = off")
            assert unwanted not in [node["Node Type"] for node in pg.plan_nodes(query)]


@pytest.mark.parametrize(
    ("major", "collation", "orders_by_bytes"),
    [(15, "ucs_basic", True), (15, '"und-x-icu"', False), (17, "pg_c_utf8", True)],
)
def test_only_collations_that_order_by_bytes_are_pushed(
    pg, numbers, major, collation, orders_by_bytes
):
    require_version(pg, major)
    if "icu" in collation and not pg.has_icu():
        pytest.skip("needs ICU")
    comparison = f"SELECT id FROM @t WHERE s < 'ｚ' COLLATE {collation}"
    extremes = f"SELECT min(s COLLATE {collation}), max(s COLLATE {collation}) FROM @t"
    assert_same(pg, comparison)
    assert_same(pg, extremes)
    assert ("Pushed Filter" in pg.scan_counts(comparison.replace("@t", "t"))) == orders_by_bytes


def test_like_under_a_nondeterministic_collation(pg, numbers):
    require_version(pg, 18)
    pg.run("""CREATE COLLATION any_case
              (provider = icu, locale = 'und-u-ks-level2', deterministic = false)""")
    assert assert_same(pg, "SELECT s FROM @t WHERE s LIKE 'b%' COLLATE any_case") == {(b"B",): 334}


@pytest.mark.s3
def test_a_partition_under_a_view_is_opened_with_the_owners_keys(lake, pg, docs, orders):
    """From 16 on, only a partition's parent knows whose rights apply."""
    pg.run(f"""
        CREATE TABLE parent (LIKE docs) PARTITION BY LIST (day);
        ALTER TABLE parent ATTACH PARTITION docs DEFAULT;
        CREATE VIEW lent AS TABLE parent;
        CREATE VIEW first_orders AS SELECT id FROM orders WHERE id < 3;
        CREATE ROLE {lake.name};
        GRANT USAGE ON SCHEMA {lake.name} TO {lake.name};
        GRANT ALL ON lent, first_orders TO {lake.name};
        DROP USER MAPPING FOR PUBLIC SERVER {lake.name}""")
    lake.map_user(lake.warehouse.client.keys, "CURRENT_USER")
    pg.run(f"SET ROLE {lake.name}")
    assert pg.run("DELETE FROM lent WHERE id IN (TABLE first_orders)") == 2
    pg.insert("lent", [doc(1)])
    assert pg.value("SELECT count(*) FROM lent") == 29
    assert docs.read() == docs_without([2])


@pytest.mark.parametrize("exclusion", ["partition", "on"])
def test_a_column_that_has_become_nullable_shows_its_nulls(lake, pg, exclusion):
    """From 17 on the planner trusts NOT NULL. Constraint exclusion always has."""
    table = lake.create("id INT, v INT NOT NULL")
    table.write([(1, 10)])
    pg.set("constraint_exclusion", exclusion)
    pg.run("PREPARE early AS SELECT id FROM t WHERE v IS NULL")
    assert pg.rows("EXECUTE early") == []
    table.allow_nulls("v")
    table.write([(2, None)])
    copy_to_heap(pg, table)
    assert pg.column("EXECUTE early") == [2]
    for name in ("t", "heap"):
        pg.run(f"CREATE TABLE {name}_parent (v int, id int)")
        pg.run(f"ALTER TABLE {name} INHERIT {name}_parent")
    for query in (
        "SELECT id FROM @t WHERE v IS NULL",
        "SELECT id FROM @t WHERE v IS NOT NULL",
        "SELECT id FROM @t WHERE v IS NULL OR id = 7",
        "SELECT id FROM @t_parent WHERE v IS NULL",
        "SELECT count(v), count(*) FROM @t WHERE NOT v IS NOT NULL",
        "SELECT id FROM (TABLE @t UNION ALL SELECT 3, 30) u WHERE v IS NULL",
        "SELECT id FROM (TABLE @t UNION ALL TABLE @t) u WHERE v IS NULL",
        "SELECT n FROM generate_series(1, 3) n LEFT JOIN @t ON id = n WHERE v IS NULL",
        "SELECT n FROM generate_series(9, 11) n LEFT JOIN @t ON v = n WHERE v IS NULL",
        "SELECT n FROM generate_series(1, 3) n JOIN @t ON id = n AND v IS NULL",
        "SELECT n FROM generate_series(1, 3) n WHERE EXISTS "
        "(SELECT FROM @t WHERE id = n AND v IS NULL)",
    ):
        assert assert_same(pg, query), query
    assert pg.scan_counts("SELECT id FROM t WHERE v IS NULL")["Data Files Skipped"] == 1


def test_merge_reads_a_paimon_table_but_cannot_change_one(pg, docs):
    pg.run("CREATE TABLE scores AS SELECT 1::bigint AS id, 0 AS score")
    pg.run("""MERGE INTO scores s USING (SELECT * FROM docs WHERE id < 3) d ON s.id = d.id
              WHEN MATCHED THEN UPDATE SET score = d.score
              WHEN NOT MATCHED THEN INSERT VALUES (d.id, d.score)""")
    assert pg.rows("TABLE scores") == [(0, 0), (1, 1), (2, 2)]
    with unchanged(docs), fails(NOT_IMPLEMENTED):
        pg.run("MERGE INTO docs d USING scores s ON s.id = d.id WHEN MATCHED THEN DELETE")


def test_returning_old_and_new(lake, pg, docs, orders):
    require_version(pg, 18)
    both = "RETURNING old.status, new.status"
    where = "WHERE tenant = 1 AND id = 1"
    assert pg.rows(f"UPDATE orders SET status = 'sent' {where} {both}") == [("new", "sent")]
    assert pg.rows(f"DELETE FROM orders {where} {both}") == [("sent", None)]
    assert pg.rows(f"INSERT INTO orders VALUES (1, 1, 'again') {both}") == [(None, "again")]
    assert pg.rows("DELETE FROM docs WHERE id = 1 RETURNING old.url, new.url") == [("url-1", None)]
    assert pg.column("DELETE FROM docs WHERE id = 2 RETURNING old::text") == ["(d0,2,url-2,2)"]
    pg.run("CREATE VIEW loud AS SELECT id, upper(url) AS url FROM docs")
    assert pg.rows("DELETE FROM loud WHERE id = 3 RETURNING old.url, new.url") == [("URL-3", None)]
    with unchanged(docs), fails(BAD_ARGUMENT, "one condition"):
        pg.delete_where("docs", "true RETURNING WITH (OLD AS gone) gone.id")
    lake.confirm(docs, docs_without([1, 2, 3]))


def test_a_virtual_column_stands_for_no_field(pg, docs, orders):
    require_version(pg, 18)
    for name in ("docs", "orders"):
        pg.run(f"ALTER FOREIGN TABLE {name} ADD twice bigint GENERATED ALWAYS AS (2 * id) VIRTUAL")
        pg.run(f"ANALYZE {name}")
        assert pg.call("refresh_schema", name) == []
    assert pg.column("SELECT d::text FROM docs d WHERE twice = 6") == ["(d0,3,url-3,3,6)"]
    assert pg.column("DELETE FROM docs WHERE twice = 6 RETURNING twice") == [6]
    assert pg.delete_where("docs", "twice = 8") == 1
    pg.insert("docs", [doc(3)])
    assert docs.read() == docs_without([4])
    assert pg.column("UPDATE orders SET status = 'sent' WHERE twice = 2 RETURNING twice") == [2, 2]
    assert orders.read(where={"id": 1}) == [(1, 1, "sent"), (2, 1, "sent")]
