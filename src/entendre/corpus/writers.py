"""Writing results."""

import csv
import io
import json
import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import IO

from entendre.corpus.drafts import build_draft_tiers, list_word_intervals
from entendre.corpus.formats import subtitles
from entendre.corpus.formats.table import format_slot_cell, inert_cell
from entendre.corpus.formats.tiers import Interval
from entendre.corpus.manifest import Row
from entendre.corpus.tier_output import TierOutput
from entendre.errors import EmptyResultError, InputError, format_suggestion
from entendre.io.file_kinds import FileKind
from entendre.io.files import PathLike, plain_suffix
from entendre.io.outputs import GeneratedFiles, check_output_file, open_output
from entendre.records import Result, Slot, Word
from entendre.text.tags import Span, format_tagged, with_tags

Results = Iterable[tuple[Row, Result]]

SUFFIXES = {
    "jsonl": ".jsonl",
    "text": ".txt",
    "tagged": ".tagged",
    "csv": ".csv",
    "ctm": ".ctm",
    "srt": ".srt",
    "vtt": ".vtt",
    "textgrid": ".TextGrid",
    "eaf": ".eaf",
}
_CSV_COLUMNS = (
    *("id", "audio", "start", "end", "text", "intent", "confidence", "slots"),
    *("channel", "speaker", "rejection_reason", "additional_commands", "damage"),
)
SUBTITLE_FORMATS = ("srt", "vtt")
_ONE_RECORDING = (*SUBTITLE_FORMATS, "textgrid", "eaf")
_KINDS = {
    "jsonl": FileKind.JSON,
    "csv": FileKind.TABLE,
    "srt": FileKind.SUBTITLES,
    "vtt": FileKind.SUBTITLES,
    "textgrid": FileKind.TEXTGRID,
    "eaf": FileKind.ELAN,
}

_log = logging.getLogger(__name__)


def format_of(path: PathLike | None) -> str:
    """The format that a file's name asks for; JSON Lines if it asks for none."""
    return next((name for name, suffix in SUFFIXES.items() if path and suffix.lower() == plain_suffix(path)), "jsonl")


def check_results_target(path: Path, format: str, rows: Iterable[Row], *inputs: PathLike) -> None:
    """Refuse, before any decoding, a path that `write_results` would refuse for the results of `rows`."""
    _check_format(format)
    if not _is_directory_target(path, format):
        check_output_file(path, *inputs, kind=_KINDS.get(format, FileKind.TEXT))
        for row in islice(rows, 1 if format in ("textgrid", "eaf") else 0):
            _open_tier_output(row, path, format)
        return
    generated = GeneratedFiles(path)
    by_recording = {_get_recording(row): row for row in rows}
    for row, target in zip(by_recording.values(), _name_files(by_recording, path, format), strict=True):
        check_output_file(target, *inputs)
        generated.check_replaceable(target)
        if format in ("textgrid", "eaf"):
            _open_tier_output(row, target, format)


def write_results(
    results: Results, target: IO[str] | PathLike, format: str = "jsonl", slot_names: Collection[str] = ()
) -> None:
    """Write each result, paired with the row that it came from, to a stream or a path.

    A subtitle, TextGrid or ELAN file describes one recording: for several, `target` must be a folder or a name
    without a suffix. If a row came from a TextGrid or ELAN file, or its audio has one beside it, the output is a copy
    of that file with new tiers. Those and subtitles are written at the end; the others as results come.
    A CSV file has a `slot:name` column for each of `slot_names`.
    """
    _check_format(format)
    path = Path(target) if isinstance(target, str | os.PathLike) else None
    if path and _is_directory_target(path, format):
        _write_directory(results, path, format)
        return
    if format in _ONE_RECORDING:
        results = _of_one_recording(results, format)
    with open_output(path, _KINDS.get(format, FileKind.TEXT)) if path else nullcontext(target) as file:
        for piece in _csv_lines(results, path, slot_names) if format == "csv" else _PIECES[format](results, path):
            file.write(piece)  # type: ignore[union-attr]
            if not path:
                file.flush()  # type: ignore[union-attr]


def _check_format(format: str) -> None:
    if format not in SUFFIXES:
        raise InputError(f"unknown format {format!r}; {format_suggestion(format, SUFFIXES)}")


def _is_directory_target(path: Path, format: str) -> bool:
    return format in _ONE_RECORDING and (path.is_dir() or not (path.suffix or path.exists()))


def _get_recording(row: Row) -> Path:
    return row.document or row.audio or Path(row.id)


def _name_files(recordings: Iterable[Path], directory: Path, format: str) -> Iterator[Path]:
    taken: set[str] = set()
    for source in recordings:
        names = (f"{source.stem}{f'-{number}' * (number > 1)}" for number in range(1, len(taken) + 2))
        name = next(name for name in names if name.lower() not in taken)
        taken.add(name.lower())
        yield directory / f"{name}{SUFFIXES[format]}"


def _write_directory(results: Results, directory: Path, format: str) -> None:
    by_recording = defaultdict(list)
    for row, result in results:
        by_recording[_get_recording(row)].append((row, result))
    generated = GeneratedFiles(directory)
    for own, path in zip(by_recording.values(), _name_files(by_recording, directory, format), strict=True):
        try:
            with open_output(path, _KINDS[format], generated) as file:
                file.writelines(_PIECES[format](_of_one_recording(own, format), path))
        except EmptyResultError as error:
            _log.warning("%s", error)


