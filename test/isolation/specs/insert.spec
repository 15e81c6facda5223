# Inserts and updates beside each other. Order 4 of tenant 1 costs 5.00.

setup { CALL open_lake(); }
teardown { CALL close_lake(); }

session a
step a_begin { BEGIN; }
step a_append { INSERT INTO events VALUES ('2024-01-05', 'eu', 53); }
step a_raise { UPDATE orders SET price = price + 1 WHERE tenant_id = 1 AND id = 4; }
step a_lock { SELECT price FROM orders WHERE tenant_id = 1 AND id = 4 FOR UPDATE; }
step a_share { SELECT price FROM orders WHERE tenant_id = 1 AND id = 4 FOR SHARE; }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
step b_repeatable {
    BEGIN ISOLATION LEVEL REPEATABLE READ;
    SELECT (SELECT count(*) FROM events) AS events, (SELECT count(*) FROM orders) AS orders;
}
step b_append { INSERT INTO events VALUES ('2024-01-05', 'eu', 54); }
step b_raise { UPDATE orders SET price = price + 10 WHERE tenant_id = 1 AND id = 4; }
step b_raise_elsewhere { UPDATE orders SET price = 0 WHERE tenant_id = 2 AND id = 4; }
step b_lock { SELECT price FROM orders WHERE tenant_id = 1 AND id = 4 FOR UPDATE; }
step b_nowait { SELECT price FROM orders WHERE tenant_id = 1 AND id = 4 FOR SHARE NOWAIT; }
step b_commit { COMMIT; }

session reader
step read {
    SELECT ARRAY(SELECT price FROM events WHERE price > 52 ORDER BY price) AS appended,
           (SELECT price FROM orders WHERE tenant_id = 1 AND id = 4);
}

# Appends take turns, and never conflict. Writers of different tables do not wait.
permutation a_begin a_append b_append a_commit read
permutation a_begin a_append b_raise a_rollback read
permutation b_repeatable a_append b_append b_commit read

# No update is lost.
permutation a_begin a_raise b_raise a_commit read
permutation b_repeatable a_raise b_raise b_commit read
permutation b_repeatable a_raise b_raise_elsewhere b_commit read

# Nor is one that follows from a locking read.
permutation a_begin a_lock b_lock a_raise a_commit
permutation a_begin a_lock b_nowait a_commit
permutation a_begin a_share b_nowait b_raise a_commit read
