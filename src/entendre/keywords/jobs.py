"""What `entendre search-keywords` does with files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from entendre.corpus import Row, read_rows
from entendre.corpus.formats.tiers import DRAFT_TIER, Interval
from entendre.corpus.manifest import to_records
from entendre.corpus.row_output import write_records
from entendre.corpus.tier_output import TierOutput
from entendre.errors import InputError
from entendre.keywords.search import KeywordHit, KeywordSearch
from entendre.runtime.progress import track

ErrorHandler = Callable[[InputError], object]
COLUMNS = ("id", "audio", "keyword", "start", "end", "score")


def read_searched_rows(paths: Iterable[Path], on_error: ErrorHandler) -> list[Row]:
    """The recordings and manifest rows to search. An ELAN or TextGrid file stands for its whole recording."""
    rows, documents = [], set()
    for path in paths:
        for row in read_rows(path, tiers=["*"], audio_only=True, on_error=on_error):
            if not row.document:
                rows.append(row)
            elif row.document not in documents:
                documents.add(row.document)
                rows.append(Row(id=row.document.stem, audio=row.audio, document=row.document))
    return rows


def search_rows(
    search: KeywordSearch, rows: Sequence[Row], threshold: float, on_error: ErrorHandler
) -> Iterator[tuple[Row, KeywordHit]]:
    for row in track(rows, "Searching"):
        try:
            yield from ((row, hit) for hit in search.find_hits(row, threshold))
        except InputError as error:
            on_error(error)


def to_hit_records(hits: Iterable[tuple[Row, KeywordHit]], path: Path) -> Iterator[dict[str, Any]]:
    """The hits as manifest rows of the file `path`."""
    rows = (
        Row(
            **row.model_dump(include={"id", "audio", "channel", "speaker"}),
            start=hit.start,
            end=hit.end,
            user_fields={"keyword": hit.keyword, "score": round(hit.score, 3)},
        )
        for row, hit in hits
    )
    return to_records(rows, path)


def write_hits(hits: Iterable[tuple[Row, KeywordHit]], path: Path, tier_output: TierOutput | None) -> None:
    if not tier_output:
        write_records(to_hit_records(hits, path), path, COLUMNS)
        return
    intervals = [Interval(hit.start, hit.end, f"{hit.keyword} {hit.score:.2f}") for _, hit in hits]
    tier_output.write({f"{DRAFT_TIER} keywords": intervals})
