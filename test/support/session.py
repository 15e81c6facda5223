"""One PostgreSQL connection, and what it can tell about the extension's work."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psycopg
from psycopg import sql
from psycopg.errors import Diagnostic
from psycopg.rows import dict_row

from support.judge import Row, in_order
from support.store import Location

Record = dict[str, Any]


@dataclass(frozen=True)
class Message:
    """An error, a warning or a notice."""

    severity: str
    sqlstate: str
    primary: str
    detail: str
    hint: str
    context: str

    @classmethod
    def of(cls, fields: Diagnostic) -> Self:
        return cls(
            severity=fields.severity_nonlocalized or "",
            sqlstate=fields.sqlstate or "",
            primary=fields.message_primary or "",
            detail=fields.message_detail or "",
            hint=fields.message_hint or "",
            context=fields.context or "",
        )

    @property
    def text(self) -> str:
        return f"{self.primary}\n{self.detail}\n{self.hint}"


@dataclass
class FileTrace:
    """The files that the extension opened, once for each time."""

    read: list[Location] = field(default_factory=list)
    written: list[Location] = field(default_factory=list)
    read_by_workers: list[Location] = field(default_factory=list)


def literal(value: object) -> str:
    """A dict becomes JSON, which is how a partition is passed."""
    return sql.Literal(json.dumps(value) if isinstance(value, dict) else value).as_string()


class Session:
    """Commits each statement by itself, outside transaction()."""

    def __init__(
        self, schema: str, warehouse: Location | None = None, host: str | None = None
    ) -> None:
        self._warehouse = warehouse or Path()
        self.connection = psycopg.connect(
            host=host,
            autocommit=True,
            prepare_threshold=None,
            client_encoding="UTF8",
            # A statement that hangs should fail one test, not stop the suite.
            options=f"-c search_path={schema} -c timezone=UTC -c statement_timeout=60s",
        )
        self.messages: list[Message] = []
        self.connection.add_notice_handler(lambda fields: self.messages.append(Message.of(fields)))

    def run(self, statement: str) -> int:
        """Returns the number of rows affected."""
        return self.connection.execute(statement).rowcount

    def insert(self, relation: str, rows: Iterable[Row]) -> int:
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
        return self.run(f"INSERT INTO {relation} VALUES {values}")

    def copy(self, relation: str, rows: Iterable[Row]) -> None:
        with self.connection.cursor().copy(f"COPY {relation} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def rows(self, query: str) -> list[Row]:
        """Sorted. Results travel in binary, so that a real is exact."""
        return in_order(self.connection.execute(query, binary=True))

    def column(self, query: str) -> list[Any]:
        return [value for (value,) in self.rows(query)]

    def value(self, query: str) -> Any:
        [value] = self.column(query)
        return value

    def call(self, function: str, *arguments: object, **named: object) -> list[Record]:
        """The rows of a function in schema "paimon", in the order that it returns them."""
        spelled = [literal(value) for value in arguments]
        spelled += [f"{name} => {literal(value)}" for name, value in named.items()]
        cursor = self.connection.cursor(row_factory=dict_row)
        return cursor.execute(f"SELECT * FROM paimon.{function}({', '.join(spelled)})").fetchall()

    def delete_where(self, relation: str, predicate: str, **named: object) -> int:
        [result] = self.call("delete_where", relation, predicate, **named)
        return int(result["deleted_rows"])

    def set(self, setting: str, value: object) -> None:
        self.run(f"SET {setting} = {literal(value)}")

    def has_icu(self) -> bool:
        return bool(self.value("SELECT count(*) FROM pg_collation WHERE collname = 'und-x-icu'"))

    def create_collations(self) -> None:
        """Makes "english" and "caseless". On a server built without ICU, both order by bytes."""
        locales = {"english": "'en'", "caseless": "'und-u-ks-level2', deterministic = false"}
        for name, locale in locales.items():
            rule = f"(provider = icu, locale = {locale})" if self.has_icu() else 'FROM "C"'
            self.run(f"CREATE COLLATION {name} {rule}")

    def prefer_parallel_plans(self, workers: int) -> None:
        for cost in ("parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"):
            self.set(cost, 0)
        self.set("max_parallel_workers_per_gather", workers)

    @contextmanager
    def transaction(self, mode: str = "", end: str = "COMMIT") -> Iterator[None]:
        """Changes are published at the end, so what Java commits inside it wins a race."""
        self.run(f"BEGIN {mode}")
        try:
            yield
        except BaseException:
            self.run("ROLLBACK")
            raise
        self.run(end)

    def take_messages(self, severity: str) -> list[Message]:
        """Those of this severity since the last call."""
        taken = [message for message in self.messages if message.severity == severity]
        self.messages = [message for message in self.messages if message.severity != severity]
        return taken

    def plan_nodes(self, query: str) -> list[Record]:
        """Runs the query."""
        [explained] = self.value(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}")
        nodes = [explained["Plan"]]
        for node in nodes:
            nodes.extend(node.get("Plans", []))
        return nodes

    def scan_counts(self, query: str) -> Record:
        """What EXPLAIN ANALYZE says of the query's only foreign scan."""
        [scan] = [node for node in self.plan_nodes(query) if node["Node Type"] == "Foreign Scan"]
        return scan

    @contextmanager
    def tracing_files(self) -> Iterator[FileTrace]:
        """The trace is filled when the block ends."""
        trace = FileTrace()
        self.set("client_min_messages", "debug1")
        yield trace
        self.run("RESET client_min_messages")
        for message in self.take_messages("DEBUG"):
            if opened := re.fullmatch(r'paimon_fdw: (reading|writing) "(.*)"', message.primary):
                path = self._warehouse / re.sub("^s3://[^/]*", "", opened[2])
                (trace.read if opened[1] == "reading" else trace.written).append(path)
                if opened[1] == "reading" and "parallel worker" in message.context:
                    trace.read_by_workers.append(path)
