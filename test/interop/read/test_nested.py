"""Arrays, maps and rows, read and written."""

import json
from random import Random

import pyarrow.parquet
import pytest

from support import nested
from support.checks import (
    BAD_ARGUMENT,
    DAMAGED,
    NOT_IMPLEMENTED,
    OUT_OF_RANGE,
    clean_errors,
    fails,
    unchanged,
)
from support.judge import Table
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, row_groups_of
from support.nested import array, draw_rows, mapping, multiset, row, shown, vector
from support.scalars import SCALARS

NOT_NULL = "23502"
TOO_LONG = "22001"

POINT = row(x="INT", y="STRING NOT NULL")
DEEP = {
    "id": "INT NOT NULL",
    "numbers": array("INT"),
    "required": array("BIGINT NOT NULL", " NOT NULL"),
    "grid": array(array(array("STRING"))),
    "counts": mapping("STRING", "INT"),
    "by_day": mapping("DATE", array(POINT)),
    "by_point": mapping(POINT, "BOOLEAN"),
    "bag": multiset("BIGINT"),
    "embedding": vector("FLOAT", 3),
    "record": row(point=POINT, tags=array("STRING"), inner=row(by_key=mapping("BYTES", POINT))),
}

# A FLOAT in jsonb has its shortest digits, which Python cannot tell.
EVERY_SCALAR = {
    "id": "INT NOT NULL",
    "record": row(**{n: s.paimon_type for n, s in SCALARS.items() if n != "c_float"}),
    **{name: array(scalar.paimon_type) for name, scalar in SCALARS.items()},
}

SMALL_PAGES = {"parquet.page.row.count.limit": "40", "parquet.page.size.row.check.min": "1"}


def check_deep(lake, rows, source="t"):
    assert nested.read(lake.pg, DEEP, source) == shown(DEEP, rows)


@pytest.mark.parametrize(
    "options",
    [
        SMALL_PAGES,
        row_groups_of(170),
        SMALL_PAGES | {"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"},
    ],
    ids=["small pages", "row groups", "version 2"],
)
def test_any_depth_is_read_whole_and_in_parts(lake, options):
    rows = draw_rows(DEEP, 600)
    lake.create(DEEP, options=options).write(rows)
    check_deep(lake, rows)
    check_deep(lake, rows[333:346], "t WHERE id BETWEEN 333 AND 345")
    check_deep(lake, [rows[1], rows[280], rows[599]], "t WHERE id IN (1, 280, 599)")


def test_every_scalar_inside_goes_both_ways(lake, pg):
    rows = draw_rows(EVERY_SCALAR, 60)
    lake.create(EVERY_SCALAR).write(rows)
    copy = lake.create(EVERY_SCALAR, name="copy")
    pg.set("timezone", "America/Lima")
    pg.set("bytea_output", "escape")
    pg.set("extra_float_digits", -3)
    assert nested.read(pg, {"id": "INT", "record": EVERY_SCALAR["record"]}) == shown(
        {"id": "INT", "record": EVERY_SCALAR["record"]}, [values[:2] for values in rows]
    )
    pg.run("INSERT INTO copy TABLE t")
    pg.set("timezone", "UTC")
    assert nested.read(pg, EVERY_SCALAR) == shown(EVERY_SCALAR, rows)
    assert copy.read() == copy.seen_by(lake.oldest).read() == rows


def test_null_empty_and_a_null_inside_stay_apart(lake, pg):
    columns = {"id": "INT", "a": array("INT"), "m": mapping("STRING", "INT"), "r": row(x="INT")}
    table = lake.create(columns)
    pg.run(
        """INSERT INTO t VALUES (1, NULL, NULL, NULL), (2, '{}', '{}', '{}'),
           (3, '{NULL}', '{"k": null}', '{"x": null}'), (4, '[5:5]={1}', '{"k": 1}', '{"x": 1}')"""
    )
    rows = [
        (1, None, None, None),
        (2, [], {}, (None,)),
        (3, [None], {"k": None}, (None,)),
        (4, [1], {"k": 1}, (1,)),
    ]
    assert table.read() == rows
    assert nested.read(pg, columns) == shown(columns, rows)
    assert pg.rows("SELECT count(a), count(m), count(r) FROM t") == [(3, 3, 3)]
    assert pg.column("SELECT id FROM t WHERE a IS NULL OR r IS NULL") == [1]
    assert pg.column("SELECT id FROM t WHERE m IS NOT NULL") == [2, 3, 4]


