"""The rows of src/table/options/option_list.h."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from support import PROJECT
from support.judge import Table

OPTION_LIST = PROJECT / "src/table/options/option_list.h"


@dataclass(frozen=True)
class Option:
    id: str
    key: str
    type: str
    default: str | None
    rest: str

    def words(self, member: str) -> list[str]:
        """Of a member that is a list in a string, or an array of strings."""
        found = re.search(rf'\.{member} = ("[^"]*"|{{[^}}]*}})', self.rest)
        return re.findall(r'[^\s",{}]+', found[1]) if found else []

    def harmful_setting(self) -> dict[str, str]:
        harmful = set(self.words("choices")) - {self.default, *self.words("harmless")}
        value = "true" if self.type == "BOOLEAN" else min(harmful, default="1")
        return {self.key.replace("*", "x"): value}


OPTIONS = [
    Option(name, key, kind, json.loads(default.replace("NULL", "null")), rest)
    for name, key, kind, default, rest in re.findall(
        r'^OPTION\((\w+), "([^"]+)", VALUE_(\w+), (NULL|"[^"]*"), (.*)\)$',
        OPTION_LIST.read_text(),
        re.MULTILINE,
    )
]
BY_KEY = {option.key: option for option in OPTIONS}
REFUSED = [option for option in OPTIONS if "REFUSED(" in option.rest]


def is_known(key: str) -> bool:
    return any(fnmatchcase(key, each.key) or key in each.words("old_keys") for each in OPTIONS)


def store_options(table: Table, options: Mapping[str, str | None]) -> None:
    """Puts them into the first schema, as another release of Java could have. None removes one."""
    file = table.path / "schema/schema-0"
    schema = json.loads(file.read_bytes())
    merged = schema["options"] | dict(options)
    schema["options"] = {key: value for key, value in merged.items() if value is not None}
    file.write_text(json.dumps(schema))
