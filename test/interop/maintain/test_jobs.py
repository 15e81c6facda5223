"""Beside a streaming job, a change is refused or every write of both sides survives."""

import json
from contextlib import nullcontext
from datetime import timedelta

import pytest

from interop.maintain.jobs import backdate, job_stopped, job_user, refused
from support.checks import BAD_ARGUMENT, CONFLICT, DAMAGED, WRONG_STATE, fails, unchanged
from support.judge import Change, JavaError
from support.judge.layouts import DELETION_VECTORS, NO_COMPACTION
from support.reclaiming import expire
from support.registry import store_options
from support.tables import bucket_counts, create_keyed

SUM = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}
LOOKUP = {"changelog-producer": "lookup"}
OLD, NEW = "2020-01-01", "2999-01-01"


def create_daily(lake, options=None, bucket="1"):
    return lake.create(
        "day STRING, k INT, v INT",
        primary_key=["day", "k"],
        partitioned_by=["day"],
        options={"bucket": bucket, **(options or {})},
    )


def kinds(pg):
    return [job["kind"] for job in pg.call("jobs", "t")]


def expire_days(pg):
    return [row["partition"]["day"] for row in pg.call("expire_partitions", "t", "1 d")]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sequence.field": "v"},
        LOOKUP,
        {"changelog-producer": "full-compaction"},
        LOOKUP | DELETION_VECTORS,
    ],
    ids=str,
)
@pytest.mark.parametrize("remedy", ["jobs_are_stopped", "write-only"])
def test_changes_by_key_wait_for_a_job_that_compacts(lake, pg, options, remedy):
    table = create_keyed(lake, "k INT, v INT", options)
    table.checkpoint((k, 0) for k in range(100))
    statements = [
        "INSERT INTO t SELECT k, 1 FROM generate_series(100, 199) AS k",
        "UPDATE t SET v = 1 WHERE k < 90",
        "DELETE FROM t WHERE k BETWEEN 90 AND 99",
    ]
    for statement in statements if "changelog-producer" in options else statements[:2]:
        with refused(table, job_user(table), remedy):
            pg.run(statement)
    with refused(table):
        pg.copy("t", [(1, 1)])

    if remedy == "write-only":
        pg.call("set_options", "t", NO_COMPACTION)
        table.resume_job()
        table.checkpoint([(0, 0)])
    with job_stopped(pg, table) if remedy == "jobs_are_stopped" else nullcontext():
        for statement in statements:
            pg.run(statement)
    table.checkpoint([*((k, 2) for k in range(199, 98, -1)), Change("-D", (0, 2))])
    for _ in range(6):
        table.checkpoint([(1, 2)])
    if remedy == "write-only":
        pg.call("compact", "t")
    lake.confirm(table, [(k, 1 if 1 < k < 90 else 2) for k in [*range(1, 90), *range(99, 200)]])


@pytest.mark.also_on_s3
def test_only_the_partitions_that_the_job_wrote_are_held(lake, pg):
    table = create_daily(lake)
    table.write([(OLD, 1, 0)])
    table.checkpoint([(NEW, 1, 0)])
    for _ in range(2):
        assert pg.run(f"UPDATE t SET v = v + 1 WHERE day = '{OLD}'") == 1
        with refused(table, f"day={NEW}"):
            pg.run("UPDATE t SET v = 9")
    table.checkpoint([(OLD, 1, 3)])
    lake.confirm(table, [(OLD, 1, 3), (NEW, 1, 0)])
    with refused(table, f"day={OLD}"):
        pg.run(f"UPDATE t SET v = 9 WHERE day = '{OLD}'")


def test_we_log_our_rows_where_the_job_never_writes(lake, pg):
    table = create_daily(lake, LOOKUP)
    last = table.checkpoint([(NEW, 1, 0)])
    pg.insert("t", [(OLD, 1, 1)])
    assert table.stream(last + 1) == [("+I", OLD, 1, 1)]


def test_a_job_that_shows_itself_before_the_commit_is_seen(lake, pg):
    table = create_keyed(lake)
    with fails(WRONG_STATE, "streaming job"), pg.transaction():
        pg.insert("t", [(1, "ours")])
        table.checkpoint([(2, "theirs")])
    lake.confirm(table, [(2, "theirs")])


