"""A timeout is never taken for an answer or for a time. Run under test/harness/with-server."""

import psycopg

import tpch
from tpch import Finished, Score


def took(seconds):
    return Finished(seconds, [["1"]])


def test_a_query_that_times_out_has_no_time_and_is_not_right(monkeypatch):
    monkeypatch.setattr(tpch, "TIMEOUT_SECONDS", 0.5)
    with psycopg.connect(autocommit=True) as connection:
        score = tpch.score_query(connection, "7", "SELECT pg_sleep(600)")
    assert score == Score("7", ours=None, heap=None, is_right=False)
    assert tpch.cells(score) == ["7", "over 0.5 s", "over 0.5 s", "no answer"]


def test_the_mean_leaves_out_what_the_heap_did_not_finish():
    scores = [
        Score("1", took(1), took(2), is_right=True),
        Score("2", took(1), took(8), is_right=True),
        Score("3", took(2), None, is_right=True),
    ]
    assert tpch.summary(scores) == "Geometric mean: 4.00x, over the 2 of 3 that both finished."
    assert tpch.cells(scores[2]) == ["3", "2.00 s", "over 20 s", "over 10.00x"]
    assert tpch.summary(scores[2:]) == "No mean, since the heap finished no query."


def test_there_is_no_mean_if_we_time_out_or_answer_wrongly():
    scores = [
        Score("1", took(1), took(2), is_right=True),
        Score("2", None, took(2), is_right=False),
        Score("3", took(1), took(2), is_right=False),
    ]
    assert [tpch.verdict(score) for score in scores] == ["2.00x", "no answer", "wrong answer"]
    assert tpch.summary(scores) == "No mean, since we gave no right answer to query 2, 3."
