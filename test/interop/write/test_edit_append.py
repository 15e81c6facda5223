"""UPDATE and DELETE on tables without a primary key."""

import random

import pytest

from support.checks import NOT_IMPLEMENTED, WRONG_STATE, fails, files_of, unchanged
from support.judge import Prepared, in_order
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.seeds import SEEDS

TRACKING = {"row-tracking.enabled": "true"}
BUCKETS = {"bucket": "3", "bucket-key": "k"}
LAYOUTS = {
    "plain": {},
    "vectors": DELETION_VECTORS,
    "buckets": BUCKETS,
    "buckets with vectors": BUCKETS | DELETION_VECTORS,
    "tracking": TRACKING,
    "tracking with vectors": TRACKING | DELETION_VECTORS,
    "evolving": DATA_EVOLUTION | DELETION_VECTORS,
}


def create(lake, layout, groups=(range(6), range(6, 12))):
    table = lake.create(
        "day STRING, id INT, k INT, v INT", partitioned_by=["day"], options=LAYOUTS[layout]
    )
    for group in groups:
        table.write(map(row, group))
    return table


def row(n):
    return (f"d{n % 2}", n, n % 5, 0)


def kind_of(table):
    snapshot = table.snapshot()
    return snapshot["commitKind"], snapshot.get("operation")


def bucket_orders(table):
    """The ids of each partition's bucket, as Java reads them."""
    orders = {}
    for bucket in range(3):
        for day, n, *_ in table.with_options({"scan.bucket": str(bucket)}).read_unsorted():
            orders.setdefault((day, bucket), []).append(n)
    return orders


def random_statement(chance, model):
    """Returns a statement and the ids that it names, and does the same to the model."""
    ids = chance.sample(sorted(model), min(len(model), chance.choice([1, 3, 8])))
    where = f"WHERE id = ANY ('{{{str(ids)[1:-1]}}}') RETURNING id"
    assignment, change = chance.choice(
        [
            (None, None),
            ("v = v + 1", lambda day, n, k, v: (day, n, k, v + 1)),
            ("v = k, k = k + 1", lambda day, n, k, v: (day, n, k + 1, k)),
            ("day = 'd1', v = -v", lambda day, n, k, v: ("d1", n, k, -v)),
        ]
    )
    for n in ids:
        model[n] = change and change(*model[n])
        if not change:
            del model[n]
    return f"UPDATE t SET {assignment} {where}" if change else f"DELETE FROM t {where}", ids


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_histories(lake, pg, layout, seed):
    chance = random.Random(f"{layout} {seed}")
    table = create(lake, layout, [range(15), range(15, 30)])
    model = {n: row(n) for n in range(30)}
    tracks = "row-tracking.enabled" in LAYOUTS[layout]
    for first in range(100, 140, 10):
        before, base, touched = dict(model), table.latest_snapshot_id(), set()
        places = bucket_orders(table) if "buckets" in layout else {}
        tracked = (
            table.system("row_tracking").read("id", "_ROW_ID", "_SEQUENCE_NUMBER") if tracks else []
        )
        moves = 0
        with pg.transaction():
            for _ in range(4):
                saved = dict(model)
                pg.run("SAVEPOINT s")
                statement, ids = random_statement(chance, model)
                assert sorted(pg.column(statement)) == sorted(ids)
                if chance.random() < 0.25:
                    pg.run("ROLLBACK TO s")
                    model = saved
                else:
                    touched |= set(ids)
                    moves += "k = k" in statement
                assert pg.rows("TABLE t") == in_order(model.values())
        assert table.latest_snapshot_id() <= base + 1
        lake.confirm(table, model.values())

        stayed = {n for n in model if model[n][0] == before[n][0]}
        for place, ids in (bucket_orders(table) if places else {}).items():
            kept = stayed - touched if moves else stayed
            assert [n for n in ids if n in kept] == [n for n in places.get(place, []) if n in kept]
        if tracks:
            now = table.system("row_tracking").read("id", "_ROW_ID", "_SEQUENCE_NUMBER")
            ours = pg.rows('SELECT id, "_ROW_ID", "_SEQUENCE_NUMBER" FROM "t$row_tracking"')
            if layout == "evolving":
                assert {each[:2] for each in tracked if each[0] in stayed} <= {r[:2] for r in now}
                assert [each[:2] for each in ours] == [each[:2] for each in now]
            else:
                expected = [
                    (n, row_id, base + 1 if n in touched else number)
                    for n, row_id, number in tracked
                    if n in model
                ]
                assert now == ours == expected

        model |= {n: row(n) for n in range(first, first + 10)}
        table.write(map(row, range(first, first + 10)))
        victim = chance.choice(sorted(model))
        if layout == "evolving":
            table.update("v", "id", {victim: 77})
            model[victim] = (*model[victim][:3], 77)
        if "vectors" in layout and "tracking" not in layout:
            table.delete("id", [victim])
            del model[victim]
        if chance.random() < 0.5:
            table.compact()
    table.compact()
    lake.confirm(table, model.values())


