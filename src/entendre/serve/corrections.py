"""A corrected result as a manifest row: its names are checked against the domain, and its slots get their values."""

import dataclasses
from collections.abc import Collection, Iterator
from typing import Any

from entendre.errors import InputError, format_suggestion
from entendre.model.model import Model
from entendre.nlu.grammar import GrammarRecognizer
from entendre.nlu.hypothesis import Hypothesis, SlotSpan, Utterance
from entendre.nlu.typed_text import TextOutput
from entendre.nlu.values import ImpossibleValueError
from entendre.records import Result
from entendre.serve.schemas import CorrectedSlot, Correction
from entendre.text.normalise import normalise_text
from entendre.text.tags import Span, format_tagged, with_tags

# The keys of a result that describe the uncorrected prediction.
_PREDICTED_KEYS = {field.name for field in dataclasses.fields(Result)} - {"id", "start", "end", "channel", "speaker"}


def build_row(model: Model, correction: Correction) -> dict[str, Any]:
    """The row's slots are in spoken order, followed by those without words."""
    schema, words = model.schema, correction.text.split()
    intent = (correction.intent or "").strip() or None
    if intent and schema.intents:
        intent = _match_name("intent", intent, schema.intents)
    slots = correction.slots
    if schema.intents or schema.slots:  # a transcriber has no names to check against
        slots = [slot.model_copy(update={"name": _match_name("slot", slot.name, schema.slots)}) for slot in slots]
    for slot in slots:
        if not slot.heard.strip() and slot.value in (None, ""):
            raise InputError(f"the slot {slot.name!r} is empty; give it words or a value, or remove it")
    located = _locate_slots(words, [slot for slot in slots if slot.heard.strip()], model.settings.language)
    labels = []
    for span, slot in located:
        heard = " ".join(words[span.start : span.end])
        value = _resolve_value(model, slot.name, heard, intent) if slot.value in (None, "") else slot.value
        labels.append({"name": slot.name, "value": value, "heard": heard})
    labels += [{"name": slot.name, "value": slot.value, "heard": ""} for slot in slots if not slot.heard.strip()]
    text = format_tagged(with_tags(words, [span for span, _ in located]))
    unchanged = correction.model_dump(exclude_none=True, exclude=_PREDICTED_KEYS)
    return unchanged | {"text": text, "intent": intent, "slots": labels}


def _match_name(kind: str, name: str, known_names: Collection[str]) -> str:
    """The domain's spelling of `name`, which may differ in letter case."""
    if name in known_names:
        return name
    if match := next((known for known in known_names if known.casefold() == name.casefold()), None):
        return match
    raise InputError(f"the domain has no {kind} {name[:80]!r}; {format_suggestion(name[:80], known_names)}")


def _locate_slots(words: list[str], slots: list[CorrectedSlot], language: str) -> list[tuple[Span, CorrectedSlot]]:
    """Each slot's span, in spoken order. Words are compared as they are spoken: without capitals or punctuation."""

    def get_key(word: str) -> str:
        return "".join(normalise_text(word, language))

    keys = list(map(get_key, words))
    located: dict[Span, CorrectedSlot] = {}
    used_indices: set[int] = set()
    # Slots that state their position go first, then longer ones, whose words may contain those of a shorter one.
    for slot in sorted(slots, key=lambda slot: (slot.word_index is None, -len(slot.heard.split()))):
        ranges = _find_ranges(keys, "".join(map(get_key, slot.heard.split())))
        free_ranges = [indices for indices in ranges if used_indices.isdisjoint(indices)]
        if not free_ranges:
            raise InputError(
                f"the words {slot.heard[:80]!r} of the slot {slot.name!r} must be in the text, and in no other slot"
            )
        indices = min(free_ranges, key=lambda own: abs(own.start - (slot.word_index or 0)))
        used_indices.update(indices)
        located[Span(slot.name, indices.start, indices.stop)] = slot
    return sorted(located.items(), key=lambda item: item[0].start)


def _find_ranges(keys: list[str], target: str) -> Iterator[range]:
    """The ranges of `keys` whose concatenation is `target`."""
    text, offset = "".join(keys), 0
    starts, ends = {}, {}
    for index, key in enumerate(keys):
        if key:
            starts[offset], ends[offset + len(key)] = index, index + 1
            offset += len(key)
    for offset, index in starts.items():
        if target and offset + len(target) in ends and text.startswith(target, offset):
            yield range(index, ends[offset + len(target)])


def _resolve_value(model: Model, name: str, heard: str, intent: str | None) -> Any:
    """The value that the model gives these words in this slot."""
    output, components = TextOutput.encode(heard, model.settings.language), model.pipeline.components
    span = next(filter(None, (own.read_answer(Utterance(output), name, intent) for own in components)), None)
    has_templates_only = all(isinstance(own, GrammarRecognizer) for own in components)
    if span is None and (model.schema.slots.get(name) or has_templates_only):
        raise InputError(f"{heard[:80]!r} is not a value of the slot {name!r}; add it to the domain, or give its value")
    hypothesis = Hypothesis(output.words, intent, (span or SlotSpan(name, output.words),))
    try:
        return model.pipeline.normaliser.build_result(hypothesis, output).slots[0].value
    except ImpossibleValueError as error:
        raise InputError(str(error)) from error
