"""The options of one call, defined once for Python, the command line and the server."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from entendre.errors import InputError, format_suggestion
from entendre.records import DialogueState

MAX_RECENT_TURNS = 12  # that one value may span

_Options = TypeVar("_Options", bound=BaseModel)


class RequestOptions(BaseModel):
    """An option that is None keeps the model's own setting."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    threshold: float | None = Field(None, ge=0, le=1, description="A command with less confidence is rejected.")
    lists: dict[str, Any] | None = Field(
        None,
        description="Replaces lists of the domain, each by phrases, by {in, out, context} entries, or by a mapping.",
    )
    context: dict[str, Any] | None = Field(
        None, description="What the caller knows, such as its `area`, for the domain's `requires_context`."
    )
    intents: list[str] | None = Field(None, description="The only intents that can be found.")
    boost: list[str] | None = Field(None, description="Phrases for an open-vocabulary model to favour.")
    channel: int | None = Field(
        None, ge=0, description="The one channel to decode, from 0. Default: all, separately if their speech differs."
    )
    reference_time: datetime | None = Field(None, description="What relative dates count from. Default: the clock.")
    readable: bool | None = Field(None, description="Write `text` and `words` with capitals, full stops and digits.")
    conversation: bool | None = Field(None, description="Keep the task and its slots over turns.")
    dialogue_state: DialogueState | None = Field(
        None, description="That of the last result, to continue a conversation."
    )
    expected_slot: str | None = Field(None, description="In a conversation, the slot that was just asked for.")

    @property
    def is_conversation(self) -> bool:
        return bool(self.conversation or self.dialogue_state or self.expected_slot)

    @field_validator("dialogue_state")
    @classmethod
    def _check_recent_turns(cls, state: DialogueState | None) -> DialogueState | None:
        if state and len(state.recent_turns) > MAX_RECENT_TURNS:
            raise ValueError(f"recent_turns has over {MAX_RECENT_TURNS} entries; pass the state as it was returned")
        return state

    @field_validator("intents", "boost", mode="before")
    @classmethod
    def _wrap_single_name(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("lists")
    @classmethod
    def _materialise_lists(cls, lists: dict[str, Any] | None) -> dict[str, Any] | None:
        """A list is read once for each search space, so an iterator must not be left as one."""
        return lists and {
            name: list(values) if isinstance(values, Iterable) and not isinstance(values, str | Mapping) else values
            for name, values in lists.items()
        }

    @classmethod
    def parse(cls, keywords: Mapping[str, Any]) -> RequestOptions:
        """Validate keyword arguments. Raise InputError for an unknown name or a value out of range."""
        return _validate(cls, keywords, cls.model_fields)

    def merge(self, overrides: RequestOptions) -> RequestOptions:
        """These options with `overrides` applied. Lists of different names accumulate."""
        changes = {name: value for name, value in overrides if value is not None}
        if self.lists and overrides.lists is not None:
            changes["lists"] = self.lists | overrides.lists
        return self.model_copy(update=changes)


class StreamOptions(BaseModel):
    """The options that only live audio has."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    endpoint_timeout_s: float | None = Field(
        None, ge=0.1, le=5, description="The silence that ends an utterance. Default: by its words, 0.13 to 1.6."
    )
    partial_results: bool = Field(False, description="Send the words so far while the speaker is speaking.")
    wake_word: str | None = Field(None, max_length=100, description="A phrase that must precede each command.")

    @classmethod
    def split(cls, keywords: Mapping[str, Any]) -> tuple[StreamOptions, dict[str, Any]]:
        """The stream's options among `keywords`, and the rest, which are `RequestOptions`."""
        others = {name: value for name, value in keywords.items() if name in RequestOptions.model_fields}
        own = {name: value for name, value in keywords.items() if name not in others}
        return _validate(cls, own, [*StreamOptions.model_fields, *RequestOptions.model_fields]), others


def _validate(options_class: type[_Options], keywords: Mapping[str, Any], known_names: Collection[str]) -> _Options:
    for name in keywords.keys() - known_names:
        raise InputError(f"unknown option {name!r}; {format_suggestion(name, known_names)}")
    try:
        return options_class.model_validate(keywords)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}={first['input']!r:.60}: {first['msg']}") from error
