"""Run these tests under test/harness/with-server."""

import itertools
import os
import tempfile
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import psycopg
import pytest

from support.another_server import another_server
from support.faults import faulty_server
from support.judge import NEWEST_RELEASE, OLDEST_RELEASE, Judge, RestCatalog
from support.lake import Lake
from support.session import Session
from support.store import Minio, MinioUnavailableError, Proxy
from support.tables import create_docs, create_orders

lake_numbers = itertools.count(1)


def stores_for(test):
    if test.get_closest_marker("s3"):
        return ["s3"]
    all_on_s3 = os.environ.get("PAIMON_STORE") == "s3"
    if test.get_closest_marker("also_on_s3"):
        return ["s3"] if all_on_s3 else ["local", "s3"]
    return ["s3"] if all_on_s3 and not test.get_closest_marker("local_files") else ["local"]


def pytest_generate_tests(metafunc):
    if "home" in metafunc.fixturenames and (stores := stores_for(metafunc.definition)) != ["local"]:
        metafunc.parametrize("home", stores, indirect=True)


@pytest.fixture(scope="session")
def warehouse():
    if "PAIMON_SCRATCH" not in os.environ:
        pytest.exit("these tests need a server of their own: use test/harness/with-server")
    folder = Path(tempfile.mkdtemp(prefix="warehouse", dir=os.environ["PAIMON_SCRATCH"]))
    folder.chmod(0o777)
    return folder


@pytest.fixture(scope="session")
def minio():
    try:
        server = Minio()
    except MinioUnavailableError as reason:
        pytest.skip(str(reason))
    with server:
        yield server


@pytest.fixture(scope="session")
def s3_warehouse(minio):
    return minio.create_bucket("lake") / "warehouse"


@pytest.fixture(scope="session")
def second_server(minio):
    """It has keys in its environment."""
    keys = asdict(minio.client.temporary_keys())
    with another_server({f"AWS_{name.upper()}": key for name, key in keys.items()}) as (host, _):
        with psycopg.connect(host=host) as connection:
            connection.execute("CREATE EXTENSION paimon_fdw")
        yield host


@pytest.fixture
def home(request, warehouse):
    """The warehouse of this test's lake: a folder, unless the test is to run on S3."""
    on_s3 = getattr(request, "param", "local") == "s3"
    return request.getfixturevalue("s3_warehouse") if on_s3 else warehouse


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
def catalog(request, home, newest):
    """The REST catalog of this test's lake, if it is to have one."""
    if request.node.get_closest_marker("rest") or os.environ.get("PAIMON_CATALOG") == "rest":
        with RestCatalog(newest, home) as catalog:
            yield catalog
    else:
        yield None


@pytest.fixture
def lake(home, catalog, extension, newest, oldest):
    name = f"lake_{os.getpid()}_{next(lake_numbers)}"
    lake = Lake(name, home, Session(name, home), newest, oldest, catalog)
    with lake.pg.connection:
        lake.create_server()
        yield lake


@pytest.fixture(scope="session")
def faulty(warehouse):
    folder = warehouse.parent / "faults"
    folder.mkdir()
    with faulty_server(folder) as server:
        with psycopg.connect(host=server.host) as connection:
            connection.execute("CREATE EXTENSION paimon_fdw")
        yield server


@pytest.fixture
def faulty_lake(faulty, newest, oldest, monkeypatch):
    """A lake on that server, which new sessions then reach too."""
    monkeypatch.setenv("PGHOST", faulty.host)
    name = f"lake_{next(lake_numbers)}"
    (faulty.scratch / name).mkdir()
    lake = Lake(name, faulty.scratch / name, Session(name), newest, oldest)
    with closing(lake.pg.connection):
        lake.create_server()
        yield lake


@pytest.fixture
def twin(lake, second_server):
    """The same lake on a server that shares no lock with the first. Nothing is imported yet."""
    twin = replace(lake, pg=Session(lake.name, lake.warehouse, second_server))
    with twin.pg.connection:
        twin.create_server()
        yield twin


@pytest.fixture
def pg(lake):
    return lake.pg


@pytest.fixture
def other_pg(lake):
    session = Session(lake.name, lake.warehouse)
    with session.connection:
        yield session


@pytest.fixture
def role(lake, pg):
    """An ordinary one, which may create objects in the lake's schema."""
    pg.run(f"CREATE ROLE {lake.name}")
    pg.run(f"GRANT USAGE, CREATE ON SCHEMA {lake.name} TO {lake.name}")
    return lake.name


@pytest.fixture
def proxy(lake, minio):
    """Stands between PostgreSQL and MinIO. Java goes past it."""
    with Proxy(minio.client.port) as proxy:
        lake.set_server_option("endpoint", proxy.endpoint)
        yield proxy


@pytest.fixture
def docs(lake):
    return create_docs(lake)


@pytest.fixture
def orders(lake):
    return create_orders(lake)
