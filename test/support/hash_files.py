"""The hash index files of dynamic buckets: what they hold, and forgeries."""

import struct
import uuid

from support.judge import IndexFile, Prepared, Row, Table


def hash_files(table: Table) -> dict[tuple[Row, int], IndexFile]:
    """By partition and bucket."""
    files = [file for file in table.index_files() if file.index_type == "HASH"]
    by_place = {(tuple(file.partition), file.bucket): file for file in files}
    assert len(by_place) == len(files)
    return by_place


def stored_hashes(table: Table) -> dict[tuple[Row, int], set[int]]:
    """By partition and bucket. It checks each entry, and that no hash of a partition repeats."""
    hashes = {}
    seen: dict[Row, set[int]] = {}
    for (partition, bucket), file in hash_files(table).items():
        content = file.path.read_bytes()
        found = {value for (value,) in struct.iter_unpack(">i", content)}
        assert (file.size, file.row_count) == (len(content), len(found))
        assert seen.setdefault(partition, set()).isdisjoint(found)
        seen[partition] |= found
        hashes[partition, bucket] = found
    return hashes


def bucket_sizes(table: Table) -> dict[int, int]:
    """The hashes in each bucket of a table without partitions."""
    return {bucket: len(found) for (_, bucket), found in stored_hashes(table).items()}


def declare(
    table: Table, bucket: int, name: str, size: int, count: int, removes: bool = False
) -> None:
    arguments = {"bucket": bucket, "name": name, "size": size, "count": count, "removes": removes}
    Prepared(table, table.ask("HashFiles.declare", **arguments)).commit()


def forge(table: Table, bucket: int, content: bytes, count: int | None = None) -> None:
    """Commits this as the bucket's file, in a table without partitions."""
    name = f"index-{uuid.uuid4()}-0"
    (table.path / "index" / name).write_bytes(content)
    declare(table, bucket, name, len(content), len(content) // 4 if count is None else count)
