\set ECHO none
RESET ROLE;
SELECT count(*) AS lines FROM scratch.shell(format('rm -r "%s"', :'warehouse')) \gset
SET client_min_messages = warning;
DROP SCHEMA scratch CASCADE;
DROP SERVER lake CASCADE;
