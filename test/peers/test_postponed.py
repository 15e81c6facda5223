"""Postponed buckets: our folds and changes take turns with Flink's, while its job goes on."""

from peers.stage import LOOKUP


def test_changes_and_folds_beside_a_job(start, pg, flink):
    stage = start({"bucket": "-2", "postpone.default-bucket-num": "2"} | LOOKUP, [])

    def confirm(rows):
        assert pg.rows("TABLE t") == rows
        stage.reader.expect(rows)

    stage.job.commit([(k, 0) for k in range(4)])
    assert pg.run("DELETE FROM t WHERE k = 0") == 1
    confirm([(1, 0), (2, 0), (3, 0)])

    stage.job.commit([(1, 1), (2, 1)])
    with pg.transaction():
        pg.run("UPDATE t SET v = v + 10 WHERE k = 1")
        pg.insert("t", [(4, 10)])
        stage.job.commit([(3, 2)])
    confirm([(1, 11), (2, 1), (3, 2), (4, 10)])

    stage.job.commit([(4, 3)])
    flink.compact(stage.table)
    confirm([(1, 11), (2, 1), (3, 2), (4, 3)])

    # A batch job writes to the buckets, and neither folds nor logs. The pending row wins later.
    stage.job.commit([(2, 5)])
    insert = f"INSERT INTO {stage.table.database}.t VALUES (1, 6), (2, 6)"
    stage.table.ask("Procedures.call", statement=insert)
    assert pg.rows("TABLE t") == [(1, 6), (2, 6), (3, 2), (4, 3)]

    assert stage.job.restarts == 0
    stage.job.fail_over()
    stage.job.commit([(1, 4)])
    pg.call("compact", "t")
    expected = [(1, 4), (2, 5), (3, 2), (4, 3)]
    confirm(expected)
    assert flink.select(stage.table) == expected
    assert stage.reader.restarts == 0
