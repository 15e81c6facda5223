"""paimon.create_table, judged by Java."""

import json
import shutil
from datetime import UTC, date, datetime, time
from decimal import Decimal

import psycopg
import pytest

from support.checks import (
    BAD_ARGUMENT,
    NO_PRIVILEGE,
    NOT_IMPLEMENTED,
    READ_ONLY,
    SYNTAX_ERROR,
    WRONG_STATE,
    fails,
    unchanged,
)
from support.judge import JavaError, Table, create_table
from support.session import literal

TAKEN = "42P07"


def create(lake, columns="id int, v text", name="t", **arguments):
    lake.pg.call("create_table", lake.name, lake.name, name, columns, **arguments)
    return Table(lake.newest, lake.warehouse, lake.name, name)


def database_folder(lake):
    return lake.warehouse / f"{lake.name}.db"


def first_schema(table):
    schema = json.loads((table.path / "schema/schema-0").read_bytes())
    del schema["timeMillis"]
    return schema


TYPES = [
    ("boolean", "BOOLEAN", True),
    ("smallint", "SMALLINT", -7),
    ("int NOT NULL", "INT NOT NULL", 1),
    ("bigint NULL", "BIGINT", 2**40),
    ("real", "FLOAT", 0.5),
    ("double precision", "DOUBLE", 0.1),
    ("numeric(38, 2)", "DECIMAL(38, 2)", Decimal("1.25")),
    ("numeric(5)", "DECIMAL(5, 0)", Decimal(12345)),
    ("text", "STRING", "é"),
    ("varchar", "STRING", "a"),
    ("varchar(3)", "VARCHAR(3)", "ab"),
    ("char(2)", "CHAR(2)", "ab"),
    ("bytea", "BYTES", b"\x00\xff"),
    ("date", "DATE", date(2024, 2, 29)),
    ("time", "TIME(3)", time(1, 2, 3, 4000)),
    ("time(0)", "TIME(0)", time(1, 2, 3)),
    ("timestamp", "TIMESTAMP(6)", datetime(2024, 1, 2, 3, 4, 5, 6)),
    ("timestamp(0)", "TIMESTAMP(0)", datetime(2024, 1, 2, 3, 4, 5)),
    ("timestamptz(3)", "TIMESTAMP(3) WITH LOCAL TIME ZONE", datetime(2024, 1, 2, tzinfo=UTC)),
]


