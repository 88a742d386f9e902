"""What outlives one speech segment: the utterance that the next segment may continue, and the dialogue state."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from entendre.audio.segment import SpeechSegment
from entendre.model.segment_decoder import SegmentDecoder
from entendre.nlu.continuation import join_continuation
from entendre.nlu.dialogue import DialogueTracker
from entendre.nlu.hypothesis import Interpretation
from entendre.records import Result


class Session:
    """The state of one recording or stream. Clips, files and streams all pass their segments through one."""

    def __init__(self, decoder: SegmentDecoder) -> None:
        self._decoder = decoder
        self.previous: Interpretation | None = None  # the latest one, which the next segment may still revise
        self.dialogue = DialogueTracker.create(decoder.pipeline)
        self._dialogue_before_previous = self.dialogue

    def process_recording(self, segments: Iterable[SpeechSegment]) -> Iterator[Result]:
        """The final results: those that no later segment revises."""
        pending: list[Result] = []
        for segment in segments:
            results, revises_previous = self.process(self._decoder.decode_segment(segment), segment.end)
            pending = (pending[:-1] if revises_previous else pending) + results
            yield from pending[:-1]
            del pending[:-1]
        yield from pending

    def process(self, interpretations: list[Interpretation], end_s: float) -> tuple[list[Result], bool]:
        """The results of a segment that ends at `end_s`, and whether the first of them replaces the previous result."""
        interpretations = [own for own in interpretations if _has_speech(own.result)]
        if not interpretations:
            return [], False
        joined = self.previous and join_continuation(self._decoder.pipeline, self.previous, interpretations[0])
        if joined:
            interpretations[:1] = joined
            self.dialogue = self._dialogue_before_previous
        self.previous = interpretations[-1]
        return [self.track_turn(own, _add_time_span(own).until(end_s)) for own in interpretations], bool(joined)

    def track_turn(self, turn: Interpretation, result: Result) -> Result:
        """`result` formatted for the caller; in a conversation, with the dialogue state after `turn` as its meaning."""
        result = self._decoder.pipeline.format_result(result, turn.encoder_output)
        if not (previous := self.dialogue):
            return result
        self._dialogue_before_previous, self.dialogue = previous, previous.update(turn)
        return self.dialogue.annotate(result, previous)

    def expect_slot(self, name: str | None) -> None:
        self.dialogue, self._dialogue_before_previous = (
            tracker and replace(tracker, expected_slot=name)
            for tracker in (self.dialogue, self._dialogue_before_previous)
        )


def generate_result_ids(recording_id: str) -> Iterator[str]:
    return (f"{recording_id}-{number:04}" for number in count(1))


def combine_results(results: Iterable[Result], recording_id: str) -> Result:
    """One result for a whole recording: its first command, with the later ones in `additional_commands`.

    The speech outside those later commands stays in `text` and `words`. A conversation gives its final state.
    """
    parts = list(results)
    commands = [result for result in parts if result.intent]
    retained = [result for result in parts if not result.intent or result is commands[0]]
    if final_turns := list({result.channel: result for result in parts if result.dialogue_state}.values()):
        # Each channel has a state of its own, and the caller's is the fullest.
        final_turn = max(final_turns, key=lambda result: (len(result.slots), result.confidence))
        commands, retained = [replace(final_turn, rejection_reason=None) if final_turn.intent else final_turn], parts
    rejections = [result for result in parts if result.rejection_reason]
    if commands or rejections:
        main = commands[0] if commands else max(rejections, key=lambda result: result.confidence)
    else:
        confidence = sum(result.confidence for result in parts) / max(len(parts), 1)
        main = Result(confidence=confidence, slots=tuple(slot for result in parts for slot in result.slots))
    return replace(
        main,
        id=recording_id,
        text=" ".join(filter(None, (result.text for result in retained))),
        asr_text=" ".join(filter(None, (result.asr_text for result in retained))),
        words=tuple(word for result in retained for word in result.words),
        start=None,
        end=None,
        additional_commands=tuple(commands[1:]),
    )


def _has_speech(result: Result) -> bool:
    return bool(result.words or result.rejection_reason)


def _add_time_span(interpretation: Interpretation) -> Result:
    output = interpretation.encoder_output
    return replace(interpretation.result, start=max(output.start_s, 0.0), end=output.start_s + output.duration_s)
