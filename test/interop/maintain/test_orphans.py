"""remove_orphan_files takes what Paimon made and nothing needs, and nothing else."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from support.checks import DAMAGED, MISSING_FILE, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.reclaiming import (
    everything_readable,
    expire,
    listing,
    make_old,
    remove_orphans,
    snapshot_ids,
)
from support.tables import doc, docs_without

pytestmark = pytest.mark.local_files

LOCK_TIMEOUT = "55P03"

OWN = [
    "day=d0/bucket-0/data-{}-0.parquet",
    "day=d0/bucket-0/data-{}-0.parquet.index",
    "day=d0/bucket-0/data-{}-12-0a1b2c3d.blob",
    "day=d0/bucket-0/changelog-{}-0.zstd.orc",
    "day=d0/bucket-0/index-{}-0",
    "day=gone/bucket-postpone/data-u-job-s-1-w-{}-0.avro",
    "index/index-{}-0",
    "index/btree-global-index-{}.index",
    "manifest/manifest-{}-0",
    "manifest/manifest-{}-0.avro.sidecar",
    "manifest/manifest-list-{}-1",
    "manifest/index-manifest-{}-0",
    "statistics/stat-{}-0",
    "snapshot/.snapshot-9.{}.tmp",
    "branch/branch-dev/tag/.tag-x.{}.tmp",
]
FOREIGN = [
    "README",
    "data-{}-0.parquet",
    "day=d0/_SUCCESS",
    "day=d0/data-{}-0.parquet",
    "day=d0/bucket-0/notes.txt",
    "day=d0/bucket-0/data-export.parquet",
    "day=d0/bucket-0/data-{}-0.parquet.bak",
    "day=d0/bucket-0/data-{}-0 (copy).parquet",
    "day=d0/bucket-0/export-{}-0.parquet",
    "day=d0/bucket-0/data-{}-0.managed.blob",
    "day=d0/bucket-0/old/data-{}-0.parquet",
    "day=d0/bucket-old/data-{}-0.parquet",
    "hour=1/bucket-0/data-{}-0.parquet",
    "bucket-0/data-{}-0.parquet",
    "backup/day=d0/bucket-0/data-{}-0.parquet",
    "backup/manifest/manifest-{}-0",
    "manifest/manifest-notes",
    "metadata/{}-m0.avro",
    "snapshot/notes",
    "tag/tag-success-file/origin_SUCCESS",
]


def plant(folder, patterns):
    paths = [pattern.format(uuid4()) for pattern in patterns]
    for path in paths:
        for above in reversed((folder / path).parents):
            if not above.exists():
                above.mkdir()
                above.chmod(0o777)
        (folder / path).write_bytes(b"planted")
    return sorted(paths)


def test_only_paimons_own_names_in_their_own_places(lake, pg, docs):
    pg.delete_where("docs", "id = 1")
    docs.analyze()
    docs.create_tag("origin", 2)
    docs.create_branch("dev", "origin")
    docs.system("branch_dev").write([doc(70)])
    readable = everything_readable(docs)
    plant(docs.path, FOREIGN)
    kept = listing(docs)
    orphans = plant(docs.path, OWN)
    with unchanged(docs):
        assert remove_orphans(pg, docs, dry_run=True) == orphans
    assert remove_orphans(pg, docs) == orphans
    assert listing(docs) == kept
    assert not (docs.path / "day=gone").exists()
    assert everything_readable(docs) == readable
    lake.confirm_and_build_on(docs, docs_without([1]), doc(99))


def test_by_default_only_files_older_than_a_day(pg, docs):
    old, young = (docs.path / path for path in plant(docs.path, OWN[:1] * 2))
    make_old(docs.path)
    make_old(young, hours=23)
    modified = datetime.fromtimestamp(old.stat().st_mtime_ns // 10**6 / 1000, UTC)
    assert pg.call("remove_orphan_files", "docs") == [
        {"path": str(old.relative_to(docs.path)), "bytes": 7, "modified_at": modified}
    ]
    assert (old.exists(), young.exists()) == (False, True)


def test_no_link_is_followed_or_removed(lake, pg, docs):
    elsewhere = lake.warehouse / f"{lake.name}_elsewhere"
    [target] = plant(elsewhere, ["bucket-0/data-{}-0.parquet"])
    (docs.path / "day=linked").symlink_to(elsewhere)
    (docs.path / "day=d0" / target).symlink_to(elsewhere / target)
    with unchanged(docs):
        assert remove_orphans(pg, docs) == []
    assert (elsewhere / target).exists()


@pytest.mark.also_on_s3
def test_what_only_a_deleted_tag_kept(lake, pg, docs):
    pg.delete_where("docs", "id = 1")
    pg.call("create_tag", "docs", "before")
    pg.call("drop_partition", "docs", "day=d0")
    expire(pg, docs)
    assert remove_orphans(pg, docs) == []
    pg.call("delete_tag", "docs", "before")
    remove_orphans(pg, docs)
    assert [path for path in listing(docs) if path.startswith(("day=d0", "index"))] == []
    lake.confirm_and_build_on(docs, docs_without(range(100)), doc(1))


@pytest.mark.parametrize("pattern", ["manifest-????????-*", "manifest-list-*", "index-manifest-*"])
def test_nothing_goes_if_a_manifest_is_damaged(pg, docs, pattern):
    pg.delete_where("docs", "id = 1")
    victim = next(docs.path.glob(f"manifest/{pattern}"))
    plant(docs.path, OWN[:1])
    victim.write_bytes(victim.read_bytes()[:-20])
    with unchanged(docs), fails(DAMAGED, victim.name):
        remove_orphans(pg, docs)


@pytest.mark.parametrize("pattern", ["manifest-????????-*", "manifest-list-*", "index-manifest-*"])
def test_nothing_goes_if_a_manifest_has_an_unknown_field(pg, docs, pattern):
    pg.delete_where("docs", "id = 1")
    for file in docs.path.glob(f"manifest/{pattern}"):
        known = b"_MAX_ROW_ID" if "list" in pattern else b"_EXTERNAL_PATH"
        file.write_bytes(file.read_bytes().replace(known, b"_NEW_" + known[5:]))
    plant(docs.path, OWN[:1])
    with unchanged(docs), fails(NOT_IMPLEMENTED, "_NEW_"):
        remove_orphans(pg, docs)


def test_nothing_goes_if_a_manifest_is_missing(pg, docs):
    victim = next(docs.path.glob("manifest/manifest-????????-*"))
    victim.unlink()
    with unchanged(docs), fails(MISSING_FILE, victim.name):
        remove_orphans(pg, docs)


def test_nothing_goes_if_the_snapshots_are_lost(pg, docs):
    (docs.path / "snapshot").rename(docs.path / "mislaid")
    with unchanged(docs), fails(WRONG_STATE, "no snapshot"):
        remove_orphans(pg, docs)


@pytest.mark.parametrize("branch", ["main", "dev"])
def test_it_waits_for_our_own_uncommitted_files(lake, pg, other_pg, docs, branch):
    docs.create_tag("origin")
    docs.create_branch("dev", "origin")
    lake.declare("target", "day text, id bigint, url text, score int", "docs", branch=branch)
    pg.set("lock_timeout", "50ms")
    with other_pg.transaction():
        other_pg.insert("target", [doc(50)])
        with unchanged(docs), fails(LOCK_TIMEOUT):
            remove_orphans(pg, docs)
    assert remove_orphans(pg, docs) == []


def test_restored_files_are_young_until_they_are_committed(lake, pg, other_pg, docs):
    pg.call("drop_partition", "docs", "day=d0")
    make_old(docs.path)
    with other_pg.transaction():
        other_pg.call("restore_partition", "docs", "day=d0")
        assert remove_orphans(pg, docs, older_than=None, dry_run=True) == []


def test_more_files_than_fit_in_memory(pg, docs):
    kept = listing(docs)
    orphans = plant(docs.path, [f"day=d0/bucket-0/data-{'x' * 200}{{}}-0.orc"] * 5000)
    pg.set("maintenance_work_mem", "1MB")
    pg.set("log_temp_files", 0)
    pg.set("client_min_messages", "log")
    assert remove_orphans(pg, docs) == orphans
    assert any("temporary file" in message.primary for message in pg.take_messages("LOG"))
    assert listing(docs) == kept


def test_beside_a_java_job_that_commits_tags_and_expires(lake, pg):
    table = lake.create("p INT, n INT", partitioned_by=["p"])
    table.write([(0, 0), (1, 0)])
    lake.import_table(table.system("snapshots"))

    def job():
        for n in range(1, 16):
            table.overwrite([(1, n)])
            if n % 5 == 0:
                table.create_tag(f"t{n}")
            table.expire_snapshots(keep=2)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(job)
        while not running.done():
            # The job's uncommitted files are younger than the latest snapshot.
            committed = pg.value('SELECT max(commit_time) FROM "t$snapshots"')
            remove_orphans(
                pg, table, older_than=committed.replace(tzinfo=UTC) - timedelta(milliseconds=20)
            )
        running.result()
    assert snapshot_ids(table) == [15, 16]
    assert sorted(everything_readable(table).values()) == [
        [(0, 0), (1, n)] for n in (5, 10, 14, 15, 15)
    ]


@pytest.mark.parametrize("tagged", [False, True])
def test_a_reassignment_plan_goes_with_its_snapshot(lake, pg, docs, tagged):
    docs.write([doc(20)])
    docs.reassign_row_ids()
    [plan] = docs.path.glob("manifest/*.reassign-plan")
    assert remove_orphans(pg, docs) == []
    if tagged:
        docs.create_tag("kept")
    docs.write([doc(21)])
    expire(pg, docs)
    assert plan.exists() == tagged
    if tagged:
        pg.call("delete_tag", "docs", "kept")
        assert f"manifest/{plan.name}" in remove_orphans(pg, docs)
    lake.confirm(docs, [*docs_without([]), doc(20), doc(21)])
