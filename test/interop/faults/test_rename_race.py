"""Java finds a snapshot's name free, we take it, and only then does Java rename onto it."""

import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psycopg
import pytest

from support.checks import OUTCOME_UNKNOWN

pytestmark = pytest.mark.local_files


@contextmanager
def java_about_to_rename(table, row, pounce):
    prepared = table.stalling(20_000, pounce).prepare_write([row])
    with ThreadPoolExecutor() as pool:
        commit = pool.submit(prepared.commit)
        while not list(table.path.glob("snapshot/.snapshot-*.tmp")):
            assert not commit.done(), commit.result()
            time.sleep(0.01)
        # Java checks the name within moments of writing that file.
        time.sleep(0.2)
        yield
        commit.result()


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_java_cannot_replace_an_acknowledged_commit(lake, pg, release):
    table = lake.create("writer STRING")
    table.write([("first",)])
    with java_about_to_rename(table.seen_by(getattr(lake, release)), ("java",), pounce=False):
        pg.insert("t", [("postgres",)])
    lake.confirm(table, [("first",), ("postgres",), ("java",)])


def test_a_commit_that_java_replaces_at_once_is_not_acknowledged(lake, pg):
    table = lake.create("writer STRING")
    table.write([("first",)])
    # These slow our search for Java's temporary file, so that Java is nearly always quicker.
    for n in range(20_000):
        os.link(table.path / "snapshot/snapshot-1", table.path / f"snapshot/.padding-{n}")
    rows = [("first",), ("java",)]
    with java_about_to_rename(table, ("java",), pounce=True):
        try:
            pg.insert("t", [("postgres",)])
            rows.append(("postgres",))
        except psycopg.Error as error:
            assert error.sqlstate == OUTCOME_UNKNOWN
            assert "snapshot-2" in str(error)
    lake.confirm_and_build_on(table, rows, ("last",))


def test_only_the_rivals_for_the_same_name_are_removed(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    names = ["snapshot-2", "snapshot-20", "snapshot-2.old", "snapshot-3", "LATEST"]
    files = {name: table.path / f"snapshot/.{name}.{uuid.uuid4()}.tmp" for name in names}
    for file in files.values():
        file.touch()
    pg.insert("t", [(2,)])
    assert [name for name, file in files.items() if not file.exists()] == ["snapshot-2"]
