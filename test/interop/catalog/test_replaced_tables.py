"""A column stays the one that was meant when its table is replaced, or dropped and made again."""

import json
from datetime import UTC, datetime

import pytest

from support import nested
from support.checks import CONFLICT, MISSING_COLUMN, WRONG_STATE, fails, unchanged
from support.judge import create_table
from support.judge.layouts import DELETION_VECTORS
from support.replacing import replace_table

BY_ID_ALONE = "id int OPTIONS (field_id '0'), owner int OPTIONS (field_id '1')"
MERGED_MANIFESTS = {"manifest.merge-min-count": "1"}


def refresh(pg, relation="t"):
    return {row["column_name"]: row["change"] for row in pg.call("refresh_schema", relation)}


def make_again(lake, table, columns):
    table.ask("Replacements.drop")
    create_table(lake.newest, lake.warehouse, f"{lake.name}.t", columns, catalog=lake.catalog)


def forget_history(table, rows):
    """Neither a snapshot nor a manifest from before is left."""
    for _ in range(2):
        table.with_options(MERGED_MANIFESTS).overwrite(rows)
    table.expire_snapshots()


def test_columns_are_found_by_name_in_a_replaced_table(lake, pg):
    table = lake.create("id INT, owner INT", options=DELETION_VECTORS)
    table.write([(50, 60)])
    lake.declare("by_id", BY_ID_ALONE, "t")
    pg.run("CREATE VIEW v AS SELECT id FROM t")
    pg.run("ALTER FOREIGN TABLE t RENAME owner TO boss")
    pg.run("PREPARE owners AS SELECT id, boss FROM t")
    assert pg.rows("EXECUTE owners") == [(50, 60)]

    replace_table(table, "shop INT, id INT, owner INT", options=DELETION_VECTORS)
    table.write([(5, 1, 7), (1, 2, 8), (1, 3, 9)])
    assert pg.rows("EXECUTE owners") == pg.rows("TABLE by_id") == [(1, 7), (2, 8), (3, 9)]
    assert pg.rows("SELECT min(id), max(boss) FROM t") == [(1, 9)]
    assert pg.delete_where("t", "id = 1") == 1
    pg.run("INSERT INTO t (id, boss) VALUES (100, 200)")
    assert set(table.read()) == {(1, 2, 8), (1, 3, 9), (None, 100, 200)}

    assert refresh(pg) == {"id": "replaced", "boss": "replaced", "shop": "added"}
    assert refresh(pg) == {}
    assert pg.column("TABLE v") == [2, 3, 100]
    assert pg.rows("SELECT shop, id, boss FROM t") == table.read()

    forget_history(table, [(5, 1, 7)])
    assert pg.rows("TABLE by_id") == [(1, 7)]


@pytest.mark.parametrize("how", ["replace", "rename"])
def test_two_columns_that_change_places(lake, pg, how):
    """Both ways give the same schema file."""
    table = lake.create("k INT, price INT, cost INT", primary_key=["k"], options={"bucket": "1"})
    table.write([(1, 10, 20)])
    if how == "replace":
        replace_table(
            table, "k INT, cost INT, price INT", primary_key=["k"], options={"bucket": "1"}
        )
        table.write([(1, 20, 10)])
    else:
        table.ask("Replacements.rename", names={"price": "x", "cost": "price", "x": "cost"})
    assert pg.rows("SELECT price, cost FROM t") == [(10, 20)]
    pg.run("UPDATE t SET price = 5")
    assert table.read("price", "cost") == [(5, 20) if how == "replace" else (20, 5)]
    table.expire_snapshots()
    assert pg.rows("SELECT price, cost FROM t") == [(5, 20)]

    forget_history(table, [(1, 2, 3)])
    with fails(MISSING_COLUMN, "refresh_schema"):
        pg.run("SELECT price FROM t")
    assert refresh(pg) == {"price": "replaced", "cost": "replaced"}
    assert pg.rows("SELECT price, cost FROM t") == table.read("price", "cost")


