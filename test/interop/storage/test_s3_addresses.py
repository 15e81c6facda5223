"""How a store, a bucket and a key are named, and what a wrong name gives."""

import math
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from support.checks import (
    BAD_ARGUMENT,
    IO_ERROR,
    MISSING_FILE,
    MISSING_TABLE,
    NO_CONNECTION,
    NO_PRIVILEGE,
    fails,
)
from support.store import Proxy, faults
from support.store.certificates import Authority
from support.tables import create_numbers

pytestmark = pytest.mark.s3

ODD_TEXTS = ["a b", "a+b", "100%", "%20", "k=v", "a&b?c#d", "日本 é", "~*'(!)", '<">', "a;b,c@d$"]


@pytest.fixture
def numbers(lake):
    return create_numbers(lake)


def reads_and_writes(lake, table):
    lake.pg.run("INSERT INTO t VALUES (10)")
    assert lake.pg.delete_where("t", "n = 2") == 1
    assert table.read() == lake.pg.rows("TABLE t") == [(1,), (3,), (10,)]


def test_odd_characters_in_partitions(lake, pg):
    table = lake.create("p STRING, n INT", partitioned_by=["p"])
    theirs, ours = ([(text, n) for text in ODD_TEXTS] for n in (1, 2))
    table.write(theirs)
    pg.insert("t", ours)
    assert len({file.path.parent for file in table.data_files()}) == len(ODD_TEXTS)

    # Restoring copies the objects, and so puts their keys into a header.
    with pg.transaction():
        for text in ODD_TEXTS:
            pg.call("drop_partition", "t", {"p": text})
    with pg.transaction():
        for text in ODD_TEXTS:
            pg.call("restore_partition", "t", {"p": text}, snapshot_id=2)
    lake.confirm(table, theirs + ours)


@pytest.mark.parametrize("prefix", ["a b+c%41=é&d", "a+c"])
def test_odd_characters_in_a_listings_prefix_and_in_its_names(lake, pg, prefix):
    lake = replace(lake, warehouse=lake.warehouse / prefix)
    lake.set_server_option("warehouse", str(lake.warehouse))
    table = create_numbers(lake)
    reads_and_writes(lake, table)
    table.create_tag(ODD_TEXTS[0])
    for text in ODD_TEXTS[1:]:
        pg.call("create_tag", "t", text)
    lake.import_table(table.system("tags"))
    assert pg.column('SELECT tag_name FROM "t$tags"') == sorted(ODD_TEXTS)
    assert table.system("tags").read("tag_name") == [(text,) for text in sorted(ODD_TEXTS)]


def test_a_warehouse_that_is_a_whole_bucket(lake, minio):
    lake = replace(lake, warehouse=minio.create_bucket("whole.bucket"))
    lake.set_server_option("warehouse", "s3://whole.bucket/")
    reads_and_writes(lake, create_numbers(lake))


def test_what_users_type(lake, pg, numbers, minio):
    port = minio.client.port
    for option, value in [
        ("warehouse", "s3a://lake/warehouse"),
        ("warehouse", " S3://lake//warehouse/ "),
        ("endpoint", f" HTTP://LocalHost:{port}/ "),
        ("region", " US-East-1 "),
        ("path_style", "On"),
    ]:
        lake.set_server_option(option, value)
        assert pg.column("TABLE t") == [1, 2, 3], value
    reads_and_writes(lake, numbers)


@pytest.mark.parametrize(
    ("path_style", "host", "prefix"),
    [(None, "localhost", "/lake/"), ("false", "lake.localhost", "/")],
    ids=["path", "virtual host"],
)
def test_styles(lake, numbers, proxy, path_style, host, prefix):
    proxy.take_requests()
    lake.set_server_option("endpoint", f"http://localhost:{proxy.server_port}")
    if path_style:
        lake.set_server_option("path_style", path_style)
    reads_and_writes(lake, numbers)
    requests = proxy.take_requests()
    assert {request.headers["host"] for request in requests} == {f"{host}:{proxy.server_port}"}
    assert {request.path.partition("warehouse/")[0] for request in requests} == {prefix}


def test_oss_has_virtual_hosts_and_a_condition_of_its_own(lake, pg, numbers, proxy):
    lake.set_server_option("endpoint", f"http://localhost:{proxy.server_port}")
    lake.set_server_option("warehouse", "oss://lake/warehouse")
    assert pg.column("TABLE t") == [1, 2, 3]
    # MinIO ignores OSS's header, so the proxy has to play that part.
    with fails("0A000", "conditional puts"):
        pg.run("INSERT INTO t VALUES (9)")
    proxy.inject(
        faults.error(409, "FileAlreadyExists"),
        lambda request: (
            request.headers.get("x-oss-forbid-overwrite") == "true"
            and (lake.warehouse / request.path).is_file()
        ),
        times=math.inf,
    )
    reads_and_writes(lake, numbers)
    for request in proxy.take_requests():
        assert request.headers["host"].startswith("lake.localhost:")
        assert "if-none-match" not in request.headers


def test_a_listing_of_several_pages(lake, pg, numbers, proxy):
    """Without the hint, snapshots are listed. Names that begin with a dot come first."""
    folder = numbers.path / "snapshot"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: (folder / f".{n} +%.tmp").write_text(""), range(1001)))
    (folder / "LATEST").unlink()
    assert pg.column("TABLE t") == [1, 2, 3]
    assert any("continuation-token" in request.query for request in proxy.take_requests())


