"""Which partitions expire. Days are in January 2023."""

from datetime import UTC, date, datetime, timedelta

import pytest

from support.checks import BAD_ARGUMENT, WRONG_STATE, fails, mentions_number, unchanged
from support.tables import create_events, expire, january

COMPACT_DATES = {"partition.timestamp-formatter": "yyyyMMdd"}
TWO_KEYS = "day STRING, region STRING"


def days(partitions):
    return [partition["day"] for partition in partitions]


@pytest.mark.also_on_s3
def test_the_cut_off_is_strict(lake, pg):
    table = create_events(lake, [("20230101",), ("20230103",), ("20230105",)], COMPACT_DATES)
    with unchanged(table):
        assert expire(pg, january(3), "2 d") == []
    assert days(expire(pg, january(5), "2 d")) == ["20230101"]
    lake.confirm(table, [("20230103", 1), ("20230105", 2)])
    assert days(expire(pg, january(5) + timedelta(milliseconds=1), "2 d")) == ["20230103"]
    assert days(expire(pg, january(8), "2 d")) == ["20230105"]
    lake.confirm_and_build_on(table, [], ("20230101", 3))


def test_age_counts_from_the_start_of_the_day(lake, pg):
    table = create_events(lake, [("2023-01-09",), ("2023-01-10",)])
    table.write([("2023-01-09", 2), ("2023-01-09", 3)])
    arguments = {"expiration_time": "1 d", "reference_time": january(10, 8)}
    expected = {
        "partition": {"day": "2023-01-09"},
        "partition_time": datetime(2023, 1, 9),
        "record_count": 3,
        "file_count": 2,
    }
    with unchanged(table):
        assert pg.call("expire_partitions", "events", **arguments, dry_run=True) == [expected]
    assert pg.call("expire_partitions", "events", **arguments) == [expected]


def test_now_is_the_default_reference_time(lake, pg):
    create_events(lake, [("2001-01-01",), (date.today().isoformat(),)])
    dropped = pg.call("expire_partitions", "events", expiration_time="7 d")
    assert [record["partition"] for record in dropped] == [{"day": "2001-01-01"}]


def test_the_cut_off_is_on_the_writers_clock(lake, pg):
    create_events(lake, [("2023-01-02",)])
    # Already the 3rd in Tokyo and in the session's zone, but not in UTC.
    now = january(2, 20)
    pg.set("timezone", "Pacific/Auckland")
    assert expire(pg, now, "1 d") == []
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    assert days(expire(pg, now, "1 d")) == ["2023-01-02"]


def test_the_writers_zone_is_never_the_sessions(lake, pg):
    create_events(lake, [(f"2023-01-02 {hour}:00:00",) for hour in range(24)])
    lake.set_server_option("writer_timezone", None)
    selections = []
    for zone in ("Pacific/Auckland", "America/Lima"):
        pg.set("timezone", zone)
        selections.append(expire(pg, january(3, 12), "1 d", dry_run=True))
    assert selections[0] == selections[1]


def test_a_day_is_24_hours_on_the_wall_clock(lake, pg):
    create_events(lake, [("2023-03-25 11:30:00",), ("2023-03-25 12:00:00",)])
    lake.set_server_option("writer_timezone", "Europe/Berlin")
    noon_after_the_clocks_went_forward = datetime(2023, 3, 26, 10, tzinfo=UTC)
    assert days(expire(pg, noon_after_the_clocks_went_forward, "24 h")) == ["2023-03-25 11:30:00"]


def test_spellings_of_a_duration(lake, pg):
    create_events(lake, [("2023-01-02 23:59:59",), ("2023-01-03",)])
    week = ["7d", "7 d", " 7  D ", "7 day", "7 Days", "168h", "168 HOURS", "10080 m", "10080min"]
    week += ["10080 minutes", "604800 s", "604800 sec", "604800 seconds", "604800000 ms"]
    for lifetime in week:
        assert days(expire(pg, january(10), lifetime, dry_run=True)) == ["2023-01-02 23:59:59"]


def test_bad_arguments(lake, pg):
    table = create_events(lake, [("2023-01-01",)])
    with unchanged(table):
        for lifetime in ("7", "d", "-1 d", "1.5 d", "1 month", "1 d 2 h", "9" * 30 + " d"):
            with fails(BAD_ARGUMENT):
                expire(pg, january(20), lifetime)
        for strategy in ("values", "custom"):
            with fails(BAD_ARGUMENT, strategy):
                expire(pg, january(20), "1 d", expire_strategy=strategy)
        with fails(BAD_ARGUMENT, "max_expires"):
            expire(pg, january(20), "1 d", max_expires=-1)
        with fails(WRONG_STATE, "expiration"):
            expire(pg, january(20), None)


