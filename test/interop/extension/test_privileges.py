"""Who may read and change what."""

import pytest

from support.checks import (
    BAD_ARGUMENT,
    BAD_OPTION,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    SYNTAX_ERROR,
    WRONG_KIND,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.functions import changing_calls
from support.session import literal
from support.tables import ORDERS, bucket_counts, doc, docs_without


def grant_and_become(pg, role, *grants):
    pg.run("RESET ROLE")
    for grant in grants:
        pg.run(f"GRANT {grant} TO {role}")
    pg.run(f"SET ROLE {role}")


@pytest.mark.local_files
def test_a_local_server_needs_the_file_roles(lake, pg, role):
    create = (
        f"CREATE SERVER {role}_own FOREIGN DATA WRAPPER paimon_fdw "
        f"OPTIONS (warehouse {literal(str(lake.warehouse))})"
    )
    make_updatable = f"ALTER SERVER {role}_own OPTIONS (ADD updatable 'true')"
    grant_and_become(pg, role, "USAGE ON FOREIGN DATA WRAPPER paimon_fdw")
    with fails(NO_PRIVILEGE, "pg_read_server_files"):
        pg.run(create)
    grant_and_become(pg, role, "pg_read_server_files")
    pg.run(create)
    with fails(NO_PRIVILEGE, "pg_write_server_files"):
        pg.run(make_updatable)
    grant_and_become(pg, role, "pg_write_server_files")
    pg.run(make_updatable)


def test_delete_where_needs_delete_and_select_on_what_it_reads(lake, pg, docs, role):
    pg.run("CREATE TABLE takedowns AS SELECT 3 AS id")
    predicate = "id IN (SELECT id FROM takedowns)"
    for grant in ("DELETE ON docs", "SELECT (id) ON docs"):
        grant_and_become(pg, role, grant)
        with unchanged(docs), fails(NO_PRIVILEGE):
            pg.delete_where("docs", predicate)
    grant_and_become(pg, role, "SELECT ON takedowns")
    with unchanged(docs), fails(NO_PRIVILEGE):
        pg.delete_where("docs", "url = 'url-3'")
    assert pg.delete_where("docs", predicate) == 1
    assert docs.read() == docs_without([3])


def test_source_statements_run_with_the_callers_rights(pg, docs, role):
    pg.run("CREATE TABLE secrets AS SELECT 3 AS id")
    grant_and_become(pg, role, "DELETE, SELECT ON docs")
    with unchanged(docs), fails(NO_PRIVILEGE, "source_sql statement 1"):
        pg.delete_where("docs", "true", source_sql=["CREATE TEMP TABLE copied AS TABLE secrets"])


def test_a_predicate_cannot_be_more_than_a_condition(pg, docs, role):
    grant_and_become(pg, role, "DELETE, SELECT ON docs")
    pg.run("CREATE TABLE kept AS SELECT 1 AS id")
    for predicate, sqlstate in [
        ("id = 1; DELETE FROM kept", BAD_ARGUMENT),
        ("id = 1; COMMIT; DROP TABLE kept --", BAD_ARGUMENT),
        ("id = 1 RETURNING url", BAD_ARGUMENT),
        ("CURRENT OF any_cursor", BAD_ARGUMENT),
        ("id = 1) OR (true", SYNTAX_ERROR),
        ("id = 1 UNION SELECT NULL", SYNTAX_ERROR),
        ("id IN (WITH gone AS (DELETE FROM kept RETURNING id) TABLE gone)", NOT_IMPLEMENTED),
    ]:
        with unchanged(docs), fails(sqlstate):
            pg.delete_where("docs", predicate)
    assert pg.column("TABLE kept") == [1]


def test_a_definers_function_lends_one_job(pg, orders, role):
    pg.run("""CREATE FUNCTION widen() RETURNS bigint SECURITY DEFINER
              RETURN (SELECT count(*) FROM paimon.rescale('orders', 3))""")
    grant_and_become(pg, role)
    assert pg.value("SELECT widen()") == 2
    assert bucket_counts(orders) == {(1,): {3}, (2,): {3}}
    with fails(NO_PRIVILEGE, "owner"):
        pg.call("rescale", "orders", 4)


def test_other_changes_need_ownership(pg, orders, role):
    grant_and_become(pg, role, "ALL ON orders")
    for dry_run in (False, True):
        for signature, call in changing_calls(pg, "orders", dry_run).items():
            if not signature.startswith("paimon.delete_where"):
                with unchanged(orders), fails(NO_PRIVILEGE, "owner"):
                    pg.run(call)

    pg.run("RESET ROLE")
    pg.run(f"ALTER FOREIGN TABLE orders OWNER TO {role}")
    grant_and_become(pg, role)
    pg.call("rescale", "orders", bucket_num=3)
    assert bucket_counts(orders) == {(1,): {3}, (2,): {3}}


def test_listing_partitions_needs_select(pg, orders, role):
    grant_and_become(pg, role)
    with fails(NO_PRIVILEGE):
        pg.call("partitions", "orders")
    grant_and_become(pg, role, "SELECT ON orders")
    assert len(pg.call("partitions", "orders")) == 2


@pytest.mark.local_files
def test_altering_a_server_needs_the_file_roles_too(lake, pg, role):
    pg.run(f"ALTER SERVER {lake.name} OWNER TO {role}")
    for grants, lacking in [([], "pg_read"), (["pg_read_server_files"], "pg_write")]:
        grant_and_become(pg, role, *grants)
        for change in (f"SET warehouse '{lake.warehouse}/x'", "ADD allowed_locations '/'"):
            with fails(NO_PRIVILEGE, lacking):
                pg.run(f"ALTER SERVER {lake.name} OPTIONS ({change})")


@pytest.mark.local_files
def test_validators_do_not_tell_whether_a_file_exists(lake, pg):
    with pg.tracing_files() as trace:
        lake.set_server_option("warehouse", f"{lake.warehouse}/absent")
        lake.set_server_option("allowed_locations", f"{lake.warehouse}/also_absent")
        lake.declare("t", "n int", "absent", tag="absent", branch="absent")
    assert trace.read == []
    assert not (lake.warehouse / "absent").exists()


@pytest.mark.s3
def test_validators_send_no_request(lake, pg, role, proxy):
    pg.run(f"""CREATE SERVER {role}_rest FOREIGN DATA WRAPPER paimon_fdw
               OPTIONS (metastore 'rest', uri '{proxy.endpoint}')""")
    for server in (lake.name, f"{role}_rest"):
        grant_and_become(pg, role, f"USAGE ON FOREIGN SERVER {server}")
        pg.run(f"CREATE USER MAPPING FOR CURRENT_USER SERVER {server} OPTIONS (token 'mine')")
        pg.run(f"CREATE FOREIGN TABLE on_{server} (n int) SERVER {server} OPTIONS (tag 'absent')")
    assert proxy.take_requests() == []


@pytest.mark.s3
def test_a_tables_owner_cannot_vouch_for_the_other_engines(lake, pg, docs, role):
    lake.set_server_option("sole_writer", None)
    pg.run(f"ALTER FOREIGN TABLE docs OWNER TO {role}")
    grant_and_become(pg, role, f"USAGE ON FOREIGN SERVER {lake.name}")
    with fails(NO_PRIVILEGE, "owner"):
        lake.set_server_option("sole_writer", "true")
    with fails(BAD_OPTION, "option of a server"):
        pg.run("ALTER FOREIGN TABLE docs OPTIONS (sole_writer 'true')")
    with unchanged(docs), fails(WRONG_STATE, "sole_writer"):
        pg.run("DELETE FROM docs")


def test_usage_on_a_server_opens_its_warehouse(lake, pg, docs, role):
    grant_and_become(pg, role)
    with fails(NO_PRIVILEGE, "server"):
        lake.declare("mine", "id bigint", "docs")
    grant_and_become(pg, role, f"USAGE ON FOREIGN SERVER {lake.name}")
    lake.declare("mine", "id bigint", "docs")
    assert pg.value("SELECT count(*) FROM mine") == 30
    with fails(NO_PRIVILEGE):
        pg.run("TABLE docs")


def test_a_tables_owner_can_point_it_anywhere_in_the_warehouse(pg, docs, orders, role):
    """The reference warns of this: PostgreSQL asks for USAGE only when a table is created."""
    pg.run(f"ALTER FOREIGN TABLE orders OWNER TO {role}")
    grant_and_become(pg, role)
    pg.run("""ALTER FOREIGN TABLE orders OPTIONS (SET "table" 'docs')""")
    assert pg.value("SELECT count(*) FROM orders") == 30


def test_a_tables_owner_cannot_widen_a_read_only_server(lake, pg, docs, role):
    lake.set_server_option("updatable", None)
    grant_and_become(pg, role, f"USAGE ON FOREIGN SERVER {lake.name}")
    lake.declare("mine", "id bigint", "docs", updatable="true")
    changes = changing_calls(pg, "mine")
    del changes["paimon.refresh_schema(regclass,boolean)"]
    for change in ("DELETE FROM mine", "INSERT INTO mine VALUES (1)", *changes.values()):
        with unchanged(docs), fails(WRONG_STATE):
            pg.run(change)


def test_each_statement_needs_its_own_grant(pg, orders, role):
    for grant, statement in [
        ("SELECT (tenant, id)", "SELECT count(*) FROM orders"),
        ("INSERT", "INSERT INTO orders VALUES (3, 1, 'new')"),
        ("UPDATE (status)", "UPDATE orders SET status = 'paid' WHERE tenant = 3"),
        ("DELETE", "DELETE FROM orders WHERE tenant = 3"),
    ]:
        grant_and_become(pg, role)
        with unchanged(orders), fails(NO_PRIVILEGE):
            pg.run(statement)
        grant_and_become(pg, role, f"{grant} ON orders")
        assert pg.run(statement) == 1
    for query in (
        "SELECT max(status) FROM orders",
        "SELECT count(*) FROM orders WHERE status = 'paid'",
        "DELETE FROM orders RETURNING status",
    ):
        with fails(NO_PRIVILEGE):
            pg.run(query)
    assert orders.read() == ORDERS


@pytest.mark.parametrize("workers", [0, 2])
def test_a_predicate_that_reads_no_column_needs_no_select(lake, pg, docs, role, workers):
    pg.run("CREATE TABLE switch AS SELECT true AS thrown")
    predicate = "(SELECT bool_and(thrown) FROM switch)"
    pg.prefer_parallel_plans(workers)
    grant_and_become(pg, role, "DELETE ON docs")
    for unreadable, word in [(predicate, "switch"), ("EXISTS (TABLE docs)", "docs")]:
        with unchanged(docs), fails(NO_PRIVILEGE, word):
            pg.delete_where("docs", unreadable)
    grant_and_become(pg, role, "SELECT ON switch")
    with pg.transaction("READ ONLY"):
        assert pg.delete_where("docs", predicate, dry_run=True) == 30
    assert pg.delete_where("docs", predicate) == 30
    assert docs.read() == []


def test_a_view_lends_its_owners_rights_unless_it_is_the_invokers(pg, docs, role):
    pg.run("CREATE VIEW lent AS SELECT id FROM docs WHERE id < 5")
    pg.run("CREATE VIEW own WITH (security_invoker) AS SELECT id FROM docs")
    grant_and_become(pg, role, "SELECT, DELETE ON lent, own")
    for statement in ("SELECT count(*) FROM own", "DELETE FROM own"):
        with fails(NO_PRIVILEGE, "docs"):
            pg.run(statement)
    assert pg.value("SELECT sum(id) FROM lent") == 10
    assert pg.run("DELETE FROM lent WHERE id > 2") == 2
    assert docs.read() == docs_without([3, 4])


def test_a_predicate_sees_only_what_row_security_shows(pg, docs, role):
    pg.run("""
        CREATE TABLE takedowns AS SELECT generate_series(1, 6) AS id;
        ALTER TABLE takedowns ENABLE ROW LEVEL SECURITY;
        CREATE POLICY even ON takedowns USING (id % 2 = 0)""")
    grant_and_become(pg, role, "SELECT, DELETE ON docs, takedowns")
    assert pg.delete_where("docs", "id IN (TABLE takedowns)") == 3
    assert docs.read() == docs_without([2, 4, 6])


def test_row_security_of_a_parent_covers_a_paimon_partition(pg, docs, role):
    pg.run("""
        CREATE TABLE parent (LIKE docs) PARTITION BY LIST (day);
        ALTER TABLE parent ATTACH PARTITION docs DEFAULT;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
        CREATE POLICY low ON parent USING (abs(id) < 3)""")
    grant_and_become(pg, role, "ALL ON parent")
    pg.set("enable_partitionwise_aggregate", True)
    assert pg.rows("SELECT day, count(*), max(id) FROM parent GROUP BY day") == [("d0", 3, 2)]
    assert pg.column("SELECT id FROM parent WHERE 1 / (id - 5) = 0 AND id > 0") == [1, 2]
    with unchanged(docs):
        with fails(NO_PRIVILEGE, "row-level security"):
            pg.insert("parent", [doc(50)])
        with fails(NO_PRIVILEGE):
            pg.delete_where("docs", "true")
        with fails(WRONG_KIND, "parent"):
            pg.delete_where("parent", "true")
    assert pg.run("DELETE FROM parent") == 3
    assert docs.read() == docs_without([0, 1, 2])


def test_a_parents_policy_checks_the_rows_that_reach_a_paimon_partition(pg, orders, role):
    pg.run("""
        CREATE TABLE parent (status text, id bigint NOT NULL, tenant int NOT NULL)
            PARTITION BY LIST (tenant);
        CREATE TABLE local PARTITION OF parent FOR VALUES IN (0);
        INSERT INTO local VALUES ('new', 500, 0);
        ALTER TABLE parent ATTACH PARTITION orders DEFAULT;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
        CREATE POLICY unpaid ON parent USING (true) WITH CHECK (status <> 'paid')""")
    grant_and_become(pg, role, "ALL ON parent")
    for change in (
        "INSERT INTO parent VALUES ({}, 501, 1)",
        "UPDATE parent SET status = {} WHERE tenant = 1 AND id = 1",
        "UPDATE parent SET status = {}, tenant = 1 WHERE tenant = 0",
    ):
        with unchanged(orders), fails(NO_PRIVILEGE, "row-level security"):
            pg.run(change.format("'paid'"))
        assert pg.run(change.format("'sent'")) == 1
    assert orders.read(where={"status": "sent"}) == [(1, n, "sent") for n in (1, 500, 501)]


def test_a_security_barrier_hides_rows_from_a_callers_function(pg, docs, role):
    pg.run("CREATE VIEW low WITH (security_barrier) AS SELECT * FROM docs WHERE abs(id) < 2")
    grant_and_become(pg, role, "SELECT, DELETE ON low")
    pg.run("""CREATE FUNCTION shown(text) RETURNS boolean LANGUAGE plpgsql COST 0.001
              AS $$ BEGIN RAISE NOTICE '%', $1; RETURN false; END $$""")
    for statement in ("SELECT FROM low WHERE shown(url)", "DELETE FROM low WHERE shown(url)"):
        pg.run(statement)
        assert sorted(notice.primary for notice in pg.take_messages("NOTICE")) == ["url-0", "url-1"]


@pytest.mark.parametrize(
    "guard",
    [
        "TRIGGER guard BEFORE DELETE ON docs FOR EACH ROW EXECUTE FUNCTION refuse()",
        "TRIGGER guard AFTER DELETE ON docs FOR EACH ROW EXECUTE FUNCTION refuse()",
        "TRIGGER guard BEFORE DELETE ON docs EXECUTE FUNCTION refuse()",
        "TRIGGER guard AFTER DELETE ON docs EXECUTE FUNCTION refuse()",
    ],
)
def test_a_grantee_cannot_get_past_a_delete_trigger(pg, docs, role, guard):
    pg.run("""CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
              AS $$ BEGIN RAISE 'guarded'; END $$""")
    pg.run(f"CREATE {guard}")
    grant_and_become(pg, role, "SELECT, DELETE ON docs")
    with unchanged(docs):
        with fails("P0001", "guarded"):
            pg.run("DELETE FROM docs WHERE id = 1")
        with fails(NOT_IMPLEMENTED, "trigger"):
            pg.delete_where("docs", "id = 1")


def test_namesakes_on_the_search_path_are_not_taken_for_postgresqls(lake, pg, docs, role):
    grant_and_become(pg, role, f"USAGE ON FOREIGN SERVER {lake.name}", "SELECT, DELETE ON docs")
    pg.run("""
        CREATE OPERATOR = (LEFTARG = bigint, RIGHTARG = int, FUNCTION = int84lt);
        CREATE AGGREGATE max(bigint)
            (SFUNC = int8smaller, STYPE = bigint, COMBINEFUNC = int8smaller);
        CREATE FUNCTION row_id(tid) RETURNS bigint RETURN -1;
        CREATE FUNCTION row_set(tid) RETURNS bytea RETURN NULL::bytea;
        CREATE DOMAIN text AS int""")
    pg.run(f"SET search_path = {lake.name}, pg_catalog")
    assert pg.column("SELECT id FROM docs WHERE id = 2") == [0, 1]
    assert pg.value("SELECT max(id) FROM docs") == 0
    assert pg.value("SELECT count(*) FROM docs WHERE row_id(ctid) < 0") == 30
    assert pg.delete_where("docs", "_ROW_ID < 1") == 1

    pg.call("create_table", lake.name, lake.name, "made", "s varchar")
    pg.run("INSERT INTO made VALUES ('a word')")
    assert pg.call("refresh_schema", "made") == []
    assert pg.column("TABLE made") == ["a word"]


def test_a_call_changes_the_table_that_it_was_given_whatever_the_search_path(lake, pg, docs, role):
    grant_and_become(pg, role, "SELECT, DELETE ON docs")
    pg.run("CREATE TEMP TABLE docs AS SELECT 1 AS id")
    assert pg.delete_where(f"{lake.name}.docs", "id = 1") == 1
    pg.run("SET search_path = ''")
    pg.run(f"CALL paimon_sys.data_evolution_delete('{lake.name}.docs', 'id = 2')")
    assert pg.column("TABLE docs") == [1]
    assert docs.read() == docs_without([1, 2])


def test_nothing_in_the_extension_runs_with_its_installers_rights(pg):
    ours = "pronamespace IN ('paimon'::regnamespace, 'paimon_sys'::regnamespace)"
    assert pg.column(f"SELECT DISTINCT prosecdef FROM pg_proc WHERE {ours}") == [False]
    for schema in ("paimon", "paimon_sys"):
        assert not pg.value(f"SELECT has_schema_privilege('public', '{schema}', 'CREATE')")
    assert not pg.value(
        "SELECT has_foreign_data_wrapper_privilege('public', 'paimon_fdw', 'USAGE')"
    )
