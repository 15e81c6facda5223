-- Cancelling stops a scan or a change, and leaves nothing behind.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
\set VERBOSITY terse

-- This would scan the table some 800 million times, so the length of the timeout does not matter.
BEGIN;
SET LOCAL statement_timeout = '100ms';
SELECT count(*) FROM orders AS a, orders AS b, orders AS c
WHERE (SELECT max(price) FROM orders WHERE id > a.id + b.id - c.id) < 0;
ROLLBACK;

-- These cancel themselves when they are halfway.
CREATE FUNCTION cancel_if(due boolean) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF due THEN
        PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(600);
    END IF;
    RETURN true;
END
$$;
SELECT * FROM paimon.delete_where('docs', 'cancel_if(id = 60)');
INSERT INTO orders SELECT 7, n FROM generate_series(1, 20000) AS n WHERE cancel_if(n = 10000);
SELECT file_changes();

BEGIN;
DELETE FROM docs WHERE id = 0;
SAVEPOINT before_cancel;
DELETE FROM docs WHERE cancel_if(id = 60);
ROLLBACK TO before_cancel;
COMMIT;
SELECT count(*), min(id) FROM docs;
SELECT count(*) FROM orders;

\i :srcdir/sql/include/teardown.sql
