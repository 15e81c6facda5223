"""Our delete against each kind of Java commit, in both orders."""

import pytest

from support.checks import CONFLICT, fails, files_of, mentions_number
from support.judge import JavaError
from support.tables import DOC_LAYOUTS, create_docs, doc, docs_without

TOLERANCE = "paimon_fdw.delete_tolerates_inserts"

# Each prepares Java's work in the partition whose ids begin at `first`.
RIVALS = {
    "insert": lambda docs, first: docs.prepare_write([doc(first + 50)]),
    "update": lambda docs, first: docs.prepare_update("score", "id", {first + 2: -1}),
    "compaction": lambda docs, first: docs.prepare_compaction(doc(first)[:1]),
    "materialization": lambda docs, first: docs.prepare_materialization(doc(first)[:1]),
    "overwrite": lambda docs, first: docs.prepare_write([doc(first + 50)], overwrite=True),
    "delete": lambda docs, first: docs.prepare_delete("id", [first + 2]),
    "delete in a sibling": lambda docs, first: docs.prepare_delete("id", [first + 12]),
    "delete in a stranger": lambda docs, first: docs.prepare_delete("id", [first + 22]),
}
PAIRS = [("evolving", rival) for rival in RIVALS]
PAIRS += [("append", rival) for rival in RIVALS if rival not in ("update", "materialization")]


# The latest snapshot of a contested table.
BASE = 7


def create_contested(lake, layout):
    """Three files in each of two partitions. The first two, the siblings, share an index file."""
    groups = [range(first, first + 5) for first in (0, 10, 20, 100, 110, 120)]
    table = create_docs(lake, DOC_LAYOUTS[layout], groups)
    table.delete("id", [0, 10, 100, 110])
    return table


def without_row_one(rows):
    return [row for row in rows if row[1] != 1]


@pytest.mark.parametrize(("layout", "rival"), PAIRS)
def test_java_first_in_our_partition(lake, pg, layout, rival):
    table = create_contested(lake, layout)
    prepared = RIVALS[rival](table, 0)
    before = files_of(table).keys()
    with fails(CONFLICT) as caught, pg.transaction():
        assert pg.delete_where("docs", "id = 1") == 1
        staged = files_of(table).keys() - before
        theirs = prepared.commit()
        rows = table.read()

    assert mentions_number(caught[0].text, theirs)
    assert table.latest_snapshot_id() == theirs == BASE + 1
    assert not any(path.exists() for path in staged)
    if rival == "insert":
        assert TOLERANCE in caught[0].hint
    lake.confirm(table, rows)

    pg.run("DELETE FROM docs WHERE id = 1")
    lake.confirm(table, without_row_one(rows))


@pytest.mark.parametrize(("layout", "rival"), PAIRS)
def test_java_first_in_another_partition(lake, pg, layout, rival):
    table = create_contested(lake, layout)
    with pg.transaction():
        assert pg.run("DELETE FROM docs WHERE id = 1") == 1
        assert RIVALS[rival](table, 100).commit() == BASE + 1
        rows = table.read()
    lake.confirm(table, without_row_one(rows))


@pytest.mark.parametrize(("layout", "rival"), PAIRS)
def test_the_setting_tolerates_inserts_and_nothing_else(lake, pg, layout, rival):
    table = create_contested(lake, layout)
    pg.set(TOLERANCE, True)
    pg.run("BEGIN")
    assert pg.delete_where("docs", "id IN (1, 50, 51)") == 1
    table.write([doc(51)])
    RIVALS[rival](table, 0).commit()
    rows = table.read()
    if rival == "insert":
        pg.run("COMMIT")
        # The new rows match the predicate, but came after its snapshot.
        lake.confirm_and_build_on(table, without_row_one(rows), doc(99))
    else:
        with fails(CONFLICT):
            pg.run("COMMIT")
        lake.confirm(table, rows)


@pytest.mark.parametrize(
    ("layout", "rival", "release"),
    [
        (layout, rival, release)
        for layout, rival in PAIRS
        for release in ("newest", "oldest")
        if (rival, release) != ("materialization", "oldest")
    ],
)
def test_ours_first_and_the_row_never_returns(lake, pg, layout, rival, release):
    table = create_contested(lake, layout)
    stale = RIVALS[rival](table.seen_by(getattr(lake, release)), 0)
    assert pg.delete_where("docs", "id = 1") == 1
    rows = table.read()

    if rival in ("compaction", "materialization", "delete", "delete in a sibling"):
        with pytest.raises(JavaError, match="conflict"):
            stale.commit()
        lake.confirm(table, rows)
    else:
        assert stale.commit() == BASE + 2
        lake.confirm(table)
    assert table.read(where={"id": 1}) == []


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_ours_first_stops_a_strict_java_delete_anywhere_in_the_partition(lake, pg, docs, release):
    strict = docs.with_options({"commit.strict-mode.last-safe-snapshot": "3"})
    stale = strict.seen_by(getattr(lake, release)).prepare_delete("id", [15])
    pg.delete_where("docs", "id = 1")
    with pytest.raises(JavaError, match="OVERWRITE"):
        stale.commit()
    lake.confirm(docs, docs_without([1]))


def test_the_first_vector_of_a_file_stops_a_stale_compaction(lake, pg, docs):
    stale = docs.prepare_compaction()
    pg.delete_where("docs", "id = 1")
    with pytest.raises(JavaError, match="conflict"):
        stale.commit()
    lake.confirm(docs, docs_without([1]))


def test_row_ids_reassigned_meanwhile(lake, pg, docs):
    # This leaves a gap in the row ids of d0, for reassignment to close.
    docs.write([doc(20)])
    with fails(CONFLICT), pg.transaction():
        pg.delete_where("docs", "id IN (20, 105)")
        assert docs.reassign_row_ids() == 5
    lake.confirm(docs, [*docs_without([]), doc(20)])


def test_ours_first_stops_a_reassignment(lake, pg, docs):
    docs.write([doc(20)])
    with pytest.raises(JavaError, match="OVERWRITE"):
        docs.reassign_row_ids(meanwhile=lambda: pg.delete_where("docs", "id IN (20, 105)"))
    lake.confirm(docs, docs_without([105]))


@pytest.mark.also_on_s3
def test_a_conflict_is_found_behind_later_harmless_commits(pg, docs):
    with fails(CONFLICT) as caught, pg.transaction():
        pg.delete_where("docs", "id = 1")
        docs.write([doc(150)])
        culprit = docs.update("score", "id", {1: -1})
        docs.write([doc(151)])
    assert mentions_number(caught[0].text, culprit)


def test_snapshots_that_expired_meanwhile_cannot_be_shown_harmless(lake, pg, docs):
    with fails(CONFLICT), pg.transaction():
        pg.delete_where("docs", "id = 1")
        docs.update("score", "id", {1: -1})
        docs.write([doc(150)])
        docs.expire_snapshots()
    assert docs.read("score", where={"id": 1}) == [(-1,)]
    lake.confirm(docs)


def test_repeatable_read_deletes_from_the_snapshot_that_it_read(lake, pg, docs):
    with fails(CONFLICT), pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        pg.rows("TABLE docs")
        docs.delete("id", [2])
        pg.run("DELETE FROM docs WHERE id = 1")
    lake.confirm(docs, docs_without([2]))
