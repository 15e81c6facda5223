"""Run these tests by "make test-peers"."""

import itertools
import os
from functools import partial
from pathlib import Path

import psycopg
import pytest

from peers.flink import Flink
from peers.stage import Stage
from support.lake import Lake
from support.session import Session

lake_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def warehouse():
    if "PAIMON_SCRATCH" not in os.environ:
        pytest.exit("these tests need a server of their own: use test/harness/with-server")
    with psycopg.connect() as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS paimon_fdw")
    folder = Path(os.environ["PAIMON_SCRATCH"]) / "peers"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Flink(tmp_path_factory.mktemp("flink")) as flink:
        yield flink


@pytest.fixture
def flink(cluster):
    yield cluster
    cluster.cancel_jobs()


@pytest.fixture
def lake(warehouse, flink):
    name = f"peers_{next(lake_numbers)}"
    lake = Lake(name, warehouse, Session(name, warehouse), newest=flink, oldest=flink)
    with lake.pg.connection:
        lake.create_server()
        yield lake


@pytest.fixture
def pg(lake):
    return lake.pg


@pytest.fixture
def start(lake, flink):
    """Takes the table's options and the rows of the job's first commit, and returns a Stage."""
    return partial(Stage, lake, flink)
