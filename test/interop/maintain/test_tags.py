"""Tags that we create and delete, as Java sees them."""

import json

import pytest

from support.checks import BAD_ARGUMENT, DUPLICATE_OBJECT, MISSING_OBJECT, fails, unchanged
from support.tables import doc, docs_without


def tags(table):
    return table.system("tags").read("tag_name", "snapshot_id")


def read_tag(table, tag):
    return table.with_options({"scan.tag-name": tag}).read()


@pytest.mark.also_on_s3
def test_our_tag_is_the_file_that_java_writes(lake, pg, docs):
    assert [list(row.values()) for row in pg.call("create_tag", "docs", "ours", 2)] == [[2]]
    docs.create_tag("theirs", 2)
    ours, theirs = (
        json.loads((docs.path / f"tag/tag-{tag}").read_text()) for tag in ("ours", "theirs")
    )
    assert ours == theirs
    assert tags(docs) == tags(docs.seen_by(lake.oldest)) == [("ours", 2), ("theirs", 2)]
    assert docs.latest_snapshot_id() == 3

    docs.delete_tag("ours")
    assert tags(docs) == [("theirs", 2)]


def test_the_latest_snapshot_by_default(pg, docs):
    pg.call("create_tag", "docs", "now")
    assert tags(docs) == [("now", 3)]


def test_a_tag_keeps_dropped_data_through_snapshot_expiration(lake, pg, docs):
    pg.delete_where("docs", "id = 1")
    pg.call("create_tag", "docs", "before", 4)
    pg.call("drop_partition", "docs", partition="day=d0")
    docs.write([doc(150)])
    docs.expire_snapshots()
    lake.declare("before", "day text, id bigint, url text, score int", "docs", tag="before")
    assert pg.rows("TABLE before") == read_tag(docs, "before") == docs_without([1])


def test_deleting_javas_tag_harms_neither_the_table_nor_other_tags(lake, pg, docs):
    docs.create_tag("doomed", 2)
    docs.create_tag("kept", 1)
    docs.compact()
    docs.expire_snapshots()
    assert [list(row.values()) for row in pg.call("delete_tag", "docs", "doomed")] == [[2]]
    assert tags(docs) == [("kept", 1)]
    assert read_tag(docs, "kept") == [doc(n) for n in range(10)]
    lake.confirm(docs, docs_without([]))


def test_dry_runs_and_rollbacks_change_no_tag(pg, docs):
    docs.create_tag("old", 1)
    with unchanged(docs):
        pg.call("create_tag", "docs", "new", 2, dry_run=True)
        pg.call("delete_tag", "docs", "old", dry_run=True)
        with pg.transaction(end="ROLLBACK"):
            pg.call("create_tag", "docs", "new", 2)
            pg.call("delete_tag", "docs", "old")


def test_a_taken_name_a_missing_tag_and_a_missing_snapshot(pg, docs):
    docs.create_tag("taken", 1)
    with unchanged(docs):
        with fails(DUPLICATE_OBJECT, "taken"):
            pg.call("create_tag", "docs", "taken", 2)
        with fails(MISSING_OBJECT, "absent"):
            pg.call("delete_tag", "docs", "absent")
        with fails(BAD_ARGUMENT, "4711"):
            pg.call("create_tag", "docs", "new", 4711)


def test_a_name_that_java_takes_before_the_commit(pg, docs):
    with fails(DUPLICATE_OBJECT, "contested"), pg.transaction():
        pg.call("create_tag", "docs", "contested", 2)
        docs.create_tag("contested", 1)
    assert tags(docs) == [("contested", 1)]


@pytest.mark.parametrize("name", ["", " ", "a/b", "../snapshot/snapshot-9"])
def test_a_name_is_one_path_component(pg, docs, name):
    with unchanged(docs), fails(BAD_ARGUMENT):
        pg.call("create_tag", "docs", name, 1)
