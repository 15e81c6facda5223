"""Who sees running work, and where."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.checks import wait_until

LOCK = 4711


@contextmanager
def halted(pg, watcher, work):
    """The work stands still before its second row."""
    pg.run(f"""
        CREATE FUNCTION halt() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            PERFORM pg_advisory_xact_lock({LOCK}) WHERE new.n = 2;
            RETURN new;
        END $$;
        CREATE TRIGGER halt BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION halt()""")
    pid = pg.connection.info.backend_pid
    with ThreadPoolExecutor() as pool:
        watcher.run(f"SELECT pg_advisory_lock({LOCK})")
        try:
            running = pool.submit(work)
            wait_until(lambda: watcher.value(f"SELECT pg_blocking_pids({pid})"), running)
            yield
        finally:
            watcher.run("SELECT pg_advisory_unlock_all()")
    running.result()


@pytest.mark.parametrize("method", ["insert", "copy"])
def test_only_a_copy_shows_as_one(lake, pg, other_pg, role, method):
    lake.create("n INT")
    ours = f"pid = {pg.connection.info.backend_pid}"
    shown = f"SELECT relation::text, operation FROM paimon.progress WHERE {ours}"
    with halted(pg, other_pg, lambda: getattr(pg, method)("t", [(1,), (2,)])):
        assert other_pg.rows(shown) == [("t", "write")]
        copies = other_pg.column(f"SELECT command FROM pg_stat_progress_copy WHERE {ours}")
        assert copies == (["COPY FROM"] if method == "copy" else [])

        other_pg.run(f"SET ROLE {role}")
        assert other_pg.rows(shown) == []
        other_pg.run(f"RESET ROLE; GRANT pg_read_all_stats TO {role}; SET ROLE {role}")
        assert other_pg.rows(shown) == [("t", "write")]
    assert other_pg.rows(shown) == []
