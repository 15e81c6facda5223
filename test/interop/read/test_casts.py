"""Values that were written before their column was retyped must come out as Java casts them."""

import json
from datetime import date, datetime, time
from decimal import Decimal

import pytest

from support.checks import NOT_IMPLEMENTED, fails
from support.judge import Judge
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.nested import array, mapping, row

BAD_CAST = "22018"

INTEGERS = ["TINYINT", "SMALLINT", "INT", "BIGINT"]
NUMBERS = [*INTEGERS, "FLOAT", "DOUBLE", "DECIMAL(5, 2)", "DECIMAL(18, 0)", "DECIMAL(38, 10)"]
STRINGS = ["STRING", "VARCHAR(3)", "CHAR(6)"]
BINARIES = ["BYTES", "VARBINARY(2)", "BINARY(4)"]
TIMESTAMPS = [f"TIMESTAMP({digits})" for digits in (0, 2, 3, 5, 9)]
INSTANTS = [f"TIMESTAMP({digits}) WITH LOCAL TIME ZONE" for digits in (0, 3, 6)]
MOMENTS = [*TIMESTAMPS, *INSTANTS]

REALS = [0.0, -0.0, 0.1, -2.5, 1.005, 300.75, 999.995, 1e-5, -3e9, 1e10]
ODD_REALS = [float("nan"), float("inf"), float("-inf"), 1e30, 5e-324, 1.4e-45]
# New York skips 02:30 on the first of these days, and has 01:30 twice on the second.
CLOCK_READINGS = [
    "2024-03-10T02:30:00",
    "2024-11-03T01:30:00",
    "2024-01-02T03:04:05.678912",
    "1969-12-31T23:59:58.765432",
]

# An old type, its values, and the types that they are cast to.
CASES = [
    ("BOOLEAN", [True, False], [*NUMBERS, *STRINGS]),
    ("INT", [0, 383, -129, 2**31 - 1], [*NUMBERS, *STRINGS, "BOOLEAN", *MOMENTS]),
    ("BIGINT", [999, -(2**63), 2**53 + 2**29 + 1], [*NUMBERS, *STRINGS, "BOOLEAN"]),
    ("FLOAT", REALS[:-2], [*NUMBERS, *STRINGS]),
    ("DOUBLE", REALS, [*NUMBERS, *STRINGS]),
    ("DOUBLE", ODD_REALS, [*INTEGERS, "FLOAT", "STRING"]),
    ("DECIMAL(9, 3)", ["0.005", "-0.005", "999.995", "-70000.9", "0"], [*NUMBERS, *STRINGS]),
    ("DECIMAL(38, 4)", ["1.2345", f"-{'9' * 34}.5", "0.0001"], [*NUMBERS, *STRINGS]),
    ("STRING", ["", "aé日本語😀 x", "ab"], [*STRINGS, *BINARIES]),
    ("BYTES", [b"", b"abcdef", b"a"], [*BINARIES, "STRING"]),
    ("STRING", ["-128", "+7", "12.99", "007", ".5"], NUMBERS),
    ("STRING", ["1e2", "-1.005E-1", "1e-60", "1e60", "0e99", "999.995"], NUMBERS[4:]),
    ("STRING", [" 1.5f ", "NaN", "-Infinity", "16777217.0000001"], ["FLOAT", "DOUBLE"]),
    ("STRING", ["T", "no", "1", "False"], ["BOOLEAN"]),
    ("STRING", ["2024-02-29", "2024-1-2 junk", "19724", "-1"], ["DATE"]),
    ("STRING", ["03:04", "3:4:5.6785", "23:59:59.999", "1000"], ["TIME(3)"]),
    ("STRING", ["2024-01-02", *(text.replace("T", " ") for text in CLOCK_READINGS)], MOMENTS),
    ("STRING", ["1700000000", "-1", "2024-01-02T03:04"], [f"TIMESTAMP({p})" for p in (0, 3, 6)]),
    ("DATE", [date(2024, 3, 10), date(1900, 1, 1)], ["STRING", *MOMENTS]),
    ("TIME(3)", [time(0), time(3, 4, 5, 600000)], ["STRING", *MOMENTS]),
    *[
        (old, CLOCK_READINGS, ["STRING", "DATE", "TIME(3)", "INT", "BIGINT", *MOMENTS])
        for old in ("TIMESTAMP(6)", "TIMESTAMP(6) WITH LOCAL TIME ZONE")
    ],
]


