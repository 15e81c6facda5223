-- Every scalar type. Row 1 is ordinary, 2 is low, 3 is high, 4 is peculiar, and 5 is NULL.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA cases LIMIT TO (scalars, bad_text, nested, blobs) FROM SERVER lake INTO scratch;
SELECT attname, format_type(atttypid, atttypmod), attnotnull
FROM pg_attribute WHERE attrelid = 'scalars'::regclass AND attnum > 0 ORDER BY attnum;

SELECT c_boolean, c_tinyint, c_smallint, c_int, c_bigint, c_float, c_double FROM scalars ORDER BY id;
SELECT c_decimal9, c_decimal18, c_decimal38 FROM scalars ORDER BY id;
SELECT c_char, quote_literal(c_varchar) AS c_varchar, c_string FROM scalars ORDER BY id;
SELECT c_binary, c_varbinary, substr(c_bytes, 1, 4), length(c_bytes) FROM scalars ORDER BY id;
SELECT c_date, c_time FROM scalars ORDER BY id;

-- Nanoseconds are cut towards the past.
SELECT c_timestamp3, c_timestamp6, c_timestamp9 FROM scalars ORDER BY id;
SELECT c_instant3, c_instant6, c_instant9 FROM scalars ORDER BY id;
SET TimeZone = 'Asia/Tokyo';
SELECT c_timestamp6, c_instant6 FROM scalars WHERE id = 1;

-- Each comparison with each value finds the rows that it finds in a heap table. The output above
-- fixes the values that it is filled with.
CREATE TABLE heap AS TABLE scalars;
CREATE FUNCTION ids(relation regclass, condition text) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    result int[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT id FROM %s WHERE %s ORDER BY id)', relation, condition)
        INTO result;
    RETURN result;
END
$$;
SELECT count(*) AS compared,
       array_agg(condition) FILTER (WHERE ids('scalars', condition) <> ids('heap', condition)) AS wrong
FROM heap, jsonb_each_text(to_jsonb(heap)), unnest('{<, <=, =, <>, >=, >}'::text[]) AS operator,
     format('%I %s %L', key, operator, value) AS condition;

SELECT id, content FROM blobs ORDER BY id;

-- What text cannot hold is an error only in the rows returned, and can be read as bytea.
CALL fails('SELECT invalid_utf8 FROM bad_text');
CALL fails('SELECT with_nul FROM bad_text');
SELECT * FROM bad_text WHERE id <> 2 ORDER BY id;
ALTER FOREIGN TABLE bad_text ALTER invalid_utf8 TYPE bytea, ALTER with_nul TYPE bytea;
SELECT * FROM bad_text WHERE id = 2;

-- NULL, empty and a NULL inside stay apart.
SELECT * FROM nested ORDER BY id;
SELECT id FROM nested WHERE numbers = '{1,2}' OR counts = '{}' OR point IS NULL ORDER BY id;
SELECT count(numbers), count(counts), count(point) FROM nested;

\i :srcdir/sql/include/teardown.sql
