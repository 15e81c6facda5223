"""When paimon.rescale goes ahead, warns or refuses, and its races with Java."""

from dataclasses import replace

import pytest

from support.checks import (
    CONFLICT,
    WRONG_STATE,
    fails,
    mentions_number,
    unchanged,
)
from support.judge import Change, JavaError
from support.tables import ORDERS, bucket_counts, commit_stray_orders, create_orders


def rescale_tenant_one(pg, buckets=4, **named):
    return pg.call("rescale", "orders", bucket_num=buckets, partition="tenant=1", **named)


def test_the_schemas_count_needs_no_warning(pg, orders):
    orders.set_option("bucket", "4")
    pg.call("rescale", "orders")
    rescale_tenant_one(pg, force=True)
    assert pg.take_messages("WARNING") == []


def test_another_count_warns_that_java_cannot_write(pg, orders):
    rescale_tenant_one(pg)
    assert len(pg.take_messages("WARNING")) == 1
    with pytest.raises(JavaError, match="previous bucket num is 4"):
        orders.write([(1, 1, "late")])


def test_a_recent_streaming_commit_needs_force(lake, pg, orders):
    orders.prepare_write([(2, 500, "streamed")]).commit(stream_checkpoint=17)
    orders.write([(2, 501, "batch")])
    with unchanged(orders), fails(WRONG_STATE, "streaming", "force"):
        rescale_tenant_one(pg)
    rescale_tenant_one(pg, force=True)
    assert bucket_counts(orders)[1,] == {4}


def test_a_streaming_commit_of_two_hours_ago_is_no_obstacle(pg, orders):
    streamed = orders.prepare_write([(2, 500, "streamed")]).commit(stream_checkpoint=17)
    for snapshot_id in range(1, streamed + 1):
        now = orders.snapshot(snapshot_id)["timeMillis"]
        file = orders.path / f"snapshot/snapshot-{snapshot_id}"
        file.write_text(file.read_text().replace(str(now), str(now - 2 * 3600 * 1000)))
    rescale_tenant_one(pg)
    assert bucket_counts(orders)[1,] == {4}


def test_a_postpone_table_goes_ahead_and_keeps_its_pending_files(lake, pg, orders):
    orders.set_option("bucket", "-2")
    orders.prepare_write([(1, 500, "pending")]).commit(stream_checkpoint=17)
    [pending] = [file for file in orders.data_files() if file.bucket == -2]
    rescale_tenant_one(pg)
    assert pg.take_messages("WARNING") == []
    assert pending in orders.data_files()
    assert bucket_counts(orders)[1,] == {4, -2}
    lake.confirm(orders, ORDERS)


def test_two_counts_in_one_partition_are_refused_and_force_repairs_them(lake, pg, orders):
    rescale_tenant_one(pg)
    commit_stray_orders(orders)
    assert bucket_counts(orders)[1,] == {2, 4}

    assert len(orders.read()) > len(ORDERS)
    for query in ("TABLE orders", "SELECT count(*) FROM orders", "SELECT * FROM orders LIMIT 500"):
        with fails(WRONG_STATE, "different bucket counts", "force"):
            pg.rows(query)
    assert pg.rows("SELECT * FROM orders WHERE tenant = 2 OR tenant IS NULL") == [
        order for order in ORDERS if order[0] == 2
    ]
    assert pg.rows("SELECT * FROM orders WHERE id > 9") == [o for o in ORDERS if o[1] > 9]

    with unchanged(orders), fails(WRONG_STATE, "force"):
        rescale_tenant_one(pg, 2)
    rescale_tenant_one(pg, 2, force=True)
    repaired = [(1, n, "stray") for n in range(1, 10)] + ORDERS[9:]
    lake.confirm_and_build_on(orders, repaired, (1, 500, "new"))


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda orders: orders.write([(1, 500, "new")]), id="insert"),
        pytest.param(lambda orders: orders.write([Change("-D", (1, 5, None))]), id="delete"),
        pytest.param(lambda orders: orders.compact(), id="compaction"),
        pytest.param(lambda orders: orders.overwrite([(1, 500, "new")]), id="overwrite"),
    ],
)
def test_java_commits_first_in_the_same_partition(lake, pg, orders, change):
    with fails(CONFLICT) as caught, pg.transaction():
        rescale_tenant_one(pg)
        theirs = change(orders)
        rows = orders.read()
    assert mentions_number(caught[0].text, theirs)
    assert orders.latest_snapshot_id() == theirs
    assert list(orders.path.glob("tenant=1/bucket-[23]/*")) == []
    assert len(list(orders.path.glob("schema/*"))) == 1

    rescale_tenant_one(pg)
    lake.confirm(orders, rows)


@pytest.mark.also_on_s3
def test_java_commits_first_in_another_partition(lake, pg, orders):
    with pg.transaction():
        rescale_tenant_one(pg)
        orders.write([(2, 500, "new"), (3, 1, "new")])
        theirs = orders.compact(partition=(2,))
    assert orders.latest_snapshot_id() == theirs + 1
    assert bucket_counts(orders) == {(1,): {4}, (2,): {2}, (3,): {2}}
    lake.confirm(orders, [*ORDERS, (2, 500, "new"), (3, 1, "new")])


@pytest.mark.parametrize("release", ["newest", "oldest"])
def test_a_stale_java_compaction_fails(lake, pg, orders, release):
    stale = orders.seen_by(getattr(lake, release)).prepare_compaction()
    rescale_tenant_one(pg)
    with pytest.raises(JavaError, match="Total buckets of partition 1 changed from 4 to 2"):
        stale.commit()
    lake.confirm(orders, ORDERS)


def test_a_write_in_flight_with_the_new_count_outranks_rescaled_rows(lake, pg, orders):
    job = orders.with_options({"bucket": "4"})
    # Such a write finds its buckets empty, and numbers its rows from 0.
    in_flight = job.prepare_write([(1, n, "in flight") for n in range(1, 10)], overwrite=True)
    rescale_tenant_one(pg)
    replace(in_flight, overwrite=False).commit()
    lake.confirm(orders, [(1, n, "in flight") for n in range(1, 10)] + ORDERS[9:])


def test_the_guard_stops_a_write_in_flight_with_the_old_count(lake, pg):
    table = create_orders(lake, {"commit.discard-duplicate-files": "true"})
    in_flight = table.prepare_write([(1, 1, "in flight")])
    rescale_tenant_one(pg)
    with pytest.raises(JavaError, match="Total buckets"):
        in_flight.commit()
    lake.confirm(table, ORDERS)
