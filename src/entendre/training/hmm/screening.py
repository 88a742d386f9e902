"""Choosing the examples that an HMM can learn from, and saying what was left out."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from entendre.acoustic.hmm.lexicon import Lexicon
from entendre.acoustic.hmm.plp import ENERGY
from entendre.acoustic.hmm.tree import STEPS
from entendre.errors import InputError
from entendre.runtime.progress import track
from entendre.training.hmm.corpus import HmmUtterance
from entendre.training.trainer import Example

_log = logging.getLogger(__name__)

_LEAST_ENERGY_RANGE = 1.5  # natural log; dither varies by less, speech by far more
_MOST_WORDS_LISTED, _MOST_PLACES_LISTED = 200, 5


def usable_utterances(
    examples: Sequence[Example], lexicon: Lexicon, features: Callable[[Example], np.ndarray]
) -> list[HmmUtterance]:
    pronounce = cache(lexicon.pronounce)
    missing = Counter(word for example in examples for word in example.words if not pronounce(word))
    utterances, left_out = [], defaultdict(list)
    for example in track(examples, "Features"):
        words = [pronounce(word) for word in example.words]
        utterance = HmmUtterance(features(example), words, example.speaker)
        if fault := _find_fault(utterance):
            left_out[fault].append(example.source_location or example.id)
        else:
            utterances.append(utterance)
    notes = [
        f"{len(places)} of {len(examples)} utterances are left out because they {fault} ({_abridge(places)})"
        for fault, places in left_out.items()
    ]
    if missing:
        where = "missing from the lexicon" if lexicon.kind == "lexicon" else f"not spelt in {lexicon.kind}"
        counted = [f"{word} ({count})" for word, count in missing.most_common()]
        notes.append(f"{len(missing)} words are {where}: {_abridge(counted, _MOST_WORDS_LISTED)}")
    if not any(utterance.words for utterance in utterances):
        raise InputError("; ".join(["no transcribed speech is left to train on", *notes]))
    for note in notes:
        _log.warning(note)
    return utterances


def report_unheard_phones(lexicon: Lexicon, heard: Sequence[str]) -> None:
    listed = {phone for variants in lexicon.entries.values() for phones in variants for phone in phones}
    if unheard := sorted(listed.difference(heard)):
        _log.warning(
            f"{len(unheard)} phones of the lexicon are in no transcript and share one model: {_abridge(unheard, 50)}"
        )


def _find_fault(utterance: HmmUtterance) -> str | None:
    if not all(utterance.words):
        return "have words that cannot be pronounced"
    if len(utterance.features) < max(1, STEPS * sum(min(map(len, variants)) for variants in utterance.words)):
        return "cannot be aligned, being too short for their transcripts"
    if np.ptp(utterance.features[:, ENERGY]) < _LEAST_ENERGY_RANGE:
        return "are digital silence or a steady noise"
    return None


def _abridge(names: Sequence[str], most: int = _MOST_PLACES_LISTED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
