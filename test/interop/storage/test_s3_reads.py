"""What a scan asks of the store, and how it bears a store that is slow or failing."""

import itertools
import math
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from support.checks import CANCELLED, DAMAGED, MISSING_FILE, MISSING_TABLE, fails, wait_until
from support.judge.layouts import DELETION_VECTORS
from support.session import Session
from support.store import faults
from support.tables import ORDERS, create_numbers

pytestmark = pytest.mark.s3

FORMATS = ["parquet", "orc", "avro"]


def is_for_data(request):
    return "/bucket-" in request.path


def is_for_manifest(request):
    return re.search("/manifest-(?!list)", request.path)


def create_wide(lake):
    """Three files of about 2 MB, nearly all of it in columns a and b."""
    table = lake.create(
        "n BIGINT, a STRING, small INT, b STRING",
        options={"write-only": "true"},
    )
    for first in (0, 60_000, 120_000):
        lake.pg.run(f"""
            INSERT INTO t SELECT n, md5(n::text), n % 7, md5((-n)::text)
            FROM generate_series({first}, {first + 59_999}) AS n
        """)
    return table


def test_a_narrow_scan_fetches_little_and_explain_says_how_much(lake, pg, proxy):
    table = create_wide(lake)
    proxy.take_requests()
    scan = pg.scan_counts("SELECT small FROM t")
    requests = proxy.take_requests()
    data = list(filter(is_for_data, requests))
    assert len(data) <= 2 * len(table.data_files()), "one for the footer, and one for the column"
    data_bytes = sum(request.reply_size for request in data)
    assert data_bytes < sum(file.size for file in table.data_files()) / 4
    # The planner's requests are not the scan's.
    assert len(data) <= scan["Requests"] <= len(requests)
    assert data_bytes <= scan["Bytes Fetched"] <= sum(request.reply_size for request in requests)


def test_workers_fetch_too_and_are_counted(lake, pg, proxy):
    create_wide(lake)
    pg.prefer_parallel_plans(2)
    pg.set("parallel_leader_participation", False)
    proxy.take_requests()
    with pg.tracing_files() as trace:
        scan = pg.scan_counts("SELECT a FROM t")
    data = list(filter(is_for_data, proxy.take_requests()))
    assert trace.read_by_workers
    assert scan["Requests"] >= len(data)
    assert scan["Bytes Fetched"] >= sum(request.reply_size for request in data)
    assert pg.value("SELECT count(*) FROM t WHERE a = md5(n::text)") == 180_000


@pytest.mark.parametrize("file_format", FORMATS)
def test_read_ahead_changes_no_row(lake, pg, file_format):
    table = lake.create(
        "n BIGINT, a STRING",
        options={"file.format": file_format, "parquet.page.size": "32768", "write-only": "true"},
    )
    rows = [(n, Random(n).randbytes(200).hex()) for n in range(6000)]
    for third in range(3):
        table.write(rows[third::3])
    for read_ahead in (True, False):
        pg.set("paimon_fdw.enable_read_ahead", read_ahead)
        assert pg.rows("TABLE t") == rows
        assert pg.rows("SELECT * FROM t WHERE n IN (5, 3000, 5999)") == [
            rows[n] for n in (5, 3000, 5999)
        ]
        assert len(pg.rows("TABLE t LIMIT 3")) == 3


def test_hundreds_of_columns_are_fetched_in_large_pieces(lake, pg, proxy):
    columns = range(200)
    table = lake.create({"n": "INT"} | {f"c{column}": "BIGINT" for column in columns})
    values = ", ".join(f"hashint4extended(n, {column})" for column in columns)
    source = f"(SELECT n, {values} FROM generate_series(1, 25000) n)"
    pg.run(f"INSERT INTO t {source}")
    megabytes = sum(file.size for file in table.data_files()) / 2**20
    assert megabytes > 32, "more than may be fetched ahead"
    for where in ("n IN (7, 24000)", "true"):
        digest = f"SELECT sum(hash_record(r)) FROM {{}} r WHERE {where}"
        proxy.take_requests()
        assert pg.value(digest.format("t")) == pg.value(digest.format(source))
    assert len(list(filter(is_for_data, proxy.take_requests()))) < megabytes
    assert pg.value("SELECT count(*) FROM pg_ls_tmpdir()") == 0


