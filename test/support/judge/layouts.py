"""Table options that give a table a particular layout. Combine them with |."""

from collections.abc import Iterable

DATA_EVOLUTION = {"row-tracking.enabled": "true", "data-evolution.enabled": "true"}
DELETION_VECTORS = {"deletion-vectors.enabled": "true"}
BITMAP64 = {"deletion-vectors.bitmap64": "true"}
NO_COMPACTION = {"write-only": "true"}


def row_groups_of(rows: int) -> dict[str, str]:
    """Parquet's writer looks at a group's size every so many rows, and finds it too large."""
    return {
        "parquet.block.size": "1",
        "parquet.page.size.row.check.min": str(rows),
        "parquet.page.size.row.check.max": str(rows),
    }


def bloom_filters_on(columns: Iterable[str]) -> dict[str, str]:
    """Parquet's own. Without a number of values, each would take a megabyte."""
    sizes = {f"parquet.bloom.filter.expected.ndv#{column}": "1000" for column in columns}
    return sizes | {f"parquet.bloom.filter.enabled#{column}": "true" for column in columns}
