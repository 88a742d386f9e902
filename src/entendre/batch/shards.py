"""A batch in independent shards, so that it can be distributed over machines and resumed."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from entendre.batch.checkpoint import ResultCheckpoint
from entendre.batch.jobs import DecodeJob
from entendre.batch.runner import SPEAKER_WINDOW, Outcome, run_jobs
from entendre.cluster import ordered_map
from entendre.errors import InputError
from entendre.model.model import Model


@dataclass(frozen=True)
class Shard:
    jobs: list[DecodeJob | InputError]
    checkpoint_key: str | None = None  # set if the outcomes are still to be saved
    outcomes: list[Outcome] | None = None

    @property
    def valid_jobs(self) -> list[DecodeJob]:
        return [job for job in self.jobs if isinstance(job, DecodeJob)]


def run_sharded(
    load_model: Callable[[], Model],
    jobs: Iterable[DecodeJob | InputError],
    ray: str | None = None,
    checkpoint: ResultCheckpoint | None = None,
    *,
    adapts_to_speaker: bool = True,
) -> Generator[Outcome, None, None]:
    """What `run_jobs` yields: from a cluster if `ray` names one, and from `checkpoint` where it has the results.

    With `adapts_to_speaker=False` each job is a shard of its own.
    """
    if ray is None and checkpoint is None:
        yield from run_jobs(load_model(), jobs)
        return
    groups = group_by_speaker(jobs) if adapts_to_speaker else ([job] for job in jobs)
    shards = (_restore_shard(Shard(group), checkpoint) for group in groups)
    for shard in ordered_map(load_model, _run_shard, shards, ray):
        assert shard.outcomes is not None
        results = [outcome for outcome in shard.outcomes if not isinstance(outcome, InputError)]
        if checkpoint and shard.checkpoint_key and len(results) == len(shard.outcomes):  # a failed shard is retried
            checkpoint.save(shard.checkpoint_key, shard.valid_jobs, results)
        yield from shard.outcomes


def group_by_speaker(jobs: Iterable[DecodeJob | InputError]) -> Iterator[list[DecodeJob | InputError]]:
    """The shortest runs of jobs that keep together the clips that `run_jobs` adapts on together."""
    jobs = iter(jobs)
    while window := list(islice(jobs, SPEAKER_WINDOW)):
        speakers = [job.row.speaker if isinstance(job, DecodeJob) else None for job in window]
        last_indices = {speaker: index for index, speaker in enumerate(speakers) if speaker}
        first_index = last_index = 0
        for index, speaker in enumerate(speakers):
            last_index = max(last_index, last_indices[speaker] if speaker else index)
            if last_index == index:
                yield window[first_index : index + 1]
                first_index = index + 1


def _restore_shard(shard: Shard, checkpoint: ResultCheckpoint | None) -> Shard:
    if checkpoint is None or len(shard.valid_jobs) < len(shard.jobs):
        return shard
    key = checkpoint.compute_key(shard.valid_jobs)
    results = checkpoint.load(key, shard.valid_jobs)
    return replace(shard, checkpoint_key=key) if results is None else replace(shard, outcomes=[*results])


def _run_shard(model: Model, shard: Shard) -> Shard:
    return shard if shard.outcomes is not None else replace(shard, outcomes=list(run_jobs(model, shard.jobs)))
