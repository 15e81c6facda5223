"""Searches a table's files for a value that is to be erased, however it is packed."""

import ctypes
import re
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from support.checks import files_of
from support.judge import Table

# Short enough for statistics to hold all of it, and the greatest value of its column.
MARKER = "zq-7f3a9c1e"
ZSTD_MAGIC = re.compile(re.escape(b"\x28\xb5\x2f\xfd"))

zstd = ctypes.CDLL("libzstd.so.1")
zstd.ZSTD_findFrameCompressedSize.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
zstd.ZSTD_findFrameCompressedSize.restype = ctypes.c_ssize_t


def unpacked(content: bytes) -> Iterator[bytes]:
    """The bytes, each zstd frame in them and, of Parquet, the decoded values."""
    yield content
    for magic in ZSTD_MAGIC.finditer(content):
        rest = content[magic.start() :]
        if (size := zstd.ZSTD_findFrameCompressedSize(rest, len(rest))) > 0:
            yield pa.CompressedInputStream(pa.BufferReader(rest[:size]), "zstd").read()
    if content.startswith(b"PAR1"):
        yield repr(pq.read_table(pa.BufferReader(content)).to_pylist()).encode()


def traces(table: Table) -> set[str]:
    """The kinds of file that hold the marker."""
    kinds = {
        path.suffix.lstrip(".") or re.sub(r"-[0-9a-f]{8}-.*", "", path.name)
        for path, content in files_of(table).items()
        if any(MARKER.encode() in piece for piece in unpacked(content))
    }
    return kinds | {"folder" for path in table.path.rglob("*") if MARKER in str(path)}
