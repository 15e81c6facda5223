-- IMPORT FOREIGN SCHEMA, and foreign tables written by hand.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE VIEW imported AS
    SELECT ftrelid::regclass::text AS name, ftoptions FROM pg_foreign_table
    WHERE ftserver = (SELECT oid FROM pg_foreign_server WHERE srvname = 'lake') ORDER BY 1;

IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch;
TABLE imported;
\d orders
DROP FOREIGN TABLE docs, events, orders;

-- Names match in any letter case. LIMIT TO keeps the spelling that it was given.
IMPORT FOREIGN SCHEMA "SHOP" EXCEPT ("Docs", events, absent) FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA shop LIMIT TO ("docs$row_tracking") FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (mixedcase, "MixedCase") FROM SERVER lake INTO scratch;
TABLE imported;
SELECT * FROM mixedcase ORDER BY 1;
DROP FOREIGN TABLE mixedcase, "MixedCase", orders, "docs$row_tracking";

-- A table that we cannot read does not stop the others from being imported.
IMPORT FOREIGN SCHEMA cases FROM SERVER lake INTO scratch;
SELECT count(*) FROM imported;
SELECT * FROM empty;

-- Old files follow renames and widenings; a column dropped and added again starts out empty.
SELECT * FROM evolved ORDER BY id;
ALTER FOREIGN TABLE evolved RENAME title TO heading;
SELECT heading FROM evolved ORDER BY id;

CALL fails('IMPORT FOREIGN SCHEMA nowhere FROM SERVER lake INTO scratch');
CALL fails('IMPORT FOREIGN SCHEMA shop LIMIT TO (absent) FROM SERVER lake INTO scratch');
CALL fails('IMPORT FOREIGN SCHEMA shop LIMIT TO ("docs$binlog") FROM SERVER lake INTO scratch');
CALL fails('IMPORT FOREIGN SCHEMA shop LIMIT TO ("orders$row_tracking") FROM SERVER lake INTO scratch');
CALL fails($$IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO scratch OPTIONS (deep 'true')$$);

-- By hand: some of the columns, in another order, under other names, in wider types.
CREATE FOREIGN TABLE people (who text OPTIONS (column_name 'username'), id numeric)
    SERVER lake OPTIONS (database 'cases', table 'MixedCase');
SELECT * FROM people ORDER BY id;
ALTER FOREIGN TABLE people ADD age int, ADD lost int OPTIONS (field_id '9'), ALTER id TYPE smallint;
CALL fails('SELECT age FROM people');
CALL fails('SELECT lost FROM people');
CALL fails('SELECT id FROM people');

-- Without options, the schema names the database and the table itself.
CREATE SCHEMA shop;
CREATE FOREIGN TABLE shop.events (price numeric) SERVER lake;
SELECT count(*), sum(price) FROM shop.events;
DROP SCHEMA shop CASCADE;

\i :srcdir/sql/include/teardown.sql
