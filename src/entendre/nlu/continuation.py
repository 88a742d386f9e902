"""Deciding whether speech after a pause continues the sentence before it, so that a pause never makes a command."""

from dataclasses import replace

from entendre.nlu.command_sequence import are_separate_commands
from entendre.nlu.hypothesis import Interpretation
from entendre.nlu.pipeline import NluPipeline
from entendre.records import Word
from entendre.text.locale import Locale, get_locale
from entendre.text.phrases import find_phrases

# Gaps are between speech segments, whose margins hold about 0.45 s more of the pause.
_MAX_HESITATION_GAP_S = 1.5  # inside one command
_MAX_FRAGMENT_GAP_S = 0.8  # between a command and a fragment of the same sentence
_MAX_RETRACTION_GAP_S = 10.0
_MAX_FRAGMENT_WORDS = 5
_MAX_JOINED_S = 30.0


def join_continuation(
    pipeline: NluPipeline, previous: Interpretation, following: Interpretation
) -> list[Interpretation] | None:
    """What replaces both interpretations if they are one sentence; None if they are independent."""
    first, second = previous.encoder_output, following.encoder_output
    gap_s = second.start_s - first.start_s - first.duration_s
    is_too_long = first.duration_s + gap_s + second.duration_s > _MAX_JOINED_S
    if not pipeline.classifies_intent or gap_s > _MAX_RETRACTION_GAP_S or is_too_long:
        return None
    veto = _find_veto(previous, following, gap_s, get_locale(pipeline.normaliser.language))
    if gap_s > _MAX_HESITATION_GAP_S and not veto:
        return None
    output = first.concatenate(second)
    if previous.result.intent and following.result.intent:
        joined = pipeline.interpret(output)
        return [joined] if _is_one_command(joined, previous, following) else None
    interpretations = pipeline.interpret_commands(output)
    if interpretations[0].result.intent:
        return interpretations
    if not veto:
        return None
    result = interpretations[0].result
    command = previous.result if previous.result.intent else following.result
    reason = f"{veto}; nearest command: {command.intent}, {command.text!r}"
    return [replace(interpretations[0], result=replace(result, rejection_reason=reason))]


def _is_one_command(joined: Interpretation, previous: Interpretation, following: Interpretation) -> bool:
    """Whether two accepted commands are the halves of `joined`."""
    hypothesis = joined.hypothesis
    if not (joined.result.intent and hypothesis):
        return False
    if hypothesis.is_forced and hypothesis.path:
        return not hypothesis.path.oov_words  # an open slot would take in the second command
    has_slots = bool(previous.result.slots or following.result.slots)
    return (
        has_slots and joined.result.intent == previous.result.intent and not are_separate_commands(previous, following)
    )


def _find_veto(previous: Interpretation, following: Interpretation, gap_s: float, locale: Locale) -> str | None:
    """Why rejected speech next to a command belongs to the command's sentence, if it does."""
    if bool(previous.result.intent) == bool(following.result.intent):
        return None
    context = (following if previous.result.intent else previous).result
    words = context.words
    if previous.result.intent and _contains_phrase(words, locale.retractions):
        return f"retracted by {context.text!r}"
    if gap_s <= _MAX_HESITATION_GAP_S:
        if previous.result.intent and _contains_phrase(words[:2], locale.correction_markers + locale.negations):
            return f"corrected by {context.text!r}"
        if following.result.intent and _contains_phrase(words[-3:], locale.negations):
            return f"negated by {context.text!r}"
    if gap_s <= _MAX_FRAGMENT_GAP_S and len(words) <= _MAX_FRAGMENT_WORDS:
        return f"part of a longer sentence, with {context.text!r}"
    return None


def _contains_phrase(words: tuple[Word, ...], phrases: tuple[str, ...]) -> bool:
    return any(find_phrases([word.text for word in words], phrases))
