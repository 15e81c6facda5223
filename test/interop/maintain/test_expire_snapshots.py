"""Snapshot expiration, beside Java's own on a copy of the same table."""

import json
from datetime import UTC, datetime
from random import Random

import pytest

from support.checks import (
    BAD_ARGUMENT,
    DAMAGED,
    MISSING_FILE,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    fails,
    unchanged,
)
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import (
    copy_of,
    everything_readable,
    expire,
    listing,
    remove_orphans,
    snapshot_ids,
)
from support.seeds import SEEDS
from support.tables import DOC_LAYOUTS, create_docs, create_keyed, doc, docs_without

IN_USE = "2BP01"

KEYED = {"bucket": "2", "num-sorted-run.compaction-trigger": "2"}
FILE_INDEX = {"file-index.bloom-filter.columns": "v", "file-index.in-manifest-threshold": "1 b"}
FILE_INDEX |= {"file-index.bloom-filter.v.items": "100"}
LAYOUTS = {
    "append": DELETION_VECTORS | FILE_INDEX | {"manifest.sidecar.enabled": "true"},
    "blobs": DATA_EVOLUTION | DELETION_VECTORS | {"data-file.path-directory": "files"},
    "keyed": KEYED | {"changelog-producer": "input", "data-file.prefix": "part-"},
    "keyed vectors": KEYED | DELETION_VECTORS | {"index-file-in-data-file-dir": "true"},
}


def keeping(count):
    return {f"snapshot.num-retained.{bound}": str(count) for bound in ("min", "max")}


def expire_as_java_does(lake, table, options, **arguments):
    """Java gets the options, and we get the arguments. The same files must remain."""
    twin = copy_of(table, "twin")
    twin.with_options(options).expire_snapshots_by_options()
    before = listing(table)
    with unchanged(table):
        foreseen = expire(lake.pg, table, dry_run=True, **arguments)
    result = expire(lake.pg, table, **arguments)
    assert listing(table).keys() == listing(twin).keys()
    gone = before.keys() - listing(table).keys()
    assert result == foreseen
    assert result["snapshots_removed"] == sum(path.startswith("snapshot/") for path in gone)
    assert result["files_removed"] == len(gone)
    assert result["bytes_removed"] == sum(before[path] for path in gone)
    return result


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_random_histories_leave_the_files_that_java_leaves(lake, pg, layout, seed):
    rng = Random(f"{layout}{seed}")
    is_keyed = "bucket" in LAYOUTS[layout]
    table = lake.create(
        f"p INT, k INT, v {'BLOB' if layout == 'blobs' else 'BYTES'}",
        primary_key=["p", "k"] if is_keyed else [],
        partitioned_by=["p"],
        options=LAYOUTS[layout] | {"manifest.merge-min-count": "4"},
    )

    def rows():
        return [(rng.randrange(2), rng.randrange(20), rng.randbytes(4)) for _ in range(6)]

    def drop_and_perhaps_restore():
        table.write([(0, 0, b"")])
        pg.call("drop_partition", "t", "p=0")
        if rng.random() < 0.6:
            pg.call("restore_partition", "t", "p=0")

    def delete():
        if is_keyed:
            table.write(rows())
        else:
            pg.delete_where("t", f"k % 3 = {rng.randrange(3)}")

    def tag():
        table.create_tag(f"t{rng.random()}", rng.choice(snapshot_ids(table)))

    steps = [lambda: table.write(rows())] * 2 + [table.compact] * 2
    steps += [drop_and_perhaps_restore, delete, tag, table.analyze]
    for _ in range(2):
        table.write(rows())
        for step in rng.sample(steps, len(steps)):
            step()
        before = everything_readable(table)
        keep = rng.randint(1, 4)
        expire_as_java_does(lake, table, keeping(keep), keep=keep)
        assert len(snapshot_ids(table)) == keep
        assert remove_orphans(pg, table) == []
        assert everything_readable(table).items() <= before.items()
    lake.confirm_and_build_on(table, table.read(), (1, 99, b"new"))


