"""What Proxy.inject() can do to a request."""

import threading
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Self

from support.store.proxy import Exchange, Fault, Request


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


# Those that sending the request again gets over.
PASSING: dict[str, Fault] = {
    "slow_down": slow_down,
    "cut_request": cut_request,
    "cut_reply": cut_reply,
    "lose_reply": lose_reply,
    "fail_after_success": fail_after_success,
}


def first_attempts(count: int) -> Callable[[Request], bool]:
    """Of requests that are alike, matches so many, lets one pass, and begins again."""
    seen: Counter[object] = Counter()

    def matches(request: Request) -> bool:
        kind = (request.method, request.target, request.headers.get("range"))
        seen[kind] += 1
        return seen[kind] % (count + 1) != 0

    return matches


class Gathering:
    """Holds requests until so many are under way at once, or until that seems hopeless."""

    def __init__(self, count: int) -> None:
        self._barrier = threading.Barrier(count, timeout=10)
        self.is_complete = False

    def __call__(self, exchange: Exchange) -> None:
        with suppress(threading.BrokenBarrierError):
            self._barrier.wait()
            self.is_complete = True
        exchange.relay()


class Stall:
    """Holds requests until its block ends. Then they meet `afterwards`."""

    def __init__(self, afterwards: Fault = Exchange.relay) -> None:
        self._afterwards = afterwards
        self._reached = threading.Event()
        self._released = threading.Event()
        self._ended = threading.Event()

    def __call__(self, exchange: Exchange) -> None:
        self._reached.set()
        self._released.wait()
        self._afterwards(exchange)
        self._ended.set()

    def wait_for_request(self) -> None:
        assert self._reached.wait(60), "no such request came"

    def wait_for_end(self) -> None:
        assert self._ended.wait(60), "the request did not end"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
