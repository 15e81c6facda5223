"""Writes the fuzzers' seeds anew, and columns.json, which gives the type of each column in them.

    "$(test/harness/python-env)/python" test/fuzz/write_seeds.py

Seeds are tiny and mostly uncompressed, so that a mutation reaches a parser. Findings stay.
"""

import json
import struct
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from pathlib import Path
from random import Random
from typing import Any

import pyarrow
import pyarrow.orc
import pyarrow.parquet

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import nested, sketches
from support.file_indexes import BITMAP, BLOOM_FILTER, file_indexes, index_on
from support.judge import OLDEST_RELEASE, Judge, Row, Table, create_table
from support.judge.layouts import BITMAP64, DATA_EVOLUTION, DELETION_VECTORS, row_groups_of
from support.nested import array, mapping, row
from support.scalars import SCALARS

HERE = Path(__file__).resolve().parent

Options = Mapping[str, str]

COLUMNS: dict[str, nested.Type] = {name: each.paimon_type for name, each in SCALARS.items()} | {
    "c_list": array("INT"),
    "c_lists": array(array("STRING")),
    "c_map": mapping("STRING", "DECIMAL(9, 2)"),
    "c_pairs": mapping("INT", array("BOOLEAN")),
    "c_row": row(a="BIGINT", b=row(c="STRING", d="TIMESTAMP(6)"), e=array(row(f="DOUBLE"))),
    "c_variant": "VARIANT",
    "c": "STRING",  # as in interop/faults/forged_files.py
}
GROUPS = {
    "small": ["c_boolean", "c_tinyint", "c_smallint"],
    "integers": ["c_int", "c_bigint"],
    "reals": ["c_float", "c_double"],
    "decimals": ["c_decimal9", "c_decimal18", "c_decimal38"],
    "strings": ["c_char", "c_string", "c_binary"],
    "dates": ["c_date", "c_time", "c_timestamp3"],
    "timestamps": ["c_timestamp6", "c_instant6"],
    "lists": ["c_list", "c_lists"],
    "maps": ["c_map", "c_pairs"],
    "row": ["c_row"],
}
DOCUMENTS = [
    '{"a": 1, "b": "text", "c": {"d": [1, null, "x", {}], "e": 2.5}, "f": false}',
    '{"a": "other type", "c": {"d": [], "extra": null}}',
    "[0, 40000, 3000000000, 10000000000000000000, 1.50, 1.5e-300]",
    None,
]
SHREDDED = row(a="BIGINT", b="STRING", c=row(d=array("INT"), e="DECIMAL(5, 1)"))

SMALL_PAGES = {"parquet.page.row.count.limit": "5", "parquet.page.size.row.check.min": "1"}
DELTAS = {"parquet.writer.version": "v2", "parquet.enable.dictionary": "false"}
BLOOM_FILTERS = {"parquet.bloom.filter.enabled": "true", "parquet.bloom.filter.max.bytes": "64"}
CODECS = {
    "parquet": ["snappy", "gzip", "zstd", "lz4", "lz4_raw"],
    "orc": ["zlib", "snappy", "lzo", "lz4", "zstd"],
    "avro": ["snappy", "deflate", "zstd"],
}


def save(target: str, name: str, content: bytes) -> None:
    path = HERE / "corpus" / target / f"seed-{name}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def draw(names: Sequence[str], row_count: int) -> list[Row]:
    rng = Random(0)
    rows = [tuple(nested.draw(COLUMNS[name], rng) for name in names) for _ in range(8)]
    return rng.choices(rows, k=row_count)


