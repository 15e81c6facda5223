"""Candidates that source_sql brings in from outside."""

import os
from pathlib import Path

import psycopg
import pytest

from support.checks import (
    BAD_ARGUMENT,
    DIVISION_BY_ZERO,
    NOT_IMPLEMENTED,
    SYNTAX_ERROR,
    fails,
    mentions_number,
    unchanged,
)
from support.session import literal
from support.tables import confirm_deleted, docs_without

SECRET = "made-up-passphrase"


def catalog_size(pg):
    return pg.rows(
        "SELECT (SELECT count(*) FROM pg_class), (SELECT count(*) FROM pg_foreign_server), "
        "(SELECT count(*) FROM pg_user_mapping), (SELECT count(*) FROM pg_extension)"
    )


def test_statements_run_in_order_and_leave_nothing(lake, pg, docs):
    pg.run("CREATE TABLE requests AS SELECT 'url-1' AS url")
    before = catalog_size(pg)
    source = [
        "CREATE TEMP TABLE numbers (n int)",
        "INSERT INTO numbers VALUES (2), (2), (105), (4711)",
        "INSERT INTO requests SELECT 'url-' || n FROM numbers",
        "CREATE VIEW candidates AS SELECT url FROM requests",
        "SET work_mem = '77MB'",
    ]
    assert pg.delete_where("docs", "url IN (TABLE candidates)", source_sql=source) == 3
    assert catalog_size(pg) == before
    assert pg.column("TABLE requests") == ["url-1"]
    assert pg.value("SHOW work_mem") != "77MB"
    confirm_deleted(lake, docs, [1, 2, 105])


def test_candidates_filtered_on_timestamps_that_may_be_null(lake, pg, docs):
    source = [
        "CREATE TEMP TABLE visits (id bigint, last_seen timestamp)",
        "INSERT INTO visits VALUES (1, '2020-01-01'), (2, NULL), (3, '2030-01-01')",
        "INSERT INTO visits VALUES (NULL, '2020-01-01')",
    ]
    predicate = "id IN (SELECT id FROM visits WHERE last_seen < '2025-01-01')"
    assert pg.delete_where("docs", predicate, source_sql=source) == 1
    lake.confirm(docs, docs_without([1]))


def test_a_second_database_through_postgres_fdw(lake, pg, docs):
    pg.run(f"CREATE DATABASE {lake.name}")
    with psycopg.connect(dbname=lake.name) as remote:
        remote.execute("CREATE TABLE takedowns AS SELECT unnest('{1,12,12,4711}'::int[]) AS id")
    before = catalog_size(pg)
    source = [
        "CREATE EXTENSION postgres_fdw",
        "CREATE SERVER legal FOREIGN DATA WRAPPER postgres_fdw OPTIONS "
        f"(host '{os.environ['PGHOST']}', port '{os.environ['PGPORT']}', dbname '{lake.name}')",
        "CREATE USER MAPPING FOR CURRENT_USER SERVER legal "
        f"OPTIONS (user '{os.environ['PGUSER']}', password '{SECRET}')",
        f"IMPORT FOREIGN SCHEMA public FROM SERVER legal INTO {lake.name}",
    ]
    assert pg.delete_where("docs", "id IN (SELECT id FROM takedowns)", source_sql=source) == 2
    assert catalog_size(pg) == before
    confirm_deleted(lake, docs, [1, 12])


@pytest.mark.local_files
def test_a_csv_file_through_file_fdw(lake, pg, docs):
    csv = lake.warehouse.parent / f"{lake.name}.csv"
    csv.write_text('url,why\nurl-3,spam\nurl-101,"late, but valid"\nurl-4711,unknown\n')
    csv.chmod(0o644)
    before = catalog_size(pg)
    source = [
        "CREATE EXTENSION file_fdw",
        "CREATE SERVER files FOREIGN DATA WRAPPER file_fdw",
        "CREATE FOREIGN TABLE takedowns (url text, why text) SERVER files "
        f"OPTIONS (filename '{csv}', format 'csv', header 'true')",
    ]
    pg.run(
        "CALL paimon_sys.data_evolution_delete"
        f"('docs', 'url IN (SELECT url FROM takedowns)', {literal(source)})"
    )
    assert catalog_size(pg) == before
    confirm_deleted(lake, docs, [3, 101])


