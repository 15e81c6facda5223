"""Dropping, by name or by age, takes exactly one partition's entries and no file."""

from datetime import UTC, timedelta

import pytest

from support.checks import BAD_ARGUMENT, fails, files_of, unchanged
from support.judge import JavaError
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.tables import ORDERS, create_events, create_orders, docs_without, expire, january

TWO_KEYS = "x STRING, y STRING"

# Each pair looks the same once it is joined, trimmed, escaped or named as a directory.
LOOKALIKES = [
    (("us,ca", "x"), ("us", "ca,x")),
    (("m,n", "o"), ("m", "n")),
    (("a/y=b", "c"), ("a", "b/y=c")),
    (("a=b", "c"), ("a%3Db", "c")),
    (("it's", '"'), ("it''s", '\\"')),
    (("é", "x"), ("e\u0301", "x")),
    (("a ", "x"), ("a", "x")),
    (("trailing", ""), ("trailing", None)),
    (("", "x"), (" ", "x")),
    (("__DEFAULT_PARTITION__", "x"), (None, "x")),
    ((None, None), ("null", "null")),
]


def as_json(partition):
    return dict(zip("xy", partition, strict=True))


def just_after_the_last_write(table):
    """With a lifetime of an hour, everything written so far has expired at this time."""
    written = max(file.creation_time for file in table.data_files()).replace(tzinfo=UTC)
    return written + timedelta(hours=1, milliseconds=1)


@pytest.mark.parametrize("old_side", [0, 1])
def test_an_expired_partition_never_takes_its_lookalike_along(lake, pg, old_side):
    old = [pair[old_side] for pair in LOOKALIKES]
    fresh_rows = [(*pair[1 - old_side], -1) for pair in LOOKALIKES]
    table = create_events(lake, old, keys=TWO_KEYS)
    now = just_after_the_last_write(table)
    table.write(fresh_rows)

    dropped = expire(pg, now, "1 h", expire_strategy="update-time")
    assert {(each["x"], each["y"]) for each in dropped} == set(old)
    lake.confirm(table, fresh_rows)

    for partition in dropped:
        pg.call("restore_partition", "events", partition=partition, snapshot_id=2)
    lake.confirm(table, fresh_rows + [(*partition, n) for n, partition in enumerate(old)])


def test_each_lookalike_is_dropped_by_its_own_name(lake, pg):
    partitions = [partition for pair in LOOKALIKES for partition in pair]
    table = create_events(lake, partitions, keys=TWO_KEYS)
    for n, partition in enumerate(partitions):
        [dropped] = pg.call("drop_partition", "events", partition=as_json(partition))
        assert dropped["partition"] == as_json(partition)
        assert table.read("n") == [(later,) for later in range(n + 1, len(partitions))]


def test_odd_values_beside_the_date_neither_stop_nor_spread_expiry(lake, pg):
    regions = ["", None, "us,ca"]
    partitions = [(day, region) for day in ("20230101", "20230105") for region in regions]
    table = create_events(lake, partitions, keys=TWO_KEYS)
    dropped = expire(pg, january(6), "2 d", timestamp_formatter="yyyyMMdd")
    assert dropped == [as_json(partition) for partition in partitions[:3]]
    assert table.read("n") == [(3,), (4,), (5,)]


def test_a_result_is_passed_on_as_jsonb(lake, pg):
    table = create_events(lake, [("us,ca", None), ("us", "x")], keys=TWO_KEYS)
    dropped = pg.column(
        "SELECT record_count FROM paimon.drop_partition('events', "
        "(SELECT partition FROM paimon.partitions('events') WHERE partition->>'x' = 'us,ca'))"
    )
    assert dropped == [1]
    assert table.read("n") == [(1,)]


def test_a_prefix_needs_permission(lake, pg):
    table = create_events(lake, [("a", "1"), ("a", "2"), ("ab", "1"), ("b", "1")], keys=TWO_KEYS)
    with unchanged(table):
        with fails(BAD_ARGUMENT, "allow_prefix"):
            pg.call("drop_partition", "events", partition="x=a")
        for nothing in ("", " ", "{}", None):
            with fails(BAD_ARGUMENT):
                pg.call("drop_partition", "events", partition=nothing, allow_prefix=True)
        planned = pg.call(
            "drop_partition", "events", partition="x=a", allow_prefix=True, dry_run=True
        )
    assert pg.call("drop_partition", "events", partition="x=a", allow_prefix=True) == planned
    assert [record["partition"] for record in planned] == [
        {"x": "a", "y": "1"},
        {"x": "a", "y": "2"},
    ]
    pg.call("drop_partition", "events", partition="y=1,x=b")
    lake.confirm(table, [("ab", "1", 2)])


