"""Scans that run more than once in a statement: by key, and to recheck a row that has changed."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.twins import assert_same, copy_to_heap


def is_indexed(pg, query):
    return "Indexed After Scans" in pg.scan_counts(query.replace("@t", "t"))


def test_a_correlated_subquery_gets_an_index(lake, pg):
    table = lake.create({"k": "INT", "s": "STRING", "tags": {"type": "ARRAY", "element": "STRING"}})
    table.write((n % 50 or None, f"s{n}", [f"t{n}", None] if n % 3 else None) for n in range(500))
    copy_to_heap(pg, table)
    for inner in (
        "SELECT max(s) FROM @t WHERE k = n AND s LIKE '%1%'",
        "SELECT count(*) FROM @t WHERE k = nullif(n, 30) * 4294967297 % 4294967296",
        "SELECT count(*) FROM @t WHERE k = n OR k IS NULL",
        "SELECT max(tags) FROM @t WHERE k = n",
    ):
        query = f"SELECT n, ({inner}) FROM generate_series(-2, 60) n"
        assert_same(pg, query)
        assert is_indexed(pg, query)
    pg.set("paimon_fdw.enable_rescan_index", False)
    assert not is_indexed(pg, query)


def test_no_index_reads_a_value_that_cannot_be_cast(lake, pg):
    table = lake.create("k INT, v STRING", partitioned_by=["k"])
    table.write([(1, "10"), (2, "no number")])
    table.retype_column("v", "INT")
    lake.import_table(table)
    query = "SELECT sum((SELECT max(v) FROM t WHERE k = n / n)) FROM generate_series(1, 9) n"
    assert pg.value(query) == 90


def test_an_index_that_is_larger_than_memory(lake, pg):
    lake.create("k INT, s STRING")
    pg.run("INSERT INTO t SELECT n % 100, repeat(n::text, 900) FROM generate_series(1, 15000) n")
    lengths = "SELECT sum(length(s)) FROM t WHERE k = n"
    query = f"SELECT sum(({lengths})) FROM generate_series(0, 99) n"
    assert pg.value(query) == sum(900 * len(str(n)) for n in range(1, 15001))
    assert is_indexed(pg, query)


def test_a_delete_finds_its_rows_through_an_index(lake, pg):
    table = lake.create(
        "p INT, n INT", partitioned_by=["p"], options=DATA_EVOLUTION | DELETION_VECTORS
    )
    table.write((n % 20, n) for n in range(200))
    for method in ("hashjoin", "mergejoin", "material"):
        pg.set(f"enable_{method}", False)
    assert pg.run("DELETE FROM t USING generate_series(2, 99) wanted WHERE p = wanted") == 180
    assert table.read("n") == [(n,) for n in range(200) if n % 20 < 2]


@pytest.mark.parametrize(
    ("update", "node_property"),
    [
        (
            "UPDATE totals SET v = v + (SELECT sum(v) FROM t WHERE id = totals.id)",
            "Aggregated Table",
        ),
        ("UPDATE totals SET v = totals.v + t.v FROM t WHERE t.id = totals.id", "Paimon Join Keys"),
        (
            "UPDATE totals SET v = v + 10 * id "
            "WHERE NOT EXISTS (SELECT FROM t WHERE id = totals.id AND v = totals.v)",
            "Paimon Join Keys",
        ),
    ],
    ids=["aggregate", "join keys", "held rows"],
)
def test_rechecking_a_row_after_a_concurrent_update(lake, pg, other_pg, update, node_property):
    lake.create("id INT, v INT").write((n, 10 * n) for n in range(5000))
    pg.run("CREATE TABLE totals AS SELECT generate_series(1, 3) AS id, 0 AS v")
    pg.run("ANALYZE totals")
    pg.set("paimon_fdw.debug_require_pushdown", True)
    assert node_property in str(pg.rows(f"EXPLAIN {update}"))
    is_waiting = f"SELECT pg_blocking_pids({pg.connection.info.backend_pid}) <> '{{}}'"
    with ThreadPoolExecutor() as threads, other_pg.transaction():
        other_pg.run("UPDATE totals SET v = 1 WHERE id < 3")
        updated = threads.submit(pg.run, update)
        while not updated.done() and not other_pg.value(is_waiting):
            other_pg.run("SELECT pg_sleep(0.01)")
    assert updated.result() == 3
    assert pg.rows("TABLE totals") == [(1, 11), (2, 21), (3, 30)]


def test_rescans_that_read_no_column(lake, pg):
    table = lake.create("n INT")
    table.write((n,) for n in range(7))
    copy_to_heap(pg, table)
    for query in (
        "SELECT g, (SELECT count(*) FROM @t WHERE g > 0) FROM generate_series(1, 9) g",
        "SELECT g, ARRAY(SELECT g FROM @t) FROM generate_series(1, 9) g",
    ):
        assert_same(pg, query)
