"""Primary-key tables, merged as they are read."""

from random import Random

import pytest

from support.judge import Change
from support.judge.layouts import BITMAP64, DELETION_VECTORS, NO_COMPACTION, row_groups_of
from support.scalars import SCALARS
from support.tables import ORDERS, create_keyed, create_orders


@pytest.mark.also_on_s3
def test_the_last_version_wins_and_filters_do_not_revive_others(lake, pg):
    table = create_keyed(lake)
    table.write([(7, "a"), (8, "b")])
    table.write([(7, "z")])
    lake.confirm(table, [(7, "z"), (8, "b")])
    assert pg.rows("SELECT * FROM t WHERE v = 'a'") == []
    assert pg.column("SELECT v FROM t") == ["b", "z"]
    assert pg.value("SELECT count(*) FROM t") == 2


def test_each_row_kind(lake):
    table = create_keyed(lake)
    table.write((k, "first") for k in range(1, 5))
    table.write([Change("-U", (1, "first")), Change("+U", (2, "second")), Change("-D", (3, None))])
    lake.confirm(table, [(2, "second"), (4, "first")])
    table.write([(3, "again")])
    lake.confirm(table, [(2, "second"), (3, "again"), (4, "first")])


def test_retractions_in_a_file_that_needs_no_merge(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "kept"), Change("-D", (2, "gone"))])
    lake.confirm(table, [(1, "kept")])
    assert pg.value("SELECT count(*) FROM t") == 1


def test_ignore_delete_applies_to_retractions_already_written(lake):
    table = create_keyed(lake)
    table.write([(1, "a"), (2, "b")])
    table.write([Change("-D", (1, "a"))])
    table.set_option("ignore-delete", "true")
    lake.confirm(table, [(1, "a"), (2, "b")])


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({}, id="plain"),
        pytest.param({"data-file.thin-mode": "true"}, id="thin"),
        pytest.param({"changelog-producer": "input"}, id="input changelog"),
        pytest.param({"changelog-producer": "lookup"}, id="lookup changelog"),
        pytest.param({"metadata.stats-mode": "none"}, id="no statistics"),
        pytest.param({"sequence.snapshot-ordering": "true"} | NO_COMPACTION, id="snapshot order"),
        pytest.param(DELETION_VECTORS, id="vectors"),
        pytest.param(DELETION_VECTORS | BITMAP64, id="64-bit vectors"),
        pytest.param(DELETION_VECTORS | {"index-file-in-data-file-dir": "true"}, id="local index"),
    ],
)
def test_layout(lake, pg, options):
    table = create_orders(lake, options)
    lake.confirm(table, ORDERS)
    paid = [order for order in ORDERS if order[2] == "paid"]
    assert pg.rows("SELECT * FROM orders WHERE status = 'paid'") == paid
    assert pg.value("SELECT count(*) FROM orders WHERE status = 'new'") == len(ORDERS) - len(paid)
    table.compact()
    lake.confirm(table, ORDERS)


def test_a_vector_hides_the_version_in_a_higher_level(lake):
    table = create_keyed(lake, options=DELETION_VECTORS | row_groups_of(100))
    table.write((k, f"old {k}") for k in range(5000))
    table.write([(5, "new"), Change("-D", (4321, None))])
    assert [vector.positions for vector in table.deletion_vectors()] == [[5, 4321]]
    lake.confirm(table)
    assert lake.pg.column("SELECT k FROM t WHERE k BETWEEN 4320 AND 4322") == [4320, 4322]


@pytest.mark.parametrize(("merge_on_read", "visible"), [("false", "old"), ("true", "new")])
def test_level_zero_of_a_table_with_vectors(lake, merge_on_read, visible):
    options = DELETION_VECTORS | {"deletion-vectors.merge-on-read": merge_on_read}
    table = create_keyed(lake, options=options)
    table.write([(1, "old")])
    table.with_options(NO_COMPACTION).write([(1, "new")])
    lake.confirm(table, [(1, visible)])


@pytest.mark.parametrize(
    ("order", "winners"),
    [
        ("ascending", ["high", "tie 2", "set", "high"]),
        ("descending", ["low", "tie 2", "set", "gone"]),
    ],
)
def test_sequence_field(lake, pg, order, winners):
    options = {"sequence.field": "version", "sequence.field.sort-order": order}
    table = create_keyed(lake, "k INT, version BIGINT, v STRING", options)
    table.write([(1, 9, "high"), (2, 5, "tie 1"), (3, 5, "set"), (4, 9, "high")])
    table.write([(1, -1, "low"), (2, 5, "tie 2"), (3, None, "null"), Change("-D", (4, 1, "gone"))])
    lake.confirm(table)
    expected = [(k, v) for k, v in enumerate(winners, start=1) if v != "gone"]
    assert pg.rows("SELECT k, v FROM t") == expected


