"""What paimon.compact and materialize_deletion_vectors make of each kind of table."""

import random

import pytest

from support.checks import WRONG_STATE, fails, unchanged
from support.judge import Change
from support.judge.layouts import BITMAP64, DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.seeds import SEEDS
from support.tables import (
    DOC_LAYOUTS,
    ORDERS,
    bucket_counts,
    commit_stray_orders,
    create_docs,
    create_keyed,
    create_orders,
    doc,
    docs_without,
)

MATERIALIZE = "materialize_deletion_vectors"
BOTH = ["compact", MATERIALIZE]
EVOLVING = DATA_EVOLUTION | DELETION_VECTORS
TRACKED = {"row-tracking.enabled": "true"} | DELETION_VECTORS
BUCKETED = {"bucket": "2", "bucket-key": "id"} | DELETION_VECTORS | NO_COMPACTION


def counts(record):
    return tuple(record[f"{n}_{when}"] for n in ("files", "rows") for when in ("before", "after"))


def paths(table):
    return {file.path for file in table.data_files()}


def tracking(table):
    return table.system("row_tracking").read("id", "_ROW_ID", "_SEQUENCE_NUMBER")


@pytest.mark.parametrize("layout", [*DOC_LAYOUTS.values(), TRACKED, EVOLVING | BITMAP64])
def test_materializing_rewrites_only_the_files_with_dead_rows(lake, pg, layout):
    docs = create_docs(lake, layout)
    before = {file.path: file for file in docs.data_files()}
    pg.delete_where("docs", "id IN (11, 15)")
    [touched] = [vector.data_file for vector in docs.deletion_vectors()]

    with unchanged(docs):
        [rehearsal] = pg.call(MATERIALIZE, "docs", dry_run=True)
    [result] = pg.call(MATERIALIZE, "docs")
    assert counts(rehearsal) == (2, None, 20, 18)
    assert counts(result) == (2, 2, 20, 18)
    assert result["partition"] == {"day": "d0"}
    assert result["bytes_after"] == sum(f.size for f in docs.data_files() if f.partition == ("d0",))
    assert [path.name for path in before.keys() - paths(docs)] == [touched]
    assert docs.index_files() == []
    assert docs.snapshot()["totalRecordCount"] == 28
    with unchanged(docs):
        assert pg.call(MATERIALIZE, "docs") == []
    lake.confirm_and_build_on(docs, docs_without([11, 15]), doc(99))


@pytest.mark.also_on_s3
def test_materialized_rows_get_the_ids_that_java_gives(lake, pg, docs):
    twin = lake.create(
        "day STRING, id BIGINT, url STRING, score INT", partitioned_by=["day"], options=EVOLVING
    )
    for group in (range(10), range(10, 20), range(100, 110)):
        twin.write(map(doc, group))
    for table in (docs, twin):
        table.update("score", "id", {101: -1})
        table.delete("id", [100, 105])
    twin.prepare_materialization().commit()
    with pg.transaction():
        pg.call(MATERIALIZE, "docs")
        own = pg.rows('SELECT id, "_ROW_ID", "_SEQUENCE_NUMBER" FROM "docs$row_tracking"')
    assert own == tracking(docs) == tracking(twin)
    assert docs.snapshot()["nextRowId"] == twin.snapshot()["nextRowId"] == 38
    lake.confirm(docs, twin.read())


@pytest.mark.parametrize("function", BOTH)
def test_without_data_evolution_rows_keep_their_ids(lake, pg, function):
    docs = create_docs(lake, TRACKED)
    for doomed in ([3, 12], [4]):
        docs.delete("id", doomed)
        before = tracking(docs)
        pg.call(function, "docs")
        assert tracking(docs) == tracking(docs.seen_by(lake.oldest)) == before
        assert (
            pg.rows('SELECT id, "_ROW_ID", "_SEQUENCE_NUMBER" FROM "docs$row_tracking"') == before
        )
    assert docs.read(where={"id": 13}) == pg.rows("SELECT * FROM docs WHERE id = 13") == [doc(13)]
    lake.confirm_and_build_on(docs, docs_without([3, 4, 12]), doc(99))


@pytest.mark.parametrize("layout", DOC_LAYOUTS.values(), ids=DOC_LAYOUTS)
def test_a_partition_whose_rows_are_all_dead_disappears(lake, pg, layout):
    docs = create_docs(lake, layout)
    pg.delete_where("docs", "id >= 100 OR id = 0")
    [result] = pg.call(MATERIALIZE, "docs", "day=d1")
    assert counts(result) == (1, 0, 10, 0)
    assert [file.partition for file in docs.index_files()] == [("d0",)]
    lake.confirm_and_build_on(docs, docs_without([0, *range(100, 110)]), doc(199))


