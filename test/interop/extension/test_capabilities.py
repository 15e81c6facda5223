"""paimon.capabilities agrees with the operations and with the manual, and its remedies work."""

import re
from contextlib import nullcontext

import psycopg
import pytest

from support import PROJECT
from support.checks import NO_PRIVILEGE, fails, unchanged
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.registry import REFUSED, store_options
from support.session import Message

LIMITS = (PROJECT / "docs/limits.md").read_text()
OLD, NEW = "2001-01-01", "2999-01-01"
ROWS = [(OLD, 1, 10), (NEW, 2, 20), (NEW, 3, 30)]

STATEMENTS = {
    "select": "SELECT count(k) FROM {}",
    "insert": f"INSERT INTO {{}} (day, k, v) VALUES ('{NEW}', 4, 40)",
    "update": "UPDATE {} SET v = 0 WHERE k = 2",
    "delete": "DELETE FROM {} WHERE k = 2",
    "delete_where": "SELECT paimon.delete_where('{}', 'k = 2')",
    "truncate": "TRUNCATE {}",
    "rescale": "SELECT paimon.rescale('{}', 3)",
    "compact": "SELECT paimon.compact('{}')",
    "expire_partitions": "SELECT paimon.expire_partitions('{}', '1 d')",
    "drop_partition": f"SELECT paimon.drop_partition('{{}}', 'day={OLD}')",
    "restore_partition": f"SELECT paimon.drop_partition('{{0}}', 'day={OLD}', force => true)"
    " FROM paimon.capabilities('{0}') WHERE operation = 'drop_partition' AND allowed;"
    f" SELECT paimon.restore_partition('{{0}}', 'day={OLD}', 1)",
    "create_tag": "SELECT paimon.create_tag('{}', 'new')",
    "delete_tag": "SELECT paimon.delete_tag('{}', 'first')",
    "expire_snapshots": "SELECT paimon.expire_snapshots('{}')",
    "remove_orphan_files": "SELECT paimon.remove_orphan_files('{}')",
    "set_options": """SELECT paimon.set_options('{}', '{{"note": 1}}')""",
}

# The manual's columns.
COLUMNS = [
    "select",
    "insert",
    "update",
    "delete",
    "rescale",
    "compact",
    "drop_partition",
    "create_tag",
    "expire_snapshots",
]

KEY = ["day", "k"]
FIXED = {"bucket": "2"}
SUM = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}

# The manual's rows: a primary key, options, and the type of one more column.
KINDS = {
    "no primary key, `bucket` -1 and no deletion vectors": ([], {}, None),
    "no primary key, and deletion vectors": ([], DELETION_VECTORS, None),
    "Data Evolution and deletion vectors": ([], DATA_EVOLUTION | DELETION_VECTORS, None),
    "Data Evolution without them": ([], DATA_EVOLUTION, None),
    "no primary key, and `bucket` above 0": ([], FIXED | {"bucket-key": "k"}, None),
    "a primary key and `bucket` above 0": (KEY, FIXED, None),
    "a primary key and `bucket` -1": (KEY, {}, None),
    "a primary key and `bucket` -2": (KEY, {"bucket": "-2"}, None),
    "a primary key and deletion vectors": (KEY, FIXED | DELETION_VECTORS, None),
    "`first-row`": (KEY, FIXED | {"merge-engine": "first-row"}, None),
    "`partial-update`": (KEY, FIXED | {"merge-engine": "partial-update"}, None),
    "`aggregation`": (KEY, FIXED | SUM, None),
    "an aggregate function that is [not listed](querying.md#primary-key-tables)": (
        KEY,
        FIXED | SUM | {"fields.x.aggregate-function": "primary-key"},
        "BYTES",
    ),
    "a primary key, and VARIANT or a TIMESTAMP of over six digits": (KEY, FIXED, "TIMESTAMP(9)"),
    "BLOB, Data Evolution and deletion vectors": ([], DATA_EVOLUTION | DELETION_VECTORS, "BLOB"),
}