def _of_one_recording(results: Results, format: str) -> Results:
    recordings = set()
    for row, result in results:
        recordings.add(row.audio)
        if len(recordings) > 1:
            raise InputError(f"a file in the {format} format describes one recording; for several, give -o a folder")
        yield row, result


def _is_overlapping(word: Word, slot: Slot) -> bool:
    return min(word.end or 0.0, slot.end or 0.0) - max(word.start or 0.0, slot.start or 0.0) > 1e-3


def tagged_text(result: Result) -> str:
    """A result's words with its slots as tags. A slot that has no words of its own is left out."""
    words = result.words or tuple(map(Word, result.text.split()))
    texts = [word.text for word in words]
    spans: list[Span] = []
    for slot in sorted(result.slots, key=lambda slot: slot.start or 0.0):
        heard = slot.heard.split()
        for start in range(spans[-1].end if spans else 0, len(words) if heard else 0):
            # The same words may come earlier outside the slot; the times tell them apart.
            too_early = slot.start is not None and (words[start].start or 0.0) < slot.start - 1e-3
            if not too_early and texts[start : start + len(heard)] == heard:
                spans.append(Span(slot.name, start, start + len(heard)))
                break
        else:  # readable words differ from `heard`
            free_indices = range(spans[-1].end if spans else 0, len(words))
            if indices := [index for index in free_indices if _is_overlapping(words[index], slot)]:
                spans.append(Span(slot.name, indices[0], indices[-1] + 1))
    return format_tagged(with_tags(texts, spans))


def _join_commands(result: Result, format_part: Callable[[Result], str]) -> str:
    return " ".join(map(format_part, (result, *result.additional_commands))) + "\n"


def _csv_lines(results: Results, path: Path | None, slot_names: Collection[str] = ()) -> Iterator[str]:
    # Excel takes a file without a byte-order mark for a legacy encoding.
    yield "\ufeff" * bool(path) + _format_csv_line([*_CSV_COLUMNS, *(f"slot:{name}" for name in slot_names)])
    for row, result in results:
        record = {"start": row.start, "end": row.stop, "audio": str(row.audio or "")} | result.to_dict()
        slots = [{"name": slot.name, "value": slot.value} for slot in result.slots]
        record["slots"] = json.dumps(slots, ensure_ascii=False)
        for column in ("additional_commands", "damage"):
            record[column] = json.dumps(record[column], ensure_ascii=False) if record.get(column) else None
        values = ([slot.value for slot in result.slots if slot.name == name] for name in slot_names)
        yield _format_csv_line([*map(record.get, _CSV_COLUMNS), *map(format_slot_cell, values)])


def _format_csv_line(cells: Iterable[object]) -> str:
    csv.writer(buffer := io.StringIO()).writerow(inert_cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return buffer.getvalue()


def _ctm_lines(results: Results, _: Path | None) -> Iterator[str]:
    for row, result in results:
        is_path_id = "/" in row.id and row.audio and row.id.endswith(row.audio.name)  # another file has the same stem
        name = "_".join((row.id if is_path_id else row.audio.stem if row.audio else result.id).split())
        for part in (result, *result.additional_commands):
            channel = row.channel_name or (part.channel or row.channel or 0) + 1
            for word in part.words:
                if word.start is not None and word.end is not None:
                    times = f"{word.start:.3f} {word.end - word.start:.3f}"
                    yield f"{name} {channel} {times} {word.text} {word.confidence:.3f}\n"


def _list_cues(results: Results) -> list[tuple[Interval, str]]:
    """The cues in time order, each labelled with its speaker, and with its channel if there are several."""
    parts = [(result, part) for _, result in results for part in (result, *result.additional_commands)]
    has_channels = len({part.channel for _, part in parts} - {None}) > 1
    cues = []
    for result, part in parts:
        channel = f"channel {part.channel}" if has_channels and part.channel is not None else None
        label = ", ".join(filter(None, [result.speaker, channel]))
        cues += [(cue, " ".join(label.split())) for cue in subtitles.cues(list_word_intervals(part))]
    return sorted(cues, key=lambda labelled: labelled[0].start)


def _annotation_file(results: Results, path: Path | None, format: str) -> Iterator[str]:
    if not (pairs := list(results)):
        raise InputError(f"there are no results to write in the {format} format")
    output = _open_tier_output(pairs[0][0], path, format)
    yield output.format(build_draft_tiers(pairs, output))


def _open_tier_output(row: Row, path: Path | None, format: str) -> TierOutput:
    return TierOutput(path, _KINDS[format], row.audio, row.document)


_PIECES: dict[str, Callable[[Results, Path | None], Iterable[str]]] = {
    "jsonl": lambda results, _: (json.dumps(result.to_dict(), ensure_ascii=False) + "\n" for _, result in results),
    "text": lambda results, _: (_join_commands(result, lambda part: part.text) for _, result in results),
    "tagged": lambda results, _: (_join_commands(result, tagged_text) for _, result in results),
    "ctm": _ctm_lines,
    "srt": lambda results, _: subtitles.srt_blocks(_list_cues(results)),
    "vtt": lambda results, _: subtitles.vtt_blocks(_list_cues(results)),
    "textgrid": lambda results, path: _annotation_file(results, path, "textgrid"),
    "eaf": lambda results, path: _annotation_file(results, path, "eaf"),
}
