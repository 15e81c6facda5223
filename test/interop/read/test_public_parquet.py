"""The files of Apache's parquet-testing give the rows that pyarrow reads, or a named refusal.

PAIMON_PUBLIC_FILES names the folder that holds parquet-files/. See docs/testing.md.
"""

import csv
import math
import os
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from pyarrow import types

from support.bare_file import wrap
from support.checks import NOT_IMPLEMENTED, fails

PUBLIC_FILES = os.environ.get("PAIMON_PUBLIC_FILES")
FOLDER = Path(PUBLIC_FILES or "") / "parquet-files"
BEYOND_PYARROW = {"incorrect_map_schema", "int96_from_spark", "map_no_value"}
FILES = sorted(path for path in FOLDER.glob("*.parquet") if path.stem not in BEYOND_PYARROW)

# Paimon writes neither.
REFUSED = {"uint64": "unsigned", "halffloat": "FLOAT16"}

pytestmark = [
    pytest.mark.local_files,
    pytest.mark.skipif(not PUBLIC_FILES, reason="PAIMON_PUBLIC_FILES is not set"),
]


def as_we_read(value, arrow):
    if value is None:
        return None
    if types.is_struct(arrow):
        return {field.name: as_we_read(value[field.name], field.type) for field in arrow}
    if types.is_map(arrow):
        return {str(key): as_we_read(item, arrow.item_type) for key, item in value}
    if types.is_list(arrow):
        return [as_we_read(item, arrow.value_type) for item in value]
    return value


def without_nan(values):
    return ["NaN" if isinstance(value, float) and math.isnan(value) else value for value in values]


def in_file_order(pg, query):
    return pg.connection.execute(query, binary=True).fetchall()


def check_filter(pg, field, values):
    """It uses the file's statistics, which some of these files have in old or odd forms."""
    cast = "::real" if types.is_float32(field.type) else ""
    present = [value for value in values if value is not None]
    for probe in present[:1] + present[-1:]:
        found = pg.connection.execute(f'SELECT 1 FROM t WHERE "{field.name}" = %s{cast}', [probe])
        assert found.rowcount == without_nan(values).count(*without_nan([probe])), field.name


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_file(lake, pg, path):
    table = pyarrow.parquet.ParquetFile(path).read()
    wrap(lake, path, table.schema, table.num_rows)
    for field in table.schema:
        query = f'SELECT "{field.name}" FROM t'
        if refusals := [word for name, word in REFUSED.items() if name in str(field.type)]:
            with fails(NOT_IMPLEMENTED, *refusals):
                pg.run(query)
            continue
        expected = [as_we_read(value, field.type) for value in table[field.name].to_pylist()]
        values = [value for (value,) in in_file_order(pg, query)]
        assert without_nan(values) == without_nan(expected), field.name
        if not types.is_nested(field.type):
            check_filter(pg, field, values)

    listing = path.with_name(f"{path.stem}_expect.csv")
    if listing.exists():
        _, *listed = csv.reader(listing.read_text().splitlines())
        rows = in_file_order(pg, "TABLE t")
        assert [["" if value is None else str(value) for value in row] for row in rows] == listed


def test_a_map_with_optional_keys(lake, pg):
    schema = pyarrow.schema({"my_map": pyarrow.map_(pyarrow.string(), pyarrow.string())})
    wrap(lake, FOLDER / "incorrect_map_schema.parquet", schema, 1)
    assert pg.value("TABLE t") == {"parent": "another", "name": "report"}


def test_a_map_without_values(lake, pg):
    numbers = pyarrow.map_(pyarrow.int32(), pyarrow.int32())
    schema = pyarrow.schema(
        {"my_map": numbers, "my_map_no_v": numbers, "my_list": pyarrow.list_(pyarrow.int32())}
    )
    wrap(lake, FOLDER / "map_no_value.parquet", schema, 3)
    lists = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    assert in_file_order(pg, "TABLE t") == [
        (*[dict.fromkeys(map(str, keys))] * 2, keys) for keys in lists
    ]


def test_int96_beyond_the_range_of_nanoseconds(lake, pg):
    schema = pyarrow.schema({"a": pyarrow.timestamp("ns")})
    wrap(lake, FOLDER / "int96_from_spark.parquet", schema, 6)
    assert [text for (text,) in in_file_order(pg, "SELECT a::text FROM t LIMIT 5")] == [
        "2024-01-01 20:34:56.123456",
        "2024-01-01 01:00:00",
        "9999-12-31 03:00:00",
        "2024-12-30 23:00:00",
        None,
    ]
    # Spark's arithmetic overflowed on the last value, whose stored day is before 290000 BC.
    with fails("22008", "out of range"):
        pg.run("TABLE t")
