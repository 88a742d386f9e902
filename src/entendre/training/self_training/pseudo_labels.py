"""The model's own transcripts of raw audio, and which of them to trust."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from entendre.cluster import ordered_map
from entendre.runtime.progress import track
from entendre.search.decoder import Decoder
from entendre.training.trainer import Example

_RATE_MARGIN = 1.5
_LEAST_FLUENT = 0.01  # of the dev clips. Foreign speech can be heard clearly, but makes unlikely words


@dataclass(frozen=True)
class PseudoLabel:
    example: Example  # with the tokens that were heard
    confidence: float
    letters_per_s: float
    fluency: float  # the n-gram model's log probability, per character


def generate_pseudo_labels(
    decoder: Decoder, clips: Sequence[Example], scores: Iterable[np.ndarray], ray: str | None = None
) -> list[PseudoLabel]:
    def load() -> Decoder:
        # Ray hands over read-only arrays, for which numba would compile the search again. The LM's always are.
        return copy.deepcopy(decoder, {id(decoder.lm): decoder.lm}) if ray else decoder

    return list(
        track(ordered_map(load, _decode_clip, zip(clips, scores, strict=True), ray), "Transcribing", len(clips))
    )


def _decode_clip(decoder: Decoder, scored: tuple[Example, np.ndarray]) -> PseudoLabel:
    clip, matrix = scored
    paths = decoder.find_paths(matrix)
    if not paths:
        return PseudoLabel(replace(clip, tokens=()), 0.0, 0.0, 0.0)
    hypothesis = replace(clip, tokens=tuple(paths[0].tokens))
    rate = len("".join(hypothesis.words)) / (len(matrix) * decoder.frame_s)
    fluency = decoder.lm.log_prob(hypothesis.tokens) / (len(" ".join(hypothesis.words)) + 1) if decoder.lm else 0.0
    return PseudoLabel(hypothesis, decoder.read(paths[0], matrix).confidence, rate, fluency)


def filter_pseudo_labels(
    pseudo_labels: Iterable[PseudoLabel], dev_pseudo_labels: Sequence[PseudoLabel], keep: float
) -> list[Example]:
    """Return the pseudo-labels that look like in-language speech in confidence, speaking rate and LM score.

    The thresholds come from the dev clips, not the raw ones, so no amount of silence, music or foreign speech in
    the raw audio can lower them.
    """
    least_confidence = np.quantile([label.confidence for label in dev_pseudo_labels], 1 - keep)
    least_fluency = np.quantile([label.fluency for label in dev_pseudo_labels], _LEAST_FLUENT)
    slow, fast = np.quantile([label.letters_per_s for label in dev_pseudo_labels], [0.05, 0.95])
    return [
        label.example
        for label in pseudo_labels
        if label.example.words
        and label.confidence >= least_confidence
        and label.fluency >= least_fluency
        and slow / _RATE_MARGIN <= label.letters_per_s <= fast * _RATE_MARGIN
    ]
