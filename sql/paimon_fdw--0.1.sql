\echo Use "CREATE EXTENSION paimon_fdw" to load this file. \quit

CREATE SCHEMA paimon;
COMMENT ON SCHEMA paimon IS 'functions on Apache Paimon tables';
CREATE SCHEMA paimon_sys;
COMMENT ON SCHEMA paimon_sys IS 'procedures on Apache Paimon tables, under Paimon''s own names';

-- Each function checks the caller's rights on the table that it is given.
GRANT USAGE ON SCHEMA paimon, paimon_sys TO PUBLIC;

CREATE FUNCTION paimon.fdw_handler() RETURNS fdw_handler
    AS 'MODULE_PATHNAME', 'paimon_fdw_handler' LANGUAGE C STRICT;
COMMENT ON FUNCTION paimon.fdw_handler IS 'the handler of the wrapper paimon_fdw';

CREATE FUNCTION paimon.fdw_validator(text[], oid) RETURNS void
    AS 'MODULE_PATHNAME', 'paimon_fdw_validator' LANGUAGE C STRICT;
COMMENT ON FUNCTION paimon.fdw_validator IS 'checks the options of the wrapper paimon_fdw';

CREATE FOREIGN DATA WRAPPER paimon_fdw HANDLER paimon.fdw_handler VALIDATOR paimon.fdw_validator;
COMMENT ON FOREIGN DATA WRAPPER paimon_fdw IS 'Apache Paimon tables';

-- Deleting

