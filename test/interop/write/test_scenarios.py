"""The life of each table that Paimon's users really have, with Java writing before and after us."""

from collections import Counter
from contextlib import contextmanager, nullcontext

import pytest

from interop.write.scenarios import FEATURE_STORE, SCENARIOS
from support import nested, sketches
from support.checks import NOT_IMPLEMENTED, WRONG_STATE, fails, unchanged
from support.hash_files import stored_hashes
from support.judge import in_order, replay, replay_upserts
from support.judge.layouts import DATA_EVOLUTION
from support.reclaiming import remove_orphans, snapshot_ids

KEYS = 48


def capability(pg, table, operation):
    [row] = [row for row in pg.call("capabilities", table.name) if row["operation"] == operation]
    return row


def refuse(pg, table, operation, statement, sqlstate, *words):
    """It changes nothing, and fails as paimon.capabilities has said. Returns the hint."""
    said = capability(pg, table, operation)
    with unchanged(table), fails(sqlstate, *words) as caught:
        pg.run(statement)
    assert not said["allowed"]
    assert said["reason"].startswith(caught[0].primary)
    assert said["remedy"] == (caught[0].hint or None)
    return caught[0].hint


def enable_vectors_by_the_hint(pg, table):
    hint = refuse(pg, table, "delete", f"DELETE FROM {table.name}", WRONG_STATE, "deletion-vectors")
    call = hint[hint.index("paimon.set_options(") :].partition(")")[0]
    pg.run(f"SELECT {call.replace('<foreign table>', table.name)})")


class Life:
    """Makes each change both in the table and in a model, which reads nothing from the table."""

    def __init__(self, lake, scenario):
        self.lake, self.pg, self.scenario, self.name = lake, lake.pg, scenario, scenario.name
        self.table = lake.create(
            scenario.columns,
            name=scenario.name,
            primary_key=scenario.primary_key,
            partitioned_by=scenario.partitioned_by,
            options=scenario.options,
        )
        self.columns = self.table.column_names()
        self.is_postponed = scenario.options.get("bucket") == "-2"
        self.rows, self.writes, self.sketches = [], 0, {}
        # The rows that the open transaction has added, as they are now, and those of earlier ones.
        self.fresh, self.inserted = [], []
        self.pg.run("CREATE TABLE requests (kind int, id bigint)")

    def serialized(self, rows):
        missing = {
            v for row in rows for v in row if isinstance(v, frozenset)
        } - self.sketches.keys()
        if missing:
            recipes = [{"members": [(member, 1, 1) for member in members]} for members in missing]
            made = sketches.make(self.lake.newest, "hll_sketch", recipes)
            self.sketches |= zip(missing, made, strict=True)
        return [tuple(self.sketches.get(value, value) for value in row) for row in rows]

    def comparable(self, rows):
        """Equal sketches have the same registers, though not the same bytes."""
        if "uv" not in self.columns:
            return in_order(rows)
        described = sketches.describe(self.lake.newest, "hll_sketch", [row[-1] for row in rows])
        return in_order((*row[:-1], *uv[:2]) for row, uv in zip(rows, described, strict=True))

    def next_rows(self, numbers):
        self.writes += 1
        rows = [self.scenario.row(n, self.writes) for n in numbers]
        for row in rows:
            old = [at for at, each in enumerate(self.rows) if each[0] == row[0]]
            if old and self.scenario.primary_key:
                self.rows[old[0]] = self.scenario.merge(self.rows[old[0]], row)
            else:
                self.rows.append(row)
                self.fresh.append(row)
        return self.serialized(rows)

    def allowed(self, operation):
        said = capability(self.pg, self.table, operation)
        assert said["allowed"], said

    def java_writes(self, numbers, parallelism, folds=True):
        self.table.with_parallelism(parallelism).write(self.next_rows(numbers))
        self.inserted, self.fresh = self.inserted + self.fresh, []
        if self.is_postponed and folds:
            self.table.fold()

    def insert(self, numbers):
        self.allowed("insert")
        assert self.pg.insert(self.name, self.next_rows(numbers)) == len(numbers)

    def copy(self, numbers):
        self.allowed("insert")
        self.pg.copy(self.name, self.next_rows(numbers))

    def among(self, numbers):
        self.pg.run("DELETE FROM requests")
        self.pg.insert("requests", [(1, n) for n in numbers] + [(2, n + 1) for n in numbers])
        return f"{self.columns[0]} IN (SELECT id FROM requests WHERE kind = 1)"

    def update(self, numbers):
        self.allowed("update")
        statement = f"UPDATE {self.name} SET {self.scenario.assignment} WHERE {self.among(numbers)}"
        assert self.pg.run(statement) == sum(row[0] in numbers for row in self.rows) > 0
        for rows in (self.rows, self.fresh):
            rows[:] = [self.scenario.assign(row) if row[0] in numbers else row for row in rows]

    def delete(self, numbers):
        self.allowed("delete")
        statement = f"DELETE FROM {self.name} WHERE {self.among(numbers)}"
        assert self.pg.run(statement) == sum(row[0] in numbers for row in self.rows) > 0
        for rows in (self.rows, self.fresh):
            rows[:] = [row for row in rows if row[0] not in numbers]

    def truncate(self):
        self.allowed("truncate")
        self.pg.run(f"TRUNCATE {self.name}")
        self.rows = []

    def call(self, function, **named):
        self.allowed(function)
        return self.pg.call(function, self.name, **named)

    def confirm_ours(self):
        rows = self.pg.rows(f"TABLE {self.name}")
        assert self.comparable(rows) == self.comparable(self.serialized(self.rows))
        return rows

    def confirm(self):
        assert self.table.read() == self.confirm_ours()
        assert self.pg.take_messages("WARNING") == []

    def commit(self, *steps):
        """Each step is a method and its arguments. They see each other, and Java sees only all."""
        before = self.table.latest_snapshot_id()
        with self.pg.transaction() if len(steps) > 1 else nullcontext():
            for change, *arguments in steps:
                change(*arguments)
                if len(steps) > 1:
                    self.confirm_ours()
                    assert self.table.latest_snapshot_id() == before
        self.inserted, self.fresh = self.inserted + self.fresh, []
        made = range(before + 1, self.table.latest_snapshot_id() + 1)
        self.confirm()
        return [self.table.snapshot(n)["commitKind"] for n in made]

    @contextmanager
    def streaming(self):
        """What a streaming reader gets of the block's commits leads to the table's rows."""
        first, before = self.table.latest_snapshot_id() + 1, self.table.read()
        self.inserted = []
        yield
        stream, options = self.table.stream(first), self.scenario.options
        key = [self.columns.index(column) for column in self.scenario.primary_key]
        if not key or options.get("merge-engine") == "first-row":
            # These readers get inserts alone. A file of updated columns looks like some, too.
            assert {kind for kind, *_ in stream} == {"+I"}
            whole = [row[1:] for row in stream if row[1] is not None]
            assert Counter(whole) == Counter(self.inserted)
        elif "changelog-producer" in options:
            assert replay(stream, key, before) == self.table.read()
        else:
            key = [self.columns.index(c) for c in self.scenario.partitioned_by] + key
            assert replay_upserts(stream, key, before) == self.table.read()


