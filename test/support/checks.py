"""Assertions about errors and about a table's files."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import psycopg
import pytest

from support.judge import Row, Table
from support.session import Message, Session
from support.store import Location

BAD_ARGUMENT = "22023"
CANCELLED = "57014"
CONFLICT = "40001"
DAMAGED = "XX001"
DIVISION_BY_ZERO = "22012"
MISSING_FILE = "58P01"
MISSING_TABLE = "42P01"
NO_CONNECTION = "08006"
NO_PRIVILEGE = "42501"
NOT_IMPLEMENTED = "0A000"
OUTCOME_UNKNOWN = "08007"
READ_ONLY = "25006"
SYNTAX_ERROR = "42601"
WRONG_STATE = "55000"


@contextmanager
def fails(sqlstate: str | tuple[str, ...] | None, *words: str) -> Iterator[list[Message]]:
    """The block raises this SQLSTATE, and the error has these words. Yields a list to hold it.

    None stands for any error but an internal one or a lost connection.
    """
    caught: list[Message] = []
    with pytest.raises(psycopg.Error) as raised:
        yield caught
    error = Message.of(raised.value.diag)
    caught.append(error)
    if sqlstate is None:
        assert error.sqlstate not in ("", "XX000"), raised.value
    else:
        assert error.sqlstate in ([sqlstate] if isinstance(sqlstate, str) else sqlstate), error
    for word in words:
        assert word.lower() in error.text.lower()


def mentions_number(text: str, number: int) -> bool:
    """As a word of its own, not as part of a name, a path or a longer number."""
    return re.search(rf"(?<![\w/=.-]){number}(?![\w/-])", text) is not None


def wait_until(condition: Callable[[], Any], work: Future[Any]) -> Any:
    while not (result := condition()):
        assert not work.done(), work.result()
        time.sleep(0.002)
    return result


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
