"""Self-corrections and restarts: finding the sentence that the speaker finally meant.

In "fifty, sorry, fifteen dollars", "fifty" is the reparandum, "sorry" the marker and "fifteen" the repair. Each
candidate edit is cut from the encoder output and then interpreted and verified like any other utterance.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import accumulate
from typing import NamedTuple, TypeVar

from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Interpretation
from entendre.records import Result, Slot, Word
from entendre.text.locale import Locale
from entendre.text.phrases import find_phrases

_MAX_WORDS = 40  # of an utterance that is searched for repairs
_MAX_REPARANDUM_WORDS = 5  # unless the repair repeats the reparandum's first word
_MAX_MARKERS = 2
_MIN_PAUSE_S = 0.1  # tells "milk, no, cream" from "milk, no cream"

WordRanges = tuple[tuple[int, int], ...]  # the parts of a transcript that an edit keeps, in their new order
_Timed = TypeVar("_Timed", Word, Slot)


class _Marker(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class RepairFinder:
    output: EncoderOutput
    locale: Locale
    interpret: Callable[[EncoderOutput], Interpretation]

    @property
    def _texts(self) -> list[str]:
        return [word.text for word in self.output.transcript]

    def find_markers(self) -> list[_Marker]:
        """Runs of correction markers and fillers, such as "no, uh, sorry", with words on both sides."""
        texts, runs = self._texts, list[_Marker]()
        negating = {index for span in find_phrases(texts, self.locale.negating_phrases) for index in range(*span)}
        for start, end in find_phrases(texts, self.locale.correction_markers + self.locale.fillers):
            if start in negating:
                continue
            runs.append(_Marker(runs.pop().start if runs and runs[-1].end == start else start, end))
        inner = (run for run in runs if run.start > 0 and run.end < len(texts))
        return [run for run in inner if not set(texts[run.start : run.end]).issubset(self.locale.fillers)]

    def may_correct(self, whole: Interpretation) -> bool:
        """In an utterance that is accepted as it is, a marker counts only in a slot, after one, or before a restart."""
        texts, words = self._texts, self.output.transcript
        return not whole.result.intent or any(
            texts[marker.end] in texts[: marker.start]
            or any(
                self._holds(slot, word)
                for slot in whole.result.slots
                for word in words[max(marker.start - 2, 0) : marker.end]
            )
            for marker in self.find_markers()
        )

    def find_correction(self, remaining_markers: int = _MAX_MARKERS) -> Interpretation | None:
        """The accepted reading that applies a marked correction and keeps the most words."""
        if len(self._texts) > _MAX_WORDS or not (markers := self.find_markers()) or len(markers) > remaining_markers:
            return None
        marker, fallback = markers[-1], None

        @cache
        def interpret_edit(ranges: WordRanges) -> Interpretation:
            return self._interpret_edit(ranges, remaining_markers - 1)

        for first, last in self._list_reparanda(marker):
            ranges = ((0, first), (marker.end, len(self._texts)), (last, marker.start))
            edited = interpret_edit(ranges)
            slot_names = [slot.name for slot in edited.result.slots]
            if not edited.result.intent or len(set(slot_names)) < len(slot_names):
                continue
            if not self._is_plausible(edited.result, first, last, marker, interpret_edit):
                continue
            # "six thirty, no, seven" replaces the whole time, and only "six thirty, no, forty five" a part of it.
            if not any(self._spans_marker(slot, marker) for slot in edited.result.slots):
                return edited
            fallback = fallback or edited
        return fallback

    def find_restart(self) -> Interpretation | None:
        """An unmarked restart repeats the abandoned words with at most one change: "turn on the, turn off the"."""
        texts, words = self._texts, self.output.transcript
        for first in range(len(texts) if len(texts) <= _MAX_WORDS else 0):
            for second in range(first + 1, min(first + _MAX_REPARANDUM_WORDS + 1, len(texts))):
                abandoned = [text for text in texts[first:second] if text not in self.locale.fillers]
                pairs = zip(abandoned, texts[second:], strict=False)
                # A word that was broken off is a prefix of its repetition, or is heard as a longer one.
                change_count = sum(not (old.startswith(new) or new.startswith(old)) for old, new in pairs)
                if texts[first] != texts[second] or change_count > 1 or self._has_negation(first, second):
                    continue
                edited = self._interpret_edit(((0, first), (second, len(texts))), 0)
                # A repetition inside a slot is a part of its value, as in "one one two".
                if edited.result.intent and not any(self._holds(slot, words[second]) for slot in edited.result.slots):
                    return edited
        return None

    def _list_reparanda(self, marker: _Marker) -> list[tuple[int, int]]:
        """The word ranges that the repair may replace, shortest first. Only a short repair reaches back."""
        texts = self._texts
        candidates = []
        reaches_back = len(texts) - marker.end <= _MAX_REPARANDUM_WORDS
        slot_ranges = self._find_slot_ranges(marker.start) if reaches_back else []
        for first in range(marker.start):
            is_restart = texts[first] == texts[marker.end]
            if first == 0 or is_restart or marker.start - first <= _MAX_REPARANDUM_WORDS:
                candidates.append((first, marker.start))
            # The repair may repeat words on either side of the slot that it replaces.
            for start, end in slot_ranges:
                if first == start or (is_restart and start - 3 <= first < start):
                    lasts = (end, end + 1) if texts[end : end + 1] == texts[-1:] else (end,)
                    candidates += [(first, last) for last in lasts if last < marker.start]
        allowed = (span for span in candidates if not self._has_negation(*span) or span == (0, marker.start))
        return sorted(set(allowed), key=lambda span: (span[1] - span[0], -span[0]))

    def _is_plausible(
        self, edited: Result, first: int, last: int, marker: _Marker, interpret: Callable[[WordRanges], Interpretation]
    ) -> bool:
        """A repair repeats the reparandum's first word, starts afresh, or replaces it like for like."""
        texts, words = self._texts, self.output.transcript
        if texts[first] == texts[marker.end] and len(texts) - marker.end > 1:
            return True
        slot_names = sorted(slot.name for slot in edited.slots)
        if last < marker.start:
            original_ranges: list[WordRanges] = [((0, marker.start),)]
        else:
            repair_ends = range(marker.end + 1, min(marker.end + _MAX_REPARANDUM_WORDS, len(texts)) + 1)
            original_ranges = [((0, marker.start), (end, len(texts))) for end in repair_ends]
        originals = [result for ranges in original_ranges if (result := interpret(ranges).result).intent]
        is_like_for_like = any(sorted(slot.name for slot in own.slots) == slot_names for own in originals)
        if not set(texts[marker.start : marker.end]).issubset(self.locale.negations):
            # The reparandum may be a slip that fits no sentence, or the repair a sentence of its own.
            return is_like_for_like or not originals or first == 0
        if self.output.has_pause(marker.end, _MIN_PAUSE_S):
            return is_like_for_like or first == 0
        # A bare "no" may negate an optional item that follows it: "coffee with milk no cream".
        names_item = any(isinstance(own.value, str) and self._holds(own, words[-1]) for own in edited.slots)
        is_optional = names_item and any(interpret(((0, end),)).result.intent for end in (first, first - 1) if end > 0)
        return is_like_for_like and not is_optional

    def _find_slot_ranges(self, word_count: int) -> list[tuple[int, int]]:
        """The word range of each slot in the first `word_count` words."""
        words = self.output.transcript[:word_count]
        slots = self._interpret_edit(((0, word_count),), 0).result.slots
        indices = [[index for index, word in enumerate(words) if self._holds(slot, word)] for slot in slots]
        ranges = {(own[0], own[-1] + 1): slot for own, slot in zip(indices, slots, strict=True) if own}
        # Adjacent numbers are one phrase, whose end a repair of its start does not keep: "six thirty, no, seven".
        number_starts = {start for (start, _), slot in ranges.items() if isinstance(slot.value, int | float)}
        return [(start, end) for start, end in ranges if not {start, end} <= number_starts]

    def _interpret_edit(self, ranges: WordRanges, remaining_markers: int) -> Interpretation:
        """The interpretation of the kept words alone, with the times of the unedited output."""
        parts = [self.output.select_words(first, last) for first, last in ranges if first < last]
        offsets = [0.0, *accumulate(part.duration_s for part in parts)]
        moved = (part.move(offset) for part, offset in zip(parts, offsets, strict=False))
        spliced = reduce(lambda first, second: first.concatenate(second), moved)
        edited = self.interpret(spliced)
        if remaining_markers and (finder := replace(self, output=spliced)).find_markers():
            edited = finder.find_correction(remaining_markers) or edited

        def restore_time(time_s: float, is_end: bool) -> float:
            index = max(sum(offset < time_s + (-1e-6 if is_end else 1e-6) for offset in offsets[:-1]) - 1, 0)
            return time_s - offsets[index] + parts[index].start_s - self.output.start_s

        def restore_times(item: _Timed) -> _Timed:
            if item.start is None or item.end is None:
                return item
            start, end = restore_time(item.start, False), restore_time(item.end, True)
            return replace(item, start=start, end=end if end > start else start + item.end - item.start)

        words, slots = tuple(map(restore_times, edited.result.words)), tuple(map(restore_times, edited.result.slots))
        return Interpretation(
            replace(edited.result, words=words, slots=slots), self.output, edited.hypothesis, is_repaired=True
        )

    def _spans_marker(self, slot: Slot, marker: _Marker) -> bool:
        return self._holds(slot, self.output.transcript[marker.start])

    def _has_negation(self, first: int, last: int) -> bool:
        return not set(self._texts[first:last]).isdisjoint(
            set(self.locale.negations) - set(self.locale.correction_markers)
        )

    @staticmethod
    def _holds(slot: Slot, word: Word) -> bool:
        middle = ((word.start or 0) + (word.end or 0)) / 2
        return slot.start is not None and slot.start <= middle <= (slot.end or 0)


def find_retraction(words: Sequence[Word], locale: Locale) -> int | None:
    """The index at which a final retraction starts, as in "..., no, forget that order"."""
    texts = [word.text for word in words]
    for start, end in find_phrases(texts, locale.retractions):
        if start and len([text for text in texts[end:] if text not in locale.politeness_phrases]) <= 2:
            while start > 1 and texts[start - 1] in (*locale.correction_markers, *locale.fillers):
                start -= 1
            return start
    return None
