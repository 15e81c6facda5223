"""Run these tests under test/harness/with-server."""

import itertools
import os
import tempfile
from pathlib import Path

import psycopg
import pytest

from interop.lake import Lake
from interop.session import Session
from interop.tables import create_docs, create_orders
from judge import NEWEST_RELEASE, OLDEST_RELEASE, Judge

lake_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def warehouse():
    if "PAIMON_SCRATCH" not in os.environ:
        pytest.exit("these tests need a server of their own: use test/harness/with-server")
    folder = Path(tempfile.mkdtemp(prefix="warehouse", dir=os.environ["PAIMON_SCRATCH"]))
    folder.chmod(0o777)
    return folder


@pytest.fixture(scope="session")
def extension(warehouse):
    with psycopg.connect() as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS paimon_fdw")


@pytest.fixture(scope="session")
def newest():
    with Judge(NEWEST_RELEASE) as judge:
        yield judge


@pytest.fixture(scope="session")
def oldest():
    with Judge(OLDEST_RELEASE) as judge:
        yield judge


@pytest.fixture(scope="session")
def tokyo():
    """A JVM whose wall clock is nine hours ahead of UTC."""
    with Judge(timezone="Asia/Tokyo") as judge:
        yield judge


@pytest.fixture
def lake(warehouse, extension, newest, oldest):
    name = f"lake_{os.getpid()}_{next(lake_numbers)}"
    lake = Lake(name, warehouse, Session(name), newest, oldest)
    with lake.pg.connection:
        lake.create_server()
        yield lake


@pytest.fixture
def pg(lake):
    return lake.pg


@pytest.fixture
def other_pg(lake):
    session = Session(lake.name)
    with session.connection:
        yield session


@pytest.fixture
def docs(lake):
    return create_docs(lake)


@pytest.fixture
def orders(lake):
    return create_orders(lake)
