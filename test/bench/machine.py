"""The machine's cores, and a process's memory."""

import os
import platform
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Highest first, because core 0 takes the most interrupts.
CORES = sorted(os.sched_getaffinity(0), reverse=True)
SPARE_CORES = CORES[1:] or CORES


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{model[1] if model else platform.machine()}, {len(CORES)} cores"


def pin(pid: int, cores: int) -> None:
    """Also pins the threads and processes that it starts from now on."""
    os.sched_setaffinity(pid, CORES[:cores])


def process_status(pid: int, field: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))


@contextmanager
def private_memory_samples(pid: int) -> Iterator[list[float]]:
    """In MB. The kernel's own high-water mark would count shared buffers and mapped files."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not done.is_set():
            samples.append(process_status(pid, "RssAnon") / 1024)
            done.wait(0.002)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
