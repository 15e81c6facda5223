# Expiration beside writers. Only 2024-01-01 is old enough by its values; each day has six rows.

setup { CALL open_lake(); }
teardown { CALL close_lake(); }

session a
step a_begin { BEGIN; }
step a_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM events; }
step a_expire {
    SELECT count(*), sum(record_count)
    FROM paimon.expire_partitions('events', '1 d', reference_time => '2024-01-03Z');
}
step a_expire_all_idle {
    SELECT count(*)
    FROM paimon.expire_partitions('events', '1 d', 'update-time', reference_time => '9999-01-01Z');
}
step a_drop { SELECT record_count FROM paimon.drop_partition('events', 'day=2024-01-01,region=us'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_begin { BEGIN; }
step b_insert { INSERT INTO events VALUES ('2024-01-01', 'us', 13); }
step b_expire {
    SELECT count(*) FROM paimon.expire_partitions('events', '1 d', reference_time => '2024-01-03Z');
}
step b_commit { COMMIT; }

session reader
step read { SELECT count(*) AS all_days, count(*) FILTER (WHERE day = '2024-01-01') AS first_day FROM events; }

# READ COMMITTED: writers take turns.
permutation a_begin a_expire b_expire read a_commit read
permutation a_begin a_expire b_expire a_rollback read
permutation a_begin a_expire b_insert a_commit read
permutation b_begin b_insert a_expire b_commit read

# REPEATABLE READ: a late row goes with its partition by values, saves it by update time, and
# fails a drop by name.
permutation a_repeatable b_insert a_expire a_commit read
permutation a_repeatable b_insert a_expire_all_idle a_commit read
permutation a_repeatable b_insert a_drop a_commit read
permutation a_repeatable b_expire a_expire a_commit read
