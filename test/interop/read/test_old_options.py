"""Options that older releases of Java stored, or that are meant for one job."""

import pytest

from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, fails, unchanged
from support.registry import store_options
from support.tables import create_keyed


def test_an_aggregate_outside_the_sequence_groups(lake, pg):
    """Java 1.0.1 reads these rows. Later releases refuse the table."""
    options = {"merge-engine": "partial-update", "fields.g.sequence-group": "a"}
    table = create_keyed(lake, "k INT, g INT, a INT, b INT, c INT", options)
    table.write([(1, 2, 2, 9, 9)])
    table.write([(1, 1, 1, 3, 3)])
    store_options(table, {"fields.b.aggregate-function": "max", "fields.g.sequence-group": None})
    with fails(NOT_IMPLEMENTED, '"max"', "without a sequence group"):
        pg.rows("TABLE t")
    store_options(table, options)
    assert pg.rows("TABLE t") == [(1, 2, 2, 9, 3)]
    assert pg.column("SELECT b FROM t") == [9]
    pg.call("compact", "t")
    pg.call("set_options", "t", {"fields.b.aggregate-function": None})
    lake.confirm(table, [(1, 2, 2, 9, 3)])


def test_scan_modes(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    table.write([(2,)])
    for mode in ("latest", "LATEST-FULL", "full", "default"):
        store_options(table, {"scan.mode": mode})
        lake.confirm(table, [(1,), (2,)])
    store_options(table, {"scan.mode": "latest-delta"})
    assert table.read() == [(2,)]
    with fails(NOT_IMPLEMENTED, "scan.mode", "latest-delta"):
        pg.rows("TABLE t")
    store_options(table, {"scan.mode": None, "log.scan": "compacted-full"})
    with fails(NOT_IMPLEMENTED, "log.scan"):
        pg.rows("TABLE t")


def test_the_type_that_a_flink_catalog_stored(lake, pg):
    table = lake.create("n INT")
    table.write([(1,)])
    store_options(table, {"type": "paimon"})
    pg.insert("t", [(2,)])
    assert pg.column("TABLE t") == [1, 2]
    pg.call("set_options", "t", {"type": None})
    lake.confirm_and_build_on(table, [(1,), (2,)], (3,))


@pytest.mark.parametrize("key", [[], ["n"]])
def test_a_changelog_table_needs_a_key(lake, pg, key):
    table = lake.create("n INT", primary_key=key, options={"bucket": "1"} if key else {})
    table.write([(1,)])
    store_options(table, {"write-mode": "change-log"})
    if key:
        lake.confirm(table, [(1,)])
        return
    with unchanged(table):
        with fails(NOT_IMPLEMENTED, "write-mode", "change-log"):
            pg.rows("TABLE t")
        with fails(BAD_ARGUMENT, "write-mode"):
            pg.call("set_options", "t", {"write-mode": None})
    store_options(table, {"write-mode": "append-only"})
    lake.confirm(table, [(1,)])
