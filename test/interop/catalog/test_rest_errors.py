"""A wrong token or address, and a catalog that misbehaves. No secret may show."""

import json
import os
import socket
from pathlib import Path

import pytest

from support.checks import (
    BAD_ARGUMENT,
    BAD_CREDENTIALS,
    MISSING_TABLE,
    NO_CONNECTION,
    NO_PRIVILEGE,
    fails,
)
from support.judge import RestCatalog
from support.store import Proxy
from support.store.certificates import Authority

pytestmark = pytest.mark.rest

BAD_REPLY = "08P01"


@pytest.fixture(autouse=True)
def table(lake, catalog):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    start = log.stat().st_size
    table = lake.create("n INT")
    table.write([(1,)])
    catalog.take_requests()
    yield table

    # Errors go there too. Every token here has this word.
    assert b"secret" not in log.read_bytes()[start:]


def set_token(lake, change):
    lake.pg.run(f"ALTER USER MAPPING FOR PUBLIC SERVER {lake.name} OPTIONS ({change})")


def test_a_wrong_token_is_named_and_not_tried_again(lake, pg, catalog):
    set_token(lake, "SET token 'wrong-secret'")
    with fails(BAD_CREDENTIALS, "rejected the token", "user mapping", catalog.uri):
        pg.run("TABLE t")
    assert len(catalog.take_requests()) == 1

    set_token(lake, f"SET token ' {catalog.token} '")
    assert pg.rows("TABLE t") == [(1,)]


def test_a_token_that_expires_stops_working_at_once(pg, catalog):
    assert pg.rows("TABLE t") == [(1,)]
    catalog.configure(token="next-secret")
    with fails(BAD_CREDENTIALS, "expired"):
        pg.run("TABLE t")


def test_without_a_token(lake, pg, catalog):
    set_token(lake, "DROP token")
    with fails(BAD_CREDENTIALS, "demands a token"):
        pg.run("TABLE t")
    catalog.configure(token=None)
    assert pg.rows("TABLE t") == [(1,)]
    assert not any("Authorization" in request.headers for request in catalog.take_requests())


def test_each_role_sends_its_own_token(lake, pg):
    role = f"{lake.name}_reader"
    pg.run(f"CREATE ROLE {role}")
    pg.run("CREATE VIEW v AS TABLE t")
    pg.run(f"GRANT USAGE ON SCHEMA {lake.name} TO {role}; GRANT SELECT ON t, v TO {role}")
    pg.run(f"CREATE USER MAPPING FOR {role} SERVER {lake.name} OPTIONS (token 'wrong-secret')")
    assert pg.rows("TABLE t") == [(1,)]

    pg.run(f"SET ROLE {role}")
    with fails(BAD_CREDENTIALS):
        pg.run("TABLE t")
    assert pg.rows("TABLE v") == [(1,)]


def test_a_wrong_warehouse_or_path(lake, pg, catalog):
    lake.set_server_option("uri", f"{catalog.uri}/v1")
    with fails(BAD_ARGUMENT, '"uri"', "404"):
        pg.run("TABLE t")
    lake.set_server_option("uri", f" {catalog.uri.upper()}/ ")
    assert pg.rows("TABLE t") == [(1,)]
    lake.set_server_option("warehouse", "elsewhere")
    with fails(BAD_ARGUMENT, '"warehouse"', "no warehouse elsewhere"):
        pg.run("TABLE t")


def test_nobody_listens(lake, pg):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        uri = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        lake.set_server_option("uri", uri)
        with fails(NO_CONNECTION, uri, "could not be reached", '"uri"'):
            pg.run("TABLE t")


def test_tls_is_verified(lake, pg, catalog, warehouse, table):
    authority = Authority(warehouse, lake.name)
    with Proxy(catalog.port, tls=authority.server_context("IP:127.0.0.1")) as proxy:
        lake.set_server_option("uri", proxy.endpoint.removeprefix("https://"))
        with fails(NO_CONNECTION, "could not be verified", "ca_file"):
            pg.run("TABLE t")
        assert proxy.take_requests() == []

        lake.set_server_option("ca_file", str(authority.file))
        pg.insert("t", [(2,)])
        lake.confirm(table, [(1,), (2,)])


def test_a_redirect_is_not_followed(lake, pg, catalog):
    with RestCatalog(lake.newest, lake.warehouse) as other:
        catalog.fault("GET .*", "say", status=307, headers={"Location": f"{other.uri}/v1/config"})
        with fails(NO_CONNECTION, "redirect"):
            pg.run("TABLE t")
        assert other.take_requests() == []


