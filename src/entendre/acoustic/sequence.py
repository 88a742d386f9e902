"""Acoustic models with a decoder of their own, whose scores depend on the tokens before: transducers and Whisper.

They have no frame log-probabilities. The search reads a matrix made from their transcript by a `ConfusionModel`, and
a `SequenceScorer` gives the acoustic evidence for any token sequence.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Protocol

import numpy as np

from entendre.acoustic.confusion import FRAME_S, ConfusionModel
from entendre.acoustic.ctc import CtcUnits
from entendre.records import Word
from entendre.text.normalise import group_written_forms, normalise_text


@dataclass(frozen=True, eq=False)
class Prefix:
    """A token sequence, scored against the audio. Log-probabilities cover the whole sequence, in natural log."""

    next_log_probs: np.ndarray  # (token_count,) that the transcript starts with the prefix and then each token
    end_log_prob: float  # that the transcript is exactly the prefix
    state: Any  # the scorer's own


class SequenceScorer(Protocol):
    def start(self) -> Prefix:
        """The empty prefix."""

    def extend(self, prefixes: Sequence[Prefix], tokens: Sequence[int]) -> list[Prefix]:
        """Append one token to each of `prefixes`, which have the same length, in one batch."""


class SequenceEncoding(Protocol):
    """The encoder's output for one clip."""

    @property
    def duration_s(self) -> float: ...

    @property
    def words(self) -> Sequence[Word]:
        """The greedy transcript as the model writes it, with times."""

    def create_scorer(self, first: int, end: int) -> SequenceScorer:
        """A scorer for what could stand in place of `words[first:end]`, given the words around them."""


class SequenceModel(ABC):
    frame_s = FRAME_S
    # The logistic map from a short command's log-probability to the probability that it was said: the log-probability
    # at which that is 0.5, and the slope. `benchmarks/words.py --fit` fits both.
    short_command_calibration: ClassVar[tuple[float, float]]

    def __init__(self, token_ids: Mapping[bytes, int], units: CtcUnits, language: str) -> None:
        """`token_ids` is indexed by the UTF-8 text of each token. `units` are the letters of the confusion model."""
        self.token_ids, self.units, self.language = token_ids, units, language
        self.confusion_model = ConfusionModel(self.units, language)

    @abstractmethod
    def encode(self, samples: np.ndarray) -> SequenceEncoding: ...

    def compute_log_probs(self, samples: np.ndarray) -> np.ndarray:
        encoding = self.encode(samples)
        return self.synthesise_log_probs(encoding.words, encoding.duration_s)

    def synthesise_log_probs(self, words: Sequence[Word], duration_s: float) -> np.ndarray:
        return self.confusion_model.compute_log_probs(self._normalise_words(words)[0], duration_s)

    def find_word_range(self, words: Sequence[Word], start_s: float, end_s: float) -> tuple[int, int] | None:
        """The range of `words` in a time span of their synthesised log_probs.

        None if the span has a numeral, which the model would not spell out, or divides one written form.
        """
        (spoken, groups), first, end = self._normalise_words(words), 0, 0
        for form, group, letters in zip(spoken, groups, self.confusion_model.place_letters(spoken), strict=True):
            if not letters:
                continue
            low_s, high_s = FRAME_S * letters[min(1, len(letters) - 1)][0], FRAME_S * letters[-1][0]  # past the space
            is_divided = " " in form.text and (low_s < start_s < high_s or low_s < end_s < high_s)
            has_numeral = any(symbol.isdigit() for word in words[group] for symbol in word.text)
            if is_divided or (has_numeral and low_s < end_s and start_s < high_s):
                return None
            first = group.stop if (low_s + high_s) / 2 < start_s else first
            end = group.stop if (low_s + high_s) / 2 < end_s else end
        return first, end

    def _normalise_words(self, words: Sequence[Word]) -> tuple[list[Word], list[slice]]:
        """Each written form as it is spoken, and its range in `words`."""
        spoken, groups = [], list(group_written_forms([word.text for word in words], self.language))
        for run in (words[group] for group in groups):
            text = " ".join(normalise_text(" ".join(word.text.strip() for word in run), self.language))
            spoken.append(Word(text, run[0].start, run[-1].end, min(word.confidence for word in run)))
        return spoken, groups


def merge_pieces(pieces: Sequence[Word]) -> tuple[list[Word], list[int]]:
    """Join pieces into words, which a leading space starts. Word i is `pieces[offsets[i] : offsets[i + 1]]`."""
    words: list[Word] = []
    offsets = [index for index, piece in enumerate(pieces) if not index or piece.text.startswith(" ")]
    for piece in pieces:
        if words and not piece.text.startswith(" "):
            word = words.pop()
            text = word.text + piece.text
            if piece.text.isalnum():
                piece = Word(text, word.start, piece.end, min(word.confidence, piece.confidence))
            else:  # punctuation is emitted late, and its probability says nothing about the word
                piece = replace(word, text=text)
        words.append(piece)
    return words, [*offsets, len(pieces)]
