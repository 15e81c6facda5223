"""What Java does. All of it runs in one JVM, since two can replace each other's snapshots."""

import random
import re
import time
from dataclasses import dataclass

from soak.model import Rows
from soak.stage import BATCH_WRITER, KEYS, OWNERS, STREAMING_WRITER, Stage, Subject
from support.judge import Change, JavaError
from support.judge.layouts import NO_COMPACTION

# How Java says that another commit came first. Anything else fails the soak.
_CONFLICT = re.compile(
    "conflicts detected|with a new bucket num|Total buckets of partition|strict-mode", re.IGNORECASE
)


def _require_conflict(error: JavaError) -> None:
    if not _CONFLICT.search(str(error)):
        raise error


def _read_a_replaced_file(subject: Subject, error: JavaError) -> bool:
    """A job remembers its files, and fails over once one has been compacted away and expired."""
    missing = re.search(r"FileNotFoundException: File '[^']*/(data-[^'/]*)'", str(error))
    return bool(missing and all(file.path.name != missing[1] for file in subject.java.data_files()))


def _let_others_in(chance: random.Random) -> None:
    time.sleep(chance.uniform(0, 0.1))


@dataclass
class Writer:
    stage: Stage
    streams: bool

    def __call__(self, subject: Subject, chance: random.Random) -> str:
        owner = STREAMING_WRITER if self.streams else BATCH_WRITER
        model = subject.model
        with model.writing(owner) as (days, rows):
            if subject.layout.is_postponed:
                # We fold one partition at a time, which would show a part of a wider commit.
                days = [chance.choice(days)]
            changes = self._change(subject, chance, owner, days, rows)
            model.propose(owner, rows)
            try:
                self._commit(subject, chance, changes)
            except JavaError as error:
                if not (self.streams and _read_a_replaced_file(subject, error)):
                    _require_conflict(error)
                if self.streams:
                    subject.java.stop_job()
                # A job commits its rows and then its compaction, so either may have failed.
                model.settle(owner, subject.java.read)
                return f"{owner}: conflict"
            model.acknowledge(owner)
            return owner

    def _change(
        self, subject: Subject, chance: random.Random, owner: str, days: list[str], rows: Rows
    ) -> list[Change]:
        changes = []
        can_delete = "merge-engine" not in subject.layout.options
        for _ in range(chance.randint(1, 20)):
            day, value = chance.choice(days), next(self.stage.numbers)
            number = chance.randrange(KEYS // 2) if subject.is_keyed else value
            if (day, number) in rows and can_delete and chance.random() < 0.5:
                changes.append(Change("-D", (day, owner, number, rows.pop((day, number)))))
            else:
                changes.append(Change("+I", (day, owner, number, value)))
                rows[day, number] = value
        return changes

    def _commit(self, subject: Subject, chance: random.Random, changes: list[Change]) -> None:
        if self.streams:
            subject.java.prepare_checkpoint(changes)
            _let_others_in(chance)
            subject.java.commit_checkpoint()
        else:
            prepared = subject.java.with_options(NO_COMPACTION).prepare_write(changes)
            _let_others_in(chance)
            prepared.commit()
        if subject.layout.is_postponed:
            _fold(subject, chance)


def _fold(subject: Subject, chance: random.Random) -> None:
    """Until none of the rows so far is pending, whoever has folded it."""
    while any(file.bucket == -2 for file in subject.java.data_files()):
        prepared = subject.java.prepare_fold()
        _let_others_in(chance)
        try:
            prepared.commit()
        except JavaError as error:
            _require_conflict(error)


def compact(subject: Subject, chance: random.Random) -> str | None:
    layout = subject.layout
    if subject.java.latest_snapshot_id() == 0 or layout.is_postponed:
        return None
    materializes = subject.name == "evolving" and chance.random() < 0.3
    prepare = (
        subject.java.prepare_materialization if materializes else subject.java.prepare_compaction
    )
    name = "java materialize" if materializes else "java compact"
    try:
        day, owner = chance.choice(subject.model.days()), chance.choice(OWNERS)
        prepared = prepare((day, owner) if layout.is_split_by_owner else (day,))
        _let_others_in(chance)
        prepared.commit()
    except JavaError as error:
        _require_conflict(error)
        return f"{name}: conflict"
    return name


def read(subject: Subject, _: random.Random) -> str:
    subject.model.check(subject.java.read)
    return "java read"
