"""One test's Paimon database, with the server and schema that show it to PostgreSQL."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from support.judge import Judge, RestCatalog, Row, Table, create_table, in_order
from support.session import Session, literal
from support.store import Keys, Location, ObjectPath


def options_clause(options: Mapping[str, object]) -> str:
    """Leaves out those that are None."""
    spelled = [
        f'"{key}" {literal(str(value))}' for key, value in options.items() if value is not None
    ]
    return f"OPTIONS ({', '.join(spelled)})" if spelled else ""


@dataclass(frozen=True)
class Lake:
    """The Paimon database, the foreign server and the schema all have the same name."""

    name: str
    warehouse: Location
    pg: Session
    newest: Judge
    oldest: Judge
    catalog: RestCatalog | None = None

    def create_server(self) -> None:
        self.pg.run(f"CREATE SCHEMA {self.name}")
        options: dict[str, object] = {
            "warehouse": self.warehouse,
            "updatable": "true",
            "writer_timezone": "UTC",
        }
        if isinstance(self.warehouse, ObjectPath):
            options |= {"endpoint": self.warehouse.client.endpoint, "sole_writer": "true"}
        if self.catalog:
            options |= {
                "metastore": "rest",
                "uri": self.catalog.uri,
                "warehouse": self.catalog.name,
                "sole_writer": None,
                "allowed_locations": None
                if isinstance(self.warehouse, ObjectPath)
                else self.warehouse,
            }
        self.pg.run(
            f"CREATE SERVER {self.name} FOREIGN DATA WRAPPER paimon_fdw {options_clause(options)}"
        )
        if isinstance(self.warehouse, ObjectPath):
            self.map_user(self.warehouse.client.keys)
        elif self.catalog:
            self.map_user(None)

    def map_user(self, keys: Keys | None, role: str = "PUBLIC") -> None:
        """Replaces an earlier mapping. Without keys, the role is anonymous."""
        mapping = f"FOR {role} SERVER {self.name}"
        self.pg.run(f"DROP USER MAPPING IF EXISTS {mapping}")
        options = (asdict(keys) if keys else {}) | {"token": self.catalog and self.catalog.token}
        self.pg.run(f"CREATE USER MAPPING {mapping} {options_clause(options)}")
        self.pg.take_messages("NOTICE")

    def set_server_option(self, option: str, value: str | None) -> None:
        present = self.pg.column(
            "SELECT option_name FROM pg_foreign_server, pg_options_to_table(srvoptions) "
            f"WHERE srvname = '{self.name}'"
        )
        verb = "SET" if option in present else "ADD"
        change = f"DROP {option}" if value is None else f"{verb} {option} {literal(value)}"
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
            catalog=self.catalog,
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
        clause = options_clause({"database": self.name, "table": table, **options})
        self.pg.run(f"CREATE FOREIGN TABLE {name} ({columns}) SERVER {self.name} {clause}")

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
