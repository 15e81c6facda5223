"""The Bloom filter and bitmap indexes that we write, as Java reads and writes them."""

import pytest

from support.checks import BAD_ARGUMENT, fails, files_of, unchanged
from support.file_indexes import (
    BITMAP,
    BLOOM_FILTER,
    EMBEDDED,
    IN_FILES,
    NO_STATISTICS,
    ask_index,
    file_indexes,
    index_on,
    indexable,
)
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.reclaiming import expire, make_old, remove_orphans
from support.scalars import ALL_COLUMNS, SCALARS, sample_rows

BOTH_ON_V = index_on(BLOOM_FILTER, ["v"]) | index_on(BITMAP, ["v"])


def written_by_both(lake, columns, options, rows):
    ours = lake.create(columns, options=options)
    javas = lake.create(columns, name="javas", options=options)
    javas.write(rows)
    lake.pg.run("INSERT INTO t TABLE javas")
    return ours, javas


def extra_files(table):
    return sorted(path.name for path in table.path.rglob("*.index"))


@pytest.mark.parametrize(
    ("kind", "settings"),
    [(BLOOM_FILTER, {}), (BITMAP, {"version": 1}), (BITMAP, {"index_block_size": "200 b"})],
)
def test_java_finds_every_value_of_every_type(lake, kind, settings):
    columns = indexable(kind)
    rows = sample_rows(120)
    rows.append((120, *(-0.0 if name in ("c_float", "c_double") else None for name in SCALARS)))
    ours, javas = written_by_both(lake, ALL_COLUMNS, index_on(kind, columns, **settings), rows)
    [[our_file], [java_file]] = map(file_indexes, (ours, javas))
    if kind == BLOOM_FILTER:
        assert our_file["indexes"] == java_file["indexes"]
    for column in columns:
        at = list(ALL_COLUMNS).index(column)
        values = [row[at] for row in [*rows, *sample_rows(40)[-10:]]]
        answers = ask_index(ours, column, values)
        assert answers == ask_index(javas, column, values), column
        assert all(
            answer is True or position in answer for position, answer in enumerate(answers[:121])
        )
    for judge in (lake.oldest, lake.newest):
        assert ours.seen_by(judge).read("id", where={"c_string": "1234567"}) == [(4,)]


