"""UPDATE and DELETE without a primary key, against Java's commits and beside its jobs."""

import pytest

from support.checks import CONFLICT, fails
from support.judge import JavaError
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.tables import DOC_IDS, create_docs, doc, docs_without

BUCKETS = {"bucket": "1", "bucket-key": "id"}
LAYOUTS = {
    "plain": {},
    "buckets": BUCKETS,
    "vectors": DELETION_VECTORS,
    "evolving": DATA_EVOLUTION | DELETION_VECTORS,
}
UPDATE = "UPDATE docs SET score = -1 WHERE id = 1"


def updated(ids):
    return [(*doc(n)[:3], -1) if n == 1 else doc(n) for n in ids]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_update_and_a_compaction_of_its_file_exclude_each_other(lake, pg, layout):
    table = create_docs(lake, LAYOUTS[layout], [range(n, n + 2) for n in range(0, 12, 2)])
    stale = table.prepare_compaction()
    with pg.transaction():
        pg.run(UPDATE)
        table.write([doc(12)])
    with pytest.raises(JavaError, match="conflict"):
        stale.commit()
    lake.confirm(table, updated(range(13)))

    with fails(CONFLICT), pg.transaction():
        pg.run("UPDATE docs SET score = -2 WHERE id = 2")
        table.compact()
    lake.confirm(table, updated(range(13)))


def test_column_updates_conflict_only_in_the_same_rows_and_columns(lake, pg):
    table = create_docs(lake, LAYOUTS["evolving"], [range(10)])
    table.write([doc(100)])
    with pg.transaction():
        pg.run(UPDATE)
        table.update("url", "id", {1: "theirs"})
        table.update("score", "id", {100: 5})
        table.delete("id", [3])
    rows = [("d0", 1, "theirs", -1), (*doc(100)[:3], 5), *map(doc, [0, 2, *range(4, 10)])]
    with pg.transaction():
        pg.run("UPDATE docs SET score = -2 WHERE id = 1")
        table.compact()
    rows[0] = ("d0", 1, "theirs", -2)
    lake.confirm(table, rows)

    for rival in (
        lambda: table.update("score", "id", {2: 9}),
        lambda: (table.update("score", "id", {2: 10}), table.compact()),
        lambda: table.prepare_materialization().commit(),
        lambda: table.overwrite([doc(1)]),
    ):
        with fails(CONFLICT), pg.transaction():
            pg.run(UPDATE)
            rival()
            rows = table.read()
        lake.confirm(table, rows)


def test_a_column_update_is_not_lost_on_a_row_that_has_moved(lake, pg, twin):
    table = create_docs(lake, LAYOUTS["evolving"], [range(100, 105), range(10)])
    twin.import_table(table)
    with fails(CONFLICT), pg.transaction():
        pg.run(UPDATE)
        pg.run("UPDATE docs SET score = -1 WHERE id = 102")
        twin.pg.run("UPDATE docs SET day = 'elsewhere' WHERE id = 1")
    with pg.transaction():
        pg.run(UPDATE)
        pg.run("UPDATE docs SET score = -1 WHERE id = 102")
        twin.pg.run("DELETE FROM docs WHERE id = 103")
    assert [row[:2] for row in table.read() if row[3] == -1] == [("d1", 102), ("elsewhere", 1)]


def test_a_rewriting_delete_takes_batch_inserts_as_one_by_vectors_does(lake, pg):
    table = create_docs(lake, {})
    with fails(CONFLICT, "delete_tolerates_inserts"), pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        table.write([doc(50)])
    pg.set("paimon_fdw.delete_tolerates_inserts", True)
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id IN (1, 51)")
        table.write([doc(51)])
    lake.confirm(table, [*docs_without([1]), doc(50), doc(51)])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_setting_is_needed_beside_a_job(lake, pg, layout):
    table = create_docs(lake, LAYOUTS[layout] | {"compaction.min.file-num": "50"})
    table.checkpoint([doc(50)])
    with pg.transaction():
        pg.run(f"DELETE FROM docs WHERE id = 2; {UPDATE}")
        table.checkpoint([doc(51)])
    table.checkpoint([doc(52)])
    table.stop_job()
    lake.confirm(table, updated({*DOC_IDS, 50, 51, 52} - {2}))


def test_a_job_that_compacts_our_file_restarts_and_loses_nothing(lake, pg):
    table = create_docs(lake, BUCKETS | {"compaction.min.file-num": "3"}, [])
    table.checkpoint([doc(0), doc(1)])
    table.checkpoint([doc(2)])
    pg.run("DELETE FROM docs WHERE id = 0")
    with pytest.raises(JavaError, match="conflict"):
        for n in range(3, 10):
            table.checkpoint([doc(n)])
    table.stop_job()
    table.checkpoint([doc(20)])
    table.stop_job()
    assert table.read_unsorted() == [*map(doc, range(1, n + 1)), doc(20)]


def test_files_are_rewritten_beside_a_job_that_ignores_vectors(lake, pg):
    table = create_docs(lake, {})
    table.checkpoint([doc(50)])
    pg.call("set_options", "docs", DELETION_VECTORS)
    pg.run(f"DELETE FROM docs WHERE id = 2; {UPDATE}")
    table.stop_job()
    assert table.deletion_vectors() == []
    lake.confirm(table, updated({*DOC_IDS, 50} - {2}))
