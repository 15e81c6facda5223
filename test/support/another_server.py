"""One more throwaway PostgreSQL cluster, beside the one that the tests run under."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from support import PROJECT


@contextmanager
def another_server(environment: Mapping[str, str], *options: str) -> Iterator[tuple[str, Path]]:
    """Yields its PGHOST and its PAIMON_SCRATCH. The options are those of with-server."""
    launcher = PROJECT / "test/harness/with-server"
    with subprocess.Popen(
        [launcher, *options, "sh", "-c", "printenv PGHOST PAIMON_SCRATCH; cat"],
        env={**os.environ, **environment},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        assert server.stdout is not None
        host, scratch = server.stdout.readline().strip(), server.stdout.readline().strip()
        assert scratch, "the server did not start"
        yield host, Path(scratch)
