"""Redistributing a recording's hypothesis words over its reference segments."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

from rapidfuzz.distance import Levenshtein

from entendre.corpus import Row, SlotLabel
from entendre.records import Result
from entendre.scoring.chunks import split_into_chunks
from entendre.text.normalise import plain_words
from entendre.text.tags import Span, format_tagged, parse_tagged, with_tags, words_and_spans

Hypothesis = Row | Result

_DISTANT_S = 1.0


@dataclass
class _MergedHypothesis:
    words: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    slots: list[SlotLabel] = field(default_factory=list)
    intent_votes: Counter[str] = field(default_factory=Counter)

    def to_row(self, reference: Row) -> Row:
        intent = next((name for name, _ in self.intent_votes.most_common(1)), None)
        text = format_tagged(with_tags(self.words, self.spans))
        return Row(id=reference.id, text=text, intent=intent, slots=self.slots or None)


def get_word_times(hypothesis: Hypothesis) -> list[float]:
    """The midpoint of each word, or nothing unless all have times."""
    words = hypothesis.words if isinstance(hypothesis, Result) else hypothesis.user_fields.get("words")
    times = [_get_midpoint(word) for word in words] if isinstance(words, list | tuple) else []
    return [] if None in times else [time for time in times if time is not None]


def _get_midpoint(item: Any) -> float | None:
    start, end = (item.get(key) if isinstance(item, dict) else getattr(item, key, None) for key in ("start", "end"))
    return (start + end) / 2 if isinstance(start, int | float) and isinstance(end, int | float) else None


def resegment(
    references: Sequence[Row], hypotheses: Sequence[Hypothesis], unexpected: list[str], ignore_gaps: bool
) -> tuple[list[Row], int]:
    """One hypothesis for each reference of a recording, and the number of words that are far from all of them."""
    merged = [_MergedHypothesis() for _ in references]
    by_channel: dict[tuple[int | None, str | None], list[Hypothesis]] = defaultdict(list)
    for hypothesis in hypotheses:
        by_channel[getattr(hypothesis, "channel", None), getattr(hypothesis, "channel_name", None)].append(hypothesis)
    by_references: dict[tuple[int, ...], list[Hypothesis]] = defaultdict(list)
    for (channel, name), group in by_channel.items():
        indices = [index for index, row in enumerate(references) if name and row.channel_name == name] or [
            index for index, row in enumerate(references) if channel is None or row.channel in (None, channel)
        ]
        by_references[tuple(sorted(indices, key=lambda index: references[index].start or 0.0))] += group
    unexpected += [hypothesis.id for hypothesis in by_references.pop((), [])]
    distant_count = 0
    for selected, group in by_references.items():
        group.sort(key=lambda hypothesis: hypothesis.start or 0.0)
        distant_count += _distribute_words(
            [references[i] for i in selected], group, [merged[i] for i in selected], ignore_gaps
        )
    return [hypothesis.to_row(row) for hypothesis, row in zip(merged, references, strict=True)], distant_count


def _distribute_words(
    references: list[Row], hypotheses: list[Hypothesis], merged: list[_MergedHypothesis], ignore_gaps: bool
) -> int:
    merged = [*merged, _MergedHypothesis()]  # the last one is discarded
    parsed = [_parse_words(hypothesis) for hypothesis in hypotheses]
    words = [word for own_words, _ in parsed for word in own_words]
    word_times = [_find_times(hypothesis, len(own)) for hypothesis, (own, _) in zip(hypotheses, parsed, strict=True)]
    times = [time for own_times in word_times for time in own_times]
    distant_count = 0
    if len(times) == len(words) and all(row.start is not None or row.stop is not None for row in references):
        timeline = _ReferenceTimeline(references)
        located = [timeline.find_segment(time, word) for time, word in zip(times, words, strict=True)]
        targets = [-1 if ignore_gaps and distance > _DISTANT_S else index for index, distance in located]
        distant_count = sum(distance > _DISTANT_S for _, distance in located)
    else:
        targets = _align_to_references(references, words) if len(references) > 1 else [0] * len(words)
    offset = 0
    for hypothesis, (own_words, spans), own_times in zip(hypotheses, parsed, word_times, strict=True):
        own_targets = targets[offset : (offset := offset + len(own_words))]
        for name, start, end in spans:  # a concept stays whole, in the segment of its first word
            if start < end:
                own_targets[start:end] = [own_targets[start]] * (end - start)
                merged_start = len(merged[own_targets[start]].words) + own_targets[:start].count(own_targets[start])
                merged[own_targets[start]].spans.append(Span(name, merged_start, merged_start + end - start))
        for word, target in zip(own_words, own_targets, strict=True):
            merged[target].words.append(word)
            merged[target].intent_votes.update([hypothesis.intent] if hypothesis.intent else [])
        main_target = Counter(own_targets or [0]).most_common(1)[0][0]
        for slot in hypothesis.slots or ():
            time = _get_midpoint(slot) if own_times else None
            target = main_target if time is None else own_targets[max(bisect_right(own_times, time) - 1, 0)]
            label = (
                slot if isinstance(slot, SlotLabel) else SlotLabel(name=slot.name, value=slot.value, heard=slot.heard)
            )
            merged[target].slots.append(label)
    return distant_count


def _parse_words(row: Hypothesis) -> tuple[list[str], list[Span]]:
    if isinstance(row, Result):
        return row.text.split(), []
    return words_and_spans(parse_tagged(row.text or "", strict=False))


def _find_times(hypothesis: Hypothesis, word_count: int) -> list[float]:
    if len(times := get_word_times(hypothesis)) == word_count:
        return times
    end = hypothesis.stop if isinstance(hypothesis, Row) else hypothesis.end
    return (
        [(hypothesis.start + end) / 2] if word_count == 1 and hypothesis.start is not None and end is not None else []
    )


class _ReferenceTimeline:
    """Reference segments in order of their start."""

    def __init__(self, references: list[Row]) -> None:
        self._starts = [row.start or 0.0 for row in references]
        self._ends = [row.stop or math.inf for row in references]
        self._latest_ends = list(accumulate(((end, index) for index, end in enumerate(self._ends)), max))
        self._vocabularies = [set(plain_words(row.text or "")) for row in references]

    def find_segment(self, time: float, word: str) -> tuple[int, float]:
        """The nearest segment's index and distance. Of overlapping segments, one that has the word is preferred."""
        count = bisect_right(self._starts, time)
        latest_end, latest = self._latest_ends[count - 1] if count else (-math.inf, 0)
        if latest_end < time:
            next_start = self._starts[count] if count < len(self._starts) else math.inf
            return (latest, time - latest_end) if time - latest_end <= next_start - time else (count, next_start - time)
        # More simultaneous speakers than this are not told apart.
        containing = [
            index for index in (*range(count - 1, max(count - 9, -1), -1), latest) if self._ends[index] >= time
        ]
        return max(containing, key=lambda index: self._vocabularies[index].issuperset(plain_words(word))), 0.0


def _align_to_references(references: list[Row], words: list[str]) -> list[int]:
    """Without times: each word's reference index under a minimum edit distance alignment."""
    indexed = [(index, word) for index, row in enumerate(references) for word in _parse_words(row)[0]]
    expected, found = ([" ".join(plain_words(word)) for word in side] for side in ([w for _, w in indexed], words))
    if not indexed:
        return [0] * len(words)
    return [indexed[min(position, len(indexed) - 1)][0] for position in _list_aligned_positions(expected, found)]


def _list_aligned_positions(reference: list[str], hypothesis: list[str]) -> Iterator[int]:
    offset = 0
    for expected, found in split_into_chunks(reference, hypothesis):
        for block in Levenshtein.opcodes(expected, found):
            for step in range(block.dest_end - block.dest_start):
                yield offset + block.src_start + step * (block.tag != "insert")
        offset += len(expected)
