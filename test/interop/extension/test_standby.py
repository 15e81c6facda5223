"""On a hot standby, reads work and changes are refused."""

import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.checks import READ_ONLY, fails, unchanged
from support.functions import changing_calls
from support.own_cluster import as_server
from support.session import Session
from support.tables import ORDERS, doc, docs_without


@contextmanager
def hot_standby(name):
    """Yields the folder of its socket."""
    folder = Path(os.environ["PAIMON_SCRATCH"]) / f"standby-{name}"
    backup = as_server("pg_basebackup", "--checkpoint=fast", "--no-sync", "-R", "-D", folder)
    subprocess.run(backup, cwd="/", check=True)
    settings = ["--listen_addresses=", "--max_prepared_transactions=2", "--fsync=off"]
    start = as_server("postgres", "-D", folder, "-k", folder, *settings)
    with subprocess.Popen(start, cwd="/", stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("ready to accept read-only connections" in line for line in server.stderr)
            yield folder
        finally:
            server.send_signal(signal.SIGQUIT)
            server.communicate()


@pytest.mark.also_on_s3
def test_a_hot_standby(lake, docs, orders, role, monkeypatch):
    for table in ("docs", "orders"):
        lake.pg.run(f"ALTER FOREIGN TABLE {table} OWNER TO {role}")
    lake.pg.run(f"GRANT USAGE ON FOREIGN SERVER {lake.name} TO {role}")
    with hot_standby(lake.name) as socket_folder:
        monkeypatch.setenv("PGHOST", str(socket_folder))
        pg = Session(lake.name, lake.warehouse)
        with pg.connection:
            pg.run(f"SET ROLE {role}")
            assert pg.value("SELECT pg_is_in_recovery()")
            for workers in (0, 2):
                pg.prefer_parallel_plans(workers)
                assert pg.rows("TABLE orders") == ORDERS
                assert pg.value("SELECT count(*) FROM docs WHERE score = 1") == 4
            assert len(pg.call("partitions", "orders")) == 2

            with unchanged(docs), unchanged(orders):
                assert pg.delete_where("docs", "id < 3", dry_run=True) == 3
                assert pg.call("rescale", "orders", 4, "tenant=1", dry_run=True)
                for change in (
                    *changing_calls(pg, "orders").values(),
                    "INSERT INTO orders VALUES (3, 1, 'new')",
                    "UPDATE orders SET status = 'paid'",
                    "DELETE FROM docs",
                    f"SELECT paimon.create_table('{lake.name}', '{lake.name}', 'made', 'n int')",
                ):
                    with fails(READ_ONLY):
                        pg.run(change)
            assert not (docs.path.parent / "made").exists()

            # What the primary and Java commit reaches it through the warehouse, not the WAL.
            lake.pg.delete_where("docs", "id = 1")
            docs.write([doc(200)])
            assert pg.rows("TABLE docs") == [*docs_without([1]), doc(200)]
