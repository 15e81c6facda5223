"""The tables that Paimon's scenario guide recommends, and what each makes of its rows.

The guide is learn-paimon/scenario-guide in Paimon's documentation. Names, columns and options are
its own, so add none. In a row here, an HLL sketch is the frozenset of its members.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal

from support.judge import Row
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS

LOOKUP = {"changelog-producer": "lookup"}


@dataclass(frozen=True)
class Scenario:
    name: str
    # The first column is the number that `row` is given, together with the number of the write.
    columns: str
    row: Callable[[int, int], Row]
    # What follows SET in an UPDATE, and the same in Python.
    assignment: str
    assign: Callable[[Row], Row]
    primary_key: Sequence[str] = ()
    partitioned_by: Sequence[str] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    altered: Mapping[str, str] = field(default_factory=dict)
    merge: Callable[[Row, Row], Row] = lambda _, new: new


def day(n: int) -> str:
    return f"2024-01-0{1 + n % 2}"


def moment(n: int, write: int) -> datetime:
    """Every seventh key's rows come in the wrong order."""
    return datetime(2024, 1, 1, 12) + timedelta(seconds=-write if n % 7 == 0 else write)


def price(n: int, write: int) -> Decimal:
    return Decimal(100 * n + write) / 100


def order_or_delivery(n: int, write: int) -> Row:
    if (n + write) % 3:
        return (n, f"user {write}", price(n, write), moment(n, write), None, None, None)
    return (n, None, None, None, f"T{write}", None if n % 4 else "sent", moment(n, write))


def merge_groups(old: Row, new: Row) -> Row:
    def later(old: Row, new: Row) -> Row:
        return new if new[-1] and (not old[-1] or new[-1] >= old[-1]) else old

    return (old[0], *later(old[1:4], new[1:4]), *later(old[4:], new[4:]))


def visitors(n: int, write: int) -> frozenset[int]:
    """Sketches of these sizes are a list, a set and registers."""
    count = 1500 if (n + write) % 11 == 0 else (2, 20)[n % 2]
    return frozenset(range(10 * write, 10 * write + count))


ORDERS = Scenario(
    "orders",
    "order_id BIGINT, user_id BIGINT, amount DECIMAL(10,2), status STRING,"
    " update_time TIMESTAMP, dt STRING",
    lambda n, write: (n, n % 9, price(n, write), f"state {write}", moment(n, write), day(n)),
    "amount = -amount, status = NULL",
    lambda row: (*row[:2], -row[2], None, *row[4:]),
    primary_key=["order_id", "dt"],
    partitioned_by=["dt"],
    options=DELETION_VECTORS | LOOKUP | {"sequence.field": "update_time"},
    merge=lambda old, new: new if new[4] >= old[4] else old,
)

ORDER_WIDE = Scenario(
    "order_wide",
    "order_id BIGINT, user_name STRING, amount DECIMAL(10,2), order_time TIMESTAMP,"
    " tracking_no STRING, delivery_status STRING, delivery_time TIMESTAMP",
    order_or_delivery,
    "user_name = NULL, delivery_status = 'lost', delivery_time = '2024-01-01'",
    lambda row: (row[0], None, *row[2:5], "lost", datetime(2024, 1, 1)),
    primary_key=["order_id"],
    options={
        "merge-engine": "partial-update",
        "fields.order_time.sequence-group": "user_name,amount",
        "fields.delivery_time.sequence-group": "tracking_no,delivery_status",
        **DELETION_VECTORS,
        **LOOKUP,
    },
    merge=merge_groups,
)

PRODUCT_METRICS = Scenario(
    "product_metrics",
    "product_id BIGINT, dt STRING, total_sales BIGINT, max_price DOUBLE, uv VARBINARY",
    lambda n, write: (n, day(n), n + write, (n * write) % 10 + 0.5, visitors(n, write)),
    "total_sales = 2 * total_sales, max_price = 0.25",
    lambda row: (*row[:2], 2 * row[2], 0.25, row[4]),
    primary_key=["product_id", "dt"],
    partitioned_by=["dt"],
    options={
        "merge-engine": "aggregation",
        "fields.total_sales.aggregate-function": "sum",
        "fields.max_price.aggregate-function": "max",
        "fields.uv.aggregate-function": "hll_sketch",
        **DELETION_VECTORS,
        **LOOKUP,
    },
    merge=lambda old, new: (*old[:2], old[2] + new[2], max(old[3], new[3]), old[4] | new[4]),
)