def test_files_and_manifests_are_asked_for_together(lake, pg, proxy):
    lake.create("n INT", options={"write-only": "true"})
    for n in range(8):
        pg.run(f"INSERT INTO t VALUES ({n})")
    # No reply comes until four are awaited.
    manifests, files = faults.Gathering(4), faults.Gathering(4)
    proxy.inject(manifests, is_for_manifest, 4)
    proxy.inject(files, is_for_data, 4)
    reader = Session(lake.name)
    with reader.connection:
        assert reader.column("TABLE t") == list(range(8))
    assert (manifests.is_complete, files.is_complete) == (True, True)


def test_manifests_that_a_commit_merges_are_asked_for_together(lake, pg, proxy):
    table = lake.create("n INT", options={"manifest.merge-min-count": "4"})
    for n in range(4):
        pg.run(f"INSERT INTO t VALUES ({n})")
    manifests = faults.Gathering(4)
    with pg.transaction():
        pg.run("INSERT INTO t VALUES (4)")
        proxy.inject(manifests, lambda r: r.method == "GET" and is_for_manifest(r), 4)
    assert manifests.is_complete
    lake.confirm(table, [(n,) for n in range(5)])


def test_vectors_of_one_index_file_are_asked_for_together_and_once(lake, pg, proxy):
    table = lake.create("n INT", options=DELETION_VECTORS | {"write-only": "true"})
    for n in range(4):
        pg.run(f"INSERT INTO t VALUES ({n}), ({n + 10})")
    pg.run("DELETE FROM t WHERE n >= 10")
    [index] = table.index_files()
    vectors = faults.Gathering(4)
    proxy.inject(vectors, lambda request: request.path.endswith(index.path.name), 4)
    proxy.take_requests()
    assert pg.column("TABLE t") == list(range(4))
    assert vectors.is_complete
    sizes = [r.reply_size for r in proxy.take_requests() if r.path.endswith(index.path.name)]
    assert len(sizes) == 4
    assert sum(sizes) < index.path.stat().st_size


def test_a_statement_looks_for_its_table_once_and_keeps_its_index_manifest(lake, pg, proxy):
    table = lake.create("n INT", options=DELETION_VECTORS)
    table.write([(1,), (2,), (3,)])
    pg.run("DELETE FROM t WHERE n = 1")
    proxy.take_requests()
    assert pg.delete_where("t", "n = 2") == 1
    requests = [request for request in proxy.take_requests() if request.method == "GET"]
    assert sum("max-keys" in request.query for request in requests) == 1
    assert sum("/index-manifest-" in request.path for request in requests) == 1
    lake.confirm(table, [(3,)])

    (table.path / "schema/schema-0").unlink()
    with fails(MISSING_TABLE):
        pg.run("TABLE t")


def test_the_latest_snapshot_takes_one_round_in_a_commit_and_after_it(lake, pg, proxy):
    create_numbers(lake)
    pg.run("INSERT INTO t VALUES (4)")
    proxy.take_requests()
    head = faults.Gathering(3)
    with pg.transaction():
        pg.run("INSERT INTO t VALUES (5)")
        assert sum("/snapshot/" in request.path for request in proxy.take_requests()) == 3
        proxy.inject(head, lambda request: "/snapshot/" in request.path, 3)
    assert head.is_complete


def test_connections_outlive_statements(pg, orders, proxy):
    pg.set("paimon_fdw.enable_read_ahead", False)
    for _ in range(10):
        assert pg.rows("TABLE orders") == ORDERS
    requests = proxy.take_requests()
    assert len({request.client_port for request in requests}) < len(requests) / 10


def test_a_store_that_ignores_ranges(lake, pg, orders, proxy):
    def whole_object(exchange):
        content = (lake.warehouse / exchange.current.path.removeprefix("/lake")).read_bytes()
        exchange.answer(200, content)

    proxy.inject(whole_object, is_for_data, times=math.inf)
    assert pg.rows("TABLE orders") == ORDERS


def test_every_request_fails_at_first(lake, orders, proxy):
    file_count = len(orders.data_files())
    for name, fault in faults.PASSING.items():
        proxy.heal()
        rule = proxy.inject(fault, faults.first_attempts(2), times=math.inf)
        reader = Session(lake.name)
        with reader.connection:
            assert reader.rows("TABLE orders") == ORDERS, name
        assert rule.hits >= 2 * file_count


