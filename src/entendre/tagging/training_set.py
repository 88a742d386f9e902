"""Assembling what a statistical model is trained on, from the files of a build."""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count, cycle, islice, zip_longest

from entendre.domain.build_files import DomainFiles
from entendre.domain.examples import intent_of
from entendre.domain.slot_grammar import compile_slot_grammar, find_list_uses
from entendre.domain.templates import ListUse, Sentence, ValueList
from entendre.errors import InputError
from entendre.nlu.statistical.hard_negatives import UsageProfile, build_carrier
from entendre.nlu.statistical.intent_classifier import BACKGROUND_CLASS
from entendre.nlu.statistical.model import IntentClass
from entendre.nlu.statistical.sentence import tokenise_words
from entendre.nlu.statistical.slot_lexicon import SlotLexicon
from entendre.tagging.generation import SentenceGenerator, TrainingSentence, expand_template, split_identifier
from entendre.tagging.slot_values import collect_slot_values
from entendre.text.locale import get_locale
from entendre.text.tags import words_and_spans

MAX_SENTENCES = 6_000  # the build's time and memory grow with them
_AUGMENTED_SENTENCES = 450  # a smaller training set is augmented up to this size
_MAX_VARIANTS = 8  # of one sentence
_TEMPLATE_WORDINGS = 1_500  # shared among the templates, each of which has from 1 to _MAX_WORDINGS
_MAX_WORDINGS = 12
_EXCERPTS = 4  # for each listed slot

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingSet:
    language: str
    classes: list[IntentClass]
    lexicon: SlotLexicon
    sentences: list[TrainingSentence]  # the examples and the templates' wordings, then their variants
    intent_names: list[TrainingSentence]
    answers: list[TrainingSentence]  # generated; in the class of answers, if the examples have any
    background: list[TrainingSentence]  # generic text, which may resemble an intent's examples


