"""The limits in docs/limits.md. Each refusal comes under a cap on memory and time."""

import gzip
import json
import struct
import zlib

import pyarrow
import pyarrow.parquet
import pytest

from interop.faults.damage import cap_resources, overwritten, varint, zigzag
from interop.faults.forged_files import (
    avro_file,
    orc_file,
    orc_tail,
    parquet_file,
    parquet_page,
    thrift,
    zstd_frame,
)
from support import nested
from support.bare_file import wrap
from support.checks import DAMAGED, NOT_IMPLEMENTED, fails, unchanged
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.seeds import SEEDS

pytestmark = pytest.mark.local_files

MB = 2**20
ALLOWED, TOO_LARGE = 500 * MB, 512 * MB + 1
BILLIONS = 2**31 - 1
TOO_MUCH_TO_WRITE = "54000"

TEXT, LIST = pyarrow.string(), pyarrow.list_(pyarrow.int32())

PARQUET_TEXT = [{1: 6, 3: 0, 4: b"c"}]
PARQUET_LIST = [{3: 0, 4: b"c", 5: 1}, {3: 2, 4: b"list", 5: 1}, {1: 1, 3: 1, 4: b"element"}]
ORC_TEXT = [{1: 7}]
ORC_LIST = [{1: 10, 2: 2}, {1: 3}]
ORC_LENGTH = 2


def page_claiming(size, body, codec):
    return parquet_file(PARQUET_TEXT, parquet_page(body, size), codec)


def parquet_dictionary_of(entries):
    dictionary = thrift({1: 2, 2: 4, 3: 4, 7: {1: entries, 2: 0}}) + bytes(4)
    return parquet_file(PARQUET_TEXT, dictionary + parquet_page(b"\0\2", 2, encoding=8))


def parquet_list_of_nulls(count):
    repetitions = b"\2\0" + varint((count - 1) << 1) + b"\1"
    definitions = varint(count << 1) + b"\1"
    body = b"".join(struct.pack("<I", len(runs)) + runs for runs in (repetitions, definitions))
    return parquet_file(PARQUET_LIST, parquet_page(body, len(body), count), values=count)


def orc_length_of(types, length):
    return orc_file(types, {ORC_LENGTH: b"\xff" + varint(length)})


def orc_footer_of_zeros(megabytes):
    chunk = zlib.compress(bytes(MB), wbits=-15)
    return b"ORC" + orc_tail(((len(chunk) << 1).to_bytes(3, "little") + chunk) * megabytes, codec=1)


def avro_records(levels, width):
    """Each level holds the one below it so many times, and spells it out once."""
    schema = {"type": "fixed", "name": "t0", "size": 0}
    for level in range(1, levels + 1):
        members = [schema, *[f"t{level - 1}"] * (width - 1)]
        fields = [{"name": f"f{n}", "type": member} for n, member in enumerate(members)]
        schema = {"type": "record", "name": f"t{level}", "fields": fields}
    return avro_file(schema)


def avro_arrays(levels):
    schema = "int"
    for _ in range(levels):
        schema = {"type": "array", "items": schema}
    return avro_file(schema)


FALSE_CLAIMS = {
    "plain page.parquet": page_claiming(ALLOWED, b"x", 0),
    "snappy page.parquet": page_claiming(ALLOWED, varint(ALLOWED) + b"\0x", 1),
    "gzip page.parquet": page_claiming(ALLOWED, gzip.compress(b"x"), 2),
    "zstd page.parquet": page_claiming(ALLOWED, zstd_frame(ALLOWED), 6),
    "lz4 page.parquet": page_claiming(ALLOWED, b"\x10x", 7),
    "string.parquet": page_claiming(4, struct.pack("<I", ALLOWED), 0),
    "dictionary.parquet": parquet_dictionary_of(BILLIONS),
    "footer.parquet": b"PAR1" + struct.pack("<I", BILLIONS) + b"PAR1",
    "fields.parquet": parquet_file([{4: b"c", 5: BILLIONS}]),
    "string.orc": orc_length_of(ORC_TEXT, ALLOWED),
    "dictionary.orc": orc_file(ORC_TEXT, {}, encoding={1: 1, 2: BILLIONS}),
    "string.avro": avro_file("string", zigzag(ALLOWED)),
    "snappy block.avro": avro_file("string", varint(ALLOWED) + bytes(6), "snappy"),
    "zstd block.avro": avro_file("string", zstd_frame(ALLOWED), "zstandard"),
}

