"""A Paimon table as Java sees it."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Self

from support.judge.catalog import catalog_options
from support.judge.jvm import Judge
from support.judge.listings import DataFile, DeletionVector, IndexFile
from support.judge.rest import RestCatalog
from support.judge.values import Row, encode, in_order
from support.store import Location

Options = Mapping[str, str]


@dataclass(frozen=True)
class Change:
    """A row with a kind. A bare row is an insert."""

    kind: Literal["+I", "-U", "+U", "-D"]
    row: Row


@dataclass(frozen=True)
class Prepared:
    """Files that are written and not yet committed: one side of a race."""

    table: "Table"
    change: int
    overwrite: bool = False
    snapshot_operation: str | None = None

    def commit(self, stream_checkpoint: int | None = None) -> int:
        """Returns the latest snapshot id. With a checkpoint, commits as a streaming job does."""
        self.table.ask(
            "commit",
            change=self.change,
            overwrite=self.overwrite,
            snapshot_operation=self.snapshot_operation,
            stream_checkpoint=stream_checkpoint,
        )
        return self.table.latest_snapshot_id()


@dataclass(frozen=True)
class Table:
    judge: Judge
    warehouse: Location
    database: str
    name: str
    job_options: Options = field(default_factory=dict)
    stall: Mapping[str, object] = field(default_factory=dict)
    catalog: RestCatalog | None = None

    def ask(self, operation: str, **arguments: object) -> Any:
        return self.judge.ask(
            operation,
            warehouse=str(self.warehouse),
            catalog_options=catalog_options(self.warehouse)
            | (self.catalog.client_options if self.catalog else {}),
            database=self.database,
            table=self.name,
            options=self.job_options,
            **self.stall,
            **arguments,
        )

    # Other views of the table.

    def seen_by(self, judge: Judge) -> Self:
        return replace(self, judge=judge)

    def with_options(self, options: Options) -> Self:
        """The table as a job with these dynamic options sees it."""
        return replace(self, job_options={**self.job_options, **options})

    def with_parallelism(self, tasks: int) -> Self:
        """So many assigners pick dynamic buckets, instead of one."""
        return self.with_options({"sink.parallelism": str(tasks)})

    def stalling(self, millis: int, pounce: bool = False) -> Self:
        """Commits wait between finding a snapshot's name free and renaming onto it.

        They go on early once their temporary file is gone or, with `pounce`, the name is taken.
        """
        return replace(self, stall={"stall_millis": millis, "pounce": pounce})

    def system(self, suffix: str) -> Self:
        """A system table, such as "row_tracking", or a branch, such as "branch_dev"."""
        return replace(self, name=f"{self.name}${suffix}")

    # Schema changes. A field inside a column is named as in "address.city" or "tags.element".

    def set_option(self, key: str, value: str | None) -> None:
        """None removes the option."""
        self.ask("alter_table", change="set_option", name=key, value=value)

    def add_column(self, name: str, data_type: object, first: bool = False) -> None:
        self.ask("alter_table", change="add", name=name, value=data_type, first=first)

    def drop_column(self, name: str) -> None:
        self.ask("alter_table", change="drop", name=name)

    def rename_column(self, name: str, new_name: str) -> None:
        self.ask("alter_table", change="rename", name=name, value=new_name)

    def retype_column(self, name: str, data_type: str) -> None:
        self.ask("alter_table", change="retype", name=name, value=data_type)

    def move_column_first(self, name: str) -> None:
        self.ask("alter_table", change="move_first", name=name)

    def allow_nulls(self, name: str) -> None:
        self.ask("alter_table", change="allow_nulls", name=name)

    # Reading.

    def column_names(self) -> list[str]:
        names: list[str] = self.ask("column_names")
        return names

    def read(self, *columns: str, where: Mapping[str, object] | None = None) -> list[Row]:
        """Sorted rows. `where` holds equalities, which Java also uses for pruning."""
        equalities = {column: encode(value) for column, value in (where or {}).items()}
        return in_order(self.ask("read", columns=columns or None, where=equalities))

    def read_unsorted(self) -> list[Row]:
        """In the order of Java's scan."""
        return [tuple(row) for row in self.ask("read", where={})]

    def read_projected(self, *columns: str) -> list[Row]:
        """Unlike read(), does not touch the other columns."""
        return in_order(self.ask("read", columns=columns, where={}, skip_others=True))

    def stream(self, first_snapshot_id: int) -> list[Row]:
        """What a streaming job gets from this snapshot on, in order: each row after its kind."""
        job = self.with_options({"scan.snapshot-id": str(first_snapshot_id)})
        return [tuple(row) for row in job.ask("stream")]

    def look_up(self, keys: Iterable[Row], keep_open: bool = False) -> list[Row]:
        """The rows that a lookup join finds for these primary keys, sorted.

        With `keep_open`, the table's one lasting join answers, after it has caught up.
        """
        operation = "PointLookups.refreshed" if keep_open else "PointLookups.fresh"
        return in_order(self.ask(operation, keys=encode(list(keys))))

    def data_files(self) -> list[DataFile]:
        files = [DataFile.from_reply(fields, self.warehouse) for fields in self.ask("data_files")]
        return sorted(files, key=lambda file: file.path)

    def index_files(self) -> list[IndexFile]:
        files = [IndexFile.from_reply(fields, self.warehouse) for fields in self.ask("index_files")]
        return sorted(files, key=lambda file: file.path)

    def deletion_vectors(self) -> list[DeletionVector]:
        return [vector for file in self.index_files() for vector in file.vectors]

    @property
    def path(self) -> Location:
        return self.warehouse / f"{self.database}.db" / self.name

    def latest_snapshot_id(self) -> int:
        """0 for a table without snapshots."""
        files = self.path.glob("snapshot/snapshot-*")
        return max((int(file.name.removeprefix("snapshot-")) for file in files), default=0)

    def snapshot(self, snapshot_id: int | None = None) -> dict[str, Any]:
        file = self.path / f"snapshot/snapshot-{snapshot_id or self.latest_snapshot_id()}"
        fields: dict[str, Any] = json.loads(file.read_bytes())
        return fields

    # Changes in two steps, for races.

    def prepare_write(
        self, rows: Iterable[Row | Change], bucket: int | None = None, overwrite: bool = False
    ) -> Prepared:
        """`bucket` bypasses Java's assigners, on a table with dynamic buckets."""
        change = self.ask("write", **_records(rows), bucket=bucket, overwrite=overwrite)
        return Prepared(self, change, overwrite=overwrite)

    def prepare_update(self, column: str, key: str, values: Mapping[Any, object]) -> Prepared:
        """Sets `column` to values[key] in a Data Evolution table, by writing column files."""
        change = self.ask("update_column", column=column, key=key, values=encode(values))
        return Prepared(self, change)

    def prepare_delete(self, column: str, values: Iterable[object]) -> Prepared:
        """Marks the rows with one of these values in deletion vectors."""
        change = self.ask("delete", column=column, values=encode(list(values)))
        return Prepared(self, change, snapshot_operation="DELETE")

    def prepare_compaction(
        self, partition: Row | None = None, file_limit: int | None = None
    ) -> Prepared:
        """`file_limit` leaves part of a plain append table's partition alone."""
        change = self.ask("compact", partition=encode(partition), file_limit=file_limit)
        return Prepared(self, change)

    def prepare_fold(self) -> Prepared:
        """Moves the pending files of postponed buckets into real ones. Needs release 2.1.0."""
        change, options = self.ask("Postponed.fold")
        return Prepared(self.with_options(options), change)

    def prepare_materialization(self, partition: Row | None = None) -> Prepared:
        """Rewrites a Data Evolution table without its deleted rows. Needs release 2.1.0."""
        return Prepared(self, self.ask("materialize", partition=encode(partition)))

    # Changes in one step. Each returns the latest snapshot id.

    def write(self, rows: Iterable[Row | Change], bucket: int | None = None) -> int:
        return self.prepare_write(rows, bucket).commit()

    def overwrite(self, rows: Iterable[Row]) -> int:
        """Replaces the partitions that these rows belong to."""
        return self.prepare_write(rows, overwrite=True).commit()

    def update(self, column: str, key: str, values: Mapping[Any, object]) -> int:
        return self.prepare_update(column, key, values).commit()

    def delete(self, column: str, values: Iterable[object]) -> int:
        return self.prepare_delete(column, values).commit()

    def compact(self, partition: Row | None = None, file_limit: int | None = None) -> int:
        return self.prepare_compaction(partition, file_limit).commit()

    def fold(self) -> int:
        return self.prepare_fold().commit()

    def add_global_index_entry(self, column: str) -> int:
        """Only the manifest entry is real, so do not read with a filter afterwards."""
        return Prepared(self, self.ask("global_index", column=column)).commit()

    def reassign_row_ids(self, meanwhile: Callable[[], object] = lambda: None) -> int:
        """Calls `meanwhile` between planning and committing."""
        self.ask("plan_reassignment")
        try:
            meanwhile()
        finally:
            self.ask("commit_reassignment")
        return self.latest_snapshot_id()

    # A streaming job. It starts at its first checkpoint, and must be stopped after a failure.

    def prepare_checkpoint(self, rows: Iterable[Row | Change], bucket: int | None = None) -> None:
        self.ask("job_checkpoint", **_records(rows), bucket=bucket)

    def commit_checkpoint(self) -> None:
        self.ask("job_commit")

    def checkpoint(self, rows: Iterable[Row | Change], bucket: int | None = None) -> int:
        """Both steps. Returns the latest snapshot id."""
        self.prepare_checkpoint(rows, bucket)
        self.commit_checkpoint()
        return self.latest_snapshot_id()

    def resume_job(self) -> bool:
        """As from a savepoint. Returns whether the job took its last checkpoint for uncommitted."""
        return bool(self.ask("StreamingJob.resume"))

    def stop_job(self) -> None:
        self.ask("job_stop")

    # A dedicated compactor, which runs likewise. It follows the APPENDs since the last COMPACT.

    def prepare_compactor_checkpoint(self) -> None:
        self.ask("Compactor.checkpoint")

    def commit_compactor_checkpoint(self) -> None:
        self.ask("Compactor.commit")

    def compactor_checkpoint(self) -> int:
        """Both steps. Returns the latest snapshot id."""
        self.prepare_compactor_checkpoint()
        self.commit_compactor_checkpoint()
        return self.latest_snapshot_id()

    def stop_compactor(self) -> None:
        self.ask("Compactor.stop")

    # Upkeep.

    def expire_partitions(self, now: datetime) -> list[dict[str, str]]:
        """Expires by the partition.* options, when the JVM's wall clock shows `now`."""
        dropped: list[dict[str, str]] = self.ask("expire_partitions", now=now.isoformat())
        return dropped

    def expire_snapshots(self, keep: int = 1) -> None:
        self.ask("expire_snapshots", keep=keep)

    def expire_snapshots_by_options(self) -> None:
        self.ask("expire_snapshots_by_options")

    def expire_changelogs(self) -> None:
        self.ask("expire_changelogs")

    def analyze(self) -> None:
        self.ask("analyze")

    def roll_back(self, snapshot_id: int) -> None:
        self.ask("roll_back", snapshot_id=snapshot_id)

    def set_consumer(self, consumer: str, next_snapshot_id: int | None) -> None:
        """None deletes the consumer."""
        self.ask("set_consumer", consumer=consumer, next_snapshot_id=next_snapshot_id)

    def relocate_external_files(self, old_folder: str, new_folder: Path) -> None:
        """Makes every snapshot look for its external files in another folder."""
        for file in self.path.glob("snapshot/snapshot-*"):
            fields = json.loads(file.read_bytes())
            fields |= self.ask(
                "relocate",
                snapshot_id=fields["id"],
                old_folder=old_folder,
                new_folder=new_folder.as_uri(),
            )
            file.write_text(json.dumps(fields))

    def create_tag(self, tag: str, snapshot_id: int | None = None) -> None:
        self.ask("create_tag", tag=tag, snapshot_id=snapshot_id or self.latest_snapshot_id())

    def delete_tag(self, tag: str) -> None:
        self.ask("delete_tag", tag=tag)

    def create_branch(self, branch: str, tag: str) -> None:
        self.ask("create_branch", branch=branch, tag=tag)

    def delete_branch(self, branch: str) -> None:
        self.ask("delete_branch", branch=branch)


