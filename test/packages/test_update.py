"""What was made with release 0.1.0 stays whole under this library, before and after the update."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from support.another_server import another_server
from support.checks import NO_PRIVILEGE, fails, unchanged
from support.judge import NEWEST_RELEASE, Judge, Table, create_table
from support.session import Session
from support.upgrades import members

ROOT = Path(__file__).parents[2]
HARNESS = ROOT / "test/harness"

pytestmark = pytest.mark.skipif(
    not (ROOT / ".git").exists() and "CI" not in os.environ,
    reason="release 0.1.0 is built from Git's history",
)

DEFINITIONS = """
    CREATE SCHEMA first_home;
    CREATE EXTENSION paimon_fdw SCHEMA first_home;
    CREATE ROLE analyst;
    CREATE ROLE janitor;
    CREATE SCHEMA shop;
    GRANT USAGE ON SCHEMA shop TO analyst, janitor;
    CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
        OPTIONS (warehouse '{warehouse}', updatable 'true', writer_timezone 'GMT+8');
    CREATE SERVER bucket FOREIGN DATA WRAPPER paimon_fdw
        OPTIONS (warehouse 's3://lake/warehouse', endpoint 'http://127.0.0.1:1');
    CREATE USER MAPPING FOR analyst SERVER bucket
        OPTIONS (access_key_id 'id', secret_access_key 'secret');
    GRANT USAGE ON FOREIGN SERVER lake TO janitor;

    IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO shop;
    ALTER FOREIGN TABLE orders RENAME state TO status;
    ALTER FOREIGN TABLE remade RENAME owner TO boss;
    ALTER FOREIGN TABLE events OWNER TO janitor;
    CREATE FOREIGN TABLE by_tag (id int) SERVER lake OPTIONS ("table" 'orders', tag 'first');
    CREATE FOREIGN TABLE by_time (id int) SERVER lake
        OPTIONS ("table" 'orders', as_of '2999-01-01-05:00');
    CREATE VIEW paid AS SELECT id FROM orders WHERE status = 'paid';
    GRANT SELECT ON paid TO analyst;
    GRANT SELECT (id) ON orders TO analyst;

    CREATE VIEW droppable AS
        SELECT record_count FROM paimon.drop_partition('events', 'day=2024-01-03', false, true);
    CREATE VIEW restorable AS SELECT record_count
        FROM paimon.restore_partition('events', jsonb '{{"day": "2024-01-01"}}', dry_run => true);
    CREATE VIEW expirable AS SELECT snapshots_removed
        FROM paimon.expire_snapshots('orders', dry_run => true, retain_min => 1000);
    CREATE VIEW busy AS SELECT pid, operation FROM paimon.progress;
    CREATE FUNCTION tell_progress() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        RAISE NOTICE '%', (SELECT operation FROM paimon.progress WHERE pid = pg_backend_pid());
        RETURN new;
    END $$;
    CREATE FUNCTION rows_in(day text) RETURNS bigint RETURN
        (SELECT record_count FROM paimon.drop_partition('events', 'day=' || day, dry_run => true));

    REVOKE EXECUTE ON FUNCTION paimon.drop_partition(regclass, text, boolean, boolean) FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION paimon.drop_partition(regclass, text, boolean, boolean) TO janitor
        WITH GRANT OPTION;
    REVOKE EXECUTE ON FUNCTION paimon.expire_snapshots FROM PUBLIC;
    REVOKE SELECT ON paimon.progress FROM PUBLIC;