def create(lake, key=(), options=None, extra=None, name="t", partitioned_by=("day",)):
    table = lake.create(
        "day STRING, k INT, v INT" + (f", x {extra}" if extra else ""),
        name=name,
        primary_key=key,
        partitioned_by=partitioned_by,
        options=options,
    )
    for rows in (ROWS, ROWS[1:] if key else [(NEW, 5, 50)]):
        table.write([(*row, None) if extra else row for row in rows])
    table.create_tag("first", 1)
    return table


def capabilities(pg, relation="t"):
    return {row["operation"]: row for row in pg.call("capabilities", relation)}


def refused(pg, relation="t"):
    return {name for name, row in capabilities(pg, relation).items() if not row["allowed"]}


def attempt(pg, operation, relation):
    """What the operation does, in the form of its row."""
    row = {"operation": operation, "allowed": True, "reason": None, "remedy": None}
    # These two refuse a transaction block, and find nothing old enough.
    is_final = operation in ("expire_snapshots", "remove_orphan_files")
    try:
        with nullcontext() if is_final else pg.transaction(end="ROLLBACK"):
            pg.run(STATEMENTS[operation].format(relation))
    except psycopg.Error as raised:
        error = Message.of(raised.diag)
        reason = f"{error.primary}. {error.detail}" if error.detail else error.primary
        row |= {"allowed": False, "reason": reason, "remedy": error.hint or None}
    return row


def confirm_capabilities(pg, relation="t"):
    said = capabilities(pg, relation)
    assert said.keys() == STATEMENTS.keys() | {"materialize_deletion_vectors"}
    for operation in STATEMENTS:
        assert attempt(pg, operation, relation) == said[operation]
    return said


