"""A throwaway MinIO server."""

import os
import secrets
import socket
import subprocess
import tempfile
import time
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from support import PROJECT
from support.store.client import REGION, Client, Keys, StoreError
from support.store.paths import ObjectPath

_SETTINGS = {
    # It talks to its clients and to nobody else.
    "MINIO_UPDATE": "off",
    "MINIO_CALLHOME_ENABLE": "off",
    "MINIO_BROWSER": "off",
    # For virtual-host style: libcurl takes any name under "localhost" for the loopback address.
    "MINIO_DOMAIN": "localhost",
    # Without a region of its own, it would accept any.
    "MINIO_SITE_REGION": REGION,
    "MINIO_API_ODIRECT": "off",
    "MINIO_SCANNER_SPEED": "slowest",
}


class MinioUnavailableError(Exception):
    """The message says what to install."""


class Minio:
    """`client` has the administrator's keys."""

    def __init__(self, data: Path | None = None, launcher: Sequence[str] = ()) -> None:
        """`data` is a folder that outlives the server. `launcher` is a command to run it under."""
        program = _program()
        keys = Keys("tester", secrets.token_urlsafe(24))
        self.client = Client(_free_port(), keys)
        self._folder = tempfile.TemporaryDirectory(prefix="paimon-minio-")
        self._log = Path(self._folder.name, "log")
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [
                    *launcher,
                    *("setpriv", "--pdeathsig=KILL", program, "server", "--quiet"),
                    f"--address=127.0.0.1:{self.client.port}",
                    data or Path(self._folder.name, "data"),
                ],
                stdout=log,
                stderr=log,
                env={
                    **_SETTINGS,
                    "PATH": os.environ["PATH"],
                    "HOME": self._folder.name,
                    "MINIO_KMS_SECRET_KEY": f"default:{b64encode(os.urandom(32)).decode()}",
                    "MINIO_ROOT_USER": keys.access_key_id,
                    "MINIO_ROOT_PASSWORD": keys.secret_access_key,
                },
            )

    def create_bucket(self, name: str) -> ObjectPath:
        """Unless it exists."""
        try:
            self.client.request("HEAD", name)
        except FileNotFoundError:
            self.client.request("PUT", name)
        return ObjectPath(self.client, name)

    def __enter__(self) -> Self:
        deadline = time.monotonic() + 60
        while not self._answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                log = self._log.read_text()
                self.__exit__()
                raise StoreError(f"MinIO did not start: {log}")
            time.sleep(0.05)
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._process.wait()
        self._folder.cleanup()

    def _answers(self) -> bool:
        try:
            self.client.request("GET", "")
        except (OSError, StoreError):
            return False
        return True


def _program() -> str:
    script = PROJECT / "test/harness/minio-program"
    result = subprocess.run([script], capture_output=True, text=True)
    if result.returncode != 0:
        raise MinioUnavailableError(result.stderr.strip())
    return result.stdout.strip()


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])
