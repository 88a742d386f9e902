"""What an acoustic model offers the later stages for one utterance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from entendre.automaton import MAIN, phrases
from entendre.records import Result, Word
from entendre.search.decoder import Decoder
from entendre.search.options import GRAMMAR_SEARCH

_HYPOTHESIS_SEARCH = {"beam": 80.0, "max_active": 200, "boundary_penalty": GRAMMAR_SEARCH.boundary_penalty}


@dataclass(frozen=True, eq=False)
class EncoderOutput:
    """The output of a CTC network, which has every capability. Other acoustic models and typed text subclass it.

    Times count from the first frame, which is `start_s` into the recording.
    """

    log_probs: np.ndarray  # (frame_count, unit_count), natural log: what the search reads
    decoder: Decoder  # searches `log_probs` without a domain or an n-gram model
    start_s: float = 0.0

    transcribes_words: ClassVar[bool] = True  # `transcript` holds words, not phones
    has_acoustic_log_probs: ClassVar[bool] = True  # `log_probs` come from the audio, not from `transcript`
    is_exact: ClassVar[bool] = False  # `transcript` is certain, so only an exact match counts

    @property
    def frame_s(self) -> float:
        return self.decoder.frame_s

    @property
    def duration_s(self) -> float:
        return len(self.log_probs) * self.frame_s

    @cached_property
    def transcript(self) -> tuple[Word, ...]:
        """The unconstrained hypothesis."""
        return self.decoder.decode(self.log_probs).words if self.transcribes_words else ()

    def score_hypothesis(self, words: Sequence[str], start_s: float = 0.0, end_s: float | None = None) -> float:
        """The natural log score of exactly `words` in a time span; -inf if they do not fit in it."""
        log_probs = self.log_probs[self.get_frame_range(start_s, end_s)]
        if not words:
            topology = self.decoder.units.topology
            silent_units = [unit for unit, piece in enumerate(topology.pieces) if not (piece or "").strip()]
            return float(log_probs[:, silent_units].max(axis=1).sum())
        decoder = self.decoder.with_nonterminal([MAIN], phrases(MAIN, [words])).with_options(**_HYPOTHESIS_SEARCH)
        return next((path.acoustic_score for path in decoder.find_paths(log_probs)), -np.inf)

    def get_frame_range(self, start_s: float, end_s: float | None) -> slice:
        return slice(round(start_s / self.frame_s), None if end_s is None else round(end_s / self.frame_s))

    def select(self, start_s: float, end_s: float | None) -> Self:
        """The output for a time span."""
        frames = self.get_frame_range(start_s, end_s)
        return replace(self, log_probs=self.log_probs[frames], start_s=self.start_s + frames.start * self.frame_s)

    def select_words(self, first: int, last: int) -> Self:
        """The output for `transcript[first:last]`, cut in the middle of the pauses around those words."""
        words = self.transcript

        def get_cut_time(index: int) -> float:
            return ((words[index - 1].end or 0) + (words[index].start or 0)) / 2

        return self.select(get_cut_time(first) if first else 0.0, get_cut_time(last) if last < len(words) else None)

    def has_pause(self, index: int, min_duration_s: float) -> bool:
        """Whether a pause comes before `transcript[index]`."""
        return (self.transcript[index].start or 0) - (self.transcript[index - 1].end or 0) >= min_duration_s

    def move(self, start_s: float) -> Self:
        """The same frames at another time, to be concatenated in a new order."""
        return replace(self, start_s=start_s)

    def concatenate(self, following: Self) -> Self:
        """This output and a later one of the same recording. The last frame, which is silent, fills the gap."""
        gap_frames = max(round((following.start_s - self.start_s) / self.frame_s) - len(self.log_probs), 0)
        padded = np.pad(self.log_probs, ((0, gap_frames), (0, 0)), "edge")
        if gap_frames and " " in (pieces := self.decoder.units.topology.pieces):
            padded[-1] = np.where(np.array(pieces) == " ", 0.0, padded.min())  # a word ends where its segment does
        return replace(self, log_probs=np.concatenate([padded, following.log_probs]))

    def get_written_transcript(self) -> Sequence[Word]:
        """`transcript` with the capitals and punctuation that its source gives, if any, in the recording's time."""
        return ()

    def get_written_form(self, words: Sequence[Word]) -> str | None:
        """How the input itself writes `words`. Speech has no written form."""
        return None

    def to_recording_time(self, result: Result) -> Result:
        return result.shifted(self.start_s)
