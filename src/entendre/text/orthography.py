"""A corpus's spelling conventions: which symbols and capitals are letters, and what is annotation."""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

APOSTROPHES = str.maketrans("’‘", "''")
BOUNDARY_SIGNS = "-=~<>+#._"  # mark morphemes or syllables, and have no sound
_LENGTH_MARKS = ":ːˑ·"
# Egyptian hieroglyphs are letters without case or decomposition, so text normalisation leaves them unchanged.
_FIRST_PLACEHOLDER = 0x13000
_BRACKETED = r"\[[^\[\]]*\]|\{[^{}]*\}|\(\([^()]*\)\)|\\?<[^<>]*[^\s<>]>|<\s[^<>]*>"
_ANNOTATION = rf"(?<![^\s(\"“])(?:{_BRACKETED}|[xX]{{3,}}|\*{{3,}}|\?{{3,}})(?=[.,;:!?…)\"”]*(?!\S))"
_ANNOTATION_CHARACTER = re.compile(r"[\[{(<*?]")
_CLOSING_TAG = re.compile(r"[^<>]*(?<=\s)>")
_BRACKET_PATTERN = re.compile(r"(\W+)\.\.\.(\W+)")  # "(...)" in an ignore list


@dataclass(frozen=True)
class Orthography:
    """The default is conventional writing, in which letter case and punctuation carry no sound."""

    symbols: str = ""  # punctuation, symbols and digits that are letters wherever they touch a word
    inner_symbols: str = ""  # those that are letters only between two letters
    capitals: str = ""  # upper-case letters that contrast with their lower case
    digraphs: tuple[str, ...] = ()  # letters of several characters
    ignored: tuple[str, ...] = ()  # words, characters, or bracket pairs written as "(...)"
    concept_names: tuple[str, ...] = ()  # `<name ...` opens a concept, and is never an annotation
    annotation_names: tuple[str, ...] = ()  # `<name ... >` has the syntax of a concept, but is an annotation
    declared_characters: str = ""  # decomposed; empty unless an alphabet file lists the letters

    @property
    def has_special_letters(self) -> bool:
        return bool(self.symbols or self.inner_symbols or self.capitals)

    def remove_annotations(self, text: str, on_removed: Callable[[str], object] | None = None) -> str:
        """Remove what is not speech: `[laughs]`, `<long pause>`, `{noise}`, `((comment))`, `xxx`, and `ignored`."""
        if not (self.ignored or _ANNOTATION_CHARACTER.search(text) or "xxx" in text.lower()):
            return text

        def remove(match: re.Match[str]) -> str:
            if match[0].startswith("<"):
                name = re.split(r"[\s>]", match[0][1:])[0]
                if name in self.concept_names or (name not in self.annotation_names and _opens_concept(match)):
                    return match[0]
            if on_removed:
                on_removed(match[0])
            return ""

        return _compile_annotation_pattern(self.ignored, self.annotation_names).sub(remove, text)

    def protect_letters(self, text: str) -> str:
        """Replace special letters with placeholders, which `restore_letters` undoes after normalisation."""
        if not self.has_special_letters:
            return text
        placeholders = _build_placeholders(self.symbols + self.capitals + self.inner_symbols)
        always = {code: placeholders[code] for code in map(ord, self.symbols + self.capitals)}
        text = unicodedata.normalize("NFD", text.translate(APOSTROPHES))
        text = re.sub(r"\S+", lambda word: word[0].translate(always) if has_letter(word[0]) else word[0], text)
        if self.inner_symbols:
            between_letters = rf"(?<=[^\W\d_]|[\u0300-\u036f])[{re.escape(self.inner_symbols)}](?=[^\W\d_])"
            text = re.sub(between_letters, lambda symbol: symbol[0].translate(placeholders), text)
        return unicodedata.normalize("NFC", text)

    def restore_letters(self, word: str) -> str:
        if word.isascii() or not self.has_special_letters:
            return word
        characters = _build_inverse_placeholders(self.symbols + self.capitals + self.inner_symbols)
        return unicodedata.normalize("NFC", word.translate(characters))

    def to_lowercase(self, word: str) -> str:
        return self.restore_letters(self.protect_letters(word).lower())

    def split_letters(self, word: str) -> list[str]:
        """A word's letters: digraphs are whole, and each letter keeps its combining marks."""
        letters: list[str] = []
        for piece in _compile_letter_pattern(self.digraphs).findall(unicodedata.normalize("NFD", word)):
            if letters and unicodedata.combining(piece[0]):
                letters[-1] += piece
            else:
                letters.append(piece)
        return letters

    def split_phones(self, word: str) -> tuple[str, ...]:
        """`split_letters` without silent signs, and with each length mark joined to its letter."""
        phones: list[str] = []
        for letter in self.split_letters(word):
            if phones and letter in _LENGTH_MARKS and letter in self.symbols + self.inner_symbols:
                phones[-1] += letter
            elif letter not in BOUNDARY_SIGNS and (letter != "'" or letter in self.symbols):
                phones.append(letter)
        return tuple(unicodedata.normalize("NFC", phone) for phone in phones)

    def find_undeclared(self, words: Collection[str]) -> list[str]:
        """The characters of normalised `words` that the alphabet file does not list."""
        used = set(unicodedata.normalize("NFD", "".join(words))) if self.declared_characters else set()
        return sorted(used.difference(self.declared_characters, "-"))


