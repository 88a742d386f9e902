"""Choosing the orthography to train in, and telling the user what it keeps."""

import logging
from pathlib import Path

from entendre.corpus import Row
from entendre.corpus.alphabet import infer_language
from entendre.corpus.check import check_splits
from entendre.text.alphabet_file import read_alphabet
from entendre.text.orthography import Language

_log = logging.getLogger(__name__)


def resolve_language(rows: list[Row], language: str, alphabet: Path | None) -> Language:
    """`language` with the orthography that `alphabet` declares, completed from the transcripts."""
    resolved, _ = infer_language(rows, language, read_alphabet(alphabet) if alphabet else None)
    transcripts = (Row(id=str(i), text=row.text, source_location=row.source_location) for i, row in enumerate(rows))
    report = check_splits({"the alphabet": transcripts}, opens_audio=False, language=resolved)
    report.raise_problems()
    for line in report.summaries["the alphabet"].letters.format_lines(max_items=60, max_rare_items=3):
        _log.info("%s", line[0].upper() + line[1:])
    return resolved
