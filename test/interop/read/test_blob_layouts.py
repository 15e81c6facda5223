"""BLOB and VECTOR columns in the rarer places that Paimon has for them."""

import pytest

from support import nested
from support.checks import DAMAGED, NOT_IMPLEMENTED, fails, unchanged
from support.judge import Change
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS

UNLISTED_COLUMNS = {"data-evolution.write-cols-optimization.enabled": "true"}
ONE_BUCKET = {"bucket": "1"}


def test_files_that_do_not_list_their_columns(lake, pg):
    table = lake.create(
        {"e": nested.vector("FLOAT", 2), "image": "BLOB", "id": "INT", "n": "INT"},
        options=DATA_EVOLUTION
        | DELETION_VECTORS
        | UNLISTED_COLUMNS
        | {"vector.file.format": "parquet"},
    )
    rows = [([1, 2], b"a", 1, 30), ([3, 4], None, 2, 20), (None, b"c", 3, 10)]
    table.write(rows)
    table.set_option(*UNLISTED_COLUMNS, "false")
    table.write([([5, 6], b"d", 4, 0)])
    assert pg.rows("SELECT e, image, id, n FROM t") == table.read()
    assert pg.rows("SELECT count(e), count(image), min(id), max(n) FROM t") == [(3, 3, 1, 30)]
    assert pg.scan_counts("SELECT e FROM t WHERE id = 4")["Data Files Skipped"] > 0
    assert pg.delete_where("t", "e IS NULL") == 1
    assert table.read("id") == [(1,), (2,), (4,)]


def test_rewriting_files_that_do_not_list_their_columns(lake, pg):
    options = DATA_EVOLUTION | DELETION_VECTORS | UNLISTED_COLUMNS
    table = lake.create(
        {"image": "BLOB", "e": nested.vector("FLOAT", 2), "id": "INT"}, options=options
    )
    rows = [(b"a", [1, 2], 1), (b"b", [3, 4], 2), (None, None, 3), (b"d", [5, 6], 4)]
    table.write(rows[:2])
    table.write(rows[2:])
    pg.call("compact", "t")
    assert pg.delete_where("t", "image IS NULL") == 1
    pg.call("materialize_deletion_vectors", "t")
    assert pg.rows("TABLE t") == table.read() == [*rows[:2], rows[3]]


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_blobs_of_a_primary_key_table(lake, pg, file_format):
    table = lake.create(
        {
            "day": "INT",
            "k": "INT",
            "image": "BLOB",
            "pages": nested.array("BLOB"),
            "sizes": nested.mapping("INT", "BLOB"),
        },
        primary_key=["day", "k"],
        partitioned_by=["day"],
        options=ONE_BUCKET | {"file.format": file_format},
    )
    table.write(
        [
            (1, 1, b"old", None, None),
            (1, 2, b"", [b"x", None, b""], {1: b"y", 2: None}),
            (1, 3, b"gone", [], {}),
            (2, 1, None, [], {}),
        ]
    )
    table.write([(1, 1, b"new", [b"z"], None), Change("-D", (1, 3, None, None, None))])
    rows = [(1, 1, b"new", [b"z"]), (1, 2, b"", [b"x", None, b""]), (2, 1, None, [])]
    query = "SELECT day, k, image, pages FROM t"
    assert pg.rows(query) == table.read("day", "k", "image", "pages") == rows
    assert pg.value("SELECT sizes FROM t WHERE k = 2") == {"1": "\\x79", "2": None}
    assert pg.column("SELECT day FROM t WHERE image IS NULL") == [2]

    for statement in ("SELECT paimon.compact('t')", "UPDATE t SET image = 'x'"):
        with unchanged(table), fails(NOT_IMPLEMENTED, "BLOB"):
            pg.run(statement)
    table.compact((1,))
    pg.call("drop_partition", "t", partition="day=1")
    pg.call("restore_partition", "t", partition="day=1")
    assert pg.rows(query) == table.read("day", "k", "image", "pages") == rows


@pytest.mark.also_on_s3
def test_large_blobs_of_a_partial_update_table(lake, pg):
    options = ONE_BUCKET | {"merge-engine": "partial-update", "blob.target-file-size": "3 mb"}
    table = lake.create("k INT, image BLOB, n INT", primary_key=["k"], options=options)
    table.write([(k, bytes([k]) * 1_500_000, None) for k in range(4)])
    table.write([(1, None, 1), (2, b"x", None)])
    assert pg.rows("SELECT k, length(image), get_byte(image, 0), n FROM t") == [
        (0, 1_500_000, 0, None),
        (1, 1_500_000, 1, 1),
        (2, 1, ord("x"), None),
        (3, 1_500_000, 3, None),
    ]


@pytest.mark.local_files
def test_a_damaged_blob_of_a_primary_key_table(lake, pg):
    table = lake.create("k INT, image BLOB", primary_key=["k"], options=ONE_BUCKET)
    table.write([(1, b"picture")])
    [pack] = table.path.rglob("*.managed.blob")
    pack.write_bytes(pack.read_bytes().replace(b"picture", b"mixture"))
    assert pg.column("SELECT k FROM t") == [1]
    with fails(DAMAGED, pack.name):
        pg.run("TABLE t")
