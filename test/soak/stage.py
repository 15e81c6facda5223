"""The tables of a soak, and the threads that act on them."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from soak.model import Model
from support.judge import Table
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.lake import Lake

POSTGRES_WRITERS = ["postgres 1", "postgres 2", "postgres 3"]
STREAMING_WRITER = "java stream"
BATCH_WRITER = "java batch"
OWNERS = [*POSTGRES_WRITERS, STREAMING_WRITER, BATCH_WRITER]

BUCKETS = 2
RENAME_STALL_MILLIS = 10
KEYS = 60


@dataclass(frozen=True)
class Layout:
    options: Mapping[str, str]
    is_keyed: bool = True
    # Each writer has partitions of its own, which it may overwrite.
    is_split_by_owner: bool = False
    # Each key has only one writer, so we can overrule the refusal to write beside the job.
    overrules_guard: bool = False
    # The table has had every key before, so nobody needs to pick a bucket.
    knows_all_keys: bool = False
    expires_days: bool = True

    @property
    def has_vectors(self) -> bool:
        return "deletion-vectors.enabled" in self.options

    @property
    def is_logged(self) -> bool:
        return "changelog-producer" in self.options

    @property
    def is_postponed(self) -> bool:
        return self.options.get("bucket") == "-2"


# The manual asks for the second, so that a write from before a rescale fails.
_FIXED = {"bucket": str(BUCKETS), "commit.discard-duplicate-files": "true"}
_DYNAMIC = {"dynamic-bucket.target-row-num": "40"}
_LOGGED = {"changelog-producer": "lookup", "changelog.time-retained": "7 d"}
# The manual allows our compaction of such a table only beside write-only jobs.
_VECTORS = DELETION_VECTORS | NO_COMPACTION | {"deletion-vectors.merge-on-read": "true"}

_LAYOUTS = {
    "evolving": Layout(DATA_EVOLUTION | DELETION_VECTORS, is_keyed=False),
    "plain": Layout(DELETION_VECTORS, is_keyed=False),
    "rewritten": Layout({}, is_keyed=False),
    "keyed": Layout(_FIXED, overrules_guard=True),
    "keyed_vectors": Layout(_FIXED | _VECTORS),
    "looked_up": Layout(_DYNAMIC | _VECTORS | _LOGGED, knows_all_keys=True, expires_days=False),
    "replaced": Layout(
        {"bucket": "2", "merge-engine": "partial-update"} | NO_COMPACTION | _LOGGED,
        expires_days=False,
    ),
    "postponed": Layout({"bucket": "-2"}),
    "overwritten": Layout(_DYNAMIC, is_split_by_owner=True, expires_days=False),
}


@dataclass(frozen=True)
class Subject:
    java: Table
    layout: Layout
    model: Model = field(default_factory=lambda: Model(OWNERS))

    @property
    def name(self) -> str:
        return self.java.name

    @property
    def is_keyed(self) -> bool:
        return self.layout.is_keyed


# One turn of an actor. It returns what it did, or None if that did not apply to the table.
Actor = Callable[[Subject, random.Random], str | None]


def _create_subject(lake: Lake, name: str, layout: Layout) -> Subject:
    table = lake.create(
        "day STRING, owner STRING, id BIGINT, value BIGINT",
        name=name,
        partitioned_by=["day", "owner"] if layout.is_split_by_owner else ["day"],
        primary_key=["day", "owner", "id"] if layout.is_keyed else [],
        options={**layout.options, "manifest.merge-min-count": "8"},
    )
    subject = Subject(table.with_parallelism(2).stalling(RENAME_STALL_MILLIS), layout)
    if layout.knows_all_keys:
        keys = itertools.product(subject.model.days(), OWNERS, range(KEYS))
        lake.pg.copy(name, [(*key, 0) for key in keys])
        lake.pg.run(f"DELETE FROM {name}")
    return subject


class Stage:
    def __init__(self, lake: Lake) -> None:
        self.subjects = [_create_subject(lake, *layout) for layout in _LAYOUTS.items()]
        self.outcomes: Counter[str] = Counter()
        self.numbers = itertools.count(1)
        self._turn_starts: dict[str, float] = {}
        self._lock = threading.Lock()
        self._failed = threading.Event()

    def horizon(self) -> float:
        """A time before every read and write that is under way, by a file system's coarse clock."""
        with self._lock:
            return min(self._turn_starts.values()) - 1

    def run(self, actors: Mapping[str, Actor], seconds: float, least_turns: int) -> None:
        """`least_turns` keeps a short run on a busy machine from showing nothing."""
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(len(actors)) as pool:
            threads = [
                pool.submit(self._repeat, name, actor, deadline, least_turns)
                for name, actor in actors.items()
            ]
        for thread in threads:
            thread.result()

    def _repeat(self, name: str, actor: Actor, deadline: float, turns_due: int) -> None:
        chance = random.Random()
        while not self._failed.is_set() and (turns_due > 0 or time.monotonic() < deadline):
            subject = chance.choice(self.subjects)
            with self._lock:
                self._turn_starts[name] = time.time()
            try:
                outcome = actor(subject, chance)
            except BaseException as failure:
                self._failed.set()
                failure.add_note(f'in a turn of "{name}" on table {subject.name}')
                raise
            with self._lock:
                del self._turn_starts[name]
                self.outcomes.update([f"{subject.name}: {outcome}"] if outcome else [])
            if outcome:
                turns_due -= 1
                time.sleep(chance.uniform(0, 0.1))