def test_a_bare_number_in_a_table_option_is_milliseconds(lake, pg):
    table = create_events(lake, [("2023-01-08",), ("2023-01-09",)])
    table.set_option("partition.expiration-time", "86400000")
    assert days(expire(pg, january(10), None)) == ["2023-01-08"]


def test_arguments_beat_table_options(lake, pg):
    table = create_events(
        lake, [("20230101", "2023/01/09"), ("20230109", "2023/01/01")], COMPACT_DATES, TWO_KEYS
    )
    table.set_option("partition.expiration-time", "5 d")
    table.set_option("partition.timestamp-pattern", "$day")

    def selected(lifetime=None, **named):
        return days(expire(pg, january(10), lifetime, dry_run=True, **named))

    assert selected() == ["20230101"]
    assert selected("30 d") == []
    assert selected(timestamp_pattern="$region", timestamp_formatter="yyyy/MM/dd") == ["20230109"]
    assert selected(" ", timestamp_pattern="", timestamp_formatter=" ") == ["20230101"]
    table.set_option("partition.expiration-strategy", "update-time")
    assert selected() == []
    assert selected(expire_strategy="values-time") == ["20230101"]


def test_unparsable_values_stay_and_are_counted_in_one_warning(lake, pg):
    partitions = [("abcd",), ("efgh",), ("2023-01-01",), ("20230101",), ("20230102",)]
    table = create_events(lake, partitions, COMPACT_DATES)
    assert days(expire(pg, january(20), "2 d")) == ["20230101", "20230102"]
    [warning] = pg.take_messages("WARNING")
    assert mentions_number(warning.primary, 3)
    assert [day for (day,) in partitions if day in warning.text] == ["2023-01-01"]
    assert warning.hint
    lake.confirm(table, [("abcd", 0), ("efgh", 1), ("2023-01-01", 2)])


def test_a_clean_run_says_nothing(lake, pg):
    create_events(lake, [("2023-01-01",), ("2023-01-02",)])
    assert len(expire(pg, january(20), "2 d", max_expires=2)) == 2
    assert pg.take_messages("WARNING") + pg.take_messages("NOTICE") == []


def test_a_pattern_over_two_columns(lake, pg):
    partitions = [("2024-06-01", "01:00"), ("2024-06-01", "02:00"), ("9999-09-09", "99:99")]
    table = create_events(lake, partitions, keys="dt STRING, hm STRING")
    dropped = expire(
        pg,
        datetime(2024, 6, 2, 1, 30, tzinfo=UTC),
        "1 d",
        timestamp_pattern="$dt $hm",
        timestamp_formatter="yyyy-MM-dd HH:mm",
    )
    assert dropped == [{"dt": "2024-06-01", "hm": "01:00"}]
    assert table.read("n") == [(1,), (2,)]


def test_only_a_null_partition(lake, pg):
    table = create_events(lake, [(None,)])
    with unchanged(table):
        assert expire(pg, january(20), "1 d") == []


@pytest.mark.parametrize("limit_from", ["argument", "option"])
def test_the_limit_takes_the_first_in_text_order(lake, pg, limit_from):
    written = ["2023-1-9", "2023-1-2", "2023-1-10", "2023-1-1", "2023-1-8"]
    options = {"partition.expiration-max-num": "3" if limit_from == "option" else "1"}
    create_events(lake, [(day,) for day in written], options)
    named = {"max_expires": 3} if limit_from == "argument" else {}
    assert days(expire(pg, january(20), "1 d", **named)) == ["2023-1-1", "2023-1-10", "2023-1-2"]
    [notice] = pg.take_messages("NOTICE")
    assert mentions_number(notice.text, 2)


def test_text_order_is_by_utf16_units_of_the_joined_values(lake, pg):
    regions = ["\uff5e", "🙂", "a", "B", None, "_", "`"]
    partitions = [("2023-01-01", region) for region in regions] + [("2023-01-01 1:1:1", "z")]
    table = create_events(lake, partitions, keys=TWO_KEYS)
    ours = [each["region"] for each in expire(pg, january(20), "1 d", dry_run=True)]
    job = table.with_options({"partition.expiration-time": "1 d"})
    theirs = [each["region"] for each in job.expire_partitions(datetime(2023, 1, 20))]
    assert ours == ["z", "B", "_", None, "`", "a", "🙂", "\uff5e"]
    assert [region or "__DEFAULT_PARTITION__" for region in ours] == theirs


