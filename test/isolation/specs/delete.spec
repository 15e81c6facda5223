# Two deletes on one table. Ids 0-49 are in one partition and 50-99 in the other; 3 and 30 are dead.

setup { CALL open_lake(); }
teardown { CALL close_lake(); }

session a
step a_begin { BEGIN; }
step a_delete { DELETE FROM docs WHERE id IN (1, 2) RETURNING id; }
step a_insert { INSERT INTO docs VALUES ('2024-01-01', 4, 'again', 0); }
step a_savepoint { SAVEPOINT s; }
step a_undo { ROLLBACK TO s; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET paimon_fdw.delete_tolerates_inserts = off; }
step b_tolerate { SET paimon_fdw.delete_tolerates_inserts = on; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM docs; }
step b_delete { SELECT * FROM paimon.delete_where('docs', 'id IN (2, 4)'); }
step b_delete_elsewhere { SELECT * FROM paimon.delete_where('docs', 'id = 99'); }
step b_commit { COMMIT; }

session reader
step read { SELECT ARRAY(SELECT id FROM docs WHERE id NOT BETWEEN 5 AND 98 ORDER BY id); }

# READ COMMITTED: the second writer waits, and then sees what the first left. Readers never wait.
permutation a_begin a_delete b_delete read a_commit read
permutation a_begin a_delete b_delete a_rollback read
permutation a_begin a_savepoint a_delete b_delete a_undo a_commit read
permutation a_begin a_insert b_delete a_commit read

# REPEATABLE READ: it fails at COMMIT, but only if its own partition has changed.
permutation b_repeatable a_begin a_delete b_delete a_commit b_commit read
permutation b_repeatable a_begin a_delete b_delete a_rollback b_commit read
permutation b_repeatable a_delete b_delete_elsewhere b_commit read

# The setting lets inserts through, unexamined, and nothing else.
permutation b_repeatable a_insert b_delete b_commit read
permutation b_tolerate b_repeatable a_insert b_delete b_commit read
permutation b_tolerate b_repeatable a_delete b_delete b_commit read
