"""Scoring a corpus."""

import heapq
import logging
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np

from entendre.corpus import Row
from entendre.corpus.alphabet import infer_language
from entendre.errors import InputError
from entendre.records import Result
from entendre.scoring.conventions import CONVENTIONS, Conventions
from entendre.scoring.edits import shared
from entendre.scoring.intervals import bootstrap, wilson
from entendre.scoring.matching import match_rows
from entendre.scoring.utterance import UtteranceScore, score_utterance

_log = logging.getLogger(__name__)

# Every metric in the order of printing, with what a corpus's references must have for it to mean anything.
_NEEDS = {
    "word_error_rate": {"text"},
    "character_error_rate": {"text"},
    "character_error_rate_with_spaces": {"text"},
    "word_error_rate_without_tones": {"tones"},
    "character_error_rate_without_tones": {"tones"},
    "concept_error_rate": {"concepts"},
    "concept_value_error_rate": {"concepts"},
    "command_accuracy": {"concepts", "intents"},
    "intent_accuracy": {"intents"},
    "slot_f1": {"concepts"},
    "slu_f1": {"concepts"},
}
_CONTRACT = "word_error_rate character_error_rate concept_error_rate concept_value_error_rate command_accuracy"
_WORST_KEPT = 50


@dataclass(frozen=True)
class Measure:
    """One metric over a corpus. `counts` has an `edits.Count` per utterance, in an order that the references fix."""

    counts: np.ndarray
    is_accuracy: bool = False
    positions: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # of those utterances among the references

    @property
    def value(self) -> float:
        part, whole = self.counts[:, :2].sum(axis=0, dtype=float)
        return float(part / whole)

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval."""
        if self.is_accuracy:
            return wilson(self.value * len(self.counts), len(self.counts))
        return bootstrap(self.counts[:, 0], self.counts[:, 1])

    @property
    def edits(self) -> dict[str, int]:
        """What an error rate is made of."""
        errors, total, inserted, deleted = (round(column) for column in self.counts.sum(axis=0, dtype=float))
        substituted = errors - inserted - deleted
        return {"substitutions": substituted, "insertions": inserted, "deletions": deleted, "reference_length": total}


@dataclass
class ConceptScore:
    """How often a concept was expected and found, and how often with the right name and the right value."""

    expected: int = 0
    found: int = 0
    right_name: int = 0
    right_value: int = 0

    @property
    def f1(self) -> float:
        return 2 * self.right_value / (self.expected + self.found)


@dataclass(frozen=True)
class Scores:
    """A system's scores. `measures` holds only the metrics that the references can give."""

    utterances: int
    measures: dict[str, Measure]
    concepts: dict[str, ConceptScore]
    worst: list[UtteranceScore]  # the utterances with the most errors, worst first
    missing: list[str]  # ids of references that have no hypothesis
    unexpected: list[str]  # ids of hypotheses that have no reference
    groups: dict[str, dict[str, list[int]]] = field(default_factory=dict)  # references' positions by speaker, channel
    without_values: int = 0  # hypotheses that were compared by their words, because they state no slot values

    def get(self, metric: str) -> float | None:
        """A metric's value by its name in `to_dict`, or None if the references cannot give it."""
        return self.measures[metric].value if metric in self.measures else None

    def group_by(self, key: str) -> dict[str, dict[str, float]]:
        """The utterance count and the metrics of each "speaker" or "channel" of the references."""
        table: dict[str, dict[str, float]] = {}
        for name, positions in sorted(self.groups.get(key, {}).items()):
            table[name] = {"utterances": len(positions)}
            for metric, measure in self.measures.items():
                indices = np.searchsorted(measure.positions, positions).clip(max=len(measure.positions) - 1)
                counts = measure.counts[indices[measure.positions[indices] == positions]]
                if counts[:, 1].any():
                    table[name][metric] = Measure(counts).value
        return table

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Rates are fractions."""
        return {
            "utterances": self.utterances,
            **dict.fromkeys(_CONTRACT.split()),
            **{name: measure.value for name, measure in self.measures.items()},
            "intervals": {name: list(measure.interval) for name, measure in self.measures.items()},
            "edits": {name: measure.edits for name, measure in self.measures.items() if "error_rate" in name},
            "concepts": {name: {**asdict(concept), "f1": concept.f1} for name, concept in self.concepts.items()},
            "missing": self.missing,
            "unexpected": self.unexpected,
        }


def score(
    references: Iterable[Row],
    hypotheses: Iterable[Row | Result],
    conventions: Conventions = CONVENTIONS["default"],
    each: Callable[[UtteranceScore], object] | None = None,
) -> Scores:
    """Match hypotheses to references by id or time, and score them. `each` is handed every utterance's own score."""
    if not conventions.exact:
        language, references = infer_language(references, conventions.language, conventions.alphabet)
        conventions = replace(conventions, language=language)
    tally = _Tally()
    missing: list[str] = []
    unexpected: list[str] = []
    for position, reference, hypothesis in match_rows(references, hypotheses, unexpected, conventions.ignore_gaps):
        if hypothesis is None:
            missing.append(reference.id)
        if hypothesis is not None or not conventions.skip_missing:
            tally.add(position, scored := score_utterance(reference, hypothesis, conventions))
            if each:
                each(scored)
    _warn(
        missing, f"references without a hypothesis, {'left out' if conventions.skip_missing else 'counted as errors'}"
    )
    _warn(unexpected, "hypotheses without a reference, left out")
    if conventions.normalised_values:
        _warn(tally.without_values, "hypotheses that state no slot values, so their words are compared instead")
    if not (measures := tally.measures()):
        raise InputError("nothing to score: the references have no text, intent or slots")
    concepts = dict(sorted(tally.concepts.items())) if "slot_f1" in measures else {}
    worst = [scored for *_, scored in sorted(tally.worst, reverse=True)]
    return Scores(
        tally.utterances, measures, concepts, worst, missing, unexpected, tally.groups, len(tally.without_values)
    )


