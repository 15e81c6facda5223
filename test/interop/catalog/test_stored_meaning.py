"""paimon.set_options never changes the rows that a table shows, here or in Java."""

from datetime import UTC, date, datetime

import pytest

from support.checks import BAD_ARGUMENT, WRONG_STATE, fails, unchanged
from support.judge import Change
from support.registry import store_options
from support.tables import create_keyed

VECTORS = "deletion-vectors.enabled"
MODIFIABLE = {"deletion-vectors.modifiable": "true"}
SUM = {"merge-engine": "aggregation", "fields.a.aggregate-function": "sum"}
GROUP = {"merge-engine": "partial-update", "fields.b.sequence-group": "a"}
COLUMNS = "k INT, a INT, b INT"
UPDATE = [(1, 3, 3)]
DELETION = [Change("-D", (1, 4, 9))]


def refuse(pg, table, options, remedy):
    with unchanged(table), fails(BAD_ARGUMENT, f'"{min(options)}"', remedy):
        pg.call("set_options", "t", options)


def change_keeps_rows(lake, table, options):
    rows = table.read()
    lake.pg.call("set_options", "t", options)
    lake.confirm(table, rows)


@pytest.mark.parametrize(
    ("options", "later", "change"),
    [
        ({}, UPDATE, {"sequence.field": "a"}),
        ({"sequence.field": "a"}, UPDATE, {"sequence.field.sort-order": "descending"}),
        ({}, DELETION, {"ignore-delete": True}),
        ({}, DELETION, {"deduplicate.ignore-delete": True}),
        (SUM, UPDATE, {"fields.a.aggregate-function": "max"}),
        (SUM, UPDATE, {"fields.default-aggregate-function": "max"}),
        (SUM, DELETION, {"fields.a.ignore-retract": True}),
        (GROUP, UPDATE, {"fields.b.sequence-group": None}),
        (MODIFIABLE, [(3, 3, 3)], {VECTORS: True}),
    ],
    ids=str,
)
def test_records_that_are_not_merged_yet(lake, pg, options, later, change):
    table = create_keyed(lake, COLUMNS, options)
    table.write([(1, 9, 9), (2, 9, 9)])
    table.write(later)
    rows = table.read()
    refuse(pg, table, change, "paimon.compact()")
    pg.call("compact", "t")
    pg.call("set_options", "t", change)
    lake.confirm(table, rows)


def test_changes_that_cannot_matter_go_ahead(lake, pg):
    table = create_keyed(lake, COLUMNS, SUM)
    table.write([(1, 9, 9)])
    table.write([(2, 9, 9)])
    change_keeps_rows(lake, table, {"sequence.field": "b"})
    table.write(UPDATE)
    table.add_column("c", "INT")
    lake.import_table(table)
    change_keeps_rows(
        lake,
        table,
        {
            "fields.c.aggregate-function": "max",
            "fields.default-aggregate-function": "last_non_null_value",
            "fields.a.ignore-retract": True,
            "sequence.field.sort-order": "ASCENDING",
            "partition.default-name": "none",
            "changelog-producer": "lookup",
        },
    )


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"merge-engine": "partial-update"}, "ignore-delete"),
        (SUM | {"fields.a.aggregate-function": "max"}, "fields.a.ignore-retract"),
    ],
)
def test_ignoring_a_retraction_that_fails_every_read(lake, pg, options, remedy):
    table = create_keyed(lake, "k INT, a INT")
    table.write([(1, 9)])
    table.write([Change("-D", (1, 9))])
    store_options(table, options)
    with fails(WRONG_STATE, remedy):
        pg.rows("TABLE t")
    pg.call("set_options", "t", {remedy: True})
    lake.confirm(table, [(1, 9)])


@pytest.mark.parametrize(
    ("options", "change"),
    [
        (SUM | {"changelog-producer": "lookup"}, {"changelog-producer": None}),
        (MODIFIABLE | {"force-lookup": "true"}, {VECTORS: True}),
    ],
    ids=str,
)
def test_a_key_in_two_upper_levels(lake, pg, options, change):
    table = create_keyed(lake, COLUMNS, options)
    table.write((k, k * k % 9973, k**3 % 9967) for k in range(3000))
    table.write(UPDATE)
    assert len({file.level for file in table.data_files()} - {0}) == 2
    refuse(pg, table, change, "paimon.compact()")
    pg.call("compact", "t")
    change_keeps_rows(lake, table, change)


