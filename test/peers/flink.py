"""A JVM with a Flink cluster in it, and the jobs that a test runs there."""

import itertools
import json
import subprocess
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from support import PROJECT
from support.judge import Change, JavaError, Judge, Row, Table, in_order
from support.judge.jvm import class_path

_HERE = Path(__file__).parent

# Only a test that fails waits this long.
_PATIENCE_SECONDS = 120

# A job that restarts this often without getting on is taken to do so for ever.
_RESTARTS_OF_A_LOOP = 4

_BATCH = {"parallelism.default": "1", "execution.runtime-mode": "BATCH"}
_STREAMING = {
    "parallelism.default": "1",
    "execution.runtime-mode": "STREAMING",
    # Never by the clock: a test triggers each checkpoint, and so orders the commits.
    "execution.checkpointing.interval": "10000 d",
    "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": "1000",
    "restart-strategy.fixed-delay.delay": "100 ms",
    "table.exec.sink.upsert-materialize": "NONE",
}
_HINTS = {"continuous.discovery-interval": "100 ms", "scan.infer-parallelism": "false"}

_job_numbers = itertools.count(1)


class CrashLoopError(Exception):
    """The message has the stack trace of the job's last failure."""


def wait_for(condition: Callable[[], Any], describe: Callable[[], str]) -> Any:
    """Returns the condition's first true value."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)
    return value


class Flink(Judge):
    """The connector has all of Paimon in it, so this JVM also answers as any judge does."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "flink.log"
        self.jobs: list[Job] = []
        super().__init__()
        self._address = self.ask("Cluster.start")

    def _jvm_arguments(self) -> list[str]:
        with (_HERE / "jars.txt").open() as listed:
            fetch = PROJECT / "test/harness/jar-classpath"
            jars = subprocess.check_output(fetch, stdin=listed, text=True).strip()
        classes = class_path(jars, sorted(_HERE.glob("java/*.java")))
        return [
            f"--class-path={_HERE / 'resources'}:{classes}",
            "-Xmx2g",
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            f"-Dorg.slf4j.simpleLogger.logFile={self.log}",
        ]

    def rest(self, path: str) -> Any:
        with urllib.request.urlopen(f"{self._address}{path}") as reply:
            return json.load(reply)

    def select(self, table: Table) -> list[Row]:
        """Sorted rows, by a batch query."""
        query = Reader(self, table, settings=_BATCH)
        query.wait_until_finished()
        return query.rows()

    def compact(self, table: Table) -> None:
        """By a batch job."""
        Compactor(self, table, settings=_BATCH).wait_until_finished()

    def cancel_jobs(self) -> None:
        while self.jobs:
            self.jobs.pop().cancel()

    def __exit__(self, *exception: object) -> None:
        self.ask("Cluster.shutDown")
        super().__exit__(*exception)


@dataclass(frozen=True)
class Status:
    running: bool  # every task is, so the job has recovered from its checkpoint
    ended: bool
    restarts: int
    failure: str


