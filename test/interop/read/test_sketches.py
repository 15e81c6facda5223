"""The aggregate functions that unite bitmaps and sketches."""

import struct
from random import Random

import pytest

from support.checks import DAMAGED, WRONG_STATE, fails, unchanged
from support.judge import Change
from support.judge.layouts import NO_COMPACTION
from support.seeds import SEEDS
from support.sketches import RECIPES, describe, make

BAD_BYTES = "22P03"

COLUMNS = "k INT, version INT, v BYTES"
ENGINES = {
    "aggregation": {"merge-engine": "aggregation"},
    "sequence group": {"merge-engine": "partial-update", "fields.version.sequence-group": "v"},
}


def create(lake, function, options=ENGINES["aggregation"], name="t"):
    options = {"bucket": "1", "fields.v.aggregate-function": function} | NO_COMPACTION | options
    return lake.create(COLUMNS, name=name, primary_key=["k"], options=options)


@pytest.fixture(scope="module")
def samples(newest):
    return {function: make(newest, function, recipes) for function, recipes in RECIPES.items()}


def test_the_samples_have_every_form(samples):
    hll = samples["hll_sketch"]
    assert {(value[7], value[5] & 8) for value in hll} == {
        (mode | width << 2, compact)
        for mode in range(3)
        for width in range(3)
        for compact in (0, 8)
    } - {(2 | 1 << 2, 8), (2 | 2 << 2, 8)}
    assert all(struct.unpack_from("<I", value, 36) > (0,) for value in hll[-2:])
    assert {(value[0] & 63, value[1], value[2]) for value in samples["theta_sketch"]} == {
        *((words, 3, 3) for words in (1, 2, 3)),
        *((words, 4, 3) for words in (1, 2)),
        (3, 3, 2),
    }
    assert {value[9] for value in samples["rbm64"] if value[0]} == set(range(5))


@pytest.mark.parametrize(
    ("function", "engine"),
    # Only an HLL sketch depends on which of two records a sequence group finds older.
    [*((function, "aggregation") for function in RECIPES), ("hll_sketch", "sequence group")],
)
def test_we_unite_as_java_does(lake, pg, newest, samples, function, engine):
    """Java alone writes one table. In the other we take turns, and each builds on the other."""
    rng = Random(SEEDS[-1])
    values = [*samples[function], None]
    options = ENGINES[engine] | {"fields.v.ignore-retract": "true"}
    javas, table = create(lake, function, options, "javas"), create(lake, function, options)

    def draw():
        keys = range(len(values))
        return [
            (k, rng.randrange(4), v)
            for k, v in zip(keys, rng.sample(values, len(keys)), strict=True)
        ]

    def sets(rows):
        return describe(newest, function, [v for _, _, v in rows])

    def confirm():
        expected = sets(javas.read())
        assert sets(pg.rows("TABLE t")) == expected
        assert sets(table.read()) == expected

    for kind in ("+I", "+I", "-U"):
        records = [Change(kind, row) for row in draw()]
        javas.write(records)
        table.write(records)
    confirm()
    pg.call("compact", "t")
    assert len(table.data_files()) == 1

    rows = draw() + draw()
    javas.write(rows)
    pg.copy("t", rows)
    confirm()
    table.compact()
    confirm()


@pytest.mark.parametrize("function", RECIPES)
def test_many_records_of_one_key(lake, pg, newest, function):
    """Uniting anew for each record would take minutes. They also exceed the memory for sorting."""
    table = create(lake, function)
    step = 65_537 if function == "rbm32" else 2**40 + 1
    count = 10_000
    parts = make(newest, function, ({"members": [(3 * n * step, 3, step)]} for n in range(count)))
    pg.run("CREATE TABLE parts (v bytea)")
    pg.copy("parts", ((part,) for part in parts))
    pg.set("maintenance_work_mem", "1MB")
    pg.run("INSERT INTO t SELECT 1, 1, v FROM parts, generate_series(1, 4)")
    [(_, _, united)] = table.read()
    whole = make(newest, function, [{"members": [(0, 3 * count, step)]}])
    if function == "theta_sketch":
        # A sketch that is being updated keeps more hashes than a union does.
        table.write([(2, 1, whole[0])] * 2)
        whole = [table.read()[1][2]]
    assert describe(newest, function, [united]) == describe(newest, function, whole)


def patched(value, at, replacement):
    return value[:at] + replacement + value[at:][len(replacement) :]


def unsound_values(newest, function):
    def made(count, step=1, **settings):
        return make(newest, function, [{"members": [(0, count, step)], **settings}])[0]

    sound = made(3, 2**16 + 1)
    yield from (b"", b"no bitmap and no sketch at all", sound[:-1])
    if function == "rbm32":
        yield patched(sound, 12, b"\0\0")  # a key twice
        yield patched(made(3), -2, b"\0\0")  # members out of order
        yield patched(made(5000), -1, b"\1")  # a bit that is not counted
        yield patched(made(5000, runs=True), -4, b"\xff\xff")  # a run past the end
    elif function == "rbm64":
        yield struct.pack("<Q", 0)  # Roaring's portable format
        yield patched(sound, 13, b"\1")  # a path that does not spell the keys
        yield patched(sound, 32, b"\1")  # two leaves with one slot
        yield patched(sound, -4, b"\0")  # Java would use a slot again
    elif function == "theta_sketch":
        yield from (made(3, seed=1), made(1, seed=1), patched(sound, -1, b"\0"))
    else:
        yield patched(sound, 3, b"\x16")  # too many registers
        yield patched(sound, 6, b"\x09") + bytes(24)  # too long a list
        yield patched(made(2000), 40, b"\xff")  # exceptions that are missing
        yield patched(made(2000, width=8), 40, b"\x40")  # too high a value


@pytest.mark.parametrize("function", RECIPES)
def test_a_value_that_cannot_be_united(lake, pg, newest, samples, function):
    table = create(lake, function)
    with unchanged(table):
        for value in unsound_values(newest, function):
            with fails(BAD_BYTES, 'column "v"', f"{lake.name}.t"):
                pg.insert("t", [(1, 1, value)])

    pg.insert("t", [(2, 1, samples[function][2])])
    with unchanged(table), fails(BAD_BYTES, 'column "v"'):
        pg.run("UPDATE t SET v = 'no bitmap and no sketch at all'")
    pg.run("DELETE FROM t")

    # Java stores anything, and neither of us looks at a value that meets no other.
    garbage = b"no bitmap and no sketch at all"
    table.write([(1, 1, garbage)])
    table.write([(1, 1, None)])
    lake.confirm(table, [(1, 1, garbage)])
    table.write([(1, 1, samples[function][2])])
    with fails(DAMAGED, 'column "v"', f"{lake.name}.t"):
        pg.rows("TABLE t")
    assert pg.rows("SELECT k FROM t") == [(1,)]


def test_a_retraction_needs_ignore_retract(lake, pg):
    table = create(lake, "rbm32")
    table.write([(1, 1, None)])
    table.write([Change("-D", (1, 1, None))])
    with fails(WRONG_STATE, '"rbm32"', "fields.v.ignore-retract"):
        pg.rows("TABLE t")
    pg.call("set_options", "t", {"fields.v.ignore-retract": "true"})
    lake.confirm(table, [(1, None, None)])
