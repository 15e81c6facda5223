"""Objects, with as much of pathlib's interface as lets one test serve a folder and a bucket."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from typing import Self

from support.store.client import Client

_TOP = PurePosixPath("/")


@dataclass(frozen=True, order=True)
class ObjectPath:
    client: Client = field(compare=False, repr=False)
    bucket: str
    path: PurePosixPath = _TOP

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}".removesuffix("/")

    def __truediv__(self, path: str | PurePosixPath) -> Self:
        """An absolute path starts at the top of the bucket."""
        return replace(self, path=self.path / path)

    @property
    def key(self) -> str:
        return str(self.path).removeprefix("/")

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return self.path.suffix

    @property
    def parent(self) -> Self:
        return replace(self, path=self.path.parent)

    def read_bytes(self) -> bytes:
        return self._request("GET")

    def read_text(self) -> str:
        return self.read_bytes().decode()

    def write_bytes(self, content: bytes) -> None:
        self._request("PUT", content)

    def write_text(self, content: str) -> None:
        self.write_bytes(content.encode())

    def mkdir(self) -> None:
        """A bucket has no folders."""

    def unlink(self, missing_ok: bool = False) -> None:
        if not missing_ok:
            self._request("HEAD")
        self._request("DELETE")

    def is_file(self) -> bool:
        try:
            self._request("HEAD")
        except FileNotFoundError:
            return False
        return True

    def exists(self) -> bool:
        return self.is_file() or any(self.rglob("*"))

    def stat(self) -> SimpleNamespace:
        return SimpleNamespace(st_size=dict(self.client.sizes(self.bucket, self.key))[self.key])

    def rglob(self, pattern: str) -> Iterator[Self]:
        """Yields no folders, nor the empty objects that Hadoop makes to stand for them."""
        for key, _ in self.client.sizes(self.bucket, f"{self.key}/".lstrip("/")):
            if not key.endswith("/") and PurePosixPath(key).match(pattern):
                yield self / f"/{key}"

    def glob(self, pattern: str) -> Iterator[Self]:
        depth = len((self.path / pattern).parts)
        return (found for found in self.rglob(pattern) if len(found.path.parts) == depth)

    def _request(self, method: str, body: bytes = b"") -> bytes:
        return self.client.request(method, f"{self.bucket}/{self.key}", body=body)


Location = Path | ObjectPath
