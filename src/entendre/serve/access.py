"""Checks that precede routing: authentication, origin, body size, body timeout and queue capacity."""

import asyncio
import secrets
import time
from contextlib import nullcontext
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from entendre.serve.errors import build_error_response
from entendre.serve.options import MAX_FIELD_BYTES, MEGABYTE, ServerOptions, is_loopback
from entendre.serve.service import Service

BEARER = "bearer"  # browsers cannot set a WebSocket's headers, so they offer this subprotocol and then the token

_PROTECTED = ("/v1/", "/metrics")
_MIN_BYTES_PER_S = 4000


class AccessMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app, self._service = app, service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_http = scope["type"] == "http"
        connection = HTTPConnection(scope)
        send = self._wrap_with_metrics(scope, send) if is_http else send
        try:
            _check_sender(connection, self._service.options)
            receive = _wrap_with_limits(connection, receive, self._service.options) if is_http else receive
            is_work = not is_http or scope["method"] == "POST"
            with self._service.admit("request" if is_http else "socket") if is_work else nullcontext():
                await self._app(scope, receive, send)
        except HTTPException as error:
            await build_error_response(error)(scope, receive, send)

    def _wrap_with_metrics(self, scope: Scope, send: Send) -> Send:
        metrics, started = self._service.metrics, time.monotonic()

        async def send_with_metrics(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({"X-Content-Type-Options": "nosniff", "X-Frame-Options": "DENY"})
                route = getattr(scope.get("route"), "path", "other")
                metrics.requests.labels(route, message["status"]).inc()
                metrics.seconds.labels(route).observe(time.monotonic() - started)
            await send(message)

        return send_with_metrics


def _check_sender(connection: HTTPConnection, options: ServerOptions) -> None:
    host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
    # A site can point its own name at this machine. Where a token is needed, that gets it nothing.
    if not options.token and not _names_loopback(host):
        raise HTTPException(403, "without a token, the Host header must name this machine's loopback")
    if origin is not None and origin not in (f"http://{host}", f"https://{host}", *options.origins):
        raise HTTPException(403, "pages of other sites may not call this server; see --allow-origin")
    needs_token = options.token and connection.scope["path"].startswith(_PROTECTED)
    if needs_token and not secrets.compare_digest(_token(connection).encode(), str(options.token).encode()):
        raise HTTPException(401, "send the token, as `Authorization: Bearer TOKEN`", {"WWW-Authenticate": "Bearer"})


def _names_loopback(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _token(connection: HTTPConnection) -> str:
    offered = connection.scope.get("subprotocols") or connection.headers.get("authorization", "").split()
    return offered[1] if len(offered) == 2 and offered[0].lower() == BEARER else ""


def is_json(connection: HTTPConnection) -> bool:
    return connection.headers.get("content-type", "").partition(";")[0].strip().lower().endswith("json")


def _wrap_with_limits(connection: HTTPConnection, receive: Receive, options: ServerOptions) -> Receive:
    """Reject a body that is too large (by Content-Length, else as it arrives) or slower than `_MIN_BYTES_PER_S`."""
    limit = MAX_FIELD_BYTES if is_json(connection) else options.max_upload_mb * MEGABYTE
    too_large = HTTPException(413, f"the request is larger than the limit of {limit / MEGABYTE:g} MB")
    if int(connection.headers.get("content-length", 0)) > limit:
        raise too_large
    size, started, complete = 0, time.monotonic(), False

    async def receive_with_limits() -> Message:
        nonlocal size, complete
        if complete:
            return await receive()
        slack_s = started + size / _MIN_BYTES_PER_S - time.monotonic()
        try:
            async with asyncio.timeout(options.idle_timeout_s + min(slack_s, 0)):
                message = await receive()
        except TimeoutError:
            cause = f"request body timeout: {options.idle_timeout_s:g} s without data, or under {_MIN_BYTES_PER_S} B/s"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        size, complete = size + len(message.get("body", b"")), not message.get("more_body")
        if size > limit:
            raise too_large
        return message

    return receive_with_limits
