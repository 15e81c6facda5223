"""The codecs, encodings and page versions that Java can write."""

import pyarrow.parquet
import pytest

from support.judge import in_order
from support.judge.layouts import row_groups_of
from support.scalars import ALL_COLUMNS, sample_rows

ROWS = sample_rows(700)

VERSION_2 = {"parquet.writer.version": "v2"}
NO_DICTIONARY = {"parquet.enable.dictionary": "false"}
SMALL_PAGES = {"parquet.page.row.count.limit": "70", "parquet.page.size.row.check.min": "1"}


def column_chunks(table):
    [file] = table.data_files()
    footer = pyarrow.parquet.read_metadata(file.path)
    groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
    return [group.column(n) for group in groups for n in range(group.num_columns)]


def check_reading(lake, options):
    table = lake.create(ALL_COLUMNS, options=options)
    table.write(ROWS)
    assert lake.pg.rows("TABLE t") == in_order(ROWS)
    # Filters make a reader skip values, which each encoding does in its own way.
    assert lake.pg.rows("SELECT * FROM t WHERE id BETWEEN 333 AND 345") == in_order(ROWS[333:346])
    assert lake.pg.rows("SELECT * FROM t WHERE id IN (1, 699)") == in_order([ROWS[1], ROWS[699]])
    return table


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize(
    ("codec", "name_in_footer"),
    [
        ("none", "UNCOMPRESSED"),
        ("snappy", "SNAPPY"),
        ("gzip", "GZIP"),
        ("zstd", "ZSTD"),
        ("lz4", "UNKNOWN"),
        ("lz4_raw", "LZ4"),
    ],
)
@pytest.mark.local_files
def test_codec(lake, codec, name_in_footer, version):
    table = check_reading(lake, {"file.compression": codec, "parquet.writer.version": version})
    assert {chunk.compression for chunk in column_chunks(table)} == {name_in_footer}


@pytest.mark.parametrize("pages", [{}, SMALL_PAGES], ids=["one page", "small pages"])
@pytest.mark.parametrize(
    ("options", "encodings"),
    [
        pytest.param({}, {"PLAIN_DICTIONARY"}, id="v1 dictionary"),
        pytest.param(NO_DICTIONARY, {"PLAIN"}, id="v1 plain"),
        pytest.param(VERSION_2, {"RLE_DICTIONARY", "RLE"}, id="v2 dictionary"),
        pytest.param(
            VERSION_2 | NO_DICTIONARY, {"DELTA_BINARY_PACKED", "DELTA_BYTE_ARRAY"}, id="v2 delta"
        ),
        pytest.param(
            NO_DICTIONARY | {"parquet.enable.bytestreamsplit": "true"},
            {"BYTE_STREAM_SPLIT"},
            id="byte stream split",
        ),
    ],
)
@pytest.mark.local_files
def test_encoding(lake, options, encodings, pages):
    table = check_reading(lake, options | pages)
    assert encodings <= {name for chunk in column_chunks(table) for name in chunk.encodings}


@pytest.mark.parametrize(
    ("version", "mixture"),
    [("v1", {"PLAIN_DICTIONARY", "PLAIN"}), ("v2", {"RLE_DICTIONARY", "DELTA_BYTE_ARRAY"})],
)
@pytest.mark.local_files
def test_a_dictionary_that_overflows_in_mid_chunk(lake, version, mixture):
    small_dictionary = {"parquet.dictionary.page.size": "600", "parquet.writer.version": version}
    table = check_reading(lake, SMALL_PAGES | small_dictionary)
    assert any(mixture <= set(chunk.encodings) for chunk in column_chunks(table))


@pytest.mark.local_files
def test_many_row_groups(lake):
    table = check_reading(lake, row_groups_of(100))
    assert len(column_chunks(table)) == 7 * len(ALL_COLUMNS)


@pytest.mark.parametrize(
    "options",
    [
        {"parquet.bloom.filter.enabled": "true"},
        {"parquet.statistics.truncate.length": "2", "parquet.columnindex.truncate.length": "2"},
        {"file.suffix.include.compression": "true"},
        {"file-index.bloom-filter.columns": "id", "file-index.in-manifest-threshold": "1 b"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_extras_beside_the_pages(lake, options):
    check_reading(lake, options)


@pytest.mark.parametrize("codec", ["none", "lz4", "zstd"])
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_pages_that_span_many_batches(lake, pg, version, codec):
    options = {"parquet.writer.version": version, "file.compression": codec}
    table = lake.create("id BIGINT, flag BOOLEAN, word STRING, body STRING", options=options)
    rows = [
        (n * n, n % 3 == 0, None if n % 11 == 0 else f"w{n % 300}", f"the body of row {n}")
        for n in range(25_000)
    ]
    table.write(rows)
    assert pg.rows("TABLE t") == rows


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstd"])
def test_manifest_codec(lake, codec):
    table = lake.create(
        "p INT, id INT", partitioned_by=["p"], options={"manifest.compression": codec}
    )
    rows = [(n % 5, n) for n in range(20)]
    table.write(rows)
    assert all(codec.encode()[:3] in path.read_bytes() for path in table.path.glob("manifest/*"))
    lake.confirm(table, rows)
