"""Competing values of built-in types. "fifteen" and "fifty" have the same tags, so a search by meaning merges them."""

from collections.abc import Iterable

from entendre.nlu.hypothesis import Hypothesis
from entendre.nlu.values import ImpossibleValueError, ValueNormaliser


def has_builtin_slot(hypothesis: Hypothesis) -> bool:
    return any(tag.kind == "type" for slot in hypothesis.slots for tag in slot.tags)


def select_distinct_values(best: Hypothesis, competitors: Iterable[Hypothesis], language: str) -> list[Hypothesis]:
    """`best`, then the highest-scoring competitor for each other combination of intent and possible slot values."""
    normaliser = ValueNormaliser(language)
    distinct: dict[str, Hypothesis] = {}
    for hypothesis in [best, *sorted(competitors, key=lambda own: -own.path.score if own.path else 0.0)]:
        try:
            slots = normaliser.build_result(hypothesis).slots
        except ImpossibleValueError:
            if hypothesis is best:
                distinct[""] = best
            continue
        distinct.setdefault(repr((hypothesis.intent, [(slot.name, slot.value) for slot in slots])), hypothesis)
    return list(distinct.values())