def change_rows(life):
    """One statement at a time, and then as many in a transaction as the table allows."""
    for change, numbers in (
        (life.insert, [*range(28, 40), 3, 7, 14]),
        (life.copy, [*range(36, 44), 5, 14, 5]),
        (life.update, range(0, KEYS, 4)),
        (life.delete, range(0, KEYS, 5)),
    ):
        if change == life.delete and "data-evolution.enabled" in life.scenario.options:
            enable_vectors_by_the_hint(life.pg, life.table)
        life.commit((change, numbers))

    adding = [(life.insert, [1, 2, 10, 44, 45]), (life.copy, [2, 46, 47])]
    editing = [(life.update, [2, 3, 44, 46]), (life.delete, [1, 3, 6, 46])]
    if life.scenario.primary_key:
        kinds = life.commit(*adding, *editing, (life.insert, [2, 6, 46]))
        assert len([kind for kind in kinds if kind != "COMPACT"]) == 1
        return
    assert life.commit(*adding) == ["APPEND"]
    assert life.commit(*editing) == ["OVERWRITE"]
    with unchanged(life.table), fails(NOT_IMPLEMENTED, "Streaming readers"), life.pg.transaction():
        life.pg.insert(life.name, life.serialized([life.scenario.row(1, 0)]))
        life.pg.run(f"DELETE FROM {life.name}")


def maintain(life):
    assert remove_orphans(life.pg, life.table) == []
    life.call("compact")
    warnings = [message.primary[:21] for message in life.pg.take_messages("WARNING")]
    assert warnings == ["no Flink or Spark job"] * (
        "deletion-vectors.enabled" in life.scenario.options
    )
    life.confirm()
    life.call("expire_snapshots", retain_max=1)
    assert len(snapshot_ids(life.table)) == 1
    life.allowed("remove_orphan_files")
    assert remove_orphans(life.pg, life.table) == []
    life.confirm()


