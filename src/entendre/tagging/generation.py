"""Generating training sentences: from templates, and from examples with other slot values and request frames."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from entendre.domain.templates import AnyOrder, Choice, ListUse, Rule, Series, Template
from entendre.nlu.statistical.sentence import tokenise_words
from entendre.nlu.statistical.slot_lexicon import SlotLexicon
from entendre.text.locale import get_locale
from entendre.text.normalise import normalise_text
from entendre.text.tags import CLOSE, SemanticTag, Span, Token, words_and_spans

_MAX_TEMPLATE_PIECES = 400  # of one expansion; nested rules can make it exponentially long
_DRAWS_PER_WORDING = 4
_LIST_DRAWS = 3  # the shortest is kept, because a random path through a type is longer than what people say
_EXAMPLE_VALUE_SHARE = 0.3  # of the values of a slot that has a list too
_UNLISTED_VALUE_SHARE = 0.12  # teaches the tagger to find a slot from its context, so that an unlisted value is noticed
_FRAME_SHARE = 0.4
_SYNONYM_SHARE, _DROPPED_SHARE = 0.4, 0.05  # of the words outside slots
_ROTATED_SHARE = 0.15
_BARE_VALUES, _FRAMED_VALUES = 4, 3  # generated answers for each slot


@dataclass(frozen=True)
class TrainingSentence:
    words: tuple[str, ...]
    spans: tuple[Span, ...]
    class_index: int
    group: int = -1  # shared by everything that derives from one example or template, which is held out together
    source_location: str = ""  # set if the user wrote the sentence or its template
    unlisted_slots: frozenset[str] = frozenset()  # filled with placeholder values

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @classmethod
    def from_tokens(cls, tokens: Iterable[Token], language: str, class_index: int) -> "TrainingSentence":
        """`tokens` are as written."""
        normalised: list[Token] = []
        for token in tokens:
            normalised += (
                tokenise_words(normalise_text(token, language), language) if isinstance(token, str) else [token]
            )
        words, spans = words_and_spans(normalised)
        return cls(tuple(words), tuple(spans), class_index)


def expand_template(template: Template, count: int, rng: random.Random) -> list[list[Token]]:
    """Up to `count` distinct wordings, whose slots are empty."""
    wordings: dict[tuple[Token, ...], None] = {}
    for _ in range(_DRAWS_PER_WORDING * count):
        pieces = list(islice(_walk_template(template, rng), _MAX_TEMPLATE_PIECES))
        tokens: list[Token] = []
        text = ""
        for piece in [*pieces, None]:
            if isinstance(piece, str):
                text += piece
            else:
                tokens += [*text.split(), *([piece, CLOSE] if piece else [])]
                text = ""
        wordings[tuple(tokens)] = None
    return [list(tokens) for tokens in islice(wordings, count)]


def _walk_template(template: Template, rng: random.Random) -> Iterator[Token]:
    match template:
        case str():
            yield template
        case Series(items):
            for item in items:
                yield from _walk_template(item, rng)
        case AnyOrder(items):
            for item in rng.sample(items, len(items)):
                yield from _walk_template(Series((" ", item, " ")), rng)
        case Choice(items):
            yield from _walk_template(rng.choice(items), rng)
        case Rule():
            yield from _walk_template(template.body, rng)
        case ListUse(_, str() as slot):
            yield SemanticTag("open", slot)
        case ListUse(values, _) if values.entries:
            yield from _walk_template(Series((" ", rng.choice(values.entries)[0], " ")), rng)


def split_identifier(name: str) -> str:
    """The words of an identifier: "Switch Lights" for `SwitchLights`, "pay bill" for `pay_bill`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\W_]+", " ", name)


