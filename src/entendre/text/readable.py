"""Readable transcripts: capitals, sentence ends and written numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from entendre.records import Result, Word
from entendre.text.builtin_types.formatting import find_written_forms
from entendre.text.builtin_types.grammar import compact_text
from entendre.text.locale import Locale, get_locale
from entendre.text.normalise import normalise_text, plain_words
from entendre.text.orthography import get_orthography

_SENTENCE_PAUSE_S = 0.7
_PUNCTUATION = ".,;:!?…。、，"
_OPENING_MARKS, _CLOSING_MARKS = '¿¡("“„«', ')"”“»'
_SENTENCE_ENDS = tuple(".!?…。")

_Spellings = dict[tuple[str, ...], tuple[str, ...]]  # phrases with their capitals, by their lower-case words


def format_result(result: Result, language: str, written_words: Sequence[Word] = ()) -> Result:
    """`result` with readable `text` and `words`. A slot's listed value gives the capitals of its words.

    `written_words` is the recogniser's own formatted transcript. It replaces the result's words if it reads the same,
    and otherwise only gives capitals.
    """
    names = [
        word.text.strip(_PUNCTUATION)
        for previous, word in pairwise(written_words)
        if not previous.text.endswith(_SENTENCE_ENDS)
    ]
    names += [slot.value for slot in result.slots if isinstance(slot.value, str)]
    written_reading = "".join(normalise_text(" ".join(word.text for word in written_words), language))
    is_same = compact_text(written_reading) == compact_text("".join(word.text for word in result.words))
    words = format_words(written_words if is_same else result.words, language, names)
    return replace(result, text=" ".join(word.text for word in words), words=words)


def format_words(words: Sequence[Word], language: str, names: Iterable[str] = ()) -> tuple[Word, ...]:
    """Words that are written as one ("$42.50") become one word, with their time span and lowest confidence.

    A sentence ends at a pause, and at the last word. Capitals, digits and punctuation already in `words` are kept.
    """
    locale = get_locale(language)
    if get_orthography(language).capitals:  # a capital is another letter in this orthography
        return tuple(
            replace(word, text=word.text + locale.sentence_end * (word is sentence[-1]))
            for sentence in _split_sentences(words)
            for word in sentence
        )
    spellings = _get_proper_nouns(locale) | _index_spellings(names, locale)
    formatted: list[Word] = []
    for sentence in _split_sentences(words):
        sentence = [word for clause in _split_clauses(sentence) for word in _write_numbers(clause, language)]
        texts = _capitalise_names([word.text for word in sentence], spellings, locale)
        texts = _punctuate_sentence(texts, locale)
        formatted += [replace(word, text=text) for word, text in zip(sentence, texts, strict=True)]
    return tuple(formatted)


def _split_sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    is_punctuated = any(word.text.endswith(_SENTENCE_ENDS) for word in words)
    start = 0
    for end, word in enumerate(words, 1):
        pause_s = (words[end].start or 0) - (word.end or 0) if end < len(words) else 0
        if end == len(words) or (pause_s >= _SENTENCE_PAUSE_S and not is_punctuated):
            yield words[start:end]
            start = end


def _split_clauses(words: Sequence[Word]) -> list[Sequence[Word]]:
    ends = [end for end, word in enumerate(words[:-1], 1) if word.text.endswith((*_SENTENCE_ENDS, ",", ";", ":"))]
    return [words[start:end] for start, end in pairwise([0, *ends, len(words)])]


def _write_numbers(words: Sequence[Word], language: str) -> list[Word]:
    written_words: list[Word] = []
    offset = 0
    for start, end, written in find_written_forms([word.text for word in words], language):
        span = words[start:end]
        if any(re.search(r"\d", word.text) for word in span):
            continue
        opening = span[0].text[: len(span[0].text) - len(span[0].text.lstrip(_OPENING_MARKS))]
        text = opening + written + span[-1].text[len(span[-1].text.rstrip(_PUNCTUATION + _CLOSING_MARKS)) :]
        merged = Word(text, span[0].start, span[-1].end, min(word.confidence for word in span))
        written_words += [*words[offset:start], merged]
        offset = end
    return [*written_words, *words[offset:]]


@cache
def _get_proper_nouns(locale: Locale) -> _Spellings:
    return _index_spellings(locale.proper_nouns, locale)


def _index_spellings(phrases: Iterable[str], locale: Locale) -> _Spellings:
    candidates = (tuple(phrase.split()) for phrase in phrases if phrase != phrase.lower())
    return {tuple(map(locale.to_lowercase, words)): words for words in candidates}


def _capitalise_names(texts: list[str], spellings: _Spellings, locale: Locale) -> list[str]:
    capitalised = list(texts)
    for length in sorted(set(map(len, spellings))):
        for start in range(len(texts) - length + 1):
            if spelling := spellings.get(tuple(texts[start : start + length])):
                capitalised[start : start + length] = spelling
    indices = {offset: index for index, offset in enumerate(accumulate((len(text) + 1 for text in texts), initial=0))}
    for pattern in locale.name_patterns:
        for match in re.finditer(pattern, " ".join(texts)):
            for index in (indices[start] for start, _ in match.regs[1:] if start in indices):
                capitalised[index] = locale.capitalise_word(capitalised[index])
    return capitalised


def _punctuate_sentence(texts: list[str], locale: Locale) -> list[str]:
    texts = [locale.capitalise_word(texts[0]), *texts[1:]]
    if texts[-1].rstrip(_CLOSING_MARKS).endswith(_SENTENCE_ENDS):
        return texts
    opening = " ".join(plain_words(" ".join(texts[:3]))) + " "
    is_question = any(opening.startswith(f"{phrase} ") for phrase in locale.questions)
    prefix, suffix = locale.question_format.split("{}") if is_question else ("", locale.sentence_end)
    texts[0] = prefix + texts[0]
    texts[-1] = texts[-1].rstrip(",;:") + suffix
    return texts
