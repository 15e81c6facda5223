"""Compacting and removing files under a REST catalog, which may know more than the files do."""

import json
from collections import Counter

import pytest

from support.checks import NO_PRIVILEGE, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge.layouts import NO_COMPACTION
from support.reclaiming import everything_readable, expire, listing, remove_orphans, snapshot_ids
from support.tables import DOC_LAYOUTS, confirm_deleted, create_docs

pytestmark = pytest.mark.rest


@pytest.fixture
def table(lake):
    """Snapshot n holds just the row n, up to 4. A tag keeps the first, and a branch the second."""
    table = lake.create("n INT", options=NO_COMPACTION)
    for n in range(1, 5):
        table.overwrite([(n,)])
    table.create_tag("one", 1)
    table.create_tag("two", 2)
    table.create_branch("dev", "two")
    table.set_consumer("etl", 4)
    return table


@pytest.mark.also_on_s3
def test_from_a_delete_to_the_bytes_being_gone(lake, pg, catalog):
    docs = create_docs(lake, DOC_LAYOUTS["append"])
    pg.delete_where("docs", "id IN (3, 104)")
    pg.call("materialize_deletion_vectors", "docs")
    pg.call("compact", "docs")

    commits = [commit.document for commit in catalog.take_requests("POST .*/commit")]
    assert commits[-1]["snapshot"]["commitKind"] == "COMPACT"
    totals = Counter()
    for entry in (entry for commit in commits for entry in commit["statistics"]):
        totals.update(rows=entry["recordCount"], files=entry["fileCount"])
    live = {file.path for file in docs.data_files()}
    assert totals == {"rows": 28, "files": len(live)}

    assert expire(pg, docs)["snapshots_removed"] == len(commits) - 1
    assert remove_orphans(pg, docs) == []
    assert set(docs.path.rglob("*.parquet")) == live
    confirm_deleted(lake, docs, [3, 104])


def test_what_the_catalog_and_the_files_both_know_is_kept(lake, pg, catalog, table):
    before = everything_readable(table)
    orphan = table.path / "bucket-0/data-00000000-0000-0000-0000-000000000000-0.parquet"
    orphan.write_bytes(b"x")
    catalog.configure(page_size=1)
    assert expire(pg, table)["pinned_by"] == ["tag one", "tag two", "branch dev"]

    # A catalog need not offer these listings.
    for kinds in ("tags", "consumers", "branches"):
        catalog.fault(f"GET .*/{kinds}", "say", status=501)
    assert remove_orphans(pg, table) == [str(orphan).removeprefix(f"{table.path}/")]
    assert snapshot_ids(table) == [4]
    assert everything_readable(table) == {
        path: rows for path, rows in before.items() if path in listing(table)
    }
    lake.confirm_and_build_on(table, [(4,)], (5,))


def test_a_catalog_that_knows_better_stops_the_removal(pg, catalog, table):
    def head(snapshot):
        return {"snapshot": {"snapshot": snapshot}}

    for pattern, reply, subject in [
        (".*/t/tags", {"tags": ["one", "hidden"]}, 'tag "hidden"'),
        (r".*/t\$branch_dev/tags", {"tags": ["one"]}, 'tag "one"'),
        (".*/t/branches", {"branches": ["hidden"]}, 'branch "hidden"'),
        (".*/t/consumers", {"consumers": [{"consumerId": "hidden"}]}, 'consumer "hidden"'),
        (r".*/t\$branch_dev/snapshot", head(table.snapshot(1)), 'snapshot of branch "dev"'),
        (r".*/t\$branch_dev/snapshot", head(table.snapshot(3)), 'snapshot of branch "dev"'),
    ]:
        for function in (expire, remove_orphans):
            catalog.fault(f"GET {pattern}", "say", status=200, body=json.dumps(reply))
            with unchanged(table), fails(WRONG_STATE, "disagree", subject):
                function(pg, table)

    catalog.fault("GET .*/tags", "say", status=403)
    with unchanged(table), fails(NO_PRIVILEGE):
        expire(pg, table)


@pytest.mark.local_files
def test_external_files_are_not_expired(lake, pg):
    """A catalog lays its tables out as it likes, so such a file may be another table's."""
    elsewhere = lake.warehouse / f"elsewhere_{lake.name}"
    options = {
        "data-file.external-paths": elsewhere.as_uri(),
        "data-file.external-paths.strategy": "round-robin",
    }
    table = lake.create("n INT", options=NO_COMPACTION | options)
    for n in (1, 2):
        table.overwrite([(n,)])
    with unchanged(table), fails(NOT_IMPLEMENTED, "external file"):
        expire(pg, table)
    assert len(list(elsewhere.rglob("*.parquet"))) == 2
