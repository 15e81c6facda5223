"""VARIANT, plain and shredded."""

import json

import pyarrow.parquet
import pytest

from support import nested
from support.session import literal

COLUMNS = {"id": "INT", "v": "VARIANT"}

DOCUMENTS = [
    "true",
    '""',
    json.dumps("é" * 40),
    "[0, -128, 128, 40000, 3000000000, 10000000000000000000, 1.50, -0.000000000001, 1.5e-300]",
    '{"a": 1, "b": "text", "c": {"d": [1, null, "x", {}], "e": 2.5}, "f": false}',
    '{"a": "other type", "c": {"d": [], "extra": null}, "é": []}',
    '{"a": null, "c": 7}',
    "{}",
    json.dumps({f"key {n}": [n] * (n % 3) for n in range(300)}),
    json.dumps(list(range(300))),
]


def check(lake, table):
    expected = [(n, json.loads(text)) for n, text in enumerate(DOCUMENTS)]
    expected += [(98, None), (99, None)]
    lake.confirm(table, expected)
    assert lake.pg.column("SELECT id FROM t WHERE v IS NULL") == [98]
    assert lake.pg.column("SELECT id FROM t WHERE v = 'null'") == [99]


ROWS = [*enumerate(DOCUMENTS), (98, None), (99, "null")]


def test_java_writes(lake):
    table = lake.create(COLUMNS)
    table.write(ROWS)
    check(lake, table)


@pytest.mark.parametrize("options", [{}, {"variant.inferShreddingSchema": "true"}])
def test_we_write(lake, pg, options):
    table = lake.create(COLUMNS, options=options)
    values = ", ".join(f"({n}, {literal(text)})" for n, text in ROWS)
    pg.run(f"INSERT INTO t VALUES {values}")
    check(lake, table)


def test_inside_other_types(lake, pg):
    table = lake.create({"id": "INT", "r": nested.row(v="VARIANT", more=nested.array("VARIANT"))})
    table.write([(1, ('{"a": [1]}', ["2", None]))])
    pg.run("INSERT INTO t SELECT 2, r FROM t")
    assert pg.column("SELECT r::text FROM t") == ['{"v": {"a": [1]}, "more": [2, null]}'] * 2
    assert table.read() == [(n, ({"a": [1]}, [2, None])) for n in (1, 2)]


SHREDDED = nested.row(
    a="BIGINT",
    b="STRING",
    c=nested.row(d=nested.array("INT"), e="DECIMAL(5, 1)"),
    f="BOOLEAN",
    é=nested.array("VARIANT"),
)


@pytest.mark.parametrize(
    "options",
    [
        {"variant.shreddingSchema": json.dumps(nested.row(v=SHREDDED))},
        {"variant.shreddingSchema": json.dumps(nested.row(v=nested.array("DOUBLE")))},
        {"variant.inferShreddingSchema": "true"},
    ],
    ids=["object", "array", "inferred"],
)
@pytest.mark.local_files
def test_shredded(lake, options):
    table = lake.create(COLUMNS, options=options)
    for part in (ROWS[:4], ROWS[4:6], ROWS[6:]):
        table.write(part)
    schemas = [str(pyarrow.parquet.read_schema(file.path)) for file in table.data_files()]
    assert any("typed_value" in schema for schema in schemas)
    check(lake, table)
