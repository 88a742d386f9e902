"""A loaded model: audio or text in, results out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from entendre.acoustic.base import AcousticModel
from entendre.audio import SAMPLE_RATE
from entendre.audio.segment import MAX_SEGMENT_S
from entendre.automaton import Automaton
from entendre.errors import InputError
from entendre.io.files import PathLike
from entendre.model.audio_input import AudioInput
from entendre.model.directory import read_settings
from entendre.model.loading import create_component_context, load_segment_decoder
from entendre.model.recording import RecordingDecoder, trim_clip
from entendre.model.segment_decoder import SegmentDecoder
from entendre.model.session import Session, combine_results
from entendre.model.stream import Stream
from entendre.nlu.component import ComponentContext
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.options import RequestOptions, StreamOptions
from entendre.nlu.pipeline import NluPipeline
from entendre.nlu.schema import DomainSchema
from entendre.nlu.transcriber import Transcriber
from entendre.nlu.typed_text import TextOutput
from entendre.records import Result
from entendre.search.decoder import Decoder

SHORT_CLIP_S = 20.0  # up to this duration, a recording with at most one command gives one row


class Model:
    """Audio is a path, an open binary file, or with its `sample_rate` an array or an iterator of consecutive arrays.

    The keyword options of every method are the fields of `RequestOptions`. Threads may share a model.
    """

    def __init__(
        self, directory: PathLike, *, threads: int | None = None, acoustic_source: Model | None = None
    ) -> None:
        """`acoustic_source` is the loaded base of this model. Its network is shared, not loaded again."""
        self.directory = Path(directory)
        self.settings = read_settings(directory)
        frontend = acoustic_source.segment_decoder.frontend if acoustic_source else None
        self.segment_decoder: SegmentDecoder = load_segment_decoder(self.directory, self.settings, threads, frontend)

    @property
    def acoustic(self) -> AcousticModel:
        return self.segment_decoder.frontend.model

    @property
    def pipeline(self) -> NluPipeline:
        return self.segment_decoder.pipeline

    @property
    def schema(self) -> DomainSchema:
        return self.pipeline.schema

    @property
    def decoder(self) -> Decoder:
        """The search of the first NLU component that has one."""
        return next(decoder for component in self.pipeline.components if (decoder := component.decoder))

    def customised(self, **options: Any) -> Model:
        """A copy that keeps `options`, so that their compilation is paid once for many calls."""
        if not options:
            return self
        return self._replace_stages(pipeline=self.pipeline.configure(RequestOptions.parse(options)))

    def greedy(self) -> Model:
        """A copy that decodes with the acoustic model alone."""
        if not self.segment_decoder.frontend.output_class.transcribes_words:
            raise InputError("an HMM cannot decode words without its n-gram model or its domain")
        transcriber = Transcriber.create(
            ComponentContext(self.settings.language, self.acoustic.units, self.acoustic.frame_s)
        )
        readers = [component for component in self.pipeline.components if not component.decoder]
        return self._replace_stages(pipeline=replace(self.pipeline, components=(transcriber, *readers)))

    def for_speaker(self, clips: Sequence[np.ndarray]) -> Model:
        """A copy adapted to the speaker of these 16 kHz clips, where the acoustic model can adapt."""
        return self._replace_stages(frontend=self.segment_decoder.frontend.adapt(clips))

    def map_automata(self, transform: Callable[[Automaton], Automaton]) -> Model:
        """A copy in which each NLU component searches under `transform` of its automaton."""
        context = create_component_context(self.settings, self.acoustic)
        components = tuple(component.map_automaton(transform, context) for component in self.pipeline.components)
        pipeline = replace(self.pipeline, components=components, options=RequestOptions())
        return self._replace_stages(pipeline=pipeline.configure(self.pipeline.options))

    def cache_encoder_outputs(self) -> Model:
        """A copy for one thread, which does not encode a recent segment again. Its own copies share the cache."""
        return self._replace_stages(frontend=replace(self.segment_decoder.frontend, output_cache={}))

    def understand(self, audio: Any, sample_rate: int | None = None, **options: Any) -> Result:
        """Exactly one result: the first command, with any later ones in `additional_commands`."""
        return self._open_recording(audio, sample_rate, options, MAX_SEGMENT_S).decode_whole()

    def utterances(self, audio: Any, sample_rate: int | None = None, **options: Any) -> Iterator[Result]:
        """Cut a recording of any length at its pauses, and yield a result with `start` and `end` for each part."""
        return self._open_recording(audio, sample_rate, options, 0.0).decode_parts()

    def results(self, audio: Any, sample_rate: int | None = None, **options: Any) -> Iterator[Result]:
        """What `entendre run` prints: `utterances`, except that a short clip with at most one command is one result."""
        return self._open_recording(audio, sample_rate, options, SHORT_CLIP_S).decode_rows()

    def alternatives(self, audio: Any, sample_rate: int | None = None, *, n: int = 5, **options: Any) -> list[Result]:
        """The `n` best readings of a clip, unrejected. Each one's confidence is its share among them."""
        return self._open_recording(audio, sample_rate, options, MAX_SEGMENT_S).find_alternatives(n)

    def parse(self, text: str, **options: Any) -> Result:
        """Understand typed text. The record is the same as for speech, without times."""
        decoder = self.customised(**options).segment_decoder
        session = Session(decoder)
        commands = decoder.pipeline.interpret_commands(TextOutput.encode(text, self.settings.language))
        results = [session.track_turn(own, own.result) for own in commands]
        return combine_results(results, "") if len(results) > 1 else results[0]

    def stream(self, sample_rate: int = SAMPLE_RATE, **options: Any) -> Stream:
        """Live recognition. It also takes the fields of `StreamOptions`."""
        stream_options, request_options = StreamOptions.split(options)
        return Stream(self.customised(**request_options).segment_decoder, sample_rate, stream_options)

    def warm_up(self) -> None:
        """Load the compiled search and voice detection now, so that the first speaker does not wait for them."""
        self.understand(np.random.default_rng(0).normal(0, 0.01, SAMPLE_RATE // 2), SAMPLE_RATE)

    def encode(self, clip: np.ndarray) -> EncoderOutput:
        """The encoder output for the speech in a 16 kHz clip."""
        return self.segment_decoder.frontend.encode(trim_clip(self.segment_decoder, clip))

    def _open_recording(
        self, audio: Any, sample_rate: int | None, options: dict[str, Any], max_clip_s: float
    ) -> RecordingDecoder:
        decoder = self.customised(**options).segment_decoder
        return RecordingDecoder(decoder, AudioInput.create(audio, sample_rate), max_clip_s)

    def _replace_stages(self, **stages: Any) -> Model:
        model = copy(self)
        model.segment_decoder = replace(self.segment_decoder, **stages)
        return model
