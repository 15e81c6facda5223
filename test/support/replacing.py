"""CREATE OR REPLACE TABLE, as Spark does it."""

from collections.abc import Mapping, Sequence

from support.judge import Table
from support.judge.table import column_pairs


def replace_table(
    table: Table,
    columns: str | Mapping[str, object],
    *,
    primary_key: Sequence[str] = (),
    partitioned_by: Sequence[str] = (),
    options: Mapping[str, str] | None = None,
) -> None:
    table.ask(
        "Replacements.replace",
        columns=column_pairs(columns),
        primary_key=primary_key,
        partitioned_by=partitioned_by,
        table_options=options or {},
    )
