"""Fitting the intent classifier, in closed form, with its cross-validated scores."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from entendre.nlu.statistical.intent_classifier import IntentClassifier, SentenceFeaturiser, list_ngrams
from entendre.nlu.statistical.text_encoder import normalise_rows
from entendre.tagging.generation import TrainingSentence

_RIDGE_PENALTY = 0.1
_MAX_SUPPORT = 2_500  # sentences that inference compares with; beyond it the kernel is a Nyström approximation
_JITTER = 1e-3  # keeps the kernel of duplicate sentences positive definite in float32
_MAX_BACKGROUND_SIMILARITY = 0.4  # a background sentence that is closer to an example may be in scope


class FittedClassifier(NamedTuple):
    classifier: IntentClassifier
    held_out_scores: np.ndarray  # (sentence_count, class_count), each without the sentence's group in training


def fit_intent_classifier(
    sentences: Sequence[TrainingSentence],
    embeddings: np.ndarray,
    background: Sequence[TrainingSentence],
    background_embeddings: np.ndarray,
    class_count: int,
) -> FittedClassifier:
    """The background sentences centre the embeddings. Those that resemble no other sentence are trained on too."""
    sentence_count, centre = len(sentences), background_embeddings.mean(axis=0)
    last_layer, background_last_layer = (
        normalise_rows((own - centre)[:, -1]) for own in (embeddings, background_embeddings)
    )
    is_unrelated = (background_last_layer @ last_layer.T).max(axis=1) < _MAX_BACKGROUND_SIMILARITY
    sentences = [*sentences, *(own for own, is_kept in zip(background, is_unrelated, strict=True) if is_kept)]
    embeddings = np.concatenate([embeddings, background_embeddings[is_unrelated]])

    frequencies = Counter(ngram for sentence in sentences for ngram in sorted(list_ngrams(sentence.words)))
    inverse_frequencies = 1 + np.log((1 + len(sentences)) / (1 + np.array([*frequencies.values(), 0], np.float32)))
    featuriser = SentenceFeaturiser(centre, {ngram: i for i, ngram in enumerate(frequencies)}, inverse_frequencies)
    features = featuriser.compute_features([sentence.words for sentence in sentences], embeddings)
    labels = np.array([sentence.class_index for sentence in sentences])
    targets = np.eye(class_count, dtype=np.float32)[labels]
    support_rows = _select_support(labels)
    support = features.select(support_rows)

    # With K = L L' over the support, kernel ridge regression is ridge regression on the features L^-1 k(x).
    kernel = features.compute_kernel(support)[0]
    identity = np.eye(len(support_rows), dtype=np.float32)
    kernel_factor = cholesky(kernel[support_rows] + _JITTER * identity, lower=True)
    projected = solve_triangular(kernel_factor, kernel.T, lower=True)
    gram_factor = cholesky(projected @ projected.T + _RIDGE_PENALTY * identity, lower=True)
    hat_factor = solve_triangular(gram_factor, projected, lower=True).T  # the hat matrix is its outer square
    coefficients = hat_factor.T @ targets
    weights = solve_triangular(kernel_factor.T, solve_triangular(gram_factor.T, coefficients))
    sources = {(own.class_index, own.group) for own in sentences if own.group >= 0}
    example_counts = np.bincount([label for label, _ in sources], minlength=class_count).clip(1)

    # The residuals of a held-out group g are (I - H_gg)^-1 times its residuals in training.
    residuals = targets - hat_factor @ coefficients
    groups = defaultdict(list)
    for row, sentence in enumerate(sentences[:sentence_count]):
        groups[sentence.group if sentence.group >= 0 else -1 - row].append(row)
    for rows in groups.values():
        residuals[rows] = np.linalg.solve(np.eye(len(rows)) - hat_factor[rows] @ hat_factor[rows].T, residuals[rows])
    classifier = IntentClassifier(featuriser, support, labels[support_rows], weights, example_counts)
    return FittedClassifier(classifier, (targets - residuals)[:sentence_count])


def _select_support(labels: np.ndarray) -> np.ndarray:
    """The rows of at most _MAX_SUPPORT sentences, taken from each class in turn."""
    seen: Counter[int] = Counter()
    ranks = []
    for label in labels.tolist():
        ranks.append(seen[label])
        seen[label] += 1
    return np.sort(np.argsort(ranks, kind="stable")[:_MAX_SUPPORT])