@pytest.fixture(scope="module")
def new_york():
    with Judge(timezone="America/New_York") as judge:
        yield judge


def retype_by_file(table, types):
    """One new schema for many columns, past the checks that keep Java from some of its casts."""
    schema = json.loads((table.path / "schema/schema-0").read_text())
    schema["id"] = 1
    for field in schema["fields"]:
        field["type"] = types.get(field["name"], field["type"])
    (table.path / "schema/schema-1").write_text(json.dumps(schema))


@pytest.mark.parametrize(
    ("old_type", "values", "new_types"), CASES, ids=[f"{case[0]} {case[1][0]}" for case in CASES]
)
def test_casts_give_javas_values(lake, pg, new_york, old_type, values, new_types):
    lake.set_server_option("writer_timezone", "America/New_York")
    types = {f"c{number}": name for number, name in enumerate(new_types)}
    table = lake.create({"id": "INT"} | dict.fromkeys(types, old_type)).seen_by(new_york)
    table.write([(n, *[value] * len(types)) for n, value in enumerate([*values, None])])
    retype_by_file(table, types)
    lake.import_table(table)
    for ours, javas in zip(pg.rows("TABLE t"), table.read(), strict=True):
        labels = ["id", *new_types]
        assert dict(zip(labels, ours, strict=True)) == dict(zip(labels, javas, strict=True))


@pytest.mark.parametrize("primary_key", [[], ["id"]], ids=["append", "keyed"])
def test_old_statistics_neither_prune_nor_answer(lake, pg, primary_key):
    options = {"bucket": "1"} if primary_key else {}
    table = lake.create(
        "id INT, wraps INT, text INT, price DECIMAL(9, 2)", primary_key=primary_key, options=options
    )
    table.write([(1, 383, 9, Decimal("1.25")), (2, 200, 10, Decimal("1000")), (3, 256, 100, 0)])
    table.retype_column("wraps", "TINYINT")
    table.retype_column("text", "STRING")
    table.retype_column("price", "DECIMAL(3, 1)")
    table.write([(3, 1, "50", Decimal("0.5"))])
    pg.call("refresh_schema", "t")
    lake.confirm(table)
    assert pg.column("SELECT id FROM t WHERE wraps = 127") == [1]
    assert pg.column("SELECT id FROM t WHERE text < '5'") == ([2] if primary_key else [2, 3])
    assert pg.column("SELECT id FROM t WHERE price IS NULL") == [2]
    assert pg.rows("SELECT min(wraps), max(wraps), max(price) FROM t") == [
        (-56, 127, Decimal("1.3"))
    ]


@pytest.mark.parametrize(
    ("new_type", "text"),
    [
        ("INT", "12x"),
        ("TINYINT", "128"),
        ("BIGINT", "9" * 50),
        ("DOUBLE", "1e"),
        ("DECIMAL(5, 2)", "."),
        ("BOOLEAN", "maybe"),
        ("DATE", "2023-02-29"),
        ("TIMESTAMP(3)", "2024-01-02 25:00:00"),
    ],
)
def test_text_that_does_not_parse_is_an_error(lake, pg, new_type, text):
    table = lake.create("id INT, amount STRING")
    table.write([(1, text), (2, None)])
    table.retype_column("amount", new_type)
    pg.call("refresh_schema", "t")
    with fails(BAD_CAST, "amount", new_type):
        pg.rows("TABLE t")
    assert pg.rows("SELECT * FROM t WHERE id = 2") == [(2, None)]


