"""Paimon's Bloom filter and bitmap indexes: their options, and what Java says of them."""

from collections.abc import Iterable
from typing import Any

from support.judge import Table
from support.judge.values import encode
from support.scalars import SCALARS

BLOOM_FILTER = "bloom-filter"
BITMAP = "bitmap"

IN_FILES = {"file-index.in-manifest-threshold": "1 b"}
EMBEDDED = {"file-index.in-manifest-threshold": "1 mb"}

# So that only an index can skip a file.
NO_STATISTICS = {"metadata.stats-mode": "none"}

_NOT_FOR = {
    BLOOM_FILTER: ("BOOLEAN", "DECIMAL"),
    BITMAP: ("DECIMAL", "BINARY", "VARBINARY", "BYTES"),
}


def indexable(kind: str) -> list[str]:
    """Those of the columns in SCALARS that can have such an index."""
    return [
        name for name, each in SCALARS.items() if not each.paimon_type.startswith(_NOT_FOR[kind])
    ]


def index_on(kind: str, columns: Iterable[str], **settings: object) -> dict[str, str]:
    """A Bloom filter is small and all but exact, unless the settings say otherwise."""
    names = list(columns)
    if kind == BLOOM_FILTER:
        settings = {"items": 100, "fpp": 1e-6} | settings
    return {f"file-index.{kind}.columns": ",".join(names)} | {
        f"file-index.{kind}.{name}.{setting.replace('_', '-')}": str(value)
        for name in names
        for setting, value in settings.items()
    }


def file_indexes(table: Table) -> list[dict[str, Any]]:
    """For each data file: is_embedded, the whole container, and indexes by "<kind> <column>"."""
    files: list[dict[str, Any]] = table.ask("FileIndexes.list")
    return files


def ask_index(table: Table, column: str, values: Iterable[object]) -> list[list[int] | bool]:
    """Java's answer for each value from the only file's index: positions, or "may be there"."""
    answers: list[list[int] | bool] = table.ask(
        "FileIndexes.ask", column=column, values=encode(list(values))
    )
    return answers
