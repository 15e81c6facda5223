"""The table "t", with a Flink job that writes it and another that reads it as a stream."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from peers.flink import Compactor, Flink, Reader, Writer, wait_for
from support.checks import WRONG_STATE, fails, unchanged
from support.judge import Change, Row, Table, in_order
from support.lake import Lake

Options = Mapping[str, str]

ONE_BUCKET = {"bucket": "1"}
DYNAMIC_BUCKETS = {"bucket": "-1", "dynamic-bucket.target-row-num": "5"}
BUCKETED_APPEND = {"bucket": "1", "bucket-key": "k"}
LOOKUP = {"changelog-producer": "lookup"}
FULL_COMPACTION = {"changelog-producer": "full-compaction"}
FIRST_ROW = {"merge-engine": "first-row"}
SUM = {"merge-engine": "aggregation", "fields.v.aggregate-function": "sum"}

# A streaming reader's hints, which make it record its position in the table.
CONSUMER = {"consumer-id": "etl", "consumer.expiration-time": "1 d"}

# Partitions that any lifetime expires, and that none does.
PAST = "2020-01-01"
FUTURE = "2999-01-01"


def deletions(rows: Iterable[Row]) -> list[Change]:
    return [Change("-D", row) for row in rows]


def large_file(*partition: str) -> list[Row]:
    """So many rows that the job's next compactions only look keys up in their file."""
    return [(*partition, k, 100 + k * 7919 % 10007) for k in range(3000)]


class Stage:
    """The columns are k and v, after day in a partitioned table.

    To move the job on, the stage sends it rows of its own, with negative keys. Its checks expect
    those beside the rows that a test names. If the job is write-only, `compact` makes its rows show
    before each check.
    """

    def __init__(
        self,
        lake: Lake,
        flink: Flink,
        options: Options,
        rows: Iterable[Row],
        *,
        keyed: bool = True,
        partitioned: bool = False,
        keys_span_partitions: bool = False,
        value_type: str = "INT",
        job_hints: Options | None = None,
        reader_hints: Options | None = None,
        compact: Callable[[Table], object] = lambda table: None,
    ) -> None:
        partition_keys = ["day"] if partitioned else []
        primary_key = ["k"] if keys_span_partitions else [*partition_keys, "k"]
        self.pg = lake.pg
        self.flink = flink
        self.table = lake.create(
            f"{'day STRING, ' if partitioned else ''}k INT, v {value_type}",
            primary_key=primary_key if keyed else [],
            partitioned_by=partition_keys,
            options=options,
        )
        self._partition = (FUTURE,) if partitioned else ()
        self._value = 0 if value_type == "INT" else ""
        self._own_rows: list[Row] = []

        rows = list(rows)
        self.job = Writer(flink, self.table, job_hints).commit(rows)
        self._compact = compact
        compact(self.table)
        self.reader = None
        # Flink cannot read such an engine's results as a stream unless they are logged.
        if "merge-engine" not in options or "changelog-producer" in options:
            self.reader = Reader(flink, self.table, reader_hints)
            self.reader.expect(rows)

    def move_on(self, checkpoints: int = 1, day: str | None = None) -> None:
        """The job commits a new row at each."""
        for _ in range(checkpoints):
            partition = (day,) if day else self._partition
            self._own_rows.append((*partition, -1 - len(self._own_rows), self._value))
            self.job.commit(self._own_rows[-1:])

    def move_on_until_compacted(self, day: str | None = None, by: Compactor | None = None) -> None:
        """Until the job, or that compactor, has committed a compaction begun after this call."""
        compactor = by or self.job
        # The first may have been under way.
        earlier = len(compactor.compactions())

        def has_compacted() -> bool:
            self.move_on(day=day)
            if by:
                by.checkpoint()
            return len(compactor.compactions()) >= earlier + 2

        wait_for(has_compacted, lambda: "the job does not compact")

    def move_on_until_compacting(self) -> Path:
        """From the job's first commit. Returns the file that its next checkpoint will commit."""
        # The fifth file starts a compaction.
        self.move_on(4)
        committed = {file.path for file in self.table.data_files()}
        [pending] = wait_for(
            lambda: set(self.table.path.glob("bucket-0/data-*")) - committed,
            lambda: "the job does not compact",
        )
        wait_for(lambda: pending.read_bytes()[4:].endswith(b"PAR1"), lambda: "the file stays open")
        return Path(pending)

    def with_own_rows(self, rows: Iterable[Row]) -> list[Row]:
        return in_order([*rows, *self._own_rows])

    def wait_for_reader(self, rows: Iterable[Row]) -> None:
        assert self.reader
        self.reader.expect(self.with_own_rows(rows))

    def wait_for_consumer(self) -> None:
        """Until the reader has recorded that it needs none of the present snapshots."""
        assert self.reader
        reader = self.reader
        file = self.table.path / "consumer" / f"consumer-{CONSUMER['consumer-id']}"

        def version() -> int | None:
            return file.stat().st_mtime_ns if file.exists() else None

        def has_caught_up() -> bool:
            # It rewrites the file in place, some time after each checkpoint.
            before = version()
            reader.checkpoint()
            wait_for(
                lambda: version() != before and file.read_bytes().rstrip().endswith(b"}"),
                lambda: "the consumer records nothing",
            )
            position = json.loads(file.read_bytes())["nextSnapshot"]
            return bool(position == self.table.latest_snapshot_id() + 1)

        wait_for(reader.changes, lambda: "the consumer does not begin")
        wait_for(has_caught_up, lambda: "the consumer stays behind")

    @contextmanager
    def refused(self, *words: str) -> Iterator[None]:
        """The block fails because of the job, with these words, and changes no file.

        The job must not be compacting in the background, which it does from its fifth commit on.
        """
        with unchanged(self.table), fails(WRONG_STATE, self.job.commit_user, *words):
            yield

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """The job stops with a savepoint, and resumes after the block."""
        self.job.stop()
        yield
        self.job.submit()

    @contextmanager
    def declared_stopped(self) -> Iterator[None]:
        with self.stopped():
            self.pg.set("paimon_fdw.jobs_are_stopped", "on")
            yield
            self.pg.run("RESET paimon_fdw.jobs_are_stopped")

    def confirm(self, rows: Iterable[Row], only_streamed: Iterable[Row] = ()) -> None:
        """We, a batch query and the stream have these rows, and still do after a failover.

        Streams skip deletes by vectors and dropped partitions, and so keep `only_streamed`.
        """
        rows = list(rows)
        self._compact(self.table)
        assert self.pg.rows("TABLE t") == self.with_own_rows(rows), "we read other rows"

        self.job.fail_over()
        # Once the stream has this last row, it has had all that came before.
        self.move_on()
        self._compact(self.table)
        expected = self.with_own_rows(rows)
        assert self.pg.rows("TABLE t") == expected, "we read other rows after a failover"
        assert self.flink.select(self.table) == expected, "Flink reads other rows"
        if self.reader:
            self.reader.expect([*expected, *only_streamed])
            assert self.reader.restarts == 0, self.reader.last_failure()
