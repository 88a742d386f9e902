"""From keywords and rows of audio to hits with calibrated scores."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from entendre.align.matching import list_spellable_readings
from entendre.corpus import Row
from entendre.errors import InputError
from entendre.keywords.score_cache import ScoreCache
from entendre.keywords.spotting import KeywordGraph, Match
from entendre.model.model import Model
from entendre.text.normalise import split_written

DEFAULT_THRESHOLD = 0.5
_MIN_SCORE = 1e-6
_MAX_VARIANTS = 16
_CTC_LEAD_S, _CTC_TAIL_S = 0.04, 0.08  # a word's sound extends beyond its first and last spikes
# Logistic regression on `compute_features`; `benchmarks/keywords.py --fit` fits these.
CTC_WEIGHTS = (-6.65, 5.1, -0.56, -0.38)
HMM_WEIGHTS = (-15.19, 6.45, -1.1, 0.0)


@dataclass(frozen=True)
class KeywordHit:
    keyword: str
    start: float  # seconds in the recording
    end: float
    score: float  # an estimate of the probability that the keyword is said here
    features: tuple[float, ...]  # what `score` is computed from


def compute_features(match: Match, symbol_count: int) -> tuple[float, ...]:
    """A short keyword fits by chance, and a long one tolerates a greater cost."""
    return 1.0, float(np.log(symbol_count)), match.cost, match.boundary_cost


class KeywordSearch:
    """Only the model's acoustic part is used, so a keyword need not be in its vocabulary."""

    def __init__(self, model: Model, keywords: Sequence[str]) -> None:
        self._cache, self._frame_s = ScoreCache(model), model.acoustic.frame_s
        self._is_ctc = model.acoustic.units.topology.blank is not None
        self._graphs = {keyword: _build_graphs(model, keyword) for keyword in keywords}

    def find_hits(self, row: Row, threshold: float = DEFAULT_THRESHOLD) -> list[KeywordHit]:
        """The hits in a row's audio with a score of at least `threshold`, in order of time."""
        hits: list[KeywordHit] = []
        for start_s, scores in self._cache.read_segments(row):
            for keyword in self._graphs:
                hits += _drop_overlapping(list(self._list_hits(keyword, start_s, scores, threshold)))
        return sorted(hits, key=lambda hit: hit.start)

    def _list_hits(self, keyword: str, start_s: float, scores: np.ndarray, threshold: float) -> Iterator[KeywordHit]:
        weights, lead_s, tail_s = (CTC_WEIGHTS, _CTC_LEAD_S, _CTC_TAIL_S) if self._is_ctc else (HMM_WEIGHTS, 0, 0)
        min_logit = float(np.log(max(threshold, _MIN_SCORE) / max(1 - threshold, _MIN_SCORE)))
        for graph in self._graphs[keyword]:
            max_logit = np.dot(weights, compute_features(Match(0, 0, 0.0, 0.0), graph.symbol_count))
            for match in graph.find_matches(scores, max_cost=(min_logit - max_logit) / weights[2]):
                features = compute_features(match, graph.symbol_count)
                start = max(match.first_frame * self._frame_s - lead_s, 0)
                end = min(match.stop_frame * self._frame_s + tail_s, len(scores) * self._frame_s)
                score = float(1 / (1 + np.exp(-np.dot(weights, features))))
                if score >= threshold:
                    yield KeywordHit(keyword, round(start_s + start, 3), round(start_s + end, 3), score, features)


def _build_graphs(model: Model, keyword: str) -> list[KeywordGraph]:
    """A graph for each reading and pronunciation."""
    units, language = model.acoustic.units, model.settings.language
    readings = [list_spellable_readings(word, units, language) for word in split_written(keyword, language)]
    if not readings or not all(readings):
        raise InputError(f"the model cannot spell the keyword {keyword!r}; write it as the model's transcripts would")
    variants = (
        spellings
        for reading in product(*readings)
        for spellings in product(*(units.spell(word) for words in reading for word in words))
    )
    return [
        KeywordGraph(variant, units.topology, model.acoustic.frame_s) for variant in islice(variants, _MAX_VARIANTS)
    ]


def _drop_overlapping(hits: list[KeywordHit]) -> list[KeywordHit]:
    """Of hits that share most of their time, keep the best."""
    kept: list[KeywordHit] = []
    for hit in sorted(hits, key=lambda hit: -hit.score):
        if not any(other.start < (hit.start + hit.end) / 2 < other.end for other in kept):
            kept.append(hit)
    return kept