@pytest.mark.parametrize(
    ("layout", "of_update", "streamed"),
    [
        ("plain", ("OVERWRITE", "UPDATE"), []),
        ("vectors", ("OVERWRITE", "UPDATE"), []),
        ("evolving", ("APPEND", "MERGE"), [("+I", "d0", None, None, v) for v in (0, 9, 0)]),
    ],
)
def test_snapshots_and_streams(lake, pg, layout, of_update, streamed):
    table = create(lake, layout)
    with unchanged(table):
        assert (
            pg.run("UPDATE t SET v = 9 WHERE id < 0") == pg.run("DELETE FROM t WHERE id < 0") == 0
        )
    pg.run("UPDATE t SET v = 9 WHERE id = 2")
    assert kind_of(table) == of_update
    pg.run("DELETE FROM t WHERE id = 2")
    assert kind_of(table) == ("OVERWRITE", "DELETE")
    pg.run("UPDATE t SET v = 9 WHERE id = 3; DELETE FROM t WHERE id = 4")
    assert kind_of(table) == ("OVERWRITE", "MERGE")
    assert table.stream(3) == streamed
    with unchanged(table), fails(NOT_IMPLEMENTED, "Streaming readers"):
        pg.run("INSERT INTO t VALUES ('d0', 50, 0, 0); DELETE FROM t WHERE id = 5")


def test_only_touched_files_are_read_and_each_has_one_successor(lake, pg):
    table = lake.create("id INT, v INT", options={"bucket": "1", "bucket-key": "id"})
    for first in (0, 5000, 10000, 15000):
        table.write((n, 0) for n in range(first, first + 5000))
    table.set_option("target-file-row-num", "100")
    before = sorted(table.data_files(), key=lambda file: file.min_sequence)
    with pg.tracing_files() as trace, pg.transaction():
        pg.run("DELETE FROM t WHERE id BETWEEN 5000 AND 5009 OR id BETWEEN 10000 AND 14999")
        pg.run("UPDATE t SET v = 1 WHERE id = 9000")
    after = sorted(table.data_files(), key=lambda file: file.min_sequence)
    assert not {before[0].path, before[3].path} & set(trace.read)
    assert [after[0], after[2]] == [before[0], before[3]]
    assert (after[1].min_sequence, after[1].max_sequence, after[1].row_count) == (5000, 9999, 4990)
    kept = [*range(5000), *range(5010, 10000), *range(15000, 20000)]
    assert table.read_unsorted() == [(n, int(n == 9000)) for n in kept]


@pytest.mark.parametrize("layout", ["plain", "vectors", "evolving"])
def test_what_is_not_assigned_stays_as_stored(lake, pg, layout):
    columns = {"id": "INT", "v": "INT", "doc": "VARIANT", "at": "TIMESTAMP(9)", "hidden": "STRING"}
    table = lake.create(columns, options=LAYOUTS[layout])
    at = "2024-01-02T03:04:05.123456789"
    table.write((n, 0, '{"a": 1.50}', at, "kept") for n in range(3))
    before = table.read()
    lake.declare("part", "id int, v int, doc jsonb, at timestamp", "t")
    pg.run("UPDATE part SET v = 1 WHERE id = 0")
    pg.run("UPDATE part SET v = 1, at = at, doc = doc WHERE id = 1")
    pg.run(
        "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS"
        " 'BEGIN NEW.v = OLD.v + 1; RETURN NEW; END';"
        " CREATE TRIGGER bump BEFORE UPDATE ON part FOR EACH ROW EXECUTE FUNCTION bump()"
    )
    pg.run("UPDATE part SET id = id WHERE id = 2")
    lake.confirm(table, [(n, 1, *rest) for n, _, *rest in before])
    assert len(table.read(where={"at": at})) == 3


