"""Every SQL example in the manual runs, and prints what the manual says that it does."""

import re
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from judge import RestCatalog

ROOT = Path(__file__).parents[2]
EXAMPLE = re.compile(r"^```sql\n(.*?)^```\n(?:```\n(.*?)^```\n)?", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

EXTENSION = "CREATE EXTENSION paimon_fdw;"
SHOP = f"""{EXTENSION}
    CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
        OPTIONS (warehouse '/data/warehouse', updatable 'true');
    IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO public;
    CREATE TABLE takedowns AS SELECT url FROM docs WHERE id IN (7, 77);
    COPY takedowns TO '/data/takedowns.csv' (FORMAT csv);
"""
ANALYST = f"""{EXTENSION}
    DO $$ BEGIN CREATE ROLE analyst; EXCEPTION WHEN duplicate_object THEN END $$;
"""

# What a page takes for granted, where that is not just the README's server and tables.
PREMISES = {
    "README.md": "",
    "creating.md": f"{EXTENSION} COPY (SELECT) TO PROGRAM 'cat; rm -r /data/warehouse/*';",
    "object-stores.md": ANALYST,
    "rest-catalog.md": ANALYST,
    # This stand-in for pg_cron runs the job at once.
    "expiring.md": f"""{SHOP}
        CREATE SCHEMA cron;
        CREATE FUNCTION cron.schedule(name text, schedule text, job text) RETURNS void
        LANGUAGE plpgsql AS $$
            BEGIN EXECUTE job; RAISE SQLSTATE 'UNDO1'; EXCEPTION WHEN SQLSTATE 'UNDO1' THEN END $$;
    """,
    "writing.md": f"""{SHOP}
        CREATE TABLE new_orders AS SELECT * FROM orders WHERE tenant_id = 1;
        COPY new_orders TO '/data/orders.csv' (FORMAT csv);
        IMPORT FOREIGN SCHEMA cases LIMIT TO (nested) FROM SERVER lake INTO public;
        CREATE FOREIGN TABLE places (
            id int, floors int[] OPTIONS (column_name 'numbers'),
            position jsonb OPTIONS (column_name 'point'),
            visits jsonb OPTIONS (column_name 'counts'))
        SERVER lake OPTIONS (database 'cases', table 'nested');
    """,
}


def psql(database, script):
    command = ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", f"--dbname={database}"]
    run = subprocess.run(command, input=script, text=True, capture_output=True, check=False)
    assert run.returncode == 0, f"{script}\n{run.stderr}"
    return run.stdout


def localized(script, places):
    """An example may define a server anywhere, but reach only into the test's own."""
    for place, replacement in places.items():
        script = script.replace(place, replacement)
    if "s3://" in script:
        assert not re.search("IMPORT|FOREIGN TABLE|paimon[.]", script), "no stand-in for S3"
    for uri in re.findall(r"\buri '([^']*)'", script):
        assert uri.startswith("http://127.0.0.1:"), f"no stand-in for {uri}"
    return script


def table_lines(output):
    lines = (line.rstrip() for line in output.splitlines())
    return [line for line in lines if line and not re.fullmatch(r"\(\d+ rows?\)", line)]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, warehouse, newest):
    database = "manual_" + re.sub(r"\W", "_", page.stem.lower())
    data = warehouse.parent / database
    shutil.copytree(ROOT / "test/fixtures/warehouse", data / "warehouse")
    subprocess.run(["chmod", "-R", "a+rwX", data], check=True)
    psql("postgres", f"CREATE DATABASE {database}")

    with ExitStack() as stack:
        places = {"/data/": f"{data}/"}
        if page.name == "rest-catalog.md":
            catalog = stack.enter_context(RestCatalog(newest, data / "warehouse"))
            places |= {
                "https://catalog.example.com": catalog.uri,
                "token '...'": f"token '{catalog.token}'",
                "'production'": f"'{catalog.name}'",
                "region 'eu-west-1'": f"allowed_locations '{data}'",
            }
        psql(database, localized(PREMISES.get(page.name, SHOP), places))
        for example, shown in EXAMPLE.findall(page.read_text()):
            printed = psql(database, localized(example, places))
            if shown:
                assert table_lines(printed) == table_lines(shown), example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{target}#{anchor}"