def picture(n):
    return (n, None if n % 4 == 0 else b"x" * (n * 37 % 500), f"note {n}", str(n).encode())


@pytest.mark.also_on_s3
@pytest.mark.parametrize("function", BOTH)
def test_blobs_stay_with_their_rows(lake, pg, function):
    options = EVOLVING | {"blob.target-file-size": "1 kb"}
    table = lake.create("id INT, image BLOB, note STRING, thumbnail BLOB", options=options)
    for group in (range(30), range(30, 60), range(60, 70)):
        table.write(map(picture, group))
    table.update("image", "id", {2: b"new", 33: None})
    table.update("note", "id", {5: "new"})
    pg.run("DELETE FROM t WHERE id IN (0, 7, 29, 31)")
    rows, old = table.read(), paths(table)
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        pg.call(function, "t")
        assert pg.rows("TABLE t") == rows

    pg.call(function, "t")
    kept = [file for file in table.data_files() if file.path in old]
    if function == "compact":
        assert {file.path for file in kept} == {path for path in old if path.suffix == ".blob"}
    else:
        assert {60 <= file.first_row_id < 70 for file in kept} == {True}
    lake.confirm_and_build_on(table, rows, picture(70))


@pytest.mark.local_files
def test_a_blob_larger_than_one_read(lake, pg):
    table = lake.create("id INT, image BLOB", options=EVOLVING)
    image = "repeat(md5(n::text), n * 70000)::bytea"
    pg.run(f"INSERT INTO t SELECT n, {image} FROM generate_series(0, 4) AS n")
    pg.run("DELETE FROM t WHERE id = 1")
    digests = pg.rows("SELECT id, md5(image) FROM t")
    pg.call(MATERIALIZE, "t")
    assert pg.rows("SELECT id, md5(image) FROM t") == digests

    [blobs] = [path for path in paths(table) if path.suffix == ".blob"]
    content = bytearray(blobs.read_bytes())
    content[-100] ^= 1
    blobs.write_bytes(content)
    pg.run("DELETE FROM t WHERE id = 2")
    with unchanged(table), fails("XX001", "checksum", blobs.name):
        pg.call(MATERIALIZE, "t")


@pytest.mark.parametrize("function", BOTH)
def test_columns_that_were_added_dropped_and_retyped(lake, pg, function):
    table = lake.create("id INT, old STRING, n INT", options=EVOLVING)
    table.write((n, "old", n) for n in range(5))
    table.drop_column("old")
    table.retype_column("n", "BIGINT")
    table.add_column("image", "BLOB")
    table.write((n, 2**40, b"image") for n in range(5, 10))
    table.write((n, 2**41, b"other") for n in range(10, 15))
    table.delete("id", [1, 6])
    lake.import_table(table)
    rows = table.read()
    assert len(pg.call(function, "t")) == 1
    lake.confirm(table, rows)


@pytest.mark.parametrize("added_first", [True, False])
def test_the_files_of_a_dropped_blob_column_keep_groups_apart(lake, pg, added_first):
    table = lake.create("id INT, image BLOB", options=EVOLVING)
    if not added_first:
        table.write([(0, b"0")])
    table.add_column("scan", "BLOB")
    for n in (1, 2):
        table.write([(n, b"image", b"scan")])
    table.drop_column("scan")
    for n in (3, 4):
        table.write([(n, b"image")])
    rows = table.read()
    pg.call("compact", "t")
    lake.confirm(table, rows)
    assert len([path for path in paths(table) if path.suffix == ".parquet"]) == 3 - added_first


def test_only_materializing_drops_global_indexes_and_says_so(lake, pg, docs):
    docs.add_global_index_entry("url")
    indexes = docs.index_files()
    pg.call("compact", "docs")
    assert docs.index_files() == indexes
    pg.delete_where("docs", "id = 3")
    assert pg.take_messages("WARNING") == []

    pg.call(MATERIALIZE, "docs")
    [warning] = pg.take_messages("WARNING")
    assert "day=d0" in warning.primary
    assert '"url"' in warning.detail
    assert docs.index_files() == [index for index in indexes if index.partition != ("d0",)]


