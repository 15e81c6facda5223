"""A connection parses each manifest once, within the memory that it is allowed."""

from judge.layouts import NO_COMPACTION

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
