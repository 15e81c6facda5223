-- Primary-key tables show one version of each key.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (orders) FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (aggregated, dynamic_buckets) FROM SERVER lake INTO scratch;

-- Every third order was paid, and then every tenth deleted.
CREATE VIEW model (tenant_id, id, customer, price, status) AS
    SELECT tenant_id, id, 'customer-' || id % 7, id * 1.25,
           CASE id % 3 WHEN 0 THEN 'paid' ELSE 'new' END
    FROM (VALUES (1, 20), (2, 20), (123, 1000)) AS tenants (tenant_id, size),
         generate_series(1, size) AS id
    WHERE id % 10 <> 0;
(TABLE orders EXCEPT ALL TABLE model) UNION ALL (TABLE model EXCEPT ALL TABLE orders);
SELECT * FROM orders WHERE tenant_id = 1 AND id BETWEEN 8 AND 12 ORDER BY id;
SELECT count(*) FROM orders;

-- A condition must not bring back a version that a later one replaced.
SELECT id FROM orders WHERE tenant_id = 1 AND status = 'new' AND id IN (2, 3, 10);
SELECT count(*) FROM orders WHERE status = 'void';

CREATE FOREIGN TABLE before_deletes (status text) SERVER lake
    OPTIONS (database 'shop', table 'orders', snapshot_id '2');
SELECT status, count(*) FROM before_deletes GROUP BY status ORDER BY status;

SELECT * FROM aggregated ORDER BY id;
SELECT id FROM aggregated WHERE total = 5;
SELECT * FROM dynamic_buckets ORDER BY id;

\i :srcdir/sql/include/teardown.sql
