"""Random histories under each merge engine give Java's rows."""

from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

import pytest

from support.judge import Change
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.seeds import SEEDS
from support.tables import create_keyed

COLUMNS = (
    "p INT, k INT, kind STRING, s1 INT, s2 INT, "
    "n BIGINT, m INT, d DECIMAL(20, 2), x DOUBLE, t STRING, u STRING, b BOOLEAN"
)


@dataclass(frozen=True)
class Engine:
    options: dict[str, str]
    retracts: bool = True


def functions(**by_column):
    return {f"fields.{column}.aggregate-function": name for column, name in by_column.items()}


PARTIAL = {"merge-engine": "partial-update"}
GROUPS = PARTIAL | {"fields.s1.sequence-group": "n,t", "fields.s2,m.sequence-group": "d,u"}
AGGREGATION = {"merge-engine": "aggregation"}
SUMS = AGGREGATION | functions(n="sum", d="sum", x="product", t="last_value")
ENGINES = {
    "deduplicate": Engine({}),
    "sequence field": Engine({"sequence.field": "s1,s2"}),
    "descending": Engine({"sequence.field": "s1", "sequence.field.sort-order": "descending"}),
    "first row": Engine({"merge-engine": "first-row", "ignore-delete": "true"}),
    "partial": Engine(PARTIAL | {"sequence.field": "s1"}, retracts=False),
    "partial, removing": Engine(PARTIAL | {"partial-update.remove-record-on-delete": "true"}),
    "groups": Engine(GROUPS | functions(n="sum", u="last_non_null_value")),
    "groups, removing": Engine(GROUPS | {"partial-update.remove-record-on-sequence-group": "s1"}),
    "groups, ordered functions": Engine(
        GROUPS | functions(n="first_value", t="listagg", d="max", u="first_non_null_value"),
        retracts=False,
    ),
    "sums": Engine(SUMS | functions(m="max") | {"fields.m.ignore-retract": "true"}),
    "sums, removing": Engine(SUMS | {"aggregation.remove-record-on-delete": "true"}),
    "other functions": Engine(
        AGGREGATION
        | functions(s1="first_value", s2="first_non_null_value", n="min", d="product")
        | functions(t="listagg", u="listagg", b="bool_or")
        | {"fields.u.distinct": "true", "sequence.field": "m"},
        retracts=False,
    ),
}


def random_rows(rng, engine):
    def maybe(*values):
        return rng.choice([None, *values])

    kinds = ["+I", "+I", "+I", "+U", *(["-U", "-D"] if engine.retracts else [])]
    return [
        (
            *(k % 2, k, rng.choice(kinds), maybe(1, 2, 3), maybe(1, 2, 3)),
            *(maybe(-7, 1, 100), maybe(1, 2), maybe(Decimal("1.25"), Decimal("-0.33"))),
            *(maybe(0.5, 2.0), maybe("a", "b", " "), maybe("c", "d,c", ""), maybe(True, False)),
        )
        for k in rng.choices(range(24), k=rng.randint(5, 40))
    ]


def create(lake, engine, options, name="t", primary_key=("p", "k")):
    return lake.create(
        COLUMNS,
        name=name,
        primary_key=primary_key,
        partitioned_by=["p"],
        options={"bucket": "1", "rowkind.field": "kind"} | engine.options | options,
    )


def check_projection(pg, table, rng):
    columns = rng.sample([column.split()[0] for column in COLUMNS.split(", ")[:7]], 2)
    assert pg.rows(f"SELECT {', '.join(columns)} FROM t") == table.read(*columns)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ENGINES)
def test_our_writes_and_rescales_equal_javas_writes_and_compactions(lake, pg, name, seed):
    """Even seeds are written by us alone, odd ones by both."""
    engine, rng = ENGINES[name], Random(f"{name} {seed}")
    table = create(lake, engine, NO_COMPACTION)
    reference = create(lake, engine, NO_COMPACTION, name="reference")
    for step in range(5):
        rows = random_rows(rng, engine)
        reference.write(rows)
        if seed % 2 == 0 or rng.random() < 0.5:
            pg.copy("t", rows)
        else:
            table.write(rows)
        if step == 2:
            table.set_option("bucket", "2")
            pg.call("rescale", "t")
            reference.compact()
        elif name == "first row":
            table.compact()
            reference.compact()
        assert pg.rows("TABLE t") == reference.read()
    assert table.read() == reference.read()
    check_projection(pg, table, rng)
    table.compact()
    reference.compact()
    lake.confirm(table, reference.read())


def test_a_retraction_does_not_revive_a_deleted_row(lake, pg):
    """Release 2.0.0 revives it."""
    table = create_keyed(lake, options=ENGINES["partial, removing"].options | NO_COMPACTION)
    for kind in ("+I", "-D", "-U"):
        table.write([Change(kind, (1, "a"))])
    assert pg.rows("TABLE t") == table.read() == []


LOOKUPS = {"lookup": {"changelog-producer": "lookup"}, "vectors": DELETION_VECTORS}


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("lookup", LOOKUPS)
@pytest.mark.parametrize("name", ["deduplicate", "sequence field", "groups", "sums"])
def test_java_looks_up_older_versions_of_our_rows(lake, pg, name, lookup, seed):
    engine, rng = ENGINES[name], Random(f"{name} {lookup} {seed}")
    table = create(lake, engine, LOOKUPS[lookup])
    # A large first file stays in the top level, so that later ones settle above it.
    table.write((k % 2, k, "+I", 1, 1, k, 1, k, 1.0, "a", str(k**5), True) for k in range(1500))
    for write in (table.write, lambda rows: pg.copy("t", rows), table.write):
        # Java compacts only the partitions that it writes to.
        write([*random_rows(rng, engine), *((p, p, "+I", *[None] * 9) for p in (0, 1))])
        assert pg.rows("TABLE t") == table.read()
    rows = table.read()
    pg.call("rescale", "t", bucket_num=3)
    assert table.read() == rows


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("mode", ["dynamic", "cross-partition", "postpone"])
@pytest.mark.parametrize("name", ["deduplicate", "first row", "partial, removing", "sums"])
def test_bucket_modes_that_only_java_writes(lake, pg, name, mode, seed):
    engine, rng = ENGINES[name], Random(f"{name} {mode} {seed}")
    options = {} if mode == "postpone" else {"bucket": "-1"}
    if (mode, name) == ("cross-partition", "sums"):
        # Java retracts the partition column too, and shows NULL in it.
        engine = replace(engine, retracts=False)
    primary_key = ["k"] if mode == "cross-partition" else ["p", "k"]
    table = create(lake, engine, options, primary_key=primary_key)
    for _ in range(3):
        table.write(random_rows(rng, engine), bucket=0)
    if mode == "postpone":
        table.set_option("bucket", "-2")
        table.write(random_rows(rng, engine))
    assert table.read()
    assert pg.rows("TABLE t") == table.read()
    check_projection(pg, table, rng)