class Seeder:
    def __init__(self, judge: Judge, warehouse: Path) -> None:
        self.judge, self.warehouse, self.numbers = judge, warehouse, count()

    def create(self, columns: str | Mapping[str, object], options: Options, **keys: Any) -> Table:
        name = f"seeds.t{next(self.numbers)}"
        return create_table(self.judge, self.warehouse, name, columns, options=options, **keys)

    def data_file(
        self, target: str, name: str, columns: Sequence[str], rows: list[Row], options: Options
    ) -> None:
        plain = {"file.format": target, "file.compression": "null" if target == "avro" else "none"}
        table = self.create({column: COLUMNS[column] for column in columns}, {**plain, **options})
        table.write(rows)
        save(target, name, table.data_files()[0].path.read_bytes())

    def data_files(self) -> None:
        for target, codecs in CODECS.items():
            for name, columns in GROUPS.items():
                self.data_file(target, name, columns, draw(columns, 12), SMALL_PAGES)
            for codec in codecs:
                rows = draw(["c_string"], 20)
                self.data_file(target, codec, ["c_string"], rows, {"file.compression": codec})
        for name in ("small", "integers", "decimals", "strings", "lists"):
            rows = draw(GROUPS[name], 12)
            self.data_file("parquet", f"{name}-deltas", GROUPS[name], rows, DELTAS)
        for name, columns, row_count, options in [
            ("row-groups", ["c_int"], 20, row_groups_of(7)),
            ("bloom", ["c_bigint", "c_string"], 4, BLOOM_FILTERS),
            ("int96", ["c_timestamp9", "c_instant9"], 8, {}),
            ("long-list", ["c_list"], 300, SMALL_PAGES | {"parquet.page.row.count.limit": "60"}),
        ]:
            self.data_file("parquet", name, columns, draw(columns, row_count), options)
        self.data_file("orc", "nanos", ["c_timestamp9"], draw(["c_timestamp9"], 8), {})

        shredding = {"variant.shreddingSchema": json.dumps(row(c_variant=SHREDDED))}
        for name, options in [("variant", {}), ("variant-shredded", shredding)]:
            self.data_file("parquet", name, ["c_variant"], [(d,) for d in DOCUMENTS], options)

    def blobs(self) -> None:
        """The first two bytes choose the type and count the rows."""
        cases: list[tuple[nested.Type, list[object]]] = [
            ("BLOB", [b"one", None, b"", b"four"]),
            (array("BLOB"), [[b"one", None, b""], None, []]),
            (mapping("STRING", "BLOB"), [{"a": b"one", "b": None}, {}]),
            (mapping("INT", "BLOB"), [{-1: b"one", 2: b""}]),
        ]
        for number, (data_type, values) in enumerate(cases):
            table = self.create({"id": "INT", "content": data_type}, DATA_EVOLUTION)
            table.write(enumerate(values))
            [path] = table.path.rglob("*.blob")
            save("blob", str(number), bytes([number, len(values)]) + path.read_bytes())

    def deletion_vectors(self) -> None:
        for width, options in [("narrow", {}), ("wide", BITMAP64)]:
            table = self.create("id INT", DELETION_VECTORS | options)
            table.write((n,) for n in range(70_000))
            for name, ids in [("few", [1, 5, 66_000]), ("runs", range(100, 300))]:
                table.delete("id", ids)
                save("deletion_vector", f"{width}-{name}", table.index_files()[0].path.read_bytes())

    def sketches(self) -> None:
        """The first byte chooses the format, and the next two give the first value's size."""
        small: dict[str, list[sketches.Recipe]] = {
            "rbm32": [{"members": [(0, 50, 1), (99, 4, 2**16)], "runs": r} for r in (False, True)],
            "rbm64": [
                {"members": [(0, n, 2**24), (1, 9, 1)], "runs": True} for n in (3, 5, 17, 49)
            ],
            "theta_sketch": [
                {"members": [(0, n, 1)], "log_size": 4, "form": form}
                for n, form in [(1, "compact"), (9, "updatable"), (99, "packed"), (50, "compact")]
            ],
            "hll_sketch": [
                {"members": [(0, n, 1)], "log_size": 8, "width": width, "form": form}
                for n, width, form in [
                    (3, 4, "compact"),
                    (20, 4, "updatable"),
                    (900, 4, "updatable"),
                    (90, 6, "compact"),
                    (90, 8, "compact"),
                ]
            ],
        }
        for choice, (function, recipes) in enumerate(small.items()):
            values = sketches.make(self.judge, function, recipes)
            for number, (first, second) in enumerate(pairwise(values)):
                header = struct.pack("<BH", choice, len(first))
                save("sketch", f"{function}-{number}", header + first + second)

    def file_indexes(self) -> None:
        """targets/file_index.c knows these columns, and the number of rows."""
        types = {"n": "SMALLINT", "r": "FLOAT", "s": "STRING", "ts": "TIMESTAMP(9)"}
        rows = [
            (
                n % 9 if n < 30 else 7,
                n % 3 - 0.5 if n else None,
                f"v{n % 8}" if n % 5 else None,
                None,
            )
            for n in range(39)
        ]
        for name, options in [
            ("bloom-filter", index_on(BLOOM_FILTER, ["s"], items=8, fpp=0.1)),
            *((f"bitmap-{c}", index_on(BITMAP, [c], index_block_size="40 b")) for c in types),
            *((f"bitmap-1-{c}", index_on(BITMAP, [c], version=1)) for c in ("n", "s")),
        ]:
            table = self.create(types, options)
            table.write([*rows, (-1, 0.0, "", "1970-01-01T00:00:00.000007")])
            save("file_index", name, bytes.fromhex(file_indexes(table)[0]["whole"]))

    def manifests(self, file_format: str) -> None:
        compression = "null" if file_format == "avro" else "none"
        options = {"manifest.format": file_format, "manifest.compression": compression}
        table = self.create("id INT, p STRING", DELETION_VECTORS | options, partitioned_by=["p"])
        table.write([(1, "a"), (2, "a"), (3, "b")])
        table.delete("id", [1])
        folder, snapshot = table.path / "manifest", table.snapshot()
        for name, path in [
            ("entries", min(folder.glob("manifest-????????-*"))),
            ("list", folder / snapshot["baseManifestList"]),
            ("index", folder / snapshot["indexManifest"]),
        ]:
            save("manifest", f"{file_format}-{name}", path.read_bytes())


