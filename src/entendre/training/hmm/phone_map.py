"""Starting from another model's states, through a map from the new phones to its own."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from entendre.acoustic.hmm.lexicon import read_entries
from entendre.acoustic.hmm.settings import UnitKind
from entendre.acoustic.hmm.system import HmmSystem
from entendre.acoustic.hmm.tree import RESERVED_PHONES, STEPS, UNKNOWN, triphones
from entendre.errors import InputError
from entendre.io.files import PathLike

_log = logging.getLogger(__name__)

PhoneMap = Mapping[str, Sequence[str]]

_KOREAN_TO_ARPABET = {
    **{"k": "K", "t": "T", "p": "P", "C": "CH", "s": "S", "h": "HH", "m": "M", "n": "N", "N": "N", "r": "D", "l": "L"},
    **{"j": "Y", "w": "W", "a": "AA", "E": "EH", "V": "AO", "e": "EH", "o": "OW", "2": "EY", "u": "UW", "M": "AH"},
    "i": "IY",
}


def read_phone_map(path: PathLike, base: HmmSystem) -> PhoneMap:
    """Read lines of a new phone and the base model's phone, or phones, that it sounds like."""
    mapping = {phone: variants[0] for phone, variants in read_entries(path).items()}
    if strangers := sorted({phone for phones in mapping.values() for phone in phones}.difference(base.phones)):
        known = " ".join(base.phones[len(RESERVED_PHONES) :])
        raise InputError(f"{path}: the base model has no phone {strangers[0]!r}; its phones are {known}")
    return mapping


def default_phone_map(kind: UnitKind, phones: Sequence[str], base: HmmSystem) -> PhoneMap:
    """The Korean units borrow from a lexicon's ARPAbet. Any other phone borrows the one of the same name."""
    if kind not in ("phones", "half-syllables") or base.lexicon.kind != "lexicon":
        return {}
    stressless = {phone.rstrip("012").upper(): phone for phone in reversed(base.phones)}
    return {
        unit: [stressless.get(_KOREAN_TO_ARPABET[phone], RESERVED_PHONES[UNKNOWN]) for phone in unit]
        for unit in phones[len(RESERVED_PHONES) :]
    }


def borrowed_states(base: HmmSystem, phones: Sequence[str], contexts: np.ndarray, mapping: PhoneMap) -> np.ndarray:
    """The base model's state for each step of each triphone in `contexts`, whose ids index `phones`."""
    models = [[base.units.phone_id(name) for name in mapping.get(phone, [phone])] for phone in phones]
    unmapped = [phone for phone, ids in zip(phones, models, strict=True) if set(ids) == {UNKNOWN}][1:]
    if 2 * len(unmapped) > len(phones) - len(RESERVED_PHONES):
        raise InputError(
            f"the base model lacks {len(unmapped)} of the phones ({' '.join(unmapped[:10])}); "
            "say which of its own they sound like with --phone-map"
        )
    if unmapped:
        _log.info(f"{len(unmapped)} phones have no model to borrow and start flat: {' '.join(unmapped[:20])}")
    states = []
    for left, centre, right in contexts:
        inner = triphones([models[left][-1], *models[centre], models[right][0]])[1:-1]
        chain = [base.tree.state(each, step) for each in inner for step in range(STEPS)]
        states += chain[len(inner) // 2 :: len(inner)]  # a unit of several phones takes states from all along them
    return np.array(states)
