"""Compiles the judge for one Paimon release, and keeps its JVM running."""

import fcntl
import hashlib
import json
import os
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from support import PROJECT
from support.judge.values import decode

NEWEST_RELEASE = "2.1.0"
OLDEST_RELEASE = "2.0.0"

_SOURCES = sorted((Path(__file__).parent / "java").glob("*.java"))
_RESOURCES = Path(__file__).parent / "resources"

# The tables are tiny, so starting quickly matters more than peak speed.
_JVM_FLAGS = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"]

# The AWS SDK is to print no notices, and to look for no metadata service.
_AWS_FLAGS = [
    "-Daws.java.v1.disableDeprecationAnnouncement=true",
    "-Dorg.apache.commons.logging.Log=org.apache.commons.logging.impl.NoOpLog",
    "-Dcom.amazonaws.sdk.disableEc2Metadata=true",
]


class JavaError(Exception):
    """Java refused a request. The message is its stack trace."""


class Judge:
    """One JVM, with one Paimon release and one default time zone."""

    def __init__(self, release: str = NEWEST_RELEASE, timezone: str = "UTC") -> None:
        self.release = release
        self._turn = threading.Lock()
        self._spill = tempfile.TemporaryDirectory(prefix="paimon-judge-")
        self._process = subprocess.Popen(
            [
                "java",
                *_JVM_FLAGS,
                *_AWS_FLAGS,
                f"-Duser.timezone={timezone}",
                f"-Djava.io.tmpdir={self._spill.name}",
                *self._jvm_arguments(),
                "Judge",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            # Java spells file names in the locale's encoding.
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            # The database server may run as another user, and must be able to commit.
            umask=0,
        )

    def _jvm_arguments(self) -> list[str]:
        return [f"--class-path={class_path(_paimon_jars(self.release))}:{_RESOURCES}"]

    def ask(self, operation: str, **arguments: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with self._turn:
            print(json.dumps({"operation": operation, **arguments}), file=requests, flush=True)
            line = replies.readline()
        if not line:
            raise RuntimeError(f"the judge's JVM ended with status {self._process.wait()}")
        reply = json.loads(line, object_hook=decode)
        if "error" in reply:
            raise JavaError(reply["error"])
        return reply["result"]

    def partition_times(
        self,
        columns: Sequence[str],
        partitions: Sequence[Sequence[str]],
        pattern: str | None = None,
        formatter: str | None = None,
    ) -> list[str | None]:
        """What values-time makes of each partition: ISO text, or None if it does not parse."""
        times: list[str | None] = self.ask(
            "partition_times",
            columns=columns,
            partitions=partitions,
            pattern=pattern,
            formatter=formatter,
        )
        return times

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()
        self._spill.cleanup()


def _paimon_jars(release: str) -> str:
    command = [str(PROJECT / "test/harness/paimon-classpath"), release]
    return subprocess.check_output(command, text=True).strip()


def class_path(jars: str, more_sources: Sequence[Path] = ()) -> str:
    """The jars, after the judge's classes as compiled for them."""
    sources = [*_SOURCES, *more_sources]
    inputs = jars.encode() + b"".join(source.read_bytes() for source in sources)
    classes = PROJECT / ".cache/judge" / hashlib.sha256(inputs).hexdigest()[:16]
    classes.parent.mkdir(parents=True, exist_ok=True)
    with classes.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        finished = classes / "finished"
        if not finished.exists():
            javac = ["javac", *(f"-J{flag}" for flag in _JVM_FLAGS), "-proc:none"]
            subprocess.run([*javac, "-cp", jars, "-d", classes, *sources], check=True)
            finished.touch()
    return f"{classes}:{jars}"
