"""The evidence for and against each word of a forced hypothesis, as features for a calibration to weigh."""

import lzma
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Hypothesis
from entendre.records import Word
from entendre.search.path import join_words
from entendre.text.locale import Locale, base_language, get_locale
from entendre.text.numbers import get_number_words
from entendre.text.sound_key import compute_sound_key

COMMON_WORDS_FILE = Path(__file__).with_name("common_words_en.txt.xz")
_CLITIC = re.compile(r"'(s|t|d|m|ll|re|ve)$")
_MAX_GAP_NATS = 200.0  # stands in for a hypothesis that does not fit its frames
_MIN_UNCERTAINTY = 0.01  # nats; keeps the logarithm of a certain word finite


@dataclass(frozen=True)
class WordEvidence:
    """One check: of a word that the transcript confirms, or of a run of words in which the two differ."""

    expected: tuple[Word, ...]  # the hypothesis's words; none where it leaves out words that were said
    transcribed: tuple[Word, ...]
    features: dict[str, float]

    def describe(self) -> str:
        expected, transcribed = join_words(self.expected), join_words(self.transcribed)
        if not expected:
            return f"extra words: {transcribed!r} is not in the command" if transcribed else "extra speech"
        if expected == transcribed:
            return f"unclear word: {expected!r}"
        return f"unsupported word: expected {expected!r}" + (f", recognised {transcribed!r}" if transcribed else "")


def collect_evidence(hypothesis: Hypothesis, output: EncoderOutput, language: str) -> list[WordEvidence]:
    if output.transcribes_words:
        return list(_compare_with_transcript(hypothesis, output, language))
    return list(_compare_with_best_states(hypothesis, output))


def _compare_with_transcript(hypothesis: Hypothesis, output: EncoderOutput, language: str) -> Iterator[WordEvidence]:
    expected, transcribed = _remove_fillers(hypothesis.words, output.transcript, language)
    keys = [[compute_sound_key(word.text, language) for word in words] for words in (expected, transcribed)]
    blocks = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes()
    slot_words = {word for slot in hypothesis.slots for word in slot.words}
    confirmed = [word for kind, _, _, start, end in blocks if kind == "equal" for word in transcribed[start:end]]
    polite_words = " ".join(get_locale(language).politeness_phrases).split()
    support = math.log1p(sum(word.text not in polite_words for word in confirmed))
    # The same difference counts for less where the recogniser is uncertain of the other words too, as in noise.
    noise_level = _log_uncertainty(confirmed or transcribed)
    for kind, first, last, start, end in blocks:
        if kind == "equal":
            for own, other in zip(expected[first:last], transcribed[start:end], strict=True):
                features = {"match": 1.0, "match_uncertainty": _log_uncertainty([other]), "match_noise": noise_level}
                yield WordEvidence((own,), (own,), features)
            continue
        # One confirmed word on each side anchors the span that both readings are scored over.
        spans = expected[max(first - 1, 0) : last + 1], transcribed[max(start - 1, 0) : end + 1]
        start_s = min(words[0].start or 0 for words in spans) if first else 0.0
        end_s = max(words[-1].end or 0 for words in spans) if last < len(expected) else None
        own_score, other_score = (
            output.score_hypothesis([word.text for word in words], start_s, end_s) for words in spans
        )
        gap_nats = min(max(other_score - own_score, 0.0), _MAX_GAP_NATS) if own_score > -np.inf else _MAX_GAP_NATS
        features = _describe_mismatch(expected[first:last], transcribed[start:end], gap_nats, language)
        features |= {
            "noise": noise_level,
            "confirmed_words": support,
            "gap_by_confirmed_words": features["gap"] * support,
            "unconfirmed_share": 1 - len(confirmed) / max(len(expected), len(transcribed)),
            "in_slot": not slot_words.isdisjoint(expected[first:last] or spans[0]),
            "edge_insertion": first == last and first in (0, len(expected)),
        }
        if not support:  # a word without context is weighed on its own terms
            features |= {f"isolated_{name}": value for name, value in features.items()}
        yield WordEvidence(expected[first:last], transcribed[start:end], features)


