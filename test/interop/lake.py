"""One test's Paimon database, with the server and schema that show it to PostgreSQL."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from interop.session import Session, literal
from judge import Judge, Row, Table, create_table, in_order


@dataclass(frozen=True)
class Lake:
    """The Paimon database, the foreign server and the schema all have the same name."""

    name: str
    warehouse: Path
    pg: Session
    newest: Judge
    oldest: Judge

    def create_server(self) -> None:
        self.pg.run(f"CREATE SCHEMA {self.name}")
        self.pg.run(
            f"CREATE SERVER {self.name} FOREIGN DATA WRAPPER paimon_fdw OPTIONS "
            f"(warehouse {literal(str(self.warehouse))}, updatable 'true', writer_timezone 'UTC')"
        )

    def set_server_option(self, option: str, value: str | None) -> None:
        change = f"DROP {option}" if value is None else f"SET {option} {literal(value)}"
        self.pg.run(f"ALTER SERVER {self.name} OPTIONS ({change})")

    def create(
        self,
        columns: str | Mapping[str, object],
        *,
        name: str = "t",
        primary_key: Sequence[str] = (),
        partitioned_by: Sequence[str] = (),
        options: Mapping[str, str] | None = None,
    ) -> Table:
        """Java creates the table and we import it, with its $row_tracking if it has one."""
        table = create_table(
            self.newest,
            self.warehouse,
            f"{self.name}.{name}",
            columns,
            primary_key=primary_key,
            partitioned_by=partitioned_by,
            options=options,
        )
        self.import_table(table)
        if options and "row-tracking.enabled" in options:
            self.import_table(table.system("row_tracking"))
        return table

    def import_table(self, table: Table) -> None:
        """Replaces an earlier import."""
        if self.pg.value(f"""SELECT to_regclass('"{table.name}"') IS NOT NULL"""):
            self.pg.run(f'DROP FOREIGN TABLE "{table.name}"')
        self.pg.run(
            f'IMPORT FOREIGN SCHEMA {self.name} LIMIT TO ("{table.name}") '
            f"FROM SERVER {self.name} INTO {self.name}"
        )

    def declare(self, name: str, columns: str, table: str, **options: str) -> None:
        """A hand-written foreign table."""
        spelled = [
            f'"{key}" {literal(value)}' for key, value in {"table": table, **options}.items()
        ]
        self.pg.run(
            f"CREATE FOREIGN TABLE {name} ({columns}) SERVER {self.name} "
            f"OPTIONS (database '{self.name}', {', '.join(spelled)})"
        )

    def confirm(self, table: Table, rows: Iterable[Row] | None = None) -> None:
        """We and both Java releases read the same rows: these, if they are given."""
        expected = table.read()
        if rows is not None:
            assert expected == in_order(rows), "Java reads other rows"
        assert self.pg.rows(f'TABLE "{table.name}"') == expected, "we read other rows"
        assert table.seen_by(self.oldest).read() == expected, "older Java reads other rows"

    def confirm_and_build_on(self, table: Table, rows: Iterable[Row], new_row: Row) -> None:
        """Confirms, and again after one release has added a row and the other has compacted."""
        expected = list(rows)
        self.confirm(table, expected)
        table.seen_by(self.oldest).write([new_row])
        table.compact()
        self.confirm(table, [*expected, new_row])
