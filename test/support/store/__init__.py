"""An object store on the loopback interface: a real MinIO, and a proxy that misbehaves to order."""

from store.client import Client, Keys, StoreError
from store.minio import Minio, MinioUnavailableError
from store.paths import Location, ObjectPath
from store.proxy import Proxy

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
