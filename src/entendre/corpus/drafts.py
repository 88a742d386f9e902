"""Results as draft tiers: utterances, words and slots for each speaker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from entendre.corpus.formats.elan_writer import to_span
from entendre.corpus.formats.tiers import DRAFT_TIER, Interval, IntervalIndex, Tiers, get_tier_suffix
from entendre.corpus.manifest import Row
from entendre.corpus.tier_output import TierOutput
from entendre.records import Result, Slot, Word


def to_intervals(item: Word | Slot | Result | Row, text: str) -> list[Interval]:
    """The item as an interval, or nothing if it has no text or no duration."""
    start, end = item.start or 0.0, item.stop if isinstance(item, Row) else item.end
    return [Interval(round(start, 3), round(end, 3), text)] if text and end and end - start >= 0.001 else []


def list_word_intervals(result: Result) -> list[Interval]:
    return [interval for word in result.words for interval in to_intervals(word, word.text)]


def build_draft_tiers(results: Iterable[tuple[Row, Result]], output: TierOutput) -> Tiers:
    """One group of tiers for each input tier, speaker or channel. Nothing is drafted where a person has corrected."""
    groups = defaultdict(list)
    for row, result in results:
        groups[_get_speaker_key(row, result)].append((row, result))
    tiers = {}
    for key, group in groups.items():
        has_suffix = len(groups) > 1 or output.participant_count > 1 or _is_suffixed_draft(group[0][0])
        suffix = f"@{key}" if key and has_suffix else ""
        speaker = group[0][1].speaker or group[0][0].speaker
        spans = {to_span(interval) for row, _ in group for interval in to_intervals(row, row.id)}
        locked = output.find_locked_intervals(DRAFT_TIER + suffix, spans)
        utterances = [interval for pair in group for interval in _list_utterances(*pair, locked)]
        words = [word for _, result in group for word in list_word_intervals(result) if not _is_locked(word, locked)]
        slots = [
            interval
            for _, result in group
            for command in (result, *result.additional_commands)
            for slot in command.slots
            for interval in to_intervals(slot, f"{slot.name}: {slot.value}")
        ]
        for name, intervals in {"": utterances, " words": words, **({" slots": slots} if slots else {})}.items():
            tiers[DRAFT_TIER + name + suffix] = [interval._replace(speaker=speaker) for interval in intervals]
    return tiers


def _is_suffixed_draft(row: Row) -> bool:
    return (row.document_tier or "").startswith(f"{DRAFT_TIER}@")


def _get_speaker_key(row: Row, result: Result) -> str:
    if row.document_tier and row.document_tier.startswith(DRAFT_TIER):
        return row.document_tier.partition("@")[2] or row.speaker or ""
    if row.document_tier:
        return get_tier_suffix(row.document_tier, row.speaker)
    channel = row.channel if result.channel is None else result.channel
    return result.speaker or row.speaker or ("" if channel is None else f"channel-{channel}")


def _is_locked(interval: Interval, locked: IntervalIndex) -> bool:
    return any(locked.find_overlapping(interval.start, interval.end))


def _list_utterances(row: Row, result: Result, locked: IntervalIndex) -> Iterator[Interval]:
    """The result as one interval, or the runs of its words that lie outside the `locked` intervals."""
    words = list_word_intervals(result)
    whole = to_intervals(result, result.text) or to_intervals(row, result.text)
    whole = whole or ([Interval(words[0].start, words[-1].end, result.text)] if words else [])
    if not whole or not _is_locked(whole[0], locked):
        yield from whole
        return
    for is_locked, grouped in groupby(words, key=lambda word: _is_locked(word, locked)):
        run = list(grouped)
        if not is_locked:
            yield Interval(run[0].start, run[-1].end, " ".join(word.text for word in run))
