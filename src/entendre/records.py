"""What a model returns. Times are seconds from the start of the recording; confidences run from 0 to 1."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal, TypeVar


@dataclass(frozen=True)
class Word:
    """A word that was heard. Typed text has no times."""

    text: str
    start: float | None = None
    end: float | None = None
    confidence: float = 1.0

    def shifted(self, seconds: float) -> Word:
        return _shifted(self, seconds)


@dataclass(frozen=True)
class Slot:
    """A part of what was said that carries meaning. A value that the domain fixes has no words and no times."""

    name: str
    value: Any  # what it means: 12, or "Café Léon" as the domain writes it
    heard: str = ""  # what was said: "twelve"
    start: float | None = None
    end: float | None = None
    confidence: float = 1.0


@dataclass(frozen=True)
class Damage:
    """A span of a recording that could not be decoded. Where a file is cut off, `end` is the time of the cut."""

    start: float
    end: float
    cause: Literal["corrupt", "truncated"]

    def __str__(self) -> str:
        if self.cause == "truncated":
            return f"the file is truncated at {self.start:.2f} s"
        return f"the audio is damaged from {self.start:.2f} to {self.end:.2f} s"


@dataclass(frozen=True)
class DialogueTurn:
    """A recent turn, which the next one may continue, as when a telephone number is said in groups."""

    text: str
    previous_values: dict[str, Any]


@dataclass(frozen=True)
class DialogueState:
    """All that a conversation has established. Pass it back with the next turn."""

    intent: str | None = None  # the speaker's task
    confidence: float = 0.0
    slots: dict[str, Any] = field(default_factory=dict)  # the last value given for each slot of the task
    missing_slots: tuple[str, ...] = ()  # the task's slots that have no value yet
    other_values: dict[str, Any] = field(default_factory=dict)  # for slots that the task lacks
    recent_turns: tuple[DialogueTurn, ...] = ()

    @property
    def values(self) -> dict[str, Any]:
        return self.other_values | self.slots


@dataclass(frozen=True)
class Result:
    """One utterance, understood. Outside a closed domain `intent` is None and `text` still says what was heard."""

    id: str = ""
    text: str = ""
    intent: str | None = None
    confidence: float = 0.0
    slots: tuple[Slot, ...] = ()
    words: tuple[Word, ...] = ()
    start: float | None = None  # set when the utterance is a part of its recording
    end: float | None = None
    asr_text: str = ""  # the recogniser's unconstrained hypothesis
    rejection_reason: str | None = None  # the cause, the word that failed and the nearest command
    additional_commands: tuple[Result, ...] = ()  # where a call returns one result: the commands after the first
    superseded_result_id: str | None = None  # in a stream: the earlier result that this one replaces
    channel: int | None = None
    speaker: str | None = None
    response: str | None = None  # the domain's response template for the sentence, not rendered
    damage: tuple[Damage, ...] = ()  # spans of the file, in or near this utterance, that could not be decoded
    dialogue_state: DialogueState | None = None  # in a conversation, after this utterance

    def shifted(self, seconds: float) -> Result:
        """The same result for audio that began `seconds` into the recording."""
        words = tuple(_shifted(word, seconds) for word in self.words)
        slots = tuple(_shifted(slot, seconds) for slot in self.slots)
        commands = tuple(command.shifted(seconds) for command in self.additional_commands)
        return replace(_shifted(self, seconds), words=words, slots=slots, additional_commands=commands)

    def until(self, seconds: float) -> Result:
        """The same result with no time past `seconds`: the last frame of a clip reaches beyond its end."""
        words = tuple(_until(word, seconds) for word in self.words)
        return replace(_until(self, seconds), words=words, slots=tuple(_until(slot, seconds) for slot in self.slots))

    def to_dict(self) -> dict[str, Any]:
        """The record that `entendre run --format jsonl` prints."""
        record = _rounded(self)
        record.update(slots=[_rounded(slot) for slot in self.slots], words=[_rounded(word) for word in self.words])
        record["additional_commands"] = [command.to_dict() for command in self.additional_commands]
        if self.start is None:
            del record["start"], record["end"]
        record["damage"] = [_rounded(span) for span in self.damage] or None
        record["dialogue_state"] = self.dialogue_state and asdict(self.dialogue_state)
        for key in ("channel", "speaker", "response", "dialogue_state", "damage"):
            if record[key] is None:
                del record[key]
        return record


_Timed = TypeVar("_Timed", Word, Slot, Result)


def _shifted(item: _Timed, seconds: float) -> _Timed:
    if item.start is None or item.end is None:
        return item
    return replace(item, start=max(item.start + seconds, 0.0), end=max(item.end + seconds, 0.0))


def _until(item: _Timed, seconds: float) -> _Timed:
    if item.start is None or item.end is None or item.end <= seconds:
        return item
    return replace(item, start=min(item.start, max(seconds - 0.01, 0)), end=seconds)


def _rounded(item: Word | Slot | Result | Damage) -> dict[str, Any]:
    record = dict(vars(item))
    for key in ("start", "end", "confidence"):
        if record.get(key) is not None:
            record[key] = round(float(record[key]), 3)
    return record