def test_a_hundred_at_most_by_default(lake, pg):
    create_events(lake, [(f"{year}-01-01",) for year in range(1900, 2003)])
    assert len(expire(pg, january(1), "1 d")) == 100
    assert pg.column("SELECT day FROM events") == ["2000-01-01", "2001-01-01", "2002-01-01"]


@pytest.mark.parametrize(("batch_size", "removed"), [("1", [1, 1, 1]), ("2", [2, 1]), ("0", [3])])
def test_each_batch_is_a_snapshot(lake, pg, batch_size, removed):
    partitions = [("20230101",), ("20230103",), ("20230105",), ("abcd",)]
    options = COMPACT_DATES | {"partition.expiration-batch-size": batch_size}
    table = create_events(lake, partitions, options)
    assert len(expire(pg, january(8), "2 d")) == 3
    snapshots = [table.snapshot(n) for n in range(2, table.latest_snapshot_id() + 1)]
    assert [-snapshot["deltaRecordCount"] for snapshot in snapshots] == removed
    assert {snapshot["commitKind"] for snapshot in snapshots} == {"OVERWRITE"}
    lake.confirm_and_build_on(table, [("abcd", 3)], ("20230109", 4))


def test_integers_are_taken_without_padding(lake, pg):
    create_events(lake, [(20230101, 5), (20230101, 15)], keys="day INT, hour INT")
    named = {"timestamp_pattern": "$day $hour", "timestamp_formatter": "yyyyMMdd HH"}
    assert expire(pg, january(20), "1 d", **named) == [{"day": 20230101, "hour": 15}]


def test_timestamps_are_taken_as_java_prints_them(lake, pg):
    moments = [datetime(2023, 1, 1, 10), datetime(2023, 1, 1, 10, 0, 5)]
    create_events(lake, [(moment,) for moment in moments], keys="at TIMESTAMP(3)")
    assert expire(pg, january(20), "1 d") == []
    assert len(expire(pg, january(20), "1 d", timestamp_formatter="yyyy-MM-dd'T'HH:mm[:ss]")) == 2


@pytest.mark.parametrize(
    ("data_type", "old", "young"),
    [
        ("DATE", date(2001, 1, 1), date(2023, 1, 13)),
        ("TIMESTAMP(6)", datetime(2023, 1, 12, 23, 59, 59, 999_999), datetime(2023, 1, 13)),
        ("TIMESTAMP(3) WITH LOCAL TIME ZONE", january(12, 23), january(13)),
    ],
)
def test_dates_expire_only_when_asked(lake, pg, data_type, old, young):
    table = create_events(lake, [(old,), (young,), (None,)], keys=f"day {data_type}")
    with unchanged(table):
        assert expire(pg, january(20), "7 d") == []
    [warning] = pg.take_messages("WARNING")
    assert "native_dates" in warning.text
    assert len(expire(pg, january(20), "7 d", native_dates=True)) == 1
    lake.confirm(table, [(young, 1), (None, 2)])


def last_write(table):
    return max(file.creation_time for file in table.data_files())


@pytest.mark.also_on_s3
def test_update_time_takes_any_value_and_restarts_with_each_write(lake, pg):
    table = create_events(lake, [("stale",), ("rewritten",), (None,), ("",)])
    cut_off = last_write(table).replace(tzinfo=UTC) + timedelta(milliseconds=1)
    table.write([("rewritten", 4), ("fresh", 5)])
    dropped = expire(pg, cut_off + timedelta(hours=1), "1 h", expire_strategy="update-time")
    assert days(dropped) == ["", None, "stale"]
    assert pg.take_messages("WARNING") == []
    lake.confirm(table, [("rewritten", 1), ("rewritten", 4), ("fresh", 5)])


def test_update_time_is_strict_and_on_the_writers_clock(lake, pg, tokyo):
    table = lake.create("day STRING, n INT", name="events", partitioned_by=["day"])
    table.seen_by(tokyo).write([("only", 0)])
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    written = (last_write(table) - timedelta(hours=9)).replace(tzinfo=UTC)
    assert pg.value("SELECT last_update_time FROM paimon.partitions('events')") == written

    due = written + timedelta(hours=1)
    assert expire(pg, due, "1 h", expire_strategy="update-time") == []
    due += timedelta(milliseconds=1)
    assert days(expire(pg, due, "1 h", expire_strategy="update-time")) == ["only"]


def test_rescale_stamps_its_files_with_the_writers_clock(lake, pg, orders):
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    before = last_write(orders)
    pg.call("rescale", "orders", bucket_num=3, partition="tenant=1")
    assert round((last_write(orders) - before) / timedelta(hours=1)) == 9