@pytest.mark.also_on_s3
def test_a_restored_partition_outlives_the_snapshots_that_it_came_from(lake, pg):
    table = lake.create("p INT, v STRING", partitioned_by=["p"], options=FILE_INDEX)
    table.write([(0, "back")])
    pg.call("create_tag", "t", "old")
    pg.call("drop_partition", "t", "p=0")
    pg.call("restore_partition", "t", "p=0")
    assert expire(pg, table)["pinned_by"] == ["tag old"]
    pg.call("delete_tag", "t", "old")
    assert len([path for path in remove_orphans(pg, table) if path.startswith("p=0/")]) == 2
    assert len([path for path in listing(table) if path.startswith("p=0/")]) == 2
    lake.confirm(table, [(0, "back")])


@pytest.fixture
def overwritten(lake):
    """Snapshot n holds just the row n, up to 6. Java does not expire it by itself."""
    table = lake.create("n INT", options=NO_COMPACTION)
    for n in range(1, 7):
        table.overwrite([(n,)])
    return table


def set_commit_time(table, snapshot_id, instant):
    fields = table.snapshot(snapshot_id) | {"timeMillis": int(instant.timestamp() * 1000)}
    (table.path / f"snapshot/snapshot-{snapshot_id}").write_text(json.dumps(fields))


@pytest.mark.parametrize(
    ("options", "first_kept"),
    [
        ({}, 1),
        ({"snapshot.num-retained.min": "1"}, 3),
        ({"snapshot.num-retained.min": "5"}, 2),
        ({"snapshot.num-retained.min": "1", "snapshot.num-retained.max": "2"}, 5),
        ({"snapshot.num-retained.min": "1", "snapshot.time-retained": "100000 d"}, 1),
        (keeping(1) | {"snapshot.expire.limit": "3"}, 4),
    ],
)
def test_the_tables_options(lake, overwritten, options, first_kept):
    for n in (1, 2, 3):
        set_commit_time(overwritten, n, datetime(2020, 1, n, tzinfo=UTC))
    for key, value in options.items():
        overwritten.set_option(key, value)
    expire_as_java_does(lake, overwritten, {}, keep=None)
    assert snapshot_ids(overwritten) == list(range(first_kept, 7))


def test_arguments_override_the_options(pg, overwritten):
    def expired(**arguments):
        return expire(pg, overwritten, dry_run=True, **{"keep": None} | arguments)[
            "snapshots_removed"
        ]

    for n in range(1, 7):
        set_commit_time(overwritten, n, datetime(2020, 1, n, tzinfo=UTC))
    assert expired(older_than="2020-01-04") == 0
    assert expired(older_than="2020-01-04", retain_min=1) == 2
    assert expired(older_than="2020-01-04 00:00:00.001", retain_min=1) == 3
    assert expired(older_than="infinity", retain_min=1) == 5
    assert expired(older_than="-infinity", retain_min=1) == 0
    assert expired(older_than="-infinity", keep=2) == 4
    assert pg.take_messages("NOTICE") == []
    assert expired(keep=1, max_deletes=2) == 2
    assert "max_deletes" in pg.take_messages("NOTICE")[0].hint
    for arguments in ({"keep": 0}, {"retain_min": -1}, {"keep": 2, "retain_min": 3}):
        with fails(BAD_ARGUMENT, "retain_"):
            expired(**arguments)


def test_a_consumer_keeps_what_it_has_not_read(lake, pg):
    table = create_keyed(lake, options={"changelog-producer": "input"})
    for n in range(4):
        table.write([(0, f"v{n}")])
    table.set_consumer("slow", 2)
    table.set_consumer("done", 5)
    unread = table.stream(2)
    result = expire_as_java_does(lake, table, keeping(1))
    assert result["pinned_by"] == ["consumer slow", "snapshots 2 to 3"]
    assert table.stream(2) == unread


def test_automatic_tags_get_their_snapshots(pg, overwritten):
    overwritten.set_option("tag.automatic-creation", "process-time")
    overwritten.create_tag("2020-01-01", 2)
    expire(pg, overwritten)
    assert snapshot_ids(overwritten) == [3, 4, 5, 6]
    assert "tag.automatic-creation" in pg.take_messages("NOTICE")[0].text


