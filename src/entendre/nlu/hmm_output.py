"""The encoder output of an HMM, which transcribes with a phone loop."""

import math
from functools import cached_property, lru_cache

import numpy as np

from entendre.acoustic.hmm.phone_loop import MonophoneUnits
from entendre.acoustic.hmm.units import HmmUnits
from entendre.automaton import MAIN, AutomatonBuilder
from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import compute_mean_confidence
from entendre.records import Word
from entendre.search.decoder import Decoder
from entendre.search.options import SearchOptions

_PHONE_LOOP_SEARCH = SearchOptions(beam=8, max_active=60)


class PhoneLoop:
    """Decodes any sequence of phones, all equally likely."""

    def __init__(self, units: MonophoneUnits, frame_s: float) -> None:
        builder = AutomatonBuilder()
        state = builder.entry(MAIN)
        builder.finish(state)
        for phone in units.phones:
            builder.arc(state, phone, state, -math.log(len(units.phones)))
        self._units, self._decoder = units, Decoder(units, frame_s, builder.build(), options=_PHONE_LOOP_SEARCH)

    def transcribe(self, log_probs: np.ndarray) -> tuple[Word, ...]:
        """One word for each run of phones between pauses. `log_probs` are those of the tied states."""
        runs: list[list[Word]] = []
        for phone in self._decoder.decode(self._units.pool_states(log_probs)).words:
            if not runs or phone.start != runs[-1][-1].end:
                runs.append([])
            runs[-1].append(phone)
        separator = self._units.separator
        return tuple(
            Word(separator.join(own.text for own in run), run[0].start, run[-1].end, compute_mean_confidence((*run,)))
            for run in runs
        )


@lru_cache(maxsize=8)
def _build_phone_loop(units: HmmUnits, frame_s: float) -> PhoneLoop:
    return PhoneLoop(units.build_monophone_units(), frame_s)


class HmmOutput(EncoderOutput):
    transcribes_words = False

    @cached_property
    def transcript(self) -> tuple[Word, ...]:
        assert isinstance(self.decoder.units, HmmUnits)
        return _build_phone_loop(self.decoder.units, self.frame_s).transcribe(self.log_probs)
