"""Compares a Paimon table with a heap table of the same rows, digit for digit."""

from collections import Counter

import psycopg

from support.judge import Table
from support.session import Session

# As the server spells them.
Rows = Counter[tuple[bytes | None, ...]]
# A string is an error's SQLSTATE.
Outcome = Rows | str


def outcome(pg: Session, query: str) -> Outcome:
    try:
        with pg.connection.transaction():
            result = pg.connection.execute(query).pgresult
    except psycopg.DataError as error:
        return error.sqlstate or ""
    assert result is not None
    return Counter(
        tuple(result.get_value(row, column) for column in range(result.nfields))
        for row in range(result.ntuples)
    )


def switches(pg: Session) -> list[str]:
    return pg.column("SELECT name FROM pg_settings WHERE name LIKE 'paimon\\_fdw.enable%'")


def copy_to_heap(pg: Session, table: Table) -> None:
    """Makes table heap, with the columns of table t and the rows that Java reads.

    A twin filled through our own reader would repeat that reader's mistakes.
    """
    pg.run("CREATE TABLE heap AS TABLE t WITH NO DATA")
    # A sum of floats depends on the order of the rows.
    pg.copy("heap", table.read_unsorted())


def fill_twins(pg: Session, query: str) -> None:
    """Makes table heap, and inserts the query's rows into it and into the empty table t.

    For many rows, this is much quicker than going through Java.
    """
    pg.run("CREATE TABLE heap AS TABLE t WITH NO DATA")
    pg.run(f"INSERT INTO heap {query}; INSERT INTO t {query}")


def assert_same_outcome(pg: Session, query: str) -> Outcome:
    """@t in the query stands for either table."""
    expected = outcome(pg, query.replace("@t", "heap"))
    assert outcome(pg, query.replace("@t", "t")) == expected, query
    return expected


def assert_same(pg: Session, query: str) -> Rows:
    """The query must also succeed, or a slip in it would make both tables fail alike."""
    rows = assert_same_outcome(pg, query)
    assert not isinstance(rows, str), f"{query} fails with SQLSTATE {rows}"
    return rows
