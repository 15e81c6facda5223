"""Java agrees with what the SQL tests and the demo read from the bundled warehouse."""

import shutil

import pytest

from support import PROJECT
from support.judge import Table

BUNDLED = PROJECT / "test/fixtures/warehouse"

# We refuse at least one column of each but the last, which has a test of its own.
INCOMPARABLE = {"aggregated", "bad_text", "nested", "scalars"}

pytestmark = pytest.mark.local_files


def import_copy(lake, folder):
    table = Table(lake.newest, lake.warehouse, lake.name, folder.name)
    shutil.copytree(folder, table.path)
    for path in [table.path, *table.path.rglob("*")]:
        path.chmod(0o755)
    lake.import_table(table)
    return table


@pytest.mark.parametrize(
    "folder",
    [folder for folder in sorted(BUNDLED.glob("*.db/*")) if folder.name not in INCOMPARABLE],
    ids=lambda folder: folder.name,
)
def test_bundled_table(lake, folder):
    lake.confirm(import_copy(lake, folder))


def test_scalars(lake, pg):
    """sql/types.sql, which runs without Java, copies these rows into a heap table."""
    table = import_copy(lake, BUNDLED / "cases.db/scalars")
    # Python cannot hold one of the dates. expected/types.out shows them all.
    columns = [name for name in table.column_names() if name != "c_date"]
    assert pg.rows(f"SELECT {', '.join(columns)} FROM scalars") == table.read(*columns)
