-- What a server's maker, a table's owner and a mere grantee may do.
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

CREATE ROLE regress_paimon_admin;
CREATE ROLE regress_paimon_owner;
CREATE ROLE regress_paimon_user;
GRANT ALL ON SCHEMA scratch TO PUBLIC;
GRANT USAGE ON FOREIGN DATA WRAPPER paimon_fdw TO regress_paimon_admin;

-- Naming a folder takes the right to read the server's files; "updatable", to write them.
SET ROLE regress_paimon_admin;
CREATE SERVER own FOREIGN DATA WRAPPER paimon_fdw OPTIONS (warehouse :'warehouse');
RESET ROLE;
GRANT pg_read_server_files TO regress_paimon_admin;
SET ROLE regress_paimon_admin;
CREATE SERVER own FOREIGN DATA WRAPPER paimon_fdw OPTIONS (warehouse :'warehouse');
ALTER SERVER own OPTIONS (updatable 'true');
RESET ROLE;
GRANT pg_write_server_files TO regress_paimon_admin;
SET ROLE regress_paimon_admin;
ALTER SERVER own OPTIONS (updatable 'true');
ALTER SERVER own OPTIONS (metastore 'rest', uri 'https://localhost');

-- USAGE on a server opens its warehouse.
SET ROLE regress_paimon_owner;
IMPORT FOREIGN SCHEMA shop FROM SERVER own INTO scratch;
SET ROLE regress_paimon_admin;
GRANT USAGE ON FOREIGN SERVER own TO regress_paimon_owner;
SET ROLE regress_paimon_owner;
IMPORT FOREIGN SCHEMA shop FROM SERVER own INTO scratch;
SELECT paimon.create_tag('docs', 'mine');
CREATE VIEW first_docs AS SELECT id FROM docs WHERE id < 2;
GRANT SELECT ON first_docs TO regress_paimon_user;

SET ROLE regress_paimon_user;
SELECT * FROM first_docs ORDER BY id;
SELECT id FROM docs;
SELECT * FROM paimon.partitions('docs');
SELECT * FROM paimon.delete_where('docs', 'true', dry_run => true);

-- A delete needs DELETE, and SELECT on the columns that it reads.
SET ROLE regress_paimon_owner;
GRANT DELETE, SELECT (id) ON docs TO regress_paimon_user;
GRANT ALL ON orders, events TO regress_paimon_user;
SET ROLE regress_paimon_user;
SELECT * FROM paimon.delete_where('docs', 'score = 1');
SELECT * FROM paimon.delete_where('docs', 'id = 1');

-- No grant stands in for ownership.
SELECT * FROM paimon.rescale('orders', 4, dry_run => true);
SELECT * FROM paimon.expire_partitions('events', '1 d');
SELECT * FROM paimon.drop_partition('orders', 'tenant_id=1');
SELECT * FROM paimon.restore_partition('orders', 'tenant_id=1');
SELECT paimon.create_tag('orders', 'theirs');
SELECT paimon.delete_tag('docs', 'mine');
CALL paimon_sys.expire_partitions('events', '1 d');

RESET ROLE;
SET client_min_messages = warning;
DROP OWNED BY regress_paimon_admin, regress_paimon_owner, regress_paimon_user CASCADE;
DROP ROLE regress_paimon_admin, regress_paimon_owner, regress_paimon_user;

\i :srcdir/sql/include/teardown.sql
