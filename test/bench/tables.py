"""The benchmark's tables, each in a warehouse of its own: built once, then copied."""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import java_paimon
import machine
from java_paimon import SCRATCH, JavaPaimon
from support.store import Location

DATABASE = "bench"
RECIPES = {"wide": "WideTable.java", "pictures": "BlobTable.java", "cdc": "CdcTable.java"}

copy_numbers = count(1)


def takedowns(warehouse: Location) -> list[str]:
    file = warehouse / "takedowns.txt"
    return file.read_text().splitlines() if file.is_file() else []


def build(table: str, warehouse: Path) -> None:
    print(f"Building {table} in {warehouse}", file=sys.stderr)
    unfinished = warehouse.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    if table == "docs-deleted":
        copy_tree(cached("docs"), unfinished, shutil.copyfile)
    else:
        unfinished.mkdir()
    if table == "lineitem":
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = ["--quiet", "--scale-factor=1", "--tables=lineitem"]
        subprocess.run([generator, *options, f"--output-dir={unfinished}"], check=True)
    with closing(JavaPaimon(len(machine.CORES))) as java:
        if (source := table.removesuffix("-orc")) != table:
            java.run("build-orc", unfinished, cached(source), source)
        elif table == "docs-deleted":
            java.run("delete", unfinished)
        else:
            java.run("build", unfinished, table)
    (unfinished / "lineitem.tbl").unlink(missing_ok=True)
    unfinished.rename(warehouse)


def cached(table: str) -> Path:
    # Another recipe makes other tables; another layout of its text does not.
    source = RECIPES.get(table, "Tables.java")
    recipe = b"".join((java_paimon.SOURCES / source).read_bytes().split())
    cache = Path(os.environ["PAIMON_FDW_CACHE"], "bench", hashlib.sha256(recipe).hexdigest()[:12])
    cache.mkdir(parents=True, exist_ok=True)
    with (cache / f"{table}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (cache / table).exists():
            build(table, cache / table)
    return cache / table


def copy_tree(source: Path, target: Path, copy_file: Callable[[Path, Path], object]) -> None:
    """Unlike shutil's, it leaves modes to the umask, so the server can change the copy."""
    target.mkdir()
    for entry in source.iterdir():
        if entry.is_dir():
            copy_tree(entry, target / entry.name, copy_file)
        else:
            copy_file(entry, target / entry.name)


def link_if_immutable(source: Path, target: Path) -> None:
    if source.name in ("EARLIEST", "LATEST"):
        shutil.copyfile(source, target)
    else:
        target.hardlink_to(source)


@functools.cache
def original(table: str) -> Path:
    """In the scratch folder, since the server may not reach the cache, and must not harm it."""
    copy_tree(cached(table), SCRATCH / table, shutil.copyfile)
    os.sync()
    return SCRATCH / table


def target_folder(warehouse: Path) -> Path:
    return warehouse / f"{DATABASE}.db" / "target"


def target_bytes(warehouse: Path) -> int:
    return sum(file.stat().st_size for file in target_folder(warehouse).rglob("*.parquet"))


def column_bytes(warehouse: Path, columns: Collection[str]) -> int:
    """As they are stored."""
    import pyarrow.parquet

    footers = map(pyarrow.parquet.read_metadata, warehouse.rglob("*.parquet"))
    groups = [footer.row_group(n) for footer in footers for n in range(footer.num_row_groups)]
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    return sum(chunk.total_compressed_size for chunk in chunks if chunk.path_in_schema in columns)


@contextmanager
def fresh_copy(table: str, with_target: bool) -> Iterator[Path]:
    # A new path each time, or an engine's cache would remember the last run's snapshot.
    warehouse = SCRATCH / f"{table}-{next(copy_numbers)}"
    copy_tree(original(table), warehouse, link_if_immutable)
    if with_target:
        target = target_folder(warehouse)
        target.mkdir()
        copy_tree(target.with_name(table) / "schema", target / "schema", shutil.copyfile)
    # A commit's fsync must not pay for this copy.
    os.sync()
    yield warehouse
    shutil.rmtree(warehouse)
