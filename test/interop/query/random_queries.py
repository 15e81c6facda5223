"""Random queries whose answers do not depend on the plan. They read the table @t."""

from collections.abc import Sequence
from decimal import Decimal
from random import Random
from typing import Any

from interop.query.random_rows import COLUMNS, KEY_COLUMNS, WORD_PARTS
from support.judge import Row
from support.session import literal

# What the queries need besides @t. The table "heap" has its rows.
SETUP = [
    "CREATE FUNCTION stable(anyelement) RETURNS anyelement STABLE PARALLEL SAFE "
    "LANGUAGE plpgsql AS 'BEGIN RETURN $1; END'",
    "CREATE TABLE few_probes AS SELECT * FROM heap ORDER BY md5(name) LIMIT 5",
    "INSERT INTO few_probes (id) VALUES (NULL), (-7)",
    "CREATE TABLE many_probes AS SELECT * FROM heap ORDER BY md5(name) LIMIT 300",
    "ANALYZE heap, few_probes, many_probes",
]


def sql_type(column: str) -> str:
    return COLUMNS[column].postgres_type.split("(")[0]


def columns_of(*types: str) -> list[str]:
    return [column for column in COLUMNS if sql_type(column) in types]


INTEGERS = columns_of("smallint", "integer", "bigint")
DECIMALS = columns_of("numeric")
REALS = columns_of("real", "double precision")
TEXTS = columns_of("text", "character varying")
DATES = columns_of("date")
MOMENTS = DATES + columns_of("timestamp without time zone", "timestamp with time zone")
ORDERED = [column for column in COLUMNS if column not in columns_of("boolean", "bytea")]
FAMILIES = [INTEGERS, INTEGERS, INTEGERS + DECIMALS, REALS, TEXTS, DATES, MOMENTS]
MODEST = ["id", "few", "many", "price", "c_tinyint"]

OPERATORS = ["=", "=", "<>", "<", "<=", ">", ">="]
COLLATIONS = ["", "", "", ' COLLATE "C"', " COLLATE english"]
ODD_NUMBERS = [
    *("0", "-1", "1::smallint", "32768", "2147483648", "-9223372036854775808", "0.5", "1e-30"),
    *("9223372036854775808", "1e38", "-1e60", "'NaN'::numeric", "'-Infinity'::numeric"),
    *("'-0'::float8", "'NaN'::real", "'Infinity'::float8", "0.1::real"),
]
ODD_MOMENTS = [
    f"{kind} '{text}'"
    for kind in ("date", "timestamp", "timestamptz")
    for text in ("infinity", "-infinity", "1970-01-01", "4000-01-01 BC", "200000-01-01")
] + ["date '5000000-01-01'", "now() - interval '30 years'", "current_date"]