class SentenceGenerator:
    def __init__(self, lexicon: SlotLexicon, language: str, rng: random.Random) -> None:
        self._lexicon, self._language, self._rng = lexicon, language, rng
        self._frames = get_locale(language).request_frames
        self._synonyms = {word: options for word, *options in get_locale(language).synonyms}
        self._placeholders = get_locale(language).placeholder_values or get_locale("en").placeholder_values
        self._example_phrases = defaultdict(list, {slot: list(own) for slot, own in lexicon.example_values.items()})

    def fill_slots(
        self, sentence: TrainingSentence, intent: str | None, *, allows_unlisted: bool = False
    ) -> TrainingSentence:
        """The sentence with a random value in each slot."""
        words: list[str] = []
        spans, unlisted_slots, position = [], set(), 0
        for name, start, end in sentence.spans:
            is_unlisted = allows_unlisted and self._rng.random() < _UNLISTED_VALUE_SHARE
            value = [] if is_unlisted else self.sample_value(name, intent)
            unlisted_slots |= {name} if is_unlisted else set()
            value = value or self._sample_placeholder(name)
            words += sentence.words[position:start]
            spans.append(Span(name, len(words), len(words) + len(value)))
            words += value
            position = end
        words += sentence.words[position:]
        return replace(sentence, words=tuple(words), spans=tuple(spans), unlisted_slots=frozenset(unlisted_slots))

    def vary_sentence(self, sentence: TrainingSentence, intent: str | None) -> TrainingSentence:
        varied = self.fill_slots(self._reword_carrier(sentence), intent, allows_unlisted=True)
        varied = replace(varied, source_location="")
        if not (intent and self._frames) or (sentence.spans and self._rng.random() >= _FRAME_SHARE):
            return varied
        before, after = (
            tokenise_words(part.split(), self._language) for part in self._rng.choice(self._frames).split("_")
        )
        spans = tuple(Span(name, start + len(before), end + len(before)) for name, start, end in varied.spans)
        return replace(varied, words=(*before, *varied.words, *after), spans=spans)

    def generate_answers(self, slot: str, class_index: int) -> Iterator[TrainingSentence]:
        """The slot's values on their own, and in the locale's answer frames."""
        frames = get_locale(self._language).answer_frames
        for frame in ["_"] * _BARE_VALUES + self._rng.sample(frames, min(len(frames), _FRAMED_VALUES)):
            before, after = frame.replace("$", split_identifier(slot)).split("_")
            tokens: list[Token] = [before, SemanticTag("open", slot), CLOSE, after]
            yield self.fill_slots(TrainingSentence.from_tokens(tokens, self._language, class_index), None)

    def excerpt_slot(self, sentence: TrainingSentence, span: Span, class_index: int) -> TrainingSentence:
        """A slot with its nearest carrier words, as an answer repeats them: "from my savings account"."""
        lower = max([own.end for own in sentence.spans if own.end <= span.start], default=0)
        upper = min([own.start for own in sentence.spans if own.start >= span.end], default=len(sentence.words))
        start, end = max(lower, span.start - 2, min(span.start, 1)), min(upper, span.end + self._rng.randrange(2))
        shifted = Span(span.name, span.start - start, span.end - start)
        return self.fill_slots(TrainingSentence(sentence.words[start:end], (shifted,), class_index), None)

    def _sample_placeholder(self, slot: str) -> list[str]:
        specific = (own for pattern, own in self._placeholders.items() if pattern and re.search(pattern, slot.lower()))
        return tokenise_words(self._rng.choice(next(specific, self._placeholders[""])).split(), self._language)

    def _reword_carrier(self, sentence: TrainingSentence) -> TrainingSentence:
        """Replace and drop words outside the slots, and sometimes exchange the two halves of the sentence."""
        rng, spans = self._rng, {span.start: span for span in sentence.spans}
        units: list[list[Token]] = []
        index = 0
        while index < len(sentence.words):
            word, span = sentence.words[index], spans.get(index)
            index = span.end if span else index + 1
            if span:
                units.append([SemanticTag("open", span.name), CLOSE])
            elif (synonyms := self._synonyms.get(word)) and rng.random() < _SYNONYM_SHARE:
                units.append([*rng.choice(synonyms).split()])
            elif not spans or rng.random() >= _DROPPED_SHARE:
                units.append([word])
        if spans and rng.random() < _ROTATED_SHARE:
            pivot = rng.randrange(len(units))
            units = units[pivot:] + units[:pivot]
        words, new_spans = words_and_spans(token for unit in units for token in unit)
        return replace(sentence, words=tuple(words), spans=tuple(new_spans))

    def sample_value(self, slot: str, intent: str | None) -> Sequence[str]:
        """A value of the slot's lists or of its examples; no words if it has neither."""
        lexicon, rng = self._lexicon, self._rng
        nonterminal = rng.choice(lexicon.nonterminals[rng.choice(lexicon.find_types(slot, intent))])
        draws = [lexicon.matcher.sample_phrase(nonterminal, rng) for _ in range(_LIST_DRAWS)]
        draws = [words for words in draws if words]
        listed = draws[0] if draws and len(draws[0]) <= _LIST_DRAWS else min(draws, key=len, default=[])
        if (phrases := self._example_phrases[slot]) and (not listed or rng.random() < _EXAMPLE_VALUE_SHARE):
            return rng.choice(phrases).split()
        return tokenise_words(listed, self._language)
