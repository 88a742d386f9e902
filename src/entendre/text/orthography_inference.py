"""Inferring an orthography from transcripts, from where each symbol and capital occurs in their words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from entendre.errors import InputError
from entendre.text.locale import get_locale
from entendre.text.orthography import APOSTROPHES, Orthography, has_letter
from entendre.text.tags import SemanticTag, parse_tagged

_NEVER_LETTERS = frozenset('-‐‑–—…"«»“”„‹›()[]{}¿¡。、，！？：；「」『』（）・،؛؟।॥\u2212')
_ONLY_INSIDE = frozenset(".,;")
_SENTENCE_MARKS = frozenset("?!:")  # letters only on evidence, since they also end clauses
_VERBALISED = frozenset("@&+%$€£¥°#/_.,;*`´")  # in a language with a locale, these keep their usual reading
_MAX_CONTRASTIVE_CAPITALS = 4  # where capitals occur only word-initially, more of them indicate proper nouns
# Without a language code, these identify text in a major language, whose punctuation is conventional.
_FUNCTION_WORDS = frozenset(
    "the and you that what with for this are is of my it how please les des est vous une dans pour und der das ist "  # noqa: SIM905
    "nicht que los por het een".split()
)
_BRAND_NAME = re.compile(r"[ie][A-Z][a-z]{2,}|[A-Z].*")  # "iPhone", "YouTube"
_NOTE_NAME = re.compile(r"(laugh|cough|sigh|breath|unclear|unintelligible|inaudible|rire|touss|toux)\w*:?", re.I)
_CLAUSE_END = re.compile(r"[.?!…][\"”»)]*$")


@dataclass
class _Usage:
    """Token counts for one character."""

    inner: int = 0  # between letters
    initial: int = 0
    final: int = 0
    before_lowercase: int = 0  # word-final, and the next word starts in lower case
    words: set[str] = field(default_factory=set)

    @property
    def total(self) -> int:
        return self.inner + self.initial + self.final


def infer_orthography(
    texts: Iterable[str], language: str, declared: Orthography | None = None, *, has_labels: bool = False
) -> Orthography:
    """Complete `declared` from tagged transcripts. `has_labels` says that the corpus has intents or slots."""
    texts = list(texts)
    orthography = _classify_tags(texts, language, declared or Orthography(), has_labels)
    if orthography.declared_characters:
        return orthography
    statistics = _Statistics()
    for text in texts:
        if text.isascii() and text.islower() and text.replace(" ", "").isalpha():  # the common case has no evidence
            statistics.word_counts.update(text.split())
            statistics.utterance_count += 1
            continue
        tokens = parse_tagged(orthography.remove_annotations(text), strict=False)
        statistics.add_utterance([token for token in tokens if isinstance(token, str)])
    evidence = _Evidence(statistics, language)
    symbols = evidence.find_symbols()
    return replace(
        orthography,
        symbols="".join(sorted(symbols - _ONLY_INSIDE)),
        inner_symbols="".join(sorted(symbols & _ONLY_INSIDE)),
        capitals="".join(sorted(evidence.find_capitals())),
    )


def _classify_tags(texts: list[str], language: str, declared: Orthography, has_labels: bool) -> Orthography:
    """Tell concepts from transcribers' notes in angle brackets."""
    names: set[str] = set()
    tagged_count = 0
    for text in (text for text in texts if "<" in text):
        with suppress(InputError):
            tags = {token.name for token in parse_tagged(text) if isinstance(token, SemanticTag) and token.name}
            names |= {name.replace(" ", "\u2423") for name in tags}
            tagged_count += bool(tags)
        if has_labels:  # `<name Ada>` is then more likely a mistyped tag than an annotation
            names.update(re.findall(r"(?<!\S)<([^\W\d][^\s<>]*)\s[^<>]*[^\s<>]>", text))
    are_notes = bool(language) and not get_locale(language).fillers and 10 * tagged_count <= len(texts)
    notes = {name for name in names if not has_labels and (are_notes or _NOTE_NAME.fullmatch(name))}
    notes -= set(declared.concept_names)
    concept_names = tuple(sorted((names - notes).union(declared.concept_names)))
    return replace(declared, concept_names=concept_names, annotation_names=tuple(sorted(notes)))


