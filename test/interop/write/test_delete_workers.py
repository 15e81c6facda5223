"""sink_parallelism: workers build and write the deletion vectors at COMMIT."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import BAD_ARGUMENT, CANCELLED, DAMAGED, fails, unchanged, wait_until
from support.faults import Fault
from support.judge import Table
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.session import Session
from support.tables import create_docs, doc

GROUPS = [range(first, first + 10) for first in (0, 10, 20, 30, 40, 100, 110, 200)]
IDS = [n for group in GROUPS for n in group]
MARKED = (1, 11, 21, 31, 101)


def create_marked(lake, options):
    """One old index file has two vectors, three have one, and three data files have none."""
    table = create_docs(lake, options, GROUPS)
    for ids in ([1, 11], [21], [31], [101]):
        lake.pg.run(f"DELETE FROM docs WHERE id = ANY(ARRAY{ids})")
    return table


def launched(pg):
    found = [re.search(r"launched (\d+)", each.primary) for each in pg.take_messages("DEBUG")]
    return [int(match[1]) for match in found if match]


@pytest.mark.parametrize(
    "options",
    [DATA_EVOLUTION, {"index-file-in-data-file-dir": "true", "deletion-vectors.bitmap64": "true"}],
    ids=["evolving", "append"],
)
def test_the_table_is_the_same_at_any_value(lake, pg, options):
    table = create_marked(lake, DELETION_VECTORS | options)
    base = table.latest_snapshot_id()
    left = [doc(n) for n in IDS if n not in MARKED and (n % 3 or n // 10 == 3)]
    results = []
    for parallelism, available, workers in [
        (None, 8, []),
        (1, 8, []),
        (2, 8, [1]),
        (2**31 - 1, 8, [2]),
        (3, 0, [0]),
    ]:
        pg.set("max_parallel_workers", available)
        pg.set("client_min_messages", "debug1")
        pg.delete_where("docs", "id % 3 = 0 AND id / 10 <> 3", sink_parallelism=parallelism)
        assert launched(pg) == workers
        lake.confirm(table, left)
        assert table.latest_snapshot_id() == base + 1
        results.append(sorted(table.deletion_vectors(), key=lambda vector: vector.data_file))
        assert results[-1] == results[0]
        table.roll_back(base)
    assert len({vector.data_file for vector in results[0]}) == len(results[0]) == len(GROUPS)

    pg.run("RESET max_parallel_workers")
    with pg.transaction():
        pg.run("CALL paimon_sys.data_evolution_delete('docs', 'id % 3 = 0', sink_parallelism => 3)")
        pg.run("DELETE FROM docs WHERE id % 2 = 0")
    assert launched(pg) == [2]
    left = [doc(n) for n in IDS if n % 2 and n % 3 and n not in MARKED]
    lake.confirm_and_build_on(table, left, doc(99))


@pytest.mark.s3
def test_workers_write_to_an_object_store(lake, pg):
    pg.call("create_table", lake.name, lake.name, "t", "n int", options=DELETION_VECTORS)
    for n in (1, 3):
        pg.insert("t", [(n,), (n + 1,)])
    pg.set("client_min_messages", "debug1")
    pg.delete_where("t", "n % 2 = 0", sink_parallelism=2)
    assert launched(pg) == [1]
    assert Table(lake.newest, lake.warehouse, lake.name, "t").read() == [(1,), (3,)]


def test_a_value_below_one_is_refused(pg, docs):
    for parallelism in (0, -1):
        with unchanged(docs), fails(BAD_ARGUMENT, "sink_parallelism", "at least 1"):
            pg.delete_where("docs", "true", sink_parallelism=parallelism, dry_run=True)


def test_one_process_writes_while_the_other_stands_still(faulty, faulty_lake):
    """Each has two partitions. The leader, which starts first, is held at the first one's file."""
    lake, pg = faulty_lake, faulty_lake.pg
    table = create_docs(lake, DELETION_VECTORS, [range(n, n + 3) for n in range(0, 400, 100)])
    pg.run("DELETE FROM docs WHERE id % 100 = 0")
    old_files = {file.partition[0]: file.path for file in table.index_files()}
    watcher, leader = Session(lake.name), pg.connection.info.backend_pid

    def delete():
        pg.run("BEGIN")
        pg.delete_where("docs", "id % 100 = 1", sink_parallelism=2)

    def commit(once_a_file_is_written=lambda: None):
        with ThreadPoolExecutor() as pool, faulty.injecting(old_files["d0"], Fault.PAUSE):
            work = pool.submit(pg.run, "COMMIT")
            faulty.await_call(0)
            wait_until(lambda: len(list(table.path.glob("index/*"))) > len(old_files), work)
            once_a_file_is_written()
        work.result()

    delete()
    with watcher.connection, unchanged(table), fails(CANCELLED):
        commit(lambda: watcher.run(f"SELECT pg_cancel_backend({leader})"))

    delete()
    damaged = old_files["d3"]
    intact = damaged.read_bytes()
    damaged.write_bytes(intact[:-1] + bytes([intact[-1] ^ 1]))
    with unchanged(table), fails(DAMAGED, damaged.name):
        commit()
    damaged.write_bytes(intact)

    delete()
    commit()
    lake.confirm(table, [doc(n) for n in range(2, 400, 100)])
