"""The NLU component for a closed domain: a search under the automaton of its templates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np

from entendre.automaton import Automaton
from entendre.domain.replacements import compile_context, compile_list, list_parts
from entendre.nlu.component import ComponentContext, DomainSources, NluComponent
from entendre.nlu.derived_automata import allow_repetition, extract_slot_automaton
from entendre.nlu.hypothesis import Hypothesis, SlotSpan, Utterance
from entendre.nlu.options import RequestOptions
from entendre.nlu.paths import compute_posteriors, read_hypothesis
from entendre.nlu.schema import DomainSchema
from entendre.nlu.search_space import SearchSpace
from entendre.nlu.sequence_output import SequenceOutput
from entendre.nlu.slot_decoder import SlotDecoder
from entendre.nlu.typed_competitors import has_builtin_slot, select_distinct_values
from entendre.nlu.verification import Verifier
from entendre.search.decoder import Decoder
from entendre.text.locale import Locale, get_locale
from entendre.text.tags import SemanticTag

_COMPETITOR_COUNT = 6  # meanings that share the probability
_TEMPERATURE = 1.5  # best-path scores overstate the odds between meanings


@dataclass(frozen=True)
class GrammarRecognizer(NluComponent):
    automaton: Automaton
    language: str
    single_command: SearchSpace
    command_sequence: SearchSpace
    answers: SlotDecoder

    accepted_options = frozenset({"lists"})

    @classmethod
    def create(cls, automaton: Automaton, context: ComponentContext) -> Self:
        sequence = partial(allow_repetition, automaton, get_locale(context.language).conjunctions)
        spaces = SearchSpace.create(context, lambda: automaton), SearchSpace.create(context, sequence)
        answers = SearchSpace.create(context, partial(extract_slot_automaton, automaton))
        return cls(
            automaton, context.language, *spaces, SlotDecoder(answers, Verifier(context.language, context.calibration))
        )

    @classmethod
    def build(cls, sources: DomainSources, context: ComponentContext) -> Self | None:
        return cls.create(sources.automaton, context) if sources.automaton else None

    @classmethod
    def load(cls, directory: Path, settings: dict[str, Any], context: ComponentContext) -> Self:
        return cls.create(Automaton.load(directory), context)

    def save(self, directory: Path) -> dict[str, Any]:
        self.automaton.save(directory)
        return {}

    def get_schema(self) -> DomainSchema:
        return DomainSchema.from_automaton(self.automaton)

    @property
    def decoder(self) -> Decoder:
        return self.single_command.get_decoder()

    def get_automaton(self) -> Automaton:
        return self.automaton

    def map_automaton(self, transform: Callable[[Automaton], Automaton], context: ComponentContext) -> Self:
        return self.create(transform(self.automaton), context)

    def configure(self, options: RequestOptions) -> Self:
        replacements = [] if options.context is None else list(compile_context(self.automaton, options.context))
        nonterminals = list_parts(self.automaton) if options.lists else {}
        for name, values in (options.lists or {}).items():
            if name in nonterminals:
                replacements += compile_list(name, values, nonterminals[name], self.language)
        spaces = [space.replace_nonterminals(replacements) for space in (self.single_command, self.command_sequence)]
        single_command, command_sequence = (space.restrict_intents(options.intents) for space in spaces)
        answers = self.answers.replace_nonterminals(replacements)
        return replace(self, single_command=single_command, command_sequence=command_sequence, answers=answers)

    def process(self, utterance: Utterance, hypothesis_count: int = 1) -> list[Hypothesis]:
        output = utterance.encoder_output
        if hypothesis_count == 1 and output.transcribes_words and not output.transcript:
            return []
        path_count = _COMPETITOR_COUNT if hypothesis_count == 1 and not output.is_exact else hypothesis_count
        paths = self.single_command.find_paths(output, path_count, by_meaning=True)
        if isinstance(output, SequenceOutput):
            paths = [output.restore_wildcard_words(path) for path in paths]
        decoder = self.single_command.get_decoder(output.is_exact)
        hypotheses = [replace(read_hypothesis(decoder, path, output.log_probs), is_forced=True) for path in paths]
        if hypothesis_count > 1 and hypotheses and has_builtin_slot(hypotheses[0]):
            paths = self.single_command.find_paths(output, 2 * path_count)
            hypotheses += [replace(read_hypothesis(decoder, own, output.log_probs), is_forced=True) for own in paths]
            hypotheses = select_distinct_values(hypotheses[0], hypotheses[1:], self.language)[:path_count]
        if isinstance(output, SequenceOutput):
            hypotheses = output.rescore_short_command(decoder, hypotheses) or hypotheses
        if not (paths := [own.path for own in hypotheses if own.path]):
            return []
        if hypothesis_count > 1:
            posteriors = compute_posteriors(paths).tolist()
            return [replace(own, confidence=share) for own, share in zip(hypotheses, posteriors, strict=True)]
        best = _assign_posteriors(hypotheses, compute_posteriors(paths, _TEMPERATURE))
        best = _extend_open_slots(best, get_locale(self.language))
        return [replace(best, words=output.transcript) if output.is_exact else best]

    def read_answer(self, utterance: Utterance, name: str, intent: str | None) -> SlotSpan | None:
        if (tag := SemanticTag("open", name)) not in self.automaton.tokens:
            return None
        return self.answers.decode_answer(utterance.encoder_output, name, [self.automaton.tokens.index(tag)])

    def find_command_boundaries(self, utterance: Utterance) -> list[float]:
        output = utterance.encoder_output
        boundaries, end_frame = [], 0
        for path in self.command_sequence.find_paths(output):
            for token, span in zip(path.tokens, path.spans, strict=True):
                end_frame = span[1] if span else end_frame
                if isinstance(token, SemanticTag) and token.kind == "intent":
                    boundaries.append(end_frame * output.frame_s)
        return boundaries[:-1]


def _assign_posteriors(hypotheses: list[Hypothesis], posteriors: np.ndarray) -> Hypothesis:
    """The best hypothesis, with the probability that no competing meaning is right: overall, and for each slot."""
    # Competitors with the same words are an ambiguity of the domain, not uncertainty about the speech.
    texts = [hypothesis.text for hypothesis in hypotheses]
    posteriors = posteriors * [texts.index(text) == rank for rank, text in enumerate(texts)]
    posteriors /= posteriors.sum()
    slot_keys = [{slot.meaning for slot in hypothesis.slots} for hypothesis in hypotheses]
    slots = tuple(
        replace(slot, confidence=float(posteriors[[slot.meaning in keys for keys in slot_keys]].sum()))
        for slot in hypotheses[0].slots
    )
    return replace(hypotheses[0], slots=slots, confidence=float(posteriors[0]))


def _extend_open_slots(hypothesis: Hypothesis, locale: Locale) -> Hypothesis:
    """Give an open slot the politeness phrases that it starts with, which the search reads as fillers before it."""
    path, words = hypothesis.path, hypothesis.words
    if not (path and path.oov_words):
        return hypothesis
    filler_indices, word_count = set[int](), 0
    for token in path.tokens:
        if isinstance(token, str):
            word_count += 1
        elif token.kind == "filler":
            filler_indices.update(range(word_count - int(token.name), word_count))

    def extend_slot(slot: SlotSpan) -> SlotSpan:
        if slot.tags or not slot.words or slot.words[0].text not in path.oov_words:
            return slot
        start = end = words.index(slot.words[0])
        while start - 1 in filler_indices:
            start -= 1
        # At the start of the sentence, a politeness phrase addresses the listener.
        leading = [word for word in words[start:end] if start and word.text not in locale.fillers]
        return replace(slot, words=(*leading, *slot.words))

    return replace(hypothesis, slots=tuple(map(extend_slot, hypothesis.slots)))
