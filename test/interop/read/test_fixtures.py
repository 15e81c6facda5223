"""Java agrees with what the SQL tests and the demo read from the bundled warehouse."""

import shutil

import pytest

from support import PROJECT
from support.judge import Table

BUNDLED = PROJECT / "test/fixtures/warehouse"

# We refuse at least one column of each but the last, which has a date that Python cannot hold.
INCOMPARABLE = {"aggregated", "bad_text", "nested", "scalars"}


@pytest.mark.parametrize(
    "folder",
    [folder for folder in sorted(BUNDLED.glob("*.db/*")) if folder.name not in INCOMPARABLE],
    ids=lambda folder: folder.name,
)
@pytest.mark.local_files
def test_bundled_table(lake, folder):
    table = Table(lake.newest, lake.warehouse, lake.name, folder.name)
    shutil.copytree(folder, table.path)
    for path in [table.path, *table.path.rglob("*")]:
        path.chmod(0o755)
    lake.import_table(table)
    lake.confirm(table)
