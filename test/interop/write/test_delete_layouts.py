"""Deletes find the right positions in every layout, and last through Java's later work."""

import pytest

from support.judge import JavaError
from support.judge.layouts import BITMAP64, DELETION_VECTORS, row_groups_of
from support.tables import DOC_LAYOUTS, confirm_deleted, create_docs, doc, docs_without

EVOLVING = DOC_LAYOUTS["evolving"]


@pytest.mark.parametrize("layout", DOC_LAYOUTS)
@pytest.mark.parametrize(
    ("options", "bits"),
    [
        pytest.param(BITMAP64, 64, id="64-bit"),
        pytest.param({"index-file-in-data-file-dir": "true"}, 32, id="index beside the data"),
        pytest.param({"data-file.path-directory": "data"}, 32, id="data directory"),
    ],
)
def test_our_vectors_and_javas_merge_both_ways(lake, pg, layout, options, bits):
    table = create_docs(lake, DOC_LAYOUTS[layout] | options)
    table.delete("id", [1, 11])
    assert pg.delete_where("docs", "id IN (2, 105)") == 2
    assert {vector.bits for vector in table.deletion_vectors()} == {bits}
    table.delete("id", [3, 106])
    confirm_deleted(lake, table, [1, 11, 2, 105, 3, 106])


def test_the_vector_goes_to_the_oldest_file_even_when_it_is_superseded(lake, pg, docs):
    [anchor] = [file for file in docs.data_files() if file.first_row_id == 10]
    docs.update("url", "id", {12: "moved"})
    docs.update("score", "id", {12: 1200})
    assert pg.delete_where("docs", "url = 'url-12'") == 0
    assert pg.delete_where("docs", "url = 'moved' AND score = 1200") == 1
    [vector] = docs.deletion_vectors()
    assert (vector.data_file, vector.positions) == (anchor.path.name, [2])
    confirm_deleted(lake, docs, [12])


def test_a_compacted_group(lake, pg, docs):
    docs.delete("id", [1, 11])
    docs.compact()
    assert pg.delete_where("docs", "id IN (11, 15)") == 1
    assert [vector.positions for vector in docs.deletion_vectors()] == [[1, 11, 15]]
    confirm_deleted(lake, docs, [1, 11, 15])


@pytest.mark.parametrize(
    "options", [{}, {"row-tracking.enabled": "true"}], ids=["plain", "tracked"]
)
def test_positions_in_an_append_file_that_compaction_shortened(lake, pg, options):
    table = create_docs(lake, DELETION_VECTORS | options)
    table.delete("id", [0, 1, 11])
    table.compact()
    assert pg.delete_where("docs", "id = 15") == 1
    confirm_deleted(lake, table, [0, 1, 11, 15])


def test_deleted_rows_stay_hidden_through_javas_work(lake, pg, docs):
    pg.delete_where("docs", "id IN (0, 12, 109)")
    docs.add_column("label", "STRING")
    lake.import_table(docs)
    docs.update("label", "id", dict.fromkeys(range(200), "seen"))
    docs.write([(*doc(20), "seen")])
    rows = [(*row, "seen") for row in [*docs_without([0, 12, 109]), doc(20)]]
    for work in (docs.compact, docs.reassign_row_ids, docs.expire_snapshots):
        work()
        lake.confirm(docs, rows)

    assert pg.delete_where("docs", "id = 20") == 1
    docs.prepare_materialization(partition=("d0",)).commit()
    assert [file.partition for file in docs.index_files()] == [("d1",)]
    assert pg.delete_where("docs", "id = 1") == 1
    lake.confirm(docs, [row for row in rows if row[1] not in (1, 20)])


def test_java_will_not_switch_our_vectors_off(lake, pg, docs):
    pg.delete_where("docs", "id = 1")
    with pytest.raises(JavaError, match=r"deletion-vectors\.modifiable"):
        docs.set_option("deletion-vectors.enabled", "false")
    lake.confirm(docs, docs_without([1]))


@pytest.mark.parametrize("layout", DOC_LAYOUTS)
def test_positions_count_skipped_row_groups_and_dead_rows(lake, pg, layout):
    table = lake.create("id INT", options=DOC_LAYOUTS[layout] | row_groups_of(100))
    table.write((n,) for n in range(1000))
    table.delete("id", [5, 700])
    assert pg.delete_where("t", "id BETWEEN 699 AND 702") == 3
    assert [vector.positions for vector in table.deletion_vectors()] == [[5, 699, 700, 701, 702]]


