"""Whatever the network does, a change lands exactly once or not at all."""

import itertools
import math
import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from support.checks import (
    CANCELLED,
    CONFLICT,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    OUTCOME_UNKNOWN,
    fails,
    unchanged,
)
from support.judge.layouts import DELETION_VECTORS
from support.store import faults
from support.store.proxy import Exchange
from support.tables import ORDERS, bucket_counts, create_numbers

pytestmark = pytest.mark.s3

denied = faults.error(403, "AccessDenied")


@pytest.fixture
def numbers(lake):
    return create_numbers(lake)


def is_publication(request):
    return request.method == "PUT" and re.search(r"/snapshot-\d+$", request.path)


def test_a_snapshot_is_put_last_and_on_condition(pg, numbers, proxy):
    pg.run("INSERT INTO t VALUES (4)")
    *files, snapshot, hint = (
        request
        for request in proxy.take_requests()
        if request.method == "PUT" and not request.path.endswith(".tmp")
    )
    assert is_publication(snapshot)
    assert snapshot.headers["if-none-match"] == "*"
    assert hint.path.endswith("/LATEST")
    assert len(files) >= 3
    assert list(numbers.path.rglob(".*")) == []


def test_a_store_that_ignores_the_condition_is_refused(pg, numbers, proxy):
    def succeed(exchange):
        exchange.answer(200)

    proxy.inject(succeed, lambda request: "if-none-match" in request.headers, times=math.inf)
    with unchanged(numbers), fails(NOT_IMPLEMENTED, "conditional puts"):
        pg.run("INSERT INTO t VALUES (4)")


@pytest.mark.parametrize("name", ["slow_down", "lose_reply", "fail_after_success"])
def test_every_request_of_every_job_fails_at_first(lake, pg, orders, numbers, proxy, name):
    before = orders.latest_snapshot_id()
    proxy.inject(faults.PASSING[name], faults.first_attempts(1), times=math.inf)
    pg.run("INSERT INTO t VALUES (4)")
    assert pg.delete_where("t", "n = 1") == 1
    pg.call("create_tag", "t", "kept")
    pg.call("set_options", "t", {"snapshot.time-retained": "2 h"})
    pg.call("rescale", "orders", bucket_num=3, partition="tenant=1")
    pg.call("drop_partition", "orders", "tenant=2")
    pg.call("restore_partition", "orders", "tenant=2")
    pg.call("create_table", lake.name, lake.name, "new", "n int")
    proxy.heal()

    assert (numbers.latest_snapshot_id(), orders.latest_snapshot_id()) == (3, before + 3)
    assert sorted(file.name for file in numbers.path.glob("schema/*")) == ["schema-0", "schema-1"]
    assert numbers.with_options({"scan.tag-name": "kept"}).read() == [(2,), (3,), (4,)]
    assert bucket_counts(orders) == {(1,): {3}, (2,): {2}}
    assert orders.read() == pg.rows("TABLE orders") == ORDERS


@pytest.mark.parametrize("name", faults.PASSING)
def test_the_snapshots_put_fails_three_times(pg, numbers, proxy, name):
    rule = proxy.inject(faults.PASSING[name], is_publication, times=3)
    pg.run("INSERT INTO t VALUES (4)")
    assert rule.hits > 0
    assert numbers.latest_snapshot_id() == 2
    assert numbers.read() == [(1,), (2,), (3,), (4,)]


def outcome_of(pg, statement):
    """The SQLSTATE, or None."""
    try:
        pg.run(statement)
    except psycopg.Error as error:
        return error.sqlstate
    return None


def from_request_number(first, picked):
    numbers = itertools.count()

    def picks(request):
        if next(numbers) < first:
            return False
        picked.append(request)
        return True

    return picks


def is_dispensable(request):
    """Removing a file that nothing names, or writing the hint after the snapshot."""
    return request.method == "DELETE" or (
        request.method == "PUT" and request.path.endswith("/snapshot/LATEST")
    )


