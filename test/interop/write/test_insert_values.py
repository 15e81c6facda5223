"""The values that INSERT and COPY store, and the files that hold them."""

from datetime import date, datetime, time
from decimal import Decimal

import pyarrow.parquet
import pytest

from support.checks import fails, unchanged
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.tables import create_keyed


def test_java_reads_every_type_and_its_filters_find_the_edges(lake, pg):
    table = lake.create(ALL_COLUMNS)
    rows = sample_rows(200)
    # Small files have tight bounds, so a wrong bound loses a row.
    with pg.transaction():
        for part in (rows[:1], rows[1:3], rows[3:5], rows[5:]):
            pg.copy("t", part)
    lake.confirm(table, rows)
    for place, (column, scalar) in enumerate(SCALARS.items(), start=1):
        for value in [*scalar.edges, None]:
            expected = [(row[0],) for row in rows if row[place] == value]
            if expected:
                assert table.read("id", where={column: value}) == expected, (column, value)
    table.compact()
    lake.confirm(table, rows)


def test_columns_of_nothing_but_nulls(lake, pg):
    table = lake.create(ALL_COLUMNS)
    pg.run("INSERT INTO t (id) VALUES (1), (2)")
    lake.confirm(table, [(n, *[None] * len(SCALARS)) for n in (1, 2)])
    for column in SCALARS:
        assert table.read("id", where={column: None}) == [(1,), (2,)], column


def test_every_type_as_a_partition(lake, pg):
    for column, scalar in SCALARS.items():
        if scalar.postgres_type == "bytea":
            continue
        columns = {"p": scalar.paimon_type, "n": "INT"}
        table = lake.create(columns, name=column, partitioned_by=["p"])
        rows = [(value, n) for n, value in enumerate([*scalar.edges[:3], scalar.edges[-1], None])]
        pg.copy(column, rows)
        assert table.read("n") == [(n,) for _, n in rows], column
        assert pg.rows(f"TABLE {column}") == table.read(), column


@pytest.mark.parametrize("value", [2e23, 5e-324, 0.1 + 0.2])
def test_a_partition_whose_folder_depends_on_javas_version(lake, pg, value):
    table = lake.create("p DOUBLE, n INT", partitioned_by=["p"])
    with unchanged(table), fails("0A000", "partition"):
        pg.insert("t", [(value, 1)])


@pytest.mark.local_files
def test_wide_decimals_in_several_row_groups(lake, pg):
    table = lake.create("d DECIMAL(38, 0)", options={"parquet.block.size": "1"})
    values = [1, 256, -1, 10**30]
    pg.copy("t", ((value,) for value in values for _ in range(2048)))
    [file] = table.data_files()
    assert pyarrow.parquet.ParquetFile(file.path).num_row_groups == 4
    for value in values:
        assert pg.value(f"SELECT count(*) FROM t WHERE d = {value}") == 2048
        assert len(table.read(where={"d": Decimal(value)})) == 2048


@pytest.mark.local_files
def test_pages_dictionaries_and_statistics(lake, pg):
    table = lake.create("id BIGINT, few STRING, growing STRING, sparse INT")
    # The dictionary of "growing" pays at first, and then overflows.
    query = """
        SELECT n::bigint, 'v' || n % 3,
               repeat(md5((n / CASE WHEN n < 25000 THEN 9 ELSE 1 END)::text), 2),
               CASE WHEN n > 45000 THEN n / 100 END
        FROM generate_series(1, 60000) AS n
    """
    pg.run(f"INSERT INTO t {query}")
    rows = pg.rows(query)
    [file] = table.data_files()
    parquet = pyarrow.parquet.ParquetFile(file.path, page_checksum_verification=True)
    assert list(zip(*parquet.read().to_pydict().values(), strict=True)) == rows

    for place in range(4):
        chunk = parquet.metadata.row_group(0).column(place)
        values = [row[place] for row in rows if row[place] is not None]
        assert chunk.compression == "ZSTD"
        assert chunk.has_column_index
        assert chunk.has_offset_index
        assert chunk.has_dictionary_page == (place > 0)
        assert (chunk.statistics.min, chunk.statistics.max) == (min(values), max(values))
        assert chunk.statistics.null_count == len(rows) - len(values)
    for n in (0, 19_999, 20_000, 59_999):
        assert table.read(where={"id": rows[n][0]}) == [rows[n]]
        assert rows[n] in table.read(where={"growing": rows[n][2]})
    assert len(table.read("id", where={"sparse": 500})) == 100


def test_files_roll_at_the_target_size(lake, pg):
    table = lake.create("s STRING", options={"target-file-size": "128 kb"})
    pg.run("INSERT INTO t SELECT md5(n::text) FROM generate_series(1, 30000) AS n")
    files = table.data_files()
    assert len(files) > 2
    assert max(file.size for file in files) < 2 * 128 * 1024
    assert sum(file.row_count for file in files) == 30000


def test_files_roll_at_the_target_row_count(lake, pg):
    table = lake.create("n INT", options={"target-file-row-num": "1000"})
    pg.run("INSERT INTO t SELECT generate_series(1, 2500)")
    assert sorted(file.row_count for file in table.data_files()) == [500, 1000, 1000]
    lake.confirm(table, [(n,) for n in range(1, 2501)])


