-- The validator, and what each option does.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

-- Unknown and misplaced names
ALTER FOREIGN DATA WRAPPER paimon_fdw OPTIONS (colour 'red');
CREATE SERVER s FOREIGN DATA WRAPPER paimon_fdw;
CREATE SERVER s FOREIGN DATA WRAPPER paimon_fdw OPTIONS (warehose '/w');
CREATE SERVER s FOREIGN DATA WRAPPER paimon_fdw OPTIONS (colour 'red');
ALTER SERVER lake OPTIONS (database 'shop');
ALTER SERVER lake OPTIONS (DROP warehouse);
CREATE USER MAPPING FOR PUBLIC SERVER lake OPTIONS (password 'secret');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (table_name 'orders');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (warehouse '/w');
CREATE FOREIGN TABLE t (id int OPTIONS (fieldid '1')) SERVER lake;

-- Wrong values
ALTER SERVER lake OPTIONS (SET warehouse 'relative/path');
ALTER SERVER lake OPTIONS (SET warehouse 's3://key:secret@bucket/w');
ALTER SERVER lake OPTIONS (SET updatable 'maybe');
ALTER SERVER lake OPTIONS (SET writer_timezone 'Mars/Olympus');
ALTER SERVER lake OPTIONS (allowed_locations '/a, b');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (database '..');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (table 'a/b');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (tag '');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (branch '../b');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (snapshot_id '-1');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (snapshot_id '1', tag 'v1');
CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (updatable '2');
CREATE FOREIGN TABLE t (id int OPTIONS (field_id 'one')) SERVER lake;

-- Object stores. No value that could hold a secret is shown.
ALTER SERVER lake OPTIONS (SET warehouse 'hdfs://user:secret@host/w');
ALTER SERVER lake OPTIONS (SET warehouse 'oss://bucket/w');
ALTER SERVER lake OPTIONS (endpoint 'https://key:secret@localhost');
ALTER SERVER lake OPTIONS (endpoint 'ftp://localhost');
ALTER SERVER lake OPTIONS (region 'eu-west-1.example/');
ALTER SERVER lake OPTIONS (ca_file 'ca.pem');
CREATE USER MAPPING FOR PUBLIC SERVER lake OPTIONS (access_key_id 'key');
CREATE USER MAPPING FOR PUBLIC SERVER lake OPTIONS (session_token 'secret');
CREATE USER MAPPING FOR PUBLIC SERVER lake
    OPTIONS (access_key_id 'key', secret_access_key 'secret', session_token E'a\r\nHost: b');

-- Catalogs. A validator connects to nothing.
ALTER SERVER lake OPTIONS (metastore 'hive');
ALTER SERVER lake OPTIONS (metastore 'rest');
ALTER SERVER lake OPTIONS (uri 'https://localhost');
ALTER SERVER lake OPTIONS (metastore 'rest', uri 'https://user:secret@localhost');
CREATE USER MAPPING FOR PUBLIC SERVER lake OPTIONS (token E'secret\r\nHost: b');
ALTER SERVER lake OPTIONS (metastore 'FileSystem');
CREATE SERVER unnamed FOREIGN DATA WRAPPER paimon_fdw OPTIONS (metastore ' REST ', uri 'localhost');
DROP SERVER unnamed;

CREATE FOREIGN TABLE t (id int) SERVER lake OPTIONS (as_of 'yesterday');

-- The past has the columns of its time, and is read-only.
CREATE FOREIGN TABLE past (id int, name text, note text) SERVER lake
    OPTIONS (database 'cases', table 'evolved', snapshot_id '1');
SELECT * FROM past ORDER BY id;
ALTER FOREIGN TABLE past OPTIONS (DROP snapshot_id, ADD tag 'v1');
SELECT * FROM past ORDER BY id;
DELETE FROM past;
ALTER FOREIGN TABLE past OPTIONS (DROP tag, ADD branch 'old');
SELECT * FROM past ORDER BY id;

-- A table can narrow its server's "updatable", never widen it. A dry run needs neither.
IMPORT FOREIGN SCHEMA shop LIMIT TO (docs) FROM SERVER lake INTO scratch;
ALTER FOREIGN TABLE docs OPTIONS (updatable 'false');
DELETE FROM docs;
ALTER FOREIGN TABLE docs OPTIONS (SET updatable 'true');
ALTER SERVER lake OPTIONS (DROP updatable);
SELECT * FROM paimon.delete_where('docs', 'true');
SELECT * FROM paimon.delete_where('docs', 'true', dry_run => true);

\set uri 'file://' :warehouse
ALTER SERVER lake OPTIONS (SET warehouse :'uri');
SELECT count(*) FROM docs;
SELECT file_changes();

\i :srcdir/sql/include/teardown.sql
