-- A change is published at COMMIT, or not at all.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
CREATE VIEW deleted AS SELECT ARRAY(SELECT generate_series(0, 99) EXCEPT SELECT id FROM docs ORDER BY 1);

-- Several deletes make one snapshot, and a savepoint undoes exactly its part.
BEGIN;
DELETE FROM docs WHERE id = 1;
SAVEPOINT outer_point;
SELECT * FROM paimon.delete_where('docs', 'id IN (1, 2)');
SAVEPOINT inner_point;
DELETE FROM docs WHERE id = 50;
RELEASE inner_point;
TABLE deleted;
ROLLBACK TO outer_point;
DELETE FROM docs WHERE id = 99;
SELECT file_changes();
COMMIT;
SELECT * FROM paimon.last_commits();
TABLE deleted;
SELECT file_changes();

-- ROLLBACK takes the new files away again.
BEGIN;
INSERT INTO events VALUES ('2024-01-06', 'eu', 61);
SELECT count(*) FROM events;
SELECT file_changes();
ROLLBACK;
SELECT count(*) FROM events;
SELECT file_changes();

-- So does a failure at COMMIT.
CREATE TABLE once (id int UNIQUE DEFERRABLE INITIALLY DEFERRED);
BEGIN;
INSERT INTO events VALUES ('2024-01-06', 'eu', 61);
INSERT INTO once VALUES (1), (1);
COMMIT;

-- What could not be kept atomic is refused.
BEGIN;
INSERT INTO events VALUES ('2024-01-06', 'eu', 61);
CALL fails('DELETE FROM docs');
CALL fails($$SELECT paimon.drop_partition('events', 'day=2024-01-01,region=eu')$$);
PREPARE TRANSACTION 'regress_paimon';
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT count(*) FROM docs;
CALL fails('DELETE FROM docs');
COMMIT;
BEGIN READ ONLY;
CALL fails($$SELECT paimon.delete_where('docs', 'true')$$);
SELECT * FROM paimon.delete_where('docs', 'true', dry_run => true);
COMMIT;
SELECT file_changes();

\i :srcdir/sql/include/teardown.sql
