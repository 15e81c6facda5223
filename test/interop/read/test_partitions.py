"""Partition values of every type: their directories, their pruning and their JSON."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import pytest

from support.session import literal
from support.tables import create_events

MOMENTS = [
    datetime(2024, 1, 2, 3, 4),
    datetime(2024, 1, 2, 3, 4, 5),
    datetime(2024, 1, 2, 3, 4, 0, 120_000),
    datetime(1969, 12, 31, 23, 59, 59, 999_000),
]
FINE_MOMENTS = [*MOMENTS, datetime(2024, 1, 2, 3, 4, 5, 123_450)]

# Blank strings share NULL's directory. Java counts U+2003 as blank, but not U+00A0.
BLANKS = ["", " ", "\t", "\u2003", "\u00a0", "__DEFAULT_PARTITION__"]
ESCAPED = [
    "a/b",
    "a=b",
    "a,b",
    "100%",
    "%41",
    "\"#'*:?\\{}[]^",
    "\x01\x7f",
    "..",
    "a+b c ",
    "日本🙂",
]

VALUES = {
    "STRING": [*BLANKS, *ESCAPED, "1234567", "12345678"],
    "CHAR(3)": ["abc", "a"],
    "BOOLEAN": [False, True],
    "TINYINT": [-128, 0, 127],
    "SMALLINT": [-32768, 5],
    "INT": [-(2**31), -1, 20240102],
    "BIGINT": [-(2**63), 2**63 - 1],
    "FLOAT": [1.0, -2.5, 2.0**-20, 1e10],
    "DOUBLE": [0.0, 0.1, 0.001, 0.0001, -1234567.5, 9999999.0, 1e7, 1e10, float("inf")],
    "DECIMAL(5, 2)": [Decimal("1.50"), Decimal("-0.05"), Decimal("0.00")],
    "DECIMAL(30, 10)": [Decimal("1e-10"), Decimal("-12345678901234567890.5")],
    "DATE": [date(2024, 1, 2), date(1969, 12, 31), date(33, 1, 1)],
    "TIME(0)": [time.min, time(3, 4, 5)],
    "TIME(3)": [time.min, time(3, 4, 5, 120_000), time(23, 59, 59, 999_000)],
    "TIMESTAMP(0)": MOMENTS[:2],
    "TIMESTAMP(3)": MOMENTS,
    "TIMESTAMP(6)": FINE_MOMENTS,
    "TIMESTAMP(9)": FINE_MOMENTS,
    "TIMESTAMP(3) WITH LOCAL TIME ZONE": [moment.replace(tzinfo=UTC) for moment in MOMENTS],
    "TIMESTAMP(6) WITH LOCAL TIME ZONE": [moment.replace(tzinfo=UTC) for moment in FINE_MOMENTS],
}


def create_one_row_partitions(lake, data_type, values, options):
    table = lake.create({"p": data_type, "id": "INT"}, partitioned_by=["p"], options=options)
    rows = [(value, n) for n, value in enumerate([None, *values])]
    return table, rows


@pytest.mark.parametrize("legacy_names", ["true", "false"])
@pytest.mark.parametrize("data_type", VALUES)
def test_each_type_is_found_pruned_and_named(lake, pg, data_type, legacy_names):
    options = {"partition.legacy-name": legacy_names}
    table, rows = create_one_row_partitions(lake, data_type, VALUES[data_type], options)
    table.write(rows)
    lake.confirm(table, rows)

    for value, n in rows:
        condition = "p IS NULL" if value is None else f"p = {literal(str(value))}"
        query = f"SELECT id FROM t WHERE {condition}"
        assert pg.column(query) == [n]
        assert pg.scan_counts(query)["Data Files Read"] == 1, condition

    # As text, because Python would round a JSON number.
    names = pg.column("SELECT partition::text FROM paimon.partitions('t')")
    assert len(set(names)) == len(rows)
    with pg.transaction():
        for remaining, name in reversed(list(enumerate(names))):
            assert len(pg.call("drop_partition", "t", partition=name)) == 1
            assert pg.value("SELECT count(*) FROM t") == remaining
    lake.confirm(table, [])


def test_binary_values_under_plain_names(lake):
    options = {"partition.legacy-name": "false"}
    table, rows = create_one_row_partitions(lake, "BYTES", [b"abc", "é/".encode()], options)
    table.write(rows)
    lake.confirm(table, rows)


@pytest.mark.parametrize("legacy_names", ["true", "false"])
def test_instants_are_found_in_the_writers_zone(lake, pg, tokyo, legacy_names):
    data_type = "TIMESTAMP(3) WITH LOCAL TIME ZONE"
    options = {"partition.legacy-name": legacy_names}
    table, rows = create_one_row_partitions(lake, data_type, VALUES[data_type], options)
    table.seen_by(tokyo).write(rows)
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    assert pg.rows("TABLE t") == table.seen_by(tokyo).read()
    assert pg.value("SELECT count(*) FROM t") == len(rows)


@pytest.mark.parametrize("options", [{}, {"partition.default-name": "no/ne"}], ids=["usual", "own"])
def test_default_name_at_two_levels(lake, options):
    partitions = [(day, text) for day in (None, date(2024, 1, 2)) for text in (None, "", " ", "x")]
    table = create_events(lake, partitions, options, keys="day DATE, label STRING")
    lake.confirm(table, [(*partition, n) for n, partition in enumerate(partitions)])


def test_keys_in_another_order_than_the_columns_and_with_odd_names(lake, pg):
    table = lake.create({"id": "INT", "a=b": "STRING", "Z z": "INT"}, partitioned_by=["Z z", "a=b"])
    rows = [(1, "x", 7), (2, "y", 7), (3, "x", 8)]
    table.write(rows)
    lake.confirm(table, rows)
    assert pg.column("""SELECT id FROM t WHERE "a=b" = 'x' AND "Z z" = 8""") == [3]


def test_json_spells_each_type_plainly(lake, pg):
    keys = "s STRING, i INT, b BOOLEAN, d DATE, t TIME(0), ts TIMESTAMP(0), nothing STRING"
    create_events(
        lake, [("7", 7, True, date(2024, 1, 2), time(3, 4, 5), MOMENTS[1], None)], keys=keys
    )
    [partition] = [record["partition"] for record in pg.call("partitions", "events")]
    assert datetime.fromisoformat(partition.pop("ts")) == MOMENTS[1]
    assert partition == {
        "s": "7",
        "i": 7,
        "b": True,
        "d": "2024-01-02",
        "t": "03:04:05",
        "nothing": None,
    }


def test_the_listing_adds_up_the_live_files(pg, orders):
    orders.compact(partition=(2,))
    listed = {record["partition"]["tenant"]: record for record in pg.call("partitions", "orders")}
    assert listed.keys() == {1, 2}
    for tenant, record in listed.items():
        files = [file for file in orders.data_files() if file.partition == (tenant,)]
        bucket_bytes = [sum(file.size for file in files if file.bucket == n) for n in (0, 1)]
        assert record["buckets"] == 2
        assert record["file_count"] == len(files)
        assert record["record_count"] == sum(file.row_count for file in files)
        assert record["bytes"] == sum(bucket_bytes)
        assert record["max_bucket_bytes"] == max(bucket_bytes)
        newest = max(file.creation_time for file in files)
        assert record["last_update_time"] == newest.replace(tzinfo=UTC)