class Language(str):
    """A language code that carries an orthography. Text normalisation applies it wherever the code is passed."""

    orthography: Orthography

    def __new__(cls, code: str, orthography: Orthography) -> Self:
        language = super().__new__(cls, code)
        language.orthography = orthography
        return language

    def __getnewargs__(self) -> tuple[str, Orthography]:  # type: ignore[override]
        return str(self), self.orthography


_CONVENTIONAL = Orthography()


def get_orthography(language: str) -> Orthography:
    return language.orthography if isinstance(language, Language) else _CONVENTIONAL


def inherit_orthography(code: str, base_language: str) -> str:
    """`code` with the orthography of a base model's language, if that has one."""
    return Language(code, base_language.orthography) if isinstance(base_language, Language) else code


def _opens_concept(match: re.Match[str]) -> bool:
    """Whether `<name>` is SpeechBrain's opening tag: a lone `>` follows, and belongs to no earlier tag."""
    text = match.string
    if " " in match[0] or not _CLOSING_TAG.match(text, match.end()):
        return False
    return text.rfind("<", 0, match.start()) <= text.rfind(">", 0, match.start())


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


@lru_cache(maxsize=16)
def _build_placeholders(characters: str) -> dict[int, int]:
    return {ord(character): _FIRST_PLACEHOLDER + index for index, character in enumerate(characters)}


@lru_cache(maxsize=16)
def _build_inverse_placeholders(characters: str) -> dict[int, int]:
    return {placeholder: code for code, placeholder in _build_placeholders(characters).items()}


@lru_cache(maxsize=16)
def _compile_letter_pattern(digraphs: tuple[str, ...]) -> re.Pattern[str]:
    decomposed = sorted((unicodedata.normalize("NFD", digraph) for digraph in digraphs), key=len, reverse=True)
    return re.compile("|".join([*map(re.escape, decomposed), "."]))


@lru_cache(maxsize=16)
def _compile_annotation_pattern(ignored: tuple[str, ...], annotation_names: tuple[str, ...]) -> re.Pattern[str]:
    patterns = [*(rf"(?<!\S)<{re.escape(name)}>?(?:\s[^<>]*)?\s>" for name in annotation_names), _ANNOTATION]
    for item in ignored:
        if brackets := _BRACKET_PATTERN.fullmatch(item):
            opening, closing = map(re.escape, brackets.groups())
            patterns.append(rf"{opening}[^{opening}{closing}]*{closing}")
        elif any(unicodedata.category(character) in ("Ll", "Lu", "Lo") for character in item):
            patterns.append(rf"(?i:(?<![^\s(\"“]){re.escape(item)}(?=[.,;!?…)\"”]*(?!\S)))")
        else:
            patterns.append(re.escape(item))
    return re.compile("|".join(patterns))