def create_table(
    judge: Judge,
    warehouse: Location,
    qualified_name: str,
    columns: str | Mapping[str, object],
    *,
    primary_key: Sequence[str] = (),
    partitioned_by: Sequence[str] = (),
    options: Options | None = None,
    catalog: RestCatalog | None = None,
) -> Table:
    """`columns` is "id INT, price DECIMAL(9, 2)", or maps names to a schema file's types."""
    database, name = qualified_name.split(".")
    table = Table(judge, warehouse, database, name, catalog=catalog)
    table.ask(
        "create_table",
        columns=column_pairs(columns),
        primary_key=primary_key,
        partitioned_by=partitioned_by,
        table_options=options or {},
    )
    return table


def _records(rows: Iterable[Row | Change]) -> dict[str, object]:
    changes = [row if isinstance(row, Change) else Change("+I", row) for row in rows]
    return {
        "rows": [encode(change.row) for change in changes],
        "kinds": [change.kind for change in changes],
    }


def column_pairs(columns: str | Mapping[str, object]) -> Sequence[Sequence[object]]:
    """Each column's name, type and any COMMENT, from either form that create_table() takes."""
    if not isinstance(columns, str):
        return list(columns.items())
    outside_parentheses = r",(?![^(]*\))"
    parts = [re.split(r" COMMENT '(.*)'", part) for part in re.split(outside_parentheses, columns)]
    return [[*column.strip().split(maxsplit=1), *comment[:1]] for column, *comment in parts]
