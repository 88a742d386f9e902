"""The formats that are read, and how a file tells which one it is in."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from entendre.audio.formats import AUDIO_SUFFIXES
from entendre.corpus.entries import Entry, ReadOptions, invalid
from entendre.corpus.field_names import TIME_FIELDS, check_unread_times, find_duplicate_name, match_fields, parse_number
from entendre.corpus.formats import conll, elan, kaldi, lhotse, media, nemo, quaero, slurp, stm, table, textgrid
from entendre.corpus.formats.ctm import read_ctm
from entendre.corpus.formats.cues import read_subtitles
from entendre.corpus.formats.tagged_lines import has_repeated_labels, read_line_entries
from entendre.corpus.formats.transcriber import read_transcriber
from entendre.corpus.json_file import read_objects
from entendre.corpus.manifest import Row
from entendre.errors import InputError
from entendre.io.files import open_input, plain_suffix

_FIELDS = frozenset(name for name, field in Row.model_fields.items() if not field.exclude)
_HEAD_BYTES = 65_536


class Format(NamedTuple):
    read: Callable[[Path, ReadOptions, Sequence[str]], Iterable[Entry]]  # a path, the options, the tiers
    suffixes: tuple[str, ...] = ()


def _read_json(path: Path, *, text_only: bool = False) -> Iterator[Entry]:
    """The JSON formats are told apart by their keys."""
    lhotse_reader = lhotse.LhotseReader(path)
    for source_location, record in read_objects(path):
        try:
            if isinstance(record, InputError):
                yield record
            elif "audio" in record:
                yield _manifest_entry(record, source_location)
            elif "audio_filepath" in record or "audio_filename" in record:
                yield nemo.entry(record, source_location, path)
            elif not record.keys().isdisjoint(("supervisions", "recording_id", "sources", "tracks")):
                yield from lhotse_reader.entries(record, source_location)
            elif "scenario" in record and "entities" in record:
                yield from slurp.entries(record, source_location, text_only=text_only)
            else:
                yield _manifest_entry(record, source_location)
        except ValidationError as error:
            yield invalid(source_location, error)


class _KeyPlan(NamedTuple):
    keys_by_field: dict[str, str]
    user_keys: list[str]
    time_scales: dict[str, float]  # of the times that are under another name than their field's
    duplicate_key: str | None


@lru_cache(maxsize=256)
def _plan_keys(keys: tuple[str, ...]) -> _KeyPlan:
    columns = match_fields(keys)
    keys_by_field = {field: keys[column.position] for field, column in columns.items()}
    # A synonym such as "start_ms" is kept too, except a path, which would not be relative to a new manifest.
    consumed = {key for field, key in keys_by_field.items() if field in ("audio", key.strip().lower())}
    scales = {field: columns[field].scale for field in TIME_FIELDS if keys_by_field.get(field, field) != field}
    return _KeyPlan(keys_by_field, [key for key in keys if key not in consumed], scales, find_duplicate_name(keys))


def _manifest_entry(record: dict[str, Any], source_location: str) -> Entry:
    if record and _FIELDS.issuperset(record):
        return record | {"source_location": source_location}
    plan = _plan_keys(tuple(record))
    if not plan.keys_by_field:
        return InputError(f'{source_location}: the row has no "audio", "id" or "text"')
    entry = {field: record[key] for field, key in plan.keys_by_field.items()}
    entry["user_fields"] = {key: record[key] for key in plan.user_keys}
    try:
        if plan.duplicate_key:
            raise ValueError(f"the key {plan.duplicate_key!r} appears twice, in different spellings; remove one")
        for field, scale in plan.time_scales.items():
            if entry[field] is not None:
                entry[field] = parse_number(field, entry[field], scale)
        check_unread_times(entry)
    except ValueError as error:
        return InputError(f"{source_location}: {error}")
    return entry | {"source_location": source_location}


FORMATS = {
    "json": Format(lambda path, *_: _read_json(path), (".jsonl", ".json", ".ndjson")),
    "slurp-text": Format(lambda path, *_: _read_json(path, text_only=True)),
    "csv": Format(lambda path, *_: table.read_table(path), (".csv", ".tsv")),
    "kaldi": Format(lambda path, *_: kaldi.read_kaldi(path)),
    "stm": Format(lambda path, options, _: stm.read_stm(path, keeps_unscored=options.keeps_unscored), (".stm",)),
    "ctm": Format(lambda path, *_: read_ctm(path), (".ctm",)),
    "subtitles": Format(lambda path, *_: read_subtitles(path), (".srt", ".vtt")),
    "elan": Format(lambda path, _, tiers: elan.read_elan(path, tiers), (".eaf",)),
    "textgrid": Format(lambda path, _, tiers: textgrid.read_textgrid(path, tiers), (".textgrid",)),
    "transcriber": Format(lambda path, *_: read_transcriber(path), (".trs",)),
    "media": Format(lambda path, options, _: media.read_media(path, options), (".xml",)),
    "conll": Format(
        lambda path, options, _: conll.read_conll(path, options.labels), (".conll", ".bio", ".iob", ".tsv")
    ),
    "text": Format(lambda path, options, _: read_line_entries(path, options), (".txt", ".tagged")),
    "quaero": Format(lambda path, *_: quaero.read_quaero(path), (".ne", ".txt")),
    "audio": Format(lambda path, *_: [{"audio": path.absolute(), "source_location": str(path)}]),
}
# The files that describe a recording, and that a folder of recordings may hold.
ANNOTATIONS = {".eaf": "elan", ".textgrid": "textgrid", ".trs": "transcriber", ".stm": "stm"}


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def detect_format(path: Path, *, may_be_audio: bool) -> str:
    """A key of FORMATS, or "folder"."""
    suffix = plain_suffix(path)
    if path.name == "wav.scp" or (path.is_dir() and (path / "wav.scp").exists()):
        return "kaldi"
    if path.is_dir() or is_archive(path):
        return "folder"
    if suffix in AUDIO_SUFFIXES:
        return "audio"
    named = next((name for name, known in FORMATS.items() if suffix in known.suffixes), None)
    if not path.is_file() or named not in (None, "text", "csv"):  # a pipe cannot be read twice
        return named or "json"
    with open_input(path) as file:
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace").lstrip()
    if head.startswith("{"):
        return "json"
    if conll.looks_like_conll(head):
        return "conll"
    if named == "text" and "</" in head:
        return "quaero"
    if named == "csv" and not may_be_audio and has_repeated_labels(head) and not table.has_header(head):
        return "text"
    return named or ("audio" if may_be_audio else "json")
