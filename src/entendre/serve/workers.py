"""A first-in, first-out worker pool whose jobs can be cancelled and preempted between blocks of audio."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import anyio
from starlette.requests import ClientDisconnect

T = TypeVar("T")


class Job:
    """The handle that a function receives from `WorkerPool.run`. Its methods are called on the worker thread."""

    def __init__(self, semaphore: asyncio.Semaphore, disconnect: asyncio.Task[None]) -> None:
        self._semaphore, self._disconnect = semaphore, disconnect
        self._loop = asyncio.get_running_loop()
        self._has_worker = False

    def check_cancelled(self) -> None:
        if self._disconnect.done():
            raise ClientDisconnect

    def yield_worker(self) -> None:
        """Move to the end of the queue, so that a long recording does not hold up short requests."""
        asyncio.run_coroutine_threadsafe(self._acquire_worker(), self._loop).result()

    async def _acquire_worker(self) -> None:
        self._release_worker()
        acquisition = asyncio.ensure_future(self._semaphore.acquire())
        try:
            await asyncio.wait([acquisition, self._disconnect], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._has_worker = not acquisition.cancel()
        self.check_cancelled()

    def _release_worker(self) -> None:
        if self._has_worker:
            self._has_worker = False
            self._semaphore.release()


class WorkerPool:
    def __init__(self, worker_count: int) -> None:
        self._semaphore = asyncio.Semaphore(worker_count)
        self._threads = anyio.CapacityLimiter(math.inf)  # a preempted job keeps its thread; admission bounds them

    async def run(self, function: Callable[[Job], T], disconnection: Coroutine[Any, Any, None]) -> T:
        """Call `function` on a thread when a worker is free. The job is cancelled when `disconnection` returns."""
        disconnect = asyncio.create_task(disconnection)
        job = Job(self._semaphore, disconnect)
        try:
            await job._acquire_worker()
            return await anyio.to_thread.run_sync(function, job, limiter=self._threads)
        finally:
            job._release_worker()
            disconnect.cancel()
