"""The ways to say a delete, and the row counts that they report."""

import pytest

from support.checks import NOT_IMPLEMENTED, fails, unchanged
from support.tables import DOC_IDS, DOC_LAYOUTS, confirm_deleted, create_docs, doc, docs_without


@pytest.fixture(params=DOC_LAYOUTS)
def any_docs(request, lake):
    return create_docs(lake, DOC_LAYOUTS[request.param])


@pytest.mark.also_on_s3
def test_one_delete_spans_partitions_and_changes_only_index_files(lake, pg, any_docs):
    data_files = any_docs.data_files()
    result = pg.call("delete_where", "docs", "id IN (1, 2, 15, 109)")
    assert result == [{"deleted_rows": 4, "files_touched": 3, "base_snapshot_id": 3}]

    snapshot = any_docs.snapshot()
    assert (snapshot["id"], snapshot["operation"], snapshot["deltaRecordCount"]) == (4, "DELETE", 0)
    assert any_docs.data_files() == data_files
    vectors = sorted((each.positions, each.cardinality) for each in any_docs.deletion_vectors())
    assert vectors == [([1, 2], 2), ([5], 1), ([9], 1)]
    for file in any_docs.index_files():
        assert (file.bucket, file.index_type) == (0, "DELETION_VECTORS")
        assert (file.row_count, file.size) == (len(file.vectors), file.path.stat().st_size)
    confirm_deleted(lake, any_docs, [1, 2, 15, 109])


def test_a_dead_row_does_not_count_again(lake, pg, any_docs):
    any_docs.delete("id", [1])
    assert pg.run("DELETE FROM docs WHERE id IN (1, 2)") == 1
    assert pg.delete_where("docs", "id IN (1, 2, 3)") == 1
    assert [vector.cardinality for vector in any_docs.deletion_vectors()] == [3]
    confirm_deleted(lake, any_docs, [1, 2, 3])


def test_no_match_gives_no_snapshot(pg, any_docs):
    any_docs.delete("id", [1])
    with unchanged(any_docs):
        for predicate in ("id = 1", "id = 4711", "false", "NULL", "length(url) = 1"):
            assert pg.delete_where("docs", predicate) == 0
            assert pg.run(f"DELETE FROM docs WHERE {predicate}") == 0


def test_a_table_without_snapshots(lake, pg):
    table = create_docs(lake, groups=[])
    with unchanged(table):
        assert pg.delete_where("docs", "true") == 0
        assert pg.run("DELETE FROM docs") == 0


def test_a_whole_partition_and_then_everything(lake, pg, any_docs):
    assert pg.run("DELETE FROM docs WHERE day = 'd1'") == 10
    lake.confirm(any_docs, docs_without(range(100, 110)))
    assert pg.run("DELETE FROM docs") == 20
    confirm_deleted(lake, any_docs, DOC_IDS)


def test_using_counts_and_returns_a_row_matched_twice_once(lake, pg, any_docs):
    pg.run("CREATE TABLE takedowns AS SELECT 'url-' || unnest('{2,2,2,105,4711}'::int[]) AS url")
    delete = "DELETE FROM docs USING takedowns WHERE docs.url = takedowns.url"
    with pg.transaction(end="ROLLBACK"):
        assert pg.run(delete) == 2
    assert pg.rows(f"{delete} RETURNING docs.*") == [doc(2), doc(105)]
    confirm_deleted(lake, any_docs, [2, 105])


@pytest.mark.parametrize("method", ["hashjoin", "mergejoin", "nestloop"])
def test_each_join_method_keeps_the_rows_identity(lake, pg, docs, method):
    pg.run(
        "CREATE TABLE takedowns AS SELECT unnest('{109,0,12,12}'::bigint[]) AS id, 'spam' AS why"
    )
    for each in ("hashjoin", "mergejoin", "nestloop"):
        pg.set(f"enable_{each}", each == method)
    returned = pg.rows("DELETE FROM docs d USING takedowns t WHERE d.id = t.id RETURNING url, why")
    assert returned == [("url-0", "spam"), ("url-109", "spam"), ("url-12", "spam")]
    lake.confirm(docs, docs_without([0, 12, 109]))


def test_returning_gives_current_values_of_unfiltered_columns(pg, docs):
    docs.update("score", "id", {4: 400})
    assert pg.rows("DELETE FROM docs WHERE id = 4 RETURNING upper(url), score") == [("URL-4", 400)]


def test_in_common_table_expressions(lake, pg, docs):
    pg.run("CREATE TABLE archive (id bigint)")
    pg.run(
        "WITH gone AS (DELETE FROM docs WHERE id < 3 RETURNING id) INSERT INTO archive TABLE gone"
    )
    assert pg.column("TABLE archive") == [0, 1, 2]

    # Both parts and the main query see the table as it was before the statement.
    counts = pg.rows(
        "WITH a AS (DELETE FROM docs WHERE id IN (3, 4) RETURNING id), "
        "b AS (DELETE FROM docs WHERE id IN (4, 5) RETURNING id) "
        "SELECT (SELECT count(*) FROM a) + (SELECT count(*) FROM b), (SELECT count(*) FROM docs)"
    )
    assert counts == [(3, 27)]
    confirm_deleted(lake, docs, range(6))


