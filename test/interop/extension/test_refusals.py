"""Bad arguments, tables of the wrong kind and features not built: each is named, none guessed."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.checks import (
    BAD_ARGUMENT,
    MISSING_COLUMN,
    MISSING_TABLE,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    SYNTAX_ERROR,
    WRONG_KIND,
    WRONG_STATE,
    WRONG_TYPE,
    fails,
    unchanged,
)
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.tables import create_docs, create_events


@pytest.mark.parametrize(
    ("scheme", "sqlstate", "words"),
    [("hdfs", NOT_IMPLEMENTED, 'scheme "hdfs"'), ("s3", BAD_ARGUMENT, 'option "warehouse"')],
)
def test_a_refused_uri_does_not_log_its_credentials(lake, pg, scheme, sqlstate, words):
    log = Path(os.environ["PAIMON_SERVER_LOG"])
    log_start = log.stat().st_size
    with fails(sqlstate, words):
        pg.connection.execute(
            "CREATE SERVER remote FOREIGN DATA WRAPPER paimon_fdw"
            f" OPTIONS (warehouse '{scheme}://key:hunter2@bucket')"
        )
    logged = log.read_bytes()[log_start:]
    assert words.encode() in logged
    assert b"hunter2" not in logged


def test_a_missing_table(lake, pg):
    lake.declare("ghost", "n int", "no_such_table")
    for statement in ("TABLE ghost", "SELECT paimon.partitions('ghost')", "DELETE FROM ghost"):
        with fails(MISSING_TABLE, "no_such_table"):
            pg.run(statement)


def test_a_relation_that_is_not_ours(pg):
    pg.run("CREATE TABLE heap AS SELECT 1 AS n")
    with fails(WRONG_KIND, "heap"):
        pg.delete_where("heap", "true")
    assert pg.column("TABLE heap") == [1]


def test_a_column_that_matches_nothing_or_has_another_type(lake, pg, docs):
    lake.declare("misspelled", "id bigint, ulr text", "docs")
    with fails(MISSING_COLUMN, "ulr"):
        pg.rows("TABLE misspelled")
    lake.declare("mistyped", "url integer", "docs")
    with fails(WRONG_TYPE, "url"):
        pg.rows("TABLE mistyped")


@pytest.mark.parametrize("file_format", ["csv", "json"])
def test_other_file_formats_even_beside_parquet(lake, pg, file_format):
    table = lake.create("n INT")
    table.write([(1,)])
    table.with_options({"file.format": file_format, "file.compression": "none"}).write([(2,)])
    with fails(NOT_IMPLEMENTED, file_format):
        pg.rows("TABLE t")


def test_deleting_by_vectors_from_a_primary_key_table(pg, orders):
    with unchanged(orders), fails(WRONG_STATE, "primary key", "DELETE"):
        pg.delete_where("orders", "id = 1")


@pytest.mark.parametrize(
    ("options", "lacking"),
    [
        pytest.param({}, "deletion-vectors.enabled", id="append"),
        pytest.param(DATA_EVOLUTION, "deletion-vectors.enabled", id="evolving"),
        pytest.param(DELETION_VECTORS | {"bucket": "2", "bucket-key": "id"}, "bucket", id="fixed"),
    ],
)
def test_deleting_from_a_table_of_the_wrong_kind(lake, pg, options, lacking):
    table = create_docs(lake, options, groups=[range(5)])
    with unchanged(table), fails(WRONG_STATE, lacking):
        pg.delete_where("docs", "id = 1")


@pytest.mark.parametrize(
    "version", [{"snapshot_id": "1"}, {"tag": "first"}, {"as_of": "2999-01-01"}], ids=str
)
def test_the_past_is_read_only(lake, pg, docs, version):
    docs.create_tag("first", 1)
    lake.declare("past", "id bigint", "docs", **version)
    for statement in ("DELETE FROM past", "SELECT paimon.drop_partition('past', 'day=d0')"):
        with unchanged(docs), fails(WRONG_STATE):
            pg.run(statement)


def test_blank_predicates(pg, docs):
    for predicate in ("", " \n\t", None):
        with unchanged(docs), fails(BAD_ARGUMENT, "predicate"):
            pg.delete_where("docs", predicate)


def test_a_predicate_is_one_condition_and_nothing_more(pg, docs):
    pg.run("CREATE TABLE bystander AS SELECT 1 AS n")
    for predicate, sqlstate in [
        ("id = 1; DROP TABLE bystander", BAD_ARGUMENT),
        ("id = 1 RETURNING url", BAD_ARGUMENT),
        ("id = 1) OR (true", SYNTAX_ERROR),
        ("CURRENT OF somewhere", BAD_ARGUMENT),
        ("id =", SYNTAX_ERROR),
        ("-- nothing", SYNTAX_ERROR),
    ]:
        with unchanged(docs), fails(sqlstate):
            pg.delete_where("docs", predicate)
    assert pg.column("TABLE bystander") == [1]
    assert pg.delete_where("docs", "id = 1 -- a remark") == 1


def test_bad_arguments_to_rescale(pg, orders):
    with unchanged(orders):
        for buckets in (0, -1, -2):
            with fails(BAD_ARGUMENT, "bucket"):
                pg.call("rescale", "orders", bucket_num=buckets)
        for partition in ("", "{}", "tenant", "tenant=1,tenant=2", '{"tenant": [1]}'):
            with fails(BAD_ARGUMENT):
                pg.call("rescale", "orders", bucket_num=3, partition=partition)
        for partition, culprit in [("tenat=1", "tenat"), ("status=new", "status")]:
            with fails(BAD_ARGUMENT, culprit, "tenant"):
                pg.call("rescale", "orders", bucket_num=3, partition=partition)
        for value in ("one", "4711"):
            with fails(BAD_ARGUMENT, value):
                pg.call("rescale", "orders", bucket_num=3, partition=f"tenant={value}")


def test_rescaling_a_table_of_the_wrong_kind(lake, pg):
    dynamic = lake.create("k INT", name="dynamic", primary_key=["k"])
    dynamic.write([(1,)], bucket=0)
    with unchanged(dynamic), fails(WRONG_STATE, "bucket"):
        pg.call("rescale", "dynamic", bucket_num=3)

    append = lake.create("k INT", name="append")
    append.write([(1,)])
    with unchanged(append), fails(WRONG_STATE, "bucket"):
        pg.call("rescale", "append", bucket_num=3)


def test_expiring_an_unpartitioned_table(lake, pg):
    table = lake.create("day STRING")
    table.write([("2001-01-01",)])
    with unchanged(table), fails(WRONG_STATE, "partition"):
        pg.call("expire_partitions", "t", expiration_time="1 d")


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("metastore.partitioned-table", "true"),
        ("metadata.iceberg.storage", "table-location"),
        ("commit.callbacks", "org.example.Callback"),
        ("chain-table.enabled", "true"),
    ],
)
def test_tables_whose_commits_have_duties_elsewhere(lake, pg, option, value):
    table = create_events(lake, [("2001-01-01",)])
    # Java accepts some of these only together with classes or branches that do not matter here.
    schema = table.path / "schema/schema-0"
    fields = json.loads(schema.read_text())
    fields["options"][option] = value
    schema.write_text(json.dumps(fields))
    with unchanged(table):
        with fails(NOT_IMPLEMENTED, option):
            pg.call("expire_partitions", "events", expiration_time="1 d")
        with fails(NOT_IMPLEMENTED, option):
            pg.call("drop_partition", "events", partition="day=2001-01-01")


def test_a_table_name_is_one_path_component(lake, pg, docs):
    with fails(BAD_ARGUMENT, 'option "table"'):
        lake.declare("roundabout", "id bigint", f"../{lake.name}.db/docs")


@pytest.mark.local_files
def test_nothing_is_read_from_outside_the_warehouse(lake, pg):
    outside = lake.warehouse.parent / f"outside_{lake.name}"
    external = {
        "data-file.external-paths": outside.as_uri(),
        "data-file.external-paths.strategy": "round-robin",
    }
    table = lake.create("n INT", options=external)
    table.write([(1,)])
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.rows("TABLE t")
    pg.run(f"ALTER SERVER {lake.name} OPTIONS (ADD allowed_locations '{outside}')")
    lake.confirm(table, [(1,)])


@pytest.mark.local_files
def test_a_symbolic_link_does_not_lead_outside(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    outside = lake.warehouse.parent / f"outside_{lake.name}"
    shutil.move(table.path / "bucket-0", outside)
    (table.path / "bucket-0").symlink_to(outside)
    with fails(NO_PRIVILEGE, "bucket-0"):
        pg.rows("TABLE t")