@pytest.mark.parametrize("bits", [{}, BITMAP64], ids=["32", "64"])
def test_column_files_are_folded_and_their_vectors_carried(lake, pg, bits):
    groups = [range(10), range(10, 20), range(100, 110), range(20, 30), range(110, 120), [30]]
    docs = create_docs(lake, EVOLVING | bits, groups)
    docs.update("score", "id", {3: -1, 104: -2})
    pg.delete_where("docs", "id IN (0, 12, 19, 21, 105)")
    rows = docs.system("row_tracking").read("id", "score", "_ROW_ID")

    results = pg.call("compact", "docs")
    assert [counts(result)[1:] for result in results] == [(3, 31, 31), (2, 20, 20)]
    assert sorted(vector.positions for vector in docs.deletion_vectors()) == [[0, 12, 19], [1], [5]]
    assert docs.system("row_tracking").read("id", "score", "_ROW_ID") == rows
    assert pg.call("compact", "docs") == []
    docs.update("score", "id", {3: -3})
    assert pg.value("SELECT score FROM docs WHERE id = 3") == -3
    lake.confirm_and_build_on(docs, docs.read(), doc(99))


@pytest.mark.parametrize("function", BOTH)
def test_a_bucketed_append_table_keeps_its_buckets_and_order(lake, pg, function):
    docs = create_docs(lake, BUCKETED, [range(n, n + 10) for n in range(0, 40, 10)])
    docs.delete("id", [11, 12, 13, 35])
    in_order = docs.ask("read", columns=["id"], where={})
    pg.call(function, "docs")
    assert docs.ask("read", columns=["id"], where={}) == in_order
    assert docs.index_files() == []
    assert len(docs.data_files()) == (2 if function == "compact" else 8)
    assert docs.read(where={"id": 14}) == [doc(14)]
    lake.confirm_and_build_on(docs, [doc(n) for (n,) in in_order], doc(99))


def test_large_append_files_stay_and_small_ones_fill_the_target_size(lake, pg):
    table = lake.create("n INT, text STRING", options={"target-file-size": "20 kb"})
    insert = "INSERT INTO t SELECT n, md5(n::text) FROM generate_series(1, {}) AS n"
    pg.run(insert.format(1000))
    large = paths(table)
    for _ in range(12):
        pg.run(insert.format(150))
    rows = table.read()
    [result] = pg.call("compact", "t")
    assert 3 <= result["files_after"] <= 5
    assert large < paths(table)
    lake.confirm(table, rows)


@pytest.mark.parametrize("function", BOTH)
def test_a_keyed_bucket_becomes_one_run_at_the_top_level(lake, pg, function):
    orders = create_orders(lake, NO_COMPACTION)
    changes = orders.stream(1)
    [rehearsal] = pg.call(function, "orders", {"tenant": 1}, dry_run=True)
    [result] = pg.call(function, "orders", "tenant=1")
    assert counts(rehearsal) == (6, None, 143, None)
    assert counts(result) == (6, 2, 143, 90)
    ours = [file for file in orders.data_files() if file.partition == (1,)]
    assert {(file.level, file.delete_row_count) for file in ours} == {(5, 0)}
    # The other tenant still awaits a compactor.
    assert pg.rows("SELECT * FROM paimon.last_commits()") == [
        (f"{lake.name}.orders", snapshot_id, "OVERWRITE") for snapshot_id in (4, 5)
    ]
    assert orders.stream(1) == changes

    orders.compact((2,))
    sequences = {
        tenant: sorted(
            (f.min_sequence, f.max_sequence)
            for f in orders.data_files()
            if f.partition == (tenant,)
        )
        for tenant in (1, 2)
    }
    assert sequences[1] == sequences[2]
    lake.confirm_and_build_on(orders, ORDERS, (1, 500, "new"))


def test_a_rescaled_partition_is_compacted_under_its_own_count(lake, pg, orders):
    pg.call("rescale", "orders", bucket_num=5, partition="tenant=1")
    pg.run("UPDATE orders SET status = 'gone' WHERE id < 50")
    rows = orders.read()
    pg.call("compact", "orders")
    assert bucket_counts(orders) == {(1,): {5}, (2,): {2}}
    assert len(orders.data_files()) == 7
    assert orders.read(where={"tenant": 1, "id": 7}) == [(1, 7, "gone")]
    lake.confirm(orders, rows)


