"""Whichever file of a table is damaged, and however, a statement ends in rows or a clean error."""

import json
import re
from collections import defaultdict
from datetime import date
from random import Random

import pyarrow.orc
import pytest

from interop.faults.damage import cap_resources, damaged
from support import nested
from support.checks import DAMAGED, MISSING_FILE, clean_errors, files_of
from support.judge import Change
from support.judge.layouts import BITMAP64, DATA_EVOLUTION, DELETION_VECTORS
from support.seeds import SEEDS

pytestmark = pytest.mark.local_files

ROUNDS = 6

# A lost connection, an internal error, and the caps on memory, stack and time.

COLUMNS = {
    "p": "DATE NOT NULL",
    "id": "INT NOT NULL",
    "s": "STRING",
    "d": "DECIMAL(38, 10)",
    "ts": "TIMESTAMP(6)",
    "m": nested.mapping("STRING", nested.array("TIME(3)")),
}
KEYED = {"primary_key": ["p", "id"]}
RESCALE = "SELECT paimon.rescale('t', bucket_num => 3, partition => 'p=2024-01-01')"
DELETE = "SELECT paimon.delete_where('t', 'id % 5 = 0')"
WRITE = "INSERT INTO t (p, id) VALUES ('2024-01-01', 50); UPDATE t SET s = NULL WHERE id % 5 = 0"
PARTIAL = {"merge-engine": "partial-update", "ignore-delete": "true"}

# Uncompressed, so that the damage reaches the parsers and not only the codecs.
PLAIN = {"file.compression": "none", "manifest.compression": "null", "write-only": "true"}
ORC = PLAIN | {"file.format": "orc", "manifest.format": "orc", "manifest.compression": "none"}
UNCHECKED_PAGES = {"parquet.page.write-checksum.enabled": "false"}

LAYOUTS = {
    "parquet": (PLAIN | UNCHECKED_PAGES | DATA_EVOLUTION | DELETION_VECTORS, {}, DELETE),
    "keyed orc": (ORC | {"bucket": "1"}, KEYED, RESCALE),
    "evolving orc": (ORC | DATA_EVOLUTION | DELETION_VECTORS, {}, DELETE),
    "avro": (
        PLAIN | {"file.format": "avro", "file.compression": "null"} | DELETION_VECTORS | BITMAP64,
        {},
        DELETE,
    ),
    "dynamic": (PLAIN | UNCHECKED_PAGES | PARTIAL, KEYED, WRITE),
    "postponed": ({"bucket": "-2", "file.compression": "null"}, KEYED, WRITE),
    "compressed": ({"bucket": "1"}, KEYED, RESCALE),
}
OTHER_VERSIONS = ["TABLE tagged", "TABLE branched"]
LISTINGS = ["snapshots", "schemas", "options", "tags", "branches", "consumers"]
LISTINGS += ["files", "manifests", "partitions", "table_indexes"]


def create_victim(lake, layout):
    options, keys, change = LAYOUTS[layout]
    columns = COLUMNS | ({"b": "BLOB", "v": "VARIANT"} if layout == "parquet" else {})
    table = lake.create(columns, partitioned_by=["p"], options=options, **keys)
    if "manifest.format" in options:
        table = table.seen_by(lake.oldest)
    rng = Random(0)
    for ids in (range(12), range(8, 20)):
        extra = (b"blob", '{"a": [1, "x", 2.5]}') if layout == "parquet" else ()
        drawn = [[nested.draw(t, rng) for t in list(COLUMNS.values())[2:]] for _ in ids]
        table.write(
            (date(2024, 1, 1), n, *values, *extra) for n, values in zip(ids, drawn, strict=True)
        )
    if keys:
        table.write([Change("-D", (date(2024, 1, 1), 3, None, None, None, None))])
    else:
        table.delete("id", [3])
    table.create_tag("v1")
    table.create_branch("side", "v1")
    (table.path / "consumer").mkdir()
    (table.path / "consumer/consumer-job").write_text(json.dumps({"nextSnapshot": 2}, indent=2))

    lake.declare("tagged", "id int", "t", tag="v1")
    lake.declare("branched", "id int", "t", branch="side")
    for listing in LISTINGS:
        lake.import_table(table.system(listing))
    return table, [
        "TABLE t",
        "SELECT count(*), max(id) FROM t",
        "SELECT s FROM t WHERE id = 9 AND p > '2020-01-01'",
        *OTHER_VERSIONS,
        *(f'TABLE "t${listing}"' for listing in LISTINGS),
        "SELECT paimon.expire_partitions('t', '1 d', dry_run => true)",
        change,
    ]


def restore(table, files):
    for path in table.path.rglob("*"):
        if path.is_file() and path not in files:
            path.unlink()
    for path, content in files.items():
        if path.read_bytes() != content:
            path.write_bytes(content)


