"""From a partition's values to its time, exactly as Java goes."""

from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from support.checks import BAD_ARGUMENT, NOT_IMPLEMENTED, fails, unchanged
from support.seeds import SEEDS
from support.session import literal
from support.tables import create_events, expire, january

# For each formatter, texts and their times. None: the text does not parse.
PARSED = {
    None: {
        "2023-1-1": "2023-01-01",
        "23-1-1": "0023-01-01",
        "2023-02-30": "2023-03-02",
        "2023-13-01": "2024-01-01",
        "2023-0-0": "2022-11-30",
        "2023-01-01 25:00:00": "2023-01-02T01:00",
        "2023-01-01 1:2:3.45": "2023-01-01T01:02:03.45",
        "20230101": None,
        "2023-01-01 10:00": None,
        "2023-01-01T10:00:00": None,
        " 2023-01-01": None,
        "2023-01-01 ": None,
        "": None,
    },
    "yyyyMMdd": {
        "20230230": "2023-02-28",
        "20240231": "2024-02-29",
        "20230132": None,
        "20231301": None,
        "2023011": None,
        "00000101": None,
    },
    "uuuuMMdd": {"20230230": "2023-02-28"},
    "yyyy-MM-dd": {"2023-01-01": "2023-01-01", "2023-1-1": None, "2023-01-01 10:00:00": None},
    "yyyy-M-d": {"2023-1-1": "2023-01-01", "2023-01-01": "2023-01-01"},
    "yyyyMM": {"202301": None},
    "yyyy": {"2023": None},
    "yyyyMMddHH": {
        "2023010110": "2023-01-01T10:00",
        "2023010124": "2023-01-02",
        "2023010125": None,
    },
    "yyyyMMddmm": {"2023010110": "2023-01-01"},
    "yyMMdd": {"990101": "2099-01-01"},
    "yyyyMMddhh": {"2023010110": "2023-01-01", "2023010113": None},
    "yyyyMMddhha": {"2023010110PM": "2023-01-01T22:00", "2023010112AM": "2023-01-01"},
    "yyyyDDD": {"2023032": "2023-02-01", "2023366": None, "2024366": "2024-12-31"},
    "yyyy-MM-dd HH:mmXXX": {
        "2023-01-01 10:00+08:00": "2023-01-01T10:00",
        "2023-01-01 11:00Z": "2023-01-01T11:00",
        "2023-01-01 10:00+0800": None,
        "2023-01-01 10:00+19:00": None,
    },
    "dd-MMM-yyyy": {"01-Jan-2023": "2023-01-01", "01-JAN-2023": None},
    "yyyymmdd": {"20230101": None},
    "yyyy-MM-dd['T'HH:mm]": {
        "2023-01-01": "2023-01-01",
        "2023-01-01T10:30": "2023-01-01T10:30",
        "2023-01-01t10:30": None,
    },
}

# Java takes these formatters too.
BEYOND_US = {
    "YYYYMMdd": "20230101",
    "EEE yyyy-MM-dd": "Sun 2023-01-01",
    "dd-MMMM-yyyy": "01-Jan-2023",
    "yyyyMMdd a": "20230101 PM",
}


def as_time(text):
    return text and datetime.fromisoformat(text)


def listed_times(pg):
    """The time of each partition, by its values."""
    records = pg.call("partitions", "events")
    return {tuple(sorted(each["partition"].items())): each["partition_time"] for each in records}


@pytest.mark.parametrize("formatter", PARSED, ids=str)
def test_known_texts(lake, pg, formatter):
    expected = {text: as_time(time) for text, time in PARSED[formatter].items()}
    partitions = [(text,) for text in expected]
    theirs = lake.newest.partition_times(["day"], partitions, formatter=formatter)
    assert [as_time(time) for time in theirs] == list(expected.values())

    create_events(lake, partitions, formatter and {"partition.timestamp-formatter": formatter})
    assert listed_times(pg) == {(("day", text),): time for text, time in expected.items()}
    dropped = expire(pg, datetime(2200, 1, 1, tzinfo=UTC), "1 d")
    assert {each["day"] for each in dropped} == {text for text in expected if expected[text]}


