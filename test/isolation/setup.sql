-- What the specs share. The psql variable "folder" names a scratch copy of the source tree.
CREATE EXTENSION paimon_fdw;
ALTER DATABASE :"DBNAME" SET isolation.folder = :'folder';

-- Imports the database "shop" from a fresh copy of the fixtures.
CREATE PROCEDURE open_lake() LANGUAGE plpgsql AS $$
DECLARE
    folder text := current_setting('isolation.folder');
BEGIN
    EXECUTE format('COPY (SELECT WHERE false) TO PROGRAM %L', format(
        'cd "%s" && rm -rf lake && mkdir lake && cp -R test/fixtures/warehouse/shop.db lake', folder));
    EXECUTE format($sql$CREATE SERVER lake FOREIGN DATA WRAPPER paimon_fdw
                        OPTIONS (warehouse %L, updatable 'true', writer_timezone 'UTC')$sql$,
                   folder || '/lake');
    IMPORT FOREIGN SCHEMA shop FROM SERVER lake INTO public;
END
$$;

CREATE PROCEDURE close_lake() LANGUAGE sql SET client_min_messages = warning
    AS 'DROP SERVER lake CASCADE';
