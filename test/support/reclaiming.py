"""What the tests of snapshot expiration and orphan removal share."""

import os
import re
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from support.judge import Row, Table
from support.session import Record, Session

HINTS = ("EARLIEST", "LATEST")


def listing(table: Table) -> dict[str, int]:
    """Each file's size, by its path in the table. Hints are left out."""
    return {
        str(path).removeprefix(f"{table.path}/"): path.stat().st_size
        for path in table.path.rglob("*")
        if path.is_file() and path.name not in HINTS
    }


def snapshot_ids(table: Table) -> list[int]:
    files = table.path.glob("snapshot/snapshot-*")
    return sorted(int(file.name.removeprefix("snapshot-")) for file in files)


def copy_of(table: Table, name: str) -> Table:
    copy = replace(table, name=name)
    for path in listing(copy):
        (copy.path / path).unlink()
    for file in table.path.rglob("*"):
        if file.is_file():
            target = copy.path / str(file).removeprefix(f"{table.path}/")
            if isinstance(target, Path):
                target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read_bytes())
    return copy


def everything_readable(table: Table) -> dict[str, list[Row]]:
    """What Java reads from each snapshot and tag of each branch."""
    rows = {}
    for path in listing(table):
        if found := re.fullmatch(r"(?:branch/branch-(.+)/)?(snapshot|tag)/\2-([^/]+)", path):
            branch, kind, name = found.groups()
            option = "scan.tag-name" if kind == "tag" else "scan.snapshot-id"
            source = table.system(f"branch_{branch}") if branch else table
            rows[path] = source.with_options({option: name}).read()
    return rows


def make_old(*paths: Path, hours: float = 25) -> None:
    then = time.time() - hours * 3600
    for path in paths:
        for file in [path, *path.rglob("*")]:
            os.utime(file, (then, then), follow_symlinks=False)


def expire(pg: Session, table: Table, keep: int | None = 1, **named: object) -> Record:
    [result] = pg.call("expire_snapshots", table.name, retain_max=keep, **named)
    return result


def remove_orphans(pg: Session, table: Table, **named: object) -> list[str]:
    """Of any age, unless older_than is given."""
    named.setdefault("older_than", datetime.now(UTC))
    return sorted(row["path"] for row in pg.call("remove_orphan_files", table.name, **named))
