"""Lhotse's cuts, recordings and supervisions. Lhotse itself needs torch and runs commands, so it is not used."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import soundfile
from pydantic import BaseModel, ConfigDict

from entendre.corpus.entries import Entry, never_run
from entendre.corpus.json_file import read_objects, write_objects
from entendre.corpus.manifest import Row, dump_annotations
from entendre.corpus.recordings import from_recipe_folder
from entendre.errors import InputError


class _LhotseSource(BaseModel):
    type: str
    channels: list[int]
    source: str


class _LhotseRecording(BaseModel):
    id: str
    sources: list[_LhotseSource]
    duration: float | None = None
    transforms: list[Any] | None = None


class _Supervision(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str
    recording_id: str = ""
    start: float
    duration: float
    channel: int | list[int] = 0
    text: str | None = None
    speaker: str | None = None
    language: str | None = None
    gender: str | None = None
    custom: dict[str, Any] | None = None


class _Cut(_Supervision):
    type: Literal["MonoCut", "MultiCut", "Cut"] = "MonoCut"
    recording: _LhotseRecording
    supervisions: list[_Supervision] = []


class LhotseReader:
    """Supervisions take their recordings from the file beside them that has "recordings" in its name."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def entries(self, record: dict[str, Any], source_location: str) -> Iterator[Entry]:
        if "tracks" in record:
            yield InputError(
                f"{source_location}: a mixed cut has no audio file of its own; save its audio with Lhotse first"
            )
        elif "supervisions" in record:
            cut = _Cut.model_validate(record)
            for part in cut.supervisions:  # their times count from the start of the cut
                yield self._entry(cut.recording, part, cut.start + part.start, source_location)
            if not cut.supervisions:
                yield self._entry(cut.recording, cut, cut.start, source_location)
        elif "sources" in record:
            recording = _LhotseRecording.model_validate(record)
            channels = [channel for source in recording.sources for channel in source.channels]
            whole = _Supervision(id=recording.id, start=0, duration=recording.duration or 0, channel=channels)
            yield self._entry(recording, whole, None, source_location)
        elif (part := _Supervision.model_validate(record)).recording_id in self._recordings:
            recording, recording_place = self._recordings[part.recording_id]
            entry = self._entry(recording, part, part.start, recording_place)
            yield entry if isinstance(entry, InputError) else entry | {"source_location": source_location}
        else:
            yield InputError(f"{source_location}: the recording {part.recording_id!r} is not among the recordings")

    @cached_property
    def _recordings(self) -> dict[str, tuple[_LhotseRecording, str]]:
        path = self._path.with_name(self._path.name.replace("supervisions", "recordings"))
        if path == self._path or not path.exists():
            raise InputError(
                f"{self._path}: Lhotse's supervisions need a file of the same name with 'recordings' in it"
            )
        recordings = {}
        for source_location, record in read_objects(path):
            if isinstance(record, InputError):
                raise record
            recording = _LhotseRecording.model_validate(record)
            recordings[recording.id] = recording, source_location
        return recordings

    def _entry(
        self, recording: _LhotseRecording, part: _Supervision, start: float | None, source_location: str
    ) -> Entry:
        channels = part.channel if isinstance(part.channel, list) else [part.channel]
        source = next((source for source in recording.sources if set(source.channels) & set(channels)), None)
        if source and source.type == "command":
            return never_run(source_location)
        if source is None or source.type != "file" or recording.transforms:
            return InputError(
                f"{source_location}: only audio that is a file, without transforms, is read; save it with Lhotse"
            )
        if not set(channels) <= set(source.channels):
            return InputError(f"{source_location}: channels {channels} are in several files; merge them with Lhotse")
        user_fields = part.model_dump(include={"language", "gender"}, exclude_none=True) | (part.custom or {})
        annotations = {key: user_fields.pop(key) for key in user_fields.keys() & {"intent", "slots", "confidence"}}
        one_of_several = len(channels) == 1 and len(source.channels) > 1
        return {
            **part.model_dump(include={"id", "duration", "text", "speaker"}),
            **annotations,
            "user_fields": user_fields,
            "audio": from_recipe_folder(source.source, self._path),
            "start": start and round(start, 6),
            "channel": source.channels.index(channels[0]) if one_of_several else None,
            "source_location": source_location,
        }


def write_lhotse(rows: Iterable[Row], path: Path) -> None:
    """Write one cut per row."""
    recording_ids: dict[Path, str] = {}
    stem_counts: Counter[str] = Counter()

    def build_cut(row: Row) -> dict[str, Any]:
        if (audio := row.audio_path) not in recording_ids:
            recording_ids[audio] = str(audio) if stem_counts[audio.stem] else audio.stem
            stem_counts[audio.stem] += 1
        return _cut(row, _recording(audio) | {"id": recording_ids[audio]})

    write_objects(map(build_cut, rows), path)


def _cut(row: Row, recording: dict[str, Any]) -> dict[str, Any]:
    start = row.start or 0.0
    mixed = row.channel is None and len(recording["channel_ids"]) > 1
    channel = recording["channel_ids"] if mixed else row.channel or 0
    duration = round(min(row.stop or recording["duration"], recording["duration"]) - start, 6)
    common = {"id": row.id, "duration": duration, "channel": channel}
    labels = row.model_dump(include={"text", "speaker"}, exclude_none=True)
    labels |= {"custom": custom} if (custom := dump_annotations(row)) else {}
    supervision = {**common, "recording_id": recording["id"], "start": 0.0, **labels}
    kind = "MultiCut" if mixed else "MonoCut"
    return {**common, "start": start, "supervisions": [supervision], "recording": recording, "type": kind}


@lru_cache(maxsize=1024)
def _recording(audio: Path) -> dict[str, Any]:
    try:
        info = soundfile.info(audio)
    except soundfile.LibsndfileError as error:
        raise InputError(f"{audio}: missing, or not in a format that states its length; convert it to FLAC") from error
    channels = list(range(info.channels))
    return {
        "sources": [{"type": "file", "channels": channels, "source": str(audio)}],
        "sampling_rate": info.samplerate,
        "num_samples": info.frames,
        "duration": info.duration,
        "channel_ids": channels,
    }
