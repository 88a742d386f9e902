"""Roughly where in the text each moment of the recording is, in time and memory close to linear."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

_MAX_PAIRS = 1_000_000


def find_anchors(heard: str, written: str) -> list[tuple[int, int]]:
    """Pairs of positions, both rising, at which the two strings have a run of symbols in common.

    Some are chance matches. They do no harm, because they can only lie between true ones.
    """
    length = max(4, round(math.log10(len(written) + 1) + 1.5))  # a longer text needs longer runs to beat chance
    in_heard = defaultdict(list)
    for position in range(len(heard) - length, -1, -1):
        in_heard[heard[position : position + length]].append(position)
    shared = [position for position in range(len(written)) if written[position : position + length] in in_heard]
    runs = [written[position : position + length] for position in shared]
    rare = _rarest({run: count * len(in_heard[run]) for run, count in Counter(runs).items()})
    # The heard positions of a run fall, so a rising chain holds at most one for each written position.
    pairs = [
        (place, position) for position, run in zip(shared, runs, strict=True) if run in rare for place in in_heard[run]
    ]
    return [pairs[index] for index in longest_rising_chain([place for place, _ in pairs])]


def _rarest(pair_counts: dict[str, int]) -> set[str]:
    """The runs that make the fewest pairs, up to a fixed number of pairs in all."""
    rare, total = set(), 0
    for run in sorted(pair_counts, key=pair_counts.__getitem__):
        total += pair_counts[run]
        if total > _MAX_PAIRS:
            break
        rare.add(run)
    return rare


def longest_rising_chain(values: Sequence[int]) -> list[int]:
    """The indices of a longest strictly increasing subsequence, by patience sorting."""
    lowest_ends: list[int] = []  # of the chains of each length
    last_indices: list[int] = []
    previous = []
    for index, value in enumerate(values):
        length = bisect_left(lowest_ends, value)
        previous.append(last_indices[length - 1] if length else -1)
        lowest_ends[length : length + 1], last_indices[length : length + 1] = [value], [index]
    chain = last_indices[-1:]
    while chain and previous[chain[-1]] >= 0:
        chain.append(previous[chain[-1]])
    return chain[::-1]
