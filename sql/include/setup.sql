\set ECHO none
-- Gives a test the schema "scratch", and the server "lake" on its own copy of the fixtures.
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS scratch CASCADE;
DROP SERVER IF EXISTS lake CASCADE;
RESET client_min_messages;
CREATE SCHEMA scratch;
SET search_path = scratch;
SET TimeZone = 'UTC';
SET DateStyle = 'ISO';
\pset null '(null)'

CREATE FUNCTION shell(command text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    CREATE TEMP TABLE shell_output (line text);
    EXECUTE format('COPY shell_output FROM PROGRAM %L', command);
    RETURN QUERY TABLE shell_output;
    DROP TABLE shell_output;
END
$$;

-- The copy goes through the connection: the server's user may be unable to read the source tree.
SELECT shell('mktemp -d "${TMPDIR:-/tmp}/paimon_regress.XXXXXX"') AS warehouse \gset
\set archive `tar -czf - -C :'srcdir'/test/fixtures/warehouse shop.db cases.db | base64 | tr -d '\n'`
\set unpack 'base64 -d | tar -xzf - -C "' :warehouse '"'
COPY (SELECT :'archive') TO PROGRAM :'unpack';
SET regress.warehouse = :'warehouse';
CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
    OPTIONS (warehouse :'warehouse', updatable 'true', writer_timezone 'UTC');

CREATE FUNCTION in_warehouse(command text) RETURNS SETOF text LANGUAGE sql
    AS $$ SELECT shell(format('cd "%s" && %s', current_setting('regress.warehouse'), command)) $$;

-- The files added since the last call, counted by kind. Those removed count as "gone".
CREATE TABLE known_files AS SELECT in_warehouse('find . -type f') AS path;
CREATE FUNCTION file_changes() RETURNS text LANGUAGE sql AS $$
    WITH present AS (SELECT in_warehouse('find . -type f') AS path),
    added AS (INSERT INTO known_files TABLE present EXCEPT TABLE known_files RETURNING path),
    gone AS (DELETE FROM known_files WHERE path NOT IN (TABLE present) RETURNING path),
    kinds AS (SELECT substring(path FROM '/([a-zA-Z]+)[^/]*$') AS kind FROM added
              UNION ALL SELECT 'gone' FROM gone)
    SELECT coalesce(string_agg(n || ' ' || kind, ', ' ORDER BY kind), 'none')
    FROM (SELECT kind, count(*) AS n FROM kinds GROUP BY kind) AS counted
$$;

-- EXPLAIN ANALYZE, as every version of PostgreSQL would print it.
CREATE FUNCTION analyzed(query text) RETURNS TABLE ("QUERY PLAN" text) LANGUAGE plpgsql AS $$
DECLARE
    line text;
BEGIN
    FOR line IN EXECUTE 'EXPLAIN (ANALYZE, BUFFERS OFF, COSTS OFF, TIMING OFF, SUMMARY OFF) ' || query
    LOOP
        RETURN QUERY SELECT replace(line, '.00 loops', ' loops');
    END LOOP;
END
$$;

-- Shows a statement's error with its SQLSTATE, and without what differs from run to run.
CREATE PROCEDURE fails(statement text) LANGUAGE plpgsql AS $$
DECLARE
    detail text;
    hint text;
BEGIN
    EXECUTE statement;
    RAISE WARNING 'the statement did not fail';
EXCEPTION WHEN OTHERS THEN
    GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
    RAISE NOTICE '% %', SQLSTATE, regexp_replace(
        concat_ws(E'\n', SQLERRM, 'DETAIL:  ' || nullif(detail, ''), 'HINT:  ' || nullif(hint, '')),
        '(/[^"]*paimon_regress\.\w+)|[0-9a-f-]{36}(?=-\d)', '...', 'g');
END
$$;
\set ECHO all
