"""A delete opens and replaces only what it must, with any number of workers."""

import pytest

from support.tables import DOC_LAYOUTS, confirm_deleted, create_docs, doc


def owners(table):
    """The index file of each data file that has a vector."""
    pairs = [
        (vector.data_file, file.path) for file in table.index_files() for vector in file.vectors
    ]
    assert len(dict(pairs)) == len(pairs), "a data file has two vectors"
    return dict(pairs)


def test_an_index_file_is_replaced_only_if_one_of_its_vectors_changes(lake, pg):
    table = create_docs(lake, groups=[range(10), range(10, 20), range(20, 30), range(100, 110)])
    table.delete("id", [1, 11])
    [shared] = table.index_files()
    table.delete("id", [21, 101])
    bystanders = [file for file in table.index_files() if file != shared]
    assert len(bystanders) == 2

    with pg.tracing_files() as trace:
        assert pg.delete_where("docs", "id = 2") == 1

    after = table.index_files()
    assert all(file in after for file in bystanders)
    replacements = [file for file in after if file not in bystanders]
    assert shared.path not in [file.path for file in replacements]
    vectors = [vector.positions for file in replacements for vector in file.vectors]
    assert sorted(vectors) == [[1], [1, 2]]
    assert {path for path in trace.read if path.parent.name == "index"} == {shared.path}
    written = {path for path in trace.written if path.parent.name == "index"}
    assert written == {file.path for file in replacements}
    assert {path.parent.name for path in trace.written} <= {"index", "manifest", "snapshot"}
    assert shared.path.exists(), "older snapshots still need it"


def test_two_vectors_of_one_index_file_change_together(lake, pg, docs):
    docs.delete("id", [1, 11])
    assert pg.delete_where("docs", "id IN (2, 12)") == 2
    assert len(owners(docs)) == 2
    confirm_deleted(lake, docs, [1, 2, 11, 12])


@pytest.mark.parametrize(("target_size", "files"), [("2 mb", 1), ("50 b", 3), ("1 b", 6)])
def test_index_files_roll_at_the_target_size(lake, pg, target_size, files):
    options = DOC_LAYOUTS["evolving"] | {"deletion-vector.index-file.target-size": target_size}
    table = create_docs(lake, options, groups=[[n, n + 1] for n in range(0, 12, 2)])
    assert pg.delete_where("docs", "id % 2 = 0") == 6
    assert len(table.index_files()) == files
    lake.confirm(table, [doc(n) for n in range(1, 12, 2)])


def test_a_row_id_opens_no_other_groups_data(pg, docs):
    others = {file.path for file in docs.data_files() if file.first_row_id != 10}
    with pg.tracing_files() as trace:
        assert pg.delete_where("docs", '"_ROW_ID" = 15') == 1
    assert trace.read
    assert not others & set(trace.read)


@pytest.mark.parametrize("layout", DOC_LAYOUTS)
@pytest.mark.parametrize("workers", [0, 2, 4])
def test_the_result_does_not_depend_on_the_workers(lake, pg, layout, workers):
    # The planner gives a smaller table one worker, and one gains nothing without the leader.
    ballast = range(100, 3100)
    table = create_docs(lake, DOC_LAYOUTS[layout], groups=[*([n] for n in range(12)), ballast])
    pg.run("CREATE TABLE takedowns AS SELECT generate_series(0, 20, 2)::bigint AS id")
    pg.run("ANALYZE takedowns")
    pg.prefer_parallel_plans(workers)
    pg.set("parallel_leader_participation", False)

    with pg.tracing_files() as trace:
        assert pg.delete_where("docs", "id IN (SELECT id FROM takedowns)") == 6
    assert any(path.suffix == ".parquet" for path in trace.read_by_workers) == (workers > 0)
    assert pg.delete_where("docs", "id < 6") == 3

    assert len(owners(table)) == 9
    lake.confirm(table, [doc(n) for n in (7, 9, 11, *ballast)])


@pytest.mark.also_on_s3
def test_workers_see_the_transactions_earlier_deletes(lake, pg, docs):
    pg.prefer_parallel_plans(2)
    pg.set("parallel_leader_participation", False)
    with pg.transaction():
        assert pg.delete_where("docs", "id < 5") == 5
        assert pg.value("SELECT count(*) FROM docs") == 25
        assert pg.delete_where("docs", "id < 15") == 10
    confirm_deleted(lake, docs, range(15))


def test_a_temporary_table_in_the_predicate_of_a_parallel_delete(lake, pg, docs):
    pg.prefer_parallel_plans(2)
    source = ["CREATE TEMP TABLE takedowns AS SELECT unnest('{1,105}'::bigint[]) AS id"]
    assert pg.delete_where("docs", "id = ANY (ARRAY(TABLE takedowns))", source_sql=source) == 2
    confirm_deleted(lake, docs, [1, 105])
