"""MinIO behind a proxy that delays every request. Both stay off the core of a one-core race."""

import fcntl
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from multiprocessing.managers import BaseManager
from pathlib import Path
from typing import Any

import machine
import tables
from support.store import Minio, ObjectPath, Proxy

DELAY_MS = 20


@dataclass(frozen=True)
class Traffic:
    requests: int
    fetched_bytes: int


class Relay:
    """The proxy, in a process of its own: a peer may hold this one's interpreter lock."""

    def __init__(self, upstream_port: int) -> None:
        os.sched_setaffinity(0, machine.SPARE_CORES)
        self.proxy = Proxy(upstream_port, DELAY_MS / 1000).__enter__()

    def port(self) -> int:
        return self.proxy.server_port

    def take_traffic(self) -> Traffic:
        requests = self.proxy.take_requests()
        return Traffic(len(requests), sum(request.reply_size for request in requests))


class RelayManager(BaseManager):
    Relay: Any


RelayManager.register("Relay", Relay)


def upload(folder: Path, target: ObjectPath) -> None:
    def put(file: Path) -> None:
        (target / str(file.relative_to(folder))).write_bytes(file.read_bytes())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(put, filter(Path.is_file, folder.rglob("*"))))
    # MinIO must not be flushing this while it is timed.
    os.sync()


def download_changes(source: ObjectPath, folder: Path) -> None:
    for found in source.rglob("*"):
        file = folder / found.path.relative_to(source.path)
        if not file.exists() or file.name == "LATEST":
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(found.read_bytes())


class DistantStore:
    def __init__(self, minio: Minio, relay: Relay) -> None:
        self.relay = relay
        self.bucket = minio.create_bucket("bench")
        self.delayed_client = replace(minio.client, port=relay.port())
        self.remove_copies()

    def original(self, table: str) -> ObjectPath:
        """Uploaded once, and kept in the cache."""
        source = tables.cached(table)
        warehouse = self.bucket / source.parent.name / table
        if not (warehouse / "uploaded").is_file():
            print(f"Uploading {table}", file=sys.stderr)
            upload(source, warehouse)
            (warehouse / "uploaded").write_text("")
        return replace(warehouse, client=self.delayed_client)

    @contextmanager
    def mirror(self, folder: Path) -> Iterator[ObjectPath]:
        """A copy of a warehouse. What is changed there is brought back, for Java to check."""
        warehouse = self.bucket / "copies" / folder.name
        upload(folder, warehouse)
        yield replace(warehouse, client=self.delayed_client)
        download_changes(warehouse, folder)
        self.remove_copies()

    def remove_copies(self) -> None:
        for found in list((self.bucket / "copies").rglob("*")):
            found.unlink(missing_ok=True)


@contextmanager
def running() -> Iterator[DistantStore]:
    folder = Path(os.environ["PAIMON_FDW_CACHE"], "bench", "minio")
    pinned = ["taskset", "--cpu-list", ",".join(map(str, machine.SPARE_CORES))]
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with Minio(folder, pinned) as minio, RelayManager() as manager:
            yield DistantStore(minio, manager.Relay(minio.client.port))
