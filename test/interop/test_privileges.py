"""Who may read and change what."""

import pytest

from interop.checks import NO_PRIVILEGE, fails, unchanged
from interop.session import literal
from interop.tables import bucket_counts, docs_without


@pytest.fixture
def role(lake, pg):
    pg.run(f"CREATE ROLE {lake.name}")
    pg.run(f"GRANT USAGE, CREATE ON SCHEMA {lake.name} TO {lake.name}")
    return lake.name


def grant_and_become(pg, role, *grants):
    pg.run("RESET ROLE")
    for grant in grants:
        pg.run(f"GRANT {grant} TO {role}")
    pg.run(f"SET ROLE {role}")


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
    with unchanged(docs), fails(None, NO_PRIVILEGE):
        pg.delete_where("docs", "true", source_sql=["CREATE TEMP TABLE copied AS TABLE secrets"])


def test_other_changes_need_ownership(pg, orders, role):
    changes = {
        "rescale": {"bucket_num": 3},
        "drop_partition": {"partition": "tenant=1"},
        "restore_partition": {"partition": "tenant=1", "snapshot_id": 1},
        "create_tag": {"tag": "mine", "snapshot_id": 1},
        "delete_tag": {"tag": "theirs"},
    }
    orders.create_tag("theirs")
    grant_and_become(pg, role, "ALL ON orders")
    for function, arguments in changes.items():
        with unchanged(orders), fails(NO_PRIVILEGE):
            pg.call(function, "orders", **arguments)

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
