"""Rebuilding the served model whenever the domain's files change."""

import logging
import shutil
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from entendre.build import build
from entendre.domain.build_files import list_source_files
from entendre.errors import EntendreError, InputError
from entendre.io.files import get_cache_directory
from entendre.model.model import Model

_POLL_INTERVAL_S = 0.25

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class WatchStatus:
    revision: int = 0  # counts the successful builds
    building: bool = True
    error: str | None = None  # of the last build; the model of `revision` is still served


class DomainWatcher:
    """Builds go to the cache, with the served model's acoustic network and settings. Its directory is never written."""

    def __init__(
        self, model: Model, sources: Sequence[Path], threads: int, set_model: Callable[[Model], object]
    ) -> None:
        for source in sources:
            if not source.exists():
                raise InputError(f"--watch {source}: no such file or directory")
        self.status = WatchStatus()
        self._model, self._sources, self._threads, self._set_model = model, sources, threads, set_model
        self._build_directory = TemporaryDirectory(dir=get_cache_directory("watch"), ignore_cleanup_errors=True)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch_files, name="domain-watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Waits for a build in progress."""
        self._stopping.set()
        self._thread.join()
        self._build_directory.cleanup()

    def _watch_files(self) -> None:
        built = previous = None
        while not self._stopping.wait(_POLL_INTERVAL_S):
            current = self._stat_files()
            # An editor saves in several steps, so the files must be unchanged for one interval.
            if current == previous and current != built:
                built = current
                self._rebuild_model()
            previous = current

    def _stat_files(self) -> list[object]:
        try:
            stats = ((file, file.stat()) for file in list_source_files(self._sources))
            return [(file, stat.st_mtime_ns, stat.st_size, stat.st_ino) for file, stat in stats]
        except OSError as error:  # the build reports it
            return [str(error)]

    def _rebuild_model(self) -> None:
        self.status = replace(self.status, building=True)
        settings, parent = self._model.settings, Path(self._build_directory.name)
        directory = Path(mkdtemp(dir=parent))
        try:
            build(
                self._sources,
                directory / "model",
                self._model,
                settings.language,
                threshold=settings.threshold,
                nlu=settings.provenance.get("nlu", "grammar"),
                text_encoder=settings.provenance.get("text_encoder"),
            )
            self._set_model(Model(directory / "model", threads=self._threads, acoustic_source=self._model))
        except Exception as error:  # no failure may end the thread, or the next edit would be ignored
            is_expected = isinstance(error, EntendreError | OSError)
            _log.error("%s; the last good model is still served", error, exc_info=not is_expected)
            obsolete = [directory]
            self.status = replace(self.status, building=False, error=str(error) or repr(error))
        else:
            obsolete = [other for other in parent.iterdir() if other != directory]
            self.status = WatchStatus(self.status.revision + 1, building=False)
            _log.info("Built the domain: revision %d is live", self.status.revision)
        for other in obsolete:
            shutil.rmtree(other, ignore_errors=True)  # Windows keeps memory-mapped files until a later build
