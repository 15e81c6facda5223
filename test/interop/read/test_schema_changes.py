"""Files written under an older schema."""

from datetime import datetime
from decimal import Decimal

import pytest

from support.checks import MISSING_COLUMN, fails


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "keyed"])
def test_columns_are_matched_by_field_id(lake, pg, primary_key):
    options = {"bucket": "1"} if primary_key else {}
    table = lake.create("id INT, a INT, b INT, c INT", primary_key=primary_key, options=options)
    table.write([(1, 10, 20, 30)])
    table.rename_column("a", "swap")
    table.rename_column("b", "a")
    table.rename_column("swap", "b")
    table.drop_column("c")
    table.add_column("c", "STRING")
    table.write([(2, 11, 21, "new")])
    lake.import_table(table)
    lake.confirm(table, [(1, 10, 20, None), (2, 11, 21, "new")])
    # The statistics of the old file are under the old names too.
    assert pg.column("SELECT id FROM t WHERE a = 20") == [1]
    assert pg.column("SELECT id FROM t WHERE c IS NULL") == [1]


def test_an_imported_column_survives_a_rename_but_not_a_drop(lake, pg):
    table = lake.create("id INT, renamed STRING, dropped STRING")
    table.write([(1, "a", "b")])
    table.rename_column("renamed", "other")
    assert pg.rows("TABLE t") == [(1, "a", "b")]
    table.drop_column("dropped")
    with fails(MISSING_COLUMN, "dropped"):
        pg.rows("TABLE t")


def test_time_travel_uses_the_schema_of_its_snapshot(lake, pg):
    table = lake.create("id INT, gone STRING")
    table.write([(1, "still here")])
    table.drop_column("gone")
    table.write([(2,)])
    lake.declare("earlier", "id int, gone text", "t", snapshot_id="1")
    assert pg.rows("TABLE earlier") == [(1, "still here")]


@pytest.mark.parametrize(
    ("old_type", "old", "new_type", "new"),
    [
        ("TINYINT", -128, "INT", 70_000),
        ("INT", -(2**31), "BIGINT", 2**40),
        ("FLOAT", 1.5, "DOUBLE", 0.1),
        ("VARCHAR(3)", "abc", "STRING", "abcdef"),
        ("DECIMAL(5, 2)", Decimal("-1.25"), "DECIMAL(12, 2)", Decimal("1234567890.12")),
        ("DECIMAL(5, 2)", Decimal("-1.25"), "DECIMAL(30, 4)", Decimal("0.0001")),
        (
            "TIMESTAMP(3)",
            datetime(2024, 1, 1, 0, 0, 0, 1000),
            "TIMESTAMP(6)",
            datetime(2024, 1, 1, 0, 0, 0, 1),
        ),
    ],
)
def test_lossless_widening(lake, pg, old_type, old, new_type, new):
    table = lake.create(f"id INT, v {old_type}")
    table.write([(1, old)])
    table.retype_column("v", new_type)
    table.write([(2, new)])
    lake.import_table(table)
    lake.confirm(table, [(1, old), (2, new)])
    assert pg.column(f"SELECT id FROM t WHERE v = '{old}'") == [1]
    assert pg.column(f"SELECT id FROM t WHERE v = '{new}'") == [2]