def live(lake, scenario):
    life = Life(lake, scenario)
    life.java_writes(range(24), parallelism=2)
    for option, value in scenario.altered.items():
        life.table.set_option(option, value)
    life.confirm()
    with life.streaming():
        life.java_writes(range(12, 32), parallelism=2, folds=False)
        change_rows(life)
        lake.confirm(life.table)
        life.java_writes(range(KEYS), parallelism=3)
        life.confirm()
        life.table.fold() if life.is_postponed else life.table.compact()
        life.commit((life.copy, range(0, KEYS + 9, 3)))
        life.commit((life.delete, range(1, KEYS, 8)))
    maintain(life)

    assert life.commit((life.truncate,)) == ["OVERWRITE"]
    life.commit((life.copy, range(8)))
    assert life.commit((life.truncate,), (life.insert, [4, 5, 9, 9]))[0] == "OVERWRITE"
    with life.streaming():
        life.java_writes(range(3, 12), parallelism=4)
    life.confirm()
    lake.confirm(life.table)
    stored_hashes(life.table)


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_life_of_a_table(lake, name):
    live(lake, SCENARIOS[name])


@pytest.mark.s3
def test_on_s3(lake):
    live(lake, SCENARIOS["order_wide"])


@pytest.mark.rest
@pytest.mark.parametrize("name", ["orders", "feature_store"])
def test_behind_a_rest_catalog(lake, name):
    live(lake, SCENARIOS[name])


def test_a_new_feature_is_backfilled(lake, pg):
    life = Life(lake, FEATURE_STORE)
    life.java_writes(range(6), parallelism=1)
    life.table.add_column("embedding", nested.array("FLOAT"))
    pg.call("refresh_schema", "feature_store")
    pg.run("CREATE TABLE embedding_source AS VALUES (1, '{1,2}'::real[]), (4, '{0.5}'), (9, '{}')")
    files = life.table.data_files()
    pg.run(
        "UPDATE feature_store SET embedding = column2 FROM embedding_source WHERE user_id = column1"
    )
    assert [file for file in files if file not in life.table.data_files()] == []
    rows = [(*row, {1: [1.0, 2.0], 4: [0.5]}.get(row[0])) for row in life.rows]
    lake.confirm_and_build_on(life.table, rows, (7, 30, "F", 1, [3.0]))


def test_embeddings_in_lance_files(lake, pg):
    """All works that need not read or write a Lance file."""
    table = lake.create(
        {
            "doc_id": "INT",
            "title": "STRING",
            "content": "STRING",
            "embedding": nested.vector("FLOAT", 768),
        },
        name="doc_embeddings",
        options=DATA_EVOLUTION | {"global-index.enabled": "true", "vector.file.format": "lance"},
    )
    rows = [(n, f"title {n}", "text", [n / 2] * 768) for n in range(4)]
    for row in rows:
        table.write([row])
    for statement in (
        "TABLE doc_embeddings",
        "UPDATE doc_embeddings SET content = embedding::text",
    ):
        with unchanged(table), fails(NOT_IMPLEMENTED, ".vector.lance"):
            pg.run(statement)
    with unchanged(table), fails(NOT_IMPLEMENTED, "vector.file.format"):
        pg.run("UPDATE doc_embeddings SET embedding = NULL")
    for operation, statement in (
        ("insert", "INSERT INTO doc_embeddings (doc_id) VALUES (9)"),
        ("compact", "SELECT paimon.compact('doc_embeddings')"),
    ):
        refuse(pg, table, operation, statement, NOT_IMPLEMENTED, "vector.file.format")

    assert capability(pg, table, "update")["allowed"]
    assert pg.run("UPDATE doc_embeddings SET title = NULL WHERE doc_id = 1") == 1
    enable_vectors_by_the_hint(pg, table)
    assert pg.run("DELETE FROM doc_embeddings WHERE doc_id IN (SELECT 2)") == 1
    rows = [rows[0], (1, None, *rows[1][2:]), rows[3]]
    pg.call("expire_snapshots", table.name, retain_max=1)
    assert remove_orphans(pg, table) == []
    assert table.read() == rows
    assert pg.rows("SELECT doc_id, title, content FROM doc_embeddings") == [row[:3] for row in rows]

    assert capability(pg, table, "truncate")["allowed"]
    pg.run("TRUNCATE doc_embeddings")
    table.write(rows[:1])
    assert table.read() == rows[:1]
    assert pg.column("SELECT doc_id FROM doc_embeddings") == [0]
