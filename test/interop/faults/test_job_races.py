"""A write-only job commits while our COMMIT is held at one call or another."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.checks import CONFLICT, fails, wait_until
from support.faults import Fault
from support.judge import replay
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.tables import create_keyed

pytestmark = pytest.mark.local_files


def run_with_stops(
    faulty, lake, statement, *stops: tuple[Callable[[], bool], Callable[[], object]]
):
    """Goes from call to call. At the first at which a stop's condition holds, its action runs."""
    control = faulty.control
    with ThreadPoolExecutor() as pool, faulty.injecting(lake.warehouse, Fault.PAUSE):
        work = pool.submit(lake.pg.run, statement)
        for is_due, act in stops:
            while wait_until(lambda: control.calls > control.target, work) and not is_due():
                control.target += 1
            act()
    return work.result()


@pytest.mark.parametrize(
    "options", [{}, DELETION_VECTORS | {"changelog-producer": "lookup"}], ids=["plain", "lookup"]
)
def test_the_job_commits_our_key_before_its_number_is_lowered(faulty, faulty_lake, options):
    table = create_keyed(faulty_lake, options=NO_COMPACTION | options)
    first = table.checkpoint([(1, "job"), (2, "job"), (3, "job")])
    with faulty_lake.pg.transaction():
        faulty_lake.pg.run("UPDATE t SET v = 'once'")
        faulty_lake.pg.run("UPDATE t SET v = 'twice'")
        stop = (lambda: table.latest_snapshot_id() > first, lambda: table.checkpoint([(3, "last")]))
        run_with_stops(faulty, faulty_lake, "COMMIT AND CHAIN", stop)
    assert faulty_lake.pg.take_messages("WARNING") == []
    assert table.latest_snapshot_id() == first + 3
    faulty_lake.pg.call("compact", "t")
    rows = [(1, "twice"), (2, "twice"), (3, "last")]
    faulty_lake.confirm(table, rows)
    if options:
        assert replay(table.stream(1), key=[0]) == rows


def test_each_attempt_searches_what_the_job_has_committed_since_the_last(faulty, faulty_lake):
    table = create_keyed(faulty_lake, options=NO_COMPACTION)
    table.checkpoint([(k, "job") for k in range(5)])

    def race(value, keys):
        """The job takes the snapshot id of each attempt, once that has begun its manifests."""
        seen = set(table.path.glob("manifest/*"))

        def commit(key):
            table.checkpoint([(key, "again")])
            seen.update(table.path.glob("manifest/*"))

        def has_new_list():
            return not seen.issuperset(table.path.glob("manifest/manifest-list-*"))

        def is_between_attempts():
            return not all(path.exists() for path in seen)

        def forget_removed():
            seen.intersection_update(table.path.glob("manifest/*"))

        stops = []
        for key in keys:
            stops += [(is_between_attempts, forget_removed)] if stops else []
            stops.append((has_new_list, lambda key=key: commit(key)))
        run_with_stops(faulty, faulty_lake, f"UPDATE t SET v = '{value}' WHERE k < 2", *stops)

    race("ours", [2, 3])
    with fails(CONFLICT, "one of its keys"):
        race("lost", [4, 1])
    faulty_lake.confirm(table, [(0, "ours"), *((k, "again") for k in range(1, 5))])