def test_a_prepared_statement_with_a_generic_plan(lake, pg, docs):
    pg.set("plan_cache_mode", "force_generic_plan")
    pg.run("PREPARE takedown(bigint) AS DELETE FROM docs WHERE id = $1")
    assert [pg.run(f"EXECUTE takedown({n})") for n in (1, 1, 105)] == [1, 0, 1]
    docs.compact()
    assert pg.run("EXECUTE takedown(15)") == 1
    confirm_deleted(lake, docs, [1, 15, 105])


def test_in_plpgsql(lake, pg, docs):
    pg.run("""
        CREATE FUNCTION purge(ids bigint[]) RETURNS SETOF bigint LANGUAGE plpgsql AS $$
        DECLARE doomed bigint; deleted bigint;
        BEGIN
            FOREACH doomed IN ARRAY ids LOOP
                DELETE FROM docs WHERE id = doomed;
                GET DIAGNOSTICS deleted = ROW_COUNT;
                RETURN NEXT deleted;
            END LOOP;
        END $$
    """)
    assert pg.value("SELECT array_agg(n) FROM purge('{1,1,4711,12}') n") == [1, 0, 0, 1]
    assert docs.latest_snapshot_id() == 4
    confirm_deleted(lake, docs, [1, 12])


def test_explain_deletes_only_with_analyze(lake, pg, docs):
    with unchanged(docs):
        pg.run("EXPLAIN DELETE FROM docs WHERE id = 1")
    pg.run("EXPLAIN ANALYZE DELETE FROM docs WHERE id = 1")
    lake.confirm(docs, docs_without([1]))


def test_predicates_on_row_ids(lake, pg, docs):
    assert pg.delete_where("docs", '"_ROW_ID" IN (0, 25)') == 2
    assert pg.run('DELETE FROM "docs$row_tracking" WHERE "_ROW_ID" = 12') == 1
    tracked = 'SELECT id FROM "docs$row_tracking" WHERE "_ROW_ID" >= 28 AND "_SEQUENCE_NUMBER" = 3'
    assert pg.delete_where("docs", f"id IN ({tracked})") == 2
    confirm_deleted(lake, docs, [0, 105, 12, 108, 109])


@pytest.mark.parametrize(
    "statement", ["DELETE FROM docs WHERE {}", "SELECT paimon.delete_where('docs', $${}$$)"]
)
def test_a_predicate_does_not_see_its_own_deletes(lake, pg, docs, statement):
    pg.run(statement.format("EXISTS (SELECT FROM docs d WHERE d.id = docs.id - 1 OFFSET 0)"))
    lake.confirm(docs, [doc(0), doc(100)])


def test_subqueries_on_a_tag_and_a_branch_which_keep_their_rows(lake, pg, docs):
    docs.create_tag("first", 1)
    docs.create_tag("second", 2)
    docs.create_branch("side", "second")
    lake.declare("tagged", "id bigint", "docs", tag="first")
    lake.declare("side", "id bigint", "docs", branch="side")
    assert pg.delete_where("docs", "id IN (SELECT id FROM tagged WHERE id > 7)") == 2
    assert pg.run("DELETE FROM docs WHERE id IN (SELECT id FROM side WHERE id > 17)") == 2
    assert pg.column("TABLE tagged") == list(range(10))
    assert (
        pg.rows("TABLE side") == docs.system("branch_side").read("id") == [(n,) for n in range(20)]
    )
    lake.confirm(docs, docs_without([8, 9, 18, 19]))


def test_a_delete_on_a_branch_leaves_main_alone(lake, pg, docs):
    docs.create_tag("all")
    docs.create_branch("side", "all")
    lake.declare("side", "id bigint", "docs", branch="side")
    assert pg.run("DELETE FROM side WHERE id = 1") == 1
    assert docs.system("branch_side").read() == docs_without([1])
    lake.confirm(docs, docs_without([]))


def test_row_triggers_fire_for_a_statement_and_rule_out_the_function(lake, pg, docs):
    pg.run("""
        CREATE FUNCTION spare_even() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN RETURN CASE WHEN OLD.id % 2 = 1 THEN OLD END; END';
        CREATE TRIGGER spare BEFORE DELETE ON docs FOR EACH ROW EXECUTE FUNCTION spare_even()
    """)
    assert pg.run("DELETE FROM docs WHERE id IN (1, 2)") == 1
    with unchanged(docs), fails(NOT_IMPLEMENTED, "trigger"):
        pg.delete_where("docs", "id IN (3, 4)")
    lake.confirm(docs, docs_without([1]))
