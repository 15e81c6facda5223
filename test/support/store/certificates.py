"""A certificate authority that lasts for one run."""

import ssl
import subprocess
from pathlib import Path


class Authority:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder = folder
        self._name = name
        self.file, self._key = self._certify(name)

    def server_context(self, alternative_name: str) -> ssl.SSLContext:
        """The name is such as "DNS:localhost" or "IP:127.0.0.1"."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(
            *self._certify(
                f"{self._name}-server",
                *("-CA", self.file, "-CAkey", self._key),
                *("-addext", f"subjectAltName={alternative_name}"),
                *("-addext", "basicConstraints=CA:FALSE"),
            )
        )
        return context

    def _certify(self, name: str, *arguments: str | Path) -> tuple[Path, Path]:
        certificate, key = self._folder / f"{name}.pem", self._folder / f"{name}.key"
        subprocess.run(
            [
                *("openssl", "req", "-x509", "-days", "2", "-subj", f"/CN={name}"),
                *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc"),
                *("-out", certificate, "-keyout", key, *arguments),
            ],
            check=True,
            capture_output=True,
        )
        return certificate, key
