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

BUCKETS = 2
RENAME_STALL_MILLIS = 10

# The manual asks for the second, so that a write from before a rescale fails.
_KEYED = {"bucket": str(BUCKETS), "commit.discard-duplicate-files": "true"}
_LAYOUTS = {
    "evolving": DATA_EVOLUTION | DELETION_VECTORS,
    "plain": DELETION_VECTORS,
    "keyed": _KEYED,
    # The manual allows our compaction of such a table only beside write-only jobs.
    "keyed_vectors": _KEYED
    | DELETION_VECTORS
    | NO_COMPACTION
    | {"deletion-vectors.merge-on-read": "true"},
}


@dataclass(frozen=True)
class Subject:
    java: Table
    is_keyed: bool
    model: Model = field(
        default_factory=lambda: Model([*POSTGRES_WRITERS, STREAMING_WRITER, BATCH_WRITER])
    )

    @property
    def name(self) -> str:
        return self.java.name


# One turn of an actor. It returns what it did, or None if that did not apply to the table.
Actor = Callable[[Subject, random.Random], str | None]


def _create_subject(lake: Lake, name: str, options: Mapping[str, str]) -> Subject:
    is_keyed = "bucket" in options
    table = lake.create(
        "day STRING, owner STRING, id BIGINT, value BIGINT",
        name=name,
        partitioned_by=["day"],
        primary_key=["day", "owner", "id"] if is_keyed else [],
        options={**options, "manifest.merge-min-count": "8"},
    )
    return Subject(table.stalling(RENAME_STALL_MILLIS), is_keyed)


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
                self.outcomes.update([outcome] if outcome else [])
            if outcome:
                turns_due -= 1
                time.sleep(chance.uniform(0, 0.1))
