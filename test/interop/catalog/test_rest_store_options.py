"""What a REST catalog says about a table's store: how to encrypt, and which store it is."""

import os
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from support.checks import CANCELLED, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged, wait_until
from support.own_cluster import create_cluster, running
from support.session import Session
from support.tables import noise

pytestmark = [pytest.mark.rest, pytest.mark.s3]

METHOD = "x-amz-server-side-encryption"


def keys_of(lake, names=("s3.access-key", "s3.secret-key")):
    keys = lake.warehouse.client.keys
    return dict(zip(names, (keys.access_key_id, keys.secret_access_key), strict=True))


def run_afresh(lake, statement, host=None):
    """A connection remembers what the catalog has said."""
    pg = Session(lake.name, host=host)
    with closing(pg.connection):
        return pg.rows(statement) if statement.startswith("TABLE") else pg.run(statement)


def encryptions(proxy):
    """Of the objects that were created since the last call."""
    return {
        request.headers.get(METHOD)
        for request in proxy.take_requests()
        if (request.method, *request.query) in (("PUT",), ("POST", "uploads"))
    }


def test_every_object_is_encrypted_as_the_catalog_asks(lake, catalog, proxy):
    table = lake.create("n INT, noise BYTES", partitioned_by=["n"])
    kms = {"s3.encryption.algorithm": "SSE-KMS"}
    catalog.configure(keys=[keys_of(lake) | kms])
    run_afresh(lake, "INSERT INTO t VALUES (-1, 'a')")
    run_afresh(lake, "SELECT paimon.create_tag('t', 'first')")
    run_afresh(lake, "SELECT paimon.drop_partition('t', 'n=-1')")
    run_afresh(lake, "SELECT paimon.restore_partition('t', 'n=-1')")
    run_afresh(lake, f"INSERT INTO t SELECT -2, x FROM ({noise(9)}) AS big (n, x)")
    assert encryptions(proxy) == {"aws:kms"}

    own = f"fs.s3a.bucket.{lake.warehouse.bucket}.server-side-encryption-algorithm"
    catalog.configure(keys=None, defaults=kms | {own: "AES256"})
    run_afresh(lake, "INSERT INTO t VALUES (-3, 'b')")
    assert encryptions(proxy) == {"AES256"}
    catalog.configure(defaults=None)
    assert table.read(where={"n": -1}) == [(-1, b"a")]
    assert set(table.read_projected("n")) == {(-1,), (-2,), (-3,)}


def test_an_encryption_that_we_cannot_give_stops_changes_and_not_reads(lake, catalog, proxy):
    table = lake.create("n INT")
    table.write([(1,)])
    for demand, word in [
        ({"fs.oss.server-side-encryption": "KMS"}, '"fs.oss.server-side-encryption"'),
        ({"fs.oss.server-side-encryption-key-id": "hush"}, "key-id"),
        ({"fs.oss.server-side-encryption-algorithm": "AES256"}, "algorithm"),
        ({"s3.encryption.algorithm": "SSE-C", "s3.encryption.key": "hush"}, "SSE-C"),
        ({"s3.encryption.algorithm": "SSE-KMS", "fs.s3a.encryption.key": "hush"}, "named KMS key"),
        ({"s3.encryption.algorithm": "CSE-KMS"}, "other than"),
        ({"s3.encryption.algorithm": "SSE-KMS", "s3.encryption.context": "a=hush"}, "context"),
    ]:
        catalog.configure(keys=[keys_of(lake) | demand])
        with fails(NOT_IMPLEMENTED, "encryption", word) as caught:
            run_afresh(lake, "INSERT INTO t VALUES (2)")
        assert "hush" not in caught[0].text
        assert run_afresh(lake, "TABLE t") == [(1,)]
    assert {request.method for request in proxy.take_requests()} == {"GET"}

    # Renewed keys can bring the demand in the middle of a transaction.
    catalog.configure(keys=[keys_of(lake)], key_lifetime_millis=0)
    pg = Session(lake.name)
    with closing(pg.connection), unchanged(table):
        pg.run("BEGIN; INSERT INTO t VALUES (2)")
        catalog.configure(keys=[keys_of(lake) | {"fs.oss.server-side-encryption": "KMS"}])
        with fails(NOT_IMPLEMENTED, "encryption"):
            pg.run("COMMIT")


class DeadEnd(socketserver.ThreadingTCPServer):
    """An HTTPS proxy that notes each host that it is asked for, and connects to none."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.server.hosts.update(self.rfile.readline().decode().split()[1:2])

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.port = self.server_address[1]
        self.own_host = f"localhost:{self.port}"
        self.hosts = set()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def hosts_of(self, lake, host):
        """Those that a query asks for. It would keep trying, and so is cancelled."""
        pg = Session(lake.name, host=host)
        with closing(pg.connection), ThreadPoolExecutor() as pool:
            query = pool.submit(pg.run, "TABLE t")
            wait_until(lambda: self.hosts, query)
            pg.connection.cancel()
            with fails(CANCELLED):
                query.result()
        hosts, self.hosts = self.hosts, set()
        return hosts


@pytest.fixture
def walled_in(lake):
    """The lake on a server whose HTTPS ends at a dead end, so no name is even looked up."""
    folder = create_cluster(f"walled-{os.getpid()}")
    with DeadEnd() as wall:
        environment = {"https_proxy": f"http://127.0.0.1:{wall.port}", "no_proxy": "127.0.0.1"}
        try:
            with running(folder, environment=environment):
                walled = replace(lake, pg=Session(lake.name, host=str(folder)))
                with closing(walled.pg.connection):
                    walled.create_server()
                    walled.create("n INT").write([(1,)])

                    # Make sure of the wall before anything relies on it.
                    walled.set_server_option("endpoint", f"https://{wall.own_host}")
                    assert wall.hosts_of(walled, str(folder)) == {wall.own_host}
                    yield walled, str(folder), wall
        finally:
            wall.shutdown()


def test_keys_for_another_store_do_not_go_to_aws(walled_in, catalog):
    lake, host, wall = walled_in
    private = lake.warehouse.client.endpoint
    oss_keys = keys_of(lake, ("fs.oss.accessKeyId", "fs.oss.accessKeySecret"))
    lake.set_server_option("endpoint", None)
    for grant, defaults in [
        (keys_of(lake) | {"s3.endpoint": private}, None),
        (keys_of(lake) | {f"fs.s3a.bucket.{lake.warehouse.bucket}.endpoint": private}, None),
        (keys_of(lake) | {"s3.endpoint": "http://user:hush@127.0.0.1"}, None),
        (keys_of(lake), {"fs.s3a.endpoint": private}),
        (oss_keys, None),
        (None, {"s3.endpoint": private}),
    ]:
        catalog.configure(keys=grant and [grant], defaults=defaults)
        with fails(WRONG_STATE, '"endpoint"') as caught:
            run_afresh(lake, "TABLE t", host)
        assert "hush" not in caught[0].text
    assert private in caught[0].detail
    assert wall.hosts <= {wall.own_host}

    lake.set_server_option("endpoint", private)
    catalog.configure(keys=[keys_of(lake) | {"s3.endpoint": private}])
    assert run_afresh(lake, "TABLE t", host) == [(1,)]
