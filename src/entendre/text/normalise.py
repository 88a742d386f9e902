"""From written text to the words that a recogniser deals in. Any script works, and tone marks are kept."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from entendre.text.locale import get_locale
from entendre.text.numbers import get_number_engine
from entendre.text.orthography import Language, get_orthography
from entendre.text.tags import Token
from entendre.text.written_forms import MINUS, get_verbaliser, normalise_signs

_NOT_INSIDE_A_WORD = re.compile(r"(?<![^ ])-+|-+(?![^ ])|--+|(?<![^ ])'+(?![^ ])")
_QUOTED = re.compile(r"(?<![^ ])'([^ ].*?)'(?![^ ])")


class _Spelling(dict[int, str]):
    """A `str.translate` table, filled on demand: letters, marks and digits stay, the rest becomes a space."""

    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        # Sk holds the tone letters; Cf holds soft hyphens and other characters that cannot be seen.
        kept = category[0] in "LMN" or (category == "Sk" and code > 0x2B0)
        self[code] = chr(code) if kept else "" if category == "Cf" else " "
        return self[code]


_SPELLING = _Spelling(
    {**dict.fromkeys(map(ord, "'’‘`´"), "'"), **dict.fromkeys(map(ord, "-‐‑"), "-"), ord(MINUS): f" {MINUS}"}
)


def plain_words(text: str) -> list[str]:
    """Lower-case words without punctuation. Digits and their sign stay, as do apostrophes and hyphens in a word."""
    text = unicodedata.normalize("NFC", normalise_signs(text.lower())).translate(_SPELLING)
    if "'" in text or "-" in text:
        text = _NOT_INSIDE_A_WORD.sub(" ", _QUOTED.sub(r"\1", text))
    return text.split()


def split_written(text: str, language: str) -> list[str]:
    """Split at white space, except inside one written form: "10 000", "42,50 €", "(415) 555-0123"."""
    return get_verbaliser(language).split(text) if any(map(str.isdecimal, text)) else text.split()


def group_written_forms(texts: Sequence[str], language: str) -> list[slice]:
    """Divide `texts` into runs that `split_written` keeps together, such as "10" and "000"."""
    form_ends = set(
        accumulate(len(piece.split()) for piece in split_written(" ".join(map(str.strip, texts)), language))
    )
    token_ends = accumulate(len(text.split()) for text in texts)
    stops = [stop for stop, token_end in enumerate(token_ends, 1) if token_end in form_ends or stop == len(texts)]
    return [slice(start, stop) for start, stop in pairwise([0, *stops])]


def normalise_text(text: str, language: str) -> list[str]:
    """`plain_words` with numbers and symbols read out in the most usual way, where the language has rules."""
    if isinstance(language, Language):
        orthography = language.orthography
        text = orthography.protect_letters(orthography.remove_annotations(text))
        words = normalise_text(text, str(language)) if language else plain_words(text)
        return list(map(orthography.restore_letters, words)) if orthography.has_special_letters else words
    locale = get_locale(language)
    pieces = locale.to_lowercase(text).split()
    if text.isascii() and "".join(pieces).isalpha() and locale.abbreviations.keys().isdisjoint(pieces):
        return pieces
    return [word for piece in split_written(text, language) for word in readings(piece, language)[0]]


def spoken_tokens(tokens: Iterable[Token], language: str) -> list[Token]:
    """`normalise_text` for a tagged transcript."""
    spoken: list[Token] = []
    for is_text, group in groupby(tokens, key=lambda token: isinstance(token, str)):
        run = list(group)
        spoken += normalise_text(" ".join(map(str, run)), language) if is_text else run
    return spoken


def readings(written: str, language: str) -> tuple[tuple[str, ...], ...]:
    """The ways to say one piece from `split_written`, the most usual first: "B-12" gives ("b", "twelve")."""
    if not (orthography := get_orthography(language)).has_special_letters:
        return _list_readings(written, language)
    protected = _list_readings(orthography.protect_letters(written), language)
    return tuple(tuple(map(orthography.restore_letters, reading)) for reading in protected)


@lru_cache(maxsize=100_000)
def _list_readings(written: str, language: str) -> tuple[tuple[str, ...], ...]:
    locale = get_locale(language)
    written = locale.to_lowercase(written)
    if (abbreviation := written.rstrip(".,")) in locale.abbreviations:
        return tuple((word,) for word in (abbreviation, *locale.abbreviations[abbreviation]))
    if written.isalpha():
        return ((unicodedata.normalize("NFC", written),),)
    if get_number_engine(language) is None:  # digits may well mark tones
        return (tuple(plain_words(written)),)
    return tuple(dict.fromkeys(tuple(plain_words(text)) for text in get_verbaliser(language).verbalise(written)))
