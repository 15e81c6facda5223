"""Assertions about errors and about a table's files."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import psycopg
import pytest

from support.judge import Row, Table
from support.session import Message, Session
from support.store import Location

BAD_ARGUMENT = "22023"
BAD_CREDENTIALS = "28000"
BAD_OPTION = "HV00D"
CANCELLED = "57014"
CONFLICT = "40001"
DAMAGED = "XX001"
DISK_FULL = "53100"
DIVISION_BY_ZERO = "22012"
DUPLICATE_OBJECT = "42710"
IO_ERROR = "58030"
MISSING_COLUMN = "42703"
MISSING_FILE = "58P01"
MISSING_OBJECT = "42704"
MISSING_TABLE = "42P01"
NOT_IMPLEMENTED = "0A000"
NO_CONNECTION = "08006"
NO_PRIVILEGE = "42501"
OUTCOME_UNKNOWN = "08007"
OUT_OF_RANGE = "22003"
READ_ONLY = "25006"
SYNTAX_ERROR = "42601"
TERMINATED = "57P01"
WRONG_KIND = "42809"
WRONG_STATE = "55000"
WRONG_TYPE = "42804"

# A lost connection, an internal error, and running out of memory, stack or time.
_UNCLEAN = {"", "XX000", "53200", "54001", CANCELLED}


@contextmanager
def fails(sqlstate: str, *words: str) -> Iterator[list[Message]]:
    """The block raises this SQLSTATE, and the error has these words. Yields a list to hold it."""
    caught: list[Message] = []
    with pytest.raises(psycopg.Error) as raised:
        yield caught
    error = Message.of(raised.value.diag)
    caught.append(error)
    assert error.sqlstate == sqlstate, error
    for word in words:
        assert word.lower() in error.text.lower()


def clean_errors(pg: Session, table: Table, statements: Iterable[str]) -> list[Message]:
    """Runs statements on a damaged table. Each succeeds, or fails cleanly and names the table."""
    errors = []
    for statement in statements:
        try:
            pg.run(statement)
        except psycopg.Error as raised:
            error = Message.of(raised.diag)
            assert error.sqlstate not in _UNCLEAN, (statement, raised)
            assert f".{table.name}" in error.primary or f'"{table.name}"' in error.primary, error
            errors.append(error)
    return errors


def mentions_number(text: str, number: int) -> bool:
    """As a word of its own, not as part of a name, a path or a longer number."""
    return re.search(rf"(?<![\w/=.-]){number}(?![\w/-])", text) is not None


def wait_until(condition: Callable[[], Any], work: Future[Any], seconds: float = 60) -> Any:
    """Fails if the work ends first, or the time does."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert not work.done(), work.result()
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.002)
    return result


def published_kinds(pg: Session) -> list[str]:
    """Of the snapshots that the last commit made."""
    return [commit["commit_kind"] for commit in pg.call("last_commits")]


def progress(watcher: Session, pid: int) -> list[Row]:
    query = "SELECT relation::text, operation, steps_done, steps_total FROM paimon.progress"
    return watcher.rows(f"{query} WHERE pid = {pid} AND steps_done > 0")


def watch_and_cancel(watcher: Session, pid: int, work: Future[Any]) -> Row:
    """Returns the progress that the work showed before it was cancelled."""
    [shown] = wait_until(lambda: progress(watcher, pid), work)
    watcher.run(f"SELECT pg_cancel_backend({pid})")
    with fails(CANCELLED):
        work.result()
    return tuple(shown)


def files_of(table: Table) -> dict[Location, bytes]:
    return {path: path.read_bytes() for path in table.path.rglob("*") if path.is_file()}


@contextmanager
def unchanged(table: Table) -> Iterator[None]:
    """The block adds, removes and alters no file of the table."""
    before = files_of(table)
    yield
    after = files_of(table)
    assert after.keys() == before.keys()
    assert [path for path in before if after[path] != before[path]] == []
