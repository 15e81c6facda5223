"""INSERT into each kind of table, and Java's work on top of it."""

import pytest

from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.tables import DOC_IDS, ORDERS, create_docs, create_keyed, create_orders, doc

ROW_TRACKING = {"row-tracking.enabled": "true"}


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({}, id="unaware"),
        pytest.param({"bucket": "3", "bucket-key": "url"}, id="fixed"),
        pytest.param({"data-file.prefix": "x-", "data-file.path-directory": "d"}, id="other names"),
        pytest.param(ROW_TRACKING, id="row tracking"),
        pytest.param(DATA_EVOLUTION, id="evolving"),
    ],
)
def test_append_table(lake, pg, options):
    table = create_docs(lake, options, groups=[])
    pg.insert("docs", map(doc, [1, 2, 101]))
    table.write(map(doc, [3, 102]))
    pg.copy("docs", map(doc, [1, 201]))
    assert table.snapshot()["commitKind"] == "APPEND"
    assert (table.snapshot()["deltaRecordCount"], table.snapshot()["totalRecordCount"]) == (2, 7)
    lake.confirm_and_build_on(table, map(doc, [1, 1, 2, 3, 101, 102, 201]), doc(4))


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"data-file.thin-mode": "true"}, id="thin"),
        pytest.param({"changelog-producer": "lookup"}, id="lookup changelog"),
        pytest.param({"changelog-producer": "full-compaction"}, id="full-compaction changelog"),
        pytest.param({"write.sequence-number-init-mode": "snapshot"}, id="numbers from snapshot"),
        pytest.param(
            DELETION_VECTORS | {"deletion-vectors.merge-on-read": "true"}, id="merged vectors"
        ),
    ],
)
def test_primary_key_table(lake, pg, options):
    table = create_orders(lake, options)
    with pg.transaction():
        pg.insert("orders", [(1, 1, "first"), (1, 2, "first"), (1, 3, "first")])
        pg.insert("orders", [(1, 2, "second")])
        assert pg.value("SELECT status FROM orders WHERE tenant = 1 AND id = 2") == "second"
    table.write([(1, 3, "Java's")])
    rows = [(1, 1, "first"), (1, 2, "second"), (1, 3, "Java's"), *ORDERS[3:]]
    lake.confirm(table, rows)
    table.compact()
    lake.confirm(table, rows)


def test_snapshot_ordering_goes_by_the_commit(lake, pg):
    table = create_orders(lake, {"sequence.snapshot-ordering": "true"} | NO_COMPACTION)
    with pg.transaction():
        pg.insert("orders", [(1, 1, "first"), (1, 1, "committed last")])
        pg.insert("orders", [(3, 1, "elsewhere")])
        table.write([(1, 1, "written last")])
    lake.confirm(table, [(1, 1, "committed last"), *ORDERS[1:], (3, 1, "elsewhere")])


@pytest.mark.parametrize("options", [ROW_TRACKING, DATA_EVOLUTION], ids=["tracking", "evolving"])
def test_row_ids_follow_those_of_a_commit_that_came_between(lake, pg, options):
    table = create_docs(lake, options)
    tracked = table.system("row_tracking")
    query = 'SELECT id, "_ROW_ID", "_SEQUENCE_NUMBER" FROM "docs$row_tracking"'
    with pg.transaction():
        pg.insert("docs", map(doc, [50, 51]))
        pg.insert("docs", [doc(150)])
        assert [row_id for _, row_id, _ in pg.rows(f"{query} WHERE id % 100 >= 50")] == [30, 31, 32]
        table.write([doc(60)])
    rows = tracked.read("id", "_ROW_ID", "_SEQUENCE_NUMBER")
    assert [row for row in rows if row[0] % 100 >= 50] == [
        (50, 31, 5),
        (51, 32, 5),
        (60, 30, 4),
        (150, 33, 5),
    ]
    assert pg.rows(query) == rows
    assert table.snapshot()["nextRowId"] == 34


def test_java_updates_and_deletes_rows_that_we_added(lake, pg, docs):
    pg.insert("docs", map(doc, [50, 51, 52]))
    docs.update("score", "id", {50: 99})
    docs.delete("id", [51])
    pg.delete_where("docs", "id = 52")
    lake.confirm_and_build_on(docs, [*map(doc, DOC_IDS), (*doc(50)[:3], 99)], doc(99))


def test_an_insert_keeps_the_deletion_vectors(lake, pg):
    table = lake.create("n INT", options=DELETION_VECTORS)
    pg.insert("t", [(1,), (2,), (3,)])
    pg.run("DELETE FROM t WHERE n = 2")
    pg.insert("t", [(4,)])
    lake.confirm_and_build_on(table, [(1,), (3,), (4,)], (5,))


def test_manifests_are_merged_and_java_expires_the_rest(lake, pg):
    table = create_orders(lake, {"manifest.merge-min-count": "4"})
    added = [(1 + n % 3, 1000 + n, "ours") for n in range(14)]
    for n, row in enumerate(added):
        pg.insert("orders", [row])
        if n == 5:
            table.compact()
        if n == 9:
            pg.call("rescale", "orders", force=True)
    lake.confirm(table, ORDERS + added)
    table.expire_snapshots()
    assert len(list(table.path.glob("manifest/manifest-????????-*"))) <= 5
    assert set(table.path.rglob("*.parquet")) == {file.path for file in table.data_files()}
    lake.confirm_and_build_on(table, ORDERS + added, (1, 500, "new"))


def test_a_streaming_reader_gets_appended_rows_in_order(lake, pg):
    table = lake.create("n INT", options={"bucket": "1", "bucket-key": "n"})
    table.write([(0,)])
    with pg.transaction():
        pg.insert("t", [(3,), (1,)])
        pg.insert("t", [(2,)])
    pg.call("rescale", "t", force=True)
    pg.insert("t", [(4,)])
    assert table.stream(2) == [("+I", n) for n in (3, 1, 2, 4)]


@pytest.mark.parametrize(
    ("producer", "changes"),
    [
        ("none", [("+I", "b"), ("+U", "c"), ("-D", "c")]),
        ("input", [("+I", "a"), ("+I", "b"), ("-U", "b"), ("+U", "c"), ("-D", "c")]),
    ],
)
def test_a_streaming_reader_gets_our_changes(lake, pg, producer, changes):
    table = create_keyed(lake, options={"changelog-producer": producer})
    pg.insert("t", [(1, "a"), (1, "b")])
    pg.run("UPDATE t SET v = 'c'")
    pg.run("DELETE FROM t")
    assert table.stream(1) == [(kind, 1, v) for kind, v in changes]
    table.compact()
    table.write([(2, "last")])
    table.expire_snapshots()
    assert len(list(table.path.rglob("*.parquet"))) == (2 if producer == "input" else 1)


def test_javas_lookup_makes_a_changelog_of_our_rows(lake, pg):
    table = create_keyed(lake, options={"changelog-producer": "lookup"})
    before = table.write([(1, "a")])
    pg.run("UPDATE t SET v = 'b'")
    table.compact()
    assert table.stream(before + 1) == [("-U", 1, "a"), ("+U", 1, "b")]