def test_generated_columns_defaults_and_whole_rows(lake, pg):
    table = lake.create("id INT, v INT, twice INT, note STRING NOT NULL")
    table.write([(1, 1, 2, "a"), (2, 2, 4, "b")])
    columns = "id int, v int, twice int GENERATED ALWAYS AS (v * 2) STORED"
    lake.declare("computed", columns, "t")
    pg.run("UPDATE computed SET v = 5 WHERE id = 1")
    assert pg.rows("UPDATE t SET v = 6 WHERE id = 2 RETURNING note, v") == [("b", 6)]
    pg.run("UPDATE t SET note = t::text WHERE id = 2")
    pg.run("CREATE VIEW noted AS SELECT id, v FROM t WHERE note <> '' WITH CHECK OPTION")
    pg.run("UPDATE noted SET v = 7 WHERE id = 1")
    with fails("23502", "note"):
        pg.run("UPDATE t SET note = NULL")
    lake.confirm(table, [(1, 7, 10, "a"), (2, 6, 4, "(2,6,4,b)")])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_statements_that_meet_their_own_rows(lake, pg, layout):
    table = create(lake, layout)
    if "vectors" in layout and "tracking" not in layout:
        table.delete("id", [8])
    else:
        pg.run("DELETE FROM t WHERE id = 8")
    model = {n: row(n) for n in range(12) if n != 8}
    assert pg.run("UPDATE t SET v = v + 1 FROM (VALUES (0), (0)) s (n) WHERE id = n") == 1
    pg.run(
        "WITH gone AS (DELETE FROM t WHERE id = 2), other AS (UPDATE t SET v = 5 WHERE id = 4)"
        " UPDATE t SET day = 'd1' WHERE id = 6"
    )
    del model[2]
    model |= {0: ("d0", 0, 0, 1), 4: ("d0", 4, 4, 5), 6: ("d1", 6, 1, 0)}
    lake.confirm(table, model.values())

    # Each row's trigger sees the rows before it, and deletes one of the same files.
    pg.run(
        "CREATE FUNCTION count_up() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " DELETE FROM t WHERE id IN (0, 1); NEW.v = (SELECT max(v) FROM t) + 1; RETURN NEW; END $$;"
        " CREATE TRIGGER count_up BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION count_up()"
    )
    changed = pg.rows("UPDATE t SET k = k + 1 WHERE id > 3 RETURNING *")
    assert sorted(each[3] for each in changed) == list(range(6, 13))
    lake.confirm_and_build_on(table, [model[3], *changed], row(20))


@pytest.mark.parametrize("layout", ["plain", "vectors", "evolving"])
def test_no_change_of_a_row_is_silently_undone(lake, pg, layout):
    table = create(lake, layout, [range(4)])
    counts = pg.rows(
        "WITH a AS (UPDATE t SET v = v + 1 WHERE id = 0 RETURNING id),"
        " b AS (UPDATE t SET v = v + 10 WHERE id < 2 RETURNING id),"
        " c AS (DELETE FROM t WHERE id < 3 RETURNING id)"
        " SELECT ARRAY(TABLE a), ARRAY(TABLE b), ARRAY(TABLE c)"
    )
    assert counts == [([0], [1], [2])]
    pg.run(
        "CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF pg_trigger_depth() = 1 THEN UPDATE t SET v = v + 100 WHERE id = 3; END IF;"
        " RETURN coalesce(NEW, OLD); END $$;"
        " CREATE TRIGGER bump BEFORE UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION bump()"
    )
    for statement in ("UPDATE t SET v = v + 1", "DELETE FROM t"):
        with unchanged(table), fails("27000", "AFTER trigger"):
            pg.run(statement)
    pg.run("UPDATE t SET k = 9 WHERE id < 2")
    lake.confirm(table, [("d0", 0, 9, 1), ("d1", 1, 9, 10), ("d1", 3, 3, 200)])


