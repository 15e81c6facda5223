-- Each mistake is named, with its remedy, and changes nothing.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases FROM SERVER lake INTO scratch;

-- Missing tables, and tables of the wrong kind
CREATE FOREIGN TABLE absent (id int) SERVER lake OPTIONS (database 'shop');
CALL fails('TABLE absent');
ALTER FOREIGN TABLE absent OPTIONS (table 'docs', snapshot_id '99');
CALL fails('TABLE absent');
ALTER FOREIGN TABLE absent OPTIONS (DROP snapshot_id, ADD branch 'absent');
CALL fails('TABLE absent');
CREATE TABLE heap (id int);
CALL fails($$SELECT paimon.partitions('heap')$$);
CALL fails($$SELECT paimon.partitions(NULL)$$);
CALL fails('DELETE FROM docs_no_dv');
CALL fails($$SELECT paimon.delete_where('orders', 'true')$$);
CALL fails($$SELECT paimon.rescale('events', 4)$$);
CALL fails($$SELECT paimon.rescale('dynamic_buckets', 4)$$);
CALL fails($$SELECT paimon.expire_partitions('scalars', '1 d')$$);

-- Predicates
CALL fails($$SELECT paimon.delete_where('docs', ' ')$$);
CALL fails($$SELECT paimon.delete_where('docs', NULL)$$);
CALL fails($$SELECT paimon.delete_where('docs', 'true; DROP TABLE heap')$$);
CALL fails($$SELECT paimon.delete_where('docs', 'true RETURNING id')$$);
SELECT paimon.delete_where('docs', 'ulr IS NULL');
CALL fails($$SELECT paimon.delete_where('docs', '1 / (id - 99) = 0')$$);
CALL fails($$SELECT paimon.delete_where('docs', 'true', ARRAY[''])$$);
CALL fails($$SELECT paimon.delete_where('docs', 'true', dry_run => NULL)$$);

-- Partitions
CALL fails($$SELECT paimon.rescale('orders', 0)$$);
CALL fails($$SELECT paimon.rescale('orders', 4, 'tenant=1')$$);
CALL fails($$SELECT paimon.rescale('orders', 4, 'tenant_id=one')$$);
CALL fails($$SELECT paimon.rescale('orders', 4, 'tenant_id=7')$$);
CALL fails($$SELECT paimon.rescale('orders', 4, '')$$);
CALL fails($$SELECT paimon.drop_partition('events', '{}', allow_prefix => true)$$);
CALL fails($$SELECT paimon.drop_partition('events', NULL, allow_prefix => true)$$);
CALL fails($$SELECT paimon.drop_partition('events', 'day=2024-01-01,region=us,ca')$$);
CALL fails($$SELECT paimon.drop_partition('events', 'day=2024-01-01,day=2024-01-02')$$);
CALL fails($$SELECT paimon.drop_partition('events', 'day=2024-01-01/region=eu')$$);
CALL fails($$SELECT paimon.compact('events', 'day=2024-01-01 AND region=eu')$$);

-- Definitions
CALL fails($$SELECT paimon.create_table('lake', 'shop', 'made', 'name STRING')$$);
CALL fails($$SELECT paimon.create_table('lake', 'shop', 'made', 'ID int', '{ID}')$$);
SELECT paimon.set_options('orders', '{"Bucket": 4, " write_only": true, "Owner": "me"}', dry_run => true);
CALL paimon_sys.rescale('orders', partition => 'tenant_id=1');

-- Expiration
CALL fails($$SELECT paimon.expire_partitions('events')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '30')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '-1 d')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '1 month')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '1 d', 'oldest')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '1 d', timestamp_formatter => 'YYYY-ww')$$);
CALL fails($$SELECT paimon.expire_partitions('events', '1 d', max_expires => 0)$$);
CALL fails($$SELECT paimon.expire_partitions('events', '1 d', reference_time => 'infinity')$$);
SELECT file_changes();

-- Truncated and missing files
SELECT * FROM in_warehouse('for f in cases.db/row_groups/bucket-0/* cases.db/append_dv/index/* '
    'cases.db/scalars/snapshot/snapshot-1; do head -c 20 $f >cut && mv cut $f; done; '
    'rm cases.db/MixedCase/bucket-0/*');
CALL fails('TABLE row_groups');
CALL fails('DELETE FROM append_dv WHERE id = 1');
CALL fails('TABLE scalars');
CALL fails('TABLE "MixedCase"');
SELECT file_changes();

\i :srcdir/sql/include/teardown.sql
