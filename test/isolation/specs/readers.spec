# What a reader sees while the table changes. It starts with 98 rows.

setup { CALL open_lake(); }
teardown { CALL close_lake(); }

session writer
step w_begin { BEGIN; }
step w_delete { DELETE FROM docs WHERE id >= 90; }
step w_drop { SELECT file_count FROM paimon.drop_partition('docs', 'day=2024-01-01'); }
step w_commit { COMMIT; }

session reader
step r_begin { BEGIN; }
step r_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step r_count { SELECT count(*) FROM docs; }
step r_dry_run { SELECT * FROM paimon.delete_where('docs', 'true', dry_run => true); }
step r_open { DECLARE c CURSOR FOR SELECT count(*) FROM docs; }
step r_fetch { FETCH c; }
step r_commit { COMMIT; }

# Neither a query nor a dry run waits for a writer, or sees part of its transaction.
permutation r_begin w_begin w_delete w_drop r_count r_dry_run w_commit r_count r_commit

# A cursor keeps the snapshot of its DECLARE.
permutation r_begin r_open w_delete r_count r_fetch r_commit

# REPEATABLE READ keeps the snapshot that it first read.
permutation r_repeatable r_count w_delete w_drop r_count r_dry_run r_commit r_count
