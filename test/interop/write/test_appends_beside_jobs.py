"""Random histories of our changes to an append table, beside a live job and a compactor."""

import random
from contextlib import suppress

import pytest

from support.judge import JavaError, in_order
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS, NO_COMPACTION
from support.seeds import SEEDS

BUCKETED = {"bucket": "2", "bucket-key": "k"}
LAYOUTS = {
    "plain": {},
    "vectors": DELETION_VECTORS,
    "bucketed": BUCKETED,
    "bucketed with vectors": BUCKETED | DELETION_VECTORS,
    "evolving": DATA_EVOLUTION | DELETION_VECTORS,
}

# Without buckets, Flink's job compacts in another operator, which a compactor stands for here.
CELLS = [
    (layout, company)
    for layout in LAYOUTS
    for company in ("write-only", "compactor", "compacting")
    if company != "compacting" or "bucket" in LAYOUTS[layout]
]


@pytest.mark.parametrize("seed", SEEDS[: max(len(SEEDS) // 2, 1)])
@pytest.mark.parametrize(("layout", "company"), CELLS)
def test_no_change_is_lost_or_undone(lake, pg, layout, company, seed):
    options = {"compaction.min.file-num": "2", **LAYOUTS[layout]}
    table = lake.create(
        "k INT, v INT", options=options | ({} if company == "compacting" else NO_COMPACTION)
    )
    chance = random.Random(f"{seed} {layout} {company}")
    model = dict.fromkeys(range(6), 0)
    for half in (range(3), range(3, 6)):
        table.checkpoint((k, 0) for k in half)
    if company == "compactor":
        table.prepare_compaction().commit(stream_checkpoint=1)

    for step in range(1, 9):
        # Java prepares its work before our change, and commits it afterwards.
        theirs = {10 * step: step, 10 * step + 1: step}
        table.prepare_checkpoint(theirs.items())
        compaction = table.prepare_compaction() if company == "compactor" else None

        keys = set(chance.sample(sorted(model), 2))
        verb = chance.choice(["insert", "update", "update", "delete", "delete"])
        if verb == "insert":
            pg.insert("t", [(-step, step)])
            model[-step] = step
        elif verb == "update":
            assert pg.run(f"UPDATE t SET v = v + 100 WHERE k = ANY('{keys}')") == 2
            model |= {k: model[k] + 100 for k in keys}
        else:
            assert pg.run(f"DELETE FROM t WHERE k = ANY('{keys}')") == 2
            model = {k: v for k, v in model.items() if k not in keys}

        # A compaction that we have overtaken fails, and its job restarts.
        try:
            table.commit_checkpoint()
        except JavaError:
            assert company == "compacting"
            table.resume_job()
        model |= theirs
        if compaction:
            with suppress(JavaError):
                compaction.commit(stream_checkpoint=step + 1)
        elif company == "write-only" and chance.random() < 0.3:
            pg.call("compact", "t")
        assert pg.rows("TABLE t") == table.read() == in_order(model.items())
    lake.confirm(table)
