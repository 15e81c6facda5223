"""Tables whose data files are ORC or Avro, or whose manifests are ORC."""

from datetime import UTC, date, datetime
from decimal import Decimal
from math import nan
from random import Random

import pyarrow.orc
import pytest

from support.checks import DAMAGED, NOT_IMPLEMENTED, clean_errors, fails
from support.judge import Judge, create_table, in_order
from support.judge.layouts import DELETION_VECTORS
from support.nested import multiset, vector
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.tables import (
    DOC_LAYOUTS,
    ORDERS,
    bucket_counts,
    confirm_deleted,
    create_docs,
    create_events,
    create_orders,
    doc,
    expire,
    january,
)

ORC = {"file.format": "orc"}
AVRO = {"file.format": "avro"}
ORC_MANIFESTS = {"manifest.format": "orc"}
SMALL_PIECES = {"orc.row.index.stride": "1000", "orc.compress.size": "5000"}

each_format = pytest.mark.parametrize("file_format", [ORC, AVRO], ids=["orc", "avro"])

# Java has no way to store these.
UNWRITABLE = {"orc": {"c_binary", "c_varbinary"}, "avro": {"c_timestamp9", "c_instant9"}}


def writable(value):
    """Through ORC, Java turns the first day of year 1 into one that Python does not have."""
    return value.replace(year=2) if isinstance(value, datetime) and value.year == 1 else value


def write_every_type(lake, options, count):
    names = [name for name in ALL_COLUMNS if name not in UNWRITABLE[options["file.format"]]]
    places = [list(ALL_COLUMNS).index(name) for name in names]
    table = lake.create({name: ALL_COLUMNS[name] for name in names}, options=options)
    table.write([writable(row[place]) for place in places] for row in sample_rows(count))
    return table


def check_reading(lake, options, count=300):
    """Java's reading is the standard: its ORC changes old timestamps and the ends of a CHAR."""
    table = write_every_type(lake, options, count)
    rows = table.read()
    assert lake.pg.rows("TABLE t") == rows
    wanted = [1, count // 2, count * 3 // 4 + 1, count - 1]
    query = f"SELECT * FROM t WHERE id IN {tuple(wanted)}"
    assert lake.pg.rows(query) == [rows[n] for n in wanted]
    return table


@pytest.mark.parametrize("codec", ["none", "zlib", "snappy", "lzo", "lz4", "zstd"])
@pytest.mark.local_files
def test_orc_codec(lake, codec):
    [file] = check_reading(lake, ORC | {"file.compression": codec}).data_files()
    if codec != "lzo":
        written = pyarrow.orc.ORCFile(file.path).compression
        assert written == {"none": "UNCOMPRESSED"}.get(codec, codec.upper())


@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstd"])
def test_avro_codec(lake, codec):
    [file] = check_reading(lake, AVRO | {"file.compression": codec}).data_files()
    assert codec.encode()[:3] in file.path.read_bytes()[:5000]


def test_an_avro_codec_that_we_lack_is_named(lake, pg):
    lake.create("n INT", options=AVRO | {"file.compression": "bzip2"}).write([(1,)])
    with fails(NOT_IMPLEMENTED, "bzip2"):
        pg.rows("TABLE t")


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(ORC | SMALL_PIECES, id="small chunks"),
        pytest.param(
            ORC | SMALL_PIECES | {"orc.write.format": "0.11", "file.compression": "none"},
            id="first run encoding",
        ),
        pytest.param(
            ORC
            | SMALL_PIECES
            | {"orc.dictionary.key.threshold": "0", "orc.encoding.strategy": "COMPRESSION"},
            id="no dictionary, any width",
        ),
        pytest.param(ORC | {"orc.create.index": "false"}, id="no index"),
        pytest.param(AVRO, id="many avro blocks"),
    ],
)
def test_reading_from_the_middle(lake, options):
    check_reading(lake, options, 3300)