def test_a_compaction_sees_a_job_that_has_begun_in_another_bucket(lake, pg):
    table = create_daily(lake, {"force-lookup": "true"}, bucket="2")
    for value in (1, 2):
        table.with_options(NO_COMPACTION).write([(NEW, 1, value)])
    with fails(WRONG_STATE, "streaming job"), pg.transaction():
        pg.call("compact", "t")
        table.checkpoint([(NEW, 3, 3)])
    assert {file.bucket for file in table.data_files()} == {0, 1}
    lake.confirm(table, [(NEW, 1, 2), (NEW, 3, 3)])


def test_a_writer_that_has_yet_to_commit_outranks_our_statement(lake, pg):
    table = create_keyed(lake)
    table.prepare_checkpoint([(-1, "first"), *((k, "theirs") for k in range(99, -1, -1))])
    pg.insert("t", [(k, "ours") for k in range(100)])
    table.commit_checkpoint()
    lake.confirm(table, [(-1, "first"), *((k, "theirs") for k in range(100))])


def test_an_earlier_commit_that_would_outrank_ours_is_a_conflict(lake, pg):
    table = create_keyed(lake)
    with fails(CONFLICT), pg.transaction():
        pg.insert("t", [(2, "ours")])
        table.write([(1, "theirs"), (2, "theirs")])
    with pg.transaction():
        pg.insert("t", [(2, "ours")])
        table.write([(3, "theirs"), (4, "theirs")])
    lake.confirm(table, [(1, "theirs"), (2, "ours"), (3, "theirs"), (4, "theirs")])


def test_a_dedicated_compactor_alone_is_no_obstacle_to_a_write(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])
    table.write([(2, "a")])
    table.prepare_compaction().commit(stream_checkpoint=1)
    assert kinds(pg) == ["compactor"]
    pg.run("UPDATE t SET v = 'b'")
    lake.confirm(table, [(1, "b"), (2, "b")])


def test_jobs_shows_the_last_hour(lake, pg):
    table = create_keyed(lake)
    assert pg.call("jobs", "t") == []
    last = table.checkpoint([(1, "a")])
    table.write([(2, "batch")])
    [job] = pg.call("jobs", "t")
    assert job.pop("last_commit_time").timestamp() == table.snapshot(last)["timeMillis"] / 1000
    assert job == {"commit_user": job_user(table), "kind": "compacting", "last_snapshot_id": last}

    backdate(table, timedelta(minutes=61))
    assert pg.call("jobs", "t") == []
    assert pg.run("DELETE FROM t") == 2


def test_a_declared_job_is_in_every_partition_and_hides_none(lake, pg):
    table = create_daily(lake, DELETION_VECTORS | SUM)
    table.write([(OLD, 1, 0), (NEW, 1, 0)])
    table.with_options(NO_COMPACTION).write([(NEW, 1, 1)])
    with fails(BAD_ARGUMENT, "write-only or compacting"):
        pg.run("ALTER FOREIGN TABLE t OPTIONS (java_writers 'none')")
    pg.run("ALTER FOREIGN TABLE t OPTIONS (java_writers ' Compacting')")
    assert kinds(pg) == ["compacting"]
    with refused(table, "java_writers"):
        pg.call("compact", "t")
    with refused(table, "java_writers"):
        pg.insert("t", [(OLD, 1, 1)])
    assert expire_days(pg) == [OLD]

    pg.run("ALTER FOREIGN TABLE t OPTIONS (SET java_writers 'write-only')")
    assert len(pg.call("compact", "t")) == 1
    table.checkpoint([(NEW, 1, 1)])
    with refused(table, job_user(table)):
        pg.call("drop_partition", "t", {"day": NEW})


def test_a_branch_does_not_inherit_the_job(lake, pg):
    table = create_keyed(lake)
    table.checkpoint([(1, "a")])
    table.create_tag("fork")
    table.create_branch("dev", "fork")
    lake.declare("dev", "k int, v text", "t", branch="dev")
    pg.run("UPDATE dev SET v = 'b'")
    assert table.system("branch_dev").read() == [(1, "b")]


# Compacting, dropping and restoring.


@pytest.mark.parametrize(
    ("options", "value"),
    [({"merge-engine": "first-row"}, 1), (SUM | {"force-lookup": "true"}, 111)],
    ids=["first-row", "force-lookup"],
)
def test_compacting_under_a_job_that_looks_keys_up_takes_a_stop(lake, pg, options, value):
    table = create_keyed(lake, "k INT, v INT", options)
    table.checkpoint((k, 1) for k in range(3000))
    table.with_options(NO_COMPACTION).write([(0, 100)])
    with job_stopped(pg, table):
        for function in ("compact", "materialize_deletion_vectors"):
            with refused(table, "force"):
                pg.call(function, "t")
        pg.call("compact", "t", force=True)
    table.checkpoint([(0, 10)])
    assert table.read(where={"k": 0}) == [(0, value)]


