# A rescale beside writers. Tenant 1 has 18 orders, in 2 buckets.

setup { CALL open_lake(); }
teardown { CALL close_lake(); }

session a
setup { SET client_min_messages = error; }
step a_begin { BEGIN; }
step a_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM orders; }
step a_rescale { SELECT * FROM paimon.rescale('orders', 4, 'tenant_id=1'); }
step a_commit { COMMIT; }
step a_rollback { ROLLBACK; }

session b
setup { SET client_min_messages = error; }
step b_begin { BEGIN; }
step b_repeatable { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM orders; }
step b_upsert { INSERT INTO orders (tenant_id, id) SELECT 1, generate_series(1, 10); }
step b_upsert_elsewhere { INSERT INTO orders (tenant_id, id) VALUES (2, 10); }
step b_delete { DELETE FROM orders WHERE tenant_id = 1 AND id < 10; }
step b_rescale { SELECT * FROM paimon.rescale('orders', 3, 'tenant_id=1'); }
step b_commit { COMMIT; }

session reader
step read {
    SELECT buckets, (SELECT count(*) FROM orders WHERE tenant_id = 1) AS tenant_1,
           (SELECT count(*) FROM orders WHERE tenant_id = 2) AS tenant_2
    FROM paimon.partitions('orders') WHERE partition->>'tenant_id' = '1';
}

# READ COMMITTED: whoever comes second goes by the bucket count and the rows that the first left.
permutation a_begin a_rescale b_upsert read a_commit read
permutation a_begin a_rescale b_upsert a_rollback read
permutation a_begin a_rescale b_rescale a_commit read
permutation b_begin b_delete a_rescale b_commit read

# REPEATABLE READ: a stale rescale would lose rows, and a stale insert would double keys.
permutation a_repeatable b_upsert a_rescale a_commit read
permutation b_repeatable a_rescale b_upsert b_commit read
permutation a_repeatable b_upsert_elsewhere a_rescale a_commit read
