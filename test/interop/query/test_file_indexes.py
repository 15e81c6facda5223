"""What Paimon's Bloom filter and bitmap indexes let a scan skip, and that no row is lost by it."""

from datetime import datetime

import pytest

from support.checks import DAMAGED, fails
from support.file_indexes import (
    BITMAP,
    BLOOM_FILTER,
    EMBEDDED,
    IN_FILES,
    NO_STATISTICS,
    index_on,
    indexable,
)
from support.judge import Change
from support.judge.layouts import (
    BITMAP64,
    DATA_EVOLUTION,
    DELETION_VECTORS,
    NO_COMPACTION,
    row_groups_of,
)
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows
from support.twins import assert_same, copy_to_heap

SWITCH = "paimon_fdw.enable_file_indexes"
SKIPPED = "Data Files Skipped by Index"
PLAIN = NO_STATISTICS | NO_COMPACTION


def select(pg, condition, columns="id"):
    """The first column of the rows, and the count of skipped files. Both with the switch on."""
    query = f"SELECT {columns} FROM t WHERE {condition}"
    rows, skipped = pg.rows(query), pg.scan_counts(query)[SKIPPED]
    pg.set(SWITCH, False)
    assert (pg.rows(query), pg.scan_counts(query)[SKIPPED]) == (rows, 0), condition
    pg.set(SWITCH, True)
    return [row[0] for row in rows], skipped


def opened_indexes(pg, condition):
    with pg.tracing_files() as trace:
        pg.rows(f"SELECT * FROM t WHERE {condition}")
    return sum(path.name.endswith(".index") for path in trace.read)


@pytest.mark.parametrize(
    ("kind", "settings", "options"),
    [
        (BLOOM_FILTER, {}, IN_FILES),
        (BITMAP, {"version": 1}, EMBEDDED),
        (BITMAP, {"index_block_size": "200 b"}, IN_FILES),
    ],
)
def test_every_type_in_javas_indexes(lake, pg, kind, settings, options):
    columns = indexable(kind)
    table = lake.create(ALL_COLUMNS, options=PLAIN | options | index_on(kind, columns, **settings))
    rows = sample_rows(45)
    table.write(rows[:4])
    table.write(rows[4:])
    table.write([(45, *(-0.0 if name in ("c_float", "c_double") else None for name in SCALARS))])
    copy_to_heap(pg, table)
    for column in columns:
        scalar = SCALARS[column]
        values = [*scalar.edges, rows[-1][list(ALL_COLUMNS).index(column)]]
        constants = [scalar.constant(value) for value in values]
        conditions = [f"= {constant}" for constant in constants]
        conditions += [
            f"IN ({', '.join(constants[1:])})",
            f"NOT IN ({constants[0]}, {constants[1]})",
        ]
        conditions += ["IS NULL", "IS NOT NULL", f"<> {constants[1]}", f"<= {constants[1]}"]
        for condition in conditions:
            assert_same(pg, f"SELECT id FROM @t WHERE {column} {condition}")
        query = f"SELECT id FROM t WHERE {column} = {constants[0]}"
        assert pg.scan_counts(query)[SKIPPED] >= 1, column


def test_orc_does_not_give_back_all_that_was_indexed(lake, pg):
    options = PLAIN | index_on(BITMAP, ["id", "c", "v"]) | {"file.format": "orc"}
    table = lake.create("id INT, c CHAR(4), v VARCHAR(2)", options=options)
    table.write([(1, "a ", "abc")])
    [(_, c, v)] = table.read()
    assert (c, v) == ("a", "ab")
    assert select(pg, "c = 'a'") == select(pg, "v = 'ab'") == ([1], 0)
    assert select(pg, "id = 2") == ([], 1)


@pytest.mark.parametrize("kind", [BLOOM_FILTER, BITMAP])
def test_values_that_are_equal_and_not_the_same(lake, pg, kind):
    columns = "id INT, r FLOAT, c CHAR(4), s STRING, ts TIMESTAMP(9)"
    table = lake.create(columns, options=PLAIN | index_on(kind, ["r", "c", "s", "ts"]))
    table.write([(1, -0.0, "a ", "A", "1969-12-31T23:59:59.999999001")])
    table.write([(2, 0.0, "a", "a", "1970-01-01T00:00:00.000000999")])
    table.write([(3, float("nan"), "b", "b", "1970-01-01T00:00:00.000001")])
    pg.create_collations()
    for condition, expected in {
        "r = 0": ([1, 2], 1),
        "r = '-0'::float8": ([1, 2], 1),
        "r IN ('NaN', 1)": ([3], 2),
        "c = 'a'": ([2], 2),
        "c::char(4) = 'a'::char(4)": ([1, 2], 0),
        "ts = '1969-12-31 23:59:59.999999'": ([1], 2),
        "ts IN ('1970-01-01', '1971-01-01')": ([2], 2),
        "s = 'a' OR c = 'b'": ([2, 3], 1),
        "s = 'a' OR id = 1": ([1, 2], 0),
        "s = 'a' AND c = 'b'": ([], 3),
        "s = 'a' COLLATE english": ([2], 2),
    }.items():
        assert select(pg, condition) == expected, condition
    if pg.has_icu():
        assert select(pg, "s = 'a' COLLATE caseless") == ([1, 2], 0)