def test_a_cast_that_we_lack_is_refused(lake, pg):
    table = lake.create("id INT, tags STRING")
    table.write([(1, "[1, 2]")])
    retype_by_file(table, {"tags": array("INT")})
    lake.import_table(table)
    with fails(NOT_IMPLEMENTED, "tags", "STRING", "ARRAY"):
        pg.rows("TABLE t")


@pytest.mark.parametrize(
    ("wrap_type", "path", "wrap", "unwrap"),
    [
        pytest.param(lambda value: value, "v", lambda value: value, "v", id="row"),
        pytest.param(
            array,
            "v.element",
            lambda value: [None, value],
            "v -> 1",
            id="array",
        ),
        pytest.param(
            lambda value: mapping("STRING", value),
            "v.value",
            lambda value: {"none": None, "k": value},
            "v -> 'k'",
            id="map",
        ),
    ],
)
def test_nested_fields_follow_their_ids(lake, pg, wrap_type, path, wrap, unwrap):
    fields = row(a="INT", b="STRING", c="INT", d="DECIMAL(5, 2)")
    table = lake.create({"id": "INT", "v": wrap_type(fields)})
    table.write([(1, wrap((383, "x", 3, "1.25"))), (2, None)])
    table.drop_column(f"{path}.c")
    table.rename_column(f"{path}.b", "renamed")
    table.add_column(f"{path}.b", "INT", first=True)
    table.retype_column(f"{path}.a", "TINYINT")
    table.retype_column(f"{path}.d", "DECIMAL(30, 3)")
    table.write([(3, wrap((7, 1, "y", "0.125")))])
    assert pg.rows(f"SELECT id, {unwrap} FROM t") == [
        (1, {"b": None, "a": 127, "renamed": "x", "d": 1.25}),
        (2, None),
        (3, {"b": 7, "a": 1, "renamed": "y", "d": 0.125}),
    ]


def test_nested_values_cast_to_strings_and_elements_to_other_types(lake, pg):
    integers = array("INT")
    pairs = mapping("STRING", integers)
    table = lake.create(
        {"a": integers, "m": pairs, "r": row(at="TIMESTAMP(3)", n="INT"), "e": integers}
    )
    table.write([([], {"k": [1, None], "l": None}, (datetime(2024, 1, 2), None), [1, None, 20])])
    strings = array("STRING")
    retype_by_file(table, {"a": "STRING", "m": "STRING", "r": "STRING", "e": strings})
    lake.import_table(table)
    assert pg.rows("SELECT a, m, r FROM t") == table.read("a", "m", "r")
    assert pg.value("SELECT e FROM t") == ["1", None, "20"]


def test_a_deleted_value_is_not_cast(lake, pg):
    table = lake.create("id INT, v STRING", options=DELETION_VECTORS)
    table.write([(1, "1"), (2, "two"), (3, "3")])
    table.delete("id", [2])
    table.retype_column("v", "INT")
    pg.call("refresh_schema", "t")
    assert table.read() == pg.rows("SELECT * FROM t WHERE v > 0") == [(1, 1), (3, 3)]


def test_an_overwritten_value_is_not_cast(lake, pg):
    options = {"bucket": "1"} | NO_COMPACTION
    table = lake.create("id INT, v STRING", primary_key=["id"], options=options)
    table.write([(1, "1"), (2, "two"), (3, "three")])
    table.write([(2, "2")])
    table.retype_column("v", "INT")
    pg.call("refresh_schema", "t")
    with fails(BAD_CAST, "INT"):
        pg.rows("TABLE t")
    table.write([(3, 3)])
    assert table.read() == pg.rows("TABLE t") == [(1, 1), (2, 2), (3, 3)]