def test_a_branch_keeps_its_files_without_the_tag_that_it_came_from(lake, pg, overwritten):
    overwritten.create_tag("origin", 2)
    overwritten.create_branch("dev", "origin")
    branch = overwritten.system("branch_dev")
    branch.write([(20,)])
    for tag in overwritten.path.rglob("tag-origin"):
        tag.unlink()
    assert expire(pg, overwritten)["pinned_by"] == ["branch dev"]
    assert remove_orphans(pg, overwritten) == []
    assert everything_readable(overwritten) == {
        "snapshot/snapshot-6": [(6,)],
        "branch/branch-dev/snapshot/snapshot-2": [(2,)],
        "branch/branch-dev/snapshot/snapshot-3": [(2,), (20,)],
    }


@pytest.mark.also_on_s3
@pytest.mark.parametrize("names", [["fix/schema"], ["dev", "dev/a/b"]], ids=["alone", "nested"])
def test_a_branch_with_a_slash_in_its_name(lake, pg, overwritten, names):
    overwritten.create_tag("origin", 2)
    for name in names:
        overwritten.create_branch(name, "origin")
    branch = overwritten.with_options({"branch": names[-1]})
    branch.write([(20,)])
    with fails(IN_USE, f'branch "{names[0]}"'):
        pg.call("delete_tag", "t", "origin")
    (overwritten.path / "tag/tag-origin").unlink()
    assert expire(pg, overwritten)["pinned_by"] == [f"branch {name}" for name in names]
    assert remove_orphans(pg, overwritten) == []
    assert branch.read() == [(2,), (20,)]
    assert overwritten.read() == [(6,)]


@pytest.mark.also_on_s3
def test_nothing_goes_if_a_consumer_has_a_slash_in_its_name(pg, overwritten):
    overwritten.set_consumer("team/etl", 2)
    with unchanged(overwritten), fails(DAMAGED, "consumer-team"):
        expire(pg, overwritten)


def test_expiring_a_branch_spares_what_main_needs(lake, pg, overwritten):
    overwritten.create_tag("origin", 6)
    overwritten.create_branch("dev", "origin")
    branch = overwritten.system("branch_dev")
    branch.overwrite([(20,)])
    branch.overwrite([(21,)])
    for tag in overwritten.path.rglob("tag-origin"):
        tag.unlink()
    lake.declare("dev", "n int", "t", branch="dev")
    [result] = pg.call("expire_snapshots", "dev", retain_max=1)
    assert (result["snapshots_removed"], result["pinned_by"]) == (2, ["branch main"])
    assert len(list(overwritten.path.glob("bucket-0/*"))) == 7
    assert sorted(everything_readable(overwritten).values()) == [[(n,)] for n in [*range(1, 7), 21]]


@pytest.mark.parametrize("producer", ["none", "input"])
def test_a_changelog_that_outlives_its_snapshots(lake, pg, producer):
    options = {"changelog-producer": producer, "changelog.time-retained": "7 d"}
    table = create_keyed(lake, options=options)
    for n in range(3):
        table.write([(0, f"v{n}")])
        table.compact()
    stream = table.stream(1)
    twin = copy_of(table, "twin")
    twin.with_options(keeping(1)).expire_snapshots_by_options()
    assert expire(pg, table)["pinned_by"][0].startswith("changelogs 1 to ")
    remove_orphans(pg, table)
    assert snapshot_ids(table) == snapshot_ids(twin) == [6]
    assert listing(table).keys() >= listing(twin).keys()
    assert table.stream(1) == stream
    assert len(stream) == 3

    brief = keeping(1) | {"changelog.time-retained": "1 ms"}
    table.with_options(brief).expire_changelogs()
    assert [file.name for file in table.path.glob("changelog/changelog-*")] == ["changelog-5"]
    lake.confirm_and_build_on(table, [(0, "v2")], (1, "new"))


@pytest.mark.parametrize(
    "victim", ["tag/tag-old", "consumer/consumer-c", "branch/branch-dev/snapshot/snapshot-2"]
)
def test_nothing_goes_if_what_keeps_files_cannot_be_read(pg, overwritten, victim):
    overwritten.create_tag("old", 2)
    overwritten.create_branch("dev", "old")
    overwritten.set_consumer("c", 5)
    (overwritten.path / victim).write_text('{"id": ')
    with unchanged(overwritten), fails(DAMAGED, victim):
        expire(pg, overwritten)


def test_nothing_goes_if_a_tag_has_lost_a_manifest_list(pg, overwritten):
    overwritten.create_tag("old", 2)
    lost = overwritten.snapshot(2)["deltaManifestList"]
    (overwritten.path / "manifest" / lost).unlink()
    with unchanged(overwritten), fails(MISSING_FILE, 'tag "old"', lost):
        expire(pg, overwritten)


