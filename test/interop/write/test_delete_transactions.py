"""Deletes inside transactions, savepoints and exception blocks."""

import pytest

from support.checks import CANCELLED, CONFLICT, DIVISION_BY_ZERO, fails, unchanged
from support.tables import confirm_deleted, doc, docs_without


def test_several_deletes_give_one_snapshot_and_see_each_other(lake, pg, docs):
    lake.declare("alias", "id bigint", "docs")
    with pg.transaction():
        assert pg.run("DELETE FROM docs WHERE id IN (1, 2)") == 2
        assert pg.delete_where("docs", "id IN (2, 3)") == 1
        assert pg.run("DELETE FROM alias WHERE id IN (3, 105)") == 1
        assert pg.rows("TABLE docs") == docs_without([1, 2, 3, 105])
        assert pg.value('SELECT count(*) FROM "docs$row_tracking"') == 26
    assert docs.latest_snapshot_id() == 4
    assert set(docs.path.glob("index/*")) == {file.path for file in docs.index_files()}
    confirm_deleted(lake, docs, [1, 2, 3, 105])


@pytest.mark.also_on_s3
def test_savepoints_undo_exactly_their_part(lake, pg, docs):
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        pg.run("SAVEPOINT outer_part")
        pg.run("DELETE FROM docs WHERE id = 2")
        pg.run("SAVEPOINT inner_part")
        pg.delete_where("docs", "id IN (3, 105)")
        pg.run("RELEASE inner_part")
        assert pg.rows("TABLE docs") == docs_without([1, 2, 3, 105])
        pg.run("ROLLBACK TO outer_part")
        assert pg.rows("TABLE docs") == docs_without([1])
        assert pg.run("DELETE FROM docs WHERE id IN (1, 3)") == 1
        pg.run("RELEASE outer_part")
    confirm_deleted(lake, docs, [1, 3])


def test_a_partition_whose_delete_was_undone_cannot_conflict(lake, pg, docs):
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        pg.run("SAVEPOINT other_partition")
        pg.run("DELETE FROM docs WHERE id = 105")
        pg.run("ROLLBACK TO other_partition")
        docs.delete("id", [106])
    confirm_deleted(lake, docs, [1, 106])


def test_a_statement_that_fails_half_way(lake, pg, docs):
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        pg.run("SAVEPOINT attempt")
        with fails(DIVISION_BY_ZERO):
            pg.run("DELETE FROM docs WHERE 1000 / (id - 15) <> 0")
        pg.run("ROLLBACK TO attempt")
    confirm_deleted(lake, docs, [1])


def test_an_exception_block(lake, pg, docs):
    pg.run("""
        DO $$ BEGIN
            FOR n IN 1..6 LOOP
                BEGIN
                    DELETE FROM docs WHERE id = n;
                    PERFORM 1 / (n % 2);
                EXCEPTION WHEN division_by_zero THEN
                END;
            END LOOP;
        END $$
    """)
    confirm_deleted(lake, docs, [1, 3, 5])


def test_a_procedure_that_commits_between_deletes(lake, pg, docs):
    pg.run("""
        DO $$ BEGIN
            DELETE FROM docs WHERE id = 1; COMMIT;
            DELETE FROM docs WHERE id = 2; ROLLBACK;
            DELETE FROM docs WHERE id = 3;
        END $$
    """)
    assert docs.latest_snapshot_id() == 5
    lake.confirm(docs, docs_without([1, 3]))


def test_cancellation_in_mid_scan(lake, pg, docs):
    cancel = "pg_cancel_backend(pg_backend_pid()) AND pg_sleep(5) IS NULL"
    cancelling = f"CASE WHEN id = 15 THEN {cancel} ELSE true END"
    with unchanged(docs):
        with fails(CANCELLED):
            pg.run(f"DELETE FROM docs WHERE {cancelling}")
        with fails(CANCELLED):
            pg.delete_where("docs", cancelling)
    assert pg.delete_where("docs", "id = 1") == 1
    lake.confirm(docs, docs_without([1]))


def test_an_open_cursor_does_not_see_a_later_delete(pg, docs):
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        pg.run("DECLARE earlier CURSOR FOR TABLE docs")
        first = pg.rows("FETCH 1 FROM earlier")
        pg.run("DELETE FROM docs")
        assert sorted(first + pg.rows("FETCH ALL FROM earlier")) == docs_without([1])


def test_a_delete_and_a_drop_of_its_partition(lake, pg, docs):
    with pg.transaction():
        pg.run("DELETE FROM docs WHERE id IN (1, 105)")
        pg.call("drop_partition", "docs", partition="day=d1")
    assert [file.partition for file in docs.index_files()] == [("d0",)]
    confirm_deleted(lake, docs, [1, *range(100, 110)])


def test_a_delete_is_not_lost_with_an_expiration_that_is_overtaken(lake, pg, docs):
    with fails(CONFLICT, "day=d0"), pg.transaction():
        pg.run("DELETE FROM docs WHERE id = 1")
        pg.call(
            "expire_partitions", "docs", "1 h", "update-time", reference_time="2999-01-01 00:00Z"
        )
        docs.write([doc(50)])
    lake.confirm(docs, [*docs_without([]), doc(50)])