def test_pauses_grow_and_patience_ends(lake, pg, proxy):
    create_numbers(lake)
    proxy.take_requests()
    proxy.inject(faults.slow_down, is_for_data, times=math.inf)
    with fails("58030", "503", "SlowDown", ".parquet"):
        pg.run("TABLE t")
    times = [request.arrival for request in proxy.take_requests() if is_for_data(request)]
    pauses = [later - earlier for earlier, later in itertools.pairwise(times)]
    assert 4 <= len(pauses) <= 20
    assert pauses[-1] > 0.5
    proxy.heal()
    assert pg.column("TABLE t") == [1, 2, 3]


def test_a_prefetch_that_failed_before_it_was_needed_is_tried_again(lake, pg, proxy):
    table = lake.create("n INT", options={"write-only": "true"})
    table.write([(1,)])
    table.write([(2,)])
    with pg.tracing_files() as trace:
        pg.run("TABLE t")
    first, second = (path.name for path in trace.read if path.name.startswith("data-"))
    refusals = threading.Semaphore(0)

    def refuse(exchange):
        faults.slow_down(exchange)
        refusals.release()

    with ThreadPoolExecutor() as pool:
        with faults.Stall() as stall:
            proxy.inject(stall, lambda request: request.path.endswith(first))
            # One that is awaited gets twelve tries of its own.
            proxy.inject(refuse, lambda request: request.path.endswith(second), times=4)
            work = pool.submit(pg.column, "TABLE t")
            assert all(refusals.acquire(timeout=30) for _ in range(3))
        assert work.result() == [1, 2]


def test_an_avro_file_is_fetched_once_and_its_rows_are_counted(lake, pg, proxy):
    table = lake.create("n INT, a BYTES", options={"file.format": "avro"})
    rows = [(n, Random(n).randbytes(1000)) for n in range(3000)]
    table.write(rows)
    [file] = table.data_files()
    proxy.take_requests()
    assert [pg.rows("TABLE t") == rows] == [True]
    data = list(filter(is_for_data, proxy.take_requests()))
    assert sum(request.reply_size for request in data) == file.size
    assert len(data) <= 3

    # The marker that ends a block is followed by the next one's count, doubled.
    content = file.path.read_bytes()
    place = content.rindex(content[-16:], 0, -16) + 16
    for step in (-2, 2):
        file.path.write_bytes(
            content[:place] + bytes([content[place] + step]) + content[place + 1 :]
        )
        with fails(DAMAGED, f"{3000 + step // 2} rows", "says 3000"):
            pg.run("TABLE t")


@pytest.mark.parametrize("when", ["waiting", "pausing"])
def test_a_wait_shows_and_can_be_cancelled(lake, pg, other_pg, proxy, when):
    create_numbers(lake)
    pid = pg.connection.info.backend_pid
    activity = f"SELECT wait_event_type FROM pg_stat_activity WHERE pid = {pid}"
    with ThreadPoolExecutor() as pool, faults.Stall() as stall:
        rule = proxy.inject(stall if when == "waiting" else faults.slow_down, is_for_data, math.inf)
        work = pool.submit(pg.run, "TABLE t")
        wait_until(lambda: rule.hits and other_pg.value(activity) == "Extension", work)
        other_pg.run(f"SELECT pg_cancel_backend({pid})")
        with fails(CANCELLED):
            work.result(timeout=10)
        assert other_pg.value(activity) != "Extension"
        proxy.heal()
        assert pg.column("TABLE t") == [1, 2, 3]


def test_abandoned_requests_leak_nothing(lake, pg, proxy):
    """More of them than there are connections."""
    create_numbers(lake)
    memory = "SELECT count(*) FROM pg_backend_memory_contexts WHERE name LIKE 'Paimon req%'"
    with faults.Stall(faults.cut_request) as stall:
        proxy.inject(stall, times=math.inf)
        for _ in range(15):
            with fails(CANCELLED):
                pg.run("SET statement_timeout = 30; TABLE t")
        proxy.heal()
        assert pg.column("TABLE t") == [1, 2, 3]
    assert pg.value(memory) == 0


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_missing_a_short_and_an_empty_object(lake, pg, file_format):
    table = lake.create("n INT", options={"file.format": file_format})
    table.write([(1,)])
    [file] = table.data_files()
    content = file.path.read_bytes()
    for damaged in (content[:-9], b"", content + b"more"):
        file.path.write_bytes(damaged)
        with fails(DAMAGED, file.path.name):
            pg.run("TABLE t")
    file.path.unlink()
    with fails(MISSING_FILE, file.path.name):
        pg.run("TABLE t")
