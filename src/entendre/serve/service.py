"""What every protocol shares: the model, the threads that run it, and the bounded queue in front of them."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import PurePath
from typing import BinaryIO, Literal, TypeVar, cast

import anyio
import numpy as np
from starlette.datastructures import UploadFile
from starlette.requests import Request

from entendre.audio import SAMPLE_RATE
from entendre.audio.formats import HEADERLESS_FORMATS
from entendre.audio.read import read_blocks
from entendre.errors import InputError, LimitError
from entendre.model.audio_input import AudioInput, Blocks
from entendre.model.model import Model
from entendre.serve.connections import IdleConnections, get_idle_connection_limit
from entendre.serve.domain_watcher import DomainWatcher
from entendre.serve.errors import build_overload_error
from entendre.serve.home import Home, HomeModel
from entendre.serve.metrics import Metrics
from entendre.serve.options import ServerOptions
from entendre.serve.workers import Job, WorkerPool

T = TypeVar("T")

_PREEMPTION_INTERVAL_S = 30.0  # of audio


class Service:
    """Used from the event loop alone; only the functions handed to it run on other threads."""

    def __init__(self, model: Model, options: ServerOptions) -> None:
        self.options, self._base_model = options, model
        self.home_model = HomeModel(model, Home())
        self._switch_lock = threading.Lock()
        self.domain_watcher = None
        if options.watch:
            self.domain_watcher = DomainWatcher(model, options.watch, options.model_threads, self.set_model)
        self.name = model.directory.resolve().name
        self.metrics = Metrics()
        self.idle_connections = IdleConnections(options.idle_timeout_s, get_idle_connection_limit())
        self.stopping = False
        self._in_flight: Counter[str] = Counter()
        self._workers = WorkerPool(options.workers)
        self._live_threads = anyio.CapacityLimiter(options.workers)
        self._upload_threads = anyio.CapacityLimiter(options.workers)

    @property
    def model(self) -> Model:
        return self.home_model.model

    def set_home(self, home: Home) -> None:
        """Compile the home's lists, then switch to them in one assignment. Any thread may call this."""
        with self._switch_lock:
            self._switch_model(self._base_model, home)

    def set_model(self, model: Model) -> None:
        """Like `set_home`. Requests and streams in flight keep the model that they started with."""
        with self._switch_lock:
            self._switch_model(model, self.home_model.home)

    def _switch_model(self, model: Model, home: Home) -> None:
        home_model = HomeModel(model, home)
        home_model.warm_up()
        self._base_model, self.home_model = model, home_model

    @property
    def idle(self) -> bool:
        return not self._in_flight.total()

    @property
    def intents(self) -> list[str]:
        return sorted(self.model.schema.intents)

    def check_capacity(self, kind: Literal["request", "socket"]) -> None:
        if self.stopping:
            raise build_overload_error("the server is stopping")
        if self._in_flight[kind] >= self.options.queue:
            raise build_overload_error(f"the server already has {self.options.queue} {kind}s")

    @contextmanager
    def admit(self, kind: Literal["request", "socket"]) -> Iterator[None]:
        """Hold a queue slot, or raise at once."""
        self.check_capacity(kind)
        self._in_flight[kind] += 1
        try:
            with self.metrics.in_flight.labels(kind).track_inprogress():
                yield
        finally:
            self._in_flight[kind] -= 1

    async def run_queued(self, request: Request, work: Callable[[], T]) -> T:
        """Run `work` when a worker is free, unless the client disconnects first. The body must have been read."""
        return await self._workers.run(lambda _: work(), _wait_for_disconnect(request))

    async def run_live(self, work: Callable[..., T], *arguments: object) -> T:
        """Run work that a speaker is waiting for. It has threads of its own, and never queues behind uploads."""
        return await anyio.to_thread.run_sync(work, *arguments, limiter=self._live_threads)

    async def run_on_upload(self, request: Request, upload: "Upload", work: Callable[[AudioInput], T]) -> T:
        """`run_queued` for audio, which is decoded as `work` reads it. A disconnect cancels it at the next block."""
        await anyio.to_thread.run_sync(self._check_end, upload, limiter=self._upload_threads)

        def run_job(job: Job) -> T:
            return work(AudioInput(upload, monitor=partial(self._monitor_blocks, upload, job), logs_damage=False))

        return await self._workers.run(run_job, _wait_for_disconnect(request))

    def check_duration(self, seconds: float) -> None:
        if seconds > self.options.max_audio_s:
            raise LimitError(f"the audio is longer than the limit of {self.options.max_audio_s:g} s")

    def _check_end(self, upload: "Upload") -> None:
        beyond = None
        with suppress(InputError):  # it ends in time, or is damaged, which decoding will say
            beyond = next(read_blocks(cast(BinaryIO, upload), self.options.max_audio_s), None)
        if beyond is not None:
            self.check_duration(np.inf)

    def _monitor_blocks(self, upload: "Upload", job: Job, blocks: Blocks) -> Blocks:
        """One pass over the upload. Channels with different speech take a pass each."""
        position_s, preemption_time = 0.0, _PREEMPTION_INTERVAL_S
        for block in blocks:
            job.check_cancelled()
            if position_s >= preemption_time:
                preemption_time = position_s + _PREEMPTION_INTERVAL_S
                job.yield_worker()
            position_s += block.shape[-1] / SAMPLE_RATE
            self.check_duration(position_s)  # a header may lie
            self.metrics.audio_seconds.inc(max(position_s - upload.seconds, 0))
            upload.seconds = max(upload.seconds, position_s)
            yield block


async def _wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class Upload:
    """The bytes of a file. Of the client's file name, a decoder is handed only the suffix of a headerless format."""

    def __init__(self, file: UploadFile) -> None:
        self.read, self.seek, self.tell = file.file.read, file.file.seek, file.file.tell
        suffix = PurePath(file.filename or "").suffix.lower()
        self.name = f"audio{suffix}" if suffix in HEADERLESS_FORMATS else "audio"
        self.seconds = 0.0  # decoded so far