def arrow_files(path: Path) -> None:
    """What Java cannot be made to write in a small file."""
    rng = Random(0)
    numbers = [rng.randrange(50) if n % 40 else 10**9 for n in range(120)]
    columns = {
        "c_bigint": [*numbers, *range(0, 240, 3)],
        "c_string": rng.choices(["a", "bb", None], k=200),
        "c_boolean": rng.choices([True, None], k=200),
        "c_list": pyarrow.array(rng.choices([[1, 2], None], k=200), pyarrow.list_(pyarrow.int32())),
    }
    layouts: dict[str, dict[str, object]] = {
        "index": {"dictionary_key_size_threshold": 1.0},
        "version-1": {"file_version": "0.11"},
        "stripes": {"stripe_size": 1, "batch_size": 100, "compression": "zstd"},
    }
    for name, options in layouts.items():
        pyarrow.orc.write_table(pyarrow.table(columns), path, row_index_stride=64, **options)
        save("orc", name, path.read_bytes())

    encodings = {"c_bigint": "BYTE_STREAM_SPLIT", "c_string": "DELTA_LENGTH_BYTE_ARRAY"}
    few = pyarrow.table(columns).select(list(encodings))[:9]
    pyarrow.parquet.write_table(
        few, path, compression="none", use_dictionary=False, column_encoding=encodings
    )
    save("parquet", "rare-encodings", path.read_bytes())


def texts_and_rows() -> None:
    for name, text in {
        "default": "\n2024-02-29 13:05:09.123",
        "compact": "yyyyMMddHHmmssSSS\n20240229130509123",
        "sections": "uuuu-DDD['T'HH[:mm]XXX]\n2024-060T13:05+08:00",
        "names": "d MMM yy h:mm a\n9 Feb 24 1:05 PM",
        "number": "\n-12.50e+3",
    }.items():
        save("time_format", name, text.encode())

    # A number, a NULL, a short string, a long one, and a fine timestamp.
    slots = struct.pack("<QqQ8s4I", 1 << 9, -7, 0, b"abc\0\0\0\0\x83", 9, 48, 999, 64)
    save("binary_row", "mixed", struct.pack(">I", 5) + slots + b"123456789".ljust(24, b"\1"))


def with_field_ids(data_type: Any, ids: Iterator[int]) -> Any:
    if isinstance(data_type, list):
        return [{"id": next(ids), **with_field_ids(field, ids)} for field in data_type]
    if isinstance(data_type, dict):
        return {key: with_field_ids(member, ids) for key, member in data_type.items()}
    return data_type


def main() -> None:
    for path in HERE.glob("corpus/*/seed-*"):
        path.unlink()
    types = (f' "{name}": {json.dumps(with_field_ids(t, count()))}' for name, t in COLUMNS.items())
    (HERE / "columns.json").write_text("{\n" + ",\n".join(types) + "\n}\n")
    texts_and_rows()
    with tempfile.TemporaryDirectory() as folder, Judge() as newest, Judge(OLDEST_RELEASE) as old:
        arrow_files(Path(folder) / "file")
        seeder = Seeder(newest, Path(folder) / "newest")
        seeder.data_files()
        seeder.blobs()
        seeder.deletion_vectors()
        seeder.file_indexes()
        seeder.sketches()
        seeder.manifests("avro")
        Seeder(old, Path(folder) / "oldest").manifests("orc")


if __name__ == "__main__":
    main()
