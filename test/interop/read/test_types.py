"""Scalar types on their way from Paimon to PostgreSQL."""

import re
from datetime import UTC, datetime

import pytest

from support.checks import fails
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows


def test_import_chooses_the_documented_types(lake, pg):
    lake.create(ALL_COLUMNS)
    imported = dict(
        pg.rows(
            "SELECT attname::text, format_type(atttypid, atttypmod) FROM pg_attribute "
            "WHERE attrelid = 't'::regclass AND attnum > 1"
        )
    )
    without_time_precision = {
        name: re.sub(r"^(time\w*)\(\d\)", r"\1", spelled) for name, spelled in imported.items()
    }
    assert without_time_precision == {name: each.postgres_type for name, each in SCALARS.items()}


@pytest.mark.parametrize("writer", ["newest", "oldest"])
@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "keyed"])
def test_every_type_keeps_its_values(lake, writer, primary_key):
    options = {"bucket": "1"} if primary_key else {}
    table = lake.create(ALL_COLUMNS, primary_key=primary_key, options=options)
    rows = sample_rows(60)
    table.seen_by(getattr(lake, writer)).write(rows[::2])
    table.seen_by(getattr(lake, writer)).write(rows[1::2])
    lake.confirm(table, rows)


def test_columns_of_nothing_but_null(lake):
    table = lake.create(ALL_COLUMNS)
    rows = [(n, *[None] * len(SCALARS)) for n in range(10)]
    table.write(rows)
    lake.confirm(table, rows)


@pytest.mark.also_on_s3
def test_each_column_reads_alone(lake, pg):
    table = lake.create(ALL_COLUMNS)
    table.write(sample_rows(30))
    for column in SCALARS:
        assert pg.rows(f"SELECT {column} FROM t") == table.read(column), column


def test_nanoseconds_are_cut_towards_the_past(lake, pg):
    table = lake.create("id INT, at TIMESTAMP(9)")
    table.write([(1, "1969-12-31T23:59:59.999999999"), (2, "2024-01-01T00:00:00.000000999")])
    assert pg.rows("SELECT id, at::text FROM t") == [
        (1, "1969-12-31 23:59:59.999999"),
        (2, "2024-01-01 00:00:00"),
    ]
    # A filter sees the value that a query shows, not the stored one.
    assert pg.column("SELECT id FROM t WHERE at = '2024-01-01'") == [2]
    assert pg.column("SELECT id FROM t WHERE at > '2024-01-01'") == []


def test_values_that_only_their_text_shows(lake, pg):
    table = lake.create("day DATE, zero DOUBLE, price DECIMAL(9, 3)")
    table.write([("-0043-03-15", -0.0, "1.5")])
    assert pg.rows("SELECT day::text, zero::text, price::text FROM t") == [
        ("0044-03-15 BC", "-0", "1.500")
    ]


def test_a_value_larger_than_a_page(lake):
    table = lake.create("id INT, body STRING")
    rows = [(1, "short"), (2, "long " * 500_000), (3, None)]
    table.write(rows)
    lake.confirm(table, rows)


@pytest.mark.parametrize("precision", [3, 6, 9])
def test_time_zones_move_neither_digits_nor_instants(lake, pg, tokyo, precision):
    table = lake.create(f"a TIMESTAMP({precision}), b TIMESTAMP({precision}) WITH LOCAL TIME ZONE")
    digits = datetime(2024, 1, 2, 3, 4, 5, 678_000)
    row = (digits, digits.replace(tzinfo=UTC))
    table.seen_by(tokyo).write([row])
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    lake.confirm(table, [row])
    assert pg.rows("SELECT * FROM t WHERE b = timestamp '2024-01-01 22:04:05.678'") == [row]
    assert pg.rows("SELECT * FROM t WHERE a = timestamptz '2024-01-02 08:04:05.678Z'") == [row]


@pytest.mark.parametrize("text", [b"caf\xe9", b"a\x00b", b"\xed\xa0\x80", b"\xc0\xaf"])
def test_text_that_postgres_cannot_hold_names_its_column(lake, pg, text):
    lake.create("id INT, caption STRING").write([(1, "fine"), (2, text)])
    with fails("22021", "caption"):
        pg.rows("SELECT caption FROM t")
    assert pg.column("SELECT id FROM t") == [1, 2]
