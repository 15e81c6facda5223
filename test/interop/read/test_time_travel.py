"""Reading by timestamp, and from two branches at once."""

import json
from datetime import UTC, datetime

import pytest

from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import Change
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION

SECOND_BRANCH_OPTIONS = ["scan.fallback-branch", "scan.primary-branch"]


@pytest.fixture
def daily(lake):
    """Snapshot n adds the row (n), at noon in UTC on January n, 2024."""
    table = lake.create("n INT")
    for n in (1, 2, 3):
        table.write([(n,)])
        noon = datetime(2024, 1, n, 12, tzinfo=UTC).timestamp()
        fields = table.snapshot(n) | {"timeMillis": int(noon * 1000)}
        (table.path / f"snapshot/snapshot-{n}").write_text(json.dumps(fields))
    return table


@pytest.mark.also_on_s3
def test_as_of_takes_the_last_snapshot_up_to_the_instant(lake, pg, daily):
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    pg.set("datestyle", "SQL, DMY")
    lake.declare("past", "n int", "t", as_of="2024-01-01")
    for as_of, rows in {
        "2024-01-02 11:59:59.999999Z": [1],
        "2024-01-02T12:00:00Z": [1, 2],
        "2024-01-02 06:29:59-05:30": [1],
        "2024-01-02 20:00+08": [1, 2],
        "2024-01-02 20:59:59": [1],
        "2024-01-02 21:00": [1, 2],
        "2999-01-01": [1, 2, 3],
    }.items():
        pg.run(f"ALTER FOREIGN TABLE past OPTIONS (SET as_of '{as_of}')")
        assert pg.column("TABLE past") == rows, as_of


def test_as_of_an_expired_time_gives_the_range(lake, pg, daily):
    daily.expire_snapshots(keep=2)
    lake.declare("past", "n int", "t", as_of="2024-01-02 00:00Z")
    with fails(BAD_ARGUMENT, "Snapshots 2 to 3", "2024-01-02 12:00:00"):
        pg.rows("TABLE past")


def test_as_of_must_be_unambiguous(lake):
    for as_of in ("now", "01/02/2024", "2024-02-30", "2024-01-02 03:04 CST", "2024-01-02+99", ""):
        with fails(BAD_ARGUMENT, "as_of"):
            lake.declare("past", "n int", "t", as_of=as_of)
    with fails(BAD_ARGUMENT, "tag", "as_of"):
        lake.declare("past", "n int", "t", as_of="2024-01-02", tag="x")


def with_side_branch(lake, option, primary_key=(), options=None):
    """Both branches have partition 1. Only main has 2, and only the side branch has 3.

    They share partition 0, which is large enough for a parallel plan.
    """
    table = lake.create(
        "p INT, k INT, v STRING", partitioned_by=["p"], primary_key=primary_key, options=options
    )
    table.write([(0, k, "both") for k in range(2000)])
    table.create_tag("start")
    table.create_branch("side", "start")
    side = table.system("branch_side")
    side.write([(1, 1, "side"), (3, 1, "side"), (3, 2, "side")])
    table.write([(1, 2, "main"), (2, 1, "main")])
    side.write([(3, 1, "later")])
    table.set_option(option, "side")
    return table, side


@pytest.mark.parametrize("option", SECOND_BRANCH_OPTIONS)
@pytest.mark.parametrize("primary_key", [[], ["p", "k"]], ids=["append", "keyed"])
def test_each_partition_comes_from_one_branch(lake, pg, option, primary_key):
    table, _ = with_side_branch(lake, option, primary_key, {"bucket": "1"} if primary_key else {})
    rows = table.read()
    winner = "main" if option == "scan.fallback-branch" else "side"
    assert {p for p, *_ in rows} == {0, 1, 2, 3}
    assert pg.rows("TABLE t") == rows
    assert pg.rows("SELECT count(*), max(p) FROM t") == [(len(rows), 3)]
    # A filter that no row of the winner passes must not uncover the other's.
    assert pg.column("SELECT v FROM t WHERE p = 1 AND v IN ('main', 'side')") == [winner]
    assert pg.column(f"SELECT v FROM t WHERE p = 1 AND v <> '{winner}'") == []

    lake.declare("past", "p int, k int, v text", "t", snapshot_id="2")
    assert pg.rows("TABLE past") == table.with_options({"scan.snapshot-id": "2"}).read()

    pg.prefer_parallel_plans(2)
    pg.set("parallel_leader_participation", "off")
    assert "Gather" in [node["Node Type"] for node in pg.plan_nodes("TABLE t")]
    assert pg.rows("TABLE t") == rows


def test_branches_match_their_columns_by_place(lake, pg):
    table, side = with_side_branch(lake, "scan.fallback-branch")
    side.add_column("interim", "INT")
    with fails(WRONG_STATE, "scan.fallback-branch"):
        pg.rows("TABLE t")
    side.drop_column("interim")
    side.add_column("extra", "INT")
    side.write([(4, 1, "side", 7)])
    table.add_column("extra", "INT")
    lake.import_table(table)
    assert pg.rows("TABLE t") == table.read()
    assert pg.column("SELECT p FROM t WHERE extra = 7") == [4]


def test_which_partitions_hide_the_other_branchs(lake, pg):
    options = DELETION_VECTORS | {"bucket": "1"}
    table, side = with_side_branch(lake, "scan.fallback-branch", ["p", "k"], options)
    side.write([(4, 1, "side")])
    table.write([Change("-D", (1, 2, "main"))])
    table.with_options(NO_COMPACTION).write([(4, 2, "not yet visible")])
    assert pg.rows("TABLE t") == table.read()


def test_the_second_branch_is_pinned_too(lake, pg):
    table, side = with_side_branch(lake, "scan.fallback-branch")
    before = table.read()
    with pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        assert pg.rows("TABLE t") == before
        side.write([(9, 9, "new")])
        assert pg.rows("TABLE t") == before
    assert pg.rows("TABLE t") == [*before, (9, 9, "new")]


@pytest.mark.parametrize("option", SECOND_BRANCH_OPTIONS)
def test_a_table_with_a_second_branch_is_not_changed(lake, pg, option):
    table, _ = with_side_branch(lake, option, options=DELETION_VECTORS)
    for statement in (
        "INSERT INTO t VALUES (3, 3, 'hides the rest')",
        "DELETE FROM t WHERE p = 3",
        "SELECT paimon.delete_where('t', 'p = 3')",
        "SELECT paimon.drop_partition('t', 'p=1')",
    ):
        with unchanged(table), fails(NOT_IMPLEMENTED, option):
            pg.run(statement)
