"""Commits through a REST catalog: each lands exactly once, or fails and says what is known."""

import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import (
    CONFLICT,
    MISSING_TABLE,
    NO_CONNECTION,
    NO_PRIVILEGE,
    OUTCOME_UNKNOWN,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.tables import ORDERS, confirm_deleted, create_docs, create_events, expire, january

pytestmark = pytest.mark.rest

COMMIT = "POST .*/commit"


@pytest.fixture
def table(lake, catalog):
    """It has no key, so a row that is committed twice shows twice."""
    table = lake.create("n INT")
    table.write([(1,)])
    catalog.take_requests()
    return table


@pytest.fixture
def background():
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit


@pytest.mark.also_on_s3
def test_delete(lake, pg, catalog, docs):
    base = docs.snapshot()
    catalog.take_requests()
    assert pg.delete_where("docs", "id IN (3, 104)") == 2

    [commit] = catalog.take_requests("POST .*")
    assert commit.document["baseSnapshotUuid"] == base["uuid"]
    assert commit.document["snapshot"] == docs.snapshot()
    confirm_deleted(lake, docs, [3, 104])


def test_changes_by_key_and_a_rescale(lake, pg, orders):
    pg.run("UPDATE orders SET status = 'sent' WHERE id = 1")
    pg.run("DELETE FROM orders WHERE id = 2")
    pg.prefer_parallel_plans(2)
    pg.call("rescale", "orders", 4)
    pg.call("set_options", "orders", {"bucket": "4"})
    rows = [(t, n, "sent" if n == 1 else status) for t, n, status in ORDERS if n != 2]
    lake.confirm_and_build_on(orders, rows, (1, 500, "new"))


def test_a_compaction_and_its_purge(lake, pg, catalog, orders):
    catalog.take_requests()
    pg.call("compact", "orders")
    kinds = [commit.document["snapshot"]["commitKind"] for commit in catalog.take_requests(COMMIT)]
    assert kinds == ["COMPACT", "COMPACT"]
    lake.confirm_and_build_on(orders, ORDERS, (1, 500, "new"))


def test_the_statistics_add_up_to_the_table(lake, pg, catalog):
    """A catalog learns its partitions from these alone."""
    days = [("2023-01-01", 1), ("2023-01-02", None), ("2023-01-09", 1)]
    events = create_events(lake, days, keys="day STRING, zone INT")
    pg.insert("events", [("2023-01-02", None, 7), ("2023-01-09", 1, 8), ("2023-01-10", 2, 9)])
    assert len(expire(pg, january(9), "5 d", timestamp_pattern="$day")) == 2
    pg.call("restore_partition", "events", {"day": "2023-01-02", "zone": None}, 2)

    by_java, *ours = [commit.document["statistics"] for commit in catalog.take_requests(COMMIT)]
    totals = Counter()
    for entry in by_java + [entry for commit in ours for entry in commit]:
        for figure in ("recordCount", "fileSizeInBytes", "fileCount"):
            totals[entry["spec"]["day"], entry["spec"]["zone"], figure] += entry[figure]
    expected = Counter()
    for file in events.data_files():
        day, zone = file.partition
        partition = (day, "__DEFAULT_PARTITION__" if zone is None else str(zone))
        expected[*partition, "recordCount"] += file.row_count
        expected[*partition, "fileSizeInBytes"] += file.path.stat().st_size
        expected[*partition, "fileCount"] += 1
    assert totals == expected

    for entry in ours[0]:
        assert entry.keys() == by_java[0].keys()
        assert entry["totalBuckets"] == by_java[0]["totalBuckets"]
        created = entry["lastFileCreationTime"]
        assert events.snapshot(1)["timeMillis"] <= created <= events.snapshot(2)["timeMillis"]


@pytest.mark.parametrize(
    ("steps", "status", "sends"),
    [
        (("act", "cut"), 0, 1),
        (("act",), 0, 1),
        (("act", "say"), 500, 1),
        (("act", "say"), 400, 1),
        (("act", "say"), 200, 1),
        (("act", "act", "reply"), 0, 1),
        (("cut",), 0, 2),
        (("say",), 503, 2),
        (("say",), 429, 2),
    ],
    ids=str,
)
def test_a_commit_lands_once(lake, pg, catalog, table, steps, status, sends):
    catalog.fault(COMMIT, *steps, status=status)
    pg.insert("t", [(2,)])

    assert len(catalog.take_requests(COMMIT)) == sends
    assert pg.call("last_commits")[0]["snapshot_id"] == table.latest_snapshot_id() == 2
    assert pg.take_messages("WARNING") == []
    lake.confirm(table, [(1,), (2,)])


@pytest.mark.parametrize(
    ("steps", "our_id"),
    [(("act", "hold", "cut"), 2), (("hold", "cut"), 3), (("hold", "act", "reply"), 3)],
    ids=str,
)
def test_java_commits_while_ours_is_under_way(lake, pg, catalog, table, background, steps, our_id):
    catalog.fault(COMMIT, *steps)
    insert = background(pg.insert, "t", [(2,)])
    with catalog.holding():
        table.write([(3,)])
    insert.result()

    assert pg.call("last_commits")[0]["snapshot_id"] == our_id
    assert table.latest_snapshot_id() == 3
    assert len(list(table.path.glob("manifest/manifest-list-*"))) == 2 * 3
    lake.confirm(table, [(1,), (2,), (3,)])


def test_a_request_that_arrives_after_its_repetition_changes_nothing(lake, pg, catalog, table):
    catalog.fault(COMMIT, "cut", "hold", "act")
    pg.insert("t", [(2,)])
    with catalog.holding():
        assert table.latest_snapshot_id() == 2
    lake.confirm(table, [(1,), (2,)])


def test_a_commit_that_arrives_after_we_gave_up_finds_its_files(lake, pg, catalog, table):
    catalog.fault(COMMIT, "cut", "hold", "act")
    catalog.fault(COMMIT, "say", times=5)
    with fails(OUTCOME_UNKNOWN, "could not learn whether", "503"):
        pg.insert("t", [(2,)])
    with catalog.holding():
        assert table.read() == [(1,)]
    lake.confirm(table, [(1,), (2,)])


def test_files_stay_if_reading_back_fails(lake, pg, catalog, table, background):
    catalog.fault(COMMIT, "act", "hold", "cut")
    insert = background(pg.insert, "t", [(2,)])
    with catalog.holding():
        catalog.configure(token="another")
    with fails(OUTCOME_UNKNOWN, "rejected the token"):
        insert.result()
    assert len(pg.take_messages("WARNING")) == 1

    catalog.configure(token=catalog.token)
    lake.confirm(table, [(1,), (2,)])


def test_an_outcome_that_has_expired_is_not_guessed(lake, pg, catalog, table, background):
    catalog.fault(COMMIT, "act", "hold", "cut")
    insert = background(pg.insert, "t", [(2,)])
    with catalog.holding():
        table.write([(3,)])
        table.expire_snapshots(keep=1)
    with fails(OUTCOME_UNKNOWN):
        insert.result()
    lake.confirm(table, [(1,), (2,), (3,)])


def test_files_stay_if_the_wait_is_cancelled(lake, pg, catalog, table, background):
    catalog.fault(COMMIT, "hold", "act")
    insert = background(pg.insert, "t", [(2,)])
    with catalog.holding():
        pg.connection.cancel()
        with fails("57014"):
            insert.result()
    lake.confirm(table, [(1,), (2,)])


def test_files_stay_if_the_session_is_ended(lake, pg, other_pg, catalog, table, background):
    pid = other_pg.connection.info.backend_pid
    catalog.fault(COMMIT, "hold", "act")
    insert = background(other_pg.insert, "t", [(2,)])
    with catalog.holding():
        assert pg.value(f"SELECT pg_terminate_backend({pid}, 30000)")
    with fails("57P01"):
        insert.result()
    lake.confirm(table, [(1,), (2,)])


@pytest.mark.parametrize(
    ("status", "times", "sqlstate"),
    [
        (400, 1, "22023"),
        (401, 1, "28000"),
        (403, 1, NO_PRIVILEGE),
        (404, 1, MISSING_TABLE),
        (501, 1, "0A000"),
        (429, 6, NO_CONNECTION),
    ],
)
def test_a_refused_commit_leaves_nothing(pg, catalog, table, status, times, sqlstate):
    catalog.fault(COMMIT, "say", times=times, status=status)
    with unchanged(table), fails(sqlstate, str(status)):
        pg.insert("t", [(2,)])
    assert pg.take_messages("WARNING") == []


def test_a_conflict_is_found_and_a_new_column_is_none(lake, pg, docs):
    with fails(CONFLICT, "snapshot 4"), pg.transaction():
        pg.delete_where("docs", "id = 1")
        docs.delete("id", [2])
    with pg.transaction():
        pg.delete_where("docs", "id = 1")
        docs.add_column("extra", "INT")
    assert docs.snapshot()["schemaId"] == 1
    assert docs.read("id")[:2] == [(0,), (3,)]


@pytest.mark.local_files
def test_a_namesake_gets_no_commit(lake, pg, catalog, table):
    with fails(CONFLICT, "replaced"), pg.transaction():
        pg.insert("t", [(2,)])
        for folder in ("schema", "snapshot"):
            shutil.rmtree(table.path / folder)
        table.ask("create_table", columns=[["n", "INT"]])
    assert catalog.take_requests(COMMIT) == []


@pytest.mark.local_files
def test_an_external_table_is_committed_by_file(lake, pg, catalog, table):
    catalog.configure(external=True)
    pg.insert("t", [(2,)])
    assert catalog.take_requests(".*/(commit|snapshot)") == []
    lake.confirm_and_build_on(table, [(1,), (2,)], (3,))


@pytest.mark.s3
def test_an_external_table_on_s3_needs_sole_writer(lake, pg, catalog):
    docs = create_docs(lake)
    catalog.configure(external=True)
    with unchanged(docs), fails(WRONG_STATE, "external", "sole_writer"):
        pg.delete_where("docs", "id = 1")
    lake.set_server_option("sole_writer", "true")
    pg.delete_where("docs", "id = 1")
    confirm_deleted(lake, docs, [1])
