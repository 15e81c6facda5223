"""Live manifest entries, as Java decodes them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from support.judge.values import Row
from support.store import Location


@dataclass(frozen=True)
class DataFile:
    path: Location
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
    def from_reply(cls, fields: dict[str, Any], warehouse: Location) -> Self:
        return cls(**_located(fields, warehouse))


@dataclass(frozen=True)
class DeletionVector:
    data_file: str
    cardinality: int | None
    bits: int
    positions: list[int]


@dataclass(frozen=True)
class IndexFile:
    path: Location
    partition: Row
    bucket: int
    index_type: str
    size: int
    row_count: int
    vectors: list[DeletionVector]
    global_index: list[Any] | None

    @classmethod
    def from_reply(cls, fields: dict[str, Any], warehouse: Location) -> Self:
        fields["vectors"] = [DeletionVector(**vector) for vector in fields["vectors"]]
        return cls(**_located(fields, warehouse))


def _located(fields: dict[str, Any], warehouse: Location) -> dict[str, Any]:
    """The path is absolute, so the warehouse lends it only its bucket."""
    return fields | {"path": warehouse / fields["path"], "partition": tuple(fields["partition"])}
