"""What the tagger is shown: the examples, varied so that it learns contexts as well as words, and unrelated text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from entendre.domain.tagger import UNKNOWN, WORD_LENGTH, TaggerSettings
from entendre.text.tags import Span

BATCH_SIZE = 32
NO_TAG = -1  # for the words of unrelated text, which teach the intent only
_POOL = 8_000  # sentences that are drawn, then grouped by length, at a time
_SWAP = 0.3  # the chance that a slot takes another of its values
_FORGET = 0.5  # a word that was seen n times is shown as unknown with probability _FORGET / (_FORGET + n)
_RESPELL = 0.3  # the chance that a slot holds words that do not exist
_CONTENT = (0.1, 0.7)  # the share of content words in an unrelated sentence
_LEXICON = 3_000  # a vocabulary of this size knows about half of the content words of unrelated text
_UNRELATED = 0.2  # sentences outside every intent, for each example


class LabelledSentence(NamedTuple):
    words: list[str]
    spans: list[Span]
    intent: str | None


class Batch(NamedTuple):
    words: np.ndarray  # (sentences, length)
    spellings: np.ndarray  # (sentences, length, WORD_LENGTH)
    tags: np.ndarray  # (sentences, length)
    intents: np.ndarray  # (sentences,)


class _Drawn(NamedTuple):
    forms: list[int]  # rows of `Sampler`'s tables
    tags: list[int]
    intent: int


class Sampler:
    def __init__(self, sentences: Sequence[LabelledSentence], settings: TaggerSettings, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._sentences, self._settings = sentences, settings
        self._intents = {intent: index for index, intent in enumerate([None, *settings.intents])}
        counts = Counter(word for sentence in sentences for word in sentence.words)
        self._forms = {form: row for row, form in enumerate([*counts, *_made_up(list(counts), self._rng)])}
        self._real = len(counts)
        self._ids, self._spellings = settings.encode(list(self._forms))
        seen = np.bincount(self._ids[: self._real], list(counts.values()), len(settings.words) + UNKNOWN + 1)
        self._forget = _FORGET / (_FORGET + seen[self._ids])
        self._values = defaultdict(list)
        for words, spans, intent in sentences:
            for name, start, end in spans:
                self._values[intent, name].append(words[start:end])
        self._neutral = np.cumsum(_neutrality(sentences, list(counts)))
        self._coverage = self._real / (self._real + _LEXICON)
        # A long lookup table repeats a few wordings, which must not drown the others.
        wordings = [(intent, *_wording(words, spans)) for words, spans, intent in sentences]
        repeats = Counter(wordings)
        self._weights = np.array([repeats[wording] ** -0.5 for wording in wordings])

    def batches(self, count: int) -> Iterator[Batch]:
        """Batches that hold about `count` examples in all."""
        marks = (np.arange(count) + 0.5) / count * self._weights.sum()
        order = self._rng.permutation(np.searchsorted(np.cumsum(self._weights), marks))
        for pool in np.array_split(order, -(-count // _POOL)):
            drawn = [self._varied(self._sentences[index]) for index in pool]
            if self._settings.intents:
                drawn += [self._unrelated(len(like.forms)) for like in drawn[: int(_UNRELATED * len(drawn))]]
            by_length = defaultdict(list)
            for index in self._rng.permutation(len(drawn)):
                by_length[len(drawn[index].forms)].append(drawn[index])
            groups = [same[i : i + BATCH_SIZE] for same in by_length.values() for i in range(0, len(same), BATCH_SIZE)]
            yield from (self._batch(groups[index]) for index in self._rng.permutation(len(groups)))

    def _varied(self, sentence: LabelledSentence) -> _Drawn:
        words, spans, intent = sentence
        forms: list[int] = []
        tags: list[int] = []
        done = 0
        for name, start, end in spans:
            value, begin = self._value(words[start:end], intent, name), 2 * self._settings.slots.index(name) + 1
            forms += [*(self._forms[word] for word in words[done:start]), *value]
            tags += [0] * (start - done) + [begin] + [begin + 1] * (len(value) - 1)
            done = end
        forms += [self._forms[word] for word in words[done:]]
        return _Drawn(forms, tags + [0] * (len(words) - done), self._intents[intent])

    def _value(self, words: list[str], intent: str | None, name: str) -> list[int]:
        if self._rng.random() < _SWAP:
            values = self._values[intent, name]
            words = values[self._rng.integers(len(values))]
        forms = [self._forms[word] for word in words]
        if self._rng.random() < _RESPELL:
            return [self._nonsense() if self._rng.random() < 4 * self._forget[form] else form for form in forms]
        return forms

    def _unrelated(self, length: int) -> _Drawn:
        """Unknown words among those that say least about the intent: how text from elsewhere looks from here."""
        common = np.searchsorted(self._neutral, self._rng.random(length) * self._neutral[-1])
        rare = self._rng.integers(self._real, size=length)
        unknown = self._rng.integers(self._real, len(self._forms), size=length)
        content = np.where(self._rng.random(length) < self._coverage, rare, unknown)
        forms = np.where(self._rng.random(length) < self._rng.uniform(*_CONTENT), content, common).tolist()
        return _Drawn(forms, [NO_TAG] * length, self._intents[None])

    def _nonsense(self) -> int:
        return int(self._rng.integers(self._real, len(self._forms)))

    def _batch(self, group: list[_Drawn]) -> Batch:
        forms, tags, intents = map(np.array, zip(*group, strict=True))
        words = np.where(self._rng.random(forms.shape) < self._forget[forms], UNKNOWN, self._ids[forms])
        return Batch(words, self._spellings[forms], tags, intents)


def _wording(words: list[str], spans: list[Span]) -> list[str]:
    inside = {index: name for name, start, end in spans for index in range(start, end)}
    return [word for index, word in enumerate(words) if index not in inside] + [span.name for span in spans]


def _made_up(words: list[str], rng: np.random.Generator, count: int = 2_000) -> list[str]:
    """Words that look like the language: the head of one word on the tail of another."""
    pairs = ((words[head], words[tail]) for head, tail in rng.integers(len(words), size=(count, 2)))
    spliced = {head[: rng.integers(1, 4)] + tail[-rng.integers(2, 5) :]: None for head, tail in pairs}
    known = set(words)
    return [word for word in spliced if word not in known] or ["?" * WORD_LENGTH]


def _neutrality(sentences: Sequence[LabelledSentence], words: list[str]) -> list[float]:
    """A weight for each word, which is high if it is common and favours no one intent."""
    by_intent: dict[str, Counter[str | None]] = defaultdict(Counter)
    for sentence in sentences:
        for word in sentence.words:
            by_intent[word][sentence.intent] += 1
    counts = [(by_intent[word].total(), max(by_intent[word].values())) for word in words]
    return [(total * (total - favoured)) ** 0.5 + 0.2 for total, favoured in counts]
