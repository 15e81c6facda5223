-- Rows stitched from column files, deletion vectors, and $row_tracking.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (docs, "docs$row_tracking") FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (docs_64, docs_no_dv, append_dv) FROM SERVER lake INTO scratch;

-- Ids below 50 have their score in a later file. Ids 3 and 30 are deleted.
CREATE VIEW model (day, id, url, score) AS
    SELECT '2024-01-0' || id / 50 + 1, id, 'https://example.com/' || id,
           CASE WHEN id < 50 THEN 100 + id ELSE id % 10 END
    FROM generate_series(0, 99) AS id;
(TABLE docs_no_dv EXCEPT ALL TABLE model) UNION ALL (TABLE model EXCEPT ALL TABLE docs_no_dv);
(TABLE docs EXCEPT ALL TABLE model) UNION ALL (TABLE model EXCEPT ALL TABLE docs) ORDER BY id;
(TABLE docs EXCEPT ALL TABLE docs_64) UNION ALL (TABLE docs_64 EXCEPT ALL TABLE docs);

-- A replaced value matches nothing.
SELECT id FROM docs WHERE score IN (7, 107) ORDER BY id;

SELECT * FROM "docs$row_tracking" WHERE "_ROW_ID" IN (2, 3, 4, 49, 50, 99) ORDER BY id;
SELECT "_SEQUENCE_NUMBER", min(id), max(id), bool_and("_ROW_ID" = id)
FROM "docs$row_tracking" GROUP BY 1 ORDER BY 1;

CREATE FOREIGN TABLE before_update (id bigint, score int) SERVER lake
    OPTIONS (database 'shop', table 'docs', snapshot_id '4');
SELECT * FROM before_update WHERE id IN (3, 49) ORDER BY id;

SELECT generate_series(1, 30) AS deleted EXCEPT SELECT id FROM append_dv ORDER BY 1;

\i :srcdir/sql/include/teardown.sql