@pytest.mark.parametrize("options", [{}, BITMAP64], ids=["32-bit", "64-bit"])
def test_each_kind_of_roaring_container(lake, pg, options):
    table = lake.create("id INT", options=EVOLVING | options)
    table.write((n,) for n in range(140_000))
    dense, run, sparse = range(0, 60_000, 2), range(65_530, 80_000), [131_072, 139_999]
    table.delete("id", [*dense[:5000], *run[:5000]])
    predicate = "id < 60000 AND id % 2 = 0 OR id BETWEEN 65530 AND 79999 OR id IN (131072, 139999)"
    pg.delete_where("t", predicate)
    doomed = [*dense, *run, *sparse]
    assert [vector.positions for vector in table.deletion_vectors()] == [doomed]
    assert pg.value("SELECT sum(id) FROM t") == sum(range(140_000)) - sum(doomed)


def test_blobs_are_opened_only_when_named_and_never_rewritten(lake, pg):
    table = lake.create(
        "id INT, content BLOB", options=EVOLVING | {"blob.target-file-size": "1 kb"}
    )
    rows = [(n, bytes([n]) * 400) for n in range(10)]
    table.write(rows)
    data_files = table.data_files()

    with pg.tracing_files() as trace:
        assert pg.delete_where("t", "id = 4") == 1
        assert pg.run("DELETE FROM t WHERE id = 5") == 1
    assert {path.suffix for path in trace.read} & {".blob", ".parquet"} == {".parquet"}
    assert pg.delete_where("t", "get_byte(content, 0) = 8") == 1
    assert pg.column("DELETE FROM t WHERE id = 9 RETURNING content") == [rows[9][1]]

    assert table.data_files() == data_files
    lake.confirm_and_build_on(table, rows[:4] + rows[6:8], (10, b"new"))


def test_global_index_entries_are_carried_over_whole(lake, pg, docs):
    docs.add_global_index_entry("id")
    [entry] = docs.index_files()
    docs.write([doc(20)])
    assert pg.delete_where("docs", "id IN (1, 20, 105)") == 3
    assert [file for file in docs.index_files() if file.global_index] == [entry]
    lake.confirm(docs, docs_without([1, 105]))


def test_a_file_index_does_not_revive_deleted_rows(lake, pg):
    options = DELETION_VECTORS | BITMAP64 | {"file-index.bitmap.columns": "v"}
    table = lake.create("id INT, v STRING", options=options)
    table.write((n, "a") for n in range(1, 6))
    pg.run("DELETE FROM t WHERE id IN (1, 2)")
    assert pg.column("SELECT id FROM t WHERE v = 'a'") == [3, 4, 5]
    assert pg.column("SELECT id FROM t WHERE v = 'a' LIMIT 2") == [3, 4]
    lake.confirm(table, [(3, "a"), (4, "a"), (5, "a")])


def test_two_deletes_over_three_files_and_a_partial_compaction(lake, pg):
    table = lake.create("id INT", options=DELETION_VECTORS)
    for first in (1, 3, 5):
        table.write([(first,), (first + 1,)])
    assert pg.run("DELETE FROM t WHERE id IN (1, 4, 5)") == 3
    assert pg.run("DELETE FROM t WHERE id = 2") == 1
    lake.confirm(table, [(3,), (6,)])
    table.compact(file_limit=2)
    assert len(table.deletion_vectors()) == 1
    lake.confirm(table, [(3,), (6,)])


@pytest.mark.parametrize("layout", DOC_LAYOUTS)
def test_limit_looks_past_almost_empty_files(lake, pg, layout):
    create_docs(lake, DOC_LAYOUTS[layout])
    pg.run("DELETE FROM docs WHERE id % 10 <> 9")
    assert len(pg.rows("SELECT * FROM docs LIMIT 2")) == 2
    assert pg.column("SELECT id FROM docs LIMIT 3") == [9, 19, 109]


def test_partitions_that_share_a_directory_keep_their_own_vectors(lake, pg):
    table = lake.create("p STRING, id INT", partitioned_by=["p"], options=EVOLVING)
    partitions = [None, "", " ", "__DEFAULT_PARTITION__", "a/b,c"]
    table.write((p, n) for p in partitions for n in (1, 2))
    assert pg.delete_where("t", "id = 1") == len(partitions)
    assert {file.partition for file in table.index_files()} == {(p,) for p in partitions}
    lake.confirm(table, [(p, 2) for p in partitions])


def test_vectors_of_a_bucketed_append_table_are_read(lake):
    table = create_docs(lake, DELETION_VECTORS | {"bucket": "2", "bucket-key": "id"})
    table.delete("id", [1, 2, 3, 105])
    lake.confirm(table, docs_without([1, 2, 3, 105]))