@pytest.mark.parametrize("times", [1, math.inf], ids=["once", "for good"])
@pytest.mark.parametrize("job", ["insert", "delete"])
def test_each_request_in_turn_is_refused(lake, pg, other_pg, proxy, job, times):
    rows = set(range(1, 100))
    table = lake.create("n INT", options=DELETION_VECTORS)
    table.write((n,) for n in rows)
    for place in itertools.count():
        n = {"insert": 100 + place, "delete": 1 + place}[job]
        statement = f"INSERT INTO t VALUES ({n})" if n > 99 else f"DELETE FROM t WHERE n = {n}"
        before, files = table.latest_snapshot_id(), set(table.path.rglob("*"))
        refused = []
        proxy.inject(denied, from_request_number(place, refused), times)
        sqlstate = outcome_of(pg, statement)
        proxy.heal()

        assert sqlstate == (None if all(map(is_dispensable, refused)) else NO_PRIVILEGE), place
        assert table.latest_snapshot_id() == before + (sqlstate is None), place
        rows ^= {n} if sqlstate is None else set()
        assert other_pg.column("TABLE t") == sorted(rows), place
        if sqlstate and set(table.path.rglob("*")) != files:
            assert times > 1, place
            assert any("unused file" in message.text for message in pg.messages), place
        pg.messages.clear()
        if not refused:
            break
    assert place > 10
    lake.confirm(table, [(n,) for n in rows])


@pytest.mark.parametrize("arrives", [True, False], ids=["arrived", "lost"])
def test_an_outcome_that_cannot_be_learned_keeps_the_files(lake, pg, numbers, proxy, arrives):
    first = proxy.inject(faults.lose_reply if arrives else faults.cut_request, is_publication)
    proxy.inject(denied, lambda request: first.hits, times=math.inf)
    with fails(OUTCOME_UNKNOWN, "snapshot-2", "whether"):
        pg.run("INSERT INTO t VALUES (4)")
    assert "begun to publish" in pg.take_messages("WARNING")[0].text
    requests = proxy.take_requests()
    published = next(filter(is_publication, requests)).arrival
    assert [r for r in requests if r.method == "DELETE" and r.arrival > published] == []
    proxy.heal()
    lake.confirm_and_build_on(numbers, [(1,), (2,), (3,), *[(4,)] * arrives], (5,))


def test_a_snapshot_that_arrives_after_its_session_was_ended(lake, pg, other_pg, numbers, proxy):
    pid = other_pg.connection.info.backend_pid
    with ThreadPoolExecutor() as pool, faults.Stall(Exchange.deliver) as stall:
        proxy.inject(stall, is_publication)
        work = pool.submit(other_pg.run, "INSERT INTO t VALUES (4)")
        stall.wait_for_request()
        assert pg.value(f"SELECT pg_terminate_backend({pid}, 30000)")
        with fails("57P01"):
            work.result()
    stall.wait_for_end()
    lake.confirm(numbers, [(1,), (2,), (3,), (4,)])


def test_a_snapshot_that_arrives_after_its_cancel_is_whole(lake, pg, other_pg, numbers, proxy):
    with ThreadPoolExecutor() as pool, faults.Stall(Exchange.deliver) as stall:
        proxy.inject(stall, is_publication)
        work = pool.submit(pg.run, "INSERT INTO t VALUES (4)")
        stall.wait_for_request()
        other_pg.run(f"SELECT pg_cancel_backend({pg.connection.info.backend_pid})")
        with fails(CANCELLED):
            work.result(timeout=10)
        assert "begun to publish" in pg.take_messages("WARNING")[0].text
    stall.wait_for_end()
    lake.confirm(numbers, [(1,), (2,), (3,), (4,)])


