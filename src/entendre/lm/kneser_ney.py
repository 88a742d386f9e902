"""Interpolated modified Kneser-Ney estimation (Chen and Goodman, 1998), with the conventions of KenLM's lmplz."""

import logging
from collections.abc import Container, Sequence

import numpy as np
from numba import njit

from entendre.errors import InputError, LimitError
from entendre.lm.model import NgramModel
from entendre.lm.text import START_NODE, EncodedCorpus, Sentences
from entendre.lm.trie import Trie, count_ngrams
from entendre.lm.weights import NEVER, Weights

MAX_ORDER = 6
_FIXED_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)

_log = logging.getLogger(__name__)


def estimate(
    sentences: Sentences | EncodedCorpus,
    order: int,
    *,
    characters: bool = False,
    vocabulary: Container[str] | None = None,
    cutoffs: Sequence[int] = (),
) -> NgramModel:
    """A model of sentences made of marks and of words as a vocabulary spells them (see `to_lm_word`).

    Words outside `vocabulary` count as <unk>. `cutoffs` drops the n-grams seen that many times or fewer: the first
    number is for bigrams, the next for trigrams, and the last holds for all longer ones.
    """
    check_order(order)
    text = sentences if isinstance(sentences, EncodedCorpus) else EncodedCorpus.of(sentences, characters)
    if not len(text.nodes):
        raise InputError("the text has no words to make a language model of")
    if vocabulary is not None:
        text = text.within(vocabulary)
    trie, counts = count_ngrams(text.nodes, len(text.vocabulary), order)
    frequent = _above_cutoffs(trie, counts, cutoffs) if any(cutoffs) else None
    model = NgramModel(text.vocabulary, trie, _smooth(trie, counts))
    return model if frequent is None else model.keeping(frequent)


def check_order(order: int) -> None:
    if not 1 <= order <= MAX_ORDER:
        raise LimitError(f"the order of a language model must be from 1 to {MAX_ORDER}, not {order}")


def _above_cutoffs(trie: Trie, counts: np.ndarray, cutoffs: Sequence[int]) -> np.ndarray:
    frequent = np.ones(len(trie), bool)
    for length, cutoff in zip(range(2, trie.order + 1), cutoffs, strict=False):
        frequent[trie.starts[length] :] = counts[trie.starts[length] :] > cutoff
    return frequent


def _smooth(trie: Trie, counts: np.ndarray) -> Weights:
    """The weights take the place of `counts` in memory."""
    _count_contexts(trie.suffixes[trie.starts[2] :], counts)
    counts[START_NODE] = 0  # it is never predicted
    probs, backoffs = counts.view(np.float32), np.empty(trie.history_count, np.float32)
    probs[0] = 1 / (trie.starts[2] - 2)  # unigrams are interpolated with the uniform distribution
    for length in range(1, trie.order + 1):
        discounts = np.array(_discounts(counts[trie.level(length)], length))
        first, end = trie.starts[length - 1 : length + 1]
        _interpolate(first, end, trie.suffixes, trie.children, discounts, counts, probs, backoffs)
    weights = Weights(np.log(probs, out=probs), np.log(backoffs, out=backoffs))
    weights.log_probs[START_NODE] = NEVER
    return weights


def _discounts(counts: np.ndarray, length: int) -> tuple[float, ...]:
    """What to take from a count of 0, 1, 2, and 3 or more."""
    seen = {times: int(np.count_nonzero(counts == times)) for times in (1, 2, 3, 4)}
    if seen[1] and seen[2] and seen[3]:
        scale = seen[1] / (seen[1] + 2 * seen[2])
        discounts = [times - (times + 1) * scale * seen[times + 1] / seen[times] for times in (1, 2, 3)]
        if min(discounts) > 0:
            return (0.0, *discounts)
    _log.debug("too few rare %d-grams to estimate discounts from; using 0.5, 1 and 1.5", length)
    return _FIXED_DISCOUNTS


@njit(cache=True)
def _count_contexts(suffixes: np.ndarray, counts: np.ndarray) -> None:
    """Count the different words before each n-gram. Those with none, the longest and those from <s>, are left."""
    for suffix in suffixes:
        counts[suffix] = 0
    for suffix in suffixes:
        counts[suffix] += 1


@njit(cache=True)
def _interpolate(
    first: int,
    end: int,
    suffixes: np.ndarray,
    children: np.ndarray,
    discounts: np.ndarray,
    counts: np.ndarray,
    probs: np.ndarray,
    backoffs: np.ndarray,
) -> None:
    # p(w | h) = (c(hw) - D(c(hw))) / c(h) + backoff(h) p(w | suffix of h), where backoff(h) = sum of D / c(h)
    for history in range(first, end):
        total, discounted = 0.0, 0.0
        for node in range(children[history], children[history + 1]):
            total += counts[node]
            discounted += discounts[min(counts[node], 3)]
        backoffs[history] = discounted / total if total else 1.0
        for node in range(children[history], children[history + 1]):
            count = counts[node]
            probs[node] = (count - discounts[min(count, 3)] + discounted * probs[suffixes[node]]) / total
