"""A partition is not restored into a table in which its files would mean something else."""

import pytest

from support.checks import WRONG_STATE, fails, unchanged
from support.judge.layouts import DELETION_VECTORS
from support.replacing import replace_table

COLUMNS = "id INT, owner INT, day INT"
BY_ID = {"options": {"bucket": "2", "bucket-key": "id"}}
KEYED = {"primary_key": ["id", "day"], "options": {"bucket": "2"}}
MODIFIABLE = {"deletion-vectors.modifiable": "true"}
SUMS = {"merge-engine": "aggregation", "fields.owner.aggregate-function": "sum"}


def having(layout, options):
    return layout | {"options": layout["options"] | options}


def create_and_drop(lake, layout):
    table = lake.create(COLUMNS, partitioned_by=["day"], **layout)
    table.write([(1, 7, 1)])
    lake.pg.call("drop_partition", "t", partition="day=1")
    return table


def restore(pg, **named):
    pg.call("restore_partition", "t", partition="day=1", **named)


def confirm_refused(pg, table, reason):
    with unchanged(table), fails(WRONG_STATE, reason, "snapshot_id"):
        restore(pg)


@pytest.mark.parametrize(
    ("before", "afterwards"),
    [
        (
            {},
            [
                ("list of columns", "owner INT, id INT, day INT", {}),
                ("list of columns", "id INT, price INT, day INT", {}),
                ("list of columns", "id INT, owner DATE, day INT", {}),
                ("NOT NULL", COLUMNS, KEYED),
                ("bucket", COLUMNS, BY_ID),
                ("row-tracking", COLUMNS, {"options": {"row-tracking.enabled": "true"}}),
            ],
        ),
        (
            BY_ID,
            [
                ("bucket key", COLUMNS, having(BY_ID, {"bucket-key": "owner"})),
                ("bucket-function", COLUMNS, having(BY_ID, {"bucket-function.type": "mod"})),
            ],
        ),
        (
            KEYED,
            [
                ("primary key", COLUMNS, BY_ID),
                ("primary key", COLUMNS, KEYED | {"primary_key": ["day", "id"]}),
                ("bucket", COLUMNS, having(KEYED, {"bucket": "-1"})),
                ("merge engine", COLUMNS, having(KEYED, SUMS)),
                ("sequence.field", COLUMNS, having(KEYED, {"sequence.field": "owner"})),
                ("deletion-vectors", COLUMNS, having(KEYED, DELETION_VECTORS)),
            ],
        ),
    ],
    ids=["append", "bucketed", "primary key"],
)
def test_only_a_replacement_by_the_same_definition_is_crossed(lake, pg, before, afterwards):
    table = create_and_drop(lake, before)
    for reason, columns, layout in afterwards:
        replace_table(table, columns, partitioned_by=["day"], **layout)
        confirm_refused(pg, table, reason)
    replace_table(table, COLUMNS, partitioned_by=["day"], **before)
    restore(pg)
    lake.confirm(table, [(1, 7, 1)])


def test_the_rows_can_be_copied_instead(lake, pg):
    table = create_and_drop(lake, {})
    replace_table(table, "owner INT, id INT, day INT", partitioned_by=["day"])
    confirm_refused(pg, table, "columns")
    lake.declare("old", "id int, owner int, day int", "t", snapshot_id="1")
    pg.run("INSERT INTO t TABLE old")
    assert table.read("id", "owner") == [(1, 7)]


@pytest.mark.parametrize("layout", [{}, having(KEYED, SUMS)], ids=["append", "primary key"])
def test_ordinary_alterations_are_crossed(lake, pg, layout):
    table = create_and_drop(lake, layout)
    table.rename_column("owner", "boss")
    table.retype_column("boss", "BIGINT")
    table.add_column("owner", "INT", first=True)
    table.set_option("target-file-size", "1 mb")
    if layout:
        table.set_option("bucket", "3")
    else:
        table.set_option(*MODIFIABLE, "true")
        table.set_option(*DELETION_VECTORS, "true")
    restore(pg)
    assert table.read() == [(None, 1, 7, 1)]
    pg.call("refresh_schema", "t")
    assert pg.rows("TABLE t") == [(1, 7, 1, None)]


def test_records_that_need_merging_keep_their_rules(lake, pg):
    table = lake.create(COLUMNS, partitioned_by=["day"], **having(KEYED, SUMS | MODIFIABLE))
    table.write([(1, 7, 1)])
    unmerged = table.write([(1, 1, 1)])
    merged = table.compact((1,))
    pg.call("drop_partition", "t", partition="day=1")
    for key, value, reason in (
        ("fields.owner.aggregate-function", "max", "aggregate-function"),
        (*DELETION_VECTORS, "true", "deletion-vectors"),
    ):
        table.set_option(key, value)
        with unchanged(table), fails(WRONG_STATE, reason):
            restore(pg, snapshot_id=unmerged)
    restore(pg, snapshot_id=merged)
    lake.confirm(table, [(1, 8, 1)])


def test_deleted_rows_do_not_return_with_vectors_switched_off(lake, pg):
    table = lake.create(COLUMNS, partitioned_by=["day"], options=DELETION_VECTORS | MODIFIABLE)
    table.write([(1, 7, 1), (2, 8, 1)])
    pg.delete_where("t", "id = 1")
    pg.call("drop_partition", "t", partition="day=1")
    table.set_option(*DELETION_VECTORS, "false")
    confirm_refused(pg, table, "deletion-vectors")