def test_patterns_that_choose_each_kind_of_run(lake, pg):
    rng = Random(1)
    table = lake.create("id INT, rising BIGINT, falling BIGINT, spiky BIGINT", options=ORC)
    rows = [
        (n, n * n, -(n**3), rng.getrandbits(n // 200 + 20) if n % 97 == 0 else rng.randint(-9, 99))
        for n in range(6000)
    ]
    table.write(rows)
    assert pg.rows("TABLE t") == rows


@pytest.mark.local_files
def test_statistics_skip_stripes_and_rows(lake, pg):
    stripes = {"orc.stripe.size": "1", "orc.rows.between.memory.checks": "2000"}
    table = lake.create(
        "id INT, price DECIMAL(9, 2), name STRING, day DATE, at TIMESTAMP(6), weight DOUBLE",
        options=ORC | SMALL_PIECES | stripes,
    )
    days = [date.fromordinal(730_000 + n) for n in range(6000)]
    rows = [
        (n, Decimal(n - 3000) / 4, f"{n:05}", day, datetime(*day.timetuple()[:3]), n / 2)
        for n, day in enumerate(days)
    ]
    table.write(rows)
    [file] = table.data_files()
    stripe_count = pyarrow.orc.ORCFile(file.path).nstripes
    assert stripe_count > 1
    for column, value in zip(
        ["id", "price", "name", "day", "at", "weight"], rows[3501], strict=True
    ):
        query = f"SELECT * FROM t WHERE {column} = '{value}'"
        assert pg.rows(query) == [rows[3501]]
        counts = pg.scan_counts(query)
        assert counts["Row Groups Skipped"] == stripe_count - 1, column
        assert counts["Rows in Skipped Pages"] >= 1000, column


def test_bounds_hide_no_edge_case(lake, pg):
    for name, scalar in SCALARS.items():
        if name in UNWRITABLE["orc"]:
            continue
        table = lake.create({"v": scalar.paimon_type}, name=name, options=ORC)
        for half in (scalar.edges[:2], scalar.edges[2:]):
            table.write((writable(value),) for value in half)
        rows = table.read()
        for row in rows:
            found = pg.rows(f"SELECT v FROM {name} WHERE v = {scalar.constant(row[0])}")
            assert found == [other for other in rows if other == row], name


def test_a_nan_hides_no_rows_from_a_filter(lake, pg):
    table = lake.create("v DOUBLE", options=ORC | SMALL_PIECES)
    table.write((value,) for value in [*[1.0] * 1000, nan, 7.0])
    assert pg.column("SELECT v FROM t WHERE v = 7") == [7.0]


def test_like_does_not_match_across_neighbouring_strings(lake, pg):
    table = lake.create("s STRING", options=ORC | {"orc.dictionary.key.threshold": "0"})
    table.write((text,) for text in ["xa", "", "a", None, "aa", "", "a", "xaa", "a"])
    assert pg.column("SELECT s FROM t WHERE s LIKE '%aa%'") == ["aa", "xaa"]


@each_format
def test_nested_types(lake, pg, file_format):
    point = [{"id": 10, "name": "x", "type": "INT"}, {"id": 11, "name": "tag", "type": "STRING"}]
    columns = {
        "id": "INT",
        "numbers": {"type": "ARRAY", "element": "INT"},
        "counts": {"type": "MAP", "key": "STRING NOT NULL", "value": "DECIMAL(20, 1)"},
        "lists": {
            "type": "MAP",
            "key": "INT NOT NULL",
            "value": {"type": "ARRAY", "element": {"type": "ROW", "fields": point}},
        },
    }
    written = [
        (None, None, None),
        ([], {}, {}),
        ([None], {"a": None}, {1: None, 2: [], 3: [None]}),
        ([1, None, 3], {"a": Decimal("1.5"), "": 2}, {4: [(None, None), (5, "five")]}),
    ]
    read = [
        *written[:2],
        ([None], {"a": None}, {"1": None, "2": [], "3": [None]}),
        (
            [1, None, 3],
            {"a": 1.5, "": 2},
            {"4": [{"x": None, "tag": None}, {"x": 5, "tag": "five"}]},
        ),
    ]
    table = lake.create(columns, options=file_format | SMALL_PIECES)
    table.write([*((n, *written[n % 4]) for n in range(2500)), (2500, list(range(5000)), {}, {})])
    rows = [*((n, *read[n % 4]) for n in range(2500)), (2500, list(range(5000)), {}, {})]
    assert pg.rows("TABLE t") == rows
    assert pg.rows("SELECT * FROM t WHERE id BETWEEN 2222 AND 2229") == rows[2222:2230]


def test_the_types_that_avro_has_and_orc_lacks(lake, pg):
    columns = {"words": multiset("STRING"), "codes": multiset("INT"), "point": vector("FLOAT", 2)}
    lake.create(columns, options=AVRO).write([({"a": 2}, {7: 1}, [0.5, 2.0]), (None, None, None)])
    assert pg.rows("TABLE t") == [(None, None, None), ({"a": 2}, {"7": 1}, [0.5, 2.0])]


@each_format
def test_values_larger_than_a_chunk(lake, file_format):
    table = lake.create("id INT, body STRING", options=file_format)
    rows = [(1, "short"), (2, "long " * 200_000), (3, None), (4, "longer " * 200_000)]
    table.write(rows)
    assert lake.pg.rows("TABLE t") == rows
    assert lake.pg.rows("SELECT * FROM t WHERE id > 2") == rows[2:]


@pytest.mark.parametrize(
    "options",
    [ORC, ORC | {"orc.timestamp-ltz.legacy.type": "false"}, AVRO],
    ids=["orc", "orc with true instants", "avro"],
)
def test_time_zones_move_neither_digits_nor_instants(lake, pg, tokyo, options):
    table = lake.create("a TIMESTAMP(6), b TIMESTAMP(6) WITH LOCAL TIME ZONE", options=options)
    digits = datetime(2024, 1, 2, 3, 4, 5, 678_901)
    row = (digits, digits.replace(tzinfo=UTC))
    table.seen_by(tokyo).write([row])
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    pg.set("timezone", "America/Lima")
    assert pg.rows("TABLE t") == [row]
    assert pg.rows("SELECT * FROM t WHERE b = timestamp '2024-01-01 22:04:05.678901'") == [row]
    assert pg.rows("SELECT * FROM t WHERE a = timestamp '2024-01-02 03:04:05.678901'") == [row]


def test_orc_timestamps_follow_the_history_of_the_writers_zone(lake, pg):
    table = lake.create("a TIMESTAMP(6), b TIMESTAMP(6) WITH LOCAL TIME ZONE", options=ORC)
    # Local mean time, which Java knows only from 1900; around 1970; and summer time.
    times = ["1890-05-01T12:00", "1900-06-01T12:00", "1969-12-31T23:59:59.5"]
    times += ["1970-01-01T07:59:59.5", "1988-07-01T12:00", "2024-01-01T00:00"]
    with Judge(timezone="Asia/Shanghai") as shanghai:
        table.seen_by(shanghai).write((time, time) for time in times)
        rows = table.seen_by(shanghai).read()
    assert pg.column("SELECT a FROM t") == [a for a, _ in rows]
    lake.set_server_option("writer_timezone", "Asia/Shanghai")
    for a, b in rows:
        assert pg.rows(f"SELECT * FROM t WHERE a = '{a}' AND b = '{b}'") == [(a, b)]


@pytest.mark.also_on_s3
def test_formats_mixed_in_one_bucket(lake):
    options = {"bucket": "1", "write-only": "true"}
    table = lake.create("k INT, v STRING", primary_key=["k"], options=options)
    for first, name in enumerate(["orc", "avro", "parquet"]):
        table.with_options({"file.format": name}).write((k, name) for k in range(first, 3))
    assert {file.path.suffix for file in table.data_files()} == {".orc", ".avro", ".parquet"}
    lake.confirm(table, [(0, "orc"), (1, "avro"), (2, "parquet")])


@each_format
@pytest.mark.parametrize("layout", DOC_LAYOUTS)
def test_delete(lake, pg, file_format, layout):
    docs = create_docs(lake, DOC_LAYOUTS[layout] | file_format)
    assert pg.delete_where("docs", "url IN ('url-3', 'url-104')") == 2
    confirm_deleted(lake, docs, [3, 104])


@each_format
def test_rescale(lake, pg, file_format):
    orders = create_orders(lake, file_format)
    pg.call("rescale", "orders", bucket_num=3)
    assert bucket_counts(orders) == {(1,): {3}, (2,): {3}}
    lake.confirm(orders, ORDERS)


@each_format
def test_expire(lake, pg, file_format):
    events = create_events(lake, [("2023-01-01",), ("2023-01-20",)], file_format)
    assert expire(pg, january(21), "7 d") == [{"day": "2023-01-01"}]
    lake.confirm(events, [("2023-01-20", 1)])


def create_with_orc_manifests(lake, options, judge=None, **keys):
    """Only the older release writes or reads them."""
    table = create_table(
        judge or lake.oldest,
        lake.warehouse,
        f"{lake.name}.docs",
        "day STRING, id BIGINT, url STRING, score INT",
        partitioned_by=["day"],
        options=ORC | ORC_MANIFESTS | options,
        **keys,
    )
    lake.import_table(table)
    return table


def manifest_magics(table):
    return {path.read_bytes()[:3] for path in table.path.glob("manifest/*")}


def check_both_read(lake, table, ids):
    assert lake.pg.rows("TABLE docs") == table.read() == in_order(map(doc, ids))


@pytest.mark.also_on_s3
def test_delete_and_insert_with_orc_manifests(lake, pg):
    table = create_with_orc_manifests(lake, DELETION_VECTORS)
    table.write(map(doc, [1, 2, 3, 101, 102]))
    table.delete("id", [1])
    check_both_read(lake, table, [2, 3, 101, 102])
    assert pg.delete_where("docs", "id IN (2, 101)") == 2
    pg.run(f"INSERT INTO docs VALUES {doc(4)}")
    check_both_read(lake, table, [3, 4, 102])
    table.delete("id", [4])
    table.compact()
    check_both_read(lake, table, [3, 102])
    assert manifest_magics(table) == {b"ORC"}


def test_rescale_and_drop_with_orc_manifests(lake, pg):
    table = create_with_orc_manifests(lake, {"bucket": "2"}, primary_key=["day", "id"])
    table.write(map(doc, range(50, 150)))
    pg.call("rescale", "docs", bucket_num=3)
    assert bucket_counts(table) == {("d0",): {3}, ("d1",): {3}}
    pg.call("drop_partition", "docs", partition="day=d0")
    check_both_read(lake, table, range(100, 150))
    assert manifest_magics(table) == {b"ORC"}

    # Java expires by the creation times that we wrote.
    by_update = {"partition.expiration-strategy": "update-time", "partition.expiration-time": "1 h"}
    assert table.with_options(by_update).expire_partitions(datetime(2020, 1, 1)) == []
    assert table.with_options(by_update).expire_partitions(datetime(2100, 1, 1)) == [{"day": "d1"}]


def test_an_orc_manifest_of_several_stripes(lake, pg):
    table = create_with_orc_manifests(lake, {"metadata.stats-mode": "full"})
    rows = "SELECT 'd' || n, n::bigint, repeat(n::text, 3000), n FROM generate_series(1, 140) n"
    pg.run(f"INSERT INTO docs {rows}")
    [manifest] = table.path.glob("manifest/manifest-????????-*")
    assert pyarrow.orc.ORCFile(pyarrow.BufferReader(manifest.read_bytes())).nstripes > 1
    assert pg.rows("TABLE docs") == table.read() == pg.rows(rows)


def test_manifests_stay_avro_where_java_ignores_the_option(lake, pg):
    table = create_with_orc_manifests(lake, DELETION_VECTORS, lake.newest)
    table.write(map(doc, [1, 2]))
    assert pg.delete_where("docs", "id = 1") == 1
    check_both_read(lake, table, [2])
    assert manifest_magics(table) == {b"Obj"}


def check_random_damage(pg, table, path, queries):
    content, rng = path.read_bytes(), Random(1)
    sqlstates = set()
    for _ in range(150):
        damaged = bytearray(content)
        # The metadata at the end is small, and most of the parsing.
        first = rng.choice([0, len(content) * 9 // 10])
        damaged[rng.randrange(first, len(content))] ^= rng.randrange(1, 256)
        path.write_bytes(damaged)
        sqlstates |= {error.sqlstate for error in clean_errors(pg, table, queries)}
    path.write_bytes(content)
    assert DAMAGED in sqlstates


@pytest.mark.parametrize(
    "options",
    [
        ORC | {"file.compression": "none", "orc.row.index.stride": "1000"},
        ORC | {"file.compression": "lzo", "orc.row.index.stride": "1000"},
        AVRO | {"file.compression": "null"},
    ],
    ids=["orc", "orc with lzo", "avro"],
)
def test_random_damage_gives_an_answer_or_a_clean_error(lake, pg, options):
    table = write_every_type(lake, options, 1100)
    [file] = table.data_files()
    queries = ["SELECT count(t) FROM t WHERE id < 99", "SELECT count(t) FROM t WHERE id > 1050"]
    check_random_damage(pg, table, file.path, queries)


def test_random_damage_to_an_orc_manifest(lake, pg):
    table = create_with_orc_manifests(lake, {"manifest.compression": "none"})
    table.write(map(doc, [1, 101, 201]))
    [path] = table.path.glob("manifest/manifest-????????-*")
    check_random_damage(pg, table, path, ["TABLE docs"])
