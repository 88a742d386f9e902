"""CTC acoustic models: pretrained recognisers and networks trained here, as ONNX."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from onnxruntime import InferenceSession
from pydantic import BaseModel, ConfigDict

from entendre.acoustic.base import Topology
from entendre.runtime.onnx import open_network
from entendre.text.korean import compose
from entendre.text.tags import SemanticTag, Token

_FIRST_TAG_SYMBOL = 0xF0000  # a private-use plane, which normalised words never hold
_MIN_SAMPLES = 3200  # shorter input is padded: the networks' convolutions need a few frames
_FALLBACK_SPELLINGS = {
    "ς": "σ",
    "ʼ": "'",
    "œ": "oe",
    "æ": "ae",
    "ß": "ss",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "th",
    "þ": "th",
    "ı": "i",
}
# Rare jamo, which half an hour of Korean may lack: finals as pronounced before a pause, and merged vowels.
_FALLBACK_SPELLINGS |= zip("ᆩᆪᆬᆰᆱᆲᆳᆴᆵᆶᆹᆿᅤᅫᅰ", "ᆨᆨᆫᆨᆷᆯᆯᆯᆸᆯᆸᆨᅨᅬᅬ", strict=True)


class CtcSettings(BaseModel):
    """The `acoustic` entry of model.json."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["ctc"] = "ctc"
    # ONNX files, each fed by the one before: (1, samples) at 16 kHz in, (1, frames, units) log probabilities out.
    networks: list[str]
    frame_s: float
    units: list[str | SemanticTag | None]  # as `CtcUnits` takes them
    blank: int


class CtcUnits:
    """Characters or subword pieces (a leading space starts a word), tags, and None for the blank and specials."""

    def __init__(self, units: Sequence[Token | None], blank: int) -> None:
        self._tag_symbols = {
            unit: chr(_FIRST_TAG_SYMBOL + index) for index, unit in enumerate(units) if isinstance(unit, SemanticTag)
        }
        pieces = tuple(
            self._tag_symbols[unit] if isinstance(unit, SemanticTag) else unit and _decompose(unit) for unit in units
        )
        self.topology = Topology(pieces, blank, whole_words=tuple(map(units.index, self._tag_symbols)))
        self._ids = {piece: index for index, piece in enumerate(pieces) if piece}
        self._max_piece_length = max(map(len, self._ids))
        self._symbols = set("".join(self._ids))

    @property
    def tags(self) -> list[SemanticTag]:
        """The tags, intents and star that the network itself emits."""
        return list(self._tag_symbols)

    def spell(self, token: Token) -> Sequence[str]:
        if isinstance(token, SemanticTag):
            return [self._tag_symbols.get(token, "")]
        symbols = _decompose(token)
        if symbols and self._symbols.issuperset(symbols):
            return [symbols]
        symbols = "".join(map(self._find_fallback, symbols))
        return [symbols] if symbols and self._symbols.issuperset(symbols) else []

    def _find_fallback(self, symbol: str) -> str:
        if symbol in self._symbols:
            return symbol
        return "" if symbol in "'-" or unicodedata.combining(symbol) else _FALLBACK_SPELLINGS.get(symbol, symbol)

    def write(self, units: Sequence[int]) -> str:
        return compose("".join(self.topology.pieces[unit] or "" for unit in units).strip())

    def encode(self, tokens: Iterable[Token]) -> list[int]:
        """A training target: tokens with a space between them, by longest match. What cannot be spelt is left out."""
        symbols = " ".join(spelling for token in tokens for spelling in self.spell(token) if spelling)
        target, start = [], 0
        while start < len(symbols):
            ends = range(min(start + self._max_piece_length, len(symbols)), start, -1)
            end = next((end for end in ends if symbols[start:end] in self._ids), None)
            target += [] if end is None else [self._ids[symbols[start:end]]]
            start = end or start + 1
        return target


class CtcModel:
    def __init__(self, directory: Path, settings: CtcSettings, threads: int | None = None) -> None:
        self.units = CtcUnits(settings.units, settings.blank)
        self.frame_s = settings.frame_s
        self._networks = [open_network(directory / name, threads) for name in settings.networks]

    def compute_log_probs(self, samples: np.ndarray) -> np.ndarray:
        return run_networks(self._networks, samples)


def run_networks(networks: Sequence[InferenceSession], samples: np.ndarray) -> np.ndarray:
    """Feed samples to the first network and each output to the next; return (frames, width)."""
    values = np.pad(samples, (0, max(_MIN_SAMPLES - len(samples), 0)))[None]
    for network in networks:
        values = network.run(None, {network.get_inputs()[0].name: values})[0]
    return values[0]


def _decompose(text: str) -> str:
    # Decomposition makes jamo of Hangul, and lets a base without "é" fall back on "e".
    return unicodedata.normalize("NFD", text)
