"""The manifest: one JSON object per line, one utterance per object."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from entendre.corpus.json_file import write_objects
from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.io.outputs import format_relative_path, is_stream


class SlotLabel(BaseModel):
    """A slot as a manifest states it. Other keys, such as times, are kept."""

    model_config = ConfigDict(extra="allow")

    name: str
    value: Any = None
    heard: str | None = None
    ordered: bool = Field(True, exclude=True)  # a name-to-value object does not say which slot was spoken first

    @model_validator(mode="before")
    @classmethod
    def _lowercase_keys(cls, slot: Any) -> Any:
        if not isinstance(slot, dict):
            return slot
        return {key.lower() if key.lower() in ("name", "value", "heard") else key: item for key, item in slot.items()}


class Row(BaseModel):
    """An utterance: where its audio is, and what is known about it. None means not stated."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, allow_inf_nan=False)

    id: str = ""
    audio: Path | None = None  # absolute once read; absent only where no audio is opened
    start: float | None = Field(None, ge=0)
    end: float | None = Field(None, ge=0)
    duration: float | None = Field(None, ge=0)
    channel: int | None = Field(None, ge=0)  # from 0; None mixes the channels
    speaker: str | None = None
    text: str | None = None  # may carry tags
    intent: str | None = None
    slots: list[SlotLabel] | None = None
    confidence: float | None = None  # of a transcript that a model wrote or aligned
    user_fields: dict[str, Any] = Field(default_factory=dict, exclude=True)  # other keys, written back unchanged
    draft: str | None = None  # a model's transcript that nobody has checked, and that is never trained on
    source_location: str = Field("", exclude=True)  # "file:line", for messages
    document: Path | None = Field(None, exclude=True)  # the ELAN or TextGrid file that the row came from
    recording_name: str | None = Field(None, exclude=True)  # as the corpus names it, even if the audio is absent
    document_tier: str | None = Field(None, exclude=True)
    channel_name: str | None = Field(None, exclude=True)  # as an STM file spells it; its CTM must agree

    @field_validator("slots", mode="before")
    @classmethod
    def _listed(cls, slots: Any) -> Any:
        if isinstance(slots, dict):
            stated = ((name, value) for name, value in slots.items() if value is not None)
            return [{"name": name, "value": value, "ordered": False} for name, value in stated]
        return slots

    @property
    def states_intent(self) -> bool:
        """Whether the intent is labelled. An explicit null labels speech that is outside the domain."""
        return "intent" in self.model_fields_set

    @property
    def audio_path(self) -> Path:
        """`audio`, for code that cannot do without it."""
        if self.audio is None:
            raise InputError(f'{self.source_location or self.id}: the row has no "audio"')
        return self.audio

    @property
    def stop(self) -> float | None:
        """Where the utterance ends, or None at the end of the file. Without `start`, a duration only informs."""
        if self.end is None and self.start is not None and self.duration is not None:
            return self.start + self.duration
        return self.end

    @property
    def stated_seconds(self) -> float | None:
        """The utterance's length, if the row tells it without its audio."""
        return self.duration if self.stop is None else self.stop - (self.start or 0.0)


def write_manifest(rows: Iterable[Row], path: PathLike) -> None:
    """Write rows, with audio paths relative to the new file."""
    write_objects(to_records(rows, path), path)


def to_records(rows: Iterable[Row], path: PathLike) -> Iterator[dict[str, Any]]:
    """The rows as they are written in the file `path`."""
    folder = Path.cwd() if is_stream(Path(path)) else Path(path).absolute().parent
    return (_record(row, folder) for row in rows)


def _record(row: Row, folder: Path) -> dict[str, Any]:
    record = row.model_dump(mode="json", exclude={"intent", "slots", "confidence"}, exclude_none=True)
    if row.audio is not None:
        record["audio"] = _way(folder, row.audio.absolute().parent) + row.audio.name
    return record | {key: value for key, value in dump_annotations(row).items() if key not in record}


def dump_annotations(row: Row) -> dict[str, Any]:
    """The intent, slots, confidence and user fields, as a manifest states them."""
    record: dict[str, Any] = {"intent": row.intent} if row.states_intent else {}
    record |= row.model_dump(mode="json", include={"slots", "confidence"}, exclude_none=True)
    if row.slots and not row.slots[0].ordered:
        record["slots"] = {slot.name: slot.value for slot in row.slots}
    return record | {key: value for key, value in row.user_fields.items() if key not in record}


@lru_cache(maxsize=1024)
def _way(origin: Path, destination: Path) -> str:
    # Links are resolved because ".." leaves a linked folder by its real parent.
    way = format_relative_path(destination.resolve(), origin.resolve())
    return "" if way == "." else f"{way.rstrip('/')}/"
