"""Writes among PostgreSQL's own features: transactions, triggers, partitions and COPY."""

import pytest

from support.checks import (
    DIVISION_BY_ZERO,
    NOT_IMPLEMENTED,
    READ_ONLY,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.tables import create_keyed, doc


@pytest.fixture
def table(lake):
    table = create_keyed(lake, options={"bucket": "2"})
    table.write([(1, "a")])
    return table


def create_trigger(pg, when, each, body):
    pg.run(f"CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; END $$")
    pg.run(f"CREATE TRIGGER fire {when} ON t FOR EACH {each} EXECUTE FUNCTION fire()")


def test_a_transaction_is_one_snapshot_that_only_it_sees_early(lake, pg, other_pg, table):
    with pg.transaction():
        pg.insert("t", [(2, "b"), (3, "c")])
        pg.run("UPDATE t SET v = upper(v) WHERE k < 3")
        pg.run("DELETE FROM t WHERE k = 3")
        assert pg.rows("TABLE t") == [(1, "A"), (2, "B")]
        assert other_pg.rows("TABLE t") == table.read() == [(1, "a")]
    assert table.latest_snapshot_id() == 2
    lake.confirm_and_build_on(table, [(1, "A"), (2, "B")], (3, "again"))


def test_rollback_and_errors_leave_no_file(lake, pg, table):
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        pg.insert("t", [(2, "b")])
    appended = lake.create("n INT", name="appended")
    with unchanged(appended), fails(DIVISION_BY_ZERO):
        pg.run("INSERT INTO appended SELECT 1 / (300000 - generate_series(1, 300000))")


def test_savepoints(lake, pg, table):
    with pg.transaction():
        pg.insert("t", [(2, "kept")])
        pg.run("SAVEPOINT outer_point")
        pg.run("DELETE FROM t")
        pg.run("SAVEPOINT inner_point")
        pg.insert("t", [(3, "undone")])
        pg.run("RELEASE inner_point")
        pg.run("ROLLBACK TO outer_point")
        pg.insert("t", [(4, "kept")])
    lake.confirm(table, [(1, "a"), (2, "kept"), (4, "kept")])
    assert set(table.path.rglob("*.parquet")) == {file.path for file in table.data_files()}


def test_no_rows_make_no_snapshot(pg, table):
    with unchanged(table):
        assert pg.run("INSERT INTO t SELECT 1, 'a' WHERE false") == 0
        assert pg.run("UPDATE t SET v = 'b' WHERE k = 9") == 0
        pg.run("EXPLAIN INSERT INTO t VALUES (2, 'b')")
        pg.copy("t", [])


def test_a_statement_does_not_read_its_own_rows(lake, pg):
    table = lake.create("n INT")
    with pg.transaction():
        pg.insert("t", [(1,)])
        for added in (1, 2, 4):
            assert pg.run("INSERT INTO t SELECT n + (SELECT max(n) FROM t) FROM t") == added
    lake.confirm(table, [(n,) for n in range(1, 9)])


def test_two_writes_in_one_statement(lake, pg, table):
    pg.run("WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO t SELECT k + 1, v FROM gone")
    lake.confirm(table, [(2, "a")])


def test_a_row_deleted_and_inserted_again_by_one_statement(lake, pg, table):
    pg.run("WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO t SELECT k, 'moved' FROM gone")
    lake.confirm(table, [(1, "moved")])


def test_an_append_and_a_delete_cannot_share_a_transaction(pg, docs):
    with unchanged(docs), fails(NOT_IMPLEMENTED, "one transaction"), pg.transaction():
        pg.insert("docs", [doc(50)])
        pg.run("DELETE FROM docs WHERE id = 1")


def test_copy_in_a_read_only_transaction(pg, table):
    with unchanged(table), fails(READ_ONLY), pg.transaction("READ ONLY"):
        pg.copy("t", [(2, "b")])


def test_copy_with_columns_defaults_and_a_bad_line(lake, pg, table):
    pg.run("ALTER FOREIGN TABLE t ALTER v SET DEFAULT 'default'")
    pg.copy("t (k)", [(2,), (3,)])
    with unchanged(table), fails("22P02"):
        pg.copy("t", [(4, "fine"), ("five", "bad")])
    lake.confirm(table, [(1, "a"), (2, "default"), (3, "default")])


def test_compressed_and_out_of_line_values(lake, pg, table):
    pg.run("CREATE TEMPORARY TABLE heap (k int, v text)")
    pg.run("INSERT INTO heap VALUES (1, repeat('x', 3000000))")
    pg.run("INSERT INTO heap SELECT 2, string_agg(md5(n::text), '') FROM generate_series(1, 999) n")
    pg.run("INSERT INTO t TABLE heap")
    lake.confirm(table, pg.rows("TABLE heap"))


def test_a_before_trigger_changes_and_skips_rows(lake, pg, table):
    body = "NEW.v := upper(NEW.v); RETURN CASE WHEN NEW.k <> 3 THEN NEW END"
    create_trigger(pg, "BEFORE INSERT OR UPDATE", "ROW", body)
    assert pg.rows("INSERT INTO t VALUES (2, 'b'), (3, 'c') RETURNING *") == [(2, "B")]
    pg.run("UPDATE t SET v = 'z' WHERE k = 1")
    lake.confirm(table, [(1, "Z"), (2, "B")])


def test_an_after_trigger_gets_old_and_new_rows(pg, table):
    pg.run("CREATE TABLE log (old text, new text)")
    body = "INSERT INTO log VALUES (OLD.v, NEW.v); RETURN NULL"
    create_trigger(pg, "AFTER INSERT OR UPDATE OR DELETE", "ROW", body)
    pg.copy("t", [(2, "b")])
    pg.run("UPDATE t SET v = 'c' WHERE k = 2")
    pg.run("DELETE FROM t WHERE k = 2")
    assert pg.rows("TABLE log") == [(None, "b"), ("b", "c"), ("c", None)]


@pytest.mark.parametrize("method", ["insert", "copy"])
def test_an_after_trigger_sees_and_changes_the_new_rows(lake, pg, table, method):
    create_trigger(pg, "AFTER INSERT", "STATEMENT", "UPDATE t SET v = upper(v); RETURN NULL")
    getattr(pg, method)("t", [(1, "b"), (2, "c")])
    lake.confirm(table, [(1, "B"), (2, "C")])


def test_a_before_trigger_sees_the_statements_earlier_rows(lake, pg, table):
    create_trigger(pg, "BEFORE INSERT", "ROW", "NEW.v := (SELECT count(*) FROM t); RETURN NEW")
    pg.insert("t", [(2, None), (3, None)])
    lake.confirm(table, [(1, "a"), (2, "1"), (3, "2")])


def test_a_trigger_whose_own_write_is_undone(lake, pg, table):
    body = """
        BEGIN
            DELETE FROM t;
            RAISE division_by_zero;
        EXCEPTION WHEN division_by_zero THEN
            RETURN NEW;
        END
    """
    create_trigger(pg, "BEFORE INSERT", "ROW", body)
    pg.insert("t", [(2, "b"), (3, "c"), (4, "d")])
    lake.confirm(table, [(1, "a"), (2, "b"), (3, "c"), (4, "d")])


@pytest.mark.local_files
def test_a_trigger_cannot_hide_that_rows_were_lost(pg, table):
    body = """
        BEGIN
            PERFORM FROM t;
        EXCEPTION WHEN insufficient_privilege THEN
        END;
        RETURN NULL
    """
    create_trigger(pg, "AFTER INSERT", "STATEMENT", body)
    [file] = table.data_files()
    file.path.parent.chmod(0o555)
    with unchanged(table), fails(WRONG_STATE, "lost rows"):
        pg.insert("t", [(1, "b")])


def test_rows_routed_by_a_partitioned_table(lake, pg, table):
    pg.run("CREATE TABLE whole (v text, k integer NOT NULL) PARTITION BY RANGE (k)")
    pg.run("CREATE TABLE recent PARTITION OF whole FOR VALUES FROM (100) TO (200)")
    pg.run("ALTER TABLE whole ATTACH PARTITION t FOR VALUES FROM (0) TO (100)")
    pg.insert("whole", [("b", 2), ("x", 102)])
    pg.copy("whole", [("c", 3), ("y", 103)])
    pg.run("UPDATE whole SET k = 4 WHERE k = 102")
    pg.run("UPDATE whole SET v = upper(v)")
    pg.run("DELETE FROM whole WHERE k = 1")
    lake.confirm(table, [(2, "B"), (3, "C"), (4, "X")])
    assert pg.rows("TABLE recent") == [("Y", 103)]
