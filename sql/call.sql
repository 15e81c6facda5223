-- The procedures of paimon_sys, under Paimon's argument names.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;

CALL paimon_sys.data_evolution_delete("table" => 'docs', "where" => 'id < 5', dry_run => true);
CALL paimon_sys.rescale("table" => 'orders', bucket_num => 4, partition => 'tenant_id=1', dry_run => true);
CALL paimon_sys.expire_partitions("table" => 'events', expiration_time => '1 d',
    reference_time => '2024-01-03Z', dry_run => true);
SELECT file_changes();

CALL paimon_sys.data_evolution_delete('scratch.docs', 'id IN (TABLE listed)',
    source_sql => ARRAY['CREATE TEMP VIEW listed AS VALUES (1), (99)']);
SELECT count(*) FROM docs;

CALL paimon_sys.rescale('orders', 4, 'tenant_id=1');
SELECT partition, buckets FROM paimon.partitions('orders') ORDER BY 1;

-- By position, the order is Paimon's: formatter, pattern, strategy.
CALL paimon_sys.expire_partitions('events', '1 d', 'yyyy-MM-dd', '$day', 'values-time',
    reference_time => '2024-01-03Z');
CALL paimon_sys.expire_partitions('events', '1 d', reference_time => '2024-01-03Z');
SELECT min(day) FROM events;

CALL fails($$CALL paimon_sys.rescale('absent', 4)$$);
CALL paimon_sys.data_evolution_delete('docs', 'true', ARRAY[$$SELECT 'secret'::int$$]);

\i :srcdir/sql/include/teardown.sql
