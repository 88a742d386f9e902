"""What can be said to a model: its intents, with their slots and example sentences."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np

from entendre.automaton import ARC, RETURN, Automaton
from entendre.domain.replacements import list_parts
from entendre.model.model import Model
from entendre.nlu.grammar import GrammarRecognizer
from entendre.nlu.schema import MAX_EXAMPLES_PER_INTENT
from entendre.text.builtin_types import TypeSpec, parse_value
from entendre.text.tags import Token, parse_tagged, words_and_spans

_SAMPLES_PER_INTENT = 100
_MAX_SLOT_PHRASES = 8
_WILDCARD = "…"


def describe_domain(model: Model) -> list[dict[str, Any]]:
    """For each intent: `name`, `slots` (some phrases for each name), and `examples` (their words and slot spans)."""
    sentences: dict[str, list[Sequence[Token]]] = defaultdict(list)
    for intent, texts in model.schema.examples.items():
        sentences[intent] += map(parse_tagged, texts)
    for intent, tokens in _sample_templates(model):
        sentences[intent].append(tokens)
    return [_describe_intent(name, slots, sentences[name]) for name, slots in model.schema.intents.items()]


def _sample_templates(model: Model) -> Iterator[tuple[str, list[Token]]]:
    """Sentences with the shortest values of built-in types come first, because long random ones are unnatural."""
    for component in model.pipeline.components:
        if isinstance(component, GrammarRecognizer):
            samples = _fill_empty_lists(component.automaton).sample_sentences(random.Random(0))
            samples = islice(samples, _SAMPLES_PER_INTENT * len(model.schema.intents))
            for tokens in sorted(samples, key=lambda own: sum(len(words) for _, words in _find_typed_slots(own))):
                tags = {token.kind: token.name for token in tokens if not isinstance(token, str)}
                values = [parse_value(*slot, model.settings.language, None) for slot in _find_typed_slots(tokens)]
                if "intent" in tags and "unmet_context" not in tags and None not in values:
                    runs = (list(run) if token else [_WILDCARD] for token, run in groupby(tokens))
                    yield tags["intent"], [token for run in runs for token in run]


def _fill_empty_lists(automaton: Automaton) -> Automaton:
    """A list that the caller supplies has no values, so it gets its name in braces as one."""
    tokens, arcs, final_state = list(automaton.tokens), [], automaton.state_count
    for name, nonterminals in list_parts(automaton).items():
        for entry in (automaton.nonterminals[nonterminal] for nonterminal in nonterminals):
            if entry not in automaton.arcs["source"]:
                arcs.append((entry, len(tokens), final_state, 0.0))
        tokens.append(f"{{{name}}}")
    arcs.append((final_state, RETURN, final_state, 0.0))
    all_arcs = np.concatenate([automaton.arcs, np.array(arcs, ARC)])
    return Automaton(tokens, automaton.nonterminals, all_arcs, final_state + 1)


def _find_typed_slots(tokens: Sequence[Token]) -> Iterator[tuple[TypeSpec, list[str]]]:
    words: list[str] = []
    for token in tokens:
        if isinstance(token, str):
            words.append(token)
        elif token.kind == "open":
            words = []
        elif token.kind == "type":
            yield TypeSpec.from_tag(token), words.copy()


def _describe_intent(name: str, slot_names: list[str], sentences: list[Sequence[Token]]) -> dict[str, Any]:
    phrases: dict[str, dict[str, None]] = {slot: {} for slot in slot_names}
    examples: dict[tuple[str, ...], dict[str, Any]] = {}
    for words, spans in map(words_and_spans, sentences):
        spans = [span for span in spans if span.end > span.start]
        for slot, start, end in spans:
            phrases.setdefault(slot, {})[" ".join(words[start:end])] = None
        # Sentences that differ only in their slots' values show nothing new.
        carrier = [word for index, word in enumerate(words) if not any(s.start <= index < s.end for s in spans)]
        key = (*carrier, "", *(span.name for span in spans))
        examples.setdefault(key, {"words": words, "slots": [span._asdict() for span in spans]})
    return {
        "name": name,
        "slots": {slot: list(own)[:_MAX_SLOT_PHRASES] for slot, own in phrases.items()},
        "examples": list(examples.values())[:MAX_EXAMPLES_PER_INTENT],
    }