@pytest.mark.parametrize("key", [[], ["id"]])
def test_a_row_stays_within_the_bounds_of_a_postgresql_partition(lake, pg, key):
    table = lake.create("id INT, k INT, j INT, v INT", primary_key=key)
    table.write([(1, 1, 1, 0), (2, 50, 0, 0)])
    pg.run(
        "CREATE TABLE parent (v int, j int, k int, id int) PARTITION BY RANGE ((k + j));"
        " ALTER TABLE parent ATTACH PARTITION t FOR VALUES FROM (0) TO (10)"
    )
    for relation in ("parent", "t"):
        with unchanged(table), fails("23514", "partition constraint"):
            pg.run(f"UPDATE {relation} SET k = 9 WHERE id = 1")
    pg.run("UPDATE parent SET k = 8 WHERE id = 1; UPDATE parent SET v = 1")
    lake.confirm(table, [(1, 8, 1, 1), (2, 50, 0, 1)])


def test_blobs_are_left_alone_unless_assigned(lake, pg):
    options = LAYOUTS["evolving"] | {"blob.target-file-size": "1 kb"}
    table = lake.create(
        "day STRING, id INT, a BLOB, b BLOB", partitioned_by=["day"], options=options
    )
    model = {n: ["d0", n, bytes([n]) * 400, None if n == 1 else b"b"] for n in range(8)}
    table.write(map(tuple, model.values()))
    table.delete("id", [7])
    del model[7]
    with pg.tracing_files() as trace:
        pg.run("UPDATE t SET id = id + 100, a = 'new' WHERE id = 0")
    assert not [path for path in trace.read if path.name.endswith(".blob")]
    model[0][1:3] = [100, b"new"]
    lake.confirm(table, map(tuple, model.values()))

    with pg.transaction():
        pg.run("INSERT INTO t VALUES ('d0', 10, 'a10', 'b10'), ('d1', 11, 'a11', NULL)")
        pg.run("UPDATE t SET a = NULL WHERE id IN (2, 10)")
        pg.run("UPDATE t SET a = a || 'x', b = 'y' WHERE id IN (3, 11)")
        pg.run("UPDATE t SET id = -id WHERE id IN (4, 10)")
        model |= {10: ["d0", -10, None, b"b10"], 11: ["d1", 11, b"a11x", b"y"]}
        model[2][2], model[3][2:], model[4][1] = None, [model[3][2] + b"x", b"y"], -4
        assert pg.rows("TABLE t") == in_order(model.values())
        table.write([("d0", 20, b"java", None)])
    model[20] = ["d0", 20, b"java", None]
    assert kind_of(table) == ("APPEND", "MERGE")
    pg.run("UPDATE t SET day = 'd2' WHERE id = 3")
    model[3][0] = "d2"
    lake.confirm_and_build_on(table, map(tuple, model.values()), ("d0", 21, b"", b""))

    table.add_column("c", "BLOB")
    pg.call("refresh_schema", "t")
    pg.run("UPDATE t SET c = 'c' WHERE id = 5")
    assert pg.rows("SELECT id, c FROM t WHERE c IS NOT NULL") == [(5, b"c")]
    lake.confirm(table)


def test_a_column_file_has_only_the_changed_columns(lake, pg):
    vector = {"type": "VECTOR", "element": "FLOAT", "length": 2}
    options = DATA_EVOLUTION | {"vector.file.format": "parquet"}
    table = lake.create({"id": "INT", "title": "STRING", "e": vector}, options=options)
    table.write([(1, "a", [1.0, 2.0]), (2, "b", [3.0, 4.0])])
    before = files_of(table).keys()
    pg.run("UPDATE t SET title = 'c' WHERE id = 2")
    assert before <= files_of(table).keys()
    lake.import_table(table.system("files"))
    assert pg.column('SELECT write_cols FROM "t$files" WHERE max_sequence_number = 2') == [
        ["title"]
    ]
    with fails(NOT_IMPLEMENTED, "vector.file.format"):
        pg.run("UPDATE t SET e = '{5,6}'")
    with fails("428C9", "_ROW_ID"):
        pg.run('UPDATE "t$row_tracking" SET "_ROW_ID" = 5')
    lake.confirm(table, [(1, "a", [1.0, 2.0]), (2, "c", [3.0, 4.0])])


