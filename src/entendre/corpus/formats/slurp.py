"""SLURP's annotations and its prediction files."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel, NonNegativeInt

from entendre.corpus.entries import Entry
from entendre.errors import InputError
from entendre.text.tags import format_tagged

_ENTITY = re.compile(r"\[\s*(\w+)\s*:\s*([^\[\]]*)\]")


class _Entity(BaseModel):
    type: str
    span: list[NonNegativeInt] = []
    filler: str = ""


class _Token(BaseModel):
    surface: str


class _SlurpRecording(BaseModel):
    file: str


class _Line(BaseModel):
    scenario: str
    action: str
    entities: list[_Entity]
    slurp_id: int | None = None
    sentence_annotation: str = ""
    tokens: list[_Token] = []
    recordings: list[_SlurpRecording] = []
    file: str = ""  # of a prediction
    text: str | None = None


def entries(record: dict[str, Any], source_location: str, *, text_only: bool) -> Iterator[Entry]:
    """One entry per recording, or with `text_only` one per sentence."""
    line = _Line.model_validate(record)
    if any(index >= len(line.tokens) for entity in line.entities for index in entity.span):
        yield InputError(f"{source_location}: an entity's span is past the last token")
        return
    fillers = (
        entity.filler or " ".join(line.tokens[index].surface.lower() for index in entity.span)
        for entity in line.entities
    )
    fields = {
        "text": _tagged(line.sentence_annotation) if line.text is None else format_tagged(line.text.split()),
        "intent": f"{line.scenario}_{line.action}",  # as SLURP's scorer has it; the "intent" key sometimes differs
        "slots": [
            {"name": entity.type, "value": filler} for entity, filler in zip(line.entities, fillers, strict=True)
        ],
        "source_location": source_location,
    }
    files = [line.file] if line.file else [recording.file for recording in line.recordings]
    if text_only or not files:
        yield {"id": line.slurp_id, **fields}
    else:
        yield from ({"id": PurePath(file).stem, "recording": [file], **fields} for file in files)


def _tagged(annotation: str) -> str:
    """`at [time : eight]` becomes `at <time eight >`."""
    parts = [format_tagged(part.split()) for part in _ENTITY.split(annotation)]
    pieces = (f"<{part}" if index % 3 == 1 else f"{part} >" if index % 3 else part for index, part in enumerate(parts))
    return " ".join(filter(None, pieces))
