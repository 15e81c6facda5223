"""Tables large enough to fill batches and dictionaries. We write them, which is quicker."""

import pytest

from support.judge.layouts import NO_COMPACTION
from support.twins import assert_same

COLUMNS = "k BIGINT, n INT, price DECIMAL(15, 2), repeated STRING, s STRING"

QUERIES = [
    "SELECT count(*), count(n), sum(k * n), avg(price * (1 - price)), min(s) FROM @t",
    "SELECT * FROM @t WHERE n < 100 OR n > k",
    "SELECT k FROM @t WHERE k > 0 AND n IN (1, 5000, 5001)",
    "SELECT k FROM @t WHERE repeated LIKE '%77_' AND price > 20",
    "SELECT k FROM @t WHERE s LIKE '%abc%' OR s NOT LIKE '%a%'",
    "SELECT count(*), sum(n) FROM @t WHERE k BETWEEN -2049 AND 4097",
    "SELECT repeated, count(n), sum(price) FROM @t GROUP BY repeated",
    "SELECT price, sum(k) FROM @t WHERE price < 0.1 GROUP BY price",
    "SELECT k FROM @t WHERE s IN (SELECT s FROM heap WHERE n < 100)",
]


def insert(pg, keys, version):
    rows = f"""
        SELECT k, nullif(abs(k + {version}) % 6000, 7), abs(k) % 5000 / 100.0,
               nullif('r' || k % 5000, 'r3'), md5(k::text || {version})
        FROM generate_series({keys}) AS k
    """
    pg.run(f"INSERT INTO t {rows}")
    pg.run(f"DELETE FROM heap WHERE k IN (SELECT generate_series({keys}))")
    pg.run(f"INSERT INTO heap {rows}")


def compare(pg, switch):
    for enabled in (True, False):
        pg.set(f"paimon_fdw.enable_{switch}", enabled)
        for query in QUERIES:
            assert len(assert_same(pg, query)) > 0


def test_with_and_without_vector_instructions(lake, pg):
    lake.create(COLUMNS)
    pg.run("CREATE TABLE heap (LIKE t)")
    insert(pg, "-30000, 30000", 0)
    compare(pg, "vector_instructions")


@pytest.mark.parametrize("runs", [4, 35])
def test_merging_with_and_without_vectors(lake, pg, runs):
    lake.create(COLUMNS, primary_key=["k"], options={"bucket": "1"} | NO_COMPACTION)
    pg.run("CREATE TABLE heap (LIKE t)")
    for run in range(runs - 1):
        insert(pg, f"{run * 300 - 12000}, 12000, {run * run + 1}", run)
    for table in ("t", "heap"):
        pg.run(f"DELETE FROM {table} WHERE k % 11 = 0 OR k BETWEEN 5000 AND 9500")
    compare(pg, "vector_merge")
