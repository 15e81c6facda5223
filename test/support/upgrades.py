"""Compares an extension that was updated from an older version with one installed afresh."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg.rows import TupleRow

Connection = psycopg.Connection[TupleRow]

# Each member's name, and all that an update script could forget about it.
MEMBERS = """
    SELECT pg_describe_object(classid, objid, 0), concat_ws(' | ',
        (SELECT description FROM pg_description
         WHERE (classoid, objoid, objsubid) = (classid, objid, 0)),
        CASE classid
        WHEN 'pg_proc'::regclass THEN
            (SELECT concat(CASE WHEN prokind <> 'a' THEN pg_get_functiondef(oid) END,
                           proparallel, proacl,
                           (SELECT to_jsonb(a) FROM pg_aggregate a WHERE aggfnoid = p.oid))
             FROM pg_proc p WHERE oid = objid)
        WHEN 'pg_class'::regclass THEN
            (SELECT concat(pg_get_viewdef(oid), reloptions, relacl,
                           ARRAY(SELECT attname || ' ' || format_type(atttypid, atttypmod)
                                 FROM pg_attribute
                                 WHERE attrelid = objid AND attnum > 0 AND NOT attisdropped
                                 ORDER BY attnum))
             FROM pg_class WHERE oid = objid)
        WHEN 'pg_namespace'::regclass THEN (SELECT nspacl::text FROM pg_namespace WHERE oid = objid)
        WHEN 'pg_foreign_data_wrapper'::regclass THEN
            (SELECT concat(fdwhandler::regproc, fdwvalidator::regproc, fdwoptions, fdwacl)
             FROM pg_foreign_data_wrapper WHERE oid = objid)
        END)
    FROM pg_depend JOIN pg_extension ON refobjid = pg_extension.oid
    WHERE extname = %s AND deptype = 'e'"""

database_numbers = itertools.count(1)


@contextmanager
def empty_database() -> Iterator[Connection]:
    name = f"upgrade_{os.getpid()}_{next(database_numbers)}"
    with psycopg.connect(autocommit=True) as home:
        home.execute(f"CREATE DATABASE {name}")
    with psycopg.connect(dbname=name, autocommit=True) as connection:
        yield connection


def installable_versions(extension: str) -> list[str]:
    with psycopg.connect() as connection:
        query = "SELECT version FROM pg_available_extension_versions WHERE name = %s"
        return [version for (version,) in connection.execute(query, [extension])]


def members(connection: Connection, extension: str) -> dict[str, str]:
    return dict(connection.execute(MEMBERS, [extension]).fetchall())


def differences_from_fresh(updated: Connection, extension: str) -> list[str]:
    """The objects that only one has, or that the two define differently."""
    with empty_database() as fresh:
        fresh.execute(f"CREATE EXTENSION {extension}")
        expected = members(fresh, extension)
    found = members(updated, extension)
    return sorted({name for name, _ in expected.items() ^ found.items()})
