"""Counting the edits between a reference and a hypothesis."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from operator import itemgetter
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from entendre.errors import InputError
from entendre.scoring.chunks import split_into_chunks

_KIND = itemgetter(0)


class Count(NamedTuple):
    """One utterance's share of a ratio. Errors that are neither insertions nor deletions are substitutions."""

    part: float
    whole: float
    insertions: int = 0
    deletions: int = 0


def count_edits(reference: Sequence[Hashable], hypothesis: Sequence[Hashable]) -> Count:
    """The fewest unit-cost edits that turn one sequence into the other."""
    if reference == hypothesis:
        return Count(0, len(reference))
    edit_count = insertions = 0
    for expected, found in split_into_chunks(reference, hypothesis):
        edits = Levenshtein.editops(expected, found).as_list()
        edit_count += len(edits)
        insertions += [*map(_KIND, edits)].count("insert")
    return Count(edit_count, len(reference), insertions, insertions + len(reference) - len(hypothesis))


def count_unordered_edits(reference: Sequence[Hashable], hypothesis: Sequence[Hashable]) -> Count:
    """`count_edits` under the order that suits the hypothesis best."""
    surplus = len(hypothesis) - len(reference)
    errors = max(len(reference), len(hypothesis)) - shared(reference, hypothesis).total()
    return Count(errors, len(reference), max(surplus, 0), max(-surplus, 0))


def shared(reference: Iterable[Hashable], hypothesis: Iterable[Hashable]) -> Counter:
    """The items that both have, each as many times as both have it."""
    return Counter(reference) & Counter(hypothesis)


def error_rate(references: Iterable[Sequence[Hashable]], hypotheses: Iterable[Sequence[Hashable]]) -> float:
    """All the edits over all the reference items. Lists of words give word error, strings give character error."""
    errors = total = 0
    for reference, hypothesis in zip(references, hypotheses, strict=True):
        errors += sum(Levenshtein.distance(*pair) for pair in split_into_chunks(reference, hypothesis))
        total += len(reference)
    if not total:
        raise InputError("the references are empty, so there is no error rate")
    return errors / total
