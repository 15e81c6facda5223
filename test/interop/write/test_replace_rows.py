"""UPDATE and DELETE where no record can express them, so that rows are replaced."""

from datetime import datetime
from decimal import Decimal

import pyarrow.parquet
import pytest

from support import nested, sketches
from support.checks import BAD_ARGUMENT, CONFLICT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import replay
from support.judge.layouts import DELETION_VECTORS
from support.reclaiming import expire, remove_orphans
from support.session import literal
from support.tables import create_keyed
from support.traces import MARKER, traces

SUMS = {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}
LOOKUP = {"changelog-producer": "lookup"}
WRITE_ONLY = {"write-only": "true"}
with_and_without_vectors = pytest.mark.parametrize(
    "layout", [{}, DELETION_VECTORS | LOOKUP], ids=["rewritten", "marked"]
)


def create_sums(lake, options, count=4):
    table = create_keyed(lake, "k INT, n BIGINT", SUMS | options)
    table.write((k, 10) for k in range(count))
    table.compact()
    return table


def day(number):
    return datetime(2024, 1, number)


def test_the_guides_wide_table(lake, pg):
    table = lake.create(
        "order_id BIGINT, user_name STRING, amount DECIMAL(10, 2), order_time TIMESTAMP(6), "
        "tracking_no STRING, delivery_status STRING, delivery_time TIMESTAMP(6)",
        primary_key=["order_id"],
        options={
            "merge-engine": "partial-update",
            "fields.order_time.sequence-group": "user_name,amount",
            "fields.delivery_time.sequence-group": "tracking_no,delivery_status",
            **DELETION_VECTORS,
            **LOOKUP,
        },
    )
    price = Decimal("9.50")
    table.write((k, "ann", price, day(5), None, None, None) for k in (1, 2, 3))
    table.write([(1, None, None, None, "T1", "sent", day(6))])
    with unchanged(table), fails(BAD_ARGUMENT, "tracking_no", "Give delivery_time a value"):
        pg.run("UPDATE t SET tracking_no = 'T2' WHERE order_id = 2")
    with unchanged(table), fails(BAD_ARGUMENT, "user_name", "Give order_time a value"):
        pg.run("UPDATE t SET order_time = NULL")
    pg.run("UPDATE t SET tracking_no = 'T2', delivery_time = '2024-01-07' WHERE order_id = 2")
    pg.run("UPDATE t SET user_name = NULL, order_time = '2024-01-02' WHERE order_id = 1")
    pg.run("DELETE FROM t WHERE order_id = 3")
    second = (2, "ann", price, day(5), "T2", None, day(7))
    lake.confirm(table, [(1, None, price, day(2), "T1", "sent", day(6)), second])

    table.with_parallelism(3).write((k, "bob", None, day(3), None, None, None) for k in (1, 2, 3))
    rows = [(1, "bob", None, day(3), "T1", "sent", day(6)), second]
    rows.append((3, "bob", None, day(3), None, None, None))
    lake.confirm(table, rows)
    assert replay(table.stream(1), key=[0]) == rows


def test_the_guides_metrics(lake, pg):
    table = lake.create(
        "product_id BIGINT, dt STRING, total_sales BIGINT, max_price DOUBLE, uv BYTES",
        primary_key=["product_id", "dt"],
        partitioned_by=["dt"],
        options={
            "merge-engine": "aggregation",
            "fields.total_sales.aggregate-function": "sum",
            "fields.max_price.aggregate-function": "max",
            "fields.uv.aggregate-function": "hll_sketch",
            "dynamic-bucket.target-row-num": "2",
            **DELETION_VECTORS,
            **LOOKUP,
        },
    )
    recipes = [{"members": [(start, count, 1)]} for start, count in ((0, 3), (3, 2), (5, 1))]
    three, two, one = sketches.make(lake.newest, "hll_sketch", recipes)
    keys = [(product, dt) for product in range(4) for dt in "ab"]
    table.write((*key, 10, 9.0, three) for key in keys)
    hashes = [file.path for file in table.index_files() if file.index_type == "HASH"]
    with unchanged(table), fails("22P03", "uv"):
        pg.run("UPDATE t SET uv = 'no sketch'")
    with pg.transaction():
        pg.run("UPDATE t SET total_sales = 1, max_price = 2")
        pg.run(f"UPDATE t SET uv = {literal(two)} WHERE product_id = 1")
        pg.run("DELETE FROM t WHERE product_id = 3")
    assert [file.path for file in table.index_files() if file.index_type == "HASH"] == hashes
    lake.confirm(table, [(p, dt, 1, 2.0, two if p == 1 else three) for p, dt in keys if p != 3])

    table.with_parallelism(2).write((*key, 5, 1.0, one) for key in keys)
    table.compact()
    rows = table.read()
    assert [row[:4] for row in rows] == [(p, dt, *((5, 1), (6, 2))[p < 3]) for p, dt in keys]
    described = sketches.describe(lake.newest, "hll_sketch", [row[4] for row in rows[::2]])
    assert [sketch and sketch[0] for sketch in described] == [4, 3, 4, 1]
    assert replay(table.stream(1), key=[0, 1]) == rows


