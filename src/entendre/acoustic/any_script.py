"""Letter units for a model that can write any script, with too many characters for a unit each."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from entendre.acoustic.ctc import CtcUnits
from entendre.text.korean import compose
from entendre.text.tags import SemanticTag, Token

_FIRST_HIGH, _FIRST_LOW = 0xE000, 0xE100  # in the private-use area, which normalised words never hold
_ESCAPE = re.compile("[\ue000-\ue0ff][\ue100-\ue1ff]")


class AnyScriptUnits(CtcUnits):
    """A character that is not among `letters` takes two units: the high and the low byte of its code point."""

    def __init__(self, letters: Iterable[str]) -> None:
        self._letters = {*letters, "'", " "}
        super().__init__([None, *sorted(self._letters), *map(chr, range(_FIRST_HIGH, _FIRST_LOW + 256))], blank=0)

    def spell(self, token: Token) -> Sequence[str]:
        if isinstance(token, SemanticTag):
            return super().spell(token)
        return super().spell("".join(map(self._escape, unicodedata.normalize("NFD", token))))

    def write(self, units: Sequence[int]) -> str:
        text = _ESCAPE.sub(lambda pair: chr(ord(pair[0][0]) % 256 * 256 + ord(pair[0][1]) % 256), super().write(units))
        return compose("".join(symbol for symbol in text if unicodedata.category(symbol) not in ("Co", "Cs", "Cc")))

    def _escape(self, symbol: str) -> str:
        if symbol in self._letters or not ("\x80" <= symbol <= "\uffff"):
            return symbol
        return chr(_FIRST_HIGH + ord(symbol) // 256) + chr(_FIRST_LOW + ord(symbol) % 256)
