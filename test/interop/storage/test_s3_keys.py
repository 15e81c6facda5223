"""Whose keys are used, what they must allow, and that they stay secret."""

import json
import math
import os
import re
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest

from support import PROJECT
from support.checks import (
    BAD_CREDENTIALS,
    BAD_OPTION,
    DIVISION_BY_ZERO,
    NO_PRIVILEGE,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.reclaiming import expire, remove_orphans
from support.store import Keys, faults
from support.tables import ORDERS, create_numbers, noise

pytestmark = pytest.mark.s3

NO_MAPPING = "42704"


@pytest.fixture
def numbers(lake):
    return create_numbers(lake)


def key_ids(proxy):
    """Those that have signed since the last call. None stands for an unsigned request."""
    signatures = [request.headers.get("authorization") for request in proxy.take_requests()]
    return {signature and re.findall("Credential=(.*?)/", signature)[0] for signature in signatures}


def assert_hidden(keys, *texts):
    log = Path(os.environ["PAIMON_SERVER_LOG"]).read_text()
    for secret in filter(None, (keys.secret_access_key, keys.session_token)):
        for text in (log, *map(str, texts)):
            assert secret not in text


def create_role(lake, name):
    role = f"{lake.name}_{name}"
    lake.pg.run(f"CREATE ROLE {role}")
    lake.pg.run(f"GRANT ALL ON SCHEMA {lake.name} TO {role}")
    return role


def test_wrong_keys_are_named_and_not_shown(lake, pg, numbers, minio):
    good = minio.client.temporary_keys()
    for keys, words in [
        (Keys("nobody", "some-secret"), ["access key", "access_key_id"]),
        (replace(minio.client.keys, secret_access_key="wrong-secret"), ["secret_access_key"]),
        (replace(good, session_token="wrong-token"), ["session_token"]),
        (replace(good, session_token=None), ["session_token"]),
    ]:
        lake.map_user(keys)
        for statement in ("TABLE t", "INSERT INTO t VALUES (1)"):
            with fails(BAD_CREDENTIALS, *words) as caught:
                pg.run(statement)
            assert_hidden(keys, caught)
    lake.map_user(good)
    assert pg.column("TABLE t") == [1, 2, 3]


@pytest.mark.parametrize(
    ("status", "code", "sqlstate", "word"),
    [
        (400, "ExpiredToken", BAD_CREDENTIALS, "has expired"),
        (400, "TokenRefreshRequired", BAD_CREDENTIALS, "has expired"),
        (400, "IllegalLocationConstraintException", "22023", "region is wrong"),
        (400, "InvalidToken", BAD_CREDENTIALS, "not valid"),
        (403, "RequestTimeTooSkewed", BAD_CREDENTIALS, "clock"),
        (400, "Unheard", "58030", "Unheard"),
    ],
)
def test_a_refusal_that_echoes_the_token(
    lake, pg, numbers, minio, proxy, status, code, sqlstate, word
):
    """AWS's do."""
    keys = minio.client.temporary_keys()
    lake.map_user(keys)
    proxy.inject(faults.error(status, code, keys.session_token), times=math.inf)
    with fails(sqlstate, word) as caught:
        pg.run("TABLE t")
    assert_hidden(keys, caught)


def test_plans_and_debug_messages_hold_no_secret(lake, pg, numbers, minio):
    keys = minio.client.temporary_keys()
    lake.map_user(keys)
    pg.prefer_parallel_plans(2)
    pg.set("client_min_messages", "debug5")
    pg.set("debug_print_plan", True)
    plans = [
        pg.rows(f"EXPLAIN (ANALYZE, VERBOSE, SETTINGS) {statement}")
        for statement in ("TABLE t", "SELECT sum(n) FROM t", "DELETE FROM t WHERE n = 1")
    ]
    assert any("FOREIGNSCAN" in message.detail for message in pg.messages)
    assert_hidden(keys, plans, pg.messages)


def test_a_misspelled_mapping_is_not_logged(lake, pg):
    keys = Keys("id", f"secret-of-{lake.name}")
    with fails(BAD_OPTION, "secret_access_key") as caught:
        pg.run(
            f"CREATE USER MAPPING FOR CURRENT_USER SERVER {lake.name} "
            f"OPTIONS (access_key_id 'id', secret_acess_key '{keys.secret_access_key}')"
        )
    assert_hidden(keys, caught)


def test_no_mapping_and_an_anonymous_one(lake, pg, minio, proxy):
    lake = replace(lake, warehouse=minio.create_bucket("open"))
    lake.set_server_option("warehouse", str(lake.warehouse))
    create_numbers(lake)
    pg.run(f"DROP USER MAPPING FOR PUBLIC SERVER {lake.name}")
    proxy.take_requests()
    with fails(NO_MAPPING, "user mapping"):
        pg.run("TABLE t")
    assert key_ids(proxy) == set()

    lake.map_user(None)
    with fails(NO_PRIVILEGE, "access is denied"):
        pg.run("TABLE t")
    grant = {
        "Effect": "Allow",
        "Principal": "*",
        "Action": ["s3:GetObject", "s3:ListBucket"],
        "Resource": ["arn:aws:s3:::open", "arn:aws:s3:::open/*"],
    }
    policy = json.dumps({"Version": "2012-10-17", "Statement": [grant]})
    minio.client.request("PUT", "open", {"policy": ""}, policy.encode())
    assert pg.column("TABLE t") == [1, 2, 3]
    assert key_ids(proxy) == {None}


@pytest.mark.parametrize("workers", [0, 2])
def test_a_view_uses_its_owners_keys(lake, pg, numbers, minio, proxy, workers):
    owner, guest = create_role(lake, "owner"), create_role(lake, "guest")
    keys = minio.client.temporary_keys()
    pg.run(f"DROP USER MAPPING FOR PUBLIC SERVER {lake.name}")
    lake.map_user(keys, owner)
    pg.run(f"GRANT ALL ON t TO {owner}, {guest}")
    pg.run(f"SET ROLE {owner}")
    pg.run("CREATE VIEW v AS TABLE t")
    pg.run("CREATE VIEW invoked WITH (security_invoker) AS TABLE t")
    pg.run(f"GRANT ALL ON v, invoked TO {guest}")
    pg.run(f"SET ROLE {guest}")
    pg.prefer_parallel_plans(workers)
    proxy.take_requests()

    pg.run("INSERT INTO v VALUES (4)")
    pg.run("DELETE FROM v WHERE n = 1")
    assert pg.column("TABLE v") == [2, 3, 4]
    assert pg.value("SELECT sum(n) FROM v") == 9
    assert key_ids(proxy) == {keys.access_key_id}
    for query in ("TABLE t", "TABLE invoked", "TABLE v UNION ALL TABLE t"):
        with fails(NO_MAPPING, guest):
            pg.run(query)


def test_one_roles_keys_do_not_serve_the_next(lake, pg, numbers):
    """Neither a cached plan nor a shared snapshot nor cached manifests carry them over."""
    guest = create_role(lake, "guest")
    lake.map_user(Keys("nobody", "nothing"), guest)
    pg.run(f"GRANT ALL ON t TO {guest}")
    pg.run("PREPARE query AS TABLE t")
    for first, second in [
        ("EXECUTE query", "EXECUTE query"),
        ("TABLE t", "TABLE t"),
        ("INSERT INTO t VALUES (4)", "TABLE t"),
        ("INSERT INTO t VALUES (4)", "INSERT INTO t VALUES (5)"),
    ]:
        with (
            unchanged(numbers),
            fails(BAD_CREDENTIALS),
            pg.transaction("ISOLATION LEVEL REPEATABLE READ"),
        ):
            pg.run(first)
            pg.run(f"SET LOCAL ROLE {guest}")
            pg.run(second)
    with unchanged(numbers), fails(BAD_CREDENTIALS):
        pg.run(f"DO $$BEGIN INSERT INTO t VALUES (4); SET ROLE {guest}; PERFORM FROM t; END$$")


def test_analyze_uses_the_owners_keys(lake, pg, numbers, minio, proxy):
    owner = create_role(lake, "owner")
    keys = minio.client.temporary_keys()
    pg.run(f"DROP USER MAPPING FOR PUBLIC SERVER {lake.name}")
    lake.map_user(keys, owner)
    pg.run(f"ALTER FOREIGN TABLE t OWNER TO {owner}")
    proxy.take_requests()
    pg.run("ANALYZE t")
    assert key_ids(proxy) == {keys.access_key_id}
    assert pg.value("SELECT reltuples FROM pg_class WHERE oid = 't'::regclass") == 3


def test_a_changed_mapping_counts_at_once(lake, pg, numbers, minio, proxy):
    pg.run("PREPARE query AS TABLE t")
    for keys in (minio.client.temporary_keys(), minio.client.keys):
        lake.map_user(keys)
        proxy.take_requests()
        assert pg.column("EXECUTE query") == [1, 2, 3]
        assert key_ids(proxy) == {keys.access_key_id}


def test_the_environments_keys_need_the_servers_option(lake, numbers, twin):
    twin.import_table(numbers)
    twin.map_user(None)
    with fails(NO_PRIVILEGE, "access is denied"):
        twin.pg.run("TABLE t")
    twin.set_server_option("ambient_credentials", "true")
    assert twin.pg.column("TABLE t") == [1, 2, 3]
    twin.pg.run(f"DROP USER MAPPING FOR PUBLIC SERVER {lake.name}")
    assert twin.pg.delete_where("t", "n = 1") == 1
    twin.map_user(Keys("nobody", "nothing"))
    with fails(BAD_CREDENTIALS, "access key"):
        twin.pg.run("TABLE t")


def test_only_a_superuser_names_an_address_or_the_environment(lake, pg, minio, warehouse):
    role = create_role(lake, "admin")
    pg.run(f"GRANT pg_read_server_files, pg_write_server_files TO {role}")
    pg.run(f"GRANT USAGE ON FOREIGN DATA WRAPPER paimon_fdw TO {role}")
    pg.run(f"ALTER SERVER {lake.name} OWNER TO {role}")
    pg.run(f"SET ROLE {role}")
    create = f"CREATE SERVER {role} FOREIGN DATA WRAPPER paimon_fdw OPTIONS"
    endpoint = f"endpoint '{minio.client.endpoint}'"
    for statement in (
        f"{create} (warehouse 's3://lake', {endpoint})",
        f"{create} (warehouse '{warehouse}', {endpoint})",
        f"{create} (warehouse '{warehouse}', allowed_locations '/tmp, S3A://lake')",
        f"{create} (warehouse '{warehouse}', ambient_credentials 'true')",
        f"ALTER SERVER {lake.name} OPTIONS (SET {endpoint})",
        f"ALTER SERVER {lake.name} OPTIONS (ambient_credentials 'true')",
    ):
        with fails(NO_PRIVILEGE, "superuser"):
            pg.run(statement)
    pg.run(f"{create} (warehouse '{warehouse}')")


def test_writing_needs_the_word_that_no_other_engine_commits(lake, pg, numbers):
    lake.set_server_option("sole_writer", None)
    with unchanged(numbers):
        for statement in (
            "INSERT INTO t VALUES (4)",
            "SELECT paimon.delete_where('t', 'n = 1')",
            "SELECT paimon.create_tag('t', 'tag')",
            f"SELECT paimon.create_table('{lake.name}', '{lake.name}', 'new', 'n int')",
        ):
            with fails(WRONG_STATE, "sole_writer", "REST catalog", "overwrite"):
                pg.run(statement)
    assert pg.column("TABLE t") == [1, 2, 3]


def manuals_policy(statements):
    manual = (PROJECT / "docs/object-stores.md").read_text()
    policy = json.loads(re.findall("```json(.*?)```", manual, re.S)[0].replace("my-bucket", "lake"))
    return policy | {"Statement": policy["Statement"][:statements]}


def test_the_manuals_policy_lets_readers_read_and_no_more(lake, pg, numbers, minio):
    lake.map_user(minio.client.temporary_keys(manuals_policy(2)))
    lake.import_table(numbers.system("snapshots"))
    assert pg.column('SELECT snapshot_id FROM "t$snapshots"') == [1]
    assert pg.column("TABLE t") == [1, 2, 3]
    pg.run("ANALYZE t")
    with unchanged(numbers), fails(NO_PRIVILEGE, "could not write"):
        pg.run("INSERT INTO t VALUES (4)")


def test_the_manuals_policy_is_enough_for_writers(lake, pg, orders, minio, proxy):
    lake.map_user(minio.client.temporary_keys(manuals_policy(3)))
    options = {"parquet.block.size": "1048576"}
    pg.call("create_table", lake.name, lake.name, "t", "n int, noise bytea", options=options)
    pg.run(f"INSERT INTO t {noise(9)}")
    with fails(DIVISION_BY_ZERO):
        pg.run(f"INSERT INTO t {noise(18)} WHERE 1 / (n - 179) <= 0")
    pg.call("rescale", "orders", bucket_num=3, partition="tenant=1")
    pg.call("drop_partition", "orders", "tenant=2")
    pg.call("restore_partition", "orders", "tenant=2")
    pg.call("compact", "orders")
    pg.call("create_tag", "orders", "brief")
    pg.call("delete_tag", "orders", "brief")
    assert expire(pg, orders)["files_removed"] > 0
    orphan = f"manifest/manifest-{uuid4()}-0"
    (orders.path / orphan).write_text("")
    assert remove_orphans(pg, orders, older_than=None) == [], "it is too young"
    assert remove_orphans(pg, orders) == [orphan]
    requests = proxy.take_requests()
    assert any(request.method == "DELETE" and "uploadId" in request.query for request in requests)
    assert [request.target for request in requests if request.status == 403] == []
    assert orders.read() == ORDERS
