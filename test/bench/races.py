"""What is raced, on which table, against whom."""

from dataclasses import dataclass, field, replace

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
    # It gets an empty table named "target", with the schema of `table`.
    fills_target: bool = False
    # Statements that come before each of our runs, untimed.
    setup: tuple[str, ...] = ()
    cores: int = 1
    # Another race, whose time for paimon_fdw stands in for a peer's.
    baseline: str | None = None
    # Run once and measure the backend's peak private memory against this.
    memory_target_mb: int | None = None
    by_default: bool = True
    # The table is in the store of distant_store.py.
    on_s3: bool = False
    # The bytes fetched from there are measured against the size of these columns.
    needed_columns: tuple[str, ...] = ()

    @property
    def java_job(self) -> str:
        return self.baseline or self.name.removeprefix("s3-")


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
Q6_COLUMNS = ("l_shipdate", "l_discount", "l_quantity", "l_extendedprice")
LIKE = "SELECT count(*) FROM lineitem WHERE l_comment LIKE '%special%requests%'"
GROUPS = """
    SELECT l_suppkey, sum(l_extendedprice) AS total FROM lineitem
    GROUP BY l_suppkey ORDER BY total DESC LIMIT 10
"""
# Every row reaches PostgreSQL, which computes the length.
SCAN = "SELECT sum(length(l_comment)) FROM lineitem"
MERGE = "SELECT sum(price) FROM orders"
LOOKUP = "SELECT price FROM orders WHERE tenant = 1 AND id = 3141592"
PLAN = "SELECT sum(price) FROM events WHERE day = '2018-06-15' AND region = 'r3'"
TAKEN_DOWN = "url IN (SELECT url FROM takedowns)"
DELETE = f"SELECT deleted_rows FROM paimon.delete_where('docs', '{TAKEN_DOWN}')"
DELETE_HALF = "SELECT deleted_rows FROM paimon.delete_where('flips', 'side = 1')"
RESCALE = "SELECT row_count FROM paimon.rescale('orders', bucket_num => 8, partition => 'tenant=1')"
COMPACT = "SELECT sum(rows_after) FROM paimon.compact('{}')"
MATERIALIZE = "SELECT sum(rows_after) FROM paimon.materialize_deletion_vectors('{}')"
EXPIRE = """
    SELECT count(*) FROM paimon.expire_partitions(
        'events', expiration_time => '4 d', reference_time => '2017-10-01', max_expires => 20000)
"""
FILL_HEAP = ("CREATE TABLE IF NOT EXISTS heap AS TABLE lineitem", "VACUUM (FREEZE, ANALYZE) heap")
LOAD = "INSERT INTO target SELECT * FROM heap"
LOAD_TENFOLD = "INSERT INTO target " + " UNION ALL ".join(["SELECT * FROM heap"] * 10)
RESCALE_TARGET = "SELECT sum(row_count) FROM paimon.rescale('target', bucket_num => 8)"
UPSERT = "INSERT INTO cdc SELECT * FROM heap_changes"
DELETE_KEYS = "DELETE FROM cdc WHERE tenant = 1 AND id IN (SELECT id FROM heap_erasures)"
FILL_DOCS_TENFOLD = (
    """
    INSERT INTO target SELECT '2024-01-01', n, 'https://example.com/docs/' || md5(n::text), n / 7.0
    FROM (SELECT generate_series(1::bigint, 100000000) AS n) AS numbers
    """,
    "SELECT paimon.delete_where('target', 'id % 100 = 0')",
)
FILL_LARGE_BLOBS = (
    """
    INSERT INTO target SELECT n, repeat(md5(n::text), 100 * 1024 * 1024 / 32)::bytea
    FROM generate_series(1, 8) AS n
    """,
    "DELETE FROM target WHERE id = 2",
)

# The default maintenance_work_mem, plus 100 MB.
WRITE_MEMORY_MB = 64 + 100
# The default work_mem, plus 100 MB.
SCAN_MEMORY_MB = 4 + 100
# What requests in flight may add to either.
S3_MEMORY_MB = 64


def copy_to_heap(table: str) -> tuple[str, ...]:
    return (
        f"CREATE TABLE IF NOT EXISTS heap_{table} AS TABLE {table}",
        f"VACUUM (FREEZE, ANALYZE) heap_{table}",
    )


def insert_orders(rows: int, tenants: int) -> str:
    """The keys arrive out of order."""
    return f"""
        INSERT INTO target
        SELECT n % {tenants}, n * 7919 % {rows}, n % 1000003, n % 9973 / 100.0, 'new', md5(n::text)
        FROM (SELECT generate_series(1::bigint, {rows}) AS n) AS numbers
    """


