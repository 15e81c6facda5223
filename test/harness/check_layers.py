"""Checks that each folder of src/ includes only those below it, and that no files form a circle."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# From the top down. A folder stands for its own files, not for those of its subfolders. A single
# file is listed where it holds the table of an interface's implementations, and so lies above them.
LAYERS = [
    "fdw",
    "fdw/functions",
    "fdw/modify",
    "fdw/plan",
    "fdw/exec",
    "fdw/expr",
    "fdw/xact",
    "fdw/foreign",
    "fdw/datum",
    "fdw/common",
    "action/modify",
    "action/edit",
    "action/replace",
    "action/compact",
    "action/rescale",
    "action/postpone",
    "action/lift",
    "action/mark",
    "action/restore",
    "action/expire",
    "action/reclaim",
    "action",
    "write",
    "write/router",
    "write/bucket",
    "write/sort",
    "write/key",
    "write/file",
    "system",
    "read",
    "read/merge",
    "read/column",
    "read/plan",
    "commit",
    "metastore",
    "metastore/rest",
    "metastore/filesystem",
    "table",
    "table/hash",
    "table/jobs",
    "table/manifest",
    "table/catalog",
    "table/value",
    "table/schema",
    "table/options",
    "format/reader.c",
    "format/parquet",
    "format/orc",
    "format/avro",
    "format/blob",
    "format/sketch",
    "format/file_index",
    "format",
    "compute",
    "vector",
    "storage",
    "storage/s3",
    "storage/object",
    "storage/local",
    "storage/backend",
    "storage/http",
    "base",
]
MAY_INCLUDE_POSTGRES = {"fdw", "base"}

# The includes that close a circle on purpose. Nested values are recursive, and the wrapper that
# adds the column "rowkind" opens the scan that it wraps.
RECURSIVE = {
    ("fdw/datum/datum", "fdw/datum/nested_datum"),
    ("fdw/datum/datum", "fdw/datum/nested_value"),
    ("fdw/datum/jsonb_scalar", "fdw/datum/nested_datum"),
    ("read/row_kinds", "read/scan"),
}

INCLUDE = re.compile(r'\s*#\s*include\s*(?P<quote>["<])(?P<header>[^">]+)')
POSTGRES_IN_BRACKETS = re.compile(
    r"(c|postgres|fmgr|funcapi|miscadmin|pgstat)\.h"
    r"|(access|catalog|commands|common|executor|lib|mb|nodes|port|storage|utils)/.*"
)


def layer_of(file: Path) -> str:
    return str(file if str(file) in LAYERS else file.parent)


def objection(source: Path, layer: str, header: str, quoted: bool) -> str | None:
    if ".." in Path(header).parts:
        return 'write it as "folder/file.h"'

    # PostgreSQL has a storage/ too, so the folder's name does not tell whose header it is.
    if (source / header).is_file():
        target = layer_of(Path(header))
        if target not in LAYERS[LAYERS.index(layer) :]:
            return f"{target} is not below {layer}"
    elif Path(layer).parts[0] not in MAY_INCLUDE_POSTGRES and (
        quoted or POSTGRES_IN_BRACKETS.fullmatch(header)
    ):
        return f"it is not in src/, and {layer} reaches PostgreSQL only through base/"
    return None


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        layer = layer_of(path.relative_to(source))
        if layer not in LAYERS:
            yield f"{path}: give its folder a place in LAYERS of {Path(__file__).name}"
            continue
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            if not (include := INCLUDE.match(line)):
                continue
            header, quoted = include["header"], include["quote"] == '"'
            if quoted and (path.parent / header).is_file():
                yield f'{path}:{number}: write {header} as "folder/file.h"'
            elif reason := objection(source, layer, header, quoted):
                yield f"{path}:{number}: cannot include {header}: {reason}"


def circles(source: Path) -> Iterator[str]:
    """A header and the source file of the same name count as one."""
    graph: TopologicalSorter[str] = TopologicalSorter()
    for path in source.rglob("*.[ch]"):
        file = path.relative_to(source)
        unit = str(file if str(file) in LAYERS else file.with_suffix(""))
        for include in filter(None, map(INCLUDE.match, path.read_text().splitlines())):
            other = include["header"].removesuffix(".h")
            if other != unit and (unit, other) not in RECURSIVE:
                graph.add(unit, other)
    try:
        graph.prepare()
    except CycleError as error:
        yield f"these include each other in a circle: {', '.join(error.args[1])}"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sys.exit("\n".join([*violations(folder), *circles(folder)]) or None)