@pytest.mark.parametrize("key", [[], ["k"]])
def test_switching_vectors_off_after_a_delete(lake, pg, key):
    options = MODIFIABLE | {VECTORS: "true"} | ({"bucket": "1"} if key else {})
    table = lake.create("k INT", primary_key=key, options=options)
    table.write((k * k,) for k in range(3000))
    if key:
        table.write([Change("-D", (1,))])
    else:
        pg.run("DELETE FROM t WHERE k = 1")
    refuse(pg, table, {VECTORS: False}, "paimon.materialize_deletion_vectors()")
    pg.call("materialize_deletion_vectors", "t")
    change_keeps_rows(lake, table, {VECTORS: False})
    assert pg.value("SELECT count(*) FROM t") == 2999


def test_hiding_level_zero_again(lake, pg):
    table = create_keyed(lake, COLUMNS, {VECTORS: "true", "write-only": "true"})
    table.write(UPDATE)
    for option, value in (("batch-scan-mode", "compact"), ("deletion-vectors.merge-on-read", True)):
        lake.confirm(table, [])
        pg.call("set_options", "t", {option: value})
        lake.confirm(table, UPDATE)
        refuse(pg, table, {option: None}, "paimon.compact()")
        if value is not True:
            table.set_option(option, None)
    pg.call("compact", "t")
    change_keeps_rows(lake, table, {"deletion-vectors.merge-on-read": None})


def test_partition_folders(lake, pg):
    table = lake.create("day DATE, n INT", partitioned_by=["day"])
    day = date(2024, 1, 2)
    table.write([(day, 1)])
    refuse(pg, table, {"partition.legacy-name": False}, "copy the rows")
    change_keeps_rows(
        lake, table, {"partition.default-name": "none", "partition.legacy-name": True}
    )
    table.write([(None, 2)])
    renaming = {"partition.default-name": "None"}
    refuse(pg, table, renaming, "copy the rows")

    columns = "day date, n int"
    pg.call(
        "create_table", lake.name, lake.name, "u", columns, partitioned_by=["day"], options=renaming
    )
    pg.run("INSERT INTO u TABLE t")
    assert pg.rows("TABLE u") == table.read()

    # An old snapshot or a tag would lose the partition just the same.
    pg.call("drop_partition", "t", {"day": None})
    refuse(pg, table, renaming, "other folders")
    table.create_tag("both", 2)
    table.expire_snapshots()
    refuse(pg, table, renaming, "other folders")
    table.delete_tag("both")
    change_keeps_rows(lake, table, renaming)


def test_data_that_comes_before_the_commit(lake, pg):
    table = lake.create("day STRING, n INT", partitioned_by=["day"])
    table.write([("a", 1)])
    with fails(BAD_ARGUMENT, "partition.default-name"), pg.transaction():
        pg.call("set_options", "t", {"partition.default-name": "none"})
        table.write([(None, 2)])
    lake.confirm(table, [("a", 1), (None, 2)])


def test_pending_files(lake, pg):
    table = lake.create("k INT", primary_key=["k"], options={"bucket": "-2"})
    table.write([(1,)])
    refuse(pg, table, {"bucket": 2}, "paimon.compact")
    pg.call("compact", "t")
    pg.call("rescale", "t", 2)
    pg.call("set_options", "t", {"bucket": 2})
    lake.confirm(table, [(1,)])


def test_options_of_the_file_format(lake, pg):
    options = {"file.format": "orc"}
    table = lake.create("at TIMESTAMP(3) WITH LOCAL TIME ZONE", options=options)
    table.write([(datetime(2024, 1, 2, tzinfo=UTC),)])
    refuse(pg, table, {"orc.timestamp-ltz.legacy.type": False}, "would shift")
    refuse(pg, table, {"orc.proleptic.gregorian": True}, "would shift")
    change_keeps_rows(lake, table, {"file.format": "parquet", "case-sensitive": False})
    change_keeps_rows(lake, table, {"case-sensitive": None})

    # Files whose names lack the prefix count as migrated.
    store_options(table, {"data-file.prefix": "other-"})
    change_keeps_rows(lake, table, {"case-sensitive": False})
    refuse(pg, table, {"case-sensitive": True}, "migrated")


def test_the_format_of_manifests(lake, pg):
    """Java 2.1 writes Avro whatever the option says."""
    table = lake.create("n INT", options={"manifest.format": "orc"})
    table.seen_by(lake.oldest).write([(1,)])
    refuse(pg, table, {"manifest.format": None}, "manifests")
