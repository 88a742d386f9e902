"""Correcting the tagger's span boundaries with what the domain knows about each slot."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from entendre.nlu.statistical.slot_lexicon import Matches
from entendre.nlu.statistical.slot_tagger import SlotTagging
from entendre.text.clitics import is_clitic
from entendre.text.tags import Span

_MIN_RELABEL_PROBABILITY, _MIN_ANSWER_RELABEL_PROBABILITY = 0.1, 0.003


@dataclass(frozen=True)
class SpanRefiner:
    words: Sequence[str]
    matches: Matches
    closed_slots: Collection[str]  # those that take listed values only
    carrier_words: Collection[str]
    repeatable_slots: Collection[str]
    separator_words: Collection[str]  # conjunctions and correction markers, which keep two values of a slot apart
    is_answer: bool  # it has little context, so a list that matches outweighs the tagger's choice of slot

    def refine_spans(self, tagging: SlotTagging) -> list[Span]:
        tagging = tagging._replace(spans=self._merge_fragments(tagging))
        refined: list[Span] = []
        for span in tagging.spans:
            if refined and span.end <= refined[-1].end:
                continue
            span = span._replace(start=max(span.start, refined[-1].end if refined else 0))
            if span.name in self.closed_slots:
                span = self._snap_to_match(span, tagging, refined)
            if refined and self._is_continuation(refined[-1], span):
                span = span._replace(start=refined.pop().start)
            refined.append(span)
        return refined

    def _merge_fragments(self, tagging: SlotTagging) -> list[Span]:
        """Join a run of adjacent spans that together are one listed value, such as the digits of a code."""
        runs: list[list[Span]] = []
        for span in tagging.spans:
            if runs and runs[-1][-1].end == span.start and {runs[-1][-1].name, span.name} <= set(self.closed_slots):
                runs[-1].append(span)
            else:
                runs.append([span])
        merged = []
        for run in runs:
            whole = Span(run[0].name, run[0].start, run[-1].end)
            names = [slot for slot in self._rank_slots(whole, tagging) if whole[1:] in self.matches[slot]]
            merged += [whole._replace(name=names[0])] if names and len(run) > 1 else run
        return merged

    def _rank_slots(self, span: Span, tagging: SlotTagging) -> list[str]:
        """The slots that `span` may hold, the likeliest first."""
        scores = {slot: own[span.start : span.end].mean() for slot, own in tagging.probabilities.items()}
        minimum = _MIN_ANSWER_RELABEL_PROBABILITY if self.is_answer else _MIN_RELABEL_PROBABILITY
        plausible = [slot for slot in scores if scores[slot] >= minimum]
        return sorted({span.name, *plausible}, key=lambda slot: (-scores[slot], slot))

    def _snap_to_match(self, span: Span, tagging: SlotTagging, earlier: list[Span]) -> Span:
        """The longest listed value that overlaps `span`, if it leaves out only carrier words.

        So "two hundred" is never cut down to the "two" of a range that ends at 100.
        """
        lower = earlier[-1].end if earlier else 0
        later = (own.start for own in tagging.spans if own.start >= span.end and self._is_other_value(own, span))
        upper = next(later, len(self.words))
        candidates = [
            (slot == span.name, end - start, -rank, Span(slot, start, end))
            for rank, slot in enumerate(self._rank_slots(span, tagging))
            for start, end in self.matches[slot]
            if lower <= start < span.end and span.start < end <= upper
            if all(map(self._is_removable, [*range(span.start, start), *range(end, span.end)]))
        ]
        return max(candidates)[-1] if candidates else span

    def _is_other_value(self, other: Span, span: Span) -> bool:
        """Whether `other` is a slot of its own, as opposed to a fragment of the value that `span` begins."""
        if other.name == span.name:
            return False
        return other.name not in self.closed_slots or (other.start, other.end) in self.matches[other.name]

    def _is_continuation(self, previous: Span, span: Span) -> bool:
        """Whether two spans of one slot are one value that the tagger split, such as "quarter to eight"."""
        gap = self.words[previous.end : span.start]
        if previous.name != span.name or len(gap) > 1 or any(word in self.separator_words for word in gap):
            return False
        if span.name in self.repeatable_slots:
            return False
        # Two adjacent values of a list, as in "twenty ... five", are one unlisted value unless one repeats the other.
        is_repetition = self.words[previous.start : previous.end] == self.words[span.start : span.end]
        return not is_repetition and not (gap and span.name in self.closed_slots)

    def _is_removable(self, index: int) -> bool:
        """Whether a word at the edge of a span is a carrier word, a clitic, or a stutter that is no value itself."""
        word = self.words[index]
        is_stutter = word in self.words[index + 1 : index + 2]
        is_value = is_stutter and any((index, index + 1) in spans for spans in self.matches.values())
        return word in self.carrier_words or is_clitic(word) or (is_stutter and not is_value)
