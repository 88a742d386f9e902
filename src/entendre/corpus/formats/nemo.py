"""NeMo's manifests."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from entendre.audio.read import audio_duration
from entendre.corpus.entries import Entry
from entendre.corpus.json_file import write_objects
from entendre.corpus.manifest import Row, dump_annotations
from entendre.corpus.recordings import from_recipe_folder
from entendre.errors import InputError
from entendre.io.files import read_text

_SHARED_KEYS = ("id", "duration", "speaker", "intent", "slots", "confidence")
_CONSUMED_KEYS = {
    *_SHARED_KEYS,
    "audio_filepath",
    "audio_filename",
    "text_filepath",
    "text",
    "offset",
    "channel_selector",
}


class _Paths(BaseModel):
    audio: str = Field(validation_alias=AliasChoices("audio_filepath", "audio_filename"))
    text_filepath: str | None = None


def entry(record: dict[str, Any], source_location: str, manifest: Path) -> Entry:
    paths = _Paths.model_validate(record)
    text = record.get("text", record.get("normalized_text"))
    if "text" not in record and paths.text_filepath:
        try:
            text = " ".join(read_text(manifest.parent / from_recipe_folder(paths.text_filepath, manifest)).split())
        except InputError as error:
            return InputError(f"{source_location}: {error}")
    kept = {key: record[key] for key in _SHARED_KEYS if key in record}
    channel = None if record.get("channel_selector") == "average" else record.get("channel_selector")
    channel = channel[0] if isinstance(channel, list) and len(channel) == 1 else channel
    audio = from_recipe_folder(paths.audio, manifest)
    return {
        "audio": audio,
        "start": record.get("offset"),
        "channel": channel,
        "text": text,
        "user_fields": {key: value for key, value in record.items() if key not in _CONSUMED_KEYS},
        "source_location": source_location,
        **kept,
    }


def write_nemo(rows: Iterable[Row], path: Path) -> None:
    write_objects(map(_record, rows), path)


def _record(row: Row) -> dict[str, Any]:
    seconds = row.stated_seconds or audio_duration(row.audio_path) - (row.start or 0)
    record = {
        "id": row.id,
        "audio_filepath": str(row.audio_path),
        "offset": row.start if row.stop is None else row.start or 0.0,
        "duration": round(seconds, 6),
        "channel_selector": row.channel,
        "speaker": row.speaker,
        "text": row.text,
    }
    stated = {key: value for key, value in record.items() if value is not None}
    return stated | {key: value for key, value in dump_annotations(row).items() if key not in record}
