"""A statement asks the catalog for each table once, and the next statement asks again."""

import shutil

import pytest

from support.checks import MISSING_TABLE, fails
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
