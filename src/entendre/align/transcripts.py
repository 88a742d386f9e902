"""Forced alignment of a whole transcript file: plain text, or the intervals of an ELAN or TextGrid file."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entendre.align.forced import force_align
from entendre.align.output import AlignedUtterance
from entendre.align.script import read_script, read_transcript_intervals, split_words
from entendre.audio.read import audio_duration
from entendre.corpus.formats.tiers import get_tier_suffix
from entendre.corpus.tier_output import TIER_KINDS
from entendre.errors import InputError
from entendre.io.file_kinds import get_named_kind
from entendre.runtime.progress import track

if TYPE_CHECKING:
    from entendre.model.model import Model


def align_transcript(model: Model, audio: Path, text: Path, tiers: Sequence[str] = ()) -> list[AlignedUtterance]:
    """An utterance for each interval of the chosen tiers, or for each sentence of any other text."""
    if get_named_kind(text) in TIER_KINDS:
        return _align_intervals(model, audio, text, tiers)
    script = read_script(text, tiers, model.settings.language)
    words = force_align(model, audio, script)
    stops = [index for index, word in enumerate(script, 1) if word.ends_sentence]
    sentences = (words[first:stop] for first, stop in zip([0, *stops], stops, strict=False))
    return [AlignedUtterance(sentence[0].start, sentence[-1].end, sentence) for sentence in sentences]


def _align_intervals(model: Model, audio: Path, text: Path, tiers: Sequence[str]) -> list[AlignedUtterance]:
    intervals, duration = read_transcript_intervals(text, tiers), audio_duration(audio)
    if late := [interval for _, interval in intervals if not interval.start < min(interval.end, duration)]:
        raise InputError(f"{late[0].source_location}: the interval has no audio in {audio}, of {duration:g} s")
    suffixes = {name: get_tier_suffix(name, interval.speaker) for name, interval in intervals}
    has_several_speakers = len(set(suffixes.values())) > 1
    utterances = []
    for name, interval in track(intervals, "Aligning"):
        end = min(interval.end, duration)
        words = force_align(model, audio, split_words(interval.text, 0, model.settings.language), interval.start, end)
        suffix = f"@{suffixes[name]}" if has_several_speakers else ""
        utterances.append(AlignedUtterance(interval.start, end, words, interval.speaker, suffix))
    return utterances
