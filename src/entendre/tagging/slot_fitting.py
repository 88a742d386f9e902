"""Fitting the slot tagger of a statistical model."""

from collections.abc import Iterator, Sequence

import numpy as np

from entendre.nlu.statistical.slot_lexicon import Matches, SlotLexicon
from entendre.nlu.statistical.slot_tagger import SlotTagger, WordFeaturiser, list_indicators
from entendre.tagging.crf import CrfData, fit_crf
from entendre.tagging.generation import TrainingSentence

_L2_PENALTY = 0.02
_ITERATION_COUNT = 50
_MIN_DEVIATION = 1e-3


def fit_slot_tagger(
    sentences: Sequence[TrainingSentence], embeddings: Sequence[np.ndarray], lexicon: SlotLexicon
) -> SlotTagger:
    """`embeddings` holds the word embeddings of each sentence."""
    slots = list(dict.fromkeys(own.slot for own in lexicon.types))
    indicators, tags, dense_rows, lengths, offset = [], [], [], [], 0
    for sentence in sentences:
        own_tags = np.zeros(len(sentence.words), int)
        for name, start, end in sentence.spans:
            own_tags[start:end] = 2 * slots.index(name) + 2
            own_tags[start] -= 1
        for matches in _list_match_variants(sentence, lexicon):
            indicators += list_indicators(sentence.words, matches)
            tags.append(own_tags)
            dense_rows.append(offset + np.arange(len(own_tags)))
            lengths.append(len(own_tags))
        offset += len(own_tags)
    mean = np.sum([own.sum(axis=0, dtype=np.float32) for own in embeddings], axis=0) / np.float32(offset)
    variance = sum(((own - mean) ** 2).sum(axis=0) for own in embeddings) / np.float32(offset)
    names = dict.fromkeys(name for own in indicators for name in own)
    featuriser = WordFeaturiser(mean, np.sqrt(variance) + _MIN_DEVIATION, {name: i for i, name in enumerate(names)})
    data = CrfData(
        np.concatenate([featuriser.compute_dense_features(own) for own in embeddings]),
        np.concatenate(dense_rows),
        featuriser.build_indicator_matrix(indicators),
        np.concatenate(tags),
        lengths,
        2 * len(slots) + 1,
    )
    return SlotTagger(slots, featuriser, *fit_crf(data, _L2_PENALTY, _ITERATION_COUNT))


def _list_match_variants(sentence: TrainingSentence, lexicon: SlotLexicon) -> Iterator[Matches]:
    """The sentence's matches with its own values known, and again with them unknown.

    Without the second, the tagger would miss a value that is new, misrecognised or outside its list.
    """
    matches = lexicon.find_matches(sentence.words)
    known = {slot: set(spans) for slot, spans in matches.items()}
    for name, start, end in sentence.spans:
        if name not in sentence.unlisted_slots:
            known[name].add((start, end))  # a list may be empty until a call supplies it
    yield known
    inside = {index for _, start, end in sentence.spans for index in range(start, end)}
    if 0 < len(inside) < len(sentence.words):  # a bare value has no context to learn from
        yield {slot: {span for span in spans if inside.isdisjoint(range(*span))} for slot, spans in matches.items()}
