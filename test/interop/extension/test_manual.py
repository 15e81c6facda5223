"""Every SQL example in the manual runs and prints what is shown, and the reference is complete."""

import re
import shutil
import subprocess
import textwrap
from contextlib import ExitStack

import pytest

from support import PROJECT
from support.checks import fails
from support.judge import RestCatalog

EXAMPLE = re.compile(r"(?ms)^ *```(sql|crontab)\n(.*?)^ *```\n(?: *```\n(.*?)^ *```\n)?")
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]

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
    "creating.md": EXTENSION,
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
    if page.name == "creating.md":
        (data / "warehouse").mkdir(parents=True)
    else:
        shutil.copytree(PROJECT / "test/fixtures/warehouse", data / "warehouse")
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
        for language, example, shown in EXAMPLE.findall(page.read_text()):
            script = textwrap.dedent(example)
            if language == "crontab":
                script = "BEGIN; {}; ROLLBACK".format(example.split('"')[1])
            printed = psql(database, localized(script, places))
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


def reference_rows(title):
    """The cells of each row in the first table under a heading."""
    section = (PROJECT / "docs/reference.md").read_text().partition(f"# {title}\n")[2]
    table = re.findall(r"(?m)(?:^\|.*\n)+", section)[0]
    return [row.split("|")[1:-1] for row in table.splitlines()[2:]]


def names_in(cell):
    return re.findall(r'`"?([a-z_]+)[^`]*`', cell)


@pytest.mark.parametrize(
    ("title", "schema"), [("Functions", "paimon"), ("Procedures", "paimon_sys")]
)
def test_the_reference_has_each_routines_arguments_and_columns(pg, title, schema):
    documented, columns = {}, []
    for names, arguments, *result in reference_rows(title):
        columns = columns if result == [" the same "] else names_in("".join(result))
        documented |= dict.fromkeys(names_in(names), names_in(arguments) + columns)
    routines = pg.rows(f"""
        SELECT proname::text, proargnames FROM pg_proc
        WHERE pronamespace = '{schema}'::regnamespace AND proargnames IS NOT NULL""")
    assert {name for name, _ in routines} == documented.keys()
    for name, parameters in routines:
        further = [word for word in parameters if word not in ("relation", "dry_run")]
        assert further == documented[name], name


def documented_settings(title):
    return {
        f"paimon_fdw.{name}": default.strip()
        for names, default, _ in reference_rows(title)
        for name in names_in(names)
    }


def test_the_reference_has_each_setting_and_its_default(pg):
    pg.run("LOAD 'paimon_fdw'")
    settings = dict(
        pg.rows(
            "SELECT name, current_setting(name) FROM pg_settings WHERE name LIKE 'paimon_fdw.%'"
        )
    )
    for_tests = {
        name: settings.pop(name)
        for name in list(settings)
        if name.startswith(("paimon_fdw.enable_", "paimon_fdw.debug_"))
    }
    assert documented_settings("Settings") == settings
    assert documented_settings("Settings for tests") == for_tests


def test_the_reference_has_each_option(pg):
    catalogs = {
        "server": "pg_foreign_server",
        "user mapping": "pg_user_mapping",
        "foreign table": "pg_foreign_table",
        "column": "pg_attribute",
    }
    documented = {}
    for kind, names, _ in reference_rows("Options"):
        options = documented.setdefault(kind.strip() or list(documented)[-1], set())
        options.update(names_in(names))
    for kind, catalog in catalogs.items():
        with fails("HV00D") as caught:
            pg.run(f"SELECT paimon.fdw_validator('{{?=1}}', '{catalog}'::regclass)")
        assert set(re.findall(r"\w+", caught[0].hint.partition(":")[2])) == documented[kind]


def test_the_architecture_names_each_layer_and_no_file_that_is_gone():
    source = PROJECT / "src"
    page = (PROJECT / "docs/architecture.md").read_text()
    named = set(re.findall(r"`((?:\w+/)+(?:\w+\.[ch])?)`", page)) - {"src/", "test/"}
    assert [path for path in named if not (source / path).exists()] == []
    assert {f"{layer.name}/" for layer in source.iterdir()} <= named
