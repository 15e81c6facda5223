"""A REST catalog for the tests. It is built on Java's catalog classes, in a judge's JVM."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, Self

from support.judge.catalog import catalog_options
from support.judge.jvm import Judge
from support.store import Location

Step = Literal["act", "reply", "say", "cut", "hold"]


@dataclass(frozen=True)
class LoggedRequest:
    line: str
    headers: Mapping[str, list[str]]
    body: str

    @property
    def document(self) -> Any:
        return json.loads(self.body)


class RestCatalog:
    """Serves the tables of a warehouse on loopback."""

    name = "our lake & co"
    token = "catalog-secret-4711"

    def __init__(self, judge: Judge, warehouse: Location) -> None:
        self._judge = judge
        self._settings: dict[str, object] = {"name": self.name, "token": self.token}
        self.port = judge.ask(
            "rest_start",
            warehouse=str(warehouse),
            catalog_options=catalog_options(warehouse),
            **self._settings,
        )
        self.uri = f"http://127.0.0.1:{self.port}"

    @property
    def client_options(self) -> dict[str, str]:
        """For Java's own REST client."""
        return {
            "metastore": "rest",
            "uri": self.uri,
            "warehouse": self.name,
            "token.provider": "bear",
            "token": self.token,
        }

    def configure(self, **settings: object) -> None:
        """Changes some of these. None is the default.

        token                      the one that it accepts; None for any
        page_size                  of the listings of tables and tags
        defaults, overrides        what /v1/config adds
        table_options, table_path  what it says of every table, whatever the files say
        external                   whether it calls every table external
        keys, key_lifetime_millis  storage credentials, handed out in turn; the last one repeats
        """
        self._settings |= settings
        self._control("configure", **self._settings)

    def fault(
        self,
        pattern: str,
        *steps: Step,
        times: int = 1,
        status: int = 503,
        body: str = "",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        """The next requests whose "METHOD path" matches get these steps, and then no more.

        act    carry the request out       say   send status, headers and body
        reply  send the result of that     cut   break off in the middle of a reply
        hold   wait until holding() ends
        """
        for _ in range(times):
            self._control(
                "add_fault", pattern=pattern, steps=steps, status=status, body=body, headers=headers
            )

    @contextmanager
    def holding(self) -> Iterator[None]:
        """Runs the block while a request is held, and then waits for that one's other steps."""
        assert self._control("await_held")
        try:
            yield
        finally:
            assert self._control("release")

    def take_requests(self, pattern: str = ".*") -> list[LoggedRequest]:
        """Those since the last call that match."""
        logged = [LoggedRequest(**fields) for fields in self._control("take_log")]
        return [request for request in logged if re.fullmatch(pattern, request.line)]

    def stop(self) -> None:
        self._control("stop")

    def _control(self, command: str, **arguments: object) -> Any:
        return self._judge.ask("rest_control", port=self.port, command=command, **arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
