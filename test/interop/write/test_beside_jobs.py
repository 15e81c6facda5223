"""Random histories of our writes and a live job's. Of two commits to one key, the later wins."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import psycopg
import pytest

from support.checks import CONFLICT, WRONG_STATE, fails
from support.judge import Change, Row, in_order, replay, replay_upserts
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.lake import Lake
from support.seeds import SEEDS

NO_JOB, WRITE_ONLY, COMPACTOR, COMPACTING = "no job", "write-only", "compactor", "compacting"
COMPANIES = [NO_JOB, WRITE_ONLY, COMPACTOR, COMPACTING]
ALL = frozenset({"insert", "update", "delete"})
KEYS = range(8)
UNKNOWN_KEY = 100
STEPS = 20
MIN_COMMITS = 4

SUM = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}
LOOKUP = {"changelog-producer": "lookup"}
SMALL_BUCKETS = {"bucket": "-1", "dynamic-bucket.target-row-num": "3"}


@dataclass(frozen=True)
class Kind:
    """A kind of table, and the statements that it takes in each company."""

    options: Mapping[str, str]
    beside_compactor: frozenset[str] = ALL
    beside_compacting: frozenset[str] | None = frozenset()  # None if Java has no such job
    merge: Callable[[int, int], int] = lambda old, new: new
    job_deletes: bool = True
    spans_partitions: bool = False

    def allowed(self, company: str) -> frozenset[str] | None:
        limits = {COMPACTOR: self.beside_compactor, COMPACTING: self.beside_compacting}
        return limits.get(company, ALL)


INSERTS, DELETES = frozenset({"insert"}), frozenset({"delete"})
KINDS = {
    "plain": Kind({}, beside_compacting=DELETES),
    "input": Kind({"changelog-producer": "input", "bucket": "2"}, beside_compacting=DELETES),
    "sequence field": Kind({"sequence.field": "p"}, beside_compacting=DELETES),
    "ignore-delete": Kind(
        {"ignore-delete": "true"}, ALL - DELETES, ALL - DELETES, job_deletes=False
    ),
    "sum": Kind(SUM, INSERTS, merge=lambda old, new: old + new, job_deletes=False),
    "partial-update": Kind(
        {"merge-engine": "partial-update", "partial-update.remove-record-on-delete": "true"},
        INSERTS | DELETES,
    ),
    "lookup": Kind(LOOKUP),
    "vectors": Kind(DELETION_VECTORS | LOOKUP),
    "sum by lookup": Kind(SUM | LOOKUP, INSERTS, merge=int.__add__, job_deletes=False),
    "first-row": Kind(
        {"merge-engine": "first-row"}, INSERTS, merge=lambda old, new: old, job_deletes=False
    ),
    "full-compaction": Kind({"changelog-producer": "full-compaction"}),
    "snapshot-ordering": Kind({"sequence.snapshot-ordering": "true"}, beside_compacting=None),
    "dynamic": Kind(SMALL_BUCKETS, beside_compacting=DELETES),
    "cross-partition": Kind(SMALL_BUCKETS, beside_compacting=DELETES, spans_partitions=True),
    "postponed": Kind({"bucket": "-2"}, beside_compacting=None),
}


@dataclass
class Model:
    """The rows, as the commits so far have left them. Column p never changes for a key."""

    kind: Kind
    values: dict[int, int] = field(default_factory=dict)

    def write(self, key: int, value: int | None) -> None:
        if value is None:
            self.values.pop(key, None)
        else:
            old = self.values.get(key)
            self.values[key] = value if old is None else self.kind.merge(old, value)

    def rows(self) -> list[Row]:
        return in_order(row_of(key, value) for key, value in self.values.items())


def row_of(key: int, value: int) -> Row:
    return (key, key % 2, value)


class History:
    def __init__(self, lake: Lake, kind: Kind, company: str, seed: int) -> None:
        options = {"bucket": "1", "num-sorted-run.compaction-trigger": "3", **kind.options}
        if company in {WRITE_ONLY, COMPACTOR} or "sequence.snapshot-ordering" in options:
            options |= NO_COMPACTION
        self.lake, self.pg, self.kind, self.company = lake, lake.pg, kind, company
        self.options = options
        self.table = lake.create(
            "k INT, p INT, v INT",
            primary_key=["k"],
            partitioned_by=["p"] if kind.spans_partitions else [],
            options=options,
        )
        self.chance = random.Random(f"{seed} {company} {options}")
        self.model = Model(kind)
        self.in_flight: list[tuple[int, int | None]] | None = None
        self.last_value = 0
        self.commits = 0
        self.is_postponed = options["bucket"] == "-2"
        self.hides_new_files = (
            "deletion-vectors.enabled" in options
            or options.get("merge-engine") == "first-row"
            or options.get("changelog-producer") == "lookup"  # from point lookups only
        )

    def new_value(self) -> int:
        self.last_value += 1
        return self.last_value

    # Java's side.

    def prepare(self, keys: list[int], deletes: bool) -> None:
        """The job numbers these records now, and commits them later."""
        self.in_flight = [
            (key, None if deletes and self.chance.random() < 0.25 else self.new_value())
            for key in keys
        ]
        if self.company != NO_JOB:
            self.table.prepare_checkpoint(self.changes_in_flight())

    def changes_in_flight(self) -> list[Change]:
        assert self.in_flight is not None
        return [
            Change("-D" if value is None else "+I", row_of(key, value or 0))
            for key, value in self.in_flight
        ]

    def prepare_some(self) -> None:
        if self.in_flight is None:
            keys = self.chance.choices(KEYS, k=self.chance.randint(1, 3))
            self.prepare(keys, self.kind.job_deletes)

    def commit(self) -> set[int]:
        """Returns the keys that it wrote. With no job, a batch job writes them."""
        self.prepare_some()
        assert self.in_flight is not None
        if self.company == NO_JOB:
            self.table.write(self.changes_in_flight())
        else:
            self.table.commit_checkpoint()
        records, self.in_flight = self.in_flight, None
        for key, value in records:
            self.model.write(key, value)
        return {key for key, _ in records}

    def restart(self) -> None:
        if self.in_flight is not None:
            self.commit()
        if self.company != NO_JOB:
            assert not self.table.resume_job()

    def compact(self) -> None:
        if self.company == COMPACTOR and self.is_postponed:
            self.table.prepare_fold().commit(stream_checkpoint=self.new_value())
        elif self.company == COMPACTOR:
            self.table.compactor_checkpoint()
        elif self.company != COMPACTING:
            self.pg.call("compact", "t")

    # Ours.

    def run_statement(self, verb: str, keys: list[int], model: Model) -> set[int]:
        """Returns the keys that it wrote."""
        value = self.new_value()
        if verb == "insert":
            self.pg.insert("t", [row_of(key, value) for key in keys])
            for key in keys:
                model.write(key, value)
            return set(keys)
        found = model.values.keys() & keys
        action = f"UPDATE t SET v = v + {value}" if verb == "update" else "DELETE FROM t"
        assert self.pg.run(f"{action} WHERE k = ANY('{set(keys)}')") == len(found)
        for key in found:
            if verb == "update":
                model.values[key] += value
            else:
                del model.values[key]
        return found

    def choose_statement(self, model: Model, verbs: frozenset[str]) -> tuple[str, list[int]]:
        verb = self.chance.choice(sorted(verbs))
        keys = self.chance.sample(KEYS, self.chance.choice([1, 1, 2, len(KEYS)]))
        if verb == "insert" and self.kind.spans_partitions and self.company != NO_JOB:
            keys = [key for key in keys if key in model.values]
        return (verb, keys) if keys else self.choose_statement(model, verbs - INSERTS)

    def transact(self, verbs: frozenset[str]) -> None:
        """It fails if Java commits one of its keys meanwhile, and else only for want of room."""
        if "ignore-delete" in self.options and verbs == ALL:
            verbs = self.chance.choice([DELETES, ALL - DELETES])  # streams would miss the records
        ours = Model(self.kind, dict(self.model.values))
        written: set[int] = set()
        used = set()
        theirs: set[int] = set()
        error = None
        try:
            with self.pg.transaction():
                for _ in range(self.chance.choice([1, 1, 3])):
                    verb, keys = self.choose_statement(ours, verbs)
                    changed = self.run_statement(verb, keys, ours)
                    written |= changed
                    used |= {verb} if changed else set()
                if self.chance.random() < 0.3:
                    theirs = self.commit()
                    if self.company == COMPACTOR and not self.is_postponed:
                        self.compact()
        except psycopg.Error as raised:
            error = raised.diag
        is_blind = "sequence.snapshot-ordering" in self.options and "update" not in used
        if error is not None:
            assert error.sqlstate == CONFLICT, error.message_primary
            assert self.explains(error.message_detail or "", written & theirs, bool(theirs))
            return
        assert is_blind or not written & theirs, "a conflict went unnoticed"
        self.commits += bool(written)
        for key in written:
            self.model.values.pop(key, None)
            if key in ours.values:
                self.model.values[key] = ours.values[key]

    def explains(self, detail: str, shared_keys: set[int], java_committed: bool) -> bool:
        if "No sequence number" in detail:
            return self.company in {COMPACTOR, COMPACTING}
        # Where no job runs, a write may rely on more than its keys.
        return bool(shared_keys) or (java_committed and self.company == NO_JOB)

    # Checks.

    def check_rows(self) -> None:
        if self.is_postponed or (self.hides_new_files and self.company != NO_JOB):
            if self.chance.random() < 0.5:
                return
            self.compact()
        expected = self.model.rows()
        assert self.pg.rows("TABLE t") == expected
        assert self.table.read() == expected
        if self.lookups_are_exact():
            assert self.table.look_up((key,) for key in KEYS) == expected

    def lookups_are_exact(self) -> bool:
        """Java's lookup neither merges records, nor heeds vectors, nor goes by a sequence field."""
        unfit = {"merge-engine", "deletion-vectors.enabled", "sequence.field"}
        return not (
            unfit & self.options.keys() or self.kind.spans_partitions or self.company == COMPACTING
        )

    def check_stream(self) -> None:
        producer = self.options.get("changelog-producer")
        if producer in {"lookup", "full-compaction"}:
            assert replay(self.table.stream(1), key=[0]) == self.model.rows()
        elif not {"merge-engine", "ignore-delete"} & self.options.keys():
            assert replay_upserts(self.table.stream(1), key=[0]) == self.model.rows()

    def check_verdicts(self, allowed: frozenset[str]) -> None:
        verdicts = {row["operation"]: row for row in self.pg.call("capabilities", "t")}
        assert {verb for verb in ALL if verdicts[verb]["allowed"]} == allowed
        for verb in ALL - allowed:
            with fails(WRONG_STATE, "streaming job") as caught:
                self.run_statement(verb, list(KEYS), Model(self.kind, dict(self.model.values)))
            assert caught[0].hint == verdicts[verb]["remedy"]
        if "insert" in allowed and self.options["bucket"] == "-1" and self.company != NO_JOB:
            with fails(WRONG_STATE, "streaming job") as caught:
                self.pg.insert("t", [row_of(UNKNOWN_KEY, 0)])
            assert caught[0].hint == verdicts["insert"]["remedy"]

    def play(self, allowed: frozenset[str]) -> None:
        for _ in range(3):
            self.prepare(list(KEYS), deletes=False)
            self.commit()
        if self.company == COMPACTOR:
            self.compact()
        self.check_verdicts(allowed)
        for number in range(10 * STEPS if allowed else 0):
            if number >= STEPS and self.commits >= MIN_COMMITS:
                break
            step = self.chance.random()
            if step < 0.45:
                if self.chance.random() < 0.5:
                    self.prepare_some()
                self.transact(allowed)
                self.check_rows()
            elif step < 0.85:
                self.commit()
            elif step < 0.92:
                self.restart()
            else:
                self.compact()
        self.commit()
        self.compact()
        assert self.pg.rows("TABLE t") == self.table.read() == self.model.rows()
        if self.company in {NO_JOB, WRITE_ONLY}:
            self.lake.confirm(self.table)  # else a delete may tie, which the older release misreads
        self.check_stream()
        assert self.commits >= MIN_COMMITS or not allowed
        for warning in self.pg.take_messages("WARNING"):
            assert "may not be visible" not in warning.primary, warning


CELLS = [
    (name, company)
    for name, kind in KINDS.items()
    for company in COMPANIES
    if kind.allowed(company) is not None
]


@pytest.mark.parametrize("seed", SEEDS[: max(len(SEEDS) // 2, 1)])
@pytest.mark.parametrize(("name", "company"), CELLS)
def test_the_later_commit_wins(lake, name, company, seed):
    history = History(lake, KINDS[name], company, seed)
    try:
        history.play(KINDS[name].allowed(company) or frozenset())
    finally:
        history.table.stop_compactor()