@pytest.mark.parametrize(
    "afterwards", [Exchange.relay, faults.lose_reply, faults.cut_request], ids=lambda f: f.__name__
)
def test_a_rival_takes_the_id_while_our_put_travels(lake, pg, numbers, proxy, afterwards):
    with ThreadPoolExecutor() as pool:
        with faults.Stall(afterwards) as stall:
            proxy.inject(stall, is_publication)
            work = pool.submit(pg.run, "INSERT INTO t VALUES (4)")
            stall.wait_for_request()
            assert numbers.write([(5,)]) == 2
        work.result()
    assert numbers.latest_snapshot_id() == 3
    lake.confirm(numbers, [(n,) for n in range(1, 6)])


def test_a_rival_builds_on_our_snapshot_before_we_hear_of_it(lake, pg, numbers, proxy):
    def lose_reply_slowly(exchange):
        exchange.deliver()
        numbers.write([(5,)])
        exchange.hang_up()

    proxy.inject(lose_reply_slowly, is_publication)
    pg.run("INSERT INTO t VALUES (4)")
    assert numbers.latest_snapshot_id() == 3
    assert [commit["snapshot_id"] for commit in pg.call("last_commits")] == [2]
    lake.confirm(numbers, [(n,) for n in range(1, 6)])


def test_a_gateway_that_repeats_each_put(lake, pg, numbers, proxy):
    """The store refuses the second, and that is the only reply that we see."""

    def repeat(exchange):
        exchange.deliver()
        exchange.relay()

    proxy.inject(repeat, lambda request: request.method == "PUT", times=math.inf)
    pg.run("INSERT INTO t VALUES (4)")
    pg.call("create_tag", "t", "kept")
    pg.call("set_options", "t", {"owner": "us"})
    assert numbers.latest_snapshot_id() == 2
    assert list(numbers.path.rglob(".*")) == []
    lake.confirm(numbers, [(n,) for n in range(1, 5)])


def test_a_put_that_meets_another_under_way(lake, pg, numbers, proxy):
    proxy.inject(faults.error(409, "ConditionalRequestConflict"), is_publication, times=2)
    pg.run("INSERT INTO t VALUES (4)")
    assert numbers.latest_snapshot_id() == 2
    lake.confirm(numbers, [(n,) for n in range(1, 5)])


def test_two_servers_lose_nothing(lake, pg, twin):
    """Each inserts rows of its own and deletes shared ones, all from one file."""
    table = lake.create("n INT", options=DELETION_VECTORS | {"write-only": "true"})
    table.write((n,) for n in range(30))
    twin.import_table(table)
    sessions = [pg, twin.pg]

    def work(side):
        deleted = 0
        for n in range(12):
            sessions[side].run(f"INSERT INTO t VALUES ({100 * (side + 1) + n})")
            while True:
                try:
                    deleted += sessions[side].run(f"DELETE FROM t WHERE n = {n * (side + 1)}")
                    break
                except psycopg.errors.SerializationFailure:
                    continue
        return deleted

    with ThreadPoolExecutor() as pool:
        deleted = sum(pool.map(work, (0, 1)))
    gone = {*range(12), *range(0, 24, 2)}
    assert deleted == len(gone)
    assert table.latest_snapshot_id() == 1 + 24 + len(gone)
    kept = [*(set(range(30)) - gone), *range(100, 112), *range(200, 212)]
    lake.confirm(table, [(n,) for n in kept])


def test_two_servers_put_one_id(lake, pg, numbers, proxy, twin):
    twin.import_table(numbers)
    with ThreadPoolExecutor() as pool:
        with faults.Stall() as stall:
            proxy.inject(stall, is_publication)
            work = pool.submit(pg.run, "DELETE FROM t WHERE n = 1")
            stall.wait_for_request()
            twin.pg.run("DELETE FROM t WHERE n = 2")
        with fails(CONFLICT):
            work.result()
    assert [request.status for request in filter(is_publication, proxy.take_requests())] == [412]
    assert set(numbers.path.glob("index/*")) == {file.path for file in numbers.index_files()}
    lake.confirm(numbers, [(1,), (3,)])
