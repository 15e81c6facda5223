"""The few S3 calls that tests make themselves."""

import hashlib
import hmac
import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPConnection
from urllib.parse import quote, unquote_plus, urlencode
from xml.etree import ElementTree

REGION = "us-east-1"


class StoreError(Exception):
    pass


@dataclass(frozen=True)
class Keys:
    """The fields are named as a user mapping's options are."""

    access_key_id: str
    secret_access_key: str
    session_token: str | None = None


@dataclass(frozen=True)
class Client:
    port: int
    keys: Keys
    region: str = REGION

    @property
    def endpoint(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: bytes = b"",
        service: str = "s3",
    ) -> bytes:
        """`path` is "bucket/key". Raises FileNotFoundError for what is not there."""
        target = quote(f"/{path}")
        parameters = urlencode(sorted((query or {}).items()), quote_via=quote)
        headers = self._signed_headers(f"{method}\n{target}\n{parameters}", body, service)
        if service == "sts":
            headers["content-type"] = "application/x-www-form-urlencoded"
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, f"{target}?{parameters}".rstrip("?"), body, headers)
            reply = connection.getresponse()
            content = reply.read()
        if reply.status == 404:
            raise FileNotFoundError(path)
        if reply.status >= 300:
            raise StoreError(f"{method} {path}: {reply.status} {content!r}")
        return content

    def sizes(self, bucket: str, prefix: str) -> Iterator[tuple[str, int]]:
        """Each key that has this prefix, with its object's size."""
        query = {"list-type": "2", "prefix": prefix, "encoding-type": "url"}
        while True:
            page = ElementTree.fromstring(self.request("GET", bucket, query))
            for item in page.iterfind("{*}Contents"):
                yield unquote_plus(_text(item, "Key")), int(_text(item, "Size"))
            if _text(page, "IsTruncated") != "true":
                return
            query["continuation-token"] = _text(page, "NextContinuationToken")

    def unfinished_uploads(self, bucket: str, key: str) -> int:
        """MinIO lists those of one whole key only."""
        page = ElementTree.fromstring(self.request("GET", bucket, {"uploads": "", "prefix": key}))
        return len(page.findall("{*}Upload"))

    def temporary_keys(self, policy: Mapping[str, object] | None = None) -> Keys:
        """Good for an hour, and for no more than the policy allows."""
        form = {"Action": "AssumeRole", "Version": "2011-06-15", "DurationSeconds": "3600"}
        if policy:
            form["Policy"] = json.dumps(policy, separators=(",", ":"))
        reply = self.request("POST", "", body=urlencode(form).encode(), service="sts")
        fields = ("AccessKeyId", "SecretAccessKey", "SessionToken")
        return Keys(*(_text(ElementTree.fromstring(reply), field) for field in fields))

    def _signed_headers(self, request_lines: str, body: bytes, service: str) -> dict[str, str]:
        """AWS Signature Version 4."""
        now = datetime.now(UTC).strftime("%Y%m%dT%H%M%SZ")
        digest = hashlib.sha256(body).hexdigest()
        headers = {
            "host": f"127.0.0.1:{self.port}",
            "x-amz-content-sha256": digest,
            "x-amz-date": now,
        }
        if self.keys.session_token:
            headers["x-amz-security-token"] = self.keys.session_token
        names = ";".join(headers)
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        canonical = hashlib.sha256(f"{request_lines}\n{lines}\n{names}\n{digest}".encode())
        scope = f"{now[:8]}/{self.region}/{service}/aws4_request"
        secret = f"AWS4{self.keys.secret_access_key}".encode()
        for step in [
            *scope.split("/"),
            f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{canonical.hexdigest()}",
        ]:
            secret = hmac.digest(secret, step.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={self.keys.access_key_id}/{scope}, "
            f"SignedHeaders={names}, Signature={secret.hex()}"
        )
        return headers


def _text(element: ElementTree.Element, name: str) -> str:
    return element.findtext(f".//{{*}}{name}", "")
