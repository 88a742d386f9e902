"""From a search path to a hypothesis. Tags that an automaton inserts and tags that a network emits read alike."""

from collections.abc import Sequence

import numpy as np

from entendre.nlu.hypothesis import Hypothesis, SlotSpan, compute_mean_confidence
from entendre.nlu.values import ImpossibleValueError, ValueNormaliser
from entendre.records import Result, Word
from entendre.search.decoder import Decoder
from entendre.search.path import Path
from entendre.text.tags import SemanticTag


def read_hypothesis(decoder: Decoder, path: Path, log_probs: np.ndarray) -> Hypothesis:
    """Its confidence, and each slot's, is the mean confidence of the words."""
    words = decoder.read(path, log_probs).words
    slots: list[SlotSpan] = []
    intent = response = rejection_reason = None
    open_slots: list[tuple[str, list[Word], list[SemanticTag]]] = []  # a list's value may hold a slot of its own
    remaining_words = iter(words)
    for token in path.tokens:
        if isinstance(token, str):
            word = next(remaining_words)
            for _, slot_words, _ in open_slots:
                slot_words.append(word)
        elif token.kind == "intent":
            intent = token.name
        elif token.kind == "response":
            response = token.name
        elif token.kind == "unmet_context":
            rejection_reason = f"unmet context: the sentence requires a matching {token.name!r} in the option `context`"
        elif token.kind == "open":
            open_slots.append((token.name, [], []))
        elif token.kind == "filler":
            for _, slot_words, _ in open_slots:
                del slot_words[-int(token.name) :]
        elif token.kind == "close":
            slots.append(_make_slot(*open_slots.pop()))
        elif open_slots and token.kind != "star":
            open_slots[-1][2].append(token)
    spoken_names = {slot.name for slot in slots if slot.words}
    slots = [
        slot for slot in slots if slot.words or slot.name not in spoken_names
    ]  # a spoken slot overrides a fixed one
    return Hypothesis(
        words,
        intent,
        tuple(slots),
        compute_mean_confidence(words),
        path,
        rejection_reason=rejection_reason,
        response=response,
    )


def read_result(decoder: Decoder, path: Path, log_probs: np.ndarray, language: str = "") -> Result:
    """A path's words, intent and slots, unverified. A slot without a listed value has its words as its value.

    With `language`, built-in types give their values, and an impossible one leaves only the words.
    """
    hypothesis = read_hypothesis(decoder, path, log_probs)
    try:
        return ValueNormaliser(language).build_result(hypothesis)
    except ImpossibleValueError:
        return Result(text=hypothesis.text, words=hypothesis.words)


def decode_result(decoder: Decoder, log_probs: np.ndarray) -> Result:
    """`read_result` for the best path. It is empty if no path fits the frames."""
    return next((read_result(decoder, path, log_probs) for path in decoder.find_paths(log_probs)), Result())


def compute_posteriors(paths: Sequence[Path], temperature: float = 1.0) -> np.ndarray:
    """Each path's share of the probability of `paths`."""
    odds = np.exp(np.array([path.score - paths[0].score for path in paths]) / temperature)
    return odds / odds.sum()


def _make_slot(name: str, words: list[Word], tags: list[SemanticTag]) -> SlotSpan:
    return SlotSpan(name, tuple(words), tuple(tags), compute_mean_confidence(tuple(words)) if words else 1.0)
