"""What the PostgreSQL connections do. Any error but a conflict fails the soak."""

import random
from dataclasses import dataclass
from datetime import UTC, datetime

from psycopg.errors import SerializationFailure, TransactionResolutionUnknown

from soak.model import Rows
from soak.stage import BUCKETS, KEYS, Stage, Subject
from support.session import Session, literal


@dataclass
class Writer:
    stage: Stage
    pg: Session
    owner: str

    def __call__(self, subject: Subject, chance: random.Random) -> str:
        kinds = [self.insert, self.insert, self.delete, self.update]
        change = chance.choice(kinds + [self.overwrite] * 2 * subject.layout.is_split_by_owner)
        level = chance.choice(["READ COMMITTED", "READ COMMITTED", "REPEATABLE READ"])
        model = subject.model
        with model.writing(self.owner) as (days, rows):
            self.pg.run(f"BEGIN ISOLATION LEVEL {level}")
            if subject.layout.overrules_guard:
                self.pg.run("SET LOCAL paimon_fdw.jobs_are_stopped = on")
            change(subject, chance, days, rows)
            if chance.random() < 0.5:
                mixes = subject.is_keyed and change != self.overwrite
                (chance.choice(kinds) if mixes else change)(subject, chance, days, rows)
            if chance.random() < 0.2:
                self.pg.run("SAVEPOINT regretted")
                change(subject, chance, days, dict(rows))
                self.pg.run("ROLLBACK TO regretted")
            if chance.random() < 0.1:
                self.pg.run("ROLLBACK")
                return "postgres rollback"

            model.propose(self.owner, rows)
            try:
                self.pg.run("COMMIT")
            except SerializationFailure:
                model.withdraw(self.owner)
                return f"postgres {change.__name__}: conflict"
            except TransactionResolutionUnknown:
                model.settle(self.owner, lambda: self.pg.rows(f"TABLE {subject.name}"))
                return f"postgres {change.__name__}: replaced by Java"
            model.acknowledge(self.owner)
            return f"postgres {change.__name__}"

    def insert(self, subject: Subject, chance: random.Random, days: list[str], rows: Rows) -> None:
        numbers = self.stage.numbers
        added = {
            (chance.choice(days), chance.randrange(KEYS) if subject.is_keyed else next(numbers)): n
            for n in [next(numbers)] * chance.randint(1, 20)
        }
        send = chance.choice([self.pg.insert, self.pg.copy])
        send(subject.name, [(day, self.owner, n, value) for (day, n), value in added.items()])
        rows |= added

    def overwrite(
        self, subject: Subject, chance: random.Random, days: list[str], rows: Rows
    ) -> None:
        day = chance.choice(days)
        partition = {"day": day, "owner": self.owner}
        self.pg.call("drop_partition", subject.name, partition, if_exists=True)
        for key in [key for key in rows if key[0] == day]:
            del rows[key]
        self.insert(subject, chance, [day], rows)

    def delete(self, subject: Subject, chance: random.Random, days: list[str], rows: Rows) -> None:
        condition, chosen = self._choose(chance, days, rows)
        self.pg.set("paimon_fdw.delete_tolerates_inserts", chance.random() < 0.5)
        if subject.is_keyed or not subject.layout.has_vectors or chance.random() < 0.5:
            count = self.pg.run(f"DELETE FROM {subject.name} WHERE {condition}")
        else:
            count = self.pg.delete_where(subject.name, condition)
        _check_count(subject, count, chosen)
        for key in chosen:
            del rows[key]

    def update(self, subject: Subject, chance: random.Random, days: list[str], rows: Rows) -> None:
        condition, chosen = self._choose(chance, days, rows)
        count = self.pg.run(f"UPDATE {subject.name} SET value = value + 1 WHERE {condition}")
        _check_count(subject, count, chosen)
        rows |= {key: value + 1 for key, value in chosen.items()}

    def _choose(self, chance: random.Random, days: list[str], rows: Rows) -> tuple[str, Rows]:
        day, remainder = chance.choice(days), chance.randrange(3)
        condition = f"owner = {literal(self.owner)} AND day = '{day}' AND id % 3 = {remainder}"
        return condition, {k: v for k, v in rows.items() if (k[0], k[1] % 3) == (day, remainder)}


def _check_count(subject: Subject, count: int, chosen: Rows) -> None:
    if all(day in subject.model.days() for day, _ in chosen):
        assert count == len(chosen), f"changed {count} rows, and not {sorted(chosen)}"


@dataclass
class Keeper:
    """Runs the functions that maintain a table."""

    stage: Stage
    pg: Session

    def __call__(self, subject: Subject, chance: random.Random) -> str | None:
        layout = subject.layout
        chores = {
            self.compact: 4,
            self.rescale: 3 * ("commit.discard-duplicate-files" in layout.options),
            self.materialize: 2 * layout.has_vectors,
            self.expire_partitions: 1 * layout.expires_days,
            self.expire_snapshots: 2,
            self.remove_orphan_files: 1,
        }
        [chore] = chance.choices(list(chores), list(chores.values()))
        try:
            chore(subject, chance)
        except SerializationFailure:
            return f"postgres {chore.__name__}: conflict"
        except TransactionResolutionUnknown:
            return f"postgres {chore.__name__}: replaced by Java"
        return f"postgres {chore.__name__}"

    def compact(self, subject: Subject, _: random.Random) -> None:
        self.pg.call("compact", subject.name, force=subject.layout.overrules_guard)

    def materialize(self, subject: Subject, _: random.Random) -> None:
        self.pg.call("materialize_deletion_vectors", subject.name)

    def rescale(self, subject: Subject, chance: random.Random) -> None:
        """Java cannot write a partition of another count, so they soon get the table's back."""
        for count in (chance.choice([1, 3, 4]), BUCKETS):
            self.pg.call("rescale", subject.name, bucket_num=count, force=True)

    def expire_partitions(self, subject: Subject, _: random.Random) -> None:
        subject.model.expire_a_day(
            lambda day: self.pg.call(
                "expire_partitions", subject.name, "1 h", reference_time=f"{day} 00:00+00"
            )
        )

    def expire_snapshots(self, subject: Subject, _: random.Random) -> None:
        self.pg.call(
            "expire_snapshots", subject.name, self._horizon(), retain_min=1, max_deletes=1000
        )

    def remove_orphan_files(self, subject: Subject, _: random.Random) -> None:
        if subject.java.latest_snapshot_id() > 0:
            self.pg.call("remove_orphan_files", subject.name, self._horizon())

    def _horizon(self) -> datetime:
        return datetime.fromtimestamp(self.stage.horizon(), UTC)


@dataclass
class Reader:
    pg: Session

    def __call__(self, subject: Subject, chance: random.Random) -> str:
        self.pg.prefer_parallel_plans(chance.choice([0, 0, 0, 2]))
        subject.model.check(lambda: self.pg.rows(f"TABLE {subject.name}"))
        return "postgres read"
