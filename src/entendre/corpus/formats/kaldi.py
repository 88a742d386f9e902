"""Kaldi's data folders."""

import logging
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from entendre.audio.read import audio_duration
from entendre.corpus.entries import Entry, never_run
from entendre.corpus.manifest import Row, dump_annotations
from entendre.corpus.recordings import from_recipe_folder
from entendre.errors import EmptyResultError, InputError
from entendre.io.files import read_lines
from entendre.io.outputs import CHECKSUM_FILE, DirectoryKind, GeneratedFiles, check_output_directory, replace_directory

_log = logging.getLogger(__name__)

# Kaldi selects a channel with a command in wav.scp. This one form is parsed on import; no command is ever run.
_CHANNEL_COMMAND = "ffmpeg -nostdin -v error -i {path} -af channelmap={channel}:mono -f wav - |"
_CHANNEL_COMMAND_PATTERN = re.compile(
    r"""ffmpeg -nostdin -v error -i ((?:[\w@%+=:,./-]|'[^']*'|"'")+) -af channelmap=(\d+):mono -f wav - \|"""
)
_FILES = ("wav.scp", "segments", "text", "utt2spk", "spk2utt", "reco2file_and_channel", "reco2dur")


def _list_exported_files(directory: Path) -> list[str]:
    generated = GeneratedFiles(directory)
    for name in _FILES:
        generated.check_replaceable(directory / name)
    (directory / CHECKSUM_FILE).stat()
    return [CHECKSUM_FILE, *_FILES]


KALDI_DIRECTORY = DirectoryKind("an earlier export", _list_exported_files)


def read_kaldi(path: Path) -> Iterator[Entry]:
    """`path` is the folder or its wav.scp."""
    folder = path if path.is_dir() else path.parent
    recordings = _table(folder / "wav.scp")
    segments, texts, speakers, sides = (
        _table(folder / name) if (folder / name).exists() else {}
        for name in ("segments", "text", "utt2spk", "reco2file_and_channel")
    )
    utterances = segments or {key: (source_location, f"{key} - -") for key, (source_location, _) in recordings.items()}
    for key, (source_location, segment) in utterances.items():
        recording, *times = segment.split() or [""]
        if recording not in recordings or len(times) not in (2, 3):
            yield InputError(f"{source_location}: expected an utterance, a recording from wav.scp, a start and an end")
            continue
        audio_place, audio = recordings[recording]
        channel = times[2] if times[2:] else {"A": 0, "B": 1}.get(sides.get(recording, ("", ""))[1][-1:])
        if command := _CHANNEL_COMMAND_PATTERN.fullmatch(audio):
            audio, channel = shlex.split(command[1])[0], command[2]
        elif audio.endswith("|") or audio.startswith("|"):
            yield never_run(audio_place)
            continue
        yield {
            "id": key,
            "audio": from_recipe_folder(audio, folder / "wav.scp"),
            "start": times[0] if segments else None,
            "end": times[1] if segments and not re.fullmatch(r"-1(\.0*)?", times[1]) else None,
            "channel": channel,
            "speaker": speakers[key][1] if key in speakers else None,
            "text": texts[key][1] if key in texts else None,
            "source_location": source_location,
        }
    for key, (source_location, _) in texts.items():
        if key not in utterances:
            yield InputError(
                f"{source_location}: the utterance {key!r} is not in {'segments' if segments else 'wav.scp'}"
            )


def _table(path: Path) -> dict[str, tuple[str, str]]:
    """Each key's place and the rest of its line."""
    table: dict[str, tuple[str, str]] = {}
    for number, line in read_lines(path):
        if fields := line.split(maxsplit=1):
            if fields[0] in table:
                raise InputError(f"{path}:{number}: the id {fields[0]!r} appears twice; ids must differ")
            table[fields[0]] = f"{path}:{number}", "".join(fields[1:]).strip()
    return table


def write_kaldi(rows: Iterable[Row], folder: Path) -> None:
    """Kaldi needs utterances to sort as their speakers do, so an id is made to begin with its speaker."""
    check_output_directory(folder, KALDI_DIRECTORY)
    tables = _build_tables(list(rows))
    utterances = defaultdict(list)
    for key, speaker in sorted(tables["utt2spk"].items()):
        utterances[speaker].append(key)
    tables["spk2utt"] = {speaker: " ".join(keys) for speaker, keys in utterances.items()}
    if not tables["utt2spk"]:
        raise EmptyResultError(f"{folder}: the corpus has no rows to export")
    with replace_directory(folder, KALDI_DIRECTORY) as draft:
        for name, table in tables.items():
            (draft / name).write_text("".join(f"{key} {table[key]}\n" for key in sorted(table)), encoding="utf-8")
            GeneratedFiles(draft).record(draft / name, name)


def _build_tables(rows: list[Row]) -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    recordings: dict[tuple[Path, int | None], str] = {}
    speakers = [_key(row.speaker or row.id) for row in rows]
    original_speakers: dict[str, str] = {}
    for row, speaker, key in zip(rows, speakers, _build_utterance_ids(rows, speakers), strict=True):
        audio = row.audio_path
        if re.search(r"[\r\n]|\|\s*$", str(audio)):
            raise InputError(
                f"{row.source_location}: Kaldi would take the path {str(audio)!r} for a command; rename the file"
            )
        if row.speaker and (other := original_speakers.setdefault(speaker, row.speaker)) != row.speaker:
            raise InputError(f"{row.source_location}: speakers {other!r} and {row.speaker!r} both become {speaker!r}")
        if key in tables["segments"]:
            raise InputError(f"{row.source_location}: the id {row.id!r} appears twice; ids must differ")
        recording = recordings.setdefault((audio, row.channel), f"{_key(audio.stem)}-{len(recordings)}")
        command = _CHANNEL_COMMAND.format(path=shlex.quote(str(audio)), channel=row.channel)
        tables["wav.scp"][recording] = str(audio) if row.channel is None else command
        tables["segments"][key] = f"{recording} {row.start or 0:.3f} {row.stop or audio_duration(audio):.3f}"
        tables["utt2spk"][key] = speaker
        if row.text is not None:
            tables["text"][key] = " ".join(row.text.split())
    # Without reco2dur, Lhotse would have to run each command to find its duration.
    if any(channel is not None for _, channel in recordings) and all(audio.exists() for audio, _ in recordings):
        tables["reco2dur"] = {name: f"{audio_duration(audio):.6f}" for (audio, _), name in recordings.items()}
    if omitted := {key for row in rows for key in dump_annotations(row)}:
        _log.warning("Kaldi's format has no file for these keys, which are omitted: %s", ", ".join(sorted(omitted)))
    return tables


def _build_utterance_ids(rows: list[Row], speakers: list[str]) -> list[str]:
    """Prefix ids with their speaker, using the first separator under which they sort as the speakers do."""
    ids = [_key(row.id) for row in rows]
    for separator, existing_separator in (("-", ""), ("-", "-"), ("+", "+"), ("!", "!")):
        keys = [
            id_ if id_ == speaker or id_.startswith(speaker + existing_separator) else speaker + separator + id_
            for id_, speaker in zip(ids, speakers, strict=True)
        ]
        pairs = sorted(zip(keys, speakers, strict=True))
        is_unique = len(set(keys)) == len(set(zip(ids, speakers, strict=True)))
        if is_unique and all(first[1] <= second[1] for first, second in pairwise(pairs)):
            return keys
    raise InputError("Kaldi needs ids to sort as their speakers do; remove '!' from the speakers' names")


def _key(name: str) -> str:
    return "_".join(name.split())
