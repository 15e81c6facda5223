"""The options that make a writer drop or reject rows, or add to its files."""

import pytest

from support.checks import BAD_ARGUMENT, WRONG_STATE, fails, unchanged
from support.judge import JavaError
from support.judge.layouts import DELETION_VECTORS
from support.tables import create_keyed

KINDS = [(1, "+I"), (2, "-U"), (3, "+u"), (4, "-D")]
STRICT = {"partition.timestamp-format.strict": "true"}


def test_row_kinds_in_an_append_table(lake, pg):
    table = lake.create("id INT, op STRING", options={"rowkind.field": "op"})
    for row, sqlstate, javas_words in [
        ((2, "-U"), WRONG_STATE, "can not accept row with RowKind"),
        ((5, "x"), BAD_ARGUMENT, "Unsupported short string"),
        ((5, None), BAD_ARGUMENT, "Row kind cannot be null"),
    ]:
        with pytest.raises(JavaError, match=javas_words):
            table.write([row])
        with unchanged(table), fails(sqlstate, "rowkind.field"):
            pg.insert("t", [(1, "+I"), row])

    table.set_option("ignore-update-before", "true")
    assert pg.insert("t", KINDS[:2]) == 1
    with fails(WRONG_STATE, "-D", "ignore-delete"):
        pg.insert("t", KINDS)
    pg.call("set_options", "t", {"ignore-delete": "true"})
    assert pg.insert("t", KINDS) == 2
    table.write(KINDS)
    lake.confirm(table, [(1, "+I")] * 3 + [(3, "+u")] * 2)


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"merge-engine": "partial-update"}, "ignore-delete"),
        ({"merge-engine": "first-row"}, "ignore-delete"),
        (
            {"merge-engine": "aggregation", "fields.n.aggregate-function": "max"},
            "fields.n.ignore-retract",
        ),
    ],
)
def test_a_retraction_that_no_merge_could_take(lake, pg, options, remedy):
    table = create_keyed(lake, "k INT, n INT, op STRING", options | {"rowkind.field": "op"})
    table.write([(1, 5, "+I")])
    with unchanged(table), fails(WRONG_STATE, remedy):
        pg.insert("t", [(1, 5, "-D")])
    pg.call("set_options", "t", {remedy: "true"})
    pg.insert("t", [(1, 5, "-D")])
    table.compact()
    assert table.read("k", "n") == [(1, 5)]


@pytest.mark.parametrize(
    ("options", "good", "bad"),
    [
        (
            {"partition.timestamp-formatter": "yyyyMMdd", "partition.expiration-time": "99999 d"},
            [("20240102", "any")],
            [("2024-01-02", "03"), ("20241301", "03"), (None, "03")],
        ),
        (
            {"partition.timestamp-pattern": "$dt $hour:00:00"},
            [("2024-1-2", "03")],
            [("20240102", "03"), ("2024-01-02", "noon")],
        ),
        ({}, [("whenever", None)], []),
    ],
)
def test_strict_partition_formats(lake, pg, options, good, bad):
    table = lake.create(
        "dt STRING, hour STRING, n INT", partitioned_by=["dt", "hour"], options=STRICT | options
    )
    rows = [(*partition, 1) for partition in good]
    for partition in bad:
        javas_words = "NullPointerException" if None in partition else "does not match"
        with pytest.raises(JavaError, match=javas_words):
            table.write([(*partition, 1)])
        with unchanged(table), fails(BAD_ARGUMENT, "timestamp-format.strict", "dt="):
            pg.insert("t", [*rows, (*partition, 1)])
    pg.insert("t", rows)
    lake.confirm_and_build_on(table, rows, rows[0])


def index_warnings(pg):
    return [each.primary for each in pg.take_messages("WARNING") if "file indexes" in each.primary]


def test_each_statement_says_that_it_writes_no_index_of_another_kind(lake, pg):
    option = "file-index.range-bitmap.columns"
    table = lake.create("id INT", options=DELETION_VECTORS | {option: "id"})
    keyed = create_keyed_with(lake, option)
    table.write([(1,), (2,)])
    keyed.write([(1, 1, "a"), (2, 1, "a")])
    for statement, warns in [
        ("INSERT INTO t VALUES (3), (4)", True),
        ("SELECT paimon.compact('t')", True),
        ("SELECT paimon.compact('t')", False),
        ("DELETE FROM t WHERE id = 1", False),
        ("SELECT paimon.materialize_deletion_vectors('t')", True),
        ("UPDATE keyed SET v = 'b'", True),
        ("SELECT paimon.rescale('keyed', 2, dry_run => true)", False),
        ("SELECT paimon.rescale('keyed', 2)", True),
        ("SELECT paimon.rescale('keyed', 2)", False),
    ]:
        pg.run(statement)
        assert [option in text for text in index_warnings(pg)] == [True] * warns, statement
    assert table.read(where={"id": 3}) == [(3,)]
    assert keyed.read(where={"v": "b"}) == [(1, 1, "b"), (2, 1, "b")]


def create_keyed_with(lake, index_option):
    options = {"bucket": "1", index_option: "v"}
    return lake.create(
        "p INT, k INT, v STRING",
        name="keyed",
        primary_key=["p", "k"],
        partitioned_by=["p"],
        options=options,
    )


@pytest.mark.parametrize(
    ("options", "warns"),
    [
        ({"parquet.bloom.filter.enabled": "true"}, True),
        ({"parquet.bloom.filter.enabled#id": "TRUE"}, True),
        ({"parquet.bloom.filter.enabled": "false"}, False),
        ({"orc.bloom.filter.columns": "id", "file.format": "orc"}, True),
        ({"orc.bloom.filter.columns": "id", "file-index.read.enabled": "true"}, False),
    ],
)
def test_the_bloom_filters_of_a_format(lake, pg, options, warns):
    lake.create("id INT", options=options)
    pg.insert("t", [(1,)])
    assert [next(iter(options)) in text for text in index_warnings(pg)] == [True] * warns
