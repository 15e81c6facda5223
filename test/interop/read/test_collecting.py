"""The aggregate functions that gather the entries of arrays and maps."""

from random import Random

import pytest

from support import nested
from support.checks import NOT_IMPLEMENTED, fails
from support.judge import Change
from support.judge.layouts import NO_COMPACTION
from support.nested import array, mapping, row

ITEMS = array(row(k="INT", v="STRING"))
COLUMNS = {
    "id": "INT",
    "version": "INT",
    "listed": array("INT"),
    "unique": array("STRING"),
    "merged": mapping("INT", "STRING"),
    "appended": ITEMS,
    "updated": ITEMS,
}
FUNCTIONS = {
    "bucket": "1",
    "fields.listed.aggregate-function": "collect",
    "fields.unique.aggregate-function": "collect",
    "fields.unique.distinct": "true",
    "fields.merged.aggregate-function": "merge_map",
    "fields.appended.aggregate-function": "nested_update",
    "fields.appended.count-limit": "5",
    "fields.updated.aggregate-function": "nested_update",
    "fields.updated.nested-key": "k",
}
GROUPED = {
    "merge-engine": "partial-update",
    "fields.version.sequence-group": "listed,unique,merged,appended,updated",
}
ENGINES = {
    "aggregation": {"merge-engine": "aggregation"},
    "sequence group": GROUPED,
    "no retractions": GROUPED | {"fields.listed.ignore-retract": "true"},
}


def draw_record(rng, key):
    def some(choices):
        return None if rng.random() < 0.2 else rng.choices(choices, k=rng.randrange(4))

    items = [None, *((k, v) for k in (None, 1, 2, 3) for v in "ab")]
    pairs = some([(k, v) for k in range(4) for v in (None, "a", "b")])
    return (
        key,
        rng.randrange(9),
        some([None, 1, 2]),
        some([None, "a", "b", "c"]),
        None if pairs is None else dict(pairs),
        some(items),
        some(items),
    )


def without_hash_order(rows):
    """Java keeps the entries of "unique" and "updated" in hash tables."""
    return [
        tuple(
            sorted(value, key=repr) if name in ("unique", "updated") and value else value
            for name, value in zip(COLUMNS, values, strict=True)
        )
        for values in rows
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_we_merge_as_java_does(lake, pg, engine):
    options = FUNCTIONS | ENGINES[engine] | NO_COMPACTION
    table = lake.create(COLUMNS, primary_key=["id"], options=options)
    rng = Random(1)
    for kind in ["+I", "+I", "+I", "-U", "+I"]:
        table.write(Change(kind, draw_record(rng, key)) for key in range(80))
    expected = without_hash_order(nested.shown(COLUMNS, table.read()))
    assert without_hash_order(nested.read(pg, COLUMNS)) == expected
    pg.call("rescale", "t", 2)
    assert without_hash_order(nested.shown(COLUMNS, table.read())) == expected


def test_one_insert_collects_the_rows_of_a_key(lake, pg):
    options = {
        "bucket": "1",
        "merge-engine": "aggregation",
        "fields.a.aggregate-function": "collect",
    }
    table = lake.create({"id": "INT", "a": array("INT")}, primary_key=["id"], options=options)
    pg.run("INSERT INTO t SELECT n % 2, ARRAY[n] FROM generate_series(0, 599) n")
    lake.confirm(table, [(key, list(range(key, 600, 2))) for key in (0, 1)])


def test_a_nested_sequence_field_is_refused(lake, pg):
    options = FUNCTIONS | ENGINES["aggregation"] | {"fields.updated.nested-sequence-field": "v"}
    lake.create(COLUMNS, primary_key=["id"], options=options)
    with fails(NOT_IMPLEMENTED, "nested-sequence-field"):
        pg.run("INSERT INTO t (id) VALUES (1)")
