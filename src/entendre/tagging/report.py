"""How good a build's examples are: checks of the files, and cross-validation of the intents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from entendre.domain.build_files import DomainFiles
from entendre.domain.examples import intent_of
from entendre.domain.slot_grammar import find_list_uses
from entendre.errors import format_suggestion
from entendre.tagging.training_set import TrainingSet
from entendre.text.normalise import normalise_text
from entendre.text.tags import words_and_spans

_MISLABELLED_MARGIN = 0.35  # by which another intent's held-out score exceeds that of the example's own


class Confusion(NamedTuple):
    intent: str
    predicted_intent: str
    example_count: int


class SuspectExample(NamedTuple):
    source_location: str
    text: str
    intent: str
    predicted_intent: str


@dataclass(frozen=True)
class ExampleReport:
    """Leave-one-out cross-validation. A template's wordings are held out together, and count as one example."""

    example_count: int  # those of intents that have two or more
    accuracy: float
    confusions: list[Confusion]  # the most frequent first
    suspects: list[SuspectExample]  # examples that look mislabelled, the likeliest first


def build_example_report(data: TrainingSet, held_out_scores: np.ndarray) -> ExampleReport | None:
    """None unless there are two intents, one of which has an example to hold out."""
    intents = [own.intent for own in data.classes]
    intent_classes = np.flatnonzero([intent is not None for intent in intents])
    rows_by_intent: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, sentence in enumerate(data.sentences):
        if sentence.source_location and (intent := intents[sentence.class_index]):
            rows_by_intent[intent][sentence.group].append(row)
    hits, suspects = [], []
    confusions: Counter[tuple[str, str]] = Counter()
    for intent, groups in rows_by_intent.items():
        for rows in groups.values() if len(groups) > 1 else ():
            sentence, scores = data.sentences[rows[0]], held_out_scores[rows].mean(axis=0)
            predicted = str(intents[intent_classes[scores[intent_classes].argmax()]])
            hits.append(predicted == intent)
            if predicted != intent:
                confusions[intent, predicted] += 1
                margin = scores[intent_classes].max() - scores[[own == intent for own in intents]].max()
                suspects.append((margin, SuspectExample(sentence.source_location, sentence.text, intent, predicted)))
    if not hits or len(rows_by_intent) < 2:
        return None
    return ExampleReport(
        len(hits),
        sum(hits) / len(hits),
        [Confusion(*pair, count) for pair, count in confusions.most_common()],
        [suspect for margin, suspect in sorted(suspects, reverse=True) if margin > _MISLABELLED_MARGIN],
    )


def check_examples(files: DomainFiles) -> Iterator[str]:
    """Warnings, each with its file and line."""
    written = [example for example in files.examples if not example.is_generated]
    by_intent = defaultdict(list)
    by_text: dict[tuple[str, ...], tuple[str | None, str]] = {}
    for tokens, location, _ in written:
        intent, text = intent_of(tokens), " ".join(words_and_spans(tokens)[0])
        by_intent[intent].append(location)
        other, other_location = by_text.setdefault(tuple(normalise_text(text, files.language)), (intent, location))
        if other != intent:
            yield (
                f"{location}: {text!r} is under {_format_intent(intent)}, and at {other_location} "
                f"under {_format_intent(other)}; keep one of the two"
            )
    template_intents = {sentence.intent for sentence in files.templates.sentences}
    for intent, locations in by_intent.items():
        if intent and len(locations) == 1 and intent not in template_intents:
            yield f"{locations[0]}: the intent {intent!r} has one example; check its spelling, or add about ten"
    slots = {span.name for example in written for span in words_and_spans(example.tokens)[1]}
    used = slots | {slot.rpartition(".")[0] for slot in slots}
    used |= {use.values.name for sentence in files.templates.sentences for use in find_list_uses(sentence.template)}
    for name in files.list_names if written else ():
        if name not in used:
            yield (
                f"{name.source_location}: no example shows the slot {str(name)!r}, so its list is unused; "
                f"tag a value as <{name} ... >, or {format_suggestion(name, slots)}"
            )


def check_listed_values(data: TrainingSet) -> Iterator[str]:
    """A warning for each example whose value its slot's list would reject."""
    lexicon, reported = data.lexicon, set()
    for sentence in data.sentences:
        intent = data.classes[sentence.class_index].intent
        for name, start, end in sentence.spans if sentence.source_location else ():
            phrase, types = " ".join(sentence.words[start:end]), lexicon.find_types(name, intent)
            if (name, phrase) in reported or phrase not in lexicon.example_values.get(name, ()):
                continue
            reported.add((name, phrase))
            if not any(map(lexicon.is_open, types)) and not _has_match(data, name, sentence.words[start:end]):
                yield f"{sentence.source_location}: {phrase!r} is not a value of the slot {name!r}; add it to the list"


def _has_match(data: TrainingSet, slot: str, words: Sequence[str]) -> bool:
    return (0, len(words)) in data.lexicon.find_matches(words)[slot]


def _format_intent(intent: str | None) -> str:
    return f"the intent {intent!r}" if intent else "no intent"
