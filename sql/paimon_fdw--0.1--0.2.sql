\echo Use "ALTER EXTENSION paimon_fdw UPDATE TO '0.2'" to load this file. \quit

SET LOCAL search_path = pg_catalog, pg_temp;

-- The extension has nothing in the schema that was current at CREATE EXTENSION, yet would be dropped
-- with it. Naming a schema in the control file instead would refuse the dumps of version 0.1, which
-- say WITH SCHEMA public.

DELETE FROM pg_depend
    WHERE classid = 'pg_extension'::regclass AND refclassid = 'pg_namespace'::regclass
      AND objid = (SELECT oid FROM pg_extension WHERE extname = 'paimon_fdw');
UPDATE pg_extension SET extnamespace = 'pg_catalog'::regnamespace WHERE extname = 'paimon_fdw';

-- Version 0.1 imported field ids without their names. A Paimon table that is newer than this stamp
-- is not the one whose ids were imported. ALTER FOREIGN TABLE would lock every table at once.

UPDATE pg_foreign_table
    SET ftoptions = ftoptions || ('imported_before=' ||
        to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
    WHERE ftserver IN (SELECT server.oid
                       FROM pg_foreign_server server
                       JOIN pg_foreign_data_wrapper wrapper ON wrapper.oid = srvfdw
                       WHERE fdwhandler = 'paimon.fdw_handler'::regproc)
      AND EXISTS (SELECT FROM pg_attribute, pg_options_to_table(attfdwoptions)
                  WHERE attrelid = ftrelid AND option_name = 'field_id')
      AND NOT EXISTS (SELECT FROM pg_options_to_table(ftoptions)
                      WHERE option_name = 'imported_before');

-- New functions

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

-- Progress

CREATE FUNCTION paimon.running_work(OUT int, OUT regclass, OUT text, OUT bigint, OUT bigint)
    RETURNS SETOF record
    AS 'MODULE_PATHNAME', 'paimon_running_work' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 10;
COMMENT ON FUNCTION paimon.running_work IS 'internal: the rows of the view progress';
GRANT EXECUTE ON FUNCTION paimon.running_work TO PUBLIC;

CREATE OR REPLACE VIEW paimon.progress AS
    SELECT * FROM paimon.running_work() AS work (pid, relation, operation, steps_done, steps_total);

-- What the procedures take as "table". The second argument says whether they need its ownership.

CREATE FUNCTION paimon.table_named(text, boolean) RETURNS regclass
    AS 'MODULE_PATHNAME', 'paimon_table_named' LANGUAGE C STABLE STRICT;
COMMENT ON FUNCTION paimon.table_named
    IS 'internal: the foreign table that has this name in PostgreSQL, or else in Paimon';
GRANT EXECUTE ON FUNCTION paimon.table_named TO PUBLIC;

-- Functions and procedures that gain arguments.
--
-- DROP and CREATE would fail under a user's view and lose the grants, and an overload would make
-- every short call ambiguous. So each function keeps its OID, and takes over the argument list of a
-- model that is declared here. Stored calls stay valid, because defaults are filled in when a call
-- is planned. PostgreSQL's own contrib modules have changed signatures in pg_proc in the same way.
-- src/fdw/functions/versioned.c says why the names in C change.

CREATE FUNCTION paimon.model_drop_partition(
    relation regclass, partition text, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false, if_exists boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_drop_partition(
    relation regclass, partition jsonb, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false, if_exists boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_restore_partition(
    relation regclass, partition text, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_restore_partition(
    relation regclass, partition jsonb, snapshot_id bigint DEFAULT NULL,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_restore_partition_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_expire_snapshots(
    relation regclass, older_than timestamptz DEFAULT NULL, retain_min int DEFAULT NULL,
    retain_max int DEFAULT NULL, max_deletes int DEFAULT NULL, dry_run boolean DEFAULT false,
    force boolean DEFAULT false)
    RETURNS TABLE (snapshots_removed bigint, files_removed bigint, bytes_removed bigint,
                   pinned_bytes bigint, pinned_by text[])
    AS 'MODULE_PATHNAME', 'paimon_expire_snapshots_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_delete_where(
    relation regclass, predicate text, source_sql text[] DEFAULT NULL,
    dry_run boolean DEFAULT false, sink_parallelism int DEFAULT NULL)
    RETURNS TABLE (deleted_rows bigint, files_touched bigint, base_snapshot_id bigint)
    AS 'MODULE_PATHNAME', 'paimon_delete_where_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_rescale(
    relation regclass, bucket_num int DEFAULT NULL, partition text DEFAULT NULL,
    force boolean DEFAULT false, dry_run boolean DEFAULT false, scan_parallelism int DEFAULT NULL,
    sink_parallelism int DEFAULT NULL)
    RETURNS TABLE (partition jsonb, old_buckets int, new_buckets int, row_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_rescale_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_rescale(
    relation regclass, bucket_num int, partition jsonb, force boolean DEFAULT false,
    dry_run boolean DEFAULT false, scan_parallelism int DEFAULT NULL,
    sink_parallelism int DEFAULT NULL)
    RETURNS TABLE (partition jsonb, old_buckets int, new_buckets int, row_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_rescale_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_expire_partitions(
    relation regclass, expiration_time text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    timestamp_formatter text DEFAULT NULL, timestamp_pattern text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false, options text DEFAULT NULL)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_expire_partitions_0_2' LANGUAGE C;

CREATE PROCEDURE paimon_sys.model_data_evolution_delete(
    "table" text, "where" text, source_sql text[] DEFAULT NULL, dry_run boolean DEFAULT false,
    sink_parallelism int DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    result record;
BEGIN
    SELECT * INTO result
    FROM paimon.delete_where(paimon.table_named("table", false), "where", source_sql, dry_run,
        sink_parallelism);
    RAISE NOTICE '% % % in % %', CASE WHEN dry_run THEN 'would delete' ELSE 'deleted' END,
        result.deleted_rows, CASE result.deleted_rows WHEN 1 THEN 'row' ELSE 'rows' END,
        result.files_touched, CASE result.files_touched WHEN 1 THEN 'file' ELSE 'files' END;
END
$$;

-- Flink's procedure has the two parallelisms, and Spark's has "partitions" and "where".
CREATE PROCEDURE paimon_sys.model_rescale(
    "table" text, bucket_num int DEFAULT NULL, partition text DEFAULT NULL,
    force boolean DEFAULT false, dry_run boolean DEFAULT false, scan_parallelism int DEFAULT NULL,
    sink_parallelism int DEFAULT NULL, partitions text DEFAULT NULL, "where" text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    relation pg_catalog.regclass := paimon.table_named("table", true);
    choice pg_catalog.text;
    result record;
BEGIN
    IF "where" IS NOT NULL THEN
        RAISE feature_not_supported USING MESSAGE = 'argument "where" is not supported',
            HINT = 'List the partitions in the argument "partitions", as in ''k=1;k=2''.';
    ELSIF $3 IS NOT NULL AND partitions IS NOT NULL THEN
        RAISE invalid_parameter_value
            USING MESSAGE = 'arguments "partition" and "partitions" cannot both be given';
    END IF;
    FOREACH choice IN ARRAY
        coalesce(pg_catalog.regexp_split_to_array(pg_catalog.rtrim(partitions, '; '), ';'), ARRAY[$3])
    LOOP
        FOR result IN
            SELECT *
            FROM paimon.rescale(relation, bucket_num, choice, force, dry_run, scan_parallelism,
                sink_parallelism)
        LOOP
            IF result.old_buckets = result.new_buckets AND force IS NOT TRUE THEN
                RAISE NOTICE '% already has % buckets', result.partition, result.new_buckets;
            ELSE
                RAISE NOTICE '% % from % to % buckets',
                    CASE WHEN dry_run THEN 'would rescale' ELSE 'rescaled' END, result.partition,
                    coalesce(result.old_buckets::text, 'mixed'), result.new_buckets;
            END IF;
        END LOOP;
    END LOOP;
END
$$;

CREATE PROCEDURE paimon_sys.model_expire_partitions(
    "table" text, expiration_time text DEFAULT NULL, timestamp_formatter text DEFAULT NULL,
    timestamp_pattern text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false, options text DEFAULT NULL)
LANGUAGE plpgsql AS $$
DECLARE
    result record;
BEGIN
    FOR result IN
        SELECT *
        FROM paimon.expire_partitions(paimon.table_named("table", true), expiration_time,
            expire_strategy, timestamp_formatter, timestamp_pattern, max_expires, reference_time,
            native_dates, dry_run, options)
    LOOP
        RAISE NOTICE '% %', CASE WHEN dry_run THEN 'would expire' ELSE 'expired' END,
            result.partition;
    END LOOP;
    IF NOT FOUND THEN
        RAISE NOTICE 'no partition has expired';
    END IF;
END
$$;

DO $$
DECLARE
    model pg_proc;
BEGIN
    FOR model IN
        SELECT * FROM pg_proc
        WHERE pronamespace IN ('paimon'::regnamespace, 'paimon_sys'::regnamespace)
          AND starts_with(proname, 'model_')
          AND oid IN (SELECT objid FROM pg_depend
                      WHERE classid = 'pg_proc'::regclass AND deptype = 'e')
    LOOP
        UPDATE pg_proc
            SET (pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames,
                 proargdefaults, prosrc) =
                (SELECT pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes,
                        proargnames, proargdefaults, prosrc
                 FROM pg_proc WHERE oid = model.oid)
            WHERE pronamespace = model.pronamespace AND 'model_' || proname = model.proname
              AND starts_with(model.proargtypes::text, proargtypes::text || ' ')
              AND oid IN (SELECT objid FROM pg_depend
                          WHERE classid = 'pg_proc'::regclass AND deptype = 'e');
        EXECUTE format('DROP ROUTINE %s', model.oid::regprocedure);
    END LOOP;
END
$$;

-- A lifetime as an interval. These call the forms for text, so a REVOKE on those holds here too.

CREATE FUNCTION paimon.duration_text(interval) RETURNS text
    AS 'MODULE_PATHNAME', 'paimon_duration_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION paimon.duration_text IS 'internal: an interval as Paimon spells a duration';
GRANT EXECUTE ON FUNCTION paimon.duration_text TO PUBLIC;

CREATE FUNCTION paimon.expire_partitions(
    relation regclass, expiration_time interval, expire_strategy text DEFAULT NULL,
    timestamp_formatter text DEFAULT NULL, timestamp_pattern text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false, options text DEFAULT NULL)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    LANGUAGE sql ROWS 100
BEGIN ATOMIC
    SELECT *
    FROM paimon.expire_partitions(relation, paimon.duration_text(expiration_time), expire_strategy,
        timestamp_formatter, timestamp_pattern, max_expires, reference_time, native_dates, dry_run,
        options);
END;
COMMENT ON FUNCTION paimon.expire_partitions(
    regclass, interval, text, text, text, int, timestamptz, boolean, boolean, text)
    IS 'drops the partitions that are older than a given age';

CREATE PROCEDURE paimon_sys.expire_partitions(
    "table" text, expiration_time interval, timestamp_formatter text DEFAULT NULL,
    timestamp_pattern text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false, options text DEFAULT NULL)
LANGUAGE plpgsql AS $$
BEGIN
    CALL paimon_sys.expire_partitions("table", paimon.duration_text(expiration_time),
        timestamp_formatter, timestamp_pattern, expire_strategy, max_expires, reference_time,
        native_dates, dry_run, options);
END
$$;
COMMENT ON PROCEDURE paimon_sys.expire_partitions(
    text, interval, text, text, text, int, timestamptz, boolean, boolean, text)
    IS 'paimon.expire_partitions, for CALL';