CREATE FUNCTION paimon.delete_where(
    relation regclass, predicate text, source_sql text[] DEFAULT NULL,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (deleted_rows bigint, files_touched bigint, base_snapshot_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_delete_where' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.delete_where
    IS 'deletes the rows that match a predicate, by deletion vectors';

-- What delete_where builds its search from. These are not for direct use.

CREATE FUNCTION paimon.row_id(tid) RETURNS bigint
    AS 'MODULE_PATHNAME', 'paimon_row_id' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION paimon.row_id IS 'internal: the address of a row, from its ctid';

CREATE FUNCTION paimon.row_set_add(internal, tid) RETURNS internal
    AS 'MODULE_PATHNAME', 'paimon_row_set_add' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION paimon.row_set_add IS 'internal: the transition function of row_set';

CREATE FUNCTION paimon.row_set_combine(internal, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'paimon_row_set_combine' LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION paimon.row_set_combine IS 'internal: the combine function of row_set';

CREATE FUNCTION paimon.row_set_serialize(internal) RETURNS bytea
    AS 'MODULE_PATHNAME', 'paimon_row_set_serialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION paimon.row_set_serialize
    IS 'internal: the serial and final function of row_set';

CREATE FUNCTION paimon.row_set_deserialize(bytea, internal) RETURNS internal
    AS 'MODULE_PATHNAME', 'paimon_row_set_deserialize' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION paimon.row_set_deserialize IS 'internal: the deserial function of row_set';

CREATE AGGREGATE paimon.row_set(tid) (
    SFUNC = paimon.row_set_add, STYPE = internal, FINALFUNC = paimon.row_set_serialize,
    COMBINEFUNC = paimon.row_set_combine, SERIALFUNC = paimon.row_set_serialize,
    DESERIALFUNC = paimon.row_set_deserialize, PARALLEL = SAFE);
COMMENT ON AGGREGATE paimon.row_set(tid) IS 'internal: collects the rows that delete_where finds';

-- Partitions. Each function that takes one has a form for text and a form for jsonb.

CREATE FUNCTION paimon.partitions(relation regclass)
    RETURNS TABLE (partition jsonb, buckets int, record_count bigint, file_count bigint,
                   bytes bigint, max_bucket_bytes bigint, last_update_time timestamptz,
                   partition_time timestamp)
    AS 'MODULE_PATHNAME', 'paimon_partitions' LANGUAGE C;
COMMENT ON FUNCTION paimon.partitions
    IS 'lists the partitions of a table, with their buckets and sizes';

CREATE FUNCTION paimon.rescale(
    relation regclass, bucket_num int DEFAULT NULL, partition text DEFAULT NULL,
    force boolean DEFAULT false, dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, old_buckets int, new_buckets int, row_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_rescale' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.rescale(regclass, int, text, boolean, boolean)
    IS 'rewrites a partition with another number of buckets';

CREATE FUNCTION paimon.rescale(
    relation regclass, bucket_num int, partition jsonb, force boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, old_buckets int, new_buckets int, row_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_rescale' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.rescale(regclass, int, jsonb, boolean, boolean)
    IS 'rewrites a partition with another number of buckets';

CREATE FUNCTION paimon.expire_partitions(
    relation regclass, expiration_time text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    timestamp_formatter text DEFAULT NULL, timestamp_pattern text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_expire_partitions' LANGUAGE C ROWS 100;
COMMENT ON FUNCTION paimon.expire_partitions
    IS 'drops the partitions that are older than a given age';

CREATE FUNCTION paimon.drop_partition(
    relation regclass, partition text, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.drop_partition(regclass, text, boolean, boolean)
    IS 'drops a partition, and keeps its files until snapshots expire';

CREATE FUNCTION paimon.drop_partition(
    relation regclass, partition jsonb, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.drop_partition(regclass, jsonb, boolean, boolean)
    IS 'drops a partition, and keeps its files until snapshots expire';

CREATE FUNCTION paimon.restore_partition(
    relation regclass, partition text, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.restore_partition(regclass, text, bigint, boolean)
    IS 'brings a partition back from an earlier snapshot';

CREATE FUNCTION paimon.restore_partition(
    relation regclass, partition jsonb, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.restore_partition(regclass, jsonb, bigint, boolean)
    IS 'brings a partition back from an earlier snapshot';

-- Compacting

CREATE FUNCTION paimon.compact(
    relation regclass, partition text DEFAULT NULL, force boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, files_before bigint, files_after bigint, rows_before bigint,
                   rows_after bigint, bytes_before bigint, bytes_after bigint)
    AS 'MODULE_PATHNAME', 'paimon_compact' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION paimon.compact(regclass, text, boolean, boolean)
    IS 'merges the sorted runs, small files and column files of a Paimon table';

CREATE FUNCTION paimon.compact(
    relation regclass, partition jsonb, force boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, files_before bigint, files_after bigint, rows_before bigint,
                   rows_after bigint, bytes_before bigint, bytes_after bigint)
    AS 'MODULE_PATHNAME', 'paimon_compact' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION paimon.compact(regclass, jsonb, boolean, boolean)
    IS 'merges the sorted runs, small files and column files of a Paimon table';

CREATE FUNCTION paimon.materialize_deletion_vectors(
    relation regclass, partition text DEFAULT NULL, force boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, files_before bigint, files_after bigint, rows_before bigint,
                   rows_after bigint, bytes_before bigint, bytes_after bigint)
    AS 'MODULE_PATHNAME', 'paimon_materialize_deletion_vectors' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION paimon.materialize_deletion_vectors(regclass, text, boolean, boolean)
    IS 'rewrites the files of a Paimon table that hold deleted rows, without those';

CREATE FUNCTION paimon.materialize_deletion_vectors(
    relation regclass, partition jsonb, force boolean DEFAULT false,
    dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, files_before bigint, files_after bigint, rows_before bigint,
                   rows_after bigint, bytes_before bigint, bytes_after bigint)
    AS 'MODULE_PATHNAME', 'paimon_materialize_deletion_vectors' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION paimon.materialize_deletion_vectors(regclass, jsonb, boolean, boolean)
    IS 'rewrites the files of a Paimon table that hold deleted rows, without those';

-- Snapshots

CREATE FUNCTION paimon.create_tag(
    relation regclass, tag text, snapshot_id bigint DEFAULT NULL, dry_run boolean DEFAULT false,
    OUT snapshot_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_create_tag' LANGUAGE C;
COMMENT ON FUNCTION paimon.create_tag
    IS 'names a snapshot, which keeps its files from being removed';

CREATE FUNCTION paimon.delete_tag(
    relation regclass, tag text, dry_run boolean DEFAULT false, OUT snapshot_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_delete_tag' LANGUAGE C;
COMMENT ON FUNCTION paimon.delete_tag IS 'deletes a tag';

CREATE FUNCTION paimon.expire_snapshots(
    relation regclass, older_than timestamptz DEFAULT NULL, retain_min int DEFAULT NULL,
    retain_max int DEFAULT NULL, max_deletes int DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS TABLE (snapshots_removed bigint, files_removed bigint, bytes_removed bigint,
                   pinned_bytes bigint, pinned_by text[])
    AS 'MODULE_PATHNAME', 'paimon_expire_snapshots' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.expire_snapshots IS
    'removes old snapshots, and the files that only they need, for good';

CREATE FUNCTION paimon.remove_orphan_files(
    relation regclass, older_than timestamptz DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS TABLE (path text, bytes bigint, modified_at timestamptz)
    AS 'MODULE_PATHNAME', 'paimon_remove_orphan_files' LANGUAGE C;
COMMENT ON FUNCTION paimon.remove_orphan_files IS
    'removes the old files of a table that no snapshot, tag or branch needs, for good';

CREATE FUNCTION paimon.last_commits()
    RETURNS TABLE (table_name text, snapshot_id bigint, commit_kind text)
    AS 'MODULE_PATHNAME', 'paimon_last_commits' LANGUAGE C ROWS 1;
COMMENT ON FUNCTION paimon.last_commits
    IS 'lists the snapshots that this connection''s last writing transaction published';

-- The parameters are those of src/base/progress.c.
CREATE VIEW paimon.progress AS
    SELECT pid, relid::regclass AS relation,
           CASE param18 WHEN 1 THEN 'rescale' WHEN 2 THEN 'write' WHEN 3 THEN 'compact'
                        WHEN 4 THEN 'materialize_deletion_vectors'
                        WHEN 5 THEN 'expire_snapshots' WHEN 6 THEN 'remove_orphan_files'
           END AS operation,
           param19 AS steps_done, nullif(param20, 0) AS steps_total
    FROM pg_catalog.pg_stat_get_progress_info('COPY')
    WHERE param18 <> 0
      AND datid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = current_database());
COMMENT ON VIEW paimon.progress
    IS 'the long changes to Paimon tables that are running in this database';
GRANT SELECT ON paimon.progress TO PUBLIC;

-- Procedures. CALL returns no rows, so they report by NOTICE. They resolve "table" by the caller's
-- search_path.

CREATE PROCEDURE paimon_sys.data_evolution_delete(
    "table" text, "where" text, source_sql text[] DEFAULT NULL, dry_run boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    result record;
BEGIN
    SELECT * INTO result
    FROM paimon.delete_where("table"::pg_catalog.regclass, "where", source_sql, dry_run);
    RAISE NOTICE '% % % in % %', CASE WHEN dry_run THEN 'would delete' ELSE 'deleted' END,
        result.deleted_rows, CASE result.deleted_rows WHEN 1 THEN 'row' ELSE 'rows' END,
        result.files_touched, CASE result.files_touched WHEN 1 THEN 'file' ELSE 'files' END;
END
$$;
COMMENT ON PROCEDURE paimon_sys.data_evolution_delete IS 'paimon.delete_where, for CALL';

CREATE PROCEDURE paimon_sys.rescale(
    "table" text, bucket_num int DEFAULT NULL, partition text DEFAULT NULL,
    force boolean DEFAULT false, dry_run boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    result record;
BEGIN
    FOR result IN
        SELECT *
        FROM paimon.rescale("table"::pg_catalog.regclass, bucket_num, $3, force, dry_run)
    LOOP
        IF result.old_buckets = result.new_buckets AND force IS NOT TRUE THEN
            RAISE NOTICE '% already has % buckets', result.partition, result.new_buckets;
        ELSE
            RAISE NOTICE '% % from % to % buckets',
                CASE WHEN dry_run THEN 'would rescale' ELSE 'rescaled' END,
                result.partition, coalesce(result.old_buckets::text, 'mixed'), result.new_buckets;
        END IF;
    END LOOP;
END
$$;
COMMENT ON PROCEDURE paimon_sys.rescale IS 'paimon.rescale, for CALL';

CREATE PROCEDURE paimon_sys.expire_partitions(
    "table" text, expiration_time text DEFAULT NULL, timestamp_formatter text DEFAULT NULL,
    timestamp_pattern text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false)
LANGUAGE plpgsql AS $$
DECLARE
    result record;
BEGIN
    FOR result IN
        SELECT *
        FROM paimon.expire_partitions("table"::pg_catalog.regclass, expiration_time,
            expire_strategy, timestamp_formatter, timestamp_pattern, max_expires, reference_time,
            native_dates, dry_run)
    LOOP
        RAISE NOTICE '% %', CASE WHEN dry_run THEN 'would expire' ELSE 'expired' END,
            result.partition;
    END LOOP;
    IF NOT FOUND THEN
        RAISE NOTICE 'no partition has expired';
    END IF;
END
$$;
COMMENT ON PROCEDURE paimon_sys.expire_partitions IS 'paimon.expire_partitions, for CALL';

-- Defining tables

CREATE FUNCTION paimon.create_table(
    server name, database text, table_name text, columns text, primary_key text[] DEFAULT NULL,
    partitioned_by text[] DEFAULT NULL, options jsonb DEFAULT NULL, dry_run boolean DEFAULT false)
    RETURNS regclass
    AS 'MODULE_PATHNAME', 'paimon_create_table' LANGUAGE C;
COMMENT ON FUNCTION paimon.create_table IS 'creates a Paimon table, and a foreign table for it';

CREATE FUNCTION paimon.refresh_schema(relation regclass, dry_run boolean DEFAULT false)
    RETURNS TABLE (column_name text, change text, old_definition text, new_definition text)
    AS 'MODULE_PATHNAME', 'paimon_refresh_schema' LANGUAGE C ROWS 10;
COMMENT ON FUNCTION paimon.refresh_schema
    IS 'makes the columns of a foreign table follow its Paimon table''s';

CREATE FUNCTION paimon.set_options(
    relation regclass, options jsonb, dry_run boolean DEFAULT false, OUT schema_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_set_options' LANGUAGE C;
COMMENT ON FUNCTION paimon.set_options IS 'sets options of a Paimon table; a null removes one';
