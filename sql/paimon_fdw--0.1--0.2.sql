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

-- A lifetime as an interval. These call the forms for text, so a REVOKE on those holds here too.

CREATE FUNCTION paimon.duration_text(interval) RETURNS text
    AS 'MODULE_PATHNAME', 'paimon_duration_text' LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION paimon.duration_text IS 'internal: an interval as Paimon spells a duration';
GRANT EXECUTE ON FUNCTION paimon.duration_text TO PUBLIC;

CREATE FUNCTION paimon.expire_partitions(
    relation regclass, expiration_time interval, expire_strategy text DEFAULT NULL,
    timestamp_formatter text DEFAULT NULL, timestamp_pattern text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    LANGUAGE sql ROWS 100
BEGIN ATOMIC
    SELECT *
    FROM paimon.expire_partitions(relation, paimon.duration_text(expiration_time), expire_strategy,
        timestamp_formatter, timestamp_pattern, max_expires, reference_time, native_dates, dry_run);
END;
COMMENT ON FUNCTION paimon.expire_partitions(
    regclass, interval, text, text, text, int, timestamptz, boolean, boolean)
    IS 'drops the partitions that are older than a given age';

CREATE PROCEDURE paimon_sys.expire_partitions(
    "table" text, expiration_time interval, timestamp_formatter text DEFAULT NULL,
    timestamp_pattern text DEFAULT NULL, expire_strategy text DEFAULT NULL,
    max_expires int DEFAULT NULL, reference_time timestamptz DEFAULT NULL,
    native_dates boolean DEFAULT false, dry_run boolean DEFAULT false)
LANGUAGE plpgsql AS $$
BEGIN
    CALL paimon_sys.expire_partitions("table", paimon.duration_text(expiration_time),
        timestamp_formatter, timestamp_pattern, expire_strategy, max_expires, reference_time,
        native_dates, dry_run);
END
$$;
COMMENT ON PROCEDURE paimon_sys.expire_partitions(
    text, interval, text, text, text, int, timestamptz, boolean, boolean)
    IS 'paimon.expire_partitions, for CALL';

-- Functions that gain the argument "force".
--
-- DROP and CREATE would fail under a user's view and lose the grants, and an overload would make
-- every short call ambiguous. So each function keeps its OID, and takes over the argument list of a
-- model that is declared here. Stored calls stay valid, because defaults are filled in when a call
-- is planned. PostgreSQL's own contrib modules have changed signatures in pg_proc in the same way.
-- src/fdw/functions/versioned.c says why the names in C change.

CREATE FUNCTION paimon.model_drop_partition(
    relation regclass, partition text, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
    RETURNS TABLE (partition jsonb, partition_time timestamp, record_count bigint,
                   file_count bigint)
    AS 'MODULE_PATHNAME', 'paimon_drop_partition_0_2' LANGUAGE C;

CREATE FUNCTION paimon.model_drop_partition(
    relation regclass, partition jsonb, allow_prefix boolean DEFAULT false,
    dry_run boolean DEFAULT false, force boolean DEFAULT false)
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

DO $$
DECLARE
    released text;
    model regprocedure;
BEGIN
    FOREACH released IN ARRAY ARRAY[
        'paimon.drop_partition(regclass, text, boolean, boolean)',
        'paimon.drop_partition(regclass, jsonb, boolean, boolean)',
        'paimon.restore_partition(regclass, text, bigint, boolean)',
        'paimon.restore_partition(regclass, jsonb, bigint, boolean)',
        'paimon.expire_snapshots(regclass, timestamptz, int, int, int, boolean)']
    LOOP
        model := regexp_replace(released, '^paimon[.](.*)[)]$', 'paimon.model_\1, boolean)');
        UPDATE pg_proc
            SET (pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes, proargnames,
                 proargdefaults, prosrc) =
                (SELECT pronargs, pronargdefaults, proargtypes, proallargtypes, proargmodes,
                        proargnames, proargdefaults, prosrc
                 FROM pg_proc WHERE oid = model)
            WHERE oid = released::regprocedure;
        EXECUTE format('DROP FUNCTION %s', model);
    END LOOP;
END
$$;