def _remove_fillers(
    expected: Sequence[Word], transcribed: Sequence[Word], language: str
) -> tuple[tuple[Word, ...], tuple[Word, ...]]:
    """Both readings without hesitations. A forced one stays only to explain a misspelling, never a common word."""
    fillers = get_locale(language).fillers
    transcribed = tuple(word for word in transcribed if word.text not in fillers)

    def covers_rare_word(filler: Word) -> bool:
        start, end = filler.start or 0, filler.end or 0
        overlapping = (word for word in transcribed if (word.start or 0) < end and start < (word.end or 0))
        expected_texts = {word.text for word in expected}
        return any(word.text not in expected_texts and _has_rare_word([word.text], language) for word in overlapping)

    return tuple(word for word in expected if word.text not in fillers or covers_rare_word(word)), transcribed


def _describe_mismatch(
    expected: Sequence[Word], transcribed: Sequence[Word], gap_nats: float, language: str
) -> dict[str, float]:
    locale = get_locale(language)
    texts = [[word.text for word in words] for words in (expected, transcribed)]
    keys = ["".join(compute_sound_key(text, language) for text in own) for own in texts]
    distance = Levenshtein.distance(*keys)
    if _join_letters(texts[0], locale) == _join_letters(texts[1], locale):
        distance = 0
    is_substitution = bool(expected and transcribed)
    # A recogniser misspells rare words with confidence; where both readings are common words, it means the difference.
    expected_is_rare, transcribed_is_rare = (_has_rare_word(own, language) for own in texts)
    return {
        "mismatch": 1.0,
        "gap": math.log1p(gap_nats),
        "same_sound": distance == 0,
        "sound_distance": math.log1p(distance),
        "relative_sound_distance": distance / max(*map(len, keys), 1),
        "uncertainty": _log_uncertainty(transcribed) if transcribed else 0.0,
        "expected_uncertainty": _log_uncertainty([min(expected, key=lambda word: word.confidence)])
        if expected
        else 0.0,
        "onset_differs": is_substitution and keys[0][:1] != keys[1][:1],
        "number_differs": distance > 0 and all(not get_number_words(language).isdisjoint(own) for own in texts),
        "insertion": not expected,
        "deletion": not transcribed,
        "inflection": is_substitution
        and distance <= 2
        and (keys[0].startswith(keys[1]) or keys[1].startswith(keys[0])),
        "gap_per_sound": math.log1p(gap_nats / max(*map(len, keys), 1)),
        "common_substitution": is_substitution * (1 - expected_is_rare) * (1 - transcribed_is_rare),
        "articles_only": all(text in locale.articles for own in texts for text in own),
        "expected_is_rare": is_substitution * expected_is_rare,
        "transcribed_is_rare": transcribed_is_rare,
    }


def _compare_with_best_states(hypothesis: Hypothesis, output: EncoderOutput) -> Iterator[WordEvidence]:
    """Without a transcript in words, compare each word and each pause with the best unit of each of its frames."""
    if hypothesis.path is None:
        return
    log_probs = output.log_probs
    gaps = log_probs.max(axis=1) - log_probs[np.arange(len(log_probs)), hypothesis.path.frame_units]
    utterance_gap = math.log(float(gaps.mean()) + _MIN_UNCERTAINTY)
    in_pause = np.ones(len(gaps), bool)
    for word in hypothesis.words:
        frames = output.get_frame_range(word.start or 0, word.end)
        in_pause[frames] = False
        own = gaps[frames]
        features = {
            "word": 1.0,
            "word_gap": math.log(float(own.mean()) + _MIN_UNCERTAINTY),
            "word_duration": math.log(len(own) * output.frame_s),
            "utterance_gap": utterance_gap,
            "word_count": math.log(len(hypothesis.words)),
        }
        yield WordEvidence((word,), (), features)
    yield WordEvidence((), (), {"pause": 1.0, "pause_gap": math.log1p(float(gaps[in_pause].sum()))})


def _join_letters(words: Sequence[str], locale: Locale) -> str:
    """The words without spaces or hyphens, and with contractions written out."""
    return "".join(locale.contractions.get(word, word) for word in words).replace("-", "").replace(" ", "")


def _log_uncertainty(words: Sequence[Word]) -> float:
    nats = sum(-math.log(max(word.confidence, 1e-6)) for word in words) / max(len(words), 1)
    return math.log(nats + _MIN_UNCERTAINTY)


def _has_rare_word(words: Sequence[str], language: str) -> float:
    if base_language(language) != "en":
        return 0.5 if words else 0.0  # unknown
    return not _load_common_words().issuperset(_CLITIC.sub("", word) for word in words)


@cache
def _load_common_words() -> frozenset[str]:
    return frozenset(lzma.decompress(COMMON_WORDS_FILE.read_bytes()).decode().split())