PAST_LIMITS = {
    "page.parquet": ("512 MB", lambda: page_claiming(TOO_LARGE, zstd_frame(TOO_LARGE), 6)),
    "block.avro": ("512 MB", lambda: avro_file("string", zstd_frame(TOO_LARGE), "zstandard")),
    "string.orc": ("512 MB", lambda: orc_length_of(ORC_TEXT, TOO_LARGE)),
    "footer.parquet": ("64 MB", lambda: parquet_file(PARQUET_TEXT, padding=64 * MB)),
    "footer.orc": ("64 MB", lambda: orc_footer_of_zeros(1000)),
    "header.avro": ("64 MB", lambda: avro_file("string", padding=64 * MB)),
    "depth.parquet": ("512 levels", lambda: parquet_file([{4: b"c", 5: 1}] * 512 + PARQUET_TEXT)),
    "depth.orc": (
        "512 levels",
        lambda: orc_file([{1: 10, 2: n + 2} for n in range(512)] + ORC_TEXT, {}),
    ),
    "depth.avro": ("512 levels", lambda: avro_arrays(512)),
    "width.parquet": ("100000 fields", lambda: parquet_file(PARQUET_TEXT * 100_001)),
    "width.orc": ("100000 fields", lambda: orc_file(ORC_TEXT * 100_001, {})),
    "width.avro": ("100000 fields", lambda: avro_records(levels=30, width=3)),
    "list.parquet": ("16000000 items", lambda: parquet_list_of_nulls(BILLIONS)),
    "list.orc": ("16000000 items", lambda: orc_length_of(ORC_LIST, BILLIONS)),
}


def wrap_bytes(lake, tmp_path, name, content):
    """Returns the name that the file gets."""
    path = tmp_path / name
    path.write_bytes(content)
    wrap(lake, path, pyarrow.schema({"c": LIST if name.startswith("list") else TEXT}), 1)
    return f"data{path.suffix}"


