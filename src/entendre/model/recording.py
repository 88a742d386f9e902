"""Decoding a whole recording: each track on its own, then all results in time order with the damage marked."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby

import numpy as np

from entendre.audio.segment import SpeechSegment, segment_speech, trim_silence, trim_to_audible
from entendre.errors import InputError, LimitError
from entendre.model.audio_input import AudioInput, Blocks, peek_clip
from entendre.model.damage import attach_damage
from entendre.model.segment_decoder import SegmentDecoder
from entendre.model.session import Session, combine_results, generate_result_ids
from entendre.nlu.dialogue import DialogueTracker
from entendre.records import Result


class RecordingDecoder:
    """Up to `max_clip_s`, a recording is a clip: the caller presents it as one utterance."""

    def __init__(self, decoder: SegmentDecoder, audio_input: AudioInput, max_clip_s: float) -> None:
        self._decoder = decoder
        self._input = audio_input
        self._max_clip_s = max_clip_s
        self._channel = decoder.pipeline.options.channel
        self._is_clip = False  # known once the first part has been requested

    def decode_parts(self) -> Iterator[Result]:
        """A numbered result, with `start` and `end`, for each utterance."""
        with ExitStack() as resources:
            tracks = self._input.open_tracks(self._channel, resources)
            parts: Iterable[Result] = (
                replace(result.shifted(self._input.start or 0.0), channel=track.channel)
                for track in tracks
                for result in self._decode_track(track.blocks, is_only_track=len(tracks) == 1)
            )
            if len(tracks) > 1:
                parts = sorted(parts, key=_get_start)
            yield from self._number(attach_damage(parts, self._input.damage) if self._input.is_file else parts)

    def decode_whole(self) -> Result:
        return self._combine(list(self.decode_parts()))

    def decode_rows(self) -> Iterator[Result]:
        """The parts; but a clip's channel with at most one command is one row, and a single row is not numbered."""
        if self._decoder.pipeline.options.is_conversation:
            yield self.decode_whole()
            return
        parts = self.decode_parts()
        first_part = next(parts, None)
        if first_part and not self._is_clip:
            yield first_part
            yield from parts
            return
        clip_parts = [first_part, *parts] if first_part else []
        rows = []
        for _, group in groupby(sorted(clip_parts, key=_get_channel), _get_channel):
            own = list(group)
            combined = self._combine(own)
            rows += own if combined.additional_commands else [replace(combined, start=own[0].start, end=own[-1].end)]
        yield from self._number(sorted(rows, key=_get_start)) if len(rows) > 1 else [self._combine(clip_parts)]

    def find_alternatives(self, count: int) -> list[Result]:
        """The readings of the one track that has speech."""
        with ExitStack() as resources:
            clips = []
            for track in self._input.open_tracks(self._channel, resources):
                if (clip := peek_clip(track.blocks, self._max_clip_s)[0]) is None:
                    raise LimitError(f"alternatives are for clips of {self._max_clip_s:.0f} s at most")
                clips.append((clip, track.channel))
        if len(clips) > 1:
            clips = [(clip, channel) for clip, channel in clips if trim_silence(clip)] or clips[:1]
        if len(clips) > 1:
            raise InputError("the channels carry different speech; select one for alternatives with channel=")
        clip, channel = clips[0]
        output = self._decoder.frontend.encode(trim_clip(self._decoder, clip))
        return [
            replace(result, id=self._input.recording_id, channel=channel, damage=tuple(self._input.damage))
            for result in self._decoder.pipeline.find_alternatives(output, count)
        ]

    def _decode_track(self, blocks: Blocks, *, is_only_track: bool) -> Iterator[Result]:
        clip, blocks = peek_clip(blocks, self._max_clip_s) if self._max_clip_s else (None, blocks)
        self._is_clip = clip is not None
        segments: Iterable[SpeechSegment] = segment_speech(blocks)
        if clip is not None:
            segments = list(segments)
            if not segments and not is_only_track:
                return iter(())  # a channel of noise
            if not self._decoder.pipeline.classifies_intent:
                segments = [trim_clip(self._decoder, clip)]  # a transcript has no commands, and gains from context
            segments = segments or [trim_to_audible(clip)]  # voice detection can miss a short word
        return Session(self._decoder).process_recording(segments)

    def _combine(self, parts: list[Result]) -> Result:
        result = combine_results(parts, self._input.recording_id)
        if (tracker := DialogueTracker.create(self._decoder.pipeline)) and not result.dialogue_state:
            result = tracker.annotate(result, tracker)  # silence leaves the state as it was
        channels = {part.channel for part in parts} or {self._channel}
        damage = sorted({span for part in parts for span in part.damage}, key=lambda span: span.start)
        return replace(result, channel=channels.pop() if len(channels) == 1 else result.channel, damage=tuple(damage))

    def _number(self, results: Iterable[Result]) -> Iterator[Result]:
        for result, result_id in zip(results, generate_result_ids(self._input.recording_id), strict=False):
            yield replace(result, id=result_id)


def trim_clip(decoder: SegmentDecoder, clip: np.ndarray) -> SpeechSegment:
    trimmed = None if decoder.frontend.models_silence else trim_silence(clip)
    return trimmed or SpeechSegment(0.0, clip)


def _get_start(result: Result) -> float:
    return result.start or 0.0


def _get_channel(result: Result) -> int:
    return result.channel or 0
