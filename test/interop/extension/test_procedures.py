"""The procedures of paimon_sys take Paimon's names for tables, and Paimon's arguments."""

import pytest

from support.checks import (
    BAD_ARGUMENT,
    MISSING_TABLE,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    WRONG_KIND,
    fails,
    unchanged,
)
from support.session import literal
from support.tables import ORDERS, bucket_counts, create_events, docs_without
from support.upgrades import empty_database

AMBIGUOUS = "42P09"
DOC_COLUMNS = "day text, id bigint, url text, score int"


def delete(pg, name, n):
    pg.run(f"CALL paimon_sys.data_evolution_delete({literal(name)}, 'id = {n}')")


def test_paimons_name_finds_the_foreign_table(lake, pg, docs):
    db = lake.name
    pg.run("ALTER FOREIGN TABLE docs RENAME TO renamed")
    pg.run("CREATE TABLE docs ()")
    docs.create_tag("first")
    docs.create_branch("dev", "first")
    lake.declare("past", DOC_COLUMNS, "docs", snapshot_id="1")
    lake.declare("dev", DOC_COLUMNS, "docs", branch="dev")
    spellings = [f"{db}.docs", f"`{db}`.`docs`", f"{db}.{db}.docs", f" {db.upper()} . `Docs` "]
    for n, name in enumerate(spellings):
        delete(pg, name, n)
    delete(pg, f"{db}.docs$branch_dev", 9)
    assert docs.read() == docs_without(range(4))
    assert docs.system("branch_dev").read() == docs_without([9])

    with unchanged(docs):
        for name in (f"{db}.absent", f"other.{db}.docs", "absent.docs", "`.", "a.b.c.d.e"):
            with fails(MISSING_TABLE, name, "database.table"):
                delete(pg, name, 5)
        with fails(WRONG_KIND):
            delete(pg, "docs", 5)


def test_postgresqls_name_comes_first(lake, pg, docs, orders):
    pg.run("ALTER FOREIGN TABLE orders RENAME TO renamed")
    pg.run("ALTER FOREIGN TABLE docs RENAME TO orders")
    with unchanged(orders):
        delete(pg, f"{lake.name}.orders", 1)
        delete(pg, f'postgres.{lake.name}."orders"', 2)
    assert docs.read() == docs_without([1, 2])


def test_only_what_the_caller_can_use_counts(lake, pg, docs, role):
    name = f"{lake.name}.docs"
    pg.run(f"ALTER FOREIGN TABLE docs RENAME TO one; CREATE SCHEMA {role}_hidden")
    for other in ("two", "three", f"{role}_hidden.four"):
        lake.declare(other, DOC_COLUMNS, "docs")

    def grant_and_delete(relations, n):
        pg.run(f"RESET ROLE; GRANT SELECT, DELETE ON {relations} TO {role}")
        pg.run(f"SET ROLE {role}")
        delete(pg, name, n)

    with fails(NO_PRIVILEGE):
        grant_and_delete(f"{role}_hidden.four", 1)
    grant_and_delete("two", 2)
    with fails(AMBIGUOUS, name) as caught:
        grant_and_delete("one", 3)
    assert caught[0].detail == f"They are: {lake.name}.one, {lake.name}.two."
    with fails(NO_PRIVILEGE, "owner"):
        pg.run(f"CALL paimon_sys.expire_partitions('{name}', '1 d')")
    assert docs.read() == docs_without([2])


def test_rescale_takes_the_arguments_of_flink_and_spark(lake, pg, orders):
    def rescale(arguments):
        pg.run(f"CALL paimon_sys.rescale('`{lake.name}`.orders', {arguments})")
        return sum("launched" in message.primary for message in pg.take_messages("DEBUG"))

    pg.set("client_min_messages", "debug1")
    assert rescale("4, 'tenant=1', scan_parallelism => 1, sink_parallelism => 3") == 1
    assert bucket_counts(orders) == {(1,): {4}, (2,): {2}}
    assert rescale("3, partitions => 'tenant=1; tenant=2;', scan_parallelism => 3") == 2
    pg.set("min_parallel_table_scan_size", 0)
    assert rescale("5, sink_parallelism => 1") == 0
    assert bucket_counts(orders) == {(1,): {5}, (2,): {5}}
    lake.confirm(orders, ORDERS)

    for arguments, sqlstate, word in [
        ("scan_parallelism => 0", BAD_ARGUMENT, "scan_parallelism"),
        ("sink_parallelism => -1", BAD_ARGUMENT, "sink_parallelism"),
        ("partitions => ' '", BAD_ARGUMENT, "empty"),
        ("partitions => 'tenant=1;tenant=3'", BAD_ARGUMENT, "tenant=3"),
        ("partition => 'tenant=1', partitions => 'tenant=2'", BAD_ARGUMENT, "both"),
        ("\"where\" => 'tenant = 1'", NOT_IMPLEMENTED, '"where"'),
    ]:
        with unchanged(orders), fails(sqlstate, word):
            rescale(arguments)


def test_expiry_takes_options_for_one_call(lake, pg):
    table = create_events(lake, [(f"0{day}.01.2023",) for day in range(1, 7)])
    options = (
        "partition.expiration-time = 1 d, partition.timestamp-formatter=dd.MM.yyyy,"
        "partition.timestamp-pattern=$day,partition.expiration-strategy=values-time,"
        "partition.expiration-check-interval=1 d,partition.expiration-max-num=3"
    )

    def expire(arguments):
        pg.run(f"CALL paimon_sys.expire_partitions('`{lake.name}`.events', {arguments})")
        return [n for (n,) in table.read("n")], table.latest_snapshot_id()

    assert expire(f"interval '9000 days', options => '{options}'") == ([0, 1, 2, 3, 4, 5], 1)
    assert expire(f"max_expires => 1, options => '{options}'") == ([1, 2, 3, 4, 5], 2)
    assert expire(f"options => '{options},partition.expiration-batch-size=2'") == ([4, 5], 4)
    for more, sqlstate, word in [
        ("bucket=4", NOT_IMPLEMENTED, '"bucket"'),
        ("partition.expiration-max-num=few", BAD_ARGUMENT, "max-num"),
        ("nonsense", BAD_ARGUMENT, "key=value"),
    ]:
        with unchanged(table), fails(sqlstate, word):
            expire(f"options => '{options},{more}'")


@pytest.mark.local_files
def test_calls_of_the_last_release_work_before_and_after_the_update(lake, docs, orders):
    with empty_database() as database:
        database.execute(f"""
            CREATE EXTENSION paimon_fdw VERSION '0.1';
            CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
                OPTIONS (warehouse '{lake.warehouse}', updatable 'true');
            IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER lake INTO public;
            CREATE VIEW preview AS
                SELECT * FROM paimon.delete_where('docs', 'id < 5', NULL, true)""")
        for n in (1, 2):
            database.execute(
                f"CALL paimon_sys.data_evolution_delete('docs', 'id = {n}', NULL, false)"
            )
            database.execute(f"CALL paimon_sys.rescale('orders', {n + 2}, NULL, false, false)")
            database.execute("CALL paimon_sys.expire_partitions('docs', '1 d')")
            assert database.execute("SELECT deleted_rows FROM preview").fetchall() == [(5 - n,)]
            assert bucket_counts(orders) == {(1,): {n + 2}, (2,): {n + 2}}
            database.execute("ALTER EXTENSION paimon_fdw UPDATE")
    assert docs.read() == docs_without([1, 2])