def test_the_guides_first_logins(lake, pg):
    table = lake.create(
        "user_id BIGINT, dt STRING, device STRING",
        primary_key=["user_id", "dt"],
        partitioned_by=["dt"],
        options={"merge-engine": "first-row", **LOOKUP},
    )
    start = table.write((user, "a", "phone") for user in range(4))
    with pg.transaction():
        pg.run("UPDATE t SET device = 'hidden' WHERE user_id = 0")
        pg.run("DELETE FROM t WHERE user_id IN (1, 2)")
        pg.insert("t", [(0, "a", "ours"), (1, "a", "ours")])
    assert (table.latest_snapshot_id(), table.snapshot()["commitKind"]) == (start + 1, "OVERWRITE")
    table.write((user, "a", "java") for user in range(4))
    devices = ["hidden", "ours", "java", "phone"]
    lake.confirm(table, [(user, "a", device) for user, device in enumerate(devices)])
    assert table.stream(start + 1) == [("+I", 1, "a", "ours"), ("+I", 2, "a", "java")]


def test_a_key_that_spans_partitions(lake, pg):
    table = lake.create(
        "k INT, p INT, n BIGINT", primary_key=["k"], partitioned_by=["p"], options=SUMS
    )
    table.write([(1, 1, 10), (2, 2, 10), (3, 2, 10)])
    pg.run("UPDATE t SET n = 1 WHERE k = 1")
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k > 1")
        pg.insert("t", [(2, 1, 2)])
    table.write([(1, 1, 5), (2, 1, 5), (3, 3, 5)])
    lake.confirm(table, [(1, 1, 6), (2, 1, 7), (3, 3, 5)])


@with_and_without_vectors
def test_postponed_buckets(lake, pg, layout):
    table = create_keyed(lake, "k INT, n BIGINT", SUMS | layout | {"bucket": "-2"})
    table.write((k, 10) for k in range(4))
    with pg.transaction():
        assert pg.run("UPDATE t SET n = n * 2 WHERE k = 0") == 1
        assert pg.run("DELETE FROM t WHERE k = 1") == 1
    table.write((k, 1) for k in range(4))
    table.fold()
    lake.confirm(table, [(0, 21), (1, 1), (2, 11), (3, 11)])
    with pg.transaction():
        pg.run("UPDATE t SET n = 0 WHERE k = 2")
        table.write([(3, 1)])
    with fails(CONFLICT), pg.transaction():
        pg.run("DELETE FROM t WHERE k = 0")
        table.write([(0, 1)])
    pg.call("compact", "t")
    rows = [(0, 22), (1, 1), (2, 0), (3, 12)]
    lake.confirm(table, rows)
    if layout:
        assert replay(table.stream(1), key=[0]) == rows


def test_only_the_files_of_the_keys_are_read_and_rewritten_once(lake, pg):
    table = create_keyed(lake, "k INT, n BIGINT", SUMS | {"target-file-row-num": "100"})
    pg.run("INSERT INTO t SELECT generate_series(0, 499), 10")
    table.set_option("target-file-size", "1 kb")
    pg.call("compact", "t")
    before = {file.path for file in table.data_files()}
    assert [file.level for file in table.data_files()] == [5] * 5
    with pg.tracing_files() as trace, pg.transaction():
        for k in (101, 102, 103, 104, 104, 399):
            pg.run(f"UPDATE t SET n = n * 2 WHERE k = {k}")
        pg.run("DELETE FROM t WHERE k = 100")
    after = table.data_files()
    replaced = before - {file.path for file in after}
    assert len(replaced) == 2
    assert before & set(trace.read) == replaced
    assert len([path for path in trace.written if path.suffix == ".parquet"]) == 7 + 2
    assert sorted((f.level, f.row_count) for f in after) == [(5, 99), *[(5, 100)] * 4]
    assert remove_orphans(pg, table) == []
    changed = {101: 20, 102: 20, 103: 20, 104: 40, 399: 20}
    rows = [(k, changed.get(k, 10)) for k in range(500) if k != 100]
    assert table.system("ro").read() == rows
    lake.confirm_and_build_on(table, rows, (100, 1))


