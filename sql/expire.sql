-- paimon.expire_partitions().
\getenv srcdir PG_ABS_SRCDIR
\i :srcdir/sql/include/setup.sql

IMPORT FOREIGN SCHEMA shop LIMIT TO (events) FROM SERVER lake INTO scratch;
IMPORT FOREIGN SCHEMA cases LIMIT TO (dated, odd_partitions) FROM SERVER lake INTO scratch;
CREATE FUNCTION would_expire(lifetime text, at timestamptz) RETURNS timestamp[] LANGUAGE sql AS $$
    SELECT array_agg(DISTINCT partition_time)
    FROM paimon.expire_partitions('events', lifetime, reference_time => at, dry_run => true)
$$;

-- Age counts from the start of the day, and must exceed the lifetime.
SELECT would_expire('3 d', '2024-01-04 00:00:00Z');
SELECT would_expire('3d', '2024-01-04 00:00:00.001Z');
SELECT would_expire('48 Hours', '2024-01-04 00:00:00.001Z');

-- The clock is the writers', not the session's.
SET TimeZone = 'Asia/Tokyo';
SELECT would_expire('3 d', '2024-01-03 20:00Z');
SET TimeZone = 'UTC';
ALTER SERVER lake OPTIONS (SET writer_timezone 'Asia/Tokyo');
SELECT would_expire('3 d', '2024-01-03 20:00Z');
ALTER SERVER lake OPTIONS (SET writer_timezone 'UTC');

SELECT * FROM paimon.expire_partitions('events', '1 d', max_expires => 1, dry_run => true,
    timestamp_pattern => '$day 18h', timestamp_formatter => $$yyyy-MM-dd HH'h'$$);
SELECT * FROM paimon.expire_partitions('events', '1 d', reference_time => '2020-01-01Z');
SELECT file_changes();

-- "us" goes and "us,ca" stays. No data file is removed.
SELECT * FROM paimon.expire_partitions('events', '1 d', max_expires => 2);
SELECT * FROM paimon.last_commits();
SELECT * FROM events WHERE day = '2024-01-01' ORDER BY price;
SELECT file_changes();

-- What does not parse is kept, and counted.
SELECT * FROM paimon.expire_partitions('events', '1 d', timestamp_formatter => 'yyyyMMdd');
SELECT * FROM paimon.expire_partitions('dated', '1 d', reference_time => '2024-01-03Z');
SELECT * FROM paimon.expire_partitions('dated', '1 d', reference_time => '2024-01-03Z',
                                       native_dates => true);
SELECT * FROM dated ORDER BY id;

-- By update time, values do not matter.
SELECT min(last_update_time) + interval '1 h' AS first, max(last_update_time) + interval '2 h' AS later
FROM paimon.partitions('odd_partitions') \gset
SELECT count(*)
FROM paimon.expire_partitions('odd_partitions', '1 h', 'update-time', reference_time => :'first');
SELECT count(*)
FROM paimon.expire_partitions('odd_partitions', '1 h', 'update-time', reference_time => :'later');
SELECT count(*) FROM odd_partitions;

\i :srcdir/sql/include/teardown.sql