def test_a_job_that_is_submitted_again_as_write_only_lets_us_compact(lake, pg):
    table = create_keyed(lake, options=DELETION_VECTORS)
    table.checkpoint([(1, "a"), (2, "a")])
    table.checkpoint([(1, "b")])
    pg.call("set_options", "t", NO_COMPACTION)
    with refused(table, "write-only"):
        pg.call("compact", "t")
    table.resume_job()
    for version in "cd":
        table.checkpoint([(2, version)])
        assert kinds(pg) == ["write-only"]
        pg.call("compact", "t")
        lake.confirm(table, [(1, "b"), (2, version)])


def test_a_job_that_is_write_only_by_a_hint_lets_us_compact(lake, pg):
    table = create_keyed(lake, options=DELETION_VECTORS)
    for version in "ab":
        table.with_options(NO_COMPACTION).checkpoint([(1, version)])
        pg.call("compact", "t")
        lake.confirm(table, [(1, version)])


def test_a_compactor_that_starts_later_still_finds_the_other_partitions(lake, pg):
    table = create_daily(lake, DELETION_VECTORS | NO_COMPACTION)
    table.write([(OLD, 1, 0), (NEW, 1, 0)])

    def pending():
        return table.with_options({"stream-scan-mode": "compact-bucket-table"}).ask(
            "Compactions.pendingPartitions"
        )

    pg.call("compact", "t", {"day": OLD})
    assert NEW in pending()
    pg.call("compact", "t")
    assert pending() == []


def test_dropping_and_restoring_under_a_job_take_a_stop(lake, pg):
    table = create_daily(lake, DELETION_VECTORS | SUM)
    table.write([(OLD, 1, 0)])
    table.checkpoint([(NEW, 1, 100), (NEW, 2, 100)])
    pg.call("drop_partition", "t", {"day": OLD})
    pg.call("restore_partition", "t", {"day": OLD})
    with refused(table, "force"):
        pg.call("drop_partition", "t", {"day": NEW})
    pg.call("drop_partition", "t", {"day": NEW}, force=True)
    with refused(table, "force"):
        pg.call("restore_partition", "t", {"day": NEW})
    pg.call("restore_partition", "t", {"day": NEW}, force=True)
    table.resume_job()
    table.checkpoint([(NEW, 1, 1)])
    lake.confirm(table, [(OLD, 1, 0), (NEW, 1, 101), (NEW, 2, 100)])

    pg.call("drop_partition", "t", {"day": NEW}, force=True)
    table.resume_job()
    table.checkpoint([(NEW, 1, 1)])
    lake.confirm(table, [(OLD, 1, 0), (NEW, 1, 1)])


@pytest.mark.parametrize(("options", "last"), [(SUM, 3), ({"sequence.field": "v"}, 1)])
def test_expiry_waits_until_a_job_would_not_merge_with_expired_rows(lake, pg, options, last):
    table = create_daily(lake, LOOKUP | options)
    table.write([("2019-01-01", 1, 0)])
    table.checkpoint([(OLD, 1, 100)])
    assert expire_days(pg) == ["2019-01-01"]
    [warning] = pg.take_messages("WARNING")
    assert f"day={OLD}" in warning.primary
    for _ in range(3):
        table.checkpoint([(NEW, 1, 1)])
    assert expire_days(pg) == [OLD]
    table.checkpoint([(OLD, 1, 1)])
    lake.confirm(table, [(OLD, 1, 1), (NEW, 1, last)])


@pytest.mark.parametrize(("options", "expired"), [({}, [OLD]), (SUM, [])], ids=str)
def test_expiry_waits_for_a_job_that_keeps_keys_in_their_partitions(lake, pg, options, expired):
    table = lake.create(
        "day STRING, k INT, v INT", primary_key=["k"], partitioned_by=["day"], options=options
    )
    table.write([(OLD, 1, 0)], bucket=0)
    table.checkpoint([(NEW, 2, 0)], bucket=0)
    assert expire_days(pg) == expired
    with job_stopped(pg, table):
        expire_days(pg)
    lake.confirm(table, [(NEW, 2, 0)])