"""

CHANGES = [
    "SELECT paimon.create_tag('orders', 'first')",
    "INSERT INTO orders VALUES (3, 'new'), (4, 'paid')",
    "UPDATE orders SET status = 'paid' WHERE id = 1",
    "DELETE FROM orders WHERE id = 2",
    "SELECT paimon.rescale('orders', 3)",
    "SELECT paimon.set_options('orders', '{\"bucket\": 3}')",
    "INSERT INTO events VALUES ('2024-01-03', 3), ('2024-01-03', 4), ('2024-01-03', 5)",
    "SELECT paimon.delete_where('events', 'n = 4')",
    "SELECT paimon.materialize_deletion_vectors('events')",
    "SELECT paimon.drop_partition('events', 'day=2024-01-01')",
    """SELECT paimon.create_table('lake', 'shop', 'notes', 'id int PRIMARY KEY, note text',
        options => '{"bucket": 1}')""",
    "INSERT INTO notes VALUES (1, 'one')",
]

STAMPED = """
    SELECT ftrelid::regclass::text FROM pg_foreign_table, pg_options_to_table(ftoptions)
    WHERE option_name = 'imported_before' ORDER BY 1"""


def output_of(*command, **options):
    return subprocess.check_output(command, text=True, **options).strip()


@pytest.fixture
def scratch(monkeypatch):
    """That of a server which has the release installed, and which new connections reach."""
    released = output_of(HARNESS / "build-release", "0.1.0")
    with another_server({}, "--installed", released) as (host, scratch):
        reach = {"PGHOST": host, "PGPORT": "5432", "PGUSER": "postgres", "PGDATABASE": "postgres"}
        for name, value in reach.items():
            monkeypatch.setenv(name, value)
        mask = os.umask(0o002)
        yield scratch
        os.umask(mask)


@contextmanager
def connected(database="postgres") -> Iterator[Session]:
    """A connection keeps the library that it has loaded."""
    with patch.dict(os.environ, PGDATABASE=database):
        pg = Session("shop")
    with closing(pg.connection):
        yield pg


class Shop:
    """The Paimon tables, and the rows that they should have."""

    def __init__(self, judge, warehouse):
        self.orders = create_table(
            judge, warehouse, "shop.orders", "id INT NOT NULL, state STRING", primary_key=["id"],
            options={"bucket": "2"},
        )  # fmt: skip
        self.events = create_table(
            judge, warehouse, "shop.events", "day STRING, n INT", partitioned_by=["day"],
            options={"deletion-vectors.enabled": "true"},
        )  # fmt: skip
        self.remade = create_table(judge, warehouse, "shop.remade", "id INT, owner INT")
        self.notes = Table(judge, warehouse, "shop", "notes")
        self.orders.write([(1, "new"), (2, "paid")])
        self.events.write([("2024-01-01", 1), ("2024-01-02", 2)])
        self.remade.write([(1, 7)])
        self.order_rows = [(1, "paid"), (3, "new"), (4, "paid")]

    def confirm(self, pg):
        events = [("2024-01-02", 2), ("2024-01-03", 3), ("2024-01-03", 5)]
        assert pg.rows("TABLE orders") == self.orders.read() == self.order_rows
        assert pg.rows("TABLE events") == self.events.read() == events
        assert pg.rows("TABLE notes") == self.notes.read() == [(1, "one")]
        assert pg.rows("SELECT id, boss FROM remade") == [(1, 7)]
        assert pg.column("TABLE by_tag") == [1, 2]
        assert pg.column("TABLE by_time") == [row[0] for row in self.order_rows]
        assert pg.value("TABLE droppable") == pg.value("SELECT rows_in('2024-01-03')") == 2
        assert pg.value("TABLE restorable") == 1
        assert pg.value("TABLE expirable") == 0
        assert pg.rows("TABLE busy") == []
        mappings = pg.rows("SELECT usename::text, umoptions FROM pg_user_mappings")
        assert mappings == [("analyst", ["access_key_id=id", "secret_access_key=secret"])]
        confirm_rights(pg)

    def change(self, pg):
        """By the calls of the release's manual, and then by Java."""
        key = self.order_rows[-1][0] + 1
        pg.run(f"INSERT INTO orders VALUES ({key}, 'new')")
        with pg.transaction(end="ROLLBACK"):
            pg.run("""
                CREATE TRIGGER tell BEFORE INSERT ON notes
                    FOR EACH ROW WHEN (new.id = 3) EXECUTE FUNCTION tell_progress()""")
            pg.take_messages("NOTICE")
            pg.run("INSERT INTO notes VALUES (2, 'two'), (3, 'three')")
            assert [each.primary for each in pg.take_messages("NOTICE")] == ["write"]
        pg.run("SELECT paimon.compact('orders')")
        pg.run("SELECT paimon.drop_partition('events', 'day=2024-01-02', false, false)")
        assert self.events.read("n") == [(3,), (5,)]
        pg.run("SELECT paimon.restore_partition('events', 'day=2024-01-02', NULL, false)")
        before = self.orders.latest_snapshot_id()
        kept = len(list(self.orders.path.glob("snapshot/snapshot-*")))
        expire = "SELECT snapshots_removed FROM paimon.expire_snapshots('orders', NULL, 1, 1, 99"
        assert pg.value(f"{expire}, true)") == pg.value(f"{expire}, false)") == kept - 1
        assert self.orders.write([(key + 1, "new")]) > before
        self.order_rows += [(key, "new"), (key + 1, "new")]


