"""A table that is scanned for one key after another is indexed for the statement."""

import pytest

ROWS = [(n, n % 50 if n % 7 else None, f"key-{n % 40}", n / 4) for n in range(2000)]

SUBQUERIES = [
    "SELECT sum(id) FROM {} WHERE k = g",
    "SELECT sum(id) FROM {} WHERE k = nullif(g, 30) AND id > 10 * g AND id < 1900",
    "SELECT max(id) FROM (SELECT id FROM {} WHERE s = 'key-' || g OFFSET 0) each",
    "SELECT count(*) FROM {} WHERE d = g / 4.0::float8",
    "SELECT count(*) FROM {} WHERE k = g OR id = g",
    "SELECT count(*) FROM {} WHERE k = (g / 2.0)::int8 * 5000000000",
]


@pytest.mark.parametrize("subquery", SUBQUERIES)
@pytest.mark.parametrize("keyed", [False, True], ids=["append", "primary key"])
def test_the_same_rows_as_a_heap(lake, pg, keyed, subquery):
    layout = {"primary_key": ["id"], "options": {"bucket": "2"}} if keyed else {}
    table = lake.create("id INT, k INT, s STRING, d DOUBLE", **layout)
    table.write(ROWS)
    table.write([(n, 3, "key-3", 0.0) for n in range(0, 2000, 9)])
    pg.run("CREATE TABLE heap AS TABLE t")
    query = f"SELECT g, ({subquery}) FROM generate_series(0, 60) g"

    for enabled in (True, False):
        pg.set("paimon_fdw.enable_rescan_index", enabled)
        assert pg.rows(query.format("t")) == pg.rows(query.format("heap"))
        counts = pg.scan_counts(query.format("t"))
        assert ("Indexed After Scans" in counts) == enabled
