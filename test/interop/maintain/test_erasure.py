"""After the runbook's steps, no file of the table holds what was deleted, however it is packed."""

import pytest

from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.reclaiming import expire, remove_orphans
from support.traces import MARKER, traces


def person(n, name=None):
    name = name or f"name-{n}"
    return (f"2020-01-0{n % 2 + 1}", n, name, f"photo of {name}".encode())


SURVIVORS = [person(n) for n in range(20) if n != 6]


@pytest.fixture
def people(lake):
    table = lake.create(
        "day STRING, id INT, name STRING, photo BLOB",
        partitioned_by=["day"],
        options=DATA_EVOLUTION | DELETION_VECTORS,
    )
    table.write(person(n, MARKER if n == 6 else None) for n in range(10))
    table.write(map(person, range(10, 20)))
    assert traces(table) == {"parquet", "blob", "manifest"}
    return table


def delete_and_rewrite(pg):
    assert pg.delete_where("t", f"name = '{MARKER}'") == 1
    pg.call("materialize_deletion_vectors", "t")


@pytest.mark.also_on_s3
def test_deleted_rows(lake, pg, people):
    people.update("name", "id", {6: MARKER, 8: "name-8"})
    delete_and_rewrite(pg)
    assert traces(people) == {"parquet", "blob", "manifest"}
    result = expire(pg, people)
    assert (result["pinned_bytes"], result["pinned_by"]) == (0, [])
    assert traces(people) == set()
    lake.confirm_and_build_on(people, SURVIVORS, person(20))


def test_rows_deleted_from_a_plain_append_table(lake, pg):
    table = lake.create("id INT, name STRING", options=DELETION_VECTORS)
    table.write([(1, "a"), (2, MARKER)])
    delete_and_rewrite(pg)
    assert expire(pg, table)["pinned_by"] == []
    assert traces(table) == set()
    lake.confirm_and_build_on(table, [(1, "a")], (3, "c"))


def test_a_value_leaves_the_dictionary_that_it_shared(lake, pg):
    table = lake.create("id INT, name STRING", options=DELETION_VECTORS)
    table.write((n, MARKER if n % 3 == 0 else "frequent") for n in range(300))
    assert pg.delete_where("t", f"name = '{MARKER}'") == 100
    pg.call("materialize_deletion_vectors", "t")
    expire(pg, table)
    assert traces(table) == set()


def test_rows_deleted_by_key(lake, pg):
    options = {"bucket": "2", "changelog-producer": "input"}
    table = lake.create("name STRING, note STRING", primary_key=["name"], options=options)
    table.write([("a", "x"), ("b", "y"), (MARKER, MARKER)])
    assert pg.run(f"DELETE FROM t WHERE name = '{MARKER}'") == 1
    assert traces(table) == {"parquet", "manifest"}
    pg.call("compact", "t")
    assert expire(pg, table)["pinned_by"] == []
    assert traces(table) == set()
    lake.confirm_and_build_on(table, [("a", "x"), ("b", "y")], ("c", "z"))


@pytest.mark.parametrize("how", ["drop", "expire"])
def test_partitions(lake, pg, people, how):
    if how == "drop":
        pg.call("drop_partition", "t", "day=2020-01-01")
    else:
        pg.call("expire_partitions", "t", "1 d", reference_time="2020-01-02 12:00")
    expire(pg, people)
    assert traces(people) == {"manifest"}
    pg.call("compact", "t", "day=2020-01-02")
    expire(pg, people)
    assert traces(people) == set()
    lake.confirm_and_build_on(people, [person(n) for n in range(1, 20, 2)], person(20))


@pytest.mark.local_files
@pytest.mark.parametrize("others", [[], [("kept", 2)]], ids=["the last", "one of two"])
def test_a_partition_whose_value_is_to_be_erased(lake, pg, others):
    options = {"snapshot.clean-empty-directories": "true"}
    table = lake.create("name STRING, n INT", partitioned_by=["name"], options=options)
    table.write([(MARKER, 1), *others])
    assert traces(table) == {"parquet", "manifest", "manifest-list", "folder"}
    pg.call("drop_partition", "t", f"name={MARKER}")
    pg.call("compact", "t")
    expire(pg, table)
    assert traces(table) == set()
    lake.confirm_and_build_on(table, others, ("new", 3))


def test_the_user_is_told_what_pins_the_bytes(lake, pg, people):
    people.create_tag("audit", 1)
    people.create_tag("origin", 2)
    people.create_branch("dev", "origin")
    people.set_consumer("etl", 2)
    delete_and_rewrite(pg)
    pg.call("create_tag", "t", "harmless")
    pg.take_messages("NOTICE")

    pins = ["tag audit", "tag origin", "branch dev", "consumer etl", "snapshots 2 to 4"]
    assert expire(pg, people)["pinned_by"] == pins
    [notice] = pg.take_messages("NOTICE")
    assert notice.detail == f"Needed by: {', '.join(pins)}."

    people.set_consumer("etl", people.latest_snapshot_id() + 1)
    assert expire(pg, people)["pinned_by"] == pins[:3]
    people.delete_branch("dev")
    pg.call("delete_tag", "t", "origin")
    remove_orphans(pg, people)
    result = expire(pg, people)
    assert result["pinned_by"] == ["tag audit"]
    pinned = set(people.path.glob("day=*/*/*")) - {file.path for file in people.data_files()}
    assert result["pinned_bytes"] == sum(path.stat().st_size for path in pinned)
    assert traces(people) == {"parquet", "blob", "manifest"}

    pg.call("delete_tag", "t", "audit")
    remove_orphans(pg, people)
    assert expire(pg, people)["pinned_by"] == []
    assert traces(people) == set()
    lake.confirm_and_build_on(people, SURVIVORS, person(20))


@pytest.mark.parametrize("pin", ["tag late", "consumer etl"])
def test_the_user_is_told_what_pins_only_a_manifest(lake, pg, people, pin):
    dropped = people.latest_snapshot_id() + 1
    pg.call("drop_partition", "t", "day=2020-01-01")
    if pin == "tag late":
        people.create_tag("late", dropped)
    else:
        people.set_consumer("etl", dropped)
    pg.call("materialize_deletion_vectors", "t")
    result = expire(pg, people)
    assert traces(people) == {"manifest"}
    assert (result["pinned_bytes"], result["pinned_by"][0]) == (0, pin)
    [notice] = pg.take_messages("NOTICE")
    assert "statistics" in notice.primary
    assert pin in notice.detail


def test_statistics_that_outlive_the_manifest_entries(lake, pg):
    options = {"manifest.merge-min-count": "2"}
    table = lake.create("p INT, name STRING", partitioned_by=["p"], options=options)
    table.write([(0, MARKER), (1, "kept")])
    table.analyze()
    pg.call("drop_partition", "t", "p=0")
    table.write([(1, "later")])
    table.create_tag("late")
    assert {row[0] for row in table.system("manifests").read("num_deleted_files")} == {0}
    assert "statistics" in table.snapshot()

    pg.call("materialize_deletion_vectors", "t")
    assert expire(pg, table)["pinned_by"] == ["tag late"]
    table.delete_tag("late")
    assert list(table.path.glob("statistics/*")) == []
    lake.confirm_and_build_on(table, [(1, "kept"), (1, "later")], (2, "new"))
