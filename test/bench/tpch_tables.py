"""TPC-H at scale 1, twice: as heap tables with primary keys, and as append tables that we write."""

import subprocess
import sys
from pathlib import Path

import psycopg
from psycopg import sql
from psycopg.rows import TupleRow

from java_paimon import SCRATCH

HEAP, PAIMON = "tpch_heap", "tpch_paimon"

Connection = psycopg.Connection[TupleRow]

COLUMN_LISTS = """
    SELECT relname,
           string_agg(attname || ' ' || format_type(atttypid, atttypmod), ', ' ORDER BY attnum)
    FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
    WHERE relnamespace = %s::regnamespace AND relkind = 'r' AND attnum > 0 GROUP BY relname
"""


def fill_heap(connection: Connection, table: str) -> None:
    generator = Path(sys.executable).with_name("tpchgen-cli")
    command = [str(generator), "--quiet", "--scale-factor=1", f"--tables={table}", "--stdout"]
    statement = f"COPY {HEAP}.{table} FROM STDIN (DELIMITER '|')"
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as rows,
        connection.cursor().copy(statement) as copy,
    ):
        assert rows.stdout
        while lines := rows.stdout.read(1 << 20) + rows.stdout.readline():
            copy.write(lines.replace(b"|\n", b"\n"))
    if rows.returncode:
        raise subprocess.CalledProcessError(rows.returncode, command)


def create(connection: Connection) -> None:
    """Does nothing if the server has them, as it may in a shell under with-server."""
    if connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", [HEAP]).rowcount:
        return
    warehouse = SCRATCH / "tpch"
    warehouse.mkdir()
    setup = sql.SQL(f"""
        CREATE EXTENSION IF NOT EXISTS paimon_fdw;
        CREATE SERVER tpch FOREIGN DATA WRAPPER paimon_fdw
            OPTIONS (warehouse {{}}, updatable 'true');
        CREATE SCHEMA {HEAP};
        CREATE SCHEMA {PAIMON};
        SET search_path = {HEAP};
    """)
    connection.execute(setup.format(str(warehouse)))
    connection.execute(Path(__file__).with_suffix(".sql").read_text())
    connection.execute(f"SET search_path = {PAIMON}")
    for table, columns in connection.execute(COLUMN_LISTS, [HEAP]).fetchall():
        print(f"tpch: loading {table}", file=sys.stderr)
        fill_heap(connection, table)
        connection.execute(f"VACUUM (FREEZE, ANALYZE) {HEAP}.{table}")
        connection.execute("SELECT paimon.create_table('tpch', 'tpch', %s, %s)", [table, columns])
        connection.execute(f"INSERT INTO {table} TABLE {HEAP}.{table}")
        connection.execute(f"ANALYZE {table}")
    connection.execute("CHECKPOINT")