def test_a_job_keeps_the_hashes_of_a_dynamic_partition(lake, pg):
    table = create_daily(lake, bucket="-1")
    table.write([("2019-01-01", 1, 0)], bucket=0)
    table.checkpoint([(OLD, 1, 0)], bucket=0)
    with refused(table, "force"):
        pg.call("drop_partition", "t", {"day": OLD})
    assert expire_days(pg) == ["2019-01-01", OLD]
    table.checkpoint([(OLD, 1, 1)], bucket=0)
    assert [index.partition for index in table.index_files()] == [(OLD,)]
    lake.confirm(table, [(OLD, 1, 1)])


# Append tables.


def test_appends_deletes_and_expiry_need_no_flag(lake, pg):
    table = lake.create("day STRING, k INT", partitioned_by=["day"], options=DELETION_VECTORS)
    table.checkpoint([(OLD, 1), (NEW, 1), (NEW, 2)])
    pg.insert("t", [(NEW, 3)])
    pg.run("DELETE FROM t WHERE k = 2")
    assert expire_days(pg) == [OLD]
    pg.call("compact", "t")
    table.checkpoint([(NEW, 4)])
    lake.confirm(table, [(NEW, 1), (NEW, 3), (NEW, 4)])
    assert pg.take_messages("WARNING") == []


@pytest.mark.parametrize("history", ["whole", "idle", "expired by us", "expired by Java"])
def test_a_job_from_before_the_vectors_must_be_submitted_again(lake, pg, history):
    table = lake.create("k INT", options={"deletion-vectors.modifiable": "true"})
    table.checkpoint([(1,), (2,)])
    pg.call("set_options", "t", DELETION_VECTORS)
    if history == "idle":
        backdate(table, timedelta(hours=5))
        backdate(table, timedelta(hours=5), "schema")
    else:
        table.checkpoint([(3,)])
        table.checkpoint([])
    if history == "expired by us":
        table.write([(4,)])
        expire(pg, table, force=True)
    elif history == "expired by Java":
        table.expire_snapshots()

    remedy = "an hour old" if history == "expired by Java" else "submit it again"
    with refused(table, remedy):
        pg.delete_where("t", "k = 1", dry_run=True)
    if history == "expired by us":
        pg.call("confirm_checkpoint", "t", pg.value("SELECT commit_user FROM paimon.jobs('t')"))
    table.resume_job()
    table.checkpoint([(5,)])
    if history == "expired by Java":
        backdate(table, timedelta(hours=1))
    assert pg.delete_where("t", "k = 1") == 1
    assert table.read(where={"k": 1}) == []


@pytest.mark.parametrize("history", ["before the switch", "after it", "long after it"])
def test_an_idle_job_from_before_the_vectors_is_not_forgotten(lake, pg, history):
    table = lake.create("k INT", options={"deletion-vectors.modifiable": "true"})
    table.checkpoint([(1,), (2,)])
    if history == "before the switch":
        table.write([(3,)])
        backdate(table, timedelta(days=2))
        assert len(pg.call("compact", "t")) == 1
    pg.call("set_options", "t", DELETION_VECTORS)
    if history != "before the switch":
        table.checkpoint([])
        backdate(table, timedelta(hours=5))
        backdate(table, timedelta(days=30 if history == "long after it" else 1), "schema")
    for _ in range(2):
        with refused(table, job_user(table), "submit it again"):
            pg.delete_where("t", "k = 1")
        expire(pg, table)
    backdate(table, timedelta(days=7))
    assert pg.delete_where("t", "k = 1") == 1


def test_options_that_a_job_would_not_follow_take_a_stop(lake, pg):
    table = create_keyed(lake)
    table.checkpoint([(1, "a")])
    pg.call("set_options", "t", {"target-file-size": "1 mb"})
    with refused(table, "changelog-producer", "jobs_are_stopped"):
        pg.call("set_options", "t", {"changelog-producer": "input"})
    with job_stopped(pg, table):
        pg.call("set_options", "t", {"changelog-producer": "input"})
    assert table.stream(table.checkpoint([(1, "b"), (1, "c")])) == [("+I", 1, "b"), ("+I", 1, "c")]


