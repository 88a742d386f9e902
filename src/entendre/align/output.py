"""Writing an alignment in the format that the file's extension selects."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from entendre.align.alignment import Alignment
from entendre.align.forced import AlignedWord
from entendre.corpus import Row
from entendre.corpus.formats.tiers import Interval, Tiers
from entendre.corpus.row_output import get_row_kind, write_rows
from entendre.corpus.tier_output import TIER_KINDS, TierOutput, open_tier_output
from entendre.corpus.writers import format_of, write_results
from entendre.io.file_kinds import FileKind, get_named_kind
from entendre.io.outputs import GeneratedFiles, check_output_file, is_stream, open_output
from entendre.records import Result, Word
from entendre.text.tags import format_tagged

_TIMED_TEXT_FORMATS = ("srt", "vtt", "ctm")


class AlignedUtterance(NamedTuple):
    start: float
    end: float
    words: Sequence[AlignedWord]
    speaker: str | None = None
    tier_suffix: str = ""  # tells apart the input tiers


class _AlignedRow(Row):
    words: list[dict[str, Any]]


def unmatched_path(output: Path) -> Path:
    return output.with_suffix(".unmatched.json")


def check_alignment_target(output: Path, audio: Path, text: Path, *, is_forced: bool) -> None:
    """Refuse, before any work is done, a path that the alignment must not be written to."""
    is_timed_text = format_of(output) in _TIMED_TEXT_FORMATS
    if not _open_tier_output(output, audio, text):
        check_output_file(output, audio, text, kind=get_named_kind(output) if is_timed_text else get_row_kind(output))
    if not is_forced:
        GeneratedFiles(output.parent).check_replaceable(unmatched_path(output))


def _open_tier_output(output: Path, audio: Path, text: Path | None) -> TierOutput | None:
    document = text if text and get_named_kind(text) in TIER_KINDS else None
    return open_tier_output(output, [(audio, document)], finds_sibling=False)


def write_alignment(alignment: Alignment, audio: Path, output: Path, text: Path | None = None) -> None:
    """Write a loose alignment, with a list of what did not match beside it."""
    GeneratedFiles(output.parent).check_replaceable(unmatched_path(output))
    write_utterances(list(_list_stretches(alignment)), audio, output, text)
    if is_stream(output):
        return
    speech = [_round_times(start, end) for start, end in alignment.unmatched_speech()]
    runs = [{"line": run[0].line, "text": " ".join(word.text for word in run)} for run in alignment.unmatched_text()]
    with open_output(unmatched_path(output), FileKind.JSON, GeneratedFiles(output.parent)) as file:
        print(json.dumps({"speech": speech, "text": runs}, ensure_ascii=False, indent=1), file=file)


def _list_stretches(alignment: Alignment) -> Iterator[AlignedUtterance]:
    for stretch in alignment.stretches:
        words = [
            AlignedWord(alignment.script[index].text, sound.start, sound.end, sound.confidence, sound.phones)
            for index, sound in zip(stretch.indices, stretch.sounds, strict=True)
        ]
        yield AlignedUtterance(stretch.start, stretch.end, words)


def write_utterances(
    utterances: Sequence[AlignedUtterance], audio: Path, output: Path, text: Path | None = None
) -> None:
    """If `text` is an ELAN or TextGrid file, an output with tiers holds its tiers too."""
    rows = (_to_row(utterance, audio, number) for number, utterance in enumerate(utterances, 1))
    if tier_output := _open_tier_output(output, audio, text):
        has_utterance_tier = bool(text and get_named_kind(text) in TIER_KINDS)
        tier_output.write(_build_tiers(utterances, has_utterance_tier))
    elif format_of(output) in _TIMED_TEXT_FORMATS:
        results = (Result(words=tuple(Word(w.text, w.start, w.end, w.confidence) for w in u.words)) for u in utterances)
        write_results(zip(rows, results, strict=True), output, format_of(output))
    else:
        write_rows(rows, output)


def _build_tiers(utterances: Sequence[AlignedUtterance], has_utterance_tier: bool) -> Tiers:
    tiers: dict[str, list[Interval]] = defaultdict(list)
    for utterance in utterances:
        spans: dict[str, list[tuple[str, float, float]]] = {
            "words": [(word.text, word.start, word.end) for word in utterance.words],
            "phones": [phone for word in utterance.words for phone in word.phones],
            "sentences": [] if has_utterance_tier else [(_join_text(utterance), utterance.start, utterance.end)],
        }
        for name, items in spans.items():
            for label, start, end in items:
                interval = Interval(round(start, 4), round(end, 4), label, speaker=utterance.speaker)
                tiers[name + utterance.tier_suffix] += [interval] if interval.start < interval.end else []
    return tiers or {"words": []}


def _join_text(utterance: AlignedUtterance) -> str:
    return " ".join(word.text for word in utterance.words)


def _to_row(utterance: AlignedUtterance, audio: Path, number: int) -> Row:
    return _AlignedRow(
        id=f"{audio.stem}-{number:04}",
        audio=audio,
        start=round(utterance.start, 3),
        end=round(utterance.end, 3),
        speaker=utterance.speaker,
        confidence=round(sum(word.confidence for word in utterance.words) / len(utterance.words), 3),
        text=format_tagged(_join_text(utterance).split()),  # escapes what a manifest would take for a tag
        words=list(map(_to_record, utterance.words)),
    )


def _to_record(word: AlignedWord) -> dict[str, Any]:
    record = {"text": word.text, **_round_times(word.start, word.end), "confidence": round(word.confidence, 3)}
    phones = [{"text": phone.name, **_round_times(phone.start, phone.end)} for phone in word.phones]
    return record | {"phones": phones} if phones else record


def _round_times(start: float, end: float) -> dict[str, float]:
    return {"start": round(start, 3), "end": round(end, 3)}
