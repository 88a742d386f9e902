"""Cutting an utterance into the commands that it holds."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from entendre.nlu.encoder_output import EncoderOutput
from entendre.nlu.hypothesis import Interpretation
from entendre.text.locale import Locale
from entendre.text.phrases import find_phrases

_MIN_PAUSE_S = 0.3  # sets two commands apart where no conjunction does
_MIN_OPEN_COMMAND_WORDS = 2
_MAX_CUT_CANDIDATES = 8

Interpret = Callable[[EncoderOutput], Interpretation]


def split_at_boundaries(
    output: EncoderOutput, boundaries: Sequence[float], locale: Locale, interpret: Interpret
) -> list[Interpretation]:
    """The commands between the times in `boundaries`, or none unless every part is a command.

    The parts hold every word except conjunctions, so that verifying each part verifies the whole.
    """
    if output.transcribes_words:
        parts = [output.select_words(*span) for span in _find_word_ranges(output, boundaries, locale)]
    else:
        parts = [output.select(*span) for span in zip([0, *boundaries], [*boundaries, None], strict=True)]
    commands = [interpret(part) for part in parts]
    return commands if all(command.result.intent for command in commands) else []


def split_at_conjunctions(output: EncoderOutput, locale: Locale, interpret: Interpret) -> list[Interpretation]:
    """For a classifier, which reads any words as one command: the commands that conjunctions or pauses separate."""
    words = output.transcript
    cuts = list(find_phrases([word.text for word in words], locale.conjunctions))
    adjacent = {index for cut in cuts for index in cut}
    pauses = (index for index in range(1, len(words)) if output.has_pause(index, _MIN_PAUSE_S))
    cuts += [(index, index) for index in pauses if index not in adjacent]
    commands, first, remainder = [], 0, None
    for start, end in sorted(cuts)[:_MAX_CUT_CANDIDATES]:
        if min(start - first, len(words) - end) < _MIN_OPEN_COMMAND_WORDS:
            continue
        if (left := interpret(output.select_words(first, start))).result.intent:
            right = interpret(output.select_words(end, len(words)))
            if right.result.intent and are_separate_commands(left, right):
                commands.append(left)
                first, remainder = end, right
    return [*commands, remainder] if remainder else []


def are_separate_commands(first: Interpretation, second: Interpretation) -> bool:
    """Two clauses with one intent are one request, unless they fill the same slot."""
    first_slots, second_slots = ({slot.name for slot in own.result.slots} for own in (first, second))
    return first.result.intent != second.result.intent or not first_slots.isdisjoint(second_slots)


def _find_word_ranges(output: EncoderOutput, boundaries: Sequence[float], locale: Locale) -> list[tuple[int, int]]:
    words = output.transcript
    conjunction_ends = dict(find_phrases([word.text for word in words], locale.conjunctions))
    indices = [0, *(sum((word.start or 0) < time_s for word in words) for time_s in boundaries), len(words)]
    spans = [(conjunction_ends.get(first, first) if first else 0, last) for first, last in pairwise(indices)]
    if any(first >= last for first, last in spans):
        return []
    for (first, last), (next_first, next_last) in pairwise(spans):
        # Or "twenty five" would be two commands in a domain that has "twenty" and "five".
        has_single_word = min(last - first, next_last - next_first) == 1
        if has_single_word and next_first == last and not output.has_pause(last, _MIN_PAUSE_S):
            return []
    return spans
