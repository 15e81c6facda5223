"""A pytest plugin by which several processes share one run, each with a server of its own.

All collect the same tests. A process takes the next file when it is free, by creating a file of
that name in the folder PAIMON_SHARD_QUEUE, which only one can do. The longer files go first, so
that the processes end together.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest


def _take(file: str) -> bool:
    try:
        Path(os.environ["PAIMON_SHARD_QUEUE"], file.replace("/", " ")).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _own_tests(session: pytest.Session) -> Iterator[pytest.Item]:
    files: dict[str, list[pytest.Item]] = {}
    for item in session.items:
        files.setdefault(item.nodeid.partition("::")[0], []).append(item)
    # The tests of faults are few and slow.
    for file in sorted(files, key=lambda file: ("faults/" not in file, -len(files[file]))):
        if _take(file):
            yield from files[file]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool | None:
    if session.testsfailed or session.config.option.collectonly:
        return None
    tests = _own_tests(session)
    item = next(tests, None)
    while item is not None:
        # The following test tells pytest which fixtures to keep.
        following = next(tests, None)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
        if session.shouldstop:
            raise session.Interrupted(session.shouldstop)
        item = following
    return True