def write_memory_race(name: str, table: str, sql: str, *setup: str) -> Race:
    return Race(
        f"{name}-memory",
        table,
        sql,
        confirmation="count-target",
        fills_target=True,
        setup=setup,
        memory_target_mb=WRITE_MEMORY_MB,
        by_default=False,
    )


def read_every_column(table: str) -> str:
    return f"SELECT count({table}.*) FROM {table}"


def scan_memory_race(name: str, table: str, *setup: str) -> Race:
    """The setup fills the table that is scanned."""
    race = write_memory_race(name, table, read_every_column("target"), *setup)
    return replace(race, memory_target_mb=SCAN_MEMORY_MB)


def on_s3(race: Race) -> Race:
    return replace(
        race,
        name=f"s3-{race.name}",
        on_s3=True,
        peers=(RUST,) if RUST in race.peers else (),
        memory_target_mb=race.memory_target_mb and race.memory_target_mb + S3_MEMORY_MB,
    )


RACES = [
    Race("q1", "lineitem", Q1, (DUCKDB, RUST)),
    Race("q1-parallel", "lineitem", Q1, cores=2, baseline="q1"),
    Race("q6", "lineitem", Q6, (DUCKDB, RUST), needed_columns=Q6_COLUMNS),
    Race("q6-orc", "lineitem-orc", Q6, (RUST, JAVA)),
    Race("like", "lineitem", LIKE, (DUCKDB, RUST)),
    Race("groups", "lineitem", GROUPS, (DUCKDB, RUST)),
    Race("scan", "lineitem", SCAN, (DUCKDB, RUST)),
    Race("scan-parallel", "lineitem", SCAN, cores=2, baseline="scan"),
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
    Race(
        "rescale-parallel",
        "orders",
        RESCALE,
        confirmation="confirm-rescale",
        cores=2,
        baseline="rescale",
    ),
    Race(
        "load",
        "lineitem",
        LOAD,
        (JAVA,),
        confirmation="confirm-load",
        fills_target=True,
        setup=FILL_HEAP,
    ),
    Race(
        "upsert",
        "cdc",
        UPSERT,
        (JAVA,),
        confirmation="confirm-upsert",
        setup=copy_to_heap("changes"),
    ),
    Race(
        "delete-keys",
        "cdc",
        DELETE_KEYS,
        (JAVA,),
        confirmation="confirm-delete-keys",
        setup=copy_to_heap("erasures"),
    ),
    Race("compact", "orders", COMPACT.format("orders"), (JAVA,), confirmation="confirm-compact"),
    Race(
        "materialize",
        "docs-deleted",
        MATERIALIZE.format("docs"),
        (JAVA,),
        confirmation="confirm-materialize",
    ),
    Race("expire", "events", EXPIRE, (JAVA,), confirmation="confirm-expire"),
    Race(
        "delete-memory",
        "flips",
        DELETE_HALF,
        confirmation="confirm-delete-half",
        memory_target_mb=256,
        by_default=False,
    ),
    scan_memory_race("scan", "lineitem", *FILL_HEAP, LOAD_TENFOLD),
    scan_memory_race("merge", "orders", insert_orders(40_000_000, 1)),
    Race(
        "wide-memory",
        "wide",
        read_every_column("wide"),
        memory_target_mb=SCAN_MEMORY_MB,
        by_default=False,
    ),
    write_memory_race("load", "lineitem", LOAD_TENFOLD, *FILL_HEAP),
    write_memory_race("upsert", "orders", insert_orders(40_000_000, 1)),
    write_memory_race("dynamic", "cdc", insert_orders(100_000_000, 1)),
    write_memory_race("upsert-partitions", "orders", insert_orders(4_000_000, 1000)),
    write_memory_race("rescale", "orders", RESCALE_TARGET, insert_orders(40_000_000, 1)),
    write_memory_race(
        "rescale-partitions", "orders", RESCALE_TARGET, insert_orders(4_000_000, 1000)
    ),
    write_memory_race(
        "compact",
        "orders",
        COMPACT.format("target"),
        insert_orders(40_000_000, 1),
        *["UPDATE target SET status = 'paid' WHERE random() < 0.1"] * 3,
    ),
    write_memory_race("materialize", "docs", MATERIALIZE.format("target"), *FILL_DOCS_TENFOLD),
    write_memory_race(
        "materialize-blobs", "pictures", MATERIALIZE.format("target"), *FILL_LARGE_BLOBS
    ),
    write_memory_race(
        "compact-runs", "orders", COMPACT.format("target"), *[insert_orders(100_000, 1)] * 200
    ),
]
RACES += [
    on_s3(race)
    for race in RACES
    if race.name in ("q6", "lookup", "plan", "delete") or race.memory_target_mb
]
