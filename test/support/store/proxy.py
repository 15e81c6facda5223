"""An HTTP proxy before one server on the loopback interface. It records, delays and misbehaves."""

import select
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

_HOP_HEADERS = {"connection", "expect", "transfer-encoding"}
_BLOCK_SIZE = 256 * 1024


@dataclass
class Request:
    method: str
    # As it was sent. `path` and `query` are decoded.
    target: str
    # The names are in lower case.
    headers: dict[str, str]
    body_size: int
    client_port: int
    arrival: float = field(default_factory=time.monotonic)
    # Of the server's reply, whether or not the client got it.
    status: int | None = None
    reply_size: int = 0

    @property
    def path(self) -> str:
        return unquote(urlsplit(self.target).path)

    @property
    def query(self) -> dict[str, str]:
        return dict(parse_qsl(urlsplit(self.target).query, keep_blank_values=True))


class Exchange(BaseHTTPRequestHandler):
    """A client's connection. A fault decides what becomes of its current request."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: "Proxy"

    def handle(self) -> None:
        self._upstream = HTTPConnection("127.0.0.1", self.server.upstream_port)
        # Clients hang up when they like.
        with closing(self._upstream), suppress(OSError, HTTPException):
            super().handle()

    def do_GET(self) -> None:
        size = int(self.headers.get("content-length", 0))
        self.body = self.rfile.read(size)
        if len(self.body) < size:
            raise ConnectionAbortedError
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.current = Request(self.command, self.path, headers, size, self.client_address[1])
        fault = self.server.admit(self.current)
        time.sleep(self.server.delay)
        fault(self)

    do_DELETE = do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, format: str, *arguments: object) -> None:
        pass

    def relay(self, share: float = 1) -> None:
        """Passes the request on, and the reply back: its head, and this share of its body."""
        reply = self._ask_server()
        whole = reply.read() if reply.length is None else b""
        size = len(whole) if reply.chunked else reply.length or 0
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() not in _HOP_HEADERS:
                self.send_header(name, value)
        if reply.chunked:
            self.send_header("content-length", str(size))
        self.end_headers()
        self.current.reply_size = size
        left = int(size * share)
        while left and (block := whole[:left] or reply.read(min(left, _BLOCK_SIZE))):
            self.wfile.write(block)
            left -= len(block)
        if share < 1 or left:
            self.hang_up()
        else:
            reply.read()

    def deliver(self) -> None:
        """Passes the request on, and keeps the reply from the client."""
        self._ask_server().read()

    def answer(self, status: int, body: bytes = b"", **headers: str) -> None:
        self.send_response_only(status)
        for name, value in {"content-length": str(len(body)), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def hang_up(self) -> None:
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)

    def _ask_server(self) -> HTTPResponse:
        # The server closes connections that lie idle, and the client must not notice.
        if self._upstream.sock and select.select([self._upstream.sock], [], [], 0)[0]:
            self._upstream.close()
        headers = self.current.headers
        passed = {name: value for name, value in headers.items() if name not in _HOP_HEADERS}
        self._upstream.request(self.command, self.path, self.body or None, passed)
        reply = self._upstream.getresponse()
        self.current.status = reply.status
        return reply


Fault = Callable[[Exchange], None]


@dataclass
class Rule:
    fault: Fault
    when: Callable[[Request], bool]
    times: float
    hits: int = 0


class Proxy(ThreadingHTTPServer):
    """`delay` is added to every request, in seconds. With `tls`, clients must use HTTPS."""

    request_queue_size = 256

    def __init__(
        self, upstream_port: int, delay: float = 0, tls: ssl.SSLContext | None = None
    ) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        if tls:
            self.socket = tls.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        self.upstream_port = upstream_port
        self.delay = delay
        self.endpoint = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self._requests: list[Request] = []
        self._rules: list[Rule] = []
        self._lock = threading.Lock()

    def inject(
        self, fault: Fault, when: Callable[[Request], bool] = lambda _: True, times: float = 1
    ) -> Rule:
        """The next so many requests that match meet this fault. Earlier rules come first."""
        rule = Rule(fault, when, times)
        with self._lock:
            self._rules.append(rule)
        return rule

    def heal(self) -> None:
        with self._lock:
            self._rules.clear()

    def take_requests(self) -> list[Request]:
        """Those since the last call."""
        with self._lock:
            taken, self._requests = self._requests, []
        return taken

    def admit(self, request: Request) -> Fault:
        with self._lock:
            self._requests.append(request)
            for rule in self._rules:
                if rule.hits < rule.times and rule.when(request):
                    rule.hits += 1
                    return rule.fault
        return Exchange.relay

    def server_bind(self) -> None:
        # The inherited one looks the address up in DNS.
        TCPServer.server_bind(self)
        self.server_port = self.socket.getsockname()[1]

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()
