"""Builds the smallest Parquet, ORC and Avro files that claim what no writer would."""

import json
import struct
from collections.abc import Mapping, Sequence
from typing import Any

from interop.faults.damage import varint, zigzag

Message = Mapping[int, Any]

SYNC = bytes(range(16))


class Long(int):
    """Thrift's i64."""


def _thrift_value(value: object) -> tuple[int, bytes]:
    if isinstance(value, int):
        return 6 if isinstance(value, Long) else 5, zigzag(value)
    if isinstance(value, bytes):
        return 8, varint(len(value)) + value
    if isinstance(value, list):
        return 9, b"\xfc" + varint(len(value)) + b"".join(map(thrift, value))
    assert isinstance(value, dict)
    return 12, thrift(value)


def thrift(fields: Message) -> bytes:
    """A list holds structs."""
    typed = {number: _thrift_value(value) for number, value in fields.items()}
    return b"".join(bytes([t]) + zigzag(n) + text for n, (t, text) in typed.items()) + b"\0"


def parquet_page(body: bytes, size: int, values: int = 1, encoding: int = 0) -> bytes:
    return thrift({1: 0, 2: size, 3: len(body), 5: {1: values, 2: encoding}}) + body


def parquet_file(
    schema: Sequence[Message], pages: bytes = b"", codec: int = 0, values: int = 1, padding: int = 0
) -> bytes:
    """One row, and one column chunk. The schema is given without its root."""
    chunk = {3: {4: codec, 5: Long(values), 7: Long(len(pages)), 9: Long(4)}}
    group = {1: [chunk], 3: Long(1)}
    footer = thrift({2: [{4: b"root", 5: 1}, *schema], 4: [group], 6: bytes(padding)})
    return b"PAR1" + pages + footer + struct.pack("<I", len(footer)) + b"PAR1"


def protobuf(fields: Message) -> bytes:
    """A list is a repeated field."""
    parts = []
    for number, given in fields.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, int):
                parts += [varint(number << 3), varint(value)]
            else:
                text = value if isinstance(value, bytes) else protobuf(value)
                parts += [varint(number << 3 | 2), varint(len(text)), text]
    return b"".join(parts)


def orc_tail(footer: bytes, codec: int = 0) -> bytes:
    postscript = protobuf({1: len(footer), 2: codec, 3: 2**23, 8000: b"ORC"})
    return footer + postscript + bytes([len(postscript)])


def orc_file(
    types: Sequence[Message], streams: Mapping[int, bytes], encoding: Message | None = None
) -> bytes:
    """One row. The first type is that of column "c", whose streams are given by their kind."""
    data = b"".join(streams.values())
    listed = [{1: kind, 2: 1, 3: len(text)} for kind, text in streams.items()]
    stripe_footer = protobuf({1: listed, 2: [{1: 0}, *[encoding or {1: 0}] * len(types)]})
    stripe = {1: 3, 3: len(data), 4: len(stripe_footer), 5: 1}
    footer = protobuf({3: stripe, 4: [{1: 12, 2: 1, 3: b"c"}, *types], 6: 1})
    return b"ORC" + data + stripe_footer + orc_tail(footer)


def avro_file(
    column_type: object, block: bytes = b"\0", codec: str = "null", padding: int = 0
) -> bytes:
    """One row, with column "c"."""
    schema = {"type": "record", "name": "row", "fields": [{"name": "c", "type": column_type}]}
    header = [b"avro.schema", json.dumps(schema).encode(), b"avro.codec", codec.encode()]
    sized = b"".join(zigzag(len(text)) + text for text in [*header, b"padding", bytes(padding)])
    return b"Obj\1\6" + sized + b"\0" + SYNC + b"\2" + zigzag(len(block)) + block + SYNC


def zstd_frame(claimed_size: int) -> bytes:
    """It holds one byte."""
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", claimed_size) + b"\x09\0\0x"
