"""Small tables, one for each job, and the rows that they hold."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from support.judge import Change, Row, Table
from support.judge.layouts import DATA_EVOLUTION, DELETION_VECTORS
from support.lake import Lake
from support.session import Session

DOC_LAYOUTS = {"evolving": DATA_EVOLUTION | DELETION_VECTORS, "append": DELETION_VECTORS}
DOC_GROUPS = (range(10), range(10, 20), range(100, 110))
DOC_IDS = [n for group in DOC_GROUPS for n in group]


def doc(n: int) -> Row:
    """Ids 0-99 are in partition d0, 100-199 in d1, and so on."""
    return (f"d{n // 100}", n, f"url-{n}", n % 7)


def create_docs(
    lake: Lake,
    options: Mapping[str, str] = DOC_LAYOUTS["evolving"],
    groups: Iterable[Iterable[int]] = DOC_GROUPS,
) -> Table:
    """Each group of ids is one commit."""
    table = lake.create(
        "day STRING, id BIGINT, url STRING, score INT",
        name="docs",
        partitioned_by=["day"],
        options=options,
    )
    for group in groups:
        table.write(map(doc, group))
    return table


def docs_without(deleted: Iterable[int]) -> list[Row]:
    return [doc(n) for n in sorted(set(DOC_IDS) - set(deleted))]


def confirm_deleted(lake: Lake, docs: Table, deleted: Iterable[int]) -> None:
    lake.confirm_and_build_on(docs, docs_without(deleted), doc(99))


def create_numbers(lake: Lake) -> Table:
    """Table t, with 1, 2 and 3 in snapshot 1. On S3 we write it much faster than Java would.

    Another session does it, so that the test's own has learned nothing yet.
    """
    writer = Session(lake.name)
    with writer.connection:
        writer.call("create_table", lake.name, lake.name, "t", "n int", options=DELETION_VECTORS)
        writer.run("INSERT INTO t VALUES (1), (2), (3)")
    return Table(lake.newest, lake.warehouse, lake.name, "t")


def noise(megabytes: int) -> str:
    """A query of n and some bytes that do not compress. Ten rows make about a megabyte."""
    return f"""
        SELECT n, (SELECT string_agg(sha512(int4send(n * 2000 + i)), '')
                   FROM generate_series(1, 1600) AS i)
        FROM generate_series(1, {10 * megabytes}) AS n
    """


ORDERS: list[Row] = [
    (tenant, n, "paid" if n % 3 == 0 else "new")
    for tenant in (1, 2)
    for n in range(1, 101)
    if n % 10 != 0
]


def create_orders(lake: Lake, options: Mapping[str, str] | None = None) -> Table:
    """Inserts, updates and deletes, in three commits to two buckets, that leave ORDERS."""
    table = lake.create(
        "tenant INT, id BIGINT, status STRING",
        name="orders",
        primary_key=["tenant", "id"],
        partitioned_by=["tenant"],
        options={"bucket": "2", **(options or {})},
    )
    keys = [(tenant, n) for tenant in (1, 2) for n in range(1, 101)]
    table.write((tenant, n, "new") for tenant, n in keys)
    table.write((tenant, n, "paid") for tenant, n in keys if n % 3 == 0)
    table.write(Change("-D", (tenant, n, None)) for tenant, n in keys if n % 10 == 0)
    return table


def create_keyed(
    lake: Lake,
    columns: str | Mapping[str, object] = "k INT, v STRING",
    options: Mapping[str, str] | None = None,
    primary_key: Sequence[str] = ("k",),
) -> Table:
    return lake.create(columns, primary_key=primary_key, options={"bucket": "1", **(options or {})})


def bucket_counts(table: Table) -> dict[Row, set[int]]:
    """The counts that each partition's live files were hashed with."""
    counts: dict[Row, set[int]] = {}
    for file in table.data_files():
        counts.setdefault(file.partition, set()).add(file.total_buckets)
    return counts


def create_events(
    lake: Lake,
    partitions: Sequence[Row],
    options: Mapping[str, str] | None = None,
    keys: str = "day STRING",
) -> Table:
    """One row in each partition: its values, then its place in the list as column n."""
    table = lake.create(
        f"{keys}, n INT",
        name="events",
        partitioned_by=[key.split()[0] for key in keys.split(", ")],
        options=options,
    )
    table.write((*partition, n) for n, partition in enumerate(partitions))
    return table


def january(day: int, hour: int = 0) -> datetime:
    return datetime(2023, 1, day, hour, tzinfo=UTC)


def expire(pg: Session, now: datetime, lifetime: str | None, **named: object) -> list[Any]:
    """Expires partitions of "events", and returns them as JSON objects."""
    if lifetime is not None:
        named["expiration_time"] = lifetime
    dropped = pg.call("expire_partitions", "events", reference_time=now, **named)
    return [record["partition"] for record in dropped]


def commit_stray_orders(orders: Table) -> None:
    """As a job would that began before a rescale, and goes on with the schema's count."""
    unchecked = orders.with_options({"commit.discard-duplicate-files": "false"})
    stray = unchecked.prepare_write([(1, n, "stray") for n in range(1, 10)], overwrite=True)
    replace(stray, overwrite=False).commit()
