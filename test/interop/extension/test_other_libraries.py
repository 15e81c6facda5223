"""PostgreSQL loads all libraries into one scope, and CRoaring's symbols have no versions."""

import re
import subprocess
from pathlib import Path

from support.c_library import compile_library
from support.session import Session
from support.tables import docs_without


def croaring_functions(pg):
    """All that the backend's CRoaring exports, so also those by which it calls itself."""
    maps = pg.value("SELECT pg_read_file('/proc/self/maps')")
    [library] = set(re.findall(r"/\S*/libroaring\.so\S*", maps))
    symbols = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    return re.findall(r" T ([a-z]\w+)$", symbols, re.MULTILINE)


def test_each_library_calls_its_own_croaring_whichever_is_loaded_first(lake, pg, docs, warehouse):
    assert pg.run("DELETE FROM docs WHERE id = 0") == 1
    names = " ".join(f"IMPOSTOR({name})" for name in croaring_functions(pg))
    source = Path(__file__).with_name("other_roaring.c")
    other = compile_library(source, warehouse.parent, f"-DNAMES={names}")
    pg.run(f"CREATE FUNCTION calls_its_own() RETURNS boolean AS '{other}' LANGUAGE C")
    assert pg.value("SELECT calls_its_own()")
    assert pg.run("DELETE FROM docs WHERE id = 1") == 1

    fresh = Session(lake.name)
    with fresh.connection:
        assert fresh.value("SELECT calls_its_own()")
        assert fresh.run("DELETE FROM docs WHERE id = 2") == 1
        assert fresh.delete_where("docs", "id = 3") == 1
        assert fresh.rows("TABLE docs") == docs_without(range(4))
        assert fresh.value("SELECT calls_its_own()")
    lake.confirm(docs, docs_without(range(4)))
