"""Each of the three jobs is done twice: by us, and by Flink on a copy of the table."""

import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from support.judge import Table
from support.session import literal
from support.tables import ORDERS, create_docs, create_events, create_orders, doc


def copy_of(table: Table) -> Table:
    copy = replace(table, name=f"{table.name}_copy")
    shutil.copytree(table.path, copy.path)
    return copy


def full_name(table):
    return f"{table.database}.{table.name}"


def commits_after(table, snapshot_id):
    snapshots = map(table.snapshot, range(snapshot_id + 1, table.latest_snapshot_id() + 1))
    return [snapshot["commitKind"] for snapshot in snapshots]


def file_names(table):
    return [file.path.relative_to(table.path) for file in table.data_files()]


def vectors(table):
    return sorted(table.deletion_vectors(), key=lambda vector: vector.data_file)


def test_deleting_by_subquery(lake, pg):
    groups = [range(first, first + 10) for first in (0, 10, 20, 100, 110, 200)]
    ours = create_docs(lake, groups=groups)
    ours.update("score", "id", {3: 50, 104: 50})
    ours.delete("id", [1, 11])
    base = ours.delete("id", [101])
    theirs = copy_of(ours)
    listed = [1, 2, 2, 25, 102, 115, 999, *range(200, 210)]
    values = ", ".join(f"('url-{n}')" for n in listed)
    source = f"CREATE TEMPORARY VIEW listed AS SELECT * FROM (VALUES {values}) AS t (url)"
    where = "url IN (SELECT url FROM listed) OR score = 50"

    words = ["delete", "--warehouse", str(lake.warehouse), "--database", lake.name]
    words += ["--table", theirs.name, "--source_sql", source, "--where", where]
    theirs.ask("Procedures.action", words=[*words, "--sink_parallelism", "3"])
    pg.run(f"""
        CALL paimon_sys.data_evolution_delete('{full_name(ours)}', {literal(where)},
            ARRAY[{literal(source)}], sink_parallelism => 3)""")

    gone = {*listed, 3, 104, 11, 101}
    lake.confirm(ours, [doc(n) for group in groups for n in group if n not in gone])
    assert ours.system("row_tracking").read() == theirs.system("row_tracking").read()
    assert vectors(ours) == vectors(theirs)
    assert file_names(ours) == file_names(theirs)
    assert commits_after(ours, base) == commits_after(theirs, base) == ["OVERWRITE"]
    for key in ("totalRecordCount", "deltaRecordCount", "nextRowId", "operation"):
        assert ours.snapshot().get(key) == theirs.snapshot().get(key), key


def test_rescaling_a_partition(lake, pg):
    ours = create_orders(lake)
    base = ours.latest_snapshot_id()
    theirs = copy_of(ours)
    arguments = (
        "bucket_num => 3, {partition} => 'tenant=1', scan_parallelism => 2, sink_parallelism => 2"
    )

    named = arguments.format(partition="`partition`")
    theirs.ask(
        "Procedures.call", statement=f"CALL sys.rescale(`table` => '{full_name(theirs)}', {named})"
    )
    named = arguments.format(partition="partition")
    pg.run(f"""CALL paimon_sys.rescale("table" => '{full_name(ours)}', {named})""")

    def buckets(table):
        """The count and the rows of each."""
        return {
            (file.partition, file.bucket): (
                file.total_buckets,
                table.with_options({"scan.bucket": str(file.bucket)}).read(
                    where={"tenant": file.partition[0]}
                ),
            )
            for file in table.data_files()
        }

    lake.confirm(ours, ORDERS)
    assert buckets(ours) == buckets(theirs)
    assert sorted(buckets(ours)) == [((1,), 0), ((1,), 1), ((1,), 2), ((2,), 0), ((2,), 1)]
    assert commits_after(ours, base) == commits_after(theirs, base) == ["OVERWRITE"]


def test_expiring_partitions(lake, pg):
    def day(age):
        return f"{datetime.now(UTC) - timedelta(days=age):%Y%m%d}"

    partitions = [(day(age), region) for age in (0, 3, 10, 11, 400) for region in ("eu", "us")]
    ours = create_events(lake, [*partitions, ("unknown", "eu")], keys="day STRING, region STRING")
    theirs = copy_of(ours)
    arguments = """expiration_time => '7 d', timestamp_formatter => 'yyyyMMdd',
        timestamp_pattern => '$day', expire_strategy => 'values-time', max_expires => 5,
        options => 'partition.expiration-batch-size=3'"""

    dropped = theirs.ask(
        "Procedures.call",
        statement=f"CALL sys.expire_partitions(`table` => '{full_name(theirs)}', {arguments})",
    )
    pg.run(f"""CALL paimon_sys.expire_partitions("table" => '{full_name(ours)}', {arguments})""")

    reported = [
        each.primary for each in pg.take_messages("NOTICE") if each.primary.startswith("expired")
    ]
    assert [re.findall(r': "(\w+)"', text) for text in reported] == [
        re.findall(r"=(\w+)", text) for text in dropped
    ]
    assert len(dropped) == 5
    lake.confirm(ours, theirs.read())
    assert file_names(ours) == file_names(theirs)
    assert commits_after(ours, 1) == commits_after(theirs, 1) == ["OVERWRITE", "OVERWRITE"]
