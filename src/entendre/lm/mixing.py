"""Linear interpolation of models into one back-off model, with weights fitted on dev text."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from entendre.errors import InputError
from entendre.lm.model import NgramModel
from entendre.lm.text import RESERVED, EncodedCorpus, Sentences, WordNodes, is_word
from entendre.lm.trie import union
from entendre.lm.weights import completed, floored_log, normalised
from entendre.text.tags import SPACE

_MAX_ROUNDS = 500
_SETTLED = 1e-6
_LEAST_WEIGHT = 1e-4  # a source that the dev text does not need still keeps its words within reach


def mix(
    models: Sequence[NgramModel], dev_sentences: Sentences | None = None, *, weights: Sequence[float] | None = None
) -> NgramModel:
    """One model with the n-grams of all. Its `weights` are given, or fitted on `dev_sentences`, or equal.

    Every listed n-gram gets its exact mixed probability; back-off weights approximate the others.
    """
    _check_alike(models)
    shares = _shares(fit_weights(models, dev_sentences or []) if weights is None else weights, len(models))
    if len(models) == 1:
        return models[0]
    words = WordNodes()
    renumberings = [words.renumbering(model.vocabulary) for model in models]
    trie, moves = union([model.trie for model in models], renumberings, len(words.vocabulary))
    probs = np.zeros(len(trie))
    for model, moved, share in zip(models, moves, shares, strict=True):
        probs += share * np.exp(completed(trie, moved, model.weights).log_probs, dtype=np.float64)
    return NgramModel(words.vocabulary, trie, normalised(trie, floored_log(probs)))


def fit_weights(models: Sequence[NgramModel], dev_sentences: Sentences) -> list[float]:
    """The weights under which the dev text is likeliest, by EM. Words that no model knows are left out."""
    _check_alike(models)
    text = EncodedCorpus.of(dev_sentences, models[0].characters)
    probs = np.array([np.exp(log_probs) * known for log_probs, known in (model.score_text(text) for model in models)])
    probs = probs[:, probs.any(axis=0)]
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_MAX_ROUNDS if probs.size else 0):
        previous, weights = weights, weights * (probs @ (1 / (weights @ probs))) / probs.shape[1]
        if np.abs(weights - previous).max() < _SETTLED:
            break
    return _shares(np.maximum(weights, _LEAST_WEIGHT).tolist(), len(models))


def likeliest_words(models: Sequence[NgramModel], weights: Sequence[float], size: int) -> set[str]:
    """The `size` most probable words under the mixture of the models' unigrams, and all of their marks."""
    if size < 1:
        raise InputError(f"a vocabulary needs at least one word, not {size}")
    probs: dict[str, float] = defaultdict(float)
    for model, weight in zip(models, weights, strict=True):
        for word, prob in zip(model.vocabulary, np.exp(model.unigram_log_probs).tolist(), strict=True):
            probs[word] += weight * prob
    marks = {word for word in probs if word == SPACE or not is_word(word)}
    ranked = sorted((word for word in probs if word not in marks), key=probs.__getitem__, reverse=True)
    return {*ranked[:size], *marks} - {*RESERVED}


def _check_alike(models: Sequence[NgramModel]) -> None:
    if len({model.characters for model in models}) != 1:
        raise InputError("mixing needs one or more models, either all of words or all of characters")


def _shares(weights: Sequence[float], count: int) -> list[float]:
    if len(weights) != count or not all(0 < weight < math.inf for weight in weights):
        raise InputError(f"{count} models need {count} weights above zero, not {', '.join(map(str, weights))}")
    return [weight / sum(weights) for weight in weights]
