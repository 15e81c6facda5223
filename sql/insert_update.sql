-- INSERT, COPY and UPDATE, and DELETE by primary key.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (scalars, aggregated, dynamic_buckets, "empty$row_tracking", empty)
    FROM SERVER lake INTO scratch;
\set QUIET off

INSERT INTO events VALUES ('2024-01-06', 'us,ca', 61), ('2024-01-06', NULL, 62);
COPY events FROM stdin;
2024-01-06	eu	63
\.
SELECT * FROM events WHERE day = '2024-01-06' ORDER BY price;
SELECT * FROM paimon.last_commits();

-- New rows get the next row ids.
INSERT INTO empty VALUES (1, 'one'), (2, 'two');
INSERT INTO empty VALUES (3, 'three');
SELECT * FROM "empty$row_tracking" ORDER BY id;

-- Every value of every type survives the way out and back.
INSERT INTO scalars SELECT * FROM scalars;
SELECT id, count(*) FROM scalars GROUP BY id, scalars::text ORDER BY id;

-- With a primary key, an INSERT merges.
INSERT INTO orders VALUES (1, 1, 'replaced', 1, 'new'), (1, 10, 'revived', 10, 'new');
UPDATE orders SET price = price * 2 WHERE tenant_id = 1 AND id = 2 RETURNING *;
DELETE FROM orders WHERE tenant_id = 1 AND (id BETWEEN 4 AND 9 OR id BETWEEN 11 AND 20);
SELECT * FROM orders WHERE tenant_id = 1 ORDER BY id;
INSERT INTO aggregated VALUES (1, 10), (3, 1);
SELECT * FROM aggregated ORDER BY id;
UPDATE aggregated SET total = 0 WHERE id = 1;
DELETE FROM aggregated WHERE id = 2;
SELECT * FROM aggregated ORDER BY id;
INSERT INTO dynamic_buckets VALUES (3, 'back'), (7, 'replaced'), (11, 'new');
SELECT * FROM dynamic_buckets WHERE id IN (3, 7, 11) ORDER BY id;

\set QUIET on
CALL fails('INSERT INTO orders (tenant_id) VALUES (1)');
CALL fails('INSERT INTO orders VALUES (1, 1) ON CONFLICT DO NOTHING');
CALL fails('INSERT INTO scalars (id, c_tinyint) VALUES (6, 128)');
CALL fails('UPDATE orders SET id = 21 WHERE tenant_id = 1 AND id = 3');

\i :srcdir/sql/include/teardown.sql
