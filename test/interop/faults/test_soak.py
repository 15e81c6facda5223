"""A short soak. "make soak" runs a long one."""

import os
from contextlib import ExitStack
from random import Random

import pytest

from soak import java_actors, postgres_actors
from soak.stage import POSTGRES_WRITERS, Stage
from support.hash_files import stored_hashes
from support.judge import replay
from support.session import Session

SECONDS = 60 * float(os.environ.get("PAIMON_SOAK_MINUTES", "0.2"))


@pytest.mark.local_files
def test_no_acknowledged_row_is_lost_and_no_deleted_one_returns(lake):
    stage = Stage(lake)
    overtaken = lake.newest.ask("overtaken_renames")
    with ExitStack() as connections:

        def connect():
            session = Session(lake.name)
            connections.enter_context(session.connection)
            return session

        actors = {
            **{name: postgres_actors.Writer(stage, connect(), name) for name in POSTGRES_WRITERS},
            "keeper 1": postgres_actors.Keeper(stage, connect()),
            "keeper 2": postgres_actors.Keeper(stage, connect()),
            "reader": postgres_actors.Reader(connect()),
            "java stream": java_actors.Writer(stage, streams=True),
            "java batch": java_actors.Writer(stage, streams=False),
            "java compactor": java_actors.compact,
            "java reader": java_actors.read,
        }
        # The job is to be seen on every table, however short the run.
        for subject in stage.subjects:
            actors["java stream"](subject, Random())
        try:
            stage.run(actors, SECONDS, least_turns=5)
        finally:
            overtaken = lake.newest.ask("overtaken_renames") - overtaken
            print(f"\n{overtaken:7} commits of ours fell between Java's check and its rename")
            for outcome, count in sorted(stage.outcomes.items()):
                print(f"{count:7} {outcome}")

    for subject in stage.subjects:
        subject.java.stop_job()
        subject.model.check(subject.java.read)
        rows = subject.java.read()
        if subject.is_keyed:
            # A key that its hash does not lead to would now be doubled.
            stored_hashes(subject.java)
            subject.java.with_parallelism(3).write(rows)
            lake.pg.call("compact", subject.name, force=True)
        lake.confirm(subject.java, rows)
        if subject.layout.is_logged:
            assert replay(subject.java.stream(1), key=[0, 1, 2]) == rows
    assert any(outcome.endswith("postgres insert") for outcome in stage.outcomes)