def test_it_finishes_an_expiration_that_java_left_halfway(lake, pg, overwritten):
    twin = copy_of(overwritten, "twin")
    twin.expire_snapshots(keep=4)
    for path in listing(overwritten).keys() - listing(twin).keys():
        if not path.startswith("snapshot/"):
            (overwritten.path / path).unlink()
    expire(pg, overwritten)
    twin.expire_snapshots()
    assert listing(overwritten) == listing(twin)


def test_a_hint_that_is_behind_does_not_mislead_java(lake, pg, overwritten):
    (overwritten.path / "snapshot/LATEST").write_text("2")
    expire(pg, overwritten)
    assert (overwritten.path / "snapshot/EARLIEST").read_text() == "6"
    lake.confirm_and_build_on(overwritten, [(6,)], (7,))


def test_ids_that_a_rollback_has_used_again(lake, pg, overwritten):
    overwritten.roll_back(3)
    overwritten.write([(40,)])
    overwritten.write([(50,)])
    expire_as_java_does(lake, overwritten, keeping(1))
    assert len([path for path in remove_orphans(pg, overwritten) if "bucket" in path]) == 3
    lake.confirm_and_build_on(overwritten, [(3,), (40,), (50,)], (7,))


def external_table(lake, folder):
    options = {"data-file.external-paths": folder.as_uri()}
    options |= {"data-file.external-paths.strategy": "round-robin"}
    table = lake.create("n INT, v STRING", options=options | FILE_INDEX)
    table.write([(1, "old")])
    table.overwrite([(2, "new")])
    assert len(list(folder.glob("bucket-0/*"))) == 4
    return table


@pytest.mark.local_files
def test_external_files_go_only_from_allowed_locations(lake, pg):
    folder = lake.warehouse.parent / f"{lake.name}_external"
    table = external_table(lake, folder)
    with unchanged(table), fails(NO_PRIVILEGE, "allowed_locations"):
        expire(pg, table)
    pg.run(f"ALTER SERVER {lake.name} OPTIONS (ADD allowed_locations '{folder}')")
    expire(pg, table)
    assert len(list(folder.glob("bucket-0/*"))) == 2
    lake.confirm(table, [(2, "new")])


@pytest.mark.local_files
def test_no_file_goes_from_another_table(lake, pg):
    table = external_table(lake, lake.warehouse / f"{lake.name}.db/other")
    with unchanged(table), fails(NOT_IMPLEMENTED, "another table"):
        expire(pg, table)


@pytest.mark.local_files
@pytest.mark.parametrize("cleans", ["true", "false"])
def test_empty_folders_go_if_the_option_says_so(lake, pg, cleans):
    docs = create_docs(lake, DOC_LAYOUTS["append"] | {"snapshot.clean-empty-directories": cleans})
    pg.call("drop_partition", "docs", "day=d0")
    expire(pg, docs)
    assert (docs.path / "day=d0").exists() == (cleans == "false")
    lake.confirm_and_build_on(docs, docs_without(range(100)), doc(1))


@pytest.mark.parametrize("change", ["write", "delete", "compaction"])
def test_java_commits_what_it_prepared_before(lake, pg, docs, change):
    prepared, rows = {
        "write": lambda: (docs.prepare_write([doc(50)]), [*docs_without([]), doc(50)]),
        "delete": lambda: (docs.prepare_delete("id", [1]), docs_without([1])),
        "compaction": lambda: (docs.prepare_compaction(("d0",)), docs_without([])),
    }[change]()
    docs.write([doc(150)])
    expire(pg, docs)
    assert remove_orphans(pg, docs, older_than=None) == []
    prepared.commit()
    lake.confirm(docs, [*rows, doc(150)])


def test_a_transaction_whose_snapshot_has_expired_changes_nothing(lake, pg, other_pg, docs):
    with fails(MISSING_FILE), other_pg.transaction("ISOLATION LEVEL REPEATABLE READ"):
        other_pg.run("TABLE docs")
        docs.write([doc(150)])
        expire(pg, docs)
        other_pg.run("DELETE FROM docs WHERE id = 1")
    lake.confirm(docs, [*docs_without([]), doc(150)])