def test_with_vectors_a_row_is_marked_and_its_replacement_keeps_its_number(lake, pg):
    table = create_sums(lake, DELETION_VECTORS | {"manifest.merge-min-count": "3"}, count=9)
    [large] = table.data_files()
    for k in (1, 7, 2, 3, 8, 5):
        pg.run(f"UPDATE t SET n = -k WHERE k IN ({k}, 4)")
    pg.run("DELETE FROM t WHERE k = 0")
    assert len(table.system("manifests").read("file_name")) <= 3
    files = table.data_files()
    assert large in files
    assert {file.level for file in files} <= {1, 2, 3, 4, 5}
    assert max(file.max_sequence for file in files) == large.max_sequence
    [vectors] = table.index_files()
    marked = {vector.data_file: vector.positions for vector in vectors.vectors}
    assert marked[large.path.name] == [0, 1, 2, 3, 4, 5, 7, 8]
    table.write((k, 100) for k in range(9))
    lake.confirm(table, [(k, 110 if k == 6 else 100 - k) for k in range(9)])


@with_and_without_vectors
def test_more_rows_than_fit_in_memory(lake, pg, layout):
    table = create_keyed(lake, "k INT, n BIGINT, s STRING", SUMS | layout | {"bucket": "2"})
    pg.set("maintenance_work_mem", "1MB")
    pg.run("INSERT INTO t SELECT generate_series(1, 30000), 1, repeat('x', 40)")
    with pg.transaction():
        pg.run("INSERT INTO t SELECT generate_series(1, 30000, 7), 1, NULL")
        assert pg.run("UPDATE t SET n = n * k, s = s || 'y' WHERE k % 10 > 0") == 27000
        assert pg.run("UPDATE t SET n = -n WHERE k % 2 = 1") == 15000
        assert pg.run("DELETE FROM t WHERE k % 100 > 1") == 29400
        pg.prefer_parallel_plans(2)
        assert pg.rows("SELECT count(*), max(k), min(n) FROM t") == [(600, 30000, -58802)]
    times = {k: (1 + (k % 7 == 1)) * (1, -k)[k % 2] for k in range(1, 30001) if k % 100 < 2}
    lake.confirm(table, [(k, n, "x" * 40 + "y" * (k % 2)) for k, n in times.items()])


def test_writes_of_one_statement_and_an_open_cursor(lake, pg):
    table = create_sums(lake, LOOKUP)
    with pg.transaction():
        pg.run("DECLARE early CURSOR FOR TABLE t")
        pg.run(
            "WITH gone AS (DELETE FROM t WHERE k < 2 RETURNING k), "
            "changed AS (UPDATE t SET n = 5 WHERE k IN (0, 2)) "
            "INSERT INTO t SELECT k + 1, 1 FROM gone"
        )
        assert list(pg.connection.execute("FETCH ALL early")) == [(k, 10) for k in range(4)]
    lake.confirm(table, [(1, 1), (2, 6), (3, 10)])
    assert replay(table.stream(1), key=[0]) == table.read()


def test_a_row_trigger_sees_the_rows_that_are_replaced_so_far(lake, pg):
    table = create_sums(lake, DELETION_VECTORS | LOOKUP, count=3)
    pg.run(
        "CREATE FUNCTION total() RETURNS trigger LANGUAGE plpgsql AS "
        "$$BEGIN NEW.n := (SELECT sum(n) FROM t); RETURN NEW; END$$"
    )
    pg.run("CREATE TRIGGER total BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION total()")
    assert pg.run("UPDATE t SET n = 0") == 3
    lake.confirm(table, [(0, 30), (1, 50), (2, 90)])
    assert replay(table.stream(1), key=[0]) == table.read()


def test_what_an_aggregate_cannot_hold(lake, pg):
    options = {
        "merge-engine": "aggregation",
        "fields.tags.aggregate-function": "collect",
        "fields.tags.distinct": "true",
        "fields.s.aggregate-function": "listagg",
        "fields.n.aggregate-function": "sum",
        "aggregation.remove-record-on-delete": "true",
    }
    columns = {"k": "INT", "tags": nested.array("INT"), "s": "STRING", "n": "TINYINT NOT NULL"}
    table = create_keyed(lake, columns, options)
    table.write([(1, [1, 2], "a", 1), (2, [1], "a", 1)])
    for assignment, sqlstate, word in [
        ("tags = '{3,3}'", BAD_ARGUMENT, "collect"),
        ("s = ' '", BAD_ARGUMENT, "listagg"),
        ("n = 128", "22003", "TINYINT"),
        ("n = NULL", "23502", "not-null"),
        ("k = k + 5", NOT_IMPLEMENTED, "primary key"),
    ]:
        with unchanged(table), fails(sqlstate, word):
            pg.run(f"UPDATE t SET {assignment}")
    pg.run("UPDATE t SET tags = '{3}', s = NULL WHERE k = 1")
    pg.run("DELETE FROM t WHERE k = 2")
    table.write([(1, [4], "b", 5), (2, [4], "b", 5)])
    lake.confirm(table, [(1, [3, 4], "b", 6), (2, [4], "b", 5)])


