"""Seeded random histories, checked after every step against a dict."""

from random import Random

import pytest

from support.judge import Change
from support.judge.layouts import BITMAP64, DELETION_VECTORS, row_groups_of
from support.seeds import SEEDS
from support.tables import DOC_LAYOUTS, create_docs, doc

STEPS = 25


class History:
    """A subclass has the table, the model as a dict of rows, and a list of steps."""

    def __init__(self, lake, seed):
        self.lake, self.pg, self.rng = lake, lake.pg, Random(seed)
        self.model = {}

    def java(self):
        return self.table.seen_by(self.rng.choice([self.lake.newest, self.lake.oldest]))

    def some_keys(self):
        return self.rng.sample(sorted(self.model), self.rng.randint(0, len(self.model) // 3))

    def expire_snapshots(self):
        self.java().expire_snapshots(keep=self.rng.randint(1, 3))

    def play(self):
        self.insert()
        for _ in range(STEPS):
            step = self.rng.choice(self.steps)
            print(step.__name__)  # pytest shows the story of a history that fails
            step()
            self.lake.confirm(self.table, self.model.values())


class DeleteHistory(History):
    def __init__(self, lake, seed, layout):
        super().__init__(lake, seed)
        options = DOC_LAYOUTS[layout] | row_groups_of(4) | {"manifest.merge-min-count": "5"}
        options["deletion-vector.index-file.target-size"] = self.rng.choice(["40 b", "2 mb"])
        self.table = create_docs(lake, options | (BITMAP64 if seed % 2 else {}), groups=[])
        self.unused_ids = self.rng.sample(range(300), 300)
        self.steps = [self.insert, self.insert, self.java_delete, self.compact]
        self.steps += [
            self.our_delete,
            self.our_delete,
            self.our_transaction,
            self.expire_snapshots,
        ]
        if layout == "evolving":
            self.steps += [self.update, self.update, self.materialize]

    def forget(self, ids):
        for n in ids:
            del self.model[n]

    def insert(self):
        rows = {n: doc(n) for n in self.unused_ids[: self.rng.randint(5, 11)]}
        del self.unused_ids[: len(rows)]
        self.java().write(rows.values())
        self.model |= rows

    def update(self):
        scores = {n: self.rng.choice([None, *range(7)]) for n in self.some_keys()}
        self.java().update("score", "id", scores)
        self.model |= {n: (*self.model[n][:3], score) for n, score in scores.items()}

    def compact(self):
        self.java().compact(partition=doc(self.rng.randrange(300))[:1])

    def materialize(self):
        self.table.prepare_materialization().commit()

    def java_delete(self):
        ids = self.some_keys()
        self.java().delete("id", ids)
        self.forget(ids)

    def our_delete(self):
        ids, score = self.some_keys(), self.rng.randrange(7)
        predicate = f"id = ANY ('{{{','.join(map(str, ids))}}}') OR score = {score}"
        doomed = [n for n, row in self.model.items() if n in ids or row[3] == score]
        self.pg.prefer_parallel_plans(self.rng.choice([0, 2]))
        if self.rng.random() < 0.5:
            assert self.pg.delete_where("docs", predicate) == len(doomed)
        else:
            assert self.pg.run(f"DELETE FROM docs WHERE {predicate}") == len(doomed)
        self.forget(doomed)

    def our_transaction(self):
        with self.pg.transaction():
            self.our_delete()
            self.pg.run("SAVEPOINT regretted")
            assert self.pg.run("DELETE FROM docs") == len(self.model)
            self.pg.run("ROLLBACK TO regretted")
            self.our_delete()


class KeyedHistory(History):
    def __init__(self, lake, seed, options):
        super().__init__(lake, seed)
        self.table = lake.create(
            "p INT, k STRING, v INT",
            primary_key=["p", "k"],
            partitioned_by=["p"],
            options=options | {"bucket": "2", "num-sorted-run.compaction-trigger": "3"},
        )
        self.buckets = {0: 2, 1: 2}
        self.steps = [self.insert, self.insert, self.insert, self.retract, self.compact]
        self.steps += [self.rescale, self.look_up, self.expire_snapshots]

    def job(self, p):
        return self.java().with_options({"bucket": str(self.buckets[p])})

    def insert(self):
        p = self.rng.randrange(2)
        first = self.rng.randrange(100)
        keys = [(p, f"key-{first + self.rng.randrange(40)}") for _ in range(20)]
        rows = [(*key, self.rng.randrange(10)) for key in keys]
        self.job(p).write(rows)
        self.model |= {row[:2]: row for row in rows}

    def retract(self):
        p = self.rng.randrange(2)
        rows = [self.model.pop(key) for key in self.some_keys() if key[0] == p]
        self.job(p).write(Change(self.rng.choice(["-D", "-U"]), row) for row in rows)

    def compact(self):
        p = self.rng.randrange(2)
        self.job(p).compact(partition=(p,))

    def rescale(self):
        p, _ = self.rng.choice(sorted(self.model))
        self.buckets[p] = self.rng.choice([n for n in range(1, 6) if n != self.buckets[p]])
        # Once Java has expired the last hour's snapshots, nothing shows that no job wrote them.
        self.pg.call("rescale", "t", bucket_num=self.buckets[p], partition={"p": p}, force=True)

    def look_up(self):
        rows = sorted(self.model.values())
        for _, k in self.some_keys():
            assert self.pg.rows(f"SELECT * FROM t WHERE k = '{k}'") == [
                r for r in rows if r[1] == k
            ]
        for v in range(10):
            assert self.pg.rows(f"SELECT * FROM t WHERE v = {v}") == [r for r in rows if r[2] == v]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("layout", DOC_LAYOUTS)
def test_deletes_among_javas_changes(lake, layout, seed):
    DeleteHistory(lake, seed, layout).play()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("options", [{}, DELETION_VECTORS], ids=["plain", "vectors"])
def test_rescales_among_javas_changes(lake, options, seed):
    KeyedHistory(lake, seed, options).play()