def confirm_rights(pg):
    drop = "SELECT paimon.drop_partition('events', 'day=2024-01-03', dry_run => true)"
    pg.run("SET ROLE analyst")
    assert pg.column("TABLE paid") == [1, 4]
    assert pg.value("SELECT min(id) FROM orders") == 1
    for statement, denied in {
        "TABLE orders": "orders",
        "TABLE paimon.progress": "progress",
        drop: "function drop_partition",
        "SELECT paimon.expire_snapshots('orders')": "function expire_snapshots",
    }.items():
        with fails(NO_PRIVILEGE, denied):
            pg.run(statement)
    pg.run("SET ROLE janitor")
    assert pg.run(drop) == 1
    assert pg.column("""
        SELECT proargtypes[1]::regtype::text FROM pg_proc
        WHERE proname = 'drop_partition'
          AND has_function_privilege(oid, 'EXECUTE WITH GRANT OPTION')""") == ["text"]
    pg.run("RESET ROLE")


def confirm_that_the_old_library_stops(old_pg, shop):
    """It would take the new last argument, force, for dry_run."""
    with unchanged(shop.events):
        for call in (
            "drop_partition('events', 'day=2024-01-03', dry_run => true)",
            "restore_partition('events', 'day=2024-01-01', dry_run => true)",
            "expire_snapshots('events', retain_min => 1, retain_max => 1, dry_run => true)",
        ):
            with fails("42883", "could not find function"):
                old_pg.run(f"SELECT paimon.{call}")


def confirm_that_a_new_table_is_noticed(pg, judge, warehouse, shop):
    """The release stored no names of fields, so "boss" is known by its id alone."""
    shutil.rmtree(shop.remade.path)
    create_table(judge, warehouse, "shop.remade", "id INT, price INT").write([(1, 99)])
    with fails("42703", "boss", "refresh_schema"):
        pg.run("SELECT boss FROM remade")
    pg.call("refresh_schema", "remade")
    assert pg.rows("SELECT id, price FROM remade") == [(1, 99)]

    pg.call("refresh_schema", "orders")
    stored = "SELECT attfdwoptions FROM pg_attribute WHERE attrelid = 'orders'::regclass"
    assert sorted(pg.value(f"{stored} AND attnum = 2")) == ["field_id=1", "field_name=state"]
    assert pg.column("TABLE paid") == [1, 4]


def test_what_was_made_with_the_first_release(scratch):
    warehouse = scratch / "warehouse"
    installation = scratch.parent / "install"
    with Judge(NEWEST_RELEASE) as judge, connected() as old_pg:
        shop = Shop(judge, warehouse)
        old_pg.run(DEFINITIONS.format(warehouse=warehouse))
        assert (
            old_pg.value("SELECT extversion FROM pg_extension ORDER BY oid DESC LIMIT 1") == "0.1"
        )
        for statement in CHANGES:
            old_pg.run(statement)
        shop.confirm(old_pg)
        programs = Path(old_pg.value("SELECT setting FROM pg_config WHERE name = 'BINDIR'"))
        old_dump = output_of(programs / "pg_dump")

        output_of(HARNESS / "build-extension", "build", "install", f"DESTDIR={installation}")
        output_of("chmod", "-R", "a+rX", installation)
        with connected() as pg:
            shop.confirm(pg)
            shop.change(pg)
            shop.confirm(pg)

            pg.run("ALTER EXTENSION paimon_fdw UPDATE")
            pg.run("DROP SCHEMA first_home")
            assert pg.column(STAMPED) == ["events", "notes", "orders", "remade"]
            confirm_that_the_old_library_stops(old_pg, shop)
            shop.confirm(pg)
            shop.change(pg)
            shop.confirm(pg)
            forced = pg.call("drop_partition", "events", "day=2024-01-02", dry_run=True, force=True)
            assert len(forced) == 1

            # The old dump has grants that name the old arguments, so it needs the old version.
            scripts = {
                "from_new_dump": output_of(programs / "pg_dump"),
                "from_old_dump": f"""
                    CREATE EXTENSION paimon_fdw VERSION '0.1';\n{old_dump}
                    ALTER EXTENSION paimon_fdw UPDATE;""",
            }
            for database, script in scripts.items():
                pg.run(f"CREATE DATABASE {database}")
                output_of(programs / "psql", "-X", "--set=ON_ERROR_STOP=1", database, input=script)
                with connected(database) as restored:
                    shop.confirm(restored)
                    assert members(restored.connection, "paimon_fdw") == members(
                        pg.connection, "paimon_fdw"
                    )

            confirm_that_a_new_table_is_noticed(pg, judge, warehouse, shop)
