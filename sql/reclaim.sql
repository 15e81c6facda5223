-- Expiring snapshots and removing orphan files.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;

-- By default a table keeps ten snapshots.
SELECT * FROM paimon.expire_snapshots('events');

SELECT paimon.create_tag('events', 'first', 1);
SELECT count(*) FROM paimon.expire_partitions('events', '3 d', reference_time => '2024-01-06');
SELECT file_changes();
SELECT snapshots_removed, files_removed, pinned_by
FROM paimon.expire_snapshots('events', retain_max => 1, dry_run => true);
SELECT file_changes();
SELECT snapshots_removed, files_removed, pinned_by
FROM paimon.expire_snapshots('events', retain_max => 1, max_deletes => 2);
SELECT snapshots_removed, files_removed, pinned_by
FROM paimon.expire_snapshots('events', retain_max => 1);
SELECT file_changes();

-- What only a deleted tag kept is an orphan.
SELECT paimon.delete_tag('events', 'first');
SELECT regexp_replace(path, '-[0-9a-f-]{36}-\d', '') AS path
FROM paimon.remove_orphan_files('events', older_than => now()) ORDER BY 1;
SELECT file_changes();
SELECT min(day), count(*) FROM events;

-- Neither can be rolled back, so only a dry run may be part of something larger.
BEGIN;
SELECT paimon.expire_snapshots('docs', retain_max => 1);
ROLLBACK;
BEGIN READ ONLY;
SELECT count(*) FROM paimon.remove_orphan_files('docs', dry_run => true);
SELECT paimon.remove_orphan_files('docs');
ROLLBACK;
SELECT paimon.delete_where('docs', 'id = 0'), paimon.remove_orphan_files('docs', now());
SET default_transaction_read_only = on;
SELECT paimon.expire_snapshots('docs', retain_max => 1);
RESET default_transaction_read_only;

CALL fails($$SELECT paimon.remove_orphan_files('docs', now() + '1 hour')$$);
CALL fails($$SELECT paimon.expire_snapshots('docs', retain_min => 0)$$);
CALL fails($$SELECT paimon.expire_snapshots('docs', retain_min => 3, retain_max => 2)$$);

CREATE FOREIGN TABLE old_docs (id bigint)
    SERVER lake OPTIONS (database 'shop', table 'docs', snapshot_id '1');
SELECT paimon.expire_snapshots('old_docs', retain_max => 1);

CREATE ROLE regress_paimon_reclaimer;
GRANT USAGE ON SCHEMA scratch TO regress_paimon_reclaimer;
GRANT ALL ON docs TO regress_paimon_reclaimer;
SET ROLE regress_paimon_reclaimer;
SELECT paimon.expire_snapshots('docs', retain_max => 1);
SELECT paimon.remove_orphan_files('docs', dry_run => true);
RESET ROLE;
DROP OWNED BY regress_paimon_reclaimer;
DROP ROLE regress_paimon_reclaimer;
SELECT file_changes();

\i :srcdir/sql/include/teardown.sql
