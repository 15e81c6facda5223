-- paimon.rescale().
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (orders) FROM SERVER lake INTO scratch;
CREATE TABLE original AS TABLE orders;
CREATE VIEW differences AS
    SELECT count(*) AS differences
    FROM ((TABLE orders EXCEPT ALL TABLE original)
          UNION ALL (TABLE original EXCEPT ALL TABLE orders)) AS rows;
CREATE VIEW layout AS
    SELECT partition, buckets, record_count, file_count FROM paimon.partitions('orders') ORDER BY 1;
TABLE layout;

SELECT * FROM paimon.rescale('orders', 8, 'tenant_id=123', dry_run => true);
SELECT file_changes();

-- Only that partition is written, and a schema in which Java checks the counts.
SELECT * FROM paimon.rescale('orders', bucket_num => 8, partition => 'tenant_id=123');
SELECT * FROM paimon.last_commits();
SELECT file_changes();
TABLE layout;
TABLE differences;

-- Lookups and writes go by each partition's own count.
SELECT count(*) FROM original AS o
WHERE price = (SELECT price FROM orders WHERE tenant_id = o.tenant_id AND id = o.id);
BEGIN;
INSERT INTO orders SELECT * FROM original WHERE id <= 20;
TABLE differences;
ROLLBACK;

-- Nothing to do, no snapshot.
SET client_min_messages = error;
SELECT * FROM paimon.rescale('orders', 8, '{"tenant_id": 123}');
SELECT file_changes();

BEGIN;
SELECT * FROM paimon.rescale('orders', 1, 'tenant_id=1');
TABLE layout;
ROLLBACK;
SELECT file_changes();

-- Without arguments, every partition goes back to the table's own count.
RESET client_min_messages;
SELECT * FROM paimon.rescale('orders') ORDER BY 1;
TABLE layout;
TABLE differences;

\i :srcdir/sql/include/teardown.sql
