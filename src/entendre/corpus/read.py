"""Reading any corpus as rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from entendre.corpus.archive import CORRECTIONS_FILE, extract_archive
from entendre.corpus.copies import merge_document_copies
from entendre.corpus.detect import ANNOTATIONS, FORMATS, detect_format, is_archive
from entendre.corpus.entries import Entry, ReadOptions, invalid, timed_id
from entendre.corpus.formats.folder import read_audio_files
from entendre.corpus.manifest import Row
from entendre.corpus.recordings import Recordings, composed, files_under, get_recording_name
from entendre.errors import InputError, format_suggestion
from entendre.io.files import PathLike, plain_suffix

_TEXT_FIELDS = ("id", "speaker", "text", "intent")


def read_rows(
    path: PathLike,
    needs_audio: bool = True,
    *,
    tiers: Sequence[str] = (),
    audio_only: bool = False,
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[Row]:
    """Stream the utterances of a manifest, a corpus in another format, an audio file, a folder or a ZIP archive.

    `tiers` chooses among the tiers of ELAN and TextGrid files. With `audio_only`, a folder gives its whole recordings
    and no file beside them is opened. A fault raises InputError; with `on_error` it is handed over instead, and
    reading goes on with the next row, or with the next file if the fault spoils a whole one.
    """
    reader = _RowReader(needs_audio, tiers, options, on_error)
    path = extract_archive(Path(path)) if is_archive(Path(path)) else Path(path)
    name = options.format or detect_format(path, may_be_audio=needs_audio)
    if name not in FORMATS and name != "folder":
        raise InputError(f"unknown format {name!r}; {format_suggestion(name, [*FORMATS, 'folder'])}")
    if name == "folder":
        return reader.folder(path, audio_only=audio_only)
    if path.is_dir() and FORMATS[name].suffixes:
        return merge_document_copies(reader.files(path, name))
    return reader.file(path, name)


def _get_annotation_format(path: Path) -> str | None:
    return "json" if path.name == CORRECTIONS_FILE else ANNOTATIONS.get(plain_suffix(path))


class _RowReader:
    def __init__(
        self,
        needs_audio: bool,
        tiers: Sequence[str],
        options: ReadOptions,
        on_error: Callable[[InputError], object] | None,
    ) -> None:
        self._needs_audio, self._tiers, self._options, self._on_error = needs_audio, tiers, options, on_error
        self._elsewhere = Recordings(options.audio_folder, deep=True) if options.audio_folder else None
        self._cut_recordings: set[str] = set()
        self._first_uses: dict[str, tuple[str, int | None]] = {}  # by stem: the path and channel that own it as an id
        self._count = 0

    def file(self, path: Path, name: str) -> Iterator[Row]:
        folder = path if name == "kaldi" and path.is_dir() else path.parent
        recordings = self._elsewhere if self._elsewhere and name != "audio" else Recordings(folder)
        return self._rows(FORMATS[name].read(path, self._options, self._tiers), recordings)

    def files(self, folder: Path, name: str) -> Iterator[Row]:
        suffixes = FORMATS[name].suffixes
        if not (paths := [path for path in files_under(folder) if plain_suffix(path) in suffixes]):
            self._report(InputError(f"{folder}: holds no {' or '.join(suffixes)} files"))
        for path in paths:
            yield from self.file(path, name)

    def folder(self, folder: Path, *, audio_only: bool) -> Iterator[Row]:
        """The rows of the annotation files in a folder, then the recordings that none of them describes."""
        paths = list(files_under(folder))
        documents = {} if audio_only else {path: name for path in paths if (name := _get_annotation_format(path))}
        described = set()
        rows = (row for path, name in documents.items() for row in self.file(path, name))
        for row in merge_document_copies(rows):
            described.add(row.audio and row.audio.resolve())
            yield row
        left = [path for path in paths if not described or path.resolve() not in described]
        yield from self._rows(read_audio_files(folder, left, with_text=not audio_only), Recordings(folder))
        if not self._count and not documents:
            self._report(InputError(f"{folder}: holds no audio files"))

    def _rows(self, entries: Iterable[Entry], recordings: Recordings) -> Iterator[Row]:
        try:
            for entry in entries:
                self._count += 1
                row = entry if isinstance(entry, InputError) else self._row(entry, recordings)
                if isinstance(row, InputError):
                    self._report(row)
                else:
                    yield row
        except InputError as error:
            self._report(error)

    def _report(self, error: InputError) -> None:
        if self._on_error is None:
            raise error
        self._on_error(error)

    def _row(self, entry: dict[str, Any], recordings: Recordings) -> Row | InputError:
        source_location, written, names = entry["source_location"], entry.get("audio"), entry.get("recording", ())
        if isinstance(written, str):
            if "\0" in written:
                return InputError(f"{source_location}: the audio's path holds a NUL character")
            entry["audio"] = recordings.at(written) if written else None
        elif names:
            entry["audio"] = next(filter(None, map(recordings.named, names)), None)
            entry["recording_name"] = get_recording_name(names[0])
        for key in _TEXT_FIELDS:  # JSON's \u escapes and file names have not been through `read_lines`
            if isinstance(value := entry.get(key), str) and not value.isascii():
                entry[key] = composed(value)
        if entry.get("id") is None:
            entry["id"] = ""
        try:
            row = Row.model_validate(entry)
        except ValidationError as error:
            return invalid(source_location, error)
        if row.audio is None and self._needs_audio:
            if names:
                hint = "put it there, or use `entendre data import --audio FOLDER`"
                return InputError(
                    f"{source_location}: the recording {names[0]!r} is not in {recordings.folder}; {hint}"
                )
            return InputError(f'{source_location}: the row has no "audio"')
        if self._needs_audio and row.stop is not None and row.stop <= (row.start or 0.0):
            return InputError(
                f"{source_location}: the end, {row.stop:g} s, is not after the start, {row.start or 0:g} s"
            )
        if row.duration and row.end and row.end - (row.start or 0.0) > 100 * row.duration + 1:
            return InputError(
                f"{source_location}: start={row.start or 0:g} and end={row.end:g} contradict "
                f"duration={row.duration:g}; times must be in seconds, not samples or milliseconds"
            )
        if not row.id:
            row.id = self._default_id(row)
        return row

    def _default_id(self, row: Row) -> str:
        """The audio's stem, made unique in later rows by the path, channel or start; else the row's number."""
        if row.audio is None or not row.audio.stem:
            return str(self._count)
        stem = composed(row.audio.stem)
        first_path, first_channel = self._first_uses.setdefault(stem, (str(row.audio), row.channel))
        if first_path != str(row.audio):
            common_length = sum(row.audio.is_relative_to(parent) for parent in Path(first_path).parents)
            stem = composed("/".join(row.audio.parts[common_length:]))
        if row.channel not in (None, first_channel):
            stem += f"-channel{row.channel}"
        if row.start is None and row.end is None:
            return stem
        if stem in self._cut_recordings:
            return timed_id(stem, row.start or 0.0)
        self._cut_recordings.add(stem)
        return stem
