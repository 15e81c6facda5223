"""A scan of very many columns keeps only some of their pages in memory."""

import pytest

PAIRS = 50
ROWS = 20_000
MEMORY = "SELECT sum(total_bytes) FROM pg_backend_memory_contexts"
TEMPORARY_FILES = "SELECT count(*) FROM pg_ls_tmpdir()"


def expressions():
    """Too many different values for a dictionary, with NULLs, and a few long strings."""
    for pair in range(PAIRS):
        yield f"CASE WHEN n % 97 <> {pair} THEN n * 7919::bigint + {pair} END"
        repeats = f"CASE WHEN n % 7001 = {pair} THEN 2000 ELSE 1 END"
        yield f"CASE WHEN n % 89 <> {pair} THEN repeat(md5((n + {pair})::text), {repeats}) END"


def digest(pg, rows, condition):
    return pg.value(f"SELECT sum(hash_record(r)) FROM ({rows} WHERE {condition}) r")


@pytest.mark.local_files
def test_pages_past_work_mem_wait_in_a_temporary_file(lake, pg):
    columns = {f"c{n}": ("BIGINT", "STRING")[n % 2] for n in range(2 * PAIRS)}
    table = lake.create({"n": "INT"} | columns, options={"compaction.min.file-num": "2"})
    source = f"SELECT n, {', '.join(expressions())} FROM generate_series(1, {ROWS}) n"
    pg.run(f"INSERT INTO t {source} WHERE n <= 10")
    pg.run(f"INSERT INTO t {source} WHERE n > 10")
    # Java writes larger pages than we do.
    table.compact()
    conditions = ["true", "n IN (5, 7001, 7050, 19999)"]
    expected = [digest(pg, source, condition) for condition in conditions]

    peaks = {}
    for work_mem, temporary_files in (("1MB", 1), ("1GB", 0)):
        pg.set("work_mem", work_mem)
        assert [digest(pg, "SELECT * FROM t", condition) for condition in conditions] == expected
        with pg.transaction(end="ROLLBACK"):
            pg.run("DECLARE rows CURSOR FOR TABLE t")
            pg.run("MOVE 10000 IN rows")
            peaks[work_mem] = pg.value(MEMORY)
            assert pg.value(TEMPORARY_FILES) == temporary_files
        assert pg.value(TEMPORARY_FILES) == 0
    assert peaks["1MB"] < peaks["1GB"] - 10 * 2**20