def test_only_a_condition_that_an_index_can_answer_opens_one(lake, pg):
    options = index_on(BLOOM_FILTER, ["a"]) | index_on(BITMAP, ["b"]) | PLAIN | IN_FILES
    options |= {"file-index.range-bitmap.columns": "b,id"}
    table = lake.create("id INT, a INT, b STRING", options=options)
    table.write([(1, 1, "x"), (2, 2, None)])
    table.write([(3, 3, "y"), (4, 4, "z")])
    for condition in ["true", "id = 1", "a > 1", "a IS NULL", "a = 1 OR id = 3", "a = id"]:
        assert opened_indexes(pg, condition) == 0, condition
    assert opened_indexes(pg, "a IN (1, 3) AND b <> 'z'") == 2
    for condition, expected in {
        "b IS NULL": ([2], 1),
        "b <> 'x'": ([3, 4], 1),
        "b LIKE '%z'": ([4], 1),
        "b IN ('y', 'x') AND a = 3 AND id > 0": ([3], 1),
    }.items():
        assert select(pg, condition) == expected, condition
    table.set_option("file-index.read.enabled", "false")
    assert opened_indexes(pg, "a = 1") == 0


def test_a_bitmap_skips_row_groups_and_pages(lake, pg):
    options = index_on(BITMAP, ["v", "w"]) | row_groups_of(1000) | PLAIN
    options |= {"parquet.page.row.count.limit": "100", "parquet.page.size.row.check.min": "100"}
    table = lake.create("id INT, v INT, w INT", options=options)
    table.write((n, 5 if n in (1234, 2999) else n % 2 * 9, n % 1000) for n in range(4000))
    assert select(pg, "v = 5") == ([1234, 2999], 0)
    counts = pg.scan_counts("SELECT id FROM t WHERE v = 5")
    assert counts["Row Groups Read"] == 2
    assert select(pg, "v = 5 AND w = 235") == ([], 1)
    assert select(pg, "v = 5 AND w = 999", "count(*)") == ([1], 0)

    ours = lake.create("id INT, v INT", name="ours", options=index_on(BITMAP, ["v"]))
    pg.run("""INSERT INTO ours SELECT n, CASE WHEN n IN (7, 299999) THEN 5 ELSE n % 2 * 9 END
              FROM generate_series(0, 299999) AS n""")
    assert pg.scan_counts("SELECT id FROM ours WHERE v = 5")["Rows in Skipped Pages"] > 200_000
    pg.prefer_parallel_plans(2)
    assert pg.column("SELECT id FROM ours WHERE v = 5") == [7, 299999]
    assert pg.value("SELECT count(*) FROM ours WHERE v = 9") == 149998
    assert ours.read("id", where={"v": 5}) == [(7,), (299999,)]


@pytest.mark.parametrize("options", [{}, BITMAP64 | IN_FILES])
def test_deleted_rows_stay_deleted(lake, pg, options):
    options = options | DELETION_VECTORS | PLAIN | index_on(BITMAP, ["v"])
    table = lake.create("id INT, v STRING", options=options)
    table.write([(0, "b")])
    table.write((n, "a") for n in range(1, 6))
    table.delete("id", [1, 2])
    assert select(pg, "v = 'a'") == ([3, 4, 5], 1)
    assert select(pg, "v = 'a' LIMIT 2") == ([3, 4], 1)
    with pg.transaction():
        assert pg.run("DELETE FROM t WHERE v = 'a' AND id = 4") == 1
        assert select(pg, "v = 'a'", "count(*)") == ([2], 1)
    lake.confirm(table, [(0, "b"), (3, "a"), (5, "a")])


@pytest.mark.parametrize("place", [IN_FILES, EMBEDDED])
def test_a_merge_never_uncovers_an_older_version(lake, pg, place):
    options = index_on(BITMAP, ["v"]) | index_on(BLOOM_FILTER, ["id"]) | PLAIN | place
    options |= {"bucket": "1"}
    table = lake.create("id INT, v STRING", primary_key=["id"], options=options)
    table.write([(1, "old"), (5, "old"), (7, "kept"), (9, "old")])
    table.write([(1, "new"), Change("-D", (9, None))])
    assert select(pg, "v = 'old'") == ([5], 0)
    assert select(pg, "v = 'absent'") == ([], 2)
    assert select(pg, "id = 9") == ([], 0)
    assert select(pg, "id = 7", "v") == (["kept"], 1)

    # No record has the sum.
    options = index_on(BITMAP, ["n"]) | PLAIN | place | {"bucket": "1"}
    options |= {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}
    sums = lake.create("id INT, n INT", name="sums", primary_key=["id"], options=options)
    sums.write([(1, 2)])
    sums.write([(1, 3)])
    assert pg.rows("SELECT * FROM sums WHERE n = 5") == [(1, 5)]
    assert pg.rows("SELECT * FROM sums WHERE n = 2") == []


