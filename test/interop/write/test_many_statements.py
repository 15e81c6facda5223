"""Transactions of many small statements, as a driver's executemany sends them."""

import random

import pytest

from support.judge import in_order
from support.judge.layouts import NO_COMPACTION

COLUMNS = "part INT, tenant STRING, id BIGINT, v BIGINT"
KEYS = [(p, t, i) for p in (0, 1) for t in ("a", "a tenant with a long name") for i in range(6)]
SHORTCUTS = ["paimon_fdw.enable_file_pruning", "paimon_fdw.enable_merge_skipping"]


def create_accounts(lake, options):
    table = lake.create(
        COLUMNS,
        primary_key=["part", "tenant", "id"],
        partitioned_by=["part"],
        options={"bucket": "2", **NO_COMPACTION, **options},
    )
    table.write([(*key, 0) for key in KEYS[::2]])
    return table, dict.fromkeys(KEYS[::2], 0)


def rows_of(model):
    return in_order((*key, value) for key, value in model.items())


def choose_keys(chance):
    """A condition, and the keys that it picks."""
    part, tenant, number = chance.choice(KEYS)
    condition, picks = chance.choice(
        [
            (f"part = {part} AND tenant = '{tenant}' AND id = {number}", {(part, tenant, number)}),
            (f"id = {number}", {key for key in KEYS if key[2] == number}),
            (
                f"part = {part} AND tenant = '{tenant}'",
                {k for k in KEYS if k[:2] == (part, tenant)},
            ),
            (f"id IN ({number}, 0)", {key for key in KEYS if key[2] in {number, 0}}),
            (f"id > {number}", {key for key in KEYS if key[2] > number}),
        ]
    )
    return condition, picks


def change_something(pg, chance, model, value):
    condition, picks = choose_keys(chance)
    found = picks & model.keys()
    verb = chance.choice(["insert", "insert", "update", "delete"])
    if verb == "insert":
        keys = chance.sample(KEYS, chance.choice([1, 1, 3]))
        pg.insert("t", [(*key, value) for key in keys])
        model |= dict.fromkeys(keys, value)
    elif verb == "update":
        assert pg.run(f"UPDATE t SET v = v + 1 WHERE {condition}") == len(found)
        model |= {key: model[key] + 1 for key in found}
    else:
        assert pg.run(f"DELETE FROM t WHERE {condition}") == len(found)
        for key in found:
            del model[key]


@pytest.mark.parametrize("shortcuts", ["on", "off"])
@pytest.mark.parametrize(
    "options", [{}, {"changelog-producer": "input"}], ids=["default", "changelog"]
)
def test_statements_savepoints_and_cursors_follow_a_model(lake, pg, options, shortcuts):
    table, model = create_accounts(lake, options)
    chance = random.Random(15)
    savepoints = []
    for setting in SHORTCUTS:
        pg.set(setting, shortcuts)
    with pg.transaction():
        for step in range(150):
            if step == 30:
                savepoints.clear()
                pg.run("DECLARE early CURSOR FOR SELECT * FROM t WHERE id IN (0, 1, 2)")
                seen_early = [row for row in rows_of(model) if row[2] < 3]
            if chance.random() < 0.1:
                pg.run(f"SAVEPOINT s{len(savepoints)}")
                savepoints.append(dict(model))
            elif savepoints and chance.random() < 0.1:
                model = savepoints.pop()
                pg.run(f"ROLLBACK TO s{len(savepoints)}")
            change_something(pg, chance, model, 1000 * step)
            condition, picks = choose_keys(chance)
            expected = [row for row in rows_of(model) if row[:3] in picks]
            assert pg.rows(f"SELECT * FROM t WHERE {condition}") == expected
        assert in_order(pg.connection.execute("FETCH ALL early")) == seen_early
    assert table.latest_snapshot_id() == 2
    lake.confirm_and_build_on(table, rows_of(model), (2, "c", 0, 0))


def test_lookup_reads_one_of_the_transactions_files(lake, pg):
    table = lake.create("id BIGINT, v BIGINT", primary_key=["id"], options={"bucket": "1"})
    table.write([(n, 0) for n in range(50)])
    with pg.transaction():
        for n in range(50):
            pg.run(f"UPDATE t SET v = v + 1 WHERE id = {n}")
            pg.run("UPDATE t SET v = v + 1 WHERE id = 7")
        counts = pg.scan_counts("SELECT v FROM t WHERE id = 7")
        assert (counts["Data Files Read"], counts["Data Files Skipped"]) == (2, 99)
    lake.confirm(table, [(n, 51 if n == 7 else 1) for n in range(50)])


@pytest.mark.parametrize(
    ("options", "value"),
    [
        pytest.param({"sequence.field": "v"}, 5, id="sequence field"),
        pytest.param({"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}, 10),
        pytest.param({"merge-engine": "partial-update"}, 2, id="partial update"),
    ],
)
def test_earlier_records_of_a_key_count_where_the_last_does_not_win(lake, pg, options, value):
    table = lake.create(
        "id BIGINT, v BIGINT", primary_key=["id"], options={"bucket": "1"} | options
    )
    with pg.transaction():
        for written in (3, 5, 2, None):
            pg.insert("t", [(1, written)])
        assert pg.rows("SELECT * FROM t WHERE id = 1") == [(1, value)]
    lake.confirm(table, [(1, value)])


def test_sequence_numbers_rise_after_two_writers_in_one_statement(lake, pg):
    table = lake.create("id INT", options={"bucket": "1", "bucket-key": "id"})
    with pg.transaction():
        pg.run("WITH a AS (INSERT INTO t VALUES (0)) INSERT INTO t SELECT generate_series(1, 100)")
        pg.insert("t", [(200,)])
    ranges = sorted((file.min_sequence, file.max_sequence) for file in table.data_files())
    assert ranges == [(0, 0), (0, 99), (100, 100)]