def test_index_entries_go_with_their_partition_and_files_stay(lake, pg, docs):
    docs.delete("id", [1, 105])
    docs.add_global_index_entry("id")
    kept = [file for file in docs.index_files() if file.partition == ("d1",)]
    assert len(docs.index_files()) - len(kept) == 2
    files = files_of(docs).keys()

    pg.call("drop_partition", "docs", partition="day=d0")
    assert docs.index_files() == kept
    assert files <= files_of(docs).keys()
    assert docs.with_options({"scan.snapshot-id": "4"}).read() == docs_without([1, 105])
    lake.confirm(docs, docs_without([*range(20), 105]))


def test_a_hash_index_goes_with_its_partition(lake, pg):
    table = lake.create("p INT, k INT", primary_key=["p", "k"], partitioned_by=["p"])
    table.write([(1, 1), (2, 1)], bucket=0)
    pg.call("drop_partition", "t", partition="p=1")
    assert [(file.partition, file.index_type) for file in table.index_files()] == [((2,), "HASH")]


@pytest.mark.parametrize("hidden", ["level zero", "pending"])
def test_files_that_reads_do_not_show_go_too(lake, pg, hidden):
    table = create_orders(lake, DELETION_VECTORS if hidden == "level zero" else {})
    if hidden == "pending":
        table.set_option("bucket", "-2")
    table.with_options(NO_COMPACTION).write([(1, 500, "hidden"), (2, 500, "hidden")])
    kept = [file for file in table.data_files() if file.partition == (2,)]
    pg.call("drop_partition", "orders", partition="tenant=1")
    assert table.data_files() == kept
    lake.confirm(table, [order for order in ORDERS if order[0] == 2])


def test_tables_that_we_cannot_read_can_still_expire(lake, pg):
    csv = {"file.format": "csv", "file.compression": "none"}
    table = create_events(lake, [("2023-01-01",), ("2023-01-20",)], csv)
    assert len(expire(pg, january(20), "7 d")) == 1
    assert table.read() == [("2023-01-20", 1)]


@pytest.mark.also_on_s3
def test_javas_snapshot_expiration_reclaims_the_dropped_files(lake, pg):
    table = create_events(lake, [("2023-01-01",), ("2023-01-20",)])
    old, young = (file.path for file in table.data_files())
    expire(pg, january(20), "7 d")
    table.expire_snapshots()
    assert (old.exists(), young.exists()) == (False, True)


def test_a_partition_that_receives_rows_meanwhile_is_not_dropped_by_update_time(lake, pg):
    table = create_events(lake, [("busy",), ("idle",)])
    now = just_after_the_last_write(table)
    with pg.transaction():
        assert len(expire(pg, now, "1 h", expire_strategy="update-time")) == 2
        table.write([("busy", 2)])
    [warning] = pg.take_messages("WARNING")
    assert "busy" in warning.text
    lake.confirm(table, [("busy", 0), ("busy", 2)])

    assert expire(pg, now, "1 h", expire_strategy="update-time") == []


@pytest.mark.parametrize("rival", ["insert", "compaction", "expiration"])
def test_a_partition_that_changes_meanwhile_goes_whole_by_values_time(lake, pg, rival):
    table = create_events(lake, [("2023-01-01",), ("2023-01-20",)])
    table.write([("2023-01-01", 2)])
    with pg.transaction():
        assert len(expire(pg, january(20), "7 d")) == 1
        if rival == "insert":
            table.write([("2023-01-01", 3)])
        elif rival == "compaction":
            table.compact()
        else:
            job = table.with_options({"partition.expiration-time": "7 d"})
            job.expire_partitions(january(20).replace(tzinfo=None))
    assert table.snapshot()["totalRecordCount"] == 1
    lake.confirm_and_build_on(table, [("2023-01-20", 1)], ("2023-01-20", 4))


def test_a_stale_compaction_fails_and_a_stale_insert_starts_afresh(lake, pg):
    table = create_events(lake, [("2023-01-01",), ("2023-01-20",)])
    table.write([("2023-01-01", 2)])
    compaction, insert = table.prepare_compaction(), table.prepare_write([("2023-01-01", 3)])
    expire(pg, january(20), "7 d")
    with pytest.raises(JavaError, match="conflict"):
        compaction.commit()
    insert.commit()
    lake.confirm(table, [("2023-01-01", 3), ("2023-01-20", 1)])


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("us", "us"),
        (None, "NULL"),
        ("NULL", "'NULL'"),
        ("", "''"),
        ("us ", "'us '"),
        ("us, y=ca", "'us, y=ca'"),
        ("it's", "'it''s'"),
    ],
)
def test_messages_tell_lookalikes_apart(lake, pg, value, shown):
    create_events(lake, [(value, "z")], keys=TWO_KEYS)
    assert expire(pg, january(20), "1 d") == []
    [warning] = pg.take_messages("WARNING")
    assert f"partition (x={shown}, y=z)" in warning.detail
