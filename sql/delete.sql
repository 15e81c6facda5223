-- The DELETE statement, in each place where one can stand.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (docs) FROM SERVER lake INTO scratch;
CREATE VIEW deleted AS SELECT ARRAY(SELECT generate_series(0, 99) EXCEPT SELECT id FROM docs ORDER BY 1);
\set QUIET off

DELETE FROM docs WHERE id IN (2, 3) RETURNING *;
DELETE FROM docs USING (VALUES (5), (5), (6)) AS listed (id) WHERE docs.id = listed.id;

-- As with a heap table, the rest of the statement still sees the rows.
WITH gone AS (DELETE FROM docs WHERE id IN (7, 8) RETURNING score)
SELECT sum(score), (SELECT count(*) FROM docs WHERE id IN (7, 8)) AS still_seen FROM gone;

-- A cached plan holds no snapshot.
SET plan_cache_mode = force_generic_plan;
PREPARE remove(bigint) AS DELETE FROM docs WHERE id = $1;
EXECUTE remove(10);
EXECUTE remove(10);
EXECUTE remove(11);
RESET plan_cache_mode;

DO $$
BEGIN
    DELETE FROM docs WHERE id = 12;
    BEGIN
        DELETE FROM docs WHERE id = 13;
        PERFORM 1 / 0;
    EXCEPTION WHEN division_by_zero THEN
        DELETE FROM docs WHERE id = 14;
    END;
END
$$;
TABLE deleted;

-- As an inheritance child, with its columns in another order
CREATE TABLE parent (score int, id bigint);
INSERT INTO parent VALUES (0, 20), (0, 21);
ALTER FOREIGN TABLE docs INHERIT parent;
WITH gone AS (DELETE FROM parent WHERE id = 20 RETURNING tableoid::regclass, *)
SELECT * FROM gone ORDER BY score;
DELETE FROM ONLY parent WHERE id = 21;
ALTER FOREIGN TABLE docs NO INHERIT parent;

-- As a partition, beside a heap table
CREATE TABLE all_docs (LIKE docs) PARTITION BY RANGE (day);
CREATE TABLE new_docs PARTITION OF all_docs FOR VALUES FROM ('2025') TO (MAXVALUE);
ALTER TABLE all_docs ATTACH PARTITION docs FOR VALUES FROM (MINVALUE) TO ('2025');
INSERT INTO all_docs VALUES ('2025-01-01', 100, 'new', 0);
WITH gone AS (DELETE FROM all_docs WHERE id >= 99 RETURNING tableoid::regclass, *)
SELECT * FROM gone ORDER BY id;

-- DELETE fires triggers. delete_where could not, so it refuses.
CREATE FUNCTION protect() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RETURN CASE WHEN OLD.id <> 40 THEN OLD END; END $$;
CREATE TRIGGER protect BEFORE DELETE ON docs FOR EACH ROW EXECUTE FUNCTION protect();
DELETE FROM docs WHERE id IN (40, 41);
SELECT * FROM paimon.delete_where('docs', 'id = 40');
TABLE deleted;

\set QUIET on

\i :srcdir/sql/include/teardown.sql
