"""Starting the server, and stopping it without dropping the work in flight."""

import asyncio
import logging
import signal
import socket
import time
from functools import partial
from typing import Any

import uvicorn

from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.model.model import Model
from entendre.serve.app import create_app
from entendre.serve.connections import TimeoutHttpProtocol
from entendre.serve.home_assistant import HomeWatcher
from entendre.serve.log_limit import RateLimitFilter
from entendre.serve.options import MAX_FIELD_BYTES, ServerOptions
from entendre.serve.service import Service
from entendre.serve.wyoming import WyomingConnection

_SHUTDOWN_TIMEOUT_S = 300  # a streaming client could otherwise delay shutdown indefinitely
_ACCEPT_BATCH_SIZE = 8  # connections accepted in one iteration of the event loop, before the idle limit can apply

_log = logging.getLogger(__name__)


def serve(folder: PathLike, options: ServerOptions) -> None:
    """Serve a model until SIGTERM or Ctrl-C."""
    server = Server(folder, options)
    for logger_name in ("asyncio", "uvicorn.error"):  # clients can trigger their records
        logging.getLogger(logger_name).addFilter(RateLimitFilter())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)  # uvicorn raises the signal again when it has stopped
    server.run([server.http_socket])


class Server(uvicorn.Server):
    """Binds its ports and loads its model when it is made. `run([server.http_socket])` then serves."""

    def __init__(self, folder: PathLike, options: ServerOptions) -> None:
        self.http_socket = _open_listener(options.host, options.port)
        self.wyoming_socket = None
        if options.wyoming_port is not None:
            self.wyoming_socket = _open_listener(options.wyoming_host, options.wyoming_port)
        self.service = Service(Model(folder, threads=options.model_threads), options)
        self._home_watcher = None
        if options.home_assistant_url and options.home_assistant_token:
            self._home_watcher = HomeWatcher(
                options.home_assistant_url, options.home_assistant_token, self.service.set_home
            )
        else:
            self.service.home_model.warm_up()
        self._wyoming: asyncio.Server | None = None
        http_protocol: Any = partial(TimeoutHttpProtocol, idle_connections=self.service.idle_connections)
        # No access log: a query may hold a user's lists.
        config = uvicorn.Config(
            create_app(self.service),
            http=http_protocol,
            backlog=_ACCEPT_BATCH_SIZE,
            ws="websockets-sansio",
            ws_max_size=MAX_FIELD_BYTES,
            lifespan="off",
            log_level="error",
            access_log=False,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.service.domain_watcher:
            self.service.domain_watcher.start()
        if self.wyoming_socket:
            self._wyoming = await asyncio.start_server(
                lambda reader, writer: WyomingConnection(self.service, reader, writer).serve(),
                sock=self.wyoming_socket,
                backlog=_ACCEPT_BATCH_SIZE,
            )
            _log.info("Wyoming at tcp://%s", _format_address(self.wyoming_socket))
        # asyncio uses `backlog` for both the accept batch and the kernel's queue; only the first should be small.
        for listener in filter(None, (self.http_socket, self.wyoming_socket)):
            listener.listen(socket.SOMAXCONN)
        _log.info("Serving %s at http://%s", self.service.name, _format_address(self.http_socket))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.service.stopping = True
        _log.info("Stopping once the work in flight is done; Ctrl-C stops now")
        deadline = time.monotonic() + _SHUTDOWN_TIMEOUT_S
        while not (self.service.idle or self.force_exit) and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        if self._home_watcher:
            await asyncio.to_thread(self._home_watcher.stop)
        if self.service.domain_watcher:
            await asyncio.to_thread(self.service.domain_watcher.stop)
        if self._wyoming:
            self._wyoming.close()
        await super().shutdown(sockets)


def _open_listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host} port {port}: {str(error.strerror).partition(' (')[0]}") from error
    # Connections inherit this. Without it, a response's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _format_address(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
