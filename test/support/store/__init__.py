"""An object store on the loopback interface: a real MinIO, and a proxy that misbehaves to order."""

from support.store.client import Client, Keys, StoreError
from support.store.minio import Minio, MinioUnavailableError
from support.store.paths import Location, ObjectPath
from support.store.proxy import Proxy

__all__ = [
    "Client",
    "Keys",
    "Location",
    "Minio",
    "MinioUnavailableError",
    "ObjectPath",
    "Proxy",
    "StoreError",
]