def test_the_year_zero_and_years_beyond_postgres(lake, pg):
    table = create_events(lake, [("00000101",), ("999999999-1-1",), ("9999999999-1-1",)])
    assert expire(pg, january(1), "1 d") == []
    assert len(pg.call("partitions", "events")) == 3
    dropped = pg.column(
        "SELECT partition_time::text FROM "
        "paimon.expire_partitions('events', '1 d', timestamp_formatter => 'uuuuMMdd')"
    )
    assert dropped == ["0001-01-01 00:00:00 BC"]
    assert table.read("n") == [(1,), (2,)]


@pytest.mark.parametrize("formatter", BEYOND_US)
def test_other_letters_are_refused(lake, pg, formatter):
    table = create_events(lake, [(BEYOND_US[formatter],)])
    with unchanged(table), fails(NOT_IMPLEMENTED, formatter):
        expire(pg, january(20), "1 d", timestamp_formatter=formatter)


def test_malformed_formatters_fail_the_run(lake, pg):
    table = create_events(lake, [("20230101",)])
    for formatter in ("yyyyMMdd'", "yyyyMMdd]", "yyyyMMddd", "yyyyMMdd#", "yyyyMMdd{"):
        with unchanged(table), fails(BAD_ARGUMENT, formatter):
            expire(pg, january(20), "1 d", timestamp_formatter=formatter)


@pytest.mark.parametrize(
    ("pattern", "formatter", "values", "time"),
    [
        ("$dt1$dt", "MMyyyydd", ("01", "022023"), "2023-02-01"),
        ("$dt-01", "yyyy-MM-dd", ("2023-02", "unused"), "2023-02-01"),
        ("$dt-01", "yyyy-MM-dd", ("2023-02", None), "2023-02-01"),
        ("$dt$dt1", "yyyyMMdd", ("20230201", None), None),
        ("$dt$x", "yyyyMMdd'$x'", ("20230201", "unused"), "2023-02-01"),
        ("$dt", "yyyyMMdd", ("$dt1", "20230201"), None),
    ],
)
def test_patterns(lake, pg, pattern, formatter, values, time):
    options = {"partition.timestamp-pattern": pattern, "partition.timestamp-formatter": formatter}
    table = create_events(lake, [values], options, keys="dt STRING, dt1 STRING")
    assert list(listed_times(pg).values()) == [as_time(time)]
    job = table.with_options({"partition.expiration-time": "1 d"})
    assert len(job.expire_partitions(datetime(2024, 1, 1))) == (time is not None)


FIELDS = [
    ({"yyyy": 4, "uuuu": 4, "yy": 2, "y": 1}, range(2019, 2027)),
    ({"MM": 2, "M": 1}, range(14)),
    ({"dd": 2, "d": 1}, range(33)),
    ({"HH": 2, "H": 1}, range(26)),
    ({"mm": 2, "m": 1}, range(0, 62, 5)),
    ({"ss": 2, "s": 1}, range(0, 62, 5)),
    ({"SSS": 3, "S": 1}, range(10)),
]
SEPARATORS = {"": "", "-": "-", "/": "/", " ": " ", ":": ":", ".": ".", "'T'": "T", "''": "'"}


