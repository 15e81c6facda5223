"""Paimon's column defaults, which take the place of a NULL."""

import pytest

from support.checks import NO_PRIVILEGE, NOT_IMPLEMENTED, fails, unchanged
from support.nested import array, mapping, row
from support.tables import create_keyed

ZONED = "TIMESTAMP(3) WITH LOCAL TIME ZONE"

DEFAULTS = [
    ("BOOLEAN", ["TRUE", "'n'", "1"]),
    ("TINYINT", ["-128", "'7'"]),
    ("INT", ["5.7", "-5.7", "+3"]),
    ("BIGINT", ["-9223372036854775808"]),
    ("FLOAT", ["0.1", "1e40", "2f"]),
    ("DOUBLE", ["1.5D", " 1e-3 ", "-Infinity"]),
    ("DECIMAL(5, 2)", ["1.005", "-1.005", "1e2", "123456"]),
    ("DECIMAL(30, 10)", ["12345678901234567890.12345678905"]),
    ("CHAR(4)", ["ab", "'ünïcode'"]),
    ("VARCHAR(3)", ["abcdef", "''"]),
    ("STRING", ["'it''s'", "NULL", " padded ", '"quoted"', "current_user"]),
    ("BINARY(4)", ["ab", "abcdef"]),
    ("BYTES", ["X'01'", "\\x01", "é"]),
    ("DATE", ["2024-01-02", "19000", "2024-01", "2024-1-2 03:04:05", "-1"]),
    ("TIME(0)", ["01:02:03.9"]),
    ("TIME(3)", ["123456", "'3:4'", "03:04:05.6785"]),
    ("TIMESTAMP(0)", ["2024-12-31 23:59:59.9", "1700000000"]),
    ("TIMESTAMP(3)", ["2024-01-02 03:04:05.6789", "2024-01-02", "2024-01-02T03:04"]),
    ("TIMESTAMP(6)", ["1969-12-31 23:59:59.9999999", "-1"]),
    ("TIMESTAMP(9)", ["2024-01-02 03:04:05.123456789"]),
    (ZONED, ["2024-01-02 03:04:05.6789", "'2024-07-01'"]),
    (array("INT"), ["[1, null, 3.9]", "array (1,2)", "[]", "ARRAY()", "[1,,2,]"]),
    (array("STRING"), ["ARRAY('a', 'b')", '["a, b", c\\,d, (e, f), NULL]', "[a, ,b]"]),
    (array("STRING"), ['["null", null, "", " a " , \\"b\\ , c]']),
    (array(array("STRING")), ['[["a]", b\\,c], "[d]"]']),
    (array(array("DATE")), ["[[2024-01], [], null]"]),
    (array(ZONED), ["[2024-01-02 03:04:05]"]),
    (mapping("INT", "CHAR(2)"), ["{1 -> a, 2->null, 01 -> c}", "MAP(1, a, 2, b)", "{}", "NULL"]),
    (mapping("STRING", "STRING"), ['{"a, b" -> c -> d}', "map('k', 'v')", "{a\\,b -> c\\éd}"]),
    (mapping("STRING", "STRING"), ['{"a -> b" -> "null", , "" -> c}', 'MAP("a,", "")']),
    (mapping("STRING", array("INT")), ["{a -> [1, 2], b -> []}"]),
    (row(n="INT", s="STRING"), ["{1, a}", "STRUCT(null, 'a')", "{}"]),
    (row(m=mapping("INT", "INT"), r=row(d="DOUBLE")), ["{{1 -> 2}, {1.5D}}"]),
]


def set_defaults(table, **defaults):
    table.ask("Defaults.set", defaults=defaults)


