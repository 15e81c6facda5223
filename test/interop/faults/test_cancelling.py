"""Long statements answer a cancel within a second, whenever it comes.

Time is the backend's own processor time, which a busy machine does not stretch. A request to log
its memory is answered exactly where a cancel would be, and so probes a statement from end to end.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.seeds import SEEDS
from support.tables import create_keyed

pytestmark = pytest.mark.local_files

ROWS = 200_000 * len(SEEDS)
PARTITIONS = 200 * len(SEEDS)

LIMIT_SECONDS = 1
# Below this, the clock's ticks and PostgreSQL's own work would decide.
NOISE_SECONDS = 0.15


def processor_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.fixture
def assert_attentive(pg, other_pg):
    """The tables are small, so a deaf stretch is also too long if it is half of its statement."""
    pid = pg.connection.info.backend_pid
    answer = f"logging memory contexts of PID {pid}".encode()
    pg.set("max_parallel_workers_per_gather", 0)
    pg.set("max_parallel_maintenance_workers", 0)
    pg.set("maintenance_work_mem", "1GB")
    pg.set("statement_timeout", 0)
    pg.set("jit", False)

    def check(statement):
        with Path(os.environ["PAIMON_SERVER_LOG"]).open("rb") as log, ThreadPoolExecutor() as pool:
            start, longest = processor_seconds(pid), 0
            work = pool.submit(pg.run, statement)
            while not work.done():
                log.seek(0, os.SEEK_END)
                other_pg.run(f"SELECT pg_log_backend_memory_contexts({pid})")
                asked = processor_seconds(pid)
                while not work.done() and answer not in log.read():
                    longest = max(longest, processor_seconds(pid) - asked)
                    time.sleep(0.01)
                time.sleep(0.02)
            work.result()
        total = processor_seconds(pid) - start
        print(f"deaf for {longest:.2f} of {total:.2f} s: {statement[:100]}")
        assert longest < min(LIMIT_SECONDS, max(total / 2, NOISE_SECONDS)), statement

    return check


def numbered(columns, count=ROWS):
    return f"SELECT {columns} FROM (SELECT generate_series(1::bigint, {count}) AS n) AS numbers"


def test_many_rows_with_keys(lake, assert_attentive):
    create_keyed(lake, "k STRING, n BIGINT")
    for statement in (
        f"INSERT INTO t {numbered('md5(n::text), n')}",
        "UPDATE t SET n = -n WHERE n % 2 = 0",
        "SELECT count(*) FROM t WHERE n = 0",
        "SELECT count(*) FROM (SELECT k, sum(n) FROM t GROUP BY k) AS groups",
        "SELECT count(*) FROM t WHERE k = ANY (ARRAY(SELECT k FROM t))",
        "SELECT count(*) FROM t AS a JOIN t AS b USING (k)",
        "SELECT (SELECT max(k) FROM t WHERE n = m) FROM generate_series(1, 40) AS m",
        "ANALYZE t",
        "BEGIN; SELECT paimon.compact('t'); ROLLBACK",
        "SELECT paimon.rescale('t', 4)",
    ):
        assert_attentive(statement)


@pytest.mark.parametrize(
    ("key", "options"),
    [
        (["k", "p"], DELETION_VECTORS | {"changelog-producer": "lookup"}),
        (["k"], {"merge-engine": "partial-update"}),
        ([], {"file-index.bitmap.columns": "n"}),
        ([], DATA_EVOLUTION | DELETION_VECTORS),
    ],
    ids=["looked up", "spanning and replaced", "rewritten", "evolving"],
)
def test_many_changed_rows(lake, assert_attentive, key, options):
    lake.create("k BIGINT, p INT, n BIGINT", primary_key=key, partitioned_by=["p"], options=options)
    for statement in (
        f"INSERT INTO t {numbered('2 * n, 0, n')}",
        f"INSERT INTO t {numbered('3 * n, 0, n', ROWS // 2)}",
        "UPDATE t SET n = NULL WHERE n % 2 = 0",
        "DELETE FROM t WHERE k % 5 = 0",
    ):
        assert_attentive(statement)


def test_many_versions_of_one_key(lake, assert_attentive):
    options = {"merge-engine": "aggregation", "fields.s.aggregate-function": "max"}
    create_keyed(lake, "k INT, s STRING", options)
    assert_attentive(f"INSERT INTO t {numbered('1, n')}")


def test_slow_compression_of_one_value(lake, pg, assert_attentive):
    table = lake.create("s STRING", options={"file.compression.zstd-level": "19"})
    pg.run(f"CREATE TABLE source AS {numbered('string_agg(md5(n::text), null)', ROWS // 10)}")
    assert_attentive("INSERT INTO t TABLE source")
    lake.confirm(table, pg.rows("TABLE source"))


def test_many_deleted_rows(lake, assert_attentive):
    lake.create("n BIGINT, s STRING", options=DATA_EVOLUTION | DELETION_VECTORS)
    for statement in (
        f"INSERT INTO t {numbered('n, n')}",
        "DELETE FROM t WHERE n % 3 = 0",
        "SELECT paimon.delete_where('t', 'n % 3 = 1')",
        "SELECT paimon.materialize_deletion_vectors('t')",
    ):
        assert_attentive(statement)


def test_large_values(lake, assert_attentive):
    lake.create(
        {
            "s": "STRING",
            "list": {"type": "ARRAY", "element": "STRING"},
            "map": {"type": "MAP", "key": "INT", "value": "INT"},
            "v": "VARIANT",
        }
    )
    count = ROWS // 4
    pairs = "jsonb_object_agg(n, n)"
    values = f"repeat('a', {count}), array_agg(n::text), {pairs}, {pairs}"
    lake.pg.run(f"CREATE TABLE source (s, list, map, v) AS {numbered(values, count)}")
    for statement in (
        "INSERT INTO t TABLE source",
        "SELECT cardinality(list) FROM t",
        "SELECT jsonb_typeof(map) FROM t",
        "SELECT jsonb_typeof(v) FROM t",
        f"SELECT count(*) FROM t WHERE s LIKE '%{'a_' * 200}b%'",
    ):
        assert_attentive(statement)


def test_many_partitions(lake, assert_attentive):
    table = lake.create("day STRING, n BIGINT", partitioned_by=["day"], options=DELETION_VECTORS)
    lake.import_table(table.system("files"))
    rows = numbered("(date '2000-01-01' + n::int / 2)::text, n", 2 * PARTITIONS)
    for statement in (
        f"INSERT INTO t {rows}",
        "SELECT sum(n) FROM t",
        'TABLE "t$files"',
        "SELECT paimon.partitions('t')",
        "DELETE FROM t WHERE n % 2 = 0",
        "SELECT paimon.materialize_deletion_vectors('t')",
        f"SELECT paimon.expire_partitions('t', '1 d', max_expires => {PARTITIONS})",
        "SELECT paimon.remove_orphan_files('t')",
        "SELECT paimon.expire_snapshots('t', retain_max => 1)",
    ):
        assert_attentive(statement)