class _Statistics:
    def __init__(self) -> None:
        self.word_counts: Counter[str] = Counter()
        self.usages: dict[str, _Usage] = defaultdict(_Usage)
        self.utterance_count = 0
        self.conventional_count = 0  # utterances with a capital at the start, or a full stop or comma
        self.unpaired_apostrophe_count = 0
        self.paired_apostrophe_count = 0

    def add_utterance(self, tokens: list[str]) -> None:
        words = [unicodedata.normalize("NFD", token.translate(APOSTROPHES)) for token in tokens if has_letter(token)]
        if not words:
            return
        self.word_counts.update(words)
        self.utterance_count += 1
        self.conventional_count += words[0][0].isupper() or any(word[-1] in ".," for word in words)
        opening, closing = (sum(word.strip(".,;")[index] == "'" for word in words) for index in (0, -1))
        self.unpaired_apostrophe_count += opening != closing
        self.paired_apostrophe_count += opening == closing > 0
        for previous, word, following in zip([".", *words], words, [*words[1:], ""], strict=False):
            if not (word.isalpha() and word.islower()):
                self._add_word(word, bool(_CLAUSE_END.search(previous)), following[:1].islower())

    def _add_word(self, word: str, starts_sentence: bool, precedes_lowercase: bool) -> None:
        letter_indices = [index for index, character in enumerate(word) if character.isalpha()]
        first, last = letter_indices[0], letter_indices[-1]
        for index, character in enumerate(word):
            category = unicodedata.category(character)
            if category == "Lu":
                is_evidence = not starts_sentence if index == first else not _BRAND_NAME.match(word)
                if word.isupper() or not is_evidence:
                    continue
            elif category[0] in "LMC" or character in _NEVER_LETTERS or _is_in_numeral(word, index):
                continue
            usage = self.usages[character]
            usage.words.add(word)
            usage.initial += index <= first
            usage.inner += first < index <= last
            usage.final += index > last
            usage.before_lowercase += index > last and precedes_lowercase


def _is_in_numeral(word: str, index: int) -> bool:
    return not word[index].isdigit() and word[index + 1 : index + 2].isdigit() and word[index - 1 : index].isdigit()


class _Evidence:
    """The less is known about a language, the less evidence makes a character one of its letters."""

    def __init__(self, statistics: _Statistics, language: str) -> None:
        self._statistics = statistics
        self._token_count = statistics.word_counts.total()
        self._is_conventional = 5 * statistics.conventional_count > statistics.utterance_count
        function_word_count = sum(
            count for word, count in statistics.word_counts.items() if word.lower().strip(".,?!") in _FUNCTION_WORDS
        )
        self._is_known = (
            bool(get_locale(language).fillers) if language else 20 * function_word_count > self._token_count
        )
        self._needs_frequency = self._is_known or (not language and self._is_conventional)

    def _is_frequent(self, count: int, usage: _Usage) -> bool:
        if self._is_known:
            return 50 * count >= self._token_count and len(usage.words) >= 3
        return count > 0 and (not self._needs_frequency or 200 * count >= self._token_count)

    def find_symbols(self) -> set[str]:
        usages = {key: usage for key, usage in self._statistics.usages.items() if not key.isupper() and key != "'"}
        symbols = {key for key, usage in usages.items() if self._is_symbol_a_letter(key, usage)}
        if symbols and not (self._is_conventional or self._is_known):
            # Beside other special letters, a final mark is a letter if its words never occur without it.
            for mark in _SENTENCE_MARKS & usages.keys():
                if not any(word.rstrip(mark) in self._statistics.word_counts for word in usages[mark].words):
                    symbols.add(mark)
        tone_digits = {key for key in usages if key.isdecimal()}
        toned_words = {word for key in tone_digits for word in usages[key].words if not word[0].isdigit()}
        if 3 * sum(self._statistics.word_counts[word] for word in toned_words) > self._token_count >= 20:
            symbols |= tone_digits
        if (
            not self._is_known
            and 2 * self._statistics.unpaired_apostrophe_count > self._statistics.paired_apostrophe_count
        ):
            symbols.add("'")
        return symbols

    def _is_symbol_a_letter(self, symbol: str, usage: _Usage) -> bool:
        category = unicodedata.category(symbol)
        if category[0] == "N" or (category == "Sk" and ord(symbol) > 0x2B0):  # normalisation keeps these anyway
            return False
        if self._is_known and symbol in _VERBALISED:
            return False
        if symbol in _ONLY_INSIDE:  # a few occurrences are missing spaces and abbreviations
            words = [word for word in usage.words if re.search(rf"\w{re.escape(symbol)}\w", word)]
            return 100 * usage.inner >= self._token_count and len(words) >= 3 and usage.inner > usage.final / 2
        if symbol in _SENTENCE_MARKS:
            non_final = usage.inner + usage.initial
            if 20 * non_final >= usage.total and self._is_frequent(non_final, usage):
                return True
            is_mid_utterance = usage.before_lowercase >= 0.4 * usage.final
            return is_mid_utterance and not self._is_conventional and self._is_frequent(usage.before_lowercase, usage)
        return self._is_frequent(usage.total, usage)

    def find_capitals(self) -> set[str]:
        usages = {key: usage for key, usage in self._statistics.usages.items() if key.isupper()}
        capitals = {
            key
            for key, usage in usages.items()
            if 10 * usage.inner >= usage.total and self._is_frequent(usage.inner, usage)
        }
        if self._is_known or len(usages) > _MAX_CONTRASTIVE_CAPITALS:
            return capitals
        for key, usage in usages.items():
            has_minimal_pair = any(word.lower() in self._statistics.word_counts for word in usage.words)
            is_common = 20 * usage.total >= self._token_count and len(usage.words) >= 3 and usage.total >= 10
            if has_minimal_pair or is_common:
                capitals.add(key)
        return capitals
