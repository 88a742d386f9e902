"""Audio files, each with its transcript in a .txt or .lab file beside it, or with none."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from entendre.audio.formats import AUDIO_SUFFIXES
from entendre.corpus.entries import Entry
from entendre.corpus.recordings import composed
from entendre.errors import InputError
from entendre.io.files import read_text

_log = logging.getLogger(__name__)


def read_audio_files(folder: Path, paths: list[Path], *, with_text: bool) -> Iterator[Entry]:
    """An id is the file's stem; where two files share a stem, it is the path within `folder`."""
    recordings = [path for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
    texts: dict[str, list[Path]] = defaultdict(list)
    for path in paths:
        if with_text and path.suffix.lower() in (".txt", ".lab"):
            texts[_key(path)].append(path)
    unmatched = texts.keys() - set(map(_key, recordings))
    if 0 < len(unmatched) < len(texts):
        example = texts[min(unmatched)][0]
        _log.warning("%d text files have no recording of the same name and are skipped: %s", len(unmatched), example)
    stems = Counter(path.stem for path in recordings)
    for path in recordings:
        name = path.stem if stems[path.stem] == 1 else path.relative_to(folder).as_posix()
        entry = {"id": name, "audio": path.absolute(), "source_location": str(path)}
        try:
            transcripts = {" ".join(read_text(file).split()): file for file in texts.get(_key(path), ())}
            if len(transcripts) > 1:
                raise InputError(f"{' and '.join(map(str, transcripts.values()))} differ; keep one transcript")
            for text, file in transcripts.items():
                entry |= {"text": text, "source_location": f"{file}:1"}
            yield entry
        except InputError as error:
            yield error


def _key(path: Path) -> str:
    return composed(str(path.with_suffix("")))
