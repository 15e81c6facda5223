"""The aggregate functions that gather the entries of arrays and maps."""

import json
from functools import partial
from itertools import product
from random import Random

import pytest

from support import nested
from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.judge import Change
from support.judge.layouts import NO_COMPACTION
from support.nested import array, mapping, row

ITEMS = array(row(k="INT", v="STRING"))
PARTS = array(row(k="INT", a="STRING", b="INT"))
TIMED = mapping("INT", row(at="STRING", v="INT", then="STRING"))
COLUMNS = {
    "id": "INT",
    "version": "INT",
    "listed": array("INT"),
    "unique": array("STRING"),
    "merged": mapping("INT", "STRING"),
    "appended": ITEMS,
    "updated": ITEMS,
    "patched": PARTS,
    "timed": TIMED,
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
    "fields.patched.aggregate-function": "nested_partial_update",
    "fields.patched.nested-key": "k",
    "fields.patched.ignore-retract": "true",
    "fields.timed.aggregate-function": "merge_map_with_keytime",
    "fields.timed.ignore-retract": "true",
}
GROUPED = {
    "merge-engine": "partial-update",
    "fields.version.sequence-group": "listed,unique,merged,appended,updated,patched,timed",
}
ENGINES = {
    "aggregation": {"merge-engine": "aggregation"},
    "sequence group": GROUPED,
    "other options": GROUPED
    | {
        "fields.listed.ignore-retract": "true",
        "fields.updated.nested-key-null-strategy": "ignore",
        "fields.patched.nested-key-null-strategy": "IGNORE",
        "fields.timed.ts-field": "at",
    },
}


def draw_record(rng, key):
    def some(choices):
        return None if rng.random() < 0.2 else rng.choices(choices, k=rng.randrange(4))

    items = [None, *((k, v) for k in (None, 1, 2, 3) for v in "ab")]
    pairs = some([(k, v) for k in range(4) for v in (None, "a", "b")])
    # Java orders the last two the other way round than their bytes.
    times = [None, "1", "10", "9", "\ufb01", "\U0001f600"]
    timed_rows = [None, *((*rng.choices(times), n, *rng.choices(times)) for n in range(5))]
    timed = some([(k, v) for k in range(3) for v in timed_rows])
    return (
        key,
        rng.randrange(9),
        some([None, 1, 2]),
        some([None, "a", "b", "c"]),
        None if pairs is None else dict(pairs),
        some(items),
        some(items),
        some([None, *product((None, 1, 2), (None, "a", "b"), (None, 1, 2))]),
        None if timed is None else dict(timed),
    )


def without_hash_order(rows):
    """Java keeps the entries of these three in hash tables."""
    return [
        tuple(
            sorted(value, key=partial(json.dumps, sort_keys=True))
            if name in ("unique", "updated", "patched") and value
            else value
            for name, value in zip(COLUMNS, values, strict=True)
        )
        for values in rows
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_we_merge_as_java_does(lake, pg, engine):
    options = FUNCTIONS | ENGINES[engine] | NO_COMPACTION
    table = lake.create(COLUMNS, primary_key=["id"], options=options)
    rng = Random(1)
    for kind in ["+I", "+I", "+I", "+I", "-U", "+I"]:
        table.write(Change(kind, draw_record(rng, key)) for key in range(80))
    expected = without_hash_order(nested.shown(COLUMNS, table.read()))
    assert without_hash_order(nested.read(pg, COLUMNS)) == expected
    pg.call("rescale", "t", 2)
    assert without_hash_order(nested.shown(COLUMNS, table.read())) == expected


@pytest.mark.parametrize("engine", ["aggregation", "sequence group"])
def test_one_insert_collects_many_rows_of_a_key(lake, pg, engine):
    """Rebuilding the value for each row would take minutes. In the group, each row is older."""
    options = FUNCTIONS | ENGINES[engine]
    table = lake.create(COLUMNS, primary_key=["id"], options=options)
    count = 30_000
    pg.run(f"""
        INSERT INTO t (id, version, listed, patched, timed)
        SELECT 1, -n, ARRAY[n],
               jsonb_build_array(
                   jsonb_build_object('k', n / 2, 'a', (ARRAY['x'])[n % 2], 'b', nullif(1, n % 2))),
               jsonb_build_object(n / 2, jsonb_build_object('v', n, 'then', (n % 2)::text))
        FROM generate_series(0, {count - 1}) n
    """)
    [(listed, patched, timed)] = table.read("listed", "patched", "timed")
    assert listed == list(range(count))
    assert sorted(patched) == [(k, "x", 1) for k in range(count // 2)]
    assert timed == {k: (None, 2 * k + 1, "1") for k in range(count // 2)}


def test_a_null_in_a_nested_key_can_be_an_error(lake, pg):
    strategy = "fields.patched.nested-key-null-strategy"
    options = FUNCTIONS | ENGINES["aggregation"] | {strategy: "error"}
    table = lake.create(COLUMNS, primary_key=["id"], options=options)
    with unchanged(table), fails("23502", '"patched"', strategy):
        pg.run("""INSERT INTO t (id, patched) VALUES (1, '[{"a": "x"}]')""")


@pytest.mark.parametrize("column", ["patched", "timed"])
def test_two_functions_cannot_retract(lake, pg, column):
    option = f"fields.{column}.ignore-retract"
    options = FUNCTIONS | ENGINES["aggregation"] | NO_COMPACTION | {option: "false"}
    table = lake.create(COLUMNS, primary_key=["id"], options=options)
    for kind in ("+I", "-D"):
        table.write([Change(kind, draw_record(Random(0), 1))])
    with fails(WRONG_STATE, option):
        pg.rows("TABLE t")


def test_options_that_would_make_every_merge_fail(lake, pg):
    lake.create(COLUMNS, primary_key=["id"], options=FUNCTIONS | ENGINES["aggregation"])
    for option, value in [
        ("fields.patched.nested-key", None),
        ("fields.patched.nested-key", "k,z"),
        ("fields.timed.ts-field", "v"),
    ]:
        with fails(BAD_ARGUMENT, option):
            pg.call("set_options", "t", {option: value})


def test_a_nested_sequence_field_is_refused(lake, pg):
    options = FUNCTIONS | ENGINES["aggregation"] | {"fields.updated.nested-sequence-field": "v"}
    lake.create(COLUMNS, primary_key=["id"], options=options)
    with fails(NOT_IMPLEMENTED, "nested-sequence-field"):
        pg.run("INSERT INTO t (id) VALUES (1)")
