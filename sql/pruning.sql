-- What a scan skips, and that skipping it changes no answer.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (row_groups, append_dv) FROM SERVER lake INTO scratch;
SET max_parallel_workers_per_gather = 0;

-- Only what the scan can answer as PostgreSQL would is pushed into it.
EXPLAIN (COSTS OFF) SELECT id FROM row_groups WHERE id < 5 AND upper(label) = 'LABEL-1';

-- Partitions: 5 days of 3 regions, a manifest for each day
SELECT * FROM analyzed($$SELECT * FROM events$$);
SELECT * FROM analyzed($$SELECT * FROM events WHERE day = '2024-01-02' AND region = 'us'$$);

-- Buckets: each of tenant 123's two has ids on both sides of 501
SELECT * FROM analyzed($$SELECT * FROM orders WHERE tenant_id = 123 AND id = 501$$);
SET paimon_fdw.enable_bucket_pruning = off;
SELECT * FROM analyzed($$SELECT * FROM orders WHERE tenant_id = 123 AND id = 501$$);

-- Files: ids 1-10, 11-20 and 21-30
SELECT * FROM analyzed($$SELECT * FROM append_dv WHERE id > 20$$);
SET paimon_fdw.enable_file_pruning = off;
SELECT * FROM analyzed($$SELECT * FROM append_dv WHERE id > 20$$);

-- Row groups: ten of 100 ids
SELECT * FROM analyzed($$SELECT * FROM row_groups WHERE id BETWEEN 199 AND 200$$);
SET plan_cache_mode = force_generic_plan;
PREPARE some_ids(int[]) AS SELECT * FROM row_groups WHERE id = ANY ($1);
SELECT * FROM analyzed($$EXECUTE some_ids('{5, 505, 999}')$$);
SET paimon_fdw.enable_row_group_pruning = off;
SET paimon_fdw.enable_page_pruning = off;
SELECT * FROM analyzed($$SELECT * FROM row_groups WHERE id BETWEEN 199 AND 200$$);

-- Columns: of a group's two files, only the one that has the column
SELECT * FROM analyzed($$SELECT url FROM docs WHERE day = '2024-01-01'$$);
SELECT * FROM analyzed($$SELECT url, score FROM docs WHERE day = '2024-01-01'$$);

SET paimon_fdw.enable_filter_pushdown = off;
SELECT * FROM analyzed($$SELECT * FROM events WHERE day = '2024-01-02' AND region = 'us'$$);

\i :srcdir/sql/include/teardown.sql
