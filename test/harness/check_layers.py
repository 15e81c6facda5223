"""Checks that each folder of src/ includes only itself and the folders below it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "fdw",
    "action",
    "write",
    "system",
    "read",
    "table",
    "format",
    "vector",
    "storage",
    "base",
]
MAY_INCLUDE_POSTGRES = {"fdw", "base"}

INCLUDE = re.compile(r'\s*#\s*include\s*(?P<quote>["<])(?P<header>[^">]+)')
POSTGRES_IN_BRACKETS = re.compile(
    r"(c|postgres|fmgr|funcapi|miscadmin|pgstat)\.h"
    r"|(access|catalog|commands|common|executor|lib|mb|nodes|port|storage|utils)/.*"
)


def objection(source: Path, layer: str, header: str, quoted: bool) -> str | None:
    if ".." in Path(header).parts:
        return 'write it as "folder/file.h"'

    # PostgreSQL has a storage/ too, so the folder's name does not tell whose header it is.
    if (source / header).is_file():
        target = header.split("/")[0]
        if target not in LAYERS[LAYERS.index(layer) :]:
            return f"{target}/ is not below {layer}/"
    elif layer not in MAY_INCLUDE_POSTGRES and (quoted or POSTGRES_IN_BRACKETS.fullmatch(header)):
        return f"it is not in src/, and {layer}/ reaches PostgreSQL only through base/"
    return None


def violations(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        layer = path.relative_to(source).parts[0]
        if layer not in LAYERS:
            yield f"{path}: lies in none of the layers {', '.join(LAYERS)}"
            continue
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            if not (include := INCLUDE.match(line)):
                continue
            header, quoted = include["header"], include["quote"] == '"'
            if quoted and (path.parent / header).is_file():
                yield f'{path}:{number}: write {header} as "folder/file.h"'
            elif reason := objection(source, layer, header, quoted):
                yield f"{path}:{number}: cannot include {header}: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
