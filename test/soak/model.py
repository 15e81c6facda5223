"""What a read of a table may return while it is being changed.

Each row belongs to one writer, who changes it one transaction at a time. So a writer's rows go
through a known series of versions, and a read must show, whole, a version that was current at some
moment while it ran. Writers still share partitions, buckets and files.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, timedelta

from support.judge import Row

LIVE_DAYS = 3

Key = tuple[str, int]
Rows = dict[Key, int]


def day_name(day: int) -> str:
    return str(date(2024, 1, 1) + timedelta(days=day))


@dataclass
class History:
    versions: list[Rows] = field(default_factory=lambda: [{}])
    # The versions after this one are being committed.
    current: int = 0


class Model:
    """Rows are (day, owner, id, value). Days expire oldest first."""

    def __init__(self, owners: list[str]) -> None:
        self._lock = threading.Lock()
        self._histories = {owner: History() for owner in owners}
        self._first_day = 0
        # The days before this one are gone for good. Those up to _first_day may be in any state.
        self._first_surviving_day = 0
        self._first_days_in_use: Counter[int] = Counter()

    def days(self) -> list[str]:
        first = self._first_day
        return [day_name(first + n) for n in range(LIVE_DAYS)]

    @contextmanager
    def writing(self, owner: str) -> Iterator[tuple[list[str], Rows]]:
        """Yields the days that may be written, and a copy of the owner's rows in them."""
        with self._lock:
            first, days = self._first_day, self.days()
            self._first_days_in_use[first] += 1
        history = self._histories[owner]
        yield days, _from_day(history.versions[history.current], days[0])
        with self._lock:
            self._first_days_in_use[first] -= 1

    def propose(self, owner: str, rows: Rows) -> None:
        """Call this just before committing."""
        with self._lock:
            self._histories[owner].versions.append(rows)

    def acknowledge(self, owner: str) -> None:
        with self._lock:
            history = self._histories[owner]
            history.current = len(history.versions) - 1

    def withdraw(self, owner: str) -> None:
        """The proposal was refused, so nobody may ever have seen it."""
        with self._lock:
            history = self._histories[owner]
            del history.versions[history.current + 1 :]

    def settle(self, owner: str, read: Callable[[], list[Row]]) -> None:
        """The proposal's outcome is unknown. It must have happened wholly or not at all."""
        self.propose(owner, self.check(read)[owner])
        self.acknowledge(owner)

    def expire_a_day(self, expire_before: Callable[[str], object]) -> None:
        with self._lock:
            self._first_day += 1
            first = self._first_day
            # A write that is under way may make an expired partition again.
            unwritten = min([first, *(+self._first_days_in_use)])
        expire_before(day_name(first))
        with self._lock:
            self._first_surviving_day = max(self._first_surviving_day, unwritten)

    def check(self, read: Callable[[], list[Row]]) -> dict[str, Rows]:
        """Returns what was read, by owner."""
        with self._lock:
            surviving = day_name(self._first_surviving_day)
            oldest = {owner: history.current for owner, history in self._histories.items()}
        rows = read()
        with self._lock:
            first = day_name(self._first_day)
            allowed = {owner: self._histories[owner].versions[at:] for owner, at in oldest.items()}

        found: dict[str, Rows] = {owner: {} for owner in allowed}
        for day, owner, number, value in rows:
            assert day >= surviving, f"the expired partition {day} is back"
            assert (day, number) not in found[owner], f"{day, owner, number} appears twice"
            found[owner][day, number] = value
        for owner, versions in allowed.items():
            seen = _from_day(found[owner], first)
            candidates = [_from_day(version, first) for version in versions]
            assert seen in candidates, f"rows of {owner}: {_difference(seen, candidates)}"
        return found


def _from_day(rows: Rows, first: str) -> Rows:
    return {key: value for key, value in rows.items() if key[0] >= first}


def _difference(seen: Rows, candidates: list[Rows]) -> str:
    nearest = min(candidates, key=lambda rows: len(rows.items() ^ seen.items()))
    lost, extra = nearest.items() - seen.items(), seen.items() - nearest.items()
    return f"lost {sorted(lost)}, unexpected {sorted(extra)}"
