"""How Java reaches a warehouse."""

from support.store import Location, ObjectPath


def catalog_options(warehouse: Location) -> dict[str, str]:
    if not isinstance(warehouse, ObjectPath):
        return {}
    client = warehouse.client
    s3a = {
        "endpoint": client.endpoint,
        "path.style.access": "true",
        # With these two, the SDK searches for neither a region nor keys.
        "endpoint.region": client.region,
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": client.keys.access_key_id,
        "secret.key": client.keys.secret_access_key,
        # These save time.
        "directory.marker.retention": "keep",
        "fast.upload.buffer": "array",
        "multipart.size": "5M",
    }
    return {
        "hadoop.fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
        **{f"hadoop.fs.s3a.{key}": value for key, value in s3a.items()},
    }
