"""Which raw clips to transcribe first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from entendre.audio.read import audio_duration, read_blocks
from entendre.audio.segment import segment_speech
from entendre.batch.jobs import DecodeJob
from entendre.batch.runner import run_jobs
from entendre.corpus import Row, read_rows
from entendre.corpus.copies import merge_document_copies
from entendre.corpus.entries import timed_id
from entendre.corpus.formats.tiers import DRAFT_TIER, Interval, IntervalIndex
from entendre.corpus.row_output import write_rows
from entendre.corpus.tier_output import open_tier_output
from entendre.errors import InputError
from entendre.model.model import Model
from entendre.records import Result
from entendre.runtime.progress import track
from entendre.training.self_training.raw import split_recording
from entendre.training.trainer import Example

_SETUP_S = 1.0  # opening a clip costs a transcriber about as much as a second of speech
_MIN_GAP_S = 1.0  # less than this beside an annotation is the margin of its own speech
_REPEAT = 0.5  # what a word is worth once a clip higher in the list has it


class _RankedRow(Row):
    priority: float


def write_ranking(model: Model, paths: Sequence[Path], output: Path, tiers: Sequence[str] = ()) -> int:
    """Write the untranscribed clips by priority, in the format of `output`'s extension, and return their number."""
    sources = list(merge_document_copies(row for path in paths for row in read_rows(path, tiers=tiers)))
    tier_output = open_tier_output(output, [(row.audio, row.document) for row in sources])
    rows = list(_list_untranscribed_clips(sources))
    if not rows:
        raise InputError(f"{', '.join(map(str, paths))}: holds no speech that is still to be transcribed")
    results = []
    for outcome in track(run_jobs(model, map(DecodeJob, rows)), "Listening", len(rows)):
        if isinstance(outcome, InputError):
            raise outcome
        results.append(outcome[1])
    ranked = [
        _RankedRow.model_validate(
            rows[index].model_dump(exclude_unset=True)
            | {"priority": round(priority, 3), "draft": results[index].text, "user_fields": rows[index].user_fields}
        )
        for index, priority in rank(results)
    ]
    if tier_output:
        intervals = [
            Interval(row.start or 0.0, row.stop or audio_duration(row.audio_path), f"{number}: {row.draft}".strip())
            for number, row in enumerate(ranked, 1)
        ]
        tier_output.write({f"{DRAFT_TIER} rank": intervals})
    else:
        write_rows(ranked, output)
    return len(rows)


def _list_untranscribed_clips(rows: Sequence[Row]) -> Iterator[Row]:
    """The rows without text, and the speech that no annotation of an ELAN or TextGrid file covers."""
    annotated: dict[Path, list[Interval]] = defaultdict(list)
    seen: set[Example] = set()
    for row in track(rows, "Reading"):
        if row.document and row.stop:
            annotated[row.audio_path].append(Interval(row.start or 0.0, row.stop, ""))
        for clip in () if row.text else split_recording(Example.from_row(row)):
            if clip not in seen:
                seen.add(clip)
                yield row.model_copy(update={"id": clip.id, "start": clip.start, "end": clip.end, "text": None})
    for audio, intervals in annotated.items():
        index = IntervalIndex(intervals)
        for segment in segment_speech(read_blocks(audio)):
            for start, end in index.find_gaps(round(segment.start, 3), round(segment.end, 3)):
                if end - start >= _MIN_GAP_S or (start, end) == (round(segment.start, 3), round(segment.end, 3)):
                    yield Row(id=timed_id(audio.stem, start), audio=audio, start=start, end=end)


def rank(results: Sequence[Result]) -> Iterator[tuple[int, float]]:
    """Each result's index and priority, the most useful first.

    The priority is the doubt that a transcript would settle per second of speech. A word counts for less each time it
    comes again, so the top of the list is varied. A clip in which nothing was heard has priority 0.
    """
    seen: Counter[str] = Counter()
    queue = [(-_priority(result, seen), index) for index, result in enumerate(results)]
    heapq.heapify(queue)
    while queue:  # priorities only fall, so a clip that still leads once it is brought up to date is the best
        _, index = heapq.heappop(queue)
        priority = _priority(results[index], seen)
        if queue and (-priority, index) > queue[0]:
            heapq.heappush(queue, (-priority, index))
            continue
        seen.update(word.text for word in results[index].words)
        yield index, priority


def _priority(result: Result, seen: Counter[str]) -> float:
    if not result.words:
        return 0.0
    doubt = sum(len(word.text) * (1 - word.confidence) * _REPEAT ** seen[word.text] for word in result.words)
    return doubt / (_SETUP_S + (result.words[-1].end or 0.0) - (result.words[0].start or 0.0))