def test_we_store_what_java_stores(lake, pg, tokyo):
    cases = [(data_type, text) for data_type, texts in DEFAULTS for text in texts]
    named = {f"c{number}": case for number, case in enumerate(cases)}
    lake.set_server_option("writer_timezone", "Asia/Tokyo")
    table = lake.create({"id": "INT"} | {name: case[0] for name, case in named.items()})
    table = table.seen_by(tokyo)
    set_defaults(table, **{name: case[1] for name, case in named.items()})
    table.write([(1, *[None] * len(cases))])
    returned = pg.rows("INSERT INTO t (id) VALUES (2) RETURNING *")

    javas, ours = table.read()
    labels = [repr(case) for case in cases]
    assert dict(zip(labels, ours[1:], strict=True)) == dict(zip(labels, javas[1:], strict=True))
    assert sum(value is None for value in javas) == 2, "the long DECIMAL, and the NULL map"
    assert returned == pg.rows("SELECT * FROM t WHERE id = 2")


def test_a_default_in_the_partition_and_beyond_pythons_dates(lake, pg):
    table = lake.create("id INT, day DATE", partitioned_by=["day"])
    set_defaults(table, day="20240102")
    table.write([(1, None)])
    pg.copy("t", [(2, None), (3, None)])
    assert pg.rows("SELECT day - '1970-01-01', count(*) FROM t GROUP BY day") == [(20240102, 3)]
    assert len(list(table.path.glob("day=*"))) == 1


def test_a_default_that_we_cannot_read_matters_only_when_it_is_needed(lake, pg):
    table = create_keyed(lake, {"k": "INT", "d": "DOUBLE", "s": "STRING", "a": array("INT")})
    set_defaults(table, d="0x1p3", s="a\0b", a="[1]")
    pg.insert("t", [(1, 1.0, "", [2]), (2, 2.0, "", None)])
    pg.run("UPDATE t SET d = 3 WHERE k = 1")
    pg.run("DELETE FROM t WHERE k = 2")
    with unchanged(table), fails(NOT_IMPLEMENTED, "0x1p3", '"d"', "DOUBLE"):
        pg.insert("t", [(3, None, "")])
    with unchanged(table), fails(NOT_IMPLEMENTED, 'column "s"'):
        pg.insert("t", [(3, 1.0, None)])
    assert table.read("k", "d") == [(1, 3.0)]


def test_a_parent_and_its_policy_see_the_default(lake, pg, role):
    table = create_keyed(lake, "k INT, v STRING, w STRING")
    set_defaults(table, v="forbidden", w="allowed")
    pg.run(f"""
        CREATE TABLE parent (w text, v text, k int NOT NULL) PARTITION BY LIST (k);
        ALTER TABLE parent ATTACH PARTITION t DEFAULT;
        ALTER TABLE parent ENABLE ROW LEVEL SECURITY;
        CREATE POLICY p ON parent USING (true)
            WITH CHECK (v IS DISTINCT FROM 'forbidden' AND w IS NOT NULL);
        GRANT ALL ON parent TO {role}""")
    pg.copy("parent", [(None, "copied", 1)])
    pg.run(f"SET ROLE {role}")
    assert pg.rows("INSERT INTO parent VALUES (NULL, 'a', 2) RETURNING *") == [("allowed", "a", 2)]
    for statement in ("INSERT INTO parent VALUES ('a', NULL, 3)", "UPDATE parent SET v = NULL"):
        with unchanged(table), fails(NO_PRIVILEGE, "row-level security"):
            pg.run(statement)
    assert table.read() == [(1, "copied", "allowed"), (2, "a", "allowed")]


@pytest.mark.parametrize("changelog", ["none", "input"])
def test_an_update_leaves_an_old_null_alone(lake, pg, changelog):
    table = create_keyed(lake, "k INT, n INT, v STRING", {"changelog-producer": changelog})
    table.write([(1, 0, None), (2, 0, "set")])
    set_defaults(table, v="unknown")
    pg.run("UPDATE t SET n = 1")
    lake.confirm(table, [(1, 1, None), (2, 1, "set")])
    assert pg.rows("UPDATE t SET v = NULL WHERE k = 2 RETURNING *") == [(2, 1, "unknown")]
    lake.confirm(table, [(1, 1, None), (2, 1, "unknown")])
