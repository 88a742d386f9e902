"""Slot tagging: a linear-chain CRF over word embeddings and matches of known values."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from entendre.domain.tagger import best_tags, tag_probabilities
from entendre.nlu.statistical.slot_lexicon import Matches
from entendre.nlu.statistical.text_encoder import normalise_rows
from entendre.text.tags import Span

# Relative to the unit norm of each layer's embedding.
_WORD_FEATURE_VALUE, _CONTEXT_FEATURE_VALUE, _MATCH_FEATURE_VALUE = 0.4, 0.35, 0.7
_LEFT_CONTEXT, _RIGHT_CONTEXT = 2, 1  # words
_EXPECTED_BONUS = 4.0  # nats


class SlotTagging(NamedTuple):
    spans: list[Span]
    probabilities: dict[str, np.ndarray]  # for each allowed slot, that each word is inside it


def list_indicators(words: Sequence[str], matches: Matches) -> list[dict[str, float]]:
    """The sparse features of each word. Of a slot's nested matches, only the longest counts."""
    padded = ["<s>"] * _LEFT_CONTEXT + [*words, "</s>"] + ["</s>"] * _RIGHT_CONTEXT
    indicators = []
    for index in range(_LEFT_CONTEXT, _LEFT_CONTEXT + len(words)):
        before, after = padded[index - _LEFT_CONTEXT : index], padded[index + 1 : index + 1 + _RIGHT_CONTEXT]
        names = [f"word={padded[index]}", f"previous={before[-1]}", f"next={after[0]}"]
        context = [*(f"before={word}" for word in before), *(f"after={word}" for word in after)]
        indicators.append(
            {"bias": 0.5} | dict.fromkeys(context, _CONTEXT_FEATURE_VALUE) | dict.fromkeys(names, _WORD_FEATURE_VALUE)
        )
    for slot, spans in matches.items():
        covered_end = 0
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if end > covered_end:
                covered_end = end
                for index in range(start, end):
                    indicators[index][f"{'begins' if index == start else 'continues'}={slot}"] = _MATCH_FEATURE_VALUE
    return indicators


@dataclass(frozen=True)
class WordFeaturiser:
    mean: np.ndarray  # (layer_count, hidden_size)
    deviation: np.ndarray
    indicator_indices: Mapping[str, int]

    def compute_dense_features(self, embeddings: np.ndarray) -> np.ndarray:
        return normalise_rows((embeddings - self.mean) / self.deviation).reshape(len(embeddings), -1)

    def build_indicator_matrix(self, indicators: Sequence[Mapping[str, float]]) -> sparse.csr_array:
        entries = [
            (value, row, self.indicator_indices[name])
            for row, own in enumerate(indicators)
            for name, value in own.items()
            if name in self.indicator_indices
        ]
        values, rows, columns = zip(*entries, strict=True)
        shape = len(indicators), len(self.indicator_indices)
        return sparse.csr_array((values, (rows, columns)), shape=shape, dtype=np.float32)


@dataclass(frozen=True)
class SlotTagger:
    """Tag 0 is outside any slot; tags 2n + 1 and 2n + 2 begin and continue slot n."""

    slots: Sequence[str]
    featuriser: WordFeaturiser
    dense_weights: np.ndarray  # (layer_count * hidden_size, tag_count)
    indicator_weights: np.ndarray  # (indicator_count, tag_count)
    transitions: np.ndarray  # (from, to)

    def tag(
        self,
        words: Sequence[str],
        embeddings: np.ndarray,
        matches: Matches,
        allowed_slots: Collection[str],
        expected_slots: Collection[str] = (),
    ) -> SlotTagging:
        """One of `expected_slots` that is not found gets a second search, with a prior in its favour."""
        tags = np.flatnonzero([True, *np.repeat([slot in allowed_slots for slot in self.slots], 2)])
        slots = [slot for slot in self.slots if slot in allowed_slots]
        emissions = self.featuriser.compute_dense_features(embeddings) @ self.dense_weights
        emissions += self.featuriser.build_indicator_matrix(list_indicators(words, matches)) @ self.indicator_weights
        emissions, transitions = emissions[:, tags], self.transitions[np.ix_(tags, tags)]
        tagging = _decode_tags(emissions, transitions, slots)
        missing = set(expected_slots) - {span.name for span in tagging.spans}
        for slot in missing:
            emissions[tagging.probabilities[slot].argmax(), 2 * slots.index(slot) + np.array([1, 2])] += _EXPECTED_BONUS
        return _decode_tags(emissions, transitions, slots) if missing else tagging

    def to_arrays(self) -> dict[str, np.ndarray]:
        weights = {name: getattr(self, name) for name in ("dense_weights", "indicator_weights", "transitions")}
        return {"mean": self.featuriser.mean, "deviation": self.featuriser.deviation, **weights}

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, np.ndarray], slots: Sequence[str], indicators: Sequence[str]
    ) -> SlotTagger:
        indices = {name: index for index, name in enumerate(indicators)}
        featuriser = WordFeaturiser(arrays["mean"], arrays["deviation"], indices)
        return cls(slots, featuriser, arrays["dense_weights"], arrays["indicator_weights"], arrays["transitions"])


def _decode_tags(emissions: np.ndarray, transitions: np.ndarray, slots: Sequence[str]) -> SlotTagging:
    spans: list[Span] = []
    for index, tag in enumerate(best_tags(emissions, transitions)):
        if tag % 2:
            spans.append(Span(slots[tag // 2], index, index + 1))
        elif tag:
            spans[-1] = spans[-1]._replace(end=index + 1)
    posteriors = tag_probabilities(emissions, transitions)
    inside = (posteriors[:, 1::2] + posteriors[:, 2::2]).clip(0, 1)
    return SlotTagging(spans, dict(zip(slots, inside.T, strict=True)))
