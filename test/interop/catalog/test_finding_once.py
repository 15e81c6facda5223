"""A statement asks the catalog for each table once, and the next statement asks again."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import BAD_ARGUMENT, CONFLICT, MISSING_TABLE, fails, wait_until
from support.judge import create_table
from support.store import ObjectPath

SELF_JOIN = "SELECT a.v FROM t a JOIN t b USING (k) ORDER BY 1"
NO_USER_MAPPING = "42704"


@pytest.fixture
def table(lake):
    table = lake.create("k INT, v INT", primary_key=["k"], options={"bucket": "1"})
    table.write([(1, 10), (2, 20)])
    return table


@pytest.fixture
def take_lookups(request, catalog, table):
    """Counts the requests for table t since the last call."""
    if catalog:

        def take():
            return len(catalog.take_requests("GET .*/tables/t"))
    else:
        proxy = request.getfixturevalue("proxy")

        def take():
            return sum("max-keys" in sent.query for sent in proxy.take_requests())

    take()
    return take


class Lookups:
    def test_a_self_join(self, other_pg, take_lookups):
        """The first statement of a session is planned before any hook is installed."""
        for _ in range(2):
            assert other_pg.column(SELF_JOIN) == [10, 20]
            assert take_lookups() == 1

    def test_an_update(self, lake, pg, catalog, table, take_lookups):
        """A REST catalog is also asked for the schema after the scan and the writer each lock."""
        with pg.transaction():
            assert pg.run("UPDATE t SET v = v + 1 WHERE k = 1") == 1
            assert take_lookups() == (3 if catalog else 1)
        lake.confirm(table, [(1, 11), (2, 20)])

    def test_each_execution_of_a_cached_plan(self, pg, take_lookups):
        pg.run(f"PREPARE joined AS {SELF_JOIN}")
        with pg.transaction():
            for _ in range(3):
                assert pg.column("EXECUTE joined") == [10, 20]
                assert take_lookups() == 1

    def test_each_statement_of_a_procedure(self, pg, take_lookups):
        pg.run(f"""DO $$ BEGIN
            FOR i IN 1..4 LOOP
                PERFORM FROM ({SELF_JOIN}) joined;
                IF i = 2 THEN COMMIT; END IF;
            END LOOP;
        END $$""")
        assert take_lookups() == 4

    def test_a_statement_beside_an_open_cursor(self, pg, take_lookups):
        with pg.transaction():
            pg.run(f"DECLARE joined CURSOR FOR {SELF_JOIN}")
            assert pg.column(SELF_JOIN) == pg.column("FETCH ALL joined") == [10, 20]
        assert take_lookups() == 2

    def test_each_call_in_a_sessions_first_statement(self, other_pg, take_lookups):
        other_pg.run("SELECT paimon.set_options('t', '{}', true) FROM generate_series(1, 3)")
        assert take_lookups() == 3

    def test_statements_after_a_call_has_failed_in_a_cursor(self, pg, take_lookups):
        with pg.transaction():
            pg.run("DECLARE failing CURSOR FOR SELECT paimon.set_options('t', '[1]', true)")
            pg.run("SAVEPOINT before")
            with fails(BAD_ARGUMENT):
                pg.run("FETCH failing")
            pg.run("ROLLBACK TO before")
            take_lookups()
            pg.run("TABLE t")
            assert take_lookups() == 1

    def test_a_view_owners_finding_does_not_serve_the_caller(self, lake, pg, role, take_lookups):
        pg.run("CREATE VIEW v AS TABLE t")
        pg.run(f"GRANT SELECT ON t, v TO {role}")
        pg.run(f"DROP USER MAPPING FOR PUBLIC SERVER {lake.name}")
        on_s3 = isinstance(lake.warehouse, ObjectPath)
        lake.map_user(lake.warehouse.client.keys if on_s3 else None, "CURRENT_USER")
        pg.run(f"SET ROLE {role}")

        assert pg.column("SELECT a.v FROM v a JOIN v b USING (k) ORDER BY 1") == [10, 20]
        assert take_lookups() == 1
        with fails(NO_USER_MAPPING, "user mapping"):
            pg.run("SELECT FROM v JOIN t USING (k)")


@pytest.mark.s3
class TestOnS3(Lookups):
    pass


@pytest.mark.rest
class TestInRestCatalog(Lookups):
    pass


@pytest.mark.local_files
def test_what_a_failed_planner_found_is_forgotten(pg, table):
    pg.run("PREPARE plain AS TABLE t")
    pg.run("EXECUTE plain")
    with pg.transaction(end="ROLLBACK"):
        pg.run("SAVEPOINT before")
        # The subquery is planned after t has been estimated.
        with fails("22012"):
            pg.run("SELECT * FROM t, (SELECT 1 / 0 OFFSET 0) failing")
        pg.run("ROLLBACK TO before")
        shutil.rmtree(table.path / "schema")
        with fails(MISSING_TABLE):
            pg.run("EXECUTE plain")


def query_while_u_is_made_anew(lake, other_pg, query):
    """The query must wait for the lock on t, or for wait(1). Table u then has the row (1, 300)."""
    pg, name = lake.pg, f"{lake.name}.u"
    keyed = {"primary_key": ["k"], "options": {"bucket": "1"}}
    old = lake.create("k INT, v INT", name="u", **keyed)
    old.write([(1, 1)])
    pg.run("""CREATE FUNCTION wait(bigint) RETURNS void
              IMMUTABLE LANGUAGE internal AS 'pg_advisory_xact_lock_int8'""")
    keyed["options"] |= {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}

    with ThreadPoolExecutor() as pool, pg.transaction(end="ROLLBACK"):
        pg.run("SELECT pg_advisory_xact_lock(1) FROM t FOR UPDATE")
        rows = pool.submit(other_pg.rows, query)
        wait_until(lambda: pg.value("SELECT count(*) FROM pg_locks WHERE NOT granted"), rows)
        old.ask("Replacements.drop")
        new = create_table(
            lake.newest, lake.warehouse, name, "k INT, v INT", catalog=lake.catalog, **keyed
        )
        new.write([(1, 100)])
        new.write([(1, 200)])
    return rows.result()


@pytest.mark.rest
def test_tables_are_found_again_after_a_wait_for_the_table_lock(lake, other_pg, table):
    query = "WITH w AS (UPDATE t SET v = 0) SELECT * FROM u"
    assert query_while_u_is_made_anew(lake, other_pg, query) == [(1, 300)]


@pytest.mark.rest
def test_a_table_that_was_replaced_while_the_planner_waited_is_not_read(lake, other_pg, table):
    # The subquery is planned after u has been found.
    query = "SELECT u.* FROM u, (SELECT WHERE wait(1) IS NOT NULL OFFSET 0) w"
    with fails(CONFLICT, "replaced"):
        query_while_u_is_made_anew(lake, other_pg, query)
    assert other_pg.rows(query) == [(1, 300)]
