"""Random transactions that replace rows, between Java's writes of the same keys, by a model."""

import random
from dataclasses import dataclass

import pytest

from support.judge import in_order, replay
from support.seeds import SEEDS

KEYS = range(14)

ENGINES = {
    "deduplicate": {"sequence.field": "ver", "ignore-delete": "true"},
    "partial-update": {"fields.ver.sequence-group": "n"},
    "aggregation": {
        "fields.ver.aggregate-function": "max",
        "fields.n.aggregate-function": "sum",
        "fields.s.aggregate-function": "listagg",
    },
    "first-row": {},
}
MODES = {
    "plain": {},
    "vectors": {"deletion-vectors.enabled": "true"},
    "vectors and lookup": {"deletion-vectors.enabled": "true", "changelog-producer": "lookup"},
    "lookup": {"changelog-producer": "lookup"},
    "full-compaction": {"changelog-producer": "full-compaction"},
    "input": {"changelog-producer": "input"},
}
TABLES = [
    (engine, mode)
    for engine in ENGINES
    for mode in MODES
    if (engine != "first-row" or mode in {"plain", "lookup"})
    and (mode != "vectors and lookup" or engine == "aggregation")
]


def either(function, old, new):
    return old if new is None else new if old is None else function(old, new)


@dataclass
class Model:
    """Rows of (k, ver, n, s), by key."""

    engine: str
    rows: dict

    def copy(self):
        return Model(self.engine, dict(self.rows))

    def all(self):
        return in_order(self.rows.values())

    def insert(self, new):
        k, ver, n, s = new
        if (old := self.rows.get(k)) is None:
            self.rows[k] = new
        elif self.engine == "deduplicate":
            self.rows[k] = new if ver >= old[1] else old
        elif self.engine == "partial-update":
            self.rows[k] = (k, *((ver, n) if ver >= old[1] else old[1:3]), s or old[3])
        elif self.engine == "aggregation":
            total = either(int.__add__, old[2], n)
            self.rows[k] = (k, max(old[1], ver), total, either("{},{}".format, old[3], s))


def random_rows(chance):
    return [
        (k, chance.randrange(5), chance.choice([None, 1, 7]), chance.choice([None, "a", "b"]))
        for k in chance.sample(KEYS, chance.choice([1, 1, 4, 9]))
    ]


def change_something(pg, chance, model, verb, adds_records):
    key = chance.choice(list(model.rows) or KEYS)
    condition, picks = chance.choice(
        [
            (f"k = {key}", lambda row: row[0] == key),
            (f"k = {key}", lambda row: row[0] == key),
            (f"k % 3 = {key % 3}", lambda row: row[0] % 3 == key % 3),
            (f"k = {key} OR n > 7", lambda row: row[0] == key or (row[2] or 0) > 7),
        ]
    )
    found = [row for row in model.all() if picks(row)]
    if verb == "insert":
        rows = random_rows(chance)
        pg.insert("t", rows)
        for row in rows:
            model.insert(row)
    elif verb == "delete":
        assert pg.rows(f"DELETE FROM t WHERE {condition} RETURNING *") == found
        for row in found:
            del model.rows[row[0]]
    else:
        updates = [("ver = ver - 1, n = 3", lambda k, ver, n, s: (k, ver - 1, 3, s))]
        if adds_records:
            updates += [
                ("n = n + 10", lambda k, ver, n, s: (k, ver, n and n + 10, s)),
                ("n = NULL, s = NULL", lambda k, ver, n, s: (k, ver, None, None)),
                ("ver = 2, s = 'set'", lambda k, ver, n, s: (k, 2, n, "set")),
            ]
        assignments, update = chance.choice(updates)
        assert pg.run(f"UPDATE t SET {assignments} WHERE {condition}") == len(found)
        model.rows |= {row[0]: update(*row) for row in found}


def run_transaction(pg, chance, model, adds_records):
    verbs = ["insert", "update", "delete"] if adds_records else ["update", "delete"]
    savepoints = []
    with pg.transaction():
        change_something(pg, chance, model, chance.choice(["update", "delete"]), adds_records)
        for _ in range(chance.choice([0, 3, 9])):
            if chance.random() < 0.2:
                pg.run(f"SAVEPOINT s{len(savepoints)}")
                savepoints.append(model.copy())
            change_something(pg, chance, model, chance.choice(verbs), adds_records)
            if savepoints and chance.random() < 0.3:
                model.rows = savepoints.pop().rows
                pg.run(f"ROLLBACK TO s{len(savepoints)}")
            assert pg.rows("TABLE t") == model.all()
        assert pg.rows("TABLE t") == model.all()


def replay_input(engine, stream):
    """An insert is there as it was written, so it still has to meet the engine."""
    model = Model(engine, {})
    for kind, *values in stream:
        if kind in {"-U", "-D"}:
            assert model.rows.pop(values[0]) == tuple(values)
        else:
            model.insert(tuple(values))
    return model.all()


def check_stream(table, model, producer):
    if model.engine == "first-row" and producer == "lookup":
        assert {kind for kind, *_ in table.stream(1)} == {"+I"}
    elif producer == "input":
        assert replay_input(model.engine, table.stream(1)) == model.all()
    elif producer is not None:
        assert replay(table.stream(1), key=[0]) == model.all()


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize(("engine", "mode"), TABLES)
def test_history(lake, pg, engine, mode, seed):
    chance = random.Random(f"{engine} {mode} {seed}")
    options = {"merge-engine": engine, **ENGINES[engine], **MODES[mode]}
    options |= chance.choice([{"bucket": "1"}, {"bucket": "-1"}])
    table = lake.create("k INT, ver INT, n BIGINT, s STRING", primary_key=["k"], options=options)
    model = Model(engine, {})

    def java_writes(writer, rows):
        writer.write(rows)
        for row in rows:
            model.insert(row)

    java_writes(table, [(k, 2, k + 1, "first") for k in KEYS[:10]])
    for turn in range(4):
        if turn == 1:
            table.compact()
        java_writes(table.with_options({"write-only": str(turn % 2 == 1)}), random_rows(chance))
        run_transaction(
            pg, chance, model, engine != "deduplicate" or "changelog-producer" in options
        )
        assert table.read() == pg.rows("TABLE t") == model.all()
    lake.confirm(table, model.all())
    check_stream(table, model, options.get("changelog-producer"))

    java_writes(table, [(k, 1, 100, "last") for k in KEYS])
    table.compact()
    assert table.read() == pg.rows("TABLE t") == model.all()
    check_stream(table, model, options.get("changelog-producer"))
