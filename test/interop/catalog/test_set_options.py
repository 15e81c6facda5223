"""paimon.set_options, judged by Java."""

import json

import psycopg
import pytest

from support.checks import (
    BAD_ARGUMENT,
    CONFLICT,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    READ_ONLY,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.judge import JavaError


@pytest.fixture
def table(lake):
    table = lake.create("id INT, v STRING", primary_key=["id"], options={"bucket": "2"})
    table.write([(1, "a")])
    return table


def set_options(pg, options, relation="t", **named):
    [result] = pg.call("set_options", relation, options, **named)
    return result["schema_id"]


def schema(table, schema_id):
    return json.loads((table.path / f"schema/schema-{schema_id}").read_bytes())


def test_java_builds_on_the_new_schema(lake, pg, table):
    options = {"snapshot.num-retained.min": 3, "commit.force-compact": False, "note": "é"}
    assert set_options(pg, options) == 1
    assert set_options(pg, {"note": None}) == 2
    before, after = schema(table, 0), schema(table, 2)
    assert after["options"] == {
        "bucket": "2",
        "snapshot.num-retained.min": "3",
        "commit.force-compact": "false",
    }
    assert {key for key in after if after[key] != before[key]} == {"id", "options", "timeMillis"}
    lake.confirm_and_build_on(table, [(1, "a")], (2, "b"))
    assert table.snapshot()["schemaId"] == 2


def test_no_change_makes_no_schema(pg, table):
    with unchanged(table):
        assert set_options(pg, {}) == 0
        assert set_options(pg, {"bucket": 2, "absent": None, "type": "TABLE"}) == 0
        assert set_options(pg, {"bucket": 4}, dry_run=True) == 1


VECTORS = "deletion-vectors.enabled"
STARTS = {
    "append": ([], {}),
    "bucketed": ([], {"bucket": "2", "bucket-key": "id"}),
    "tracked": ([], {"row-tracking.enabled": "true", VECTORS: "true"}),
    "keyed": (["id"], {"bucket": "2", "ignore-delete": "true", "ignore-update-before": "true"}),
    "modifiable": (["id"], {"bucket": "2", "deletion-vectors.modifiable": "true"}),
}
CHANGES = [
    *[("bucket", value) for value in ("2", "4", "0", "-1", "-2", None)],
    *[(VECTORS, value) for value in ("true", "false", None)],
    *[("merge-engine", value) for value in ("deduplicate", "first-row", None)],
    *[("ignore-delete", value) for value in ("true", "false", None)],
    *[("row-tracking.enabled", value) for value in ("true", None)],
    *[("bucket-key", value) for value in ("id", "v", None)],
    *[("type", value) for value in ("table", "format-table", None)],
    ("ignore-update-before", None),
    ("bucket-function.type", "hive"),
    ("changelog-producer", "lookup"),
    ("data-evolution.enabled", "true"),
    ("data-file.path-directory", "data"),
    ("file.format", "orc"),
    ("force-lookup", "true"),
    ("rowkind.field", "v"),
    ("sequence.field", "v"),
    ("snapshot.num-retained.max", "5"),
]


def we_change(pg, key, value):
    try:
        set_options(pg, {key: value}, dry_run=True)
    except psycopg.errors.InvalidParameterValue as error:
        assert f'"{key}"' in str(error)
        return False
    return True


def java_changes(table, key, value):
    try:
        table.set_option(key, value)
    except JavaError:
        return False
    (table.path / "schema/schema-1").unlink(missing_ok=True)
    return True


@pytest.mark.parametrize("rows", [[], [(1, "a")]], ids=["empty", "written"])
@pytest.mark.parametrize("start", STARTS)
def test_we_refuse_the_changes_that_java_refuses(lake, pg, start, rows):
    key, options = STARTS[start]
    table = lake.create("id INT, v STRING", primary_key=key, options=options)
    if rows:
        table.write(rows)
    ours = {change: we_change(pg, *change) for change in CHANGES}
    javas = {change: java_changes(table, *change) for change in CHANGES}
    # Java lets this one hide the rows.
    different = {(VECTORS, "true"): False} if start == "modifiable" and rows else {}
    # It refuses this one for a danger that only tables with a key are in.
    different |= {(VECTORS, "true"): True} if start == "append" and rows else {}
    assert {each: ours[each] for each in CHANGES if ours[each] != javas[each]} == different


def test_calls_build_on_each_other_and_wait_for_the_commit(pg, table):
    with pg.transaction(), unchanged(table):
        assert set_options(pg, {"snapshot.num-retained.min": 2}) == 1
        pg.run("SAVEPOINT s")
        assert set_options(pg, {"gone": 1}) == 2
        pg.run("ROLLBACK TO s")
        assert set_options(pg, {"snapshot.num-retained.max": 3}) == 2
    assert schema(table, 2)["options"] == {
        "bucket": "2",
        "snapshot.num-retained.min": "2",
        "snapshot.num-retained.max": "3",
    }
    with unchanged(table), pg.transaction(end="ROLLBACK"):
        set_options(pg, {"gone": 1})


def test_java_alters_first(pg, table):
    with fails(CONFLICT, "altered"), pg.transaction():
        set_options(pg, {"ours": 1})
        table.set_option("javas", "1")
    assert schema(table, 1)["options"] == {"bucket": "2", "javas": "1"}


def test_the_first_snapshot_overtakes_a_change(lake, pg):
    table = lake.create("id INT")
    with fails(CONFLICT, "first snapshot"), pg.transaction():
        set_options(pg, {"row-tracking.enabled": True})
        table.write([(1,)])
    assert not (table.path / "schema/schema-1").exists()


@pytest.mark.parametrize("value", [None, False])
def test_it_mends_a_table_that_we_refuse(lake, pg, table, value):
    key = "postpone.merge-on-read"
    table.set_option(key, "true")
    with fails(NOT_IMPLEMENTED, key), pg.transaction():
        set_options(pg, {"other": 1})
        pg.run("TABLE t")
    set_options(pg, {key: value})
    lake.confirm(table, [(1, "a")])


def test_what_we_cannot_check_is_refused_by_name(lake, pg):
    options = {"bucket": "2", VECTORS: "true", "pk-btree.index.columns": "v"}
    lake.create("id INT, v STRING", primary_key=["id"], options=options)
    with fails(NOT_IMPLEMENTED, "scan.tag-name"):
        set_options(pg, {"scan.tag-name": "a"})
    with fails(NOT_IMPLEMENTED, VECTORS, "pk-btree.index.columns"):
        set_options(pg, {VECTORS: False})
    assert set_options(pg, {"snapshot.time-retained": "2 h"}) == 1
    assert set_options(pg, {VECTORS: False, "pk-btree.index.columns": None}) == 2


def test_bad_arguments(pg, table):
    for options in (None, "[]", {"a": {}}, {"target-file-size": "big"}):
        with unchanged(table), fails(BAD_ARGUMENT):
            set_options(pg, options)


def test_it_needs_ownership_and_leave_to_write(lake, pg, table):
    role = f"{lake.name}_user"
    pg.run(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA {lake.name} TO {role}")
    pg.run(f"GRANT ALL ON t TO {role}; SET ROLE {role}")
    with unchanged(table):
        with fails(NO_PRIVILEGE, "owner"):
            set_options(pg, {"a": 1})
        pg.run("RESET ROLE")
        with fails(READ_ONLY), pg.transaction("READ ONLY"):
            set_options(pg, {"a": 1})
        lake.set_server_option("updatable", "false")
        with fails(WRONG_STATE, "updatable"):
            set_options(pg, {"a": 1})