def test_files_in_another_bucket_need_an_allowed_location(lake, pg, minio):
    outside = minio.create_bucket("outside") / lake.name
    table = lake.create(
        "n INT",
        options={
            "data-file.external-paths": str(outside),
            "data-file.external-paths.strategy": "round-robin",
        },
    )
    table.write([(1,)])
    with fails(NO_PRIVILEGE, "outside the warehouse"):
        pg.run("TABLE t")
    lake.set_server_option("allowed_locations", str(outside)[:-1])
    with fails(NO_PRIVILEGE, "outside the warehouse"):
        pg.run("TABLE t")
    lake.set_server_option("allowed_locations", str(outside))
    lake.confirm(table, [(1,)])


@pytest.fixture
def authority(lake, warehouse):
    return Authority(warehouse, lake.name)


def test_tls_is_verified(lake, pg, numbers, minio, authority, warehouse):
    with Proxy(minio.client.port, tls=authority.server_context("IP:127.0.0.1")) as proxy:
        lake.set_server_option("endpoint", proxy.endpoint)
        with fails(NO_CONNECTION, "certificate", "ca_file"):
            pg.run("TABLE t")
        assert proxy.take_requests() == []

        lake.set_server_option("ca_file", str(authority.file))
        reads_and_writes(lake, numbers)
        # An endpoint without a scheme is https.
        lake.set_server_option("endpoint", proxy.endpoint.removeprefix("https://"))
        assert pg.column("TABLE t") == [1, 3, 10]

        # The connection that is still open was trusted on another authority's word.
        proxy.take_requests()
        for file in (Authority(warehouse, f"other-{lake.name}").file, warehouse / "missing.pem"):
            lake.set_server_option("ca_file", str(file))
            with fails(NO_CONNECTION, "cert", "ca_file"):
                pg.run("TABLE t")
        assert proxy.take_requests() == []


def test_a_certificate_for_another_host(lake, pg, numbers, minio, authority):
    with Proxy(minio.client.port, tls=authority.server_context("DNS:localhost")) as proxy:
        lake.set_server_option("ca_file", str(authority.file))
        lake.set_server_option("endpoint", proxy.endpoint)
        with fails(NO_CONNECTION, "certificate"):
            pg.run("TABLE t")
        assert proxy.take_requests() == []
        lake.set_server_option("endpoint", f"https://localhost:{proxy.server_port}")
        assert pg.column("TABLE t") == [1, 2, 3]


def fails_everywhere(lake, sqlstate, *words):
    """None may take a store that cannot be reached for one that is empty."""
    for statement in (
        "TABLE t",
        "INSERT INTO t VALUES (1)",
        f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO public",
        f"SELECT paimon.create_table('{lake.name}', '{lake.name}', 'new', 'n int')",
    ):
        with fails(sqlstate, *words):
            lake.pg.run(statement)


def test_a_wrong_bucket_prefix_or_region(lake, pg, numbers, proxy):
    lake.set_server_option("warehouse", "s3://no-such-bucket/warehouse")
    fails_everywhere(lake, MISSING_FILE, "no-such-bucket", "bucket does not exist")
    lake.set_server_option("warehouse", "s3://lake/elsewhere")
    with fails(MISSING_TABLE, "s3://lake/elsewhere"):
        pg.run("TABLE t")

    lake.set_server_option("warehouse", str(lake.warehouse))
    lake.set_server_option("region", "eu-west-1")
    proxy.take_requests()
    with fails(BAD_ARGUMENT, "region is wrong", "us-east-1"):
        pg.run("TABLE t")
    targets = [request.target for request in proxy.take_requests()]
    assert len(targets) == len(set(targets)), "a refusal is not tried again"
    fails_everywhere(lake, BAD_ARGUMENT, "region is wrong")


def test_an_endpoint_where_nothing_listens(lake, pg, numbers):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        lake.set_server_option("endpoint", endpoint)
        pg.set("statement_timeout", "5s")
        fails_everywhere(lake, NO_CONNECTION, endpoint, "connect", '"endpoint"')


def test_https_to_a_port_of_plain_http(lake, pg, numbers, minio):
    lake.set_server_option("endpoint", f"https://127.0.0.1:{minio.client.port}")
    with fails(NO_CONNECTION, "SSL", '"endpoint"'):
        pg.run("TABLE t")


@pytest.mark.parametrize("status", [200, 404])
def test_an_endpoint_that_serves_web_pages(lake, numbers, proxy, status):
    """Such as MinIO's console."""
    page = b"<!doctype html><html><body><p>Welcome<br></body></html>"
    proxy.inject(lambda exchange: exchange.answer(status, page), times=math.inf)
    fails_everywhere(lake, IO_ERROR, proxy.endpoint, '"endpoint"')


def test_redirects_are_not_followed(lake, pg, numbers, proxy, minio):
    with Proxy(minio.client.port) as elsewhere:
        for status in (301, 302, 307, 308):
            proxy.heal()
            proxy.inject(
                faults.error(status, "Redirect", location=elsewhere.endpoint), times=math.inf
            )
            fails_everywhere(lake, NO_CONNECTION, "redirect")
        proxy.heal()
        moved = faults.error(301, "PermanentRedirect", x_amz_bucket_region="ap-south-1")
        proxy.inject(moved, times=math.inf)
        with fails(BAD_ARGUMENT, "region", "ap-south-1"):
            pg.run("TABLE t")
        assert elsewhere.take_requests() == []