def _warn(ids: list[str], what: str) -> None:
    if ids:
        _log.warning("%s: %d (%s%s)", what, len(ids), ", ".join(ids[:5]), ", ..." * (len(ids) > 5))


@dataclass
class _Tally:
    utterances: int = 0
    has: set[str] = field(default_factory=set)
    # The counts of the utterances that give the same metrics, end to end. The flag tells whether their references say
    # anything of meaning, or are only transcripts without tags.
    counts: dict[tuple[bool, tuple[str, ...]], array] = field(default_factory=lambda: defaultdict(lambda: array("f")))
    concepts: dict[str, ConceptScore] = field(default_factory=lambda: defaultdict(ConceptScore))
    worst: list[tuple[tuple[float, ...], int, UtteranceScore]] = field(default_factory=list)
    positions: dict[tuple[bool, tuple[str, ...]], array] = field(
        default_factory=lambda: defaultdict(lambda: array("q"))
    )
    groups: dict[str, dict[str, list[int]]] = field(default_factory=lambda: {"speaker": {}, "channel": {}})
    without_values: list[str] = field(default_factory=list)

    def add(self, position: int, scored: UtteranceScore) -> None:
        reference = scored.reference
        self.without_values += [reference.id] * scored.lacks_values
        channel = reference.channel_name or reference.channel
        for key, group in (("speaker", reference.speaker), ("channel", channel)):
            self.groups[key].setdefault("" if group is None else str(group), []).append(position)
        self.utterances += 1
        for name, present in (("tags", scored.tagged), ("tones", scored.toned), ("concepts", scored.expected)):
            if present:
                self.has.add(name)
        labelled = scored.tagged or reference.slots is not None or reference.states_intent
        self.counts[labelled, tuple(scored.counts)].fromlist([*chain.from_iterable(scored.counts.values())])
        self.positions[labelled, tuple(scored.counts)].append(position)
        if scored.expected or scored.found:
            self._add_concepts(scored)
        if any(errors := scored.errors):
            keep = heapq.heappush if len(self.worst) < _WORST_KEPT else heapq.heappushpop
            keep(self.worst, (errors, -position, scored))

    def _add_concepts(self, scored: UtteranceScore) -> None:
        expected, found = (Counter(name for name, _ in side) for side in (scored.expected, scored.found))
        for name in expected | found:
            concept = self.concepts[name]
            concept.expected += expected[name]
            concept.found += found[name]
            concept.right_name += min(expected[name], found[name])
        for (name, _), count in shared(scored.expected, scored.found).items():
            self.concepts[name].right_value += count

    def measures(self) -> dict[str, Measure]:
        tables, positions = defaultdict(list), defaultdict(list)
        for (labelled, names), counts in self.counts.items():
            for index, name in enumerate(names):
                # Only in a corpus that uses tags does a transcript without any mean "no concepts".
                if labelled or "tags" in self.has or "concepts" not in _NEEDS[name]:
                    tables[name].append(np.frombuffer(counts, np.float32).reshape(-1, len(names), 4)[:, index])
                    positions[name].append(self.positions[labelled, names])
        has = self.has | {"text"} | ({"intents"} if "intent_accuracy" in tables else set())
        return {
            name: _build_measure(name, np.concatenate(tables[name]), np.concatenate(positions[name]))
            for name, needs in _NEEDS.items()
            if needs & has and any(table[:, 1].any() for table in tables[name])
        }


def _build_measure(name: str, counts: np.ndarray, positions: np.ndarray) -> Measure:
    order = np.argsort(positions)
    return Measure(counts[order], name.endswith("accuracy"), positions[order])
