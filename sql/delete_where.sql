-- paimon.delete_where().
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (docs, "docs$row_tracking") FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (docs_64, append_dv, blobs, empty) FROM SERVER lake INTO scratch;
CREATE VIEW deleted AS SELECT ARRAY(SELECT generate_series(0, 99) EXCEPT SELECT id FROM docs ORDER BY 1);

-- Id 3 is dead already, and 4 is listed twice.
CREATE TABLE takedowns AS SELECT 'https://example.com/' || unnest('{3, 4, 4, 60}'::int[]) AS url;
SELECT * FROM paimon.delete_where('docs', 'url IN (SELECT url FROM takedowns)', dry_run => true);
SELECT file_changes();
SELECT * FROM paimon.delete_where('docs', 'url IN (SELECT url FROM takedowns)');
SELECT * FROM paimon.last_commits();
SELECT file_changes();
TABLE deleted;

-- No match, no snapshot.
SELECT * FROM paimon.delete_where('docs', 'url IN (SELECT url FROM takedowns)');
SELECT * FROM paimon.delete_where('docs', 'NULL');
SELECT * FROM paimon.delete_where('empty', 'true');
SELECT file_changes();

-- Row ids, and the table itself in a subquery
SELECT * FROM paimon.delete_where('docs', '_ROW_ID = 10');
SELECT * FROM paimon.delete_where('docs', 'score = (SELECT max(score) FROM docs) -- the best');
SELECT * FROM paimon.delete_where('docs',
    $$_ROW_ID IN (SELECT min("_ROW_ID") FROM "docs$row_tracking" WHERE "_SEQUENCE_NUMBER" = 4)$$);

-- Nothing that source_sql makes remains, and its text is in no error.
SELECT * FROM paimon.delete_where('docs', 'id IN (TABLE listed)',
    ARRAY['CREATE TEMP TABLE listed (id int)', 'INSERT INTO listed VALUES (98), (99)']);
SELECT to_regclass('listed');
SELECT * FROM paimon.delete_where('docs', 'true', ARRAY['SELECT 1', $$SELECT 'secret'::int$$]);
TABLE deleted;

-- Other layouts
SELECT * FROM paimon.delete_where('docs_64', 'id BETWEEN 1 AND 97');
SELECT id FROM docs_64 ORDER BY id;
SELECT * FROM paimon.delete_where('append_dv', 'id BETWEEN 3 AND 29');
SELECT * FROM append_dv ORDER BY id;
SELECT * FROM paimon.delete_where('blobs', 'length(content) BETWEEN 1 AND 4');
SELECT * FROM blobs ORDER BY id;
SELECT file_changes();

\i :srcdir/sql/include/teardown.sql
