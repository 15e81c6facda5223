"""What row security, a security barrier or a missing grant hides cannot be told from anything."""

import pytest

from support.checks import (
    CONFLICT,
    MISSING_COLUMN,
    MISSING_FILE,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.functions import changing_calls
from support.tables import create_keyed

VISIBLE = [(1, "apple", "open"), (3, "cherry", "open")]

# Each is asked with the hidden value, and with one that no row has. "{}" is the value.
GUESSES = [
    "SELECT * FROM @ WHERE s LIKE '{}%'",
    "SELECT * FROM @ WHERE s = '{}'",
    "SELECT * FROM @ WHERE s IN ('{}', 'apple') LIMIT 1",
    """SELECT * FROM @ WHERE s COLLATE "C" BETWEEN '{0}' AND '{0}z'""",
    "SELECT * FROM @ WHERE p = '{}'",
    "SELECT count(*), max(k) FROM @ WHERE s = '{}'",
    "SELECT * FROM @ JOIN (SELECT '{}'::text AS guess OFFSET 0) g ON s = guess",
    "SELECT (SELECT k FROM @ WHERE s = guess) FROM unnest(array_fill('{}'::text, '{{9}}')) guess",
    "DELETE FROM @ WHERE s LIKE '{}%'",
    "DELETE FROM @ WHERE s = '{}'",
]


@pytest.fixture
def secrets(lake, pg):
    """The row with k = 2 is the hidden one. It has a file and a partition to itself."""
    table = lake.create(
        "k INT, s STRING, p STRING",
        partitioned_by=["p"],
        options={"deletion-vectors.enabled": "true"},
    )
    table.write([*VISIBLE, (2, "zebra", "zebra")])
    return table


def hide_by_policy(pg, role, policy, check=""):
    pg.run(f"""
        CREATE TABLE shown (LIKE t) PARTITION BY RANGE (k);
        ALTER TABLE shown ATTACH PARTITION t DEFAULT;
        ALTER TABLE shown ENABLE ROW LEVEL SECURITY;
        CREATE POLICY few ON shown USING ({policy}) {check};
        GRANT ALL ON shown TO {role};
        SET ROLE {role}""")


def hide_by_view(pg, role, condition):
    pg.run(f"""
        CREATE VIEW shown WITH (security_barrier) AS SELECT * FROM t WHERE {condition};
        GRANT ALL ON shown TO {role};
        SET ROLE {role}""")


def observe(pg, statement):
    """All that a client can get to see of it, but for times and the work of a worker."""
    pg.set("client_min_messages", "debug1")
    explain = "EXPLAIN (ANALYZE, VERBOSE, TIMING OFF, SUMMARY OFF, BUFFERS OFF)"
    lines = [line for (line,) in pg.connection.execute(f"{explain} {statement}")]
    lines += [message.primary for message in pg.take_messages("DEBUG")]
    return [line for line in lines if not line.strip().startswith("Worker")]


@pytest.mark.parametrize("hide", [hide_by_policy, hide_by_view])
@pytest.mark.parametrize("condition", ["k % 2 = 1", "k <> 2"], ids=["row by row", "pushed"])
def test_a_right_guess_looks_like_a_wrong_one(pg, secrets, role, hide, condition):
    hide(pg, role, condition)
    assert pg.rows("TABLE shown") == VISIBLE
    for workers in (0, 1):
        pg.prefer_parallel_plans(workers)
        pg.set("parallel_leader_participation", False)
        for guess in GUESSES:
            right, wrong = (
                observe(pg, guess.format(value).replace("@", "shown"))
                for value in ("zebra", "zecra")
            )
            assert right == [line.replace("zecra", "zebra") for line in wrong], guess


def test_only_leakproof_conditions_run_before_the_policy(pg, secrets, role):
    hide_by_policy(pg, role, "k % 2 = 1")
    scan = pg.scan_counts("SELECT * FROM shown WHERE k = 3 AND s LIKE 'c%'")
    assert (scan["Pushed Filter"], scan["Actual Rows"]) == ("(k = 3)", 1)
    assert "Data Files Read" not in scan

    pg.run(f"RESET ROLE; GRANT SELECT ON t TO {role}; SET ROLE {role}")
    assert pg.scan_counts("SELECT * FROM shown WHERE k = 3")["Data Files Read"] == 1


def test_an_error_does_not_name_a_hidden_partition(pg, secrets, role):
    [file] = (secrets.path / "p=zebra" / "bucket-0").iterdir()
    file.unlink()
    with fails(MISSING_FILE, "zebra"):
        pg.run("TABLE t")
    hide_by_view(pg, role, "k IN (1, 3) OR s = 'zz'")
    pg.set("paimon_fdw.enable_file_pruning", False)
    with fails(MISSING_FILE, "server's log") as caught:
        pg.run("TABLE shown")
    assert "zebra" not in caught[0].text + caught[0].context
    with fails("42704", "app.tenant"):
        pg.run("SELECT * FROM shown WHERE p = current_setting('app.tenant')")


def test_a_write_does_not_name_a_hidden_partition(lake, pg, role):
    table = lake.create("k INT, p STRING", primary_key=["k"], partitioned_by=["p"])
    table.write([(1, "open"), (2, "zebra"), (4, "zebra")])
    hide_by_view(pg, role, "p = 'open'")
    with fails(CONFLICT, "changed a partition") as conflict, pg.transaction():
        pg.insert("shown", [(6, "open")])
        table.write([(5, "zero"), (7, "zero")])
    [file] = (table.path / "p=zebra" / "bucket-0").iterdir()
    file.unlink()
    with fails(MISSING_FILE, "server's log") as missing:
        pg.insert("shown", [(3, "open")])
    assert "p=ze" not in conflict[0].text + missing[0].text + missing[0].context
    with fails(MISSING_FILE, "p=zebra"):
        pg.run("RESET ROLE; INSERT INTO shown VALUES (3, 'open')")


@pytest.mark.parametrize(
    ("policy", "check"),
    [("owner = 'me'", ""), ("k % 2 = 1", "WITH CHECK (true)")],
    ids=["not by the key", "with a wider check"],
)
def test_an_insert_cannot_merge_with_a_hidden_row(lake, pg, role, policy, check):
    table = create_keyed(lake, "k INT, owner STRING, s STRING", {"merge-engine": "partial-update"})
    table.write([(1, "me", "apple"), (2, "them", "zebra")])
    hide_by_policy(pg, role, policy, check)
    with unchanged(table), fails(NOT_IMPLEMENTED, "row-level security", "primary key"):
        pg.insert("shown", [(2, "me", None)])

    odd = "k IN (SELECT generate_series(1, 9, 2))"
    pg.run(f"RESET ROLE; ALTER POLICY few ON shown USING ({odd}) WITH CHECK ({odd})")
    pg.run(f"SET ROLE {role}")
    with unchanged(table), fails(NO_PRIVILEGE, "row-level security"):
        pg.insert("shown", [(2, "me", None)])
    pg.insert("shown", [(1, "us", None)])
    assert table.read() == [(1, "us", "apple"), (2, "them", "zebra")]


def test_an_insert_cannot_pull_a_hidden_row_through_a_barrier(lake, pg, role):
    table = create_keyed(lake, "k INT, owner STRING, s STRING", {"merge-engine": "partial-update"})
    table.write([(1, "me", "apple"), (2, "them", "zebra")])
    pg.run(f"""
        CREATE VIEW odd WITH (security_barrier) AS SELECT * FROM t WHERE k % 2 = 1;
        CREATE VIEW whole WITH (security_barrier) AS TABLE t;
        CREATE VIEW mine AS SELECT * FROM t WHERE owner = 'me';
        CREATE VIEW above WITH (security_barrier) AS TABLE mine;
        GRANT ALL ON odd, whole, above TO {role}""")
    hide_by_view(pg, role, "owner = 'me'")
    for view in ("shown", "above"):
        with unchanged(table), fails(NOT_IMPLEMENTED, "security barrier", view):
            pg.insert(view, [(2, "me", None)])
    pg.insert("odd", [(1, None, "pear")])
    pg.run("INSERT INTO whole SELECT 3, owner, s FROM shown")

    pg.run(f"RESET ROLE; GRANT SELECT ON t TO {role}; SET ROLE {role}")
    pg.insert("shown", [(2, "me", None)])
    assert table.read() == [(1, "me", "pear"), (2, "me", "zebra"), (3, "me", "pear")]


STATEMENTS = [
    "SELECT * FROM {0} WHERE stale = 1",
    "EXPLAIN SELECT count(*) FROM {0} WHERE stale = 1",
    "SELECT FROM {0} a JOIN {0} b USING (stale)",
    "SELECT (SELECT max(k) FROM {0} WHERE stale = 1)",
    "WITH c AS MATERIALIZED (SELECT FROM {0} WHERE stale = 1) TABLE c",
    "DELETE FROM {0} WHERE stale = 1",
    "UPDATE {0} SET k = 1 WHERE stale = 1",
    "INSERT INTO {0} (stale) VALUES (1)",
]


def test_without_a_grant_nothing_is_said_of_the_paimon_table(lake, pg, secrets, role):
    lake.declare("stale", "k int, stale int", "t")
    lake.declare("absent", "k int, stale int", "nowhere")
    lake.declare("child", "k int, stale int", "t")
    pg.run(f"""
        CREATE TABLE parent (k int, stale int) PARTITION BY RANGE (k);
        ALTER TABLE parent ATTACH PARTITION child DEFAULT;
        CREATE VIEW plain AS TABLE stale;
        CREATE VIEW barrier WITH (security_barrier) AS TABLE stale;
        CREATE VIEW invoked WITH (security_invoker) AS TABLE stale;
        GRANT ALL ON invoked TO {role};
        SET ROLE {role}""")
    for relation in ("stale", "absent", "parent", "plain", "barrier", "invoked"):
        for statement in STATEMENTS:
            with fails(NO_PRIVILEGE, "permission denied"):
                pg.run(statement.format(relation))

    pg.run(f"RESET ROLE; GRANT SELECT (k), DELETE ON stale TO {role}; SET ROLE {role}")
    assert pg.column("SELECT k FROM stale WHERE k > 1") == [2, 3]
    with fails(NO_PRIVILEGE):
        pg.run("SELECT k FROM stale WHERE stale = 1")
    with fails(NO_PRIVILEGE):
        pg.delete_where("stale", "stale = 1")

    pg.run("PREPARE query AS SELECT k FROM t WHERE k = 2")
    with fails(NO_PRIVILEGE):
        pg.run("EXECUTE query")
    pg.run("RESET ROLE")
    assert pg.scan_counts("EXECUTE query")["Plan Rows"] == 1
    with fails(MISSING_COLUMN):
        pg.run(STATEMENTS[0].format("stale"))


def test_restricting_foreign_tables_stops_the_functions_too(lake, pg, secrets):
    if not pg.rows("SELECT 1 FROM pg_settings WHERE name = 'restrict_nonsystem_relation_kind'"):
        pytest.skip("needs a minor release of August 2024 or later")
    calls = [
        *changing_calls(pg, "t").values(),
        "SELECT * FROM paimon.partitions('t')",
        "SELECT * FROM paimon.refresh_schema('t')",
        f"SELECT * FROM paimon.create_table('{lake.name}', '{lake.name}', 'new', 'n int')",
    ]
    pg.set("restrict_nonsystem_relation_kind", "view, FOREIGN-TABLE")
    with unchanged(secrets):
        for call in calls:
            with fails(WRONG_STATE, "is restricted"):
                pg.run(call)
    pg.set("restrict_nonsystem_relation_kind", "view")
    assert len(pg.call("partitions", "t")) == 2
