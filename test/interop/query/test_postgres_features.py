"""A foreign table works wherever PostgreSQL lets one stand."""

import subprocess

import psycopg
import pytest

from support.judge.layouts import DELETION_VECTORS


@pytest.fixture
def sales(lake):
    table = lake.create(
        "year INT, id INT, amount INT", partitioned_by=["year"], options=DELETION_VECTORS
    )
    table.write([(2020 + n % 2, n, 10 * n) for n in range(6)])
    return table


def test_as_a_partition_of_a_local_table(lake, pg, sales):
    pg.run("CREATE TABLE everything (amount int, year int, id int) PARTITION BY RANGE (year)")
    pg.run("CREATE TABLE recent PARTITION OF everything FOR VALUES FROM (2022) TO (MAXVALUE)")
    pg.run("ALTER TABLE everything ATTACH PARTITION t FOR VALUES FROM (MINVALUE) TO (2022)")
    pg.run("INSERT INTO everything VALUES (60, 2021, 6), (70, 2022, 7)")
    assert sales.read(where={"id": 6}) == [(2021, 6, 60)]
    assert pg.run("DELETE FROM everything WHERE id IN (0, 1)") == 2
    pg.run("ANALYZE everything")

    totals = "SELECT year, sum(amount) FROM everything GROUP BY 1"
    assert pg.rows(totals) == [(2020, 60), (2021, 140), (2022, 70)]
    pg.set("enable_partitionwise_aggregate", "on")
    pg.prefer_parallel_plans(2)
    assert pg.rows(totals) == [(2020, 60), (2021, 140), (2022, 70)]
    assert pg.rows("SELECT tableoid::regclass::text, e::text FROM everything e WHERE id > 5") == [
        ("recent", "(70,2022,7)"),
        ("t", "(60,2021,6)"),
    ]
    with pg.tracing_files() as trace:
        assert pg.column("SELECT id FROM everything WHERE year = 2022") == [7]
    assert trace.read == []


def test_under_lateral(pg, sales):
    top = "SELECT id FROM t WHERE year = y ORDER BY amount DESC LIMIT 1"
    assert pg.rows(
        f"SELECT * FROM generate_series(2019, 2021) y LEFT JOIN LATERAL ({top}) s ON true"
    ) == [
        (2019, None),
        (2020, 4),
        (2021, 5),
    ]
    total = "SELECT sum(amount + n) FROM t WHERE id < n"
    assert pg.rows(f"SELECT * FROM generate_series(0, 2) n, LATERAL ({total}) s") == [
        (0, None),
        (1, 1),
        (2, 14),
    ]
    assert (
        pg.value("SELECT count(*) FROM t a, LATERAL (SELECT a.id FROM t WHERE id > a.id) b") == 15
    )


def test_in_cursors(pg, sales):
    ids = list(range(6))
    with pg.transaction():
        pg.run("DECLARE back SCROLL CURSOR FOR SELECT id FROM t")
        pg.run("DECLARE held CURSOR WITH HOLD FOR SELECT id FROM t")
        first = pg.column("FETCH 2 FROM held")
        assert pg.column("FETCH ALL FROM back") == ids
        sales.write([(2020, 99, 0)])
        assert pg.column("FETCH BACKWARD ALL FROM back") == ids
        pg.run("SAVEPOINT s")
        first += pg.column("FETCH 2 FROM held")
        pg.run("ROLLBACK TO s")
    assert sorted(first + pg.column("FETCH ALL FROM held")) == ids


def test_in_a_materialized_view(pg, sales):
    pg.run("CREATE MATERIALIZED VIEW totals AS SELECT year, sum(amount) FROM t GROUP BY 1")
    pg.run("CREATE UNIQUE INDEX ON totals (year)")
    sales.write([(2020, 6, 1)])
    assert pg.rows("TABLE totals") == [(2020, 60), (2021, 90)]
    pg.run("REFRESH MATERIALIZED VIEW CONCURRENTLY totals")
    assert pg.rows("TABLE totals") == [(2020, 61), (2021, 90)]


def test_a_cached_plan_follows_data_schema_and_options(lake, pg, sales):
    pg.set("plan_cache_mode", "force_generic_plan")
    pg.prefer_parallel_plans(2)
    pg.run("PREPARE total(int) AS SELECT sum(amount) FROM t WHERE year = $1")
    assert [pg.value(f"EXECUTE total({year})") for year in (2020, 2021)] == [60, 90]
    sales.rename_column("amount", "price")
    sales.add_column("amount", "STRING", first=True)
    sales.retype_column("price", "SMALLINT")
    sales.write([("x", 2020, 6, 1)])
    assert pg.value("EXECUTE total(2020)") == 61
    pg.run("ALTER FOREIGN TABLE t OPTIONS (ADD snapshot_id '1')")
    assert pg.value("EXECUTE total(2020)") == 60

    pg.run("PREPARE size AS SELECT count(*) FROM t")
    assert pg.value("EXECUTE size") == 6
    pg.run("""ALTER FOREIGN TABLE t OPTIONS (SET "table" 't$snapshots')""")
    assert pg.value("EXECUTE size") == 2


@pytest.mark.local_files
def test_dump_and_restore(lake, pg, sales):
    original, restored = f"{lake.name}_original", f"{lake.name}_restored"
    for database in (original, restored):
        pg.run(f"CREATE DATABASE {database}")
    with psycopg.connect(dbname=original) as connection:
        connection.execute(f"""
            CREATE EXTENSION paimon_fdw;
            CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
                OPTIONS (warehouse '{lake.warehouse}');
            IMPORT FOREIGN SCHEMA {lake.name} LIMIT TO (t, "t$snapshots")
                FROM SERVER lake INTO public;
            ALTER FOREIGN TABLE t OPTIONS (ADD as_of '2999-01-01 00:00+08');
            CREATE MATERIALIZED VIEW total AS SELECT sum(amount) FROM t""")

    # Only the materialized view's rows need the warehouse.
    away = sales.path.rename(sales.path.with_name("away"))
    dump = subprocess.check_output(["pg_dump", "--format=custom", original])
    restore = ["pg_restore", "--exit-on-error", f"--dbname={restored}"]
    subprocess.run([*restore, "--section=pre-data"], input=dump, check=True)
    away.rename(sales.path)
    subprocess.run([*restore, "--section=data", "--section=post-data"], input=dump, check=True)

    with psycopg.connect(dbname=restored) as connection:
        assert sorted(connection.execute("TABLE t")) == sales.read()
        query = 'SELECT sum, snapshot_id FROM total, "t$snapshots"'
        assert connection.execute(query).fetchall() == [(150, 1)]
