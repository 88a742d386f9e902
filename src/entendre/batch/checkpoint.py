"""What a run has finished, kept beside its output, so that an interrupted run goes on from there."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from entendre.batch.jobs import DecodeJob
from entendre.corpus import Row
from entendre.errors import EntendreError, InputError
from entendre.model.directory import SETTINGS_FILE
from entendre.records import Result

_SAVED_RESULTS = TypeAdapter(list[tuple[int, Result]])  # each result, after the index of its job

_log = logging.getLogger(__name__)


class ResultCheckpoint:
    """Results are record again only for the same model, options, rows and audio files."""

    def __init__(self, database: sqlite3.Connection, settings: object) -> None:
        self._database = database
        self._settings = settings

    def compute_key(self, jobs: Sequence[DecodeJob]) -> str:
        inputs = [(job.row.model_dump(), job.is_recording, _get_file_version(job.row.audio_path)) for job in jobs]
        return hashlib.sha256(json.dumps([self._settings, inputs], default=str).encode()).hexdigest()

    def load(self, key: str, jobs: Sequence[DecodeJob]) -> list[tuple[Row, Result]] | None:
        record = self._database.execute("SELECT results FROM finished WHERE key = ?", [key]).fetchone()
        return record and [
            (jobs[index].row, result) for index, result in _SAVED_RESULTS.validate_python(json.loads(record[0]))
        ]

    def save(self, key: str, jobs: Sequence[DecodeJob], results: Sequence[tuple[Row, Result]]) -> None:
        job_indices = {id(job.row): index for index, job in enumerate(jobs)}
        saved = json.dumps([(job_indices[id(row)], asdict(result)) for row, result in results], default=float)
        self._database.execute("INSERT OR IGNORE INTO finished VALUES (?, ?)", [key, saved])


@contextmanager
def open_checkpoint(output: Path, model: Path, options: object) -> Iterator[ResultCheckpoint]:
    """The checkpoint of the run that writes `output`. It is deleted when the block succeeds, or if it holds nothing."""
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    path = (output if output.is_dir() else output.parent) / f".{output.name}.progress"
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            _initialise_database(database)
            if _has_results(database):
                _log.info("Resuming the interrupted run into %s", output)
            keeps_file = False
            try:
                yield ResultCheckpoint(database, [model.resolve(), _get_file_version(model / SETTINGS_FILE), options])
            except BaseException:
                keeps_file = _has_results(database)
                raise
            finally:
                database.close()
                if not keeps_file:
                    path.unlink(missing_ok=True)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{output}: another run is writing it") from error
        is_corrupt = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        advice = "; delete it to start again" if is_corrupt else "; check for a full disk, then run again to resume"
        raise EntendreError(f"{path}: {error}{advice}") from error


def _initialise_database(database: sqlite3.Connection) -> None:
    # An exclusive lock keeps a second run out, and lets the write-ahead log work on network file systems.
    database.executescript("""
        PRAGMA locking_mode = EXCLUSIVE;
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        CREATE TABLE IF NOT EXISTS finished (key TEXT PRIMARY KEY, results TEXT);
    """)


def _has_results(database: sqlite3.Connection) -> bool:
    return database.execute("SELECT 1 FROM finished LIMIT 1").fetchone() is not None


def _get_file_version(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):  # the job itself reports a missing file
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
