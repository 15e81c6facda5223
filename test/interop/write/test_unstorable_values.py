"""On each way of writing, a value that cannot be stored is a clear error that changes nothing."""

import pytest

from support.checks import OUT_OF_RANGE, fails, unchanged
from support.hash_files import stored_hashes
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.reclaiming import remove_orphans

LOOKUP = DELETION_VECTORS | {"changelog-producer": "lookup"}
LAYOUTS = {
    "dynamic buckets": (["k", "p"], LOOKUP),
    "a key that spans partitions": (["k"], {}),
    "replaced rows": (["k", "p"], {"merge-engine": "partial-update"}),
    "postponed buckets": (["k", "p"], {"bucket": "-2"}),
    "rewritten files": ([], {"bucket": "2", "bucket-key": "k"}),
    "deletion vectors": ([], DELETION_VECTORS),
    "column files": ([], DATA_EVOLUTION),
}
ROWS = [(k, k % 2, 1, None, None) for k in range(6)]

# A column, a value for it, and the error.
VALUES = [
    ("n", "128", OUT_OF_RANGE),
    ("n", "NULL", "23502"),
    ("d", "'NaN'", OUT_OF_RANGE),
    ("ts", "'infinity'", "22008"),
]


def statements(column, value):
    """In each, good rows come before the bad one."""
    chosen = f"CASE WHEN k = 5 THEN {value} ELSE {column} END"
    values = ", ".join(chosen if name == column else name for name in ("n", "d", "ts"))
    insert = f"INSERT INTO t SELECT k + 3, p, {values} FROM source ORDER BY k"
    return [insert, f"UPDATE t SET {column} = {chosen}", f"TRUNCATE t; {insert}"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_table_stays_as_it_was(lake, pg, layout):
    key, options = LAYOUTS[layout]
    table = lake.create(
        "k INT, p INT, n TINYINT NOT NULL, d DECIMAL(9, 2), ts TIMESTAMP(3)",
        primary_key=key,
        partitioned_by=["p"],
        options=options,
    )
    table.write(ROWS)
    hashes = stored_hashes(table)
    pg.run("CREATE TABLE source (LIKE t)")
    pg.insert("source", ROWS)
    with unchanged(table):
        for column, value, sqlstate in VALUES:
            for statement in statements(column, value):
                with fails(sqlstate, f'"{column}"'):
                    pg.run(statement)

    # Nor does a transaction that goes on keep anything of such a statement.
    with pg.transaction():
        for statement in statements("n", "128"):
            pg.run("SAVEPOINT attempt")
            with fails(OUT_OF_RANGE):
                pg.run(statement)
            pg.run("ROLLBACK TO attempt")
        pg.run("UPDATE t SET n = 2")
    lake.confirm(table, [(k, p, 2, None, None) for k, p, *_ in ROWS])
    assert stored_hashes(table) == hashes
    assert remove_orphans(pg, table) == []