def test_a_large_file_that_overlaps_nothing_only_changes_its_level(lake, pg):
    table = create_keyed(lake, options={"target-file-size": "20 kb"} | NO_COMPACTION)
    insert = "INSERT INTO t SELECT n, md5(n::text) FROM generate_series({}, {}) AS n"
    pg.run(insert.format(1000, 1999))
    [large] = paths(table)
    for first in (1, 5, 3000, 3005):
        pg.run(insert.format(first, first + 9))
    rows = table.read()
    [result] = pg.call("compact", "t")
    assert counts(result) == (5, 3, 1040, 1029)
    assert {file.level for file in table.data_files()} == {5}
    table.expire_snapshots()
    assert large in paths(table)
    lake.confirm_and_build_on(table, rows, (0, "new"))


@pytest.mark.also_on_s3
def test_a_delete_from_a_keyed_table_with_vectors_takes_effect(lake, pg):
    orders = create_orders(lake, DELETION_VECTORS)
    assert orders.deletion_vectors()
    pg.run("DELETE FROM orders WHERE tenant = 1 AND id = 1")
    pg.call(MATERIALIZE, "orders", force=True)
    assert orders.index_files() == []
    assert orders.snapshot()["totalRecordCount"] == len(ORDERS) - 1
    lake.confirm(orders, ORDERS[1:])
    orders.write([(1, 2, "again")])
    lake.confirm(orders, [(1, 2, "again"), *ORDERS[2:]])


@pytest.mark.parametrize("options", [{}, {"sequence.field": "n"}])
def test_more_runs_than_are_merged_at_once(lake, pg, options):
    table = create_keyed(lake, "k INT, n INT", options | NO_COMPACTION)
    table.write((k, 3) for k in range(0, 3000, 2))
    table.compact()
    for run in range(1, 35):
        pg.run(f"INSERT INTO t SELECT generate_series({run}, 3000, {run + 1}), {run % 7}")
        if run % 8 == 0:
            pg.run(f"DELETE FROM t WHERE k % {run - 1} = 0")
    rows = table.read()
    pg.set("maintenance_work_mem", "1MB")
    pg.call("compact", "t")
    lake.confirm(table, rows)


def test_dynamic_buckets_keep_their_index(lake, pg):
    table = create_keyed(lake, options={"bucket": "-1"} | NO_COMPACTION)
    for value in ("old", "new"):
        table.write([(1, value), (2, value)], bucket=3)
    indexes = table.index_files()
    [result] = pg.call("compact", "t")
    assert counts(result) == (2, 1, 4, 2)
    assert table.index_files() == indexes != []
    table.write([(2, "newer")], bucket=3)
    lake.confirm(table, [(1, "new"), (2, "newer")])


def test_pending_files_of_a_table_that_has_stopped_postponing_are_left(lake, pg):
    orders = create_orders(lake, NO_COMPACTION)
    orders.set_option("bucket", "-2")
    orders.write([(1, 500, "pending")])
    orders.set_option("bucket", "2")
    pg.call("compact", "orders")
    [warning] = pg.take_messages("WARNING")
    assert "1 pending file" in warning.primary
    assert sorted(file.bucket for file in orders.data_files()) == [-2, 0, 0, 1, 1]
    assert pg.rows("TABLE orders") == sorted(ORDERS)


SUMS = {"merge-engine": "aggregation", "fields.a.aggregate-function": "sum"}
ENGINES = {
    "deduplicate": {},
    "sequence field": {"sequence.field": "a"},
    "snapshot ordering": {"sequence.snapshot-ordering": "true"},
    "thin": {"data-file.thin-mode": "true", "file.format": "orc"},
    "partial update": {"merge-engine": "partial-update", "ignore-delete": "true"},
    "aggregation": SUMS | {"aggregation.remove-record-on-delete": "true"},
    "aggregation with vectors": SUMS | DELETION_VECTORS | {"ignore-delete": "true"},
    "retracted sums with vectors": SUMS | DELETION_VECTORS,
    "groups with vectors": {"merge-engine": "partial-update", "fields.a.sequence-group": "b"}
    | DELETION_VECTORS,
    "first row": {"merge-engine": "first-row", "ignore-delete": "true"},
}


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("options", ENGINES.values(), ids=ENGINES)
def test_a_history_ends_as_if_java_had_compacted(lake, pg, options, seed):
    chance = random.Random(seed)
    options = {"bucket": "2"} | NO_COMPACTION | options
    ours, theirs = (
        lake.create("k INT, a INT, b STRING", name=name, primary_key=["k"], options=options)
        for name in ("ours", "theirs")
    )
    for step in range(6):
        changes = [
            Change(
                chance.choice(["+I", "+I", "+I", "-D"]),
                (key, chance.choice([None, *range(5)]), chance.choice([None, f"step {step}"])),
            )
            for key in chance.sample(range(30), 15)
        ]
        ours.write(changes)
        theirs.write(changes)
        if step % 3 > 0:
            pg.call("compact", "ours")
            theirs.compact()
            lake.confirm(ours, theirs.read())


