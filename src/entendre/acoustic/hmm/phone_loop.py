"""Context-independent phones as search units, for decoding without a lexicon or a language model."""

from collections.abc import Sequence

import numpy as np

from entendre.acoustic.base import Topology
from entendre.acoustic.hmm.tree import PAUSES, RESERVED_PHONES, STEPS, Tree
from entendre.text.tags import Token

_FIRST_SYMBOL = 0x10000


class MonophoneUnits:
    """Each unit pools the tied states of one step of one phone. A token is the name of a phone."""

    def __init__(self, phones: Sequence[str], tree: Tree, tied_topology: Topology, separator: str) -> None:
        """`separator` stands between the phones of a written word."""
        self.phones, self.separator = phones[len(RESERVED_PHONES) :], separator
        keys = tree.phones.astype(np.int64) * STEPS + tree.steps
        self._order = np.argsort(keys, kind="stable")
        unit_keys, self._offsets = np.unique(keys[self._order], return_index=True)
        pieces = tuple(None if unit in PAUSES else chr(_FIRST_SYMBOL + unit) for unit in range(len(unit_keys)))
        self._spellings: dict[Token, str] = dict.fromkeys(phones, "")
        for key, piece in zip(unit_keys, pieces, strict=True):
            self._spellings[phones[key // STEPS]] += piece or ""
        self_loop_log_probs, exit_log_probs = (
            None if log_probs is None else self.pool_states(log_probs)
            for log_probs in (tied_topology.self_loop_log_probs, tied_topology.exit_log_probs)
        )
        self.topology = Topology(
            pieces, pauses=PAUSES, self_loop_log_probs=self_loop_log_probs, exit_log_probs=exit_log_probs
        )

    def pool_states(self, log_probs: np.ndarray) -> np.ndarray:
        """From tied states on the last axis to units, by the best state of each."""
        return np.maximum.reduceat(log_probs[..., self._order], self._offsets, axis=-1)

    def spell(self, token: Token) -> Sequence[str]:
        return [spelling] if (spelling := self._spellings.get(token)) else []

    def write(self, units: Sequence[int]) -> str:
        return ""  # a phone loop has no wildcard