class RandomFormat:
    """A formatter, and texts that fit it or nearly do."""

    def __init__(self, rng):
        self.rng = rng
        if rng.random() < 0.2:
            self.formatter = None
            separators = ["", "-", "-", " ", ":", ":", "."]
            self.parts = [
                (text, rng.randint(1, 2), FIELDS[n][1]) for n, text in enumerate(separators)
            ]
            self.lengths = [3, 3, 5, 6, 7]
            return

        fields = FIELDS[: rng.choice([2, 3, 3, 3, 4, 5, 6, 7])]
        if rng.random() < 0.3:
            fields[:3] = rng.sample(fields[:3], len(fields[:3]))
        self.formatter, self.parts, self.lengths = "", [], [len(fields)]
        for n, (widths, numbers) in enumerate(fields):
            if n >= 3 and rng.random() < 0.2:
                self.formatter += "["
                self.lengths.append(n)
            separator = rng.choice(["", "", *SEPARATORS]) if n else ""
            letters = rng.choice(list(widths))
            self.formatter += separator + letters
            self.parts.append((SEPARATORS[separator], widths[letters], numbers))
        self.formatter += "]" * self.formatter.count("[")

    def text(self):
        rng, text = self.rng, ""
        for separator, width, numbers in self.parts[: rng.choice(self.lengths)]:
            number = rng.choice(numbers)
            text += f"{separator}{number % 100 if width == 2 else number:0{width}}"
        if rng.random() < 0.25:
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(["", *"0 -+x٣"]) + text[at + rng.randrange(2) :]
        return text

    def partition(self, pattern):
        text = self.text()
        at = self.rng.randrange(len(text) + 1)
        return {
            None: (text, "other"),
            "$a1": ("other", text),
            "$a$a1": (text[:at], text[at:]),
            "$a1$a": (text[at:], text[:at]),
        }[pattern]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_values_patterns_and_formatters(lake, pg, seed):
    """Every formatter meets the values made for the others, too."""
    rng = Random(seed)
    cases = [(RandomFormat(rng), rng.choice([None, "$a1", "$a$a1", "$a1$a"])) for _ in range(30)]
    partitions = sorted({each.partition(pattern) for each, pattern in cases for _ in range(8)})
    create_events(lake, partitions, keys="a STRING, a1 STRING")

    parsed = 0
    for each, pattern in cases:
        times = lake.newest.partition_times(["a", "a1"], partitions, pattern, each.formatter)
        theirs = {
            partition: as_time(time)
            for partition, time in zip(partitions, times, strict=True)
            if time and "0001" <= time < "9000"
        }
        ours = pg.rows(
            f"""
            SELECT partition->>'a', partition->>'a1', partition_time
            FROM paimon.expire_partitions(
                'events', '0 s', reference_time => '9000-01-01', max_expires => 1000,
                timestamp_pattern => {literal(pattern)},
                timestamp_formatter => {literal(each.formatter)}, dry_run => true)
            WHERE partition_time >= '0001-01-01'
            """
        )
        assert {(a, a1): time for a, a1, time in ours} == theirs, (pattern, each.formatter)
        parsed += len(theirs)
    assert parsed > 50


@pytest.mark.parametrize("seed", SEEDS)
def test_random_runs_drop_what_java_drops(lake, pg, seed):
    rng = Random(seed)
    regions = ["us", "us,ca", "US", "", "é", "🙂", "\uff5e"]
    days = [f"2023-{rng.randint(1, 12)}-{rng.randint(0, 32)}" for _ in range(20)] + ["soon"]
    partitions = sorted({(rng.choice(days), rng.choice(regions)) for _ in range(60)})
    table = create_events(lake, partitions, keys="day STRING, region STRING")

    for month in range(3, 13, 2):
        now = datetime(2023, month, 1) + timedelta(hours=rng.randrange(0, 96, 12))
        lifetime, limit = f"{rng.randrange(0, 960, 12)} h", rng.randint(1, 15)
        ours = expire(pg, now.replace(tzinfo=UTC), lifetime, max_expires=limit, dry_run=True)
        options = {
            "partition.expiration-time": lifetime,
            "partition.expiration-max-num": str(limit),
        }
        assert ours == table.with_options(options).expire_partitions(now)
    assert len(table.read()) < len(partitions)
