"""Timeouts and a count limit for connections on which the server is waiting for the client."""

import asyncio
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_IDLE_CONNECTIONS = 1000


def get_idle_connection_limit() -> int:
    """At most a quarter of the process's file descriptors, so that admitted requests always have theirs."""
    descriptor_limit = os.sysconf("SC_OPEN_MAX") if os.name == "posix" else -1
    return min(MAX_IDLE_CONNECTIONS, descriptor_limit // 4) if descriptor_limit > 0 else MAX_IDLE_CONNECTIONS


class IdleConnections:
    """Aborts a connection after `timeout_s`, and the oldest one whenever there are more than `max_count`."""

    def __init__(self, timeout_s: float, max_count: int) -> None:
        self.timeout_s, self.max_count = timeout_s, max_count
        self._timers: dict[asyncio.WriteTransport, asyncio.TimerHandle] = {}  # oldest first

    def add(self, transport: asyncio.WriteTransport) -> None:
        """Start the timeout. One that is running is not extended, so a client gains nothing by trickling bytes."""
        if transport not in self._timers:
            self._timers[transport] = asyncio.get_running_loop().call_later(self.timeout_s, self._abort, transport)
        if len(self._timers) > self.max_count:
            self._abort(next(iter(self._timers)))

    def discard(self, transport: asyncio.WriteTransport) -> None:
        if timer := self._timers.pop(transport, None):
            timer.cancel()

    @contextmanager
    def track(self, transport: asyncio.WriteTransport) -> Iterator[None]:
        self.add(transport)
        try:
            yield
        finally:
            self.discard(transport)

    def _abort(self, transport: asyncio.WriteTransport) -> None:
        self.discard(transport)
        transport.abort()


class TimeoutHttpProtocol(H11Protocol):
    """uvicorn has no timeout for request headers or for writes. `AccessMiddleware` has the one for request bodies."""

    def __init__(self, *arguments: Any, idle_connections: IdleConnections, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._idle_connections = idle_connections

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._update_timeout()

    def handle_events(self) -> None:
        super().handle_events()
        self._update_timeout()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._update_timeout()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._update_timeout()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._idle_connections.discard(self.transport)
        self._update_timeout()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._idle_connections.discard(self.transport)

    def _update_timeout(self) -> None:
        is_websocket = self.transport.get_protocol() is not self
        has_request = self.cycle is not None and not self.cycle.response_complete
        if is_websocket or (has_request and not self.flow.write_paused):
            self._idle_connections.discard(self.transport)
        else:
            self._idle_connections.add(self.transport)
