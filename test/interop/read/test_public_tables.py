"""Tables that other projects wrote, with Paimon 0.9 and later, give Java's rows at every snapshot.

PAIMON_PUBLIC_FILES names the folder that holds paimon-tables/. See docs/testing.md.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from support import nested
from support.checks import WRONG_STATE, fails
from support.judge import JavaError, Table
from support.session import literal

PUBLIC_FILES = os.environ.get("PAIMON_PUBLIC_FILES")
ROOT = Path(PUBLIC_FILES or "") / "paimon-tables"
TABLES = sorted(schema.parent for schema in ROOT.glob("**/*.db/*/schema"))

pytestmark = [
    pytest.mark.local_files,
    pytest.mark.skipif(not PUBLIC_FILES, reason="PAIMON_PUBLIC_FILES is not set"),
]


def copy_folder(source, target):
    shutil.copytree(source, target, copy_function=shutil.copyfile)
    for path in (target, *target.rglob("*")):
        path.chmod(0o777 if path.is_dir() else 0o666)


def copy_table(lake, source):
    # Release 2.1.0 cannot read ORC manifests any more.
    has_orc_manifests = any(
        file.read_bytes().startswith(b"ORC") for file in source.glob("manifest/*")
    )
    table = Table(lake.oldest if has_orc_manifests else lake.newest, lake.warehouse, lake.name, "t")
    copy_folder(source, table.path)
    if (external := source.with_name("external")).is_dir():
        outside = lake.warehouse.parent / f"outside_{lake.name}"
        copy_folder(external, outside)
        table.relocate_external_files("/external", outside)
        lake.pg.run(f"ALTER SERVER {lake.name} OPTIONS (ADD allowed_locations '{outside}')")
    return table


def in_fixed_order(rows):
    return sorted(rows, key=lambda row: json.dumps(row, sort_keys=True, default=str))


def read_schema(folder, schema_id):
    return json.loads((folder / f"schema/schema-{schema_id}").read_text())


def confirm(pg, relation, table, schema):
    columns = {field["name"]: field["type"] for field in schema["fields"]}
    try:
        rows = table.read()
    except JavaError as error:
        if "does not have the same row type" in str(error):
            with fails(WRONG_STATE, "scan.fallback-branch"):
                pg.rows(f"TABLE {relation}")
            return
        # In one snapshot a NOT NULL column has not been written yet. Java reads only the others.
        missing = re.search(r"Required column is missing in data file. Col: \[(\w+)\]", str(error))
        if missing is None:
            raise
        assert None in pg.column(f'SELECT "{missing[1]}" FROM {relation}')
        del columns[missing[1]]
        rows = table.read_projected(*columns)
    javas = nested.shown(columns, rows)
    ours = nested.read(pg, columns, relation)
    assert in_fixed_order(ours) == in_fixed_order(javas), relation
    assert pg.value(f"SELECT count(*) FROM {relation}") == len(javas), relation
    confirm_filters(pg, relation, columns)


def confirm_filters(pg, relation, columns):
    """Statistics of every age may prune, and must lose no row."""
    for name, data_type in columns.items():
        if not isinstance(data_type, str) or nested.is_jsonb(data_type):
            continue
        counts = pg.rows(f'SELECT "{name}"::text, count(*) FROM {relation} GROUP BY "{name}"')
        for value, count in counts[:2] + counts[2:][-1:]:
            test = "IS NULL" if value is None else f"= {literal(value)}"
            assert pg.value(f'SELECT count(*) FROM {relation} WHERE "{name}" {test}') == count, name


def confirm_every_snapshot(lake, table, folder):
    latest = read_schema(folder, len(list(folder.glob("schema/schema-*"))) - 1)
    lake.import_table(table)
    confirm(lake.pg, f'"{table.name}"', table, latest)

    # Java checks today's options against the old columns, and these may name new ones.
    no_indexes = dict.fromkeys(key for key in latest["options"] if key.startswith("file-index."))
    for file in sorted(folder.glob("snapshot/snapshot-*")):
        snapshot = json.loads(file.read_text())
        snapshot_id = str(snapshot["id"])
        relation = f'"{table.name} at {snapshot_id}"'
        lake.declare(relation, "", table.name, snapshot_id=snapshot_id)
        lake.pg.call("refresh_schema", relation)
        past = table.with_options(no_indexes | {"scan.snapshot-id": snapshot_id})
        confirm(lake.pg, relation, past, read_schema(folder, snapshot["schemaId"]))


def test_the_folder_has_tables():
    assert TABLES


@pytest.mark.parametrize("source", TABLES, ids=lambda path: str(path.parent.relative_to(ROOT)))
def test_public_table(lake, source):
    table = copy_table(lake, source)
    confirm_every_snapshot(lake, table, table.path)
    for folder in table.path.glob("branch/branch-*"):
        confirm_every_snapshot(lake, table.system(folder.name.replace("-", "_", 1)), folder)
