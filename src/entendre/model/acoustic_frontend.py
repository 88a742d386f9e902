"""The encoder stage: a speech segment in, an `EncoderOutput` out. Only this module tells acoustic models apart."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from entendre.acoustic.base import AcousticModel, Adaptable
from entendre.acoustic.ctc import CtcModel, CtcSettings
from entendre.acoustic.sequence import SequenceModel
from entendre.acoustic.transducer import TransducerModel, TransducerSettings
from entendre.acoustic.whisper import WhisperModel, WhisperSettings
from entendre.audio import SAMPLE_RATE
from entendre.audio.segment import SpeechSegment
from entendre.model.settings import ModelSettings
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hmm_output import HmmOutput
from entendre.nlu.sequence_output import SequenceOutput
from entendre.search.decoder import Decoder

# A pretrained encoder needs context around a word, so a short segment is padded with faint noise.
_SHORT_SEGMENT_S, _PADDING_S, _PADDING_DB = 1.0, 0.24, -50.0
_CACHED_SEGMENT_COUNT = 32


@dataclass(frozen=True)
class AcousticFrontend:
    model: AcousticModel
    output_class: type[EncoderOutput]
    decoder: Decoder  # unconstrained
    pads_short_segments: bool = False
    # Aligns log-probabilities to one unit for each frame. While it is set, every segment is adapted to on its own.
    align_units: Callable[[np.ndarray], np.ndarray] | None = None
    output_cache: dict[tuple[float, bytes], EncoderOutput] | None = None  # by a segment's start and samples

    @classmethod
    def load(cls, directory: Path, settings: ModelSettings, threads: int | None) -> AcousticFrontend:
        model: AcousticModel
        output_class: type[EncoderOutput]
        if isinstance(settings.acoustic, CtcSettings):
            model, output_class = CtcModel(directory, settings.acoustic, threads), EncoderOutput
        elif isinstance(settings.acoustic, TransducerSettings):
            model = TransducerModel(directory, settings.acoustic, settings.language, threads)
            output_class = SequenceOutput
        elif isinstance(settings.acoustic, WhisperSettings):
            model = WhisperModel(directory, settings.acoustic, settings.language, threads)
            output_class = SequenceOutput
        else:
            from entendre.acoustic.hmm.model import HmmModel  # slow to import

            model, output_class = HmmModel(directory, settings.acoustic, threads), HmmOutput
        return cls(model, output_class, Decoder(model.units, model.frame_s), settings.second_look)

    @property
    def adapts_to_speaker(self) -> bool:
        return isinstance(self.model, Adaptable)

    @property
    def models_silence(self) -> bool:
        return bool(self.model.units.topology.pauses)

    def adapt(self, clips: Sequence[np.ndarray]) -> AcousticFrontend:
        """A frontend for the speaker of these 16 kHz clips, if the acoustic model can adapt."""
        if not (self.align_units and isinstance(self.model, Adaptable)):
            return self
        return replace(self, model=self.model.adapted(clips, self.align_units), align_units=None, output_cache=None)

    def encode(self, segment: SpeechSegment) -> EncoderOutput:
        if (cache := self.output_cache) is None:
            return self._run_encoder(segment)
        if (key := (segment.start, segment.samples.tobytes())) not in cache:
            if len(cache) == _CACHED_SEGMENT_COUNT:
                del cache[next(iter(cache))]
            cache[key] = self._run_encoder(segment)
        return cache[key]

    def _run_encoder(self, segment: SpeechSegment) -> EncoderOutput:
        if self.pads_short_segments and 0 < len(segment.samples) < _SHORT_SEGMENT_S * SAMPLE_RATE:
            segment = _pad_segment(segment)
        if isinstance(self.model, SequenceModel):
            return SequenceOutput.encode(self.model, self.decoder, segment)
        if segment.samples.any():
            log_probs = self.adapt([segment.samples]).model.compute_log_probs(segment.samples)
        else:
            log_probs = np.zeros((0, len(self.model.units.topology.pieces)), np.float32)
        return self.output_class(log_probs, self.decoder, segment.start)


def _pad_segment(segment: SpeechSegment) -> SpeechSegment:
    samples = np.pad(segment.samples, round(_PADDING_S * SAMPLE_RATE))
    noise = np.random.default_rng(0).standard_normal(len(samples), np.float32)
    noise_level = float(segment.samples.std()) * 10 ** (_PADDING_DB / 20)
    return SpeechSegment(segment.start - _PADDING_S, samples + noise_level * noise)
