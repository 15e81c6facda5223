"""What the tests of changes beside a streaming job share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from support.checks import WRONG_STATE, fails, unchanged
from support.judge import Table
from support.reclaiming import snapshot_ids
from support.session import Session


@contextmanager
def refused(table: Table, *words: str) -> Iterator[None]:
    with unchanged(table), fails(WRONG_STATE, "streaming job", *words):
        yield


@contextmanager
def job_stopped(pg: Session, table: Table) -> Iterator[None]:
    """The remedy that a refusal names."""
    pg.set("paimon_fdw.jobs_are_stopped", True)
    yield
    pg.set("paimon_fdw.jobs_are_stopped", False)
    assert not table.resume_job()


def job_user(table: Table) -> str:
    snapshots = map(table.snapshot, snapshot_ids(table))
    [user] = {each["commitUser"] for each in snapshots if each["commitIdentifier"] < 2**63 - 1}
    return str(user)


def backdate(table: Table, age: timedelta, folder: str = "snapshot") -> None:
    """Makes all snapshots, or all schemas, that much older."""
    for file in table.path.glob(f"{folder}/{folder}-*"):
        fields = json.loads(file.read_bytes())
        fields["timeMillis"] -= age // timedelta(milliseconds=1)
        file.write_text(json.dumps(fields))