def build_training_set(files: DomainFiles, templates_are_examples: bool, seed: int = 0) -> TrainingSet:
    language, rng = files.language, random.Random(seed)
    templates = files.templates.sentences if templates_are_examples else []
    lexicon = _build_lexicon(files, templates)
    generator = SentenceGenerator(lexicon, language, rng)
    classes = [IntentClass(intent=None)]  # BACKGROUND_CLASS
    class_indices: dict[str, int] = {}

    def get_class_index(intent_class: IntentClass) -> int:
        if (key := intent_class.model_dump_json(exclude={"response"})) not in class_indices:
            class_indices[key] = len(classes)
            classes.append(intent_class)
        return class_indices[key]

    originals, groups = [], count()
    for tokens, location, is_generated in files.examples:
        sentence = TrainingSentence.from_tokens(
            tokens, language, get_class_index(IntentClass(intent=intent_of(tokens)))
        )
        spans = tuple(span for span in sentence.spans if span.start < span.end)
        if sentence.words and not is_generated:
            originals.append(replace(sentence, spans=spans, group=next(groups), source_location=location))
    wording_count = min(max(_TEMPLATE_WORDINGS // max(len(templates), 1), 1), _MAX_WORDINGS)
    for template, group in zip(templates, groups, strict=False):
        class_index = get_class_index(
            IntentClass(
                intent=template.intent,
                fixed_slots=template.fixed_slots,
                condition=template.condition,
                response=template.response,
            )
        )
        for tokens in expand_template(template.template, wording_count, rng):
            sentence = generator.fill_slots(
                TrainingSentence.from_tokens(tokens, language, class_index), template.intent
            )
            if sentence.words:
                originals.append(replace(sentence, group=group, source_location=template.source_location))
    classes[1:] = _describe_classes(classes, originals, lexicon, language)
    if not any(own.intent or own.slots for own in classes):
        raise InputError(
            f"{files.examples[0].source_location}: no example has a slot or an intent to learn; "
            "write them as: Intent<TAB>call <name ada >"
        )
    originals = _limit_sentences(originals, rng)
    sources = [own for own in originals if own.spans or len(originals) < _AUGMENTED_SENTENCES / 2]
    # A sentence without slots varies in its frame only, so it needs fewer variants.
    sources += [own for own in sources if own.spans] * 2
    rng.shuffle(sources)
    variant_count = min(max(_AUGMENTED_SENTENCES - len(originals), len(sources) // 12), _MAX_VARIANTS * len(originals))
    variants = [
        generator.vary_sentence(own, classes[own.class_index].intent) for own in islice(cycle(sources), variant_count)
    ]
    names = [
        TrainingSentence.from_tokens([split_identifier(own.intent)], language, index)
        for index, own in enumerate(classes)
        if own.intent
    ]
    answer_class = max(index for index, own in enumerate(classes) if not own.intent)
    return TrainingSet(
        language,
        classes,
        lexicon,
        list({(own.words, own.class_index, own.source_location): own for own in originals + variants}.values()),
        [own for own in names if own.words],
        list(_generate_answers(originals, classes, lexicon, generator, answer_class, rng)),
        list_background_sentences(language),
    )


def list_background_sentences(language: str) -> list[TrainingSentence]:
    """A multilingual encoder lets the English sentences stand in for a language that has none."""
    locale = get_locale(language)
    texts = locale.background_sentences or get_locale("en").background_sentences
    sentences = (
        TrainingSentence.from_tokens([text], language, BACKGROUND_CLASS)
        for text in (*texts, *locale.politeness_phrases)
    )
    return [sentence for sentence in dict.fromkeys(sentences) if sentence.words]


def _build_lexicon(files: DomainFiles, templates: Sequence[Sentence]) -> SlotLexicon:
    """A slot of the examples takes the list of its name, or else those that templates give it, or else any words."""
    template_uses = [
        (use, own.intent) for own in files.templates.sentences for use in find_list_uses(own.template) if use.slot
    ]
    uses: list[tuple[ListUse, str | None]] = list(template_uses) if templates else []
    find_slot_list, create_wildcard = cache(files.find_slot_list), cache(lambda slot: ValueList(slot, None))
    shown = ((span.name, intent_of(own.tokens)) for own in files.examples for span in words_and_spans(own.tokens)[1])
    for slot, intent in dict.fromkeys(shown):
        candidates = (
            [use for use, own in template_uses if use.slot == slot and own == intent],
            [ListUse(named, slot)] if (named := find_slot_list(slot)) else [],
            [use for use, _ in template_uses if use.slot == slot],
            [ListUse(create_wildcard(slot), slot)],
        )
        uses += [(use, intent) for use in next(filter(None, candidates))]
    values = {
        slot: {
            key: value
            for phrase, value in own.items()
            if (key := " ".join(tokenise_words(phrase.split(), files.language)))
        }
        for slot, own in collect_slot_values((own.tokens for own in files.examples), files.language).items()
    }
    return SlotLexicon.create(*compile_slot_grammar(uses, files.language), values)


def _describe_classes(
    classes: Sequence[IntentClass], sentences: Sequence[TrainingSentence], lexicon: SlotLexicon, language: str
) -> list[IntentClass]:
    """The classes after the background, with the slots and the usage that their sentences show."""
    carriers, shown_slots = defaultdict(list), defaultdict(list)
    value_counts: dict[tuple[int, str], Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in sentences:
        for name, start, end in sentence.spans:
            value_counts[sentence.class_index, name][sentence.words[start:end]] += 1
        carriers[sentence.class_index].append(build_carrier(sentence.words, sentence.spans))
        shown_slots[sentence.class_index].append({span.name for span in sentence.spans})
    described = []
    for index, intent_class in enumerate(classes[1:], 1):
        intent = intent_class.intent
        slots = list(dict.fromkeys(own.slot for own in lexicon.types if not intent or intent in own.intents))
        usual_slots = [slot for slot in slots if intent and all(slot in own for own in shown_slots[index])]
        usage = UsageProfile.from_examples(carriers[index], language)
        typical_values = {
            slot: list(counts.most_common(1)[0][0])
            for slot in slots
            if (counts := value_counts[index, slot]) and any(map(lexicon.is_open, lexicon.find_types(slot, intent)))
        }
        fields = {"slots": slots, "usual_slots": usual_slots, "typical_values": typical_values, "usage": usage}
        described.append(intent_class.model_copy(update=fields))
    return described


def _limit_sentences(sentences: list[TrainingSentence], rng: random.Random) -> list[TrainingSentence]:
    """At most MAX_SENTENCES, taken from each class in turn, so that only the largest classes lose any."""
    if len(sentences) <= MAX_SENTENCES:
        return sentences
    _log.warning("Training on %d of the %d sentences, sampled evenly from the intents", MAX_SENTENCES, len(sentences))
    by_class = defaultdict(list)
    for sentence in rng.sample(sentences, len(sentences)):
        by_class[sentence.class_index].append(sentence)
    return list(islice(filter(None, chain.from_iterable(zip_longest(*by_class.values()))), MAX_SENTENCES))


def _generate_answers(
    sentences: Sequence[TrainingSentence],
    classes: Sequence[IntentClass],
    lexicon: SlotLexicon,
    generator: SentenceGenerator,
    class_index: int,
    rng: random.Random,
) -> Iterator[TrainingSentence]:
    """Answers that hold one listed slot, unless an intent's example is that slot's value alone."""
    commands = (own for own in sentences if classes[own.class_index].intent)
    excluded = {span.name for own in commands for span in own.spans if span.end - span.start == len(own.words)}
    for slot in dict.fromkeys(own.slot for own in lexicon.types if not own.wildcard_lists and own.slot not in excluded):
        yield from generator.generate_answers(slot, class_index)
        occurrences = [(own, span) for own in sentences for span in own.spans if span.name == slot]
        for sentence, span in rng.sample(occurrences, min(len(occurrences), _EXCERPTS)):
            yield generator.excerpt_slot(sentence, span, class_index)