def test_a_value_that_the_engine_would_drop_anyway_does_not_stop_an_update(lake, pg):
    options = {"merge-engine": "partial-update", "fields.ver.sequence-group": "n"}
    table = create_keyed(lake, "k INT, ver INT, n INT, s STRING", options)
    table.write([(1, None, 5, "a")])
    pg.run("UPDATE t SET s = NULL")
    lake.confirm(table, [(1, None, 5, None)])


def test_rowkind_field(lake, pg):
    table = create_keyed(lake, "k INT, n BIGINT, op STRING", SUMS | {"rowkind.field": "op"})
    table.write([(1, 10, "+I"), (2, 10, "+I")])
    table.write([(1, 3, "-U")])
    for kind in ("-D", "other"):
        with unchanged(table), fails(BAD_ARGUMENT, "rowkind.field"):
            pg.run(f"UPDATE t SET op = '{kind}'")
    pg.run("UPDATE t SET n = n * 2")
    lake.confirm(table, [(1, 14, None), (2, 20, "+I")])


def test_refused_where_streaming_readers_would_miss_an_insert(lake, pg):
    table = create_keyed(lake, options={"ignore-delete": "true"})
    table.write([(1, "a"), (2, "b")])
    pg.run("DELETE FROM t WHERE k = 1")
    pg.insert("t", [(3, "c")])
    assert (table.stream(2), pg.take_messages("WARNING")) == ([("+I", 3, "c")], [])
    with unchanged(table), fails(NOT_IMPLEMENTED, "transaction of its own"), pg.transaction():
        pg.run("DELETE FROM t WHERE k = 2")
        pg.insert("t", [(4, "d")])
    lake.confirm(table, [(2, "b"), (3, "c")])


def test_a_key_with_nanoseconds_is_refused(lake, pg):
    table = create_keyed(lake, "k TIMESTAMP(9), n BIGINT", SUMS)
    table.write([("2024-01-01T00:00:00.123456789", 1)])
    for statement in ("UPDATE t SET n = 0", "DELETE FROM t"):
        with unchanged(table), fails(NOT_IMPLEMENTED, "nanoseconds"):
            pg.run(statement)


def test_snapshot_ordering(lake, pg):
    options = {"sequence.snapshot-ordering": "true", "merge-engine": "partial-update"}
    table = create_keyed(lake, options=options | WRITE_ONLY)
    table.write([(1, "a"), (2, "a"), (3, "a")])
    table.write([(2, "b"), (3, "b")])
    with pg.transaction():
        pg.insert("t", [(3, "ours"), (4, "ours")])
        pg.run("UPDATE t SET v = NULL WHERE k IN (1, 4)")
    lake.confirm(table, [(1, None), (2, "b"), (3, "ours"), (4, None)])
    table.write([(1, "c"), (4, "c")])
    lake.confirm(table, [(1, "c"), (2, "b"), (3, "ours"), (4, "c")])


@pytest.mark.parametrize("options", [{}, SUMS], ids=["by a record", "replaced"])
def test_columns_that_postgres_would_round_keep_their_values(lake, pg, options):
    columns = {"k": "INT", "n": "BIGINT", "at": "TIMESTAMP(9)", "doc": "VARIANT"}
    table = create_keyed(lake, columns, options | {"changelog-producer": "input"})
    start = table.write((k, 1, "2024-01-01T00:00:00.123456789", '{"a": 1e0}') for k in (1, 2, 3))

    def stored(prefix, since=()):
        files = set(table.path.glob(f"bucket-0/{prefix}-*")) - set(since)
        tables = [pyarrow.parquet.read_table(pyarrow.BufferReader(f.read_bytes())) for f in files]
        return {
            (k.as_py(), at.value % 1000, doc["value"].as_py())
            for file in tables
            for k, at, doc in zip(file["k"], file["at"], file["doc"], strict=True)
        }

    original, old_files = stored("data"), list(table.path.glob("bucket-0/*"))
    assert {row[:2] for row in original} == {(1, 789), (2, 789), (3, 789)}
    pg.run("UPDATE t SET n = 7 WHERE k < 3")
    pg.run("DELETE FROM t WHERE k = 3")
    assert stored("data", old_files) == stored("changelog", old_files) == original
    assert [row[:3] for row in table.stream(start + 1)][-3:] == [
        ("-U", 2, 1),
        ("+U", 2, 7),
        ("-D", 3, 1),
    ]
    pg.run("UPDATE t SET at = '2024-01-02', doc = '[]' WHERE k = 2")
    lake.confirm(table, [(1, 7, day(1).replace(microsecond=123456), {"a": 1}), (2, 7, day(2), [])])


