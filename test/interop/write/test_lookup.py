"""Writes to tables whose readers need a compaction first. COMMIT does that as Java would."""

import time
from random import Random

import pytest

from support.checks import published_kinds
from support.judge import Change, replay
from support.judge.layouts import BITMAP64, DELETION_VECTORS, NO_COMPACTION
from support.seeds import SEEDS

LOOKUP = {"changelog-producer": "lookup"}
FULL = {"changelog-producer": "full-compaction"}
CDC = LOOKUP | DELETION_VECTORS
SUMS = {"merge-engine": "aggregation", "fields.n.aggregate-function": "sum"}
KINDS = {"rowkind.field": "kind"}
NO_REPEATS = {
    "changelog-producer.row-deduplicate": "true",
    "changelog-producer.row-deduplicate-ignore-fields": "v",
}
TABLES = {
    "vectors": DELETION_VECTORS,
    "wide vectors": CDC | BITMAP64 | {"deletion-vector.index-file.target-size": "1 b"},
    "lookup": LOOKUP,
    "forced": SUMS | {"force-lookup": "true"},
    "first row": LOOKUP | {"merge-engine": "first-row"},
    "sequence field": CDC | KINDS | {"sequence.field": "n"},
    "retracted sums": CDC | SUMS | KINDS,
    "removed rows": LOOKUP
    | KINDS
    | {"merge-engine": "partial-update", "partial-update.remove-record-on-delete": "true"},
    "no repeats": LOOKUP | NO_REPEATS | {"changelog-producer.ignore-delete": "true"},
    "full": FULL | {"changelog-producer.ignore-update-before": "true"},
    "full sums": FULL | SUMS | KINDS,
}
STORED = 1000


def create(lake, options, name="t", stored=STORED):
    """So many rows stay at the top level, and later ones settle above them."""
    table = lake.create(
        "k INT, n INT, v STRING, kind STRING",
        name=name,
        primary_key=["k"],
        options={"bucket": "1"} | options,
    )
    table.write(stored_rows(stored))
    return table


def stored_rows(count=STORED):
    return [(k, 1, str(k**9), "+I") for k in range(count)]


def changes_since(table, snapshot_id):
    """Each key's in their order. That of the buckets is left to chance."""
    return sorted(table.stream(snapshot_id + 1), key=lambda change: change[1])


def random_rows(rng, options):
    kinds = ["+I", "+I", "+U", "-D"] if "rowkind.field" in options else ["+I"]
    keys = rng.sample(range(STORED - 12, STORED + 12), 8)
    return [(k, rng.randrange(3), rng.choice([None, "a", "b"]), rng.choice(kinds)) for k in keys]


@pytest.mark.parametrize("seed", SEEDS[::2])
@pytest.mark.parametrize("name", TABLES)
def test_rows_and_changelog_are_those_of_java(lake, pg, name, seed):
    options, rng = TABLES[name], Random(f"{name} {seed}")
    ours, theirs = create(lake, options), create(lake, options, "theirs")
    start = ours.latest_snapshot_id()
    takes_any_change = not {"merge-engine", "rowkind.field"} & options.keys()
    for step in range(7):
        records = random_rows(rng, options)
        chosen = f"k IN ({', '.join(str(row[0]) for row in records)})"
        if step == 3:
            ours.write(records)
            theirs.write(records)
            continue
        with pg.transaction():
            if takes_any_change and step in (1, 5):
                deleted = pg.rows(f"DELETE FROM t WHERE {chosen} RETURNING *")
                theirs.write(Change("-D", row) for row in deleted)
            elif takes_any_change and step == 4:
                theirs.write(pg.rows(f"UPDATE t SET v = 'c' WHERE {chosen} RETURNING *"))
            else:
                pg.copy("t", records)
                theirs.write(records)
            seen = pg.rows("TABLE t")
        assert published_kinds(pg) == ["APPEND", "COMPACT"]
        assert seen == pg.rows("TABLE t") == pg.rows("TABLE theirs")
    assert pg.take_messages("WARNING") == []
    assert 0 not in {file.level for file in ours.data_files()}
    assert len(ours.index_files()) == ("deletion-vectors.enabled" in options)
    if "changelog-producer" in options:
        assert changes_since(ours, start) == changes_since(theirs, start) != []

    # Java's point lookups pay no heed to deletion vectors, and so find deleted rows.
    recent = [row for row in seen if row[0] >= STORED - 12]
    assert ours.look_up(row[:1] for row in recent) == recent
    lake.confirm_and_build_on(ours, theirs.read(), (5000, 1, "new", "+I"))


