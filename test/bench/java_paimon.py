"""A warm JVM that runs the jobs of java/Bench.java."""

import functools
import os
import re
import subprocess
from pathlib import Path

import machine

SOURCES = Path(__file__).parent / "java"
SCRATCH = Path(os.environ["PAIMON_SCRATCH"])


class JavaError(Exception):
    pass


@functools.cache
def compiled_classpath() -> str:
    script = Path(__file__).parent.parent / "harness" / "paimon-classpath"
    jars = subprocess.check_output([script], text=True).strip()
    classes = SCRATCH / "classes"
    subprocess.run(
        ["javac", "-proc:none", "-cp", jars, "-d", classes, *SOURCES.glob("*.java")], check=True
    )
    return f"{classes}:{jars}"


def version() -> str:
    paimon = re.findall(r"paimon-bundle-(.*?)\.jar", compiled_classpath())[0]
    jvm = subprocess.check_output(["java", "--version"], text=True).split()[:2]
    return f"Java Paimon {paimon} on {' '.join(jvm)}"


class JavaPaimon:
    def __init__(self, cores: int) -> None:
        # Pinned from the start, because a JVM sizes its thread pools and picks its collector then.
        pinned = ["taskset", "--cpu-list", ",".join(map(str, machine.CORES[:cores]))]
        options = ["-Xmx4g", f"-Djava.io.tmpdir={SCRATCH}", "-cp", compiled_classpath()]
        self.process = subprocess.Popen(
            [*pinned, "java", *options, "Bench"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, job: str, *arguments: Path | str) -> list[list[str]]:
        assert self.process.stdin and self.process.stdout
        print(job, *arguments, sep="\t", file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise JavaError(f"Java's job {job} failed, with the message above")
        return [row.split(",") for row in reply.rstrip("\n").split("\t")]

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()