class QueryGenerator:
    def __init__(self, rng: Random, rows: Sequence[Row]) -> None:
        self.rng = rng
        self.rows = rows

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def column(self) -> str:
        return self.rng.choice(list(KEY_COLUMNS if self.chance(0.25) else COLUMNS))

    def some_columns(self, most: int) -> list[str]:
        return list(dict.fromkeys(self.column() for _ in range(self.rng.randint(1, most))))

    def value(self, column: str) -> Any:
        if self.chance(0.2):
            return self.rng.choice(COLUMNS[column].edges)
        return self.rng.choice(self.rows)[list(COLUMNS).index(column)]

    def constant(self, column: str) -> str:
        """A value that the column has or, perhaps of another type, one that it nearly has."""
        exact = COLUMNS[column].constant(self.value(column))
        near = []
        if column in INTEGERS + DECIMALS:
            step = Decimal(self.rng.choice([-1, 1, 5])).scaleb(-self.rng.choice([0, 1, 3, 19]))
            near = [f"{exact}::numeric + {step:f}", self.rng.choice(ODD_NUMBERS)]
        elif column in REALS:
            near = [f"{exact}::float8", self.rng.choice(ODD_NUMBERS)]
        elif column in MOMENTS:
            step_text = self.rng.choice(["1 us", "-1 us", "1 ms", "12 h"])
            near = [f"{exact} + '{step_text}'::interval", f"{exact}::date"]
            near.append(self.rng.choice(ODD_MOMENTS))
        elif column in TEXTS:
            near = [f"left({exact}, -1)", f"{exact} || ' '", f"upper({exact})"]
        return f"({self.rng.choice(near)})" if near and self.chance(0.4) else exact

    def operand(self, expression: str) -> str:
        return self.rng.choice(
            [expression] * 4 + [f"(SELECT {expression})", f"stable({expression})"]
        )

    def pattern(self, column: str) -> str:
        text = self.value(column) or self.rng.choice(WORD_PARTS)
        parts = ["\\" + c if c in "%_\\" or self.chance(0.05) else c for c in text]
        for _ in range(self.rng.randint(0, 3)):
            start = self.rng.choice([0, self.rng.randint(0, len(parts))])
            if self.chance(0.3):
                parts[start : start + 1] = ["_"]
            else:
                parts[start : start + self.rng.choice([0, 1, 3, 8, 99])] = ["%"]
        return f"{literal(''.join(parts) + self.rng.choice(['', '%']))}::text"

    def like(self) -> str:
        column = self.rng.choice([*TEXTS, "word", "word"])
        operator = self.rng.choice(["LIKE", "LIKE", "NOT LIKE"])
        collation = self.rng.choice(COLLATIONS)
        return f"{column}{collation} {operator} {self.operand(self.pattern(column))}"

    def membership(self, column: str) -> str:
        values = [self.constant(column) for _ in range(self.rng.choice([1, 2, 3, 12]))]
        values += ["NULL"] * self.chance(0.15)
        if self.chance(0.5):
            return f"{column} {self.rng.choice(['IN', 'NOT IN'])} ({', '.join(values)})"
        array = f"ARRAY[{', '.join(values)}]"
        test = self.rng.choice(["= ANY", "= ANY", "<> ALL", "< ANY"])
        return f"{column} {test} ({self.rng.choice([array, f'stable({array})'])})"

    def comparison(self, column: str) -> str:
        operand = self.operand(self.constant(column))
        if column in TEXTS:
            column += self.rng.choice([*COLLATIONS, " COLLATE caseless"])
        left, right = self.rng.sample([column, operand], 2)
        return f"{left} {self.rng.choice(OPERATORS)} {right}"

    def leaf(self) -> str:
        column = self.column()
        kind = self.rng.randrange(12)
        if kind == 0:
            return self.rng.choice([f"{column} IS NULL", f"{column} IS NOT NULL", "c_boolean"])
        if kind == 1:
            left, right = self.rng.sample(self.rng.choice(FAMILIES), 2)
            return f"{left} {self.rng.choice(OPERATORS)} {right}"
        if kind == 2:
            return f"{column} BETWEEN {self.constant(column)} AND {self.constant(column)}"
        if kind <= 4:
            return self.like()
        return self.membership(column) if kind <= 6 else self.comparison(column)

    def condition(self, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.55):
            return self.leaf()
        junction = self.rng.choice([" AND ", " OR "])
        children = [self.condition(depth - 1) for _ in range(self.rng.randint(1, 3))]
        return f"{self.rng.choice(['', '', 'NOT '])}({junction.join(children)})"

    def optional_condition(self) -> str:
        return self.condition(1) if self.chance(0.5) else "true"

    def arithmetic(self, columns: Sequence[str], constants: Sequence[str], depth: int) -> str:
        if depth == 0 or self.chance(0.4):
            return self.rng.choice(constants if self.chance(0.15) else columns)
        left, right = (self.arithmetic(columns, constants, depth - 1) for _ in range(2))
        return f"({left} {self.rng.choice('+-*')} {right})"

    def aggregate(self, may_overflow: bool) -> str:
        kind = self.rng.randrange(8)
        function = self.rng.choice(["sum", "sum", "avg", "min", "max", "count"])
        if kind == 0:
            return self.rng.choice(["count(*)", f"count({self.column()})"])
        if kind <= 2:
            return f"{self.rng.choice(['min', 'max'])}({self.rng.choice(ORDERED)})"
        if kind == 3:
            reals = self.arithmetic(["quarters4::float8", "quarters8"], ["0.5::float8"], 1)
            return f"{function}({self.rng.choice([reals, reals, 'quarters4'])})"
        if kind == 4:
            return f"{function}({self.rng.choice(INTEGERS + DECIMALS)})"
        if kind == 5:
            columns = DECIMALS + [f"{column}::numeric" for column in INTEGERS]
            constants = ["1.0", "0.001", "1e20", "1e-30", "'NaN'::numeric"]
            return f"{function}({self.arithmetic(columns, constants, 2)})"
        columns = INTEGERS if may_overflow and self.chance(0.3) else MODEST
        return f"{function}({self.arithmetic(columns, ['1', '-3', '1.50'], 2)})"

    def aggregates(self, may_overflow: bool = False) -> str:
        return ", ".join(self.aggregate(may_overflow) for _ in range(self.rng.randint(1, 4)))

    def scan(self) -> str:
        return f"SELECT id, {', '.join(self.some_columns(2))} FROM @t WHERE {self.condition()}"

    def limited(self) -> str:
        """Any rows may come without ORDER BY, so they are only counted."""
        limit = f"LIMIT {self.rng.choice([1, 30, 700, 2500])} OFFSET {self.rng.choice([0, 0, 900])}"
        source = f"SELECT id FROM @t WHERE {self.optional_condition()}"
        if self.chance(0.25):
            return f"{source} ORDER BY id DESC {limit}"
        return f"SELECT count(DISTINCT id) FROM ({source} {limit}) AS some_rows"

    def total(self) -> str:
        results = self.aggregates(may_overflow=True)
        return f"SELECT {results} FROM @t WHERE {self.optional_condition()}"

    def summary(self) -> str:
        """What metadata may be able to answer."""
        column = self.rng.choice(ORDERED)
        results = self.rng.sample(
            ["count(*)", *(f"{f}({column})" for f in ("count", "min", "max"))], 2
        )
        where = self.rng.choice(["true", "p = 1", self.comparison(column), self.leaf()])
        return f"SELECT {', '.join(results)} FROM @t WHERE {where}"

    def grouped(self) -> str:
        keys = self.some_columns(3)
        expressions = ["few % 3", "left(word, 1)", "extract(year FROM c_date)", "c_int > many"]
        keys += self.rng.sample(expressions, self.chance(0.3))
        keys = keys[-1:] if self.chance(0.3) else keys
        having = self.rng.choice(["true", "true", "count(*) > 1", "sum(price) > 500"])
        return (
            f"SELECT {', '.join(keys)}, {self.aggregates()} FROM @t "
            f"WHERE {self.optional_condition()} GROUP BY {', '.join(keys)} HAVING {having}"
        )

    def join_columns(self) -> tuple[str, str]:
        column = self.rng.choice(["id", "name", self.column(), self.column()])
        return column, self.rng.choice(INTEGERS) if column in INTEGERS and self.chance(
            0.2
        ) else column

    def join(self) -> str:
        ours, theirs = self.join_columns()
        probes = self.rng.choice(["few_probes", "many_probes", "@t"])
        keys = f"SELECT {theirs} AS key FROM {probes} WHERE {self.optional_condition()}"
        rows = f"(SELECT * FROM @t WHERE {self.optional_condition()}) AS t"
        others = (
            f"SELECT FROM @t other WHERE {ours} = t.{theirs} AND few IS DISTINCT FROM t.id % 3 "
            f"AND {self.optional_condition()}"
        )
        source = self.rng.choice(
            [
                f"{rows} WHERE {ours} IN ({keys})",
                f"{rows} WHERE {ours} IN ({keys})",
                f"{rows} WHERE NOT EXISTS (SELECT FROM ({keys}) AS k WHERE key = {ours})",
                f"{rows} JOIN ({keys} AND id % 16 = 0) AS k ON key = {ours}",
                f"few_probes k LEFT JOIN {rows} ON k.{theirs} = t.{ours}",
                f"many_probes k LEFT JOIN {rows} ON k.{theirs} = t.{ours} AND k.id % 9 = 0",
                f"many_probes t WHERE t.id % 5 = 0 AND EXISTS ({others})",
                f"many_probes t WHERE t.id % 5 = 0 AND NOT EXISTS ({others})",
            ]
        )
        return f"SELECT count(*), sum(t.id), max(t.word) FROM {source}"

    def correlated(self) -> str:
        ours, theirs = self.join_columns()
        link = f"{ours} {self.rng.choice(OPERATORS)} probe.{theirs}"
        inner = self.rng.choice(
            [
                f"SELECT {self.aggregates()} FROM @t WHERE {link} AND {self.optional_condition()}",
                f"SELECT p, count(*), sum(price) FROM @t WHERE {link} GROUP BY p",
                f"SELECT id FROM @t WHERE {link} ORDER BY id LIMIT 2",
                f"SELECT sum(id) FROM @t WHERE id IN (SELECT id FROM many_probes WHERE {link})",
                f"SELECT sum(id) FROM @t WHERE {link} AND id IN (SELECT id FROM many_probes)",
            ]
        )
        return f"SELECT probe.id, found.* FROM few_probes probe, LATERAL ({inner}) AS found"

    def query(self) -> str:
        kinds = [self.scan] * 4 + [self.total, self.grouped, self.join] * 2
        return self.rng.choice([*kinds, self.limited, self.summary, self.correlated])()
