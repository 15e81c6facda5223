# An UPDATE that has waited for a row runs its plan again for that row, scans of Paimon included.
# Older minor releases do that for a pushed aggregate in a way of their own.

setup {
    CALL open_lake();
    CREATE TABLE totals AS SELECT unnest(ARRAY[1, 2, 4]) AS id, 0::bigint AS v;
}
teardown { DROP TABLE totals; CALL close_lake(); }

session first
step f_begin { BEGIN; }
step f_update { UPDATE totals SET v = 100 WHERE id < 3; }
step f_commit { COMMIT; }

session second
setup { LOAD 'paimon_fdw'; SET paimon_fdw.debug_require_pushdown = on; }
step s_sum { UPDATE totals SET v = v + (SELECT sum(id * 10) FROM docs WHERE id = totals.id); }
step s_count { UPDATE totals SET v = v + (SELECT count(*) FROM docs WHERE id <= totals.id); }
step s_groups {
    UPDATE totals SET v = v + n
    FROM (SELECT id, count(*) AS n FROM docs GROUP BY id) AS counted WHERE counted.id = totals.id;
}
step s_join { UPDATE totals SET v = v + docs.id FROM docs WHERE docs.id = totals.id; }
step s_show { SELECT * FROM totals ORDER BY id; }

permutation f_begin f_update s_sum f_commit s_show
permutation f_begin f_update s_count f_commit s_show
permutation f_begin f_update s_groups f_commit s_show
permutation f_begin f_update s_join f_commit s_show
