"""Tied states as the search's units: each is one symbol, and a word is spelt as a string of them."""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from entendre.acoustic.base import Topology
from entendre.acoustic.hmm.lexicon import Lexicon
from entendre.acoustic.hmm.phone_loop import MonophoneUnits
from entendre.acoustic.hmm.tree import PAUSES, STEPS, UNKNOWN, Tree, Triphone, triphones
from entendre.text.tags import SemanticTag, Token

_FIRST_SYMBOL = 0x10000


class HmmUnits:
    def __init__(
        self,
        lexicon: Lexicon,
        phones: Sequence[str],
        tree: Tree,
        self_loop_log_probs: np.ndarray,
        exit_log_probs: np.ndarray,
    ):
        self._lexicon, self._phones, self._tree = lexicon, phones, tree
        self._ids = {phone: index for index, phone in enumerate(phones)}
        self._symbols = cache(self._spell_triphone)
        pieces = tuple(None if state in PAUSES else chr(_FIRST_SYMBOL + state) for state in range(len(tree)))
        self.topology = Topology(
            pieces, pauses=PAUSES, self_loop_log_probs=self_loop_log_probs, exit_log_probs=exit_log_probs
        )

    def build_monophone_units(self) -> MonophoneUnits:
        separator = "" if self._lexicon.kind == "letters" else "-"
        return MonophoneUnits(self._phones, self._tree, self.topology, separator)

    def spell(self, token: Token) -> Sequence[str]:
        if isinstance(token, SemanticTag):
            return [""]
        variants = ([self.phone_id(phone) for phone in phones] for phones in self._lexicon.pronounce(token))
        # A word made mostly of unknown phones would match any speech.
        known = (ids for ids in variants if 2 * ids.count(UNKNOWN) <= len(ids))
        return list(dict.fromkeys("".join(map(self._symbols, triphones(ids))) for ids in known))

    def write(self, units: Sequence[int]) -> str:
        return "".join(phone for phone, _, _ in self.phone_spans(units))

    def phone_id(self, phone: str) -> int:
        """A phone unseen in training falls back on its unaccented letter, then on the unknown phone."""
        plain = "".join(symbol for symbol in unicodedata.normalize("NFD", phone) if not unicodedata.combining(symbol))
        return self._ids.get(phone, self._ids.get(plain, UNKNOWN))

    def phone_of(self, unit: int) -> str:
        return self._phones[self._tree.phones[unit]]

    def phone_spans(self, frame_units: Sequence[int] | np.ndarray) -> list[tuple[str, int, int]]:
        """Each phone along a path, with its first frame and the one after its last. Pauses are left out."""
        units = np.asarray(frame_units, np.intp)
        phones, steps = self._tree.phones[units], self._tree.steps[units]
        starts = np.flatnonzero((np.diff(phones, prepend=-1) != 0) | (np.diff(steps, prepend=0) < 0)).tolist()
        spans = zip(starts, [*starts[1:], len(units)], strict=False)
        return [(self.phone_of(units[start]), start, end) for start, end in spans if units[start] not in PAUSES]

    def _spell_triphone(self, triphone: Triphone) -> str:
        return "".join(chr(_FIRST_SYMBOL + self._tree.state(triphone, step)) for step in range(STEPS))
