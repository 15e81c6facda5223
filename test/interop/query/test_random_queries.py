"""Random queries get a heap table's answers, under any plan and with any optimisation off."""

from collections import Counter
from itertools import cycle
from random import Random

import pytest

from interop.query.random_queries import SETUP, QueryGenerator
from interop.query.random_rows import COLUMNS, random_rows
from support.judge import Change
from support.judge.layouts import (
    DATA_EVOLUTION,
    DELETION_VECTORS,
    NO_COMPACTION,
    bloom_filters_on,
    row_groups_of,
)
from support.seeds import SEEDS
from support.twins import copy_to_heap, outcome, switches

QUERIES_PER_TABLE = 70

TYPES = {column: scalar.paimon_type for column, scalar in COLUMNS.items()}
# We refuse to update rows that have nanoseconds.
UPDATABLE_TYPES = {column: name.replace("STAMP(9)", "STAMP(6)") for column, name in TYPES.items()}

KINDS = {
    "append": ([], DELETION_VECTORS),
    "evolving": ([], DATA_EVOLUTION | DELETION_VECTORS),
    "keyed": (["p", "id"], {"bucket": "2"} | NO_COMPACTION),
    "keyed by text": (["p", "name"], {"bucket": "2"}),
}


def random_format(rng):
    small_pages = {"parquet.page.row.count.limit": "50", "parquet.page.size.row.check.min": "50"}
    choices = [
        [{}, row_groups_of(200), small_pages, small_pages | row_groups_of(200)],
        [{}, {"parquet.enable.dictionary": "false"}, {"parquet.dictionary.page.size": "500"}],
        [{}, {"parquet.writer.version": "v2"}],
        [{}, bloom_filters_on(COLUMNS)],
        [{}, {}, {"metadata.stats-mode": "full"}, {"metadata.stats-mode": "counts"}],
    ]
    return {key: value for choice in choices for key, value in rng.choice(choice).items()}


def create_table(lake, kind, rng, types=TYPES):
    primary_key, options = KINDS[kind]
    if kind == "keyed by text" and rng.random() < 0.5:
        options = options | DELETION_VECTORS
    table = lake.create(
        types,
        primary_key=primary_key,
        partitioned_by=["p"],
        options=options | random_format(rng),
    )
    for ids in (range(1200), range(1200, 2100), range(3000, 3500), range(4000, 4003)):
        table.write(random_rows(ids, rng))
    changed, deleted = (sorted(rng.sample(range(1100), count)) for count in (300, 100))
    if primary_key:
        table.write(random_rows(changed, rng))
        table.write(Change("-D", row) for row in random_rows(deleted, rng))
        return table
    if kind == "evolving":
        for column in ("few", "word", "c_double"):
            table.update(column, "id", {n: COLUMNS[column].draw(rng) for n in changed})
    table.delete("id", deleted)
    return table


def random_plan_settings(rng):
    joins = rng.choice([(), (), ("hashjoin", "mergejoin"), ("nestloop", "mergejoin")])
    return {
        "max_parallel_workers_per_gather": rng.choice([0, 0, 0, 0, 2, 4]),
        "work_mem": rng.choice(["64kB", "4MB"]),
        "enable_hashagg": rng.random() < 0.7,
        **{f"enable_{join}": join not in joins for join in ("hashjoin", "mergejoin", "nestloop")},
    }


def without_signs_of_zero(result):
    """Which zero is the least, or names its group, depends on the order of the rows."""
    if isinstance(result, str):
        return result
    return Counter(
        tuple(b"0" if value == b"-0" else value for value in row) for row in result.elements()
    )


def check_queries(pg, rng, count):
    pg.create_collations()
    for statement in SETUP:
        pg.run(statement)
    generator = QueryGenerator(rng, pg.rows("TABLE heap"))
    next_switch = cycle(switches(pg))
    pg.prefer_parallel_plans(0)
    pg.set("jit", False)
    for _ in range(count):
        query = generator.query()
        normal = (lambda result: result) if query.startswith("SELECT id") else without_signs_of_zero
        expected = normal(outcome(pg, query.replace("@t", "heap")))
        for switched_off in ([], [next(next_switch)], [next(next_switch)]):
            settings = random_plan_settings(rng) | dict.fromkeys(switched_off, False)
            pg.run("; ".join(f"SET {name} = '{value}'" for name, value in settings.items()))
            found = normal(outcome(pg, query.replace("@t", "t")))
            assert found == expected, f"{query} under {settings}"
            pg.run("; ".join(f"RESET {name}" for name in settings))
            pg.set("max_parallel_workers_per_gather", 0)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", KINDS)
def test_committed_rows(lake, pg, kind, seed):
    rng = Random(f"{kind} {seed}")
    table = create_table(lake, kind, rng)
    copy_to_heap(pg, table)
    if seed % 2:
        pg.run("ANALYZE t")
    check_queries(pg, rng, QUERIES_PER_TABLE)


@pytest.mark.parametrize("seed", SEEDS[: max(len(SEEDS) // 2, 1)])
@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("evolving", ["DELETE FROM @t WHERE id % 7 = 0 OR id > 3400"]),
        ("append", ["INSERT INTO @t TABLE additions"]),
        (
            "keyed",
            [
                "INSERT INTO @t TABLE additions",
                "UPDATE @t SET few = 77 WHERE id % 5 = 0",
                "DELETE FROM @t WHERE id % 7 = 0",
            ],
        ),
    ],
    ids=["deleted", "inserted", "upserted"],
)
def test_uncommitted_changes(lake, pg, kind, changes, seed):
    rng = Random(f"uncommitted {kind} {seed}")
    table = create_table(lake, kind, rng, UPDATABLE_TYPES)
    copy_to_heap(pg, table)
    pg.run("CREATE TABLE additions AS SELECT * FROM heap WHERE id % 4 = 0")
    pg.run("UPDATE additions SET id = id + 6000, name = name || '+'")
    with pg.transaction(end="ROLLBACK"):
        for change in changes:
            assert pg.run(change.replace("@t", "t")) == pg.run(change.replace("@t", "heap")) > 0
        check_queries(pg, rng, QUERIES_PER_TABLE // 2)
