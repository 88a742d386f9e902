"""Strict F1, as CoNLL and HIPE define it: a slot counts when its name and both of its ends are right."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from entendre.domain.examples import intent_of
from entendre.domain.tagger import Tagging
from entendre.runtime.progress import track
from entendre.scoring import bootstrap
from entendre.text.tags import Token, words_and_spans


def measure(tag: Callable[[Sequence[str]], Tagging], examples: Sequence[Sequence[Token]]) -> dict[str, Any]:
    """Rates as fractions, over all slots and for each; 95% intervals; intent accuracy if examples have intents."""
    by_slot: dict[str, Counter[str]] = defaultdict(Counter)
    doubled_hits, sizes, right_intents = [], [], []
    for tokens in track(examples, "Tagging"):
        words, expected = words_and_spans(tokens)
        found = tag(words)
        hits = set(expected) & set(found.spans)
        for kind, spans in (("expected", expected), ("found", found.spans), ("right", hits)):
            for span in spans:
                by_slot[span.name][kind] += 1
        doubled_hits.append(2 * len(hits))
        sizes.append(len(expected) + len(found.spans))
        right_intents.append(found.intent == intent_of(tokens))
    scores = {"sentences": len(examples), **_rates(sum(by_slot.values(), Counter()))}
    scores["f1_interval"] = bootstrap(doubled_hits, sizes) if any(sizes) else None
    if any(map(intent_of, examples)):
        scores["intent_accuracy"] = sum(right_intents) / len(examples)
        scores["intent_accuracy_interval"] = bootstrap(right_intents, [1] * len(examples))
    return scores | {"slots": {name: _rates(counts) for name, counts in sorted(by_slot.items())}}


def _rates(counts: Counter[str]) -> dict[str, Any]:
    right, found, expected = counts["right"], counts["found"], counts["expected"]
    return {
        "precision": right / max(found, 1),
        "recall": right / max(expected, 1),
        "f1": 2 * right / max(found + expected, 1),
        "expected": expected,
    }
