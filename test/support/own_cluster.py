"""Clusters that a test starts itself, from the installation that with-server has made."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import psycopg


def as_server(*command: str | Path) -> list[str | Path]:
    """It ends with this process at the latest."""
    owner = Path(os.environ["PGHOST"]).stat()
    switch = [f"--reuid={owner.st_uid}", f"--regid={owner.st_gid}", "--clear-groups"]
    return ["setpriv", *(switch if os.geteuid() == 0 else []), "--pdeathsig=QUIT", *command]


def create_cluster(name: str) -> Path:
    """Returns its data folder, which will also hold its socket."""
    folder = Path(os.environ["PAIMON_SCRATCH"]) / name
    options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
    subprocess.run(
        as_server("initdb", *options, folder), cwd="/", check=True, stdout=subprocess.DEVNULL
    )
    return folder


@contextmanager
def running(
    folder: Path, *arguments: str, environment: Mapping[str, str] | None = None
) -> Iterator[None]:
    """The cluster runs with these arguments, and has the extension."""
    start = as_server("postgres", "-D", folder, "-k", folder, "--listen_addresses=", "-F")
    with (
        folder.with_suffix(".log").open("a") as log,
        subprocess.Popen(
            [*start, *arguments], cwd="/", stderr=log, env={**os.environ, **(environment or {})}
        ) as server,
    ):
        try:
            while subprocess.run(["pg_isready", "--quiet", "--host", folder]).returncode != 0:
                assert server.poll() is None, Path(log.name).read_text()
                time.sleep(0.02)
            with psycopg.connect(host=str(folder)) as connection:
                connection.execute("CREATE EXTENSION IF NOT EXISTS paimon_fdw")
            yield
        finally:
            server.send_signal(signal.SIGINT)
