"""Decoding one speech segment: the encoder, the NLU pipeline, and the denoised second pass."""

import math
from dataclasses import dataclass

from entendre.audio import SAMPLE_RATE
from entendre.audio.denoise import denoised
from entendre.audio.segment import SpeechSegment
from entendre.model.acoustic_frontend import AcousticFrontend
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Interpretation
from entendre.nlu.pipeline import NluPipeline

_SECOND_PASS_CONFIDENCES = 0.05, 0.93  # Run the denoised second pass when confidence is in this range.
_LEADING_MARGIN_S, _TRAILING_MARGIN_S = 0.45, 0.8  # around the first pass's words, kept for the second


@dataclass(frozen=True)
class SegmentDecoder:
    frontend: AcousticFrontend
    pipeline: NluPipeline
    has_second_pass: bool

    def decode_segment(self, segment: SpeechSegment) -> list[Interpretation]:
        """One interpretation, or one for each of several commands."""
        return self.decode_output(segment, self.frontend.encode(segment))

    def decode_output(self, segment: SpeechSegment, output: EncoderOutput) -> list[Interpretation]:
        """`decode_segment` for a segment that has been encoded."""
        interpretations = self.pipeline.interpret_commands(output)
        if self.has_second_pass and len(interpretations) == 1:
            return [self._run_second_pass(segment, interpretations[0])]
        return interpretations

    def _run_second_pass(self, segment: SpeechSegment, first: Interpretation) -> Interpretation:
        low, high = _SECOND_PASS_CONFIDENCES
        words = first.encoder_output.transcript
        is_uncertain = (
            first.hypothesis and first.hypothesis.is_forced and words and low < first.result.confidence < high
        )
        if not is_uncertain or first.is_repaired or (samples := denoised(segment.samples)) is None:
            return first
        offset_s = segment.start - first.encoder_output.start_s
        start = max(round(((words[0].start or 0) - offset_s - _LEADING_MARGIN_S) * SAMPLE_RATE), 0)
        end = round(((words[-1].end or 0) - offset_s + _TRAILING_MARGIN_S) * SAMPLE_RATE)
        output = self.frontend.encode(SpeechSegment(segment.start + start / SAMPLE_RATE, samples[start:end]))
        second = self.pipeline.interpret(output)
        if not (second.hypothesis and second.hypothesis.is_forced):
            return first
        worse, better = sorted((first, second), key=lambda own: own.result.confidence)
        return self.pipeline.reweigh(better, _combine_confidences(better, worse))


def _combine_confidences(better: Interpretation, worse: Interpretation) -> float:
    """Two passes that agree average their log-odds. Where they disagree, at most one of them is right."""
    high, low = (min(max(own.result.confidence, 1e-4), 1 - 1e-4) for own in (better, worse))
    if better.hypothesis and worse.hypothesis and better.hypothesis.meaning == worse.hypothesis.meaning:
        odds = math.sqrt(high * low / ((1 - high) * (1 - low)))
        return odds / (1 + odds)
    return high * (1 - low) / (1 - high * low)
