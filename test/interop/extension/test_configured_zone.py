"""Without writer_timezone, the writers are in the server's zone, whatever a client's is."""

import os
import time
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from support.checks import BAD_ARGUMENT, fails
from support.own_cluster import create_cluster, running
from support.session import Session
from support.tables import create_events

pytestmark = pytest.mark.local_files

EXPIRING = """
    SELECT count(*) FROM paimon.expire_partitions(
        'events', '1 h', reference_time => '2024-01-02 06:30Z', dry_run => true)"""
IN_UTC, IN_TOKYO, IN_BERLIN = 6, 15, 7


@pytest.fixture(scope="module")
def folder(warehouse):
    return create_cluster(f"zones-{os.getpid()}")


class Cluster:
    def __init__(self, folder, lake):
        self.folder, self.lake = folder, lake
        (folder / "postgresql.auto.conf").write_text("")

    def write_configuration(self, text):
        (self.folder / "postgresql.conf").write_text(text)

    def import_events(self):
        """A table with a partition for each hour of a day."""
        pg = Session(self.lake.name, host=str(self.folder))
        with closing(pg.connection):
            lake = replace(self.lake, pg=pg)
            lake.create_server()
            lake.set_server_option("writer_timezone", None)
            create_events(lake, [(f"2024-01-02 {hour:02}:00:00",) for hour in range(24)])

    def run(self, statement, zone=None):
        """On a new connection."""
        options = f"-c search_path={self.lake.name}" + (f" -c TimeZone={zone}" if zone else "")
        with psycopg.connect(host=str(self.folder), options=options, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    def reload(self):
        before = self.run("SELECT pg_conf_load_time()")
        self.run("SELECT pg_reload_conf()")
        while self.run("SELECT pg_conf_load_time()") == before:
            time.sleep(0.01)

    def expiring(self):
        """The counts that clients in different zones get."""
        return {self.run(EXPIRING, zone) for zone in (None, "UTC", "America/Lima")}


@pytest.fixture
def cluster(folder, lake, monkeypatch):
    monkeypatch.delenv("PGTZ", raising=False)
    cluster = Cluster(folder, lake)
    cluster.write_configuration("timezone = 'Asia/Tokyo'\n")
    return cluster


def test_the_command_line_outranks_the_files(cluster):
    no_workers = "--max_worker_processes=0"
    with running(cluster.folder, no_workers, "-c", "timezone=UTC", "-c", "log_timezone=Japan"):
        cluster.import_events()
        assert cluster.expiring() == {IN_UTC}
    for arguments in (["-ctimezone=UTC", "--TimeZone=Europe/Berlin"], ["-c", "timezone=+1"]):
        with running(cluster.folder, no_workers, *arguments):
            assert cluster.expiring() == {IN_BERLIN}


def test_a_changed_file_counts_once_it_is_loaded(cluster):
    with running(cluster.folder):
        cluster.import_events()
        cluster.run("ALTER SYSTEM SET timezone = 'Europe/Berlin'")
        assert cluster.expiring() == {IN_TOKYO}
        cluster.reload()
        assert cluster.expiring() == {IN_BERLIN}

        cluster.run("ALTER SYSTEM SET timezone = 'UTC'")
        assert cluster.expiring() == {IN_BERLIN}
        cluster.run("ALTER SYSTEM RESET timezone")
        cluster.write_configuration("timezone = 'INTERVAL ''09:00'''\n")
        cluster.reload()
        assert cluster.expiring() == {IN_TOKYO}

        (cluster.folder / "zone.conf").write_text("timezone = 1\n")
        cluster.write_configuration("include 'zone.conf'\n")
        cluster.reload()
        assert cluster.expiring() == {IN_BERLIN}
        cluster.write_configuration("")
        cluster.reload()
        assert cluster.expiring() == {IN_UTC}


def test_a_zone_that_cannot_be_told_is_not_guessed(cluster):
    with running(cluster.folder, "--max_worker_processes=0"):
        cluster.import_events()
        assert cluster.expiring() == {IN_TOKYO}
        cluster.write_configuration("timezone = 'Europe/Berlin'\n")
        with fails(BAD_ARGUMENT, "writer_timezone"):
            cluster.run(EXPIRING, "UTC")
        cluster.run(f"ALTER SERVER {cluster.lake.name} OPTIONS (ADD writer_timezone 'Asia/Tokyo')")
        assert cluster.expiring() == {IN_TOKYO}