def kind_of(table, path):
    """Its place without ids: bucket-/data-.orc, manifest/manifest-list-, snapshot/LATEST."""
    return re.sub(r"[0-9a-f-]{36}-\d+|\d+$", "", str(path.relative_to(table.path)))


def readers_by_file(pg, table, statements):
    """The statements that read each file."""
    readers, files = defaultdict(list), files_of(table)
    pg.set("paimon.manifest_cache_size", 0)
    for statement in statements:
        with pg.tracing_files() as trace:
            pg.run(statement)
        for path in set(trace.read) & files.keys():
            readers[path].append(statement)
    restore(table, files)
    return readers


def check_blame(error, table, path):
    """Damage that leaves a file well-formed shows only where a name or a value in it is used."""
    if path.name in error.primary or "a value in column" in error.primary:
        return
    assert not path.name.startswith(("data-", "index-")) or "manifest" in path.name, error
    if error.sqlstate in (DAMAGED, MISSING_FILE):
        assert str(table.path) in error.primary


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_file(lake, pg, layout):
    table, statements = create_victim(lake, layout)
    rows, files = table.read("id"), files_of(table)
    readers, kinds = readers_by_file(pg, table, statements), defaultdict(list)
    for path in sorted(readers):
        kinds[kind_of(table, path)].append(path)
    # Nothing here needs the hint to the first snapshot, or a branch's own tags.
    unread = {kind_of(table, path) for path in files} - kinds.keys()
    assert unread <= {"snapshot/EARLIEST", "branch/branch-side/tag/tag-v"}

    cap_resources(pg, megabytes=200, seconds=20)
    for kind, paths in kinds.items():
        errors = []
        for seed in SEEDS:
            rng = Random(f"{layout} {kind} {seed}")
            for attempt in range(ROUNDS):
                path = rng.choice(paths)
                path.write_bytes(damaged(files[path], rng) if attempt > 0 else files[path][:-2])
                for error in clean_errors(pg, table, readers[path]):
                    check_blame(error, table, path)
                    errors.append(error.sqlstate)
                restore(table, files)
        # A wrong hint is only a hint.
        if kind == "snapshot/LATEST":
            assert errors == []
        else:
            assert DAMAGED in errors, kind
    assert pg.rows("SELECT id FROM t") == rows


def with_number(value, data_type, path=()):
    """Each copy of a value in which one number is extreme, with the way to that number."""
    if pyarrow.types.is_integer(data_type):
        limit = 2 ** (data_type.bit_width - 1)
        yield from ((path, n) for n in (-limit, 0, limit - 1))
    elif pyarrow.types.is_struct(data_type) and value:
        for field in data_type:
            for way, other in with_number(value[field.name], field.type, (*path, field.name)):
                yield way, value | {field.name: other}
    elif pyarrow.types.is_list(data_type) and value:
        for way, other in with_number(value[0], data_type.value_type, path):
            yield way, [other, *value[1:]]


def write_manifest(path, records, schema):
    """Corrects the sizes that other files have for it."""
    pyarrow.orc.write_table(pyarrow.Table.from_pylist(records, schema), path)
    size = path.stat().st_size
    if "_KIND" in schema.names and "_FILE" in schema.names:
        for other in path.parent.glob("manifest-list-*"):
            if path.name.encode() in other.read_bytes():
                listed = pyarrow.orc.read_table(other)
                entries = [
                    entry | {"_FILE_SIZE": size} if entry["_FILE_NAME"] == path.name else entry
                    for entry in listed.to_pylist()
                ]
                write_manifest(other, entries, listed.schema)
    for snapshot in path.parent.parent.glob("snapshot/snapshot-*"):
        snapshot.write_text(re.sub(r'"\w+ListSize" : \d+,', "", snapshot.read_text()))


@pytest.mark.parametrize("layout", ["keyed orc", "evolving orc"])
def test_extreme_numbers_in_manifests(lake, pg, layout):
    """Random damage seldom makes a number large and leaves the rest of its record in place."""
    table, statements = create_victim(lake, layout)
    statements = [each for each in statements if each not in OTHER_VERSIONS]
    files, readers = files_of(table), readers_by_file(pg, table, statements)
    manifests = {
        kind_of(table, p): p
        for p in sorted(readers, key=lambda p: len(files[p]))
        if p.parent.name == "manifest"
    }
    cap_resources(pg, megabytes=200, seconds=20)
    refused = set()
    for path in manifests.values():
        content = pyarrow.orc.read_table(path)
        first, *rest = content.to_pylist()
        for way, record in with_number(first, pyarrow.struct(content.schema)):
            write_manifest(path, [record, *rest], content.schema)
            if clean_errors(pg, table, readers[path]):
                refused.add(way[-1])
            restore(table, files)
    assert {"_ROW_COUNT", "_FILE_SIZE", "_NUM_ADDED_FILES"} <= refused
    assert "_MIN_SEQUENCE_NUMBER" not in refused
