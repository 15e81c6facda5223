"""record-level.expire-time, by which compacting drops the old records of a primary-key table."""

from datetime import UTC, datetime, timedelta

import pytest

from support.judge import Change
from support.judge.layouts import DELETION_VECTORS

EXPIRY = {"record-level.expire-time": "1 d", "record-level.time-field": "at"}

NOW = datetime.now(UTC).replace(microsecond=0)
OLD, RECENT = NOW - timedelta(hours=25), NOW - timedelta(hours=20)


def seconds(moment):
    return int(moment.timestamp())


def create_pair(lake, commits, options=None, time_type="INT"):
    """Two tables with one history, in which no compaction has dropped anything yet."""
    tables = []
    for name in ("t", "javas"):
        table = lake.create(
            f"k INT, at {time_type}, n INT",
            name=name,
            primary_key=["k"],
            options={"bucket": "1", **(options or {})},
        )
        for rows in commits:
            table.write(rows)
        for key, value in reversed(EXPIRY.items()):
            table.set_option(key, value)
        tables.append(table)
    return tables


@pytest.mark.parametrize(
    ("time_type", "spell"),
    [
        ("INT", seconds),
        ("BIGINT", seconds),
        ("BIGINT", lambda moment: seconds(moment) * 1000),
        ("TIMESTAMP(3)", lambda moment: moment.replace(tzinfo=None)),
        ("TIMESTAMP(6) WITH LOCAL TIME ZONE", lambda moment: moment),
    ],
)
def test_a_lone_file_loses_its_old_records(lake, pg, time_type, spell):
    rows = [(1, spell(OLD), 0), (2, spell(RECENT), 0), (3, None, 0)]
    table, javas = create_pair(lake, [rows], time_type=time_type)
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    assert pg.rows("TABLE t") == rows
    [planned] = pg.call("compact", "t", dry_run=True)
    [done] = pg.call("compact", "t")
    assert (planned["rows_after"], done["rows_before"], done["rows_after"]) == (None, 3, 2)
    javas.compact()
    assert table.read() == javas.read() == rows[1:]
    assert pg.call("compact", "t") == []


@pytest.mark.parametrize(
    "options",
    [
        {},
        DELETION_VECTORS,
        {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"},
    ],
)
def test_records_expire_before_they_are_merged(lake, pg, options):
    old, recent = seconds(OLD), seconds(RECENT)
    commits = [
        [(1, old, 1), (2, recent, 1), (3, old, 1), (4, recent, 1)]
        + [(k, recent, k) for k in range(10, 3000)],
        [(1, recent, 2), (2, old, 2), (3, old, 2), Change("-D", (4, recent, 1))],
    ]
    table, javas = create_pair(lake, commits, options)
    pg.call("compact", "t", force=True)
    javas.compact()
    lake.confirm(table, javas.read())
    assert pg.rows("SELECT k, n FROM t WHERE k IN (1, 3)") == [(1, 2)]
    assert table.deletion_vectors() == []


def test_only_files_with_old_records_are_rewritten(lake, pg):
    old, recent = seconds(OLD), seconds(RECENT)
    commits = [[(1, old, 0)], [(2, recent, 0)], [(3, old, 0), (4, recent, 0)]]
    table, _ = create_pair(lake, commits, {"target-file-size": "1 b", "write-only": "true"})
    before = {file.path for file in table.data_files()}
    assert pg.call("materialize_deletion_vectors", "t") == []
    pg.call("compact", "t")
    after = {file.path for file in table.data_files()}
    assert (len(after), len(after & before)) == (2, 1)
    lake.confirm(table, [(2, recent, 0), (4, recent, 0)])


def test_a_file_without_statistics_expires_when_it_is_merged(lake, pg):
    old, recent = OLD.replace(tzinfo=None), RECENT.replace(tzinfo=None)
    tables = create_pair(lake, [[(1, old, 0), (3, recent, 0)]], time_type="TIMESTAMP(9)")
    for rows, keys in [([], [(1,), (3,)]), ([(2, recent, 0)], [(2,), (3,)])]:
        for table in tables:
            table.write(rows)
        pg.call("compact", "t")
        tables[1].compact()
        assert [table.read("k") for table in tables] == [keys, keys]


def test_an_append_table_keeps_its_rows(lake, pg):
    table = lake.create("at INT", options=EXPIRY)
    table.write([(1,)])
    table.write([(2,)])
    pg.call("compact", "t")
    table.compact()
    lake.confirm(table, [(1,), (2,)])
