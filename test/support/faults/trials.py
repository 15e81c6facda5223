"""Runs one statement many times on the same files, each time with another call at fault."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from random import Random

from support.faults import FaultyServer
from support.lake import Lake
from support.session import Session

EVERY_CALL = os.environ.get("PAIMON_FAULTS") == "all"


def sample(calls: Sequence[int], count: int, seed: str) -> list[int]:
    """One from each of `count` equal stretches; or all, with PAIMON_FAULTS=all."""
    if EVERY_CALL or len(calls) <= count:
        return list(calls)
    rng = Random(seed)
    stretches = [
        calls[len(calls) * n // count : len(calls) * (n + 1) // count] for n in range(count)
    ]
    return [rng.choice(stretch) for stretch in stretches]


class Trials:
    def __init__(self, server: FaultyServer, lake: Lake) -> None:
        self.server, self.name = server, lake.name
        self.folder = server.scratch / lake.name
        self.pristine = server.scratch / f"{lake.name}_pristine"
        shutil.copytree(self.folder, self.pristine)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """A new one has nothing cached, so it makes the same calls each time."""
        session = Session(self.name)
        with closing(session.connection):
            yield session

    def reset(self) -> None:
        shutil.rmtree(self.folder)
        shutil.copytree(self.pristine, self.folder)

    def trace(self, statement: str) -> str:
        with self.session() as pg, self.server.injecting(self.folder):
            pg.run(statement)
        return self.server.trace()