def test_reads_outlast_passing_trouble(pg, catalog):
    catalog.fault("GET .*/t", "say", times=2)
    catalog.fault("GET .*/snapshot", "cut")
    catalog.fault("GET .*/snapshot", "say", status=429)
    assert pg.rows("TABLE t") == [(1,)]


def test_a_stalled_catalog_can_be_left(pg, catalog):
    catalog.fault("GET .*/t", "hold")
    pg.set("statement_timeout", "300ms")
    with fails("57014"):
        pg.run("TABLE t")
    pg.run("RESET statement_timeout")
    with catalog.holding():
        assert pg.rows("TABLE t") == [(1,)]


def test_a_denial_is_quoted_without_the_token(pg, catalog):
    message = f"{catalog.token} may not\nread " + "é" * 1000
    catalog.fault("GET .*/t", "say", status=403, body=json.dumps({"message": message}))
    with fails(NO_PRIVILEGE, "[token] may not read é") as caught:
        pg.run("TABLE t")
    assert len(caught[0].detail) < 500


def test_replies_that_make_no_sense(pg, catalog):
    described = {"id": "x", "path": "/", "schemaId": 0, "schema": {"options": {}}}
    for pattern, body in [
        ("GET .*/t", "<html>a secret</html>"),
        ("GET .*/t", "[]"),
        *(
            ("GET .*/t", json.dumps(described | {key: None}))
            for key in ("path", "schemaId", "schema")
        ),
        ("GET .*/t", json.dumps(described | {"schemaId": -2})),
        ("GET .*/snapshot", "{}"),
        ("GET .*/snapshot", '{"snapshot": {"snapshot": 1}}'),
    ]:
        catalog.fault(pattern, "say", status=200, body=body)
        with fails(BAD_REPLY, catalog.uri):
            pg.run("TABLE t")
    assert pg.rows("TABLE t") == [(1,)]


def test_another_service_is_not_taken_for_a_catalog(other_pg, catalog):
    catalog.fault("GET /v1/config", "say", status=200, body='{"status": "up"}')
    with fails(BAD_REPLY, '"uri"'):
        other_pg.run("TABLE t")


def test_a_404_is_no_empty_table(pg, catalog):
    catalog.fault("GET .*/snapshot", "say", status=404)
    with fails(MISSING_TABLE):
        pg.run("TABLE t")


@pytest.mark.parametrize(
    "page", [{"tables": ["t"], "nextPageToken": "again"}, {"tables": [1]}, {"tables": "t"}], ids=str
)
def test_a_listing_that_is_endless_or_malformed(lake, pg, catalog, page):
    catalog.fault("GET .*/tables", "say", times=2, status=200, body=json.dumps(page))
    with fails(BAD_REPLY):
        pg.run(f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO public")


def test_an_empty_page_hides_nothing(lake, pg, catalog):
    pg.run("DROP FOREIGN TABLE t")
    catalog.fault("GET .*/tables", "say", status=200, body='{"tables": [], "nextPageToken": "a"}')
    pg.run(f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO {lake.name}")
    assert pg.rows("TABLE t") == [(1,)]


def test_import_skips_a_forbidden_table_but_not_a_failing_catalog(lake, pg, catalog):
    lake.create("n INT", name="u")
    statement = f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO {lake.name}"
    pg.run("DROP FOREIGN TABLE t, u")
    for status, sqlstate in [(401, BAD_CREDENTIALS), (307, NO_CONNECTION)]:
        catalog.fault("GET .*/t", "say", status=status)
        with fails(sqlstate):
            pg.run(statement)

    catalog.fault("GET .*/t", "say", status=403)
    pg.run(statement)
    assert [warning.sqlstate for warning in pg.take_messages("WARNING")] == [NO_PRIVILEGE]
    assert pg.rows("SELECT to_regclass('t') IS NULL, to_regclass('u') IS NULL") == [(True, False)]


def test_plans_and_debug_messages_hold_no_token(pg):
    pg.set("log_min_messages", "debug5")
    pg.set("debug_print_plan", "on")
    pg.prefer_parallel_plans(2)
    for statement in ("TABLE t", "INSERT INTO t VALUES (2)"):
        assert "secret" not in str(pg.column(f"EXPLAIN (ANALYZE, VERBOSE) {statement}"))
