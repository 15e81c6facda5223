\echo Use "ALTER EXTENSION paimon_fdw UPDATE TO '0.2'" to load this file. \quit

CREATE FUNCTION paimon.jobs(relation regclass)
    RETURNS TABLE (commit_user text, kind text, last_snapshot_id bigint,
                   last_commit_time timestamptz)
    AS 'MODULE_PATHNAME', 'paimon_jobs' LANGUAGE C ROWS 2;
COMMENT ON FUNCTION paimon.jobs IS 'lists the streaming jobs that have committed to a table';

CREATE FUNCTION paimon.confirm_checkpoint(
    relation regclass, commit_user text, checkpoint_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false, OUT checkpoint_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_confirm_checkpoint' LANGUAGE C;
COMMENT ON FUNCTION paimon.confirm_checkpoint
    IS 'records in a new snapshot that a streaming job has committed a checkpoint';

CREATE FUNCTION paimon.capabilities(relation regclass)
    RETURNS TABLE (operation text, allowed boolean, reason text, remedy text)
    AS 'MODULE_PATHNAME', 'paimon_capabilities' LANGUAGE C ROWS 15;
COMMENT ON FUNCTION paimon.capabilities IS 'tells which operations a table takes, and why not';

CREATE FUNCTION paimon.expire_partitions(
    relation regclass, expiration_time interval, expire_strategy text DEFAULT NULL,
    timestamp_formatter text DEFAULT NULL, timestamp_pattern text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_expire_partitions' LANGUAGE C ROWS 100;
COMMENT ON FUNCTION paimon.expire_partitions(
    regclass, interval, text, text, text, int, timestamptz, boolean, boolean)
    IS 'drops the partitions that are older than a given age';

-- These gain the argument "force".

DROP FUNCTION paimon.drop_partition(regclass, text, boolean, boolean);
CREATE FUNCTION paimon.drop_partition(
    relation regclass, partition text, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.drop_partition(regclass, text, boolean, boolean, boolean)
    IS 'drops a partition, and keeps its files until snapshots expire';

DROP FUNCTION paimon.restore_partition(regclass, text, bigint, boolean);
CREATE FUNCTION paimon.restore_partition(
    relation regclass, partition text, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.restore_partition(regclass, text, bigint, boolean, boolean)
    IS 'brings a partition back from an earlier snapshot';

DROP FUNCTION paimon.drop_partition(regclass, jsonb, boolean, boolean);
CREATE FUNCTION paimon.drop_partition(
    relation regclass, partition jsonb, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.drop_partition(regclass, jsonb, boolean, boolean, boolean)
    IS 'drops a partition, and keeps its files until snapshots expire';

DROP FUNCTION paimon.restore_partition(regclass, jsonb, bigint, boolean);
CREATE FUNCTION paimon.restore_partition(
    relation regclass, partition jsonb, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.restore_partition(regclass, jsonb, bigint, boolean, boolean)
    IS 'brings a partition back from an earlier snapshot';

DROP FUNCTION paimon.expire_snapshots;
CREATE FUNCTION paimon.expire_snapshots(
    relation regclass, older_than timestamptz DEFAULT NULL, retain_min int DEFAULT NULL,
    retain_max int DEFAULT NULL, max_deletes int DEFAULT NULL, dry_run boolean DEFAULT false,
    force boolean DEFAULT false)
    RETURNS TABLE (snapshots_removed bigint, files_removed bigint, bytes_removed bigint,
                   pinned_bytes bigint, pinned_by text[])
    AS 'MODULE_PATHNAME', 'paimon_expire_snapshots' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.expire_snapshots IS
    'removes old snapshots, and the files that only they need, for good';
