"""Counting each annotation once, when several ELAN or TextGrid files describe one recording."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from entendre.corpus.formats.tiers import Interval, IntervalIndex
from entendre.corpus.manifest import Row

_END_OF_RECORDING_S = 1e9

_log = logging.getLogger(__name__)


def merge_document_copies(rows: Iterable[Row]) -> Iterator[Row]:
    """Of rows in different files that cover the same speech, keep one: with text if any has, and the newest of those.

    The rows of ELAN and TextGrid files come after all others.
    """
    recordings: dict[Path, dict[Path, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.document:
            recordings[(row.audio or row.document).resolve()][row.document].append(row)
        else:
            yield row
    for documents in recordings.values():
        yield from _merge_documents(documents) if len(documents) > 1 else next(iter(documents.values()))


def _merge_documents(documents: dict[Path, list[Row]]) -> list[Row]:
    newest_first = sorted(documents, key=lambda path: path.stat().st_mtime_ns, reverse=True)
    kept: list[Row] = []
    conflicts = []
    for has_text in (True, False):
        for path in newest_first:
            index = IntervalIndex(map(_to_interval, kept))
            for row in (row for row in documents[path] if bool(row.text) == has_text):
                copies = [
                    other
                    for other in index.find_overlapping(*_to_interval(row)[:2], 0.5)
                    if other.source_location != str(path)
                    and (other.speaker == row.speaker or None in (other.speaker, row.speaker))
                ]
                if not copies:
                    kept.append(row)
                elif has_text and all(other.text != row.text for other in copies):
                    conflicts.append(row.source_location)
    if conflicts:
        _log.warning(
            "%d annotations differ from a newer file's, which is used; the first is at %s", len(conflicts), conflicts[0]
        )
    return sorted(kept, key=lambda row: row.start or 0.0)


def _to_interval(row: Row) -> Interval:
    return Interval(row.start or 0.0, row.stop or _END_OF_RECORDING_S, row.text or "", str(row.document), row.speaker)
