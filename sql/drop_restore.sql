-- Dropping and restoring partitions, and tags.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA shop LIMIT TO ("docs$row_tracking") FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (odd_partitions) FROM SERVER lake INTO scratch;

-- Each value is a partition of its own, and a result can be passed back in.
CREATE FUNCTION lost_with(target jsonb) RETURNS int[] LANGUAGE plpgsql AS $$
DECLARE
    lost int[];
BEGIN
    PERFORM paimon.drop_partition('odd_partitions', target);
    lost := ARRAY(SELECT generate_series(1, 10) EXCEPT SELECT id FROM odd_partitions);
    PERFORM paimon.restore_partition('odd_partitions', target);
    RETURN lost;
END
$$;
BEGIN;
SELECT partition, lost_with(partition) FROM paimon.partitions('odd_partitions') ORDER BY 2;
ROLLBACK;
SELECT file_changes();

SELECT * FROM paimon.drop_partition('events', '{"day": "2024-01-01", "region": "us,ca"}');
SELECT DISTINCT region FROM events WHERE day = '2024-01-01' ORDER BY 1;
SELECT * FROM paimon.drop_partition('events', 'day=2024-01-02');
SELECT * FROM paimon.drop_partition('events', 'day=2024-01-02', allow_prefix => true) ORDER BY 1;
SELECT count(*) FROM events;

-- A partition comes back with its row ids, its column files and its deleted rows.
CREATE TABLE original AS TABLE "docs$row_tracking";
SELECT paimon.create_tag('docs', 'before-drop');
SELECT * FROM paimon.restore_partition('docs', 'day=2024-01-01');
SELECT * FROM paimon.drop_partition('docs', 'day=2024-01-01');
SELECT count(*) FROM docs;
SELECT * FROM paimon.restore_partition('docs', 'day=2024-01-01', snapshot_id => 7);
SELECT * FROM paimon.restore_partition('docs', 'day=2024-01-01', snapshot_id => 6);
(TABLE original EXCEPT ALL TABLE "docs$row_tracking")
UNION ALL (TABLE "docs$row_tracking" EXCEPT ALL TABLE original);

-- Not if its files are gone.
SELECT * FROM in_warehouse('rm -r shop.db/events/day=2024-01-02/region=eu');
CALL fails($$SELECT paimon.restore_partition('events', 'day=2024-01-02,region=eu')$$);

-- Tags
SELECT paimon.create_tag('docs', 'first', snapshot_id => 1);
CREATE FOREIGN TABLE tagged (id bigint) SERVER lake OPTIONS (database 'shop', table 'docs', tag 'first');
SELECT count(*) FROM tagged;
CALL fails($$SELECT paimon.create_tag('docs', 'first')$$);
CALL fails($$SELECT paimon.create_tag('docs', 'a/b')$$);
CALL fails($$SELECT paimon.create_tag('docs', 'future', 99)$$);
SELECT paimon.delete_tag('docs', 'first');
CALL fails('SELECT count(*) FROM tagged');
BEGIN;
SELECT paimon.create_tag('docs', 'undone');
ROLLBACK;
SELECT * FROM in_warehouse('ls shop.db/docs/tag');

\i :srcdir/sql/include/teardown.sql
