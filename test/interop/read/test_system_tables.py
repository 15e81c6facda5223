"""The system tables have Java's columns and values."""

import json
from datetime import date, datetime, timedelta
from decimal import Decimal
from operator import itemgetter

import pytest

from support.checks import NOT_IMPLEMENTED, WRONG_KIND, WRONG_STATE, fails, unchanged
from support.judge import Change, in_order
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.store import ObjectPath

SNAPSHOT_CONTENTS = ["files", "manifests", "partitions", "buckets", "table_indexes"]
HISTORY = ["snapshots", "schemas", "options", "tags", "branches", "consumers"]
SCANS = ["ro", "audit_log"]


def as_java_gives_it(row):
    """The judge has tuples where dv_ranges has objects."""

    def as_tuple(item):
        return (
            itemgetter("f0", "f1", "f2", "_CARDINALITY")(item) if isinstance(item, dict) else item
        )

    return [list(map(as_tuple, value)) if isinstance(value, list) else value for value in row]


def with_parsed_options(schemas):
    """Java lists their keys in the order of a hash table."""
    return [(*row[:4], json.loads(row[4]), *row[5:]) for row in schemas]


def without_recent_times(ours, javas):
    """A folder on S3 has no time, and Java shows the present. Ours is that of a schema file."""
    for (_, created), (_, now) in zip(ours, javas, strict=True):
        assert now - timedelta(minutes=10) < created <= now
    return [row[:1] for row in ours]


def confirm_system_tables(lake, table, suffixes):
    for suffix in suffixes:
        system = table.system(suffix)
        lake.import_table(system)
        cursor = lake.pg.connection.execute(f'TABLE "{system.name}"', binary=True)
        assert [column.name for column in cursor.description] == system.column_names()
        ours, javas = in_order(map(as_java_gives_it, cursor)), system.read()
        if suffix == "schemas":
            ours, javas = with_parsed_options(ours), with_parsed_options(javas)
        if suffix == "branches" and isinstance(lake.warehouse, ObjectPath):
            ours, javas = without_recent_times(ours, javas), [row[:1] for row in javas]
        assert ours == javas, suffix


def test_a_table_without_snapshots(lake):
    confirm_system_tables(lake, lake.create("n INT"), SNAPSHOT_CONTENTS + HISTORY + SCANS)


@pytest.mark.also_on_s3
def test_a_keyed_table_with_a_history(lake, tokyo):
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    table = lake.create(
        "day DATE, region STRING, k INT, name STRING, price DECIMAL(9, 2), "
        "at TIMESTAMP(6), f DOUBLE",
        partitioned_by=["day", "region"],
        primary_key=["day", "region", "k", "name"],
        options=DELETION_VECTORS | {"bucket": "2", "changelog-producer": "input"},
    ).seen_by(tokyo)
    day, at = date(2024, 1, 2), datetime(2024, 1, 2, 3, 4)
    regions = ("eu", "a/b", " ")
    table.write([(day, r, k, "é", Decimal("1.5"), at, 1e10) for r in regions for k in range(4)])
    table.create_tag("first")
    table.create_branch("side", "first")
    table.rename_column("at", "seen")
    table.retype_column("price", "STRING")
    table.add_column("added", "BOOLEAN")
    table.write([(day, "eu", 1, "é", "x", None, None, True)])
    table.with_options(NO_COMPACTION).write([(day, "us", 9, "z", None, None, -0.5, False)])
    (table.path / "consumer").mkdir()
    (table.path / "consumer/consumer-job").write_text('{"nextSnapshot": 2}')
    timed = {"tagCreateTime": [2024, 1, 2, 3, 4], "tagTimeRetained": 90061.5}
    (table.path / "tag/tag-timed").write_text(json.dumps(table.snapshot() | timed))
    confirm_system_tables(lake, table, SNAPSHOT_CONTENTS + HISTORY + SCANS)
    confirm_system_tables(lake, table.system("branch_side"), ["snapshots", "files", "ro"])


def test_the_bounds_of_orc_files_are_shown_as_recorded(lake):
    table = lake.create("at TIMESTAMP(3), day DATE, f DOUBLE", options={"file.format": "orc"})
    table.write([(datetime(2024, 1, 2, 3, 4), date(1800, 1, 2), 1.5)])
    confirm_system_tables(lake, table, ["files"])


def test_a_data_evolution_table(lake):
    table = lake.create("id INT, a STRING, b INT", options=DATA_EVOLUTION | DELETION_VECTORS)
    table.write([(n, f"a{n}", n) for n in range(5)])
    table.update("b", "id", {1: 10})
    table.delete("id", [2, 3])
    confirm_system_tables(lake, table, SNAPSHOT_CONTENTS + HISTORY + SCANS)
    table.add_global_index_entry("a")
    confirm_system_tables(lake, table, ["table_indexes"])


