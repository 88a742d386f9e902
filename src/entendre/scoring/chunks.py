"""Splitting two long sequences where they align, so that edit distance takes linear time."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

MAX_EXACT_LENGTH = 20_000  # up to this many items, the distance is the true minimum
_WINDOW_LENGTH = 4_000
_ANCHOR_STRIDE = 101
_ANCHOR_SPACING = 1_000  # each cut can cost an edit, so use no more anchors than needed
_ANCHOR_WORDS, _ANCHOR_CHARACTERS = 6, 20

Items = Sequence[Hashable]


def split_into_chunks(reference: Items, hypothesis: Items) -> Iterator[tuple[Items, Items]]:
    """Yield consecutive pairs of slices. The sum of their distances is an upper bound, and nearly always exact."""
    if min(len(reference), len(hypothesis)) <= MAX_EXACT_LENGTH:
        yield reference, hypothesis
        return
    if not isinstance(reference, str):
        reference, hypothesis = tuple(reference), tuple(hypothesis)
    anchors = [(0, 0), *_find_anchors(reference, hypothesis), (len(reference), len(hypothesis))]
    for (reference_start, hypothesis_start), (reference_end, hypothesis_end) in pairwise(anchors):
        yield from _split_by_windows(
            reference[reference_start:reference_end], hypothesis[hypothesis_start:hypothesis_end]
        )


def _find_anchors(reference: Items, hypothesis: Items) -> list[tuple[int, int]]:
    """The longest monotonic chain of n-grams that occur exactly once on each side, as in patience diff."""
    size = _ANCHOR_CHARACTERS if isinstance(reference, str) else _ANCHOR_WORDS
    starts = range(0, len(reference) - size, _ANCHOR_STRIDE)
    occurrences: dict[Items, tuple[list[int], list[int]]] = {reference[i : i + size]: ([], []) for i in starts}
    for side, items in enumerate((reference, hypothesis)):
        for start in range(len(items) - size):
            if found := occurrences.get(items[start : start + size]):
                found[side].append(start + size // 2)
    matches = sorted((left[0], right[0]) for left, right in occurrences.values() if len(left) == len(right) == 1)
    # tails[n] is the index of the match that ends the best chain of length n + 1.
    tails: list[int] = []
    predecessors: list[int] = []
    for index, (_, position) in enumerate(matches):
        length = bisect_left(tails, position, key=lambda tail: matches[tail][1])
        predecessors.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    chain: list[tuple[int, int]] = []
    index = tails[-1] if tails else -1
    while index >= 0:
        if not chain or chain[-1][0] - matches[index][0] >= _ANCHOR_SPACING:
            chain.append(matches[index])
        index = predecessors[index]
    return chain[::-1]


def _split_by_windows(reference: Items, hypothesis: Items) -> Iterator[tuple[Items, Items]]:
    """Without anchors: align one window at a time, and keep the first half of its path."""
    left = right = 0
    while (shorter := min(len(reference) - left, len(hypothesis) - right)) > MAX_EXACT_LENGTH:
        expected = reference[left : left + (len(reference) - left) * _WINDOW_LENGTH // shorter]
        found = hypothesis[right : right + (len(hypothesis) - right) * _WINDOW_LENGTH // shorter]
        half = (len(expected) + len(found)) // 2
        block = next(b for b in Levenshtein.opcodes(expected, found) if b.src_end + b.dest_end >= half)
        yield expected[: block.src_end], found[: block.dest_end]
        left, right = left + block.src_end, right + block.dest_end
    yield reference[left:], hypothesis[right:]
