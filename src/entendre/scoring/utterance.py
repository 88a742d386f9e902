"""Scoring one utterance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from entendre.corpus import Row, SlotLabel
from entendre.errors import InputError
from entendre.records import Result, Slot
from entendre.scoring.conventions import Conventions
from entendre.scoring.edits import Count, count_edits, count_unordered_edits, shared
from entendre.text.orthography import Language
from entendre.text.tags import parse_tagged, words_and_spans

Concept = tuple[str, str]  # a name, and a value in the form that is compared

_NONE = Count(0, 0)


@dataclass(slots=True)
class UtteranceScore:
    """What was expected, what came, and the counts for each metric that the reference can give."""

    reference: Row
    hypothesis: Row | Result | None  # None if it is missing
    counts: dict[str, Count] = field(default_factory=dict)
    expected: Sequence[Concept] = ()
    found: Sequence[Concept] = ()
    tagged: bool = False  # the reference's text has tags
    toned: bool = False  # the reference's text has tone marks
    lacks_values: bool = False  # the reference states slot values, and the hypothesis has only tags

    @property
    def errors(self) -> tuple[float, ...]:
        """Wrong intent and values, then wrong words: the key by which utterances are ranked."""
        intent = self.counts.get("intent_accuracy", _NONE)
        values = self.counts.get("concept_value_error_rate", _NONE)
        return intent.whole - intent.part + values.part, self.counts.get("word_error_rate", _NONE).part

    def to_dict(self) -> dict[str, Any]:
        errors = {
            name.replace("error_rate", "errors"): count.part
            for name, count in self.counts.items()
            if "error_rate" in name
        }
        return {
            "id": self.reference.id,
            "reference": _shown(self.reference, self.expected),
            "hypothesis": self.hypothesis and _shown(self.hypothesis, self.found),
            **errors,
        }


def _shown(row: Row | Result, concepts: Sequence[Concept]) -> dict[str, Any]:
    return {"text": row.text, "intent": row.intent, "concepts": [list(concept) for concept in concepts]}


class _Side(NamedTuple):
    """A reference or a hypothesis, taken apart."""

    text: str  # without tags
    tags: list[Concept]
    slots: Sequence[Slot | SlotLabel] | None

    @property
    def ordered(self) -> bool:
        return not self.slots or not isinstance(self.slots[0], SlotLabel) or self.slots[0].ordered

    @property
    def has_surface(self) -> bool:
        return bool(self.tags) or any(slot.heard for slot in self.slots or ())

    def surface(self, conventions: Conventions) -> list[Concept]:
        """Concepts with the words that were said; a slot without words stands in with its value."""
        return self.tags or [
            (slot.name, " ".join(conventions.words(slot.heard or conventions.value(slot.value))))
            for slot in self.slots or ()
        ]

    def values(self, conventions: Conventions) -> list[Concept]:
        return [
            (slot.name, conventions.value(slot.heard if slot.value is None else slot.value))
            for slot in self.slots or ()
        ]


def score_utterance(reference: Row, hypothesis: Row | Result | None, conventions: Conventions) -> UtteranceScore:
    try:
        expected = _taken_apart(reference, conventions, strict=True)
    except InputError as error:
        raise InputError(f"{reference.source_location or reference.id}: {error}") from error
    found = _taken_apart(hypothesis or Result(), conventions, strict=False)
    scored = UtteranceScore(reference, hypothesis, tagged=bool(expected.tags))
    if not conventions.surface_values:
        scored.lacks_values = bool(expected.slots and expected.has_surface and found.tags and not found.slots)
    if reference.text is not None:
        _count_text(scored, *conventions.match_readings(expected.text, found.text), conventions)
    labelled = reference.slots is not None or reference.states_intent
    if reference.text is not None and hypothesis and not (labelled or expected.tags or found.tags or found.slots):
        scored.counts.update(_counts_without_meaning(conventions))
    elif reference.text is not None or labelled:
        _count_concepts(scored, expected, found, conventions)
        _count_command(scored, expected, found, conventions)
    return scored


@cache
def _counts_without_meaning(conventions: Conventions) -> dict[str, Count]:
    """What every pair of plain transcripts scores for concepts and commands."""
    scored, side = UtteranceScore(Row(), Result()), _Side("", [], None)
    _count_concepts(scored, side, side, conventions)
    _count_command(scored, side, side, conventions)
    return scored.counts


def _taken_apart(row: Row | Result, conventions: Conventions, *, strict: bool) -> _Side:
    text = row.text or ""
    if isinstance(conventions.language, Language) and not conventions.exact:
        text = conventions.language.orthography.remove_annotations(text)
    if isinstance(row, Result) or not ("<" in text or ">" in text):
        return _Side(text, [], row.slots)
    words, spans = words_and_spans(parse_tagged(text, strict=strict))
    tags = [(name, " ".join(conventions.words(" ".join(words[start:end])))) for name, start, end in spans]
    return _Side(" ".join(words), tags, row.slots)


def _count_text(scored: UtteranceScore, expected: list[str], found: list[str], conventions: Conventions) -> None:
    counts, texts = scored.counts, (" ".join(expected), " ".join(found))
    counts["word_error_rate"] = words = count_edits(expected, found)
    counts["character_error_rate"] = characters = count_edits("".join(expected), "".join(found))
    counts["character_error_rate_with_spaces"] = count_edits(*texts)
    if conventions.tone_marks or not (texts[0].isascii() and texts[1].isascii()):
        bare = conventions.without_tones(texts[0]), conventions.without_tones(texts[1])
        scored.toned = bare[0] != texts[0]
        if bare != texts:
            words = count_edits(bare[0].split(), bare[1].split())
            characters = count_edits(bare[0].replace(" ", ""), bare[1].replace(" ", ""))
    counts["word_error_rate_without_tones"] = words
    counts["character_error_rate_without_tones"] = characters


def _comparable(
    expected: _Side, found: _Side, conventions: Conventions, *, by_value: bool
) -> tuple[list[Concept], list[Concept], bool]:
    """Both sides' concepts, and whether their order means anything. Values are used only if both sides state them."""
    if not (expected.tags or expected.slots or found.tags or found.slots):
        return [], [], True
    by_value = by_value and not conventions.surface_values
    if expected.slots and (found.slots or not found.tags) and (by_value or not expected.has_surface):
        return expected.values(conventions), found.values(conventions), expected.ordered and found.ordered
    ordered = all(side.tags or side.ordered for side in (expected, found))
    return expected.surface(conventions), found.surface(conventions), ordered