def test_equal_values_with_other_bytes_are_equal(lake, pg):
    table = lake.create({"id": "INT", "a": array("DOUBLE"), "m": mapping("STRING", "INT")})
    table.write([(1, [0.0], {"a": 1, "b": 2}), (2, [-0.0], {"b": 2, "a": 1}), (3, [-1.0], {})])
    pg.run("ANALYZE t")
    assert pg.column("SELECT id FROM t WHERE a = '{0}'") == [1, 2]
    assert pg.column("SELECT id FROM t WHERE a < '{0}'") == [3]
    assert pg.column("""SELECT id FROM t WHERE m IN ('{"a": 1, "b": 2}', '1')""") == [1, 2]
    for column in "am":
        assert pg.column(f"SELECT count(*) FROM t GROUP BY {column}") == [1, 2]
        assert pg.value(f"SELECT count(*) FROM t JOIN t AS u USING ({column})") == 5
    assert pg.value("SELECT min(a) FROM t") == [-1.0]


def test_other_declared_types(lake, pg):
    lake.create({"a": array("INT"), "s": array("STRING")}).write([([1, None], [b"\xff"])])
    lake.declare("wider", "a bigint[], s bytea[]", "t")
    lake.declare("as_json", "a jsonb, s jsonb", "t")
    lake.declare("narrower", "a smallint[]", "t")
    assert pg.rows("TABLE wider") == [([1, None], [b"\xff"])]
    assert pg.value("SELECT a FROM as_json") == [1, None]
    for query in ("SELECT s FROM t", "SELECT s FROM as_json"):
        with fails("22021", '"s"'):
            pg.rows(query)
    with fails("42804", "integer[]"):
        pg.rows("TABLE narrower")


@pytest.mark.local_files
def test_our_files_have_the_schema_of_javas(lake, pg):
    table = lake.create(DEEP)
    table.write(draw_rows(DEEP, 3))
    pg.run("INSERT INTO t TABLE t")
    ours, theirs = (pyarrow.parquet.read_table(file.path) for file in table.data_files())
    assert ours.schema.equals(theirs.schema, check_metadata=True)


@pytest.mark.local_files
def test_long_lists_across_pages_and_row_groups(lake, pg):
    columns = {"id": "INT", "a": array("STRING")}
    table = lake.create(columns, options={"file.block-size": "1 mb"})
    pg.run(
        """INSERT INTO t SELECT n, ARRAY(SELECT md5((n * k)::text)
           FROM generate_series(1, CASE n WHEN 77 THEN 50000 ELSE n % 9 END) k)
           FROM generate_series(1, 30000) n"""
    )
    [file] = table.data_files()
    assert pyarrow.parquet.read_metadata(file.path).num_row_groups > 1
    assert pg.value("SELECT sum(cardinality(a)) FROM t") == 169_989
    for n in (77, 78, 20_123, 29_999):
        expected = pg.rows(
            f"SELECT {n}, array_agg(md5(({n} * k)::text)) "
            f"FROM generate_series(1, {50_000 if n == 77 else n % 9}) k"
        )
        assert pg.rows(f"SELECT * FROM t WHERE id = {n}") == expected
        assert table.read(where={"id": n}) == expected


def test_update_delete_and_rescale_keep_the_other_values(lake, pg):
    table = lake.create(DEEP, primary_key=["id"], options={"bucket": "2"})
    rows = draw_rows(DEEP, 200)
    table.write(rows)
    pg.run("UPDATE t SET numbers = ARRAY[id] WHERE id % 2 = 0")
    pg.run("DELETE FROM t WHERE id % 5 = 0")
    rows = [(r[0], r[1] if r[0] % 2 else [r[0]], *r[2:]) for r in rows if r[0] % 5]
    assert table.read() == rows
    pg.call("rescale", "t", 3)
    assert table.read() == table.seen_by(lake.oldest).read() == rows
    table.set_option("bucket", "3")
    table.write(rows[:9])
    table.compact()
    check_deep(lake, rows)


def test_deleting_by_a_nested_column(lake, pg):
    columns = {"id": "INT", "numbers": array("INT")}
    table = lake.create(columns, options=DATA_EVOLUTION | DELETION_VECTORS)
    table.write([(1, [1, None]), (2, None), (3, [])])
    table.update("numbers", "id", {3: [7]})
    assert pg.delete_where("t", "1 = ANY (numbers)") == 1
    lake.confirm(table, [(2, None), (3, [7])])