def manual_row(label):
    [line] = [line for line in LIMITS.splitlines() if line.startswith(f"| {label} |")]
    return dict(zip(COLUMNS, line.strip("| ").split(" | ")[1:], strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_table(lake, pg, kind):
    create(lake, *KINDS[kind])
    confirm_capabilities(pg)
    manual = manual_row(kind)
    assert {name for name in COLUMNS if manual[name] == "no"} == refused(pg) & set(COLUMNS)


def test_the_manual_lists_the_options_that_rule_something_out(lake, pg):
    tables = {"keyed": create(lake, KEY, FIXED, name="keyed")}
    tables["keyless"] = create(lake, [], DELETION_VECTORS, name="keyless")
    usual = {name: refused(pg, name) for name in tables}
    rows = {}
    for option in REFUSED:
        setting, lost = option.harmful_setting(), {}
        for name, table in tables.items():
            store_options(table, setting)
            said = capabilities(pg, name)
            lost[name] = {each for each in said if f'"{min(setting)}"' in str(said[each]["reason"])}
            assert refused(pg, name) == lost[name] | usual[name]
            for operation in lost[name] & STATEMENTS.keys():
                assert attempt(pg, operation, name) == said[operation]
            store_options(table, dict.fromkeys(setting))
        cells = tuple(
            "yes"
            if not any(column in lost[name] for name in tables)
            else "no"
            if all(column in lost[name] | usual[name] for name in tables)
            else ("with a key" if column in lost["keyless"] else "without a key")
            for column in COLUMNS
        )
        rows.setdefault(cells, []).append(f"`{option.key}`")
    expected = [f"| {', '.join(keys)} | {' | '.join(cells)} |" for cells, keys in rows.items()]
    section = LIMITS.split("### By option\n")[1].split("\n#")[0]
    assert [line for line in section.splitlines() if line.startswith("| `")] == expected


def test_removing_an_option_that_suits_one_job(lake, pg):
    table = create(lake)
    settings = [each.harmful_setting() for each in REFUSED if "is_for_one_job" in each.rest]
    for setting in [*settings, {"scan.mode": "from-snapshot", "scan.snapshot-id": "1"}]:
        store_options(table, setting)
        named = re.findall('"(.*?)"', capabilities(pg)["select"]["remedy"])
        pg.call("set_options", "t", dict.fromkeys(named))
        assert pg.value("SELECT count(*) FROM t") == 4
        (table.path / "schema/schema-1").unlink()
        store_options(table, dict.fromkeys(setting))


def test_remedies_for_a_table_without_partitions_or_vectors(lake, pg):
    table = create(lake, partitioned_by=[])
    said = confirm_capabilities(pg)
    assert "use DELETE" in said["drop_partition"]["remedy"]
    assert "deletion-vectors.enabled" in said["delete_where"]["remedy"]
    pg.call("set_options", "t", DELETION_VECTORS)
    pg.delete_where("t", "k <> 2")
    lake.confirm(table, [ROWS[1]])

    assert "INSERT" in said["restore_partition"]["remedy"]
    lake.declare("past", "day text, k int, v int", "t", tag="first")
    pg.run("INSERT INTO t SELECT * FROM past WHERE k <> 2")
    lake.confirm(table, ROWS)


def test_delete_is_named_as_a_remedy_only_where_it_works(lake, pg):
    table = create(lake, KEY, FIXED)
    assert "Use DELETE" in capabilities(pg)["delete_where"]["remedy"]
    assert pg.run("DELETE FROM t WHERE k = 2") == 1
    store_options(table, {"parquet.encryption.footer.key": "key"})
    assert "Use DELETE" not in str(capabilities(pg)["delete_where"]["remedy"])


def test_beside_a_job(lake, pg):
    table = create(lake, KEY, FIXED)
    table.checkpoint([(OLD, 1, 11), (NEW, 2, 21)])
    said = capabilities(pg)
    assert said["delete"]["allowed"]
    for operation in ("insert", "update", "rescale"):
        assert "streaming job" in said[operation]["reason"]
    for operation in ("insert", "update", "delete", "rescale", "compact", "drop_partition"):
        done = attempt(pg, operation, "t")
        assert (done["allowed"], done["remedy"]) == (
            said[operation]["allowed"],
            said[operation]["remedy"],
        )
    table.stop_job()
    pg.set("paimon_fdw.jobs_are_stopped", True)
    assert refused(pg) == {"delete_where", "rescale", "restore_partition"}


def test_foreign_tables_that_only_read(lake, pg):
    table = create(lake, [], DELETION_VECTORS)
    columns = "day text, k int, v int"
    lake.declare("past", columns, "t", snapshot_id="1")
    lake.declare("closed", columns, "t", updatable="false")
    lake.declare("files", "level int", "t$files")
    changes = capabilities(pg).keys() - {"select"}
    for relation in ("past", "closed", "files"):
        assert refused(pg, relation) == changes
    assert "shows the past" in confirm_capabilities(pg, "past")["delete"]["remedy"]

    store_options(table, {"scan.tag-name": "first"})
    assert "select" in refused(pg, "past") - refused(pg, "files")
    store_options(table, {"scan.tag-name": None})

    lake.set_server_option("updatable", "false")
    assert refused(pg) == changes
    assert '"updatable" of server' in confirm_capabilities(pg)["insert"]["remedy"]
    lake.set_server_option("updatable", "true")
    assert attempt(pg, "insert", "t")["allowed"]


def test_a_foreign_table_that_lacks_a_new_column(lake, pg):
    create(lake, KEY, FIXED).add_column("added", "INT")
    assert "refresh_schema" in confirm_capabilities(pg)["update"]["remedy"]
    pg.call("refresh_schema", "t")
    assert attempt(pg, "update", "t")["allowed"]


def test_a_trigger_rules_out_delete_where(lake, pg):
    create(lake, [], DELETION_VECTORS)
    pg.run("CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END'")
    pg.run("CREATE TRIGGER pass BEFORE DELETE ON t EXECUTE FUNCTION pass()")
    said = confirm_capabilities(pg)
    assert "Use DELETE" in said["delete_where"]["remedy"]
    assert said["delete"]["allowed"]


def test_it_needs_select_and_changes_nothing(lake, pg, role):
    table = create(lake)
    pg.run(f"SET ROLE {role}")
    with fails(NO_PRIVILEGE):
        capabilities(pg)
    pg.run(f"RESET ROLE; GRANT SELECT ON t TO {role}; SET ROLE {role}")
    with unchanged(table), pg.transaction("READ ONLY"):
        assert capabilities(pg)["insert"]["allowed"]
    pg.run("RESET ROLE")
    with pg.transaction():
        pg.insert("t", [(NEW, 6, 60)])
        assert not capabilities(pg)["delete_where"]["allowed"]
    assert (NEW, 6, 60) in table.read()