@pytest.mark.parametrize("function", [*BOTH, "rescale"])
@pytest.mark.parametrize("neighbours", [[], [(0, 1), (2, 1)]], ids=["alone", "among others"])
def test_a_retraction_that_comes_before_its_addend_counts(lake, pg, function, neighbours):
    options = {"bucket": "1"} | SUMS | DELETION_VECTORS | NO_COMPACTION
    ours, theirs = (
        lake.create("k INT, a INT", name=name, primary_key=["k"], options=options)
        for name in ("ours", "theirs")
    )
    for table in (ours, theirs):
        table.write(neighbours)
        table.write([Change("-U", (1, 5))])
    pg.call(function, "ours", force=True)
    theirs.compact()
    lake.confirm(ours, theirs.read())
    ours.write([(1, 7)])
    ours.compact()
    lake.confirm(ours, [(1, 2), *neighbours])


def test_a_lone_hidden_record_obeys_its_sequence_group(lake, pg):
    options = {"bucket": "1"} | ENGINES["groups with vectors"] | NO_COMPACTION
    ours, theirs = (
        lake.create("k INT, a INT, b STRING", name=name, primary_key=["k"], options=options)
        for name in ("ours", "theirs")
    )
    for table in (ours, theirs):
        table.write([(0, 1, "ordered"), (2, 1, "ordered")])
        table.write([(1, None, "unordered")])
    pg.call("compact", "ours")
    theirs.compact()
    assert theirs.read(where={"k": 1}) == [(1, None, None)]
    lake.confirm(ours, theirs.read())


def test_a_changelog_that_is_written_is_no_obstacle(lake, pg):
    table = create_orders(lake, {"changelog-producer": "lookup"} | DELETION_VECTORS)
    changes = table.stream(1)
    assert len(pg.call(MATERIALIZE, "orders")) == 2
    table.write([(1, 1, "again")])
    assert table.stream(1) == [*changes, ("-U", 1, 1, "new"), ("+U", 1, 1, "again")]


def test_two_bucket_counts_are_refused(lake, pg, orders):
    pg.call("rescale", "orders", bucket_num=4, partition="tenant=1")
    commit_stray_orders(orders)
    with unchanged(orders), fails(WRONG_STATE, "bucket counts", "rescale"):
        pg.call("compact", "orders")


@pytest.mark.parametrize("function", BOTH)
def test_no_manifest_describes_a_removed_file_afterwards(lake, pg, function):
    orders = create_orders(lake, NO_COMPACTION)
    pg.call("drop_partition", "orders", "tenant=2")
    pg.call(function, "orders")
    manifests = orders.system("manifests").read("num_added_files", "num_deleted_files")
    assert manifests == [(2, 0)]

    # Also with nothing to rewrite.
    pg.call("drop_partition", "orders", "tenant=1")
    assert pg.call(function, "orders") == []
    assert orders.system("manifests").read() == []
    orders.expire_snapshots()
    assert list(orders.path.rglob("*.parquet")) == []
    lake.confirm_and_build_on(orders, [], (1, 1, "new"))


@pytest.mark.also_on_s3
def test_workers_share_the_rewrites(lake, pg):
    table = lake.create("p INT, n INT, image BLOB", partitioned_by=["p"], options=EVOLVING)
    pg.run("INSERT INTO t SELECT n / 500, n, n::text::bytea FROM generate_series(0, 19999) AS n")
    pg.run("DELETE FROM t WHERE n % 3 = 0")
    rows = [(n // 500, n, str(n).encode()) for n in range(20000) if n % 3 != 0]
    pg.set("min_parallel_table_scan_size", 0)
    pg.set("client_min_messages", "debug1")
    pg.call(MATERIALIZE, "t")
    assert any("launched 2 parallel" in message.primary for message in pg.take_messages("DEBUG"))
    assert table.system("row_tracking").read("_ROW_ID") == [(20000 + n,) for n in range(len(rows))]
    lake.confirm(table, rows)
