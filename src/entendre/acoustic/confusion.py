"""A transcript as frame scores over letters, such that a path's cost is an edit distance weighted by sound."""

import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from entendre.acoustic.ctc import CtcUnits
from entendre.records import Word
from entendre.text.locale import base_language

FRAME_S = 0.016

_MISMATCH_COST, _SIMILAR_COST, _HOMOPHONE_COST = (
    5.0,
    3.0,
    0.8,
)  # costs, in the nats that an acoustic model's scores are in
_IMPOSSIBLE_LOG_PROB = -1e4
_HOMOPHONE_GROUPS = ("ckq", "iy", "sz", "cs", "vw", "gj")
_SIMILAR_GROUPS = ("aeiouy", "bp", "dt", "gkcq", "fv", "mn", "lr", "sx", "sj")
_OFTEN_SILENT = {"fr": "ehstxz"}


class ConfusionModel:
    def __init__(self, units: CtcUnits, language: str) -> None:
        self._units = units
        letters = [piece or "" for piece in units.topology.pieces]
        silent = f" '{_OFTEN_SILENT.get(base_language(language), 'h')}"
        self._indel_costs = np.array(
            [
                0
                if not letter
                else _HOMOPHONE_COST
                if letter in silent or unicodedata.combining(letter)
                else _MISMATCH_COST
                for letter in letters
            ]
        )
        self._substitution_costs = np.full((len(letters), len(letters)), _MISMATCH_COST)
        for cost, groups in ((_SIMILAR_COST, _SIMILAR_GROUPS), (_HOMOPHONE_COST, _HOMOPHONE_GROUPS)):
            for group in groups:
                members = [letters.index(letter) for letter in group if letter in letters]
                self._substitution_costs[np.ix_(members, members)] = cost
        np.fill_diagonal(self._substitution_costs, 0)
        self._substitution_costs[:, 0] = self._indel_costs  # the blank, in place of a letter, drops it

    def place_letters(self, words: Sequence[Word]) -> Iterator[list[tuple[int, int]]]:
        """For each word, the frame and the unit of each letter. Fast speech pushes letters past their word's time."""
        frame, has_letters = -1, False
        for word in words:
            letters = self._units.encode(word.text.split())
            letters = [self._units.topology.pieces.index(" "), *letters] if has_letters and letters else letters
            has_letters |= bool(letters)
            target_frames = np.linspace((word.start or 0) / FRAME_S, (word.end or 0) / FRAME_S - 1, len(letters))
            placed = []
            for letter, target_frame in zip(letters, target_frames, strict=True):
                frame = max(frame + 3, round(target_frame))
                placed.append((frame, letter))
            yield placed

    def compute_log_probs(self, words: Sequence[Word], duration_s: float) -> np.ndarray:
        """Each letter takes a frame, between frames where a missing letter may be inserted."""
        timed_letters = [
            (frame, letter, word.confidence)
            for word, letters in zip(words, self.place_letters(words), strict=True)
            for frame, letter in letters
        ]
        frame = timed_letters[-1][0] if timed_letters else -1
        log_probs = np.full(
            (max(round(duration_s / FRAME_S), frame + 4), len(self._indel_costs)), _IMPOSSIBLE_LOG_PROB, np.float32
        )
        log_probs[:, 0] = 0
        previous_letter = None
        for frame, letter, confidence in timed_letters:
            certainty = 0.5 + confidence / 2  # edits cost less in a low-confidence word
            log_probs[frame - 1] = log_probs[frame + 1] = log_probs[frame + 2] = -self._indel_costs * certainty
            log_probs[frame] = -self._substitution_costs[letter] * certainty
            log_probs[frame + 2, letter] = max(log_probs[frame + 2, letter], -_HOMOPHONE_COST)  # a letter doubled
            if letter == previous_letter:
                log_probs[frame, 0] = -_HOMOPHONE_COST  # or a double letter made single
            log_probs[frame] += np.log(confidence)
            previous_letter = letter
        return log_probs
