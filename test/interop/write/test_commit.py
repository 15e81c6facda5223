"""What every change has in common: it is published whole at COMMIT, or leaves no trace."""

import json
import stat
from dataclasses import dataclass

import pytest

from support.checks import (
    CONFLICT,
    DIVISION_BY_ZERO,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    READ_ONLY,
    WRONG_STATE,
    fails,
    files_of,
    unchanged,
)
from support.judge import Row, Table
from support.tables import ORDERS, create_docs, create_events, create_orders, doc, docs_without


@dataclass
class Job:
    table: Table
    function: str
    procedure: str
    arguments: str
    rows_after: list[Row]
    row_elsewhere: Row

    def select(self, more=""):
        return f"SELECT * FROM paimon.{self.function}('{self.table.name}', {self.arguments}{more})"

    def call(self, more=""):
        arguments = self.arguments.replace("predicate", '"where"')
        table = f"{self.table.database}.{self.table.name}"
        return f"""CALL paimon_sys.{self.procedure}("table" => '{table}', {arguments}{more})"""


def delete_job(lake):
    arguments = "predicate => 'id = 3'"
    table = create_docs(lake)
    return Job(
        table, "delete_where", "data_evolution_delete", arguments, docs_without([3]), doc(150)
    )


def rescale_job(lake):
    arguments = "bucket_num => 3, partition => 'tenant=1'"
    return Job(create_orders(lake), "rescale", "rescale", arguments, ORDERS, (2, 500, "new"))


def expire_job(lake):
    table = create_events(lake, [("2001-01-01",), ("9999-01-01",)])
    name, arguments = "expire_partitions", "expiration_time => '7 d'"
    return Job(table, name, name, arguments, [("9999-01-01", 1)], ("9999-01-02", 2))


@pytest.fixture(params=[delete_job, rescale_job, expire_job], ids=["delete", "rescale", "expire"])
def job(request, lake):
    return request.param(lake)


@pytest.mark.also_on_s3
def test_nothing_shows_until_commit(lake, pg, other_pg, job):
    table, query = job.table, f"TABLE {job.table.name}"
    parent, rows_before = table.snapshot(), table.read()
    with pg.transaction():
        pg.run(job.select())
        assert pg.rows(query) == job.rows_after
        assert other_pg.rows(query) == rows_before
        assert table.latest_snapshot_id() == parent["id"]
    lake.confirm(table, job.rows_after)

    snapshot = table.snapshot()
    assert snapshot["id"] == parent["id"] + 1
    assert (table.path / "snapshot/LATEST").read_text() == str(snapshot["id"])
    assert snapshot["commitKind"] == "OVERWRITE"
    assert snapshot["commitIdentifier"] == 2**63 - 1
    assert snapshot["commitUser"] != parent["commitUser"]
    assert snapshot["timeMillis"] >= parent["timeMillis"]
    assert snapshot["totalRecordCount"] == sum(file.row_count for file in table.data_files())
    assert snapshot["totalRecordCount"] == parent["totalRecordCount"] + snapshot["deltaRecordCount"]
    assert snapshot.get("nextRowId", 0) == parent["nextRowId"]
    assert table.with_options({"scan.snapshot-id": str(parent["id"])}).read() == rows_before


@pytest.mark.also_on_s3
def test_abandoned_changes_leave_no_file(pg, job):
    with unchanged(job.table), pg.transaction(end="ROLLBACK"):
        pg.run(job.select())
    with unchanged(job.table), fails(DIVISION_BY_ZERO), pg.transaction():
        pg.run(job.select())
        pg.run("SELECT 1 / 0")
    with unchanged(job.table), pg.transaction():
        pg.run("SAVEPOINT before")
        pg.run(job.select())
        pg.run("ROLLBACK TO before")


def test_a_failed_deferred_constraint_publishes_nothing(pg, job):
    pg.run("CREATE TABLE once (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)")
    with unchanged(job.table), fails("23505"), pg.transaction():
        pg.run(job.select())
        pg.run("INSERT INTO once VALUES (1), (1)")


def test_dry_runs_and_the_call_form(lake, pg, job):
    before = job.table.latest_snapshot_id()
    with unchanged(job.table):
        planned = [row[:3] for row in pg.rows(job.select(", dry_run => true"))]
        pg.run(job.call(", dry_run => true"))
        with pg.transaction(end="ROLLBACK"):
            assert [row[:3] for row in pg.rows(job.select())] == planned != []
    pg.run(job.call())
    assert job.table.latest_snapshot_id() == before + 1
    lake.confirm(job.table, job.rows_after)


