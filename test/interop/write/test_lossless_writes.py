"""A write by key loses no stored value and doubles no key, or is refused."""

import math

import pytest

from support.checks import CONFLICT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge.layouts import DELETION_VECTORS
from support.nested import row
from support.tables import create_keyed

PARTIAL = {"merge-engine": "partial-update"}
AGGREGATION = {"merge-engine": "aggregation"}
FUNCTION = "fields.phone.aggregate-function"


def create_spanning(lake, options=None):
    options = {"bucket": "2"} | (options or {})
    table = lake.create(
        "p INT, k INT, v STRING", primary_key=["k"], partitioned_by=["p"], options=options
    )
    table.write([(1, 1, "+I"), (1, 2, "+I")])
    return table


def test_a_key_is_not_put_into_a_second_partition(lake, pg):
    table = create_spanning(lake)
    for rows in ([(2, 2, "b")], [(None, 2, "b")], [(2, 7, "a"), (3, 2, "a"), (3, 8, "b")]):
        with unchanged(table), fails(NOT_IMPLEMENTED, "(k)=(2)", "two partitions"):
            pg.insert("t", rows)
    with unchanged(table), fails(NOT_IMPLEMENTED, "(k)=(7)"):
        pg.insert("t", [(2, 7, "a"), (3, 7, "b")])
    with unchanged(table), fails(NOT_IMPLEMENTED, "partition key"):
        pg.run("UPDATE t SET p = 2")

    pg.insert("t", [(1, 1, "upserted"), (2, 3, "new")])
    pg.run("UPDATE t SET v = 'updated' WHERE k = 3")
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 2")
        pg.insert("t", [(2, 2, "moved")])
    rows = [(1, 1, "upserted"), (2, 2, "moved"), (2, 3, "updated")]
    lake.confirm_and_build_on(table, rows, (1, 4, "Java's"))


def test_a_key_that_reaches_another_partition_before_the_commit(lake, pg):
    table = create_spanning(lake)
    with fails(CONFLICT, "p=3"), pg.transaction():
        pg.insert("t", [(2, 7, "ours")])
        table.write([(3, 7, "Java's")])
    assert table.read(where={"k": 7}) == [(3, 7, "Java's")]
    with pg.transaction():
        pg.insert("t", [(2, 8, "ours")])
        table.write([(3, 9, "Java's")])
    assert table.read("k") == [(1,), (2,), (7,), (8,), (9,)]


def test_a_key_that_no_record_can_delete_moves_by_the_same_remedy(lake, pg):
    table = create_spanning(lake, PARTIAL)
    with unchanged(table), fails(NOT_IMPLEMENTED, "(k)=(2)", "Delete the old row"):
        pg.copy("t", [(2, 2, "b")])
    pg.copy("t", [(1, 2, "b")])
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 1")
        pg.copy("t", [(2, 1, "moved")])
    lake.confirm(table, [(2, 1, "moved"), (1, 2, "b")])


def test_rows_that_a_parent_routes_are_checked(lake, pg):
    """Two of its partitions stand for the one Paimon table."""
    table = create_spanning(lake)
    pg.run("CREATE TABLE parent (p int, k int, v text) PARTITION BY LIST (p)")
    pg.run("CREATE TABLE heap PARTITION OF parent DEFAULT")
    for p in (2, 3):
        lake.declare(f"t{p}", "p int, k int, v text", table.name)
        pg.run(f"ALTER TABLE parent ATTACH PARTITION t{p} FOR VALUES IN ({p})")
    pg.insert("parent", [(9, 1, "heap")])
    with unchanged(table):
        with fails(NOT_IMPLEMENTED, "(k)=(7)"):
            pg.copy("parent", [(2, 7, "a"), (3, 7, "b")])
        with fails(NOT_IMPLEMENTED, "(k)=(1)"):
            pg.run("UPDATE parent SET p = 2 WHERE p = 9")
    pg.copy("parent", [(2, 7, "a"), (3, 8, "b")])
    lake.confirm(table, [(1, 1, "+I"), (1, 2, "+I"), (2, 7, "a"), (3, 8, "b")])


def test_a_changelog_moves_its_own_keys(lake, pg):
    table = create_spanning(lake, {"rowkind.field": "v"})
    pg.insert("t", [(1, 2, "-U"), (2, 2, "+U")])
    lake.confirm(table, [(1, 1, "+I"), (2, 2, "+U")])


def test_a_key_that_readers_do_not_see_yet_counts(lake, pg):
    table = create_spanning(lake, DELETION_VECTORS)
    table.with_options({"write-only": "true"}).write([(1, 3, "hidden")])
    with fails(NOT_IMPLEMENTED, "(k)=(3)"):
        pg.insert("t", [(2, 3, "again")])


def test_one_doubled_key_among_more_than_fit_in_memory(lake, pg):
    create_spanning(lake)
    pg.set("maintenance_work_mem", "1MB")
    pg.run("INSERT INTO t SELECT 1, generate_series(4, 60000, 2)")
    odd_keys = "INSERT INTO t SELECT 2, generate_series(3, 60000, 2)"
    with fails(NOT_IMPLEMENTED, "(k)=(30000)"):
        pg.run(f"{odd_keys} UNION ALL SELECT 2, 30000")
    pg.run(odd_keys)
    assert pg.rows("SELECT count(*), count(DISTINCT k) FROM t") == [(60000, 60000)]


