"""Live audio in, events out."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from entendre.audio.channels import GroupExtractor
from entendre.audio.live_channels import ChannelProbe
from entendre.audio.samples import Resampler, match_channel_count, to_channels, to_mono
from entendre.audio.segment import FRAME_SIZE
from entendre.errors import InputError
from entendre.model.events import Event
from entendre.model.live_decoder import LiveDecoder
from entendre.model.live_state import LiveState
from entendre.model.result_history import ResultHistory
from entendre.model.segment_decoder import SegmentDecoder
from entendre.model.session import Session, generate_result_ids
from entendre.model.wake_word import WakeWordSpotter
from entendre.nlu.options import RequestOptions, StreamOptions

_STREAM_ID = "stream"


class _LiveTrack(NamedTuple):
    extractor: GroupExtractor
    decoder: LiveDecoder
    channel: int | None


class Stream:
    """Made by `Model.stream`. The events do not depend on how the audio is cut into chunks."""

    def __init__(self, decoder: SegmentDecoder, sample_rate: int, options: StreamOptions) -> None:
        language = decoder.pipeline.normaliser.language
        spotter = None if options.wake_word is None else WakeWordSpotter(options.wake_word, decoder.frontend, language)
        self._initial_state = LiveState(decoder, spotter, Session(decoder))
        self._options = options
        self._expected_slot = decoder.pipeline.options.expected_slot
        self._selected_channel = decoder.pipeline.options.channel
        self._ids = generate_result_ids(_STREAM_ID)
        self._sample_rate = sample_rate
        self._resampler = Resampler(sample_rate, 1)
        self._channel_count = 0  # known from the first samples
        self._probe: ChannelProbe | None = None
        self._tracks: list[_LiveTrack] = []
        self._is_finished = False

    @property
    def hears_speech(self) -> bool:
        """Whether an utterance has started and not yet ended."""
        is_probing_speech = bool(self._probe and self._probe.speech_frame_count)
        return is_probing_speech or any(track.decoder.hears_speech for track in self._tracks)

    def expect_slot(self, name: str | None) -> None:
        """In a conversation, say which slot has just been asked for. It holds until the next call; None ends it."""
        pipeline = self._initial_state.decoder.pipeline
        if not pipeline.options.is_conversation:
            raise InputError("expected_slot requires a conversation; start the stream with conversation=True")
        self._expected_slot = name and pipeline.configure(RequestOptions(expected_slot=name)).options.expected_slot
        for track in self._tracks:
            track.decoder.expected_slot = self._expected_slot

    def feed(self, samples: Any) -> list[Event]:
        """Take the next samples (floats from -1 to 1, or integer PCM), and return what they complete.

        Several channels are shaped (sample_count, channel_count).
        """
        if self._is_finished:
            raise InputError("the stream is finished; start another with Model.stream()")
        channels = to_channels(samples, self._channel_count)
        if channels.shape == (1, 0):
            return []
        is_first = not self._channel_count
        self._channel_count = self._channel_count or len(channels)
        channels = match_channel_count(channels, self._channel_count)
        if self._selected_channel is not None:
            channels = to_mono(channels, self._selected_channel)[None]
        if is_first and len(channels) > 1:
            self._resampler, self._probe = Resampler(self._sample_rate, len(channels)), ChannelProbe(len(channels))
        elif is_first:
            self._tracks = [self._create_track(GroupExtractor([(0,)], (0,)), self._selected_channel)]
        return self._process_block(self._resampler.feed(channels))

    def finish(self) -> list[Event]:
        """End the audio, and return the result of any speech that was still going on."""
        was_finished, self._is_finished = self._is_finished, True
        if was_finished or not (self._tracks or self._probe):
            return []
        channel_count = self._channel_count if self._selected_channel is None else 1
        block = self._resampler.feed(np.zeros((channel_count, 0), np.float32), last=True)
        events = self._process_block(block, last=True)
        for extractor, decoder, channel in self._tracks:
            remaining_events = [*decoder.feed(extractor.feed(block[:, :0], last=True)), *decoder.finish()]
            events += (replace(event, channel=channel) for event in remaining_events)
        return events

    def _process_block(self, block: np.ndarray, *, last: bool = False) -> list[Event]:
        if probe := self._probe:
            if (buffered := probe.feed(block, last=last)) is None:
                return []
            block, groups, self._probe = buffered, probe.groups or [], None
            for group in groups:
                channel = group[0] if len(groups) > 1 else None
                self._tracks.append(self._create_track(GroupExtractor(groups, group), channel, probe.start_frame))
        # Tracks advance together, so that their events are in time order.
        step = FRAME_SIZE if len(self._tracks) > 1 else max(block.shape[1], 1)
        return [
            replace(event, channel=channel)
            for first in range(0, block.shape[1], step)
            for extractor, decoder, channel in self._tracks
            for event in decoder.feed(extractor.feed(block[:, first : first + step]))
        ]

    def _create_track(self, extractor: GroupExtractor, channel: int | None, start_frame: int = 0) -> _LiveTrack:
        decoder = LiveDecoder(self._initial_state, self._options, ResultHistory(self._ids), start_frame)
        decoder.expected_slot = self._expected_slot
        return _LiveTrack(extractor, decoder, channel)