def test_null_partitions_sparse_statistics_and_postponed_buckets(lake):
    sparse = lake.create(
        "p INT, a INT, b STRING",
        name="sparse",
        partitioned_by=["p"],
        options={"fields.a.stats-mode": "none", "fields.b.stats-mode": "truncate(2)"},
    )
    sparse.write([(None, 1, "abc"), (1, None, None), (2, 2, "x")])
    sparse.overwrite([(2, 3, "y")])
    confirm_system_tables(lake, sparse, SNAPSHOT_CONTENTS)

    postponed = lake.create("k INT", name="postponed", primary_key=["k"], options={"bucket": "-2"})
    postponed.write([(1,)])
    confirm_system_tables(lake, postponed, SNAPSHOT_CONTENTS + SCANS)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"num-levels": "3"},
        {"table-read.sequence-number.enabled": "true"},
        {"merge-engine": "partial-update", "partial-update.remove-record-on-delete": "true"},
        {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"},
    ],
    ids=str,
)
def test_read_optimized_and_audit_log(lake, pg, options):
    table = lake.create("k INT, v INT", primary_key=["k"], options=options | {"bucket": "1"})
    table.write([(k, k) for k in range(6)])
    table.compact()
    table.write([Change("-D", (1, 1)), Change("+U", (2, 20)), (4, 40)])
    table.write([Change("-D", (9, 9)), (10, 10)])
    confirm_system_tables(lake, table, SCANS)
    assert pg.value('SELECT count(*) FROM "t$ro"') == 6

    log = table.system("audit_log").read("rowkind", "k")
    assert pg.value('SELECT count(*) FROM "t$audit_log"') == len(log)
    pg.prefer_parallel_plans(2)
    query = """SELECT rowkind, k FROM "t$audit_log" WHERE rowkind <> '+I' OR k = 0"""
    assert pg.rows(query) == [(kind, k) for kind, k in log if kind != "+I" or k == 0]


def test_no_shortcut_answers_for_the_table_instead(lake, pg):
    table = lake.create("p INT, record_count INT", partitioned_by=["p"])
    table.write([(p, 1000) for p in range(300) for _ in range(2)])
    lake.declare("files", "partition text, record_count bigint, bucket int", "t$files")
    pg.prefer_parallel_plans(2)
    pg.run("ANALYZE files")
    assert pg.value("SELECT reltuples FROM pg_class WHERE oid = 'files'::regclass") == 300
    assert pg.rows("SELECT count(*), max(record_count) FROM files") == [(300, 2)]
    assert pg.rows("SELECT bucket, sum(record_count) FROM files GROUP BY 1") == [(0, 600)]
    assert pg.column("SELECT record_count FROM files WHERE partition = '{299}'") == [2]
    assert len(pg.rows("TABLE files LIMIT 260")) == 260
    assert pg.value("SELECT count(*) FROM files JOIN t ON files.record_count = t.p") == 600
    lateral = "SELECT count(*) FROM files WHERE partition LIKE '{' || n || '%'"
    assert pg.column(f"SELECT ({lateral}) FROM generate_series(2, 3) n") == [11, 111]
    with fails(NOT_IMPLEMENTED, "ctid"):
        pg.rows("SELECT ctid FROM files")


def test_listings_travel_in_time(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    table.write([(2,), (3,)])
    lake.declare("first", "record_count bigint", "t$files", snapshot_id="1")
    assert pg.column("TABLE first") == [1]


@pytest.mark.parametrize("suffix", ["snapshots", *SCANS])
def test_system_tables_are_read_only(lake, pg, orders, suffix):
    lake.import_table(orders.system(suffix))
    name = f'"orders${suffix}"'
    with unchanged(orders):
        for statement in (f"DELETE FROM {name}", f"INSERT INTO {name} TABLE {name}"):
            with fails(WRONG_STATE):
                pg.run(statement)
        for dry_run in (False, True):
            with fails(WRONG_KIND, "system table"):
                pg.call("rescale", name, bucket_num=3, dry_run=dry_run)


def test_a_refused_table_shows_its_options_unless_they_guard_it(lake, pg):
    table = lake.create("n INT")
    lake.import_table(table.system("options"))
    table.set_option("scan.watermark", "1")
    assert ("scan.watermark", "1") in pg.rows('TABLE "t$options"')
    table.set_option("query-auth.enabled", "true")
    with fails(NOT_IMPLEMENTED, "query-auth.enabled"):
        pg.rows('TABLE "t$options"')
