-- The tour that "make demo" gives. The psql variable "warehouse" names a scratch copy of the fixtures.
\set QUIET on
\pset footer off
\set SHOW_CONTEXT never

\echo '=== Connect to a warehouse that Java Paimon wrote ===\n'
\set ECHO queries
CREATE EXTENSION paimon_fdw;
CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
    OPTIONS (warehouse :'warehouse', updatable 'true');
IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO public;

\echo '\n=== Query: a primary-key table, merged as it is read ===\n'
SELECT tenant_id, count(*) AS orders, sum(price) FILTER (WHERE status = 'paid') AS paid
FROM orders GROUP BY tenant_id ORDER BY tenant_id;

\echo 'A lookup reads one bucket of one partition.\n'
EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF, SUMMARY OFF)
SELECT * FROM orders WHERE tenant_id = 123 AND id = 501;

\echo '=== Delete the rows that a PostgreSQL table lists, rewriting no data file ===\n'
CREATE TABLE takedowns (url text);
INSERT INTO takedowns VALUES ('https://example.com/7'), ('https://example.com/77');
SELECT * FROM paimon.delete_where('docs', $$url IN (SELECT url FROM takedowns)$$);
SELECT id, url FROM docs WHERE id BETWEEN 6 AND 8 ORDER BY id;

\echo '=== Rescale the one partition that has outgrown its buckets ===\n'
SELECT partition, buckets, record_count FROM paimon.partitions('orders') ORDER BY 1;
SELECT * FROM paimon.rescale('orders', bucket_num => 8, partition => 'tenant_id=123');
SELECT partition, buckets, record_count FROM paimon.partitions('orders') ORDER BY 1;

\echo '=== Expire old partitions, as if it were 5 January 2024 ===\n'
SELECT * FROM paimon.expire_partitions('events', expiration_time => '3 d',
                                       reference_time => '2024-01-05 00:00');

\echo 'Their files are still on disk, so one can be brought back.\n'
SELECT * FROM paimon.restore_partition('events', '{"day": "2024-01-01", "region": "us,ca"}');
SELECT day, array_agg(DISTINCT region) AS regions FROM events GROUP BY day ORDER BY day;

\echo 'That was a scratch copy. To query your own tables, read-only: make demo WAREHOUSE=/path'
