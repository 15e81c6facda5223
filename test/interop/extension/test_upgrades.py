"""ALTER EXTENSION UPDATE leads from every version in sql/ to what CREATE EXTENSION installs."""

import os
from pathlib import Path

import pytest

from support.tables import docs_without
from support.upgrades import differences_from_fresh, empty_database, installable_versions


@pytest.mark.local_files
def test_every_version_is_updated_under_its_tables(lake, docs):
    versions = installable_versions("paimon_fdw")
    assert "0.1" in versions
    for n, version in enumerate(versions):
        with empty_database() as database:
            database.execute(f"""
                CREATE EXTENSION paimon_fdw VERSION '{version}';
                CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
                    OPTIONS (warehouse '{lake.warehouse}', updatable 'true');
                IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER lake INTO public;
                CREATE VIEW sizes AS SELECT * FROM paimon.partitions('docs')""")
            database.execute("ALTER EXTENSION paimon_fdw UPDATE")
            assert differences_from_fresh(database, "paimon_fdw") == []
            assert len(database.execute("TABLE sizes").fetchall()) == 2
            database.execute(f"SELECT paimon.delete_where('docs', 'id = {n}')")
            assert sorted(database.execute("TABLE docs")) == docs_without(range(n + 1))


FIRST = """
    CREATE FUNCTION kept() RETURNS int RETURN 1;
    CREATE FUNCTION changed(n int DEFAULT 1) RETURNS int RETURN n;
    CREATE FUNCTION described() RETURNS int RETURN 1;
    CREATE FUNCTION dropped() RETURNS int RETURN 1;
    CREATE VIEW granted AS SELECT 1 AS n;"""
UPDATE = {
    "function added()": "CREATE FUNCTION added() RETURNS int RETURN 1;",
    "function changed(integer)": (
        "CREATE OR REPLACE FUNCTION changed(n int DEFAULT 2) RETURNS int RETURN n;"
    ),
    "function described()": "COMMENT ON FUNCTION described IS 'one';",
    "function dropped()": "DROP FUNCTION dropped;",
    "view granted": "GRANT SELECT ON granted TO PUBLIC;",
}


@pytest.mark.parametrize("is_complete", [True, False])
def test_what_an_update_script_forgets_is_found(warehouse, is_complete):
    """On a made-up extension, in the throwaway server's own folder."""
    whole_update = "".join(UPDATE.values())
    with empty_database() as database:
        [(shared,)] = database.execute("SELECT setting FROM pg_config WHERE name = 'SHAREDIR'")
        assert Path(shared).is_relative_to(Path(os.environ["PAIMON_SCRATCH"]).parent)
        for name, content in {
            "sample.control": "default_version = '2'",
            "sample--1.sql": FIRST,
            "sample--1--2.sql": whole_update if is_complete else "",
            "sample--2.sql": FIRST + whole_update,
        }.items():
            Path(shared, "extension", name).write_text(content)
        database.execute("CREATE EXTENSION sample VERSION '1'")
        database.execute("ALTER EXTENSION sample UPDATE")
        assert differences_from_fresh(database, "sample") == ([] if is_complete else list(UPDATE))


@pytest.mark.parametrize("version", ["0.1", "0.2"])
def test_the_extension_outlives_the_schema_that_it_was_created_in(warehouse, version):
    with empty_database() as database:
        database.execute(f"""
            CREATE SCHEMA staging;
            SET search_path = staging;
            CREATE EXTENSION paimon_fdw VERSION '{version}';
            CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw OPTIONS (warehouse '{warehouse}');
            ALTER EXTENSION paimon_fdw UPDATE""")
        assert database.execute("SHOW search_path").fetchall() == [("staging",)]
        database.execute("DROP SCHEMA staging, public CASCADE")
        assert database.execute("SELECT srvname FROM pg_foreign_server").fetchall() == [("lake",)]
        assert differences_from_fresh(database, "paimon_fdw") == []
        database.execute("DROP EXTENSION paimon_fdw CASCADE")
        assert database.execute("SELECT to_regnamespace('paimon')").fetchall() == [(None,)]
