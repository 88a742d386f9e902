"""What a stream returns. Times are seconds from its first sample."""

from dataclasses import dataclass
from typing import Any

from entendre.audio.segment import SpeechStarted
from entendre.records import Result


@dataclass(frozen=True)
class PartialResult:
    """The words of an utterance that is still going on. Later events may change any of them."""

    text: str
    start: float
    end: float
    channel: int | None = None


@dataclass(frozen=True)
class WakeWordDetected:
    start: float
    end: float
    channel: int | None = None


Event = SpeechStarted | WakeWordDetected | PartialResult | Result

_TYPE_NAMES = {SpeechStarted: "speech_started", WakeWordDetected: "wake_word", PartialResult: "partial_result"}


def serialise_event(event: Event) -> dict[str, Any]:
    """An event as the WebSocket sends it."""
    if isinstance(event, Result):
        return {"type": "result", **event.to_dict()}
    fields = {name: round(value, 3) if isinstance(value, float) else value for name, value in vars(event).items()}
    return {"type": _TYPE_NAMES[type(event)], **{name: value for name, value in fields.items() if value is not None}}
