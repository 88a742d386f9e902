"""Reporting a recording's damage in its results. Half a command can be another command, so none may touch damage."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from entendre.audio.segment import END_OF_SPEECH_S
from entendre.records import Damage, Result


def attach_damage(results: Iterable[Result], damage: Sequence[Damage]) -> Iterator[Result]:
    """Report each damaged span on the results that touch it, or else on the last result before it.

    `results` are in time order. `damage` may grow while they are computed, so each one waits for the next.
    """
    previous, reported_count = None, 0
    for result in results:
        if previous:
            preceding_count = bisect_left(damage, _get_span(result)[0], key=lambda span: span.end)
            yield _mark_result(previous, damage, damage[reported_count:preceding_count])
            reported_count = max(reported_count, preceding_count)
        previous = result
    if previous:
        yield _mark_result(previous, damage, damage[reported_count:])
    elif damage:
        yield Result(start=damage[0].start, end=damage[-1].end, damage=tuple(damage))


def _get_span(result: Result) -> tuple[float, float]:
    """The words' span, and the pause on each side within which the utterance could have gone on."""
    first, last = (result.words[0], result.words[-1]) if result.words else (result, result)
    return (first.start or 0.0) - END_OF_SPEECH_S, (last.end or 0.0) + END_OF_SPEECH_S


def _mark_result(result: Result, damage: Sequence[Damage], unreported: Sequence[Damage]) -> Result:
    start_s, end_s = _get_span(result)
    first = bisect_left(damage, start_s, key=lambda span: span.end)
    touching = damage[first : bisect_left(damage, end_s, key=lambda span: span.start)]
    result = replace(result, damage=tuple(sorted({*unreported, *touching}, key=lambda span: span.start)))
    if not (touching and (result.intent or result.rejection_reason)):
        return result
    detail = result.rejection_reason or f"nearest command: {result.intent}, {result.text!r}"
    reason = f"damaged audio: {touching[0]}; {detail}"
    return replace(result, intent=None, slots=(), confidence=0.0, rejection_reason=reason)