@pytest.mark.parametrize("rows", [[], [(1, 7)]], ids=["empty", "filled"])
def test_a_stranger_in_the_same_place_is_no_rename(lake, pg, rows):
    table = lake.create("id INT, owner INT")
    lake.declare("by_id", BY_ID_ALONE, "t")
    lake.declare("by_name", "owner int", "t")
    lake.declare("own_name", "boss int OPTIONS (field_id '1')", "t")
    table.write(rows)
    replace_table(table, "id INT, price INT")
    table.write([(1, 99)])
    if rows:
        table.expire_snapshots()
    for relation in ("t", "by_id", "by_name", "own_name"):
        with fails(MISSING_COLUMN):
            pg.run(f"TABLE {relation}")
    with unchanged(table), fails(MISSING_COLUMN):
        pg.run("INSERT INTO t VALUES (2, 8)")
    assert pg.column("SELECT id FROM t") == [1]
    assert refresh(pg, "by_name") == {"owner": "dropped", "id": "added", "price": "added"}

    pg.run("ALTER FOREIGN TABLE own_name ALTER boss OPTIONS (ADD field_name 'price')")
    assert pg.column("TABLE own_name") == [99]
    replace_table(table, "OWNER INT, id INT")
    table.write([(7, 1)])
    assert pg.rows("TABLE t") == [(1, 7)]


def test_other_options_betray_a_replacement_whose_history_is_gone(lake, pg):
    table = lake.create("id INT, owner INT", options={"bucket": "1", "bucket-key": "owner"})
    table.rename_column("owner", "boss")
    forget_history(table, [(1, 7)])
    assert pg.column("SELECT owner FROM t") == [7]
    replace_table(table, "id INT, price INT")
    forget_history(table, [(1, 99)])
    with fails(MISSING_COLUMN):
        pg.run("SELECT owner FROM t")


def test_a_rename_holds_when_its_history_is_gone(lake, pg):
    table = lake.create("id INT, owner INT")
    lake.declare("by_id", BY_ID_ALONE, "t")
    lake.declare("own_name", "mine int OPTIONS (field_id '1')", "t")
    table.write([(1, 7)])
    table.rename_column("owner", "boss")
    table.add_column("owner", "INT")
    forget_history(table, [(1, 7, 0)])
    assert pg.rows("TABLE t") == pg.rows("TABLE by_id") == [(1, 7)]
    assert pg.column("TABLE own_name") == [7]

    replace_table(table, "owner INT, id INT, boss INT")
    table.write([(0, 2, 8)])
    assert pg.rows("TABLE t") == [(2, 8)]
    assert refresh(pg) == {"id": "replaced", "boss": "renamed", "owner": "added"}
    assert pg.rows("SELECT owner, id, boss FROM t") == table.read()


@pytest.mark.rest
def test_a_catalogs_own_options_do_not_make_a_rename_a_replacement(lake, pg, catalog):
    table = lake.create("id INT, owner INT")
    table.rename_column("owner", "boss")
    table.write([(1, 7)])
    catalog.configure(table_options={"added.by.catalog": "yes"})
    assert pg.rows("SELECT id, owner FROM t") == [(1, 7)]


@pytest.mark.local_files
def test_a_rename_that_also_updates_the_schemas_format(lake, pg):
    table = lake.create("id INT, owner INT")
    first = table.path / "schema" / "schema-0"
    first.write_text(json.dumps(json.loads(first.read_text()) | {"version": 2, "options": {}}))
    table.rename_column("owner", "boss")
    assert json.loads(first.with_name("schema-1").read_text())["options"] == {"file.format": "orc"}
    table.write([(1, 7)])
    assert pg.rows("SELECT id, owner FROM t") == [(1, 7)]


def test_an_old_file_shows_that_several_columns_were_renamed_at_once(lake, pg):
    table = lake.create("id INT, a INT, b INT")
    table.write([(1, 7, 8)])
    table.ask("Replacements.rename", names={"a": "x", "b": "y"})
    for _ in range(2):
        table.with_options(MERGED_MANIFESTS).write([(2, 3, 4)])
    table.expire_snapshots()
    assert pg.rows("SELECT DISTINCT id, a, b FROM t") == [(1, 7, 8), (2, 3, 4)]

    refresh(pg)
    replace_table(table, "id INT, price INT, cost INT")
    forget_history(table, [(1, 2, 3)])
    with fails(MISSING_COLUMN):
        pg.run("SELECT x FROM t")


def test_nested_fields_shift_the_ids_of_later_columns(lake, pg):
    table = lake.create({"place": nested.row(x="INT"), "n": "INT", "m": "INT"})
    replace_table(table, {"place": nested.row(x="INT", y="INT"), "n": "INT", "m": "INT"})
    forget_history(table, [((1, 2), 3, 4)])
    assert pg.rows("TABLE t") == [({"x": 1, "y": 2}, 3, 4)]


