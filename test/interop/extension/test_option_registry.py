"""The registry of options, compared with the newest release of Java."""

import re

import pytest

from support import PROJECT
from support.registry import BY_KEY, OPTION_LIST, OPTIONS, is_known

# Some of our types are stricter than Java's, which fails later on such values.
TYPES = {
    "Boolean": {"BOOLEAN"},
    "Double": {"REAL"},
    "Duration": {"DURATION"},
    "Enum": {"ENUM"},
    "Float": {"REAL"},
    "Integer": {"INT", "BUCKET_COUNT"},
    "Long": {"LONG"},
    "Map": {"TEXT", "CODEC_BY_LEVEL", "STATS_MODE_BY_LEVEL"},
    "MemorySize": {"SIZE"},
    "String": {"TEXT", "TIGHT_LIST", "STATS_MODE"},
}


@pytest.fixture(scope="module")
def javas(newest):
    defaults = {option.key: option.default for option in OPTIONS if option.default is not None}
    described = newest.ask("KnownOptions.described", defaults=defaults)
    assert len(described) > 300
    return described


def test_every_option_of_java_has_a_row(newest, javas):
    keys = [option["key"] for option in javas] + newest.ask("KnownOptions.formatKeys")
    assert {"orc.force.positional.evolution", "parquet.block.size", "avro.codec"} < set(keys)
    assert [key for key in keys if not is_known(key)] == []


def test_the_rows_say_what_java_says(javas):
    differences = []
    for java in javas:
        if ours := BY_KEY.get(java["key"]):
            facts = {
                "default": java["our_default"] == java["default"],
                # ORC and Parquet parse their own options, and not as Paimon describes them.
                "type": ours.type in TYPES[java["type"]]
                or (ours.type == "TEXT" and ours.key.startswith(("orc.", "parquet."))),
                "choices": set(ours.words("choices")) == {c.lower() for c in java["choices"]},
                "old_keys": ours.words("old_keys") == java["old_keys"],
                "immutable": not java["immutable"]
                or re.search("ALTER_(BEFORE_DATA|NEVER)", ours.rest),
            }
            differences += [(ours.key, fact, java[fact]) for fact in facts if not facts[fact]]
    assert differences == []


def test_each_row_is_parsed_here_and_has_its_own_key():
    assert len(BY_KEY) == len(re.findall(r"^OPTION\(", OPTION_LIST.read_text(), re.MULTILINE))


def test_the_code_reads_every_option_that_is_said_to_be_honoured():
    code = "".join(file.read_text() for file in PROJECT.glob("src/**/*.c"))
    used = set(re.findall(r"\bOPTION_\w+", code))
    assert [each.key for each in OPTIONS if "HONOURED(" in each.rest and each.id not in used] == []