def _count_concepts(scored: UtteranceScore, expected: _Side, found: _Side, conventions: Conventions) -> None:
    wanted, given, ordered = _comparable(expected, found, conventions, by_value=conventions.normalised_values)
    if conventions.skip_conceptless and not wanted:
        return
    count = count_edits if ordered else count_unordered_edits
    scored.expected, scored.found = wanted, given
    scored.counts["concept_error_rate"] = count([name for name, _ in wanted], [name for name, _ in given])
    scored.counts["concept_value_error_rate"] = count(wanted, given)
    if conventions.slu_f1:
        scored.counts["slu_f1"] = _slu_f1(wanted, given)


def _count_command(scored: UtteranceScore, expected: _Side, found: _Side, conventions: Conventions) -> None:
    reference, hypothesis = scored.reference, scored.hypothesis
    wanted, given, _ = _comparable(expected, found, conventions, by_value=True)
    intent_right = hypothesis is not None and (not reference.states_intent or reference.intent == hypothesis.intent)
    if reference.states_intent:
        scored.counts["intent_accuracy"] = Count(intent_right, 1)
    scored.counts["command_accuracy"] = Count(intent_right and sorted(wanted) == sorted(given), 1)
    right = len(wanted) if wanted == given else shared(wanted, given).total()
    scored.counts["slot_f1"] = Count(2 * right, len(wanted) + len(given))


def _slu_f1(expected: list[Concept], found: list[Concept]) -> Count:
    """SLU-F1 (Bastianelli et al., 2020), as 2 TP over 2 TP + FP + FN, adding the counts by word and by character."""

    def by_word(gold: str, guess: str) -> float:
        return Levenshtein.distance(gold.split(), guess.split()) / max(len(gold.split()), 1)

    measures: list[Callable[[str, str], float]] = [by_word, Levenshtein.normalized_distance]
    paired, distances = 0, 0.0
    for distance in measures:
        unused = list(expected)
        for name, words in found:
            candidates = [(distance(gold, words), index) for index, (kind, gold) in enumerate(unused) if kind == name]
            if candidates:
                least, index = min(candidates)
                paired, distances = paired + 1, distances + least
                del unused[index]
    return Count(2 * paired, len(measures) * (len(expected) + len(found)) + 2 * distances)
