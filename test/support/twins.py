"""Compares a Paimon table with a heap table of the same rows, digit for digit."""

from collections import Counter

import psycopg

from support.session import Session

# The rows as the server spells them, or an error's SQLSTATE.
Outcome = Counter[tuple[bytes | None, ...]] | str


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


def copy_to_heap(pg: Session) -> None:
    """Reads table t into table heap, with every optimisation off."""
    for switch in switches(pg):
        pg.set(switch, False)
    pg.run("CREATE TABLE heap AS TABLE t")
    for switch in switches(pg):
        pg.run(f"RESET {switch}")


def assert_same(pg: Session, query: str) -> Outcome:
    """@t in the query stands for either table."""
    expected = outcome(pg, query.replace("@t", "heap"))
    assert outcome(pg, query.replace("@t", "t")) == expected, query
    return expected
