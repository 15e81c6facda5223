"""The example files of Apache ORC give the rows that are listed beside them.

PAIMON_PUBLIC_FILES names the folder that holds orc-files/. See docs/testing.md.
"""

import gzip
import json
import os
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow
import pyarrow.orc
import pytest
from pyarrow import types

from support.bare_file import wrap
from support.checks import NOT_IMPLEMENTED, fails

PUBLIC_FILES = os.environ.get("PAIMON_PUBLIC_FILES")
FOLDER = Path(PUBLIC_FILES or "") / "orc-files"
WITHOUT_STRUCT = FOLDER / "TestOrcFile.testTimestamp.orc"
FILES = sorted(set(FOLDER.glob("*.orc")) - {WITHOUT_STRUCT})

pytestmark = [
    pytest.mark.local_files,
    pytest.mark.skipif(not PUBLIC_FILES, reason="PAIMON_PUBLIC_FILES is not set"),
]


def as_we_read(listed, arrow):
    if listed is None:
        return None
    if types.is_struct(arrow):
        return {field.name: as_we_read(listed[field.name], field.type) for field in arrow}
    if types.is_map(arrow):
        return {pair["key"]: as_we_read(pair["value"], arrow.item_type) for pair in listed}
    if types.is_list(arrow):
        return [as_we_read(item, arrow.value_type) for item in listed]
    if types.is_floating(arrow):
        return pytest.approx(float(listed), rel=1e-6 if types.is_float32(arrow) else 1e-13)
    if types.is_timestamp(arrow):
        return datetime.fromisoformat(listed)
    if types.is_date(arrow):
        return date.fromisoformat(listed)
    return bytes(listed) if types.is_binary(arrow) else listed


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_example(lake, pg, path):
    file = pyarrow.orc.ORCFile(path)
    with gzip.open(path.with_suffix(".jsn.gz")) as lines:
        listed = [json.loads(line, parse_float=Decimal) for line in lines]
    wrap(lake, path, file.schema, file.nrows)
    for field in file.schema:
        query = f'SELECT "{field.name}" FROM t'
        if types.is_union(field.type):
            with fails(NOT_IMPLEMENTED, "union"):
                pg.run(query)
            continue
        if path.stem == "orc-file-11-format" and types.is_decimal(field.type):
            # It declares no scale. The list cuts digits off, where Java and we round.
            for row in listed:
                row[field.name] = pytest.approx(row[field.name], abs=Decimal("0.000001"))
        values = [value for (value,) in pg.connection.execute(query, binary=True)]
        assert len(values) == len(listed)
        for value, row in zip(values, listed, strict=True):
            assert value == as_we_read(row[field.name], field.type), field.name


def test_rows_that_are_not_structs(lake, pg):
    wrap(lake, WITHOUT_STRUCT, pyarrow.schema({"at": pyarrow.timestamp("ns")}), 12)
    with fails(NOT_IMPLEMENTED, "not structs"):
        pg.run("TABLE t")
