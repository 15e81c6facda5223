"""An argument or option has one meaning in every session, or is refused for having two."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from support.checks import BAD_ARGUMENT, NO_PRIVILEGE, WRONG_STATE, fails, unchanged
from support.session import literal
from support.tables import create_events, expire, january

SESSIONS = [
    ("UTC", "ISO, MDY", "Default"),
    ("America/Lima", "SQL, DMY", "Australia"),
    ("Asia/Kolkata", "German, YMD", "India"),
]


def sessions(pg):
    for zone, style, abbreviations in SESSIONS:
        pg.set("timezone", zone)
        pg.set("datestyle", style)
        pg.set("timezone_abbreviations", abbreviations)
        yield zone
    pg.run("RESET timezone; RESET datestyle; RESET timezone_abbreviations")


def check_partition_spellings(pg, table, accepted, refused):
    """For each text, `accepted` has the value in the result, and `refused` a word of the cause."""

    def chosen(text, dry_run=True):
        [by_pairs], [by_object] = (
            pg.call("drop_partition", "events", argument, dry_run=dry_run)
            for argument in (f"p='{text}'" if "," not in text else {"p": text}, {"p": text})
        )
        assert by_pairs["partition"] == by_object["partition"]
        return by_pairs["partition"]["p"]

    with unchanged(table):
        for _ in sessions(pg):
            assert {text: chosen(text) for text in accepted} == accepted
            for text, cause in refused.items():
                with fails(BAD_ARGUMENT, cause):
                    chosen(text, dry_run=False)


def test_a_date_partition(lake, pg):
    days = [date(2024, 1, 2), date(2024, 2, 1), date(2024, 2, 13), date(1969, 12, 31), date.max]
    table = create_events(lake, [(day,) for day in days], keys="p DATE")
    second = ["2024-01-02", " 2024-1-2 ", "2024/01/02", "20240102", "Jan 2, 2024", "2 JANUARY 2024"]
    folders = {str((day - date(1970, 1, 1)).days): day.isoformat() for day in days}
    assert {f"p={name}" for name in folders} == {path.name for path in table.path.glob("p=*")}
    check_partition_spellings(
        pg,
        table,
        dict.fromkeys(second, "2024-01-02")
        | dict.fromkeys(["13/02/2024", "02/13/2024"], "2024-02-13")
        | folders,
        dict.fromkeys(["01/02/2024", "02.01.2024", "24-01-02"], "ambiguous")
        | {"240102": "folder", "yesterday": "depends on when", "20241301": "out of range"},
    )
    pg.call("drop_partition", "events", "p=19724")
    assert table.read("p") == sorted((day,) for day in days[1:])
    pg.call("restore_partition", "events", "p=19724")
    assert table.read("p") == sorted((day,) for day in days)


def test_a_zoned_partition_is_in_the_writers_zone(lake, pg):
    instants = ["2024-01-01T23:00:00", "2024-01-02T00:00:00", "2024-10-27T00:30:00"]
    table = create_events(
        lake,
        [(datetime.fromisoformat(f"{instant}Z"),) for instant in instants],
        keys="p TIMESTAMP(3) WITH LOCAL TIME ZONE",
    )
    assert (table.path / "p=2024-01-02T00%3A00").is_dir()
    lake.set_server_option("writer_timezone", "Europe/Berlin")
    berlin, greenwich, autumn = (f"{instant}+00:00" for instant in instants)
    zones = ["Z", "z", " UTC", " gmt", "+00", " +0000", " Europe/London"]
    check_partition_spellings(
        pg,
        table,
        {f"2024-01-02 00:00:00{zone}": greenwich for zone in zones}
        | dict.fromkeys(["2024-01-02 00:00:00", "2024-01-02", "2024-01-02 08:00+09"], berlin)
        | {"2024-01-02T00%3A00Z": greenwich, "2024-10-27 02:30+02": autumn},
        {
            "2024-01-02 05:30 IST": "ambiguous",
            "2024-01-02 08:00 UTC+8": "ambiguous",
            "01/02/2024 00:00Z": "ambiguous",
            "2024-01-02T00%3A00": "folder",
            "2024-10-27 02:30": "skip or repeat",
            "2024-03-31 02:30": "skip or repeat",
        },
    )
    lake.set_server_option("writer_timezone", "UTC")
    check_partition_spellings(pg, table, {"2024-01-02T00%3A00": greenwich}, {})


def test_a_time_partition(lake, pg):
    table = create_events(lake, [(time(1),), (time(12, 34, 56),)], keys="p TIME(0)")
    assert (table.path / "p=3600000").is_dir()
    check_partition_spellings(
        pg,
        table,
        {"3600000": "01:00:00", "1:00": "01:00:00", "45296000": "12:34:56"},
        {"123456": "folder", "now": "depends on when"},
    )


def test_dates_inside_jsonb(lake, pg):
    fields = [
        {"id": 1, "name": "day", "type": "DATE"},
        {"id": 2, "name": "at", "type": "TIMESTAMP(3) WITH LOCAL TIME ZONE"},
    ]
    table = lake.create({"r": {"type": "ROW", "fields": fields}})
    for zone in sessions(pg):
        pg.insert("t", [({"day": "13/02/2024", "at": "2024-01-02 09:00+09"},)])
        with fails("22007", "ambiguous"):
            pg.insert("t", [({"day": "01/02/2024"},)])
        if zone != "UTC":
            with fails("22007", "lacks a zone", "offset"):
                pg.insert("t", [({"at": "2024-01-02 00:00"},)])
    pg.insert("t", [({"day": "2024-02-13", "at": "2024-01-02 00:00"},)])
    assert pg.column("TABLE t") == [{"day": "2024-02-13", "at": "2024-01-02T00:00:00+00:00"}] * 4
    assert len(table.read()) == 4


def test_spellings_of_an_instant(lake, pg):
    """The error of an instant before the first snapshot shows how it was read."""
    lake.create("n INT").write([(1,)])
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    lake.declare("past", "n int", "t", as_of="2024-01-02")
    for _ in sessions(pg):
        for as_of in (
            *(f"2024-01-02 05:00:00{zone}" for zone in (" UTC", "utc", " GMT", " Z", "z", " +00")),
            *(f"2024-01-02 13:00{zone}" for zone in (" +0800", "+08:00", " Asia/Shanghai")),
            *("2024-01-02t14:00", "2024/01/02  14:00", "Jan 2 2024 2:00 pm", "2024-01-02-05:00"),
            *("2024-1-2T5:0Z", "2024-01-02 13:30+830", "2024-01-02T0:0:0.000123456-5"),
            *("2024-1-2-0500", "2024-1-2-5"),
        ):
            pg.run(f"ALTER FOREIGN TABLE past OPTIONS (SET as_of '{as_of}')")
            with fails(BAD_ARGUMENT, "as of 2024-01-02 05:00:00.000+00"):
                pg.run("TABLE past")
        for as_of, read in {"2024-01-02Z": "02 00:00", "2024-01-02+08": "01 16:00"}.items():
            pg.run(f"ALTER FOREIGN TABLE past OPTIONS (SET as_of '{as_of}')")
            with fails(BAD_ARGUMENT, f"as of 2024-01-{read}:00.000+00"):
                pg.run("TABLE past")
        for as_of, cause in {
            "2024-01-02 03:04 EST": "zone in",
            "2024-01-02 03:04 GMT+8": "zone in",
            "01/02/2024": "ambiguous",
            "today": "depends on when",
            "infinity": "not finite",
        }.items():
            with fails(BAD_ARGUMENT, "as_of", cause):
                pg.run(f"ALTER FOREIGN TABLE past OPTIONS (SET as_of '{as_of}')")


def test_spellings_of_a_zone(lake, pg):
    create_events(lake, [(f"2023-01-02 {hour:02}:00:00",) for hour in range(24)])
    east = [
        "+08:00",
        "+8",
        "UTC+8",
        "utc +8",
        "GMT +08:00",
        "UT+0800",
        "Etc/GMT-8",
        "asia/shanghai",
    ]
    hours = dict.fromkeys(["Z", "z", " utc ", "UT", "GMT0"], 12) | dict.fromkeys(east, 20)
    for zone, hour in (hours | {"EST5EDT": 7, "EST": 7, "-05": 7}).items():
        lake.set_server_option("writer_timezone", zone)
        assert len(expire(pg, january(2, 12), "0 s", dry_run=True)) == hour, zone
    for zone in ("CST+8", "CST-8", "UTC8", "UTC 8", "08:00", "8", "Asia/Shanghai+8"):
        with fails(BAD_ARGUMENT, "east or west"):
            lake.set_server_option("writer_timezone", zone)


@pytest.mark.local_files
def test_a_file_uri_may_name_this_machine(lake, pg):
    lake.create("n INT").write([(1,)])
    option = "allowed_locations" if lake.catalog else "warehouse"
    for start in ("file://localhost", "FILE://LocalHost", "file://", "file:"):
        lake.set_server_option(option, f"{start}{lake.warehouse}")
        assert pg.rows("TABLE t") == [(1,)]
    for start in ("file://elsewhere", "file:/"):
        with fails(BAD_ARGUMENT, "host", "file:///"):
            lake.set_server_option(option, f"{start}{lake.warehouse}")


def test_what_would_expire_too_early_is_refused(lake, pg):
    table = create_events(lake, [("2023-01-02",), ("2023-01-19",)])
    with unchanged(table):
        for lifetime in ("3M", " 3 M "):
            with fails(BAD_ARGUMENT, "minutes or months"):
                expire(pg, january(20), lifetime)
            with fails(BAD_ARGUMENT, "minutes or months"):
                pg.run(f"CALL paimon_sys.expire_partitions('events', '{lifetime}')")
        for key, value, cause in [
            ("partition.expiration-time", "3M", "minutes or months"),
            ("snapshot.time-retained", " 3 M", "minutes or months"),
            ("partition.expiration-time", 30, "milliseconds"),
        ]:
            with fails(BAD_ARGUMENT, key, cause):
                pg.call("set_options", "events", {key: value})
        for lifetime in ("3 Months", "1y", timedelta(days=-1)):
            with fails(BAD_ARGUMENT, "negative" if lifetime == timedelta(-1) else "fixed length"):
                expire(pg, january(20), lifetime)
        for formatter, letters in {"yyyy-mm-DD": '"MM"', "yyyy-MM-dd[ hh]": '"HH"'}.items():
            with fails(BAD_ARGUMENT, letters):
                expire(pg, january(20), "9 d", timestamp_formatter=formatter)
    dropped = expire(pg, january(20), "9 D", timestamp_formatter="yyyy-MM-dd[ HH]")
    assert dropped == [{"day": "2023-01-02"}]

    pg.call("set_options", "events", {"partition.expiration-time": "90 d"})
    assert expire(pg, january(20), None) == []

    # In the table's own option it is what Java expires by.
    table.set_option("partition.expiration-time", "3M")
    soon = datetime(2023, 1, 19, 0, 3, 1)
    assert expire(pg, soon.replace(second=0, tzinfo=UTC), None) == []
    ours = expire(pg, soon.replace(tzinfo=UTC), None, dry_run=True)
    assert ours == table.expire_partitions(soon) == [{"day": "2023-01-19"}]


def test_a_lifetime_as_an_interval(lake, pg):
    table = create_events(lake, [("2023-01-02 23:59:59",), ("2023-01-03",), ("2023-01-09",)])
    now = f"reference_time => {literal(january(10))}"
    for style in ("postgres", "sql_standard", "iso_8601"):
        pg.set("intervalstyle", style)
        for week in ("1 week", "168:00:00", "P7D", "8 days -24 hours", "6 days 23:59:59.999999"):
            call = f"paimon.expire_partitions('events', interval '{week}', {now}, dry_run => true)"
            assert pg.value(f"SELECT count(*) FROM {call}") == (2 if "999" in week else 1)
    with unchanged(table):
        for start in ("SELECT paimon", "CALL paimon_sys"):
            for lifetime in ("1 month", "1 year", "P3M", "1 month -30 days"):
                with fails(BAD_ARGUMENT, "months or years", "90 days"):
                    pg.run(f"{start}.expire_partitions('events', interval '{lifetime}')")
            pg.run(f"{start}.expire_partitions('events', interval '90 days', {now})")

    pg.take_messages("NOTICE")
    pg.run(f"CALL paimon_sys.expire_partitions('events', interval '7 days', 'yyyy-MM-dd', {now})")
    assert [each.primary for each in pg.take_messages("NOTICE")] == ["no partition has expired"]
    pg.run(f"CALL paimon_sys.expire_partitions('events', interval '7 days', {now})")
    assert expire(pg, january(10), timedelta(days=2)) == [{"day": "2023-01-03"}]
    lake.confirm(table, [("2023-01-09", 2)])


def test_a_revoke_on_the_text_form_holds_for_the_interval(lake, pg, role):
    create_events(lake, [("2023-01-02",)])
    arguments = "regclass, text, text, text, text, int, timestamptz, boolean, boolean, text"
    with pg.transaction(end="ROLLBACK"):
        pg.run(f"ALTER FOREIGN TABLE events OWNER TO {role}")
        pg.run(f"REVOKE EXECUTE ON FUNCTION paimon.expire_partitions({arguments}) FROM PUBLIC")
        pg.run(f"SET LOCAL ROLE {role}")
        with fails(NO_PRIVILEGE, "function expire_partitions"):
            expire(pg, january(20), timedelta(days=1))


def test_rows_of_a_table_without_partitions_come_back_as_the_hint_says(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    table.overwrite([(2,)])
    with fails(WRONG_STATE, "not partitioned", "INSERT", '"snapshot_id"'):
        pg.call("restore_partition", "t", "n=1")
    lake.declare("past", "n int", "t", snapshot_id="1")
    pg.run("INSERT INTO t TABLE past")
    lake.confirm(table, [(1,), (2,)])
