"""Dialogue state tracking: the speaker's task and its slot values, kept over turns."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Interpretation, SlotSpan, Utterance
from entendre.nlu.options import MAX_RECENT_TURNS
from entendre.nlu.pipeline import NluPipeline
from entendre.nlu.typed_text import TextOutput
from entendre.nlu.values import ImpossibleValueError
from entendre.records import DialogueState, DialogueTurn, Result, Slot
from entendre.text.locale import Locale, get_locale
from entendre.text.numbers import get_number_words
from entendre.text.phrases import find_phrases

_MAX_JOINED_WORDS = 40
_MAX_ANSWER_WORDS = 4  # besides its values; a turn with more may state another task
_MIN_TASK_SWITCH_CONFIDENCE = 0.8
_MIN_CERTAIN_CONFIDENCE = 0.9
_NEGATION_SCOPE_WORDS = 4
_VALUE_REJECTIONS = ("unlisted value", "impossible value")


@dataclass(frozen=True)
class DialogueTracker:
    """Immutable, so that a turn which later speech revises is undone by keeping the earlier tracker."""

    pipeline: NluPipeline
    state: DialogueState
    expected_slot: str | None = None  # what the application has asked for; cleared once it is answered
    spoken_slots: dict[str, Slot] = field(default_factory=dict)  # the words and times of the values in `state`
    outputs: tuple[EncoderOutput, ...] = ()  # of the last of `state.recent_turns`

    @classmethod
    def create(cls, pipeline: NluPipeline) -> DialogueTracker | None:
        """None unless the pipeline's options ask for a conversation."""
        options = pipeline.options
        if not options.is_conversation:
            return None
        return cls(pipeline, options.dialogue_state or DialogueState(), options.expected_slot)

    @property
    def _locale(self) -> Locale:
        return get_locale(self.pipeline.normaliser.language)

    def update(self, turn: Interpretation) -> DialogueTracker:
        output, result = turn.encoder_output, turn.result
        texts = [word.text for word in output.transcript]
        if not result.intent and any(find_phrases(texts, self._locale.retractions)):
            return DialogueTracker(self.pipeline, DialogueState())
        tracker = self._select_task(turn)
        values = tracker.state.values
        slots = list(result.slots) if result.intent and result.intent == tracker.state.intent else []
        recent_turns = (*self.state.recent_turns, DialogueTurn(" ".join(texts), values))[-MAX_RECENT_TURNS:]
        outputs = (*self.outputs, output)[-MAX_RECENT_TURNS:]
        if not slots and (joined := tracker._find_joined_slots(recent_turns, outputs)):
            first_index, joined_output, slots = joined
            values = recent_turns[first_index].previous_values  # the fragments' own readings are void
            joined_turn = DialogueTurn(" ".join(own.text for own in recent_turns[first_index:]), values)
            recent_turns, outputs = (joined_turn,), (joined_output,)
        elif not slots:
            slots = tracker._find_answers(output)
        state = tracker._build_state(values | {slot.name: slot.value for slot in slots}, recent_turns)
        new_slots = {slot.name: slot for slot in slots}
        expected_slot = None if self.expected_slot in new_slots else self.expected_slot
        return DialogueTracker(self.pipeline, state, expected_slot, self.spoken_slots | new_slots, outputs)

    def annotate(self, result: Result, previous: DialogueTracker) -> Result:
        """`result` with the state as its meaning. A turn that changed the state was not rejected."""
        state = self.state
        slots = tuple(
            spoken if (spoken := self.spoken_slots.get(name)) and spoken.value == value else Slot(name, value)
            for name, value in state.slots.items()
        )
        has_changed = (state.intent, state.values) != (previous.state.intent, previous.state.values)
        return replace(
            result,
            intent=state.intent,
            confidence=state.confidence,
            slots=slots,
            rejection_reason=None if has_changed and state.values else result.rejection_reason,
            dialogue_state=state,
        )

    def _select_task(self, turn: Interpretation) -> DialogueTracker:
        """An answer such as "my savings account" can resemble another intent, so a task changes only on clear words."""
        state, result = self.state, turn.result
        if turn.hypothesis and (result.rejection_reason or "").startswith(_VALUE_REJECTIONS):
            # The task was stated even so, and the slot stays missing for the application to ask for.
            confidence = turn.intent_probabilities.get(turn.hypothesis.intent or "", 0.0)
            result = replace(result, intent=turn.hypothesis.intent, confidence=confidence)
        if not result.intent or result.confidence < self.pipeline.threshold:
            return self
        if result.intent == state.intent:
            return replace(self, state=replace(state, confidence=max(state.confidence, result.confidence)))
        if state.intent and not (turn.hypothesis and turn.hypothesis.is_forced):
            answers = self._find_answers(turn.encoder_output)
            other_word_count = len(result.words) - sum(len(slot.heard.split()) for slot in answers)
            is_answer = answers and other_word_count <= _MAX_ANSWER_WORDS
            if is_answer or result.confidence < min(state.confidence, _MIN_TASK_SWITCH_CONFIDENCE):
                return self
        return replace(self, state=replace(state, intent=result.intent, confidence=result.confidence))

    def _build_state(self, values: dict[str, object], recent_turns: tuple[DialogueTurn, ...]) -> DialogueState:
        names = self.pipeline.schema.intents.get(self.state.intent or "", [])
        return replace(
            self.state,
            slots={name: value for name, value in values.items() if name in names},
            missing_slots=tuple(name for name in names if name not in values),
            other_values={name: value for name, value in values.items() if name not in names},
            recent_turns=recent_turns,
        )

    def _get_slot_names(self) -> list[str]:
        schema = self.pipeline.schema
        names = schema.intents.get(self.state.intent, []) if self.state.intent else list(schema.slots)
        return names if self.expected_slot is None or self.expected_slot in names else [self.expected_slot, *names]

    def _find_answers(self, output: EncoderOutput) -> list[Slot]:
        """The task's slots in a turn that does not state the task."""
        names, values = self._get_slot_names(), self.state.values
        if self.expected_slot and (answer := self._read_bare_answer(output, [self.expected_slot])):
            return answer
        slots = self._find_slots(output, names)
        texts = [word.text for word in output.transcript]
        is_correction = any(find_phrases(texts, self._locale.correction_markers))
        missing = [name for name in names if name not in values]
        if slots and (is_correction or not all(slot.name in values for slot in slots)):
            return slots
        if not self.state.intent:
            return slots
        # A bare value that several slots could take goes to the first one that is still missing.
        is_repetition = slots and all(values[slot.name] == slot.value for slot in slots)
        if not (is_repetition or is_correction) and (answer := self._read_bare_answer(output, missing)):
            return answer
        if sum(len(slot.heard.split()) for slot in slots) not in (0, len(texts)) or is_repetition:
            return slots
        # A word or two without a correction marker may be misheard, so they replace only a value just given.
        earlier_values = self.state.recent_turns[-1].previous_values if self.state.recent_turns else {}
        filled = [name for name in reversed(values) if name in names]
        is_deliberate = is_correction or len(texts) > 2
        replaceable = [name for name in filled if is_deliberate or earlier_values.get(name) != values[name]]
        slots = [slot for slot in slots if slot.name in replaceable] or self._read_bare_answer(output, replaceable)
        return [slot for slot in slots if slot.confidence >= _MIN_CERTAIN_CONFIDENCE]

    def _find_joined_slots(
        self, turns: Sequence[DialogueTurn], outputs: Sequence[EncoderOutput]
    ) -> tuple[int, EncoderOutput, list[Slot]] | None:
        """If a value runs through the last turns: the first one's index, their joined output, and its slots."""
        number_words = get_number_words(self.pipeline.normaliser.language)
        run_start = len(turns)  # of the last turns that all hold a number
        while run_start and not number_words.isdisjoint(turns[run_start - 1].text.replace("-", " ").split()):
            run_start -= 1
        for first in range(max(min(run_start, len(turns) - 2), 0), len(turns) - 1):
            texts = [turn.text for turn in turns[first:]]
            if len(" ".join(texts).split()) > _MAX_JOINED_WORDS or not all(texts):
                continue
            parts = outputs[-len(texts) :]
            if len(parts) < len(texts) or any(type(part) is not type(parts[0]) for part in parts):
                parts = [TextOutput.encode(text, self.pipeline.normaliser.language) for text in texts]
            joined = reduce(lambda left, right: left.concatenate(right.move(left.start_s + left.duration_s)), parts)
            first_end, last_start = parts[0].duration_s, joined.duration_s - parts[-1].duration_s
            names = self._get_slot_names()
            spans = [*self._find_spans(joined, names)] or [*self._find_bare_spans(joined, names)]
            # A word never runs through a pause: "nine" and "ten" are not "nineteen".
            word_starts = ([word.start or 0 for word in span.words] for span in spans)
            if any(starts[0] < first_end and starts[-1] >= last_start for starts in word_starts):
                slots = [replace(slot, start=None, end=None) for slot in self._build_slots(spans, joined)]
                if len(slots) == len(spans):
                    return first, joined, slots
        return None

    def _find_slots(self, output: EncoderOutput, names: Collection[str]) -> list[Slot]:
        return self._build_slots([*self._find_spans(output, names)], output)

    def _read_bare_answer(self, output: EncoderOutput, names: Sequence[str]) -> list[Slot]:
        return self._build_slots([*self._find_bare_spans(output, names)], output)[:1]

    def _find_spans(self, output: EncoderOutput, names: Collection[str]) -> Iterator[SlotSpan]:
        for component in self.pipeline.components:
            spans = component.find_slots(Utterance(output), names, self.state.intent)
            yield from (span for span in spans if self._is_asserted(span, output))

    def _find_bare_spans(self, output: EncoderOutput, names: Sequence[str]) -> Iterator[SlotSpan]:
        """The first of `names` that the turn answers. Only a slot that was asked for takes free text."""
        for name in names:
            for component in self.pipeline.components:
                span = component.read_answer(Utterance(output), name, self.state.intent)
                if span and self._is_asserted(span, output) and (span.tags or name == self.expected_slot):
                    yield span
                    return

    def _is_asserted(self, span: SlotSpan, output: EncoderOutput) -> bool:
        if not span.words or span.confidence < self.pipeline.threshold:
            return False
        # Some number fits almost any short sound.
        is_short_number = len(span.words) == 1 and any(tag.kind == "type" for tag in span.tags)
        if is_short_number and span.name != self.expected_slot and span.confidence < _MIN_CERTAIN_CONFIDENCE:
            return False
        preceding = [word.text for word in output.transcript if (word.end or 0) <= (span.words[0].start or 0)]
        negations = set(self._locale.negations) - set(self._locale.correction_markers)
        return negations.isdisjoint(preceding[-_NEGATION_SCOPE_WORDS:])

    def _build_slots(self, spans: Sequence[SlotSpan], output: EncoderOutput) -> list[Slot]:
        slots = []
        for span in spans:
            try:
                slots.append(self.pipeline.normaliser.build_slot(span, output))
            except ImpossibleValueError:
                continue
        return list(output.to_recording_time(Result(slots=tuple(slots))).slots)
