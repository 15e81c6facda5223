"""Files that Paimon has adopted from a Hive table, and that name their columns in other ways."""

from itertools import count

import pytest

from support import nested
from support.checks import DAMAGED, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import create_table
from support.judge.layouts import DELETION_VECTORS
from support.judge.table import Prepared

FORMATS = ["parquet", "orc", "avro"]
CASELESS = {"case-sensitive": "false"}
POSITIONAL = {"orc.force.positional.evolution": "true"}
source_numbers = count()


def adopt(lake, table, file_format, columns, rows, partition=None):
    name = f"{lake.name}.hive_{next(source_numbers)}"
    options = {"file.format": file_format, "data-file.prefix": "part-"}
    source = create_table(
        lake.newest, lake.warehouse, name, columns, options=options, catalog=lake.catalog
    )
    source.write(rows)
    folder = str(source.path / "bucket-0")
    change = table.ask("Replacements.adopt", format=file_format, folder=folder, partition=partition)
    Prepared(table, change).commit()


@pytest.mark.parametrize("file_format", FORMATS)
def test_names_in_another_letter_case(lake, pg, file_format):
    def columns(user, url, visits, at):
        return {user: "INT", url: "STRING", visits: nested.array(nested.row(**{at: "INT"}))}

    table = lake.create(
        columns("userid", "url", "visits", "at"), options=CASELESS | DELETION_VECTORS
    )
    rows = [(1, "a", [(5,)]), (2, "b", None), (3, None, [])]
    adopt(lake, table, file_format, columns("userId", "Url", "visits", "AT"), rows)
    assert pg.rows("TABLE t") == [(1, "a", [{"at": 5}]), (2, "b", None), (3, None, [])]
    assert pg.rows("SELECT count(url), min(userid), max(userid) FROM t") == [(2, 1, 3)]
    assert pg.column("SELECT url FROM t WHERE userid = 2") == ["b"]
    assert pg.run("DELETE FROM t WHERE url IS NULL") == 1
    pg.call("compact", "t")
    assert not any(file.path.name.startswith("part-") for file in table.data_files())
    assert table.read("userid", "url") == [(1, "a"), (2, "b")]
    assert pg.rows("SELECT visits FROM t WHERE userid = 1") == [([{"at": 5}],)]


@pytest.mark.parametrize("file_format", FORMATS)
def test_statistics_do_not_hide_a_column_that_java_missed(lake, pg, file_format):
    table = lake.create("id INT, url STRING")
    adopt(lake, table, file_format, "id INT, Url STRING", [(1, "a")])
    assert pg.column("SELECT id FROM t WHERE url = 'a'") == [1]
    assert pg.rows("SELECT count(url), max(url) FROM t") == [(1, "a")]


@pytest.mark.parametrize("options", [{}, POSITIONAL], ids=["plain", "positional"])
def test_numbered_orc_columns(lake, pg, options):
    table = lake.create("userid INT, url STRING, day INT", partitioned_by=["day"], options=options)
    adopt(lake, table, "orc", "_col0 INT, _col1 STRING", [(1, "a")], partition=9)
    adopt(lake, table, "orc", "_col0 INT", [(2,)], partition=9)
    rows = [(1, "a", 9), (2, None, 9)]
    assert pg.rows("TABLE t") == table.with_options(POSITIONAL).read() == rows
    table.move_column_first("url")
    assert pg.column("SELECT url FROM t WHERE url IS NOT NULL") == ["a"]
    pg.call("compact", "t")
    assert len(table.data_files()) == 1
    assert table.read("userid", "url", "day") == rows


def test_orc_columns_go_by_position_whatever_their_names(lake, pg):
    table = lake.create(
        {"a": "INT", "b": "INT", "place": nested.row(x="INT", y="INT")},
        options=POSITIONAL | {"orc.force.positional.evolution.level": "2"},
    )
    stored = {"b": "INT", "a": "INT", "spot": nested.row(y="INT", z="INT")}
    adopt(lake, table, "orc", stored, [(1, 2, (3, 4))])
    assert table.read() == [(1, 2, (3, 4))]
    assert pg.rows("SELECT * FROM t WHERE a = 1") == [(1, 2, {"x": 3, "y": 4})]
    assert pg.rows("SELECT max(a), max(b) FROM t") == [(1, 2)]


@pytest.mark.parametrize("file_format", FORMATS)
def test_values_under_another_name_are_not_null(lake, pg, file_format):
    table = lake.create(
        {"id": "INT", "url": "STRING", "place": nested.row(x="INT", y="INT")},
        options=DELETION_VECTORS,
    )
    stored = {"id": "INT", "link": "STRING", "place": nested.row(x="INT", z="INT")}
    adopt(lake, table, file_format, stored, [(1, "a", (2, 3))])
    table.write([(2, "b", None)])
    assert pg.column("SELECT id FROM t") == [1, 2]
    with fails(WRONG_STATE, '"y"', '"z"'):
        pg.run("SELECT place FROM t")
    for statement in (
        "SELECT count(url) FROM t",
        "DELETE FROM t WHERE url IS NULL",
        "SELECT paimon.compact('t')",
    ):
        with unchanged(table), fails(WRONG_STATE, '"url"', '"link"'):
            pg.run(statement)


def test_a_file_from_before_hive_added_a_column(lake, pg):
    table = lake.create("id INT, url STRING")
    adopt(lake, table, "parquet", "id INT", [(1,)])
    lake.confirm(table, [(1, None)])


def test_two_spellings_are_ambiguous(lake, pg):
    table = lake.create("id INT, url STRING", options=CASELESS)
    adopt(lake, table, "parquet", "id INT, Url STRING, URL STRING", [(1, "a", "b")])
    with fails(NOT_IMPLEMENTED, "spelling", "url"):
        pg.run("TABLE t")


@pytest.mark.local_files
def test_a_file_of_paimons_own_must_have_its_columns(lake, pg):
    table = lake.create("id INT, url STRING")
    table.write([(1, "a")])
    [file] = table.data_files()
    file.path.write_bytes(file.path.read_bytes().replace(b"url", b"uri"))
    with fails(WRONG_STATE, "lacks", "url"):
        pg.run("TABLE t")

    keyed = lake.create("id INT, url STRING", name="k", primary_key=["id"], options={"bucket": "1"})
    keyed.write([(1, "a")])
    [file] = keyed.data_files()
    file.path.write_bytes(file.path.read_bytes().replace(b"url", b"uri"))
    for statement in ("UPDATE k SET id = id", "SELECT paimon.rescale('k', 2)"):
        with unchanged(keyed), fails(DAMAGED, "lacks", "url"):
            pg.run(statement)
