"""A server of its own, whose calls on files can be made to go wrong one by one."""

import ctypes
import mmap
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import psycopg

from support.another_server import another_server

HERE = Path(__file__).parent
PATIENCE_SECONDS = 60


class Fault(IntEnum):
    NONE = 0
    ERROR = 1  # this one call fails
    FULL_DISK = 2  # from this call on, all fail that need room
    CUT_OFF = 3  # from this call on, all fail: the files stay as a kill would leave them
    KILL = 4
    CANCEL = 5
    PAUSE = 6  # until the fault is taken back
    TERMINATE = 7


class Control(ctypes.Structure):
    _fields_ = (
        ("fault", ctypes.c_int),
        ("target", ctypes.c_int),
        ("calls", ctypes.c_int),
        ("folder", ctypes.c_char * 4096),
        ("trace", ctypes.c_char * 4096),
    )


@dataclass(frozen=True)
class FaultyServer:
    host: str
    scratch: Path
    control: Control

    @contextmanager
    def injecting(self, folder: Path, fault: Fault = Fault.NONE, call: int = 0) -> Iterator[None]:
        self.control.fault, self.control.target, self.control.calls = fault, call, 0
        self.control.folder = bytes(folder)
        try:
            yield
        finally:
            self.control.folder, self.control.fault = b"", Fault.NONE

    def trace(self) -> str:
        """A letter for each call that was watched: it reads, grows or changes something."""
        assert self.control.calls < Control.trace.size
        return str(self.control.trace[: self.control.calls].decode())

    def await_call(self, call: int) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.control.calls <= call:
            assert time.monotonic() < deadline, f"call {call} was never made"
            time.sleep(0.005)

    def await_recovery(self, bystander: psycopg.Connection) -> None:
        """The bystander's end shows that the server has noticed the crash."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            assert time.monotonic() < deadline, "the server did not restart"
            try:
                if bystander.closed:
                    psycopg.connect(host=self.host).close()
                    return
                bystander.execute("SELECT")
            except psycopg.OperationalError:
                pass
            time.sleep(0.02)


@contextmanager
def faulty_server(folder: Path) -> Iterator[FaultyServer]:
    """The folder is for the shim's own files, and the server's user must be able to write there."""
    shim, control = folder / "shim.so", folder / "control"
    compiler = ["cc", "-shared", "-fPIC", "-Wall", "-Werror"]
    subprocess.run([*compiler, "-o", shim, HERE / "shim.c"], check=True)
    control.write_bytes(bytes(ctypes.sizeof(Control)))
    environment = {"PAIMON_SERVER_PRELOAD": str(shim), "PAIMON_FAULT_CONTROL": str(control)}
    with control.open("r+b") as file, another_server(environment) as (host, scratch):
        yield FaultyServer(host, scratch, Control.from_buffer(mmap.mmap(file.fileno(), 0)))
