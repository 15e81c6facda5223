"""Finding, reading and defining tables through a REST catalog. Java uses its own REST client."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import (
    BAD_ARGUMENT,
    CONFLICT,
    MISSING_TABLE,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    fails,
    unchanged,
)
from support.judge import Table
from support.tables import DOC_IDS

pytestmark = pytest.mark.rest

IN_TRANSACTION_BLOCK = "25001"


def foreign_tables(pg):
    return pg.column(
        "SELECT foreign_table_name::text FROM information_schema.foreign_tables "
        "WHERE foreign_table_schema = current_schema"
    )


def new_table(lake, name="t"):
    return Table(lake.newest, lake.warehouse, lake.name, name, catalog=lake.catalog)


def test_import_follows_every_page(lake, pg, catalog):
    names = ["a", "b c", "d+e", "f&g=h", "i%41?#", "日本"]
    for n, name in enumerate(names):
        lake.create("n INT", name=name).write([(n,)])
        pg.connection.execute(f'DROP FOREIGN TABLE "{name}"')
    catalog.configure(page_size=1)
    catalog.take_requests()

    pg.run(f'IMPORT FOREIGN SCHEMA "{lake.name.upper()}" FROM SERVER {lake.name} INTO {lake.name}')
    assert len(catalog.take_requests("GET .*/tables")) == len(names)
    assert foreign_tables(pg) == names
    assert [pg.value(f'TABLE "{name}"') for name in names] == list(range(len(names)))


def test_names_match_in_any_case_or_are_reported(lake, pg, catalog):
    lake.create("n INT", name="Mixed").write([(1,)])
    lake.declare("found", "n int", "MIXED")
    assert pg.rows("TABLE found") == [(1,)]

    lake.declare("lost", "n int", "other")
    with fails(MISSING_TABLE, f'"{lake.name}.other" does not exist', catalog.uri):
        pg.run("TABLE lost")
    with fails("HV00Q", '"nowhere" does not exist', lake.name):
        pg.run(f"IMPORT FOREIGN SCHEMA nowhere FROM SERVER {lake.name} INTO {lake.name}")


def test_the_catalog_says_which_snapshot_is_the_latest(pg, catalog, docs):
    first = (docs.path / "snapshot/snapshot-1").read_text()
    catalog.fault(
        "GET .*/snapshot",
        "say",
        times=2,
        status=200,
        body=f'{{"snapshot": {{"snapshot": {first}}}}}',
    )
    assert pg.column("SELECT id FROM docs") == list(range(10))


def test_time_travel_and_system_tables(lake, pg, docs):
    docs.create_tag("first", 1)
    lake.declare("by_tag", "id bigint", "docs", tag="first")
    lake.declare("by_id", "id bigint", "docs", snapshot_id="2")
    lake.declare("by_time", "id bigint", "docs", as_of="2999-01-01")
    lake.import_table(docs.system("snapshots"))

    assert pg.column("TABLE by_tag") == list(range(10))
    assert pg.column("TABLE by_id") == list(range(20))
    assert pg.column("TABLE by_time") == DOC_IDS
    assert pg.column('SELECT snapshot_id FROM "docs$snapshots"') == [1, 2, 3]


def test_a_branch_has_its_own_head(lake, pg, catalog):
    table = lake.create("n INT")
    table.write([(1,)])
    table.create_tag("one")
    table.create_branch("dev", "one")
    table.write([(2,)])
    branch = table.system("branch_dev")
    lake.declare("dev", "n int", "t", branch="dev")
    catalog.take_requests()

    pg.insert("dev", [(3,)])
    [commit] = catalog.take_requests("POST .*")
    assert commit.line.endswith("/t$branch_dev/commit")
    assert pg.rows("TABLE dev") == branch.read() == [(1,), (3,)]
    lake.confirm(table, [(1,), (2,)])

    lake.declare("absent", "n int", "t", branch="nope")
    with fails("42704", 'no branch "nope"'):
        pg.run("TABLE absent")


def test_a_fallback_branch_is_read(lake):
    table = lake.create("p INT, n INT", partitioned_by=["p"])
    table.write([(1, 1)])
    table.create_tag("one")
    table.create_branch("old", "one")
    table.system("branch_old").write([(2, 2)])
    table.set_option("scan.fallback-branch", "old")
    lake.confirm(table, [(1, 1), (2, 2)])


def test_the_config_is_asked_once_and_its_headers_are_sent(lake, catalog, docs, other_pg):
    catalog.configure(
        defaults={"header.X-Tenant": "default", "header.X-Zone": "z"},
        overrides={"header.X-Tenant": "seven", "header.Authorization": "other"},
    )
    catalog.take_requests()
    other_pg.run("TABLE docs")
    other_pg.run("TABLE docs")

    config, *others = catalog.take_requests()
    assert config.line == "GET /v1/config"
    # A statement asks for the table, and in planning and running for its latest snapshot.
    assert len(others) == 2 * 3
    for request in others:
        assert request.line.startswith("GET /v1/the lake/1/databases/")
        assert (request.headers["X-tenant"], request.headers["X-zone"]) == (["seven"], ["z"])
        assert request.headers["Authorization"] == [f"Bearer {catalog.token}"]


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"query-auth.enabled": "true"}, "query-auth.enabled"),
        ({"type": "format-table"}, "format-table"),
    ],
)
def test_options_that_only_the_catalog_knows_are_heeded(lake, pg, catalog, docs, options, word):
    lake.declare("past", "id bigint", "docs", snapshot_id="1")
    lake.import_table(docs.system("files"))
    catalog.configure(table_options=options)
    for relation in ("docs", "past", '"docs$files"'):
        with fails(NOT_IMPLEMENTED, word):
            pg.run(f"TABLE {relation}")
    pg.run("DROP FOREIGN TABLE docs")
    pg.run(f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO {lake.name}")
    [warning] = pg.take_messages("WARNING")
    assert word in warning.primary


@pytest.mark.local_files
def test_a_local_table_must_lie_in_an_allowed_location(lake, pg, catalog, docs):
    outside = lake.warehouse.parent / f"outside_{lake.name}"
    shutil.copytree(docs.path, outside)
    link = lake.warehouse / f"link_{lake.name}"
    link.symlink_to(outside)
    for path in (outside, link, f"{lake.warehouse}/../{outside.name}", f"{outside}/absent"):
        catalog.configure(table_path=str(path))
        with fails(NO_PRIVILEGE, "allowed_locations"):
            pg.run("TABLE docs")

    catalog.configure(table_path=None)
    lake.set_server_option("allowed_locations", None)
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.run("TABLE docs")
    lake.set_server_option("allowed_locations", str(docs.path))
    assert pg.column("SELECT id FROM docs") == DOC_IDS


@pytest.mark.s3
def test_other_names_for_an_object_store(lake, pg, catalog, docs):
    lake.set_server_option("path_style", "true")
    for scheme in ("s3a", "oss"):
        catalog.configure(table_path=f"{scheme}://{docs.path.bucket}/{docs.path.key}/")
        assert pg.column("SELECT id FROM docs") == DOC_IDS


@pytest.mark.s3
def test_nothing_beside_the_location_is_opened(lake, pg):
    elsewhere = lake.warehouse / f"elsewhere_{lake.name}"
    options = {
        "data-file.external-paths": str(elsewhere),
        "data-file.external-paths.strategy": "round-robin",
    }
    lake.create("n INT", options=options).write([(1,)])
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.run("TABLE t")
    lake.set_server_option("allowed_locations", str(elsewhere))
    assert pg.rows("TABLE t") == [(1,)]


def test_other_file_systems_are_refused_by_name(pg, catalog, docs):
    catalog.configure(table_path="abfs://user:hush@host/docs")
    with fails(NOT_IMPLEMENTED, '"abfs"') as caught:
        pg.run("TABLE docs")
    assert "hush" not in caught[0].text


@pytest.mark.also_on_s3
def test_create_table_and_its_database(lake, pg, catalog):
    catalog.configure(defaults={"table-default.write-only": "true", "table-default.bucket": "9"})
    pg.run(
        f"SELECT paimon.create_table('{lake.name}', '{lake.name}', 't', 'p int, k int, v text[]', "
        """'{p, k}', '{p}', '{"bucket": "2"}')"""
    )
    assert [request.line.split("/")[-1] for request in catalog.take_requests("POST .*")] == [
        "databases",
        "tables",
    ]
    table = new_table(lake)
    assert table.system("options").read() == [("bucket", "2"), ("write-only", "true")]
    pg.run("INSERT INTO t VALUES (1, 1, '{a}')")
    lake.confirm_and_build_on(table, [(1, 1, ["a"])], (1, 2, ["b"]))


def test_create_table_refuses_a_taken_name(lake, pg):
    table = lake.create("n INT", name="Taken")
    pg.run('DROP FOREIGN TABLE "Taken"')
    for name in ("Taken", "taken"):
        with unchanged(table), fails("42P07", f"{lake.name}.Taken"):
            pg.call("create_table", lake.name, lake.name, name, "n int")


def test_create_table_cannot_be_rolled_back_and_says_so(lake, pg, catalog):
    with fails(IN_TRANSACTION_BLOCK, "REST catalog"), pg.transaction():
        pg.call("create_table", lake.name, lake.name, "t", "n int")
    with pg.transaction():
        pg.call("create_table", lake.name, lake.name, "t", "n int", dry_run=True)
    assert catalog.take_requests("POST .*") == []

    create = f"paimon.create_table('{lake.name}', '{lake.name}', 't', 'n int')"
    with fails("22012"):
        pg.run(f"SELECT 1 / ({create} IS NULL)::int")
    [warning] = pg.take_messages("WARNING")
    assert "is not rolled back" in warning.primary
    assert new_table(lake).column_names() == ["n"]


@pytest.mark.parametrize("steps", [("act", "cut"), ("cut",)], ids="-".join)
def test_definitions_survive_lost_messages(lake, pg, catalog, steps):
    for pattern in ("POST .*/databases", "POST .*/tables", "POST .*/t"):
        catalog.fault(pattern, *steps)
    pg.call("create_table", lake.name, lake.name, "t", "n int")
    assert pg.call("set_options", "t", {"write-only": "true"}) == [{"schema_id": 1}]

    assert len(catalog.take_requests("POST .*")) == (3 if "act" in steps else 6)
    assert new_table(lake).system("schemas").read("schema_id", "options") == [
        (0, "{}"),
        (1, '{"write-only":"true"}'),
    ]


def test_set_options_sends_only_what_changes(lake, pg, catalog):
    table = lake.create("n INT", options={"write-only": "true", "owner": "me"})
    catalog.configure(table_options={"added.by.catalog": "yes"})
    catalog.take_requests()
    pg.call("set_options", "t", {"write-only": None, "target-file-size": "1 mb", "owner": "me"})

    [request] = catalog.take_requests("POST .*")
    assert request.document["changes"] == [
        {"action": "removeOption", "key": "write-only"},
        {"action": "setOption", "key": "target-file-size", "value": "1 mb"},
    ]
    catalog.configure(table_options=None)
    assert table.system("options").read() == [("owner", "me"), ("target-file-size", "1 mb")]


@pytest.mark.parametrize("options", [{}, {"deletion-vectors.modifiable": "false"}])
def test_one_call_gives_an_append_table_vectors(lake, pg, options):
    table = lake.create("n INT", options=options)
    table.write([(1,), (2,)])
    vectors = {"deletion-vectors.enabled": "true"}
    pg.call("set_options", "t", vectors)
    assert dict(table.system("options").read()) == options | vectors
    assert pg.delete_where("t", "n = 1") == 1
    lake.confirm_and_build_on(table, [(2,)], (3,))


def test_set_options_yields_to_another_alteration_or_a_refusal(lake, pg, catalog):
    table = lake.create("n INT")
    with fails(CONFLICT, "altered"), pg.transaction():
        pg.call("set_options", "t", {"write-only": "true"})
        table.add_column("m", "INT")

    catalog.fault("POST .*/t", "say", status=400, body='{"message": "not on Sundays"}')
    with unchanged(table), fails(BAD_ARGUMENT, "not on Sundays"):
        pg.call("set_options", "t", {"write-only": "true"})
    assert pg.take_messages("WARNING") == []


def test_a_writer_that_has_waited_sees_the_new_schema(lake, pg, other_pg):
    lake.create("n INT")
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with ThreadPoolExecutor(1) as pool:
        with pg.transaction():
            pg.call("set_options", "t", {"write-only": "true"})
            second = pool.submit(other_pg.call, "set_options", "t", {"owner": "me"})
            while pg.value(waiting) == 0 and not second.done():
                time.sleep(0.01)
        assert second.result() == [{"schema_id": 2}]


def test_a_snapshot_newer_than_the_description_gets_its_schema(lake, pg, catalog):
    table = lake.create("n INT")
    lake.declare("wider", "m int", "t")
    catalog.fault("GET .*/snapshot", "hold", "act", "reply")
    with ThreadPoolExecutor(1) as pool:
        query = pool.submit(pg.rows, "TABLE wider")
        with catalog.holding():
            table.add_column("m", "INT")
            table.write([(1, 2)])
        assert query.result() == [(2,)]


def test_tags(pg, docs):
    pg.call("create_tag", "docs", "now")
    pg.call("create_tag", "docs", "then", snapshot_id=1)
    assert docs.with_options({"scan.tag-name": "then"}).read("id") == [(n,) for n in range(10)]
    pg.call("delete_tag", "docs", "then")
    assert docs.system("tags").read("tag_name", "snapshot_id") == [("now", 3)]