def test_global_indexes_follow_the_option(lake, pg):
    table = create(lake, "evolving")
    table.add_global_index_entry("v")
    indexes = table.index_files()
    pg.run("UPDATE t SET k = 0")
    with unchanged(table), fails(WRONG_STATE, '"v"', "drop_partition_index"):
        pg.run("UPDATE t SET v = 1")
    pg.call("set_options", "t", {"global-index.column-update-action": "ignore"})
    pg.run("UPDATE t SET v = 2")
    assert table.index_files() == indexes != []
    pg.call("set_options", "t", {"global-index.column-update-action": "drop_partition_index"})
    pg.run("UPDATE t SET v = 3")
    assert table.index_files() == []
    lake.confirm(table, [(*row(n)[:2], 0, 3) for n in range(12)])


def test_data_evolution_gets_vectors_by_the_call_in_the_hint(lake, pg):
    table = lake.create("day STRING, id INT", partitioned_by=["day"], options=DATA_EVOLUTION)
    table.write([("a", 1), ("a", 2), ("a", 3)])
    with fails(WRONG_STATE, "deletion-vectors.enabled"):
        pg.run("UPDATE t SET day = 'b' WHERE id = 1")
    with fails(WRONG_STATE) as caught:
        pg.run("DELETE FROM t WHERE id = 1")
    call = caught[0].hint[caught[0].hint.index("paimon.set_options") :].split(")")[0] + ")"
    pg.run("SELECT " + call.replace("<foreign table>", "t"))
    pg.run("DELETE FROM t WHERE id = 1")
    table.delete("id", [2])
    table.set_option("snapshot.num-retained.min", "5")
    lake.confirm_and_build_on(table, [("a", 3)], ("a", 4))


def test_delete_where_rewrites_nothing(lake, pg):
    for name, options in (("plain", {}), ("hashed", BUCKETS | DELETION_VECTORS)):
        table = lake.create("k INT", name=name, options=options)
        table.write([(1,), (2,)])
        with unchanged(table), fails(WRONG_STATE, "Use DELETE"):
            pg.delete_where(name, "k = 1")
        pg.run(f"DELETE FROM {name} WHERE k = 1")
        lake.confirm(table, [(2,)])


def test_more_new_values_than_fit_in_memory(lake, pg):
    table = lake.create("id INT, note STRING")
    pg.run("INSERT INTO t SELECT n, 'old' FROM generate_series(1, 30000) n")
    pg.set("maintenance_work_mem", "1MB")
    pg.run("SET enable_hashjoin = off; SET enable_nestloop = off")
    pg.run(
        "UPDATE t SET note = repeat(s.hash, 3) FROM"
        " (SELECT md5(n::text) FROM generate_series(2, 30000) n) s (hash)"
        " WHERE md5(id::text) = hash"
    )
    assert pg.rows("SELECT id FROM t WHERE note <> repeat(md5(id::text), 3)") == [(1,)]
    assert [n for n, _ in table.read_unsorted()] == list(range(1, 30001))


def test_a_clustered_file_keeps_its_level_unless_values_change(lake, pg):
    options = {"clustering.incremental": "true", "clustering.columns": "k"}
    options["file-index.bloom-filter.columns"] = "k"
    table = lake.create("day STRING, id INT, k INT, v INT", partitioned_by=["day"], options=options)
    table.write(map(row, range(6)))
    Prepared(table, table.ask("Clustering.prepare")).commit()
    pg.run("DELETE FROM t WHERE id = 0; UPDATE t SET k = 2 WHERE id = 1")
    assert {(*file.partition, file.level) for file in table.data_files()} == {("d0", 5), ("d1", 0)}
    assert table.read("id", where={"k": 2}) == [(1,), (2,)]
    lake.confirm_and_build_on(table, [("d1", 1, 2, 0), *map(row, range(2, 6))], row(6))


def test_a_cursor_keeps_its_rows_and_commit_keeps_only_the_last_file(lake, pg):
    table = lake.create("id INT, v INT")
    table.write((n, 0) for n in range(4))
    with pg.transaction():
        pg.run("UPDATE t SET v = 1; DECLARE early CURSOR FOR TABLE t")
        pg.run("DELETE FROM t WHERE id = 0; UPDATE t SET v = 2")
        assert pg.rows("FETCH ALL early") == [(n, 1) for n in range(4)]
    assert len(list(table.path.glob("bucket-0/*"))) == 2
    lake.confirm(table, [(n, 2) for n in range(1, 4)])
