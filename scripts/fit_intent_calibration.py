"""Fit `Calibration` in nlu/statistical/intent_classifier.py, and print it.

python scripts/fit_intent_calibration.py DATA/few-shot

It simulates domains of many sizes from CLINC150 and BANKING77, and reads only the even lines of their dev files.
Domains with one or two examples an intent stand in for templates, whose wordings are near duplicates.
"""

import argparse
import random
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from entendre.convert.text_encoders import ENGLISH_ENCODER, convert_text_encoder
from entendre.domain.examples import intent_of, read_examples
from entendre.nlu.statistical.intent_classifier import Calibration, apply_calibration
from entendre.nlu.statistical.text_encoder import TextEncoder
from entendre.tagging.generation import TrainingSentence, split_identifier
from entendre.tagging.intent_fitting import fit_intent_classifier
from entendre.tagging.training_set import list_background_sentences

# The corpus, its number of intents and of examples for each, and how many such domains to draw.
DOMAINS = [("clinc150", 150, 10, 1), ("clinc150", 150, 5, 1), ("banking77", 77, 10, 1), ("clinc150", 40, 2, 2)]
DOMAINS += [("clinc150", intents, examples, 6) for intents in (2, 6, 15) for examples in (1, 3, 10)]
OUT_OF_SCOPE_WEIGHT = 0.22  # of a domain's sentences


def read_sentences(path):
    return [(intent_of(own), TrainingSentence.from_tokens(own, "en", 0).words) for own in read_examples(path)]


def simulate_domain(train, dev, outside, intent_count, example_count, embed, rng):
    """Scores, scope features, labels (0 for out of scope) and weights of the test sentences."""
    intents = [None, *rng.sample(sorted({intent for intent, _ in train}), intent_count)]
    sentences = []
    for index, intent in enumerate(intents[1:], 1):
        examples = rng.sample([words for own, words in train if own == intent], example_count)
        sentences += [TrainingSentence(words, (), index, len(sentences) + row) for row, words in enumerate(examples)]
        sentences.append(TrainingSentence.from_tokens([split_identifier(intent)], "en", index))
    background = list_background_sentences("en")
    embeddings, background_embeddings = (embed([own.words for own in part]) for part in (sentences, background))
    classifier, _ = fit_intent_classifier(sentences, embeddings, background, background_embeddings, len(intents))
    test = [(intents.index(intent), words) for intent, words in dev if intent in intents]
    foreign = [words for intent, words in dev if intent not in intents]
    test += [(0, words) for words in [*(words for _, words in outside), *rng.sample(foreign, min(len(foreign), 100))]]
    labels, texts = np.array([label for label, _ in test]), [words for _, words in test]
    weights = np.where(
        labels, (1 - OUT_OF_SCOPE_WEIGHT) / (labels > 0).sum(), OUT_OF_SCOPE_WEIGHT / (labels == 0).sum()
    )
    features = classifier.featuriser.compute_features(texts, embed(texts))
    return *classifier.compute_scope_features(features), labels, weights


def unpack_calibration(vector):
    return Calibration(float(vector[0]), float(vector[1]), tuple(vector[2:].tolist()))


def compute_loss(vector, domains):
    loss = 0.0
    for scores, scope_features, labels, weights in domains:
        probabilities = apply_calibration(scores, scope_features, unpack_calibration(vector))
        probabilities[:, 0] = 1 - probabilities[:, 1:].sum(axis=1)
        loss -= weights @ np.log(probabilities[np.arange(len(labels)), labels].clip(0) + 1e-4)
    return loss


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    encoder, cache, rng = TextEncoder(convert_text_encoder(ENGLISH_ENCODER)), {}, random.Random(0)

    def embed(texts):
        missing = [words for words in dict.fromkeys(texts) if words not in cache]
        cache.update(zip(missing, (own.sentence for own in encoder.encode(missing)), strict=True))
        return np.array([cache[words] for words in texts])

    outside = read_sentences(data / "clinc150" / "dev-outside.txt")[::2]
    groups = []
    for corpus, intent_count, example_count, draw_count in DOMAINS:
        train, dev = read_sentences(data / corpus / "train-10.tsv"), read_sentences(data / corpus / "dev.tsv")[::2]
        draws = [
            simulate_domain(train, dev, outside, intent_count, example_count, embed, rng) for _ in range(draw_count)
        ]
        # Each kind of domain weighs the same, and those with many intents have the most test sentences.
        groups.append([(np.float64(scores), *rest, weights / draw_count) for scores, *rest, weights in draws])
    initial = Calibration()
    vector = np.array([initial.inverse_temperature, initial.scope_bias, *initial.scope_weights])
    vector = minimize(compute_loss, vector, ([domain for group in groups for domain in group],)).x.round(2)
    calibration = unpack_calibration(vector)
    print(calibration)
    for description, group in zip(DOMAINS, groups, strict=True):
        right, accepted = [], []
        for scores, scope_features, labels, _ in group:
            probabilities = apply_calibration(scores, scope_features, calibration)
            predicted = np.where(probabilities.max(axis=1) >= 0.5, probabilities.argmax(axis=1), 0)
            right += list((predicted == labels)[labels > 0])
            accepted += list(predicted[labels == 0] > 0)
        print(f"{description[:3]}: {np.mean(right):.1%} right, {np.mean(accepted):.1%} of out-of-scope accepted")


if __name__ == "__main__":
    main()