@pytest.mark.also_on_s3
def test_the_two_snapshots(lake, pg):
    table = create(lake, CDC)
    [top] = table.data_files()
    with pg.transaction():
        pg.run("UPDATE t SET n = 2 WHERE k = 7")
        pg.run("DELETE FROM t WHERE k = 8")
    append, compact = table.snapshot(3), table.snapshot(4)
    for field in ("commitUser", "commitIdentifier"):
        assert append[field] == compact[field]
    assert (append["commitKind"], append.get("changelogManifestList")) == ("APPEND", None)
    assert (compact["commitKind"], compact["changelogRecordCount"]) == ("COMPACT", 3)
    assert compact["totalRecordCount"] == STORED + 1
    assert sorted(file.level for file in table.data_files()) == [4, 5]
    [vector] = table.deletion_vectors()
    assert (vector.data_file, vector.positions, vector.bits) == (top.path.name, [7, 8], 32)
    assert [change[:3] for change in table.stream(3)] == [("-U", 7, 1), ("+U", 7, 2), ("-D", 8, 1)]


@pytest.mark.parametrize("switch", [None, "merge_skipping", "page_pruning"])
def test_many_keys_of_several_columns_in_many_files(lake, pg, switch):
    options = {"bucket": "2", "target-file-size": "20 kb", "parquet.page.row.count.limit": "500"}
    table = lake.create("a STRING, b INT, v STRING", primary_key=["a", "b"], options=CDC | options)
    model = {(f"a{n // 1500}", n % 1500): str(n**7) for n in range(9000)}
    before = [(*key, value) for key, value in model.items()]
    table.write(before)
    start = table.latest_snapshot_id()
    if switch:
        pg.set(f"paimon_fdw.enable_{switch}", False)
    pg.prefer_parallel_plans(2)
    for stride in (701, 3, 1):
        rows = [(f"a{n // 1600}", n % 1600, f"{stride}") for n in range(0, 11000, stride)]
        pg.copy("t", rows)
        model |= {row[:2]: row[2] for row in rows}
        assert pg.value("SELECT count(*) FROM t") == len(model)
    rows = sorted((*key, value) for key, value in model.items())
    assert pg.rows("TABLE t") == table.read() == rows
    assert replay(table.stream(start + 1), key=[0, 1], rows=before) == rows


def test_one_key_is_looked_up_in_one_file(lake, pg):
    table = create(lake, CDC | {"target-file-size": "10 kb"}, stored=6000)
    stored = {file.path for file in table.data_files()}
    assert len(stored) > 3
    with pg.tracing_files() as trace:
        pg.insert("t", [(3000, 2, "new", "+I")])
    assert len(stored & set(trace.read)) == 1
    assert [change[0] for change in table.stream(3)] == ["-U", "+U"]


def test_small_commits_do_not_pile_up(lake, pg):
    table = create(lake, CDC)
    pg.run("""
        DO $$ BEGIN
            FOR i IN 0..24 LOOP
                UPDATE t SET n = 2 WHERE k = i * 40;
                COMMIT;
            END LOOP;
        END $$
    """)
    assert len(table.read(where={"n": 2})) == 25
    levels = [file.level for file in table.data_files()]
    assert len(levels) == len(set(levels)) <= 5
    lake.confirm(table, replay(table.stream(3), key=[0], rows=stored_rows()))


def test_more_runs_than_are_read_at_once(lake, pg):
    table = create(lake, CDC | SUMS)
    pg.set("maintenance_work_mem", "1MB")
    with pg.transaction():
        for _ in range(50):
            pg.run("INSERT INTO t (k, n) SELECT generate_series(0, 899), 1")
    assert pg.take_messages("WARNING") == []
    rows = [(k, n + 50 * (k < 900), *rest) for k, n, *rest in stored_rows()]
    assert table.read() == replay(table.stream(3), key=[0], rows=stored_rows()) == rows


def test_the_old_row_is_read_by_the_current_schema(lake, pg):
    table = create(lake, CDC)
    table.drop_column("kind")
    table.retype_column("n", "BIGINT")
    table.add_column("x", "DOUBLE", first=True)
    lake.import_table(table)
    pg.insert("t", [(0.5, 2, 2**40, "new")])
    assert table.stream(3) == [("-U", None, 2, 1, "512"), ("+U", 0.5, 2, 2**40, "new")]


