"""What is raced, on which table, against whom."""

from dataclasses import dataclass, field

DUCKDB, JAVA, RUST = "duckdb", "java", "paimon-rust"


@dataclass(frozen=True)
class Race:
    name: str
    table: str
    sql: str
    peers: tuple[str, ...] = ()
    # A peer runs `sql` unless it has a dialect here. Java runs its job of the race's name.
    dialects: dict[str, str] = field(default_factory=dict)
    # A race that changes its table names the Java job that reads the result back.
    confirmation: str | None = None
    cores: int = 1
    # Another race, whose time for paimon_fdw stands in for a peer's.
    baseline: str | None = None
    # Run once and measure the backend's peak private memory against this.
    memory_target_mb: int | None = None
    by_default: bool = True


Q1 = """
    SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
           sum(l_extendedprice * (1 - l_discount)),
           sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
           avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
    FROM lineitem WHERE l_shipdate <= date '1998-09-02'
    GROUP BY l_returnflag, l_linestatus ORDER BY l_returnflag, l_linestatus
"""
Q6 = """
    SELECT sum(l_extendedprice * l_discount) FROM lineitem
    WHERE l_shipdate >= date '1994-01-01' AND l_shipdate < date '1995-01-01'
      AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24
"""
LIKE = "SELECT count(*) FROM lineitem WHERE l_comment LIKE '%special%requests%'"
GROUPS = """
    SELECT l_suppkey, sum(l_extendedprice) AS total FROM lineitem
    GROUP BY l_suppkey ORDER BY total DESC LIMIT 10
"""
MERGE = "SELECT sum(price) FROM orders"
LOOKUP = "SELECT price FROM orders WHERE tenant = 1 AND id = 3141592"
PLAN = "SELECT sum(price) FROM events WHERE day = '2018-06-15' AND region = 'r3'"
TAKEN_DOWN = "url IN (SELECT url FROM takedowns)"
DELETE = f"SELECT deleted_rows FROM paimon.delete_where('docs', '{TAKEN_DOWN}')"
DELETE_HALF = "SELECT deleted_rows FROM paimon.delete_where('flips', 'side = 1')"
RESCALE = "SELECT row_count FROM paimon.rescale('orders', bucket_num => 8, partition => 'tenant=1')"
EXPIRE = """
    SELECT count(*) FROM paimon.expire_partitions(
        'events', expiration_time => '4 d', reference_time => '2017-10-01', max_expires => 20000)
"""

RACES = [
    Race("q1", "lineitem", Q1, (DUCKDB, RUST)),
    Race("q6", "lineitem", Q6, (DUCKDB, RUST)),
    Race("like", "lineitem", LIKE, (DUCKDB, RUST)),
    Race("groups", "lineitem", GROUPS, (DUCKDB, RUST)),
    Race("merge", "orders", MERGE, (RUST, JAVA)),
    Race("lookup", "orders", LOOKUP, (RUST, JAVA)),
    Race("plan", "events", PLAN, (RUST, JAVA)),
    Race(
        "delete",
        "docs",
        DELETE,
        (RUST, JAVA),
        dialects={RUST: f"DELETE FROM docs WHERE {TAKEN_DOWN}"},
        confirmation="confirm-delete",
    ),
    Race(
        "delete-parallel", "docs", DELETE, confirmation="confirm-delete", cores=2, baseline="delete"
    ),
    Race("rescale", "orders", RESCALE, (JAVA,), confirmation="confirm-rescale"),
    Race("expire", "events", EXPIRE, (JAVA,), confirmation="confirm-expire"),
    Race(
        "delete-memory",
        "flips",
        DELETE_HALF,
        confirmation="confirm-delete-half",
        memory_target_mb=256,
        by_default=False,
    ),
]
