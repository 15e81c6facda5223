"""A large file goes in parts, and an upload that does not end well is aborted."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import CANCELLED, DIVISION_BY_ZERO, IO_ERROR, NO_PRIVILEGE, fails, unchanged
from support.store import faults
from support.tables import ORDERS, noise

pytestmark = pytest.mark.s3


@pytest.fixture
def table(lake):
    return lake.create("n INT, noise BYTES", options={"parquet.block.size": "1048576"})


def is_part(number):
    return lambda request: request.query.get("partNumber") == str(number)


def is_completion(request):
    return request.method == "POST" and "uploadId" in request.query


def unfinished_uploads(minio, proxy):
    keys = {request.path for request in proxy.take_requests() if "uploads" in request.query}
    assert keys, "no upload began"
    return sum(minio.client.unfinished_uploads("lake", key.removeprefix("/lake/")) for key in keys)


def confirm(pg, table, megabytes):
    rows = pg.rows(noise(megabytes))
    # A failed comparison of these would take pytest minutes to describe.
    assert [table.read() == rows, pg.rows("TABLE t") == rows] == [True, True]


def test_parts_of_eight_megabytes(pg, table, proxy):
    pg.run(f"INSERT INTO t {noise(18)}")
    [file] = table.data_files()
    sizes = [r.body_size for r in proxy.take_requests() if "partNumber" in r.query]
    assert [round(size / 2**20) for size in sizes] == [8, 8, 2]
    assert sum(sizes) == file.size
    confirm(pg, table, 18)


@pytest.mark.parametrize("name", ["slow_down", "lose_reply"])
def test_every_step_fails_at_first(pg, table, proxy, name):
    proxy.inject(faults.PASSING[name], faults.first_attempts(1), times=math.inf)
    pg.run(f"INSERT INTO t {noise(9)}")
    assert sum(map(is_part(2), proxy.take_requests())) == 2
    proxy.heal()
    confirm(pg, table, 9)


def test_a_completion_that_fails_under_status_200(pg, table, minio, proxy):
    proxy.inject(faults.error(200, "InternalError"), is_completion, times=math.inf)
    with unchanged(table), fails(IO_ERROR, "InternalError"):
        pg.run(f"INSERT INTO t {noise(9)}")
    assert unfinished_uploads(minio, proxy) == 0
    proxy.heal()
    proxy.inject(faults.error(200, "InternalError"), is_completion)
    pg.run(f"INSERT INTO t {noise(9)}")
    confirm(pg, table, 9)


def test_a_copy_that_fails_under_status_200(lake, pg, orders, proxy):
    def is_copy(request):
        return "x-amz-copy-source" in request.headers

    pg.call("drop_partition", "orders", "tenant=2")
    proxy.inject(faults.error(200, "InternalError"), is_copy, times=math.inf)
    with unchanged(orders), fails(IO_ERROR, "InternalError"):
        pg.call("restore_partition", "orders", "tenant=2")
    proxy.heal()
    proxy.inject(faults.error(200, "InternalError"), is_copy)
    pg.call("restore_partition", "orders", "tenant=2")
    lake.confirm(orders, ORDERS)


@pytest.mark.parametrize("step", [is_part(1), is_part(2), is_completion], ids=["1", "2", "end"])
def test_a_refused_step(pg, table, minio, proxy, step):
    proxy.inject(faults.error(403, "AccessDenied"), step)
    with unchanged(table), fails(NO_PRIVILEGE, "could not write"):
        pg.run(f"INSERT INTO t {noise(9)}")
    assert unfinished_uploads(minio, proxy) == 0


def test_a_statement_that_fails_half_way(pg, table, minio, proxy):
    failing = f"INSERT INTO t {noise(18)} WHERE 1 / (n - 179) <= 0"
    with unchanged(table), fails(DIVISION_BY_ZERO):
        pg.run(failing)
    assert unfinished_uploads(minio, proxy) == 0
    with unchanged(table):
        pg.run(f"DO $$BEGIN {failing}; EXCEPTION WHEN division_by_zero THEN END$$")
    assert unfinished_uploads(minio, proxy) == 0


@pytest.mark.parametrize(("signal", "sqlstate"), [("cancel", CANCELLED), ("terminate", "57P01")])
def test_an_interrupted_upload(pg, other_pg, table, minio, proxy, signal, sqlstate):
    pid = pg.connection.info.backend_pid
    with unchanged(table), ThreadPoolExecutor() as pool, faults.Stall(faults.cut_request) as stall:
        proxy.inject(stall, is_part(2))
        work = pool.submit(pg.run, f"INSERT INTO t {noise(18)}")
        stall.wait_for_request()
        [key] = {r.path for r in proxy.take_requests() if "uploads" in r.query}
        key = key.removeprefix("/lake/")
        assert minio.client.unfinished_uploads("lake", key) == 1
        # With a timeout, it waits for the process to end.
        arguments = f"{pid}, 30000" if signal == "terminate" else pid
        assert other_pg.value(f"SELECT pg_{signal}_backend({arguments})")
        with fails(sqlstate):
            work.result(timeout=10)
    assert minio.client.unfinished_uploads("lake", key) == 0


def test_an_abort_that_is_refused_warns(pg, table, minio, proxy):
    denied = faults.error(403, "AccessDenied")
    proxy.inject(denied, lambda request: "uploadId" in request.query, times=math.inf)
    with fails(NO_PRIVILEGE):
        pg.run(f"INSERT INTO t {noise(9)}")
    [warning] = pg.take_messages("WARNING")
    assert "could not abort the upload" in warning.primary
    assert unfinished_uploads(minio, proxy) == 1