FIRST_LOGIN = Scenario(
    "first_login",
    "user_id BIGINT, dt STRING, login_time TIMESTAMP, device STRING, ip STRING",
    lambda n, write: (n, day(n), moment(n, write), f"device {write}", f"192.0.2.{n}"),
    "ip = NULL",
    lambda row: (*row[:4], None),
    primary_key=["user_id", "dt"],
    partitioned_by=["dt"],
    options={"merge-engine": "first-row", **LOOKUP},
    merge=lambda old, _: old,
)

DWD_EVENTS = Scenario(
    "dwd_events",
    "event_id BIGINT, user_id BIGINT, event_type STRING, event_time TIMESTAMP, dt STRING",
    lambda n, write: (n, n % 9, f"type {write}", moment(n, write), day(n)),
    "user_id = user_id + 1000",
    lambda row: (row[0], row[1] + 1000, *row[2:]),
    partitioned_by=["dt"],
)

TUNED_DWD_EVENTS = replace(
    DWD_EVENTS,
    altered={
        "clustering.columns": "user_id",
        "clustering.incremental": "true",
        "file-index.bloom-filter.columns": "user_id",
    },
)

PRODUCT_LOGS = Scenario(
    "product_logs",
    "product_id BIGINT, log_time TIMESTAMP, message STRING, dt STRING",
    lambda n, write: (n, moment(n, write), f"message {write}", day(n)),
    "message = upper(message)",
    lambda row: (*row[:2], row[2].upper(), row[3]),
    partitioned_by=["dt"],
    options={"bucket": "16", "bucket-key": "product_id"},
)

EVENT_STREAM = Scenario(
    "event_stream",
    "user_id BIGINT, event_type STRING, event_time TIMESTAMP(3), payload STRING",
    lambda n, write: (n, f"type {write}", moment(n, write), "{}"),
    "payload = NULL",
    lambda row: (*row[:3], None),
    options={
        "bucket": "8",
        "bucket-key": "user_id",
        # How Flink stores the WATERMARK clause.
        "schema.watermark.0.rowtime": "event_time",
        "schema.watermark.0.strategy.expr": "`event_time` - INTERVAL '5' SECOND",
        "schema.watermark.0.strategy.data-type": "TIMESTAMP(3)",
    },
)

IMAGE_TABLE = Scenario(
    "image_table",
    "id INT, name STRING, label STRING, image BYTES COMMENT '__BLOB_FIELD'",
    lambda n, write: (n, f"name {write}", "cat", bytes([n, write]) * n if n % 13 else None),
    "label = 'dog', image = substr(image, 2)",
    lambda row: (*row[:2], "dog", row[3] and row[3][1:]),
    options=DATA_EVOLUTION,
)

FEATURE_STORE = Scenario(
    "feature_store",
    "user_id INT, age INT, gender STRING, purchase_count INT",
    lambda n, write: (n, 20 + n % 50, "FM"[n % 2], write),
    "purchase_count = purchase_count + 100",
    lambda row: (*row[:3], row[3] + 100),
    options=DATA_EVOLUTION,
)

# The guide has no example of the last three.
PLAIN_KEY = Scenario(
    "customers",
    "id BIGINT, name STRING, dt STRING",
    lambda n, write: (n, f"name {write}", day(n + write)),
    "name = upper(name), dt = '2024-01-02'",
    lambda row: (row[0], row[1].upper(), "2024-01-02"),
    primary_key=["id"],
)

SCENARIOS = {
    "orders": ORDERS,
    "order_wide": ORDER_WIDE,
    "product_metrics": PRODUCT_METRICS,
    "first_login": FIRST_LOGIN,
    "dwd_events": DWD_EVENTS,
    "dwd_events, clustered and indexed": TUNED_DWD_EVENTS,
    "product_logs": PRODUCT_LOGS,
    "event_stream": EVENT_STREAM,
    "image_table": IMAGE_TABLE,
    "feature_store": FEATURE_STORE,
    "a plain key": PLAIN_KEY,
    "a key that spans partitions": replace(PLAIN_KEY, partitioned_by=["dt"]),
    "postponed buckets": replace(PLAIN_KEY, options={"bucket": "-2"}),
}