@pytest.mark.parametrize(("kind", "place"), [(BLOOM_FILTER, IN_FILES), (BITMAP, EMBEDDED)])
def test_changed_columns(lake, pg, kind, place):
    indexed = ["a", "b", "gone", "n", "m", "r", "ts", "s"]
    option = f"file-index.{kind}.columns"
    table = lake.create(
        "id INT, a INT, b INT, gone INT, n INT, m INT, r FLOAT, ts TIMESTAMP(3), s STRING",
        options=PLAIN | place | {option: ",".join(indexed)},
    )
    for n in (1, 2):
        table.write([(n, n, 10 * n, n, -n, n, n / 2, datetime(1969, 1, n), f"0{n}")])
    table.set_option(option, None)
    for old, new in [("a", "x"), ("b", "a"), ("x", "b")]:
        table.rename_column(old, new)
    table.drop_column("gone")
    table.add_column("gone", "INT")
    types = {"n": "BIGINT", "m": "DECIMAL(30, 2)", "r": "DOUBLE", "ts": "TIMESTAMP(9)", "s": "INT"}
    for column, new_type in types.items():
        table.retype_column(column, new_type)
    lake.import_table(table)
    for condition, expected in {
        "a = 10": ([1], 1),
        "b = 2": ([2], 1),
        "gone IS NULL": ([1, 2], 0),
        "n IN (-2, 4294967295)": ([2], 1),
        "m = 2": ([2], 1),
        "r = 0.5": ([1], 1),
        "ts = '1969-01-02'": ([2], 1),
        "s = 1": ([1], 0),
    }.items():
        assert select(pg, condition) == expected, condition


def test_indexes_that_javas_procedure_adds_to_old_files(lake, pg):
    table = lake.create("id INT, a INT, gone INT, b INT, c INT", options=PLAIN | IN_FILES)
    table.write([(1, 1, 0, 10, 100)])
    table.write([(2, 2, 0, 20, 200)])
    table.drop_column("gone")
    table.set_option("file-index.bitmap.columns", "a,b")
    table.seen_by(lake.oldest).ask("FileIndexes.rewrite")
    lake.import_table(table)
    assert select(pg, "a = 2") == ([2], 1)
    assert table.read(where={"b": 20}) == [], "release 2.0 has put c's values into b's index"
    assert select(pg, "b = 20") == ([2], 0)


def test_data_evolution_asks_the_file_that_has_the_column(lake, pg):
    options = DATA_EVOLUTION | PLAIN | index_on(BITMAP, ["v"])
    table = lake.create("id INT, v STRING", options=options)
    table.write([(1, "old"), (2, "old")])
    table.write([(3, "old"), (4, "other")])
    table.update("v", "id", {1: "new", 2: "newer"})
    assert select(pg, "v = 'new'") == ([1], 1)
    assert select(pg, "v = 'old'") == ([3], 2)
    table.set_option("file-index.bitmap.columns", None)
    table.update("v", "id", {3: "new", 4: "new"})
    assert select(pg, "v = 'new'") == ([1, 3, 4], 0)


@pytest.mark.local_files
@pytest.mark.parametrize("kind", [BLOOM_FILTER, BITMAP])
def test_a_damaged_index(lake, pg, kind):
    table = lake.create("id INT, v INT", options=index_on(kind, ["v"]) | IN_FILES)
    table.write([(1, 1), (2, 1), (3, 3)])
    [path] = table.path.rglob("*.index")
    sound = path.read_bytes()
    head_size = int.from_bytes(sound[12:16])
    for damaged in [
        b"",
        sound[:-1],
        b"x" + sound[1:],
        sound[: head_size + 5 * (kind == BITMAP)].ljust(len(sound), b"\xff"),
    ]:
        path.write_bytes(damaged)
        with fails(DAMAGED, path.name):
            pg.run("SELECT * FROM t WHERE v = 1")
    pg.set(SWITCH, False)
    assert pg.column("SELECT id FROM t WHERE v = 1") == [1, 2]
    pg.set(SWITCH, True)

    # A later version is not damage.
    path.write_bytes(sound[:11] + b"\x02" + sound[12:])
    assert select(pg, "v = 2") == ([], 0)


@pytest.mark.s3
def test_on_an_object_store_an_index_is_fetched_only_if_it_can_pay(lake, pg, proxy):
    lake.create("id INT, v STRING", options=index_on(BLOOM_FILTER, ["v"], items=150000, fpp=0.01))
    pg.run("INSERT INTO t SELECT n, md5(n::text) FROM generate_series(1, 150000) AS n")
    pg.run("INSERT INTO t SELECT -n, md5((-n)::text) FROM generate_series(1, 100) AS n")
    query = "SELECT id FROM t WHERE v = md5('-7')"
    proxy.take_requests()
    counts = pg.scan_counts(query)
    assert (counts[SKIPPED], counts["Actual Rows"]) == (1, 1)
    assert sum(request.path.endswith(".index") for request in proxy.take_requests()) == 1
    assert pg.column("SELECT id FROM t WHERE v = md5('7')") == [7]
    pg.set(SWITCH, False)
    assert counts["Bytes Fetched"] < pg.scan_counts(query)["Bytes Fetched"] / 4