def test_a_snapshot_id_that_java_took_meanwhile(lake, pg, job):
    with pg.transaction():
        pg.run(job.select())
        job.table.set_option("snapshot.time-retained", "2 h")
        theirs = job.table.write([job.row_elsewhere])
        # With the hint behind, the taken id looks free.
        (job.table.path / "snapshot/LATEST").write_text(str(theirs - 1))
    assert job.table.latest_snapshot_id() == theirs + 1
    assert job.table.snapshot()["schemaId"] == job.table.system("schemas").read("schema_id")[-1][0]
    assert dict(job.table.system("options").read())["snapshot.time-retained"] == "2 h"
    assert job.table.snapshot().get("nextRowId", 0) == job.table.snapshot(theirs)["nextRowId"]
    lake.confirm(job.table, [*job.rows_after, job.row_elsewhere])


def test_both_releases_commit_and_expire_snapshots_on_top(lake, pg, job):
    pg.run(job.select())
    job.table.seen_by(lake.oldest).write([job.row_elsewhere])
    job.table.set_option("manifest.merge-min-count", "2")
    job.table.prepare_compaction(partition=job.row_elsewhere[:1]).commit()
    job.table.expire_snapshots()
    lake.confirm(job.table, [*job.rows_after, job.row_elsewhere])


def test_the_watermark_is_carried_over(pg, job):
    parent = job.table.snapshot() | {"watermark": 2**62 + 1}
    (job.table.path / f"snapshot/snapshot-{parent['id']}").write_text(json.dumps(parent))
    pg.run(job.select())
    assert job.table.snapshot(parent["id"] + 1)["watermark"] == parent["watermark"]


@pytest.mark.local_files
def test_new_files_take_their_mode_from_their_folder_and_old_ones_stay(pg, job):
    before = files_of(job.table)
    pg.run(job.select())
    after = files_of(job.table)
    assert [path.name for path in before if after.get(path) != before[path]] == ["LATEST"]
    for path in after.keys() - before.keys():
        assert not path.name.startswith("."), "a temporary file is left"
        assert stat.S_IMODE(path.stat().st_mode) == 0o666, path
        assert path.parent.stat().st_mode & 0o777 == 0o777, path.parent


@pytest.mark.parametrize(
    "call", ["compact('orders')", "rescale('orders', 3, 'tenant=1')"], ids=["compact", "rescale"]
)
@pytest.mark.also_on_s3
def test_a_staged_file_that_vanished_stops_the_commit(lake, pg, orders, call):
    before = files_of(orders)
    with fails(CONFLICT, "new file"), pg.transaction():
        pg.run(f"SELECT paimon.{call}")
        for path in files_of(orders).keys() - before.keys():
            path.unlink()
    lake.confirm(orders, ORDERS)


def test_transactions_that_cannot_publish(pg, job):
    with unchanged(job.table):
        with fails(READ_ONLY), pg.transaction("READ ONLY"):
            pg.run(job.select())
        with fails(NOT_IMPLEMENTED, "serializable"), pg.transaction("ISOLATION LEVEL SERIALIZABLE"):
            pg.run(job.select())
        with fails(NOT_IMPLEMENTED, "prepare"), pg.transaction(end="PREPARE TRANSACTION 'job'"):
            pg.run(job.select())


def test_one_transaction_changes_one_table(lake, pg):
    first, second = delete_job(lake), expire_job(lake)
    with unchanged(first.table), unchanged(second.table), fails(NOT_IMPLEMENTED), pg.transaction():
        pg.run(first.select())
        pg.run(second.select())


def test_a_server_is_read_only_until_it_is_updatable(lake, pg, job):
    lake.set_server_option("updatable", None)
    with unchanged(job.table):
        with fails(WRONG_STATE, "updatable"):
            pg.run(job.select())
        # A table can only narrow what its server allows.
        pg.run(f"ALTER FOREIGN TABLE {job.table.name} OPTIONS (ADD updatable 'true')")
        with fails(WRONG_STATE, "updatable"):
            pg.run(job.select())


def test_a_reader_may_change_nothing(lake, pg, job):
    pg.run(f"CREATE ROLE {lake.name}")
    pg.run(f"GRANT USAGE ON SCHEMA {lake.name} TO {lake.name}")
    pg.run(f"GRANT SELECT ON {job.table.name} TO {lake.name}")
    pg.run(f"SET ROLE {lake.name}")
    with unchanged(job.table):
        for statement in (job.select(), job.call()):
            with fails(NO_PRIVILEGE, job.table.name):
                pg.run(statement)
    lake.confirm(job.table)
