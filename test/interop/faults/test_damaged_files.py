"""A damaged or missing file gives an error that names it, and never a crash."""

import pytest

from interop.faults.damage import replaced, with_byte_flipped
from support.checks import DAMAGED, MISSING_FILE, fails, unchanged
from support.judge.layouts import BITMAP64, DATA_EVOLUTION
from support.tables import DOC_LAYOUTS, create_docs, docs_without

FILES = {
    "schema": lambda table: table.path / "schema/schema-0",
    "snapshot": lambda table: table.path / f"snapshot/snapshot-{table.latest_snapshot_id()}",
    "manifest list": lambda table: table.path / "manifest" / table.snapshot()["baseManifestList"],
    "manifest": lambda table: min(table.path.glob("manifest/manifest-????????-*")),
    "index manifest": lambda table: table.path / "manifest" / table.snapshot()["indexManifest"],
    "vector": lambda table: table.index_files()[0].path,
    "data": lambda table: table.data_files()[0].path,
}


def create_victim(lake, options=None):
    table = create_docs(lake, DOC_LAYOUTS["evolving"] | (options or {}))
    table.delete("id", [3])
    return table


def check_reported(pg, table, sqlstate, path):
    for statement in ("TABLE docs", "SELECT paimon.delete_where('docs', 'length(url) > 0')"):
        with unchanged(table), fails(sqlstate) as caught:
            pg.run(statement)
        assert path.name in caught[0].primary
        assert "docs" in caught[0].primary


@pytest.mark.parametrize("kind", FILES)
def test_truncated(lake, pg, kind):
    table = create_victim(lake)
    path = FILES[kind](table)
    content = path.read_bytes()
    for length in (0, 3, len(content) // 2, len(content) - 1):
        with replaced(path, content[:length]):
            check_reported(pg, table, DAMAGED, path)
    lake.confirm(table, docs_without([3]))


@pytest.mark.parametrize("kind", ["manifest list", "manifest", "index manifest", "vector", "data"])
def test_missing(lake, pg, kind):
    table = create_victim(lake)
    path = FILES[kind](table)
    path.unlink()
    check_reported(pg, table, MISSING_FILE, path)


def test_a_manifest_cut_at_the_end_of_its_header_is_not_taken_for_empty(lake, pg):
    table = create_victim(lake)
    path = FILES["manifest"](table)
    content = path.read_bytes()
    sync_marker = content[-16:]
    with replaced(path, content[: content.index(sync_marker) + 16]):
        check_reported(pg, table, DAMAGED, path)


@pytest.mark.parametrize("options", [{}, BITMAP64], ids=["32-bit", "64-bit"])
def test_every_byte_of_a_vector_is_checked(lake, pg, options):
    path = FILES["vector"](create_victim(lake, options))
    content = path.read_bytes()
    for offset in range(1, len(content)):
        with replaced(path, with_byte_flipped(content, offset, 0x01)), fails(DAMAGED, path.name):
            pg.rows("TABLE docs")


def test_a_page_is_checked_against_its_checksum(lake, pg):
    table = create_victim(lake, {"file.compression": "none"})
    [path] = [file.path for file in table.data_files() if file.first_row_id == 0]
    content = path.read_bytes()
    with replaced(path, content.replace(b"url-5", b"url-X")):
        check_reported(pg, table, DAMAGED, path)


def test_a_blob_is_checked_against_its_checksum(lake, pg):
    table = lake.create("id INT, content BLOB", options=DATA_EVOLUTION)
    table.write([(1, b"precious")])
    [path] = table.path.rglob("*.blob")
    content = path.read_bytes().replace(b"precious", b"previous")
    with replaced(path, content), fails(DAMAGED, path.name, "checksum"):
        pg.rows("TABLE t")


def test_an_avro_block_is_checked_against_its_checksum(lake, pg):
    table = lake.create(
        "word STRING", options={"file.format": "avro", "file.compression": "snappy"}
    )
    table.write([("precious",)])
    path = table.data_files()[0].path
    content = path.read_bytes().replace(b"precious", b"previous")
    with replaced(path, content), fails(DAMAGED, path.name, "checksum"):
        pg.rows("TABLE t")


def test_a_truncated_blob_file(lake, pg):
    table = lake.create("id INT, content BLOB", options=DATA_EVOLUTION)
    table.write([(1, b"one"), (2, b"two")])
    [path] = table.path.rglob("*.blob")
    with replaced(path, path.read_bytes()[:-3]), fails(DAMAGED, path.name):
        pg.rows("TABLE t")


def test_rescale_leaves_nothing_when_a_late_file_is_damaged(pg, orders):
    path = orders.data_files()[-1].path
    with replaced(path, path.read_bytes()[:100]), unchanged(orders), fails(DAMAGED, path.name):
        pg.call("rescale", "orders", bucket_num=4)
