"""No name in an option, an argument or a table's metadata leads outside the warehouse."""

import json
import os
import shutil
from contextlib import nullcontext

import pytest

from support.checks import BAD_ARGUMENT, DAMAGED, NO_PRIVILEGE, NOT_IMPLEMENTED, fails
from support.judge.layouts import DELETION_VECTORS
from support.session import literal

pytestmark = pytest.mark.local_files


@pytest.fixture
def outside(lake):
    """A folder beside the warehouse, which the server's user can read and write."""
    folder = lake.warehouse.parent / f"o{lake.name}"
    folder.mkdir()
    folder.chmod(0o777)
    return folder


@pytest.fixture
def table(lake, pg, role):
    """From here on, pg is an ordinary role that owns it and may use its server."""
    options = DELETION_VECTORS | {"manifest.compression": "null"}
    table = lake.create("p STRING, n INT", partitioned_by=["p"], options=options)
    table.write([("a", 1), ("a", 2)])
    table.delete("n", [2])
    pg.run(f"GRANT USAGE ON FOREIGN SERVER {lake.name} TO {role}")
    pg.run(f"ALTER FOREIGN TABLE t OWNER TO {role}; SET ROLE {role}")
    return table


def ways_to(target, start):
    return [str(target), target.as_uri(), os.path.relpath(target, start)]


def rewrite(path, content):
    path.unlink()
    path.write_bytes(content)


def test_options_of_a_foreign_table(lake, pg, table, outside):
    table.create_tag("kept")
    shutil.copytree(table.path, outside / "far.db" / "t")
    starts = {
        "database": (outside / "far", lake.warehouse),
        "table": (outside / "far.db/t", table.path.parent),
        "branch": (outside / "far.db/t", table.path / "branch/branch-x"),
        "tag": (outside / "far.db/t/tag/tag-kept", table.path / "tag/tag-x"),
    }
    for option, (target, start) in starts.items():
        for name in (*ways_to(target, start), f"x/{os.path.relpath(target, start)}", ".."):
            options = {"database": lake.name, "table": "t", option: name}
            with fails(BAD_ARGUMENT), pg.transaction():
                lake.declare("far", "n int", **options)
                pg.run("TABLE far")


def test_arguments_of_functions(lake, pg, table, outside):
    for name in (*ways_to(outside / "x", table.path.parent), f"x/../../../../../{outside.name}/x"):
        for function, *arguments in [
            ("create_tag", "t", name),
            ("delete_tag", "t", name),
            ("create_table", lake.name, name, "made", "n int"),
            ("create_table", lake.name, lake.name, name, "n int"),
        ]:
            with fails(BAD_ARGUMENT):
                pg.call(function, *arguments)
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("key", ["baseManifestList", "deltaManifestList", "indexManifest"])
def test_names_in_a_snapshot(pg, table, outside, key):
    path = table.path / "snapshot/snapshot-2"
    snapshot = json.loads(path.read_text())
    copy = outside / "copy"
    shutil.copy(table.path / "manifest" / snapshot[key], copy)
    for name in ways_to(copy, table.path / "manifest"):
        rewrite(path, json.dumps(snapshot | {key: name}).encode())
        with fails(DAMAGED, f"{table.name}"):
            pg.run("TABLE t")


@pytest.mark.parametrize(
    "pattern", ["p=a/bucket-0/data-*", "**/index-[0-9a-f]*", "*/manifest-[0-9a-f]*"]
)
def test_names_in_a_manifest(pg, table, outside, pattern):
    """Java writes no such name, so one of the same length is put in its place."""
    [named] = table.path.glob(pattern)
    name = f"{os.path.relpath(outside, named.parent)}/".ljust(len(named.name), "x")
    assert len(name) == len(named.name)
    shutil.copy(named, named.parent / name)
    naming = [
        path
        for path in (table.path / "manifest").iterdir()
        if named.name.encode() in path.read_bytes()
    ]
    assert naming
    for path in naming:
        rewrite(path, path.read_bytes().replace(named.name.encode(), name.encode()))
    with fails(DAMAGED, name):
        pg.run("TABLE t")


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ("data-file.prefix", DAMAGED),
        ("data-file.path-directory", NOT_IMPLEMENTED),
        ("data-file.external-paths", NOT_IMPLEMENTED),
        ("partition.default-name", None),
        ("path", None),
    ],
)
def test_options_in_a_schema(pg, table, outside, option, refusal):
    """The last two need no refusal: a partition's name is escaped, and "path" is not used."""
    path = table.path / "schema/schema-0"
    schema = json.loads(path.read_text())
    schema["options"]["data-file.external-paths.strategy"] = (
        "round-robin" if "external" in option else "none"
    )
    for start in (table.path, table.path / "p=a", table.path / "p=a/bucket-0"):
        for value in (*ways_to(outside, start), f"x/../{os.path.relpath(outside, start)}"):
            schema["options"][option] = f"{value}/"
            rewrite(path, json.dumps(schema).encode())
            with fails(refusal) if refusal else nullcontext():
                pg.run("INSERT INTO t VALUES ('a', 3), (NULL, 4)")
            assert list(outside.iterdir()) == []


def test_a_partitions_value(lake, pg, table, outside):
    values = [*ways_to(outside, table.path), f"a/../{os.path.relpath(outside, table.path)}", ".."]
    for value in values:
        pg.run(f"INSERT INTO t VALUES ({literal(value)}, 0)")
    assert list(outside.iterdir()) == []
    lake.confirm(table, [("a", 1), *((value, 0) for value in values)])


@pytest.mark.parametrize("folder", ["p=a/bucket-0", "p=a", "manifest", "snapshot", "."])
def test_nothing_is_written_through_a_symbolic_link(pg, table, outside, folder):
    linked = table.path / folder
    linked.rename(outside / "moved")
    linked.symlink_to(outside / "moved")
    before = sorted(outside.rglob("*"))
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.run("INSERT INTO t VALUES ('a', 3)")
    assert sorted(outside.rglob("*")) == before


@pytest.mark.parametrize(
    "pattern", ["p=a/bucket-0/data-*", "p=a", "snapshot/snapshot-2", "schema/schema-0", "."]
)
def test_a_symbolic_link_is_followed_only_into_an_allowed_location(
    lake, pg, table, outside, role, pattern
):
    [linked] = [table.path] if pattern == "." else table.path.glob(pattern)
    linked.rename(outside / "moved")
    linked.symlink_to(outside / "moved")
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.run("TABLE t")
    pg.run("RESET ROLE")
    lake.set_server_option("allowed_locations", str(outside))
    pg.run(f"SET ROLE {role}")
    assert pg.rows("TABLE t") == [("a", 1)]