@pytest.mark.parametrize(
    ("name", "content", "value"),
    [
        ("text.parquet", page_claiming(5, b"\1\0\0\0x", 0), "x"),
        ("dictionary.parquet", parquet_dictionary_of(1), ""),
        ("list.parquet", parquet_list_of_nulls(3), [None] * 3),
        ("text.orc", orc_length_of(ORC_TEXT, 0), ""),
        ("list.orc", orc_length_of(ORC_LIST, 0), []),
        ("text.avro", avro_file("string", b"\2x"), "x"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_forged_file_is_sound_but_for_its_claim(lake, pg, tmp_path, name, content, value):
    wrap_bytes(lake, tmp_path, name, content)
    assert pg.value("TABLE t") == value


def test_the_cap_on_memory_works(pg):
    cap_resources(pg, megabytes=32, seconds=10)
    with fails("53200"):
        pg.run(f"SELECT repeat('x', {40 * MB})")


@pytest.mark.parametrize("name", FALSE_CLAIMS)
def test_a_tiny_file_gets_no_memory_on_its_word(lake, pg, tmp_path, name):
    assert len(FALSE_CLAIMS[name]) < 250
    file = wrap_bytes(lake, tmp_path, name, FALSE_CLAIMS[name])
    cap_resources(pg, megabytes=32, seconds=10)
    with fails(DAMAGED, file):
        pg.run("TABLE t")


@pytest.mark.parametrize("name", PAST_LIMITS)
def test_a_data_file_past_a_limit(lake, pg, tmp_path, name):
    limit, build = PAST_LIMITS[name]
    file = wrap_bytes(lake, tmp_path, name, build())
    # Only expanding it tells how large an ORC footer is.
    cap_resources(pg, megabytes=160 if name == "footer.orc" else 48, seconds=10)
    with fails(NOT_IMPLEMENTED, file, f"more than {limit}"):
        pg.run("TABLE t")


def test_a_footer_within_the_limit(lake, pg, tmp_path):
    content = parquet_file(PARQUET_TEXT, parquet_page(b"\1\0\0\0x", 5), padding=64 * MB - 100)
    wrap_bytes(lake, tmp_path, "text.parquet", content)
    assert pg.value("TABLE t") == "x"


def test_sizes_in_a_blob_file_and_a_vector(lake, pg):
    table = lake.create("id INT, content BLOB", options=DATA_EVOLUTION | DELETION_VECTORS)
    table.write([(1, b"one"), (2, b"two")])
    table.delete("id", [1])
    [blobs], vector = table.path.rglob("*.blob"), table.index_files()[0].path
    cap_resources(pg, megabytes=32, seconds=10)
    for path, offset, layout in [(blobs, blobs.stat().st_size - 5, "<I"), (vector, 1, ">I")]:
        path.write_bytes(overwritten(path.read_bytes(), offset, struct.pack(layout, ALLOWED)))
        with fails(DAMAGED, path.name):
            pg.run("TABLE t")


@pytest.mark.parametrize(
    ("file_format", "codec"), [("parquet", "zstd"), ("avro", "zstd"), ("avro", "deflate")]
)
def test_a_tiny_file_may_truly_hold_much(lake, pg, file_format, codec):
    table = lake.create("c STRING", options={"file.format": file_format, "file.compression": codec})
    table.write([("x" * (4 * MB),)])
    assert table.data_files()[0].path.stat().st_size < 10_000
    assert pg.value(f"SELECT c = repeat('x', {4 * MB}) FROM t")


def test_lists_that_a_dictionary_makes_small_are_read_a_few_at_a_time(lake, pg, tmp_path):
    words = pyarrow.DictionaryArray.from_arrays([0] * 2048, ["x" * 100_000])
    lists = pyarrow.table({"c": pyarrow.ListArray.from_arrays(range(2049), words)})
    pyarrow.parquet.write_table(lists, tmp_path / "lists.parquet")
    wrap(lake, tmp_path / "lists.parquet", pyarrow.schema({"c": pyarrow.list_(TEXT)}), 2048)
    cap_resources(pg, megabytes=48, seconds=20)
    assert pg.value("SELECT sum(octet_length(c[1])) FROM t") == 2048 * 100_000


def arrays_of_depth(depth):
    return "INT" if depth == 0 else nested.array(arrays_of_depth(depth - 1))


def row_of_width(width):
    fields = [{"id": 10 + n, "name": f"f{n}", "type": "INT"} for n in range(width)]
    return {"type": "ROW", "fields": fields}


def columns_of(*types):
    return {"fields": [{"id": n, "name": f"c{n}", "type": each} for n, each in enumerate(types)]}


@pytest.mark.parametrize(
    ("limit", "unit", "build"),
    [
        (64, "levels", lambda n: columns_of("INT", arrays_of_depth(n))),
        (5000, "fields", lambda n: columns_of("INT", row_of_width(n))),
        (100_000, "fields", lambda n: columns_of(*["INT"] * n)),
        (16, "MB", lambda n: {"comment": "x" * (n * MB - 1000)}),
    ],
)
def test_both_sides_of_a_limit_on_schemas(lake, pg, limit, unit, build):
    path = lake.create("c0 INT").path / "schema/schema-0"
    schema = json.loads(path.read_text())
    cap_resources(pg, megabytes=200, seconds=10)
    path.write_text(json.dumps(schema | build(limit)))
    assert pg.rows("TABLE t") == []
    path.write_text(json.dumps(schema | build(limit + 1)))
    with fails(NOT_IMPLEMENTED, path.name, f"more than {limit} {unit}"):
        pg.run("TABLE t")


@pytest.mark.parametrize("file_format", ["parquet", "orc", "avro"])
def test_the_deepest_type_is_read(lake, pg, file_format):
    value = 7
    for _ in range(64):
        value = [value]
    lake.create({"c": arrays_of_depth(64)}, options={"file.format": file_format}).write([(value,)])
    assert pg.value("TABLE t") == value


def test_a_variant_shredded_into_too_many_fields(lake, pg, tmp_path):
    fields = [{4: b"c", 5: 1}, {4: b"typed_value", 5: 5000}, *PARQUET_TEXT * 5000]
    wrap_bytes(lake, tmp_path, "text.parquet", parquet_file(fields))
    [path] = lake.warehouse.glob(f"{lake.name}.db/t/schema/schema-0")
    path.write_text(path.read_text().replace('"STRING"', '"VARIANT"'))
    lake.declare("variants", "c jsonb", "t")
    cap_resources(pg, megabytes=32, seconds=10)
    with fails(NOT_IMPLEMENTED, "data.parquet", "more than 5000 fields"):
        pg.run("TABLE variants")


def test_we_write_no_list_that_we_could_not_read(lake, pg):
    table = lake.create({"c": nested.array("BOOLEAN")})
    with unchanged(table), fails(TOO_MUCH_TO_WRITE, '"c"', "16000000 items"):
        pg.run("INSERT INTO t VALUES (array_fill(NULL::boolean, ARRAY[16000001]))")


@pytest.mark.skipif(len(SEEDS) <= 2, reason="it takes gigabytes of memory; raise PAIMON_SEEDS")
def test_we_write_no_page_that_we_could_not_read(lake, pg):
    table = lake.create("c STRING")
    with unchanged(table), fails(TOO_MUCH_TO_WRITE, "512 MB"):
        pg.run(f"INSERT INTO t VALUES (repeat('x', {TOO_LARGE}))")
