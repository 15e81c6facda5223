"""Makes a Paimon table of an ORC or Parquet file that no Paimon wrote."""

import json
import shutil
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path

import pyarrow
import pyarrow.orc
from pyarrow import types

from support.lake import Lake

EMPTY_ROW = bytes(12)
NO_STATS = {"_MIN_VALUES": EMPTY_ROW, "_MAX_VALUES": EMPTY_ROW}

SCALAR_TYPES = {
    "bool": "BOOLEAN",
    "int8": "TINYINT",
    "int16": "SMALLINT",
    "int32": "INT",
    "int64": "BIGINT",
    "float": "FLOAT",
    "double": "DOUBLE",
    "string": "STRING",
    "binary": "BYTES",
    "date32[day]": "DATE",
    "timestamp[ns]": "TIMESTAMP(9)",
    "timestamp[us, tz=UTC]": "TIMESTAMP(6) WITH LOCAL TIME ZONE",
    # Paimon lacks these, so they get the nearest type.
    "halffloat": "FLOAT",
    "null": "INT",
    "uint64": "BIGINT",
}


def paimon_type(arrow: pyarrow.DataType, ids: Iterator[int]) -> object:
    if types.is_struct(arrow):
        fields = [
            {"id": next(ids), "name": field.name, "type": paimon_type(field.type, ids)}
            for field in arrow
        ]
        return {"type": "ROW", "fields": fields}
    if types.is_map(arrow):
        key, value = paimon_type(arrow.key_type, ids), paimon_type(arrow.item_type, ids)
        return {"type": "MAP", "key": key, "value": value}
    if types.is_list(arrow):
        return {"type": "ARRAY", "element": paimon_type(arrow.value_type, ids)}
    if types.is_fixed_size_binary(arrow):
        return f"BINARY({arrow.byte_width})"
    if types.is_decimal(arrow):
        return f"DECIMAL({arrow.precision}, {arrow.scale})"
    # Paimon has no union, so any type will do for one.
    return "STRING" if types.is_union(arrow) else SCALAR_TYPES[str(arrow)]


def write_record(path: Path, record: Mapping[str, object]) -> int:
    pyarrow.orc.write_table(pyarrow.Table.from_pylist([record]), path)
    return path.stat().st_size


def wrap(lake: Lake, source: Path, schema: pyarrow.Schema, row_count: int) -> None:
    """The table is "t". Its manifests are ORC, with only the fields that are required."""
    ids = count(1000)
    table = lake.create({field.name: paimon_type(field.type, ids) for field in schema})
    root = table.path
    assert isinstance(root, Path)
    for folder in ("bucket-0", "manifest", "snapshot"):
        (root / folder).mkdir(exist_ok=True)
    shutil.copyfile(source, root / f"bucket-0/data{source.suffix}")

    file = {
        "_FILE_NAME": f"data{source.suffix}",
        "_FILE_SIZE": source.stat().st_size,
        "_ROW_COUNT": row_count,
        "_EXTRA_FILES": ["unused"],
        **dict.fromkeys(["_MIN_KEY", "_MAX_KEY"], EMPTY_ROW),
        **dict.fromkeys(["_KEY_STATS", "_VALUE_STATS"], NO_STATS),
        **dict.fromkeys(["_MIN_SEQUENCE_NUMBER", "_MAX_SEQUENCE_NUMBER"], 0),
        **dict.fromkeys(["_SCHEMA_ID", "_LEVEL"], 0),
    }
    entry = {"_VERSION": 2, "_KIND": 0, "_PARTITION": EMPTY_ROW, "_BUCKET": 0, "_FILE": file}
    manifest = {
        "_VERSION": 2,
        "_FILE_NAME": "entries",
        "_FILE_SIZE": write_record(root / "manifest/entries", entry | {"_TOTAL_BUCKETS": -1}),
        "_NUM_ADDED_FILES": 1,
        "_NUM_DELETED_FILES": 0,
        "_PARTITION_STATS": NO_STATS,
        "_SCHEMA_ID": 0,
    }
    write_record(root / "manifest/delta", manifest)
    pyarrow.orc.write_table(pyarrow.Table.from_pylist([manifest])[:0], root / "manifest/base")
    snapshot = {
        "version": 3,
        "id": 1,
        "schemaId": 0,
        "baseManifestList": "base",
        "deltaManifestList": "delta",
        "commitUser": "test",
        "commitIdentifier": 1,
        "commitKind": "APPEND",
        "timeMillis": 0,
        "totalRecordCount": row_count,
        "deltaRecordCount": row_count,
    }
    (root / "snapshot/snapshot-1").write_text(json.dumps(snapshot))
