"""Random histories of tables without a key: no compaction or removal changes a row."""

from random import Random

import pytest

from support.judge import JavaError
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import everything_readable, expire, remove_orphans
from support.seeds import SEEDS

LAYOUTS = {
    "evolving": DATA_EVOLUTION | {"blob.target-file-size": "100 b"},
    "tracked": {"row-tracking.enabled": "true"},
}


class History:
    """The table, and the rows that it should have: by id, the values that are not NULL."""

    def __init__(self, lake, layout, rng):
        self.lake, self.rng, self.evolves = lake, rng, layout == "evolving"
        options = LAYOUTS[layout] | DELETION_VECTORS | NO_COMPACTION
        self.table = lake.create("p INT, id INT, c0 STRING", partitioned_by=["p"], options=options)
        self.columns = {"c0": "STRING"}
        self.rows = {}
        self.next_id = 0

    def value(self, column):
        text = f"{self.rng.random()}"
        return self.rng.choice([None, text.encode() if self.columns[column] == "BLOB" else text])

    def some_ids(self):
        return self.rng.sample(sorted(self.rows), min(len(self.rows), self.rng.randint(1, 4)))

    def spelled(self, n):
        return (n // 20 % 2, n, *map(self.rows[n].get, self.columns))

    def write(self):
        self.write_ids(range(self.next_id, self.next_id + self.rng.randint(1, 6)))

    def write_pair(self):
        """Two rows in one file. Returns the first id."""
        first = self.next_id + self.next_id % 2
        self.write_ids(range(first, first + 2))
        return first

    def write_ids(self, ids):
        self.next_id = ids.stop
        self.rows |= {n: {column: self.value(column) for column in self.columns} for n in ids}
        self.table.write(map(self.spelled, ids))

    def add_or_drop_column(self):
        column = self.rng.choice(["c1", "c2"])
        if self.columns.pop(column, None):
            self.table.drop_column(column)
            for row in self.rows.values():
                row.pop(column, None)
        else:
            self.columns[column] = self.rng.choice(
                ["STRING", "BLOB"] if self.evolves else ["STRING"]
            )
            self.table.add_column(column, self.columns[column])
        self.lake.import_table(self.table)

    def update(self):
        if self.evolves:
            column = self.rng.choice(list(self.columns))
            values = {n: self.value(column) for n in self.some_ids()}
            self.table.update(column, "id", values)
            for n, value in values.items():
                self.rows[n][column] = value

    def forget(self, ids):
        self.rows = {n: row for n, row in self.rows.items() if n not in ids}

    def delete(self):
        ids = self.some_ids()
        self.table.delete("id", ids)
        self.forget(ids)

    def rewrite(self):
        self.lake.pg.call(self.rng.choice(["compact", "materialize_deletion_vectors"]), "t")
        self.lake.confirm(self.table, map(self.spelled, self.rows))

    def race_in_other_partition(self):
        """Java's delete commits on top of our rewrite."""
        marked = self.write_pair()
        other = 1 - self.spelled(marked)[0]
        prepared = self.table.prepare_delete("id", [marked])
        if any(self.spelled(n)[0] == other for n in self.rows):
            function = self.rng.choice(["compact", "materialize_deletion_vectors"])
            self.lake.pg.call(function, "t", partition=f"p={other}")
        prepared.commit()
        self.forget([marked])
        self.lake.confirm(self.table, map(self.spelled, self.rows))

    def race_for_one_file(self):
        """Java's delete loses, since we have replaced the file that it marks."""
        marked = self.write_pair()
        self.table.delete("id", [marked + 1])
        self.forget([marked + 1])
        prepared = self.table.prepare_delete("id", [marked])
        self.lake.pg.call("materialize_deletion_vectors", "t")
        with pytest.raises(JavaError, match="conflicts detected"):
            prepared.commit()
        self.lake.confirm(self.table, map(self.spelled, self.rows))

    def reclaim(self):
        self.table.create_tag(f"t{self.rng.random()}")
        self.rewrite()
        before = everything_readable(self.table) if self.rng.random() < 0.3 else None
        expire(self.lake.pg, self.table, max_deletes=1000)
        remove_orphans(self.lake.pg, self.table)
        assert before is None or everything_readable(self.table).items() <= before.items()


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_rows_outlast_a_random_history(lake, layout, seed):
    rng = Random(f"{layout} {seed}")
    history = History(lake, layout, rng)
    steps = [history.write] * 4 + [history.add_or_drop_column] * 2
    steps += [history.update, history.delete, history.rewrite, history.reclaim]
    races = [history.race_in_other_partition, history.race_for_one_file]
    history.write()
    for step in rng.sample(steps * 2 + races, len(steps) * 2 + len(races)):
        step()
    history.rewrite()
    history.write()
    lake.confirm(history.table, map(history.spelled, history.rows))
