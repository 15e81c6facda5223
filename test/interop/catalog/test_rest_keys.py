"""The temporary storage keys that a REST catalog hands out, on MinIO."""

import math
import os
import re
import time
from contextlib import closing
from pathlib import Path

import pytest

from support.checks import BAD_CREDENTIALS, IO_ERROR, NO_PRIVILEGE, fails
from support.session import Session
from support.store import faults
from support.tables import DOC_IDS, confirm_deleted, doc, noise

pytestmark = [pytest.mark.rest, pytest.mark.s3]

KEY_REQUEST = "GET .*/token"
S3_NAMES = ("s3.access-key", "s3.secret-key", "s3.session.token")


def keys_for(table, names=S3_NAMES):
    """MinIO accepts them for this table alone."""
    bucket = f"arn:aws:s3:::{table.path.bucket}"
    statements = [
        {"Effect": "Allow", "Action": ["s3:*"], "Resource": [f"{bucket}/{table.path.key}/*"]},
        {
            "Effect": "Allow",
            "Action": ["s3:ListBucket"],
            "Resource": [bucket],
            "Condition": {"StringLike": {"s3:prefix": [f"{table.path.key}/*"]}},
        },
    ]
    keys = table.path.client.temporary_keys({"Version": "2012-10-17", "Statement": statements})
    values = (keys.access_key_id, keys.secret_access_key, keys.session_token)
    return dict(zip(names, values, strict=True))


def signers(proxy):
    """The ids of the keys that have signed requests since the last call."""
    signatures = [request.headers["authorization"] for request in proxy.take_requests()]
    return {re.search("Credential=([^/]*)", signature)[1] for signature in signatures}


@pytest.fixture(autouse=True)
def no_keys_of_our_own(lake, docs):
    lake.map_user(None)


@pytest.mark.parametrize(
    "names",
    [
        S3_NAMES,
        ("fs.s3a.access.key", "fs.s3a.secret.key", "fs.s3a.session.token"),
        ("fs.oss.accessKeyId", "fs.oss.accessKeySecret", "fs.oss.securityToken"),
    ],
    ids=lambda names: names[0],
)
def test_keys_are_asked_for_once_and_serve_for_everything(lake, catalog, docs, other_pg, names):
    catalog.configure(keys=[keys_for(docs, names)])
    catalog.take_requests()
    assert other_pg.rows("TABLE docs") == [doc(n) for n in DOC_IDS]
    assert other_pg.delete_where("docs", "id = 3") == 1
    assert len(catalog.take_requests(KEY_REQUEST)) == 1

    assert docs.read("id") == [(n,) for n in DOC_IDS if n != 3]


def test_keys_are_renewed_before_they_lapse(lake, catalog, docs, other_pg, proxy):
    first, second = keys_for(docs), keys_for(docs)
    catalog.configure(keys=[first], key_lifetime_millis=1000)
    with other_pg.transaction():
        other_pg.delete_where("docs", "id = 3")
        other_pg.run("DECLARE scan CURSOR FOR SELECT id FROM docs")
        assert signers(proxy) == {first["s3.access-key"]}

        catalog.configure(keys=[second])
        time.sleep(1)
        assert len(other_pg.column("FETCH ALL scan")) == len(DOC_IDS) - 1
    assert signers(proxy) == {second["s3.access-key"]}
    catalog.configure(keys=None)
    lake.map_user(lake.warehouse.client.keys)
    confirm_deleted(lake, docs, [3])


def test_keys_that_lapse_under_a_request_are_replaced_once(catalog, docs, other_pg, proxy):
    def is_for_data(request):
        return "/bucket-" in request.path

    lapsed = faults.error(400, "ExpiredToken")
    catalog.configure(keys=[keys_for(docs)], key_lifetime_millis=0)
    rule = proxy.inject(lapsed, is_for_data)
    assert other_pg.column("SELECT id FROM docs") == list(DOC_IDS)
    assert rule.hits == 1

    proxy.inject(lapsed, is_for_data, times=math.inf)
    with fails("28000", "has expired", "catalog hands out"):
        other_pg.run("TABLE docs")


def test_an_upload_is_aborted_with_the_latest_keys(lake, catalog, other_pg, proxy):
    lake.map_user(lake.warehouse.client.keys)
    table = lake.create("n INT, noise BYTES", options={"parquet.block.size": "1048576"})
    lake.map_user(None)
    first, second = keys_for(table), keys_for(table)
    catalog.configure(keys=[first], key_lifetime_millis=0)

    def renew(exchange):
        catalog.configure(keys=[second])
        exchange.relay()

    proxy.inject(renew, lambda request: "uploads" in request.query)
    proxy.inject(faults.error(400, "Unheard"), lambda request: "partNumber" in request.query, 2)
    with fails(IO_ERROR, "Unheard"):
        other_pg.run(f"INSERT INTO t {noise(9)}")
    [abort] = [r for r in proxy.take_requests() if r.method == "DELETE" and "uploadId" in r.query]
    assert second["s3.access-key"] in abort.headers["authorization"]


def test_workers_renew_their_keys(catalog, docs, other_pg, proxy):
    # The planner gives a smaller table no workers.
    ballast = range(200, 3200)
    docs.write(("d2", n, "", 0) for n in ballast)
    other_pg.prefer_parallel_plans(2)
    other_pg.set("parallel_leader_participation", "off")

    # These are due for renewal as soon as they are handed out, so each request needs its own.
    catalog.configure(keys=[keys_for(docs)], key_lifetime_millis=0)
    with other_pg.tracing_files() as trace:
        assert other_pg.column("SELECT id FROM docs") == [*DOC_IDS, *ballast]
    assert any(path.suffix == ".parquet" for path in trace.read_by_workers)
    assert len(catalog.take_requests(KEY_REQUEST)) >= len(proxy.take_requests()) > 0


def test_keys_of_one_table_are_not_used_for_another(lake, catalog, docs, other_pg):
    lake.map_user(lake.warehouse.client.keys)
    table = lake.create("n INT")
    table.write([(1,)])
    lake.map_user(None)
    catalog.configure(keys=[keys_for(docs), keys_for(table)])
    assert other_pg.value("SELECT max(id) FROM docs") == max(DOC_IDS)
    assert other_pg.rows("TABLE t") == [(1,)]


def test_unusable_keys_are_reported_and_not_shown(lake, catalog, docs, other_pg):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    catalog.configure(keys=[{"fs.azure.account.key": "hush-hush"}])
    with fails("0A000", "fs.azure.account.key"):
        other_pg.run("TABLE docs")
    catalog.fault(KEY_REQUEST, "say", status=200, body='{"token": {"s3.secret-key": hush-hush}}')
    with fails("08P01"):
        other_pg.run("TABLE docs")
    catalog.fault(KEY_REQUEST, "say", status=403)
    with fails(NO_PRIVILEGE, "/token"):
        other_pg.run("TABLE docs")
    catalog.configure(keys=[keys_for(docs) | {"s3.secret-key": "hush-hush"}])
    with fails(BAD_CREDENTIALS):
        other_pg.run("TABLE docs")
    for name in ("s3.access-key", "s3.session.token"):
        catalog.configure(keys=[keys_for(docs) | {name: "hush\r\nhush: hush"}])
        with closing(Session(lake.name).connection) as fresh, fails("22023", "control character"):
            fresh.execute("TABLE docs")
    assert b"hush" not in log.read_bytes()