@pytest.mark.parametrize(
    ("options", "change", "last"),
    [
        (SUM, {"fields.v.aggregate-function": "max"}, (1, 1)),
        ({}, {"ignore-delete": "true"}, Change("-D", (1, 5))),
    ],
    ids=["aggregate", "ignore-delete"],
)
def test_rules_for_merging_take_a_stop(lake, pg, options, change, last):
    table = create_keyed(lake, "k INT, v INT", options)
    table.checkpoint([(1, 5)])
    with refused(table, *change):
        pg.call("set_options", "t", change)
    with job_stopped(pg, table):
        pg.call("set_options", "t", change)
    for _ in range(6):
        table.checkpoint([last])
    lake.confirm(table, [(1, 5)])


def test_a_rule_for_a_column_that_the_job_lacks_takes_none(lake, pg):
    table = create_keyed(lake, "k INT, v INT", SUM)
    table.checkpoint([(1, 5)])
    table.add_column("w", "INT")
    assert pg.call("set_options", "t", {"fields.w.aggregate-function": "max"}) == [{"schema_id": 2}]


def test_buckets_stay_postponed_while_a_job_postpones_them(lake, pg):
    table = create_daily(lake, bucket="-2")
    table.checkpoint([(NEW, 1, 0)])
    pg.call("drop_partition", "t", {"day": NEW})
    with refused(table, '"bucket"'):
        pg.call("set_options", "t", {"bucket": 2})
    with job_stopped(pg, table):
        pg.call("set_options", "t", {"bucket": 2})
    table.checkpoint([(NEW, 2, 0)])
    lake.confirm(table, [(NEW, 2, 0)])


def test_options_are_asked_about_again_at_commit(lake, pg):
    table = create_keyed(lake)
    table.write([(1, "a")])
    with fails(WRONG_STATE, "streaming job"), pg.transaction():
        pg.call("set_options", "t", {"changelog-producer": "input"})
        table.checkpoint([(2, "a")])
    assert not (table.path / "schema/schema-1").exists()


# After snapshots have expired.


@pytest.mark.parametrize("expirer", ["us", "us by force", "Java"])
@pytest.mark.parametrize("committer", ["us", "Java"])
def test_expiration_does_not_hide_a_job(lake, pg, committer, expirer):
    table = create_daily(lake)
    table.checkpoint([(NEW, 1, 0)])
    table.checkpoint([("2998-01-01", 1, 0)])
    if committer == "us":
        pg.insert("t", [(OLD, 1, 0)])
    else:
        table.write([(OLD, 1, 0)])
    if expirer == "Java":
        table.expire_snapshots()
    else:
        expire(pg, table, force=expirer == "us by force")

    for _ in range(2):
        with refused(table):
            pg.call("rescale", "t", 4, {"day": NEW})
        with refused(table):
            pg.insert("t", [(NEW, 1, 1)])
        pg.insert("t", [(OLD, 1, 1)])
        table.expire_snapshots()
    [job] = pg.call("jobs", "t")
    assert (job["commit_user"] is None) == (committer == expirer == "Java")


@pytest.mark.also_on_s3
def test_our_expiration_invents_no_job(lake, pg):
    table = create_keyed(lake)
    for version in "ab":
        table.write([(1, version)])
        table.write([(2, version)])
        expire(pg, table)
    assert pg.call("jobs", "t") == []
    assert pg.run("DELETE FROM t") == 2


@pytest.mark.local_files
@pytest.mark.parametrize("text", ["{", '{"snapshot": 2, "delta": "x"}'])
def test_a_damaged_summary_is_named(lake, pg, text):
    table = create_keyed(lake)
    table.write([(1, "a")])
    table.write([(2, "a")])
    expire(pg, table)
    (table.path / "jobs/LATEST").write_text(text)
    with fails(DAMAGED, "jobs/LATEST"):
        pg.run("DELETE FROM t")


# Rescaling.


def test_a_rescale_makes_java_fail_rather_than_mix_counts(lake, pg):
    table = create_daily(lake, bucket="8")
    rows = [(NEW, k, 0) for k in range(40)]
    table.write(rows)
    with unchanged(table):
        pg.call("rescale", "t", 1, dry_run=True)
        with pg.transaction(end="ROLLBACK"):
            pg.call("rescale", "t", 1)
    with pg.transaction():
        pg.call("rescale", "t", 2)
        pg.call("rescale", "t", 1)
    for warning in pg.take_messages("WARNING"):
        assert "pypaimon" in warning.detail
        assert "lookup join" in warning.detail
    assert len(list(table.path.glob("schema/schema-*"))) == 2

    # Java looks only at the buckets that it opens, and key 1's is empty now.
    with pytest.raises(JavaError, match="Total buckets of partition"):
        table.write([(NEW, 1, 1)])
    assert bucket_counts(table) == {(NEW,): {1}}
    pg.call("set_options", "t", {"bucket": "1"})
    lake.confirm_and_build_on(table, rows, (NEW, 40, 0))