@pytest.mark.parametrize("mode", ["none", "counts", "truncate(2)", "full"])
def test_statistics_modes(lake, pg, mode):
    options = {"metadata.stats-mode": mode, "fields.n.stats-mode": "none"}
    table = lake.create("n INT, s STRING", options=options)
    pg.insert("t", [(1, "aaaa"), (2, "zzzz"), (3, None)])
    for row in table.read():
        assert table.read(where={"s": row[1], "n": row[0]}) == [row]
    assert len(table.read()) == 3


@pytest.mark.parametrize(
    ("paimon_type", "postgres_type", "value", "sqlstate"),
    [
        ("DECIMAL(9, 2)", "numeric", "'NaN'", "22003"),
        ("DECIMAL(38, 0)", "numeric", "'-Infinity'", "22003"),
        ("DECIMAL(38, 0)", "numeric", "1e38", "22003"),
        ("DECIMAL(4, 2)", "numeric", "99.995", "22003"),
        ("DECIMAL(18, 0)", "numeric", "18446744073709551617", "22003"),
        ("TINYINT", "smallint", "128", "22003"),
        ("INT", "bigint", "2147483648", "22003"),
        ("FLOAT", "double precision", "1e39", "22003"),
        ("FLOAT", "double precision", "1e-60", "22003"),
        ("TIMESTAMP(3)", "timestamp", "'infinity'", "22008"),
        ("TIMESTAMP(6)", "timestamp", "'294276-01-01'", "22008"),
        ("TIMESTAMP(9)", "timestamp", "'-infinity'", "22008"),
        ("DATE", "date", "'infinity'", "22008"),
        ("TIME(3)", "time", "'24:00'", "22008"),
        ("VARCHAR(2)", "text", "'abc'", "22001"),
        ("VARBINARY(2)", "bytea", "'abc'", "22001"),
        ("INT NOT NULL", "integer", "NULL", "23502"),
    ],
)
def test_a_value_that_does_not_fit(lake, pg, paimon_type, postgres_type, value, sqlstate):
    table = lake.create({"c": paimon_type})
    lake.declare("loose", f"c {postgres_type}", "t")
    with unchanged(table), fails(sqlstate, '"c"'):
        pg.run(f"INSERT INTO loose VALUES ({value})")


def test_a_bare_varbinary_has_no_length(lake, pg):
    table = lake.create({"b": "VARBINARY", "list": {"type": "ARRAY", "element": "VARBINARY"}})
    pg.run("INSERT INTO t VALUES ('abc', '{de}')")
    lake.confirm(table, [(b"abc", [b"de"])])


def test_a_date_before_christ(lake, pg):
    table = lake.create("n INT, d DATE")
    pg.run("INSERT INTO t VALUES (1, '0044-03-15 BC'), (2, '2024-02-29')")
    assert pg.column("SELECT d::text FROM t") == ["0044-03-15 BC", "2024-02-29"]
    assert table.read("n", where={"d": "-0043-03-15"}) == [(1,)]
    assert table.read("d", where={"n": 2}) == [(date(2024, 2, 29),)]


@pytest.mark.parametrize(
    ("name", "postgres_type", "values"),
    [
        (
            "DECIMAL(9, 2)",
            "numeric",
            ["1.005", "-1.005", "0.00499", "1e-30", "1234567.894", "-20", "0.5"],
        ),
        ("DECIMAL(30, 5)", "numeric", ["0.000005", "-99999999999999999999.999995"]),
        ("TIME(0)", "time", ["12:00:00.5", "12:00:00.499999"]),
        ("TIMESTAMP(0)", "timestamp", ["2024-01-01 00:00:00.5", "1960-01-01 00:00:00.5"]),
        ("TIMESTAMP(3)", "timestamp", ["2024-01-01 00:00:00.0005", "1960-01-01 00:00:00.0005"]),
        ("TIMESTAMP(4)", "timestamp", ["2024-01-01 00:00:00.12345"]),
    ],
)
def test_extra_digits_are_rounded_as_by_a_postgres_column(lake, pg, name, postgres_type, values):
    table = lake.create({"c": name})
    lake.declare("loose", f"c {postgres_type}", "t")
    pg.run(f"CREATE TEMPORARY TABLE heap (c {name})")
    for relation in ("loose", "heap"):
        pg.insert(relation, [(value,) for value in values])
    lake.confirm(table, pg.rows("TABLE heap"))


def test_values_beyond_their_type_that_java_stored_can_be_updated_and_deleted(lake, pg):
    table = create_keyed(lake, "k TIMESTAMP(0), at TIME(0), s VARCHAR(2), n INT")
    key, at = datetime(2024, 1, 1, 0, 0, 0, 500_000), time(1, 2, 3, 400_000)
    table.write([(key, at, "too long", 1)])
    lake.declare("loose", "k timestamp, at time, s text, n integer", "t")
    pg.run("UPDATE loose SET n = 2")
    assert table.read() == [(key, at, "too long", 2)]
    pg.run("DELETE FROM loose")
    assert table.read() == []


def test_columns_that_the_foreign_table_lacks_are_null(lake, pg):
    table = lake.create("a INT, b STRING, c INT")
    lake.declare("narrow", "c integer, a integer", "t")
    pg.insert("narrow", [(3, 1)])
    lake.confirm(table, [(1, None, 3)])
