"""Comparing two systems on the same references."""

from dataclasses import dataclass

import numpy as np

from entendre.errors import InputError
from entendre.scoring.intervals import bootstrap, compute_p_value
from entendre.scoring.scores import Measure, Scores


@dataclass(frozen=True)
class Difference:
    """A second system's metric minus the first's, on the same utterances."""

    first: float
    second: float
    interval: tuple[float, float]  # of the difference, at 95%
    p_value: float  # two-sided, from a paired permutation test


def have_different_rules(first: Scores, second: Scores) -> bool:
    """Whether one system's slots were compared by their values, and the other's by their words."""
    return bool(first.without_values) != bool(second.without_values)


def compare(first: Scores, second: Scores) -> dict[str, Difference]:
    """Compare two systems that were scored on the same references, on every error rate and accuracy."""
    if have_different_rules(first, second):
        raise InputError("only one system states slot values; score both with Conventions(surface_values=True)")
    differences = {}
    for name, measure in first.measures.items():
        if name.endswith("f1"):  # its denominator depends on the system
            continue
        ours, theirs = measure.counts, second.measures.get(name, Measure(measure.counts[:0])).counts
        if not np.array_equal(ours[:, 1], theirs[:, 1]):
            raise InputError("the two systems were not scored on the same utterances")
        gaps = theirs[:, 0] - ours[:, 0], ours[:, 1]
        p_value, (low, high) = compute_p_value(gaps[0]), bootstrap(*gaps)
        if p_value > 0.05:  # on few utterances the bootstrap interval is too narrow, down to a point
            low, high = min(low, 0.0), max(high, 0.0)
        differences[name] = Difference(measure.value, second.measures[name].value, (low, high), p_value)
    return differences