def test_a_rescale_does_not_judge_the_other_options(lake, pg):
    table = create_daily(lake)
    table.write([(NEW, 1, 0)])
    store_options(table, {"fields.gone.aggregate-function": "sum"})
    pg.call("rescale", "t", 4)
    options = json.loads((table.path / "schema/schema-1").read_bytes())["options"]
    assert options["commit.discard-duplicate-files"] == "true"
    assert pg.rows("TABLE t") == [(NEW, 1, 0)]


def test_restoring_another_count_does_too(lake, pg):
    table = create_daily(lake)
    table.write([(NEW, 1, 0)])
    pg.call("drop_partition", "t", {"day": NEW})
    table.set_option("bucket", "8")
    pg.call("restore_partition", "t", {"day": NEW})
    with pytest.raises(JavaError, match="Total buckets of partition"):
        table.write([(NEW, 1, 1)])


def test_setting_another_count_does_too(lake, pg):
    table = create_daily(lake)
    table.write([(NEW, 1, 0)])
    pg.call("set_options", "t", {"bucket": 8})
    [warning] = pg.take_messages("WARNING")
    assert "commit.discard-duplicate-files" in warning.detail
    with pytest.raises(JavaError, match="Total buckets of partition"):
        table.write([(NEW, 1, 1)])
    pg.call("rescale", "t")
    table.write([(NEW, 1, 1)])
    lake.confirm(table, [(NEW, 1, 1)])


def test_a_partition_that_a_rescale_leaves_out_does_too(lake, pg):
    table = create_daily(lake)
    table.write([(OLD, 1, 0), (NEW, 1, 0)])
    table.set_option("bucket", "8")
    pg.call("rescale", "t", partition={"day": NEW})
    with pytest.raises(JavaError, match="Total buckets of partition"):
        table.write([(OLD, 1, 1)])


def test_no_partition_comes_with_another_count_than_the_job_has(lake, pg):
    table = create_daily(lake, bucket="8")
    table.write([(OLD, 1, 0), ("2021-01-01", 1, 0)])
    pg.call("drop_partition", "t", {"day": OLD})
    table.set_option("bucket", "1")
    table.checkpoint([(NEW, 1, 0)])
    with refused(table, "another bucket count"):
        pg.call("restore_partition", "t", {"day": OLD})
    table.set_option("bucket", "8")
    with refused(table, "another bucket count"):
        pg.insert("t", [(OLD, 1, 1)])
    pg.insert("t", [("2021-01-01", 1, 1)])
    lake.confirm(table, [("2021-01-01", 1, 1), (NEW, 1, 0)])


def test_a_job_from_before_postponed_buckets_still_stops_a_rescale(lake, pg):
    table = create_daily(lake)
    table.checkpoint([(NEW, 1, 0)])
    table.set_option("bucket", "-2")
    with refused(table):
        pg.call("rescale", "t", 2)
    table.resume_job()
    table.checkpoint([(NEW, 2, 0)])
    pg.call("rescale", "t", 2)
    assert bucket_counts(table) == {(NEW,): {2, -2}}


def test_both_ways_to_replace_rows_beside_a_compactor(lake, pg):
    table = create_daily(lake, SUM | LOOKUP | NO_COMPACTION)
    table.checkpoint([(NEW, 1, 1)])
    table.compactor_checkpoint()
    with refused(table, "every job that writes", "wait an hour"):
        pg.run("UPDATE t SET v = 10")
    table.stop_compactor()
    with job_stopped(pg, table):
        pg.run("UPDATE t SET v = 10")
    table.checkpoint([(NEW, 1, 1)])
    table.compactor_checkpoint()
    lake.confirm(table, [(NEW, 1, 11)])

    table.stop_compactor()
    backdate(table, timedelta(hours=1))
    table.checkpoint([(NEW, 1, 1)])
    pg.run("UPDATE t SET v = v * 2")
    table.checkpoint([(NEW, 1, 1)])
    pg.call("compact", "t")
    lake.confirm(table, [(NEW, 1, 25)])
