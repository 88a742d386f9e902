"""Sentences that name an intent's action without requesting it, which embeddings place among the intent's examples.

The locale gives patterns for such speech acts, and pairs of antonyms. Each intent accepts those that its own examples
show, so "I lost my card" stays a request wherever an example is worded like it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations

from pydantic import BaseModel, ConfigDict

from entendre.text.clitics import is_attached
from entendre.text.locale import get_locale
from entendre.text.tags import Span

_QUESTION, _CANCELLATION = "question", "cancellation"
_GENERAL_QUESTIONS = ("open_question", "instruction_question", "indirect_question")  # one permits all
_MIN_QUESTION_SHARE = 0.25  # of an intent's examples; with as many, it asks for information and takes any question
_MIN_ANTONYM_SHARE = 0.2  # of an intent's examples, for a word to name the intent's action
_SLOT_PLACEHOLDER = "_"


class UsageProfile(BaseModel):
    """What the examples of one intent show."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    speech_acts: list[str] = []
    polarities: list[str] = []  # each side of an antonym pair that occurs, named by its first phrase
    dominant_polarities: list[str] = []

    @classmethod
    def from_examples(cls, carriers: Sequence[str], language: str) -> "UsageProfile":
        acts = [find_speech_acts(carrier, language) for carrier in carriers]
        accepted = {act for own in acts for act in own}
        if sum(any(act.endswith(_QUESTION) for act in own) for own in acts) >= _MIN_QUESTION_SHARE * len(carriers):
            accepted |= {act for act in get_locale(language).speech_acts if act.endswith(_QUESTION)}
        elif not accepted.isdisjoint(_GENERAL_QUESTIONS):
            accepted |= set(_GENERAL_QUESTIONS)
        counts = Counter(side for carrier in carriers for side in find_polarities(carrier, language))
        if any(_get_side_name(negative) in counts for _, negative in get_locale(language).antonyms):
            accepted.add(_CANCELLATION)  # the intent itself stops, removes or switches off
        dominant = [side for side, count in counts.items() if count >= _MIN_ANTONYM_SHARE * len(carriers)]
        return cls(speech_acts=sorted(accepted), polarities=sorted(counts), dominant_polarities=sorted(dominant))

    def find_foreign_speech_act(self, carrier: str, language: str) -> str | None:
        """The cause for rejection, if the sentence is a speech act that no example shows."""
        for act, evidence in find_speech_acts(carrier, language).items():
            if act not in self.speech_acts:
                return f"{act.replace('_', ' ')}: {evidence.replace(_SLOT_PLACEHOLDER, '...')!r} is not a request"
        return None

    def find_opposite(self, carrier: str, language: str) -> tuple[str, str] | None:
        """The side and the phrase of an antonym that the sentence has in place of the examples' own word."""
        found = find_polarities(carrier, language)
        for pair in get_locale(language).antonyms:
            for side, other in permutations(map(_get_side_name, pair)):
                is_foreign = side in found and side not in self.polarities
                if is_foreign and other in self.dominant_polarities and other not in found:
                    return side, found[side]
        return None


def build_carrier(words: Sequence[str], spans: Iterable[Span]) -> str:
    """The sentence with a placeholder for each slot, whose words say nothing about the speech act."""
    masked = list(words)
    for _, start, end in sorted(spans, key=lambda span: -span.start):
        masked[start:end] = [_SLOT_PLACEHOLDER]
    pairs = zip(["", *masked], masked, strict=False)
    return "".join(word if is_attached(previous, word) else f" {word}" for previous, word in pairs).strip()


def find_speech_acts(carrier: str, language: str) -> dict[str, str]:
    """Each speech act of the sentence, with the words that mark it."""
    locale = get_locale(language)
    openers = _compile_alternatives((*locale.politeness_phrases, *locale.sentence_openers))
    while match := openers.match(carrier):
        carrier = carrier[match.end() :].lstrip()
    if carrier == _SLOT_PLACEHOLDER:
        return {"bare_value": carrier}
    # An explicit request makes the rest of the sentence its context: "we ran out, so can you add milk".
    has_request = bool(locale.request_cues and _compile_alternatives(locale.request_cues).search(carrier))
    return {
        act: match[0].strip()
        for act, patterns in locale.speech_acts.items()
        if (act in locale.overriding_speech_acts or not has_request)
        and (match := _compile_alternatives(tuple(patterns)).search(carrier))
    }


def find_polarities(carrier: str, language: str) -> dict[str, str]:
    """The matched phrase for each side of an antonym pair that occurs in the sentence."""
    sides = [side for pair in get_locale(language).antonyms for side in pair]
    matches = ((side, _compile_alternatives((side,)).search(carrier)) for side in sides)
    return {_get_side_name(side): match[0] for side, match in matches if match}


def _get_side_name(pattern: str) -> str:
    """A name that survives adding alternatives to the end of a pattern."""
    return pattern if "(" in pattern.partition("|")[0] else pattern.partition("|")[0]


@cache
def _compile_alternatives(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Matches any of `patterns` over whole words."""
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns) or '(?!)'})(?:(?<=')|(?![\w']))")