@pytest.mark.parametrize(
    ("options", "values", "is_embedded"),
    [
        ({"file-index.bloom-filter.columns": " v🙂 "}, range(50), False),
        (index_on(BLOOM_FILTER, ["v🙂"], items=33, fpp=0.3), [None], True),
        (index_on(BITMAP, ["v🙂"]), [None, None], True),
        (index_on(BITMAP, ["v🙂"]), [3, None, 1, 1, 2, 3], True),
        (index_on(BITMAP, ["v🙂"], version=1), [3, None, 1, None, 1, 2, 3], True),
        (index_on(BITMAP, ["v🙂"], index_block_size="64b"), range(900, -900, -7), False),
        (
            index_on(BITMAP, ["v🙂"]),
            [n // 3000 + n % 2 * 4 * (n < 5000) for n in range(9000)],
            False,
        ),
    ],
)
def test_the_bytes_are_javas(lake, options, values, is_embedded):
    """Java's hash table keeps small integers in order."""
    ours, javas = written_by_both(lake, {"v🙂": "INT"}, options, [(value,) for value in values])
    [file] = file_indexes(ours)
    assert [file] == file_indexes(javas)
    assert file["is_embedded"] == is_embedded
    assert extra_files(ours) == [f"{ours.data_files()[0].path.name}.index"] * (not is_embedded)


def test_the_keys_of_a_map(lake):
    options = {
        "file-index.bloom-filter.columns": "m[a],m[b],m[absent]",
        "file-index.bloom-filter.m.items": "20",
        "file-index.bloom-filter.m[b].items": "50",
        "file-index.bitmap.columns": "m[a]",
    }
    columns = {"m": {"type": "MAP", "key": "STRING NOT NULL", "value": "INT"}}
    maps = [{"a": 1, "b": 2}, None, {}, {"b": None, "a": 2}, {"c": 7, "a": 1}]
    ours, javas = written_by_both(lake, columns, options, [(each,) for each in maps])
    [file] = file_indexes(ours)
    assert len(file["indexes"]) == 4
    assert file["indexes"] == file_indexes(javas)[0]["indexes"]


def test_a_bitmap_larger_than_memory_is_sorted_on_disk(lake, pg):
    table = lake.create("v STRING", options=BOTH_ON_V)
    pg.set("maintenance_work_mem", "1MB")
    pg.set("log_temp_files", 0)
    pg.set("client_min_messages", "log")
    pg.run("INSERT INTO t SELECT 'v' || n % 30000 FROM generate_series(0, 49999) AS n")
    assert any("temporary file" in message.primary for message in pg.take_messages("LOG"))
    values = [f"v{n}" for n in range(0, 30000, 499)]
    expected = [list(range(n, 50000, 30000)) for n in range(0, 30000, 499)]
    assert ask_index(table, "v", [*values, "v", "w"]) == [*expected, [], []]
    assert pg.column("SELECT count(*) FROM t WHERE v IN ('v7', 'v29999', 'v')") == [3]

    # Java could not write a value that is longer than a block, but reads it.
    long = lake.create("v STRING", name="long", options=index_on(BITMAP, ["v"]))
    values = ["a", "b" * 20000, "c"]
    pg.insert("long", [(value,) for value in values])
    assert ask_index(long, "v", values) == [[0], [1], [2]]


@pytest.mark.parametrize(
    ("primary_key", "options"),
    [
        ([], DELETION_VECTORS | IN_FILES),
        ([], DELETION_VECTORS | DATA_EVOLUTION | EMBEDDED),
        (["k"], {"bucket": "1", "changelog-producer": "input"} | IN_FILES),
        (["k"], {"bucket": "1"} | EMBEDDED),
        (["k"], {"bucket": "1", "changelog-producer": "lookup"} | DELETION_VECTORS | IN_FILES),
    ],
)
def test_every_data_file_gets_them_and_an_erased_value_leaves_them(lake, pg, primary_key, options):
    options = options | BOTH_ON_V | NO_STATISTICS | {"manifest.compression": "null"}
    table = lake.create("k INT, v STRING", primary_key=primary_key, options=options)
    rows = [(k, f"v{k % 3}") for k in range(1, 9)]

    def confirm():
        assert {tuple(sorted(file["indexes"])) for file in file_indexes(table)} == {
            ("bitmap v", "bloom-filter v")
        }
        for value in ("v0", "v1", "v2"):
            assert table.read(where={"v": value}) == [row for row in rows if row[1] == value]
        assert pg.take_messages("WARNING") == []

    pg.insert("t", [(0, "the secret"), *rows[:4]])
    pg.insert("t", rows[4:])
    pg.run("DELETE FROM t WHERE v = 'the secret'")
    confirm()
    assert not any(name.startswith("changelog") for name in extra_files(table))
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        pg.insert("t", [(20, "v0")])
    pg.call("materialize_deletion_vectors", "t", force=True)
    confirm()
    if primary_key:
        table.set_option("bucket", "2")
        pg.call("rescale", "t", 2, force=True)
        confirm()
    expire(pg, table)
    make_old(*table.path.rglob("*"))
    assert remove_orphans(pg, table) == []
    in_files = options.items() >= IN_FILES.items()
    assert extra_files(table) == sorted(
        f"{file.path.name}.index" for file in table.data_files() if in_files
    )
    assert [path for path, data in files_of(table).items() if b"the secret" in data] == []
    confirm()
    lake.confirm_and_build_on(table, rows, (30, "v3"))


@pytest.mark.also_on_s3
def test_a_rewrite_that_fails_or_is_rolled_back_leaves_no_index_file(lake, pg):
    """Some files of one series have an index file, and others an embedded index."""
    options = index_on(BITMAP, ["v"]) | {
        "bucket": "1",
        "bucket-key": "k",
        "target-file-size": "1kb",
    }
    table = lake.create("k INT, v STRING, n STRING", options=options)
    pg.run("INSERT INTO t SELECT 0, 'a', '1' FROM generate_series(1, 5000)")
    pg.run("INSERT INTO t SELECT 0, md5(n::text), '1' FROM generate_series(1, 5000) AS n")
    pg.set("min_parallel_table_scan_size", 0)
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        before = extra_files(table)
        pg.call("rescale", "t", 2, force=True)
        assert len(extra_files(table)) > len(before)
    pg.insert("t", [(0, "z", "no number")])
    table.retype_column("n", "INT")
    lake.import_table(table)
    with unchanged(table), fails("22018"):
        pg.call("rescale", "t", 2, force=True)


def test_a_lookup_finds_its_keys_by_their_index(lake, pg):
    options = index_on(BLOOM_FILTER, ["k"]) | index_on(BITMAP, ["k", "v"]) | DELETION_VECTORS
    table = lake.create("k INT, v STRING", primary_key=["k"], options=options | {"bucket": "1"})
    table.write([(1, "a"), (5, "a"), (9, "a")])
    pg.insert("t", [(2, "b"), (8, "b")])
    pg.insert("t", [(5, "c"), (8, "c"), (4, "c")])
    pg.run("DELETE FROM t WHERE v = 'b'")
    assert table.read(where={"v": "a"}) == [(1, "a"), (9, "a")]
    rows = [(1, "a"), (4, "c"), (5, "c"), (8, "c"), (9, "a")]
    lake.confirm_and_build_on(table, rows, (3, "d"))


def test_the_index_files_of_workers_go_too(lake, pg):
    options = BOTH_ON_V | IN_FILES
    table = lake.create("p INT, v STRING, n STRING", partitioned_by=["p"], options=options)
    for _ in range(2):
        pg.run("INSERT INTO t SELECT n % 4, n, '1' FROM generate_series(1, 40000) AS n")
    pg.set("min_parallel_table_scan_size", 0)
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        pg.call("compact", "t")
        assert len(extra_files(table)) == 12
    pg.insert("t", [(3, "a", "no number")])
    table.retype_column("n", "INT")
    lake.import_table(table)
    with unchanged(table), fails("22018"):
        pg.call("compact", "t")


def test_old_files_get_an_index_as_the_manual_says(lake, pg):
    table = lake.create("v INT")
    pg.insert("t", [(1,), (3,)])
    pg.call("set_options", "t", {"file-index.bitmap.columns": "v"})
    assert pg.call("compact", "t") == []
    pg.call("set_options", "t", {"compaction.force-rewrite-all-files": "true"})
    pg.call("compact", "t")
    assert ask_index(table, "v", [1, 2, 3]) == [[0], [], [1]]
    lake.confirm_and_build_on(table, [(1,), (3,)], (2,))


def test_options_that_java_would_fail_on(lake, pg):
    table = lake.create("v INT, d DECIMAL(9, 2), b BOOLEAN", options=BOTH_ON_V)
    for key, value, words in [
        ("bitmap.columns", "v,nothing", "unknown column"),
        ("bitmap.columns", "v,,b", "unknown column"),
        ("bitmap.columns", "v,d", "DECIMAL"),
        ("bitmap.columns", "v[k]", "not a MAP"),
        ("bloom-filter.columns", "v,b", "BOOLEAN"),
        ("bloom-filter.v.items", "0", "positive"),
        ("bloom-filter.v.items", "2000000000", "256 MB"),
        ("bloom-filter.v.fpp", "1.5", "at most 1"),
        ("bloom-filter.b.fpp", "0.5", "does not name"),
        ("bitmap.v.version", "3", "1 or 2"),
        ("bitmap.v.index-block-size", "large", "size"),
    ]:
        with fails(BAD_ARGUMENT, key, words):
            pg.call("set_options", "t", {f"file-index.{key}": value})

    # Java accepts this one, and then cannot write.
    table.set_option("file-index.bitmap.v.version", "3")
    pg.insert("t", [(1, None, None)])
    [warning] = pg.take_messages("WARNING")
    assert "file-index.bitmap.v.version" in warning.primary
    assert [list(file["indexes"]) for file in file_indexes(table)] == [["bloom-filter v"]]
    pg.call("set_options", "t", {"file-index.bitmap.v.version": None})
    pg.insert("t", [(2, None, None)])
    assert pg.take_messages("WARNING") == []