@pytest.mark.parametrize(
    ("statement", "sqlstate"),
    [
        (f"SELECT length('{SECRET}') / 0", DIVISION_BY_ZERO),
        (f"CREATE USER MAPPING '{SECRET}'", SYNTAX_ERROR),
        (f"SELECT '{SECRET}'::int", "22P02"),
        (f"DO $$BEGIN RAISE 'no' USING DETAIL = '{SECRET}', HINT = '{SECRET}'; END$$", "P0001"),
    ],
    ids=["at run time", "quoted by the parser", "quoted by an input function", "in the detail"],
)
def test_a_failing_statement_is_reported_without_its_text(pg, docs, statement, sqlstate):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    log_start, before = log.stat().st_size, catalog_size(pg)
    source = ["CREATE TABLE leftover (n int)", "SELECT 1", statement, "SELECT 1"]
    with unchanged(docs), fails(sqlstate, sqlstate) as caught:
        pg.delete_where("docs", "true", source_sql=source)

    assert mentions_number(caught[0].primary, 3)
    assert SECRET not in repr([*caught, *pg.messages])
    logged = log.read_bytes()[log_start:].decode(errors="replace")
    assert caught[0].primary in logged
    assert SECRET not in logged
    assert catalog_size(pg) == before


def test_a_failing_predicate_does_not_log_the_source_either(pg, docs):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    log_start = log.stat().st_size
    with unchanged(docs), fails(DIVISION_BY_ZERO) as caught:
        pg.delete_where("docs", "1 / (id - 105) = 0", source_sql=[f"SELECT '{SECRET}'"])
    assert SECRET not in repr(caught)
    assert SECRET.encode() not in log.read_bytes()[log_start:]


@pytest.mark.parametrize("statement", ["COMMIT", "ROLLBACK", "SAVEPOINT inside"])
def test_a_statement_cannot_end_the_transaction(pg, docs, statement):
    with unchanged(docs), fails(NOT_IMPLEMENTED):
        pg.delete_where("docs", "true", source_sql=[statement])


def test_a_warning_does_not_log_the_statement_that_it_points_into(pg, docs):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    log_start = log.stat().st_size
    source = [f"CREATE GLOBAL TEMP TABLE keys AS SELECT '{SECRET}'"]
    assert pg.delete_where("docs", "id = 1", source_sql=source) == 1
    logged = log.read_bytes()[log_start:].decode(errors="replace")
    assert "GLOBAL is deprecated" in logged
    assert SECRET not in logged


def test_a_function_from_the_source_is_not_quoted_when_the_predicate_calls_it(pg, docs):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    log_start = log.stat().st_size
    source = [
        "CREATE FUNCTION wanted() RETURNS bigint LANGUAGE plpgsql "
        f"AS $$BEGIN RETURN no_such_function('{SECRET}'); END$$"
    ]
    with unchanged(docs), fails("42883", "no_such_function"):
        pg.delete_where("docs", "id = wanted()", source_sql=source)
    assert SECRET.encode() not in log.read_bytes()[log_start:]


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO docs VALUES ('d0', 7, 'url-7', 0)",
        """ALTER FOREIGN TABLE docs OPTIONS (SET "table" 'other')""",
        "ALTER FOREIGN TABLE docs OPTIONS (snapshot_id '1')",
    ],
    ids=["its rows", "the table behind it", "its snapshot"],
)
def test_a_statement_cannot_change_the_target(lake, pg, docs, statement):
    lake.create("day STRING, id BIGINT", name="other").write([("d0", 7)])
    with unchanged(docs), fails(BAD_ARGUMENT, "source_sql"):
        pg.delete_where("docs", "id = 7", source_sql=[statement])
