"""The JSON that clients send."""

import json
from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from entendre.domain.replacements import parse_list_entries
from entendre.errors import InputError, LimitError
from entendre.model.model import Model
from entendre.nlu.options import RequestOptions
from entendre.serve.options import MAX_JSON_DEPTH, MAX_PHRASE_CHARACTERS, MAX_PHRASES
from entendre.text.normalise import normalise_text


class EchoedModel(BaseModel):
    """A request whose values may be returned in a response, and so must be serialisable."""

    @model_validator(mode="after")
    def _check_serialisable(self) -> Self:
        fields = dict(self)
        level: list[Any] = [fields]
        for _ in range(MAX_JSON_DEPTH):
            level = [child for parent in level for child in _get_children(parent)]
        if level:
            raise LimitError(f"a JSON value is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
        # This raises ValueError for NaN and for a lone surrogate.
        json.dumps(fields, default=_to_serialisable, allow_nan=False, ensure_ascii=False).encode()
        return self


def _to_serialisable(value: Any) -> Any:
    return dict(value) if isinstance(value, BaseModel) else str(value)


def _get_children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict | BaseModel):
        return dict(value).values()
    return value if isinstance(value, list) else ()


class ClientOptions(RequestOptions, EchoedModel):
    """`RequestOptions` within the server's limits."""

    def customise_model(self, model: Model) -> Model:
        entries = [entry for name, values in (self.lists or {}).items() for entry in parse_list_entries(name, values)]
        check_phrases([*(entry.phrase for entry in entries), *(self.boost or ())], model.settings.language)
        return model.customised(**{name: getattr(self, name) for name in RequestOptions.model_fields})


def check_phrases(phrases: list[str], language: str) -> None:
    """The search graph grows with the spoken form, which for digits is several times as long as the written one."""
    if len(phrases) > MAX_PHRASES:
        raise LimitError(f"the lists have {len(phrases):,} phrases; the limit is {MAX_PHRASES:,}")
    for phrase in phrases:
        if (
            len(phrase) > MAX_PHRASE_CHARACTERS
            or len(" ".join(normalise_text(phrase, language))) > MAX_PHRASE_CHARACTERS
        ):
            raise LimitError(
                f"the phrase that starts {phrase[:40]!r} is over the limit of {MAX_PHRASE_CHARACTERS} characters, "
                "counted with its numbers spelt out"
            )


class TypedText(ClientOptions):
    model_config = ConfigDict(json_schema_extra={"example": {"text": "turn on the kitchen lights"}})

    text: str


class CorrectedSlot(BaseModel):
    name: str
    value: Any = Field(None, description="Default: the value that the model gives to `heard`.")
    heard: str = Field("", max_length=1000, description="Its words in the text; none for a value that is fixed.")
    word_index: int | None = Field(None, ge=0, description="Where `heard` starts, if the text has it twice.")

    @field_validator("name")
    @classmethod
    def _check_tag_name(cls, name: str) -> str:
        if not name.strip() or "<" in name or ">" in name:
            raise InputError(f"a slot needs a name without < or >, not {name!r}")
        return " ".join(name.split())


class Correction(EchoedModel):
    """A corrected result. Keys of the caller's own, such as `speaker`, are copied to the row."""

    model_config = ConfigDict(extra="allow")

    id: str
    audio: str | None = Field(None, description="The name to write in the row. It is never opened.")
    start: float | None = Field(None, ge=0)
    end: float | None = Field(None, ge=0)
    text: str = Field(max_length=10_000)
    intent: str | None = None
    slots: list[CorrectedSlot] = Field([], max_length=200)
