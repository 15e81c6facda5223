"""What Proxy.inject() can do to a request."""

import threading
from typing import Self

from store.proxy import Exchange, Fault


def error(status: int, code: str, message: str = "", **headers: str) -> Fault:
    """An S3 error. The server never sees the request."""
    document = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    body = f'<?xml version="1.0" encoding="UTF-8"?>\n{document}'.encode()
    return lambda exchange: exchange.answer(status, body, **headers)


slow_down = error(503, "SlowDown", "Please reduce your request rate.")


def cut_request(exchange: Exchange) -> None:
    exchange.hang_up()


def cut_reply(exchange: Exchange) -> None:
    exchange.relay(share=0.5)


def lose_reply(exchange: Exchange) -> None:
    exchange.deliver()
    exchange.hang_up()


def fail_after_success(exchange: Exchange) -> None:
    exchange.deliver()
    error(500, "InternalError", "We encountered an internal error.")(exchange)


class Stall:
    """Holds requests until its block ends. Then they meet `afterwards`."""

    def __init__(self, afterwards: Fault = Exchange.relay) -> None:
        self._afterwards = afterwards
        self._reached = threading.Event()
        self._released = threading.Event()

    def __call__(self, exchange: Exchange) -> None:
        self._reached.set()
        self._released.wait()
        self._afterwards(exchange)

    def wait_for_request(self) -> None:
        assert self._reached.wait(60), "no such request came"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
