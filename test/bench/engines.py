"""The contestants. Only `run` is timed."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib.metadata import version

import psycopg
from psycopg import sql

import java_paimon
import machine
import tables
from races import DUCKDB, JAVA, RUST, Race
from support.store import Location, ObjectPath

OURS = "paimon_fdw"

Rows = Sequence[Sequence[object]]


class Engine(ABC):
    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def open(self, warehouse: Location) -> None: ...

    @abstractmethod
    def run(self) -> Rows:
        """Returns once a change is committed."""

    @abstractmethod
    def close(self) -> None: ...


def store_options(warehouse: Location) -> sql.Composable:
    if not isinstance(warehouse, ObjectPath):
        return sql.SQL("")
    return sql.SQL(", endpoint {}, sole_writer 'true'").format(warehouse.client.endpoint)


class PaimonFdw(Engine):
    def __init__(self, race: Race) -> None:
        self.race = race
        self.connection = psycopg.connect(autocommit=True, prepare_threshold=None)
        self.backend_pid = self.connection.info.backend_pid
        machine.pin(self.backend_pid, race.cores)
        # Parallel workers are the postmaster's children.
        machine.pin(machine.process_status(self.backend_pid, "PPid"), race.cores)
        for setting in ("workers", "workers_per_gather", "maintenance_workers"):
            self.connection.execute(f"SET max_parallel_{setting} = {race.cores - 1}")
        self.connection.execute("CREATE EXTENSION IF NOT EXISTS paimon_fdw")

    def version(self) -> str:
        server = self.connection.info.parameter_status("server_version") or ""
        return f"PostgreSQL {server.split()[0]}"

    def open(self, warehouse: Location) -> None:
        setup = sql.SQL("""
            DROP SERVER IF EXISTS lake CASCADE;
            CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
                OPTIONS (warehouse {warehouse}, updatable 'true' {more});
            DROP TABLE IF EXISTS takedowns;
            CREATE TABLE takedowns (url text);
        """)
        self.connection.execute(
            setup.format(warehouse=str(warehouse), more=store_options(warehouse))
        )
        if isinstance(warehouse, ObjectPath):
            keys = warehouse.client.keys
            mapping = sql.SQL("""
                CREATE USER MAPPING FOR PUBLIC SERVER lake
                    OPTIONS (access_key_id {}, secret_access_key {})
            """)
            self.connection.execute(mapping.format(keys.access_key_id, keys.secret_access_key))
        self.connection.execute(
            f"IMPORT FOREIGN SCHEMA {tables.DATABASE} FROM SERVER lake INTO public"
        )
        with self.connection.cursor().copy("COPY takedowns FROM STDIN") as copy:
            for url in tables.takedowns(warehouse):
                copy.write_row([url])
        self.connection.execute("VACUUM ANALYZE takedowns")
        # In another process, so that its memory does not count.
        with psycopg.connect(autocommit=True) as connection:
            for statement in self.race.setup:
                connection.execute(statement)

    def run(self) -> Rows:
        cursor = self.connection.execute(self.race.sql)
        return cursor.fetchall() if cursor.description else [[cursor.rowcount]]

    def close(self) -> None:
        self.connection.close()


class Java(Engine):
    def __init__(self, race: Race) -> None:
        self.race = race
        self.java = java_paimon.JavaPaimon(race.cores)

    def version(self) -> str:
        return java_paimon.version()

    def open(self, warehouse: Location) -> None:
        self.warehouse = str(warehouse)
        self.java.run("open", self.warehouse, self.race.name)

    def run(self) -> Rows:
        return self.java.run(self.race.name, self.warehouse)

    def close(self) -> None:
        self.java.close()


# The next two run in this process. They are imported late, so that their threads start pinned.


class PaimonRust(Engine):
    def __init__(self, race: Race) -> None:
        self.sql = race.dialects.get(RUST, race.sql)

    def version(self) -> str:
        return f"pypaimon-rust {version('pypaimon-rust')}"

    def open(self, warehouse: Location) -> None:
        import pyarrow
        from pypaimon_rust.datafusion import SQLContext

        options = {"warehouse": str(warehouse)}
        if isinstance(warehouse, ObjectPath):
            # It is to look for keys in no metadata service.
            os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
            options |= {
                "s3.endpoint": warehouse.client.endpoint,
                "s3.region": warehouse.client.region,
                "s3.path-style-access": "true",
                "s3.access-key": warehouse.client.keys.access_key_id,
                "s3.secret-key": warehouse.client.keys.secret_access_key,
            }
        self.context = SQLContext()
        self.context.register_catalog("paimon", options, tables.DATABASE)
        # Without this, 0.05 is a double and money loses its exactness.
        self.context.sql("SET datafusion.sql_parser.parse_float_as_decimal = true")
        if urls := tables.takedowns(warehouse):
            self.context.register_batch("takedowns", pyarrow.record_batch({"url": urls}))

    def run(self) -> Rows:
        batches = self.context.sql(self.sql)
        return [list(row.values()) for batch in batches for row in batch.to_pylist()]

    def close(self) -> None:
        del self.context


class DuckDb(Engine):
    """Reads the bare Parquet files, and so none of Paimon's metadata."""

    def __init__(self, race: Race) -> None:
        import duckdb

        self.race = race
        self.connection = duckdb.connect(config={"threads": race.cores})

    def version(self) -> str:
        return f"DuckDB {version('duckdb')}"

    def open(self, warehouse: Location) -> None:
        files = [str(file) for file in sorted(warehouse.rglob("*.parquet"))]
        self.connection.read_parquet(files).create_view(self.race.table)

    def run(self) -> Rows:
        return list(self.connection.execute(self.race.sql).fetchall())

    def close(self) -> None:
        self.connection.close()


ENGINES: dict[str, Callable[[Race], Engine]] = {
    OURS: PaimonFdw,
    DUCKDB: DuckDb,
    RUST: PaimonRust,
    JAVA: Java,
}
