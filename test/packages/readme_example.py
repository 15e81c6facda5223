"""Usage: with-server python readme_example.py SOURCE

Runs the README's first SQL, and then each block whose output it shows, on a copy of the fixtures.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"```sql\n(?P<sql>[^`]*)```\n(```\n(?P<output>[^`]*)```)?")
PSQL = ["psql", "--no-psqlrc", "--quiet", "--pset=footer=off", "--set=ON_ERROR_STOP=1"]
SHOWN_WAREHOUSE = "'/data/warehouse'"


def lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().splitlines()]


def main(source: Path) -> None:
    warehouse = Path(os.environ["PAIMON_SCRATCH"]) / "warehouse"
    shutil.copytree(source / "test/fixtures/warehouse", warehouse)
    subprocess.run(["chmod", "-R", "ug+rwX", warehouse], check=True)

    first, *others = BLOCK.finditer((source / "README.md").read_text())
    assert SHOWN_WAREHOUSE in first["sql"]
    setup = first["sql"].replace(SHOWN_WAREHOUSE, f"'{warehouse}'")
    assert "paid" in subprocess.check_output(PSQL, input=setup, text=True)

    jobs = [block for block in others if block["output"]]
    assert len(jobs) >= 3
    for job in jobs:
        output = subprocess.check_output(PSQL, input=job["sql"], text=True)
        assert lines(output) == lines(job["output"]), f"{job['sql']}gave\n{output}"


if __name__ == "__main__":
    main(Path(sys.argv[1]))
