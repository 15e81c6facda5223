"""The judge does what a Flink job would, so that the other tests mean what they say."""

import pytest

from support.judge import Change, replay

COLUMNS = "p INT, k INT, v STRING"


def rows(keys, value, p=1):
    return [(p, k, value) for k in keys]


def test_assigners_find_known_keys_at_any_parallelism(lake):
    table = lake.create(COLUMNS, primary_key=["p", "k"], partitioned_by=["p"])
    table.with_parallelism(3).write(rows(range(20), "a"))
    assert {file.bucket for file in table.data_files()} == {0, 1, 2}
    table.with_parallelism(2).checkpoint(rows(range(10, 30), "b"))
    table.stop_job()
    lake.confirm(table, rows(range(10), "a") + rows(range(10, 30), "b"))
    assert table.look_up([(1, 5), (1, 15), (2, 5)]) == [(1, 5, "a"), (1, 15, "b")]


def test_a_key_moves_between_partitions(lake):
    table = lake.create(COLUMNS, primary_key=["k"], partitioned_by=["p"])
    table.with_parallelism(2).write(rows(range(8), "a"))
    table.with_parallelism(3).checkpoint(rows(range(4, 12), "b", p=2))
    table.checkpoint([Change("-D", (2, 4, "b"))])
    table.stop_job()
    table.seen_by(lake.oldest).write(rows([0], "c", p=3))
    lake.confirm(table, rows([1, 2, 3], "a") + rows(range(5, 12), "b", p=2) + [(3, 0, "c")])


def test_pending_rows_show_after_a_fold(lake):
    options = {"bucket": "-2", "changelog-producer": "lookup", "postpone.default-bucket-num": "2"}
    table = lake.create(COLUMNS, primary_key=["p", "k"], partitioned_by=["p"], options=options)
    table.write(rows(range(6), "a") + rows([1], "a", p=2))
    assert table.read() == []
    table.fold()
    table.checkpoint([(1, 1, "b"), Change("-D", (1, 2, "a"))])
    table.stop_job()
    table.fold()
    assert {file.bucket for file in table.data_files()} == {0, 1}
    lake.confirm(table, [*rows([0, 3, 4, 5], "a"), (1, 1, "b"), (2, 1, "a")])
    assert replay(table.stream(1), key=[0, 1]) == table.read()


@pytest.mark.parametrize("producer", ["lookup", "full-compaction"])
def test_a_dedicated_compactor_logs_what_a_job_appends(lake, producer):
    options = {"bucket": "2", "changelog-producer": producer, "write-only": "true"}
    table = lake.create(COLUMNS, primary_key=["k"], options=options)
    for value in "abc":
        table.checkpoint(rows(range(4), value))
        table.compactor_checkpoint()
        assert replay(table.stream(1), key=[1]) == rows(range(4), value)
        assert table.look_up([(0,), (3,), (9,)], keep_open=True) == rows([0, 3], value)
    table.stop_job()
    table.stop_compactor()
    table.with_options({"write-only": "false"}).overwrite(rows([9], "d"))
    assert table.look_up([(0,), (9,)], keep_open=True) == rows([9], "d")


@pytest.mark.parametrize(
    "stream",
    [
        [("-D", 1, "a")],
        [("+I", 1, "a"), ("-D", 1, "b")],
        [("+I", 1, "a"), ("+I", 1, "b")],
        [("+I", 1, "a"), ("-U", 1, "a")],
        [("+U", 1, "a")],
    ],
)
def test_an_incomplete_changelog_does_not_replay(stream):
    with pytest.raises(AssertionError):
        replay(stream, key=[0])
