"""Training a statistical model on a frozen text encoder. It needs no torch."""

from collections import Counter

import numpy as np

from entendre.nlu.statistical.intent_classifier import BACKGROUND_CLASS
from entendre.nlu.statistical.model import StatisticalModel
from entendre.nlu.statistical.text_encoder import TextEncoder
from entendre.runtime.progress import working
from entendre.tagging.intent_fitting import fit_intent_classifier
from entendre.tagging.slot_fitting import fit_slot_tagger
from entendre.tagging.training_set import TrainingSet


def train_statistical_model(data: TrainingSet, encoder: TextEncoder) -> tuple[StatisticalModel, np.ndarray]:
    """The model, and the cross-validated class scores of `data.sentences`."""
    answers = [own for own in data.answers if own.class_index != BACKGROUND_CLASS]
    labelled = [*data.sentences, *answers, *data.intent_names]
    texts = list(dict.fromkeys(own.words for own in labelled + data.answers + data.background))
    embeddings = dict(zip(texts, encoder.encode(texts), strict=True))
    classifier, held_out_scores = fit_intent_classifier(
        labelled,
        np.array([embeddings[own.words].sentence for own in labelled]),
        data.background,
        np.array([embeddings[own.words].sentence for own in data.background]),
        len(data.classes),
    )
    tagger = None
    if data.lexicon.types:
        # A background sentence that holds a known value would teach the tagger to ignore that value.
        untagged = [own for own in data.background if not any(data.lexicon.find_matches(own.words).values())]
        tagged = [*data.sentences, *data.answers, *untagged]
        with working("Fitting the slot tagger"):
            tagger = fit_slot_tagger(tagged, [embeddings[own.words].words for own in tagged], data.lexicon)

    slot_words = {
        word for own in data.sentences + data.answers for _, start, end in own.spans for word in own.words[start:end]
    }
    carrier_words = {word for own in data.sentences + data.background for word in own.words} - slot_words
    slot_counts = (Counter(span.name for span in own.spans) for own in data.sentences)
    repeatable_slots = {name for counts in slot_counts for name, count in counts.items() if count > 1}
    model = StatisticalModel(
        encoder, data.classes, classifier, data.lexicon, tagger, frozenset(carrier_words), frozenset(repeatable_slots)
    )
    return model, held_out_scores[: len(data.sentences)]
