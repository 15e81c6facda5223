"""Row ids, and Data Evolution groups stitched from their column files."""

import pytest

from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, row_groups_of
from support.tables import DOC_IDS, DOC_LAYOUTS, create_docs, doc


def confirm_with_row_ids(lake, table):
    lake.confirm(table)
    lake.confirm(table.system("row_tracking"))


def test_row_ids_count_on_from_commit_to_commit(lake, pg, docs):
    confirm_with_row_ids(lake, docs)
    tracked = pg.rows('SELECT id, "_ROW_ID", "_SEQUENCE_NUMBER" FROM "docs$row_tracking"')
    assert tracked == [(n, row_id, row_id // 10 + 1) for row_id, n in enumerate(DOC_IDS)]


def test_the_newest_file_of_each_column_wins(lake, pg, docs):
    docs.update("score", "id", {1: 100, 2: None})
    docs.update("url", "id", {1: "moved", 105: "moved"})
    docs.update("score", "id", {1: 200})
    confirm_with_row_ids(lake, docs)
    assert pg.rows("SELECT url, score FROM docs WHERE id IN (1, 2)") == [
        ("moved", 200),
        ("url-2", None),
    ]


def test_sequence_numbers_do_not_depend_on_the_projection(pg, docs):
    docs.update("score", "id", {1: 100})
    docs.update("url", "id", {1: "moved"})
    expected = docs.system("row_tracking").read("id", "_SEQUENCE_NUMBER")
    assert pg.rows('SELECT id, "_SEQUENCE_NUMBER" FROM "docs$row_tracking"') == expected


def test_superseded_statistics_prune_nothing(pg, docs):
    docs.update("score", "id", {n: 1000 + n for n in range(10)})
    assert pg.column("SELECT id FROM docs WHERE score = 1003") == [3]
    assert pg.column("SELECT id FROM docs WHERE score = 3") == [10, 17, 101, 108]


@pytest.mark.also_on_s3
def test_only_files_with_needed_columns_are_opened(pg, docs):
    before = {file.path for file in docs.data_files()}
    docs.update("score", "id", {1: 100})
    [column_file] = {file.path for file in docs.data_files()} - before
    with pg.tracing_files() as trace:
        pg.rows("SELECT url FROM docs")
    assert before <= set(trace.read)
    assert column_file not in trace.read


def test_a_column_added_later_is_null_where_no_file_holds_it(lake, pg, docs):
    docs.add_column("label", "STRING")
    docs.update("label", "id", {11: "eleven"})
    docs.rename_column("label", "title")
    lake.import_table(docs)
    lake.confirm(docs, [(*doc(n), "eleven" if n == 11 else None) for n in DOC_IDS])
    assert pg.value("SELECT count(*) FROM docs WHERE title IS NULL") == len(DOC_IDS) - 1


def test_files_of_one_group_with_different_row_groups(lake, pg):
    table = lake.create(
        "id INT, a INT, b INT", options=DOC_LAYOUTS["evolving"] | row_groups_of(100)
    )
    table.write((n, n, n) for n in range(1000))
    table.with_options(row_groups_of(130)).update("b", "id", {n: -n for n in range(1000)})
    table.delete("id", [0, 512, 999])
    confirm_with_row_ids(lake, table)
    query = 'SELECT "_ROW_ID", a, b FROM "t$row_tracking" WHERE a >= 511 AND b >= -513'
    assert pg.rows(query) == [(511, 511, -511), (513, 513, -513)]


def test_compaction_materialization_and_reassignment(lake, docs):
    docs.update("score", "id", {1: 100})
    docs.delete("id", [3, 15, 104])
    docs.write([doc(20)])
    for rewrite in (
        docs.compact,
        docs.reassign_row_ids,
        lambda: docs.prepare_materialization().commit(),
    ):
        before = docs.latest_snapshot_id()
        assert rewrite() > before
        confirm_with_row_ids(lake, docs)


@pytest.mark.parametrize("vectors", [{}, DELETION_VECTORS], ids=["plain", "vectors"])
def test_row_ids_that_compaction_stored_in_the_file(lake, pg, vectors):
    table = create_docs(lake, {"row-tracking.enabled": "true"} | vectors)
    if vectors:
        table.delete("id", [3])
    table.compact()
    table.write([doc(20)])
    assert None in {file.first_row_id for file in table.data_files()}
    confirm_with_row_ids(lake, table)
    assert pg.column('SELECT id FROM "docs$row_tracking" WHERE "_ROW_ID" IN (15, 30)') == [15, 20]


@pytest.mark.parametrize("implicit_columns", ["false", "true"])
def test_blobs_read_as_bytea(lake, pg, implicit_columns):
    options = DATA_EVOLUTION | DELETION_VECTORS
    options["blob.target-file-size"] = "1 kb"
    options["data-evolution.write-cols-optimization.enabled"] = implicit_columns
    table = lake.create("id INT, picture BLOB, sound BLOB", options=options)
    rows = [(n, bytes([n]) * 100 * n, None if n % 3 else bytes([n])) for n in range(12)]
    table.write(rows)
    table.delete("id", [0, 7])
    assert sum(file.path.suffix == ".blob" for file in table.data_files()) > 2
    assert pg.rows("TABLE t") == table.read() == [row for row in rows if row[0] not in (0, 7)]
    assert pg.column("SELECT picture FROM t WHERE id = 8") == [rows[8][1]]
