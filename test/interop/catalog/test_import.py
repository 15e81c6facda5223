"""Importing a whole database, whatever its tables are called and whatever is wrong with some."""

import shutil

import pytest

from support.checks import DAMAGED, NO_PRIVILEGE, NOT_IMPLEMENTED, fails
from support.judge.layouts import DELETION_VECTORS


def import_all(lake):
    """Returns the names of the foreign tables, which are in the new schema <lake>_all."""
    schema = f"{lake.name}_all"
    lake.pg.run(f"CREATE SCHEMA {schema}")
    lake.pg.run(f"IMPORT FOREIGN SCHEMA {lake.name} FROM SERVER {lake.name} INTO {schema}")
    lake.pg.run(f"SET search_path = {schema}")
    return lake.pg.column(
        f"SELECT relname::text FROM pg_class WHERE relnamespace = '{schema}'::regnamespace"
    )


@pytest.mark.local_files
def test_tables_that_cannot_be_read_are_skipped(lake, pg):
    good = lake.create("n INT", name="good")
    good.write([(1,)])
    database = good.path.parent
    lake.create("n INT", name="refused").set_option("scan.watermark", "1")
    (lake.create("n INT", name="damaged").path / "schema/schema-0").write_text("{")
    lake.create("n INT", name="long_column").add_column("c" * 64, "INT")
    shutil.copytree(good.path, database / ("t" * 64))
    shutil.copytree(good.path, database / "good$files")
    outside = shutil.copytree(good.path, lake.warehouse.parent / f"outside_{lake.name}")
    (database / "linked").symlink_to(outside)
    (database / "no_table").mkdir()
    (database / "README").write_text("not a table either")

    assert import_all(lake) == ["good"]
    assert pg.column("TABLE good") == [1]
    warnings = {message.primary.split('"')[1]: message for message in pg.take_messages("WARNING")}
    assert warnings.keys() == {
        "refused",
        "damaged",
        "long_column",
        "t" * 64,
        "good$files",
        "linked",
    }
    assert warnings["refused"].sqlstate == NOT_IMPLEMENTED
    assert "scan.watermark" in warnings["refused"].primary

    # A table that is asked for by name is not skipped.
    with fails(DAMAGED, "damaged"):
        pg.run(
            f"IMPORT FOREIGN SCHEMA {lake.name} LIMIT TO (damaged) "
            f"FROM SERVER {lake.name} INTO {lake.name}_all"
        )


@pytest.mark.also_on_s3
def test_mixed_case_and_non_ascii_names(lake, pg):
    columns = {"Größe": "INT", "größe": "INT", "地区": "STRING", "xmin": "INT", "xmin_": "INT"}
    table = lake.create(columns, name="订单 Ünï", partitioned_by=["地区"], options=DELETION_VECTORS)
    table.write([(1, 2, "北京", 3, 4), (5, 6, "São Paulo", 7, 8)])
    assert import_all(lake) == ["订单 Ünï"]
    query = """SELECT "Größe", größe, xmin__, xmin_ FROM "订单 Ünï" WHERE 地区 = '北京'"""
    assert pg.rows(query) == [(1, 2, 3, 4)]
    assert pg.call("refresh_schema", '"订单 Ünï"') == []
    assert pg.delete_where('"订单 Ünï"', '"Größe" = 5') == 1
    lake.confirm(table, [(1, 2, "北京", 3, 4)])


@pytest.mark.local_files
def test_external_data_and_vectors_need_an_allowed_location(lake, pg):
    outside = lake.warehouse.parent / f"outside_{lake.name}"
    options = {
        "bucket": "1",
        "data-file.external-paths": outside.as_uri(),
        "data-file.external-paths.strategy": "round-robin",
        "index-file-in-data-file-dir": "true",
    }
    table = lake.create("k INT, v INT", primary_key=["k"], options=options | DELETION_VECTORS)
    table.write([(k, 0) for k in range(3)])
    table.write([(1, 1)])
    assert [file.path.is_relative_to(outside) for file in table.index_files()] == [True]

    # A location is a folder, not the start of a name.
    pg.run(f"ALTER SERVER {lake.name} OPTIONS (ADD allowed_locations '{str(outside)[:-1]}')")
    with fails(NO_PRIVILEGE, "allowed_locations"):
        pg.rows("TABLE t")
    lake.set_server_option("allowed_locations", outside.as_uri())
    pg.prefer_parallel_plans(2)
    lake.confirm(table, [(0, 0), (1, 1), (2, 0)])