def test_the_schema_is_the_one_that_java_writes(lake):
    keys = {"primary_key": ["c8", "c13"], "partitioned_by": ["c13"]}
    ours = create(
        lake,
        ", ".join(f"c{i} {sql}" for i, (sql, _, _) in enumerate(TYPES)),
        options={"bucket": 2, "write-only": False, "owner": "me", "absent": None},
        **keys,
    )
    javas = lake.create(
        {f"c{i}": paimon for i, (_, paimon, _) in enumerate(TYPES)},
        name="javas",
        options={"bucket": "2", "write-only": "false", "owner": "me"},
        **keys,
    )
    assert first_schema(ours) == first_schema(javas)
    row = tuple(value for _, _, value in TYPES)
    ours.write([row])
    lake.confirm(ours, [row])


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"partitioned_by": ["v"], "options": {"bucket": 2, "bucket-key": "id"}},
        {"options": {"row-tracking.enabled": True, "data-evolution.enabled": True}},
        {"primary_key": ["id"], "options": {"bucket": 2}},
    ],
)
def test_a_transaction_creates_tables_and_fills_one(lake, pg, arguments):
    with pg.transaction():
        table = create(lake, **arguments)
        other = create(lake, name="other")
        pg.run("INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    table.seen_by(lake.oldest).write([(3, "c")])
    table.write([(4, "d")])
    lake.confirm(table, [(1, "a"), (2, "b"), (3, "c"), (4, "d")])
    lake.confirm(other, [])


def test_it_returns_the_foreign_table(lake, pg):
    call = f"paimon.create_table('{lake.name}', '{lake.name}', 't', 'id int')"
    assert pg.value(f"SELECT {call}::text") == "t"


@pytest.mark.parametrize(
    ("columns", "key"),
    [("a int PRIMARY KEY, b int", ["a"]), ("a int, b int, PRIMARY KEY (b, a) -- why", ["b", "a"])],
)
def test_an_inline_primary_key(lake, columns, key):
    with fails("42P16", "multiple primary keys"):
        create(lake, columns, primary_key=["a"])
    schema = first_schema(create(lake, columns))
    assert schema["primaryKeys"] == key
    assert schema["fields"][0]["type"] == "INT NOT NULL"


def test_bad_columns_are_refused_by_name(lake):
    for columns, sqlstate, word in [
        ("a numeric", NOT_IMPLEMENTED, "precision"),
        ("a numeric(39)", NOT_IMPLEMENTED, "38"),
        ("a numeric(5, -1)", NOT_IMPLEMENTED, "scale"),
        ("a numeric(2, 3)", NOT_IMPLEMENTED, "scale"),
        ("a time(6)", NOT_IMPLEMENTED, "milliseconds"),
        ("a uuid", NOT_IMPLEMENTED, "uuid"),
        ("a int[][]", NOT_IMPLEMENTED, "one dimension"),
        ("a uuid[]", NOT_IMPLEMENTED, "uuid"),
        ("a serial", NOT_IMPLEMENTED, "serial"),
        ("a int DEFAULT 1", NOT_IMPLEMENTED, "DEFAULT"),
        ("a int CHECK (a > 0)", NOT_IMPLEMENTED, "CHECK"),
        ("a int, UNIQUE (a)", NOT_IMPLEMENTED, "UNIQUE"),
        ("a int REFERENCES u", NOT_IMPLEMENTED, "REFERENCES"),
        ("a int GENERATED ALWAYS AS IDENTITY", NOT_IMPLEMENTED, "GENERATED"),
        ("a int PRIMARY KEY DEFERRABLE", NOT_IMPLEMENTED, "DEFERRABLE"),
        ("a int, b int, PRIMARY KEY (a) INCLUDE (b)", NOT_IMPLEMENTED, "INCLUDE"),
        ('a text COLLATE "C"', NOT_IMPLEMENTED, "COLLATE"),
        ("LIKE pg_class", NOT_IMPLEMENTED, "LIKE"),
        ("a nonesuch", "42704", "nonesuch"),
        ("a int, a int", "42701", "more than once"),
        ("", BAD_ARGUMENT, "columns"),
        ("rowkind text", BAD_ARGUMENT, "rowkind"),
        ('"_KEY_a" text', BAD_ARGUMENT, "_KEY_a"),
        ("a int NULL NOT NULL", SYNTAX_ERROR, "conflicting"),
        ("a int,", SYNTAX_ERROR, "syntax"),
        ("a int) --", SYNTAX_ERROR, "syntax"),
        ("a int); CREATE TABLE u (b int", SYNTAX_ERROR, "nothing else"),
        ("a int) INHERITS (pg_class", SYNTAX_ERROR, "nothing else"),
        ("a int) PARTITION BY LIST (a", SYNTAX_ERROR, "nothing else"),
        ("a) AS SELECT (1", SYNTAX_ERROR, "nothing else"),
    ]:
        with fails(sqlstate, word):
            create(lake, columns)
    assert not database_folder(lake).exists()


KEYED = {"primary_key": ["id"]}
SHAPES = {
    "append": {},
    "parted": {"partitioned_by": ["p"]},
    "keyed": KEYED,
    "keyed-parted": {"primary_key": ["id", "p"], "partitioned_by": ["p"]},
    "crossing": {"primary_key": ["id"], "partitioned_by": ["p"]},
}
BAD_KEYS = [
    {"primary_key": ["x"]},
    {"primary_key": ["id", "id"]},
    {"partitioned_by": ["x"]},
    {"partitioned_by": ["p", "p"]},
    {"primary_key": ["p"], "partitioned_by": ["p"]},
]

PARTIAL = "merge-engine=partial-update"
GROUP = f"{PARTIAL};fields.s.sequence-group=n"
AGGREGATE = "merge-engine=aggregation"

# Each is tried on every shape.
MIXES = f"""
anything=at all
bucket=1
bucket=0
bucket=-1
bucket=-2
bucket=-3
bucket=many
bucket= 2
bucket=4294967297
bucket-key=id
bucket=2;bucket-key=id
bucket=2;bucket-key=
bucket=2;bucket-key=id,n
bucket=2;bucket-key=p
bucket=2;bucket-key=x
bucket=-2;bucket-key=id
bucket=2;bucket-key=id;bucket-function.type=mod
full-compaction.delta-commits=2
full-compaction.delta-commits=2;bucket=2;bucket-key=id
full-compaction.delta-commits=2;changelog-producer=lookup
changelog-producer=none
changelog-producer=INPUT
changelog-producer=other
streaming-read-overwrite=true
streaming-read-overwrite=true;changelog-producer=input
streaming-read-overwrite=true;changelog-producer=lookup
streaming-read-overwrite=true;changelog-producer=full-compaction
deletion-vectors.enabled=true
deletion-vectors.enabled=yes
deletion-vectors.enabled=true;changelog-producer=lookup
deletion-vectors.enabled=true;changelog-producer=full-compaction
deletion-vectors.enabled=true;merge-engine=first-row
deletion-vectors.merge-on-read=true
merge-engine=other
merge-engine=first-row
merge-engine=first-row;changelog-producer=input
merge-engine=first-row;changelog-producer=lookup
merge-engine=first-row;sequence.field=s
sequence.field=s, n
sequence.field=id
sequence.field=
sequence.field=s,s
sequence.field=x
sequence.field=s;fields.s.aggregate-function=max
sequence.snapshot-ordering=true
sequence.snapshot-ordering=true;write-only=true
sequence.snapshot-ordering=true;write-only=true;sequence.field=s
rowkind.field=v
rowkind.field=x
record-level.time-field=s;record-level.expire-time=1 d
record-level.time-field=v
record-level.time-field=x
fields.x.stats-mode=none
fields.v.stats-mode=truncate(4)
fields=1
{PARTIAL}
{PARTIAL};fields.n.aggregate-function=sum
{PARTIAL};fields.default-aggregate-function=last_non_null_value
{PARTIAL};fields.s.sequence-group=x
{PARTIAL};fields.s.sequence-group=id
{PARTIAL};fields.s.sequence-group=n, v
{PARTIAL};fields.id.sequence-group=n
{PARTIAL};fields.s,n.sequence-group=v
{PARTIAL};partial-update.remove-record-on-delete=true
{PARTIAL};partial-update.remove-record-on-delete=true;ignore-delete=true
{PARTIAL};partial-update.remove-record-on-delete=true;partial-update.ignore-delete=true
{GROUP};fields.n.aggregate-function=sum
{GROUP};fields.v.sequence-group=n
{GROUP};partial-update.remove-record-on-delete=true
{GROUP};partial-update.remove-record-on-sequence-group=s
{GROUP};partial-update.remove-record-on-sequence-group=n
{GROUP};partial-update.remove-record-on-sequence-group=s;ignore-delete=true
{AGGREGATE};fields.n.aggregate-function=sum;fields.v.aggregate-function=listagg
{AGGREGATE};fields.n.aggregate-function=SUM
{AGGREGATE};fields.n.aggregate-function=median
{AGGREGATE};fields.default-aggregate-function=max
{AGGREGATE};fields.default-aggregate-function=median
{AGGREGATE};aggregation.remove-record-on-delete=true;ignore-delete=true
fields.n.aggregate-function=median
row-tracking.enabled=true
row-tracking.enabled=true;bucket=2;bucket-key=id
data-evolution.enabled=true
data-evolution.enabled=true;row-tracking.enabled=true;deletion-vectors.enabled=true
data-evolution.enabled=true;row-tracking.enabled=true;clustering.incremental=true
data-evolution.enabled=true;row-tracking.enabled=true;manifest-sort.enabled=true
clustering.incremental=true
clustering.incremental=true;bucket=2;bucket-key=id
clustering.incremental=true;bucket=2;bucket-key=id;bucket-append-ordered=false
table-read.sequence-number.enabled=true
manifest-sort.enabled=true
manifest-sort.enabled=true;bucket=2;bucket-key=id
manifest-sort.enabled=true;manifest-sort.partition-field=p
snapshot.num-retained.min=0
snapshot.num-retained.max=9
snapshot.num-retained.max=9;snapshot.num-retained.min=9
changelog.num-retained.min=0
changelog.num-retained.max=9
changelog.num-retained.min=21;snapshot.num-retained.max=20
target-file-row-num=0
partition.expiration-time=7 d
file.format=ORC
file.format=avro
file.compression.per.level=0:lz4,1:zstd
scan.mode=latest
type=table
""".strip().splitlines()


def options_of(mix):
    return dict(pair.split("=") for pair in mix.split(";") if pair)


def java_creates(lake, name, shape, options):
    columns = "id INT, p STRING, s BIGINT, n INT, v STRING"
    try:
        create_table(
            lake.newest, lake.warehouse, f"{lake.name}.{name}", columns, options=options, **shape
        )
    except JavaError:
        return False
    return True


def we_create(lake, shape, options):
    columns = "id int, p text, s bigint, n int, v text"
    try:
        create(lake, columns, options=options, dry_run=True, **shape)
    except psycopg.errors.InvalidParameterValue as error:
        assert not options or any(f'"{key}"' in str(error) for key in options), error
        return False
    return True


@pytest.mark.parametrize("shape", SHAPES)
def test_we_refuse_the_mixes_that_java_refuses(lake, shape):
    ours = {mix: we_create(lake, SHAPES[shape], options_of(mix)) for mix in MIXES}
    javas = {
        mix: java_creates(lake, f"j{number}", SHAPES[shape], options_of(mix))
        for number, mix in enumerate(MIXES)
    }
    assert {mix: ours[mix] for mix in MIXES if ours[mix] != javas[mix]} == {}


@pytest.mark.parametrize("shape", BAD_KEYS)
def test_we_refuse_the_keys_that_java_refuses(lake, shape):
    assert not java_creates(lake, "j", shape, {})
    assert not we_create(lake, shape, {})


@pytest.mark.parametrize(
    ("mix", "javas_words"),
    [
        ("target-file-size=big", "Could not parse value 'big'"),
        ("snapshot.time-retained=1 fortnight", "Could not parse value '1 fortnight'"),
        ("metadata.stats-mode=truncate(0)", "Truncate length"),
        ("bucket-function.type=other", "Could not parse value 'other'"),
        (f"{AGGREGATE};fields.v.aggregate-function=sum", "must be 'NumericType'"),
    ],
)
def test_we_refuse_at_once_what_would_fail_javas_writers(lake, mix, javas_words):
    options = {"bucket": "1", **options_of(mix)}
    assert not we_create(lake, KEYED, options)
    with pytest.raises(JavaError, match=javas_words):
        lake.create("id INT, v STRING", options=options, **KEYED).write([(1, "a"), (1, "b")])


def test_we_refuse_a_bucket_key_that_older_java_cannot_read(lake):
    options = {"bucket": "2", "bucket-key": "id, n"}
    assert not we_create(lake, {}, options)
    with pytest.raises(JavaError, match="all bucket keys"):
        lake.create("id INT, n INT", options=options).seen_by(lake.oldest).read()


def test_options_that_we_cannot_check_are_refused_by_name(lake):
    for key, value in {
        "auto-create": "true",
        "blob-field": "v",
        "chain-table.enabled": "true",
        "file-index.range-bitmap.columns": "v",
        "file.format": "csv",
        "metadata.iceberg.storage": "table-location",
        "path": "/elsewhere",
        "pk-btree.index.columns": "v",
        "primary-key": "id",
        "scan.snapshot-id": "1",
        "type": "format-table",
    }.items():
        with fails(NOT_IMPLEMENTED, key):
            create(lake, options={key: value})


def test_bad_arguments(lake, pg):
    for arguments in [{"options": "[]"}, {"options": {"a": [1]}}, {"primary_key": "{NULL}"}]:
        with fails(BAD_ARGUMENT):
            create(lake, **arguments)
    with fails(BAD_ARGUMENT, "columns"):
        create(lake, None)
    with fails(BAD_ARGUMENT, "sys"):
        pg.call("create_table", lake.name, "sys", "t", "id int")
    with fails("42622"):
        create(lake, name="n" * 64)


@pytest.mark.parametrize("name", ["", ".", "..", "../t", "a/b", " t", "a:b"])
def test_a_name_is_one_folder(lake, pg, name):
    with fails(BAD_ARGUMENT, "table name"):
        create(lake, name=name)
    with fails(BAD_ARGUMENT, "database name"):
        pg.call("create_table", lake.name, name, "t", "id int")


def test_a_name_cannot_be_that_of_a_system_table(lake):
    with fails(BAD_ARGUMENT, "$"):
        create(lake, name="t$files")


def test_odd_names_stay_text(lake, pg):
    name = "T'); DROP SCHEMA x; -- é\\%s"
    table = create(lake, '"a""); --" int, xmin text', name=name, options={"k'\"": "v'\"\\"})
    pg.run(f"""INSERT INTO "{name}" VALUES (1, 'a')""")
    lake.confirm(table, [(1, "a")])
    schema = first_schema(table)
    assert [field["name"] for field in schema["fields"]] == ['a"); --', "xmin"]
    assert schema["options"] == {"k'\"": "v'\"\\"}


def test_a_name_that_is_taken(lake, pg):
    table = lake.create("id INT")
    with unchanged(table), fails(TAKEN, "relation"):
        create(lake)
    pg.run("DROP FOREIGN TABLE t")
    for arguments in [{}, {"dry_run": True}, {"name": "T"}]:
        with unchanged(table), fails(TAKEN, "IMPORT"):
            create(lake, **arguments)


def test_a_dry_run_makes_nothing(lake, pg):
    with pg.transaction("READ ONLY"):
        result = pg.call("create_table", lake.name, lake.name, "t", "id int", dry_run=True)
    assert result == [{"create_table": None}]
    assert pg.value("SELECT to_regclass('t') IS NULL")
    assert not database_folder(lake).exists()


@pytest.mark.also_on_s3
def test_a_rollback_leaves_nothing(lake, pg):
    with pg.transaction(end="ROLLBACK"):
        create(lake, name="other")
        create(lake, partitioned_by=["v"])
        pg.run("INSERT INTO t VALUES (1, 'a')")
    assert not database_folder(lake).exists()


@pytest.mark.local_files
def test_a_rollback_leaves_the_folders_that_were_there(lake, pg):
    root = database_folder(lake) / "t"
    root.mkdir(parents=True)
    root.chmod(0o777)
    with pg.transaction(end="ROLLBACK"):
        create(lake)
    assert list(root.iterdir()) == []


@pytest.mark.parametrize("isolation", ["READ COMMITTED", "REPEATABLE READ"])
def test_a_savepoint_takes_back_only_its_tables(lake, pg, isolation):
    with pg.transaction(f"ISOLATION LEVEL {isolation}"):
        kept = create(lake, name="kept")
        pg.run("SAVEPOINT s")
        gone = create(lake, "other date")
        pg.run("INSERT INTO t VALUES (NULL)")
        pg.run("ROLLBACK TO s")
        assert not gone.path.exists()
        table = create(lake)
        pg.run("INSERT INTO t VALUES (1, 'a')")
    lake.confirm(kept, [])
    lake.confirm(table, [(1, "a")])


def test_a_rollback_keeps_a_table_that_java_has_written(lake, pg):
    with pg.transaction(end="ROLLBACK"):
        table = create(lake)
        table.write([(1, "a")])
    assert table.read() == [(1, "a")]
    [warning] = pg.take_messages("WARNING")
    assert "is kept" in warning.primary


@pytest.mark.local_files
def test_a_rollback_keeps_a_table_that_java_has_put_in_its_place(lake, pg):
    with pg.transaction(end="ROLLBACK"):
        shutil.rmtree(create(lake).path)
        table = create_table(lake.newest, lake.warehouse, f"{lake.name}.t", "a INT")
    assert table.read() == []


def test_the_transaction_cannot_be_prepared(lake, pg):
    with fails(NOT_IMPLEMENTED, "PREPARE"), pg.transaction(end="PREPARE TRANSACTION 'p'"):
        create(lake)
    assert not database_folder(lake).exists()


def test_it_needs_usage_create_and_leave_to_write(lake, pg):
    role = f"{lake.name}_creator"
    pg.run(f"CREATE ROLE {role}; GRANT USAGE ON SCHEMA {lake.name} TO {role}")
    for word, grant in [("server", "USAGE ON FOREIGN SERVER"), ("schema", "CREATE ON SCHEMA")]:
        pg.run(f"SET ROLE {role}")
        for dry_run in (False, True):
            with fails(NO_PRIVILEGE, word):
                create(lake, dry_run=dry_run)
        pg.run(f"RESET ROLE; GRANT {grant} {lake.name} TO {role}")
    with fails(READ_ONLY), pg.transaction("READ ONLY"):
        create(lake)
    lake.set_server_option("updatable", "false")
    with fails(WRONG_STATE, "updatable"):
        create(lake)
    assert not database_folder(lake).exists()

    lake.set_server_option("updatable", "true")
    pg.run(f"SET ROLE {role}")
    create(lake)
    assert pg.value(
        f"SELECT relowner = {literal(role)}::regrole FROM pg_class WHERE oid = 't'::regclass"
    )