def create_with_phone(lake, options, default=None):
    """The foreign table t lacks the column, in which only the key 1 has a value."""
    table = create_keyed(lake, "k INT, n INT, g INT, phone INT", options)
    table.write([(1, 1, 1, 555), (2, 1, 1, None)])
    if default:
        table.ask("Defaults.set", defaults={"phone": default})
    lake.pg.run("ALTER FOREIGN TABLE t DROP phone")
    return table


def test_a_column_that_java_added_keeps_its_values(lake, pg):
    table = create_keyed(lake)
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(9, "so that the next outranks Java's")])
        pg.insert("t", [(1, "before the column came")])
        table.add_column("phone", "STRING")
        table.write([(1, "a", "555")])
    table.write([(2, "b", None), (3, "c", "556")])
    with unchanged(table), fails(WRONG_STATE, "phone"):
        pg.copy("t", [(3, "again")])
    with unchanged(table), fails(WRONG_STATE, "phone", "refresh_schema"):
        pg.insert("t", [(4, "new"), (1, "again")])
    pg.insert("t", [(2, "again"), (4, "new")])
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 3")
        pg.insert("t", [(3, "afresh")])
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(4, "stale")])
        table.write([(4, "new", "557")])

    pg.call("refresh_schema", "t")
    pg.insert("t", [(1, "again", "555")])
    rows = [(1, "again", "555"), (2, "again", None), (3, "afresh", None), (4, "new", "557")]
    lake.confirm(table, rows)


@pytest.mark.parametrize(
    ("options", "default"),
    [
        ({"sequence.field": "phone"}, None),
        (PARTIAL, "0"),
        (PARTIAL | {"fields.g.sequence-group": "phone"}, None),
        (PARTIAL | {"sequence.field": "phone"}, None),
        (AGGREGATION, "0"),
        (AGGREGATION | {FUNCTION: "last_value"}, None),
    ],
)
def test_an_engine_that_would_overwrite_the_lacking_column(lake, pg, options, default):
    table = create_with_phone(lake, options, default)
    with unchanged(table), fails(WRONG_STATE, "phone"):
        pg.insert("t", [(1, 2, 2)])
    pg.insert("t", [(2, 2, 2), (3, 2, 2)])
    pg.insert("t", [(3, 3, 3)])
    phone = default and int(default)
    assert table.read() == [(1, 1, 1, 555), (2, 2, 2, phone), (3, 3, 3, phone)]


@pytest.mark.parametrize(
    ("options", "default", "expected"),
    [
        (PARTIAL, None, (1, 2, 2, 555)),
        (PARTIAL | {"fields.g.sequence-group": "n"}, None, (1, 2, 2, 555)),
        (PARTIAL | {"fields.phone.sequence-group": "n"}, None, (1, 1, 2, 555)),
        (PARTIAL | {"fields.g.sequence-group": "phone", FUNCTION: "max"}, None, (1, 2, 2, 555)),
        (AGGREGATION, None, (1, 2, 2, 555)),
        (AGGREGATION | {FUNCTION: "sum"}, "1", (1, 2, 2, 556)),
        ({"merge-engine": "first-row"}, None, (1, 1, 1, 555)),
    ],
)
def test_an_engine_that_keeps_the_lacking_column(lake, pg, options, default, expected):
    table = create_with_phone(lake, options, default)
    with pg.transaction():
        pg.insert("t", [(1, 2, 2)])
        table.write([(3, 1, 1, 1)])
    table.compact()
    assert table.read(where={"k": 1}) == [expected]


def test_a_logged_deletion_has_the_whole_row(lake, pg):
    table = create_with_phone(lake, {"changelog-producer": "input"})
    with unchanged(table), fails(WRONG_STATE, "phone"):
        pg.run("DELETE FROM t")
    pg.run("DELETE FROM t WHERE k = 2")
    pg.call("refresh_schema", "t")
    pg.run("DELETE FROM t")
    assert table.stream(2) == [("-D", 2, 1, 1, None), ("-D", 1, 1, 1, 555)]


def test_an_update_keeps_the_sign_of_a_nested_zero(lake, pg):
    table = create_keyed(lake, {"k": "INT", "n": "INT", "r": row(x="DOUBLE", y="FLOAT")})
    table.write([(1, 0, (-0.0, 0.0)), (2, 0, (0.0, -0.0))])
    pg.run("UPDATE t SET n = 1")
    pg.run("""INSERT INTO t VALUES (3, 1, '{"x": 0.0, "y": 0}')""")
    signs = [[math.copysign(1, zero) for zero in zeros] for (zeros,) in table.read("r")]
    assert sorted(signs) == [[-1, 1], [1, -1], [1, 1]]


@pytest.mark.parametrize("row_count", [30_000, 250_000], ids=["one pass", "several passes"])
def test_a_spilled_statement_merges_as_a_whole(lake, pg, row_count):
    """Each key's newest record comes first, and only the second newest, which is last, has b."""
    options = PARTIAL | {"sequence.field": "version"}
    table = create_keyed(lake, "k INT, version INT, a INT, b INT", options)
    pg.set("maintenance_work_mem", "1MB")
    pg.run(
        f"""INSERT INTO t SELECT k, {row_count + 2}, 1, NULL FROM generate_series(0, 2) AS k
        UNION ALL SELECT i % 3, i, -1, -1 FROM generate_series(1, {row_count}) AS i
        UNION ALL SELECT k, {row_count + 1}, 2, 2 FROM generate_series(0, 2) AS k"""
    )
    lake.confirm(table, [(k, row_count + 2, 1, 2) for k in range(3)])