@with_and_without_vectors
def test_a_write_only_job_may_append_other_keys(lake, pg, layout):
    table = create_sums(lake, layout | WRITE_ONLY | {"bucket": "1"})
    table.checkpoint([(0, 1), (1, 1), (9, 1)])
    with pg.transaction():
        pg.run("UPDATE t SET n = n * 2 WHERE k = 1")
        pg.run("DELETE FROM t WHERE k = 2")
        pg.insert("t", [(9, 1)])
        table.checkpoint([(0, 1), (3, 1)])
    table.checkpoint([(1, 100), (2, 100)])
    for statement in ("UPDATE t SET n = 0 WHERE k = 3", "DELETE FROM t WHERE k = 3"):
        with fails(CONFLICT, "one of its keys"), pg.transaction():
            pg.run(statement)
            table.checkpoint([(3, 1)])
    table.stop_job()
    pg.call("compact", "t")
    rows = [(0, 12), (1, 122), (2, 100), (3, 13), (9, 2)]
    lake.confirm(table, rows)
    if layout:
        assert replay(table.stream(1), key=[0]) == rows


@with_and_without_vectors
def test_what_else_happens_to_the_bucket_is_a_conflict(lake, pg, other_pg, layout):
    table = create_sums(lake, layout | {"bucket": "2", "bucket-function.type": "mod"}, count=6)
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 0")
        table.write([(1, 1)])
        table.compact()
    with fails(CONFLICT), pg.transaction():
        pg.run("DELETE FROM t WHERE k = 2")
        table.write([(4, 1)])
        table.compact()
    with fails(CONFLICT), pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        pg.rows("TABLE t")
        other_pg.run("DELETE FROM t WHERE k = 3")
        pg.run("DELETE FROM t WHERE k = 5")
    lake.confirm(table, [(1, 11), (2, 10), (4, 11), (5, 10)])
    assert remove_orphans(pg, table) == []


@pytest.mark.parametrize("job", ["compacting", "dedicated compactor"])
def test_refused_beside_a_job_that_compacts(lake, pg, job):
    table = create_sums(lake, LOOKUP)
    if job == "compacting":
        table.checkpoint([(0, 1)])
    else:
        table.with_options(WRITE_ONLY).write([(0, 1)])
        table.compactor_checkpoint()
    verdicts = {row["operation"]: row for row in pg.call("capabilities", "t")}
    for operation, statement in [("update", "UPDATE t SET n = 0"), ("delete", "DELETE FROM t")]:
        with unchanged(table), fails(WRONG_STATE, "job") as caught:
            pg.run(statement)
        assert verdicts[operation]["remedy"] == caught[0].hint
    table.stop_job() if job == "compacting" else table.stop_compactor()
    pg.set("paimon_fdw.jobs_are_stopped", True)
    pg.run("DELETE FROM t WHERE k > 0")
    lake.confirm(table, [(0, 11)])


@pytest.mark.parametrize(
    "options",
    [{"merge-engine": "first-row"}, {"merge-engine": "partial-update"} | DELETION_VECTORS | LOOKUP],
    ids=["rewritten", "marked"],
)
def test_erased_values_leave_every_file(lake, pg, options):
    table = create_keyed(lake, "name STRING, note STRING", options, primary_key=["name"])
    table.write([("a", "x"), ("b", MARKER), (MARKER, "y")])
    with pg.transaction():
        pg.insert("t", [(MARKER, MARKER), ("c", MARKER)])
        pg.run(f"DELETE FROM t WHERE name IN ('{MARKER}', 'c')")
        pg.run("UPDATE t SET note = NULL WHERE name = 'b'")
    pg.call("materialize_deletion_vectors", "t")
    assert expire(pg, table)["pinned_by"] == []
    assert traces(table) == set()
    lake.confirm_and_build_on(table, [("a", "x"), ("b", None)], ("c", "z"))