def test_the_commit_decides_under_snapshot_ordering(lake, pg):
    table = create(lake, CDC | NO_COMPACTION | {"sequence.snapshot-ordering": "true"})
    for n in (2, 3):
        table.write([(1, -n, "theirs", "+I"), (2, -n, "theirs", "+I")])
        pg.run(f"UPDATE t SET n = {n} WHERE k = 1")
    assert table.read("k", "n")[1:3] == [(1, 3), (2, -3)]
    lake.confirm(table, replay(table.stream(1), key=[0]))


def test_a_change_finds_the_rows_that_are_still_hidden(lake, pg):
    table = create(lake, CDC | {"bucket": "2"}, stored=4)
    table.with_options(NO_COMPACTION).write(
        [(0, 10, "hidden", "+I"), Change("-D", (1, 1, "1", "+I")), (4, 10, "hidden", "+I")]
    )
    assert pg.rows("SELECT k, n FROM t") == [(0, 1), (1, 1), (2, 1), (3, 1)]
    assert pg.run("UPDATE t SET n = n + 1") == 4
    assert table.read("k", "n") == [(0, 11), (2, 2), (3, 2), (4, 11)]


def test_other_buckets_stay_hidden_until_they_are_compacted(lake, pg):
    table = lake.create(
        "p INT, k INT", primary_key=["p", "k"], partitioned_by=["p"], options=CDC | {"bucket": "1"}
    )
    table.with_options(NO_COMPACTION).write([(1, 1), (2, 1)])
    with pg.transaction():
        pg.insert("t", [(1, 2)])
        assert pg.rows("TABLE t") == [(1, 1), (1, 2)]

    assert published_kinds(pg) == ["APPEND", "COMPACT"]
    lake.confirm(table, [(1, 1), (1, 2)])

    # Java's incremental queries would skip the changelog of an OVERWRITE.
    table.with_options(NO_COMPACTION).write([(3, 1)])
    pg.run("SELECT paimon.compact('t', partition => 'p=3')")
    changes = table.with_options({"incremental-between": f"1,{table.latest_snapshot_id()}"})
    assert changes.read() == [(1, 1), (1, 2), (3, 1)]

    pg.run("SELECT paimon.compact('t')")
    assert table.read() == replay(table.stream(1), key=[0, 1]) == [(1, 1), (1, 2), (2, 1), (3, 1)]


def test_expired_rows_go_unless_they_are_changed(lake, pg):
    options = {"record-level.expire-time": "1 d", "record-level.time-field": "n"}
    table = create(lake, CDC, stored=4)
    for key, value in options.items():
        table.set_option(key, value)
    now = int(time.time())
    with pg.transaction():
        pg.run("DELETE FROM t WHERE k = 0")
        pg.run("UPDATE t SET v = 'changed' WHERE k = 1")
        pg.insert("t", [(2, now, "recent", "+I")])
    lake.confirm(table, [(1, 1, "changed", "+I"), (2, now, "recent", "+I")])
    assert [change[:2] for change in table.stream(3)] == [
        ("-D", 0),
        ("-U", 1),
        ("+U", 1),
        ("-U", 2),
        ("+U", 2),
    ]


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("wide vectors", "compact"),
        ("retracted sums", "compact"),
        ("first row", "compact"),
        ("full sums", "compact"),
        ("lookup", "materialize_deletion_vectors"),
        ("removed rows", "rescale"),
    ],
)
def test_maintenance_writes_the_changelog_that_is_awaited(lake, pg, name, function):
    options, rng = TABLES[name] | {"bucket": "2"}, Random(name)
    ours, theirs = create(lake, options), create(lake, options, "theirs")
    start = ours.latest_snapshot_id()
    pg.prefer_parallel_plans(2)
    for _ in range(2):
        for records in (random_rows(rng, options), random_rows(rng, options)):
            ours.with_options(NO_COMPACTION).write(records)
            theirs.with_options(NO_COMPACTION).write(records)
        assert pg.call(function, "t", force=True)
        theirs.compact()
    assert changes_since(ours, start) == changes_since(theirs, start) != []
    lake.confirm_and_build_on(ours, theirs.read(), (5000, 1, "new", "+I"))


def test_a_file_that_the_transaction_replaces_again_is_removed(lake, pg):
    table = create(lake, {"merge-engine": "first-row"})
    with pg.transaction():
        pg.insert("t", [(5000, 1, "erased", "+I"), (5001, 1, "kept", "+I")])
        pg.run("DELETE FROM t WHERE k = 5000")
    table.expire_snapshots()
    assert set(table.path.glob("bucket-0/*")) == {file.path for file in table.data_files()}
    lake.confirm(table, [*stored_rows(), (5001, 1, "kept", "+I")])
