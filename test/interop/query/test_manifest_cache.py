"""A connection parses each manifest once, within the memory that it is allowed."""

import pytest

from support.judge.layouts import NO_COMPACTION
from support.twins import copy_to_heap

CACHED_KILOBYTES = """
    SELECT coalesce(sum(total_bytes), 0) / 1024 FROM pg_backend_memory_contexts
    WHERE name = 'Paimon cached manifest'
"""


def manifests_opened(pg, query, answer):
    with pg.tracing_files() as trace:
        assert pg.value(query) == answer
    names = {path.name for path in trace.read if path.parent.name == "manifest"}
    return len([name for name in names if not name.startswith("manifest-list")])


def create_days(lake, days):
    """One manifest for each."""
    table = lake.create("day INT, n INT", partitioned_by=["day"], options=NO_COMPACTION)
    for day in range(days):
        table.write([(day, day)])
    return table


def test_only_new_manifests_are_read(lake, pg):
    table = create_days(lake, 3)
    assert manifests_opened(pg, "SELECT sum(n) FROM t", 3) == 3
    assert manifests_opened(pg, "SELECT sum(n) FROM t", 3) == 0
    table.write([(9, 9)])
    assert manifests_opened(pg, "SELECT sum(n) FROM t", 12) == 1
    pg.set("paimon_fdw.manifest_cache_size", 0)
    assert manifests_opened(pg, "SELECT sum(n) FROM t", 12) == 4
    assert pg.value(CACHED_KILOBYTES) == 0


# On S3, manifest lists take part of the room.
@pytest.mark.local_files
def test_the_least_recently_used_is_evicted(lake, pg):
    def opened_for(day):
        return manifests_opened(pg, f"SELECT n FROM t WHERE day = {day}", day)

    create_days(lake, 6)
    opened_for(0)
    size = int(pg.value(CACHED_KILOBYTES))
    pg.set("paimon_fdw.manifest_cache_size", 3 * size + size // 2)
    assert [opened_for(day) for day in (1, 2, 0, 3, 0, 1)] == [1, 1, 0, 1, 0, 1]
    assert pg.value("SELECT sum(n) FROM t") == 15
    assert pg.value(CACHED_KILOBYTES) <= 5 * size


def test_an_open_cursor_keeps_its_manifests(lake, pg):
    create_days(lake, 4)
    with pg.transaction():
        pg.run("DECLARE days CURSOR FOR SELECT n FROM t")
        first = pg.column("FETCH 1 FROM days")
        pg.set("paimon_fdw.manifest_cache_size", 0)
        assert pg.value("SELECT sum(n) FROM t") == 6
        assert sorted(first + pg.column("FETCH ALL FROM days")) == [0, 1, 2, 3]


def test_blocks_of_a_cached_manifest_are_pruned_as_its_entries_are(lake, pg):
    """Each commit fills a block or more, and they are merged into one manifest."""
    options = NO_COMPACTION | {"manifest.merge-min-count": "2"}
    table = lake.create(
        "day INT, region STRING, n INT", partitioned_by=["day", "region"], options=options
    )
    rows = [(day, f"r{n}" if n else None, n) for day in (1, None, 3) for n in range(130)]
    for start in range(0, len(rows), 130):
        table.write(rows[start : start + 130])
    table.write([(4, "r1", 1)])
    copy_to_heap(pg, table)
    for condition in ("day = 1", "day IS NULL", "day > 1 AND region = 'r1'", "region IS NULL"):
        query = f"SELECT * FROM t WHERE {condition} ORDER BY day, n"
        counts = []
        for size in ("0", "32MB"):
            pg.set("paimon_fdw.manifest_cache_size", size)
            assert pg.rows(query) == pg.rows(query.replace("FROM t", "FROM heap"))
            plan = pg.column(f"EXPLAIN ANALYZE {query}")
            counts.append([line for line in plan if "Data Files" in line])
        assert counts[0] == counts[1] != []


@pytest.mark.s3
@pytest.mark.parametrize("manifest_format", ["avro", "orc"])
def test_a_manifest_is_fetched_once(lake, pg, other_pg, proxy, manifest_format):
    lake.create("n INT", options=NO_COMPACTION | {"manifest.format": manifest_format})
    for n in range(4):
        pg.run(f"INSERT INTO t VALUES ({n})")
    proxy.take_requests()
    assert other_pg.value("SELECT sum(n) FROM t") == 6
    paths = [request.path for request in proxy.take_requests() if "/manifest/" in request.path]
    assert len(paths) == len(set(paths)) == 4 + 2
