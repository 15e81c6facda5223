"""BLOB columns, and the other columns that have files of their own."""

from decimal import Decimal

import pytest

from support import nested
from support.checks import NOT_IMPLEMENTED, fails, unchanged
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS

EVOLVING = DATA_EVOLUTION | DELETION_VECTORS


def picture(n):
    return (n, None if n % 4 == 0 else b"x" * (n * 37 % 500), f"d{n % 2}", str(n).encode())


def insert_pictures(pg, first, last):
    pg.run(
        f"""INSERT INTO t SELECT n, CASE WHEN n % 4 > 0 THEN repeat('x', n * 37 % 500)::bytea END,
            'd' || n % 2, n::text::bytea FROM generate_series({first}, {last}) n"""
    )


@pytest.mark.parametrize(
    "options",
    [{}, {"blob.target-file-size": "1 kb", "target-file-row-num": "12"}],
    ids=["one file", "many files"],
)
def test_inserted_blobs_stay_with_their_rows(lake, pg, options):
    table = lake.create(
        "id INT, image BLOB, day STRING, thumbnail BLOB",
        partitioned_by=["day"],
        options=EVOLVING | options,
    )
    table.write(map(picture, range(5)))
    with pg.transaction():
        insert_pictures(pg, 5, 59)
        insert_pictures(pg, 60, 69)
        assert pg.rows("TABLE t") == [picture(n) for n in range(70)]
    assert table.snapshot()["nextRowId"] == 70
    assert pg.column('SELECT "_ROW_ID" FROM "t$row_tracking"') == list(range(70))
    assert table.read(where={"id": 33}) == [picture(33)]
    assert pg.delete_where("t", "id = 7") == 1
    lake.confirm_and_build_on(table, [picture(n) for n in range(70) if n != 7], picture(70))


@pytest.mark.also_on_s3
def test_empty_and_large_blobs(lake, pg):
    table = lake.create("id INT, image BLOB", options=EVOLVING)
    pg.run("INSERT INTO t VALUES (1, ''), (2, repeat('ab', 400000)::bytea), (3, NULL)")
    lake.confirm(table, [(1, b""), (2, b"ab" * 400_000), (3, None)])


def test_a_rollback_removes_the_blob_files(lake, pg):
    table = lake.create("id INT, image BLOB", options=EVOLVING)
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        pg.run("INSERT INTO t VALUES (1, 'x')")
        assert len(list(table.path.rglob("*.blob"))) == 1


@pytest.mark.parametrize(
    ("data_type", "options", "word"),
    [
        (nested.array("BLOB"), {}, "ARRAY of BLOB"),
        ("BLOB", {"blob-descriptor-field": "c"}, "blob-descriptor-field"),
        (nested.vector("FLOAT", 2), {"vector.file.format": "parquet"}, "vector.file.format"),
    ],
)
def test_files_that_we_do_not_write(lake, pg, data_type, options, word):
    table = lake.create({"id": "INT", "c": data_type}, options=DATA_EVOLUTION | options)
    with unchanged(table), fails(NOT_IMPLEMENTED, word):
        pg.run("INSERT INTO t VALUES (1, NULL)")


def test_arrays_and_maps_of_blobs(lake, pg):
    columns = {
        "id": "INT",
        "frames": nested.array("BLOB"),
        "by_name": nested.mapping("STRING", "BLOB"),
        "by_number": nested.mapping("SMALLINT", "BLOB"),
        "by_price": nested.mapping("DECIMAL(20, 1)", "BLOB"),
    }
    rows = [
        (
            1,
            [b"one", None, b""],
            {"a": b"x", "": None},
            {-2: b"y", 300: b""},
            {Decimal("-1.5"): b"z"},
        ),
        (2, [], {}, {}, {}),
        (3, None, None, None, None),
    ]
    lake.create(columns, options=DATA_EVOLUTION).write(rows)
    assert nested.read(pg, columns) == nested.shown(columns, rows)


def test_vector_files(lake, pg):
    options = {"vector.file.format": "parquet", "vector.target-file-size": "1 b"}
    table = lake.create({"id": "INT", "v": nested.vector("FLOAT", 2)}, options=EVOLVING | options)
    rows = [(n, None if n % 7 == 0 else [n, 0.5]) for n in range(3500)]
    table.write(rows[:3400])
    table.write(rows[3400:])
    assert sum(".vector." in file.path.name for file in table.data_files()) > 2
    assert pg.value("SELECT count(v) FROM t") == 3000
    assert pg.rows("SELECT v, id FROM t WHERE id = 2001") == [([2001, 0.5], 2001)]
    assert pg.delete_where("t", "v[1] = 1500") == 1
    assert pg.rows("TABLE t") == table.read() == rows[:1500] + rows[1501:]
