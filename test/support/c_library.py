"""Compiles a test's own library for the server."""

import os
import subprocess
from pathlib import Path


def compile_library(source: Path, folder: Path, *flags: str) -> Path:
    library = folder / f"{source.stem}.so"
    headers = subprocess.check_output([os.environ["PG_CONFIG"], "--includedir-server"], text=True)
    options = ["-shared", "-fPIC", "-D_GNU_SOURCE", "-I", headers.strip(), *flags]
    subprocess.run(["cc", *options, "-o", library, source], check=True)
    return library
