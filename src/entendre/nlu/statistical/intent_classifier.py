"""Intent classification by kernel ridge regression, with a calibrated probability that a sentence is in scope.

The kernel adds an RBF kernel over sentence embeddings to the cosine of TF-IDF vectors: the first generalises to other
wordings, and the second separates words that embeddings confuse, such as "on" and "off".
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from entendre.nlu.statistical.text_encoder import normalise_rows

BACKGROUND_CLASS = 0  # generic text; its score is evidence against every other class, and it has no probability
_LAYER_WEIGHTS = normalise_rows(np.array([0.6, 1.0], np.float32))  # the middle layer, and the last
_RBF_GAMMA = 2.0
_LEXICAL_WEIGHT = 0.25
_CHARACTER_NGRAM = 4


class Calibration(NamedTuple):
    """scripts/fit_intent_calibration.py fits these."""

    inverse_temperature: float = 28.51
    scope_bias: float = -8.08
    scope_weights: tuple[float, ...] = (17.99, 7.09, -1.21, 0.58, 3.94)  # of `IntentClassifier.compute_scope_features`


def list_ngrams(words: Sequence[str]) -> set[str]:
    """Words, word pairs and character n-grams."""
    padded = [f" {word} " for word in words]
    starts = ((word, start) for word in padded for start in range(len(word) - _CHARACTER_NGRAM + 1))
    characters = {f"#{word[start : start + _CHARACTER_NGRAM]}" for word, start in starts}
    return {*words, *map(" ".join, pairwise(words)), *characters}


class SentenceFeatures(NamedTuple):
    dense: np.ndarray  # (sentence_count, 2 * hidden_size), unit rows
    lexical: sparse.csr_array  # (sentence_count, ngram_count)

    def select(self, rows: np.ndarray) -> SentenceFeatures:
        return SentenceFeatures(self.dense[rows], self.lexical[rows])

    def compute_kernel(self, other: SentenceFeatures) -> tuple[np.ndarray, np.ndarray]:
        """The kernel, and the cosine of the embeddings. Both are (len(self), len(other))."""
        cosines = self.dense @ other.dense.T
        lexical = (other.lexical @ self.lexical.T).toarray().T
        return np.exp(_RBF_GAMMA * (cosines - 1)) + _LEXICAL_WEIGHT * lexical, cosines


@dataclass(frozen=True)
class SentenceFeaturiser:
    centre: np.ndarray  # the mean embedding of generic text, so that unrelated sentences have a cosine near 0
    ngram_indices: Mapping[str, int]
    inverse_frequencies: np.ndarray  # the last is that of an unknown n-gram

    def compute_features(self, sentences: Sequence[Sequence[str]], embeddings: np.ndarray) -> SentenceFeatures:
        dense = normalise_rows(embeddings - self.centre) * _LAYER_WEIGHTS[:, None]
        rows = [sorted(self.ngram_indices.get(ngram, -1) for ngram in list_ngrams(words)) for words in sentences]
        weights = np.concatenate([normalise_rows(self.inverse_frequencies[row]) for row in rows])
        columns, row_indices = np.concatenate(rows), np.repeat(np.arange(len(rows)), list(map(len, rows)))
        known = columns >= 0
        shape = len(rows), len(self.ngram_indices)
        lexical = sparse.csr_array((weights[known], (row_indices[known], columns[known])), shape=shape)
        return SentenceFeatures(dense.reshape(len(dense), -1), lexical)


@dataclass(frozen=True)
class IntentClassifier:
    featuriser: SentenceFeaturiser
    support: SentenceFeatures
    support_classes: np.ndarray  # (support_count,)
    weights: np.ndarray  # (support_count, class_count)
    example_counts: np.ndarray  # (class_count,): of written examples and templates, without their variants

    def compute_probabilities(self, words: Sequence[str], embedding: np.ndarray) -> np.ndarray:
        """The probability of each class. What they leave of 1 is the probability that `words` are out of scope."""
        features = self.featuriser.compute_features([words], embedding[None])
        return apply_calibration(*self.compute_scope_features(features), Calibration())[0]

    def compute_scope_features(self, features: SentenceFeatures) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's class scores, and the evidence that it belongs to its best class."""
        kernel, cosines = features.compute_kernel(self.support)
        scores = kernel @ self.weights
        background_scores = scores[:, BACKGROUND_CLASS].copy()
        scores[:, BACKGROUND_CLASS] = -np.inf
        best_classes = scores.argmax(axis=1)
        similarities = np.where(self.support_classes == best_classes[:, None], cosines, -1).max(axis=1)
        class_counts = np.full(len(scores), scores.shape[1])
        evidence = [scores.max(axis=1), similarities, np.log(self.example_counts[best_classes]), np.log(class_counts)]
        return scores, np.column_stack([*evidence, background_scores])

    def to_arrays(self) -> dict[str, np.ndarray]:
        lexical = self.support.lexical
        return {
            "centre": self.featuriser.centre,
            "inverse_frequencies": self.featuriser.inverse_frequencies,
            "dense": self.support.dense.astype(np.float16),
            "lexical_data": lexical.data,
            "lexical_indices": lexical.indices,
            "lexical_offsets": lexical.indptr,
            "support_classes": self.support_classes,
            "weights": self.weights,
            "example_counts": self.example_counts,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], ngrams: Sequence[str]) -> IntentClassifier:
        indices = {ngram: index for index, ngram in enumerate(ngrams)}
        components = arrays["lexical_data"], arrays["lexical_indices"], arrays["lexical_offsets"]
        lexical = sparse.csr_array(components, shape=(len(arrays["dense"]), len(ngrams)))
        return cls(
            SentenceFeaturiser(arrays["centre"], indices, arrays["inverse_frequencies"]),
            SentenceFeatures(arrays["dense"].astype(np.float32), lexical),
            arrays["support_classes"],
            arrays["weights"],
            arrays["example_counts"],
        )


def apply_calibration(scores: np.ndarray, scope_features: np.ndarray, calibration: Calibration) -> np.ndarray:
    in_scope = expit(calibration.scope_bias + scope_features @ calibration.scope_weights)
    return softmax(calibration.inverse_temperature * scores, axis=1) * in_scope[:, None]