def test_values_that_paimon_cannot_hold(lake, pg):
    table = lake.create(
        {
            "tiny": array("TINYINT NOT NULL"),
            "short": array("VARCHAR(2)"),
            "embedding": vector("FLOAT", 2),
            "point": POINT,
            "by_number": mapping("INT", "BOOLEAN"),
            "grid": array(array("DATE")),
        }
    )
    lake.declare("loose", "short text[]", "t")
    with unchanged(table):
        for column, value, sqlstate in [
            ("tiny", "{128}", OUT_OF_RANGE),
            ("tiny", "{NULL}", NOT_NULL),
            ("tiny", "{{1},{2}}", BAD_ARGUMENT),
            ("short", "{abc}", TOO_LONG),
            ("embedding", "{1}", BAD_ARGUMENT),
            ("embedding", "{1,NULL}", NOT_NULL),
            ("point", "[]", BAD_ARGUMENT),
            ("point", "null", BAD_ARGUMENT),
            ("point", '{"x": 1}', NOT_NULL),
            ("point", '{"x": 1.5, "y": ""}', BAD_ARGUMENT),
            ("point", '{"x": 1e10, "y": ""}', OUT_OF_RANGE),
            ("point", '{"x": "1", "y": ""}', BAD_ARGUMENT),
            ("point", '{"y": "", "z": 1}', BAD_ARGUMENT),
            ("by_number", '{"1": true, "01": false}', BAD_ARGUMENT),
            ("grid", '["2024-01-01"]', BAD_ARGUMENT),
            ("grid", '[["infinity"]]', "22008"),
        ]:
            target = "loose" if column == "short" else "t"
            with fails(sqlstate, f'"{column}"'):
                pg.run(f"INSERT INTO {target} ({column}) VALUES ('{value}')")


def test_update_keeps_what_postgres_shows_inexactly(lake, pg):
    columns = {"id": "INT", "n": "INT", "c": array("TIMESTAMP(9)")}
    table = lake.create(columns, primary_key=["id"], options={"bucket": "1"})
    table.write([(key, 0, ["2024-01-01T00:00:00.123456789"]) for key in (1, 2, 3)])
    shown, old_files = table.read("c")[0][0], set(table.path.glob("bucket-0/*"))
    pg.run("UPDATE t SET n = 1 WHERE id = 1")
    [new_file] = set(table.path.glob("bucket-0/*")) - old_files
    stored = pyarrow.parquet.read_table(pyarrow.BufferReader(new_file.read_bytes()))
    assert stored["c"][0][0].value % 10**9 == 123456789
    pg.run("UPDATE t SET c = NULL WHERE id = 2")
    pg.run("DELETE FROM t WHERE id = 3")
    assert table.read() == [(1, 1, shown), (2, 0, None)]


def test_create_table_with_arrays_and_jsonb(lake, pg):
    columns = "id int, tags varchar(3)[] NOT NULL, body jsonb"
    pg.call("create_table", lake.name, lake.name, "t", columns)
    pg.run("""INSERT INTO t VALUES (1, '{a,NULL}', '{"k": [1]}')""")
    table = Table(lake.newest, lake.warehouse, lake.name, "t")
    lake.confirm(table, [(1, ["a", None], {"k": [1]})])


@pytest.mark.parametrize("file_format", ["parquet", "orc"])
def test_a_shared_shredding_map_is_refused_by_name(lake, pg, file_format):
    options = {"fields.m.map.storage-layout": "shared-shredding", "file.format": file_format}
    table = lake.create({"id": "INT", "m": mapping("STRING NOT NULL", "INT")}, options=options)
    table.write([(1, {"a": 1})])
    with fails(NOT_IMPLEMENTED, "shared-shredding"):
        pg.rows("TABLE t")
    pg.run("""INSERT INTO t VALUES (2, '{"b": 2}')""")
    assert pg.column("SELECT id FROM t") == [1, 2]
    assert table.read() == [(1, {"a": 1}), (2, {"b": 2})]


def test_damage_that_no_checksum_finds_is_never_an_internal_error(lake, pg):
    options = {
        "file.compression": "none",
        "parquet.page.write-checksum.enabled": "false",
        "variant.shreddingSchema": json.dumps(row(v=row(a=array("INT")))),
    }
    columns = {name: DEEP[name] for name in ("id", "grid", "by_day")}
    table = lake.create(columns | {"v": "VARIANT"}, options=options)
    table.write((*values, '{"a": [1, "x"], "b": {"c": 1.5}}') for values in draw_rows(columns, 20))
    [file] = table.data_files()
    intact = file.path.read_bytes()
    rng = Random(0)
    states = set()
    for _ in range(400):
        damaged = bytearray(intact)
        damaged[rng.randrange(len(intact))] ^= 1 << rng.randrange(8)
        file.path.write_bytes(damaged)
        states |= {error.sqlstate for error in clean_errors(pg, table, ["TABLE t"])}
    assert DAMAGED in states
    assert states <= {DAMAGED, NOT_IMPLEMENTED, "22004", "22008", "22021"}