def test_two_sequence_fields(lake):
    options = {"sequence.field": "label,at"}
    table = create_keyed(lake, "k INT, at TIMESTAMP(9), label STRING, v INT", options)
    table.write([(1, "2024-01-01T00:00", "b", 1), (2, "2024-01-01T00:00:00.000000002", "a", 1)])
    table.write([(1, "2025-01-01T00:00", "B", 2), (2, "2024-01-01T00:00:00.000000001", "a", 2)])
    lake.confirm(table)
    assert lake.pg.column("SELECT v FROM t") == [1, 1]


def test_a_sequence_field_that_is_part_of_the_key(lake, pg):
    table = create_keyed(lake, "a INT, b INT, v STRING", {"sequence.field": "b"}, ["a", "b"])
    table.write([(1, 1, "x")])
    table.write([(1, 1, "y")])
    assert pg.column("SELECT v FROM t") == ["y"]


def test_sequence_numbers_outrank_commit_order(lake):
    table = create_keyed(lake)
    stale = table.prepare_write([(1, "committed last")])
    table.write([(0, "padding"), (1, "numbered higher")])
    stale.commit()
    lake.confirm(table, [(0, "padding"), (1, "numbered higher")])


@pytest.mark.parametrize("column", SCALARS)
def test_each_key_type_sorts_as_in_java(lake, column):
    scalar, rng = SCALARS[column], Random(column)
    keys = list(dict.fromkeys([*scalar.edges, *(scalar.draw(rng) for _ in range(20))]))
    table = create_keyed(lake, {"k": scalar.paimon_type, "v": "INT"})
    latest = {}
    for commit, written in enumerate([keys, keys[::2], keys[::3]]):
        table.write((key, commit) for key in written)
        latest |= dict.fromkeys(written, commit)
    lake.confirm(table, latest.items())


def test_keys_that_differ_only_in_nanoseconds_stay_apart(lake, pg):
    table = create_keyed(lake, "k TIMESTAMP(9), v INT")
    table.write([("2024-01-01T00:00:00.000000001", 1)])
    table.write([("2024-01-01T00:00:00.000000002", 2)])
    table.write([("2024-01-01T00:00:00.000000001", 3), ("2024-01-01T00:00:00.000000003", 4)])
    assert pg.rows("SELECT v FROM t") == table.read("v") == [(2,), (3,), (4,)]


def test_runs_that_span_many_batches_and_files(lake, pg):
    options = NO_COMPACTION | {"target-file-size": "8 kb"}
    table = create_keyed(lake, "a STRING, b INT, v INT", options, ["b", "a"])
    latest = {}
    for step in (1, 2, 7, 5000):
        keys = [(f"key-{n % 3}", n // 3) for n in range(0, 15_000, step)]
        table.write((*key, step) for key in keys)
        latest |= dict.fromkeys(keys, step)
    assert len(table.data_files()) > 4
    assert pg.rows("TABLE t") == sorted((*key, step) for key, step in latest.items())


def test_count_and_limit_see_merged_rows(lake, pg):
    table = lake.create(
        "p INT, k INT", primary_key=["p", "k"], partitioned_by=["p"], options={"bucket": "1"}
    )
    table.write([(1, 1), (1, 2), (1, 3), (2, 1), (2, 2)])
    table.write([(2, 1), (2, 2)])
    table.compact(partition=(1,))
    assert pg.value("SELECT count(*) FROM t") == 5
    assert len(set(pg.rows("SELECT * FROM t LIMIT 4"))) == 4


def test_dynamic_buckets_merge_and_find_each_key(lake, pg):
    table = lake.create("k INT, v STRING", primary_key=["k"])
    table.write(((k, "old") for k in range(10)), bucket=0)
    table.write(((k, "old") for k in range(10, 20)), bucket=1)
    table.write([(15, "new"), Change("-D", (16, None))], bucket=1)
    lake.confirm(table)
    for k in range(20):
        assert pg.rows(f"SELECT * FROM t WHERE k = {k}") == table.read(where={"k": k})


def test_a_key_that_moves_to_another_partition(lake):
    table = lake.create("p INT, k INT, v STRING", primary_key=["k"], partitioned_by=["p"])
    table.write([(1, 1, "here"), (1, 2, "stays")], bucket=0)
    table.write([Change("-D", (1, 1, "here")), (2, 1, "there")], bucket=0)
    lake.confirm(table, [(1, 2, "stays"), (2, 1, "there")])


def test_pending_rows_of_a_postpone_table_are_invisible(lake):
    table = create_keyed(lake)
    table.write([(1, "placed")])
    table.set_option("bucket", "-2")
    table.write([(1, "pending"), (2, "pending")])
    assert {file.bucket for file in table.data_files()} == {0, -2}
    lake.confirm(table, [(1, "placed")])
