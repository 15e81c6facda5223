"""paimon.refresh_schema() alters a foreign table in place."""

from support.checks import NO_PRIVILEGE, fails

DEPENDED_ON = "2BP01"


def refresh(pg, relation="t", **named):
    return [tuple(row.values()) for row in pg.call("refresh_schema", relation, **named)]


def test_every_kind_of_change(lake, pg):
    table = lake.create("id INT NOT NULL, a INT, b STRING, small INT, gone INT, again INT")
    table.write([(1, 2, "3", 4, 5, 6)])
    assert refresh(pg) == []
    table.allow_nulls("id")
    table.rename_column("a", "swap")
    table.rename_column("b", "a")
    table.rename_column("swap", "b")
    table.retype_column("small", "BIGINT")
    table.drop_column("gone")
    table.drop_column("again")
    table.add_column("again", "STRING")
    table.add_column("New One", "DATE")
    table.move_column_first("small")
    changes = [
        ("id", "nullability", "id integer NOT NULL", "id integer"),
        ("b", "renamed", "a integer", "b integer"),
        ("a", "renamed", "b text", "a text"),
        ("small", "retyped", "small integer", "small bigint"),
        ("gone", "dropped", "gone integer", None),
        ("again", "replaced", "again integer", "again text"),
        ("New One", "added", None, '"New One" date'),
    ]
    assert refresh(pg, dry_run=True) == changes
    assert refresh(pg) == changes
    assert refresh(pg) == []
    assert pg.rows("TABLE t") == table.read("id", "b", "a", "small", "again", "New One")


def test_views_and_grants_stay_and_only_the_owner_may_refresh(lake, pg):
    table = lake.create("id INT, name STRING, unused INT")
    table.write([(1, "x", 0)])
    reader = f"{lake.name}_reader"
    pg.run(f"CREATE ROLE {reader}")
    pg.run(f"GRANT USAGE ON SCHEMA {lake.name} TO {reader}")
    pg.run(f"GRANT SELECT (name) ON t TO {reader}")
    pg.run("CREATE VIEW v AS SELECT id, name FROM t")
    table.rename_column("name", "title")
    table.retype_column("id", "SMALLINT")
    table.drop_column("unused")
    assert [change for _, change, *_ in refresh(pg)] == ["renamed", "dropped"]
    assert pg.rows("TABLE v") == [(1, "x")]

    pg.run(f"SET ROLE {reader}")
    assert pg.column("SELECT title FROM t") == ["x"]
    for dry_run in (False, True):
        with fails(NO_PRIVILEGE, "owner"):
            refresh(pg, dry_run=dry_run)


def test_a_view_on_a_dropped_column_stops_the_whole_refresh(lake, pg):
    table = lake.create("id INT, gone INT")
    pg.run("CREATE VIEW v AS SELECT gone FROM t")
    table.rename_column("id", "key")
    table.drop_column("gone")
    with fails(DEPENDED_ON, "view v"):
        refresh(pg)
    assert len(refresh(pg, dry_run=True)) == 2


def test_hand_written_names_and_types_stay(lake, pg):
    table = lake.create("id INT, price INT, note STRING")
    table.write([(1, 2, "x")])
    lake.declare("mine", "id numeric, amount int OPTIONS (column_name 'price'), note bytea", "t")
    assert refresh(pg, "mine") == []
    pg.run("ALTER FOREIGN TABLE t RENAME id TO local_id")
    assert refresh(pg) == []
    table.rename_column("price", "cost")
    table.rename_column("note", "remark")
    refresh(pg, "mine")
    assert pg.rows("SELECT id, amount, remark FROM mine") == [(1, 2, b"x")]


def test_system_tables_get_their_own_columns(lake, pg):
    table = lake.create("id INT")
    for suffix in ("audit_log", "tags"):
        lake.declare(suffix, "", f"t${suffix}")
        assert [name for name, *_ in refresh(pg, suffix)] == table.system(suffix).column_names()


def test_a_partition_keeps_its_parents_columns(lake, pg):
    table = lake.create("id INT, name STRING")
    table.write([(1, "x")])
    pg.run("CREATE TABLE parent (id int NOT NULL, name text) PARTITION BY LIST (id)")
    pg.run("ALTER FOREIGN TABLE t ALTER id SET NOT NULL")
    pg.run("ALTER TABLE parent ATTACH PARTITION t DEFAULT")
    pg.run("ALTER TABLE parent ADD extra int, ADD wrong int")
    for statement in ("TABLE parent", "SELECT paimon.refresh_schema('t')"):
        with fails("42703", "extra", "drop the column from the parent", "add it to the Paimon"):
            pg.run(statement)
    pg.run("ALTER TABLE parent DROP wrong")
    table.add_column("extra", "INT")
    table.rename_column("name", "title")
    table.add_column("more", "DATE")
    assert refresh(pg) == []
    [notice] = pg.take_messages("NOTICE")
    assert notice.hint == "Add it to the parent table, as date."
    pg.run("ALTER TABLE parent ADD more date")
    assert pg.rows("TABLE parent") == [(1, "x", None, None)]

    table.retype_column("extra", "BIGINT")
    with fails("42804", "bigint in the parent"):
        refresh(pg)
    pg.run("ALTER TABLE parent ALTER extra TYPE bigint")
    assert refresh(pg) == []
    assert pg.rows("TABLE parent") == [(1, "x", None, None)]


def test_a_nul_in_a_comment_or_an_unused_option(lake, pg):
    table = lake.create("id INT", options={"note": "a\0b"})
    table.ask("Replacements.comment", column="id", text="a\0b")
    lake.import_table(table)
    lake.import_table(table.system("schemas"))
    pg.run("INSERT INTO t VALUES (1)")
    pg.call("set_options", "t", {"target-file-size": "1 mb"})
    lake.confirm(table, [(1,)])
    assert pg.value('SELECT comment FROM "t$schemas" WHERE schema_id = 2') == "a\ufffdb"
    assert table.system("schemas").read("schema_id", "comment")[-1] == (2, "a\0b")