class Job:
    """It keeps its name and its state from one submission to the next."""

    submission: str

    def __init__(
        self,
        flink: Flink,
        table: Table,
        hints: Mapping[str, str] | None = None,
        settings: Mapping[str, str] = _STREAMING,
    ) -> None:
        self.flink = flink
        self.table = table
        self.name = f"job-{next(_job_numbers)}"
        self._hints = _HINTS | dict(hints or {})
        self._settings = settings
        self._savepoint: str | None = None
        self.submit()
        flink.jobs.append(self)

    def submit(self) -> None:
        """With the table's options as they are now, from the savepoint if it has left one."""
        self.id = self.table.ask(
            self.submission,
            name=self.name,
            hints=self._hints,
            settings=self._settings,
            savepoint=self._savepoint,
        )

    def _ask(self, operation: str, **arguments: object) -> Any:
        return self.flink.ask(operation, job=self.id, name=self.name, **arguments)

    def status(self) -> Status:
        return Status(**self._ask("Cluster.status"))

    @property
    def restarts(self) -> int:
        """Of this submission."""
        return self.status().restarts

    def last_failure(self) -> str:
        history = self.flink.rest(f"/jobs/{self.id}/exceptions")["exceptionHistory"]["entries"]
        return str(history[0]["stacktrace"]) if history else ""

    def restored_checkpoint(self) -> int:
        """What the web interface shows as its latest restore."""
        return int(self.flink.rest(f"/jobs/{self.id}/checkpoints")["latest"]["restored"]["id"])

    def _watch(self) -> Callable[[], Status]:
        """Returns a status() that raises once the job has ended, or has begun to loop."""
        limit = self.restarts + _RESTARTS_OF_A_LOOP

        def status() -> Status:
            now = self.status()
            assert not now.ended, now.failure
            if now.restarts >= limit:
                raise CrashLoopError(self.last_failure())
            return now

        return status

    def _wait_for(self, condition: Callable[[], object]) -> None:
        wait_for(condition, lambda: f"{self.name} is stuck: {self.status()}")

    def wait_until_finished(self) -> None:
        self._wait_for(lambda: self.status().ended)
        assert not self.status().failure, self.status().failure

    def _has_read_its_input(self) -> bool:
        return True

    def _count_commits(self) -> int | None:
        """None for a job that commits nothing."""
        return None

    def checkpoint(self) -> None:
        """Completes one, across any restarts, and waits until the job has committed it."""
        status = self._watch()

        def attempt() -> bool:
            before = status()
            if not (before.running and self._has_read_its_input()):
                return False
            commits = self._count_commits()
            try:
                self._ask("Cluster.checkpoint")
            except JavaError:
                return False
            # After a conflict, it is the recovery that finishes with this checkpoint.
            self._wait_for(
                lambda: status().running and (commits is None or self._count_commits() != commits)
            )
            return self._has_read_its_input()

        self._wait_for(attempt)

    def stop(self) -> None:
        """With a savepoint."""
        status = self._watch()
        self._wait_for(lambda: status().running and self._has_read_its_input())
        self._savepoint = self._ask("Cluster.stop", folder=self.flink.folder.as_uri())
        self._wait_for(lambda: self.status().ended)

    def submit_afresh(self) -> None:
        """Without its state."""
        self.cancel()
        self._savepoint = None
        self.submit()

    def wait_until_looping(self) -> str:
        """Returns the stack trace of a failure."""
        limit = self.restarts + _RESTARTS_OF_A_LOOP
        self._wait_for(lambda: self.restarts >= limit)
        return self.last_failure()

    def cancel(self) -> None:
        if not self.status().ended:
            self._ask("Cluster.cancel")
            self._wait_for(lambda: self.status().ended)


class CommittingJob(Job):
    def _count_commits(self) -> int:
        return int(self._ask("CommitCounter.count"))

    @property
    def commit_user(self) -> str:
        return str(self._ask("CommitCounter.user"))

    def compactions(self) -> list[int]:
        """The ids of its COMPACT snapshots that have not expired."""
        snapshots = self.table.system("snapshots").read("snapshot_id", "commit_user", "commit_kind")
        return [row[0] for row in snapshots if row[1:] == (self.commit_user, "COMPACT")]


class Compactor(CommittingJob):
    """A dedicated compaction job."""

    submission = "Jobs.compact"

    def catch_up(self) -> None:
        """Takes checkpoints until a table that compacts by lookup has no file at level 0."""

        def has_caught_up() -> bool:
            self.checkpoint()
            return all(level > 0 for (level,) in self.table.system("files").read("level"))

        self._wait_for(has_caught_up)


class Writer(CommittingJob):
    """INSERT INTO the table, from a topic that the test fills."""

    submission = "Jobs.write"

    def send(self, rows: Iterable[Row | Change]) -> None:
        changes = [row if isinstance(row, Change) else Change("+I", row) for row in rows]
        self._ask("Feed.send", records=[[change.kind, *change.row] for change in changes])

    def commit(self, rows: Iterable[Row | Change]) -> Self:
        self.send(rows)
        self.checkpoint()
        return self

    def fail_over(self) -> None:
        """A task fails, and the job recovers from its last checkpoint."""
        status = self._watch()
        self._wait_for(lambda: status().running)
        restarts = self.restarts
        self._ask("Feed.failOnce")
        self._wait_for(lambda: (now := status()).running and now.restarts > restarts)

    def _has_read_its_input(self) -> bool:
        return bool(self._ask("Feed.lag") == 0)


class Reader(Job):
    """SELECT * FROM the table."""

    submission = "Jobs.read"

    def changes(self) -> list[Change]:
        return [Change(kind, tuple(row)) for kind, *row in self._ask("Output.read")]

    def rows(self) -> list[Row]:
        """The copy of the table that its changes add up to. Sorted."""
        counts: Counter[Row] = Counter()
        for change in self.changes():
            counts[change.row] += 1 if change.kind.startswith("+") else -1
        unmatched = [("retracted, but never added", repr(row)) for row in -counts]
        return in_order(counts.elements()) + unmatched

    def expect(self, rows: Iterable[Row]) -> None:
        """Waits until its copy is these rows."""
        expected = in_order(rows)
        status = self._watch()

        def describe() -> str:
            got, wanted = Counter(self.rows()), Counter(expected)
            return f"the stream lacks {list(wanted - got)}, and has {list(got - wanted)} too"

        wait_for(lambda: status().running and self.rows() == expected, describe)
