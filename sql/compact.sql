-- paimon.compact() and materialize_deletion_vectors().
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (orders, docs) FROM SERVER lake INTO scratch;
CREATE TABLE original AS TABLE orders;

SELECT partition, files_before, files_after, rows_before, rows_after
FROM paimon.compact('orders', dry_run => true);
SELECT file_changes();

SELECT partition, files_before, files_after, rows_before, rows_after
FROM paimon.compact('orders', 'tenant_id=123');
SELECT * FROM paimon.last_commits();
SELECT count(*) AS differences
FROM ((TABLE orders EXCEPT ALL TABLE original)
      UNION ALL (TABLE original EXCEPT ALL TABLE orders)) AS rows;
SELECT file_changes();

-- Nothing to do, no snapshot.
SELECT * FROM paimon.compact('orders', '{"tenant_id": 123}'::jsonb);
SELECT file_changes();

DELETE FROM docs WHERE url = 'https://example.com/7';
SELECT count(*) FROM docs;
SELECT partition, rows_before, rows_after FROM paimon.materialize_deletion_vectors('docs');
SELECT count(*) FROM docs;

-- A table without a snapshot.
SELECT paimon.create_table('lake', 'shop', 'empty', 'n int');
SELECT * FROM paimon.compact('empty');

CALL fails($$SELECT paimon.compact('orders', 'tenant_id=404')$$);
CALL fails($$SELECT paimon.compact('orders', '')$$);
CALL fails($$SELECT paimon.compact('orders', dry_run => NULL)$$);
CALL fails($$SELECT paimon.compact('original')$$);
CALL fails($$DELETE FROM orders; SELECT paimon.compact('orders')$$);

\i :srcdir/sql/include/teardown.sql
