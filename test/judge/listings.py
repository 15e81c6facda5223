"""Live manifest entries, as Java decodes them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from judge.values import Row


@dataclass(frozen=True)
class DataFile:
    path: Path
    partition: Row
    bucket: int
    total_buckets: int
    level: int
    size: int
    row_count: int
    delete_row_count: int | None
    min_sequence: int
    max_sequence: int
    first_row_id: int | None
    creation_time: datetime

    @classmethod
    def from_reply(cls, fields: dict[str, Any]) -> Self:
        return cls(**_located(fields))


@dataclass(frozen=True)
class DeletionVector:
    data_file: str
    cardinality: int | None
    bits: int
    positions: list[int]


@dataclass(frozen=True)
class IndexFile:
    path: Path
    partition: Row
    bucket: int
    index_type: str
    size: int
    row_count: int
    vectors: list[DeletionVector]
    global_index: list[Any] | None

    @classmethod
    def from_reply(cls, fields: dict[str, Any]) -> Self:
        fields["vectors"] = [DeletionVector(**vector) for vector in fields["vectors"]]
        return cls(**_located(fields))


def _located(fields: dict[str, Any]) -> dict[str, Any]:
    return fields | {"path": Path(fields["path"]), "partition": tuple(fields["partition"])}