def test_a_table_that_is_dropped_and_made_again(lake, pg):
    table = lake.create("id INT, owner INT")
    lake.declare("upgraded", BY_ID_ALONE, "t", imported_before=datetime.now(UTC).isoformat())
    pg.run("ALTER FOREIGN TABLE t RENAME id TO mine")
    make_again(lake, table, "id INT, price INT")
    table.write([(1, 99)])
    assert pg.column("SELECT mine FROM t") == pg.column("SELECT id FROM upgraded") == [1]
    for relation in ("t", "upgraded"):
        with fails(MISSING_COLUMN, "owner", "refresh_schema"):
            pg.run(f"SELECT owner FROM {relation}")
        assert refresh(pg, relation) == {"owner": "dropped", "price": "added"}

    make_again(lake, table, "price INT, id INT")
    table.write([(99, 1)])
    with fails(MISSING_COLUMN):
        pg.run("SELECT mine FROM t")
    assert refresh(pg) == {"mine": "replaced", "price": "replaced"}
    assert pg.rows("TABLE t") == [(1, 99)]


def test_the_past_and_the_branches_of_a_replaced_table(lake, pg):
    table = lake.create("id INT, owner INT")
    table.write([(1, 7)])
    table.create_tag("old")
    table.create_branch("kept", "old")
    replace_table(table, "owner INT, id INT")
    table.write([(8, 2)])
    lake.import_table(table.system("audit_log"))
    assert pg.rows('SELECT rowkind, id FROM "t$audit_log"') == [("+I", 2)]
    lake.import_table(table)
    for option, value in {"snapshot_id": "1", "tag": "old"}.items():
        with pg.transaction(end="ROLLBACK"):
            pg.run(f"ALTER FOREIGN TABLE t OPTIONS (ADD {option} '{value}')")
            assert pg.rows("SELECT id, owner FROM t") == [(1, 7)]

    with pg.transaction(end="ROLLBACK"):
        pg.run("ALTER FOREIGN TABLE t OPTIONS (ADD branch 'kept')")
        with fails(MISSING_COLUMN):
            pg.run("SELECT id FROM t")
    with pg.transaction(end="ROLLBACK"):
        pg.run("ALTER FOREIGN TABLE t OPTIONS (ADD branch 'kept')")
        refresh(pg)
        assert pg.rows("SELECT id, owner FROM t") == [(1, 7)]
    table.set_option("scan.fallback-branch", "kept")
    with fails(WRONG_STATE, "other columns"):
        pg.run("TABLE t")


def test_a_file_of_the_old_table_is_not_read_as_the_new(lake, pg):
    table = lake.create("id INT, owner INT, day INT")
    late = table.prepare_write([(1, 7, 3)])
    replace_table(table, "owner INT, id INT, day INT")
    late.commit()
    assert pg.column("SELECT day FROM t") == [3]
    for query in ("SELECT id FROM t", "SELECT max(id) FROM t", "SELECT FROM t WHERE id = 1"):
        with fails(WRONG_STATE, "before the table was replaced"):
            pg.run(query)


def test_a_replacement_before_the_commit_is_a_conflict(lake, pg):
    table = lake.create("id INT, owner INT")
    table.write([(1, 7)])
    with fails(CONFLICT, "altered"), pg.transaction():
        pg.run("INSERT INTO t VALUES (2, 8)")
        replace_table(table, "owner INT, id INT")
    assert table.read() == []
    with pg.transaction():
        pg.run("INSERT INTO t VALUES (2, 8)")
        table.rename_column("owner", "boss")
    assert table.read("id", "boss") == [(2, 8)]


@pytest.mark.local_files
def test_the_old_tables_manifest_entries_do_no_harm(lake, pg):
    """They stay until the manifests are merged, with keys and partitions of the old types."""
    table = lake.create("day INT, k INT", partitioned_by=["day"])
    table.write([(7, 1)])
    table.write([(-1, 1)])
    layout = {"primary_key": ["day", "k"], "partitioned_by": ["day"], "options": {"bucket": "2"}}
    for kind, value in (
        ("BIGINT", 7),
        ("BIGINT", 2**40 + 200),
        ("STRING", "a long text"),
        ("INT", 7),
    ):
        replace_table(table, f"k {kind}, day {kind}, n INT", **layout)
        table.write([(value, value, 1)])
        refresh(pg)
        where = f"WHERE k = '{value}' AND day = '{value}'"
        assert pg.rows(f"SELECT k, n FROM t {where}") == [(value, 1)]
        assert pg.run(f"UPDATE t SET n = 2 {where}") == 1
        assert len(pg.call("partitions", "t")) == 1
        assert table.read() == [(value, value, 2)]
    lake.import_table(table.system("manifests"))
    assert "{a long text}" in pg.column('SELECT min_partition_stats FROM "t$manifests"')
    pg.call("compact", "t")
    pg.call("expire_snapshots", "t", retain_max=1, retain_min=1)
    assert table.read() == [(7, 7, 2)]
    assert len(list(table.path.glob("day=*/*/data-*"))) == 1
