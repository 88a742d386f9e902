"""An ordered map over many cores or machines, with one model per worker."""

import logging
import os
import secrets
import socket
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from entendre.errors import EntendreError, InputError, require_extra

State = TypeVar("State")
Item = TypeVar("Item")
Output = TypeVar("Output")

LOCAL = "local"  # the address of a cluster that is started on this machine, for one map

_PENDING_PER_CORE = 16  # items under way for each core, so that one long item at the front leaves no core idle
_RETRIES = 3
_CONNECT_S = 10
_OBJECT_STORE_BYTES = 200 * 2**20  # audio never passes through it, and what does not fit goes to disk
_TOKEN = secrets.token_hex(32)  # one for all the local clusters of this process, since Ray remembers the first

_log = logging.getLogger(__name__)


def ordered_map(
    load: Callable[[], State], work: Callable[[State, Item], Output], items: Iterable[Item], ray: str | None = None
) -> Iterator[Output]:
    """Yield `work(state, item)` for each item in order, where each worker calls `load()` once for its state.

    `ray` is None for this process, "local" for this machine's cores, or the address of a Ray cluster whose machines
    see the same files. The item of a worker that dies is given to another, so `work` must be safe to repeat.
    """
    if ray is None:
        state = load()
        yield from (work(state, item) for item in items)
        return
    require_extra("cluster", "ray", *["grpc"] * ray.startswith("ray://"))
    with _connect_cluster(ray):
        yield from _map_remotely(_Task(load, work), items)


@dataclass(frozen=True)
class _Task:
    load: Callable[[], Any]
    work: Callable[[Any, Any], Any]
    working_directory: Path = field(default_factory=Path.cwd)
    name: uuid.UUID = field(default_factory=uuid.uuid4)


# Ray keeps a worker's process between tasks. Tasks, unlike actors, also spread to machines that join later.
_worker_state: dict[uuid.UUID, Any] = {}


def _run_task(task: _Task, item: Any) -> Any:
    if task.name not in _worker_state:
        _worker_state.clear()
        os.environ["OMP_NUM_THREADS"] = "1"
        with suppress(OSError):  # only relative paths need the caller's folder
            os.chdir(task.working_directory)
        _worker_state[task.name] = task.load()
    return task.work(_worker_state[task.name], item)


def _map_remotely(task: _Task, items: Iterable[Any]) -> Iterator[Any]:
    import ray

    run_task, shared = ray.remote(num_cpus=1, max_retries=_RETRIES)(_run_task), ray.put(task)
    pending: deque[Any] = deque()
    try:
        for index, item in enumerate(items):
            if index % 100 == 0:  # the cluster may grow
                max_pending = _PENDING_PER_CORE * max(ray.cluster_resources().get("CPU", 0), 1)
            pending.append(run_task.remote(shared, item))
            while len(pending) >= max_pending:
                yield ray.get(pending.popleft())
        while pending:
            yield ray.get(pending.popleft())
    except ray.exceptions.RayTaskError as error:
        raise error.cause from error
    except ray.exceptions.RayError as error:
        raise EntendreError(f"Ray gave up on an input: {_get_first_sentence(error)}") from error


@contextmanager
def _connect_cluster(address: str) -> Iterator[None]:
    with _isolate_cluster() if address == LOCAL else nullcontext():
        from unittest.mock import patch

        import ray

        if ray.is_initialized():  # the caller's own session, which is theirs to end
            yield
            return
        options = {"object_store_memory": _OBJECT_STORE_BYTES} if address == LOCAL else {}
        # Ray announces a dead worker on standard output, in the midst of the results.
        with patch("ray._private.worker.print_to_stdstream", _log_ray_message):
            try:
                _check_reachable(address)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (OSError, ValueError, ray.exceptions.RayError) as error:
                raise InputError(f"{address}: cannot use this Ray cluster: {_get_first_sentence(error)}") from error
            try:
                _log.info("Ray has %d cores", ray.cluster_resources().get("CPU", 0))
                yield
            finally:
                ray.shutdown()


def _check_reachable(address: str) -> None:
    """Ray would go on trying for minutes."""
    parts = urlsplit(f"//{address.removeprefix('ray://')}")
    if parts.port:
        socket.create_connection((parts.hostname, parts.port), _CONNECT_S).close()


def _log_ray_message(data: dict[str, Any], ignore_prefix: bool) -> None:
    _log.warning("Ray: %s", _get_first_sentence(data["lines"][0]))


def _get_first_sentence(message: object) -> str:
    return str(message).partition("\n")[0].partition(". ")[0]


@contextmanager
def _isolate_cluster() -> Iterator[None]:
    """While this is open, a cluster that Ray starts is on loopback, has a token of its own, and calls nobody."""
    from unittest.mock import patch  # large, and only Ray needs it

    environment = {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this is Ray's switch for loopback only
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,
    }
    with (
        patch.dict(os.environ, environment),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # The API server asks cloud metadata addresses where it is, even with the dashboard and statistics turned off.
        patch("ray._private.node.Node.start_api_server", lambda node, **_: setattr(node, "_webui_url", "")),
    ):
        yield
